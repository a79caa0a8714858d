//! Reading and writing local variables.

use crate::classfile::descriptor;
use crate::code::{Analysis, Kind, Pc, Reg, Stage};
use crate::jni::JObject;
use crate::model::{Body, Class, Obj, lookup};
use crate::thread::located::{Located, Place};
use crate::thread::{Kept, Thread, Value};
use crate::tooling::jvmti::abi::{Answer, Error, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::ids::{self, Version};
use crate::tooling::jvmti::opening;
use crate::tooling::jvmti::targets::{Target, View};

const NEEDS: Can = Can::ACCESS_LOCAL_VARIABLES;

pub static FUNCTIONS: &[Function] = &[
    function!(GetLocalObject = 21, LIVE, NEEDS, |t,
                                                 call,
                                                 thread: JObject,
                                                 depth: i32,
                                                 slot: i32,
                                                 out: Out<JObject>| {
        let value = get(t, Slot::new(t, thread, depth, slot)?, Kind::Ref)?;
        call.give(t, &out, value.reference())
    }),
    function!(SetLocalObject = 26, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, value: JObject| {
        let value = value.map(|_| ids::object(t, value)).transpose()?;
        set(t, Slot::new(t, thread, depth, slot)?, Kind::Ref, value.into())
    }),
    function!(GetLocalInstance = 155, LIVE, NEEDS, |t, call, thread: JObject, depth: i32, out: Out<JObject>| {
        let receiver = receiver(t, Slot::new(t, thread, depth, 0)?)?;
        call.give(t, &out, receiver.reference())
    }),
    function!(GetLocalInt = 22, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, out: Out<i32>| {
        let bits = get(t, Slot::new(t, thread, depth, slot)?, Kind::Int)?.bits(t);
        out.set(bits as i32)
    }),
    function!(SetLocalInt = 27, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, value: i32| {
        set(t, Slot::new(t, thread, depth, slot)?, Kind::Int, value.into())
    }),
    function!(GetLocalLong = 23, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, out: Out<i64>| {
        let bits = get(t, Slot::new(t, thread, depth, slot)?, Kind::Long)?.bits(t);
        out.set(bits as i64)
    }),
    function!(SetLocalLong = 28, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, value: i64| {
        set(t, Slot::new(t, thread, depth, slot)?, Kind::Long, value.into())
    }),
    function!(GetLocalFloat = 24, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, out: Out<f32>| {
        let bits = get(t, Slot::new(t, thread, depth, slot)?, Kind::Float)?.bits(t);
        out.set(f32::from_bits(bits as u32))
    }),
    function!(SetLocalFloat = 29, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, value: f32| {
        set(t, Slot::new(t, thread, depth, slot)?, Kind::Float, value.into())
    }),
    function!(GetLocalDouble = 25, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, out: Out<f64>| {
        let bits = get(t, Slot::new(t, thread, depth, slot)?, Kind::Double)?.bits(t);
        out.set(f64::from_bits(bits))
    }),
    function!(SetLocalDouble = 30, LIVE, NEEDS, |t, _, thread: JObject, depth: i32, slot: i32, value: f64| {
        set(t, Slot::new(t, thread, depth, slot)?, Kind::Double, value.into())
    }),
];

#[derive(Clone, Copy)]
struct Slot {
    target: Target<'static>,
    depth: i32,
    number: u16,
}

impl Slot {
    fn new(t: &Thread<'static>, thread: JObject, depth: i32, number: i32) -> Answer<Slot> {
        Ok(Slot { target: Target::new(t, thread)?, depth, number: number.try_into().map_err(|_| Error::InvalidSlot)? })
    }

    /// Gives `action` the frame, and the register that holds the variable there.
    fn access<T>(
        self,
        t: &mut Thread<'static>,
        kind: Kind,
        action: impl FnOnce(&Thread<'static>, &View, Located, Reg) -> Answer<T>,
    ) -> Answer<T> {
        opening::open(t, self.target, |view| view.frame(self.depth).into_iter().collect())?;
        self.target.inspect(t, |t, view| {
            let located = view.frame(self.depth)?;
            let (body, pc) = located.position.ok_or(Error::OpaqueFrame)?;
            action(t, &view, located, register(body, pc, located.place, self.number, kind)?)
        })
    }
}

/// Only a live register is kept up to date by the collector.
fn register(body: &Body, pc: Pc, place: Place, slot: u16, kind: Kind) -> Answer<Reg> {
    let code = body.code();
    let analysis = Analysis::new(&code);
    let register = code.locals.get(usize::from(slot)).copied().flatten().ok_or(Error::InvalidSlot)?;
    let is_live = match place {
        Place::Interpreted { stage: Stage::During, .. } => analysis.live_across(&code, pc).any(|it| it == register),
        _ => analysis.is_live(pc, register),
    };
    let held = analysis.kind_before(&code, pc, register).filter(|_| is_live).ok_or(Error::InvalidSlot)?;
    require(held == kind, Error::TypeMismatch).map(|()| register)
}

/// For a frame that has been opened.
fn in_opened<T>(view: &View, located: Located, register: Reg, action: impl FnOnce(&mut Kept) -> T) -> Answer<T> {
    let (Place::Compiled { frame, index }, Some(stack)) = (located.place, view.stack) else {
        return Err(Error::Internal);
    };
    let found = stack.with_opened(frame.pointer, |opened| {
        opened.frames[index].iter_mut().find(|(held, _)| *held == register).map(|(_, kept)| action(kept))
    });
    found.ok_or(Error::OpaqueFrame)?.ok_or(Error::InvalidSlot)
}

fn get(t: &mut Thread<'static>, slot: Slot, kind: Kind) -> Answer<Value<'static>> {
    slot.access(t, kind, |t, view, located, register| {
        let bits = match located.place {
            // SAFETY: the register is the frame's, which stands still.
            Place::Interpreted { registers, .. } => unsafe { *registers.add(register.index()) },
            Place::Frozen { segment, index } => segment.variable(index, register).ok_or(Error::InvalidSlot)?.bits(),
            _ => in_opened(view, located, register, |kept| kept.bits())?,
        };
        // SAFETY: the register is live, and of this kind.
        Ok(if kind == Kind::Ref { Value::Ref(unsafe { t.local_from_bits(bits) }) } else { Value::Bits(bits) })
    })
}

fn set(t: &mut Thread<'static>, slot: Slot, kind: Kind, value: Value) -> Answer {
    slot.access(t, kind, |t, view, located, register| {
        if let Some(object) = t.get(value.reference()) {
            let holder = located.frame.method.class;
            let fits = |declared: &[u8]| is_assignable(object, holder, declared);
            require(
                declared_type(located, slot.number).is_none_or(|declared| fits(&declared[..])),
                Error::TypeMismatch,
            )?;
        }
        // SAFETY: the register is the frame's, which stands still, and the value is fresh and of its kind.
        unsafe {
            match located.place {
                Place::Interpreted { registers, .. } => *registers.add(register.index()) = value.bits(t),
                Place::Frozen { segment, index } => {
                    segment.variable(index, register).ok_or(Error::InvalidSlot)?.set_bits(value.bits(t));
                }
                _ => in_opened(view, located, register, |kept| *kept = t.keep(value))?,
            }
        }
        Ok(())
    })
}

/// The descriptor that the table of local variables gives it, or else that of the parameter in its slot.
fn declared_type(located: Located, slot: u16) -> Option<Vec<u8>> {
    let (method, definition, bci) = (located.frame.method, located.frame.definition, located.frame.bci?.0);
    let code = Version { method, definition }.code().ok()?;
    let mut variables = code.local_variables(&definition.file.pool);
    if let Some(variable) = variables.find(|it| it.slot == slot && bci.wrapping_sub(it.start) < it.length) {
        return Some(variable.descriptor.into());
    }
    let Some(slot) = usize::from(slot).checked_sub(usize::from(!method.is_static())) else {
        return Some(method.class.descriptor());
    };
    let by_slot = |parameter| std::iter::repeat_n(parameter, descriptor::slots(parameter));
    descriptor::parameters(method.descriptor()).flat_map(by_slot).nth(slot).map(Vec::from)
}

/// Whether the object suits a descriptor of the holder's. Nothing is loaded, so a type that its loader has yet to see counts by name.
pub fn is_assignable(object: Obj, holder: &Class, declared: &[u8]) -> bool {
    let class = object.class();
    let by_name =
        || class.ancestry().chain(class.secondary_supers.iter().copied()).any(|it| it.descriptor() == declared);
    lookup::descriptor(holder.loader, declared).map_or_else(by_name, |declared| class.is_subtype_of(declared))
}

fn receiver(t: &mut Thread<'static>, slot: Slot) -> Answer<Value<'static>> {
    let of_native = slot.target.inspect(t, |t, view| {
        let located = view.frame(slot.depth)?;
        require(!located.frame.method.is_static(), Error::InvalidSlot)?;
        let Place::Native { arguments } = located.place else { return Ok(None) };
        // SAFETY: the receiver comes first, and the collector keeps it up to date.
        Ok(Some(Value::Ref(unsafe { t.local_from_bits(*arguments) })))
    })?;
    of_native.map_or_else(|| get(t, slot, Kind::Ref), Ok)
}
