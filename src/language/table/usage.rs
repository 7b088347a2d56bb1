//! A pass over the typed tree that finds how the rules use each table: which columns `deck`, `pick` and `.at` go by. It
//! refuses any use that is wrong or ambiguous.

use std::collections::HashSet;

use super::{Column, Holds, NAME, ROLL, Share, Table};
use crate::language::builtins::Builtin;
use crate::language::program::{Instance, Program, SETUP};
use crate::language::source::{Checked, Diagnostics, Span};
use crate::language::tree::{Arithmetic, BuiltinCall, Expr, ExprKind, NodeMut, Statement, StatementKind};
use crate::language::types::{Type, Types};

/// How many variables and copies are looked through, to see if a list was made from a table's rows.
const SEARCH_DEPTH: usize = 4;

/// Sets the share of each call to `deck` and `pick`, and notes in each table which of its columns those read.
pub fn settle(program: &mut Program, errors: &mut Diagnostics) {
    let (shares, mut rolled_on) = check_calls(program, errors);
    for (at, share) in shares {
        let (Share::Copies(column) | Share::Weight(column) | Share::Roll(column)) = share;
        let table = &mut program.tables[at];
        table.columns[column].is_read = true;
        rolled_on.extend((share == Share::Roll(column)).then_some((at, column)));
        if !table.shares.contains(&share) {
            table.shares.push(share);
        }
    }
    for (at, column) in rolled_on {
        (program.tables[at].rolled_on, program.tables[at].columns[column].is_read) = (Some(column), true);
    }
    for instance in &mut program.instances {
        instance.body.visit_mut(|node| {
            if let NodeMut::Expr(Expr { kind: ExprKind::Builtin(call), span, .. }) = node
                && matches!(call.function, Builtin::Deck | Builtin::Pick)
                && let Some(table) = table_of(call.first(), &program.types)
            {
                call.share = program.tables[table].share_for(call, *span).unwrap_or_default();
            }
        });
    }
    let look_ups = program.exprs().filter_map(|expr| check_look_up(program, expr).err());
    program.tables.iter().flat_map(Table::errors).chain(look_ups).for_each(|error| errors.add(error));
}

/// Things of one kind, each with the number of its table.
type ByTable<T> = Vec<(usize, T)>;

/// Gives the shares that `deck` and `pick` go by, and the columns that `.at` looks in.
fn check_calls(program: &Program, errors: &mut Diagnostics) -> (ByTable<Share>, ByTable<usize>) {
    let (mut shares, mut looked_in) = (Vec::new(), Vec::new());
    let alias_class = |expr: &Expr| program.types.alias_class(expr.type_id);
    let whole_tables: HashSet<_> = program.exprs().filter(|expr| expr.as_table().is_some()).map(alias_class).collect();
    for (instance, expr) in program.nodes().filter_map(|(instance, node)| Some((instance, node.as_expr()?))) {
        let Some(call) = expr.call_to(&[Builtin::Deck, Builtin::Pick, Builtin::At]) else { continue };
        let Some(at) = table_of(call.first(), &program.types) else {
            if let Some(column) = &call.column {
                errors.add(column.span.error("this is for the rows of a table, and the list has none"));
            }
            continue;
        };
        let table = &program.tables[at];
        if call.function == Builtin::At {
            looked_in.extend(errors.report(table.only_column(ROLL, expr.span)).flatten().map(|column| (at, column)));
        } else if let Some(share) = errors.report(table.share_for(call, expr.span)) {
            let rows = if whole_tables.contains(&alias_class(call.first())) {
                Rows::MayBeTheTable
            } else if selects_rows(program, instance, call.first(), SEARCH_DEPTH) {
                Rows::Selection
            } else {
                Rows::Other
            };
            errors.report(check_it_is_unambiguous(program, table, (call, expr.span), share, rows));
            shares.extend(share.map(|share| (at, share)));
        }
    }
    (shares, looked_in)
}

/// The table whose rows a list or a deck holds.
fn table_of(list: &Expr, types: &Types) -> Option<usize> {
    if let Type::Row(table) = types.get(list.ty.item()?) { Some(table) } else { None }
}

/// Where the rows that are passed to `deck` or `pick` come from.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    MayBeTheTable,
    /// Some of the table's rows, once each.
    Selection,
    Other,
}

/// Refuses a call that names no column, if its writer may well have meant something other than `share`.
fn check_it_is_unambiguous(
    program: &Program,
    table: &Table,
    (call, span): (&BuiltinCall, Span),
    share: Option<Share>,
    rows: Rows,
) -> Checked<()> {
    let (text, name) = (program.sources.quote(call.first().span), &table.name.text);
    let ask_about_copies = |column: &Column, cause: String| {
        let help = format!(
            "write `deck({text}, copies = {})` for so many of each row, or `deck({text}, copies = 1)` for one of each",
            column.name
        );
        Err(span.error(cause).help(help))
    };
    let may_count = |it: &&Column| may_be_copies(&it.name) && !it.is_read && it.holds == Holds::Numbers;
    match share {
        _ if call.column.is_some() => Ok(()),
        Some(Share::Weight(column)) if table.columns[column].is_read => {
            let cause = format!(
                "the rules read `weight` in `{name}`, so it may be what a row weighs, and not how often it is picked"
            );
            let help = format!(
                "write `pick({text}, weight = weight)` to pick by it, or `pick({text}, weight = 1)` for every row alike"
            );
            Err(span.error(cause).help(help))
        }
        Some(Share::Copies(column)) if rows == Rows::Selection => {
            let (column, heading) = (&table.columns[column], &table.columns[column].heading.text);
            ask_about_copies(
                column,
                format!("this list has each row of `{name}` once, whatever its column `{heading}` says"),
            )
        }
        None if call.function == Builtin::Deck
            && rows != Rows::Other
            && let Some(column) = table.columns.iter().find(may_count) =>
        {
            let heading = &column.heading.text;
            ask_about_copies(
                column,
                format!("the column `{heading}` of `{name}` is never read, and may be how many copies there are"),
            )
        }
        Some(Share::Copies(_) | Share::Weight(_) | Share::Roll(_)) | None => Ok(()),
    }
}

/// Whether a column of this name may count copies, though it may as well number the rows or say what they give.
fn may_be_copies(name: &str) -> bool {
    let is_about_copies = |word| ["copies", "qty", "quantity", "count"].contains(&word);
    ["num", "number", "amount"].contains(&name)
        || name.split('_').any(is_about_copies)
        || ["in_deck", "per_deck", "of_cards"].iter().any(|ending| name.ends_with(ending))
}

/// Whether a list is made straight from a table's rows, looking through at most `depth` steps.
fn selects_rows(program: &Program, instance: &Instance, list: &Expr, depth: usize) -> bool {
    let selects = |instance: &Instance, source: &Expr| depth > 0 && selects_rows(program, instance, source, depth - 1);
    let copies = list.call_to(&[Builtin::Sorted, Builtin::Reversed, Builtin::Copy]).is_some();
    if let Some(each) = list.as_comprehension() {
        each.value.as_local() == Some(each.variable) && selects(instance, &each.source)
    } else if copies || list.operands_of(Arithmetic::Add).is_some() {
        list.operands().into_iter().any(|operand| selects(instance, operand))
    } else if let Some(slot) = list.as_local() {
        instance.body.all_statements().any(
            |it| matches!(&it.kind, StatementKind::Let { variable, value } if *variable == slot && selects(instance, value)),
        )
    } else if let Some(global) = list.as_global() {
        let setup = &program.instances[SETUP];
        let mut starts = setup.body.statements.iter().filter_map(Statement::as_assignment);
        starts.any(|(target, _, value)| target.as_global() == Some(global) && selects(setup, value))
    } else {
        list.as_table().is_some()
    }
}

/// `table["name"]` must find one row.
fn check_look_up(program: &Program, expr: &Expr) -> Checked<()> {
    let Some((list, key)) = expr.as_index() else { return Ok(()) };
    let Some((table, name)) = list.as_table().map(|at| &program.tables[at]).zip(key.as_word()) else { return Ok(()) };
    table.namesakes(name).map_or(Ok(()), |[first, second]| {
        let cause = format!(
            "rows {} and {} of `{}` both have the {NAME} \"{name}\"",
            first.number, second.number, table.name.text
        );
        let help =
            format!("rename or remove one of them, or take a row by its position, as in `{}[1]`", table.name.text);
        Err(key.span.error(cause).help(help))
    })
}
