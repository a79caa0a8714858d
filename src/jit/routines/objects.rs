//! Natives of `Object`, `Class` and `Thread` that need no frame. A receiver is never null.

use super::operands::{Nullable, Reply, reply};
use rjit_runtime::classes::derive::mirror;
use rjit_runtime::heap;
use rjit_runtime::model::{Obj, lookup};
use rjit_runtime::thread::Thread;

pub extern "C" fn clone(t: Thread, original: Obj) -> u64 {
    Obj::bits(heap::try_clone(&t, original))
}

pub extern "C" fn draw_hash(t: Thread, object: Nullable) -> Reply {
    Reply::of(object.map_or(0, |object| t.identity_hash(object)) as i32)
}

pub extern "C" fn holds_lock(t: Thread, object: Nullable) -> Reply {
    reply(|| Some(t.stack().holds_lock(object?).into()))
}

pub extern "C" fn is_assignable_from(class: Obj, other: Nullable) -> Reply {
    reply(|| Some(lookup::is_subtype(other?.mirrored(), class.mirrored()).into()))
}

pub extern "C" fn is_array(class: Obj) -> Reply {
    Reply::of(class.mirrored().is_array().into())
}

pub extern "C" fn is_primitive(class: Obj) -> Reply {
    Reply::of(class.mirrored().is_primitive().into())
}

pub extern "C" fn is_interface(class: Obj) -> Reply {
    Reply::of(class.mirrored().is_interface().into())
}

pub extern "C" fn superclass(t: Thread, class: Obj) -> u64 {
    let class = class.mirrored();
    Obj::bits(class.superclass.filter(|_| !class.is_interface()).map(|class| t.mirror_obj(class)))
}

pub extern "C" fn modifiers(class: Obj) -> Reply {
    Reply::of(mirror::modifiers(class.mirrored()).into())
}
