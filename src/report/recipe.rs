//! How somebody who has none of the files can get the same figures.

use indexmap::IndexMap;

use crate::results::Results;
use crate::system::{self, FileNames};
use crate::text;

pub struct DiceSum<'a> {
    /// The text of each scenario file, by the name to save it under.
    pub files: IndexMap<String, &'a str>,
    pub command: String,
}

impl<'a> DiceSum<'a> {
    /// `None` if the results do not hold every scenario that they played.
    pub fn of(results: &'a Results) -> Option<Self> {
        let (asked, mut files, mut names) = (results.asked.as_ref()?, IndexMap::new(), FileNames::default());
        for input in &asked.inputs {
            // A scenario goes by its file's name in the tables, unless it is the only one.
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

    /// What typing the command does, to follow "To".
    pub fn outcome(results: &Results) -> &'static str {
        match results.shard {
            _ if results.partial => "play it all, without the interruption",
            Some(_) => "play all the shards at once",
            None => "get the same figures",
        }
    }
}
