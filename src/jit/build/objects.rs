//! Allocation and type tests.

use super::builder::{Builder, Built, Scope};
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason};
use rjit_runtime::classfile::BasicType;

impl Builder<'_, '_> {
    /// Lets only the initialising thread use a class until that is done.
    pub(super) fn check_initialised(&mut self, class: Class) -> Built {
        // Calling a static method has made this check.
        let has_entered = |scope: &Scope| scope.body.method().is_static() && scope.body.method().holder() == class;
        if self.scopes.iter().any(has_entered) || self.vm.is_initialised(class) {
            return Ok(());
        }
        let id = self.graph.class_id(class);
        let answer = self.pure(Op::CallRoutine(Routine::InitialisationState), Type::Int, &[id]);
        let [done, ours] = [Initialisation::Done, Initialisation::ByThisThread].map(|it| self.graph.int(it as i32));
        self.guard(Condition::new(Test::NotEqual, answer, done), ExitReason::ClassInitialised)?;
        self.guard(Condition::new(Test::Equal, answer, ours), ExitReason::Rare)
    }

    pub(super) fn new_object(&mut self, class: Class) -> Built<Value> {
        self.check_initialised(class)?;
        Ok(self.allocate(Op::New(class), &[]))
    }

    pub(super) fn new_array(&mut self, class: Class, length: Value) -> Built<Value> {
        let condition = Condition::new(Test::NotLess, length, self.graph.int(0));
        self.guard(condition, ExitReason::Rare)?;
        let length = self.checked(condition);
        Ok(self.allocate(Op::NewArray(class), &[length]))
    }

    /// An array of these values, for a helper. Until that is called nothing has it, so an exit may repeat the stores.
    pub(super) fn array_of(&mut self, element: BasicType, values: &[Value]) -> Built<Value> {
        let length = self.graph.int(values.len() as i32);
        let array = self.new_array(Class::array_of(element), length)?;
        for (index, &value) in (0..).zip(values) {
            let index = self.graph.int(index);
            self.effect(Op::StoreElement(element, 0), Type::Void, &[array, index, value]);
        }
        Ok(array)
    }

    pub(super) fn register_finalizer(&mut self, object: Value) -> Built {
        let class = self.class_of(object);
        let has_finalizer = self.pure(Op::HasFinalizer, Type::Int, &[class]);
        let condition = !self.is_zero(has_finalizer);
        let register = |builder: &mut Self| {
            builder.call_helper(Helper::RegisterFinalizer, Type::Void, &[object])?;
            Ok(None)
        };
        self.either(condition, 0.001, register, |_| Ok(None))?;
        Ok(())
    }

    /// The object is not null.
    pub(super) fn class_of(&mut self, object: Value) -> Value {
        self.pure(Op::ClassOf, Type::Class, &[object])
    }

    /// The class of an object that is not null, and that verification has found within the bound.
    pub(super) fn class_within(&mut self, object: Value, bound: Bound) -> Value {
        let object = self.meeting(object, Stamp::object(bound));
        self.class_of(object)
    }

    /// The object is not null.
    pub(super) fn has_class(&mut self, object: Value, class: Class) -> Condition {
        Condition::new(Test::Equal, self.class_of(object), self.graph.class_id(class))
    }

    /// 1 if the object is an instance of `class`, else 0.
    pub(super) fn instance_test(&mut self, object: Value, class: Class, on_null: OnNull) -> Value {
        let stamp = self.stamp(object);
        let bound = Bound::subtype(class);
        let on_null = if stamp.is_non_zero() { OnNull::Excluded } else { on_null };
        match (stamp.is_instance(bound), on_null) {
            (Answer::Always, OnNull::Fails) | (Answer::Never, OnNull::Passes) => {
                let is_null = self.is_zero(object);
                let Condition { test, args } = is_null.is(on_null == OnNull::Passes);
                self.pure(Op::Test(test), Type::Int, &args)
            }
            _ => self.pure(Op::InstanceOf(bound, on_null), Type::Int, &[object]),
        }
    }

    /// As `instance_test`, for the class with this id.
    pub(super) fn dynamic_instance_test(&mut self, object: Value, of: Value, on_null: OnNull) -> Built<Value> {
        let is_null = self.is_zero(object);
        let for_null = self.graph.int((on_null == OnNull::Passes).into());
        let test = |builder: &mut Self| {
            let class = builder.class_of(object);
            Ok(Some(builder.pure(Op::IsSubtype, Type::Int, &[class, of])))
        };
        Ok(self.either(is_null, 0.1, |_| Ok(Some(for_null)), test)?.unwrap_or(for_null))
    }

    /// Narrows the object to what a cast has seen, and gives the class named; none if it has only ever seen null.
    fn follow_cast_profile(&mut self, object: Value) -> Built<Option<Class>> {
        let position = self.position();
        let is_null = self.is_zero(object);
        let Some(class) = self.vm.linked_class(position) else {
            self.guard(is_null, ExitReason::Unlinked)?;
            return Ok(None);
        };
        if self.stamp(object).is_instance(Bound::subtype(class)) != Answer::Unknown {
            return Ok(Some(class));
        }
        if !position.cast_saw_null() && self.may_speculate(ExitReason::NullInCast) {
            self.guard(!is_null, ExitReason::NullInCast)?;
        }
        let stamp = self.stamp(object);
        if let Some(seen) = self.vm.seen_in_cast(position)
            && stamp.is_non_zero()
            && stamp.is_instance(Bound::subtype(seen)) == Answer::Unknown
            && !seen.component().is_some_and(Class::is_primitive)
            && self.may_speculate(ExitReason::OtherClassInCast)
        {
            let condition = self.has_class(object, seen);
            self.guard(condition, ExitReason::OtherClassInCast)?;
        }
        Ok(Some(class))
    }

    pub(super) fn check_cast(&mut self, object: Value) -> Built {
        let Some(class) = self.follow_cast_profile(object)? else { return Ok(()) };
        let passes = self.instance_test(object, class, OnNull::Passes);
        let condition = !self.is_zero(passes);
        let id = self.graph.class_id(class);
        self.check(condition, ExitReason::FailedCast, Helper::ThrowClassCast, &[object, id])
    }

    pub(super) fn instance_of(&mut self, object: Value) -> Built<Value> {
        Ok(match self.follow_cast_profile(object)? {
            Some(class) => self.instance_test(object, class, OnNull::Fails),
            None => self.graph.int(0),
        })
    }
}
