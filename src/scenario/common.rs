//! Declares and reads the keys that a scenario of any game may set: `name`, `notes`, `run.*`, `variant`, `metric` and
//! `expect`.

use std::path::Path;

use super::Scenario;
use crate::engine::MAX_TRIALS;
use crate::error::Place;
use crate::model::{Effort, LearningOptions};
use crate::params::{Data, Field, Kind, Param, Section, Settings, Sheet, Value, Word};

/// The newest scenario format.
pub const FORMAT: i64 = 1;

/// The limit on a scenario's variants, and on its expectations.
pub const MAX_ROWS: usize = 1000;
const MAX_METRICS: usize = 64;

pub fn params() -> Vec<Param> {
    Sheet::declarations(&Settings::new(), |sheet| sheet.under(Section::Scenario, declare))
}

fn declare(sheet: &mut Sheet<'_>) {
    let variant = vec![Field::optional("name", Kind::Text), Field::required("set", Kind::Changes)];
    let expectation = vec![
        Field::required("metric", Kind::Text),
        Field::optional("min", Kind::Number),
        Field::optional("max", Kind::Number),
    ];
    let metric = vec![
        Field::required("name", Kind::Text),
        Field::required("value", Kind::Text),
        Field::optional("given", Kind::Text),
        Field::optional("meaning", Kind::Text),
    ];
    let efforts = Effort::names().iter().map(|&name| name.to_owned()).collect();
    let keys = [
        ("name", "A title for reports", Kind::Text),
        ("notes", "A few words on what the scenario is for, shown in reports", Kind::Text),
        ("run.trials", "How many trials to play", Kind::Whole(1..=MAX_TRIALS as i64)),
        ("run.precision", "Play until the first metric is known to within this, instead", Kind::Number),
        ("run.seed", "The same seed gives the same dice; 1 unless set", Kind::Whole(0..=i64::MAX)),
        (LearningOptions::EFFORT, "How long a game file's agents may learn; normal unless set", Kind::Choice(efforts)),
        (
            LearningOptions::SEED,
            "Gives a game file's agents other dice to learn on; 1 unless set",
            Kind::Whole(0..=u32::MAX.into()),
        ),
        ("variant", "Named changes, for `compare` and `report`", Kind::Record(variant).list(0..=MAX_ROWS)),
        ("metric", "Your own metrics: expressions over a trial's metrics", Kind::Record(metric).list(0..=MAX_METRICS)),
        ("expect", "Bounds on metrics, for `check` and `report`", Kind::Record(expectation).list(0..=MAX_ROWS)),
    ];
    for (key, meaning, kind) in keys {
        sheet.assumed(key, meaning).value(Data::Unset, kind);
    }
}

impl Scenario {
    /// The title for reports: the `name` key, or else a game file's summary or file name, or else the source.
    pub fn title(&self) -> String {
        let summary = Some(self.mode.summary.as_str()).filter(|summary| self.is_a_game_file() && !summary.is_empty());
        // Use the file's name and not its path, so that a shared chart does not show the user's folders.
        let file = self.game.written().filter(|it| self.is_a_game_file() && !it.is_built_in).map(|it| it.bundle.root());
        self.text("name").or(summary).or(file).unwrap_or(&self.source).to_owned()
    }

    /// Whether the source is a game file itself, as in `pig.game` or `pig.game/duel`, and not a scenario file.
    pub fn is_a_game_file(&self) -> bool {
        let mode = self.source.strip_prefix(&self.game.name);
        self.game.written().is_some() && mode.is_some_and(|mode| mode.is_empty() || mode.starts_with('/'))
    }

    /// The source without folders or extension. A built-in's name, such as `bananas/adventure`, stays whole.
    pub fn short_name(&self) -> String {
        let path = Path::new(&self.source);
        let is_a_file =
            path.extension().is_some() || self.files.last().is_some_and(|it| it.file_name() == path.file_name());
        let stem = path.file_stem().filter(|_| is_a_file);
        stem.map_or_else(|| self.source.clone(), |stem| stem.to_string_lossy().into_owned())
    }

    pub fn notes(&self) -> Option<&str> {
        self.text("notes").or(self.game.written().and_then(|written| written.about.as_deref()))
    }

    pub fn seed(&self) -> u64 {
        self.setting("run.seed").and_then(Value::whole).map_or(1, |seed| seed as u64)
    }

    /// Whether any key selects an agent other than the default one, which never learns.
    pub fn may_learn(&self) -> bool {
        self.settings.keys().any(|key| self.section_of(key).is_some_and(Section::selects_agents))
    }

    pub fn trials(&self) -> Option<u64> {
        self.setting("run.trials").and_then(Value::whole).map(|trials| trials as u64)
    }

    /// Unsets `run.trials` and `run.precision`, so that the experiment decides how many trials to play.
    pub fn without_stopping_rule(mut self) -> Self {
        self.settings.retain(|key, _| key != "run.trials" && key != "run.precision");
        self
    }

    /// Unsets `run.trials` or `run.precision` if a flag set it, since a flag is meant for one command only. A value
    /// from the scenario's file stays.
    pub fn without_stopping_flags(self) -> Self {
        let is_typed = |key| self.setting(key).and_then(|value| value.place.as_ref()).is_some_and(Place::is_flag);
        if is_typed("run.trials") || is_typed("run.precision") { self.without_stopping_rule() } else { self }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.setting(key).and_then(Value::text).filter(|text| !text.trim().is_empty())
    }
}
