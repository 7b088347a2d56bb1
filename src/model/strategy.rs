//! The content of a strategy guide: for each choice in a game, how much the choice matters and rules of thumb for
//! making it.

use crate::engine::CurvePoint;
use crate::stats::Estimate;

#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    pub choices: Vec<Advice>,
    /// The mean of the goal metric when both sides play perfectly, if the game is quick to solve. The expert agent then
    /// plays that solution.
    pub optimum: Option<f64>,
    pub exploit: Option<Exploit>,
    /// In a game with seats.
    pub rivalry: Option<Rivalry>,
    /// How the expert's training went. `None` if the game was solved.
    pub training: Option<Training>,
}

/// How one seat fares when it plays differently from the rest. Each figure is its goal, averaged over the seats.
#[derive(Clone, Debug, PartialEq)]
pub struct Rivalry {
    /// Whether each seat wants its goal low.
    pub minimises: bool,
    /// Among experts: the novice, the fixed agent, the steady agent and the expert itself.
    pub among_experts: [Estimate; 4],
    /// Among fixed agents: one more of those, and the expert.
    pub among_fixed: [Estimate; 2],
    /// What a best response, trained against the experts, gains over playing as they do. `None` if they play perfectly.
    pub best_response: Option<Estimate>,
}

/// A plan of a few rules that gives most of what skill is worth, or wins nearly always.
#[derive(Clone, Debug, PartialEq)]
pub struct Exploit {
    /// Each choice's name, with its rule as an English sentence. Every other decision is left to its default.
    pub rules: Vec<(String, String)>,
    /// The goal metric with the plan, without it, and with the expert.
    pub goal: Estimate,
    pub baseline: Estimate,
    pub expert: Estimate,
    /// Whether the baseline is the defaults. Otherwise it is choosing at random.
    pub has_defaults: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Training {
    /// The learning curve. Its first point is the defaults.
    pub curve: Vec<Checkpoint>,
    /// Whether the second half of training clearly gained.
    pub was_still_rising: bool,
    /// Whether there is a higher effort than the one that it was trained at.
    pub can_be_longer: bool,
    /// Whether the expert plays the defaults, or the steady agent's guide, as the network did no better.
    pub keeps_the_defaults: bool,
    pub keeps_the_guide: bool,
    /// Whether the expert picks partly at random, so as not to be predictable.
    pub mixes: bool,
}

/// The goal metric under the network, after this many decisions of training.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub decisions: u64,
    pub goal: Estimate,
}

impl From<CurvePoint> for Checkpoint {
    fn from((decisions, [estimate, ci_low, ci_high]): CurvePoint) -> Self {
        Self { decisions, goal: Estimate { estimate, ci_low, ci_high, sd: None } }
    }
}

/// What came of forcing an option, always and under simple conditions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forced {
    /// The way of taking the option that paid, as an English sentence. `None` if none was found.
    pub rule: Option<String>,
    /// Whether it pays only for players who otherwise keep to the defaults, and not for the expert.
    pub is_over_the_defaults: bool,
    pub gain: Estimate,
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
    /// What those rules gain together over the choice's default.
    pub over_default: Estimate,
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OptionUse {
    pub label: String,
    /// How many times the option was legal.
    pub offered: u64,
    /// How many times the expert took the option, or knew it to be as good as the option that it took.
    pub best: u64,
    /// What the expert loses by taking this option whenever it is legal. Estimated only for an option that it takes
    /// most of the time.
    pub cost_of_always: Estimate,
    /// `None` if the option was not forced, as the expert uses it or the game is solved.
    pub forced: Option<Forced>,
}

/// A strategy chart: the expert's option for each value of the one or two features of the state that matter most.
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
