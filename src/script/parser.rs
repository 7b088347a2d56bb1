//! From text to bytecode, by precedence climbing.

use std::ops::Range;

use super::Scope;
use super::bytecode::{Expression, Instruction, Operand, Operator};
use crate::error::{Error, Place, Result};
use crate::text;

const MAX_DEPTH: usize = 32;
const MAX_LENGTH: usize = 2000;
const FUNCTIONS: [&str; 4] = ["min", "max", "abs", "if"];

/// How tightly operators bind.
const OR: u8 = 1;
const AND: u8 = 2;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;

struct Parser<'a> {
    text: &'a str,
    /// Where the text was written, if it is known.
    place: Option<&'a Place>,
    scope: &'a Scope,
    token: Range<usize>,
    depth: usize,
    instructions: Vec<Instruction>,
}

impl Expression {
    pub fn compile(text: &str, place: Option<&Place>, scope: &Scope) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(
                Error::new(format!("this expression is longer than the limit of {MAX_LENGTH} characters")).at(place)
            );
        }
        let mut parser = Parser { text, place, scope, token: 0..0, depth: 0, instructions: Vec::new() };
        parser.advance();
        let result = parser.binary(0, scope.variables.len())?;
        if !parser.token.is_empty() {
            return Err(parser.unexpected("an operator, or the end"));
        }
        Ok(Self { instructions: parser.instructions.into(), result })
    }
}

/// Each method is given `free`, the first register that it may overwrite.
impl Parser<'_> {
    fn advance(&mut self) {
        let rest = self.text[self.token.end..].trim_start();
        let is_wordy = |c: char| c.is_alphanumeric() || "_.".contains(c);
        let length = match rest.chars().next() {
            Some(first) if is_wordy(first) => rest.find(|c| !is_wordy(c)).unwrap_or(rest.len()),
            _ if ["==", "!=", "<=", ">=", "&&", "||"].iter().any(|pair| rest.starts_with(pair)) => 2,
            first => first.map_or(0, char::len_utf8),
        };
        let start = self.text.len() - rest.len();
        self.token = start..start + length;
    }

    fn word(&self) -> String {
        self.text[self.token.clone()].to_lowercase()
    }

    fn take(&mut self, word: &str) -> bool {
        let matches = self.word() == word;
        if matches {
            self.advance();
        }
        matches
    }

    fn at_token(&self, error: Error) -> Error {
        let within = |place: &Place| {
            place.text().find(self.text).map(|offset| place.part(offset + self.token.start..offset + self.token.end))
        };
        let column = self.text[..self.token.start].chars().count() + 1;
        error.about(format!("at column {column} of the expression")).at(&self.place.and_then(within)).at(self.place)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let found =
            if self.token.is_empty() { "nothing".to_owned() } else { format!("`{}`", text::shorten(&self.word(), 40)) };
        let error = self.at_token(Error::new(format!("expected {wanted}, but found {found}")));
        match self.word().as_str() {
            "=" => error.help("to ask whether two things are equal, write `==`"),
            "&&" | "||" | "!" | "&" | "|" => error.help("write `and`, `or` and `not` as words"),
            _ => error,
        }
    }

    fn too_deep(&self) -> Error {
        self.at_token(Error::new(format!("this nests deeper than the limit of {MAX_DEPTH}")))
    }

    fn emit(&mut self, operator: Operator, left: Operand, right: Operand, into: usize) -> Result<Operand> {
        if let (Some(left), Some(right)) = (left.as_constant(), right.as_constant()) {
            return Ok(Operand::constant(operator.apply(left, right)));
        }
        let (operator, right) = match right.as_constant() {
            Some(divisor @ 1..) if operator == Operator::Divide && divisor.count_ones() == 1 => {
                (Operator::Halve, Operand::constant(divisor.ilog2().into()))
            }
            _ => (operator, right),
        };
        let into = Operand::register(into).ok_or_else(|| self.too_deep())?;
        self.instructions.push(Instruction { operator, left, right, into });
        Ok(into)
    }

    /// The first register that is free while `held` is kept.
    fn after(held: Operand, free: usize) -> usize {
        free + usize::from(Some(held) == Operand::register(free))
    }

    fn operator(&self) -> Option<(Operator, u8)> {
        Some(match self.word().as_str() {
            "or" => (Operator::Or, OR),
            "and" => (Operator::And, AND),
            "==" => (Operator::Equal, COMPARISON),
            "!=" => (Operator::Unequal, COMPARISON),
            "<" => (Operator::Less, COMPARISON),
            "<=" => (Operator::LessOrEqual, COMPARISON),
            ">" => (Operator::Greater, COMPARISON),
            ">=" => (Operator::GreaterOrEqual, COMPARISON),
            "+" => (Operator::Add, SUM),
            "-" => (Operator::Subtract, SUM),
            "*" => (Operator::Multiply, PRODUCT),
            "/" => (Operator::Divide, PRODUCT),
            "%" => (Operator::Remainder, PRODUCT),
            _ => return None,
        })
    }

    /// Reads on while operators bind tighter than `floor`.
    fn binary(&mut self, floor: u8, free: usize) -> Result<Operand> {
        let (mut left, mut previous) = (self.unary(free)?, 0);
        while let Some((operator, binding)) = self.operator().filter(|(_, binding)| *binding > floor) {
            if binding == COMPARISON && previous == COMPARISON {
                return Err(self
                    .at_token(Error::new("comparisons cannot be chained"))
                    .help("join two with `and`, as in `2 < pile and pile < 9`"));
            }
            self.advance();
            let right = self.binary(binding, Self::after(left, free))?;
            (left, previous) = (self.emit(operator, left, right, free)?, binding);
        }
        Ok(left)
    }

    fn unary(&mut self, free: usize) -> Result<Operand> {
        if self.depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let zero = Operand::constant(0);
        let operand = if self.take("not") {
            self.binary(AND, free).and_then(|operand| self.emit(Operator::Equal, operand, zero, free))
        } else if self.take("-") {
            self.unary(free).and_then(|operand| self.emit(Operator::Subtract, zero, operand, free))
        } else if self.take("(") {
            self.binary(0, free).and_then(|operand| self.expect(")").map(|()| operand))
        } else if FUNCTIONS.contains(&self.word().as_str()) {
            self.call(free)
        } else {
            self.atom()
        };
        self.depth -= 1;
        operand
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.take(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    fn call(&mut self, free: usize) -> Result<Operand> {
        let name = self.word();
        self.advance();
        self.expect("(")?;
        let mut result = self.binary(0, free)?;
        let argument = |parser: &mut Self, free| parser.expect(",").and_then(|()| parser.binary(0, free));
        let next = Self::after(result, free);
        match name.as_str() {
            "abs" => result = self.emit(Operator::Abs, result, Operand::constant(0), free)?,
            "if" => {
                let then = argument(self, next)?;
                let then = self.emit(Operator::Then, result, then, next)?;
                let otherwise = argument(self, Self::after(then, next))?;
                let otherwise = self.emit(Operator::Else, result, otherwise, Self::after(then, next))?;
                result = self.emit(Operator::Add, then, otherwise, free)?;
            }
            _ => loop {
                let other = argument(self, Self::after(result, free))?;
                result = self.emit(if name == "min" { Operator::Min } else { Operator::Max }, result, other, free)?;
                if self.word() != "," {
                    break;
                }
            },
        }
        self.expect(")").map(|()| result)
    }

    fn atom(&mut self) -> Result<Operand> {
        let word = self.word();
        let variables = || self.scope.variables.iter().map(|(name, _)| name);
        let constant = self.scope.words.iter().find_map(|list| list.iter().position(|name| *name == word));
        let operand = if word.starts_with(|c: char| c.is_ascii_digit()) {
            let whole = Error::new(format!("`{}` is not a whole number, or is too large", text::shorten(&word, 40)));
            Operand::constant(
                word.replace('_', "")
                    .parse()
                    .map_err(|_| self.at_token(whole).help("for a fraction, divide: `pile * 3 / 2`"))?,
            )
        } else if !word.starts_with(char::is_alphabetic) || self.operator().is_some() {
            return Err(self.unexpected("a number or a name"));
        } else if let Some(variable) = variables().position(|name| *name == word).and_then(Operand::register) {
            variable
        } else if let Some(position) = constant.or_else(|| ["false", "true"].iter().position(|name| *name == word)) {
            Operand::constant(position as i64)
        } else {
            return Err(self.at_token(Error::unknown(
                "variable",
                &word,
                variables().chain(self.scope.words.iter().flatten()),
            )));
        };
        self.advance();
        Ok(operand)
    }
}
