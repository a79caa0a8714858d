//! The VM's flags, as `HotSpotDiagnosticMXBean` asks for them. None can be set.

use super::super::properties;
use super::native;
use crate::classfile::BasicType;
use crate::heap::strings;
use crate::jni::Ref;
use crate::lifecycle::{boxing, library};
use crate::model::known;
use crate::options::{Flag, FlagOrigin, FlagValue};
use crate::thread::{Handle, NativeFn, Result, Thread, Value};

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "getInternalFlagCount" => native!(|_| known::options().flags.len() as i32),
        "getAllFlagNames" => native!(|t| {
            let flags = &known::options().flags;
            library::array_of(t, "java/lang/String", flags, |t, flag| strings::from_rust(t, flag.name).map(Some))?
        }),
        "getFlags" => native!(|t, names: Ref, results: Handle| fill(t, names, results)?),
        _ => return None,
    })
}

/// Describes the flags that have these names, or all, and returns how many it has found.
fn fill(t: &mut Thread, names: Ref, results: Handle) -> Result<i32> {
    let names: Option<Vec<String>> = t
        .get(names)
        .map(|names| (0..names.length()).filter_map(|index| names.element(index)).map(strings::to_rust).collect());
    let is_wanted = |flag: &&Flag| names.as_ref().is_none_or(|names| names.iter().any(|name| name == flag.name));
    let wanted: Vec<_> = known::options().flags.iter().filter(is_wanted).take(t.obj(results).length()).collect();
    for (index, flag) in wanted.iter().enumerate() {
        t.scope(|t| describe(t, flag).map(|flag| t.set_element(results, index, flag)))?;
    }
    Ok(wanted.len() as i32)
}

fn describe(t: &mut Thread, flag: &Flag) -> Result<Handle> {
    const ORIGIN: &str = "com/sun/management/VMOption$Origin";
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
    let origin = library::call_static(t, ORIGIN, "valueOf", &format!("(Ljava/lang/String;)L{ORIGIN};"), &[origin])?;
    let (is_writeable, is_external) = (false, true);
    let arguments =
        [strings::from_rust(t, flag.name)?.into(), value.into(), is_writeable.into(), is_external.into(), origin];
    let class = if known::jdk() == 8 { "sun/management/Flag" } else { "com/sun/management/internal/Flag" };
    library::construct(t, class, &format!("(Ljava/lang/String;Ljava/lang/Object;ZZL{ORIGIN};)V"), &arguments)
}
