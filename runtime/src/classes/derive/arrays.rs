//! The classes that have no class file: arrays (JVMS §5.3.3) and primitive types.

use super::draft::{Draft, Home, Rank};
use super::mirror;
use crate::classes::namespace::modules;
use crate::classfile::{BasicType, access, descriptor};
use crate::library::{self, KnownClass, errors};
use crate::model::layout::{MIRROR_STATICS, elements_start, size_shift};
use crate::model::{Class, ClassState, DISPLAY_SIZE, Loader, Shape, keys};
use crate::thread::{Result, Thread};
use parking_lot::Mutex;
use std::sync::atomic::Ordering;

/// Of every array class.
pub static SUPERTYPES: [&KnownClass; 3] =
    [&library::object::CLASS, &library::cloneable::CLASS, &library::serializable::CLASS];

#[inline]
pub fn array_of(t: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    component.existing_array_class().map_or_else(|| t.scope(|t| create(t, component)), Ok)
}

#[cold]
fn create(t: &mut Thread, component: &'static Class) -> Result<&'static Class> {
    static CREATING: Mutex<()> = Mutex::new(());
    t.check_stack()?;
    if descriptor::dimensions(&component.name) >= descriptor::MAX_DIMENSIONS {
        return Err(t.throw(&errors::ILLEGAL_ARGUMENT, "Array type has more than 255 dimensions"));
    }
    let [object, interfaces @ ..] = SUPERTYPES.map(|class| class.loaded().expect("it is among the essential classes"));
    // Arrays are covariant: the supertypes of `S[]` are the arrays of the supertypes of `S`.
    let primary = component.display.iter().rev().find(|&&id| id != 0 && id != component.id());
    // SAFETY: the display holds supertypes.
    let parent = primary.map(|&id| array_of(t, unsafe { Class::from_id(id) })).transpose()?.unwrap_or(object);
    let mut others = interfaces.to_vec();
    // The farthest come first, so that the recursion stays shallow.
    for &supertype in component.secondary_supers.iter().rev() {
        others.push(array_of(t, supertype)?);
    }
    let java_mirror = mirror::allocate(t, MIRROR_STATICS, 0)?;

    let _guard = CREATING.lock();
    if let Some(class) = component.existing_array_class() {
        return Ok(class);
    }
    let home = Home { owner: component.owner, loader: component.loader, module: component.module };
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
    let is_secondary = !component.is_primitive() && usize::from(component.depth) == DISPLAY_SIZE;
    let rank = if is_secondary { Rank::Secondary } else { Rank::Primary };
    let class = draft.finish_below(Some(parent), &others, rank, &[]);
    mirror::attach(t, class, java_mirror);
    class.owner.list(class);
    component.array_class.store(class.id(), Ordering::Release);
    Ok(class)
}

pub fn create_primitive(t: &mut Thread, ty: BasicType, name: &'static str) -> Result<&'static Class> {
    let java_mirror = mirror::allocate(t, MIRROR_STATICS, 0)?;
    let loader = Loader::bootstrap();
    let module = modules::of_package(loader, Class::package_of(library::object::CLASS.name().as_bytes()));
    let home = Home { owner: loader.owner, loader, module };
    let mut draft = Draft::new(t, keys::for_primitive(name), home, None, Box::default(), 0)?;
    draft.name = name.as_bytes().into();
    draft.basic_type = ty;
    draft.access = access::PUBLIC | access::ABSTRACT | access::FINAL;
    draft.set_state(ClassState::Initialised);
    let class = draft.finish(&[]);
    mirror::attach(t, class, java_mirror);
    class.owner.list(class);
    Ok(class)
}
