//! `--explain=CLASS`: the life of a class, told as it happens.

use super::explanations::say;
use super::missing;
use crate::tools::{background, inspect, loaders};
use rjit_runtime::classfile::opcode;
use rjit_runtime::installed::COMPILER;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::model::{Class, Method, Owner};
use rjit_runtime::thread::Thread;

/// This listener must come before the one that forgets the search for a class once it is loaded.
pub fn follow(classes: Vec<String>) {
    let names: Vec<Vec<u8>> =
        classes.iter().map(|name| rjit_runtime::classfile::mutf8::from_str(&name.replace('.', "/")).to_vec()).collect();
    let loaded = parking_lot::Mutex::new(vec![false; names.len()]);
    event::subscribe(move |event| {
        let wanted = |class: &Class| names.iter().position(|name| name == class.declared_name());
        match *event {
            Event::ClassLoaded { class } if let Some(index) = wanted(class) => {
                loaded.lock()[index] = true;
                // SAFETY: a listener has no other token of the thread.
                unsafe { Thread::observe(|t| say(&format!("{class} is loaded"), &loading(t, class))) };
            }
            Event::InitialisationStarted { class } if wanted(class).is_some() => {
                // SAFETY: a listener has no other token of the thread.
                unsafe { Thread::observe(|t| say(&format!("{class} is being initialised"), &[trigger(t, class)])) };
            }
            Event::InitialisationEnded { class, failure: Some(failure) } if wanted(class).is_some() => {
                say(&format!("the initialiser of {class} failed"), &[inspect::describe_throwable(failure)]);
            }
            Event::Compiled { method, osr, cached, code_size, .. } if wanted(method.class).is_some() => {
                let origin = if cached { ", by an earlier run" } else { "" };
                let entry = osr.map(|bci| format!(" for entry at the loop at offset {}", bci.0)).unwrap_or_default();
                say(&format!("{method:#} is compiled{entry}, to {code_size} bytes{origin}"), &[]);
            }
            Event::NotCompiled { method, reason } if wanted(method.class).is_some() => {
                say(&format!("{method:#} cannot be compiled: {reason}"), &[]);
            }
            Event::Deoptimised { method, at, bci, reason } if wanted(method.class).is_some() => {
                say(&format!("{method:#} is deoptimised at offset {} of {at}: {reason}", bci.0), &[]);
            }
            Event::ClassUnloaded { class } if wanted(class).is_some() => say(&format!("{class} is unloaded"), &[]),
            Event::Exit { .. } => background::once(|_| {
                for class in Owner::all_classes().into_iter().filter(|class| wanted(class).is_some()) {
                    let state = if class.is_initialised() { "" } else { " was never initialised, and" };
                    say(
                        &format!("at exit, {class}{state} has these methods"),
                        &class.methods.all().iter().map(fate).collect::<Vec<_>>(),
                    );
                }
                for (name, _) in classes.iter().zip(&*loaded.lock()).filter(|(_, loaded)| !**loaded) {
                    say(
                        &format!("{name} was never loaded"),
                        &["Name a class in full, as in com.acme.Outer$Inner.".into()],
                    );
                }
            }),
            _ => {}
        }
    });
}

fn loading(t: &Thread, class: &Class) -> Vec<String> {
    let asker = match (t.loading().borrow().last(), inspect::culprit(t.frames())) {
        (Some((_, subtype)), _) => format!("as a supertype of {}", crate::tools::text::dotted(subtype)),
        (None, Some(frame)) => format!("at {}", inspect::location(&frame)),
        (None, None) => "while the VM started".into(),
    };
    let path: Vec<String> = missing::path(&class.name).iter().map(|loader| loader.name.clone()).collect();
    let mut lines = vec![format!("Thread \"{}\" asked for it {asker}.", inspect::thread_name(t))];
    if !path.is_empty() {
        lines.push(format!("The search went through {}.", path.join(" -> ")));
    }
    lines.push(format!("Loader {} defined it from {}.", class.loader.name_and_id, loaders::source(class)));
    lines
}

fn trigger(t: &Thread, class: &Class) -> String {
    let thread = inspect::thread_name(t);
    let Some(top) = t.frames().next() else { return format!("The launcher needs it, on thread \"{thread}\".") };
    let instruction = top.bci.and_then(|bci| {
        let (definition, member) = top.method.current();
        let pool = &definition.file.pool;
        let code = member.code(&definition.file.pool)?.bytecode.get(usize::from(bci.0)..)?;
        let index = rjit_runtime::classfile::CpIndex(u16::from_be_bytes(*code.get(1..)?.first_chunk()?));
        let (named, member) = pool.member(index).map_or((index, &[][..]), |member| (member.class, member.name));
        let named = pool.class_name(named)?;
        let through = if *named == *class.name { "" } else { ", which needs this class" };
        let target = [named, member].join(&b'.');
        Some(format!(
            "{} {}{through},",
            opcode::mnemonic(code[0]),
            crate::tools::text::dotted(&target).trim_end_matches('.')
        ))
    });
    let place = inspect::culprit(t.frames()).map(|frame| inspect::location(&frame)).unwrap_or_default();
    format!(
        "The trigger is {} at {place}, on thread \"{thread}\".",
        instruction.unwrap_or_else(|| top.method.to_string())
    )
}

fn fate(method: &Method) -> String {
    let fate = match method.body() {
        _ if method.is_native() => "native".into(),
        _ if method.is_abstract() => "abstract".into(),
        _ if method.compiled().is_some() => "compiled".into(),
        // Its code is freed once it has run.
        None if method.name() == b"<clinit>" && method.class.is_initialised() => {
            "not compiled: it runs only once".into()
        }
        None => "not compiled: it was never called".into(),
        Some(body) if !body.notes.lock().osr.is_empty() => "compiled, from one of its loops on".into(),
        Some(_) if COMPILER.get().is_none() => "not compiled: the JIT is off".into(),
        Some(body) => crate::jit::why_interpreted(body),
    };
    format!("{}: {fate}", method.external_name())
}
