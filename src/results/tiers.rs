//! The stored results of `tiers`, and of `tune --even`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Target, stored};
use crate::encoding::TextFile;
use crate::stats::Estimate;

/// The options of one choice, from the best.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TierList {
    pub choice: String,
    /// The games in which the offers were counted. No option played more.
    pub trials: u64,
    /// Whether each worth is exact.
    pub is_exact: bool,
    /// Whether the side that chooses adapted to each ban.
    pub adapts: bool,
    /// Whether the choice is the opponent's.
    pub is_opposed: bool,
    /// The least worth that matters.
    pub floor: f64,
    pub cost_column: Option<String>,
    pub options: Vec<RankedOption>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankedOption {
    pub name: String,
    pub cost: Option<f64>,
    /// The decisions at which it was one of several legal options, and those at which it was taken.
    pub offered: u64,
    pub taken: u64,
    /// How often it is taken under its ban, for being the only legal option, as a share of how often it is with none.
    pub still_taken: f64,
    /// The goal, in the games in which it was taken.
    #[serde(with = "stored::Estimate")]
    pub when_taken: Estimate,
    /// How much of its goal the side that chooses loses without it.
    #[serde(with = "stored::Estimate")]
    pub worth: Estimate,
    pub standing: Standing,
}

/// An option's tier, from 1 for the best, or why it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Tier(usize),
    /// The game cannot be played to its end without it.
    Needed,
    /// Under its ban, the players often get it later all the same, when it is the only legal option.
    Unbannable,
    TooSeldomOffered,
    /// The command was interrupted, or played too few trials.
    NotMeasured,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tier(tier) => write!(f, "{tier}"),
            Self::Needed => write!(f, "needed to finish"),
            Self::Unbannable => write!(f, "cannot be banned"),
            Self::TooSeldomOffered => write!(f, "too seldom offered"),
            Self::NotMeasured => write!(f, "not measured"),
        }
    }
}

impl RankedOption {
    pub fn pick_rate(&self) -> Option<f64> {
        (self.offered > 0).then(|| self.taken as f64 / self.offered as f64)
    }

    pub fn is_ranked(&self) -> bool {
        matches!(self.standing, Standing::Tier(_))
    }
}

/// The changes that level some figures, and what came of them. The results' cases are the scenario before the changes
/// and, if they were confirmed, after.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Levelling {
    /// A figure by group, such as `win_by_faction`, or a choice.
    pub name: String,
    pub is_a_choice: bool,
    pub is_percent: bool,
    /// The figures are level if each is within `tolerance` of `fair_share` or, if there is none, of their mean.
    pub tolerance: f64,
    pub fair_share: Option<f64>,
    pub figures: Vec<Levelled>,
    /// The options whose worth could not be measured, and so was not levelled.
    pub left_out: Vec<String>,
    /// Those of them that cannot be banned.
    pub unbannable: Vec<String>,
    pub targets: Vec<Target>,
    /// The metrics whose targets are not met after the changes. With no target for it, the goal is among them if the
    /// changes leave the game nearly always won or lost.
    pub missed_targets: Vec<String>,
    pub changes: Vec<Change>,
    /// False if the command was interrupted. The later figures are then the search's own.
    pub is_confirmed: bool,
    /// If the figures are not level: the keys that are at an end of their range.
    pub limits: Vec<Limit>,
    /// The keys of the rules' numbers outside tables, unless one of them was varied.
    #[serde(default)]
    pub other_numbers: Option<Vec<String>>,
    /// The scenario with the changes, in TOML.
    pub scenario: String,
    /// Each file that holds a changed cell, with the changes.
    pub files: Vec<TextFile>,
}

/// One group's figure, or one option's worth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Levelled {
    pub name: String,
    #[serde(with = "stored::Estimate")]
    pub before: Estimate,
    #[serde(with = "stored::Estimate")]
    pub after: Estimate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub key: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Limit {
    pub key: String,
    pub value: String,
    pub is_the_lowest: bool,
    /// The index of the figure of its own row.
    pub figure: Option<usize>,
}

impl Levelling {
    /// What each figure should be near, after the changes.
    pub fn centre(&self) -> f64 {
        self.centre_of(|it| it.after)
    }

    /// The same, before the changes.
    pub fn first_centre(&self) -> f64 {
        self.centre_of(|it| it.before)
    }

    fn centre_of(&self, figure: fn(&Levelled) -> Estimate) -> f64 {
        let figures = Vec::from_iter(self.figures.iter().filter_map(|it| figure(it).estimate));
        self.fair_share.unwrap_or(figures.iter().sum::<f64>() / figures.len().max(1) as f64)
    }

    /// How far each figure is from the centre, after the changes. That is infinite if the figure is not known.
    pub fn distances(&self) -> Vec<f64> {
        let centre = self.centre();
        self.figures.iter().map(|it| it.after.estimate.map_or(f64::INFINITY, |it| (it - centre).abs())).collect()
    }

    /// The indices of the figures that are still too far from it, from the furthest.
    pub fn uneven(&self) -> Vec<usize> {
        let distances = self.distances();
        let mut uneven = Vec::from_iter((0..distances.len()).filter(|&at| distances[at] > self.tolerance));
        uneven.sort_by(|a, b| distances[*b].total_cmp(&distances[*a]));
        uneven
    }
}
