//! Reads a sheet of real sessions: a row for each, with columns that are named after metrics or keys.

use std::path::Path;

use indexmap::IndexMap;

use crate::encoding;
use crate::engine::Measure;
use crate::error::{Error, Place, Result};
use crate::fraction;
use crate::host::Disk;
use crate::language::source::{Checked, MAX_BYTES, Source, Sources, Span};
use crate::language::table::{self, Row, key, spreadsheet};
use crate::language::tree::Name;
use crate::model::Metric;
use crate::params::{Data, Entry, Kind, Param, Value};
use crate::scenario::Scenario;
use crate::text;

const MOST_SESSIONS: usize = 5000;
const MOST_SETTINGS: usize = 100;
/// Words for true and false beside those that any table may have.
const WON_AND_LOST: [(&str, &str); 3] = [("win", "loss"), ("won", "lost"), ("w", "l")];
/// A column under one of these headings names each session's ending.
const ENDINGS: [&str; 3] = ["ending", "result", "outcome"];
/// A column under this heading has the number of the seat that won.
const WINNER: &str = "winner";
/// A row with one of these words in an unread column sums up the others.
const SUMMARIES: [&str; 6] = ["average", "avg", "mean", "median", "total", "sum"];

/// The sessions of a sheet, by their settings.
pub struct Sheet {
    /// Indices into the scenario's metrics.
    pub metrics: Vec<usize>,
    pub keys: Vec<String>,
    pub ignored: Vec<String>,
    pub sessions: Vec<Session>,
    /// Each distinct list of changes, with the indices of its sessions.
    pub settings: Vec<(Vec<Entry>, Vec<usize>)>,
}

pub struct Session {
    pub row: usize,
    /// One for each of the sheet's metrics, as a trial would store it. `None` for an empty cell.
    pub values: Vec<Option<i64>>,
}

/// What a column says.
enum Column {
    Metric(usize),
    /// Which one of these metrics is true. Each has the names that stand for it.
    OneOf(Vec<(usize, Vec<String>)>),
    Key(Param),
    Ignored,
}

/// Reads a sheet's file.
pub fn load(disk: &Disk, path: &Path) -> Result<Source> {
    let missing = || Error::new(format!("there is no file called {}", path.display()));
    decode(&path.to_string_lossy(), &disk.read(path, 2 * MAX_BYTES + 3)?.ok_or_else(missing)?)
}

pub fn decode(name: &str, bytes: &[u8]) -> Result<Source> {
    // UTF-16 takes two bytes for each ASCII character.
    let text = (bytes.len() <= 2 * MAX_BYTES + 2).then(|| encoding::decode_written(name, bytes)).transpose()?;
    let too_large = || Error::new(format!("{name} is larger than the limit of 1 MiB for a sheet"));
    Ok(Source { name: name.to_owned(), text: text.filter(|it| it.len() <= MAX_BYTES).ok_or_else(too_large)? })
}

impl Sheet {
    pub fn read(scenario: &Scenario, source: &Source) -> Result<Self> {
        let mut sources = Sources::default();
        let whole = sources.add(Place::new(&source.name, &source.text));
        let params = Vec::from_iter(scenario.params().into_iter().filter(|it| it.used && !it.section.is_policy()));
        let reader = Reader { scenario, params, sources: &sources };
        let names_a_metric = |heading: &str| matches!(reader.column(heading), Column::Metric(_) | Column::OneOf(_));
        let rows =
            spreadsheet::rows_under(&source.text, whole, &names_a_metric).map_err(|it| it.into_error(&sources))?;
        let Some((headings, rows)) =
            rows.split_first().filter(|it| it.0.cells.iter().any(|it| names_a_metric(&it.text)))
        else {
            return Err(reader.no_usable_column(&source.name, rows.first()));
        };
        let sheet = reader.sheet(headings, rows).map_err(|it| it.into_error(&sources))?;
        let excess = match (sheet.sessions.len(), sheet.settings.len()) {
            (0, _) => {
                return Err(Error::new(format!("{} has no sessions", source.name))
                    .help("add a row for each, under the headings"));
            }
            (count, _) if count > MOST_SESSIONS => format!("{count} sessions, and the limit is {MOST_SESSIONS}"),
            (_, count) if count > MOST_SETTINGS => {
                format!("{count} different settings, and the limit is {MOST_SETTINGS}")
            }
            _ => return Ok(sheet),
        };
        Err(Error::new(format!("{} has {excess}", source.name)).help("split it into several sheets"))
    }
}

struct Reader<'a> {
    scenario: &'a Scenario,
    /// The keys that a session may set.
    params: Vec<Param>,
    sources: &'a Sources,
}

impl Reader<'_> {
    /// The metrics that a single session can have.
    fn metrics(&self) -> impl Iterator<Item = (usize, &Metric)> {
        let metrics = self.scenario.metrics();
        let has_a_value = |it: &Metric| it.is_counted() || matches!(it.measure, Measure::Given { .. });
        metrics.iter().enumerate().filter(move |(at, it)| has_a_value(it) && metrics.seat_count() != Some(*at))
    }

    /// A heading is a metric's name before it is a key's. A key may go by its last part alone, and a metric by its meaning.
    fn column(&self, heading: &str) -> Column {
        let (heading, measured_as) = (key(heading), |measure| self.metrics().filter(move |it| it.1.measure == measure));
        let is_its_key =
            |param: &&Param| [&*param.key, param.key.split_once('.').map_or("", |it| it.1)].map(key).contains(&heading);
        let one_of = |names: Vec<_>| if names.is_empty() { Column::Ignored } else { Column::OneOf(names) };
        if heading.is_empty() {
            Column::Ignored
        } else if let Some((index, _)) = self.metrics().find(|(_, metric)| key(&metric.name) == heading) {
            Column::Metric(index)
        } else if let [param] = Vec::from_iter(self.params.iter().filter(is_its_key))[..] {
            Column::Key(param.clone())
        } else if let [(index, _)] = Vec::from_iter(self.metrics().filter(|it| key(&it.1.meaning) == heading))[..] {
            Column::Metric(index)
        } else if ENDINGS.contains(&&*heading) {
            one_of(measured_as(Measure::Ending).map(|(at, it)| (at, vec![key(&it.name), key(&it.meaning)])).collect())
        } else if heading == WINNER {
            let names = |seat: usize| vec![seat.to_string(), format!("seat_{seat}")];
            one_of(measured_as(Measure::Share).filter_map(|(at, it)| Some((at, names(it.seat?)))).collect())
        } else {
            Column::Ignored
        }
    }

    fn no_usable_column(&self, file: &str, headings: Option<&Row>) -> Error {
        let known = self.metrics().filter(|(_, it)| it.seat <= Some(2)).map(|(_, it)| format!("`{}`", it.name));
        let help = format!(
            "head a column with any of {}, and give each session a row",
            text::some_of(&Vec::from_iter(known), 10)
        );
        let place = headings.map(|row| self.sources.place(row.span));
        Error::new(format!("no column of {file} is named after a metric")).at(&place).help(help)
    }

    fn sheet(&self, headings: &Row, rows: &[Row]) -> Checked<Sheet> {
        let columns = Vec::from_iter(headings.cells.iter().map(|heading| self.column(&heading.text)));
        let rows = Vec::from_iter(
            rows.iter().filter(|row| !row.cells.iter().map(|it| &it.text).eq(headings.cells.iter().map(|it| &it.text))),
        );
        let (mut by_metric, mut keys, mut ignored) = (IndexMap::new(), IndexMap::new(), Vec::new());
        for (at, (column, heading)) in columns.iter().zip(&headings.cells).enumerate() {
            let cells = Vec::from_iter(rows.iter().map(|row| Cell { row, heading, name: row.cells.get(at) }));
            let is_repeated = match column {
                Column::Metric(metric) => {
                    by_metric.insert(*metric, values(&self.scenario.metrics()[*metric], &cells)?).is_some()
                }
                Column::OneOf(options) => {
                    let mut columns = one_of(options, self.scenario.metrics(), &cells)?.into_iter();
                    columns.any(|(metric, values)| by_metric.insert(metric, values).is_some())
                }
                Column::Key(param) => keys.insert(param.key.clone(), (param, cells)).is_some(),
                Column::Ignored => {
                    check_for_summaries(&cells)?;
                    ignored.extend(Some(heading.text.clone()).filter(|it| !it.is_empty()));
                    false
                }
            };
            if is_repeated {
                let error =
                    heading.span.error(format!("the column `{}` says the same as an earlier one", heading.text));
                return Err(error.help("rename or remove one of them"));
            }
        }

        if let Some(last) = rows.last().filter(|_| ends_in_totals(by_metric.values())) {
            let error = last.span.error(format!("row {} looks like the total of the rows above it", last.number));
            return Err(error.help("remove that row; each row is one session"));
        }
        let (mut sessions, mut settings) = (Vec::new(), IndexMap::<_, (_, Vec<_>)>::new());
        for (at, row) in rows.iter().enumerate().filter(|(at, _)| by_metric.values().any(|it| it[*at].is_some())) {
            let changes = Vec::from_iter(keys.values().filter_map(|(param, cells)| self.setting(param, &cells[at])));
            let name = Vec::from_iter(changes.iter().map(|it| (it.key.clone(), it.value.bare())));
            settings.entry(name).or_insert((changes, Vec::new())).1.push(sessions.len());
            sessions.push(Session { row: row.number, values: by_metric.values().map(|it| it[at]).collect() });
        }
        let (metrics, keys) = (by_metric.into_keys().collect(), keys.into_keys().collect());
        Ok(Sheet { metrics, keys, ignored, sessions, settings: settings.into_values().collect() })
    }

    /// The change that a key's cell makes. `None` if it is empty.
    fn setting(&self, param: &Param, cell: &Cell<'_>) -> Option<Entry> {
        let (text, place) = (cell.text()?, Some(self.sources.place(cell.span())));
        let number = table::fraction(text).filter(|_| !matches!(param.kind, Kind::Text | Kind::Choice(_)));
        let data = match (number, table::truth(text).filter(|_| matches!(param.kind, Kind::Switch))) {
            (_, Some(switch)) => Data::Switch(switch),
            (Some(number), _) if number % fraction::ONE == 0 => Data::Whole(number / fraction::ONE),
            (Some(number), _) => Data::Decimal(fraction::to_float(number)),
            (None, None) => Data::Text(text.to_owned()),
        };
        Some(Entry { key: param.key.clone(), place: place.clone(), value: Value { data, place } })
    }
}

struct Cell<'a> {
    row: &'a Row,
    heading: &'a Name,
    /// `None` in a row that stops short.
    name: Option<&'a Name>,
}

impl Cell<'_> {
    /// `None` if nothing was noted.
    fn text(&self) -> Option<&str> {
        let is_noted = |text: &&str| !table::is_nothing(text) && !["?", "n/a"].contains(&&*text.to_lowercase());
        self.name.map(|it| it.text.as_str()).filter(is_noted)
    }

    fn span(&self) -> Span {
        self.name.map_or(self.row.span, |it| it.span)
    }

    fn refuse<T>(&self, cause: &str, help: &str) -> Checked<T> {
        let (heading, shown) = (&self.heading.text, text::shorten(self.text().unwrap_or(""), 40));
        Err(self.span().error(format!("row {}, column `{heading}`: `{shown}` {cause}", self.row.number)).help(help))
    }
}

/// Reads a metric's column.
fn values(metric: &Metric, cells: &[Cell<'_>]) -> Checked<Vec<Option<i64>>> {
    let (is_a_rate, one) = (metric.is_percent(), metric.scale.one());
    let is_a_tick = |text: &str| ["x", "✓", "✔"].contains(&&*text.to_lowercase());
    let texts = Vec::from_iter(cells.iter().filter_map(Cell::text));
    let is_ticked = is_a_rate && !texts.is_empty() && texts.iter().all(|it| is_a_tick(it));
    let value = |cell: &Cell<'_>| {
        let Some(text) = cell.text() else { return Ok((is_ticked && !cell.row.stands_apart).then_some(0)) };
        let word = text.to_lowercase();
        let has_won = WON_AND_LOST.iter().find(|it| [it.0, it.1].contains(&&*word)).map(|it| it.0 == word);
        let may_be_thousands = |mark: char| metric.scale.is_whole() || mark != cell.row.decimal_mark;
        match (
            table::truth(text).or(has_won.filter(|_| counts_wins(metric))).filter(|_| is_a_rate),
            table::fraction(text),
        ) {
            (Some(truth), _) => Ok(Some(i64::from(truth) * one)),
            (None, Some(number))
                if is_a_rate && (0..=fraction::ONE).contains(&number) && number % (fraction::ONE / one) == 0 =>
            {
                Ok(Some(number / (fraction::ONE / one)))
            }
            (None, _) if is_a_rate => {
                cell.refuse("is neither yes nor no", "write yes or no, or 1 or 0; leave it empty if it is not known")
            }
            (None, Some(_)) if table::ambiguous_mark(text).is_some_and(may_be_thousands) => cell
                .refuse("could have a mark for thousands or for decimals", "write numbers with no mark for thousands"),
            (None, Some(number)) if number % (fraction::ONE / one) == 0 => Ok(Some(number / (fraction::ONE / one))),
            (None, Some(_)) => cell.refuse(
                &format!("is not a whole number, as `{}` always is", metric.name),
                "a row is for one session, so remove any row of averages",
            ),
            (None, None) => cell.refuse("is not a number", "write only the number; leave it empty if it is not known"),
        }
    };
    cells.iter().map(value).collect()
}

/// Whether a cell that says "won" must mean that this metric is true.
fn counts_wins(metric: &Metric) -> bool {
    metric.is_win_rate() || metric.measure == Measure::Share || ["win", "won"].contains(&&*metric.name)
}

/// Reads a column that names one of several metrics, and returns the values of each.
fn one_of(
    options: &[(usize, Vec<String>)],
    metrics: &[Metric],
    cells: &[Cell<'_>],
) -> Checked<Vec<(usize, Vec<Option<i64>>)>> {
    let named = |cell: &Cell<'_>| {
        let Some(text) = cell.text().map(key) else { return Ok(None) };
        let spelt = |word: &str| options.iter().find(|(_, names)| names.iter().any(|it| it == word)).map(|it| it.0);
        let usual = WON_AND_LOST
            .iter()
            .find(|it| [it.0, it.1].contains(&&*text))
            .map(|it| if it.0 == text { "win" } else { "loss" });
        let known = Vec::from_iter(options.iter().map(|(_, names)| format!("`{}`", names[0])));
        match spelt(&text).or_else(|| spelt(usual?)) {
            Some(metric) => Ok(Some(metric)),
            None => cell.refuse(
                "is not known",
                &format!("write {}, or rename the column to have it ignored", text::or_list(&known)),
            ),
        }
    };
    let named = cells.iter().map(named).collect::<Checked<Vec<_>>>()?;
    let values = |&(metric, _): &(usize, _)| {
        (metric, named.iter().map(|it| it.map(|it| i64::from(it == metric) * metrics[metric].scale.one())).collect())
    };
    Ok(options.iter().map(values).collect())
}

/// Whether each value in the last row is the sum of those above it, and too many rows add up for that to be chance.
fn ends_in_totals<'v>(columns: impl Iterator<Item = &'v Vec<Option<i64>>>) -> bool {
    let parts_of_the_total = |column: &Vec<Option<i64>>| {
        let (last, above) = column.split_last()?;
        let parts = Vec::from_iter(above.iter().flatten().filter(|it| **it != 0).map(|it| i128::from(*it)));
        Some((i128::from((*last)?) == parts.iter().sum::<i128>()).then_some(parts.len()))
    };
    columns
        .filter_map(parts_of_the_total)
        .collect::<Option<Vec<_>>>()
        .is_some_and(|counts| counts.into_iter().max() > Some(3))
}

/// Refuses a row of averages or totals, which would count as a session.
fn check_for_summaries(cells: &[Cell<'_>]) -> Checked<()> {
    let summary = cells.iter().rev().take(3).find(|cell| cell.text().is_some_and(|it| SUMMARIES.contains(&&*key(it))));
    summary.map_or(Ok(()), |cell| {
        cell.refuse("looks like a summary of the other rows", "remove that row; each row is one session")
    })
}
