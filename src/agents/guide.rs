//! A policy in the form of a decision list: for each choice, ordered rules of which the first that applies picks the
//! option. Each rule plays exactly like the `[[policy.rule]]` that it is written as.

use std::ops::RangeInclusive;

use super::clue::{Clue, Fact};
use super::eyes::Scene;
use super::vocabulary::Topic;
use crate::language::types::Type;

/// Facts whose value may itself be wished for.
const MOST_NUMBERS: usize = 12;

/// For each topic, its rules. The first that applies decides, and without one it is the fixed agent's option.
#[derive(Clone, Default, PartialEq)]
pub struct Guide(pub Vec<Vec<Rule>>);

#[derive(Clone, PartialEq)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub wish: Preference,
}

#[derive(Clone, PartialEq)]
pub struct Condition {
    pub fact: Fact,
    /// It has one value, or is open at one end.
    pub within: RangeInclusive<i64>,
}

#[derive(Clone, PartialEq)]
pub enum Preference {
    /// The fixed agent's.
    Usual,
    /// If it is not legal: the nearest number, or else the first option.
    For(Clue),
    /// An option that is not always legal. Where it is not, the rule is passed over.
    IfLegal(Clue),
    Most(Fact),
    Least(Fact),
}

impl Guide {
    pub fn rules(&self, topic: usize) -> &[Rule] {
        self.0.get(topic).map_or(&[], Vec::as_slice)
    }

    /// The position of the rule that decides, and its option.
    pub fn consult(&self, topic: &Topic, scene: &Scene<'_>) -> Option<(usize, usize)> {
        let holds = |it: &Condition| it.fact.value(scene, 0).is_some_and(|value| it.within.contains(&value));
        let fitting = self.rules(scene.topic).iter().enumerate().filter(|(_, rule)| rule.conditions.iter().all(holds));
        fitting.into_iter().find_map(|(place, rule)| Some((place, rule.wish.option(topic, scene)?)))
    }
}

impl Preference {
    /// `None` if it asks about something that is not there.
    pub fn option(&self, topic: &Topic, scene: &Scene<'_>) -> Option<usize> {
        let options = scene.machine.options();
        let first_with_most = |key: &dyn Fn(i64) -> Option<i128>| {
            let mut keys = options.iter().map(|&option| key(option)).enumerate();
            keys.try_fold((0, i128::MIN), |best, (place, key)| Some(if key? > best.1 { (place, key?) } else { best }))
        };
        let (place, _) = match self {
            Self::Usual => return Some(scene.usual),
            Self::IfLegal(clue) => return options.iter().position(|&option| Some(option) == clue.value(scene, 0)),
            Self::For(clue) if topic.sort[0].is_whole() => {
                let wish = clue.value(scene, 0)?;
                first_with_most(&|option| Some(-2 * i128::from(option.abs_diff(wish)) + i128::from(option < wish)))
            }
            Self::For(clue) => first_with_most(&|option| Some((option == clue.value(scene, 0)?).into())),
            Self::Most(fact) => first_with_most(&|option| fact.value(scene, option).map(i128::from)),
            Self::Least(fact) => first_with_most(&|option| fact.value(scene, option).map(|key| -i128::from(key))),
        }?;
        Some(place)
    }

    pub fn may_be_passed_over(&self) -> bool {
        matches!(self, Self::IfLegal(_))
    }

    /// All that a rule may wish for, from the plainest.
    pub fn all(topic: &Topic) -> Vec<Self> {
        let loops = topic.as_a_loop.is_some();
        let is_a_number = topic.sort[0] == Type::Number;
        let names_an_option = |fact: &Fact| matches!(&fact.clue, Clue::Is(one, other) if **one == Clue::Option && (is_a_number || other.size() == 0));
        let keys = topic.option_facts.iter().map(|it| &it.fact).filter(|fact| loops && !names_an_option(fact));
        let (plain, other): (Vec<_>, Vec<_>) = keys.partition(|fact| fact.clue == Clue::Option);
        let extremes = |facts: Vec<&Fact>| -> Vec<_> {
            facts.into_iter().flat_map(|it| [Self::Most(it.clone()), Self::Least(it.clone())]).collect()
        };
        let numbers = topic.facts.iter().map(|it| &it.fact).filter(|it| !it.is_a_test && it.clue.size() <= 3);
        let numbers = numbers.take(MOST_NUMBERS).map(|fact| &fact.clue).chain(&topic.gaps);
        let option = |(clue, is_always_legal): &(Clue, bool)| match *is_always_legal || !loops {
            true => Self::For(clue.clone()),
            false => Self::IfLegal(clue.clone()),
        };
        let named = topic.options.iter().map(option).chain(numbers.filter(|_| is_a_number).cloned().map(Self::For));
        let all = extremes(plain).into_iter().chain(named).chain(extremes(other));
        all.filter(|_| topic.takes_rules).chain([Self::Usual]).collect()
    }
}
