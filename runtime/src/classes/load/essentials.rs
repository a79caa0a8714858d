//! The classes that must exist before any Java code can run.

use super::find::load_known;
use crate::classes::derive::{arrays, mirror};
use crate::classfile::BasicType::*;
use crate::library;
use crate::model::known::{self, Essentials};
use crate::thread::{Result, Thread};

pub fn load_essentials(t: &mut Thread) -> Result<()> {
    let object = load_known(t, &library::object::CLASS)?;
    let string = load_known(t, &library::string::CLASS)?;
    let class = load_known(t, &library::class::CLASS)?;
    let throwable = load_known(t, &library::throwable::CLASS)?;
    mirror::attach_to_earliest(t)?;
    for supertype in arrays::SUPERTYPES {
        load_known(t, supertype)?;
    }
    let mut primitives = [object; 15];
    let types = [Boolean, Char, Float, Double, Byte, Short, Int, Long, Void];
    let names = ["boolean", "char", "float", "double", "byte", "short", "int", "long", "void"];
    for (ty, name) in types.into_iter().zip(names) {
        primitives[ty as usize] = arrays::create_primitive(t, ty, name)?;
        if ty != Void {
            arrays::array_of(t, primitives[ty as usize])?;
        }
    }
    let object_array = arrays::array_of(t, object)?;
    known::ESSENTIALS.get_or_init(|| Essentials { object, class, string, throwable, object_array, primitives });
    Ok(())
}
