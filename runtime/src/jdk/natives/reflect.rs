//! Reflective calls, and what `Field` and `Executable` ask later.

use super::binding::{Native, native};
use super::class;
use crate::classes::initialise::initialise;
use crate::classes::resolve::nests;
use crate::classes::{load, select};
use crate::classfile::{Annotations, BasicType, descriptor};
use crate::library::{self, errors, jdk};
use crate::model::Method;
use crate::services::reflection::{self, annotations, optional_string};
use crate::thread::{Handle, Ref, Result, Thread, Throw, Value};
use crate::upcalls::{self, boxing};

pub static NATIVES: &[Native] = &[
    native!(
        native_method_accessor::INVOKE | direct_method_accessor::INVOKE,
        |t, method: Handle, receiver: Ref, arguments: Ref| invoke(t, method, receiver, arguments)?
    ),
    native!(
        native_constructor_accessor::NEW_INSTANCE | direct_constructor_accessor::NEW_INSTANCE,
        |t, constructor: Handle, arguments: Ref| {
            let constructor = reflection::method_of(t, constructor)?;
            let object = reflection::instantiate(t, constructor.class)?;
            call(t, constructor, constructor, Some(object), arguments)?;
            object
        }
    ),
    native!(reflection::GET_CLASS_ACCESS_FLAGS, |t, mirror: Handle| class::access_flags(t.mirrored(mirror))),
    native!(reflection::ARE_NEST_MATES, |t, first: Handle, second: Handle| {
        nests::nest_host(t, t.mirrored(first))? == nests::nest_host(t, t.mirrored(second))?
    }),
    native!(executable::GET_PARAMETERS, |t, this: Handle| parameters(t, this)?),
    native!(executable::GET_TYPE_ANNOTATION_BYTES, |t, this: Handle| {
        let (from, member) = reflection::method_of(t, this)?.current();
        annotations(t, from, member.attributes, Annotations::Types)?
    }),
    native!(field::GET_TYPE_ANNOTATION_BYTES, |t, this: Handle| {
        match reflection::declaration_of(reflection::field_of(t, this)?) {
            Some((from, member)) => annotations(t, from, member.attributes, Annotations::Types)?,
            None => None,
        }
    }),
];

pub fn illegal(t: &Thread, message: impl Into<String>) -> Throw {
    t.throw(&errors::ILLEGAL_ARGUMENT, message)
}

fn invoke<'s>(t: &mut Thread<'s>, reflected: Handle, receiver: Ref, arguments: Ref) -> Result<Ref<'s>> {
    let method = reflection::method_of(t, reflected)?;
    initialise(t, method.class)?;
    let receiver = if method.is_static() { None } else { Some(t.non_null(receiver)?) };
    let selected = match receiver.map(|receiver| t.class_of(receiver)) {
        None => method,
        Some(class) if class.is_subtype_of(method.class) => {
            select::select(t, class, method).map_err(|throw| target_threw(t, throw))?
        }
        Some(class) if jdk().explains_wrong_receiver => {
            return Err(illegal(t, format!("object of type {class} is not an instance of {}", method.class)));
        }
        Some(_) => return Err(illegal(t, "object is not an instance of declaring class")),
    };
    let result = call(t, method, selected, receiver, arguments)?;
    boxing::wrap(t, method.result, result)
}

fn call<'s>(
    t: &mut Thread<'s>,
    declared: &Method,
    selected: &'static Method,
    receiver: Ref,
    arguments: Ref,
) -> Result<Value<'s>> {
    let parameters = descriptor::parameters(declared.descriptor());
    let given = t.get(arguments).map_or(0, |array| array.length());
    let wanted = parameters.clone().count();
    if given != wanted {
        let counts =
            if jdk().explains_argument_count { format!(": {given} expected: {wanted}") } else { String::new() };
        return Err(illegal(t, format!("wrong number of arguments{counts}")));
    }
    let mut values: Vec<Value> = receiver.into_iter().map(Value::from).collect();
    for (index, parameter) in parameters.enumerate() {
        let class = load::load_descriptor(t, declared.class.loader, parameter)?;
        let argument = arguments.and_then(|array| t.element(array, index));
        let value = match (t.get(argument), class.basic_type) {
            (object, BasicType::Reference) => {
                object.is_none_or(|object| object.class().is_subtype_of(class)).then_some(argument.into())
            }
            (Some(wrapper), ty) => boxing::unwrap(wrapper, ty).map(Value::Bits),
            (None, _) => return Err(t.throw_bare(&errors::ILLEGAL_ARGUMENT)),
        };
        values.push(value.ok_or_else(|| illegal(t, "argument type mismatch"))?);
    }
    t.call(selected, &values).map_err(|throw| target_threw(t, throw))
}

fn target_threw(t: &mut Thread, throw: Throw) -> Throw {
    let cause = t.catch(throw);
    t.throw_wrapping(&errors::INVOCATION_TARGET, cause)
}

fn parameters<'s>(t: &mut Thread<'s>, executable: Handle) -> Result<Ref<'s>> {
    let (from, member) = reflection::method_of(t, executable)?.current();
    let pool = &from.file.pool;
    let Some(parameters) = member.parameters(pool) else { return Ok(None) };
    let array = upcalls::make_array(
        t,
        &library::parameter::CLASS,
        parameters.into_iter().enumerate(),
        |t, (index, parameter)| {
            let name = parameter
                .name
                .map(|name| pool.utf8(name).ok_or_else(|| illegal(t, "Wrong type at constant pool index")));
            let name = optional_string(t, name.transpose()?)?;
            let arguments = [name.into(), parameter.access.into(), executable.into(), (index as i32).into()];
            upcalls::construct(t, &library::parameter::CONSTRUCTOR, &arguments).map(Some)
        },
    );
    array.map(Some)
}
