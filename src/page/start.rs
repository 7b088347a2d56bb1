//! The data for the start screen: the games and files that can be opened, and the templates for a new game.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::error::{Error, Result};
use crate::model::Bundle;
use crate::scenario::Scenario;
use crate::text;

const STARTER: &str = include_str!("../../scenarios/starter.game");
/// Limits on the search of the working folder for game and scenario files.
const MOST_FOLDER_LEVELS: usize = 3;
const MOST_FILES: usize = 200;

#[derive(Deserialize)]
pub struct NewGame {
    /// `starter`, `copy NAME` or `extend NAME`.
    template: String,
    name: String,
}

impl Page {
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

        let mut files = self.workspace.file_names(MOST_FOLDER_LEVELS, MOST_FILES, |name| self.can_be_played(name));
        files.sort();
        Ok(json!({ "groups": groups, "templates": templates, "files": files }))
    }

    /// Whether this is a game file, or a TOML file that looks like a scenario.
    fn can_be_played(&self, name: &str) -> bool {
        let is_a_scenario = || {
            let text = self.workspace.text(name).ok().flatten().unwrap_or_default().to_lowercase();
            text.lines().any(|line| ["game", "extends"].contains(&line.split('=').next().unwrap_or(line).trim()))
        };
        let name = name.to_lowercase();
        name.ends_with(".game") || (name.ends_with(".toml") && is_a_scenario())
    }

    /// Makes a new game's files from a template, as pairs of name and text with the `.game` file first. They are
    /// drafts: nothing is written until the designer saves them.
    pub fn template(&self, NewGame { template, name }: NewGame) -> Result<Value> {
        let stem = name.trim().trim_end_matches(".game");
        if stem.is_empty() || stem.contains(['/', '\\']) {
            return Err(Error::new("give the file a name, with no folder in it"));
        }
        let name = self.workspace.disk(Default::default()).name(Path::new(&format!("{stem}.game")))?;
        let unknown = || Error::new(format!("there is no template called `{}`", text::shorten(&template, 60)));
        let mut files: Vec<(String, String)> = match template.split_once(' ') {
            Some(("copy", game)) => self.registry.in_library(game).ok_or_else(unknown)?.0.clone().into_iter().collect(),
            Some(("extend", game)) => {
                let advice = "# A `def` here replaces the rule of the same name, and `previous(…)` calls that.";
                let rules = self.registry.in_library(game).ok_or_else(unknown)?.root();
                vec![(
                    String::new(),
                    format!(
                        "extends \"{game}\"\n\n{advice}\n# To read the rules, pick {rules} in the page's list of files.\n"
                    ),
                )]
            }
            _ if template == "starter" => vec![(String::new(), STARTER.replace('\r', ""))],
            _ => return Err(unknown()),
        };
        files[0].0 = name;
        // Skip any table that already exists with the same text.
        files.retain(|(name, text)| {
            name.ends_with(".game") || self.workspace.text(name).ok().flatten().as_ref() != Some(text)
        });
        match files.iter().find(|(name, _)| self.workspace.has(name)) {
            Some((taken, _)) => Err(Error::new(format!("{taken} already exists in this folder"))),
            None => Ok(json!(files)),
        }
    }
}
