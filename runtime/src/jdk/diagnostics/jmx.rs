//! Starting and stopping the library's JMX agent. Its own defaults decide on passwords and TLS.

use super::actions::in_java;
use super::command::{Arguments, Outcome, Parameter, setting};
use crate::heap::strings;
use crate::library::{self, KnownMethod, jdk, management_agent};
use crate::thread::{Result, Thread, Value};
use crate::upcalls;

/// The agent's properties, without `com.sun.management.`.
pub(super) const SETTINGS: &[Parameter] = &[
    setting("config.file", "A file with more of these settings"),
    setting("jmxremote.host", "The address to listen on"),
    setting("jmxremote.port", "The port of the registry"),
    setting("jmxremote.rmi.port", "The port of the connector"),
    setting("jmxremote.ssl", "Whether the connector uses TLS"),
    setting("jmxremote.registry.ssl", "Whether the registry does"),
    setting("jmxremote.authenticate", "Whether a client must log in"),
    setting("jmxremote.password.file", "The users and their passwords"),
    setting("jmxremote.access.file", "What each user may do"),
    setting("jmxremote.login.config", "The entry of JAAS that checks a login"),
    setting("jmxremote.ssl.enabled.cipher.suites", "The cipher suites to allow"),
    setting("jmxremote.ssl.enabled.protocols", "The versions of TLS to allow"),
    setting("jmxremote.ssl.need.client.auth", "Whether a client must show a certificate"),
    setting("jmxremote.ssl.config.file", "A file that names the stores of keys"),
    setting("jmxremote.autodiscovery", "Whether the agent announces itself by multicast"),
    setting("jdp.address", "The group that it announces itself to"),
    setting("jdp.port", "That group's port"),
    setting("jdp.source_addr", "The address that it sends from"),
    setting("jdp.ttl", "How many hops an announcement lasts"),
    setting("jdp.pause", "The seconds between announcements"),
    setting("jdp.name", "The name that it announces"),
];

/// Calls a static method of the agent.
pub fn call<'s>(t: &mut Thread<'s>, method: &KnownMethod, arguments: &[Value]) -> Result<Value<'s>> {
    if jdk().has_modules {
        let module = strings::from_rust(t, library::MANAGEMENT_AGENT_MODULE)?;
        upcalls::call_static(t, &library::modules::LOAD_MODULE, &[module.into()])?;
    }
    upcalls::call_static(t, method, arguments)
}

pub(super) fn order(t: &mut Thread, method: &KnownMethod) -> Outcome {
    in_java(t, |t| call(t, method, &[]).map(|_| String::new()))
}

pub(super) fn start(t: &mut Thread, arguments: &Arguments) -> Outcome {
    let settings = arguments.settings.iter().map(|(name, value)| format!("com.sun.management.{name}={value}"));
    in_java(t, |t| {
        let settings = strings::from_rust(t, &Vec::from_iter(settings).join(","))?;
        call(t, &management_agent::START_REMOTE, &[settings.into()]).map(|_| String::new())
    })
}

pub(super) fn status(t: &mut Thread) -> Outcome {
    in_java(t, |t| {
        let status = call(t, &management_agent::STATUS, &[])?.reference();
        Ok(t.get(status).map(strings::to_rust).unwrap_or_default())
    })
}
