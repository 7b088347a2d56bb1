//! The steady agent's rules of thumb.

use super::choices::{Choices, Smuggle};
use super::tactics::Seen;
use crate::games::dungeonauts::parameters::Rules;

/// Smuggles once the manager is good at it, and invests only what it can spare.
pub fn choices(rules: &Rules, seen: &Seen) -> Choices {
    let is_good_at_it = seen.manager_stat + i64::from(rules.party.tags.customs) >= 3;
    Choices { smuggle: Smuggle::always_if(is_good_at_it), investments: 1, reserve: 25, ..Choices::THRIFTY }
}
