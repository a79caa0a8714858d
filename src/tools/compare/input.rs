//! Gives every run the same standard input.
//!
//! Our own input is recorded only as fast as a run takes it. So a pipe that stays open, or never ends, delays no
//! program that would not have waited for it alone.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

pub struct Input(Arc<Recording>);

struct Recording {
    source: Mutex<Box<dyn Read + Send>>,
    /// Appended to only under the lock on `source`.
    file: File,
}

impl Input {
    /// A terminal counts as empty: nobody wants to type during a timed run.
    pub fn from_stdin() -> io::Result<Self> {
        if io::stdin().is_terminal() { Self::new(io::empty()) } else { Self::new(io::stdin()) }
    }

    pub fn new(source: impl Read + Send + 'static) -> io::Result<Self> {
        Ok(Self(Arc::new(Recording { source: Mutex::new(Box::new(source)), file: tempfile::tempfile()? })))
    }

    /// Writes the input from its start in the background. A run that stops reading ends this with a broken pipe.
    pub fn feed(&self, run: impl Write + Send + 'static) {
        let recording = Arc::clone(&self.0);
        thread::spawn(move || recording.replay(run));
    }
}

impl Recording {
    fn replay(&self, mut run: impl Write) -> io::Result<()> {
        let (mut buffer, mut sent) = (vec![0; 1 << 16], 0);
        loop {
            let length = self.file.read_at(&mut buffer, sent)?;
            run.write_all(&buffer[..length])?;
            sent += length as u64;
            if length == 0 {
                let mut source = self.source.lock();
                // An earlier run's feeder may have recorded more while we waited for the lock.
                if self.file.metadata()?.len() == sent {
                    match source.read(&mut buffer)? {
                        0 => return Ok(()),
                        length => self.file.write_all_at(&buffer[..length], sent)?,
                    }
                }
            }
        }
    }
}
