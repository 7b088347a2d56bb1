//! What is legal, but seldom meant.

mod dice;
mod divisions;
mod tables;

use std::collections::HashSet;

pub use self::divisions::doubt_lone_divisions;
use super::program::{Program, Role, Routine};
use super::source::Diagnostics;
use super::tree::{Arithmetic, Builtin, Comparison, Node, Op};

/// A statement that only works something out is a mistake. The rest are doubts.
pub fn lint(program: &Program, mistakes: &mut Diagnostics) -> Diagnostics {
    let mut doubts = Diagnostics::default();
    let (mut parameters, mut globals, mut tables, mut called) =
        (HashSet::new(), HashSet::new(), HashSet::new(), HashSet::new());
    for routine in &program.routines {
        let mut locals = HashSet::new();
        for node in read_in(&routine.body) {
            match node.op {
                Op::Local(slot) => locals.insert(slot),
                Op::Global(global) => globals.insert(global),
                Op::Parameter(parameter) => parameters.insert(parameter),
                Op::Table(table) => tables.insert(table),
                Op::Routine(callee) => called.insert(callee),
                _ => false,
            };
            // What a file extends is not its writer's to mend.
            if node.span.file == 0 {
                dice::doubt_dice(program, node, &mut doubts);
            }
            node.parts
                .iter()
                .filter(|_| node.op == Op::Block)
                .for_each(|it| idle_statement(program, it, mistakes, &mut doubts));
        }
        dice::doubt_rolls_in_sight(program, routine, &mut doubts);
        let unread =
            routine.locals.iter().enumerate().filter(|(slot, local)| local.is_declared && !locals.contains(slot));
        for (_, local) in unread.filter(|(_, local)| local.name.span.file == 0 && !local.name.text.starts_with('_')) {
            doubts.add(
                local.name.span.error(format!("`{}` is never read", local.name.text)).help("use it, or remove it"),
            );
        }
    }
    let parameters = program
        .parameters
        .iter()
        .enumerate()
        .filter(|(at, _)| !parameters.contains(at))
        .map(|(_, it)| (&it.name, "parameter", "read"));
    let globals = program
        .globals
        .iter()
        .enumerate()
        .filter(|(at, it)| !it.is_metric && !globals.contains(at))
        .map(|(_, it)| (&it.name, "variable", "read"));
    let tables = program
        .tables
        .iter()
        .enumerate()
        .filter(|(at, _)| !tables.contains(at))
        .map(|(_, it)| (&it.name, "table", "read"));
    let is_idle = |(at, it): &(usize, &Routine)| it.role == Role::Function && !called.contains(at);
    let functions = program.routines.iter().enumerate().filter(is_idle).map(|(_, it)| (&it.name, "function", "called"));
    let reported: HashSet<_> = program.modes.iter().flat_map(|mode| &mode.figures).collect();
    let figures = program
        .figures
        .iter()
        .enumerate()
        .filter(|(at, _)| !reported.contains(at))
        .map(|(_, it)| (&it.name, "figure", "reached in play"));
    for (name, what, done) in
        parameters.chain(globals).chain(tables).chain(functions).chain(figures).filter(|(name, ..)| name.span.file == 0)
    {
        let what = if what == "figure" { String::new() } else { format!("the {what} ") };
        doubts.add(name.span.error(format!("{what}`{}` is never {done}", name.text)).help("use it, or remove it"));
    }
    tables::doubt_spellings(program, &mut doubts);
    tables::doubt_tables(program, &mut doubts);
    tables::doubt_picks(program, &mut doubts);
    divisions::doubt_lost_fractions(program, &mut doubts);
    tables::doubt_extensions(program, &mut doubts);
    doubt_bluffs(program, &mut doubts);
    doubts
}

/// No agent mixes its play, so a choice that is kept from the other side is no secret to one that learns.
fn doubt_bluffs(program: &Program, doubts: &mut Diagnostics) {
    let is_opposed = |node: &Node| matches!(node.op, Op::Choose(_)) && node.parts[3].given().is_some();
    let has_two_sides = program.nodes().any(|(_, node)| is_opposed(node));
    for span in program.secret_choices.iter().filter(|span| has_two_sides && span.file == 0) {
        let cause = format!(
            "`{}` is chosen in secret, but only the novice varies its choices, so a learning agent on the other side will know it",
            program.sources.quote(*span)
        );
        doubts.add(span.error(cause).help("to keep it a secret, leave it to chance, as with `pick` or a roll"));
    }
}

/// Every node but the variables that are only given a value.
fn read_in(body: &Node) -> impl Iterator<Item = &Node> {
    let mut written = None;
    body.all().filter(move |node| {
        let is_read = written.take().is_none_or(|id| id != node.id);
        if let (Op::Assign(operator), [target @ Node { op: Op::Local(_) | Op::Global(_), .. }, value]) =
            (&node.op, &node.parts[..])
        {
            // Adding to a list changes it for whoever else has it.
            let may_be_a_list = operator.is_some() && value.number().is_none() && !matches!(value.op, Op::Roll(_));
            written = (!may_be_a_list).then_some(target.id);
        }
        is_read
    })
}

fn idle_statement(program: &Program, statement: &Node, mistakes: &mut Diagnostics, doubts: &mut Diagnostics) {
    use Op::{
        Assign, Block, Break, Choose, Continue, End, For, If, Let, Match, Require, Return, Routine, Say, Track, While,
    };
    match &statement.op {
        Assign(_) | Block | Break | Choose(_) | Continue | End(..) | For(_) | If | Let(_) | Match | Require(_)
        | Return => return,
        Routine(_) | Say(_) | Track(..) | While => return,
        Op::Builtin(method) if method.changes_its_owner() => return,
        _ => {}
    }
    let (span, text) = (statement.span, program.sources.quote(statement.span));
    let rolls =
        |node: &Node| matches!(node.op, Op::Roll(_) | Op::Builtin(Builtin::Chance | Builtin::Pick | Builtin::Roll));
    let acts = |node: &Node| {
        matches!(node.op, Routine(_)) || matches!(node.op, Op::Builtin(method) if method.changes_its_owner())
    };
    let keep = format!("keep the result, as in `let result = {text}`");
    match &statement.op {
        Op::Compare(Comparison::Equal) => mistakes
            .add(span.error("this only compares, and the answer is lost").help("to give a value, write a single `=`")),
        Op::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract))
            if matches!(statement.parts[0].op, Op::Local(_) | Op::Global(_) | Op::Field(_))
                && !statement.all().any(acts) =>
        {
            mistakes.add(span.error("this changes nothing").help(format!("to change a variable, write `{sign}=`")));
        }
        _ if statement.all().any(rolls) => doubts.add(span.error("this roll is never read").help(keep)),
        _ if statement.all().any(acts) => doubts.add(span.error("this value is never read").help(keep)),
        Op::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply)) => {
            mistakes.add(span.error("this changes nothing").help(format!("to change a variable, write `{sign}=`")));
        }
        Op::Word(_) => mistakes.add(
            span.error("these words do nothing").help("start a comment with `#`, and a line of the replay with `say`"),
        ),
        _ => mistakes.add(span.error("this changes nothing").help(keep)),
    }
}
