//! Tables: from written cells to columns that each hold one kind of value.

use super::data::{CERTAIN, Datum, Recipe, chance_of, plain_signs};
use super::limits::ITEMS;
use super::parser::{self, Dialect};
use super::source::{Checked, Span};
use super::tree::{Name, Origin};
use crate::text;

pub const NAME: &str = "name";
pub const ROLL: &str = "roll";
pub const WEIGHT: &str = "weight";
pub const COPIES: &str = "copies";

#[derive(Clone, Debug)]
pub struct Table {
    pub name: Name,
    pub title: String,
    pub origin: Origin,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub holds: Holds,
    /// Whether the rules read it. What is wrong in any other column harms nothing.
    pub is_read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Numbers,
    /// Or numbers among them.
    Dice,
    Chances,
    Truths,
    Words,
    Lists,
    ListsOfNumbers,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// As its writer would count it: in a spreadsheet, or from the first under the headings.
    pub number: usize,
    pub span: Span,
    pub cells: Vec<Name>,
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
        Self { number, span, cells: line.split('|').map(cell).collect() }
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

impl Table {
    /// The first row has the headings. Columns without one, and rows with nothing under any, are left out.
    pub fn new(name: Name, title: String, origin: Origin, mut rows: Vec<Row>) -> Checked<Self> {
        let no_rows = || {
            name.span
                .says(format!("the table `{}` has no rows", name.text))
                .help("give it a line of headings, and then its rows")
        };
        if rows.is_empty() {
            return Err(no_rows());
        }
        let headings = rows.remove(0);
        let (mut columns, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for (at, heading) in headings.cells.iter().enumerate().filter(|(_, heading)| !key(&heading.text).is_empty()) {
            if !seen.insert(key(&heading.text)) {
                return Err(heading
                    .span
                    .says(format!("two columns are called `{}`", key(&heading.text)))
                    .help("rename one of them"));
            }
            columns.push((at, key(&heading.text)));
        }
        let is_a_rule = |row: &Row| row.cells.iter().all(|cell| cell.text.chars().all(|c| "-:=".contains(c)));
        rows.retain(|row| columns.iter().any(|(at, _)| row.is_filled(*at)) && !is_a_rule(row));
        if rows.len() > ITEMS || columns.len() > 100 {
            return Err(name
                .span
                .says(format!("the table `{}` has more than the limit of 1,000 rows or 100 columns", name.text)));
        }
        for row in &mut rows {
            let cell = |(at, _): &(usize, String)| {
                row.cells.get(*at).cloned().unwrap_or(Name { text: String::new(), span: row.span })
            };
            row.cells = columns.iter().map(cell).collect();
        }
        let column = |(at, (_, name)): (usize, (usize, String))| {
            let holds = Holds::of(&name, rows.iter().map(|row| row.cells[at].text.as_str()));
            Column { name, holds, is_read: false }
        };
        let columns = columns.into_iter().enumerate().map(column).collect();
        if rows.is_empty() { Err(no_rows()) } else { Ok(Self { name, title, origin, columns, rows }) }
    }

    /// A row of `more` with the name of one of these, or else its roll, changes the cells that it has. Any other is new.
    pub fn extended(mut self, more: Self) -> Checked<Self> {
        let span = more.name.span;
        let is_new = |column: &&Column| self.column(&column.name).is_none();
        let headings = self.columns.iter().chain(more.columns.iter().filter(is_new)).map(|column| column.name.clone());
        let headings: Vec<_> = headings.map(|text| Name { text, span }).collect();
        let blank = |span| Name { text: String::new(), span };
        self.rows.iter_mut().for_each(|row| row.cells.resize(headings.len(), blank(row.span)));

        let labels = [NAME, ROLL].into_iter().find_map(|label| self.column(label).zip(more.column(label)));
        let missing = self.columns.iter().map(|column| &column.name).filter(|name| more.column(name).is_none());
        let missing: Vec<_> = missing.map(|name| format!("`{name}`")).collect();
        for row in &more.rows {
            let is_it = |(ours, theirs): (usize, usize), old: &Row| {
                text::fold(&old.cells[ours].text) == text::fold(&row.cells[theirs].text)
            };
            let at = labels.and_then(|labels| self.rows.iter().position(|old| is_it(labels, old)));
            if at.is_none() && !missing.is_empty() {
                let complaint = row.span.says(format!(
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
            for (cell, heading) in changed.cells.iter_mut().zip(&headings) {
                // The rules know a row by its name as they spell it.
                let is_its_name = |new: &&Name| {
                    heading.text == NAME && !cell.text.is_empty() && text::fold(&new.text) == text::fold(&cell.text)
                };
                if let Some(new) =
                    more.column(&heading.text).map(|column| &row.cells[column]).filter(|new| !is_its_name(new))
                {
                    *cell = new.clone();
                }
            }
        }
        self.rows.insert(0, Row { number: 0, span, cells: headings });
        Self::new(self.name, self.title, self.origin, self.rows)
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        let wanted = key(name);
        self.columns.iter().position(|column| column.name == wanted)
    }

    /// A cell's value, or what is wrong with it.
    pub fn value(&self, row: &Row, column: usize) -> Checked<Datum> {
        let (Column { name, holds, .. }, cell) = (&self.columns[column], &row.cells[column]);
        let refuse = |cause: String| {
            cell.span.says(format!("row {}, column `{name}` of `{}`: {cause}", row.number, self.name.text))
        };
        let shown = text::shorten(&cell.text, 40);
        match holds.read(&cell.text) {
            _ if (name == ROLL || matches!(holds, Holds::Numbers | Holds::Dice)) && is_a_date(&cell.text) => {
                let help = "format the column as text before typing in it, or write the range with dots, as in 1..8";
                Err(refuse(format!("`{shown}` is a date, which a spreadsheet makes of a range such as 1-8")).help(help))
            }
            Some(Datum::Number(..0)) if [WEIGHT, COPIES].contains(&name.as_str()) => {
                Err(refuse(format!("`{shown}` is negative")))
            }
            Some(Datum::Blank) | None if cell.text.is_empty() && (name == ROLL || *holds != Holds::Words) => {
                Err(refuse("the cell is empty".into()).help(format!(
                    "fill it with {}, such as {}",
                    holds.noun(),
                    holds.nothing()
                )))
            }
            _ if name == ROLL && results(&cell.text).is_none() => {
                Err(refuse(format!("`{shown}` is no result of a roll")).help(HOW_TO_WRITE_RESULTS))
            }
            Some(value) => Ok(value),
            None => {
                let help = if cell.text.contains([',', '.']) {
                    "write numbers whole, with no mark for thousands, and a chance with %"
                } else {
                    "a column holds one kind of value"
                };
                Err(refuse(format!("`{shown}` is not {}", holds.noun())).help(help))
            }
        }
    }
}

impl Holds {
    /// The kind that most of the cells are, so that a slip in one is pointed at and does not turn them all into words.
    fn of<'a>(name: &str, cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let filled = cells.filter(|cell| !cell.is_empty());
        let count = |holds: Self| filled.clone().filter(|cell| holds.read(cell).is_some()).count();
        let all = filled.clone().count();
        let looks_like_a_number =
            |cell: &&str| cell.chars().all(|c| c.is_ascii_digit() || ".,-+ ".contains(c)) && cell.contains(['.', ',']);
        match name {
            NAME => Self::Words,
            ROLL if count(Self::Numbers) < all => Self::Words,
            WEIGHT if count(Self::Chances) * 2 > all => Self::Chances,
            WEIGHT | COPIES => Self::Numbers,
            _ if filled.clone().any(|cell| cell.starts_with('[') && cell.ends_with(']')) => {
                let is_all_numbers = count(Self::ListsOfNumbers) == all;
                let has_any = filled.clone().any(|cell| cell.contains(|letter: char| letter.is_ascii_digit()));
                if is_all_numbers && has_any { Self::ListsOfNumbers } else { Self::Lists }
            }
            _ if count(Self::Dice) * 2 >= all && count(Self::Dice) > count(Self::Numbers) => Self::Dice,
            _ if (count(Self::Numbers) + filled.clone().filter(looks_like_a_number).count()) * 2 >= all => {
                Self::Numbers
            }
            _ => {
                [Self::Chances, Self::Truths].into_iter().find(|&holds| count(holds) * 2 >= all).unwrap_or(Self::Words)
            }
        }
    }

    pub fn read(self, cell: &str) -> Option<Datum> {
        match self {
            Self::Words if cell.is_empty() => Some(Datum::Blank),
            Self::Words => Some(Datum::Word(unquoted(cell).to_owned())),
            Self::Numbers => number(cell).map(Datum::Number),
            Self::Dice => number(cell)
                .map(Datum::Number)
                .or_else(|| dice(cell).filter(|it| !it.handfuls.is_empty()).map(Datum::Dice)),
            Self::Chances => {
                let chance = chance_of(&cell.strip_suffix('%')?.trim_end().replace(',', "."));
                chance.filter(|chance| *chance <= CERTAIN).map(Datum::Chance)
            }
            Self::Truths => cell.to_lowercase().parse().ok().map(Datum::Truth),
            Self::Lists | Self::ListsOfNumbers => {
                let inner = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell);
                let words = inner.split([',', ';']).map(|word| unquoted(word.trim())).filter(|word| !word.is_empty());
                let item = |word: &str| {
                    if self == Self::Lists {
                        Some(Datum::Word(word.to_owned()))
                    } else {
                        number(word).map(Datum::Number)
                    }
                };
                words.map(item).collect::<Option<Vec<_>>>().filter(|it| it.len() <= ITEMS).map(Datum::List)
            }
        }
    }

    fn noun(self) -> &'static str {
        [
            "a whole number",
            "a whole number or dice",
            "a chance from 0% to 100%",
            "true or false",
            "a value",
            "a list of up to 1,000 words",
            "a list of up to 1,000 whole numbers",
        ][self as usize]
    }

    fn nothing(self) -> &'static str {
        ["0", "0", "0%", "false", "1-8", "[]", "[]"][self as usize]
    }
}

fn unquoted(word: &str) -> &str {
    word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(word)
}

/// `7.0` and `7,00` are how spreadsheets may show 7, but `7.000` may be thousands.
fn number(cell: &str) -> Option<i64> {
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    whole.replace(['−', '–'], "-").parse().ok()
}

/// Dice as they are written in a cell, or given to a parameter.
pub fn dice(text: &str) -> Option<Recipe> {
    Recipe::of(&parser::expression(&plain_signs(text), Span::default(), Dialect::Game).ok()?)
}

/// The lowest and highest results in a cell of the column `roll`. Those in a list must follow each other.
pub fn results(cell: &str) -> Option<(i64, i64)> {
    let join = |run: Option<(i64, i64)>, next: Option<(i64, i64)>| {
        run.zip(next).filter(|(run, next)| run.1.checked_add(1) == Some(next.0)).map(|(run, next)| (run.0, next.1))
    };
    cell.split(',').map(run_of_results).reduce(join)?
}

pub const HOW_TO_WRITE_RESULTS: &str =
    "write it like 5, 1-8, 17+ or 6-; a list such as 11,12 must have no gap, so give other results a row of their own";

fn run_of_results(cell: &str) -> Option<(i64, i64)> {
    let cell = cell.replace(['−', '–', '—'], "-").replace(' ', "");
    let end = |text: &str| if text == "00" { Some(100) } else { text.parse::<i64>().ok() };
    let dash =
        cell.char_indices().skip(1).find(|(_, letter)| *letter == '-').map(|(at, _)| (&cell[..at], &cell[at + 1..]));
    let (low, high) = match (cell.split_once(".."), dash, cell.strip_suffix('+')) {
        (Some(("", high)), ..) | (None, Some((high, "")), _) => (i64::MIN, end(high)?),
        (Some((low, "")), ..) | (None, None, Some(low)) => (end(low)?, i64::MAX),
        (Some((low, high)), ..) | (None, Some((low, high)), _) => (end(low)?, end(high)?),
        (None, None, None) => (end(&cell)?, end(&cell)?),
    };
    (low <= high).then_some((low, high))
}

/// Finds an overlap or a gap among the rows' results, and the row that it comes before.
pub fn misfit(results: &[(i64, i64)]) -> Option<(usize, String)> {
    let mut sorted: Vec<_> = results.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    // A d66 or a d666 has no result with a 0, a 7, an 8 or a 9 in it.
    let is_skipped = |from: i64, to: i64| from % 10 == 6 && to % 10 == 1 && [5, 45].contains(&(to - from));
    let is_a_d66 = [11, 111].contains(&sorted.first()?.0.0) && [66, 666].contains(&sorted.last()?.0.1);
    sorted.windows(2).find_map(|pair| {
        let [((_, before), _), ((low, _), row)] = *pair else { return None };
        match low.saturating_sub(before) {
            ..=0 if low == i64::MIN => Some((row, "there is an overlap, as two rows have no lower end".to_owned())),
            ..=0 => Some((row, format!("there is an overlap, as two rows cover {low}"))),
            1 => None,
            _ if is_a_d66 && is_skipped(before, low) => None,
            2 => Some((row, format!("there is a gap, as no row covers {}", low - 1))),
            _ => Some((row, format!("there is a gap, as no row covers {}-{}", before + 1, low - 1))),
        }
    })
}

/// `08-Jan`, `1/8/2026`, `2026-01-08` or `08.01.26`.
fn is_a_date(cell: &str) -> bool {
    let parts: Vec<&str> = cell.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
    let is_digits = |part: &&&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_a_month = |part: &&str| part.chars().all(char::is_alphabetic) && (3..=4).contains(&part.chars().count());
    match (parts.len(), parts.iter().filter(is_digits).count()) {
        (3.., 3..) => !cell.contains("..") && results(cell).is_none() && !cell.contains(','),
        (2, 2) => cell.contains('/'),
        (2, 1) | (3, 2) => parts.iter().any(is_a_month) && cell.contains(['-', '.', '/']),
        _ => false,
    }
}
