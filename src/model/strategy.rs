//! The content of a strategy guide: for each choice in a game, how much the choice matters and rules of thumb for
//! making it.

use crate::stats::Estimate;

#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    pub choices: Vec<Advice>,
    /// The mean of the goal metric when both sides play perfectly, if the game is quick to solve. The expert agent then
    /// plays that solution.
    pub optimum: Option<f64>,
}

/// Advice on one named choice, for one side. Every `worth` is in the goal metric's unit, and is positive when it helps
/// that side.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub choice: String,
    /// Whether the choice is the opponent's.
    pub is_opposed: bool,
    /// How many times the expert faced this choice with more than one option, in `trials` trials.
    pub times: u64,
    pub trials: u64,
    /// What the expert gains over making this choice at random.
    pub worth: Estimate,
    /// The steady agent's rules for this choice, as a decision list: the first rule that matches decides.
    pub rules: Vec<RuleOfThumb>,
    /// Statistics for each option. Empty if the options are many or have no names.
    pub options: Vec<OptionUse>,
    /// Whether the exact solution shows that all options were equally good every time that the expert faced the choice.
    pub is_a_tie: bool,
    pub map: Option<BestOptions>,
}

/// One rule of a decision list.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleOfThumb {
    /// The rule as an English sentence.
    pub said: String,
    /// `when` and `wish` are the condition and the preferred option, as written in a `[[policy.rule]]`. An empty `when`
    /// always holds. An empty `wish` means the game's default, which needs no tactic.
    pub when: String,
    pub wish: String,
    /// The share of the decisions that this rule makes.
    pub share: f64,
    /// What the agent loses if this rule is removed. When the last rule is removed, its decisions are made at random.
    pub worth: Estimate,
}

/// How the expert used one option of a choice.
#[derive(Clone, Debug, PartialEq)]
pub struct OptionUse {
    pub label: String,
    /// How many times the option was legal.
    pub offered: u64,
    /// How many times the expert took the option, or knew it to be as good as the option that it took.
    pub best: u64,
    /// What the expert loses by taking this option whenever it is legal. Estimated only for the option that is most
    /// often best.
    pub cost_of_always: Estimate,
}

/// A strategy chart: the best option for each value of the one or two features of the state that matter most.
#[derive(Clone, Debug, PartialEq)]
pub struct BestOptions {
    pub row_title: String,
    pub rows: Vec<String>,
    pub column_title: String,
    pub columns: Vec<String>,
    pub options: Vec<String>,
    /// Indices into `options`, in row-major order. `None` for a state that play did not reach.
    pub cells: Vec<Option<usize>>,
}
