//! How to play a game, and what its choices are worth.

use crate::stats::Estimate;

#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    pub choices: Vec<Advice>,
    /// The goal's mean when both sides play perfectly, if that is quick to find. The expert then plays so.
    pub optimum: Option<f64>,
}

/// About one side's choices of one name. A worth is in the goal's unit, and more is better for that side.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub choice: String,
    pub is_opposed: bool,
    /// How often the expert had it to make, with more than one option, in so many trials.
    pub times: u64,
    pub trials: u64,
    /// What the expert gains by not leaving it to chance.
    pub worth: Estimate,
    /// The steady agent's. The first that fits decides.
    pub rules: Vec<RuleOfThumb>,
    /// If they are few, and have names.
    pub options: Vec<OptionUse>,
    /// Whether it is known that no option was better than another, wherever the expert came to it.
    pub is_a_tie: bool,
    pub map: Option<BestOptions>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RuleOfThumb {
    pub said: String,
    /// As a `[[policy.rule]]` has them. An empty `when` always holds, and an empty wish needs no rule.
    pub when: String,
    pub wish: String,
    /// Of the times that the choice is made.
    pub share: f64,
    /// What is lost without it. Without the last, the rest is left to chance.
    pub worth: Estimate,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OptionUse {
    pub label: String,
    /// How often the expert could have taken it; and how often it did, or knew it to be as good as what it took.
    pub offered: u64,
    pub best: u64,
    /// What the expert loses by taking it whenever it is legal. Only the one that is most often best has a figure.
    pub cost_of_always: Estimate,
}

/// The best option, over the one or two facts that matter most.
#[derive(Clone, Debug, PartialEq)]
pub struct BestOptions {
    pub row_title: String,
    pub rows: Vec<String>,
    pub column_title: String,
    pub columns: Vec<String>,
    pub options: Vec<String>,
    /// Row by row, a position among those. `None` where play never came.
    pub cells: Vec<Option<usize>>,
}
