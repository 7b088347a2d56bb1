//! From an expression's tree to bytecode.

use super::Scope;
use super::bytecode::{Expression, Instruction, Operand, Operator, Roll};
use crate::error::{Error, Place, Result};
use crate::language::data::{Recipe, plain_signs};
use crate::language::limits::NESTING;
use crate::language::parser::{self, Dialect};
use crate::language::source::{Checked, Complaint, Span};
use crate::language::tree::{Arithmetic, Comparison, Node, Op};

const MAX_LENGTH: usize = 2000;

struct Compiler<'a> {
    scope: &'a Scope,
    instructions: Vec<Instruction>,
    /// `None` where there may be no dice.
    rolls: Option<Vec<Roll>>,
}

/// Lower case, but for the F of Fate dice.
pub fn fold_case(text: &str) -> String {
    text.split("dF").map(str::to_ascii_lowercase).collect::<Vec<_>>().join("dF")
}

impl Expression {
    pub fn compile(text: &str, place: Option<&Place>, scope: &Scope) -> Result<Self> {
        Self::read(text, place, Compiler { scope, instructions: Vec::new(), rolls: None })
    }

    pub fn compile_with_dice(text: &str, place: Option<&Place>, scope: &Scope) -> Result<Self> {
        Self::read(text, place, Compiler { scope, instructions: Vec::new(), rolls: Some(Vec::new()) })
    }

    fn read(text: &str, place: Option<&Place>, compiler: Compiler<'_>) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(
                Error::new(format!("this expression is longer than the limit of {MAX_LENGTH} characters")).at(place)
            );
        }
        let compile = |tree: Node| {
            let rolls = tree.all().filter(|node| matches!(node.op, Op::Roll(_))).count();
            let free = compiler.scope.variables.len() + rolls;
            compiler.expression(&tree, free)
        };
        let tree = parser::expression(&fold_case(&plain_signs(text)), Span::default(), Dialect::Formula);
        tree.and_then(compile).map_err(|Complaint { span, error }| {
            let within = |place: &Place| {
                place.text().find(text).map(|at| place.part(at + span.range().start..at + span.range().end))
            };
            let column = text[..text.ceil_char_boundary(span.range().start)].chars().count() + 1;
            error.about(format!("at column {column} of the expression")).at(&place.and_then(within)).at(place)
        })
    }
}

/// Each method is given `free`, the first register that it may overwrite.
impl Compiler<'_> {
    fn expression(mut self, node: &Node, free: usize) -> Checked<Expression> {
        let result = self.value(node, free)?;
        Ok(Expression { instructions: self.instructions.into(), result, rolls: self.rolls.unwrap_or_default().into() })
    }

    /// All dice are rolled before the rest is worked out.
    fn roll(&mut self, node: &Node, free: usize) -> Checked<Operand> {
        let Some(rolls) = &mut self.rolls else { return Err(node.span.says("dice cannot be rolled here")) };
        let count =
            Compiler { scope: self.scope, instructions: Vec::new(), rolls: None }.expression(&node.parts[0], free)?;
        let mut counted = node.clone();
        counted.parts[0].op = Op::Number(count.as_constant().unwrap_or(1).max(0));
        let unknown = || node.span.says("the sides of these dice, and how many are kept, must be plain numbers");
        let mut recipe = Recipe::of(&counted).ok_or_else(unknown)?;
        recipe.check_size().map_err(|error| Complaint { span: node.span, error })?;
        let into = self.scope.variables.len() + rolls.len();
        rolls.push(Roll { count, dice: recipe.handfuls.remove(0), into });
        Operand::register(into).ok_or_else(|| node.span.says("this has too many separate rolls"))
    }

    fn value(&mut self, node: &Node, free: usize) -> Checked<Operand> {
        let (operator, operands) = match (&node.op, &node.parts[..]) {
            (Op::Number(number), _) => return Ok(Operand::constant(*number)),
            (Op::Truth(truth), _) => return Ok(Operand::constant((*truth).into())),
            (Op::Name(name) | Op::Word(name), _) => return self.name(name, node.span),
            (Op::Roll(_), _) => return self.roll(node, free),
            (Op::Call(name), [test, yes, no]) if name == "if" => return self.either(test, [yes, no], free),
            _ => operation(node)?,
        };
        let mut left = self.value(&operands[0], free)?;
        if operands.len() == 1 {
            let zero = Operand::constant(0);
            let (left, right) = if node.op == Op::Negate { (zero, left) } else { (left, zero) };
            return self.emit(operator, left, right, free, node.span);
        }
        for operand in &operands[1..] {
            let right = self.value(operand, after(left, free))?;
            left = self.emit(operator, left, right, free, node.span)?;
        }
        Ok(left)
    }

    /// Both values are worked out, as neither can fail.
    fn either(&mut self, test: &Node, [yes, no]: [&Node; 2], free: usize) -> Checked<Operand> {
        let (span, test) = (test.span, self.value(test, free)?);
        let next = after(test, free);
        let yes = self.value(yes, next).and_then(|yes| self.emit(Operator::Then, test, yes, next, span))?;
        let last = after(yes, next);
        let no = self.value(no, last).and_then(|no| self.emit(Operator::Else, test, no, last, span))?;
        self.emit(Operator::Add, yes, no, free, span)
    }

    fn name(&self, name: &str, span: Span) -> Checked<Operand> {
        let variables = || self.scope.variables.iter().map(|(name, _)| name);
        let word = || self.scope.words.iter().find_map(|list| list.iter().position(|word| word == name));
        let found = variables().position(|known| known == name).and_then(Operand::register);
        let unknown = || span.unknown("variable", name, variables().chain(self.scope.words.iter().flatten()));
        found.or_else(|| Some(Operand::constant(word()? as i64))).ok_or_else(unknown)
    }

    fn emit(&mut self, operator: Operator, left: Operand, right: Operand, into: usize, span: Span) -> Checked<Operand> {
        if let (Some(left), Some(right)) = (left.as_constant(), right.as_constant()) {
            return Ok(Operand::constant(operator.apply(left, right)));
        }
        let (operator, right) = match right.as_constant() {
            Some(divisor @ 1..) if operator == Operator::Divide && divisor.count_ones() == 1 => {
                (Operator::Halve, Operand::constant(divisor.ilog2().into()))
            }
            _ => (operator, right),
        };
        let into = Operand::register(into)
            .ok_or_else(|| span.says(format!("this nests deeper than the limit of {NESTING}")))?;
        self.instructions.push(Instruction { operator, left, right, into });
        Ok(into)
    }
}

/// The first register that is free while `held` is kept.
fn after(held: Operand, free: usize) -> usize {
    free + usize::from(Some(held) == Operand::register(free))
}

fn operation(node: &Node) -> Checked<(Operator, &[Node])> {
    let bracket = Span { start: node.span.end.saturating_sub(1), ..node.span };
    let operator = match (&node.op, node.parts.len()) {
        (Op::Negate | Op::Arithmetic(Arithmetic::Subtract), _) => Operator::Subtract,
        (Op::Arithmetic(Arithmetic::Add), _) => Operator::Add,
        (Op::Arithmetic(Arithmetic::Multiply), _) => Operator::Multiply,
        (Op::Arithmetic(Arithmetic::Divide), _) => Operator::Divide,
        (Op::Arithmetic(Arithmetic::Remainder), _) => Operator::Remainder,
        (Op::Not | Op::Compare(Comparison::Equal), _) => Operator::Equal,
        (Op::Compare(Comparison::Unequal), _) => Operator::Unequal,
        (Op::Compare(Comparison::Less), _) => Operator::Less,
        (Op::Compare(Comparison::AtMost), _) => Operator::LessOrEqual,
        (Op::Compare(Comparison::Greater), _) => Operator::Greater,
        (Op::Compare(Comparison::AtLeast), _) => Operator::GreaterOrEqual,
        (Op::And, _) => Operator::And,
        (Op::Or, _) => Operator::Or,
        (Op::Call(name), count) => match (name.as_str(), count) {
            ("abs", 1) => Operator::Abs,
            ("min", 2..) => Operator::Min,
            ("max", 2..) => Operator::Max,
            ("divide_up", 2) => Operator::DivideUp,
            ("divide_up", _) => return Err(bracket.says("`divide_up` takes two numbers")),
            ("ceil" | "floor" | "round", _) => {
                let complaint = node.span.says(format!("there is no `{name}`, as all numbers here are whole"));
                return Err(complaint.help("`a / b` rounds down, and `divide_up(a, b)` rounds up"));
            }
            ("abs", _) => return Err(bracket.says("`abs` takes one number")),
            ("min" | "max", _) | ("if", ..3) => return Err(bracket.says("expected `,`, but found `)`")),
            ("if", _) => return Err(bracket.says("`if` takes a test and two values")),
            _ => return Err(node.span.unknown("function", name, ["min", "max", "abs", "if", "divide_up"])),
        },
        _ => {
            return Err(node
                .span
                .says("only a game file can use this")
                .help("here there are numbers, variables, operators, `min`, `max`, `abs`, `divide_up` and `if`"));
        }
    };
    Ok((operator, &node.parts))
}
