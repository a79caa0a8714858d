//! Class loaders, and the owners by which metadata is unloaded.

use super::store::Store;
use super::{Class, Module, Obj, Package, Root, Strength, by_address};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

/// Classes that are unloaded together, and the references that they hold. A loader has one, and so has each hidden
/// class that may die before its loader.
pub struct Owner {
    /// Its classes are never unloaded.
    pub permanent: bool,
    /// Found alive by the marking in progress, or made since that began.
    pub marked: AtomicBool,
    /// All that it must free, even those whose definition is unfinished or was refused.
    pub classes: Mutex<Vec<&'static Class>>,
    /// Those that a program may see.
    listed: Mutex<Vec<&'static Class>>,
    pub roots: Mutex<Vec<Root>>,
    pub store: Store,
    /// The loader that dies with it.
    pub loader: OnceLock<&'static Loader>,
}

by_address!(Owner);

static OWNERS: Mutex<Vec<&'static Owner>> = Mutex::new(Vec::new());

impl Owner {
    pub fn permanent() -> &'static Owner {
        Owner::new(true)
    }

    /// It must be reachable, through a mirror or a loader's object, by the next safepoint.
    pub fn mortal() -> &'static Owner {
        Owner::new(false)
    }

    fn new(permanent: bool) -> &'static Owner {
        let (classes, listed, roots, store) = Default::default();
        let owner = Owner { permanent, marked: true.into(), classes, listed, roots, store, loader: OnceLock::new() };
        let owner = Box::leak(Box::new(owner));
        OWNERS.lock().push(owner);
        owner
    }

    /// Every owner that has not been unloaded.
    pub fn all() -> &'static Mutex<Vec<&'static Owner>> {
        &OWNERS
    }

    /// Every loaded class, array classes included. They stay valid until the next safepoint.
    pub fn all_classes() -> Vec<&'static Class> {
        let mut classes = Vec::new();
        OWNERS.lock().iter().for_each(|owner| classes.extend_from_slice(&owner.listed.lock()));
        classes
    }

    /// The class has its mirror, and nothing can refuse it any more.
    pub fn list(&self, class: &'static Class) {
        self.listed.lock().push(class);
    }

    /// A root that keeps `object` alive for as long as this owner is.
    pub fn root(&self, object: Option<Obj>) -> Root {
        if self.permanent {
            return Root::new(Strength::Strong, object);
        }
        let root = Root::new(Strength::Weak, object);
        self.roots.lock().push(root);
        root
    }

    /// In the pause that ends a marking.
    pub fn is_alive(&self) -> bool {
        self.permanent || self.marked.load(Ordering::Relaxed)
    }
}

/// A namespace of classes (JVMS §5.3).
pub struct Loader {
    pub owner: &'static Owner,
    /// The `java.lang.ClassLoader`; the bootstrap loader has none.
    pub object: Option<Root>,
    /// As error messages name it: `'app'`, or `MyLoader @1b6d3586`.
    pub name_and_id: String,
    pub parallel_capable: bool,
    /// The platform loader, or on JDK 8 the extension loader.
    pub platform: bool,
    /// The classes for which this is an initiating loader.
    pub classes: RwLock<FxHashMap<Box<[u8]>, &'static Class>>,
    /// The packages of its named modules and, unless it is the bootstrap loader, of the other classes that it defined.
    pub packages: RwLock<FxHashMap<Box<[u8]>, Package>>,
    pub modules: Mutex<Vec<&'static Module>>,
    pub unnamed_module: Module,
}

by_address!(Loader);

static BOOTSTRAP: LazyLock<Loader> = LazyLock::new(|| Loader::new(Owner::permanent(), None, "'bootstrap'".into()));

impl Loader {
    pub fn new(owner: &'static Owner, object: Option<Root>, name_and_id: String) -> Loader {
        Loader {
            owner,
            object,
            name_and_id,
            parallel_capable: true,
            platform: false,
            classes: RwLock::default(),
            packages: RwLock::default(),
            modules: Mutex::default(),
            unnamed_module: Module::new(None, owner.root(None)),
        }
    }

    pub fn bootstrap() -> &'static Loader {
        &BOOTSTRAP
    }

    pub fn is_bootstrap(&self) -> bool {
        self.object.is_none()
    }

    /// The class recorded under `name`, without loading.
    pub fn find_loaded(&self, name: &[u8]) -> Option<&'static Class> {
        self.classes.read().get(name).copied()
    }
}
