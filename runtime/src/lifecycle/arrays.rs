//! The classes that have no class file: arrays (JVMS §5.3.3) and primitive types.

use super::mirror::{self, Draft};
use super::{load, modules};
use crate::classfile::{BasicType, access, descriptor};
use crate::model::known::{self, Essentials};
use crate::model::layout::{MIRROR_STATICS, elements_start, size_shift};
use crate::model::{Class, ClassState, Loader, Shape, keys};
use crate::thread::{Result, Thread};
use parking_lot::Mutex;
use std::sync::atomic::Ordering;

#[inline]
pub fn array_of(t: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    component.existing_array_class().map_or_else(|| t.scope(|t| create(t, component)), Ok)
}

#[cold]
fn create(t: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    static CREATING: Mutex<()> = Mutex::new(());
    t.check_stack()?;
    if descriptor::dimensions(&component.name) >= descriptor::MAX_DIMENSIONS {
        return Err(t.throw("java/lang/IllegalArgumentException", "Array type has more than 255 dimensions"));
    }
    let mut boot = |name: &str| load::load(t, Loader::bootstrap(), name.as_bytes());
    let (object, interfaces) =
        (boot("java/lang/Object")?, [boot("java/lang/Cloneable")?, boot("java/io/Serializable")?]);
    // Arrays are covariant: the supertypes of `S[]` are the arrays of the supertypes of `S`.
    let primary = component.display.iter().rev().find(|&&id| id != 0 && id != component.id());
    // SAFETY: the display holds supertypes.
    let parent = primary.map(|&id| array_of(t, unsafe { Class::from_id(id) })).transpose()?.unwrap_or(object);
    let mut others = interfaces.to_vec();
    for &supertype in component.secondary_supers.iter().rev() {
        others.push(array_of(t, supertype)?);
    }
    let java_mirror = mirror::allocate(t, MIRROR_STATICS, 0)?;

    let _guard = CREATING.lock();
    if let Some(class) = component.existing_array_class() {
        return Ok(class);
    }
    let home = (component.owner, component.loader, component.module);
    let mut draft =
        Draft::new(t, keys::for_array(component), home, Some(object), interfaces.into(), object.vtable_length)?;
    draft.name = [b"[", &*component.descriptor()].concat().into();
    draft.component = Some(component);
    draft.shape = if component.is_primitive() { Shape::PrimitiveArray } else { Shape::ReferenceArray };
    draft.element_shift = size_shift(component.basic_type) as u8;
    draft.instance_size = elements_start(component.basic_type);
    draft.access = component.access & access::PUBLIC | access::ABSTRACT | access::FINAL;
    draft.flags.cloneable = true;
    draft.set_state(ClassState::Initialised);
    let secondary = !component.is_primitive() && usize::from(component.depth) == crate::model::DISPLAY_SIZE;
    let class = draft.finish_below(Some(parent), &others, secondary, &[]);
    mirror::attach(t, class, java_mirror);
    class.owner.list(class);
    component.array_class.store(class.id(), Ordering::Release);
    Ok(class)
}

fn create_primitive(t: &mut Thread, ty: BasicType, name: &'static str) -> Result<&'static Class> {
    let java_mirror = mirror::allocate(t, MIRROR_STATICS, 0)?;
    let loader = Loader::bootstrap();
    let module = modules::of_package(loader, b"java/lang");
    let mut draft = Draft::new(t, keys::for_primitive(name), (loader.owner, loader, module), None, Box::default(), 0)?;
    (draft.name, draft.basic_type) = (name.as_bytes().into(), ty);
    draft.access = access::PUBLIC | access::ABSTRACT | access::FINAL;
    draft.set_state(ClassState::Initialised);
    let class = draft.finish(&[]);
    mirror::attach(t, class, java_mirror);
    class.owner.list(class);
    Ok(class)
}

/// Loads what must exist before any Java code can run.
pub fn load_essentials(t: &mut Thread) -> Result<()> {
    use BasicType::*;
    let mut boot = |name: &str| load::load(t, Loader::bootstrap(), name.as_bytes());
    let (object, string, class) = (boot("java/lang/Object")?, boot("java/lang/String")?, boot("java/lang/Class")?);
    let throwable = boot("java/lang/Throwable")?;
    mirror::attach_to_earliest(t)?;
    let mut primitives = [object; 15];
    let types = [Boolean, Char, Float, Double, Byte, Short, Int, Long, Void];
    for (ty, name) in
        types.into_iter().zip(["boolean", "char", "float", "double", "byte", "short", "int", "long", "void"])
    {
        primitives[ty as usize] = create_primitive(t, ty, name)?;
        if ty != Void {
            array_of(t, primitives[ty as usize])?;
        }
    }
    let object_array = array_of(t, object)?;
    known::ESSENTIALS.get_or_init(|| Essentials { object, class, string, throwable, object_array, primitives });
    Ok(())
}
