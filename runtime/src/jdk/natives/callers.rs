//! Who has called the library.

use super::binding::{Native, native};
use crate::classes::namespace::loaders;
use crate::library;
use crate::model::MethodFlags;
use crate::thread::frames::Frame;
use crate::thread::{Ref, Thread};
use crate::upcalls;

/// `getCallerClass` itself, and the method that asks.
const ASKING_FRAMES: usize = 2;

pub static NATIVES: &[Native] = &[
    native!(reflection::GET_CALLER_CLASS, |t| caller_at(t, ASKING_FRAMES)),
    native!(reflection::GET_CALLER_CLASS_AT, |t, depth: i32| caller_at(t, depth as u32 as usize)),
    native!(security_manager::GET_CLASS_CONTEXT, |t| {
        let classes: Vec<_> =
            callers(t).filter(|frame| !frame.method.is_native()).map(|frame| frame.method.class).collect();
        upcalls::class_array(t, &classes)?
    }),
    native!(vm::LATEST_USER_DEFINED_LOADER, |t| {
        let classes = callers(t).map(|frame| frame.method.class).filter(|class| !class.flags.accessor);
        let user = classes.map(|class| class.loader).find(|loader| !loader.is_bootstrap() && !loader.platform);
        user.and_then(|loader| loaders::object_of(t, loader))
    }),
];

/// The frames of reflection and method handles do not count as callers.
fn is_caller(Frame { method, .. }: &Frame) -> bool {
    let is_accessor = || method.class.ancestry().any(|class| class.is(&library::method_accessor::CLASS));
    let is_invoke = method.is_named_as(&library::method::INVOKE);
    let trusted = method.class.loader.is_bootstrap() || method.class.flags.accessor;
    !(method.flags().contains(MethodFlags::COMPILED_LAMBDA_FORM) || trusted && (is_invoke || is_accessor()))
}

fn callers(t: &Thread) -> impl Iterator<Item = Frame> {
    t.frames().filter(is_caller)
}

fn caller_at<'s>(t: &Thread<'s>, depth: usize) -> Ref<'s> {
    let mut frames = t.frames().take(ASKING_FRAMES).chain(t.frames().skip(ASKING_FRAMES).filter(is_caller));
    frames.nth(depth).map(|frame| t.mirror(frame.method.class))
}
