//! Turns the parsed command line into the runtime's options.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rjit_runtime::options::{Agent, AgentLibrary, Assertions, Launch, Options, Query, Verification};

use super::arguments::Arguments;
use super::class_file::MainClass;
use super::definition::{AssertionSwitch, Cli, Modules, Program, Verified};
use super::flags::report;
use super::invocation::{Environment, Persona};
use super::jdk::Jdk;
use super::messages::vm_not_created;
use super::resources;
use super::text::{concat, split_assignment};

pub fn options(
    arguments: &Arguments,
    jdk: &Jdk,
    persona: Persona,
    environment: Environment,
) -> Result<Options, String> {
    let cli = &arguments.cli;
    let program = &cli.program;
    if asks_too_much(cli, jdk) {
        return Err(vm_not_created("Unrecognized option: JDK 8 has no modules, source-file mode or preview features"));
    }
    let mut options = Options {
        java_home: jdk.home.clone(),
        jdk: jdk.library,
        jdk_version: jdk.version.clone(),
        dry_run: program.dry_run,
        queries: queries(cli),
        arguments: cli.arguments.clone(),
        properties: program
            .define
            .iter()
            .map(|text| property(text))
            .filter(|(key, _)| !is_reserved(key, jdk))
            .collect(),
        input_arguments: arguments.vm_options.clone(),
        boot_class_path_append: program.boot_class_path_append.iter().flat_map(env::split_paths).collect(),
        patched_modules: cli.modules.patch_module.iter().map(|text| patch(text)).collect::<Result<_, _>>()?,
        agents: agents(program)?,
        assertions: program.assertions.iter().map(assertions).collect(),
        verification: match program.verify_classes {
            Verified::None => Verification::None,
            Verified::Remote => Verification::Remote,
            Verified::All => Verification::All,
        },
        enable_preview: program.enable_preview,
        explain_null_pointers: program.explain_null_pointers,
        reduce_signals: program.reduce_signals.unwrap_or(false),
        disable_finalization: program.finalization == Some(false),
        stress_gc: cli.execution.stress_gc,
        ..Options::default()
    };
    let flags = &arguments.flags;
    resources::apply(&cli.resources, flags.size("ErgoHeapSizeLimit").filter(|&size| size > 0), &mut options)?;
    flags.apply(&mut options);
    options.flags = report::all(flags, cli, &options);
    choose_program(cli, jdk, persona, environment, &mut options)?;
    if jdk.library.has_modules {
        set_module_properties(&cli.modules, &mut options);
    }
    if jdk.library.has_illegal_access_modes
        && let Some(mode) = &program.illegal_access
    {
        set(&mut options, "jdk.module.illegalAccess", mode);
    }
    Ok(options)
}

/// Whether the command uses a feature that is newer than the JDK.
fn asks_too_much(cli: &Cli, jdk: &Jdk) -> bool {
    let library = jdk.library;
    cli.modules != Modules::default() && !library.has_modules
        || cli.program.source.is_some() && library.source_launcher.is_none()
        || cli.program.enable_preview && !library.has_preview_features
}

/// Whether the command asks a question in place of running a program.
pub fn only_asks(cli: &Cli) -> bool {
    let modules = &cli.modules;
    cli.version.or(cli.full_version).is_some()
        || modules.list_modules
        || modules.describe_module.is_some()
        || modules.validate_modules
}

/// Sets what to launch, the class path, and the properties that describe the command.
fn choose_program(
    cli: &Cli,
    jdk: &Jdk,
    persona: Persona,
    environment: Environment,
    options: &mut Options,
) -> Result<(), String> {
    let given = cli.program.class_path.clone().or_else(|| environment("CLASSPATH"));
    let mut class_path = given.as_deref().map(expand_wildcards);
    let main = cli.main.as_deref().filter(|_| !only_asks(cli));
    let mut command = main.unwrap_or_default().to_owned();
    options.launch = match main {
        None if persona == Persona::Library => Launch::Hosted(hosted_name(options)),
        None => Launch::Nothing,
        Some(module) if cli.modules.module => Launch::Module(module.into()),
        Some(jar) if cli.program.jar => {
            fs::File::open(jar).map_err(|_| format!("Error: Unable to access jarfile {}", jar.display()))?;
            if !rjit_runtime::archive::is_zip(jar.as_ref()) {
                return Err(format!("Error: Invalid or corrupt jarfile {}", jar.display()));
            }
            class_path = Some(jar.into());
            Launch::Jar(jar.into())
        }
        Some(file)
            if let Some(launcher) = jdk.library.source_launcher
                && (cli.program.source.is_some() || is_source_file(file)) =>
        {
            command = launcher.into();
            options.arguments.insert(0, file.into());
            // The library's source launcher reads its compiler options from the input arguments.
            if let Some(release) = &cli.program.source {
                set(options, "jdk.internal.javac.source", release);
                options.input_arguments.push(format!("-Djdk.internal.javac.source={release}").into());
            }
            options.input_arguments.push("--add-modules=ALL-DEFAULT".into());
            Launch::Source(command.clone())
        }
        Some(file) if persona == Persona::Rjit && MainClass::is_named_by_path(file, given.as_deref()) => {
            let class = MainClass::read(Path::new(file), jdk)?;
            class_path = Some(match (class.class_path, class_path) {
                (Some(root), Some(rest)) => concat(concat(root, ":"), rest),
                (root, rest) => root.map(PathBuf::into_os_string).or(rest).unwrap_or_default(),
            });
            options.main_class_file = class.stray_file;
            command = class.name.into();
            Launch::Class(command.clone())
        }
        Some(class) => Launch::Class(class.into()),
    };
    let default = match options.launch {
        Launch::Module(_) => "",
        Launch::Hosted(_) if jdk.library.has_modules => "",
        _ => ".",
    };
    set(options, "java.class.path", class_path.unwrap_or(default.into()));
    if persona != Persona::Library {
        set(options, "sun.java.launcher", "SUN_STANDARD");
    }
    if main.is_some() {
        let command = options.arguments.iter().fold(command, |command, word| concat(concat(command, " "), word));
        set(options, "sun.java.command", command);
    }
    Ok(())
}

/// A launcher says what it runs in a property.
fn hosted_name(options: &Options) -> OsString {
    match options.properties.iter().rfind(|(key, _)| key == "sun.java.command") {
        Some((_, command)) => {
            OsStr::from_bytes(command.as_bytes().split(|&byte| byte == b' ').next().unwrap_or_default()).into()
        }
        None => env::current_exe().ok().and_then(|host| Some(host.file_name()?.to_owned())).unwrap_or_default(),
    }
}

fn is_source_file(name: &OsStr) -> bool {
    name.as_bytes().ends_with(b".java") && Path::new(name).exists()
}

/// Replaces each `folder/*` by the folder's jars in the order of the listing. An entry that matches none stays.
pub fn expand_wildcards(class_path: &OsStr) -> OsString {
    let mut entries = Vec::new();
    for entry in env::split_paths(class_path).map(PathBuf::into_os_string) {
        let before = entries.len();
        if let Some(folder @ ([] | [.., b'/'])) = entry.as_bytes().strip_suffix(b"*")
            && !Path::new(&entry).exists()
        {
            let folder = OsStr::from_bytes(folder);
            let names = fs::read_dir(concat(folder, ".")).into_iter().flatten().flatten().map(|file| file.file_name());
            let is_jar = |name: &[u8]| (name.ends_with(b".jar") || name.ends_with(b".JAR")) && !name.contains(&b':');
            entries.extend(names.filter(|name| is_jar(name.as_bytes())).map(|name| concat(folder, name)));
        }
        if entries.len() == before {
            entries.push(entry);
        }
    }
    entries.join(OsStr::new(":"))
}

/// The library's `ModuleBootstrap` takes its options from these properties, and then removes most of them.
fn set_module_properties(modules: &Modules, options: &mut Options) {
    let mut roots = modules.add_modules.clone();
    if matches!(options.launch, Launch::Source(_)) {
        roots.push("ALL-DEFAULT".into());
    }
    if options.agents.iter().any(Agent::is_java) {
        roots.push(Agent::MODULE.into());
    }
    if options.management_agent {
        roots.push(rjit_runtime::library::MANAGEMENT_AGENT_MODULE.into());
    }
    for (name, values) in [
        ("addmods", &roots),
        ("addreads", &modules.add_reads),
        ("addexports", &modules.add_exports),
        ("addopens", &modules.add_opens),
        ("patch", &modules.patch_module),
        ("enable.native.access", &modules.enable_native_access),
    ] {
        for (index, value) in values.iter().enumerate() {
            set(options, &format!("jdk.module.{name}.{index}"), value);
        }
    }
    let main = match &options.launch {
        Launch::Module(name) => {
            name.as_bytes().split(|&byte| byte == b'/').next().map(|name| OsStr::from_bytes(name).into())
        }
        _ => None,
    };
    for (key, value) in [
        ("jdk.module.main", &main),
        ("jdk.module.path", &modules.module_path),
        ("jdk.module.upgrade.path", &modules.upgrade_module_path),
        ("jdk.module.limitmods", &modules.limit_modules),
        ("jdk.module.illegal.native.access", &modules.illegal_native_access),
        ("sun.misc.unsafe.memory.access", &modules.sun_misc_unsafe_memory_access),
        ("jdk.module.validation", &modules.validate_modules.then(|| "true".into())),
        ("jdk.module.showModuleResolution", &modules.show_module_resolution.then(|| "true".into())),
    ] {
        if let Some(value) = value {
            set(options, key, value);
        }
    }
}

fn set(options: &mut Options, key: &str, value: impl Into<OsString>) {
    options.properties.push((key.into(), value.into()));
}

fn queries(cli: &Cli) -> Vec<Query> {
    let resources = &cli.resources;
    let sizes = [resources.initial_heap, resources.max_heap, resources.stack_size].map(|size| size.unwrap_or(0));
    let queries = [
        cli.show_settings
            .as_ref()
            .map(|section| Query::ShowSettings { option: format!("-XshowSettings:{section}"), sizes }),
        cli.modules.show_resolved_modules.then_some(Query::ShowResolvedModules),
        cli.modules.list_modules.then_some(Query::ListModules),
        cli.modules.describe_module.clone().map(Query::DescribeModule),
    ];
    queries.into_iter().flatten().collect()
}

fn property(text: &OsStr) -> (OsString, OsString) {
    let (key, value) = split_assignment(text);
    (key.into(), value.unwrap_or_default().into())
}

/// Whether the property carries one of the VM's options to the library, so that `-D` may not set it.
fn is_reserved(key: &OsStr, jdk: &Jdk) -> bool {
    const MODULE_OPTIONS: &str = "addexports addmods addopens addreads enable.native.access illegal.native.access \
        limitmods patch path upgrade.path";
    let names =
        |rest: &str, option: &str| rest.strip_prefix(option).is_some_and(|end| end.is_empty() || end.starts_with('.'));
    let of_modules = key.to_str().and_then(|key| key.strip_prefix("jdk.module.")).filter(|_| jdk.library.has_modules);
    key == "sun.nio.MaxDirectMemorySize"
        || of_modules.is_some_and(|rest| MODULE_OPTIONS.split(' ').any(|option| names(rest, option)))
}

fn patch(text: &OsStr) -> Result<(String, Vec<PathBuf>), String> {
    let (module, path) = split_assignment(text);
    let path = path.ok_or_else(|| vm_not_created("Missing '=' after module name in --patch-module"))?;
    Ok((module.to_string_lossy().into_owned(), env::split_paths(path).collect()))
}

/// Those in C come first, so that a debugger can stop in a `premain`.
fn agents(program: &Program) -> Result<Vec<Agent>, String> {
    let in_java = |text: &OsString| {
        Ok(Agent { library: AgentLibrary::Name(Agent::INSTRUMENT.into()), options: Some(text.clone()) })
    };
    program.native_agent.iter().map(|text| native_agent(text)).chain(program.java_agent.iter().map(in_java)).collect()
}

fn native_agent(text: &OsStr) -> Result<Agent, String> {
    let parts = |text: &[u8], separator: u8| {
        let mut parts = text.splitn(2, |&byte| byte == separator).map(|part| OsStr::from_bytes(part).to_owned());
        (parts.next().unwrap_or_default(), parts.next())
    };
    let (form, rest) = parts(text.as_bytes(), b':');
    let (name, options) = parts(rest.unwrap_or_default().as_bytes(), if form == "run" { b':' } else { b'=' });
    match form.as_bytes() {
        b"lib" | b"run" => Ok(Agent { library: AgentLibrary::Name(name), options }),
        b"path" => Ok(Agent { library: AgentLibrary::Path(name.into()), options }),
        _ => Err(format!("Error: --native-agent takes lib:NAME or path:FILE, not {}", text.display())),
    }
}

fn assertions(switch: &AssertionSwitch) -> Assertions {
    let AssertionSwitch { enable, ref name } = *switch;
    match (name.as_str(), name.strip_suffix("...")) {
        ("", _) => Assertions::User(enable),
        ("/system", _) => Assertions::System(enable),
        (_, Some(package)) => Assertions::Package(package.to_owned(), enable),
        (class, None) => Assertions::Class(class.to_owned(), enable),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::arguments;

    fn options_on(feature: u32, line: &str) -> Result<Options, String> {
        let environment = |name: &str| (name == "CLASSPATH").then(|| "from-variable".into());
        let arguments = arguments::parse(line.split(' ').map(Into::into).collect(), &environment).unwrap();
        let mut jdk = Jdk::default();
        jdk.library = rjit_runtime::library::Jdk::of(feature).unwrap();
        options(&arguments, &jdk, Persona::Rjit, &environment)
    }

    fn assert_properties(line: &str, expected: &[(&str, &str)]) {
        let options = options_on(17, line).unwrap();
        for (key, value) in expected {
            let found = options.properties.iter().rfind(|(name, _)| name == key);
            assert_eq!(found.and_then(|(_, value)| value.to_str()), Some(*value), "{key}");
        }
    }

    #[test]
    fn the_command_becomes_properties() {
        assert_properties(
            "-Dflag -Durl=a=b -XX:MaxDirectMemorySize=1k a.Main x y",
            &[
                ("flag", ""),
                ("url", "a=b"),
                ("sun.nio.MaxDirectMemorySize", "1024"),
                ("java.class.path", "from-variable"),
                ("sun.java.command", "a.Main x y"),
            ],
        );
        let empty_jar = tempfile::NamedTempFile::new().unwrap();
        fs::write(&empty_jar, [&b"PK\x05\x06"[..], &[0; 18]].concat()).unwrap();
        let jar = empty_jar.path().to_str().unwrap();
        assert_properties(&format!("-cp a -jar {jar}"), &[("java.class.path", jar)]);
    }

    #[test]
    fn module_options_are_numbered() {
        assert_properties(
            "-p mods --add-opens a/b=c --add-opens=d/e=f -javaagent:x.jar --patch-module m=p -m app/a.Main",
            &[
                ("jdk.module.path", "mods"),
                ("jdk.module.addopens.0", "a/b=c"),
                ("jdk.module.addopens.1", "d/e=f"),
                ("jdk.module.addmods.0", "java.instrument"),
                ("jdk.module.patch.0", "m=p"),
                ("jdk.module.main", "app"),
            ],
        );
        assert!(options_on(8, "-p mods Main").unwrap_err().contains("JDK 8 has no modules"));
    }

    #[test]
    fn only_jdk_11_is_told_about_illegal_access() {
        let property = ("jdk.module.illegalAccess".into(), "deny".into());
        for (feature, is_told) in [(8, false), (11, true), (17, false)] {
            let options = options_on(feature, "--illegal-access=deny Main").unwrap();
            assert_eq!(options.properties.contains(&property), is_told, "JDK {feature}");
        }
    }

    #[test]
    fn a_source_file_is_its_launchers_first_argument() {
        let options = options_on(17, "--source 17 script x").unwrap();
        assert_eq!(options.launch, Launch::Source("jdk.compiler/com.sun.tools.javac.launcher.Main".into()));
        assert_eq!(options.arguments, ["script", "x"]);
    }

    #[test]
    fn assertion_switches_keep_their_order() {
        use Assertions::*;
        let expected = [User(true), Package("a".into(), false), Class("a.B".into(), true), System(false)];
        assert_eq!(options_on(17, "-ea -da:a... -ea:a.B -dsa Main").unwrap().assertions, expected);
    }

    #[test]
    fn wildcards_take_jars_only() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.jar", "b.zip"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let folder = folder.path().display();
        let expanded = expand_wildcards(format!(":{folder}/*:{folder}/a*:absent/*").as_ref());
        assert_eq!(expanded, format!(":{folder}/a.jar:{folder}/a*:absent/*").as_str());
    }
}
