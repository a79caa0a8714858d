//! The objects that stand for the pools and their managers. There is one of each, since it holds listeners and thresholds.

use crate::classes::load;
use crate::heap::{Pool, Usage, strings};
use crate::library::{self, errors};
use crate::model::event::Collection;
use crate::model::{Loader, Root, Strength};
use crate::thread::{Handle, Result, Thread, Value};
use crate::tooling::memory_names;
use crate::upcalls;
use std::sync::OnceLock;

/// As a limit, or a threshold that a pool does not have.
const UNDEFINED: i64 = -1;

#[derive(Clone, Copy)]
pub enum Manager {
    Code,
    Metaspace,
    Collector(Collection),
}

impl Manager {
    pub const ALL: [Manager; 5] = [
        Manager::Code,
        Manager::Metaspace,
        Manager::Collector(Collection::Nursery),
        Manager::Collector(Collection::Full),
        Manager::Collector(Collection::Remark),
    ];

    pub fn pools(self) -> &'static [Pool] {
        match self {
            Manager::Code => &[Pool::Code],
            Manager::Metaspace => &[Pool::Metaspace, Pool::Classes],
            // Each collects the nursery, and so promotes.
            Manager::Collector(_) => &Pool::OF_HEAP,
        }
    }

    fn bean(self) -> &'static Bean {
        static BEANS: [Bean; Manager::ALL.len()] = [const { Bean(OnceLock::new()) }; _];
        match self {
            Manager::Code => &BEANS[0],
            Manager::Metaspace => &BEANS[1],
            Manager::Collector(kind) => &BEANS[2 + kind as usize],
        }
    }
}

static POOLS: [Bean; Pool::ALL.len()] = [const { Bean(OnceLock::new()) }; _];

struct Bean(OnceLock<Root>);

impl Bean {
    /// Of two threads that make one at once, the first wins.
    fn get<'s>(
        &self,
        t: &mut Thread<'s>,
        make: impl FnOnce(&mut Thread<'s>) -> Result<Value<'s>>,
    ) -> Result<Handle<'static>> {
        if let Some(&root) = self.0.get() {
            return Ok(Handle::of_root(root));
        }
        let made = make(t)?.reference();
        let made = t.obj(t.non_null(made)?);
        Ok(Handle::of_root(*self.0.get_or_init(|| Root::new(Strength::Strong, Some(made)))))
    }

    fn is(&self, t: &Thread, object: Handle) -> bool {
        self.0.get().is_some_and(|&root| t.root(root) == Some(t.obj(object)))
    }
}

pub fn of_pool(t: &mut Thread, pool: Pool) -> Result<Handle<'static>> {
    POOLS[pool as usize].get(t, |t| {
        let is_heap = Pool::OF_HEAP.contains(&pool);
        // The nursery is meant to fill up, and programs find the old space as the pool that has a threshold.
        let has_threshold = !is_heap || pool == Pool::Old;
        let [usage, collection] = [has_threshold, is_heap].map(|has| Value::from(if has { 0 } else { UNDEFINED }));
        let arguments = [strings::from_rust(t, memory_names::pool(pool))?.into(), is_heap.into(), usage, collection];
        upcalls::call_static(t, &library::management_factory::CREATE_MEMORY_POOL, &arguments)
    })
}

pub fn of_manager(t: &mut Thread, manager: Manager) -> Result<Handle<'static>> {
    manager.bean().get(t, |t| match manager {
        Manager::Code => new_manager(t, "CodeCacheManager"),
        Manager::Metaspace => new_manager(t, "Metaspace Manager"),
        Manager::Collector(kind) => new_collector(t, memory_names::collector(kind)),
    })
}

fn new_manager<'s>(t: &mut Thread<'s>, name: &str) -> Result<Value<'s>> {
    let name = strings::from_rust(t, name)?;
    upcalls::call_static(t, &library::management_factory::CREATE_MEMORY_MANAGER, &[name.into()])
}

fn new_collector<'s>(t: &mut Thread<'s>, name: &str) -> Result<Value<'s>> {
    // Its module may not be in the runtime.
    let extended = &library::extended_collector::CREATE_GARBAGE_COLLECTOR;
    let is_extended = load::find(t, Loader::bootstrap(), extended.class.name().as_bytes())?.is_some();
    let create = if is_extended { extended } else { &library::management_factory::CREATE_GARBAGE_COLLECTOR };
    let arguments = [strings::from_rust(t, name)?.into(), Value::NULL];
    upcalls::call_static(t, create, &arguments)
}

pub fn pool(t: &Thread, bean: Handle) -> Result<Pool> {
    let found = Pool::ALL.into_iter().find(|&pool| POOLS[pool as usize].is(t, bean));
    found.ok_or_else(|| t.throw(&errors::ILLEGAL_ARGUMENT, "not a memory pool of this VM"))
}

pub fn manager(t: &Thread, bean: Handle) -> Result<Manager> {
    let found = Manager::ALL.into_iter().find(|manager| manager.bean().is(t, bean));
    found.ok_or_else(|| t.throw(&errors::ILLEGAL_ARGUMENT, "not a memory manager of this VM"))
}

pub fn collector(t: &Thread, bean: Handle) -> Result<Collection> {
    match manager(t, bean)? {
        Manager::Collector(kind) => Ok(kind),
        Manager::Code | Manager::Metaspace => Err(t.throw(&errors::ILLEGAL_ARGUMENT, "not a collector")),
    }
}

pub fn new_usage<'s>(t: &mut Thread<'s>, Usage { initial, used, committed, max }: Usage) -> Result<Handle<'s>> {
    let max = max.and_then(|max| i64::try_from(max).ok()).unwrap_or(UNDEFINED);
    let sizes = [initial as i64, used as i64, committed as i64, max];
    upcalls::construct(t, &library::memory_usage::CONSTRUCTOR, &sizes.map(Value::from))
}
