//! The typed tree: statements and expressions with every name resolved. All passes after type inference read this.
//!
//! [`resolve`](super::resolve) builds one tree for each routine. [`infer`](super::infer) then gives each instance of the
//! routine a copy of its own, with the fields that are marked "inferred" filled in. So a later pass finds a type, a
//! field's position or the function that a call reaches on the node itself, and looks nothing up.

mod queries;
mod walk;

pub use queries::Term;
pub use walk::{Node, NodeMut};

pub use super::ast::{Literal, Name};
pub use super::operators::{Arithmetic, Comparison, Logic};

use super::ast;
use super::builtins::{Builtin, Signature};
use super::source::Span;
use super::table::Share;
use super::types::{Type, TypeId};

/// The statements and expressions of a routine are numbered in pre-order. So a variable's scope is a range of ids.
pub type NodeId = usize;

/// A variable's position among its routine's [`locals`](super::program::Routine::locals).
pub type Slot = usize;

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The line that opens the block, up to its colon. It is empty for a routine that has no such line.
    pub heading: Span,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub id: NodeId,
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Pass,
    /// A call, or any other expression whose value is dropped.
    Expr(Expr),
    Let {
        variable: Slot,
        value: Expr,
    },
    /// The target is a variable, a field or an item. `operator` is the `+` of `+=`.
    Assign {
        target: Expr,
        operator: Option<Arithmetic>,
        value: Expr,
    },
    If {
        branches: Vec<Branch>,
        otherwise: Option<Block>,
    },
    While(Branch),
    For {
        variable: Slot,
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
    /// `ending` is a position among the program's figures.
    End {
        ending: usize,
    },
    Require {
        test: Expr,
        message: String,
    },
    /// There is a piece of text before each value, and one after the last.
    Say {
        pieces: Vec<String>,
        values: Vec<Expr>,
    },
    /// Starts a fresh stream of dice.
    Scene,
    Track(Box<Track>),
    Choose(Box<Choose>),
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub test: Expr,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Values and ranges. The `else` case has none.
    pub patterns: Vec<Expr>,
    pub body: Block,
}

pub type Track = ast::Track<Expr>;

/// `private choose name by by from options where legal default default opposed when opposed`
#[derive(Clone, Debug)]
pub struct Choose {
    pub name: Name,
    pub is_private: bool,
    /// The seat that chooses, in a game with seats.
    pub by: Option<Expr>,
    pub variable: Slot,
    /// Without any, the options are false and true.
    pub options: Option<Expr>,
    /// The only clause that can read the variable.
    pub legal: Option<Expr>,
    pub default: Option<Expr>,
    pub opposed: Option<Expr>,
    /// The id of the moment after the agent has picked, from which a `[[policy.rule]]` sees the variables.
    pub picked: NodeId,
    /// Inferred: the scenario's tactics for this choice whose variables are all in sight here.
    pub tactics: Vec<TacticCall>,
}

#[derive(Clone, Debug)]
pub struct TacticCall {
    /// Its position among the program's tactics.
    pub tactic: usize,
    pub when: Option<Callee>,
    pub preferred: Callee,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind,
    /// Inferred: its type, before any conversion.
    pub ty: Type,
    /// Inferred: its type variable, which also knows the words that it can hold and the lists that it may alias.
    pub type_id: TypeId,
    /// Inferred.
    pub conversion: Option<Conversion>,
    /// The variables that its value is copied to for the players to see: see [`rolled`](super::resolve::rolled).
    pub shown_in: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Local(Slot),
    Global(usize),
    /// Reading a parameter that holds dice rolls them.
    Parameter {
        index: usize,
        holds_dice: bool,
    },
    Table(usize),
    Call(Call),
    Builtin(BuiltinCall),
    /// A new record. Each value comes with the position of its field. The fields that were left out come last, as calls
    /// to their defaults.
    Construct {
        record: usize,
        fields: Vec<(usize, Expr)>,
    },
    Field(Field),
    /// The position is a number, a row, or the name of a row.
    Index {
        list: Box<Expr>,
        position: Box<Expr>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Logic {
        operator: Logic,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Arithmetic {
        operator: Arithmetic,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        comparison: Comparison,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    In {
        item: Box<Expr>,
        list: Box<Expr>,
    },
    Range {
        first: Box<Expr>,
        last: Box<Expr>,
    },
    List(Vec<Expr>),
    Roll(Box<Roll>),
    Comprehension(Box<Comprehension>),
}

pub type Roll = ast::Roll<Expr>;

/// An implicit conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// A whole number stands where a fraction is needed.
    ToFraction,
    /// A word such as `"yes"` or `"1/4"` is compared with a table's cell, and has this value when it is read as one.
    AsACell(i64),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub routine: usize,
    pub arguments: Vec<Expr>,
    /// Whether the routine is the default of a field. Its arguments are then the earlier fields that it names.
    pub is_a_default: bool,
    /// Inferred.
    pub callee: Callee,
}

/// The instance that a call reaches.
#[derive(Clone, Debug, Default)]
pub struct Callee {
    pub instance: usize,
    /// The caller's variables that some tactic names. They are passed after any written arguments.
    pub captured: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub struct BuiltinCall {
    pub function: Builtin,
    pub signature: &'static Signature,
    /// The owner of a method comes first. A column is not among them.
    pub arguments: Vec<Expr>,
    pub column: Option<ColumnArgument>,
    /// Inferred, for `deck` and `pick`: the column that gives each row its share. `None` if all items count alike.
    pub share: Option<Share>,
}

/// What follows `copies =` or `weight =`.
#[derive(Clone, Debug)]
pub struct ColumnArgument {
    /// `None` for `1`, which means that every row counts alike.
    pub name: Option<String>,
    pub span: Span,
}

/// A field of a record, or a cell of a table's row.
#[derive(Clone, Debug)]
pub struct Field {
    pub owner: Box<Expr>,
    pub name: Name,
    /// Inferred: the position of the field in its record, or of the column in its table.
    pub index: usize,
    /// Inferred: whether it is a cell of dice, which reading it rolls.
    pub holds_dice: bool,
}

/// `value for variable in source if test`
#[derive(Clone, Debug)]
pub struct Comprehension {
    pub variable: Slot,
    pub source: Expr,
    pub test: Option<Expr>,
    pub value: Expr,
}

impl Expr {
    /// An expression whose type is yet to be inferred.
    pub fn new(id: NodeId, span: Span, kind: ExprKind) -> Self {
        Self { id, span, kind, ty: Type::Unknown, type_id: TypeId::default(), conversion: None, shown_in: Vec::new() }
    }
}
