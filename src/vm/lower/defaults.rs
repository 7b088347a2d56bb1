//! Fast paths for a choice that only the rules' default decides. They avoid building the list of legal options.

use super::conditions::is_compared_by_identity;
use super::seats::Chooser;
use super::{Label, Lowering};
use crate::language::builtins::{Builtin, Returns};
use crate::language::tree::{BuiltinCall, Choose, Comparison, Expr, ExprKind, Slot};
use crate::vm::bytecode::{Agent, Purpose};

impl Lowering<'_> {
    fn is_left_to_the_default(&self, choice: &Choose) -> bool {
        let is_fixed = self.inputs.player == Agent::Fixed && !self.inputs.need_a_player();
        is_fixed && choice.tactics.is_empty() && choice.opposed.is_none() && self.purpose != Purpose::Annotate
    }

    /// The default and its call, if it is like `least(foe.hp for foe in foes if foe.hp > 0)` and goes through exactly the
    /// legal options. Its value is then sure to be legal.
    pub(super) fn default_among_the_legal<'e>(&self, choice: &'e Choose) -> Option<(&'e Expr, &'e BuiltinCall)> {
        let (options, default) = (choice.options.as_ref()?, choice.default.as_ref()?);
        let call = default.call_to(&[Builtin::Least, Builtin::Most, Builtin::Min, Builtin::Max])?;
        let each = call.first().as_comprehension()?;
        let gives_an_item =
            call.signature.returns == Returns::KeyedItem || each.value.as_local() == Some(each.variable);
        let is_alike =
            |ours: &Expr, theirs: &Expr| are_alpha_equivalent(ours, theirs, [choice.variable, each.variable]);
        let has_the_same_test = match (&choice.legal, &each.test) {
            (Some(ours), Some(theirs)) => is_alike(ours, theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        let is_simple = self.is_in_a_register(options) && is_compared_by_identity(default.ty);
        (gives_an_item
            && is_simple
            && is_alike(options, &each.source)
            && has_the_same_test
            && self.is_left_to_the_default(choice))
        .then_some((default, call))
    }

    /// Jumps to `done` with the default, if that is legal. Without a default, it does so with the first legal option.
    /// Otherwise it falls through to the general code, so the options must be safe to evaluate twice.
    pub(super) fn try_the_default(&mut self, choice: &Choose, chooser: Option<Chooser>, done: Label) {
        let (option, chosen) = (self.type_of_local(choice.variable), self.locals[choice.variable]);
        let is_an_option = |default: &Expr| default.ty == option || (option.is_whole() && default.ty.is_whole());
        let can_be_tried = choice.default.as_ref().map_or(choice.options.is_some(), is_an_option);
        // `.at` reports the row that it finds to a replay.
        let is_repeatable =
            |it: &Expr| it.is_repeatable() && it.as_call().is_none() && it.call_to(&[Builtin::At]).is_none();
        let are_repeatable = choice.options.iter().flat_map(Expr::walk).all(is_repeatable);
        if !(self.is_left_to_the_default(choice) && can_be_tried && is_compared_by_identity(option) && are_repeatable) {
            return;
        }
        let (is_legal, is_not) = (self.label(), self.label());
        let jump_if_legal = |this: &mut Self| match &choice.legal {
            Some(test) => this.jump_if(test, true, is_legal),
            None => this.jump(is_legal),
        };
        self.scoped(|this| {
            let Some(default) = &choice.default else {
                return choice.options.iter().for_each(|options| {
                    this.for_each_item(options, &mut |this, item, _| {
                        this.set(chosen, item);
                        jump_if_legal(this);
                    })
                });
            };
            this.value_into(chosen, default);
            if let Some(options) = &choice.options {
                this.jump_if_in(chosen, options, false, is_not);
            } else {
                let [no, yes] = [0, 1].map(|truth| this.constant(truth));
                this.emit(Comparison::Less.jump(chosen, no, is_not));
                this.emit(Comparison::Greater.jump(chosen, yes, is_not));
            }
            jump_if_legal(this);
        });
        self.jump(is_not);
        self.place(is_legal);
        self.narrate_choice("Chooses", choice, chooser);
        self.jump(done);
        self.place(is_not);
        self.code.slow_paths.insert(self.here());
    }
}

/// Whether two expressions are the same, once the first of two variables is renamed to the second. It may miss some.
fn are_alpha_equivalent(ours: &Expr, theirs: &Expr, [from, to]: [Slot; 2]) -> bool {
    use ExprKind::*;
    let is_the_same_operation = |ours: &Expr, theirs: &Expr| match (&ours.kind, &theirs.kind) {
        (Literal(ours), Literal(theirs)) => ours == theirs,
        (Local(ours), Local(theirs)) => *theirs == if *ours == from { to } else { *ours },
        (Global(ours), Global(theirs)) | (Table(ours), Table(theirs)) => ours == theirs,
        (Parameter { index: ours, .. }, Parameter { index: theirs, .. }) => ours == theirs,
        (Call(ours), Call(theirs)) => ours.routine == theirs.routine,
        (Builtin(ours), Builtin(theirs)) => {
            ours.function == theirs.function && ours.column.is_none() && theirs.column.is_none()
        }
        (Field(ours), Field(theirs)) => ours.name.text == theirs.name.text,
        (Logic { operator: ours, .. }, Logic { operator: theirs, .. }) => ours == theirs,
        (Arithmetic { operator: ours, .. }, Arithmetic { operator: theirs, .. }) => ours == theirs,
        (Compare { comparison: ours, .. }, Compare { comparison: theirs, .. }) => ours == theirs,
        (Index { .. }, Index { .. }) | (Negate(_), Negate(_)) | (Not(_), Not(_)) => true,
        (In { .. }, In { .. }) | (Range { .. }, Range { .. }) | (List(_), List(_)) => true,
        _ => false,
    };
    let mut pairs = ours.walk().zip(theirs.walk());
    pairs.all(|(ours, theirs)| ours.operands().len() == theirs.operands().len() && is_the_same_operation(ours, theirs))
}
