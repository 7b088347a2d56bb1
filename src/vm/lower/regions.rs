//! Finds regions that can be memoised: runs of statements that turn a few numbers and some dice into a few numbers. Each
//! gets a [`Tabulation`], so that play can draw its outputs from a table of their exact distribution.
//!
//! It grows each region greedily, a statement at a time, and keeps its read and write sets. Regions are found in the tree
//! and not in the bytecode, so a replay has the same ones as its trial.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Lowering, MOST_OF_EACH};
use crate::language::builtins::{Builtin, Effect, Parameter};
use crate::language::source::Span;
use crate::language::tree::{Expr, ExprKind, Node, Slot, Statement, StatementKind};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, Purpose, Register};
use crate::vm::tabulation::{MOST_INPUTS, Outputs, TableKey, Tabulation};

const MOST_STATEMENTS: usize = 16;
const MOST_OUTPUTS: usize = 8;
const MOST_CALL_DEPTH: usize = 3;

/// A summary of code whose only effect is to roll: it touches no outside list or record, logs nothing and chooses nothing.
#[derive(Clone, Default)]
pub struct Purity {
    /// The parameters that it reads.
    parameters: BTreeSet<usize>,
    /// The places that roll. One in a loop, or with many dice, counts as two.
    rolls: usize,
    call_depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(Slot),
    Global(usize),
}

/// What a region does with a variable from outside it.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Reads,
    /// It only adds or subtracts, first at this place. So the old value makes no difference, and is no input.
    Accumulates(Span),
    /// It always writes before it reads.
    Overwrites,
    ReadsAndWrites,
}

/// How often a node runs, each time that its region does.
#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Once,
    AtMostOnce,
    Repeatedly,
}

#[derive(Clone, Default)]
struct Region {
    purity: Purity,
    /// The variables that it declares.
    own: BTreeSet<Slot>,
    outer: IndexMap<Variable, Access>,
    /// Whether it has a `return`, which only a whole routine may.
    returns: bool,
}

impl Region {
    fn inputs(&self) -> impl Iterator<Item = Variable> {
        self.outer.iter().filter(|(_, it)| matches!(it, Access::Reads | Access::ReadsAndWrites)).map(|(name, _)| *name)
    }

    fn written(&self) -> impl Iterator<Item = Variable> {
        self.outer.iter().filter(|(_, it)| **it != Access::Reads).map(|(name, _)| *name)
    }

    fn record(&mut self, variable: Variable, access: Access) {
        let known = self.outer.entry(variable).or_insert(access);
        *known = match (*known, access) {
            (Access::Overwrites, _)
            | (Access::Reads, Access::Reads)
            | (Access::Accumulates(_), Access::Accumulates(_)) => *known,
            _ => Access::ReadsAndWrites,
        };
    }

    /// The variable that an expression names, if that is from outside the region.
    fn outer_variable(&self, expr: &Expr) -> Option<Variable> {
        let local = expr.as_local().filter(|slot| !self.own.contains(slot));
        local.map(Variable::Local).or(expr.as_global().map(Variable::Global))
    }
}

impl Lowering<'_> {
    pub(super) fn statements(&mut self, mut rest: &[Statement]) {
        while let Some(first) = rest.first() {
            if let Some((length, region, live_out)) = self.longest_region(rest) {
                self.region(&rest[..length], &region, &live_out);
                rest = &rest[length..];
            } else {
                self.statement(first);
                rest = &rest[1..];
            }
        }
    }

    fn may_tabulate(&self) -> bool {
        matches!(self.purpose, Purpose::Play | Purpose::Narrate | Purpose::Solve)
            && self.code.tabulations.len() < MOST_OF_EACH
    }

    /// Brackets some code as a tabulation. `lower` emits the code as it is written, and describes it.
    pub(super) fn tabulated(&mut self, lower: impl FnOnce(&mut Self) -> Tabulation) {
        if !self.may_tabulate() {
            return drop(lower(self));
        }
        let (start, past) = (self.here() as usize, self.label());
        self.emit(Instruction::Tabulation(0, past.0));
        // Its number is known only after those of the tabulations within it.
        let (tabulation, number) = (lower(self), self.code.tabulations.len() as u32);
        self.code.tabulations.push(tabulation);
        self.code.instructions[start] = Instruction::Tabulation(number, past.0);
        self.emit(Instruction::EndTabulation(number));
        self.place(past);
    }

    /// The summary of the current instance, if it touches no variable but its own.
    pub(super) fn purity(&self) -> Option<Purity> {
        let mut whole = Region { own: (0..self.routine().arguments).collect(), ..Region::default() };
        let mut statements = self.instance.body.statements.iter();
        statements.try_for_each(|it| self.include(&mut whole, Node::Statement(it), Runs::AtMostOnce))?;
        (whole.outer.is_empty() && whole.purity.call_depth < MOST_CALL_DEPTH).then_some(whole.purity)
    }

    /// The longest region worth tabulating that starts at the first of these statements: its length, itself, and those of
    /// its own variables that are live after it.
    fn longest_region(&self, statements: &[Statement]) -> Option<(usize, Region, Vec<Slot>)> {
        let (mut region, mut inputs_at_last_roll, mut longest) = (Region::default(), 0, None);
        for (length, statement) in (1..=MOST_STATEMENTS).zip(statements).filter(|_| self.may_tabulate()) {
            let rolls = region.purity.rolls;
            let is_pure =
                self.include(&mut region, Node::Statement(statement), Runs::Once).is_some() && !region.returns;
            let inputs = region.inputs().count();
            if !is_pure || region.purity.rolls == 0 || inputs > MOST_INPUTS {
                break;
            }
            // Each further input multiplies the number of tables, which is worth it only for further dice.
            if region.purity.rolls > rolls {
                inputs_at_last_roll = inputs;
            }
            let is_live = |&slot: &Slot| {
                let end = self.routine().locals[slot].scope.end;
                statements.get(length).is_some_and(|next| self.uses.is_live(slot, next.id..end))
            };
            let live_out: Vec<_> = region.own.iter().copied().filter(is_live).collect();
            let fits = live_out.len() + region.written().count() <= MOST_OUTPUTS
                && live_out.iter().all(|&slot| is_scalar(self.type_of_local(slot)));
            if fits && inputs == inputs_at_last_roll && region.purity.rolls > 1 && !is_one_roll(&statements[..length]) {
                longest = Some((length, region.clone(), live_out));
            }
        }
        longest
    }

    /// Adds a node, and all within it, to a region. `None` if a region cannot have it.
    fn include(&self, region: &mut Region, node: Node<'_>, runs: Runs) -> Option<()> {
        let within = if runs == Runs::Once { Runs::AtMostOnce } else { runs };
        if let Some((target, operator, value)) = node.as_statement().and_then(Statement::as_assignment)
            && let Some(variable) = region.outer_variable(target)
        {
            self.include(region, Node::Expr(value), within).filter(|()| is_scalar(target.ty))?;
            let access = match operator {
                Some(operator) if operator.is_additive() => Access::Accumulates(node.span()),
                None if runs == Runs::Once => Access::Overwrites,
                Some(_) | None => Access::ReadsAndWrites,
            };
            region.record(variable, access);
            return Some(());
        }
        let is_a_loop = match node {
            Node::Statement(statement) => {
                include_statement(region, statement).map(|()| matches!(statement.kind, StatementKind::For { .. }))?
            }
            Node::Expr(expr) => self.include_expr(region, expr, runs).map(|()| expr.as_comprehension().is_some())?,
        };
        // The first child of a loop is its source.
        let runs_at = |position: usize| if is_a_loop && position > 0 { Runs::Repeatedly } else { within };
        node.children()
            .into_iter()
            .enumerate()
            .try_for_each(|(position, child)| self.include(region, child, runs_at(position)))
    }

    /// Adds an expression itself, without its operands.
    fn include_expr(&self, region: &mut Region, expr: &Expr, runs: Runs) -> Option<()> {
        if let Some(variable) = region.outer_variable(expr) {
            return is_scalar(expr.ty).then(|| region.record(variable, Access::Reads));
        }
        let (purity, one_roll) = (&mut region.purity, if runs == Runs::Repeatedly { 2 } else { 1 });
        match &expr.kind {
            ExprKind::Table(_) | ExprKind::Construct { .. } | ExprKind::Field(_) => return None,
            ExprKind::Roll(roll) if roll.style.is_unbounded() => return None,
            ExprKind::Roll(roll) => {
                purity.rolls +=
                    if self.constant_value(&roll.count).is_some_and(|count| count <= 2) { one_roll } else { 2 };
            }
            ExprKind::Parameter { index, .. } => {
                purity.parameters.insert(*index);
                purity.rolls += one_roll * usize::from(expr.is_dice());
            }
            ExprKind::Builtin(call) => {
                // Dice among its arguments are counted there.
                let takes_dice = matches!(call.signature.parameter(0), Parameter::DicePool | Parameter::DiceOrWhole);
                purity.rolls += one_roll * usize::from(call.has(Effect::Rolls) && !takes_dice);
            }
            ExprKind::Call(call) => {
                let callee = self.lowered[&call.callee.instance].purity.as_ref()?;
                purity.parameters.extend(&callee.parameters);
                purity.rolls += one_roll * callee.rolls.min(2);
                purity.call_depth = purity.call_depth.max(callee.call_depth + 1);
            }
            ExprKind::Comprehension(each) => drop(region.own.insert(each.variable)),
            ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Index { .. } => {}
            ExprKind::Negate(_) | ExprKind::Not(_) | ExprKind::Logic { .. } | ExprKind::Arithmetic { .. } => {}
            ExprKind::Compare { .. } | ExprKind::In { .. } | ExprKind::Range { .. } | ExprKind::List(_) => {}
        }
        Some(())
    }

    fn register_of(&mut self, variable: Variable) -> &mut Register {
        match variable {
            Variable::Local(slot) => &mut self.locals[slot],
            Variable::Global(global) => &mut self.globals[global],
        }
    }

    /// Lowers a region. A variable that it only accumulates in is given a register that starts at 0, and that register's
    /// gain is added to the variable afterwards.
    fn region(&mut self, statements: &[Statement], region: &Region, live_out: &[Slot]) {
        let mut gains = Vec::new();
        for (&variable, access) in &region.outer {
            if let Access::Accumulates(span) = *access {
                let gain = self.temporary(Type::Number);
                gains.push((variable, std::mem::replace(self.register_of(variable), gain), gain, span));
            }
        }
        (self.span, self.statement) = (statements[0].span, statements[0].id);
        self.tabulated(|this| {
            gains.iter().for_each(|&(_, _, gain, _)| this.set_number(gain, 0));
            statements.iter().for_each(|statement| this.statement(statement));
            let outputs = live_out.iter().map(|&slot| Variable::Local(slot)).chain(region.written());
            let key = TableKey::Region {
                statements: [statements[0].span, statements[statements.len() - 1].span],
                parameters: region.purity.parameters.iter().map(|&at| this.inputs.parameters[at].clone()).collect(),
                words: this.code.words.clone(),
            };
            Tabulation {
                key: Arc::new(key),
                inputs: region.inputs().map(|input| *this.register_of(input)).collect(),
                outputs: Outputs::Values(outputs.map(|output| *this.register_of(output)).collect()),
                gains: gains.iter().map(|&(_, total, gain, _)| (gain, total)).collect(),
            }
        });
        for (variable, total, gain, span) in gains {
            (*self.register_of(variable), self.span) = (total, span);
            self.emit(Instruction::Add(total, total, gain));
        }
    }
}

/// Adds a statement itself to a region, without what is within it.
fn include_statement(region: &mut Region, statement: &Statement) -> Option<()> {
    match &statement.kind {
        StatementKind::Let { variable, .. } | StatementKind::For { variable, .. } => drop(region.own.insert(*variable)),
        StatementKind::Return(_) => region.returns = true,
        StatementKind::Pass | StatementKind::Expr(_) | StatementKind::Assign { .. } => {}
        StatementKind::If { .. } | StatementKind::Match { .. } | StatementKind::Require { .. } => {}
        StatementKind::While(_) | StatementKind::Break | StatementKind::Continue | StatementKind::End { .. } => {
            return None;
        }
        StatementKind::Say { .. } | StatementKind::Track(_) | StatementKind::Choose(_) | StatementKind::Scene => {
            return None;
        }
    }
    Some(())
}

/// Whether these statements only store one roll. That roll has a tabulation of its own, which serves far more dice.
fn is_one_roll(statements: &[Statement]) -> bool {
    let [Statement { kind: StatementKind::Let { value, .. } | StatementKind::Assign { value, .. }, .. }] = statements
    else {
        return false;
    };
    matches!(value.kind, ExprKind::Roll(_)) || value.call_to(&[Builtin::Hits]).is_some()
}

/// Whether a table can hold values of this type. An object's number, or a row's, would mean nothing in another trial or case.
fn is_scalar(kind: Type) -> bool {
    kind.is_whole() || matches!(kind, Type::Chance | Type::Word)
}
