//! Lowers the [`Preview`]s of a choice, which let an agent that learns use the game's own functions.
//!
//! If `choose box …` is followed by `score += points(box)`, a player can work out `points` for every legal box before
//! choosing. Only a call that the rules are sure to make next is previewed, so a preview meets no fault that choosing
//! that option would not.

use super::Lowering;
use super::choices::{LONGEST_QUOTED, Listed};
use crate::language::builtins::Builtin;
use crate::language::tree::{Choose, Comparison, Expr, ExprKind, Node, NodeId, Statement, StatementKind};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Preview, Purpose};

const MOST_PREVIEWS: usize = 4;

impl<'a> Lowering<'a> {
    pub(super) fn previews(&mut self, listed: Listed<'_>) -> Vec<Preview> {
        let is_wanted = matches!(self.purpose, Purpose::Play | Purpose::Margins) && self.inputs.have_a_learner();
        let calls = if is_wanted { self.calls_after(listed.id, listed.choice) } else { Vec::new() };
        calls.into_iter().take(MOST_PREVIEWS).map(|call| self.preview(listed, call)).collect()
    }

    /// Lists the call's value for each distinct option.
    fn preview(&mut self, listed: Listed<'_>, call: &Expr) -> Preview {
        let (values, list) = (self.scratch_list(Type::List(call.type_id)), listed.legal);
        self.scoped(|this| {
            let item = this.temporary(this.program.types.get(listed.option));
            let [place, position, first] = [(); 3].map(|()| this.temporary(Type::Number));
            let (top, next, one) = (this.label(), this.label(), this.constant(1));
            this.set_number(position, 0);
            this.emit(Instruction::ListStart { item, list, place, to: top.0 });
            this.place(top);
            if !listed.are_distinct() {
                this.emit(Instruction::Add(position, position, one));
                this.emit(Instruction::OnList(ListOperation::IndexOf, first, list, item));
                this.emit(Comparison::Less.jump(first, position, next));
            }
            this.set(listed.chosen, item);
            this.scoped(|this| {
                let item = this.value(call);
                this.emit(Instruction::Push { list: values, item });
            });
            this.place(next);
            this.emit(Instruction::ListNext { item, list, place, to: top.0 });
        });
        Preview { text: self.text_of(call), values, is_a_test: call.ty == Type::Truth }
    }

    fn text_of(&self, call: &Expr) -> String {
        self.program.sources.text(call.span).to_owned()
    }

    /// The calls to preview: those that come after the choice, before anything changes or may be skipped.
    fn calls_after(&self, id: NodeId, choice: &Choose) -> Vec<&'a Expr> {
        let (scope, mut calls) = (&self.routine().locals[choice.variable].scope, Vec::new());
        let later = self.instance.body.all_statements().skip_while(|it| it.id <= id);
        for statement in later.take_while(|it| scope.contains(&it.id)).filter(|it| !it.is_logging()) {
            let certain = if let StatementKind::Assign { .. } = statement.kind { 2 } else { 1 };
            let mut evaluated = Node::Statement(statement).operands().take(certain);
            let changes_nothing =
                statement.as_choice().is_none() && evaluated.all(|expr| self.find_calls(expr, choice, &mut calls));
            if !(changes_nothing && matches!(statement.kind, StatementKind::Let { .. })) {
                break;
            }
        }
        calls
    }

    /// Adds the calls that this expression is sure to make. Returns whether it leaves the game as it was.
    fn find_calls(&self, expr: &'a Expr, choice: &Choose, calls: &mut Vec<&'a Expr>) -> bool {
        if self.can_be_previewed(expr, choice) {
            let is_new = calls.iter().all(|it| self.text_of(it) != self.text_of(expr));
            calls.extend(is_new.then_some(expr));
            return true;
        }
        let is_lazy = matches!(expr.kind, ExprKind::Logic { .. } | ExprKind::Comprehension(_))
            || expr.call_to(&[Builtin::If]).is_some();
        let mut evaluated = expr.operands().into_iter().take(if is_lazy { 1 } else { usize::MAX });
        evaluated.all(|it| self.find_calls(it, choice, calls)) && !expr.walk().any(|it| self.changes_the_game(it))
    }

    fn changes_the_game(&self, expr: &Expr) -> bool {
        let effects = expr.as_call().map(|call| &self.program.instances[call.callee.instance].effects);
        Node::Expr(expr).mutated_list().is_some()
            || effects.is_some_and(|it| it.changes.or(it.chooses).is_some() || !it.changed_arguments.is_empty())
    }

    /// Whether this is a call that gives a number about the option, from what a player knows at the choice.
    fn can_be_previewed(&self, expr: &Expr, choice: &Choose) -> bool {
        let Some(call) = expr.as_call().filter(|it| !it.is_a_default) else { return false };
        let is_declared_since = |slot: usize| {
            slot != choice.variable && (choice.picked..=expr.id).contains(&self.routine().locals[slot].scope.start)
        };
        let is_known =
            |it: &Expr| self.means_the_same_in_a_tactic(it, choice) && !it.as_local().is_some_and(is_declared_since);
        let callees = expr.walk().filter_map(Expr::as_call).map(|it| it.callee.instance);
        let text = self.text_of(expr);
        expr.ty.is_whole()
            && expr.conversion.is_none()
            && call.arguments.iter().flat_map(Expr::walk).any(|it| it.as_local() == Some(choice.variable))
            && expr.walk().all(is_known)
            && text.len() <= LONGEST_QUOTED
            && !text.contains('\n')
            && !self.program.reach(callees).any(|(_, node)| node.as_statement().is_some_and(Statement::is_logging))
    }
}
