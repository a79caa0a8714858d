//! The attach listener, with clients that the JDK's tools would never be, and the file that lists a VM.

pub mod support;

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use support::process::CACHE_HOME;
use support::project::Project;

const NOBODY: u32 = 65534;
const UPTIME: &[u8] = b"1\0jcmd\0VM.uptime\0\0\0";
/// With an argument, it fills the heap first.
const BODY: &str = "byte[] ready = { '\\n' }; System.out.write(ready, 0, 0); System.in.available();
    if (args.length > 0) try { for (;;) held = new Object[] { held }; } catch (OutOfMemoryError full) {}
    System.out.write(ready, 0, 1); System.in.read();";

struct Vm {
    process: Child,
    output: BufReader<ChildStdout>,
    project: Project,
}

impl Vm {
    fn start(line: &str) -> Vm {
        static CLASS: LazyLock<Vec<u8>> = LazyLock::new(|| {
            fs::read(Project::default().main(".", "static Object held;", BODY).path("app/Main.class")).unwrap()
        });
        let project = Project::default();
        fs::write(project.path("Main.class"), &*CLASS).unwrap();
        let mut command = project.rjit_command(line);
        command.env(CACHE_HOME, project.path("cache")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();
        let vm = Vm { process, output, project };
        eventually(|| vm.counters().is_some());
        vm
    }

    fn socket(&self) -> PathBuf {
        format!("/tmp/.java_pid{}", self.process.id()).into()
    }

    fn counters(&self) -> Option<PathBuf> {
        let folders = fs::read_dir("/tmp").unwrap().flatten().map(|folder| folder.path());
        let folders = folders.filter(|folder| folder.to_string_lossy().starts_with("/tmp/hsperfdata_"));
        folders.map(|folder| folder.join(self.process.id().to_string())).find(|file| file.exists())
    }

    fn trigger(&self) -> File {
        File::create(self.project.path(&format!(".attach_pid{}", self.process.id()))).unwrap()
    }

    fn signal(&self, signal: i32) {
        // SAFETY: no memory is involved.
        unsafe { libc::kill(self.process.id() as i32, signal) };
    }

    fn listen(&self) {
        self.trigger();
        self.signal(libc::SIGQUIT);
        eventually(|| self.socket().exists());
    }

    fn ask(&self, request: &[u8]) -> String {
        let mut stream = UnixStream::connect(self.socket()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(8))).unwrap();
        stream.write_all(request).unwrap();
        _ = stream.shutdown(Shutdown::Write);
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        _ = fs::remove_file(self.socket());
    }
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_bad_client_holds_up_no_other() {
    let vm = Vm::start("Main");
    vm.listen();
    let mut stalled = UnixStream::connect(vm.socket()).unwrap();
    stalled.write_all(b"1\0jcmd").unwrap();
    UnixStream::connect(vm.socket()).unwrap().write_all(b"1\0threaddump\0\0\0\0").unwrap();
    for (request, reply) in [
        (&b""[..], "-1\nThe request is incomplete"),
        (b"7\0", "101\n"),
        (b"1\0\xff\0\0\0\0", "-1\nOperation \u{fffd} not recognized"),
        (b"1\0jcmd\0JFR.start\0\0\0", "-1\njava.lang.IllegalArgumentException: Unknown diagnostic command: rjit"),
        (b"1\0load\0absent\0\0\0", "-1\nCould not find agent library absent"),
        (b"1\0setflag\0MaxHeapSize\x001\0\0", "-1\nflag 'MaxHeapSize' cannot be changed"),
        (UPTIME, "0\n"),
    ] {
        let found = vm.ask(request);
        assert!(found.starts_with(reply), "{found}");
    }
}

#[test]
fn it_listens_anew_when_its_socket_is_removed() {
    let vm = Vm::start("Main");
    vm.listen();
    fs::remove_file(vm.socket()).unwrap();
    vm.listen();
    assert!(vm.ask(UPTIME).starts_with("0\n"));
}

#[test]
fn a_full_heap_can_be_examined() {
    let vm = Vm::start("-Xmx16m Main fill");
    vm.listen();
    let histogram = vm.ask(b"1\0inspectheap\0-live\0\0\0");
    assert!(
        histogram.lines().any(|row| row.starts_with("   1:") && row.contains("[Ljava.lang.Object;")),
        "{histogram}"
    );
    assert!(vm.ask(b"1\0threaddump\0-l\0\0\0").contains("\"main\""));
}

#[test]
fn the_next_vm_removes_the_counters_of_one_that_was_killed() {
    let killed = Vm::start("Main");
    let file = killed.counters().unwrap();
    drop(killed);
    let _next = Vm::start("Main");
    eventually(|| !file.exists());
}

#[test]
fn a_crash_leaves_no_files() {
    let mut vm = Vm::start("-XX:-CreateCoredumpOnCrash -XX:+SuppressFatalErrorMessage Main");
    vm.listen();
    vm.signal(libc::SIGSEGV);
    assert!(!vm.process.wait().unwrap().success());
    assert_eq!((vm.socket().exists(), vm.counters()), (false, None));
}

/// Only root can act as another user.
#[test]
fn another_user_is_not_served() {
    let mut vm = Vm::start("Main");
    let trigger = vm.trigger();
    if trigger.metadata().unwrap().uid() != 0 {
        return;
    }
    std::os::unix::fs::fchown(&trigger, Some(NOBODY), None).unwrap();
    vm.signal(libc::SIGQUIT);
    let mut dump = String::new();
    vm.output.read_line(&mut dump).unwrap();
    assert!(dump.starts_with("Full thread dump") && !vm.socket().exists());

    std::os::unix::fs::fchown(&trigger, Some(0), None).unwrap();
    vm.listen();
    // The socket's mode would keep the user out before the VM could.
    fs::set_permissions(vm.socket(), Permissions::from_mode(0o666)).unwrap();
    let socket = vm.socket();
    let connect_input = move || {
        let mut stream = UnixStream::connect(&socket)?;
        // SAFETY: the child owns its descriptors and signal actions.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_IGN);
            libc::dup2(stream.as_raw_fd(), 0);
        }
        _ = stream.write_all(UPTIME);
        Ok(())
    };
    let mut client = Command::new("cat");
    // SAFETY: the closure only makes system calls.
    unsafe { client.uid(NOBODY).gid(NOBODY).pre_exec(connect_input) };
    assert_eq!(client.output().unwrap().stdout, b"");
}
