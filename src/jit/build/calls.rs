//! Finding a call's target.

use super::builder::{Builder, Built, Returned, Stop};
use super::profile::Receivers;
use super::refusal::Refusal;
use crate::jit::ir::*;
use crate::jit::vm::surveys::Site;
use crate::jit::vm::{Class, Dispatch, ExitReason, Method};
use rjit_runtime::classfile::{BasicType, descriptor};
use rjit_runtime::code::{BinaryOp, Conversion, Pc};
use rjit_runtime::library::{lambda_form, method_handle};

/// A receiver that takes less of the calls is not tested for, unless there are no others.
const COMMON: f32 = 0.35;
/// The same by a survey, which has counted more than the first two classes.
const COMMON_IN_SURVEY: f32 = 0.12;

/// What a call on a receiver has resolved to.
#[derive(Clone, Copy)]
struct Resolved {
    method: Method,
    /// A type that the receiver must have, and that verification does not vouch for.
    interface: Option<Class>,
}

/// A class of receiver, its method, and its share of the calls.
#[derive(Clone, Copy)]
struct Case {
    class: Class,
    target: Method,
    share: f32,
}

/// What becomes of receivers that fit no case.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Exit,
    Dispatch(Search),
}

impl Builder<'_, '_> {
    pub(super) fn invoke(&mut self, mut arguments: Vec<Value>) -> Returned {
        let Some(call) = self.vm.linked_call(self.position()) else { return Err(self.exit(ExitReason::Unlinked)) };
        let resolved = Resolved { method: call.method, interface: call.interface };
        self.count(Site::Call(self.scope().pc));
        match call.dispatch {
            Dispatch::Static => {
                self.check_initialised(call.method.holder())?;
                self.call(call.method, &arguments, 1.0)
            }
            Dispatch::Direct => self.call_directly(resolved, &arguments),
            Dispatch::Virtual | Dispatch::Interface => self.call_virtually(resolved, &arguments),
            Dispatch::Adapter => {
                if let Some(appendix) = call.appendix {
                    arguments.push(self.known_value(appendix, Type::Ref));
                }
                self.call(call.method, &arguments, 1.0)
            }
            Dispatch::InvokeBasic => self.invoke_basic(&arguments, call.result),
            Dispatch::LinkToStatic | Dispatch::LinkToSpecial | Dispatch::LinkToVirtual | Dispatch::LinkToInterface => {
                let member = arguments.pop().ok_or(Stop::Refused(Refusal::NoMember))?;
                self.link_to(call.dispatch, member, &arguments, call.result)
            }
            Dispatch::LinkToNative => self.call_foreign(&arguments, call.result),
            Dispatch::Unlinked => Err(self.exit(ExitReason::Rare)),
        }
    }

    fn invoke_basic(&mut self, arguments: &[Value], result: BasicType) -> Returned {
        self.check_not_null(arguments[0])?;
        if let Some(target) = self.as_constant(arguments[0]).and_then(|handle| self.vm.basic_target(handle)) {
            return self.call(target, arguments, 1.0);
        }
        let mut member = arguments[0];
        // A handle's form is prepared before the handle is published, so neither field is null.
        for known in [&method_handle::FORM, &lambda_form::VM_ENTRY] {
            let Some(field) = self.vm.library_field(known) else { return Err(self.exit(ExitReason::Unlinked)) };
            member = self.get_field(field, member);
            self.vouch(member, Stamp::NON_ZERO);
        }
        let target = self.effect(Op::MemberTarget, Type::Method, &[member]);
        self.call_indirectly(Callee::Method, target, result, arguments)
    }

    fn link_to(&mut self, dispatch: Dispatch, member: Value, arguments: &[Value], result: BasicType) -> Returned {
        if let Some(method) = self.as_constant(member).and_then(|member| self.vm.member_target(member)) {
            let resolved = Resolved { method, interface: None };
            return match dispatch {
                Dispatch::LinkToStatic => self.call(method, arguments, 1.0),
                Dispatch::LinkToSpecial => self.call_directly(resolved, arguments),
                _ => self.call_virtually(resolved, arguments),
            };
        }
        self.check_not_null(member)?;
        let mut target = self.effect(Op::MemberTarget, Type::Method, &[member]);
        if dispatch != Dispatch::LinkToStatic {
            self.check_not_null(arguments[0])?;
        }
        if matches!(dispatch, Dispatch::LinkToVirtual | Dispatch::LinkToInterface) {
            let class = self.class_of(arguments[0]);
            target = self.pure(Op::CallRoutine(Routine::Select), Type::Method, &[class, target]);
            self.guard_non_zero(target, ExitReason::Rare)?;
        }
        let callee = if dispatch == Dispatch::LinkToSpecial { Callee::Constructor } else { Callee::Method };
        self.call_indirectly(callee, target, result, arguments)
    }

    /// The helper takes the entry point, the primitives in one array and the references in another.
    fn call_foreign(&mut self, arguments: &[Value], result: BasicType) -> Returned {
        let (&entry_point, arguments) = arguments.split_last().ok_or(Stop::Refused(Refusal::NoFunction))?;
        let null = self.graph.null();
        let bits: Vec<Value> = arguments.iter().map(|&argument| self.bits_of(argument)).collect();
        let references: Vec<Value> = arguments
            .iter()
            .map(|&argument| if self.graph[argument].ty == Type::Ref { argument } else { null })
            .collect();
        let words = self.array_of(BasicType::Long, &bits)?;
        let has_objects = references.iter().any(|&reference| reference != null);
        let objects = if has_objects { self.array_of(BasicType::Reference, &references)? } else { null };
        let call = self.call_helper(Helper::Downcall, result.into(), &[entry_point, words, objects])?;
        Ok((result != BasicType::Void).then_some(call))
    }

    /// A primitive as a register holds it, or 0 for a reference.
    fn bits_of(&mut self, value: Value) -> Value {
        let reinterpret = Op::Numeric(Numeric::Reinterpret);
        let int = match self.graph[value].ty {
            Type::Long => return value,
            Type::Double => return self.pure(reinterpret, Type::Long, &[value]),
            Type::Int => value,
            Type::Float => self.pure(reinterpret, Type::Int, &[value]),
            _ => return self.graph.long(0),
        };
        let args = [self.pure(Op::Convert(Conversion::I2L), Type::Long, &[int]), self.graph.long(u32::MAX.into())];
        self.pure(Op::Binary(BinaryOp::And), Type::Long, &args)
    }

    fn call_directly(&mut self, resolved: Resolved, arguments: &[Value]) -> Returned {
        self.check_not_null(arguments[0])?;
        self.check_implements(arguments[0], resolved.interface)?;
        self.call(resolved.method, arguments, 1.0)
    }

    fn call_virtually(&mut self, resolved: Resolved, arguments: &[Value]) -> Returned {
        let Resolved { method, interface } = resolved;
        if method.is_statically_bound() {
            return self.call_directly(resolved, arguments);
        }
        self.check_not_null(arguments[0])?;
        let stamp = self.stamp(arguments[0]);
        if let Some(class) = stamp.exact_class() {
            let fits = class.is_subtype_of(method.holder()) && interface.is_none_or(|of| class.is_subtype_of(of));
            let target = if fits { class.select(method) } else { None };
            let Some(target) = target else { return Err(self.exit(ExitReason::Rare)) };
            return self.call(target, arguments, 1.0);
        }
        // Verification vouches for the class that declares the method, if nothing better is known.
        let is_class_with_method = |class: &Class| !class.is_interface() && class.is_subtype_of(method.holder());
        let class = stamp.class().into_iter().chain([method.holder()]).find(is_class_with_method);
        if let Some(target) = class.filter(|_| interface.is_none()).and_then(|class| self.vm.only_target(class, method))
        {
            return self.call(target, arguments, 1.0);
        }
        self.count_receiver(arguments[0]);
        let Receivers { mut seen, unnamed, are_all, are_surveyed } = self.receivers(method, interface);
        let common = if are_surveyed { COMMON_IN_SURVEY } else { COMMON };
        seen.retain(|receiver| stamp.bound.is_none_or(|bound| bound.admits(receiver.class)));
        let is_closed = !seen.is_empty() && are_all && self.may_speculate(ExitReason::OtherReceiver);
        let total = seen.iter().map(|receiver| receiver.count as f32).sum::<f32>() + unnamed as f32;
        let cases = seen.iter().map(|it| Case { class: it.class, target: it.target, share: it.count as f32 / total });
        let cases: Vec<Case> = cases.filter(|case| is_closed || case.share > common).collect();
        // An inlined method shares its profile with all its callers, so this copy may well meet just one class. A miss costs a
        // little, until a survey finds out. Code that is entered at a loop is never surveyed.
        let is_last_word = self.scopes.len() == 1 || self.graph.entry.pc != Pc(0);
        let is_known_to_vary = are_surveyed || unnamed > 0 && is_last_word;
        let search = if is_known_to_vary { Search::Table } else { Search::InlineCache };
        let others = if is_closed { Others::Exit } else { Others::Dispatch(search) };
        self.call_by_class(&cases, others, resolved, arguments, 1.0)
    }

    /// Tests for each class in turn. `left` is the share of the calls that come this far.
    fn call_by_class(
        &mut self,
        cases: &[Case],
        others: Others,
        resolved: Resolved,
        arguments: &[Value],
        left: f32,
    ) -> Returned {
        let Some((&Case { class, target, share }, rest)) = cases.split_first() else {
            let search = if let Others::Dispatch(search) = others { search } else { Search::Table };
            return self.call_by_table(resolved, search, arguments);
        };
        let condition = self.has_class(arguments[0], class);
        if others == Others::Exit && rest.is_empty() {
            self.guard(condition, ExitReason::OtherReceiver)?;
            return self.call(target, arguments, share);
        }
        let otherwise = |builder: &mut Self| builder.call_by_class(rest, others, resolved, arguments, left - share);
        self.either(condition, (share / left).min(0.99), |builder| builder.call(target, arguments, share), otherwise)
    }

    fn check_implements(&mut self, receiver: Value, interface: Option<Class>) -> Built {
        let Some(interface) = interface else { return Ok(()) };
        let implements = self.instance_test(receiver, interface, OnNull::Fails);
        self.guard_non_zero(implements, ExitReason::Rare)
    }

    fn call_by_table(
        &mut self,
        Resolved { method, interface }: Resolved,
        search: Search,
        arguments: &[Value],
    ) -> Returned {
        self.check_implements(arguments[0], interface)?;
        let target = if method.is_in_vtable() {
            let class = self.class_within(arguments[0], Bound::Subtype(method.holder()));
            self.pure(Op::VtableEntry(method), Type::Method, &[class])
        } else {
            let class = self.class_of(arguments[0]);
            let target = self.pure(Op::Selected(method, search), Type::Method, &[class]);
            self.guard_non_zero(target, ExitReason::Rare)?;
            target
        };
        self.call_as(method, target, arguments)
    }

    /// Calls exactly `method`, without inlining it.
    pub(super) fn call_out(&mut self, method: Method, arguments: &[Value]) -> Returned {
        let target = self.graph.floating(Op::MethodId(method), Type::Method);
        self.call_as(method, target, arguments)
    }

    /// Calls a target that is `method`, or overrides it.
    fn call_as(&mut self, method: Method, target: Value, arguments: &[Value]) -> Returned {
        let callee = if method.is_constructor() { Callee::Constructor } else { Callee::Method };
        let result = self.call_indirectly(callee, target, method.result(), arguments)?;
        if let Some(result) = result.filter(|_| method.result() == BasicType::Reference) {
            let stamp = self.declared(result, method.holder(), descriptor::result(method.descriptor()));
            self.vouch(result, stamp);
        }
        Ok(result)
    }

    fn call_indirectly(&mut self, callee: Callee, target: Value, result: BasicType, arguments: &[Value]) -> Returned {
        let call =
            self.call_node(|unwind| Op::Call(callee, unwind), result.into(), &[&[target], arguments].concat())?;
        Ok((result != BasicType::Void).then_some(call))
    }
}
