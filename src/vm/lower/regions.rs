//! Finds the stretches of statements that turn a few numbers and some dice into a few numbers, and gives each a
//! [`Tabulation`]. They are found in the text, so a replay's are the same as its trial's.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Lowering, MOST_OF_EACH};
use crate::language::source::Span;
use crate::language::tree::{Arithmetic, Builtin, Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, Purpose, Register};
use crate::vm::tabulation::{MOST_INPUTS, Outputs, TableKey, Tabulation};

const MOST_STATEMENTS: usize = 16;
const MOST_OUTPUTS: usize = 8;
/// Calls within calls.
const MOST_DEPTH: usize = 3;

/// What is known of rules that touch no list or record from outside them, tell nothing and choose nothing.
#[derive(Clone, Default)]
pub struct Seal {
    parameters: BTreeSet<usize>,
    /// The places that roll, where one in a loop or with many dice counts as two.
    rolls: usize,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(usize),
    Global(usize),
}

/// What a stretch does with a variable from outside it.
#[derive(Clone, Copy, PartialEq)]
enum Dealing {
    Reads,
    /// Only adds to it, or takes from it, first at this place. What it held before makes no difference.
    Gains(Span),
    /// Sets it before anything else.
    Sets,
    Changes,
}

#[derive(Clone, Default)]
struct Region {
    seal: Seal,
    /// The locals that it declares.
    own: BTreeSet<usize>,
    outer: IndexMap<Variable, Dealing>,
    /// Only a whole routine may.
    returns: bool,
}

impl Region {
    fn inputs(&self) -> impl Iterator<Item = Variable> {
        self.outer.iter().filter(|(_, it)| matches!(it, Dealing::Reads | Dealing::Changes)).map(|(name, _)| *name)
    }

    fn deal(&mut self, variable: Variable, dealing: Dealing) {
        let known = self.outer.entry(variable).or_insert(dealing);
        *known = match (*known, dealing) {
            (Dealing::Sets, _) | (Dealing::Reads, Dealing::Reads) | (Dealing::Gains(_), Dealing::Gains(_)) => *known,
            _ => Dealing::Changes,
        };
    }
}

/// Where a node stands in its stretch.
#[derive(Clone, Copy, PartialEq)]
enum Played {
    Always,
    Perhaps,
    Repeatedly,
}

impl Lowering<'_> {
    pub(super) fn statements(&mut self, mut rest: &[Node]) {
        while let Some(first) = rest.first() {
            let played = match self.longest_stretch(rest) {
                Some((length, stretch, kept)) => {
                    self.stretch(&rest[..length], &stretch, &kept);
                    length
                }
                None => {
                    self.statement(first);
                    1
                }
            };
            rest = &rest[played..];
        }
    }

    fn takes_shortcuts(&self) -> bool {
        matches!(self.purpose, Purpose::Play | Purpose::Narrate | Purpose::Solve)
            && self.code.tabulations.len() < MOST_OF_EACH
    }

    /// `as_written` lowers the long way round, and describes it.
    pub(super) fn with_shortcut(&mut self, as_written: impl FnOnce(&mut Self) -> Tabulation) {
        if !self.takes_shortcuts() {
            return drop(as_written(self));
        }
        let (start, past) = (self.here() as usize, self.label());
        self.emit(Instruction::Tabulation(0, past.0));
        let (tabulation, number) = (as_written(self), self.code.tabulations.len() as u32);
        self.code.tabulations.push(tabulation);
        self.code.instructions[start] = Instruction::Tabulation(number, past.0);
        self.emit(Instruction::EndTabulation(number));
        self.place(past);
    }

    /// Of this routine, if it has to do with nothing but its arguments.
    pub(super) fn seal(&self) -> Option<Seal> {
        let routine = self.this_routine();
        let mut whole = Region { own: (0..routine.arguments).collect(), ..Region::default() };
        self.take_in(&mut whole, &routine.body, Played::Perhaps)?;
        (whole.outer.is_empty() && whole.seal.depth < MOST_DEPTH).then_some(whole.seal)
    }

    /// Its length, and with it the locals of its own that are needed afterwards.
    fn longest_stretch(&self, statements: &[Node]) -> Option<(usize, Region, Vec<usize>)> {
        let (mut stretch, mut inputs, mut longest) = (Region::default(), 0, None);
        for (length, statement) in (1..=MOST_STATEMENTS).zip(statements).filter(|_| self.takes_shortcuts()) {
            let rolls = stretch.seal.rolls;
            let is_sealed = self.take_in(&mut stretch, statement, Played::Always).is_some() && !stretch.returns;
            if !is_sealed || stretch.seal.rolls == 0 || stretch.inputs().count() > MOST_INPUTS {
                break;
            }
            // Each further input multiplies the tables, which only further dice are worth.
            if stretch.seal.rolls > rolls {
                inputs = stretch.inputs().count();
            }
            let is_needed = |slot: &usize| {
                let until = self.this_routine().locals[*slot].sight.end;
                statements.get(length).is_some_and(|next| self.uses.is_needed(*slot, next.id, until))
            };
            let kept: Vec<_> = stretch.own.iter().copied().filter(is_needed).collect();
            let outputs = kept.len() + stretch.outer.values().filter(|it| **it != Dealing::Reads).count();
            let fits = outputs <= MOST_OUTPUTS
                && kept.iter().all(|&slot| is_plain(self.program.types.get(self.instance.locals[slot])));
            if fits
                && stretch.inputs().count() == inputs
                && stretch.seal.rolls > 1
                && !is_one_roll(&statements[..length])
            {
                longest = Some((length, stretch.clone(), kept));
            }
        }
        longest
    }

    /// `None` if a stretch cannot have this node.
    fn take_in(&self, stretch: &mut Region, node: &Node, played: Played) -> Option<()> {
        let within = match node.op {
            Op::For(_) | Op::Each(_) => Played::Repeatedly,
            _ if played == Played::Always => Played::Perhaps,
            _ => played,
        };
        let rolls = if played == Played::Repeatedly { 2 } else { 1 };
        match (&node.op, &node.parts[..]) {
            (Op::Assign(operator), [target, value]) if let Some(variable) = outer(stretch, target) => {
                self.take_in(stretch, value, within).filter(|()| is_plain(self.kind(target)))?;
                let dealing = match operator {
                    Some(Arithmetic::Add | Arithmetic::Subtract) => Dealing::Gains(node.span),
                    None if played == Played::Always => Dealing::Sets,
                    _ => Dealing::Changes,
                };
                stretch.deal(variable, dealing);
                return Some(());
            }
            _ if let Some(variable) = outer(stretch, node) => {
                is_plain(self.kind(node)).then(|| stretch.deal(variable, Dealing::Reads))?
            }
            (Op::Let(variable) | Op::For(variable) | Op::Each(variable), _) => drop(stretch.own.insert(variable.slot)),
            (Op::Parameter(at), _) => {
                stretch.seal.parameters.insert(*at);
                stretch.seal.rolls += rolls * usize::from(self.program.is_dice(self.instance, node));
            }
            (Op::Roll(style), [count, ..]) if !style.is_unbounded() => {
                stretch.seal.rolls += if self.known(count).is_some_and(|count| count <= 2) { rolls } else { 2 };
            }
            (Op::Builtin(Builtin::Chance | Builtin::Pick | Builtin::Draw), _) => stretch.seal.rolls += rolls,
            (Op::Routine(routine), _) => {
                let callee = self.entries[&self.instance.calls[&(node.id, *routine)].instance].seal.as_ref()?;
                stretch.seal.parameters.extend(&callee.parameters);
                stretch.seal.rolls += rolls * callee.rolls.min(2);
                stretch.seal.depth = stretch.seal.depth.max(callee.depth + 1);
            }
            (Op::Return, _) => stretch.returns = true,
            (Op::Roll(_) | Op::Table(_) | Op::Make(_) | Op::Field(_) | Op::While | Op::Break | Op::Continue, _) => {
                return None;
            }
            (Op::End(..) | Op::Say(_) | Op::Track(..) | Op::Choose(_), _) => return None,
            _ => {}
        }
        let once = if played == Played::Repeatedly { played } else { Played::Perhaps };
        (0..)
            .zip(&node.parts)
            .try_for_each(|(place, part)| self.take_in(stretch, part, if place == 0 { once } else { within }))
    }

    fn register_of(&mut self, variable: Variable) -> &mut Register {
        match variable {
            Variable::Local(slot) => &mut self.locals[slot],
            Variable::Global(global) => &mut self.globals[global],
        }
    }

    /// What a variable gains is added up apart, and given to it at the end.
    fn stretch(&mut self, statements: &[Node], stretch: &Region, kept: &[usize]) {
        let mut gains = Vec::new();
        for (&variable, dealing) in &stretch.outer {
            if let Dealing::Gains(span) = *dealing {
                let gain = self.reserve(Type::Number);
                gains.push((variable, std::mem::replace(self.register_of(variable), gain), gain, span));
            }
        }
        (self.span, self.node) = (statements[0].span, statements[0].id);
        self.with_shortcut(|this| {
            gains.iter().for_each(|&(_, _, gain, _)| this.set_number(gain, 0));
            statements.iter().for_each(|statement| this.statement(statement));
            let changed = stretch.outer.iter().filter(|(_, dealing)| **dealing != Dealing::Reads).map(|(it, _)| *it);
            let outputs = kept.iter().map(|&slot| Variable::Local(slot)).chain(changed);
            let key = TableKey::Region {
                statements: [statements[0].span, statements[statements.len() - 1].span],
                parameters: stretch.seal.parameters.iter().map(|&at| this.inputs.parameters[at].clone()).collect(),
                words: this.code.words.clone(),
            };
            Tabulation {
                key: Arc::new(key),
                inputs: stretch.inputs().map(|input| *this.register_of(input)).collect(),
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

/// Such a statement has a shortcut of its own, which serves far more dice.
fn is_one_roll(statements: &[Node]) -> bool {
    let [Node { op: Op::Let(_) | Op::Assign(_), parts, .. }] = statements else { return false };
    parts.last().is_some_and(|value| matches!(value.op, Op::Roll(_) | Op::Builtin(Builtin::Hits)))
}

/// Whether its values mean the same in every case.
fn is_plain(kind: Type) -> bool {
    kind.is_whole() || matches!(kind, Type::Chance | Type::Word)
}

/// The variable that a node names, if that is from outside the stretch.
fn outer(stretch: &Region, node: &Node) -> Option<Variable> {
    match node.op {
        Op::Local(slot) if !stretch.own.contains(&slot) => Some(Variable::Local(slot)),
        Op::Global(global) => Some(Variable::Global(global)),
        _ => None,
    }
}
