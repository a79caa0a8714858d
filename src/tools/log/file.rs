//! A log file that rotates as the JDK's do.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A file is full once it has `size` bytes, or never if that is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rotation {
    /// The file starts empty, and grows.
    None,
    /// `NAME` is written. When it is full, or left from an earlier run, it replaces the oldest of `NAME.0` and so on.
    Archives { count: usize, size: u64 },
    /// JDK 8's: `NAME.0` and so on are written in turn, and the one in use ends in `.current`.
    Turns { count: usize, size: u64 },
}

pub struct LogFile {
    name: PathBuf,
    rotation: Rotation,
    file: File,
    written: u64,
    /// The number that the file in use will have.
    number: usize,
}

impl LogFile {
    pub fn create(name: PathBuf, rotation: Rotation) -> io::Result<LogFile> {
        // `/dev/stdout` may lead to a regular file, which is neither ours to empty nor to rename.
        let is_stream = name.starts_with("/proc")
            || name.parent() == Some("/dev".as_ref())
            || name.starts_with("/dev/fd")
            || fs::metadata(&name).is_ok_and(|file| !file.is_file());
        if is_stream {
            let file = File::options().append(true).open(&name)?;
            return Ok(LogFile { name, rotation: Rotation::None, file, written: 0, number: 0 });
        }
        let mut number = 0;
        if let Rotation::Archives { count, .. } = rotation
            && name.exists()
        {
            // A missing archive has no time, and so comes first.
            let modified =
                |&number: &usize| fs::metadata(rotation.full(&name, number)).and_then(|file| file.modified()).ok();
            let oldest = (0..count).min_by_key(modified).unwrap_or(0);
            // In a folder that cannot be changed, the earlier log is lost but the program starts.
            _ = fs::rename(&name, rotation.full(&name, oldest));
            number = (oldest + 1) % count;
        }
        let file = rotation.start(&name, number)?;
        Ok(LogFile { name, rotation, file, written: 0, number })
    }

    fn rotate_if_full(&mut self) -> io::Result<()> {
        let (Rotation::Archives { count, size } | Rotation::Turns { count, size }) = self.rotation else {
            return Ok(());
        };
        if size == 0 || self.written < size {
            return Ok(());
        }
        // Someone may have moved the file away, and then a new one is needed all the more.
        _ = fs::rename(self.rotation.in_use(&self.name, self.number), self.rotation.full(&self.name, self.number));
        self.number = (self.number + 1) % count;
        self.written = 0;
        self.file = self.rotation.start(&self.name, self.number)?;
        Ok(())
    }
}

/// Each call of `write` is a whole line, so no line is split between files.
impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.file.write_all(line)?;
        self.written += line.len() as u64;
        self.rotate_if_full().map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Rotation {
    /// The name of a file while it is written.
    fn in_use(self, name: &Path, number: usize) -> PathBuf {
        match self {
            Rotation::Turns { count: 2.., .. } => name.with_added_extension(format!("{number}.current")),
            _ => name.into(),
        }
    }

    /// Its name afterwards.
    fn full(self, name: &Path, number: usize) -> PathBuf {
        match self {
            Rotation::Archives { count, .. } => {
                name.with_added_extension(format!("{number:0width$}", width = (count - 1).to_string().len()))
            }
            Rotation::Turns { count: 2.., .. } => name.with_added_extension(number.to_string()),
            _ => name.into(),
        }
    }

    /// Opens an empty file. It is appended to, so that it stays sound if a tool such as logrotate empties it.
    fn start(self, name: &Path, number: usize) -> io::Result<File> {
        if let Rotation::Turns { count: 2.., .. } = self {
            _ = fs::remove_file(self.full(name, number));
        }
        let file = File::options().append(true).create(true).open(self.in_use(name, number))?;
        file.set_len(0).map(|()| file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The folder's files and their texts, after a run for each string that writes its characters as lines.
    fn after(rotation: Rotation, runs: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for run in runs {
            let mut log = LogFile::create(folder.path().join("g"), rotation).unwrap();
            for line in run.bytes() {
                log.write_all(&[line]).unwrap();
            }
        }
        let describe =
            |file: fs::DirEntry| format!("{}={}", file.file_name().display(), fs::read_to_string(file.path()).unwrap());
        let mut files: Vec<_> = fs::read_dir(&folder).unwrap().flatten().map(describe).collect();
        files.sort();
        files.join(" ")
    }

    #[test]
    fn archives_replace_the_oldest_and_keep_the_last_run() {
        assert_eq!(after(Rotation::Archives { count: 2, size: 2 }, &["abcdefg"]), "g.0=ef g.1=cd g=g");
        assert_eq!(after(Rotation::Archives { count: 11, size: 0 }, &["abc", "d", "e"]), "g.00=abc g.01=d g=e");
        assert_eq!(after(Rotation::None, &["abc", "d"]), "g=d");
    }

    #[test]
    fn turns_mark_the_file_in_use() {
        assert_eq!(after(Rotation::Turns { count: 2, size: 2 }, &["abcde"]), "g.0.current=e g.1=cd");
        assert_eq!(after(Rotation::Turns { count: 1, size: 2 }, &["abcde"]), "g=e");
    }
}
