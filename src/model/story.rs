//! The narrated log of one trial, which `replay` prints, with an optional map of the route taken.

use crate::params;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Story {
    pub lines: Vec<(Level, String)>,
    pub map: Option<Map>,
}

/// A point on a map: x to the right and y downwards, in any unit.
pub type Spot = (f64, f64);

/// Polygons with a path over them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    pub title: String,
    pub note: String,
    /// The name of each kind of tile, and its position in the charts' palette.
    pub legend: Vec<(String, usize)>,
    /// Each tile's corners, and its entry in the legend if it has one.
    pub tiles: Vec<(Vec<Spot>, Option<usize>)>,
    /// Lines between regions.
    pub borders: Vec<[Spot; 2]>,
    /// The route from start to finish, in pieces where the map is cut.
    pub path: Vec<Vec<Spot>>,
}

/// The level of a line in the story's outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// A heading that opens a challenge, a day or a week.
    Scene,
    Step,
    /// A consequence of the preceding step.
    Detail,
}

impl Story {
    /// A story is truncated at this many lines. Only extreme rules come near the limit.
    const MAX_LINES: usize = 100_000;

    pub fn scene(&mut self, text: impl Into<String>) {
        self.add(Level::Scene, text.into());
    }

    pub fn step(&mut self, text: impl Into<String>) {
        self.add(Level::Step, text.into());
    }

    pub fn detail(&mut self, text: impl Into<String>) {
        self.add(Level::Detail, text.into());
    }

    pub fn is_full(&self) -> bool {
        self.lines.len() >= Self::MAX_LINES
    }

    fn add(&mut self, level: Level, text: String) {
        // A built-in game keeps playing after one of its expressions has failed, but the later events are meaningless.
        if params::has_faulted() {
            return;
        }
        if self.lines.len() + 1 == Self::MAX_LINES {
            self.lines
                .push((Level::Scene, format!("The account stops here, at the limit of {} lines", Self::MAX_LINES)));
        } else if !self.is_full() {
            self.lines.push((level, text));
        }
    }
}
