//! Heap dumps in the HPROF format, version 1.0.2.
//!
//! A dump is written while the world is stopped, so an object's address serves as its identifier. It allocates nothing
//! in the Java heap, and keeps only a bit for each granule and a small buffer beside it.

mod classes;
mod format;
mod objects;
mod threads;

use crate::heap::{self, Garbage};
use crate::thread::{Thread, World};
use crate::tooling::roots;
use classes::Classes;
use format::Writer;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objects {
    /// What a full collection leaves.
    Live,
    /// There is no collection first.
    All,
}

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub bytes: u64,
    /// How many arrays lack their last elements, since a record holds less than 4 GB.
    pub shortened_arrays: usize,
}

/// Makes a file that only the user can read. It fails if anything has that path, and removes a file that it cannot finish.
pub fn write(t: &mut Thread, path: &Path, objects: Objects) -> io::Result<Written> {
    let file = t.natively(|| File::options().write(true).create_new(true).mode(0o600).open(path))?;
    let garbage = match objects {
        Objects::Live => {
            heap::collect_fully(t);
            Garbage::LeftOut
        }
        Objects::All => Garbage::Listed,
    };
    let written = t.stop_the_world(|world| write_records(world, garbage, &file));
    // Some file systems only report that they are full when the data goes out.
    t.natively(|| {
        let written = written.and_then(|written| file.sync_data().map(|()| written));
        written.inspect_err(|_| _ = fs::remove_file(path))
    })
}

fn write_records(world: &World, garbage: Garbage, file: &File) -> io::Result<Written> {
    let objects = heap::all_objects(world, garbage);
    let roots = roots::all(world);
    let classes = Classes::among(world.current, &objects);
    let mut out = Writer::start(file)?;
    classes.declare(&mut out)?;
    threads::write_traces(&mut out, &classes, &roots)?;
    classes.describe(&mut out)?;
    threads::write_roots(&mut out, &roots)?;
    let mut shortened_arrays = 0;
    for object in objects.iter() {
        if object.class().is_array() {
            shortened_arrays += usize::from(objects::write_array(&mut out, &classes, object)? < object.length());
        } else if !classes.stands_for(object) {
            objects::write_instance(&mut out, &classes, object)?;
        }
    }
    Ok(Written { bytes: out.finish()?, shortened_arrays })
}
