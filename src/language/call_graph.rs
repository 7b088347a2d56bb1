//! Sorts the routines topologically, by a depth-first search of the call graph, and refuses recursion.

use super::program::{Program, Role, Routine};
use super::source::{Diagnostic, Diagnostics, Span};

pub const HOW_TO_LINK_RECORDS: &str = "keep the records in a list, and give each the other's position in it";

pub struct Order {
    /// By routine: its position in post-order, which is higher than that of any routine that it calls.
    pub rank: Vec<usize>,
    /// By routine: whether it, or anything that it calls, has a `choose`.
    pub chooses: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    OnThePath,
    Done,
}

pub fn order(program: &Program, errors: &mut Diagnostics) -> Order {
    let routines = &program.routines;
    let calls: Vec<Vec<(usize, Span)>> = routines.iter().map(calls_in).collect();
    let (mut visits, mut done) = (vec![Visit::NotYet; routines.len()], 0);
    let mut order = Order { rank: vec![0; routines.len()], chooses: vec![false; routines.len()] };
    // Calls may nest deeper than the stack would allow, so the path is explicit: each routine on it, with how many of
    // its calls have been followed.
    let mut path: Vec<(usize, usize)> = Vec::new();
    for start in 0..routines.len() {
        path.extend((visits[start] == Visit::NotYet).then_some((start, 0)));
        while let Some((routine, followed)) = path.pop() {
            visits[routine] = Visit::OnThePath;
            let Some(&(callee, span)) = calls[routine].get(followed) else {
                let has_a_choice = routines[routine].body.all_statements().any(|it| it.as_choice().is_some());
                order.chooses[routine] =
                    has_a_choice || calls[routine].iter().any(|(callee, _)| order.chooses[*callee]);
                (visits[routine], order.rank[routine], done) = (Visit::Done, done, done + 1);
                continue;
            };
            path.push((routine, followed + 1));
            match visits[callee] {
                Visit::NotYet => path.push((callee, 0)),
                Visit::OnThePath => errors.add(recursion(routines, routine, callee, span)),
                Visit::Done => {}
            }
        }
    }
    for (routine, _) in routines.iter().zip(&order.chooses).filter(|(it, chooses)| it.role == Role::Tactic && **chooses)
    {
        errors.add(routine.name.span.error("a tactic may not come to a choice itself"));
    }
    order
}

/// Each routine that this one calls, with the place of the call.
fn calls_in(routine: &Routine) -> Vec<(usize, Span)> {
    routine.body.all_exprs().filter_map(|expr| Some((expr.as_call()?.routine, expr.span))).collect()
}

fn recursion(routines: &[Routine], caller: usize, callee: usize, call: Span) -> Diagnostic {
    let name = &routines[callee].name.text;
    if routines[callee].role == Role::Default {
        return call.error(format!("a record cannot hold its own kind, as `{name}` would")).help(HOW_TO_LINK_RECORDS);
    }
    let way = if callee == caller { String::new() } else { format!(", by way of `{}`", routines[caller].name.text) };
    call.error(format!("`{name}` calls itself{way}")).help("repeat with a `while` loop instead")
}
