//! The abstract syntax tree: a game as it is written, with every name still text.
//!
//! The [`parser`](super::parser) makes it, and [`resolve`](super::resolve) turns it into the [typed tree](super::tree).

use super::builtins::Builtin;
use super::data::Datum;
use super::operators::{Arithmetic, Comparison, Logic};
use super::roll_style::RollStyle;
use super::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A line that stands outside all blocks, with any lines under it.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    /// The quoted text after it: a meaning, a title, a summary or a message. Empty if none was written.
    pub meaning: String,
    pub what: Declared,
}

#[derive(Clone, Debug)]
pub enum Declared {
    /// `game`, `about`, `credit` or `noun`. That word is the declaration's name.
    Caption,
    Extends,
    Parameter {
        origin: Origin,
        default: Datum,
        allowed: Allowed,
    },
    /// A table that is written out: the span of each row, with the headings first.
    Table(Origin, Vec<Span>),
    /// A table in the CSV file of this name.
    TableFrom(Origin, Name),
    /// More rows for a table, or more fields for a record, of the rules that this file extends.
    Extension(Box<Declared>),
    Record(Vec<Field>),
    /// The global list that has a record for each seat.
    Seats(Expr),
    Global {
        value: Expr,
        is_hidden: bool,
    },
    Ending,
    /// With the value that it starts from.
    Metric(Expr),
    /// The numerator and the denominator.
    Ratio([Name; 2]),
    Require(Expr),
    Function {
        /// Each with its default, if it has one.
        parameters: Vec<(Name, Option<Expr>)>,
        body: Block,
    },
    Mode {
        goal: Option<(Aim, Name)>,
        /// The keys after `rank by`, if it has that line.
        ranking: Vec<Expr>,
        body: Block,
    },
}

/// A line under `record`.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub default: Expr,
    pub meaning: String,
    /// Only a seat's record may have a field that is either of these.
    pub is_private: bool,
    pub is_a_metric: bool,
}

/// Where a parameter's default comes from: the book, a reading of the book, the writer's own guess, or a house rule
/// that the default leaves off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Printed,
    Ruling,
    Assumed,
    House,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Maximise,
    Minimise,
}

/// The values that a parameter, or each item of its list, may take.
#[derive(Clone, Debug, PartialEq)]
pub enum Allowed {
    Any,
    Between(i64, i64),
    Among(Vec<Datum>),
    /// The name of any row of this table. Name resolution replaces it by the list of those names.
    RowOf(Name),
}

impl Allowed {
    pub fn admits(&self, value: &Datum) -> bool {
        match self {
            Self::Any | Self::RowOf(_) => true,
            Self::Between(least, most) => value.amount().is_some_and(|amount| (*least..=*most).contains(&amount)),
            Self::Among(values) => values.contains(value),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The line that opens the block, up to its colon.
    pub heading: Span,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Pass,
    Expr(Expr),
    Let {
        name: Name,
        is_hidden: bool,
        value: Expr,
    },
    /// The list that a choice with `take` has as its default. Only desugaring makes this.
    LetDefault {
        name: Name,
        value: Expr,
    },
    Assign {
        target: Expr,
        operator: Option<Arithmetic>,
        value: Expr,
    },
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    While {
        test: Expr,
        body: Block,
    },
    For {
        variable: Name,
        source: Expr,
        /// Whether the seats of the source act at the same time.
        is_together: bool,
        body: Block,
    },
    Match {
        subject: Expr,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    End(Name),
    Require {
        test: Expr,
        message: String,
    },
    Say {
        pieces: Vec<String>,
        values: Vec<Expr>,
    },
    Scene,
    Track(Box<Track<Expr>>),
    Choose(Box<Choose>),
}

/// `track name = value by key, key against against as chart "title"`. Both trees use it.
#[derive(Clone, Debug)]
pub struct Track<E> {
    pub name: Name,
    pub title: String,
    pub value: E,
    /// Whether it is written with `+=`, and so asks for the total in a trial.
    pub adds_up: bool,
    /// Two at most. `split key` is one key, with a histogram for a chart.
    pub keys: Vec<E>,
    pub against: Option<E>,
    pub chart: Option<(Chart, Span)>,
    /// Inferred: its position among the program's tracks.
    pub index: usize,
}

/// What a `track` line may ask for with `as`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Chart {
    Bars,
    Stacks,
    Curve,
    Band,
    Layers,
    HeatMap,
    Histogram,
    /// No chart.
    Table,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Values and ranges. The `else` case has none.
    pub patterns: Vec<Expr>,
    pub body: Block,
}

/// `private choose name by by from options where legal default default opposed when opposed take take`.
#[derive(Clone, Debug, Default)]
pub struct Choose {
    pub name: Name,
    pub is_private: bool,
    /// The seat that chooses.
    pub by: Option<Expr>,
    pub options: Option<Expr>,
    pub legal: Option<Expr>,
    pub default: Option<Expr>,
    /// A bare `opposed` is the literal `true`.
    pub opposed: Option<Expr>,
    /// How many items are taken: a number or a range.
    pub take: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of this subtree. The parser limits it, so that no later pass can overflow the stack.
    pub height: u16,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(String),
    /// The owner of a method is its first argument.
    Call {
        name: Name,
        is_a_method: bool,
        arguments: Vec<Argument>,
    },
    /// A call that stands for other syntax, such as a slice. No function of the designer's can hide it.
    Builtin {
        function: Builtin,
        arguments: Vec<Expr>,
    },
    Field {
        owner: Box<Expr>,
        name: Name,
    },
    Index {
        list: Box<Expr>,
        position: Box<Expr>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary {
        operator: Binary,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    List(Vec<Expr>),
    Roll(Box<Roll<Expr>>),
    /// `value for variable in source if test`
    Comprehension {
        variable: Name,
        source: Box<Expr>,
        test: Option<Box<Expr>>,
        value: Box<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Number(i64),
    Truth(bool),
    /// In billionths.
    Chance(i64),
    /// In billionths.
    Fraction(i64),
    Word(String),
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Logic(Logic),
    Arithmetic(Arithmetic),
    Compare(Comparison),
    In,
    Range,
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// The `hp` of `Hero(hp = 3)`.
    pub name: Option<Name>,
    pub value: Expr,
}

/// Dice such as `4d6kh3`. Both trees use it, each with its own kind of expression.
#[derive(Clone, Debug)]
pub struct Roll<E> {
    pub count: E,
    pub sides: E,
    /// How many dice are kept or dropped, if the style says that some are.
    pub kept: Option<E>,
    pub style: RollStyle,
}

impl Name {
    /// Whether desugaring made it up. Such a name has a space or a dot, so that no rule can mean it.
    pub fn is_generated(&self) -> bool {
        self.text.contains([' ', '.'])
    }
}

impl Block {
    /// Calls `visit` with this block, and then with each block within it.
    pub fn visit_blocks(&mut self, visit: &mut impl FnMut(&mut Self)) {
        use StatementKind::*;
        visit(self);
        for statement in &mut self.statements {
            match &mut statement.kind {
                If { branches, otherwise } => {
                    branches.iter_mut().map(|(_, body)| body).chain(otherwise).for_each(|it| it.visit_blocks(visit));
                }
                While { body, .. } | For { body, .. } => body.visit_blocks(visit),
                Match { cases, .. } => cases.iter_mut().for_each(|case| case.body.visit_blocks(visit)),
                Pass | Expr(_) | Let { .. } | LetDefault { .. } | Assign { .. } | Break | Continue | Return(_) => {}
                End(_) | Require { .. } | Say { .. } | Scene | Track(_) | Choose(_) => {}
            }
        }
    }
}

impl Argument {
    /// With its name, if it has one.
    pub fn span(&self) -> Span {
        self.name.as_ref().map_or(self.value.span, |name| name.span.to(self.value.span))
    }
}

impl Expr {
    pub fn new(mut kind: ExprKind, span: Span) -> Self {
        let below = kind.operands_mut().into_iter().map(|operand| operand.height).max().unwrap_or(0);
        Self { kind, span, height: below.saturating_add(1) }
    }

    pub fn literal(literal: Literal, span: Span) -> Self {
        Self::new(ExprKind::Literal(literal), span)
    }

    /// The value of a whole number that is written out, with any sign.
    pub fn number(&self) -> Option<i64> {
        if let ExprKind::Negate(inner) = &self.kind {
            return inner.number()?.checked_neg();
        }
        if let ExprKind::Literal(Literal::Number(number)) = self.kind { Some(number) } else { None }
    }

    /// The two operands, if this is that operator.
    pub fn operands_of(&self, wanted: Binary) -> Option<(&Self, &Self)> {
        let ExprKind::Binary { operator, left, right } = &self.kind else { return None };
        (*operator == wanted).then_some((left, right))
    }
}

impl ExprKind {
    /// The expressions directly within this one, in the order in which they are evaluated.
    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Literal(_) | Self::Name(_) => Vec::new(),
            Self::Call { arguments, .. } => arguments.iter_mut().map(|argument| &mut argument.value).collect(),
            Self::Field { owner: operand, .. } | Self::Negate(operand) | Self::Not(operand) => vec![operand],
            Self::Index { list: left, position: right } | Self::Binary { left, right, .. } => vec![left, right],
            Self::List(items) | Self::Builtin { arguments: items, .. } => items.iter_mut().collect(),
            Self::Roll(roll) => [&mut roll.count, &mut roll.sides].into_iter().chain(&mut roll.kept).collect(),
            Self::Comprehension { source, test, value, .. } => {
                [source].into_iter().chain(test).chain([value]).map(Box::as_mut).collect()
            }
        }
    }
}
