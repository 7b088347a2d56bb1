//! Formulas: expressions that stand outside a game file, over named inputs. They are the built-in games' rule numbers
//! and tactics, a designer's own metrics, and the condition of a replay.
//!
//! A formula is checked as a tiny game whose globals are its inputs and its outputs, so it means what it would in the
//! rules. Only its spelling is freer: letter case is ignored, and `%` is always a remainder.

use indexmap::IndexSet;

use super::check;
use super::data::plain_signs;
use super::parser::{self, Dialect};
use super::program::{Program, SETUP};
use super::source::{Checked, Sources};
use super::tree::{Arithmetic, Builtin, Node, Op};
use super::types::Type;
use crate::error::{Error, Place, Result};

const MOST_CHARACTERS: usize = 2000;

/// What a formula may name and do.
pub struct Environment<'a> {
    /// Each is a number, a truth or a fraction.
    pub inputs: Vec<(&'a str, Type)>,
    pub constants: Vec<(&'a str, i64)>,
    pub may_roll: bool,
    /// Whether `/` keeps the fraction even between whole numbers.
    pub divides_exactly: bool,
}

/// An expression, and the setting or the flag that holds it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub place: Option<&'a Place>,
}

pub struct Formula {
    /// Its globals are the inputs that it reads, which it does not set, and then the outputs.
    pub program: Program,
    /// The position in the environment of each input that it reads.
    pub inputs: Vec<usize>,
    pub outputs: Vec<Output>,
}

/// What is known of one expression's value.
pub struct Output {
    /// A number, a truth or a fraction.
    pub kind: Type,
    /// Whether it is only ever true or false.
    pub is_a_test: bool,
    pub may_divide_by_zero: bool,
    pub place: Place,
}

pub fn check(texts: &[Text<'_>], environment: &Environment<'_>) -> Result<Formula> {
    let names = environment.inputs.iter().map(|(name, _)| fold_case(name)).collect();
    let mut binder = Binder { environment, names, bound: Vec::new(), read: IndexSet::new() };
    let (mut sources, mut values, mut divisions) = (Sources::default(), Vec::new(), Vec::new());
    for &Text { text, place } in texts {
        if text.chars().count() > MOST_CHARACTERS {
            let cause = format!("this expression is longer than the limit of {MOST_CHARACTERS} characters");
            return Err(Error::new(cause).at(place));
        }
        let within = place.and_then(|place| place.text().find(text).map(|at| place.part(at..at + text.len())));
        let whole = sources.add(within.unwrap_or_else(|| Place::new(place.map_or("expression", Place::name), text)));
        let value = parser::expression(&fold_case(&plain_signs(text)), whole, Dialect::Formula);
        let value = value.and_then(|mut value| binder.bind(&mut value).map(|()| value));
        let value = value.map_err(|diagnostic| diagnostic.into_error(&sources))?;
        divisions.push(value.all().any(may_divide_by_zero));
        values.push(value);
    }
    let example = |&input: &usize| match environment.inputs[input].1 {
        Type::Truth => (binder.names[input].clone(), Op::Truth(false)),
        Type::Fraction => (binder.names[input].clone(), Op::Fraction(0)),
        _ => (binder.names[input].clone(), Op::Number(0)),
    };
    let inputs = binder.read.iter().map(example).collect();
    let program = check::formula(sources, inputs, values, environment.divides_exactly)?;
    let output = |(assignment, may_divide_by_zero): (&Node, bool)| {
        let value = &assignment.parts[1];
        let (kind, place) = (program.type_of(&program.instances[SETUP], value), program.sources.place(value.span));
        if !kind.is_whole() && kind != Type::Fraction {
            return Err(Error::new("this is not one number, or true or false").at(&place));
        }
        // An item of a list may be any number, even if the first is true or false.
        let is_a_test = kind == Type::Truth
            && !matches!(value.op, Op::Item | Op::Builtin(Builtin::If | Builtin::Least | Builtin::Most));
        Ok(Output { kind, is_a_test, may_divide_by_zero, place })
    };
    let outputs = program.routines[SETUP].body.parts.iter().zip(divisions).map(output).collect::<Result<_>>()?;
    Ok(Formula { program, inputs: binder.read.into_iter().collect(), outputs })
}

/// Lower case, except for the F of Fate dice.
fn fold_case(text: &str) -> String {
    text.split("dF").map(str::to_ascii_lowercase).collect::<Vec<_>>().join("dF")
}

/// Finds the inputs that formulas read, replaces constants by their values, and refuses what they may not do.
struct Binder<'a> {
    environment: &'a Environment<'a>,
    /// The inputs' names, in lower case.
    names: Vec<String>,
    /// The variables of comprehensions.
    bound: Vec<String>,
    read: IndexSet<usize>,
}

impl Binder<'_> {
    fn bind(&mut self, node: &mut Node) -> Checked<()> {
        let constants = &self.environment.constants;
        match &node.op {
            Op::Name(name) if self.bound.contains(name) => {}
            // A name with spaces in it is written in quotes.
            Op::Name(name) | Op::Word(name) => {
                node.op = if let Some(input) = self.names.iter().position(|known| known == name) {
                    self.read.insert(input);
                    Op::Name(name.clone())
                } else if let Some((_, value)) = constants.iter().find(|(known, _)| known == name) {
                    Op::Number(*value)
                } else {
                    let known = self.names.iter().map(String::as_str).chain(constants.iter().map(|it| it.0));
                    return Err(node.span.unknown("variable", name, known));
                }
            }
            Op::Roll(_) if !self.environment.may_roll => return Err(node.span.error("dice cannot be rolled here")),
            Op::Call(name) if !self.environment.may_roll && ["chance", "pick", "deck"].contains(&name.as_str()) => {
                return Err(node.span.error("nothing can be left to chance here"));
            }
            Op::CallOn(name) => return Err(name.span.error("only a game file can use a method")),
            Op::Each(variable) => self.bound.push(variable.name.text.clone()),
            _ => {}
        }
        node.parts.iter_mut().try_for_each(|part| self.bind(part))
    }
}

fn may_divide_by_zero(node: &Node) -> bool {
    let divides = matches!(&node.op, Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder))
        || node.op == Op::Call("divide_up".into());
    let is_never_zero = |divisor: &Node| {
        matches!(divisor.op, Op::Fraction(it) if it != 0) || divisor.number().is_some_and(|it| it != 0)
    };
    divides && !node.parts.last().is_some_and(is_never_zero)
}
