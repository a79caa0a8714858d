//! Version 1 of the protocol, to which newer clients fall back.
//!
//! A request is five texts that each end in a zero: the version, the operation and three arguments. A reply is a status
//! on a line of its own, and then text until the connection closes.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::OsStringExt;

pub const VERSION: &str = "1";
const LONGEST_REQUEST: u64 = 256 << 10;

pub struct Request {
    pub operation: String,
    /// Those that are not given are empty.
    pub arguments: [OsString; 3],
}

pub enum Reply {
    Done(String),
    Failed(String),
    OtherVersion,
}

impl Request {
    /// What cannot be read has its reply at once.
    pub fn read(source: impl Read) -> Result<Request, Reply> {
        let mut source = BufReader::new(source.take(LONGEST_REQUEST));
        let mut next = || {
            let mut text = Vec::new();
            let fault = |cause: &str| Reply::Failed(format!("The request is incomplete: {cause}\n"));
            source.read_until(0, &mut text).map_err(|error| match error.kind() {
                io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => fault("the rest did not come in time"),
                _ => fault(&error.to_string()),
            })?;
            match text.pop() {
                Some(0) => Ok(OsString::from_vec(text)),
                _ => Err(fault(&format!("it ends early, or exceeds {} KB", LONGEST_REQUEST >> 10))),
            }
        };
        if next()? != VERSION {
            return Err(Reply::OtherVersion);
        }
        Ok(Request { operation: next()?.to_string_lossy().into(), arguments: [next()?, next()?, next()?] })
    }
}

impl Reply {
    pub fn encode(&self) -> String {
        match self {
            Reply::Done(text) => format!("0\n{text}"),
            Reply::Failed(text) => format!("-1\n{text}"),
            Reply::OtherVersion => "101\n".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(bytes: impl Read) -> String {
        Request::read(bytes).map_or_else(|reply| reply.encode(), |it| format!("{} {:?}", it.operation, it.arguments))
    }

    #[test]
    fn only_a_whole_request_is_taken() {
        assert_eq!(outcome(&b"1\0jcmd\0help\0\0\0"[..]), r#"jcmd ["help", "", ""]"#);
        assert_eq!(outcome(&b"2\0"[..]), "101\n");
        for cut in [&b""[..], b"1", b"1\0jcmd\0help\0\0"] {
            assert!(outcome(cut).starts_with("-1\nThe request is incomplete"));
        }
        assert!(outcome(b"1\0".chain(io::repeat(b'x'))).contains("exceeds 256 KB"));
    }
}
