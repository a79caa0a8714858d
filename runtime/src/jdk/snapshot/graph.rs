//! Copying a graph of the library's objects out of the heap, and into that of a later run.
//!
//! Objects keep their layout and their identity hashes. Those whose identity the rest of the library can see are not
//! copied, but found again: interned strings, mirrors, small integers, and what static final fields hold, such as enum constants.

use crate::classes::initialise::initialise;
use crate::classes::load;
use crate::classfile::BasicType;
use crate::heap::{self, strings};
use crate::library::{self, FieldEntry, KnownClass};
use crate::model::layout::{CLASS_OFFSET, HASH_SHIFT, size_shift};
use crate::model::{Class, Field, Loader, Obj, Offset, Owner, Shape, known};
use crate::thread::{Handle, Result, Thread};
use crate::upcalls;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

/// Classes whose static fields hold parts of the graph, and that take them from it again or can do without.
static HOLDERS: [&KnownClass; 10] = [
    &library::system::CLASS,
    &library::archived_class_loaders::CLASS,
    &library::builtin_class_loader::CLASS,
    &library::class_loaders::CLASS,
    &library::archived_boot_layer::CLASS,
    &library::archived_module_graph::CLASS,
    &library::module_builder::CLASS,
    &library::module_bootstrap::CLASS,
    &library::module_loader_mapper::CLASS,
    &library::system_module_finders::CLASS,
];

/// Fields that belong to one process. The library or the VM sets them again.
static CLEARED_FIELDS: [&FieldEntry; 4] = [
    library::class_loader::VM_LOADER.entry(),
    library::class_loader::CLASS_LOADER_VALUE_MAP.entry(),
    library::builtin_class_loader::CLASS_PATH.entry(),
    library::module::VM_MODULE.entry(),
];

/// `NULL`, `OUTSIDE` plus an index into `Graph::outside`, or 1 plus an offset in `Graph::objects`.
pub type Reference = u32;
const NULL: Reference = 0;
const OUTSIDE: u32 = 1 << 31;

#[derive(Serialize, Deserialize)]
enum Outside<'a> {
    Interned(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>),
    Mirror(&'a Bytes),
    SmallInteger(i8),
    Static { class: &'a Bytes, field: u16 },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Graph<'a> {
    #[serde(borrow)]
    classes: Vec<&'a Bytes>,
    /// Each with its identity hash, or 0.
    outside: Vec<(Outside<'a>, u32)>,
    /// As in the heap, with an index into `classes` for a class id, and a `Reference` for a reference.
    #[serde(borrow, with = "serde_bytes")]
    objects: Cow<'a, [u8]>,
}

pub struct Writer<'t> {
    t: &'t Thread<'t>,
    graph: Graph<'static>,
    /// By address.
    statics: FxHashMap<usize, &'static Field>,
    references: FxHashMap<usize, Reference>,
    /// Objects that have been copied, but whose fields have not been followed, with their offsets.
    pending: Vec<(Obj<'t>, usize)>,
}

fn hash_of(object: Obj) -> u32 {
    object.header().load(Relaxed) >> HASH_SHIFT
}

impl<'t> Writer<'t> {
    pub fn new(t: &'t Thread) -> Writer<'t> {
        let classes = Owner::all_classes().into_iter().filter(|class| HOLDERS.iter().all(|holder| !class.is(holder)));
        let is_reference = |field: &&Field| field.is_static() && field.ty == BasicType::Reference;
        let held = |field: &'static Field| Some((t.mirror_obj(field.class).field(field).reference()?.address(), field));
        // The earliest holder wins, since it is the likeliest to have been initialised already.
        let statics = classes.rev().flat_map(|class| &class.fields).filter(is_reference).filter_map(held).collect();
        Writer { t, graph: Graph::default(), statics, references: FxHashMap::default(), pending: Vec::new() }
    }

    fn outside(&self, object: Obj) -> Option<Outside<'static>> {
        match object.class() {
            class if class.shape == Shape::Mirror => Some(Outside::Mirror(Bytes::new(&object.mirrored().name))),
            class if class == known::classes().string => {
                strings::is_interned(self.t, object).then(|| Outside::Interned(strings::to_mutf8(object).into()))
            }
            class if class.is(&library::integer::CLASS) => {
                i8::try_from(object.get(&library::integer::VALUE)).ok().map(Outside::SmallInteger)
            }
            _ => (self.statics.get(&object.address()).filter(|field| field.is_final() || field.stable))
                .map(|field| Outside::Static { class: Bytes::new(&field.class.name), field: field.index }),
        }
    }

    pub fn add(&mut self, object: Obj<'t>) -> Reference {
        if let Some(&known) = self.references.get(&object.address()) {
            return known;
        }
        let reference = if let Some(outside) = self.outside(object) {
            self.graph.outside.push((outside, hash_of(object)));
            OUTSIDE + self.graph.outside.len() as u32 - 1
        } else {
            let offset = self.graph.objects.len();
            // SAFETY: the words lie within the object.
            let words = (0..object.size() as u32).step_by(8).map(|at| unsafe { object.read::<u64>(Offset(at)) });
            self.graph.objects.to_mut().extend(words.flat_map(u64::to_le_bytes));
            self.pending.push((object, offset));
            1 + offset as u32
        };
        self.references.insert(object.address(), reference);
        reference
    }

    fn set(&mut self, at: usize, bytes: &[u8]) {
        self.graph.objects.to_mut()[at..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Fails at an object that only this process could make sense of, or that an unforeseen class shares.
    pub fn finish(mut self) -> Option<Graph<'static>> {
        let cleared =
            CLEARED_FIELDS.iter().map(|entry| entry.class.loaded()?.fields.iter().find(|field| field.is(entry)));
        let cleared: Vec<&Field> = cleared.collect::<Option<_>>()?;
        let mut classes = FxHashMap::default();
        while let Some((object, start)) = self.pending.pop() {
            let class = object.class();
            let is_shared = self.statics.contains_key(&object.address()) && class != known::classes().string;
            if is_shared || !class.loader.is_bootstrap() || class.flags.hidden || class.shape.is_reference_object() {
                return None;
            }
            let next_index = self.graph.classes.len() as u32;
            let index = *classes.entry(class).or_insert(next_index);
            if index == next_index {
                self.graph.classes.push(Bytes::new(&class.name));
            }
            self.set(start, &(hash_of(object) << HASH_SHIFT).to_le_bytes());
            self.set(start + CLASS_OFFSET.0 as usize, &index.to_le_bytes());
            let cleared: Vec<&&Field> = cleared.iter().filter(|field| class.is_subtype_of(field.class)).collect();
            heap::for_each_slot(object, |slot| {
                let offset = slot.offset_in(object);
                let target = slot.load().filter(|_| cleared.iter().all(|field| field.offset != offset));
                let reference = match target {
                    Some(target) => self.add(target),
                    None => NULL,
                };
                self.set(start + offset.0 as usize, &reference.to_le_bytes());
            });
            for field in cleared {
                self.set(start + field.offset.0 as usize, &[0; 8][..1 << size_shift(field.ty)]);
            }
        }
        Some(self.graph)
    }
}

/// A graph, with all that it needs of this run.
pub struct Prepared<'g> {
    objects: &'g [u8],
    /// They must be initialised before Java code meets their instances.
    pub classes: Vec<&'static Class>,
    outside: Vec<Handle<'g>>,
}

impl Graph<'_> {
    /// Gives none if an outside object is missing, or already has another identity hash.
    pub fn prepare<'g, 's: 'g>(&'g self, t: &mut Thread<'s>) -> Result<Option<Prepared<'g>>> {
        let load = |t: &mut Thread, name: &[u8]| load::load(t, Loader::bootstrap(), name);
        let mut outside = Vec::with_capacity(self.outside.len());
        for (origin, hash) in &self.outside {
            let object = match *origin {
                Outside::Interned(ref text) => Some(strings::intern_mutf8(t, text)?),
                Outside::Mirror(name) => Some(load(t, name).map(|class| t.mirror(class))?),
                Outside::SmallInteger(value) => {
                    upcalls::call_static(t, &library::integer::VALUE_OF, &[i32::from(value).into()])?.reference()
                }
                Outside::Static { class, field } => {
                    let class = load(t, class)?;
                    initialise(t, class)?;
                    t.nullable(t.mirror_obj(class).field(&class.fields[usize::from(field)]).reference())
                }
            };
            let Some(object) = object else { return Ok(None) };
            // One that has a hash already keeps it.
            t.obj(object).header().compare_exchange(0, hash << HASH_SHIFT, Relaxed, Relaxed).ok();
            if *hash != 0 && hash_of(t.obj(object)) != *hash {
                return Ok(None);
            }
            outside.push(object);
        }
        let classes = self.classes.iter().map(|name| load(t, name)).collect::<Result<_>>()?;
        Ok(Some(Prepared { objects: &self.objects, classes, outside }))
    }
}

/// The copies, until the next safepoint.
pub struct Objects<'a> {
    t: &'a Thread<'a>,
    start: usize,
    outside: &'a [Handle<'a>],
}

impl Objects<'_> {
    pub fn get(&self, reference: Reference) -> Option<Obj<'_>> {
        match reference.checked_sub(OUTSIDE) {
            Some(index) => self.t.get(Some(self.outside[index as usize])),
            // SAFETY: the writer made the reference from an object's offset, and the thread is borrowed.
            None => unsafe { Obj::from_address(self.start + reference.checked_sub(1)? as usize) },
        }
    }
}

impl Prepared<'_> {
    pub fn copy_to_heap<'a>(&'a self, t: &'a Thread) -> Objects<'a> {
        let mend = |start: usize, object: Obj| {
            let objects = Objects { t, start, outside: &self.outside };
            // SAFETY: the writer left the index of the object's class in this word.
            unsafe { object.write(CLASS_OFFSET, self.classes[object.read::<u32>(CLASS_OFFSET) as usize].id()) };
            heap::for_each_slot(object, |slot| slot.store(objects.get(slot.peek().0)));
        };
        // SAFETY: this build copied the objects on this JDK, so they fit their classes, and `mend` completes each.
        let start = unsafe { heap::adopt(t, self.objects, mend) };
        Objects { t, start, outside: &self.outside }
    }
}
