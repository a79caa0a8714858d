//! Modules.

use crate::classes::namespace::{loaders, modules};
use crate::heap::strings;
use crate::jni::{JObject, Text};
use crate::library::{self, KnownMethod};
use crate::model::{Loader, Owner};
use crate::thread::{Handle, Thread, Value};
use crate::tooling::jvmti::abi::{Answer, Error, Out, without_exception};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::ids;
use crate::upcalls;
use rustc_hash::FxHashSet;

pub static FUNCTIONS: &[Function] = &[
    function!(GetAllModules = 3, LIVE, Can::NOTHING, |t, call, count: Out<i32>, out: Out<*mut JObject>| {
        let others: Vec<&Loader> = Owner::all().lock().iter().filter_map(|owner| owner.loader.get().copied()).collect();
        let mut all = Vec::new();
        for loader in [Loader::bootstrap()].into_iter().chain(others) {
            all.extend(loader.modules.lock().iter().map(|module| module.object));
            all.push(loader.unnamed_module.object);
        }
        let mut seen = FxHashSet::default();
        call.give_all(
            t,
            &count,
            &out,
            all.into_iter().filter(|&root| seen.insert(root)).filter_map(|root| t.root(root)),
        )
    }),
    function!(GetNamedModule = 40, LIVE, Can::NOTHING, |t, call, loader: JObject, package: Text, out: Out<JObject>| {
        let loader = loader.map(|_| ids::instance(t, loader, &library::class_loader::CLASS, Error::IllegalArgument));
        let module =
            modules::of_package(loaders::loader_of(t, loader.transpose()?), package.bytes().ok_or(Error::NullPointer)?);
        out.set(call.export(t, t.root(module.object).filter(|_| module.name.is_some())))
    }),
    function!(IsModifiableModule = 99, LIVE, Can::NOTHING, |t, _, given: JObject, out: Out<bool>| {
        module(t, given)?;
        out.set(true)
    }),
    function!(AddModuleReads = 94, LIVE, Can::NOTHING, |t, _, from: JObject, to: JObject| {
        change(t, &library::modules::ADD_READS, &[module(t, from)?.into(), module(t, to)?.into()])
    }),
    function!(AddModuleExports = 95, LIVE, Can::NOTHING, |t, _, from: JObject, package: Text, to: JObject| {
        share(t, &library::modules::ADD_EXPORTS, from, package, to)
    }),
    function!(AddModuleOpens = 96, LIVE, Can::NOTHING, |t, _, from: JObject, package: Text, to: JObject| {
        share(t, &library::modules::ADD_OPENS, from, package, to)
    }),
    function!(AddModuleUses = 97, LIVE, Can::NOTHING, |t, _, user: JObject, service: JObject| {
        change(t, &library::modules::ADD_USES, &[module(t, user)?.into(), class(t, service)?])
    }),
    function!(
        AddModuleProvides = 98,
        LIVE,
        Can::NOTHING,
        |t, _, provider: JObject, service: JObject, implementation: JObject| {
            change(
                t,
                &library::modules::ADD_PROVIDES,
                &[module(t, provider)?.into(), class(t, service)?, class(t, implementation)?],
            )
        }
    ),
];

fn module<'s>(t: &Thread<'s>, module: JObject) -> Answer<Handle<'s>> {
    ids::instance(t, Some(module.ok_or(Error::NullPointer)?), &library::module::CLASS, Error::InvalidModule)
}

fn class<'s>(t: &Thread<'s>, class: JObject) -> Answer<Value<'s>> {
    Ok(t.mirror(ids::class(t, class)?).into())
}

fn change(t: &mut Thread, method: &KnownMethod, arguments: &[Value]) -> Answer {
    let changed = upcalls::call_static(t, method, arguments);
    without_exception(t, changed).map(drop)
}

fn share(t: &mut Thread, method: &KnownMethod, from: JObject, package: Text, to: JObject) -> Answer {
    let [from, to] = [module(t, from)?, module(t, to)?];
    let package = strings::from_mutf8(t, package.bytes().ok_or(Error::NullPointer)?);
    let package = without_exception(t, package)?;
    change(t, method, &[from.into(), package.into(), to.into()])
}
