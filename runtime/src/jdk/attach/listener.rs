//! The socket `/tmp/.java_pidN`, and who may use it.
//!
//! Each connection has a thread and a deadline of its own, so a client that stalls holds up no other.

use super::operations;
use super::protocol::{Reply, Request};
use crate::arch::os_thread;
use crate::arch::temporary;
use crate::options::{Listening, options};
use crate::services::java_threads;
use parking_lot::Mutex;
use rustix::net::{Shutdown, shutdown, sockopt};
use rustix::process::{getegid, geteuid};
use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const REQUEST_PATIENCE: Duration = Duration::from_secs(10);
/// For each part of a reply, which a person may be paging through.
const REPLY_PATIENCE: Duration = Duration::from_secs(600);
const MOST_CONNECTIONS: usize = 32;
const STACK_SIZE: usize = 256 << 10;
const ROOT: u32 = 0;

static LISTENER: Mutex<Option<Arc<UnixListener>>> = Mutex::new(None);

fn socket_path() -> PathBuf {
    Path::new(temporary::FOLDER).join(format!(".java_pid{}", std::process::id()))
}

/// One that a killed VM with this process id has left would keep a client from sending its signal.
pub(super) fn remove_stale_socket() {
    let path = socket_path();
    if fs::symlink_metadata(&path).is_ok() && UnixStream::connect(&path).is_err() {
        _ = fs::remove_file(path);
    }
}

/// Whether a SIGQUIT came from a client that wants the listener, which then runs.
pub fn start_if_asked() -> bool {
    let name = format!(".attach_pid{}", std::process::id());
    let is_trusted = |path: &Path| {
        fs::symlink_metadata(path).is_ok_and(|trigger| [ROOT, geteuid().as_raw()].contains(&trigger.uid()))
    };
    // A cleaner of `/tmp` may have removed the socket.
    let is_listening = LISTENER.lock().is_some() && socket_path().exists();
    let is_asked = options().attach.listening != Listening::Never
        && !is_listening
        && (is_trusted(name.as_ref()) || is_trusted(&Path::new(temporary::FOLDER).join(&name)));
    if is_asked {
        start();
    }
    is_asked
}

pub(super) fn start() {
    let path = socket_path();
    let started = temporary::create(&path, || bind(&path)).and_then(|listener| {
        let listener = Arc::new(listener);
        if let Some(earlier) = LISTENER.lock().replace(listener.clone()) {
            _ = shutdown(&*earlier, Shutdown::Both);
        }
        os_thread::spawn("rjit attach", STACK_SIZE, move || accept(&listener))
            .inspect_err(|_| _ = fs::remove_file(&path))
    });
    if let Err(error) = started {
        _ = writeln!(io::stderr(), "rjit: warning: no tool can attach, since {} fails: {error}", path.display());
    }
}

/// A client checks the socket's owner and mode as soon as that has its name.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let draft = path.with_added_extension("tmp");
    _ = fs::remove_file(&draft);
    let listener = UnixListener::bind(&draft)?;
    fs::set_permissions(&draft, Permissions::from_mode(0o600))
        .and_then(|()| std::os::unix::fs::chown(&draft, None, Some(getegid().as_raw())))
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))?;
    Ok(listener)
}

fn accept(listener: &UnixListener) {
    // Each connection holds a copy.
    let open = Arc::new(());
    for connection in listener.incoming() {
        let client = match connection {
            Ok(client) => client,
            // It has been shut down.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => return,
            // The process may be out of descriptors.
            Err(_) => {
                std::thread::sleep(Duration::from_millis(100));
                continue;
            }
        };
        if !is_allowed(&client) {
            continue;
        }
        if Arc::strong_count(&open) > MOST_CONNECTIONS {
            send(&client, &Reply::Failed(format!("The VM is serving {MOST_CONNECTIONS} other clients\n")));
            continue;
        }
        let (client, held) = (Arc::new(client), open.clone());
        let served = client.clone();
        let serve = move || {
            serve(&served);
            drop(held);
        };
        if let Err(error) =
            os_thread::spawn("rjit attach", java_threads::machine_stack_size(options().stack_size), serve)
        {
            send(&client, &Reply::Failed(format!("The VM cannot start a thread: {error}\n")));
        }
    }
}

/// A client can run any code here, so it must have the rights of this process already.
fn is_allowed(client: &UnixStream) -> bool {
    sockopt::socket_peercred(client)
        .is_ok_and(|peer| peer.uid.is_root() || (peer.uid, peer.gid) == (geteuid(), getegid()))
}

fn serve(client: &UnixStream) {
    let request = Request::read(Timed { client, deadline: Instant::now() + REQUEST_PATIENCE });
    send(client, &request.map_or_else(|refusal| refusal, |request| operations::answer(&request)));
}

/// Nobody is there to tell if the client has gone.
fn send(mut client: &UnixStream, reply: &Reply) {
    _ = client.set_write_timeout(Some(REPLY_PATIENCE)).and_then(|()| client.write_all(reply.encode().as_bytes()));
    // A child process that an agent is starting may hold a copy of the descriptor.
    _ = client.shutdown(std::net::Shutdown::Both);
}

struct Timed<'a> {
    client: &'a UnixStream,
    deadline: Instant,
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        self.client.set_read_timeout(Some(left))?;
        self.client.read(buffer)
    }
}
