//! Heap dumps in the HPROF format, version 1.0.2.
//!
//! A dump is written while the world is stopped, so an object's address serves as its identifier. It allocates nothing
//! in the Java heap, and keeps only a bit for each granule and a small buffer beside it.

mod classes;
mod format;
mod objects;
mod threads;

use crate::heap::{self, Garbage};
use crate::model::event::Requester;
use crate::thread::{Thread, World};
use crate::tooling::roots;
use classes::Classes;
use flate2::write::GzEncoder;
use format::Writer;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objects {
    /// What a full collection leaves.
    Live,
    /// There is no collection first.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    /// With a level from 1 to 9.
    Gzip(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub bytes: u64,
    /// How many arrays lack their last elements, since a record holds less than 4 GB.
    pub shortened_arrays: usize,
}

/// Makes a file that only the user can read. It fails if anything has that path, and removes a file that it cannot finish.
pub fn write(t: &mut Thread, path: &Path, objects: Objects, compression: Compression) -> io::Result<Written> {
    let file = t.natively(|| File::options().write(true).create_new(true).mode(0o600).open(path))?;
    let garbage = match objects {
        Objects::Live => {
            heap::collect_fully(t, Requester::HeapDump);
            Garbage::LeftOut
        }
        Objects::All => Garbage::Listed,
    };
    let shortened_arrays = t.stop_the_world(|world| match compression {
        Compression::None => write_records(world, garbage, &mut &file),
        Compression::Gzip(level) => {
            let mut packer = GzEncoder::new(&file, flate2::Compression::new(level));
            let shortened_arrays = write_records(world, garbage, &mut packer)?;
            packer.finish().map(|_| shortened_arrays)
        }
    });
    t.natively(|| {
        let written = shortened_arrays.and_then(|shortened_arrays| {
            // Some file systems only report that they are full when the data goes out.
            file.sync_data()?;
            Ok(Written { bytes: file.metadata()?.len(), shortened_arrays })
        });
        written.inspect_err(|_| _ = fs::remove_file(path))
    })
}

/// Gives the number of shortened arrays.
fn write_records(world: &World, garbage: Garbage, file: &mut dyn Write) -> io::Result<usize> {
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
    out.finish().map(|()| shortened_arrays)
}
