//! The steady agent: sets its choices by a few fixed heuristics, and learns nothing.

use super::choices::{Choices, Smuggle};
use super::tactics::TacticVariables;
use crate::games::dungeonauts::parameters::Rules;

/// Smuggles if the manager's modifier at customs is at least +3, and invests once a week if that leaves 25 in cash.
pub fn choices(rules: &Rules, variables: &TacticVariables) -> Choices {
    let is_good_at_it = variables.manager_stat + i64::from(rules.party.tags.customs) >= 3;
    Choices { smuggle: Smuggle::always_if(is_good_at_it), investments: 1, reserve: 25, ..Choices::THRIFTY }
}
