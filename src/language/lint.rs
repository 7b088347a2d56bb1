//! What is legal, but seldom meant.

use std::collections::{BTreeMap, HashSet};

use super::program::{Program, Role, Routine};
use super::source::Complaints;
use super::table::{COPIES, Column, NAME};
use super::tree::{Allowed, Arithmetic, Builtin, Comparison, Name, Node, Op};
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
                doubt_dice(program, node, &mut doubts);
                doubt_copies(program, node, &mut doubts);
            }
            node.parts
                .iter()
                .filter(|_| node.op == Op::Block)
                .for_each(|it| idle_statement(program, it, mistakes, &mut doubts));
        }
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
    doubt_extensions(program, &mut doubts);
    doubts
}

/// A cell that is nearly a word of the rules or of other cells, as `MILL` and `Mill.` are nearly `Mill`, is another word.
fn doubt_spellings(program: &Program, doubts: &mut Complaints) {
    let narrow = |letter: char| {
        if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
    };
    let gist = |word: &str| word.trim_end_matches('.').chars().map(narrow).collect::<String>().to_lowercase();
    let mut cells = Vec::new();
    for table in &program.tables {
        for (at, column) in table.columns.iter().enumerate().filter(|(_, column)| column.is_read) {
            let values =
                table.rows.iter().filter_map(|row| Some((column.holds.read(&row.cells[at].text)?, row.cells[at].span)));
            cells.extend(
                values.flat_map(|(value, span)| value.words().map(|word| (word.to_owned(), span)).collect::<Vec<_>>()),
            );
        }
    }
    // The usual spelling is the one in the rules, or else the commonest.
    let mut weights = BTreeMap::<String, BTreeMap<&str, usize>>::new();
    let written = program.routines.iter().flat_map(|routine| routine.body.all());
    let written =
        written.filter_map(|node| if let Op::Word(word) = &node.op { Some((word, cells.len())) } else { None });
    for (word, weight) in cells.iter().map(|(word, _)| (word, 1)).chain(written) {
        *weights.entry(gist(word)).or_default().entry(word).or_default() += weight;
    }
    for (word, span) in &cells {
        let spellings = &weights[&gist(word)];
        let usual = spellings
            .iter()
            .max_by_key(|(_, weight)| **weight)
            .filter(|(usual, _)| *usual != word && spellings[word.as_str()] <= cells.len());
        if let Some((usual, _)) = usual {
            doubts.add(
                span.says(format!("\"{word}\" is not the same word as \"{usual}\""))
                    .help("if it is meant to be, spell the two alike"),
            );
        }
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
    let digits = |name: &str| name.replace(|letter: char| !letter.is_ascii_digit(), "");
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
                let alike: Vec<_> =
                    theirs.iter().map(|it| &it.text).filter(|it| digits(it) == digits(&cell.text)).collect();
                if let Some(meant) = text::really_near(&cell.text, &alike).filter(|_| column.name == NAME) {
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

fn doubt_copies(program: &Program, node: &Node, doubts: &mut Complaints) {
    if let (Op::Builtin(Builtin::Deck), [Node { op: Op::Each(_), parts, .. }]) = (&node.op, &node.parts[..])
        && let Op::Table(table) = parts[0].op
        && program.tables[table].column(COPIES).is_some()
    {
        let complaint = parts[0].span.says("this takes each row once, whatever its `copies`");
        doubts.add(
            complaint.help(format!("for every copy, go through `deck({})` here", program.tables[table].name.text)),
        );
    }
}

fn doubt_dice(program: &Program, node: &Node, doubts: &mut Complaints) {
    if let (Op::Roll(style), [_, sides, _]) = (&node.op, &node.parts[..])
        && style.faces.is_empty()
        && let Some((sides, meant)) =
            [(66, "10 * d6 + d6"), (666, "100 * d6 + 10 * d6 + d6")].into_iter().find(|it| sides.op == Op::Number(it.0))
    {
        doubts.add(
            node.span
                .says(format!("this die has {sides} sides"))
                .help(format!("for a die for each digit, write `{meant}`")),
        );
    }
    let is_a_test = |place: usize| match node.op {
        Op::If | Op::While | Op::Not | Op::And | Op::Or | Op::Require(_) | Op::Choose(_) => true,
        Op::Builtin(Builtin::If) => place == 0,
        Op::Each(_) => place == 1,
        _ => false,
    };
    let is_added = matches!(node.op, Op::Arithmetic(_) | Op::Assign(Some(_)));
    for (place, comparison) in node.parts.iter().enumerate() {
        let (Op::Compare(sign @ (Comparison::Greater | Comparison::AtLeast)), [roll, target]) =
            (&comparison.op, &comparison.parts[..])
        else {
            continue;
        };
        let (Op::Roll(style), [count, sides, _]) = (&roll.op, &roll.parts[..]) else { continue };
        if count.number() == Some(1) || style.keep.is_some() || !style.faces.is_empty() {
            continue;
        }
        let least = target.number().map(|target| target.saturating_add((*sign == Comparison::Greater).into()));
        let is_always_true = least.zip(count.number()).is_some_and(|(least, count)| least <= count);
        let fits_a_die = least.zip(sides.number()).is_some_and(|(least, sides)| least <= sides);
        let is_unspaced = target.span.start - roll.span.end == if *sign == Comparison::Greater { 1 } else { 2 };
        let cause = match () {
            () if is_always_true => "this is about the dice's total, so it is always true",
            () if !is_a_test(place) && (is_unspaced || (is_added && fits_a_die)) => {
                "this is about the dice's total, and counts no dice"
            }
            () => continue,
        };
        let dice = program.sources.quote(roll.span);
        let help = match least {
            Some(least) if fits_a_die || sides.number().is_none() => {
                format!("to count the dice that show {least} or more, write `hits({dice}, {least})`")
            }
            _ => format!(
                "to count the dice that show 5 or more, write `hits({dice}, 5)`; if the total is meant, put spaces around the sign"
            ),
        };
        doubts.add(comparison.span.says(cause).help(help));
    }
}
