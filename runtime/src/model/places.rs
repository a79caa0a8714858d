//! Keeping the addresses that saved machine code holds, so that it needs no relocation.
//!
//! Code names classes, methods and roots by 32-bit addresses inside its instructions, where Cranelift cannot relocate
//! them. So a run sets aside the places that earlier runs' code names, and puts each such class where it was. This is
//! only an effort: whoever installs saved code checks each address.

use super::{Class, Root, metaspace};
use crate::cache::{Entry, Key, Kind};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A place is given up once this many runs that saved code have not loaded its class.
const OLDEST: u8 = 16;

/// Where a class and its methods lie in the metaspace.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub class: Range<usize>,
    pub methods: Range<usize>,
    age: u8,
}

#[derive(Serialize, Deserialize)]
struct Record {
    places: Vec<(Key, Place)>,
    fixed_roots: usize,
}

static PLACES: Mutex<FxHashMap<Key, Place>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

/// Comes before the first class is defined. Saved code is no use without its places, and is dropped with them.
pub fn set_aside(entry: &Entry) {
    let record = entry.get(Kind::Places, Key::default()).and_then(|bytes| postcard::from_bytes::<Record>(&bytes).ok());
    let Some(mut record) = record.filter(|record| Root::set_aside(record.fixed_roots)) else {
        return entry.drop_all(Kind::Code);
    };
    // A class may have taken the place of one that was unloaded. Only one of them can have it.
    let blocks = record.places.iter().flat_map(|(_, place)| [place.class.clone(), place.methods.clone()]);
    let refused = metaspace::set_aside(blocks.filter(|block| !block.is_empty()).collect());
    record.places.retain(|(_, place)| !refused.contains(&place.class) && !refused.contains(&place.methods));
    let aged = |(key, place): (Key, Place)| (key, Place { age: place.age + 1, ..place });
    PLACES.lock().extend(record.places.into_iter().map(aged));
}

/// The place that was set aside for a class. It is handed out once.
pub fn claim(key: Key) -> Option<Place> {
    let mut places = PLACES.lock();
    let place = places.get_mut(&key).filter(|place| place.age > 0)?;
    place.age = 0;
    Some(place.clone())
}

/// Asks later runs to put a class and its methods where they are.
pub fn pin(class: &Class) {
    let start = class.id() as usize;
    let block = start..start + Class::block_size(class.vtable_length);
    let methods = class.methods.all().as_ptr_range();
    let methods = methods.start.addr()..methods.end.addr();
    if let Some(key) = class.key {
        PLACES.lock().entry(key).or_insert(Place { class: block, methods, age: 0 });
    }
}

pub fn save(entry: &Entry) {
    let places = PLACES.lock().clone().into_iter().filter(|(_, place)| place.age <= OLDEST).collect();
    entry.put(Kind::Places, Key::default(), &Record { places, fixed_roots: Root::fixed_count() });
}
