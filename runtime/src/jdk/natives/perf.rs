//! `Perf`: the counters of this VM and of others.

use super::binding::{Native, native};
use crate::heap::strings;
use crate::jdk::attach::presence;
use crate::jni::general::new_direct_buffer;
use crate::library::{self, errors};
use crate::thread::{Handle, Ref, Result, Thread};
use crate::tooling::counters::{self, Counter, Counters, Units, Variability};
use memmap2::{MmapMut, MmapOptions};
use parking_lot::Mutex;

/// As a process id.
const THIS_VM: i32 = 0;
/// As a mode.
const READ_ONLY: i32 = 0;

/// The files of other VMs, until the library detaches from them.
static ATTACHED: Mutex<Vec<MmapMut>> = Mutex::new(Vec::new());

pub static NATIVES: &[Native] = &[
    native!(perf::ATTACH, |t, _: Ref, process: i32| attach(t, process)?),
    native!(perf::ATTACH_AS_USER, |t, _: Ref, _user: Ref, process: i32, mode: i32| {
        if mode != READ_ONLY {
            return Err(t.throw(&errors::ILLEGAL_ARGUMENT, "Unsupported access mode"));
        }
        attach(t, process)?
    }),
    native!(perf::DETACH, |t, _: Ref, buffer: Handle| {
        let address = t.obj(buffer).get(&library::buffer::ADDRESS);
        ATTACHED.lock().retain(|memory| memory.as_ptr() as i64 != address)
    }),
    // The library makes these as it boots, which must not wait for the file. So they stay private.
    native!(perf::CREATE_LONG, |t, _: Ref, _name: Ref, _variability: i32, _units: i32, value: i64| {
        new_direct_buffer(t, Box::into_raw(Box::new(value)) as i64, size_of::<i64>() as i64)?
    }),
    native!(perf::CREATE_BYTE_ARRAY, |t,
                                      _: Ref,
                                      name: Handle,
                                      variability: i32,
                                      units: i32,
                                      text: Handle,
                                      length: i32| {
        create_text(t, name, variability, units, text, length)?
    }),
];

fn own_counters(t: &mut Thread) -> Result<&'static Counters> {
    t.natively(presence::counters).ok_or_else(|| t.throw(&errors::OUT_OF_MEMORY, "no memory for the counters"))
}

fn attach<'s>(t: &mut Thread<'s>, process: i32) -> Result<Handle<'s>> {
    // That also makes the file, if this VM looks for itself by its id.
    let own = own_counters(t)?.range();
    if process == THIS_VM {
        t.natively(presence::refresh);
        return new_direct_buffer(t, own.start as i64, own.len() as i64);
    }
    let file = t.natively(|| counters::open_of_process(process));
    let file = file.ok_or_else(|| t.throw(&errors::ILLEGAL_ARGUMENT, "Process not found"))?;
    // SAFETY: Rust reads none of it. The buffer can be written, and a private mapping keeps that from the file.
    let memory = unsafe { MmapOptions::new().map_copy(&file) };
    let memory =
        memory.map_err(|error| t.throw(&errors::IO_EXCEPTION, format!("Could not map the counters: {error}")))?;
    if memory.is_empty() {
        return Err(t.throw(&errors::IO_EXCEPTION, "The process has no counters yet"));
    }
    let buffer = new_direct_buffer(t, memory.as_ptr() as i64, memory.len() as i64)?;
    ATTACHED.lock().push(memory);
    Ok(buffer)
}

fn create_text<'s>(
    t: &mut Thread<'s>,
    name: Handle,
    variability: i32,
    units: i32,
    text: Handle,
    length: i32,
) -> Result<Handle<'s>> {
    let variability = [Variability::Constant, Variability::Variable].into_iter().find(|&it| it as i32 == variability);
    let (Some(variability), true, 1..) = (variability, units == Units::Text as i32, length) else {
        return Err(t.throw(&errors::ILLEGAL_ARGUMENT, "the variability, units or length do not suit a text"));
    };
    let mut bytes = t.obj(text).as_slice::<u8>().to_vec();
    bytes.resize(length as usize, 0);
    let counter = Counter::buffer(&strings::to_rust(t.obj(name)), variability, bytes);
    let address = own_counters(t)?.add(&counter);
    let address = address.ok_or_else(|| t.throw(&errors::ILLEGAL_STATE, "there is no room for another counter"))?;
    new_direct_buffer(t, address as i64, length.into())
}
