//! Which routine calls which. None may come round to itself, so they can be put in order.

use super::program::{Program, Role};
use super::source::{Diagnostics, Span};
use super::tree::Op;

pub struct Order {
    /// For each routine: higher than that of any that it calls.
    pub rank: Vec<usize>,
    /// For each routine: whether it can come to a choice.
    pub chooses: Vec<bool>,
}

fn callees(program: &Program, routine: usize) -> Vec<(usize, Span)> {
    let mut callees = Vec::new();
    for node in program.routines[routine].body.all() {
        match node.op {
            Op::Routine(callee) => callees.push((callee, node.span)),
            Op::Make(record) => callees.extend(node.parts.iter().filter_map(|part| match part.op {
                Op::Default(field) => Some((program.records[record].fields[field].default, node.span)),
                _ => None,
            })),
            _ => {}
        }
    }
    callees
}

pub fn order(program: &Program, complaints: &mut Diagnostics) -> Order {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Never,
        UnderWay,
        Done,
    }
    let routines = &program.routines;
    let calls: Vec<_> = (0..routines.len()).map(|routine| callees(program, routine)).collect();
    let (mut visits, mut done) = (vec![Visit::Never; routines.len()], 0..);
    let mut order = Order { rank: vec![0; routines.len()], chooses: vec![false; routines.len()] };
    // Each routine on the path, with how many of its calls have been followed.
    let mut path: Vec<(usize, usize)> = Vec::new();
    for start in 0..routines.len() {
        path.extend((visits[start] == Visit::Never).then_some((start, 0)));
        while let Some((routine, followed)) = path.pop() {
            visits[routine] = Visit::UnderWay;
            let Some(&(callee, span)) = calls[routine].get(followed) else {
                let itself = routines[routine].body.all().any(|node| matches!(node.op, Op::Choose(_)));
                order.chooses[routine] = itself || calls[routine].iter().any(|(callee, _)| order.chooses[*callee]);
                (visits[routine], order.rank[routine]) = (Visit::Done, done.next().unwrap_or(0));
                continue;
            };
            path.push((routine, followed + 1));
            let (name, by) = (&routines[callee].name.text, &routines[routine].name.text);
            match visits[callee] {
                Visit::Never => path.push((callee, 0)),
                Visit::Done => {}
                Visit::UnderWay if routines[callee].role == Role::Default => {
                    complaints.add(
                        span.error(format!("a record cannot hold its own kind, as `{name}` would")).help(HOLDS_ITSELF),
                    );
                }
                Visit::UnderWay => {
                    let way = if callee == routine { String::new() } else { format!(", by way of `{by}`") };
                    complaints.add(
                        span.error(format!("`{name}` calls itself{way}")).help("repeat with a `while` loop instead"),
                    );
                }
            }
        }
    }
    for (tactic, _) in
        routines.iter().zip(&order.chooses).filter(|(routine, chooses)| routine.role == Role::Tactic && **chooses)
    {
        complaints.add(tactic.body.span.error("a tactic may not come to a choice itself"));
    }
    order
}

pub const HOLDS_ITSELF: &str = "keep the records in a list, and give each the other's position in it";
