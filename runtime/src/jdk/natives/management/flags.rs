//! `HotSpotDiagnosticMXBean`: the VM's flags, and heap dumps.

use crate::classfile::BasicType;
use crate::heap::strings;
use crate::jdk::diagnostics::dumps;
use crate::jdk::natives::binding::{Native, native};
use crate::jdk::properties;
use crate::library::{self, errors};
use crate::options::{Flag, FlagOrigin, FlagValue, options};
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::tooling::heap_dump::{self, Compression, Objects};
use crate::tooling::manageable::{self, Manageable};
use crate::upcalls::{self, boxing};
use std::path::Path;

pub static NATIVES: &[Native] = &[
    native!(flag::GET_INTERNAL_FLAG_COUNT, |_| options().flags.len() as i32),
    native!(flag::GET_ALL_FLAG_NAMES, |t| {
        let flags = &options().flags;
        upcalls::make_array(t, &library::string::CLASS, flags, |t, flag| strings::from_rust(t, flag.name).map(Some))?
    }),
    native!(flag::GET_FLAGS, |t, names: Ref, results: Handle| fill(t, names, results)?),
    native!(flag::SET_BOOLEAN_VALUE, |t, name: Handle, value: bool| set(t, name, &value.to_string())?),
    native!(flag::SET_LONG_VALUE, |t, name: Handle, value: i64| set(t, name, &value.to_string())?),
    native!(flag::SET_DOUBLE_VALUE, |t, name: Handle, value: f64| set(t, name, &value.to_string())?),
    native!(flag::SET_STRING_VALUE, |t, name: Handle, value: Handle| set(t, name, &strings::to_rust(t.obj(value)))?),
    native!(diagnostic_bean::DUMP_HEAP, |t, _: Ref, file: Handle, only_live: bool| {
        let objects = if only_live { Objects::Live } else { Objects::All };
        let written = heap_dump::write(t, Path::new(&strings::to_rust(t.obj(file))), objects, Compression::None);
        written.map(drop).map_err(|error| t.throw(&errors::IO_EXCEPTION, dumps::cause(&error)))?
    }),
];

fn set(t: &Thread, name: Handle, value: &str) -> Result<()> {
    manageable::set(&strings::to_rust(t.obj(name)), value.as_ref(), FlagOrigin::Management)
        .map_err(|fault| t.throw(&errors::ILLEGAL_ARGUMENT, fault))
}

/// Describes the flags that have these names, or all, and returns how many it has found.
fn fill(t: &mut Thread, names: Ref, results: Handle) -> Result<i32> {
    let names: Option<Vec<String>> = t
        .get(names)
        .map(|names| (0..names.length()).filter_map(|index| names.element(index)).map(strings::to_rust).collect());
    let is_wanted = |flag: &Flag| names.as_ref().is_none_or(|names| names.iter().any(|name| name == flag.name));
    let wanted: Vec<_> = manageable::all_flags().into_iter().filter(is_wanted).take(t.obj(results).length()).collect();
    for (index, flag) in wanted.iter().enumerate() {
        t.scope(|t| {
            let described = describe(t, flag)?;
            t.set_element(results, index, described);
            Ok(())
        })?;
    }
    Ok(wanted.len() as i32)
}

fn describe<'s>(t: &mut Thread<'s>, flag: &Flag) -> Result<Handle<'s>> {
    let value = match &flag.value {
        FlagValue::Switch(on) => boxing::wrap(t, BasicType::Boolean, (*on).into())?,
        FlagValue::Integer(number) => boxing::wrap(t, BasicType::Long, (*number as i64).into())?,
        FlagValue::Fraction(number) => boxing::wrap(t, BasicType::Double, (*number).into())?,
        FlagValue::Text(text) => properties::platform_string(t, text)?,
    };
    let origin = match flag.origin {
        FlagOrigin::Default => "DEFAULT",
        FlagOrigin::CommandLine => "VM_CREATION",
        FlagOrigin::Ergonomic => "ERGONOMIC",
        FlagOrigin::Management => "MANAGEMENT",
        FlagOrigin::Attach => "ATTACH_ON_DEMAND",
    };
    let origin = Value::from(strings::from_rust(t, origin)?);
    let origin = upcalls::call_static(t, &library::flag_origin::VALUE_OF, &[origin])?;
    let is_writeable = Manageable::includes(flag.name);
    let is_external = true;
    let arguments =
        [strings::from_rust(t, flag.name)?.into(), value.into(), is_writeable.into(), is_external.into(), origin];
    upcalls::construct(t, &library::flag::CONSTRUCTOR, &arguments)
}
