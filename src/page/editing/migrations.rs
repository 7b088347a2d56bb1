//! Every migration of the autosave file is here.
//!
//! Format 1 kept a game's undo history as whole copies of its work, texts included, and knew the file that a draft was
//! made on only by its checksum.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::autosave::{Autosave, Entry, FORMAT};
use super::{Draft, Edits};
use crate::page::Workspace;
use crate::page::work::Settings;
use crate::page::workspace::Stamp;

pub fn to_the_current_format(stored: Value, workspace: &Workspace) -> serde_json::Result<Autosave> {
    if stored["format"] != 1 {
        return serde_json::from_value(stored);
    }
    let Format1 { last, works } = serde_json::from_value(stored)?;
    let games = works.into_iter().map(|(game, history)| (game.clone(), history.migrated(&game, workspace)));
    Ok(Autosave { format: FORMAT, last, games: games.collect() })
}

#[derive(Deserialize)]
struct Format1 {
    last: Option<String>,
    works: IndexMap<String, History1>,
}

/// The last of `past` is undone to first, and the last of `future` is redone first.
#[derive(Deserialize)]
struct History1 {
    work: Work1,
    past: Vec<Work1>,
    future: Vec<Work1>,
}

#[derive(Deserialize)]
struct Work1 {
    /// With the mode, if one was picked.
    source: String,
    now: Settings,
    pins: Vec<Settings>,
    metric: Option<String>,
    trials: Option<String>,
    #[serde(rename = "asRead")]
    as_read: IndexMap<String, Option<Stamp>>,
}

impl History1 {
    fn migrated(self, game: &str, workspace: &Workspace) -> Entry {
        let Self { work, past, future } = &self;
        let steps = |works: Vec<&Work1>| {
            let settings = Vec::from_iter(works.into_iter().map(Work1::settings));
            let changes = settings.windows(2).filter(|pair| pair[0] != pair[1]);
            Vec::from_iter(changes.map(|pair| json!({ "before": pair[0], "after": pair[1] })))
        };
        let mut redone = steps([work].into_iter().chain(future.iter().rev()).collect());
        redone.reverse();

        let mut earlier = IndexMap::<String, Vec<String>>::new();
        for (name, text) in future.iter().chain(past).flat_map(|it| &it.now.drafts) {
            earlier.entry(name.clone()).or_default().push(text.clone());
        }
        earlier.values_mut().for_each(Vec::dedup);

        let draft = |(name, text): (&String, &String)| {
            let is_unchanged = work.as_read.get(name) == Some(&workspace.stamp(name));
            let base = workspace.text(name).ok().flatten().filter(|_| is_unchanged);
            (name.clone(), Draft { text: text.clone(), base })
        };
        Entry {
            mode: work.source.rsplit_once('/').filter(|_| work.source != game).map(|(_, mode)| mode.to_owned()),
            work: Edits { drafts: work.now.drafts.iter().map(draft).collect(), ..work.settings() },
            history: json!({ "past": steps(past.iter().chain([work]).collect()), "future": redone }),
            earlier,
        }
    }
}

impl Work1 {
    fn settings(&self) -> Edits {
        let (changes, pins) = (self.now.changes.clone(), self.pins.clone());
        Edits { changes, drafts: IndexMap::new(), pins, metric: self.metric.clone(), trials: self.trials.clone() }
    }
}
