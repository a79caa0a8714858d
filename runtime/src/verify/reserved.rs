//! The opcodes after `jsr_w`. No class file may use them, but `java` steps over those that it uses itself, so that
//! other faults come first, and names them in its report.

use crate::classfile::opcode::JSR_W;
use crate::library::Jdk;

#[rustfmt::skip]
const RESERVED: [(&str, usize); 37] = [
    ("breakpoint", 1),
    ("fast_agetfield", 3), ("fast_bgetfield", 3), ("fast_cgetfield", 3), ("fast_dgetfield", 3),
    ("fast_fgetfield", 3), ("fast_igetfield", 3), ("fast_lgetfield", 3), ("fast_sgetfield", 3),
    ("fast_aputfield", 3), ("fast_bputfield", 3), ("fast_zputfield", 3), ("fast_cputfield", 3), ("fast_dputfield", 3),
    ("fast_fputfield", 3), ("fast_iputfield", 3), ("fast_lputfield", 3), ("fast_sputfield", 3),
    ("fast_aload_0", 1), ("fast_iaccess_0", 4), ("fast_aaccess_0", 4), ("fast_faccess_0", 4),
    ("fast_iload", 2), ("fast_iload2", 4), ("fast_icaload", 3), ("fast_invokevfinal", 3),
    ("fast_linearswitch", 0), ("fast_binaryswitch", 0), ("fast_aldc", 2), ("fast_aldc_w", 3),
    ("return_register_finalizer", 1), ("invokehandle", 3),
    ("nofast_getfield", 3), ("nofast_putfield", 3), ("nofast_aload_0", 1), ("nofast_iload", 2),
    ("_shouldnotreachhere", 1),
];

/// The name and the length, which is 0 if it varies.
pub fn describe(opcode: u8, jdk: &Jdk) -> Option<(&'static str, usize)> {
    let mut known = RESERVED.into_iter().filter(|(name, _)| jdk.reserves_nofast_opcodes || !name.starts_with("nofast"));
    known.nth(opcode.checked_sub(JSR_W + 1)?.into())
}
