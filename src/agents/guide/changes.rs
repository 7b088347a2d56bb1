//! The small changes to one choice's rules that [`selection`](super::selection) tries, and what each must show in play.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Condition, Preference, Rule};
use crate::agents::evaluation::{Gain, PROOF};

/// Many limits are tried, so one is moved only if that gains by this many standard errors.
const PROOF_AMONG_MANY: f64 = 3.0;
/// A limit moves by 1, or by this part of itself.
const STEPS_IN_A_LIMIT: i64 = 16;

/// A way to simplify one choice's rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    /// Removes the rule with this index, which is not the last.
    Exception(usize),
    /// Replaces the last rule by the default.
    Last,
    All,
}

pub fn cuts_of(rules: &[Rule]) -> impl Iterator<Item = Cut> + use<> {
    let has_a_last = rules.len() > 1 && rules[rules.len() - 1].preference != Preference::Default;
    (0..rules.len() - 1).map(Cut::Exception).chain(has_a_last.then_some(Cut::Last)).chain([Cut::All])
}

impl Cut {
    /// `None` if it removes them all.
    pub fn rule_in(self, rules: &[Rule]) -> Option<&Rule> {
        match self {
            Self::Exception(index) => rules.get(index),
            Self::Last => rules.last(),
            Self::All => None,
        }
    }

    pub fn applied_to(self, rules: &[Rule]) -> Vec<Rule> {
        let mut rules = rules.to_vec();
        match self {
            Self::Exception(index) => drop(rules.remove(index)),
            Self::Last => rules.last_mut().into_iter().for_each(|last| last.preference = Preference::Default),
            Self::All => rules.clear(),
        }
        unless_only_the_default(rules)
    }

    /// Whether to make the cut, given what it loses. An exception must prove that it pays. So must a whole list, unless
    /// it is exactly as good as the default, which it then puts into words.
    pub fn is_harmless(self, loss: Gain) -> bool {
        match self {
            Self::Last => loss.is_under(1.0),
            Self::All if loss.is_exact => loss.is_under(0.0),
            Self::Exception(_) | Self::All => !loss.is_over(PROOF),
        }
    }
}

pub fn unless_only_the_default(rules: Vec<Rule>) -> Vec<Rule> {
    if rules == [Rule::always(Preference::Default)] { Vec::new() } else { rules }
}

/// A change to one condition of one rule.
pub struct Edit {
    rule: usize,
    condition: usize,
    /// The values that then pass. `None` if the condition is dropped.
    within: Option<RangeInclusive<i64>>,
}

impl Edit {
    /// Dropping each condition that is not its rule's only one, and moving each limit a step either way.
    pub fn all(rules: &[Rule]) -> impl Iterator<Item = Self> + use<> {
        let mut edits = Vec::new();
        for (rule, Rule { conditions, .. }) in rules.iter().enumerate() {
            for (condition, it) in conditions.iter().enumerate() {
                let ranges = neighbours(it).into_iter().map(Some).chain((conditions.len() > 1).then_some(None));
                edits.extend(ranges.map(|within| Self { rule, condition, within }));
            }
        }
        edits.into_iter()
    }

    pub fn applied_to(&self, rules: &[Rule]) -> Vec<Rule> {
        let mut rules = rules.to_vec();
        let conditions = &mut rules[self.rule].conditions;
        match &self.within {
            Some(within) => conditions[self.condition].within = within.clone(),
            None => drop(conditions.remove(self.condition)),
        }
        rules
    }

    /// A shorter rule need only be no worse.
    pub fn is_good(&self, gain: Gain) -> bool {
        if self.within.is_some() { gain.is_over(PROOF_AMONG_MANY) } else { gain.mean >= 0.0 }
    }
}

/// The ranges a step to either side of "at least" or "at most". Any other condition has none.
fn neighbours(condition: &Condition) -> Vec<RangeInclusive<i64>> {
    let beside = |limit: i64| {
        let long = (limit / STEPS_IN_A_LIMIT).abs().max(1);
        BTreeSet::from([-long, -1, 1, long]).into_iter().map(move |step| limit.saturating_add(step))
    };
    match (*condition.within.start(), *condition.within.end()) {
        _ if condition.feature.is_a_test => Vec::new(),
        (i64::MIN, most) => beside(most).map(|most| i64::MIN..=most).collect(),
        (least, i64::MAX) => beside(least).map(|least| least..=i64::MAX).collect(),
        _ => Vec::new(),
    }
}
