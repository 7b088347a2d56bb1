//! What the page starts from: the game to open first, and the start screen's lists of games, files and templates.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::editing::{Autosave, Entry, View};
use super::work::Settings;
use super::workspace::Found;
use super::{Page, assets};
use crate::error::Result;
use crate::model::Bundle;
use crate::scenario::Scenario;

/// Limits on the search of the working folder for game and scenario files.
const MOST_FOLDER_LEVELS: usize = 3;
const MOST_FILES: usize = 200;

impl Page {
    /// Has the page open with a source from the command line. A file with mistakes is accepted, as they can be mended there.
    pub fn begin_with(&mut self, named: &Path) -> Result<()> {
        let name =
            self.workspace.disk(IndexMap::new()).name(named).unwrap_or_else(|_| named.to_string_lossy().into_owned());
        let opened = self.open(&name, &Settings::default());
        if opened.files.first().is_none_or(|(_, stamp)| stamp.is_none()) {
            opened.scenario?;
        }
        self.first = Some(View::of(&name));
        Ok(())
    }

    /// What a tab needs before it can show anything. `first` is the game to open if its address names none.
    pub fn welcome(&self) -> Value {
        let last = || {
            let Autosave { last, games, .. } = Autosave::read(&self.workspace).ok()?;
            let (game, blank) = (last?, Entry::default());
            let Entry { mode, work, .. } = games.get(&game).unwrap_or(&blank);
            let is_there = !View::is_a_file(&game) || self.workspace.has(&game) || work.drafts.contains_key(&game);
            is_there.then(|| View { game, mode: mode.clone() })
        };
        json!({ "folder": self.workspace.id(), "first": self.first.clone().or_else(last), "hasEditor": assets::HAS_EDITOR })
    }

    /// The games, templates and files that the start screen offers.
    pub fn games(&self) -> Result<Value> {
        let entry =
            |source: &str, title: &str, about: &str| json!({ "source": source, "title": title, "about": about });
        let mut groups = Vec::new();
        for game in &self.registry.games {
            let built_ins = game.built_ins.iter().map(|it| Scenario::built_in(self.registry, &it.name));
            let entries = built_ins.map(|it| {
                it.map(|it| {
                    entry(
                        &it.source,
                        &it.title(),
                        it.notes().filter(|notes| !notes.contains("--")).unwrap_or(&it.mode.summary),
                    )
                })
            });
            groups.push(json!({ "title": game.title, "entries": entries.collect::<Result<Vec<_>>>()? }));
        }
        let caption = |bundle: &Bundle, word: &str| {
            bundle.0[0]
                .lines()
                .find_map(|line| line.strip_prefix(word)?.split('"').nth(1))
                .unwrap_or_default()
                .to_owned()
        };
        let library = self
            .registry
            .library
            .iter()
            .map(|it| entry(&it.library_name(), &caption(it, "game "), &caption(it, "about ")));
        groups.push(json!({ "title": "Game files in the library", "entries": Vec::from_iter(library) }));

        let house_rules = self
            .registry
            .games
            .iter()
            .map(|it| [format!("extend {}", it.name), format!("House rules for {}", it.title)]);
        let copies = self
            .registry
            .library
            .iter()
            .map(|it| [format!("copy {}", it.library_name()), format!("A copy of {}", caption(it, "game "))]);
        let starter = ["starter", "A small duel, to build on"].map(str::to_owned);
        let templates = Vec::from_iter([starter].into_iter().chain(house_rules).chain(copies));

        let Found { mut names, is_cut } =
            self.workspace.search(MOST_FOLDER_LEVELS, MOST_FILES, |it| self.can_be_played(it));
        names.sort();
        let stored = Autosave::read(&self.workspace).map(|it| it.games).unwrap_or_default();
        let kept = |(game, Entry { mode, work, .. }): (String, Entry)| {
            (game, json!({ "mode": mode, "unsaved": Vec::from_iter(work.drafts.into_keys()) }))
        };
        let kept = Value::from_iter(stored.into_iter().map(kept));
        Ok(json!({ "groups": groups, "templates": templates, "files": names, "isCut": is_cut, "kept": kept }))
    }

    /// Whether this is a game file, or a TOML file that looks like a scenario.
    fn can_be_played(&self, name: &str) -> bool {
        let is_a_scenario = || {
            let text = self.workspace.text(name).ok().flatten().unwrap_or_default().to_lowercase();
            text.lines().any(|line| ["game", "extends"].contains(&line.split('=').next().unwrap_or(line).trim()))
        };
        let name = name.to_lowercase();
        name.ends_with(".game") || is_a_scenario()
    }
}
