//! Choices that the rules' default settles by itself. They seldom need a list of the legal options.

use super::expressions::is_equal_only_to_itself;
use super::{Label, Lowering};
use crate::language::tree::{Builtin, Comparison, Node, Op, Variable};
use crate::vm::bytecode::{Agent, Instruction, Purpose};

impl Lowering<'_> {
    fn is_left_to_the_default(&self, choice: &Node) -> bool {
        let has_tactics = self.instance.calls.range((choice.id, 0)..=(choice.id, usize::MAX)).next().is_some();
        let is_fixed = self.inputs.player == Agent::Fixed && !self.inputs.have_a_player();
        is_fixed && !has_tactics && choice.parts[3].given().is_none() && self.purpose != Purpose::Annotate
    }

    /// A default such as `least(foe.hp for foe in foes if foe.hp > 0)`, which goes through just the legal options.
    pub(super) fn default_among_the_legal<'n>(
        &self,
        node: &'n Node,
        variable: &Variable,
    ) -> Option<(&'n Node, Builtin)> {
        let [options, test, default, _] = &node.parts[..] else { return None };
        let (Op::Builtin(best), [Node { op: Op::Each(item), parts, .. }]) = (&default.op, &default.parts[..]) else {
            return None;
        };
        let is_alike = |ours: &Node, theirs: &Node| {
            let is_the_same = |(ours, theirs): (&Node, &Node)| match (&ours.op, &theirs.op) {
                (Op::Local(ours), Op::Local(theirs)) if *ours == variable.slot => *theirs == item.slot,
                (Op::Field(ours), Op::Field(theirs)) => ours.text == theirs.text,
                (ours, theirs) => ours == theirs,
            };
            ours.all().zip(theirs.all()).all(|pair| pair.0.parts.len() == pair.1.parts.len() && is_the_same(pair))
        };
        let gives_an_item = matches!(best, Builtin::Least | Builtin::Most)
            || (matches!(best, Builtin::Min | Builtin::Max) && parts[2].op == Op::Local(item.slot));
        let is_at_hand = self.is_at_hand(options) && is_equal_only_to_itself(self.kind(default));
        (gives_an_item
            && self.is_left_to_the_default(node)
            && is_at_hand
            && is_alike(options, &parts[0])
            && is_alike(test, &parts[1]))
        .then_some((default, *best))
    }

    /// Jumps to `done` with the default if that is legal or, if there is none, with the first option that is.
    pub(super) fn try_the_default(&mut self, node: &Node, variable: &Variable, done: Label) {
        let [options, test, default, _] = &node.parts[..] else { return };
        let (id, chosen) = (self.instance.locals[variable.slot], self.locals[variable.slot]);
        let option = self.program.types.get(id);
        let only_looks = |part: &Node| match part.op {
            Op::Routine(_)
            | Op::Make(_)
            | Op::Builtin(Builtin::Copy | Builtin::Chance | Builtin::Pick | Builtin::Roll) => false,
            Op::Builtin(method) if method.is_method() => false,
            _ => !self.program.is_dice(self.instance, part),
        };
        let is_an_option = |kind| kind == option || (option.is_whole() && self.kind(default).is_whole());
        let can_be_tried = default.given().map_or(options.given().is_some(), |it| is_an_option(self.kind(it)));
        if !(self.is_left_to_the_default(node)
            && can_be_tried
            && is_equal_only_to_itself(option)
            && options.all().all(only_looks))
        {
            return;
        }
        let (is_legal, is_not) = (self.label(), self.label());
        let passes_the_test = |this: &mut Self| match test.given() {
            Some(test) => this.branch(test, true, is_legal),
            None => this.emit(Instruction::Jump(is_legal.0)),
        };
        self.scoped(|this| match default.given() {
            None => this.each(options, None, &[], &mut |this, item, _| {
                this.set(chosen, item);
                passes_the_test(this);
            }),
            Some(default) => {
                this.value_into(chosen, default);
                if options.given().is_some() {
                    this.branch_if_in(chosen, options, false, is_not);
                } else {
                    let [no, yes] = [0, 1].map(|truth| this.constant(truth));
                    this.emit(Comparison::Less.jump(chosen, no, is_not));
                    this.emit(Comparison::Greater.jump(chosen, yes, is_not));
                }
                passes_the_test(this);
            }
        });
        self.emit(Instruction::Jump(is_not.0));
        self.place(is_legal);
        self.tell(|_| format!("Chooses {}: ", variable.name.text), chosen, id);
        self.emit(Instruction::Jump(done.0));
        self.place(is_not);
    }
}
