//! Finding the code of a native method.

use super::binding::{Code, Native, signature_of};
use super::{
    accessors, array_copy, arrays, assertions, callers, class, constant_pool, continuation, diverted, foreign, idle,
    invoke, loading, management, memory, modules, perf, references, reflect, refused, security, stack_walk, system,
    threads, traces, unsafe_objects,
};
use crate::jni;
use crate::library::accessors::Accessor;
use crate::library::{self, KnownClass, KnownNative, MethodKind, Signature, errors};
use crate::model::Method;
use crate::thread::{self, NativeFn, Thread};
use std::fmt;

static TABLES: &[&[Native]] = &[
    array_copy::NATIVES,
    arrays::NATIVES,
    assertions::NATIVES,
    callers::NATIVES,
    class::NATIVES,
    constant_pool::NATIVES,
    continuation::NATIVES,
    foreign::NATIVES,
    idle::NATIVES,
    invoke::NATIVES,
    loading::NATIVES,
    management::commands::NATIVES,
    management::flags::NATIVES,
    management::memory::NATIVES,
    management::thread_snapshot::NATIVES,
    management::threads::NATIVES,
    management::vm::NATIVES,
    memory::NATIVES,
    modules::NATIVES,
    perf::NATIVES,
    references::NATIVES,
    reflect::NATIVES,
    refused::NATIVES,
    security::NATIVES,
    stack_walk::NATIVES,
    system::NATIVES,
    threads::NATIVES,
    traces::NATIVES,
    unsafe_objects::NATIVES,
];

/// Why a native that the VM knows by name cannot be bound.
#[derive(Debug)]
pub enum LinkFault {
    /// The library has changed the method. These are the signatures that the VM knows.
    OtherSignature(Vec<String>),
    NoCode,
    /// The closure's parameters are not the descriptor's.
    OtherParameters,
}

impl fmt::Display for LinkFault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            LinkFault::OtherSignature(known) => write!(f, "rjit expects {}", known.join(" or ")),
            LinkFault::NoCode => write!(f, "rjit has no code for it"),
            LinkFault::OtherParameters => write!(f, "rjit's code takes other arguments"),
        }
    }
}

/// The VM's own code, or else a call of C.
pub fn bind(t: &mut Thread, method: &'static Method) -> thread::Result<NativeFn> {
    let class = if method.class.loader.is_bootstrap() { library::class_named(&method.class.name) } else { None };
    let signature = signature_of(method);
    let signature = Signature { name: jni::prefixes::unwrapped_name(method).unwrap_or(signature.name), ..signature };
    let found = match (diverted::code_of(method), class) {
        (Some(code), _) => checked(code, signature),
        (None, Some(class)) => find(class, signature),
        (None, None) => Ok(None),
    };
    match found {
        Ok(Some(function)) => Ok(function),
        Ok(None) => jni::call::bind(t, method),
        Err(fault) => {
            let message = format!("{} declares the native method {signature}, but {fault}", method.class);
            Err(t.throw(&errors::UNSATISFIED_LINK, message))
        }
    }
}

/// None for a name that the VM leaves to C.
pub fn find(class: &KnownClass, signature: Signature) -> Result<Option<NativeFn>, LinkFault> {
    if let Some(entry) = class.natives.iter().find(|entry| entry.has_form(signature)) {
        return checked(code_of(entry).ok_or(LinkFault::NoCode)?, signature);
    }
    let forms = class.natives.iter().flat_map(|entry| entry.forms_named(signature.name));
    let mut known: Vec<String> = forms.map(|form| form.to_string()).collect();
    if *class == library::unsafe_access::CLASS {
        for accessor in Accessor::named(signature.name) {
            let descriptor = accessor.descriptor();
            let form =
                Signature { kind: MethodKind::Instance, name: signature.name, descriptor: descriptor.as_bytes() };
            if form == signature {
                return checked(accessors::code_of(accessor), signature);
            }
            known.push(form.to_string());
        }
    }
    if known.is_empty() { Ok(None) } else { Err(LinkFault::OtherSignature(known)) }
}

fn code_of(entry: &KnownNative) -> Option<Code> {
    let mut natives = TABLES.iter().copied().flatten();
    natives.find(|native| native.entries.contains(&entry)).map(|native| native.code)
}

fn checked(code: Code, signature: Signature) -> Result<Option<NativeFn>, LinkFault> {
    code.checked_against(signature).map(Some).ok_or(LinkFault::OtherParameters)
}
