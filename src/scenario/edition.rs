//! Makes the scenarios of a comparison use the same edition of a game.
//!
//! A built-in game has two editions: one in Rust, and a game file in the library. They have the same rules, but roll
//! their dice in a different order and have different learning agents. So a house rule that builds on the game file
//! must be compared with the game file.

use std::sync::Arc;

use super::Scenario;
use crate::error::{Error, Result};
use crate::model::{Bundle, Game, GameSource, Registry};

impl Scenario {
    /// Moves each scenario of a built-in game to that game's library edition, if another scenario builds on the
    /// edition. Returns a note for the user about each scenario that was moved.
    pub fn match_editions(scenarios: &mut [Self], registry: &Registry) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for place in 0..scenarios.len() {
            let scenario = &scenarios[place];
            let Some(bundle) = registry.in_library(&scenario.game.name).filter(|_| scenario.game.written().is_none())
            else {
                continue;
            };
            let Some(house_rules) = scenarios.iter().find(|it| builds_on(&it.game, &scenario.game, bundle)) else {
                continue;
            };
            let edition = Arc::new((registry.read)(GameSource::Library(bundle))?);
            let (file, ours, name) = (&house_rules.source, &scenario.source, &edition.name);
            let reason = format!(
                "{file} builds on {name}, the game's editable edition, so {ours} is played in that edition too"
            );
            let Some(moved) = scenario.in_edition(&edition, &reason)? else { continue };
            notes.push(format!(
                "{reason}. Its figures may differ from the built-in game's, above all for an agent that learns."
            ));
            scenarios[place] = moved;
        }
        Ok(notes)
    }

    /// Returns this scenario with its settings carried over to `edition`, or `None` if the edition lacks the mode.
    /// `reason` goes into the error about a setting that cannot be carried over.
    fn in_edition(&self, edition: &Arc<Game>, reason: &str) -> Result<Option<Self>> {
        let Ok(mode) = edition.mode(&self.mode.name) else { return Ok(None) };
        let Self { source, doubts, files, .. } = self.clone();
        let (mut moved, params) = (Self { source, doubts, files, ..Self::new(edition, mode) }, self.params());
        // Scenarios that are compared with each other leave out their variants and their expectations.
        for (key, value) in self.settings.iter().filter(|(key, _)| !["variant", "expect"].contains(&key.as_str())) {
            let param = params.iter().find(|param| param.key == *key);
            if param.is_some_and(|param| **value == param.default) {
                continue;
            }
            let mut changed = moved.clone();
            match changed.set(key, None, value).and_then(|()| changed.check_choice(key)) {
                Ok(()) => moved = changed,
                Err(_) if param.is_some_and(|param| !param.used) => {}
                Err(_) => {
                    let error = Error::new(format!("{} cannot play this setting of `{key}`", edition.name));
                    return Err(error.at(&value.place).help(format!(
                        "{reason}. Take the setting out, or write it as a house rule in a game file and compare the two files"
                    )));
                }
            }
        }
        Ok(Some(moved))
    }

    /// The same scenario in the rules that its game file extends. A setting of a key that only the file has is dropped.
    /// `None` if it extends nothing, or those rules lack the mode or refuse another setting.
    pub fn without_its_house_rule(&self) -> Option<Self> {
        let extended = Arc::new(self.game.rulebook.extended()?);
        let (mut shared, plain) = (self.clone(), Self::new(&extended, extended.mode(&self.mode.name).ok()?));
        shared.settings.retain(|key, _| plain.declared(key).is_some() && !["name", "metric"].contains(&key.as_str()));
        let mut moved = shared.in_edition(&extended, "").ok()??;
        moved.source = "without the house rule".to_owned();
        moved.take_metrics_of(self).ok()?;
        moved.measured().ok()
    }

    /// Validates a policy key by binding the scenario, since a game file checks such keys only then.
    fn check_choice(&self, key: &str) -> Result<()> {
        if self.section_of(key).is_some_and(|section| section.is_policy()) { self.bind().map(drop) } else { Ok(()) }
    }
}

/// Whether `game` extends the library's `edition` of a built-in game, directly or not, or is a copy of the edition that
/// has kept its title. The edition itself does not count, so that it can be compared with the built-in game.
fn builds_on(game: &Game, built_in: &Game, edition: &Bundle) -> bool {
    game.written().is_some_and(|written| {
        let is_the_edition = written.paths.is_empty() && written.bundle == *edition;
        written.bundle.extends(edition) || (game.title == built_in.title && !is_the_edition)
    })
}
