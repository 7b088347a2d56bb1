//! Code and side tables that report on play: error messages, the lines of a replay, coverage probes, and the variables
//! that are in scope at each roll and choice.

use indexmap::IndexMap;

use super::Lowering;
use crate::language::program::{MadeBy, SETUP};
use crate::language::tree::{Expr, ExprKind, NodeId};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Instruction, Probe, Purpose, Register, Template, Variable};

/// An error message shows no more variables than this.
const MOST_SHOWN: usize = 6;

/// A value that an error message shows, under the name that it has in the rules.
pub struct Shown {
    pub name: String,
    pub register: Register,
    pub type_id: TypeId,
}

impl Lowering<'_> {
    /// Records the variables that are in scope at a node, for the next instruction. Only solvers and players need them.
    pub(super) fn record_scope(&mut self, node: NodeId) {
        if self.purpose != Purpose::Solve && !self.inputs.need_a_player() {
            return;
        }
        let in_scope = self.routine().locals.iter().enumerate().filter(|(_, local)| local.scope.contains(&node));
        let variables = in_scope.map(|(slot, local)| Variable {
            name: local.name.text.clone(),
            register: self.locals[slot],
            type_id: self.instance.locals[slot],
            is_hidden: self.instance.is_hidden[slot] || !self.instance.privacy.shows(node, slot),
            is_a_copy: local.made_by == MadeBy::ShownRoll,
        });
        self.code.scopes.insert(self.here(), variables.collect());
        if self.instance.routine == SETUP {
            let begun = self.instance.body.statements.partition_point(|assignment| assignment.id <= node);
            self.code.globals_set.insert(self.here(), begun.saturating_sub(1));
        }
    }

    pub(super) fn template(&mut self, pieces: Vec<String>, values: Vec<(Register, TypeId)>) -> u32 {
        self.code.templates.push(Template { pieces, values });
        self.code.templates.len() as u32 - 1
    }

    /// An expression whose value is in this register.
    pub(super) fn shown(&self, expr: &Expr, register: Register) -> Shown {
        Shown { name: self.program.sources.quote(expr.span), register, type_id: expr.type_id }
    }

    /// Stops the run with a message such as "CAUSE, with a = 1 and b = 2".
    pub(super) fn fail_showing(&mut self, cause: &str, values: Vec<Shown>) {
        let mut pieces = Vec::new();
        for (position, Shown { name, .. }) in values.iter().enumerate() {
            let before = match position {
                0 => &format!("{cause}, with "),
                _ if position + 1 == values.len() => " and ",
                _ => ", ",
            };
            let is_a_literal = name.starts_with('"') || name.parse::<i64>().is_ok();
            pieces.push(if is_a_literal { before.to_owned() } else { format!("{before}{name} = ") });
        }
        pieces.push(if values.is_empty() { cause.to_owned() } else { String::new() });
        let template = self.template(pieces, values.iter().map(|it| (it.register, it.type_id)).collect());
        self.emit(Instruction::Fail(template));
    }

    /// Stops the run with a message that shows the variables and parameters which these expressions read.
    pub(super) fn fail(&mut self, cause: &str, about: &[&Expr]) {
        let mut by_name = IndexMap::new();
        for (whole, expr) in about.iter().flat_map(|whole| whole.walk().map(move |expr| (whole, expr))) {
            let is_declared_within =
                expr.as_local().is_some_and(|slot| self.routine().locals[slot].scope.start >= whole.id);
            let register = if let ExprKind::Parameter { index, holds_dice: false } = expr.kind {
                Some(self.code.parameters[index].0)
            } else {
                self.variable(expr).filter(|_| !is_declared_within)
            };
            by_name.extend(register.map(|register| self.shown(expr, register)).map(|it| (it.name.clone(), it)));
        }
        self.fail_showing(cause, by_name.into_values().take(MOST_SHOWN).collect());
    }

    /// In a replay, prints these words and then a value.
    pub(super) fn narrate(&mut self, words: impl FnOnce(&Self) -> String, value: Register, type_id: TypeId) {
        if self.purpose == Purpose::Narrate {
            let template = self.template(vec![words(self), String::new()], vec![(value, type_id)]);
            self.emit(Instruction::SayDetail(template));
        }
    }

    pub(super) fn probe(&mut self, probe: Probe, value: Option<Register>) {
        if self.purpose == Purpose::Annotate {
            let (number, value) = (self.probes.insert_full(probe).0 as u32, value.unwrap_or_else(|| self.constant(0)));
            self.emit(Instruction::Probe(number, value));
        }
    }

    /// Reports the difference between the two numbers of a comparison.
    pub(super) fn probe_margin(&mut self, probe: Probe, left: Register, right: Register) {
        if self.purpose == Purpose::Margins {
            let (number, margin) = (self.probes.insert_full(probe).0 as u32, self.temporary(Type::Number));
            self.emit(Instruction::Subtract(margin, left, right));
            self.emit(Instruction::Probe(number, margin));
        }
    }

    /// Counts a use of this value, if it is a table's row.
    pub(super) fn probe_row(&mut self, kind: Type, value: Register) {
        if let Type::Row(table) = kind {
            self.probe(Probe::Row(table), Some(value));
        }
    }
}
