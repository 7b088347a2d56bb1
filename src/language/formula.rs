//! Formulas: expressions that stand outside a game file, over named inputs. They are the built-in games' rule numbers
//! and tactics, a designer's own metrics, and the condition of a replay.
//!
//! A formula is checked as a tiny game whose globals are its inputs and its outputs, so it means what it would in the
//! rules. Only its spelling is freer: letter case is ignored, and `%` is always a remainder.

use indexmap::IndexSet;

use super::ast::{self, ExprKind, Literal};
use super::builtins::{Builtin, Effect, Intrinsic, Returns};
use super::check;
use super::data::plain_signs;
use super::parser::{self, Dialect};
use super::program::{Program, SETUP};
use super::source::{Checked, Sources, Span};
use super::tree::{Arithmetic, BuiltinCall, Expr, Statement};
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
    let (mut sources, mut values) = (Sources::default(), Vec::new());
    for &Text { text, place } in texts {
        if text.chars().count() > MOST_CHARACTERS {
            let cause = format!("this expression is longer than the limit of {MOST_CHARACTERS} characters");
            return Err(Error::new(cause).at(place));
        }
        let within = place.and_then(|place| place.text().find(text).map(|at| place.part(at..at + text.len())));
        let whole = sources.add(within.unwrap_or_else(|| Place::new(place.map_or("expression", Place::name), text)));
        let value = parser::expression(&fold_case(&plain_signs(text)), whole, Dialect::Formula);
        let value = value.and_then(|mut value| binder.bind(&mut value).map(|()| value));
        values.push(value.map_err(|diagnostic| diagnostic.into_error(&sources))?);
    }
    let inputs =
        binder.read.iter().map(|&input| (binder.names[input].clone(), example_of(environment.inputs[input].1)));
    let program = check::formula(sources, inputs.collect(), values, environment.divides_exactly)?;
    let assignments = program.instances[SETUP].body.statements.iter().filter_map(Statement::as_assignment);
    let outputs = assignments.map(|(_, _, value)| output(value, &program.sources)).collect::<Result<_>>()?;
    Ok(Formula { program, inputs: binder.read.into_iter().collect(), outputs })
}

fn example_of(kind: Type) -> Literal {
    if kind == Type::Truth {
        Literal::Truth(false)
    } else if kind == Type::Fraction {
        Literal::Fraction(0)
    } else {
        Literal::Number(0)
    }
}

fn output(value: &Expr, sources: &Sources) -> Result<Output> {
    let (kind, place) = (value.ty, sources.place(value.span));
    if !kind.is_whole() && kind != Type::Fraction {
        return Err(Error::new("this is not one number, or true or false").at(&place));
    }
    // A game file gets a warning for this, but a formula has nowhere to show one.
    let divides_whole_numbers = |it: &&Expr| it.ty == Type::Number && it.operands_of(Arithmetic::Divide).is_some();
    let rounded = value.walk().filter_map(|it| it.call_to(&[Builtin::Round, Builtin::Ceil])).map(BuiltinCall::first);
    if let Some(division) = rounded.filter(|it| it.ty.is_whole()).flat_map(Expr::walk).find(divides_whole_numbers) {
        let error = Error::new("`/` between whole numbers rounds down, which leaves nothing to round");
        return Err(error.at(&sources.place(division.span)).help("divide by a number with a point, as in `a / 2.0`"));
    }
    // One of several values may be any number, even if the first of them is true or false.
    let returns = value.as_builtin().map(|call| call.signature.returns);
    let is_one_of_several =
        value.as_index().is_some() || matches!(returns, Some(Returns::EitherBranch | Returns::KeyedItem));
    let is_a_test = kind == Type::Truth && !is_one_of_several;
    Ok(Output { kind, is_a_test, may_divide_by_zero: value.walk().any(may_divide_by_zero), place })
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
    fn bind(&mut self, expr: &mut ast::Expr) -> Checked<()> {
        let (span, may_roll, outer) = (expr.span, self.environment.may_roll, self.bound.len());
        if let ExprKind::Comprehension { variable, .. } = &expr.kind {
            self.bound.push(variable.text.clone());
        }
        expr.kind.operands_mut().into_iter().try_for_each(|operand| self.bind(operand))?;
        self.bound.truncate(outer);

        // A name with spaces in it is written in quotes, and so is parsed as a word.
        if let ExprKind::Name(name) | ExprKind::Literal(Literal::Word(name)) = &expr.kind {
            expr.kind = self.look_up(name, span)?;
        } else if matches!(expr.kind, ExprKind::Roll(_)) && !may_roll {
            return Err(span.error("dice cannot be rolled here"));
        } else if let ExprKind::Call { name, is_a_method, .. } = &expr.kind {
            if *is_a_method {
                return Err(name.span.error("only a game file can use a method"));
            } else if !may_roll && Builtin::named(&name.text).is_some_and(|it| it.has(Effect::Rolls)) {
                return Err(span.error("nothing can be left to chance here"));
            }
        }
        Ok(())
    }

    fn look_up(&mut self, name: &str, span: Span) -> Checked<ExprKind> {
        let constants = &self.environment.constants;
        if self.bound.iter().any(|known| known == name) {
            Ok(ExprKind::Name(name.to_owned()))
        } else if let Some(input) = self.names.iter().position(|known| known == name) {
            self.read.insert(input);
            Ok(ExprKind::Name(name.to_owned()))
        } else if let Some((_, value)) = constants.iter().find(|(known, _)| *known == name) {
            Ok(ExprKind::Literal(Literal::Number(*value)))
        } else {
            let known = self.names.iter().map(String::as_str).chain(constants.iter().map(|it| it.0));
            Err(span.unknown("variable", name, known))
        }
    }
}

fn may_divide_by_zero(expr: &Expr) -> bool {
    let divides = [Arithmetic::Divide, Arithmetic::Remainder].into_iter().any(|it| expr.operands_of(it).is_some())
        || expr.call_to(&[Builtin::Intrinsic(Intrinsic::DivideUp)]).is_some();
    let is_never_zero = |divisor: &Expr| {
        matches!(divisor.as_literal(), Some(Literal::Fraction(it)) if *it != 0)
            || divisor.number().is_some_and(|it| it != 0)
    };
    divides && !expr.operands().pop().is_some_and(is_never_zero)
}
