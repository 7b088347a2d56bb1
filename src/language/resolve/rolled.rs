//! Puts a roll in the players' sight if it is made before a choice and is still needed after it, as the die is in
//! `d20 + boost()`.
//!
//! The solver's position holds such a roll, so perfect play would go by it. Each therefore gets a variable that nobody
//! wrote, and every agent and tactic sees it as it sees any other.

use std::collections::HashSet;

use crate::language::call_graph as order;
use crate::language::data::Datum;
use crate::language::program::{Local, Program};
use crate::language::source::Diagnostics;
use crate::language::table::{self, Holds};
use crate::language::tree::{Builtin, Name, Node, Op};

/// What playing a node may come to.
#[derive(Clone, Copy, Default)]
struct Does {
    rolls: bool,
    chooses: bool,
    /// The number after that of its last node.
    end: usize,
}

struct Search<'a> {
    program: &'a Program,
    /// By routine, for those that have been searched.
    routines: &'a [Does],
    dice_columns: &'a HashSet<&'a str>,
    found: Vec<Local>,
}

pub fn put_in_sight(program: &mut Program) {
    let order = order::order(program, &mut Diagnostics::default());
    if !order.chooses.contains(&true) {
        return;
    }
    let columns = program.tables.iter().flat_map(|table| &table.columns);
    let dice_columns = columns.filter(|it| it.holds == Holds::Dice).map(|it| it.name.as_str()).collect();
    let mut callees_first: Vec<usize> = (0..program.routines.len()).collect();
    callees_first.sort_by_key(|&routine| order.rank[routine]);
    let (mut routines, mut found) = (vec![Does::default(); callees_first.len()], Vec::new());
    for routine in callees_first {
        let mut search = Search { program, routines: &routines, dice_columns: &dice_columns, found: Vec::new() };
        let does = search.visit(&program.routines[routine].body);
        found.extend(search.found.into_iter().map(|local| (routine, local)));
        routines[routine] = does;
    }
    let locals = program.routines.iter().flat_map(|routine| &routine.locals).map(|it| &it.name);
    let outer = program.globals.iter().map(|it| &it.name).chain(program.parameters.iter().map(|it| &it.name));
    let taken: HashSet<String> = locals.chain(outer).map(|name| name.text.clone()).chain(program.words()).collect();
    let names = ["rolled".to_owned()].into_iter().chain((2..).map(|number| format!("rolled_{number}")));
    for ((routine, mut local), name) in found.into_iter().zip(names.filter(|name| !taken.contains(name))) {
        local.name.text = name;
        program.routines[routine].locals.push(local);
    }
}

impl Search<'_> {
    fn visit(&mut self, node: &Node) -> Does {
        let parts: Vec<Does> = node.parts.iter().map(|part| self.visit(part)).collect();
        let mut all = Does { end: parts.last().map_or(node.id + 1, |last| last.end), ..self.alone(node) };
        for (place, (part, does)) in node.parts.iter().zip(&parts).enumerate() {
            if does.rolls && waits_for_the_rest(node, place) && parts[place + 1..].iter().any(|later| later.chooses) {
                self.show(part, matches!(node.op, Op::Assign(_)), does.end..all.end);
            }
            (all.rolls, all.chooses) = (all.rolls || does.rolls, all.chooses || does.chooses);
        }
        all
    }

    /// Without its parts.
    fn alone(&self, node: &Node) -> Does {
        use Builtin::{Chance, Draw, Hits, Pick, Pool, Roll};
        let rolls = match &node.op {
            Op::Routine(routine) => return self.routines[*routine],
            Op::Roll(_) | Op::Builtin(Chance | Draw | Hits | Pick | Pool | Roll) => true,
            Op::Parameter(at) => matches!(self.program.parameters[*at].default, Datum::Dice(_)),
            Op::Field(name) => self.dice_columns.contains(table::key(&name.text).as_str()),
            _ => false,
        };
        Does { rolls, chooses: matches!(node.op, Op::Choose(_)), end: 0 }
    }

    /// `is_a_target` says that the node is about to be given a value.
    fn show(&mut self, node: &Node, is_a_target: bool, sight: std::ops::Range<usize>) {
        // Of these, only the parts have been worked out.
        if is_a_target || matches!(node.op, Op::Range | Op::Given(_)) {
            let rolling: Vec<_> = node.parts.iter().filter(|part| part.all().any(|it| self.alone(it).rolls)).collect();
            return rolling.into_iter().for_each(|part| self.show(part, false, sight.clone()));
        }
        let name = Name { text: String::new(), span: node.span };
        self.found.push(Local { name, is_hidden: false, is_declared: false, sight, shows: Some(node.id) });
    }
}

/// Whether the value of this part of a node is kept while its later parts are played.
fn waits_for_the_rest(node: &Node, place: usize) -> bool {
    match node.op {
        Op::For(_) | Op::Each(_) => place == 0,
        // `hits` rolls last, and `dice` not at all.
        Op::Builtin(Builtin::If | Builtin::Hits | Builtin::Dice) => false,
        Op::Builtin(_) | Op::Routine(_) | Op::Make(_) | Op::Item | Op::Roll(_) | Op::Assign(_) => true,
        Op::Arithmetic(_) | Op::Compare(_) | Op::In | Op::Range | Op::List => true,
        _ => false,
    }
}
