//! The main thread: boots, runs the program's `main`, and shuts down as `java` does.

use super::boot::{self, Booted};
use crate::classes::derive::Request;
use crate::classes::initialise::initialise;
use crate::classes::namespace::loaders;
use crate::classes::{describe, load};
use crate::classfile::BasicType;
use crate::heap::{self, strings};
use crate::library::{self, errors, launcher_helper};
use crate::model::{Class, Obj, Source, lookup};
use crate::options::{Console, Launch, Query, options};
use crate::services::{backtrace, exit, java_threads, reflection};
use crate::thread::{Attached, Handle, Ref, Registered, Result, Thread, Throw, Value};
use crate::upcalls;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The main thread with the library initialised, unless a failure has been reported.
pub fn boot() -> Option<Attached> {
    let mut main = match Registered::new(options().stack_size, None) {
        Ok(registered) => registered.attach(),
        Err(error) => {
            eprintln!("rjit: cannot map the main thread's stack: {error}");
            return None;
        }
    };
    let booted = main.scope(|t| {
        boot::initialise_library(t).unwrap_or_else(|throw| {
            report_boot_failure(t, throw);
            Booted::Failed
        })
    });
    (booted == Booted::Ready).then_some(main)
}

/// Returns the exit status, unless the program exits by itself.
pub fn run() -> i32 {
    let Some(mut main) = boot() else { return 1 };
    let status = main.scope(|t| match launch(t) {
        Ok(()) => 0,
        Err(throw) => {
            t.materialise(throw);
            1
        }
    });
    java_threads::end(main);
    shut_down();
    status
}

/// Waits for the last thread that is no daemon, and runs the shutdown hooks. The calling thread is not attached.
pub fn shut_down() {
    if let Some(mut last) = java_threads::await_last_non_daemon("DestroyJavaVM") {
        last.scope(|t| {
            let shut_down = upcalls::call_static(t, &library::shutdown::SHUTDOWN, &[]);
            t.ok_or_discard(shut_down);
        });
        last.leave_native();
    }
}

/// Prints without the library, which may be too broken for that.
fn report_boot_failure(t: &mut Thread, throw: Throw) {
    const MOST_CAUSES: usize = 8;
    println!("Error occurred during initialization of VM");
    let first = t.catch(throw);
    let chain = std::iter::successors(Some(t.obj(first)), |&exception| {
        exception.get_ref(&library::throwable::CAUSE).filter(|&cause| cause != exception)
    });
    for (index, exception) in chain.take(MOST_CAUSES).enumerate() {
        println!("{}{}", if index == 0 { "" } else { "Caused by: " }, describe::throwable(exception));
        for frame in backtrace::frames(backtrace::of(exception)) {
            println!("\tat {}({})", frame.method, backtrace::place(&frame));
        }
    }
}

/// What the launcher's methods take to say where their messages go.
const TO_STDERR: bool = true;

/// Decodes an argument as `java`'s launcher does.
fn argument_string<'s>(t: &mut Thread<'s>, text: &OsStr) -> Result<Ref<'s>> {
    if text.is_ascii() {
        return strings::from_mutf8(t, text.as_bytes()).map(Some);
    }
    let bytes = heap::array_from(t, text.as_bytes())?;
    Ok(upcalls::call_static(t, &launcher_helper::MAKE_PLATFORM_STRING, &[TO_STDERR.into(), bytes.into()])?.reference())
}

/// As `LauncherHelper` numbers them.
enum LaunchMode {
    Class = 1,
    Jar = 2,
    Module = 3,
    Source = 4,
}

fn launch(t: &mut Thread) -> Result<()> {
    let options = options();
    for query in &options.queries {
        answer(t, query)?;
    }
    if options.queries.iter().any(|query| matches!(query, Query::ListModules | Query::DescribeModule(_))) {
        return Ok(());
    }
    let (mode, what) = match &options.launch {
        Launch::Nothing | Launch::Hosted(_) => return Ok(()),
        Launch::Class(name) => (LaunchMode::Class, name),
        Launch::Jar(path) => (LaunchMode::Jar, path),
        Launch::Module(name) => (LaunchMode::Module, name),
        Launch::Source(entry) => (LaunchMode::Source, entry),
    };
    if let Some(path) = &options.main_class_file {
        define_main_class(t, path)?;
    }
    let arguments = [TO_STDERR.into(), (mode as i32).into(), argument_string(t, what)?.into()];
    let main = upcalls::call_static(t, &launcher_helper::CHECK_AND_LOAD_MAIN, &arguments)?;
    let main = t.mirrored(t.non_null(main.reference())?);
    let arguments =
        upcalls::make_array(t, &library::string::CLASS, &options.arguments, |t, it| argument_string(t, it))?;
    if options.dry_run { Ok(()) } else { call_main(t, main, arguments) }
}

/// The form of `main` that the launcher has found (JLS §12.1.4).
struct MainForm {
    is_static: bool,
    takes_arguments: bool,
}

impl MainForm {
    fn found_by(helper: Obj) -> MainForm {
        if launcher_helper::MAIN_TYPE.exists() {
            const INSTANCE_BIT: i32 = 1;
            const NO_ARGUMENTS_BIT: i32 = 2;
            let bits = helper.get_static(&launcher_helper::MAIN_TYPE);
            MainForm { is_static: bits & INSTANCE_BIT == 0, takes_arguments: bits & NO_ARGUMENTS_BIT == 0 }
        } else if launcher_helper::IS_STATIC_MAIN.exists() {
            MainForm {
                is_static: helper.get_static(&launcher_helper::IS_STATIC_MAIN),
                takes_arguments: !helper.get_static(&launcher_helper::NO_ARG_MAIN),
            }
        } else {
            MainForm { is_static: true, takes_arguments: true }
        }
    }
}

fn call_main(t: &mut Thread, class: &'static Class, arguments: Handle) -> Result<()> {
    let helper = upcalls::class(t, &launcher_helper::CLASS)?;
    let form = MainForm::found_by(t.mirror_obj(helper));
    initialise(t, class)?;
    let mut values: Vec<Value> = Vec::new();
    if !form.is_static {
        let receiver = reflection::instantiate(t, class)?;
        upcalls::run_constructor(t, receiver, "()V", &[])?;
        values.push(receiver.into());
    }
    if form.takes_arguments {
        values.push(arguments.into());
    }
    let descriptor: &[u8] = if form.takes_arguments { b"([Ljava/lang/String;)V" } else { b"()V" };
    let missing = || describe::no_such_method(t, class, b"main", descriptor);
    let main = lookup::method(class, b"main", descriptor).filter(|main| main.is_static() == form.is_static);
    t.call(main.ok_or_else(missing)?, &values).map(drop)
}

/// Defines a class whose file is not where the class path would look for it.
fn define_main_class(t: &mut Thread, path: &Path) -> Result<()> {
    let bytes =
        std::fs::read(path).map_err(|error| t.throw(&errors::IO_EXCEPTION, format!("{}: {error}", path.display())))?;
    let loader = upcalls::system_class_loader(t)?;
    let source = Source::Named(path.to_string_lossy().into());
    let request = Request { source, ..Request::new(loaders::loader_of(t, loader)) };
    load::define(t, bytes.into(), &request).map(drop)
}

fn answer(t: &mut Thread, query: &Query) -> Result<()> {
    let (method, arguments): (_, Vec<Value>) = match query {
        Query::ShowSettings { option, sizes } => {
            let option = strings::from_rust(t, option)?;
            let sizes = sizes.map(|size| (size as i64).into());
            // Only JDK 8 takes the last.
            let is_server = true.into();
            (&launcher_helper::SHOW_SETTINGS, [&[TO_STDERR.into(), option.into()], &sizes[..], &[is_server]].concat())
        }
        Query::ShowResolvedModules => (&launcher_helper::SHOW_RESOLVED_MODULES, vec![]),
        Query::ListModules => (&launcher_helper::LIST_MODULES, vec![]),
        Query::DescribeModule(module) => {
            (&launcher_helper::DESCRIBE_MODULE, vec![strings::from_rust(t, module)?.into()])
        }
        Query::Usage(usage) => {
            Console::Stderr.print(usage);
            exit::halt(1)
        }
    };
    if method.exists() {
        let method = upcalls::method(t, method)?;
        let answer = t.call(method, &arguments[..usize::from(method.argument_count)])?;
        if method.result == BasicType::Boolean && answer.bits(t) == 0 {
            exit::halt(1);
        }
    }
    Ok(())
}
