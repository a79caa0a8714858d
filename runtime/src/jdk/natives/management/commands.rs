//! The diagnostic commands as operations of `DiagnosticCommandMBean`.

use crate::heap::strings;
use crate::jdk::diagnostics::{self, Access, Command, Kind, Parameter};
use crate::jdk::natives::binding::{Native, native};
use crate::library::{self, command_argument_info, command_info, errors};
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::upcalls;

const PERMISSION_CLASS: &str = "java.lang.management.ManagementPermission";
/// As the position of an option.
const ANYWHERE: i32 = -1;

pub static NATIVES: &[Native] = &[
    native!(command_bean::GET_DIAGNOSTIC_COMMANDS, |t| {
        let offered: Vec<_> = diagnostics::commands().filter(|it| it.access != Access::AttachOnly).collect();
        upcalls::make_array(t, &library::string::CLASS, offered, |t, it| strings::from_rust(t, it.name).map(Some))?
    }),
    native!(command_bean::GET_DIAGNOSTIC_COMMAND_INFO, |t, _: Ref, names: Handle| {
        upcalls::make_array(t, &command_info::CLASS, 0..t.obj(names).length(), |t, index| {
            let name = strings::to_rust(t.obj(t.non_null(t.element(names, index))?));
            let command = diagnostics::find(&name).map_err(|fault| t.throw(&errors::ILLEGAL_ARGUMENT, fault))?;
            describe(t, command).map(Some)
        })?
    }),
    native!(command_bean::EXECUTE_DIAGNOSTIC_COMMAND, |t, _: Ref, line: Handle| execute(t, line)?),
    // It is for news of added commands, and none ever is.
    native!(command_bean::SET_NOTIFICATION_ENABLED, |_| ()),
];

fn execute<'s>(t: &mut Thread<'s>, line: Handle) -> Result<Handle<'s>> {
    let call = diagnostics::parse(&strings::to_rust(t.obj(line))).and_then(|call| match call.command().access {
        Access::AttachOnly => Err(format!("{} is only for a tool that attaches", call.command().name)),
        Access::Monitor | Access::Control => Ok(call),
    });
    let call = call.map_err(|fault| t.throw(&errors::ILLEGAL_ARGUMENT, fault))?;
    let text = t.scope(|t| call.run(t)).map_err(|cause| t.throw(&errors::RUNTIME_EXCEPTION, cause))?;
    strings::from_rust(t, &text)
}

fn texts<'s>(t: &mut Thread<'s>, texts: &[&str]) -> Result<Vec<Value<'s>>> {
    texts.iter().map(|text| strings::from_rust(t, text).map(Value::from)).collect()
}

fn describe<'s>(t: &mut Thread<'s>, command: &Command) -> Result<Handle<'s>> {
    let mut positions = 0..;
    let parameters = upcalls::make_array(t, &library::object::CLASS, command.parameters, |t, parameter| {
        let position = if parameter.kind.is_option() { None } else { positions.next() };
        describe_parameter(t, parameter, position).map(Some)
    })?;
    let parameters = upcalls::call_static(t, &library::arrays::AS_LIST, &[parameters.into()])?;
    let mut arguments = texts(t, &[command.name, command.description, command.impact])?;
    let constructor = if command_info::WITH_PERMISSION.exists() {
        let permission = if command.access == Access::Monitor { "monitor" } else { "control" };
        let action = Value::NULL;
        arguments.extend(texts(t, &[PERMISSION_CLASS, permission])?.into_iter().chain([action]));
        &command_info::WITH_PERMISSION
    } else {
        &command_info::WITHOUT_PERMISSION
    };
    let is_enabled = true;
    arguments.extend([is_enabled.into(), parameters]);
    upcalls::construct(t, constructor, &arguments)
}

fn describe_parameter<'s>(t: &mut Thread<'s>, parameter: &Parameter, position: Option<i32>) -> Result<Handle<'s>> {
    let is_switch = parameter.kind == Kind::Switch;
    let kind = if is_switch { "BOOLEAN" } else { "STRING" };
    let mut arguments = texts(t, &[parameter.name, parameter.description, kind])?;
    arguments.push(if is_switch { strings::from_rust(t, "false")?.into() } else { Value::NULL });
    let (is_mandatory, is_option, is_multiple) = (parameter.kind == Kind::Required, position.is_none(), false);
    arguments.extend([is_mandatory, is_option, is_multiple].map(Value::from));
    arguments.push(position.unwrap_or(ANYWHERE).into());
    upcalls::construct(t, &command_argument_info::CONSTRUCTOR, &arguments)
}
