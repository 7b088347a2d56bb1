//! A game's data tables, written inline or in CSV files: infers each column's type from its cells, merges a table with
//! its extension, and reports the cells that cannot be read.
//!
//! [`spreadsheet`] finds the rows of a CSV file, [`cell`] parses each cell, and [`usage`] decides which columns `deck`,
//! `pick` and `.at` use. An ambiguous table is refused.

mod cell;
mod results;
mod shares;
pub mod spreadsheet;
pub mod usage;

pub use cell::{Holds, ambiguous_mark, dice, fraction, is_nothing, is_rounded, truth};
pub use results::{HOW_TO_WRITE_RESULTS, gap_or_overlap, results};
pub use shares::Share;

use super::ast::{Name, Origin};
use super::data::Datum;
use super::limits::ITEMS;
use super::source::{Checked, Diagnostic, Span};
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
    /// The weightings that the rules use when they build a deck from the rows, or pick a row.
    pub shares: Vec<Share>,
    /// The column of roll results, such as `1-8`, if the rules roll on this table.
    pub rolled_on: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// The heading as an identifier, such as `hit_points`.
    pub name: String,
    /// The heading as it is written, such as `Hit Points`.
    pub heading: Name,
    pub holds: Holds,
    pub type_id: TypeId,
    /// Whether the rules read this column. A bad cell is an error only in a column that they read.
    pub is_read: bool,
    /// The span of a later heading with the same name. That duplicate column is left out.
    pub repeat: Option<Span>,
    /// The number of the first row with a cell such as `1,500`, if nothing shows whether it means 1500 or 1.5.
    ambiguous_row: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// The row number for messages: as a spreadsheet shows it or, in an inline table, counted from under the headings.
    pub number: usize,
    pub span: Span,
    pub cells: Vec<Name>,
    /// The expected decimal mark: a comma in a file that is separated by semicolons, and otherwise a point.
    pub decimal_mark: char,
    /// Whether the row looks like a note or a subheading: it has just one cell filled, and an empty row above it.
    pub stands_apart: bool,
}

impl Row {
    /// Splits a line of an inline table, which has `|` between its cells.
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

    /// Whether the row has a single dash in some cells, and nothing in the others.
    pub fn is_dashes(&self) -> bool {
        self.cells.iter().any(|cell| cell.text == "-") && self.cells.iter().all(|cell| matches!(&*cell.text, "" | "-"))
    }
}

/// Turns a heading into an identifier: `Hit Points` becomes `hit_points`.
pub fn key(heading: &str) -> String {
    let words = heading.split(|c: char| !unicode_ident::is_xid_continue(c) || c == '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

impl Column {
    /// Infers the type of column number `at` from its cells, and looks for an ambiguous decimal mark.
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
            cells.iter().any(|it| it.contains(mark) && cell::ambiguous_mark(it).is_none() && fraction(it).is_some())
        };
        let marks: Vec<char> = ['.', ','].into_iter().filter(|&mark| shows_decimals(mark)).collect();
        // A spreadsheet drops trailing zeros from decimals unless the whole column is formatted to keep them, so
        // `1.500` is ambiguous even where a point is the expected decimal mark.
        let is_ambiguous = |(row, cell): &(&Row, &&str)| {
            cell::ambiguous_mark(cell)
                .is_some_and(|mark| !marks.contains(&mark) && (mark != row.decimal_mark || cell.ends_with('0')))
        };
        let ambiguous_row =
            rows.iter().zip(&cells).find(is_ambiguous).filter(|_| holds == Holds::Fractions).map(|(row, _)| row.number);
        Self { name, heading, holds, type_id: TypeId::default(), is_read: false, repeat: None, ambiguous_row }
    }
}

/// Whether a column holds roll results: it is called `roll`, or it is headed by dice such as `2d6` and at least half
/// its cells are results, or dates that a spreadsheet made of them.
fn holds_results(name: &str, heading: &str, cells: &[&str]) -> bool {
    let are_results =
        || 2 * cells.iter().filter(|it| results(it).is_some() || cell::is_a_date(it)).count() >= cells.len();
    name == ROLL || (results::dice_in(heading).is_some() && are_results())
}

impl Table {
    /// Builds a table from rows, of which the first holds the headings. It drops columns with no heading, empty rows,
    /// dividers such as `---`, and rows that repeat the headings.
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
        // By name: the column's position, and the span of any later heading with that name.
        let mut named = indexmap::IndexMap::<String, (usize, Option<Span>)>::new();
        for (at, heading) in headings.iter().enumerate() {
            let name = if heading.text == "#" && !has_a_num { "num".to_owned() } else { key(&heading.text) };
            if !name.is_empty() {
                named.entry(name).and_modify(|(_, repeat)| *repeat = Some(heading.span)).or_insert((at, None));
            }
        }
        // Just under the headings, single dashes are a Markdown table's border.
        if let Some(row) = rows.iter().skip(1).find(|row| row.is_dashes()) {
            return Err(row
                .span
                .error(format!("row {} has only dashes, so it may be a border or a result of nothing", row.number))
                .help(
                    "if it is a border, delete it or write `---`; if it is a result, write a word such as `nothing`",
                ));
        }
        let is_a_divider = |row: &Row| row.cells.iter().all(|cell| cell.text.chars().all(|c| "-:=".contains(c)));
        let repeats_the_headings = |row: &Row| {
            headings.len() > 1 && row.cells.iter().map(|it| &it.text).eq(headings.iter().map(|it| &it.text))
        };
        let is_filled =
            |row: &Row| named.values().any(|(at, _)| row.is_filled(*at)) || named.values().any(|it| it.1.is_some());
        rows.retain(|row| is_filled(row) && !is_a_divider(row) && !repeats_the_headings(row));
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

    /// Merges in the rows of an `extend table`. Rows are matched by the column `name`, or else by `roll`. A row of
    /// `more` that matches an existing row overwrites the cells that it gives. Any other row is added, and needs every
    /// column.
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
                let diagnostic = row.span.error(format!(
                    "this is a new row of `{}`, but it has no {}",
                    self.name.text,
                    text::or_list(&missing)
                ));
                let known: Vec<_> =
                    labels.iter().flat_map(|it| self.rows.iter().map(|old| &old.cells[it.0].text)).collect();
                return Err(diagnostic.help(
                    match labels.and_then(|it| text::nearest(&row.cells[it.1].text, &known)) {
                        Some(meant) => format!("a new row needs every column; did you mean to change `{meant}`?"),
                        None => "a new row needs every column".to_owned(),
                    },
                ));
            }
            let at = at.unwrap_or_else(|| {
                self.rows.push(Row { cells: vec![blank(row.span); headings.len()], ..row.clone() });
                self.rows.len() - 1
            });
            let changed = &mut self.rows[at];
            (changed.number, changed.span) = (row.number, row.span);
            for ((cell, heading), given) in changed.cells.iter_mut().zip(&headings).zip(&given) {
                // Keep the original spelling of the row's name, as the rules refer to the row by it.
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

    /// Finds this table's column that corresponds to a column of another table. Besides equal names, `qty` matches
    /// `copies`, and a heading such as `2d6` matches `roll`.
    fn counterpart(&self, other: &Column) -> Option<usize> {
        let is_copies = QUANTITIES.contains(&other.name.as_str());
        let usual = if is_copies { Some(COPIES) } else { results::dice_in(&other.heading.text).map(|_| ROLL) };
        self.column(&other.name).or_else(|| self.columns.iter().position(|it| Some(it.name.as_str()) == usual))
    }

    /// Finds a column by its name. `copies` and `roll` also find a column that has that role under another heading.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns_for(&key(name)).first().copied()
    }

    /// Returns the column with this name or, if there is none, every column that could serve as `copies` or `roll`.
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

    /// Whether the rules use this column as the number of copies in a deck, or as the weight of a pick.
    pub fn is_a_weighting(&self, column: usize) -> bool {
        self.shares.contains(&Share::Copies(column)) || self.shares.contains(&Share::Weight(column))
    }

    /// Whether the column sets how likely each row is to be drawn: it holds copies, weights or roll results.
    pub fn is_for_drawing(&self, column: usize) -> bool {
        self.is_a_weighting(column) || self.rolled_on == Some(column)
    }

    /// A diagnostic that points at one cell, and names its row, column and table.
    pub fn cell_error(&self, row: &Row, column: usize, cause: &str) -> Diagnostic {
        let (name, table) = (&self.columns[column].name, &self.name.text);
        row.cells[column].span.error(format!("row {}, column `{name}` of `{table}`: {cause}", row.number))
    }

    /// Parses a cell as its column's type, or returns a diagnostic that says what is wrong with the cell.
    pub fn value(&self, row: &Row, column: usize) -> Checked<Datum> {
        let (Column { name, holds, ambiguous_row, .. }, cell) = (&self.columns[column], &row.cells[column].text);
        let refuse = |cause: String, help: &str| Err(self.cell_error(row, column, &cause).help(help));
        let (shown, is_a_result) = (text::shorten(cell, 40), name == ROLL || self.rolled_on == Some(column));
        let is_a_weighting = self.is_a_weighting(column);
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
            _ if is_nothing(cell) && (is_a_result || is_a_weighting) => refuse(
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
            _ if *ambiguous_row == Some(row.number) && cell::ambiguous_mark(cell).is_some() => {
                let (whole, decimal) =
                    (cell.replace(['.', ','], ""), crate::fraction::show(fraction(cell).unwrap_or(0)));
                refuse(
                    format!("`{shown}` could be {whole} or {decimal}"),
                    &format!(
                        "save the sheet with no mark for thousands, as in {whole}, and no last zero, as in {decimal}"
                    ),
                )
            }
            Some(value) if is_a_weighting && value.amount().is_some_and(|amount| amount < 0) => {
                Err(self.cell_error(row, column, &format!("`{shown}` is negative")))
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

    /// Finds two rows that make a look-up by `name` ambiguous: the first row with that name, and a later one with the
    /// same name that differs in a column that the rules read.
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
