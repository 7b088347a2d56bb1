//! Replayed trials.

use crate::output::document::{Block, Document};
use crate::results::{Replay, Results};

pub fn add(page: &mut Document, results: &Results) {
    for replay in &results.replays {
        page.summary(&replay.title, [Block::Paragraph(format!("{}.", replay.title))].into_iter().chain(blocks(replay)));
    }
}

pub fn blocks(replay: &Replay) -> Vec<Block> {
    let metrics: Vec<_> = replay.metrics.iter().map(|(name, value)| format!("{name}={value}")).collect();
    vec![Block::Story(replay.story.clone()), Block::Aside(format!("Counted as: {}", metrics.join(", ")))]
}
