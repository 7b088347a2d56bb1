//! An expression over one trial's metrics: a designer's own metric, or the condition of one or of a replay.
//!
//! It is checked and run as the rules are, but in any letter case, and `/` always keeps the fraction.

use std::sync::Arc;

use indexmap::IndexSet;

use super::compile::fold_case;
use crate::error::{Error, Place, Result};
use crate::fraction::Scale;
use crate::language::code::{Agent, Code, Inputs, Purpose};
use crate::language::data::plain_signs;
use crate::language::machine::Machine;
use crate::language::parser::{self, Dialect};
use crate::language::program::SETUP;
use crate::language::source::{Checked, Sources};
use crate::language::tree::{Arithmetic, Builtin, Node, Op};
use crate::language::types::Type;
use crate::language::{check, lower};

pub struct RowFormula {
    /// Its globals are the inputs, and then the result.
    code: Code,
    /// The metrics that it reads.
    pub inputs: Vec<String>,
    pub scale: Scale,
    /// Whether it is only ever true or false.
    pub is_a_test: bool,
    pub may_divide_by_zero: bool,
}

/// A metric that an expression may name.
pub struct Named<'a> {
    pub name: &'a str,
    pub is_a_rate: bool,
    pub scale: Scale,
}

impl RowFormula {
    pub fn compile(text: &str, place: Option<&Place>, known: &[Named<'_>]) -> Result<Self> {
        let within = place.and_then(|place| place.text().find(text).map(|at| place.part(at..at + text.len())));
        let mut sources = Sources::default();
        let whole = sources.add(within.unwrap_or_else(|| Place::new(place.map_or("expression", Place::name), text)));
        let (names, mut read) = (Vec::from_iter(known.iter().map(|it| fold_case(it.name))), IndexSet::new());
        let tree = parser::expression(&fold_case(&plain_signs(text)), whole, Dialect::Metric);
        let tree = tree.and_then(|mut tree| find_inputs(&mut tree, &names, &mut Vec::new(), &mut read).map(|()| tree));
        let tree = tree.map_err(|complaint| complaint.placed(&sources))?;
        let start = |&input: &usize| match known[input] {
            Named { is_a_rate: true, .. } => (names[input].clone(), Op::Truth(false)),
            Named { scale: Scale::Whole, .. } => (names[input].clone(), Op::Number(0)),
            Named { scale: Scale::Billionths, .. } => (names[input].clone(), Op::Fraction(0)),
        };
        let may_divide_by_zero = tree.all().any(may_divide_by_zero);
        let program = check::formula(sources, read.iter().map(start).collect(), tree)?;
        let result = &program.routines[SETUP].body.parts[0].parts[1];
        let kind = program.type_of(&program.instances[SETUP], result);
        if !kind.is_whole() && kind != Type::Fraction {
            return Err(Error::new("this is not one number, or true or false").at(&program.sources.place(whole)));
        }
        // An item of a list may be any number, even if the first is true or false.
        let is_a_test = kind == Type::Truth
            && !matches!(result.op, Op::Item | Op::Builtin(Builtin::If | Builtin::Least | Builtin::Most));
        let inputs =
            Inputs { parameters: Vec::new(), tables: Vec::new(), player: Agent::Fixed, opponent: Agent::Fixed };
        let code = lower::lower(&Arc::new(program), &inputs, &[SETUP], Purpose::Enumerate)?;
        let inputs = read.into_iter().map(|input| known[input].name.to_owned()).collect();
        Ok(Self { code, inputs, scale: kind.scale(), is_a_test, may_divide_by_zero })
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { machine: Machine::new(&self.code), result: self.inputs.len() }
    }
}

/// One thread's means of working out a formula.
pub struct Evaluator<'a> {
    machine: Machine<'a>,
    result: usize,
}

impl Evaluator<'_> {
    /// Given the value of each input. `None` if it divides by zero.
    pub fn of(&mut self, inputs: impl Iterator<Item = i64>) -> Result<Option<i64>> {
        Ok(self.machine.evaluate(inputs)?.then(|| self.machine.global(self.result)))
    }
}

/// Adds the position of each metric that is named. `bound` has the variables of the comprehensions around the node.
fn find_inputs(node: &mut Node, names: &[String], bound: &mut Vec<String>, read: &mut IndexSet<usize>) -> Checked<()> {
    match &node.op {
        Op::Name(name) if bound.contains(name) => {}
        // A name with spaces in it is written in quotes.
        Op::Name(name) | Op::Word(name) => {
            read.insert(
                names
                    .iter()
                    .position(|known| known == name)
                    .ok_or_else(|| node.span.unknown("variable", name, names))?,
            );
            node.op = Op::Name(name.clone());
        }
        Op::Roll(_) => return Err(node.span.says("dice cannot be rolled here")),
        Op::Call(name) if ["chance", "pick", "deck"].contains(&name.as_str()) => {
            return Err(node.span.says("nothing can be left to chance here"));
        }
        Op::CallOn(name) => return Err(name.span.says("only a game file can use a method")),
        Op::Each(variable) => bound.push(variable.name.text.clone()),
        _ => {}
    }
    node.parts.iter_mut().try_for_each(|part| find_inputs(part, names, bound, read))
}

fn may_divide_by_zero(node: &Node) -> bool {
    let divides = matches!(&node.op, Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder))
        || node.op == Op::Call("divide_up".into());
    let is_never_zero = |divisor: &Node| {
        matches!(divisor.op, Op::Fraction(it) if it != 0) || divisor.number().is_some_and(|it| it != 0)
    };
    divides && !node.parts.last().is_some_and(is_never_zero)
}
