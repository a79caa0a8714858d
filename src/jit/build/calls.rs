//! Finding a call's target, and inlining it.

use super::facts::Info;
use super::flow::Flow;
use super::{Builder, Built, Stop, refusal};
use crate::jit::conditions::{Fact, Origin, Recorder};
use crate::jit::ir::*;
use rjit_runtime::classfile::{BasicType, descriptor};
use rjit_runtime::code::Pc;
use rjit_runtime::lifecycle::{boxing, method_handles, select};
use rjit_runtime::model::body::{CallSite, Dispatch};
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::event::{self, Inlining};
use rjit_runtime::model::layout::elements_start;
use rjit_runtime::model::{Body, Class, Method, MethodFlags, Offset, known};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

/// Sizes of callees, in instructions: inlined anywhere, at a site that runs, and at a hot one.
const TRIVIAL: usize = 8;
const SMALL: usize = 24;
const LARGE: usize = 150;
/// Nodes in the graph, past which only trivial and forced callees are inlined, and then none.
const BUDGET: usize = 1800;
const LIMIT: usize = 6000;
/// Bytes of machine code, past which a compiled callee is called instead.
const LARGE_CODE: usize = 5000;
const DEPTH: usize = 12;

type Returned = Built<Option<Value>>;

impl Builder<'_> {
    fn call_site(&self) -> &'static CallSite {
        self.scope().body.call_site(self.scope().pc)
    }

    pub(super) fn invoke(&mut self, mut arguments: Vec<Value>) -> Returned {
        let site = self.call_site();
        let linkage = site.linkage().ok_or_else(|| self.exit(Reason::Unlinked))?;
        let (body, pc) = (self.scope().body, self.scope().pc);
        self.record.linked_call(body, pc, linkage);
        let pool = &body.definition.file.pool;
        let result = pool.member(site.index).map_or(linkage.method.result, |member| {
            BasicType::from_descriptor(descriptor::result(member.descriptor)[0])
        });
        match linkage.dispatch {
            Dispatch::Static => {
                self.check_initialised(linkage.method.class)?;
                self.call(linkage.method, &arguments, 1.0)
            }
            Dispatch::Direct | Dispatch::Virtual | Dispatch::Interface => {
                self.call_on_receiver(linkage.method, linkage.dispatch, linkage.interface, &arguments)
            }
            Dispatch::Adapter => {
                let origin = |names: &mut Recorder| Origin::Appendix(names.body(body), pc);
                arguments.extend(linkage.appendix.map(|root| self.object_constant(self.t.root(root), origin)));
                self.call(linkage.method, &arguments, 1.0)
            }
            Dispatch::InvokeBasic => {
                self.check_not_null(arguments[0])?;
                if let Some(target) = self.as_object(arguments[0]).and_then(method_handles::basic_target) {
                    let handle = self.name_of(arguments[0]);
                    self.record.note(|names| Fact::BasicTarget(handle, names.method(target)));
                    return self.call(target, &arguments, 1.0);
                }
                let form = self.load_raw_field(arguments[0], BasicType::Reference, method_handles::form_offset());
                let member = self.load_raw_field(form, BasicType::Reference, method_handles::entry_offset());
                let target = self.load_raw_field(member, BasicType::Int, method_handles::target_offset());
                self.call_indirectly(target, result, &arguments)
            }
            Dispatch::LinkToStatic | Dispatch::LinkToSpecial | Dispatch::LinkToVirtual | Dispatch::LinkToInterface => {
                let member = arguments.pop().ok_or(Stop::Refused("it links to no member"))?;
                let (target, name) = (self.as_object(member).and_then(method_handles::target), self.name_of(member));
                target.inspect(|target| self.record.note(|names| Fact::MemberTarget(name, names.method(target))));
                match (target, linkage.dispatch) {
                    (Some(target), Dispatch::LinkToStatic) => self.call(target, &arguments, 1.0),
                    (Some(target), Dispatch::LinkToSpecial) => {
                        self.call_on_receiver(target, Dispatch::Direct, None, &arguments)
                    }
                    (Some(target), _) => self.call_on_receiver(target, Dispatch::Virtual, None, &arguments),
                    (None, dispatch) => {
                        self.check_not_null(member)?;
                        let mut target = self.load_raw_field(member, BasicType::Int, method_handles::target_offset());
                        if dispatch != Dispatch::LinkToStatic {
                            self.check_not_null(arguments[0])?;
                        }
                        if matches!(dispatch, Dispatch::LinkToVirtual | Dispatch::LinkToInterface) {
                            let args = [self.class_of(arguments[0]), target];
                            target = self.pure(Op::CallRoutine(&crate::jit::helpers::SELECT), Type::Int, &args);
                            let condition = !self.is_zero(target);
                            self.guard(condition, Reason::Rare)?;
                        }
                        self.call_indirectly(target, result, &arguments)
                    }
                }
            }
            Dispatch::LinkToNative => self.call_foreign(&arguments, result),
            Dispatch::Unlinked => Err(self.exit(Reason::Rare)),
        }
    }

    /// The helper takes the entry point, the primitives in one array and the references in another.
    fn call_foreign(&mut self, arguments: &[Value], result: BasicType) -> Returned {
        let (&entry_point, arguments) = arguments.split_last().ok_or(Stop::Refused("it links to no function"))?;
        let has_references = arguments.iter().any(|&argument| self.graph[argument].ty == Type::Ref);
        let count = self.graph.int(arguments.len() as i32);
        let words = self.new_array(known::array_class(BasicType::Long), count)?;
        let objects =
            if has_references { self.new_array(known::classes().object_array, count)? } else { self.graph.null() };
        for (index, &argument) in arguments.iter().enumerate() {
            let (at, offset) = (self.graph.int(index as i32), elements_start(BasicType::Long) + 8 * index as u32);
            let store = |ty| Op::Store(Place { ty, offset: Offset(offset) }, Order::Plain);
            match self.graph[argument].ty {
                Type::Ref => {
                    self.effect(Op::StoreElement(BasicType::Reference), Type::Void, &[objects, at, argument], None)
                }
                Type::Int => self.effect(store(BasicType::Int), Type::Void, &[words, argument], None),
                Type::Float => self.effect(store(BasicType::Float), Type::Void, &[words, argument], None),
                Type::Double => self.effect(store(BasicType::Double), Type::Void, &[words, argument], None),
                _ => self.effect(store(BasicType::Long), Type::Void, &[words, argument], None),
            };
        }
        let call = self.call_helper(&crate::jit::helpers::DOWNCALL, result.into(), &[entry_point, words, objects])?;
        Ok((result != BasicType::Void).then_some(call))
    }

    pub(super) fn load_raw_field(&mut self, object: Value, ty: BasicType, offset: Offset) -> Value {
        self.load(Op::Load(Place { ty, offset }, Order::Plain), ty.into(), &[object])
    }

    fn call_indirectly(&mut self, target: Value, result: BasicType, arguments: &[Value]) -> Returned {
        let call = self.call_node(Op::Call, result.into(), &[&[target], arguments].concat())?;
        Ok((result != BasicType::Void).then_some(call))
    }

    fn call_on_receiver(
        &mut self,
        method: &'static Method,
        dispatch: Dispatch,
        interface: Option<&'static Class>,
        arguments: &[Value],
    ) -> Returned {
        let receiver = arguments[0];
        self.check_not_null(receiver)?;
        if dispatch == Dispatch::Direct || method.is_statically_bound() {
            self.check_implements(receiver, interface)?;
            return self.call(method, arguments, 1.0);
        }
        let info = self.info(receiver);
        let selected = |class: &'static Class| {
            select::try_select(class, method).ok().filter(|_| interface.is_none_or(|of| class.is_subtype_of(of)))
        };
        if let Some(class) = info.class.filter(|_| info.exact) {
            return selected(class)
                .ok_or_else(|| self.exit(Reason::Rare))
                .and_then(|target| self.call(target, arguments, 1.0));
        }
        if let Some(target) = self.only_target(method, info).filter(|_| interface.is_none()) {
            return self.call(target, arguments, 1.0);
        }
        let (site, possible) =
            (self.call_site(), |class: &Class| info.class.is_none_or(|known| class.is_subtype_of(known)));
        let linked_here = site.method.load(Relaxed) == method.id();
        let mut seen: Vec<_> =
            site.seen_receivers().filter(|(class, _, count)| linked_here && *count > 0 && possible(class)).collect();
        seen.sort_by_key(|(.., count)| std::cmp::Reverse(*count));
        let others = site.count.load(Relaxed) as f32;
        let closed = !seen.is_empty() && others == 0.0 && self.may_speculate(Reason::OtherReceiver);
        let total = seen.iter().map(|(.., count)| *count as f32).sum::<f32>() + others;
        let cases = seen.iter().map(|&(class, target, count)| (class, target, count as f32 / total));
        let cases: Vec<_> = cases.filter(|(.., share)| closed || *share > 0.35).collect();
        self.call_by_class(&cases, closed, (method, interface), arguments, 1.0)
    }

    /// Tests for each class in turn. If `closed`, the receiver is taken to have one of them.
    fn call_by_class(
        &mut self,
        cases: &[(&'static Class, &'static Method, f32)],
        closed: bool,
        resolved: (&'static Method, Option<&'static Class>),
        arguments: &[Value],
        left: f32,
    ) -> Returned {
        let Some((&(class, target, share), rest)) = cases.split_first() else {
            return self.call_by_table(resolved.0, resolved.1, arguments);
        };
        let condition = self.has_class(arguments[0], class);
        if closed && rest.is_empty() {
            self.guard(condition, Reason::OtherReceiver)?;
            return self.call(target, arguments, share);
        }
        let others = |builder: &mut Self| builder.call_by_class(rest, closed, resolved, arguments, left - share);
        self.either(condition, (share / left).min(0.99), |builder| builder.call(target, arguments, share), others)
    }

    /// The one method that the loaded classes can select.
    fn only_target(&mut self, method: &'static Method, receiver: Info) -> Option<&'static Method> {
        let class = receiver.class.filter(|class| !class.is_interface() && class.is_subtype_of(method.class));
        let class = class.or(Some(method.class).filter(|class| !class.is_interface()))?;
        let inherited =
            select::try_select(class, method).ok().filter(|_| method.vtable_index != Method::NO_VTABLE_INDEX);
        let (target, assumption) = match inherited {
            Some(target) if target.is_statically_bound() => return Some(target),
            Some(target) if !target.overridden.load(Relaxed) => (target, Assumption::NoOverride(target)),
            _ => {
                let concrete = class.sole_concrete_subtype()?;
                self.keep(concrete);
                (select::try_select(concrete, method).ok()?, Assumption::SoleConcrete { of: class, concrete })
            }
        };
        self.keep(class);
        self.assume(assumption);
        Some(target)
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        if !self.dependencies.assumptions.contains(&assumption) {
            self.dependencies.assumptions.push(assumption);
            self.record.assumed(assumption);
        }
    }

    fn check_implements(&mut self, receiver: Value, interface: Option<&'static Class>) -> Built {
        let Some(interface) = interface else { return Ok(()) };
        let answer = self.instance_test(receiver, interface, false);
        let condition = !self.is_zero(answer);
        self.guard(condition, Reason::Rare)
    }

    fn call_by_table(
        &mut self,
        method: &'static Method,
        interface: Option<&'static Class>,
        arguments: &[Value],
    ) -> Returned {
        self.check_implements(arguments[0], interface)?;
        self.keep(method.class);
        let class = self.class_of(arguments[0]);
        let target = if method.vtable_index == Method::NO_VTABLE_INDEX {
            let target = self.pure(Op::Selected(method), Type::Int, &[class]);
            let condition = !self.is_zero(target);
            self.guard(condition, Reason::Rare).map(|()| target)?
        } else {
            self.metadata(class, BasicType::Int, Class::VTABLE_OFFSET + 4 * method.vtable_index as usize)
        };
        let result = self.call_indirectly(target, method.result, arguments)?;
        Ok(result.inspect(|&value| self.declare_result(method, value)))
    }

    fn declare_result(&mut self, method: &'static Method, value: Value) {
        if method.result == BasicType::Reference {
            let info =
                self.trust(method.class, Info::of_descriptor(method.class, descriptor::result(method.descriptor())));
            self.facts.declare(value, info);
        }
    }

    /// Runs exactly `method`, which takes this `share` of the site's calls.
    pub(super) fn call(&mut self, method: &'static Method, arguments: &[Value], share: f32) -> Returned {
        if let Some(result) = self.intrinsic(method, arguments)? {
            return Ok(result);
        }
        let scope = self.scope();
        let runs = scope.body.calls.load(Relaxed).max(1) as f32;
        let weight = (scope.weight * share * (self.call_site().total_count() as f32 + 1.0) / runs).min(4.0);
        let choice = method.body().ok_or(if method.is_native() { "native" } else { "never run" }).and_then(|body| {
            self.check_inlining(body, weight)?;
            Ok((body, self.flow(body)?))
        });
        let (depth, refusal) = (self.scopes.len() - 1, choice.as_ref().err().copied());
        self.dependencies.inlining.extend(event::listening().then_some(Inlining { depth, method, refusal }));
        match choice {
            Ok((body, flow)) => self.inline(body, flow, arguments, weight),
            Err(_) => self.call_out(method, arguments),
        }
        .inspect(|&result| result.into_iter().for_each(|wrapper| self.note_boxing(method, arguments, wrapper)))
    }

    /// Unboxing what has just been boxed needs no load, wherever the wrapper came from.
    fn note_boxing(&mut self, method: &Method, arguments: &[Value], wrapper: Value) {
        if let (b"valueOf", &[value], Some(ty @ (BasicType::Int | BasicType::Long))) =
            (method.name(), arguments, boxing::wrapped_type(method.class))
            && self.graph[value].ty == ty.into()
        {
            self.facts.declare(wrapper, Info::exactly(method.class));
            self.facts.share(
                self.path.block,
                Op::Load(Place { ty, offset: boxing::VALUE }, Order::Immutable),
                &[wrapper],
                value,
            );
        }
    }

    pub(super) fn call_out(&mut self, method: &'static Method, arguments: &[Value]) -> Returned {
        self.keep(method.class);
        let target = self.graph.floating(Op::MethodId(method), Type::Int);
        Ok(self.call_indirectly(target, method.result, arguments)?.inspect(|&value| self.declare_result(method, value)))
    }

    fn flow(&mut self, body: &'static Body) -> Result<Rc<Flow>, &'static str> {
        let flow = self.flows.get(body).cloned().unwrap_or_else(|| self.new_flow(body, Pc(0)));
        self.flows.insert(body, flow.clone());
        refusal(body, &flow).map_or(Ok(flow), Err)
    }

    fn check_inlining(&self, body: &'static Body, weight: f32) -> Result<(), &'static str> {
        const NEVER: u8 =
            MethodFlags::DONT_INLINE | MethodFlags::RESERVED_STACK_ACCESS | MethodFlags::CHANGES_CURRENT_THREAD;
        let (method, size, nodes) = (body.method, body.ops.len(), self.graph.nodes.len());
        let is_forced = |method: &Method| method.flags().has(MethodFlags::FORCE_INLINE);
        let repeats = self.scopes.iter().filter(|scope| scope.body == body).count();
        let depth = self.scopes.iter().filter(|scope| !is_forced(scope.body.method)).count();
        let makes_exception = method.is_constructor() && method.class.is_subtype_of(known::classes().throwable);
        let is_large = method.compiled().is_some_and(|code| code.range.len() > LARGE_CODE);
        let (largest, reason) = match () {
            _ if method.flags().has(NEVER) => (0, "its annotation forbids it"),
            _ if nodes > LIMIT || self.scopes.len() > 8 * DEPTH => (0, "the caller is at its limit"),
            _ if is_forced(method) && (repeats == 0 || method.flags().has(MethodFlags::COMPILED_LAMBDA_FORM)) => {
                return Ok(());
            }
            _ if repeats > 1 => (if repeats == 2 && nodes < BUDGET / 8 { SMALL } else { 0 }, "recursive"),
            _ if makes_exception => (0, "it makes an exception"),
            _ if depth > DEPTH => (if depth > 2 * DEPTH { 0 } else { TRIVIAL }, "too deep"),
            _ if nodes > BUDGET => (TRIVIAL, "the caller's budget is spent"),
            _ if weight < 0.01 => (TRIVIAL, "rarely called here"),
            _ if is_large => (SMALL, "its own code is large"),
            _ if weight < 0.2 => (SMALL, "too large for a call that is not hot"),
            _ => (LARGE, "too large"),
        };
        if size <= largest { Ok(()) } else { Err(reason) }
    }

    fn inline(&mut self, body: &'static Body, flow: Rc<Flow>, arguments: &[Value], weight: f32) -> Returned {
        let (caller, frequency) = (self.state_during(self.scopes.len() - 1), self.frequency());
        let mut registers = vec![None; usize::from(body.registers) + 1];
        for ((register, &argument), info) in registers.iter_mut().zip(arguments).zip(Info::of_arguments(body.method)) {
            *register = Some(argument);
            // Arguments that a method handle passes have lost their types on the way.
            if self.graph[argument].ty == Type::Ref && self.info(argument).class.is_none() && info.declared.is_some() {
                self.facts.declare(argument, Info { declared: info.declared, ..Info::default() });
            }
        }
        self.scope_mut().suspended = std::mem::replace(&mut self.path.registers, registers);
        self.push_scope(body, flow, Some(caller), weight);
        self.run_scope()?;
        let returns =
            self.scopes.pop().map(|scope| scope.returns).filter(|returns| !returns.is_empty()).ok_or(Stop::Ended)?;
        self.merge(returns, |_| true);
        // Loops in the callee end, whatever their estimates add up to.
        self.graph[self.path.block].frequency = frequency;
        let suspended = std::mem::take(&mut self.scope_mut().suspended);
        Ok(std::mem::replace(&mut self.path.registers, suspended)[0])
    }
}
