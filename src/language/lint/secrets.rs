//! The lint for a choice that is meant to be secret, and is not.

use std::collections::BTreeSet;

use crate::language::program::{Instance, Program};
use crate::language::source::Diagnostics;
use crate::language::tree::{Choose, Statement};

/// Storing an answer in a hidden variable does not hide the choice's own variable, which lasts to the end of its block.
pub fn warn_of_secret_choices_in_sight(program: &Program, warnings: &mut Diagnostics) {
    let choices = program.choices(0..program.instances.len()).filter(|(instance, choice)| {
        let span = choice.name.span;
        span.file == 0 && program.secret_choices.contains(&span) && is_seen_by_the_other_side(program, instance, choice)
    });
    for span in BTreeSet::from_iter(choices.map(|(_, choice)| choice.name.span)) {
        let name = program.sources.quote(span);
        let cause = format!("`{name}` is stored as a secret, but is itself still in sight when the other side chooses");
        let help = format!("choose it in a function that returns it, as in `hidden let secret = choose_{name}()`");
        warnings.add(span.error(cause).help(help));
    }
}

fn is_seen_by_the_other_side(program: &Program, instance: &Instance, secret: &Choose) -> bool {
    let scope = &program.routines[instance.routine].locals[secret.variable].scope;
    let may_be_the_others = |choice: &Choose| {
        let is_neither_opposed = choice.opposed.is_none() && secret.opposed.is_none();
        let are_both_opposed = choice.is_always_opposed() && secret.is_always_opposed();
        choice.name.span != secret.name.span && !is_neither_opposed && !are_both_opposed
    };
    let own = instance.body.all_statements().filter_map(Statement::as_choice).filter(|it| scope.contains(&it.picked));
    let calls = instance.body.all_exprs().filter(|it| scope.contains(&it.id)).filter_map(|it| it.as_call());
    let called = program.choices(calls.map(|call| call.callee.instance)).map(|(_, choice)| choice);
    own.chain(called).any(may_be_the_others)
}
