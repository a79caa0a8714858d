//! How many objects of each class there are, and their size.

use super::heap_dump::Objects;
use crate::heap::{self, Garbage};
use crate::library::jdk;
use crate::model::{Class, Obj};
use crate::thread::Thread;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

struct Row {
    name: String,
    objects: u64,
    bytes: usize,
}

/// Scripts take the columns apart, so they are `java`'s.
pub fn text(t: &mut Thread, objects: Objects) -> String {
    let mut rows: FxHashMap<u32, Row> = FxHashMap::default();
    let count = |object: Obj| {
        let class = object.class();
        let row = rows.entry(class.id()).or_insert_with(|| Row { name: name_of(class), objects: 0, bytes: 0 });
        row.objects += 1;
        row.bytes += object.size();
    };
    match objects {
        Objects::Live => heap::for_each_survivor(t, count),
        Objects::All => t.stop_the_world(|world| heap::all_objects(world, Garbage::Listed).iter().for_each(count)),
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by(|a, b| (Reverse(a.bytes), &a.name).cmp(&(Reverse(b.bytes), &b.name)));
    let heading = " num     #instances         #bytes  class name";
    let heading = if jdk().has_modules { format!("{heading} (module)") } else { heading.into() };
    let mut text = format!("{heading}\n{}\n", "-".repeat(heading.len()));
    for (rank, Row { name, objects, bytes }) in (1..).zip(&rows) {
        text += &format!("{rank:4}: {objects:13} {bytes:14}  {name}\n");
    }
    let (objects, bytes) = rows.iter().fold((0, 0), |(objects, bytes), row| (objects + row.objects, bytes + row.bytes));
    text + &format!("Total {objects:13} {bytes:14}\n")
}

fn name_of(class: &Class) -> String {
    match (&class.module.name, class.module.version.get()) {
        (Some(module), Some(version)) => format!("{class} ({module}@{version})"),
        (Some(module), None) => format!("{class} ({module})"),
        (None, _) => class.to_string(),
    }
}
