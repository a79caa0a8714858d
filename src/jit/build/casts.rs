//! What is known of a value on the path: making and finding its casts, and deciding conditions.

use super::builder::Builder;
use super::facts::FactKey;
use crate::jit::ir::*;
use crate::jit::vm::Class;

impl Builder<'_, '_> {
    /// A reference without its casts. The casts of numbers are only made for the operation that needs them.
    pub(super) fn plain(&self, value: Value) -> Value {
        if self.graph[value].ty == Type::Ref { self.graph.root(value) } else { value }
    }

    /// The sharpest cast of the value that exists in a block.
    pub(super) fn refined_in(&self, block: Block, value: Value) -> Value {
        if !matches!(self.graph[value].ty, Type::Ref | Type::Method) {
            return value;
        }
        self.facts.find(block, &FactKey::Cast(self.graph.root(value))).unwrap_or(value)
    }

    pub(super) fn refined(&self, value: Value) -> Value {
        self.refined_in(self.path.block, value)
    }

    pub(super) fn stamp(&self, value: Value) -> Stamp {
        self.graph[self.refined(value)].stamp
    }

    /// Of a cast and those below it, the first made that has the stamp. It depends on the fewest checks.
    pub(super) fn earliest(&self, cast: Value, stamp: Stamp) -> Option<Value> {
        let below = |&value: &Value| self.graph[value].op.is_cast().then(|| self.graph[value].args[0]);
        std::iter::successors(Some(cast), below).filter(|&value| self.graph[value].stamp.implies(stamp)).last()
    }

    /// The value as the operand of an instruction that needs this stamp.
    ///
    /// Verification has proved that the operands of an instruction have the classes that it needs, so a missing bound
    /// is vouched for. It proves nothing of null: if the caller has made no check, the graph does not verify.
    pub(super) fn meeting(&mut self, value: Value, need: Stamp) -> Value {
        if self.graph[value].stamp.implies(need) {
            return value;
        }
        match self.earliest(self.refined(value), need) {
            Some(cast) => cast,
            None => self.vouch(value, Stamp { bound: need.bound, ..Stamp::ANY }),
        }
    }

    /// From here on the value has the stamp, for a reason that the caller knows.
    pub(super) fn vouch(&mut self, value: Value, stamp: Stamp) -> Value {
        self.cast(value, stamp, None)
    }

    fn cast(&mut self, value: Value, stamp: Stamp, anchor: Option<Value>) -> Value {
        let latest = self.refined(value);
        let sharper = self.graph[latest].stamp.and(stamp);
        if self.graph[latest].stamp.implies(sharper) {
            return latest;
        }
        let ty = self.graph[value].ty;
        let cast = match anchor {
            Some(anchor) => self.append(Op::Cast, ty, &[latest, anchor]),
            None => self.append(Op::Vouched, ty, &[latest]),
        };
        self.graph[cast].stamp = sharper;
        if matches!(ty, Type::Ref | Type::Method) {
            self.facts.note(self.path.block, FactKey::Cast(self.graph.root(value)), cast);
        }
        cast
    }

    /// Notes that the condition holds from its anchor on, and casts the object that it tells about.
    pub(super) fn learn(&mut self, anchor: Value, condition: Condition) {
        self.facts.note(self.path.block, FactKey::Anchor(self.graph.key(condition)), anchor);
        if let Some(subject) = infer::subject(&self.graph, condition).filter(|&it| !self.graph.is_floating(it)) {
            self.cast(subject, infer::implied(&self.graph, condition, subject), Some(anchor));
        }
    }

    pub(super) fn anchor_of(&self, condition: Condition) -> Option<Value> {
        self.facts.find(self.path.block, &FactKey::Anchor(self.graph.key(condition)))
    }

    /// The number that a check has just passed, which is the condition's left side, with the stamp that it has shown.
    pub(super) fn checked(&mut self, condition: Condition) -> Value {
        let number = condition.args[0];
        self.cast(number, infer::implied(&self.graph, condition, number), self.anchor_of(condition))
    }

    /// Whether the condition holds here.
    pub(super) fn decide(&mut self, condition: Condition) -> Answer {
        if self.anchor_of(condition).is_some() {
            return Answer::Always;
        }
        if self.anchor_of(!condition).is_some() {
            return Answer::Never;
        }
        let sharpest = Condition { args: condition.args.map(|arg| self.refined(arg)), ..condition };
        let answer = fold::decide(&self.graph, sharpest);
        if answer != Answer::Unknown && !condition.args.iter().all(|&arg| self.graph.is_floating(arg)) {
            let Condition { test, args } = condition.is(answer == Answer::Always);
            self.believe(Belief::Passes(test), &args);
        }
        answer
    }

    /// Under `--check-beliefs`, has the code test this.
    pub(super) fn believe(&mut self, belief: Belief, args: &[Value]) {
        if self.graph.checks == Checks::Beliefs {
            self.pure(Op::Believe(belief), Type::Void, args);
        }
    }

    /// The stamp that a descriptor of `from` promises for a value.
    pub(super) fn declared(&mut self, value: Value, from: Class, descriptor: &[u8]) -> Stamp {
        let class = self.vm.declared_class(from, descriptor);
        if let Some(class) = class.filter(|class| class.is_array()) {
            self.facts.likely.insert(value, class);
        }
        Stamp::declared(class)
    }

    /// The class that an array probably has.
    pub(super) fn likely_class(&self, array: Value) -> Option<Class> {
        let known = self.stamp(array).class().filter(|class| class.is_array());
        let declared = self.facts.likely.get(&array).copied();
        declared.filter(|declared| known.is_none_or(|known| declared.is_subtype_of(known))).or(known)
    }
}
