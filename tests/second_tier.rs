//! A method that stays hot is surveyed, and compiled again by its survey.

pub mod support;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use support::project::Project;

const MEMBERS: &str = "
    static final Comparator<Integer> ORDER = Comparator.reverseOrder();
    static int work(List<Integer> numbers) {
        List<Integer> copy = new ArrayList<>(numbers);
        copy.sort(ORDER);
        return copy.hashCode();
    }";

/// It goes on until its input is closed, or for a minute, and its first result is the interpreter's.
const BODY: &str = "
    Thread reader = new Thread(() -> new Scanner(System.in).hasNext());
    reader.setDaemon(true);
    reader.start();
    List<Integer> numbers = new ArrayList<>();
    for (int i = 0; i < 100; i++) numbers.add(i * 37 % 101);
    int expected = work(numbers);
    do {
        for (int i = 0; i < 10_000; i++) if (work(numbers) != expected) throw new AssertionError();
    } while (reader.isAlive() && System.nanoTime() - start < 60_000_000_000L);
    for (int i = 0; i < 10_000; i++) if (work(numbers) != expected) throw new AssertionError();";

#[test]
fn hot_code_is_compiled_again_and_gives_the_same_results() {
    let project = Project::default();
    project.main(".", MEMBERS, &format!("long start = System.nanoTime(); {BODY}"));
    let mut command = project.rjit_command("-Xshare:off --print-compilation -cp app Main");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("to survey it")));
    assert!(log.any(|line| line.contains("by its survey")));
    drop(child.stdin.take());
    let rest: Vec<String> = log.collect();
    assert!(child.wait().unwrap().success(), "{rest:#?}");
}
