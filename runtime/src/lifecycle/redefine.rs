//! Redefinition, for agents: new code for a class's methods. Frames in progress finish with the old.

use super::define::{self, Request, Transformed};
use super::{link, resolve, verification};
use crate::classfile::{ClassFile, Member, access};
use crate::field;
use crate::model::compiled::Subject;
use crate::model::{Class, Definition, ResolvedPool, Source};
use crate::thread::safepoint::World;
use crate::thread::{Result, Thread, installed};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

pub fn is_modifiable(class: &Class) -> bool {
    class.definition.is_some() && !class.flags.hidden
}

/// Checks a new class file for the class, without using it yet.
pub fn prepare(t: &mut Thread, class: &'static Class, new: Transformed) -> Result<Definition> {
    link(t, class)?;
    let Transformed { bytes, untransformed } = new;
    let request = Request { name: Some(&class.name), ..Request::new(class.loader) };
    // SAFETY: `Definition` keeps the bytes, which do not move, for as long as what is parsed from them.
    let file = define::parse(t, unsafe { &*std::ptr::from_ref::<[u8]>(&bytes) }, None, &request)?;
    if let Some(change) = forbidden_change(&resolve::definition(class).file, &file) {
        let message = format!("class redefinition failed: attempted to {change}");
        return Err(t.throw("java/lang/UnsupportedOperationException", message));
    }
    verification::verify(t, class, Some(&file))?;
    let (resolved, source) = (ResolvedPool::default(), Source::Named("__VM_RedefineClasses__".into()));
    Ok(Definition { class, file, resolved, source, content: None, untransformed, next: Default::default(), bytes })
}

fn forbidden_change(old: &ClassFile, new: &ClassFile) -> Option<&'static str> {
    let describe = |member: &Member| ((member.name.to_vec(), member.descriptor.to_vec()), member.access);
    let [before, after] = [old, new].map(|file| file.methods.iter().map(describe).collect::<BTreeMap<_, _>>());
    let nest = |file: &ClassFile| {
        let classes = file.nest_host().into_iter().chain(file.nest_members());
        let classes = classes.chain(file.permitted_subclasses().unwrap_or_default());
        classes
            .filter_map(|index| file.pool.class_name(index).map(<[u8]>::to_vec))
            .collect::<std::collections::BTreeSet<_>>()
    };
    Some(match () {
        _ if old.super_name != new.super_name || old.interfaces != new.interfaces => "change superclass or interfaces",
        _ if (old.access ^ new.access) & !access::SUPER != 0 => "change the class modifiers",
        _ if nest(old) != nest(new) => {
            "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute"
        }
        _ if !old.fields.iter().map(describe).eq(new.fields.iter().map(describe)) => {
            "change the schema (add/remove fields)"
        }
        _ if after.keys().any(|method| !before.contains_key(method)) => "add a method",
        _ if before.len() != after.len() => "delete a method",
        _ if before != after => "change method modifiers",
        _ => return None,
    })
}

pub fn install(world: &World, definition: Definition) {
    let (class, mut obsolete) = (definition.class, Vec::new());
    for method in class.methods.all() {
        method.interpreted.store(std::ptr::null_mut(), Relaxed);
        let body = method.body.swap(std::ptr::null_mut(), Relaxed);
        // SAFETY: the method owned its body.
        obsolete.extend((!body.is_null()).then(|| unsafe { Box::from_raw(body) }));
    }
    resolve::definition(class).latest().next.get_or_init(|| Box::new((definition, obsolete)));
    let (mirror, count) = (world.current.mirror_obj(class), field!("java/lang/Class", "classRedefinedCount"));
    mirror.set(count, mirror.get::<i32>(count).wrapping_add(1));
    let subjects: Vec<_> = class.methods.all().iter().map(|method| Subject::Method(method.id())).collect();
    installed::invalidate(world, &subjects);
}
