//! One command, in HotSpot's syntax: `dontinline,java/lang/String.index*(I)` or `exclude java.lang.String::indexOf`.

use crate::jit::commands::{Action, Command, Name, Pattern};
use rjit_runtime::library::Jdk;

const ACTIONS: [(&str, Action); 5] = [
    ("inline", Action::Inline),
    ("dontinline", Action::DontInline),
    ("exclude", Action::Exclude),
    ("compileonly", Action::CompileOnly),
    ("blackhole", Action::Blackhole),
];
const SEPARATORS: [char; 3] = [',', ' ', '\t'];

pub enum Line {
    Blank,
    /// The commands that follow are not printed.
    Quiet,
    Command(Command),
}

pub fn parse(line: &str) -> Result<Line, String> {
    let line = line.split('#').next().unwrap_or_default().trim();
    let (verb, rest) = line.split_once(SEPARATORS).unwrap_or((line, ""));
    if line.is_empty() {
        return Ok(Line::Blank);
    } else if verb.eq_ignore_ascii_case("quiet") {
        return Ok(Line::Quiet);
    }
    let action = ACTIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(verb));
    let &(_, action) = action.ok_or_else(|| format!("rjit does not support '{verb}'"))?;
    let mut words: Vec<&str> = rest.split(SEPARATORS).filter(|word| !word.is_empty()).collect();
    let setting = if words.len() > 1 { words.pop_if(|last| matches!(*last, "true" | "false")) } else { None };
    let pattern = pattern(&words.join(" ")).ok_or(
        "a method is written as package/Class.method or package.Class::method, with * only at the ends of a name",
    )?;
    Ok(Line::Command(Command { action, pattern, is_on: setting != Some("false") }))
}

fn pattern(text: &str) -> Option<Pattern> {
    let (names, descriptor) = text.split_at(text.find('(').unwrap_or(text.len()));
    let names = names.trim_end();
    let (class, method) = match names.split_once("::") {
        Some((class, method)) => (class.replace('.', "/"), method),
        None => names.split_once(['.', ' ']).map(|(class, method)| (class.into(), method))?,
    };
    if class.contains([' ', ':']) || method.contains(['.', '/', ' ', ':']) || descriptor.contains(['*', ' ']) {
        return None;
    }
    Some(Pattern { class: Name::new(&class)?, method: Name::new(method)?, descriptor: descriptor.replace('.', "/") })
}

/// The line with which `java` confirms a command. JMH reads it to learn whether there are blackholes.
pub fn echo(Command { action, pattern, is_on }: &Command, jdk: &Jdk) -> String {
    let verb = ACTIONS.iter().find(|(_, known)| known == action).map_or("", |(name, _)| name);
    let setting = if jdk.prints_compile_settings { format!(" bool {verb} = {is_on}") } else { String::new() };
    format!("{}: {verb} {pattern}{setting}\n", jdk.compile_command_label)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_index_of(line: &str) -> bool {
        let Ok(Line::Command(command)) = parse(line) else { panic!("{line} is no command") };
        command.is_on && command.pattern.matches(b"java/lang/String", b"indexOf", b"(Ljava/lang/String;I)I")
    }

    #[test]
    fn a_method_has_several_spellings() {
        for line in [
            "exclude,java/lang/String.indexOf",
            "Exclude java.lang.String::indexOf # why\r",
            "inline,java/lang/String,indexOf,true",
            "inline java/lang/String indexOf (Ljava/lang/String;I)I",
            "inline,*String.index*(Ljava/lang/String;",
            "inline,*lang*::*",
        ] {
            assert!(names_index_of(line), "{line}");
        }
        for line in ["inline,String.indexOf", "inline,*.index", "inline,*.*(I)I", "inline,*.*,false"] {
            assert!(!names_index_of(line), "{line}");
        }
    }

    #[test]
    fn what_names_no_method_is_refused() {
        for line in ["inline", "inline,A", "inline,a.B.c", "inline,A*B.c", "inline,A.", "inline,A.b(*)", "print,A.b"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
