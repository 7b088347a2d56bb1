//! Scenarios: a game, a mode and the settings that differ from its defaults. This file defines [`Scenario`] and its
//! basic queries; the submodules load, change and export it.

mod assign;
mod common;
mod edit;
mod edition;
mod export;
mod grid;
mod load;
mod metrics;
mod migrations;
mod syntax;
mod variants;

use std::path::PathBuf;
use std::sync::Arc;

pub use common::{FORMAT, MAX_ROWS};
pub use export::toml_key;
pub use grid::{Axis, Grid, check_case_count};
pub use syntax::{is_dashed_range, parse_changes, split_flag};
pub use variants::{Expectation, Variant};

use crate::encoding::TextFile;
use crate::error::{Error, Result};
use crate::model::{Agent, Binding, CellChange, Game, Group, Mode, Readout, Rivals};
use crate::params::{Entry, Kind, Param, Section, Settings, Sheet, Value};
use crate::text;

#[derive(Clone)]
pub struct Scenario {
    /// The built-in's name or the file's path, as the user gave it.
    pub source: String,
    /// Warnings about the game's files, for those that were read from disk.
    pub doubts: Arc<[Error]>,
    /// The canonical paths of the files that the scenario was read from.
    pub files: Arc<[PathBuf]>,
    pub game: Arc<Game>,
    pub mode: Arc<Mode>,
    /// Every key that the game accepts.
    catalog: Arc<[Param]>,
    /// The keys that have been set, with their checked values.
    settings: Settings,
    /// Which metrics are reported, and how they are computed. `None` if they are just the mode's metrics.
    readout: Option<Arc<Readout>>,
    /// The figures by group that have been asked for as metrics.
    groups: Vec<Group>,
}

impl Scenario {
    /// A mode with all its defaults.
    pub fn new(game: &Arc<Game>, mode: &Arc<Mode>) -> Self {
        let catalog = [common::params(), game.params(mode, &Settings::new())].concat();
        Self {
            source: format!("{}/{}", game.name, mode.name),
            doubts: Arc::default(),
            files: Arc::default(),
            game: Arc::clone(game),
            mode: Arc::clone(mode),
            catalog: catalog.into(),
            settings: Settings::new(),
            readout: None,
            groups: Vec::new(),
        }
    }

    /// Every key that a scenario of this game may set.
    pub fn catalog(&self) -> &[Param] {
        &self.catalog
    }

    /// The game's parameters, as they stand under this scenario.
    pub fn params(&self) -> Vec<Param> {
        let mut params = self.game.params(&self.mode, &self.settings);
        params.sort_by_key(|param| (param.section, param.listing));
        params
    }

    /// A parameter's value: its setting, or else its default.
    pub fn value_of<'a>(&'a self, param: &'a Param) -> &'a Value {
        self.setting(&param.key).unwrap_or(&param.default)
    }

    fn setting(&self, key: &str) -> Option<&Value> {
        self.settings.get(key).map(Arc::as_ref)
    }

    /// The section of a key. The key may name part of a parameter, as `party.traits.1` does.
    pub fn section_of(&self, key: &str) -> Option<Section> {
        self.declared(key).map(|(param, _)| param.section)
    }

    /// `game/mode`.
    pub fn mode_name(&self) -> String {
        format!("{}/{}", self.game.name, self.mode.name)
    }

    /// Checks the settings against each other, and binds the game to them.
    pub fn bind(&self) -> Result<Arc<dyn Binding>> {
        let whole = self.game.bind(&self.mode, &self.settings)?;
        Ok(self.readout.iter().fold(whole, |whole, readout| readout.of(whole)))
    }

    /// Who competes in this scenario. The error says why nobody does.
    pub fn rivals(&self) -> Result<Rivals> {
        self.game.bind(&self.mode, &self.settings)?.rivals()
    }

    /// Binds a game in which two scenarios, which differ only in their policies, play each other. `seating` says which
    /// has each seat or side. Its rows have only the mode's own metrics.
    pub fn seated(pair: [&Self; 2], seating: &[usize]) -> Result<Arc<dyn Binding>> {
        pair[0].game.rulebook.bind_seated(&pair[0].mode.name, &mut pair.map(|it| Sheet::reading(&it.settings)), seating)
    }

    /// A copy of each of the game's files that holds a cell which this scenario changes, with all those changes. `None` if
    /// one cannot be written there, as when a table has other rows, or a cell's new value is not a number.
    pub fn changed_files(&self) -> Option<Vec<TextFile>> {
        let mut changes = Vec::new();
        for table in self.catalog.iter().filter(|param| param.is_table()) {
            let (now, written) = (self.value_of(table), &table.default);
            if now.row_keys() != written.row_keys() {
                return None;
            }
            for (row, (now, written)) in now.items().iter().zip(written.items()).enumerate() {
                for cell in now.entries().iter().filter(|cell| written.field(&cell.key) != Some(&cell.value)) {
                    let (table, column) = (table.key.clone(), cell.key.clone());
                    changes.push(CellChange { table, row, column, value: cell.value.number()? });
                }
            }
        }
        self.game.rulebook.files_with(&changes)
    }

    /// Warnings for the designer about the bound rules: the game's own, and one for each `d66`, which is easily
    /// misread.
    pub fn remarks(&self, binding: &dyn Binding) -> Vec<String> {
        let d66 = |param: &Param| {
            let dice = self.setting(&param.key)?.text()?.to_lowercase();
            let is_rolled = matches!(param.kind, Kind::Dice | Kind::Roll | Kind::Formula(..));
            let has_66_sides = |(at, _)| !dice[at + 3..].starts_with(|next: char| next.is_ascii_digit());
            (is_rolled && dice.match_indices("d66").any(has_66_sides)).then(|| {
                format!("In `{}`, d66 is one die with 66 sides. For a die for each digit, write `10*d6+d6`.", param.key)
            })
        };
        let surprises = self.catalog.iter().filter_map(d66);
        [binding.remarks(), surprises.collect()].concat()
    }

    /// The key that says who plays, if the game has agents.
    pub fn agent_key(&self) -> Option<&Param> {
        self.catalog.iter().find(|param| param.section == Section::Agent)
    }

    /// The key that gives each seat an agent of its own, if it is set.
    fn seats_key(&self) -> Option<&Param> {
        self.catalog.iter().find(|param| param.section == Section::Seats && !self.value_of(param).items().is_empty())
    }

    /// The changes that have this agent play, in every seat.
    pub fn playing_as(&self, agent: &str) -> Vec<Entry> {
        let entry = |param: &Param, value: Value| Entry { key: param.key.clone(), place: None, value };
        let seats = self.seats_key().map(|param| entry(param, param.default.clone()));
        self.agent_key().map(|param| entry(param, agent.into())).into_iter().chain(seats).collect()
    }

    /// This scenario with an agent of a game file, unless it has set who plays.
    pub fn played_unless_set_by(&self, agent: &str) -> Result<Self> {
        let is_set = self.seats_key().is_some() || self.agent_key().is_some_and(|it| self.setting(&it.key).is_some());
        let mut played = self.clone();
        played.apply(self.playing_as(agent).iter().filter(|_| !is_set && self.game.written().is_some()))?;
        Ok(played)
    }

    /// `None` if the game has no agents, or each seat has its own.
    pub fn agent(&self) -> Option<&Agent> {
        let name = self.value_of(self.agent_key().filter(|_| self.seats_key().is_none())?).text()?;
        self.game.agents.iter().find(|agent| agent.name == name)
    }

    /// The opponent's agent, if it has been given one of its own.
    #[cfg(target_family = "wasm")]
    pub fn opponent(&self) -> Option<&Agent> {
        let name = self.value_of(self.catalog.iter().find(|param| param.section == Section::Opponent)?).text()?;
        self.game.agents.iter().find(|agent| agent.name == name)
    }

    /// Empty if the game has no agents. If each seat has its own, it is like `expert/fixed/fixed`.
    pub fn agent_name(&self) -> String {
        let by_seat = self.seats_key().into_iter().flat_map(|param| self.value_of(param).items());
        let by_seat = Vec::from_iter(by_seat.filter_map(Value::text)).join("/");
        self.agent().map_or(by_seat, |agent| agent.name.clone())
    }

    /// A warning for each setting that has no effect in this scenario.
    pub fn ineffective_settings(&self) -> Vec<Error> {
        // A key of the fixed agent counts even when set to its default, as another agent may not follow that default.
        let is_asked = |param: &Param| {
            *self.value_of(param) != param.default
                || (self.is_for_fixed(&param.key) && self.settings.contains_key(&param.key))
        };
        let idle = self.params().into_iter().filter(|param| !param.used && is_asked(param));
        idle.map(|param| self.no_effect_error(&param.key).at(&self.value_of(&param).place)).collect()
    }

    /// Whether `key` is one of the fixed agent's choices, while another agent plays.
    fn is_for_fixed(&self, key: &str) -> bool {
        self.section_of(key) == Some(Section::Choices) && self.agent().is_some_and(|agent| !agent.follows_keys)
    }

    /// The error that says `key` has no effect in this scenario, with the likely reason.
    pub fn no_effect_error(&self, key: &str) -> Error {
        let error = Error::new(format!("`{key}` has no effect in this scenario"));
        let uses = |mode: &&Arc<Mode>| self.game.params(mode, &self.settings).iter().any(|p| p.covers(key) && p.used);
        match self.game.modes.iter().filter(uses).map(|mode| &mode.name).collect::<Vec<_>>()[..] {
            [] if self.is_for_fixed(key) => error.help(format!(
                "the {} agent makes this choice itself; set `policy.name` to fixed, or write a [[policy.rule]]",
                self.agent_name()
            )),
            [] => error.help("this party, this agent or these rules leave it nothing to act on"),
            ref modes => error.help(format!("mode {} does not use it; {} would", self.mode.name, text::or_list(modes))),
        }
    }
}

#[cfg(test)]
impl Scenario {
    /// Reads the settings as a game would.
    pub fn read<T>(&self, read: impl FnOnce(&mut Sheet<'_>) -> T) -> T {
        read(&mut Sheet::reading(&self.settings))
    }
}
