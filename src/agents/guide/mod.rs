//! A *guide* is a policy that a person could follow: for each choice, a decision list, of which the first rule that
//! applies picks the option. Each rule plays exactly like the `[[policy.rule]]` that it is written as.
//!
//! | step | modules | makes |
//! |---|---|---|
//! | feature discovery | [`discovery`], [`comparisons`] | a [`vocabulary`] of [`feature`]s for each choice |
//! | policy distillation | [`dataset`], [`induction`] | decision lists that imitate a teacher |
//! | selection and pruning | [`selection`], [`changes`] | the list that plays best, less every rule that does not pay |
//!
//! A guide can be put in [`english`], or written as [`tactics`].

mod changes;
mod comparisons;
mod dataset;
mod discovery;
mod english;
mod feature;
mod induction;
mod selection;
mod state;
mod tactics;
mod vocabulary;

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use dataset::{Dataset, Loss, gather};
pub use discovery::discover;
pub use english::English;
pub use feature::{Feature, Term};
pub use selection::find_guides;
#[cfg(test)]
pub use selection::tests::assert_a_rule_goes_with_the_bad_one_that_it_hid;
pub use state::{Scopes, State};
pub use tactics::Tactics;
pub use vocabulary::{Choice, Vocabulary};

use crate::language::types::Type;
use crate::vm::simulator::Decision;

#[derive(Clone, Serialize, Deserialize)]
pub struct Guide {
    pub vocabulary: Arc<Vocabulary>,
    /// For each of the vocabulary's choices. Where no rule applies, the default is taken.
    pub rules: Vec<Vec<Rule>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub preference: Preference,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub feature: Feature,
    /// It has one value, or is open at one end.
    pub within: RangeInclusive<i64>,
}

/// How a rule picks an option.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Preference {
    /// The fixed agent's option.
    Default,
    /// Any option. It is used to measure what a choice is worth, and never in the steady agent's guide.
    Random,
    /// This option or, if it is not legal, the nearest number or else the first option.
    For(Term),
    /// An option that is not always legal. Where it is not, the rule is passed over.
    IfLegal(Term),
    /// The first option for which the feature is highest, or lowest.
    Most(Feature),
    Least(Feature),
}

impl Guide {
    /// A guide with no rules.
    pub fn empty(vocabulary: &Arc<Vocabulary>) -> Self {
        Self { vocabulary: Arc::clone(vocabulary), rules: vec![Vec::new(); vocabulary.choices.len()] }
    }

    /// The same guide, with other rules for one choice.
    pub fn with(&self, choice: usize, rules: Vec<Rule>) -> Self {
        let mut guide = self.clone();
        guide.rules[choice] = rules;
        guide
    }

    /// The same guide, without one rule.
    pub fn without(&self, choice: usize, rule: usize) -> Self {
        let mut guide = self.clone();
        guide.rules[choice].remove(rule);
        guide
    }

    /// The rule that decides, and the index of its option.
    pub fn consult(&self, scopes: &mut Scopes<'_>, decision: &dyn Decision) -> Option<(&Rule, usize)> {
        let choice = scopes.choice(decision).filter(|&choice| !self.rules[choice].is_empty())?;
        let state = scopes.state(decision)?;
        let holds = |it: &Condition| it.feature.value(&state, 0).is_some_and(|value| it.within.contains(&value));
        let mut fitting = self.rules[choice].iter().filter(|rule| rule.conditions.iter().all(holds));
        fitting.find_map(|rule| Some((rule, rule.preference.option(&self.vocabulary.choices[choice], &state)?)))
    }

    /// The names of the variables that its rules read.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let terms = self.rules.iter().flatten().flat_map(|rule| {
            rule.conditions.iter().map(|it| &it.feature.term).chain(rule.preference.term()).flat_map(Term::all)
        });
        terms
            .filter_map(|term| if let Term::Variable(name) = term { Some(&self.vocabulary.names[*name]) } else { None })
    }
}

impl Rule {
    pub fn always(preference: Preference) -> Self {
        Self { conditions: Vec::new(), preference }
    }
}

impl Preference {
    pub fn term(&self) -> Option<&Term> {
        match self {
            Self::Default | Self::Random => None,
            Self::For(term)
            | Self::IfLegal(term)
            | Self::Most(Feature { term, .. })
            | Self::Least(Feature { term, .. }) => Some(term),
        }
    }

    /// The index of its option. `None` if it asks about something that is not there.
    pub fn option(&self, choice: &Choice, state: &State<'_>) -> Option<usize> {
        let options = state.decision.options();
        let first_with_most = |key: &dyn Fn(i64) -> Option<i128>| {
            let mut keys = options.iter().map(|&option| key(option)).enumerate();
            keys.try_fold((0, i128::MIN), |best, (place, key)| Some(if key? > best.1 { (place, key?) } else { best }))
        };
        let (place, _) = match self {
            Self::Default | Self::Random => return Some(state.decision.default_option()),
            Self::For(term) | Self::IfLegal(term) => {
                let wanted = term.value(state, 0)?;
                let legal = options.iter().position(|option| *option == wanted);
                if legal.is_some() || self.may_be_passed_over() {
                    return legal;
                }
                let closeness = |option: i64| -2 * i128::from(option.abs_diff(wanted)) + i128::from(option < wanted);
                first_with_most(&|option| Some(if choice.sort[0].is_whole() { closeness(option) } else { 0 }))
            }
            Self::Most(feature) => first_with_most(&|option| feature.value(state, option).map(i128::from)),
            Self::Least(feature) => first_with_most(&|option| feature.value(state, option).map(|key| -i128::from(key))),
        }?;
        Some(place)
    }

    pub fn may_be_passed_over(&self) -> bool {
        matches!(self, Self::IfLegal(_))
    }

    /// All that a rule may prefer at a choice, from the plainest. The last is the default.
    pub fn all(choice: &Choice) -> Vec<Self> {
        let loops = choice.as_a_loop.is_some();
        let is_a_number = choice.sort[0] == Type::Number;
        let names_an_option = |feature: &Feature| matches!(&feature.term, Term::Is(one, other) if **one == Term::Option && (is_a_number || other.size() == 0));
        let keys = choice.option_features.iter().filter(|feature| loops && !names_an_option(feature));
        let (plain, other): (Vec<_>, Vec<_>) = keys.partition(|feature| feature.term == Term::Option);
        let extremes = |features: Vec<&Feature>| -> Vec<_> {
            features.into_iter().flat_map(|it| [Self::Most(it.clone()), Self::Least(it.clone())]).collect()
        };
        let option = |(term, is_always_legal): &(Term, bool)| match *is_always_legal || !loops {
            true => Self::For(term.clone()),
            false => Self::IfLegal(term.clone()),
        };
        let amounts = choice.amounts.iter().filter(|_| is_a_number).cloned().map(Self::For);
        let all =
            extremes(plain).into_iter().chain(choice.options.iter().map(option)).chain(amounts).chain(extremes(other));
        all.filter(|_| choice.takes_rules).chain([Self::Default]).collect()
    }
}
