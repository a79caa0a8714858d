//! The main thread: boots, runs the program's `main`, and shuts down as `java` does.

use super::boot;
use crate::classfile::mutf8;
use crate::field;
use crate::heap::{self, strings};
use crate::lifecycle::define::{self, Request};
use crate::lifecycle::{backtrace, initialise, library, load, reflection, threads};
use crate::model::{Class, Source, known};
use crate::options::{Console, Launch, Query};
use crate::thread::{self, Handle, Result, Thread, ThreadState, Value};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const HELPER: &str = "sun/launcher/LauncherHelper";

/// The main thread with the library initialised, unless a failure has been reported.
pub fn boot() -> Option<Thread> {
    let state = ThreadState::register(thread::default_stack_size(), None);
    let state = state.inspect_err(|error| eprintln!("rjit: cannot map the main thread's stack: {error}")).ok()?;
    let mut t = Thread::attach(state);
    let booted = t.scope(boot::initialise_library).map_err(|throw| report_boot_failure(&mut t, throw));
    (booted == Ok(true)).then_some(t)
}

/// Returns the exit status, unless the program exits by itself.
pub fn run() -> i32 {
    let Some(mut t) = boot() else { return 1 };
    let failed = t.scope(launch).map_err(|throw| t.materialise(throw)).is_err();
    threads::end(t);
    if let Some(mut t) = threads::await_last_non_daemon("DestroyJavaVM") {
        library::call_static(&mut t, "java/lang/Shutdown", "shutdown", "()V", &[])
            .map_or_else(|throw| t.discard(throw), drop);
        t.become_native();
    }
    failed.into()
}

/// Prints without the library, which may be too broken for that.
fn report_boot_failure(t: &mut Thread, throw: thread::Throw) {
    const THROWABLE: &str = "java/lang/Throwable";
    println!("Error occurred during initialization of VM");
    let first = t.catch(throw);
    let cause = |&exception: &_| {
        crate::model::Obj::get_ref(exception, field!(THROWABLE, "cause")).filter(|&cause| cause != exception)
    };
    for (index, exception) in std::iter::successors(Some(t.obj(first)), cause).take(8).enumerate() {
        let message = exception.get_ref(field!(THROWABLE, "detailMessage")).map(strings::to_rust);
        let message = message.map(|message| format!(": {message}")).unwrap_or_default();
        println!("{}{}{message}", if index == 0 { "" } else { "Caused by: " }, exception.class());
        for frame in backtrace::frames(exception.get_ref(backtrace::field())) {
            println!("\tat {}({})", frame.method, backtrace::place(&frame));
        }
    }
}

fn platform_string(t: &mut Thread, text: &OsStr) -> Result<Option<Handle>> {
    if text.is_ascii() {
        return strings::from_mutf8(t, text.as_bytes()).map(Some);
    }
    let bytes = heap::array_from(t, text.as_bytes())?;
    Ok(library::call_static(t, HELPER, "makePlatformString", "(Z[B)Ljava/lang/String;", &[true.into(), bytes.into()])?
        .reference())
}

fn launch(t: &mut Thread) -> Result<()> {
    let options = known::options();
    if !answer_queries(t)? {
        return Ok(());
    }
    super::agents::start(t);
    let (mode, what) = match &options.launch {
        Launch::Nothing => return Ok(()),
        Launch::Class(name) => (1, name),
        Launch::Jar(path) => (2, path),
        Launch::Module(name) => (3, name),
        Launch::Source(entry) => (4, entry),
    };
    options.main_class_file.as_deref().map_or(Ok(()), |path| define_main_class(t, path))?;
    let arguments = [true.into(), mode.into(), platform_string(t, what)?.into()];
    let main =
        library::call_static(t, HELPER, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;", &arguments)?;
    let main = t.mirrored(t.non_null(main.reference())?);
    let arguments = library::array_of(t, "java/lang/String", &options.arguments, |t, text| platform_string(t, text))?;
    if options.dry_run { Ok(()) } else { call_main(t, main, arguments) }
}

fn call_main(t: &mut Thread, class: &'static Class, arguments: Handle) -> Result<()> {
    let helper = library::class(t, HELPER)?;
    let helper = t.mirror_obj(helper);
    let (is_static, takes_arguments) = match known::jdk() {
        ..21 => (true, true),
        21 => {
            let form: i32 = helper.get(field!(HELPER, "mainType"));
            (form & 1 == 0, form & 2 == 0)
        }
        _ => {
            (helper.get::<u8>(field!(HELPER, "isStaticMain")) != 0, helper.get::<u8>(field!(HELPER, "noArgMain")) == 0)
        }
    };
    initialise(t, class)?;
    let mut values: Vec<Value> = Vec::new();
    if !is_static {
        let receiver = reflection::instantiate(t, class)?;
        library::run_constructor(t, receiver, "()V", &[])?;
        values.push(receiver.into());
    }
    values.extend(takes_arguments.then_some(Value::from(arguments)));
    let main = library::method(t, class, "main", if takes_arguments { "([Ljava/lang/String;)V" } else { "()V" })?;
    t.call(main, &values).map(drop)
}

/// Defines a class whose file is not where the class path would look for it.
fn define_main_class(t: &mut Thread, path: &Path) -> Result<()> {
    let bytes =
        std::fs::read(path).map_err(|error| t.throw("java/io/IOException", format!("{}: {error}", path.display())))?;
    let loader =
        library::call_static(t, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", &[])?;
    let source = Source::Named(path.to_string_lossy().into());
    let request = Request { source, ..Request::new(load::loader_of(t, loader.reference())) };
    define::define(t, bytes.into(), request).map(drop)
}

/// Returns whether the program should still run.
fn answer_queries(t: &mut Thread) -> Result<bool> {
    let options = known::options();
    for query in &options.queries {
        let text = |t: &mut Thread, text: &str| strings::from_mutf8(t, &mutf8::from_str(text)).map(Value::from);
        let (name, arguments) = match query {
            Query::ShowSettings { option, sizes } => {
                let sizes = sizes.map(|size| (size as i64).into());
                ("showSettings", [&[true.into(), text(t, option)?], &sizes[..], &[true.into()]].concat())
            }
            Query::ShowResolvedModules => ("showResolvedModules", vec![]),
            Query::ListModules => ("listModules", vec![]),
            Query::DescribeModule(module) => ("describeModule", vec![text(t, module)?]),
            Query::Usage(usage) => {
                Console::Stderr.print(usage);
                super::halt(1)
            }
        };
        let helper = library::class(t, HELPER)?;
        if let Some(method) = helper.methods.all().iter().find(|method| method.name() == name.as_bytes()) {
            let answer = t.call(method, &arguments[..usize::from(method.argument_count)])?;
            if method.result == crate::classfile::BasicType::Boolean && answer.bits(t) == 0 {
                super::halt(1);
            }
        }
    }
    Ok(!options.queries.iter().any(|query| matches!(query, Query::ListModules | Query::DescribeModule(_))))
}
