//! The recipe for reproducing a set of results: the scenario files to save, and the command to run on them.

use indexmap::IndexMap;

use crate::results::Results;
use crate::system::{self, FileNames};
use crate::text;

pub struct Recipe<'a> {
    /// The text of each scenario file, by the name to save it under.
    pub files: IndexMap<String, &'a str>,
    pub command: String,
}

impl<'a> Recipe<'a> {
    /// Builds the recipe. `None` if the results do not hold the text of every scenario that was played.
    pub fn of(results: &'a Results) -> Option<Self> {
        let (asked, mut files, mut names) = (results.asked.as_ref()?, IndexMap::new(), FileNames::default());
        for input in &asked.inputs {
            // With several scenarios, the tables label each by its file name, so the name must be kept.
            let stem = match input.source.rsplit(['/', '\\']).next() {
                Some(name) if asked.inputs.len() > 1 => text::file_name(name.trim_end_matches(".toml")),
                _ => "try".to_owned(),
            };
            files.insert(format!("{}.toml", names.claim(&stem, '-')), input.file.as_str());
        }
        let start = ["tabletune".to_owned(), results.command.to_string()];
        let command = system::command_line(start.into_iter().chain(files.keys().cloned()).chain(asked.flags.words()));
        Some(Self { files, command })
    }

    /// What running the command achieves, as a phrase that completes "To …, type:".
    pub fn outcome(results: &Results) -> &'static str {
        match results.shard {
            _ if results.partial => "play it all, without the interruption",
            Some(_) => "play all the shards at once",
            None => "get the same figures",
        }
    }
}
