//! Lints: warnings about what is legal but seldom meant. The one error here is for a statement that has no effect.
//!
//! Most warnings are only about the designer's own file, since what it extends is not theirs to mend.

mod dice;
mod divisions;
mod secrets;
mod tables;
mod unused;

pub use self::divisions::warn_of_every_whole_division;
use super::program::Program;
use super::source::Diagnostics;
use super::tree::{Node, StatementKind};

pub fn lint(program: &Program, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    // These read the routines and not the instances, so that they cover functions which nothing calls.
    for routine in &program.routines {
        for node in routine.body.nodes() {
            if node.span().file == 0 {
                dice::warn_of_ambiguous_notation(program, node, warnings);
            }
            if let Node::Statement(statement) = node
                && let StatementKind::Expr(value) = &statement.kind
            {
                unused::check_dropped_value(program, value, errors, warnings);
            }
        }
        dice::warn_of_rolls_before_choices(program, routine, warnings);
        unused::warn_of_unread_variables(routine, warnings);
    }
    unused::warn_of_unused_declarations(program, warnings);
    tables::warn_of_near_spellings(program, warnings);
    tables::warn_of_surprising_cells(program, warnings);
    tables::warn_of_picks_that_ignore_copies(program, warnings);
    divisions::warn_of_lost_fractions(program, warnings);
    tables::warn_of_slips_in_extensions(program, warnings);
    secrets::warn_of_secret_choices_in_sight(program, warnings);
}
