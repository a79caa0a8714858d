//! Both verifiers, over a hierarchy in which each class extends the one whose name is a letter shorter.
#![no_main]

use rjit_runtime::classfile::{self, ParseOptions};
use rjit_runtime::library::{JDKS, Jdk};
use rjit_runtime::verify::{self, Hierarchy, Identity, Subject, Unloadable};

struct Prefixes;

impl Hierarchy for Prefixes {
    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable> {
        Ok(name.len().is_multiple_of(2))
    }

    fn is_subclass(&mut self, name: &[u8], of: &[u8]) -> Result<bool, Unloadable> {
        Ok(name.starts_with(of) || of.starts_with(b"java/"))
    }

    fn ancestry(&mut self, name: &[u8]) -> Result<Vec<Vec<u8>>, Unloadable> {
        Ok((1..=name.len().min(64)).rev().map(|length| name[..length].to_vec()).collect())
    }

    fn is_foreign_protected(&mut self, _: &[u8], name: &[u8], _: &[u8]) -> bool {
        name.len() == 5
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let jdk = &JDKS[bytes.len() % JDKS.len()];
    let options = ParseOptions { name: None, jdk: Jdk::newest(), preview: false, trusted: false };
    if let Ok(mut class) = classfile::parse(bytes, &options) {
        let _ = verify::verify(Subject { file: &class, identity: Identity::Named, jdk }, &mut Prefixes);
        class.major = 49;
        let _ = verify::verify(Subject { file: &class, identity: Identity::Named, jdk }, &mut Prefixes);
    }
});
