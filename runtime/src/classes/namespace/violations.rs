//! The `LinkageError`s of loading constraints, in the words of JDK 8 and of the later ones. `ty` is the name, in internal
//! form, on which two loaders differ.

use crate::classes::describe::{self, kind, place_and_parent, slashed};
use crate::classfile::mutf8;
use crate::library::{errors, jdk};
use crate::model::{Class, Field, Loader, Method};
use crate::thread::{Thread, Throw};

const VIOLATION: &str = "loader constraint violation";
const DIFFER: &str = "have different Class objects for";

fn throw(t: &Thread, message: String) -> Throw {
    t.throw(&errors::LINKAGE_ERROR, message)
}

fn name_of(loader: &Loader) -> &str {
    if jdk().has_terse_errors && loader.is_bootstrap() { "<bootloader>" } else { &loader.name_and_id }
}

fn places(t: &Thread, first: &Class, second: &Class) -> String {
    format!("({}; {})", place_and_parent(t, first), place_and_parent(t, second))
}

pub fn duplicate(t: &Thread, loader: &Loader, class: &Class) -> Throw {
    let loader = name_of(loader);
    let message = match jdk().has_terse_errors {
        true => format!(
            "loader (instance of  {loader}): attempted  duplicate class definition for name: \"{}\"",
            slashed(class)
        ),
        false => format!(
            "loader {loader} attempted duplicate {} definition for {class}. ({})",
            kind(class),
            place_and_parent(t, class)
        ),
    };
    throw(t, message)
}

/// `loader` is constrained to see `other` under the name of `class`.
pub fn on_loading(t: &Thread, loader: &Loader, class: &Class, other: &Class) -> Throw {
    let name = name_of(loader);
    if jdk().has_terse_errors {
        let what = "previously initiated loading for a different type with name";
        return throw(t, format!("{VIOLATION}: loader (instance of {name}) {what} \"{}\"", slashed(class)));
    }
    let detail = match other.loader == loader {
        true => format!("({})", place_and_parent(t, class)),
        false => format!(
            "A different {} with the same name was previously loaded by {}. ({})",
            kind(other),
            name_of(other.loader),
            place_and_parent(t, other)
        ),
    };
    throw(t, format!("{VIOLATION}: loader {name} wants to load {} {class}. {detail}", kind(class)))
}

pub fn on_field(t: &Thread, from: &Class, field: &Field, ty: &str) -> Throw {
    let (name, holder) = (mutf8::to_string(field.name), field.class);
    let (here, there) = (name_of(from.loader), name_of(holder.loader));
    let rest = match jdk().has_terse_errors {
        true => format!(
            "the class loader (instance of {here}) of the referring class, {}, and the class loader (instance of \
             {there}) for the field's resolved type, {ty}, {DIFFER} that type",
            slashed(holder)
        ),
        false => format!(
            "of type {0}, the class loader {here} of the current class, {from}, and the class loader {there} for the \
             field's defining {1}, {holder}, {DIFFER} type {0} {2}",
            describe::dotted(ty.as_bytes()),
            if jdk().explains_kind_of_holder { kind(holder) } else { "type" },
            places(t, from, holder)
        ),
    };
    throw(t, format!("{VIOLATION}: when resolving field \"{name}\" {rest}"))
}

pub fn on_method(t: &Thread, from: &Class, named: &Class, method: &Method, ty: &str) -> Throw {
    let noun = if named.is_interface() { "interface method" } else { "method" };
    let (mut name, holder) = (describe::method(named, method.name(), method.descriptor()), method.class);
    let (mut here, mut there) = (name_of(from.loader).to_string(), name_of(holder.loader).to_string());
    let mut end = String::new();
    if jdk().has_terse_errors {
        (name, here, there) =
            (format!("\"{name}\""), format!("(instance of {here})"), format!("(instance of {there})"));
    } else {
        end = format!(" {}", places(t, from, holder));
    }
    let message = format!(
        "{VIOLATION}: when resolving {noun} {name} the class loader {here} of the current class, {}, and the class loader \
         {there} for the method's defining class, {}, {DIFFER} the type {ty} used in the signature{end}",
        slashed(from),
        slashed(holder),
    );
    throw(t, message)
}

/// In `class`, `selected` takes the place of `inherited`, which a superclass or a superinterface declares.
pub fn on_overriding(t: &Thread, class: &Class, inherited: &Method, selected: &Method, ty: &str) -> Throw {
    let (supertype, holder) = (inherited.class, selected.class);
    let (above, below) = (name_of(supertype.loader), name_of(holder.loader));
    let (dotted, used) = (describe::dotted(ty.as_bytes()), "used in the signature");
    let message = match (jdk().has_terse_errors, supertype.is_interface()) {
        (true, false) => format!(
            "{VIOLATION}: when resolving overridden method \"{selected:#}\" the class loader (instance of {below}) of \
             the current class, {}, and its superclass loader (instance of {above}), {DIFFER} the type {ty} {used}",
            slashed(class)
        ),
        (true, true) => format!(
            "{VIOLATION} in interface itable initialization: when resolving method \"{selected:#}\" the class loader \
             (instance of {below}) of the current class, {}, and the class loader (instance of {above}) for interface \
             {} {DIFFER} the type {ty} {used}",
            slashed(class),
            slashed(supertype)
        ),
        (false, false) => format!(
            "{VIOLATION} for class {class}: when selecting overriding method '{}' the class loader {below} of the \
             selected method's type {holder}, and the class loader {above} for its super type {supertype} {DIFFER} the \
             type {dotted} {used} {}",
            selected.external_name(),
            places(t, holder, supertype)
        ),
        (false, true) => format!(
            "{VIOLATION} in interface itable initialization for class {class}: when selecting method '{}' the class \
             loader {above} for super interface {supertype}, and the class loader {below} of the selected method's {}, \
             {holder} {DIFFER} the type {dotted} {used} {}",
            inherited.external_name(),
            kind(holder),
            places(t, supertype, holder)
        ),
    };
    throw(t, message)
}
