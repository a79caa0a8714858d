//! The VM's flags, as `HotSpotDiagnosticMXBean` asks for them. None can be set.

use crate::classfile::BasicType;
use crate::heap::strings;
use crate::jdk::natives::binding::{Native, native};
use crate::jdk::properties;
use crate::library;
use crate::options::{Flag, FlagOrigin, FlagValue, options};
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::upcalls::{self, boxing};

pub static NATIVES: &[Native] = &[
    native!(flag::GET_INTERNAL_FLAG_COUNT, |_| options().flags.len() as i32),
    native!(flag::GET_ALL_FLAG_NAMES, |t| {
        let flags = &options().flags;
        upcalls::make_array(t, &library::string::CLASS, flags, |t, flag| strings::from_rust(t, flag.name).map(Some))?
    }),
    native!(flag::GET_FLAGS, |t, names: Ref, results: Handle| fill(t, names, results)?),
];

/// Describes the flags that have these names, or all, and returns how many it has found.
fn fill(t: &mut Thread, names: Ref, results: Handle) -> Result<i32> {
    let names: Option<Vec<String>> = t
        .get(names)
        .map(|names| (0..names.length()).filter_map(|index| names.element(index)).map(strings::to_rust).collect());
    let is_wanted = |flag: &&Flag| names.as_ref().is_none_or(|names| names.iter().any(|name| name == flag.name));
    let wanted: Vec<_> = options().flags.iter().filter(is_wanted).take(t.obj(results).length()).collect();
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
    };
    let origin = Value::from(strings::from_rust(t, origin)?);
    let origin = upcalls::call_static(t, &library::flag_origin::VALUE_OF, &[origin])?;
    let is_writeable = false;
    let is_external = true;
    let arguments =
        [strings::from_rust(t, flag.name)?.into(), value.into(), is_writeable.into(), is_external.into(), origin];
    upcalls::construct(t, &library::flag::CONSTRUCTOR, &arguments)
}
