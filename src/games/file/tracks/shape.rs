//! What kind of table a `track` makes: its axes, its figures, their labels and names, and its chart.

use std::cmp::Reverse;

use indexmap::IndexSet;

use crate::fraction::Scale;
use crate::language::ast::Chart;
use crate::language::program::Track;
use crate::language::types::{Type, TypeId};
use crate::model::{Breakdown, FALLBACKS, Figure, Form, Group, TACTICS, Topic, View};
use crate::text;
use crate::vm::bytecode::Code;

/// The names of the reports' own charts. A track with one of these names gets the suffix `_tracked`.
const RESERVED_NAMES: [&str; 15] = [
    "house_rule",
    TACTICS,
    FALLBACKS,
    "endings",
    "ladder",
    "choices",
    "variants",
    "removals",
    "tornado",
    "guesses",
    "rulings",
    "rules",
    "route",
    "differences",
    "distributions",
];

/// A comparison lists a track's figures without being asked only if it has no more than this.
const MOST_LISTED: usize = 60;

/// The cells whose observations a figure is divided by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Over {
    ItsCell,
    ItsRow,
    TheTable,
    /// None: it is divided by the number of trials.
    Trials,
}

/// The rows or the columns of a table.
pub struct Axis<'a> {
    pub kind: Type,
    type_id: TypeId,
    title: &'a str,
    cap: Option<i64>,
}

pub struct Shape<'a> {
    code: &'a Code,
    pub track: &'a Track,
    /// The keys, and then the value if that is a category.
    pub axes: Vec<Axis<'a>>,
    pub figure: Figure,
    pub over: Over,
    /// Of the figure's numerator.
    pub scale: Scale,
}

/// The shape of each track that this mode can reach, with its index. A file's own come before those that it extends.
pub fn shapes(code: &Code) -> Vec<(usize, Shape<'_>)> {
    let mut reached = Vec::from_iter(code.tracks().collect::<IndexSet<_>>());
    reached.sort_by_key(|&at| code.program.tracks[at].name.span);
    reached.into_iter().map(|at| (at, Shape::of(code, &code.program.tracks[at]))).collect()
}

pub fn views(code: &Code) -> Vec<View> {
    shapes(code).iter().filter_map(|(_, shape)| Some(View::new(&shape.name(), shape.form()?))).collect()
}

/// The figures whose keys are known before play: words, rows, and true and false.
pub fn groups(code: &Code) -> Vec<Group> {
    let of_a_track = |(_, shape): &(usize, Shape<'_>)| {
        let mut all = vec![Vec::new()];
        for axis in &shape.axes {
            let labels = shape.known_labels(axis);
            let longer = |start: &Vec<String>| {
                Vec::from_iter(labels.iter().map(|it| [&start[..], std::slice::from_ref(it)].concat()))
            };
            all =
                if all.len() * labels.len() > MOST_LISTED { Vec::new() } else { all.iter().flat_map(longer).collect() };
        }
        Vec::from_iter(all.into_iter().map(|labels| shape.group(labels)))
    };
    shapes(code).iter().flat_map(of_a_track).collect()
}

/// The figure that a name such as `wins.courtier` stands for. The error has the names that it may have been meant as, and
/// is empty unless it begins with a track's.
pub fn find_group(code: &Code, name: &str) -> Result<Group, Vec<String>> {
    let (stem, mut rest) = name.split_once('.').map_or((name, None), |(stem, rest)| (stem, Some(rest)));
    let is_named = |(_, shape): &(usize, Shape<'_>)| text::fold(&shape.track.name.text) == text::fold(stem);
    let (_, shape) = shapes(code).into_iter().find(is_named).ok_or_else(Vec::new)?;
    let mut labels = Vec::new();
    let suggestions = |labels: &[String], axis: &Axis<'_>| {
        let known = Some(shape.known_labels(axis)).filter(|it| !it.is_empty()).unwrap_or(vec!["1".to_owned()]);
        Vec::from_iter(known.into_iter().map(|it| shape.group([labels, &[it]].concat()).name))
    };
    for (place, axis) in shape.axes.iter().enumerate() {
        let split = rest.and_then(|rest| rest.split_once('.')).filter(|_| place + 1 < shape.axes.len());
        let (typed, later) = split.map_or((rest, None), |(typed, later)| (Some(typed), Some(later)));
        let label = typed.and_then(|typed| shape.label_for(axis, typed));
        labels.push(label.ok_or_else(|| suggestions(&labels, axis))?);
        rest = later;
    }
    if rest.is_none() { Ok(shape.group(labels)) } else { Err(vec![shape.group(labels).name]) }
}

/// Whether its values are seats' shares of the win.
fn groups_the_wins(code: &Code, track: &Track) -> bool {
    code.program.seats.iter().any(|seats| seats.grouped_wins.contains(&track.name.text))
}

impl<'a> Shape<'a> {
    fn of(code: &'a Code, track: &'a Track) -> Self {
        let axis = |type_id, title, cap| Axis { kind: code.program.types.get(type_id), type_id, title, cap };
        let (value, has_keys) = (axis(track.value, &track.name.text, None), !track.keys.is_empty());
        let mut axes = Vec::from_iter(track.keys.iter().map(|key| axis(key.type_id, &key.label, key.cap)));
        let is_a_category = track.is_a_category(&code.program.types);
        let (figure, over) = match value.kind == Type::Truth || groups_the_wins(code, track) {
            _ if track.adds_up => (Figure::PerTrial, Over::Trials),
            _ if is_a_category && has_keys => (Figure::Share, Over::ItsRow),
            _ if is_a_category || (track.is_always_one && has_keys) => (Figure::Share, Over::TheTable),
            true => (Figure::Rate, Over::ItsCell),
            false => (Figure::Mean, Over::ItsCell),
        };
        let scale = value.kind.scale();
        axes.extend(
            is_a_category
                .then(|| Axis { title: track.label.as_deref().filter(|_| has_keys).unwrap_or(value.title), ..value }),
        );
        Self { code, track, axes, figure, over, scale }
    }

    /// It is also used in file names, so it keeps only letters, digits and `_`.
    fn name(&self) -> String {
        let name: String = self.track.name.text.chars().filter(|c| c.is_alphanumeric() || *c == '_').take(50).collect();
        if RESERVED_NAMES.contains(&name.to_lowercase().as_str()) { name + "_tracked" } else { name }
    }

    fn title(&self) -> String {
        Some(self.track.title.trim())
            .filter(|it| !it.is_empty())
            .map_or_else(|| text::title(&self.track.name.text), str::to_owned)
    }

    fn chart(&self) -> Chart {
        let is_along_numbers =
            |axis: &Axis<'_>| matches!(axis.kind, Type::Number | Type::Unknown) && axis.cap.is_none();
        self.track.chart.unwrap_or(match (&self.axes[..], self.over) {
            ([], _) => Chart::Histogram,
            ([axis], Over::ItsCell) if is_along_numbers(axis) => Chart::Curve,
            ([_], _) => Chart::Bars,
            (_, Over::ItsRow) => Chart::Stacks,
            (_, Over::ItsCell | Over::TheTable | Over::Trials) => Chart::HeatMap,
        })
    }

    fn form(&self) -> Option<Form> {
        let noun = if self.over == Over::Trials { text::plural(self.noun()) } else { "times".to_owned() };
        Some(match self.chart() {
            Chart::Bars => Form::Bars,
            Chart::Stacks => Form::StackedBars,
            Chart::Curve => Form::Curve,
            Chart::Band => Form::Spread,
            Chart::Layers => Form::Layers,
            Chart::HeatMap => Form::HeatMap,
            Chart::Histogram => Form::SplitHistogram { noun, marker: None },
            Chart::Table => return None,
        })
    }

    fn noun(&self) -> &str {
        self.code.program.caption("noun").unwrap_or("game")
    }

    /// What the figures are.
    fn unit(&self) -> String {
        let what = text::title(self.track.label.as_ref().unwrap_or(&self.track.name.text));
        match self.figure {
            _ if matches!(self.chart(), Chart::Histogram | Chart::Band) => what,
            _ if groups_the_wins(self.code, self.track) => "Share of the wins".to_owned(),
            Figure::Mean => format!("{what}, on average"),
            Figure::PerTrial if self.track.is_always_one || self.track.label.is_none() => {
                format!("Times per {}", self.noun())
            }
            Figure::PerTrial => format!("{what} per {}", self.noun()),
            Figure::Share | Figure::Rate => "Share of times".to_owned(),
        }
    }

    /// A table with these rows and columns, and no cells yet. An axis that the track lacks has the one key 0.
    pub fn breakdown(&self, [rows, columns]: [&[i64]; 2]) -> Breakdown {
        let only_column = match self.figure {
            Figure::Share => "share",
            Figure::Rate => "rate",
            Figure::Mean | Figure::PerTrial => "mean",
        };
        let axis = |at: usize, keys: &[i64], only: &str| match self.axes.get(at) {
            Some(axis) => (text::title(axis.title), Vec::from_iter(keys.iter().map(|&key| self.label(axis, key)))),
            None => (String::new(), vec![only.to_owned()]),
        };
        let ((row_title, rows), (column_title, columns)) = (axis(0, rows, "all"), axis(1, columns, only_column));
        let topic = if self.axes.is_empty() { Topic::Distribution } else { Topic::Keyed };
        Breakdown::new(&self.name(), &self.title(), &self.unit())
            .topic(topic)
            .rows(&row_title, rows)
            .columns(&column_title, columns)
    }

    pub fn label(&self, axis: &Axis<'_>, key: i64) -> String {
        self.code.show(key, axis.kind) + if axis.cap == Some(key) { "+" } else { "" }
    }

    /// A function that gives each key its place along an axis. Words come as the track's own lines have them, then as in
    /// the tables and the parameters, and then as in the rest of the rules.
    pub fn ranking(&self, at: usize) -> impl Fn(i64) -> i64 {
        let (program, mut words) = (&self.code.program, IndexSet::new());
        if self.axes.get(at).is_some_and(|axis| axis.kind == Type::Word) {
            let written = program.routines.iter().flat_map(|routine| routine.body.all_exprs());
            let mut written = Vec::from_iter(written.filter_map(|it| Some((it.span, it.as_word()?))));
            written.sort_by_key(|(span, _)| (Reverse(span.file), span.start));
            let all = self.track.words.iter().cloned().chain(program.words_in_data());
            words.extend(all.chain(written.into_iter().map(|(_, word)| word.to_owned())));
        }
        move |key| match words.is_empty() || key == 0 {
            true => key,
            false => words
                .get_index_of(&self.code.show(key, Type::Word))
                .map_or(words.len() as i64 + key, |at| at as i64 + 1),
        }
    }

    /// The labels that an axis can have, if they are known before play.
    fn known_labels(&self, axis: &Axis<'_>) -> Vec<String> {
        let code = self.code;
        let labels: IndexSet<String> = match axis.kind {
            Type::Word => match code.program.types.words(axis.type_id).filter(|words| !words.is_open) {
                Some(words) => words.known.iter().cloned().collect(),
                None => code.words.iter().cloned().collect(),
            },
            Type::Row(table) => {
                code.objects[code.tables[table] as usize].items.iter().map(|&row| self.label(axis, row)).collect()
            }
            Type::Truth => ["false", "true"].map(str::to_owned).into(),
            Type::Unknown | Type::Nothing | Type::Number | Type::Fraction | Type::Chance | Type::Dice => {
                IndexSet::new()
            }
            Type::List(_) | Type::Deck(_) | Type::Record(_) => IndexSet::new(),
        };
        labels.into_iter().collect()
    }

    /// The label that a part of a typed name stands for.
    fn label_for(&self, axis: &Axis<'_>, typed: &str) -> Option<String> {
        if axis.kind == Type::Number {
            typed.trim().trim_end_matches('+').parse().ok().map(|key| self.label(axis, key))
        } else if axis.kind == Type::Fraction {
            crate::fraction::parse(typed.trim()).ok().map(|key| self.label(axis, key))
        } else {
            let none = (axis.kind != Type::Truth).then(|| "none".to_owned());
            self.known_labels(axis).into_iter().chain(none).find(|label| text::fold(label) == text::fold(typed))
        }
    }

    fn group(&self, labels: Vec<String>) -> Group {
        let (track, title) = (self.track.name.text.clone(), self.title());
        let which = Vec::from_iter(labels.iter().map(|label| label.replace('_', " "))).join(", ");
        let meaning = if labels.is_empty() { title } else { format!("{title}: {which}") };
        let (figure, scale, is_a_result) = (self.figure, self.scale, groups_the_wins(self.code, self.track));
        Group { name: Group::name_of(&track, &labels), meaning, track, labels, figure, scale, is_a_result }
    }
}
