//! The library: the game files that are embedded in the executable.

use crate::model::Bundle;

/// Embeds each game's files from its folder in `scenarios`. The `.game` file is listed first, and then its tables.
macro_rules! bundles {
    ($($folder:literal / [$($file:literal),+]),+ $(,)?) => {
        vec![$(Bundle([$(
            ($file.to_owned(), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/", $folder, "/", $file)).replace('\r', ""))
        ),+].into())),+]
    };
}

pub fn library() -> Vec<Bundle> {
    bundles![
        "library" / ["pig.game"],
        "library" / ["shut-the-box.game"],
        "library" / ["skirmish.game"],
        "library" / ["challenge.game"],
        "library" / ["craps.game"],
        "library" / ["opening-hand.game"],
        "library" / ["progress-clock.game"],
        "library" / ["push-your-luck.game"],
        "library" / ["flood.game", "flood.csv"],
        "library" / ["yahtzee.game"],
        "library" / ["encounter.game"],
        "library" / ["pig-table.game"],
        "library" / ["kuhn.game"],
        "library" / ["market.game"],
        "library" / ["deck-builder.game", "deck-builder.csv"],
        "bananas" / ["bananas.game"],
        "dymaxion" / ["dymaxion.game", "globe.csv"],
        "dungeonauts" / ["dungeonauts.game"],
    ]
}
