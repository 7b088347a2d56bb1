//! A game as it is written.
//!
//! Every statement and expression is a [`Node`]: an operation, and its parts in the order in which they are worked out.
//! The parser leaves names as they were typed, and [`resolve`](super::resolve) replaces each with what it stands for.

use super::data::Datum;
use super::roll_style::RollStyle;
use super::source::Span;

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub parts: Vec<Node>,
    pub span: Span,
    /// Its number within its routine, counted in the order of play, once resolved.
    pub id: usize,
    pub height: u16,
}

/// The parts of each are named in square brackets. One that may be left out is [`Op::Absent`].
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Absent,
    Number(i64),
    Truth(bool),
    /// These two are in billionths.
    Chance(i64),
    Fraction(i64),
    Word(String),
    None,

    /// Not yet resolved.
    Name(String),
    /// Not yet resolved: `[arguments…]`.
    Call(String),
    /// Not yet resolved: `[owner, arguments…]`.
    CallOn(Name),
    /// Not yet resolved, an argument with a name: `[value]`.
    Named(String),
    /// The column in `deck(cards, copies = qty)` or `pick(foes, weight = forest)`.
    Column(String),

    Local(usize),
    Global(usize),
    Parameter(usize),
    Table(usize),
    /// `[arguments…]`
    Routine(usize),
    /// `[arguments…]`, of which a method's owner is the first.
    Builtin(Builtin),
    /// A record: `[Given or Default…]`.
    Make(usize),
    /// A field's `[value]`.
    Given(usize),
    Default(usize),

    /// `[owner]`
    Field(Name),
    /// `[list, position or name]`
    Item,
    Negate,
    Not,
    And,
    Or,
    Arithmetic(Arithmetic),
    Compare(Comparison),
    /// `[item, list]`
    In,
    /// `[first, last]`
    Range,
    List,
    /// `[count, sides, kept?]`
    Roll(RollStyle),
    /// A comprehension: `[source, test?, value]`.
    Each(Variable),

    Block,
    /// `[value]`
    Let(Variable),
    /// `[target, value]`
    Assign(Option<Arithmetic>),
    /// `[test, block]…`, and then any `else` block.
    If,
    /// `[test, block]`
    While,
    /// `[source, block]`
    For(Variable),
    /// `[subject, Case…]`
    Match,
    /// `[values or ranges…, block]`. With only a block it is the `else`.
    Case,
    Break,
    Continue,
    /// `[value?]`
    Return,
    /// The ending's name, and its position once resolved.
    End(Name, usize),
    /// `[test]`
    Require(String),
    /// The text around its `[values…]`.
    Say(Vec<String>),
    /// Its name and title: `[value, key?]`.
    Track(Name, String),
    /// `[options?, where?, default?, opposed?]`
    Choose(Variable),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A local variable, where it is declared.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub is_hidden: bool,
    /// Its position among its routine's locals, once resolved.
    pub slot: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Arithmetic {
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Subtract,
    #[strum(to_string = "*")]
    Multiply,
    #[strum(to_string = "/")]
    Divide,
    #[strum(to_string = "%")]
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Builtin {
    If,
    Len,
    Sum,
    Min,
    Max,
    Abs,
    Sorted,
    Reversed,
    IndexOf,
    DivideUp,
    Round,
    Floor,
    Ceil,
    Count,
    Any,
    All,
    Highest,
    Lowest,
    Least,
    Most,
    Copy,
    Deck,
    Pool,
    Hits,
    Chance,
    Dice,
    Roll,
    Pick,
    // The methods.
    Add,
    Remove,
    Insert,
    Pop,
    Clear,
    Draw,
    At,
}

impl Comparison {
    pub fn as_written(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

impl Builtin {
    pub fn is_method(self) -> bool {
        self.changes_its_owner() || self == Self::At
    }

    pub fn changes_its_owner(self) -> bool {
        matches!(self, Self::Add | Self::Remove | Self::Insert | Self::Pop | Self::Clear | Self::Draw)
    }
}

impl Node {
    pub fn new(op: Op, parts: Vec<Node>, span: Span) -> Self {
        let height = parts.iter().map(|part| part.height).max().unwrap_or(0).saturating_add(1);
        Self { op, parts, span, id: 0, height }
    }

    pub fn leaf(op: Op, span: Span) -> Self {
        Self::new(op, Vec::new(), span)
    }

    pub fn given(&self) -> Option<&Self> {
        (self.op != Op::Absent).then_some(self)
    }

    /// Itself and all within it, each before its parts.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|node| waiting.extend(node.parts.iter().rev())))
    }

    /// A number as it is written, with any sign.
    pub fn number(&self) -> Option<i64> {
        match (&self.op, &self.parts[..]) {
            (Op::Number(number), _) => Some(*number),
            (Op::Negate, [inner]) => inner.number()?.checked_neg(),
            _ => None,
        }
    }
}

impl Variable {
    pub fn new(name: Name) -> Self {
        Self { name, is_hidden: false, slot: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    /// Or its title, summary or message. Empty if none was written.
    pub meaning: String,
    pub what: Declared,
}

#[derive(Clone, Debug)]
pub enum Declared {
    /// `game`, `about`, `credit` or `noun`, which is its name.
    Caption,
    Extends,
    Parameter {
        origin: Origin,
        default: Datum,
        allowed: Allowed,
    },
    /// The rows that are written out, with the headings first.
    Table(Origin, Vec<Span>),
    TableFrom(Origin, Name),
    /// Rows for a table, or fields for a record, of the rules that are extended.
    Extension(Box<Declared>),
    Record(Vec<(Name, Node)>),
    Global {
        value: Node,
        is_hidden: bool,
    },
    Ending,
    Metric(Node),
    Ratio([Name; 2]),
    Require(Node),
    Function {
        parameters: Vec<Name>,
        body: Node,
    },
    Mode {
        goal: Option<(Aim, Name)>,
        body: Node,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Printed,
    Ruling,
    Assumed,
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
}
