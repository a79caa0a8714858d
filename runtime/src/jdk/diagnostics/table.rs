//! All the commands.

use super::actions;
use super::command::{self, Call, Command, Kind, Needs, Outcome, Parameter};
use crate::heap;
use crate::jdk::home;
use crate::library::{self, jdk};
use crate::options::options;
use crate::tooling::thread_dump::{self, Synchronizers};
use crate::tooling::{flags, histogram};

const LOW: &str = "Low";
const COLLECTS: &str = "High: the program stands still for a full collection";

/// In the order of their names.
pub static COMMANDS: &[Command] = &[
    Command {
        name: "GC.class_histogram",
        description: "Count the objects of each class that are alive.",
        impact: COLLECTS,
        parameters: &[switch("-all", "Has no effect: unreachable objects are never counted")],
        needs: Needs::Vm,
        run: |t, _| Ok(histogram::text(t)),
    },
    Command {
        name: "GC.heap_info",
        description: "Show how full the heap and the metaspace are.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        run: |_, _| Ok(actions::heap_info()),
    },
    Command {
        name: "GC.run",
        description: "Collect as System.gc() does, even under -XX:+DisableExplicitGC.",
        impact: COLLECTS,
        parameters: &[],
        needs: Needs::Vm,
        run: |t, _| {
            heap::collect_on_request(t);
            Ok(String::new())
        },
    },
    Command {
        name: "GC.run_finalization",
        description: "Call System.runFinalization().",
        impact: "Medium: it runs the program's finalizers",
        parameters: &[],
        needs: Needs::Java,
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
        run: |t, arguments| actions::load_agent_file(t, arguments.at(0).unwrap_or_default(), arguments.at(1)),
    },
    Command {
        name: "ManagementAgent.start_local",
        description: "Start the JMX agent for consoles on this machine.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        run: |t, _| actions::start_local_management(t),
    },
    Command {
        name: "Thread.print",
        description: "Show each thread's stack and locks, and any deadlock.",
        impact: "Medium: the program stands still meanwhile",
        parameters: &[switch("-l", "Also show the locks of java.util.concurrent, which takes a full collection")],
        needs: Needs::Vm,
        run: |t, arguments| {
            Ok(thread_dump::with(t, if arguments.is_on("-l") { Synchronizers::Shown } else { Synchronizers::LeftOut }))
        },
    },
    Command {
        name: "VM.command_line",
        description: "Show how the VM was started.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        run: |_, _| Ok(actions::command_line()),
    },
    Command {
        name: "VM.flags",
        description: "Show the flags that are not at their default.",
        impact: LOW,
        parameters: &[switch("-all", "Show every flag that rjit obeys")],
        needs: Needs::Vm,
        run: |_, arguments| {
            let all = &options().flags;
            Ok(if arguments.is_on("-all") { flags::as_table(all, jdk()) } else { flags::as_command_line(all) })
        },
    },
    Command {
        name: "VM.system_properties",
        description: "Show the system properties.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Java,
        run: |t, _| actions::system_properties(t),
    },
    Command {
        name: "VM.uptime",
        description: "Show how long the VM has run.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        run: |_, _| Ok(format!("{:.3} s\n", home::STARTED.elapsed().as_secs_f64())),
    },
    Command {
        name: "VM.version",
        description: "Show the versions of rjit and the JDK.",
        impact: LOW,
        parameters: &[],
        needs: Needs::Vm,
        run: |_, _| Ok(actions::version()),
    },
    Command {
        name: "help",
        description: "List the commands, or describe one.",
        impact: LOW,
        parameters: &[Parameter { name: "command name", description: "The one to describe", kind: Kind::Optional }],
        needs: Needs::Vm,
        run: |_, arguments| help(arguments.at(0)),
    },
];

const fn switch(name: &'static str, description: &'static str) -> Parameter {
    Parameter { name, description, kind: Kind::Switch }
}

fn find(name: &str) -> Result<&'static Command, String> {
    let unknown = || format!("Unknown diagnostic command: rjit does not support {name}");
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(unknown)
}

/// Reads a command's name and arguments. An empty line asks for help.
pub fn parse(line: &str) -> Result<Call, String> {
    match command::words(line)?.split_first() {
        Some((name, arguments)) => Call::new(find(name)?, arguments),
        None => Call::new(find("help")?, &[]),
    }
}

fn help(name: Option<&str>) -> Outcome {
    if let Some(name) = name {
        return find(name).map(Command::help);
    }
    let names: String = COMMANDS.iter().flat_map(|command| [command.name, "\n"]).collect();
    Ok(format!("The following commands are available:\n{names}\nFor one of them, use 'help <command>'.\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_must_fit_their_command() {
        for line in ["", "Thread.print -l", " VM.flags  -all=false ", "JVMTI.agent_load '/a b.so' \"x=1 y\""] {
            assert!(parse(line).is_ok(), "{line}");
        }
        for (line, fault) in [
            ("JFR.start", "does not support JFR.start"),
            ("Thread.print -x=1", "Unknown argument '-x'"),
            ("Thread.print -l=maybe", "must be true or false"),
            ("JVMTI.agent_load", "'library path' is mandatory"),
            ("help 'VM.flags", "lacks a closing '"),
        ] {
            assert!(parse(line).is_err_and(|found| found.contains(fault)), "{line}");
        }
    }
}
