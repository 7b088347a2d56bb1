//! The page for `replay`: the narration of single trials, each with its route map and its metrics.

use crate::report::chart::Plot;
use crate::report::document::{Block, Document};
use crate::results::{Replay, Results};

pub fn add(page: &mut Document, results: &Results) {
    for replay in &results.replays {
        page.summary(
            &replay.title,
            [Block::Paragraph(format!("{}.", replay.title))].into_iter().chain(blocks(results, replay, "route")),
        );
    }
}

/// One replayed trial: its map if it has one, its narration and its metrics. `map_name` names the map's chart.
pub fn blocks(results: &Results, replay: &Replay, map_name: &str) -> Vec<Block> {
    let metrics: Vec<_> = replay.metrics.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let map = replay.story.map.iter().map(|map| {
        super::chart(results, map_name, format!("{}, trial {}", map.title, replay.trial), Plot::Map(map.clone()))
            .note(&map.note)
            .into()
    });
    map.chain([Block::Story(replay.story.clone())])
        .chain((!metrics.is_empty()).then(|| Block::Aside(format!("Counted as: {}", metrics.join(", ")))))
        .collect()
}
