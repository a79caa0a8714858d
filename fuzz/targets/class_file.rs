//! The parser, and all that reads a class that has passed the format checks but may never be verified.
#![no_main]

use rjit_runtime::classfile::{self, Bci, CpIndex, ParseOptions};
use rjit_runtime::code::{self, ReferenceMaps};
use rjit_runtime::library::JDKS;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let jdk = &JDKS[bytes.len() % JDKS.len()];
    let Ok(class) = classfile::parse(bytes, &ParseOptions { name: None, jdk, preview: false, trusted: false }) else {
        return;
    };
    for index in 0..class.pool.len() {
        class.pool.get(CpIndex(index as u16));
    }
    let _ = (class.inner_classes(), class.enclosing_method(), class.record_components(), class.nest_members());
    for method in &class.methods {
        let _ = (method.annotation_types(&class.pool).count(), method.parameters(&class.pool));
        if let Ok(code) = code::translate(&class, method, code::Fidelity::Plain) {
            ReferenceMaps::new(&code);
            if let Some(&Bci(last)) = code.bcis.last() {
                classfile::null_pointer_message(&class, method, Bci(last.saturating_sub(3)));
            }
        }
    }
});
