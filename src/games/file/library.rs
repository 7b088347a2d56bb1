//! The game files that come with the program.

use crate::model::Bundle;

/// Embeds each game's files from `scenarios/library`, its own first.
macro_rules! bundles {
    ($([$($file:literal),+]),+ $(,)?) => {
        vec![$(Bundle([$(
            ($file.to_owned(), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/library/", $file)).replace('\r', ""))
        ),+].into())),+]
    };
}

pub fn library() -> Vec<Bundle> {
    bundles![
        ["pig.game"],
        ["shut-the-box.game"],
        ["skirmish.game"],
        ["challenge.game"],
        ["craps.game"],
        ["opening-hand.game"],
        ["progress-clock.game"],
        ["push-your-luck.game"],
        ["flood.game", "flood.csv"],
    ]
}
