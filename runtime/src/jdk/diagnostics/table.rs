//! All the commands.

use super::command::{self, Access, Arguments, Call, Command, Kind, Needs, Outcome, Parameter, setting, switch};
use super::{actions, dumps, jmx};
use crate::heap;
use crate::jdk::crash::commands::with_process_id;
use crate::library::{self, jdk, management_agent};
use crate::model::event::Requester;
use crate::options::FlagOrigin;
use crate::tooling::heap_dump::Objects;
use crate::tooling::snapshots::Synchronizers;
use crate::tooling::thread_dump::{self, Heading};
use crate::tooling::{flags, histogram, manageable, native_memory};

const LOW: &str = "Low";
const COLLECTS: &str = "High: the program stands still for a full collection";

const ALL: Parameter = switch("-all", "Do not collect first, and take in dead objects of the old space");
const PARALLEL: Parameter = setting("-parallel", "The most threads to use. rjit uses one");
const FILE: Parameter = Parameter { name: "filename", description: "The file to write", kind: Kind::Required };

/// In the order of their names.
static COMMANDS: &[Command] = &[
    Command {
        name: "GC.class_histogram",
        description: "Count the objects of each class.",
        impact: COLLECTS,
        parameters: &[ALL, PARALLEL],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |t, arguments| Ok(histogram::text(t, objects(arguments))),
    },
    Command {
        name: "GC.finalizer_info",
        description: "Count the objects that wait for their finalizer.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        access: Access::Monitor,
        run: |t, _| actions::finalizer_info(t),
    },
    Command {
        name: "GC.heap_dump",
        description: "Write the heap to a new file, in the HPROF format.",
        impact: "High: the program stands still for a full collection, and while the file is written",
        parameters: &[ALL, PARALLEL, setting("-gz", "Compress with gzip, at a level from 1 to 9"), FILE],
        needs: Needs::Vm,
        access: Access::AttachOnly,
        run: |t, arguments| {
            let path = with_process_id(arguments.at(0).unwrap_or_default().as_ref());
            dumps::on_request(t, path.as_ref(), objects(arguments), arguments.setting("-gz"))
        },
    },
    Command {
        name: "GC.heap_info",
        description: "Show how full the heap and the metaspace are.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, _| Ok(actions::heap_info()),
    },
    Command {
        name: "GC.run",
        description: "Collect as System.gc() does, even under -XX:+DisableExplicitGC.",
        impact: COLLECTS,
        parameters: &[],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |t, _| {
            heap::collect_on_request(t, Requester::Command);
            Ok(String::new())
        },
    },
    Command {
        name: "GC.run_finalization",
        description: "Call System.runFinalization().",
        impact: "Medium: it runs the program's finalizers",
        parameters: &[],
        needs: Needs::Java,
        access: Access::Monitor,
        run: |t, _| actions::call(t, &library::system::RUN_FINALIZATION),
    },
    Command {
        name: "JVMTI.agent_load",
        description: "Load a native agent, or a Java agent from its jar.",
        impact: "That of the agent",
        parameters: &[
            Parameter { name: "library path", description: "The agent's absolute path", kind: Kind::Required },
            Parameter { name: "agent option", description: "The text to pass to it", kind: Kind::Optional },
        ],
        needs: Needs::Java,
        access: Access::Control,
        run: |t, arguments| actions::load_agent_file(t, arguments.at(0).unwrap_or_default(), arguments.at(1)),
    },
    Command {
        name: "ManagementAgent.start",
        description: "Start the JMX agent for consoles on other machines.",
        impact: LOW,
        parameters: jmx::SETTINGS,
        needs: Needs::Java,
        access: Access::AttachOnly,
        run: jmx::start,
    },
    Command {
        name: "ManagementAgent.start_local",
        description: "Start the JMX agent for consoles on this machine.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        access: Access::AttachOnly,
        run: |t, _| jmx::order(t, &management_agent::START_LOCAL),
    },
    Command {
        name: "ManagementAgent.status",
        description: "Show where the JMX agent listens, and its settings.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        access: Access::AttachOnly,
        run: |t, _| jmx::status(t),
    },
    Command {
        name: "ManagementAgent.stop",
        description: "Stop the JMX agent for consoles on other machines.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        access: Access::AttachOnly,
        run: |t, _| jmx::order(t, &management_agent::STOP_REMOTE),
    },
    Command {
        name: "Thread.dump_to_file",
        description: "Write each thread's stack to a file, with those of virtual threads.",
        impact: "Medium: each thread stands still in turn",
        parameters: &[
            switch("-overwrite", "Replace a file that exists"),
            setting("-format", "plain, the default, or json"),
            FILE,
        ],
        needs: Needs::Java,
        access: Access::AttachOnly,
        run: actions::dump_threads_to_file,
    },
    Command {
        name: "Thread.print",
        description: "Show each thread's stack and locks, and any deadlock.",
        impact: "Medium: the program stands still meanwhile",
        parameters: &[
            switch("-l", "Also show the locks of java.util.concurrent, which takes a search of the heap"),
            switch("-e", "Also show how much each thread has allocated"),
        ],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |t, arguments| {
            let heading = if arguments.is_on("-e") { Heading::Extended } else { Heading::Plain };
            Ok(thread_dump::text(t, Synchronizers::shown_if(arguments.is_on("-l")), heading))
        },
    },
    Command {
        name: "VM.command_line",
        description: "Show how the VM was started.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, _| Ok(actions::command_line()),
    },
    Command {
        name: "VM.dynlibs",
        description: "Show the libraries and other memory that the process has mapped.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, _| {
            std::fs::read("/proc/self/maps")
                .map(|maps| String::from_utf8_lossy(&maps).into())
                .map_err(|error| dumps::cause(&error))
        },
    },
    Command {
        name: "VM.flags",
        description: "Show the flags that are not at their default.",
        impact: LOW,
        parameters: &[switch("-all", "Show every flag that rjit obeys")],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, arguments| {
            let all = &manageable::all_flags();
            Ok(if arguments.is_on("-all") { flags::as_table(all, jdk()) } else { flags::as_command_line(all) })
        },
    },
    Command {
        name: "VM.native_memory",
        description: "Show where the resident memory is.",
        impact: LOW,
        parameters: &[switch("summary", "The only form of report"), setting("scale", "B, KB (the default), MB or GB")],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |t, arguments| native_memory::text(t, arguments.setting("scale").unwrap_or("KB")),
    },
    Command {
        name: "VM.set_flag",
        description: "Change a manageable flag.",
        impact: LOW,
        parameters: &[
            Parameter { name: "flag name", description: "The flag to change", kind: Kind::Required },
            Parameter { name: "string value", description: "Its new value", kind: Kind::Required },
        ],
        needs: Needs::Vm,
        access: Access::Control,
        run: |_, arguments| {
            let [name, value] = [0, 1].map(|position| arguments.at(position).unwrap_or_default());
            manageable::set(name, value.as_ref(), FlagOrigin::Management).map(|()| String::new())
        },
    },
    Command {
        name: "VM.system_properties",
        description: "Show the system properties.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        access: Access::Monitor,
        run: |t, _| actions::system_properties(t),
    },
    Command {
        name: "VM.uptime",
        description: "Show how long the VM has run.",
        impact: LOW,
        parameters: &[switch("-date", "Put the date and time first")],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, arguments| Ok(actions::uptime(arguments)),
    },
    Command {
        name: "VM.version",
        description: "Show the versions of rjit and the JDK.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, _| Ok(actions::version()),
    },
    Command {
        name: "help",
        description: "List the commands, or describe one.",
        impact: LOW,
        parameters: &[
            switch("-all", "Give each command's description"),
            Parameter { name: "command name", description: "The one to describe", kind: Kind::Optional },
        ],
        needs: Needs::Vm,
        access: Access::Monitor,
        run: |_, arguments| help(arguments),
    },
];

fn objects(arguments: &Arguments) -> Objects {
    if arguments.is_on(ALL.name) { Objects::All } else { Objects::Live }
}

/// Those that the JDK in use has its part of.
pub fn commands() -> impl Iterator<Item = &'static Command> {
    COMMANDS.iter().filter(|command| match command.name {
        "ManagementAgent.status" => management_agent::STATUS.exists(),
        "Thread.dump_to_file" => library::thread_dumper::CLASS.exists(),
        _ => true,
    })
}

pub fn find(name: &str) -> Result<&'static Command, String> {
    let unknown = || format!("Unknown diagnostic command: rjit does not support {name}");
    commands().find(|command| command.name == name).ok_or_else(unknown)
}

/// Reads a command's name and arguments. An empty line asks for help.
pub fn parse(line: &str) -> Result<Call, String> {
    match command::words(line)?.split_first() {
        Some((name, arguments)) => Call::new(find(name)?, arguments),
        None => Call::new(find("help")?, &[]),
    }
}

fn help(arguments: &Arguments) -> Outcome {
    if arguments.is_on("-all") {
        return Ok(commands().map(|command| format!("{}\n\t{}\n\n", command.name, command.description)).collect());
    }
    if let Some(name) = arguments.at(0) {
        return find(name).map(Command::help);
    }
    let names: String = commands().flat_map(|command| [command.name, "\n"]).collect();
    Ok(format!("The following commands are available:\n{names}\nFor one of them, use 'help <command>'.\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_must_fit_their_command() {
        for line in
            ["", "help -all", "Thread.print -l", " VM.flags  -all=false ", "JVMTI.agent_load '/a b.so' \"x=1 y\""]
        {
            assert!(parse(line).is_ok(), "{line}");
        }
        for (line, fault) in [
            ("JFR.start", "does not support JFR.start"),
            ("Thread.print -x=1", "Unknown argument '-x'"),
            ("Thread.print -l=maybe", "must be true or false"),
            ("JVMTI.agent_load", "'library path' is mandatory"),
            ("GC.heap_dump -overwrite a.hprof", "Unknown argument '-overwrite'"),
            ("GC.class_histogram -parallel", "needs a value"),
            ("help 'VM.flags", "lacks a closing '"),
        ] {
            assert!(parse(line).is_err_and(|found| found.contains(fault)), "{line}");
        }
    }
}
