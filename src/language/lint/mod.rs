//! What is legal, but seldom meant.

mod dice;

use std::collections::{BTreeMap, HashSet};

use super::program::{Instance, Program, Role, Routine};
use super::source::Complaints;
use super::table::{self, Column, Holds, NAME, ROLL, Row, Share};
use super::tree::{Allowed, Arithmetic, Builtin, Comparison, Name, Node, Op};
use super::types::Type;
use crate::text;

/// A statement that only works something out is a mistake. The rest are doubts.
pub fn lint(program: &Program, mistakes: &mut Complaints) -> Complaints {
    let mut doubts = Complaints::default();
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
            doubts
                .add(local.name.span.says(format!("`{}` is never read", local.name.text)).help("use it, or remove it"));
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
        doubts.add(name.span.says(format!("{what}`{}` is never {done}", name.text)).help("use it, or remove it"));
    }
    doubt_spellings(program, &mut doubts);
    doubt_tables(program, &mut doubts);
    doubt_lost_fractions(program, &mut doubts);
    doubt_extensions(program, &mut doubts);
    doubts
}

/// A cell that is nearly a word which the rules look for in its column, or nearly another of that column's cells, as
/// `MILL` and `Mill.` are nearly `Mill`, is another word.
fn doubt_spellings(program: &Program, doubts: &mut Complaints) {
    let narrow = |letter: char| {
        if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
    };
    let gist = |word: &str| word.trim_end_matches('.').chars().map(narrow).collect::<String>().to_lowercase();
    for table in &program.tables {
        for (at, column) in table.columns.iter().enumerate().filter(|(_, column)| column.is_read) {
            let values =
                table.rows.iter().filter_map(|row| Some((column.holds.read(&row.cells[at].text)?, row.cells[at].span)));
            let cells: Vec<_> = values
                .flat_map(|(value, span)| value.words().map(|word| (word.to_owned(), span)).collect::<Vec<_>>())
                .collect();
            let words = program.types.layers(column.type_id).last().and_then(|id| program.types.words(id));
            // The usual spelling is the one in the rules, or else the commonest.
            let mut weights = BTreeMap::<String, BTreeMap<&str, usize>>::new();
            let sought = words.iter().flat_map(|words| &words.sought).map(|word| (word, cells.len()));
            for (word, weight) in cells.iter().map(|(word, _)| (word, 1)).chain(sought) {
                *weights.entry(gist(word)).or_default().entry(word).or_default() += weight;
            }
            for (word, span) in &cells {
                let spellings = &weights[&gist(word)];
                let usual = spellings.iter().max_by_key(|(_, weight)| **weight);
                if let Some((usual, _)) =
                    usual.filter(|(usual, _)| *usual != word && spellings[word.as_str()] <= cells.len())
                {
                    let complaint = span.says(format!("\"{word}\" is not the same word as \"{usual}\""));
                    doubts.add(complaint.help("if it is meant to be, spell the two alike"));
                }
            }
        }
    }
}

/// What a table has that a designer may not expect to be played as it is.
fn doubt_tables(program: &Program, doubts: &mut Complaints) {
    for table in program.tables.iter().filter(|table| table.name.span.file == 0) {
        let is_a_number = |column: &&Column| {
            column.is_read && matches!(column.holds, Holds::Numbers | Holds::Fractions | Holds::Dice)
        };
        let has_numbers = table.columns.len() > 2 && table.columns[1..].iter().any(|it| is_a_number(&it));
        let is_bare = |row: &&Row| (1..row.cells.len()).all(|column| !row.is_filled(column));
        for row in table.rows.iter().filter(|_| has_numbers).filter(is_bare) {
            let complaint = row.span.says(format!(
                "row {} of `{}` has only its first cell, so it is played with 0 for each number",
                row.number, table.name.text
            ));
            doubts.add(complaint.help("if it is a note or a subheading, remove it; if not, fill in a 0"));
        }
        let Some(column) =
            table.rolled_on.filter(|&at| table.shares.contains(&Share::Roll(at)) && table.columns[at].name == ROLL)
        else {
            continue;
        };
        let results = table.rows.iter().filter_map(|row| table::results(&row.cells[column].text));
        let ends = results.reduce(|all, more| (all.0.min(more.0), all.1.max(more.1)));
        if let Some((count @ 2..=4, highest)) = ends.filter(|(lowest, highest)| {
            [4, 6, 8, 10, 12, 20].iter().any(|sides| lowest.checked_mul(*sides) == Some(*highest))
        }) {
            let (dice, heading) = (format!("{count}d{}", highest / count), &table.columns[column].heading);
            let complaint = heading
                .span
                .says(format!("these results are those of {dice}, but `pick` takes each as equally likely"));
            doubts.add(complaint.help(format!("to roll {dice} on them, head the column `{dice}`")));
        }
    }
}

/// A division of whole numbers has rounded down already, so what follows cannot keep or round its fraction.
fn doubt_lost_fractions(program: &Program, doubts: &mut Complaints) {
    for (instance, node) in program.nodes().filter(|(_, node)| node.span.file == 0) {
        let wants_a_fraction = matches!(node.op, Op::Builtin(Builtin::Round | Builtin::Ceil))
            || (matches!(node.op, Op::Arithmetic(_)) && program.type_of(instance, node) == Type::Fraction);
        let is_taken_as_one = |part: &&Node| wants_a_fraction || instance.conversions.contains_key(&part.id);
        node.parts.iter().filter(is_taken_as_one).for_each(|part| doubt_division(program, instance, part, doubts));
    }
}

/// Dice rollers disagree about whether `4d20/4` rounds.
pub fn doubt_lone_divisions(program: &Program, doubts: &mut Complaints) {
    for (instance, node) in program.nodes().filter(|(_, node)| node.op != Op::Builtin(Builtin::Floor)) {
        node.parts.iter().for_each(|part| doubt_division(program, instance, part, doubts));
    }
}

fn doubt_division(program: &Program, instance: &Instance, node: &Node, doubts: &mut Complaints) {
    if node.op == Op::Arithmetic(Arithmetic::Divide) && program.type_of(instance, node) == Type::Number {
        let [text, left, right] = [node, &node.parts[0], &node.parts[1]].map(|it| program.sources.quote(it.span));
        let exact = if node.parts[1].number().is_some() && !right.contains(')') {
            format!("{left} / {right}.0")
        } else {
            format!("{left} * 1.0 / {right}")
        };
        let help = format!("to keep the fraction, write `{exact}`; to say that it rounds down, write `floor({text})`");
        doubts.add(node.span.says("`/` between whole numbers rounds down").help(help));
    }
}

/// A slip in `extend table` or in a `param` makes a new column, row or word, which nothing then acts on.
fn doubt_extensions(program: &Program, doubts: &mut Complaints) {
    let written = program.routines.iter().flat_map(|routine| routine.body.all());
    let mut known: HashSet<String> =
        written.filter_map(|node| if let Op::Word(word) = &node.op { Some(word.clone()) } else { None }).collect();
    for (table, row) in program.tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row))) {
        let is_settled = |(cell, column): &(&Name, &Column)| {
            cell.span.file != 0 || !cell.text.starts_with('[') || column.name == NAME
        };
        let values =
            row.cells.iter().zip(&table.columns).filter(is_settled).filter_map(|(cell, it)| it.holds.read(&cell.text));
        values.for_each(|value| known.extend(value.words().map(str::to_owned)));
    }
    let mut words = Vec::from_iter(&known);
    words.sort();
    for parameter in program.parameters.iter().filter(|it| it.name.span.file == 0 && it.allowed == Allowed::Any) {
        for word in parameter.default.words().filter(|word| !known.contains(*word)) {
            if let Some(meant) = text::really_near(word, &words).filter(|it| text::fold(it) != text::fold(word)) {
                let complaint = parameter.name.span.says(format!("nothing else in the rules names \"{word}\""));
                doubts.add(complaint.help(format!("did you mean \"{meant}\"?")));
            }
        }
    }
    for table in program.tables.iter().filter(|table| table.name.span.file != 0) {
        for (at, column) in table.columns.iter().enumerate() {
            let filled = table.rows.iter().map(|row| &row.cells[at]).filter(|cell| !cell.text.is_empty());
            let (own, theirs): (Vec<_>, Vec<_>) = filled.partition(|cell| cell.span.file == 0);
            if let Some(first) = own.first().filter(|_| theirs.is_empty() && !column.is_read) {
                let others: Vec<_> = table.columns.iter().map(|it| &it.name).filter(|it| **it != column.name).collect();
                let help = text::nearest(&column.name, &others)
                    .map_or("use it, or remove it".to_owned(), |it| format!("did you mean `{it}`?"));
                doubts.add(first.span.says(format!("the new column `{}` is never read", column.name)).help(help));
            }
            for cell in own {
                let theirs = Vec::from_iter(theirs.iter().map(|it| &it.text));
                if let Some(meant) = text::misspelling_of(&cell.text, &theirs).filter(|_| column.name == NAME) {
                    let complaint = cell.span.says(format!("`{}` is a new row of `{}`", cell.text, table.name.text));
                    doubts.add(complaint.help(format!("did you mean to change `{meant}`?")));
                }
                let list = column.holds.read(&cell.text).filter(|_| column.is_read && cell.text.starts_with('['));
                for word in list.iter().flat_map(|list| list.words()).filter(|word| !known.contains(*word)) {
                    let help = text::really_near(word, &words)
                        .map_or("add a rule for it".to_owned(), |it| format!("did you mean `{it}`?"));
                    doubts.add(cell.span.says(format!("nothing else in the rules names \"{word}\"")).help(help));
                }
            }
        }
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

fn idle_statement(program: &Program, statement: &Node, mistakes: &mut Complaints, doubts: &mut Complaints) {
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
            .add(span.says("this only compares, and the answer is lost").help("to give a value, write a single `=`")),
        Op::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract))
            if matches!(statement.parts[0].op, Op::Local(_) | Op::Global(_) | Op::Field(_))
                && !statement.all().any(acts) =>
        {
            mistakes.add(span.says("this changes nothing").help(format!("to change a variable, write `{sign}=`")));
        }
        _ if statement.all().any(rolls) => doubts.add(span.says("this roll is never read").help(keep)),
        _ if statement.all().any(acts) => doubts.add(span.says("this value is never read").help(keep)),
        Op::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply)) => {
            mistakes.add(span.says("this changes nothing").help(format!("to change a variable, write `{sign}=`")));
        }
        Op::Word(_) => mistakes.add(
            span.says("these words do nothing").help("start a comment with `#`, and a line of the replay with `say`"),
        ),
        _ => mistakes.add(span.says("this changes nothing").help(keep)),
    }
}
