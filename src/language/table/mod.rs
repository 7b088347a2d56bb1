//! Tables: from written cells to columns that each hold one kind of value.
//!
//! [`spreadsheet`] finds the rows of a CSV file, [`cell`] reads each cell, and [`usage`] settles which columns `deck`,
//! `pick` and `.at` go by. Where a table could be read in two ways, it is refused.

mod cell;
mod results;
pub mod spreadsheet;
pub mod usage;

pub use cell::{Holds, dice, doubtful_mark, fraction, is_nothing, is_rounded, truth};
pub use results::{HOW_TO_WRITE_RESULTS, misfit, results};
pub use usage::Share;

use super::data::Datum;
use super::limits::ITEMS;
use super::source::{Checked, Diagnostic, Span};
use super::tree::{Name, Origin};
use super::types::TypeId;
use crate::text;

pub const NAME: &str = "name";
pub const ROLL: &str = "roll";
pub const WEIGHT: &str = "weight";
pub const COPIES: &str = "copies";
/// Other names for a column of copies.
const QUANTITIES: [&str; 2] = ["qty", "quantity"];

#[derive(Clone, Debug)]
pub struct Table {
    pub name: Name,
    pub title: String,
    pub origin: Origin,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// The ways in which the rules deal its rows or pick among them.
    pub shares: Vec<Share>,
    /// The column of results, if the rules roll on it.
    pub rolled_on: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// As it is written.
    pub heading: Name,
    pub holds: Holds,
    pub type_id: TypeId,
    /// Whether the rules read it. What is wrong in any other column harms nothing.
    pub is_read: bool,
    /// A later heading of the same name, whose column is left out.
    pub repeat: Option<Span>,
    /// The number of the first row with a cell such as `1,500`, where nothing shows whether that is one and a half.
    doubtful_row: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// As its writer would count it: in a spreadsheet, or from the first under the headings.
    pub number: usize,
    pub span: Span,
    pub cells: Vec<Name>,
    /// A comma in a file with semicolons, and otherwise a point.
    pub decimal_mark: char,
    /// Whether it has just one cell filled and an empty row above it, as a note or a subheading has.
    pub stands_apart: bool,
}

impl Row {
    /// A line with `|` between its cells.
    pub fn written(number: usize, line: &str, span: Span) -> Self {
        let mut at = 0;
        let cell = |text: &str| {
            let start = at + text.len() - text.trim_start().len();
            at += text.len() + 1;
            Name { text: text.trim().to_owned(), span: span.part(start..start + text.trim().len()) }
        };
        Self { number, span, cells: line.split('|').map(cell).collect(), decimal_mark: '.', stands_apart: false }
    }

    pub fn is_filled(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| !cell.text.is_empty())
    }
}

/// `Hit Points` is `hit_points`.
pub fn key(heading: &str) -> String {
    let words = heading.split(|c: char| !unicode_ident::is_xid_continue(c) || c == '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

impl Column {
    fn new(name: String, heading: Name, rows: &[Row], at: usize) -> Self {
        let cells: Vec<&str> = rows.iter().map(|row| row.cells[at].text.as_str()).collect();
        let holds = match (name.as_str(), Holds::of(&cells)) {
            (NAME, _) => Holds::Words,
            _ if holds_results(&name, &heading.text, &cells)
                && cells.iter().any(|it| it.contains(',') || !is_nothing(it) && Holds::Numbers.read(it).is_none()) =>
            {
                Holds::Words
            }
            (_, holds) => holds,
        };
        let shows_decimals = |mark: char| {
            cells.iter().any(|it| it.contains(mark) && cell::doubtful_mark(it).is_none() && fraction(it).is_some())
        };
        let marks: Vec<char> = ['.', ','].into_iter().filter(|&mark| shows_decimals(mark)).collect();
        // A spreadsheet writes no last zero after the decimals, unless it does so for the whole column.
        let is_doubtful = |(row, cell): &(&Row, &&str)| {
            cell::doubtful_mark(cell)
                .is_some_and(|mark| !marks.contains(&mark) && (mark != row.decimal_mark || cell.ends_with('0')))
        };
        let doubtful_row =
            rows.iter().zip(&cells).find(is_doubtful).filter(|_| holds == Holds::Fractions).map(|(row, _)| row.number);
        Self { name, heading, holds, type_id: TypeId::default(), is_read: false, repeat: None, doubtful_row }
    }
}

/// Whether this is the column `roll`, or one that is headed by dice and mostly holds their results.
fn holds_results(name: &str, heading: &str, cells: &[&str]) -> bool {
    let are_results =
        || 2 * cells.iter().filter(|it| results(it).is_some() || cell::is_a_date(it)).count() >= cells.len();
    name == ROLL || (results::dice_in(heading).is_some() && are_results())
}

impl Table {
    /// The first row has the headings. Columns without one, and rows with nothing under any, are left out.
    pub fn new(name: Name, title: String, origin: Origin, mut rows: Vec<Row>) -> Checked<Self> {
        let no_rows = || {
            name.span
                .error(format!("the table `{}` has no rows", name.text))
                .help("give it a line of headings, and then its rows")
        };
        if rows.is_empty() {
            return Err(no_rows());
        }
        let headings = rows.remove(0).cells;
        let has_a_num = headings.iter().any(|heading| key(&heading.text) == "num");
        // By name: the column's position, and any later heading of that name.
        let mut named = indexmap::IndexMap::<String, (usize, Option<Span>)>::new();
        for (at, heading) in headings.iter().enumerate() {
            let name = if heading.text == "#" && !has_a_num { "num".to_owned() } else { key(&heading.text) };
            if !name.is_empty() {
                named.entry(name).and_modify(|(_, repeat)| *repeat = Some(heading.span)).or_insert((at, None));
            }
        }
        let is_a_rule = |row: &Row| row.cells.iter().all(|cell| cell.text.chars().all(|c| "-:=".contains(c)));
        let repeats_the_headings = |row: &Row| {
            headings.len() > 1 && row.cells.iter().map(|it| &it.text).eq(headings.iter().map(|it| &it.text))
        };
        let is_filled =
            |row: &Row| named.values().any(|(at, _)| row.is_filled(*at)) || named.values().any(|it| it.1.is_some());
        rows.retain(|row| is_filled(row) && !is_a_rule(row) && !repeats_the_headings(row));
        if rows.len() > ITEMS || named.len() > 100 {
            return Err(name
                .span
                .error(format!("the table `{}` has more than the limit of 1,000 rows or 100 columns", name.text)));
        }
        for row in &mut rows {
            let cell = |(at, _): &(usize, _)| {
                row.cells.get(*at).cloned().unwrap_or(Name { text: String::new(), span: row.span })
            };
            row.cells = named.values().map(cell).collect();
        }
        let column = |(at, (name, (written_at, repeat))): (usize, (String, (usize, _)))| Column {
            repeat,
            ..Column::new(name, headings[written_at].clone(), &rows, at)
        };
        let columns = named.into_iter().enumerate().map(column).collect();
        if rows.is_empty() {
            Err(no_rows())
        } else {
            Ok(Self { name, title, origin, columns, rows, shares: Vec::new(), rolled_on: None })
        }
    }

    /// A row of `more` with the name of one of these, or else its roll, changes the cells that it has. Any other is new.
    pub fn extended(mut self, more: Self) -> Checked<Self> {
        let span = more.name.span;
        let added: Vec<&Column> = more.columns.iter().filter(|column| self.counterpart(column).is_none()).collect();
        let headings = self.columns.iter().chain(added.iter().copied()).map(|column| column.heading.clone());
        let headings: Vec<_> = headings.collect();
        let repeats: Vec<_> =
            self.columns.iter().chain(&more.columns).filter_map(|it| Some((it.name.clone(), it.repeat?))).collect();
        let blank = |span| Name { text: String::new(), span };
        self.rows.iter_mut().for_each(|row| row.cells.resize(headings.len(), blank(row.span)));

        let labels = [NAME, ROLL].into_iter().find_map(|label| self.column(label).zip(more.column(label)));
        let given: Vec<_> = self.columns.iter().chain(added.iter().copied()).map(|it| more.counterpart(it)).collect();
        let missing = self.columns.iter().zip(&given).filter(|(_, given)| given.is_none());
        let missing: Vec<_> = missing.map(|(column, _)| format!("`{}`", column.name)).collect();
        for row in &more.rows {
            let is_it = |(ours, theirs): (usize, usize), old: &Row| {
                text::fold(&old.cells[ours].text) == text::fold(&row.cells[theirs].text)
            };
            let at = labels.and_then(|labels| self.rows.iter().position(|old| is_it(labels, old)));
            if at.is_none() && !missing.is_empty() {
                let complaint = row.span.error(format!(
                    "this is a new row of `{}`, but it has no {}",
                    self.name.text,
                    text::or_list(&missing)
                ));
                let known: Vec<_> =
                    labels.iter().flat_map(|it| self.rows.iter().map(|old| &old.cells[it.0].text)).collect();
                return Err(complaint.help(match labels.and_then(|it| text::nearest(&row.cells[it.1].text, &known)) {
                    Some(meant) => format!("a new row needs every column; did you mean to change `{meant}`?"),
                    None => "a new row needs every column".to_owned(),
                }));
            }
            let at = at.unwrap_or_else(|| {
                self.rows.push(Row { cells: vec![blank(row.span); headings.len()], ..row.clone() });
                self.rows.len() - 1
            });
            let changed = &mut self.rows[at];
            (changed.number, changed.span) = (row.number, row.span);
            for ((cell, heading), given) in changed.cells.iter_mut().zip(&headings).zip(&given) {
                // The rules know a row by its name as they spell it.
                let is_its_name = |new: &&Name| {
                    key(&heading.text) == NAME
                        && !cell.text.is_empty()
                        && text::fold(&new.text) == text::fold(&cell.text)
                };
                if let Some(new) = given.map(|column| &row.cells[column]).filter(|new| !is_its_name(new)) {
                    *cell = new.clone();
                }
            }
        }
        self.rows.insert(0, Row { cells: headings, ..Row::written(0, "", span) });
        let mut table = Self::new(self.name, self.title, self.origin, self.rows)?;
        for column in &mut table.columns {
            column.repeat = repeats.iter().find(|(name, _)| *name == column.name).map(|(_, span)| *span);
        }
        Ok(table)
    }

    /// Its own column for one of another table's, which may have another name for the copies or the results.
    fn counterpart(&self, other: &Column) -> Option<usize> {
        let is_copies = QUANTITIES.contains(&other.name.as_str());
        let usual = if is_copies { Some(COPIES) } else { results::dice_in(&other.heading.text).map(|_| ROLL) };
        self.column(&other.name).or_else(|| self.columns.iter().position(|it| Some(it.name.as_str()) == usual))
    }

    /// By its own name or, for `copies` and `roll`, by what it serves as.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns_for(&key(name)).first().copied()
    }

    /// The column of this name, or else all that could stand for it.
    pub fn columns_for(&self, name: &str) -> Vec<usize> {
        let stands_for = |&at: &usize| match name {
            COPIES => QUANTITIES.contains(&self.columns[at].name.as_str()),
            ROLL => holds_results(&self.columns[at].name, &self.columns[at].heading.text, &self.cells(at)),
            _ => false,
        };
        match self.columns.iter().position(|column| column.name == name) {
            Some(own) => vec![own],
            None => (0..self.columns.len()).filter(stands_for).collect(),
        }
    }

    fn cells(&self, column: usize) -> Vec<&str> {
        self.rows.iter().map(|row| row.cells[column].text.as_str()).collect()
    }

    /// Whether the rules deal or pick by the numbers in this column.
    pub fn is_a_share(&self, column: usize) -> bool {
        self.shares.contains(&Share::Copies(column)) || self.shares.contains(&Share::Weight(column))
    }

    /// Whether the column says only how rows come up, and nothing about them.
    pub fn is_for_drawing(&self, column: usize) -> bool {
        self.is_a_share(column) || self.rolled_on == Some(column)
    }

    pub fn complain(&self, row: &Row, column: usize, cause: &str) -> Diagnostic {
        let (name, table) = (&self.columns[column].name, &self.name.text);
        row.cells[column].span.error(format!("row {}, column `{name}` of `{table}`: {cause}", row.number))
    }

    /// A cell's value, or what is wrong with it.
    pub fn value(&self, row: &Row, column: usize) -> Checked<Datum> {
        let (Column { name, holds, doubtful_row, .. }, cell) = (&self.columns[column], &row.cells[column].text);
        let refuse = |cause: String, help: &str| Err(self.complain(row, column, &cause).help(help));
        let (shown, is_a_result) = (text::shorten(cell, 40), name == ROLL || self.rolled_on == Some(column));
        let is_a_share = self.is_a_share(column);
        match holds.read(cell) {
            value
                if cell::is_a_date(cell)
                    && (is_a_result
                        || value.is_none() && matches!(holds, Holds::Numbers | Holds::Fractions | Holds::Dice)) =>
            {
                refuse(
                    format!("`{shown}` is a date, which a spreadsheet makes of the likes of 1-8 and 1/8"),
                    "format the column as text before typing in it; or write a range as 1..8, and a fraction as 0.125",
                )
            }
            _ if is_nothing(cell) && (is_a_result || is_a_share) => refuse(
                if cell.is_empty() { "the cell is empty".into() } else { "the cell has only a dash".into() },
                match () {
                    () if (1..row.cells.len()).all(|it| !row.is_filled(it)) => {
                        "if this row is a note or a subheading, remove it; if not, fill it in"
                    }
                    () if is_a_result => "fill it with results, such as 1-8",
                    () => "fill it with a number, which may be 0",
                },
            ),
            _ if cell.is_empty() && row.stands_apart && *holds != Holds::Words => refuse(
                "the cell is empty, and the row looks like a note or a subheading".into(),
                "remove the row; or fill it in, if it is a part of the table",
            ),
            _ if is_a_result && results(cell).is_none() => {
                refuse(format!("`{shown}` is no result of a roll"), HOW_TO_WRITE_RESULTS)
            }
            _ if *doubtful_row == Some(row.number) && cell::doubtful_mark(cell).is_some() => {
                let (whole, decimal) =
                    (cell.replace(['.', ','], ""), crate::fraction::show(fraction(cell).unwrap_or(0)));
                refuse(
                    format!("`{shown}` could be {whole} or {decimal}"),
                    &format!(
                        "save the sheet with no mark for thousands, as in {whole}, and no last zero, as in {decimal}"
                    ),
                )
            }
            Some(value) if is_a_share && value.amount().is_some_and(|amount| amount < 0) => {
                Err(self.complain(row, column, &format!("`{shown}` is negative")))
            }
            Some(value) => Ok(value),
            None => refuse(
                format!("`{shown}` is not {}", holds.noun()),
                match cell.contains([',', '.', ' ', '\'']) && !cell.contains(char::is_alphabetic) {
                    true => "write numbers with no mark for thousands and up to nine decimals, and a chance with %",
                    false => "a column holds one kind of value",
                },
            ),
        }
    }

    /// The first row of this name, and a later one that differs from it in what the rules read.
    pub fn namesakes(&self, name: &str) -> Option<[&Row; 2]> {
        let names = self.column(NAME)?;
        let mut rows = self
            .rows
            .iter()
            .filter(|row| Holds::Words.read(&row.cells[names].text) == Some(Datum::Word(name.to_owned())));
        let first = rows.next()?;
        let differs = |row: &&Row| {
            self.columns
                .iter()
                .zip(first.cells.iter().zip(&row.cells))
                .any(|(it, (a, b))| it.is_read && a.text != b.text)
        };
        rows.find(differs).map(|second| [first, second])
    }
}
