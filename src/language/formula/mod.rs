//! The built-in games' formulas: whole-number expressions of the language, in any letter case and with bare words.
//!
//! It serves designers' tactics, and rule numbers that vary in play. There are no loops and no jumps, so every
//! expression ends, and arithmetic saturates, so none can fail. Own metrics are in [`row`].

mod bytecode;
mod compile;
mod dice;
mod row;
#[cfg(test)]
mod tests;

pub use bytecode::{Expression, Registers};
pub use row::{Evaluator, Named, RowFormula};

/// The names that an expression may use.
#[derive(Debug)]
pub struct Scope {
    /// When such an expression is worked out; completes "Variables …".
    pub title: String,
    /// Each with its meaning, in the order of the registers.
    pub variables: Vec<(String, String)>,
    /// Words that stand for their position in their list.
    pub words: Vec<Vec<String>>,
}

impl Scope {
    pub fn new(title: &str, variables: &[(&str, &str)], words: &[&[&str]]) -> Self {
        Self {
            title: title.to_owned(),
            variables: variables.iter().map(|&(name, meaning)| (name.to_owned(), meaning.to_owned())).collect(),
            words: words.iter().map(|list| list.iter().map(|&word| word.to_owned()).collect()).collect(),
        }
    }
}

/// Declares a struct of variables, and the [`Scope`] that describes them.
macro_rules! variables {
    ($visibility:vis struct $name:ident in $scope:ident $title:literal, words $words:expr, { $($field:ident $meaning:literal,)+ }) => {
        $visibility struct $name {
            $(#[doc = $meaning] pub $field: i64,)+
        }

        $visibility static $scope: std::sync::LazyLock<std::sync::Arc<$crate::language::formula::Scope>> =
            std::sync::LazyLock::new(|| {
                $crate::language::formula::Scope::new($title, &[$((stringify!($field), $meaning)),+], $words).into()
            });

        impl From<$name> for $crate::language::formula::Registers {
            #[inline(always)]
            fn from(variables: $name) -> Self {
                Self::holding(&[$(variables.$field),+])
            }
        }
    };
}
pub(crate) use variables;
