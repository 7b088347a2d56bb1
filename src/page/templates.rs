//! Begins a new game: from the starter, as a copy of a library game, or as a house rule that extends one. Its files are
//! drafts, so nothing is written until the designer saves them.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use super::editing::{Autosave, Draft, Edits};
use super::work::{Settings, Work};
use crate::error::{Error, Result};
use crate::model::{Bundle, GameSource};
use crate::scenario::Scenario;
use crate::text;

const STARTER: &str = include_str!("../../scenarios/starter.game");
const ADVICE: &str = "# A `def` here replaces the rule of the same name, and `previous(…)` calls the rule as it was.";
const REFERENCE: &str = "Without the house rule";

#[derive(Deserialize)]
pub struct NewGame {
    /// `starter`, `copy NAME` or `extend NAME`.
    template: String,
    /// Without one, a name that is free is made up.
    name: Option<String>,
    /// For a house rule: the text of the function to start from.
    #[serde(default)]
    rule: String,
    /// The work whose mode and settings the new game takes over.
    from: Option<Work>,
}

impl Page {
    /// Returns the new game's name, its mode and its work, and the keys whose settings it could not take over.
    pub fn template(&self, NewGame { template, name, rule, from }: NewGame) -> Result<Value> {
        let unknown = || Error::new(format!("there is no template called `{}`", text::shorten(&template, 60)));
        let (kind, game) = template.split_once(' ').unwrap_or((&template, "game"));
        let edition = self.registry.in_library(game);
        let name = self.name_for_a_game(name, game.trim_start_matches("library/"))?;
        let bare = format!("extends \"{game}\"\n");
        let mut files: Vec<(String, String)> = match (kind, edition) {
            ("copy", Some(edition)) => edition.0.clone().into_iter().collect(),
            ("extend", Some(_)) => vec![(String::new(), format!("{bare}\n{ADVICE}\n\n{rule}"))],
            ("starter", _) => vec![(String::new(), STARTER.replace('\r', ""))],
            _ => return Err(unknown()),
        };
        files[0].0.clone_from(&name);
        // A table that is there already, with the same text, can be shared.
        files.retain(|(name, text)| self.workspace.text(name).ok().flatten().as_ref() != Some(text));
        if let Some((taken, _)) = files.iter().find(|(name, _)| self.workspace.has(name)) {
            return Err(Error::new(format!("the copy needs a {taken}, and this folder has another file of that name")));
        }

        let origin = match from {
            Some(work) => Some(self.scenario(&work.source, &work.now)?),
            None => self.registry.games.iter().find(|it| it.name == game).map(|it| Scenario::new(it, &it.modes[0])),
        };
        let carried = origin.zip(edition).map(|(origin, edition)| self.carried_over(&origin, edition)).transpose()?;
        let Carried { mode, changes, left_out } = carried.unwrap_or_default();
        let reference = (kind == "extend").then(|| Settings {
            name: REFERENCE.to_owned(),
            changes: changes.clone(),
            drafts: [(name.clone(), bare)].into(),
            ..Settings::default()
        });
        let drafts = files.into_iter().map(|(name, text)| (name, Draft { text, base: None })).collect();
        let work = Edits { changes, drafts, pins: reference.into_iter().collect(), ..Edits::default() };
        Ok(json!({ "game": name, "mode": mode, "work": work, "leftOut": left_out }))
    }

    /// Checks a name for a new file, which no other file or unsaved game may have. Adds `.game` unless it has `.toml`.
    pub fn free_name(&self, typed: String) -> Result<String> {
        let stem = typed.trim().trim_end_matches(".game");
        if stem.is_empty() || stem.ends_with(['/', '\\']) {
            return Err(Error::new("give the file a name"));
        }
        let name = if stem.ends_with(".toml") { stem.to_owned() } else { format!("{stem}.game") };
        let name = self.workspace.disk(IndexMap::new()).name(Path::new(&name))?;
        let is_begun = |stored: Autosave| stored.games.get(&name).is_some_and(|it| it.work.drafts.contains_key(&name));
        if self.workspace.has(&name) {
            Err(Error::new(format!("{name} already exists in this folder")))
        } else if Autosave::read(&self.workspace).is_ok_and(is_begun) {
            Err(Error::new(format!("{name} is already begun, and not yet saved")).help("it is listed under Games"))
        } else {
            Ok(name)
        }
    }

    fn name_for_a_game(&self, typed: Option<String>, stem: &str) -> Result<String> {
        match typed {
            Some(typed) if typed.contains(['/', '\\']) => Err(Error::new("give the file a name, with no folder in it")),
            Some(typed) => self.free_name(format!("{}.game", typed.trim().trim_end_matches(".game"))),
            None => {
                let mut numbered = (2..100).map(|number| self.free_name(format!("my-{stem}-{number}")));
                self.free_name(format!("my-{stem}")).or_else(|error| numbered.find(Result::is_ok).unwrap_or(Err(error)))
            }
        }
    }

    /// What a library edition can take over from a scenario of the same game.
    fn carried_over(&self, origin: &Scenario, edition: &Bundle) -> Result<Carried> {
        let edition = Arc::new((self.registry.read)(GameSource::Library(edition))?);
        let mode = edition.mode(&origin.mode.name).ok();
        let (base, mut settings) = (Scenario::new(&edition, mode.unwrap_or(&edition.modes[0])), Settings::default());
        let mut left_out = Vec::from_iter(mode.is_none().then(|| format!("the mode `{}`", origin.mode.name)));
        for param in origin.params().iter().filter(|it| it.used && *origin.value_of(it) != it.default) {
            settings.changes.insert(param.key.clone(), origin.value_of(param).bare());
            let (changed, refused) = settings.applied_to(&base);
            // A game file checks a policy's key only when it is bound.
            if !refused.is_empty() || (param.section.is_policy() && changed.bind().is_err()) {
                left_out.push(format!("`{}`", param.key));
                settings.changes.pop();
            }
        }
        let mode = mode.filter(|_| edition.modes.len() > 1).map(|it| it.name.clone());
        Ok(Carried { mode, changes: settings.changes, left_out })
    }
}

#[derive(Default)]
struct Carried {
    mode: Option<String>,
    changes: IndexMap<String, String>,
    /// The rest, in words.
    left_out: Vec<String>,
}
