//! Puts the rules of a decision list, and the features that they test, into English: "say yes when the pot is 20 or more".

use super::feature::{Feature, Fold, Term};
use super::vocabulary::{Choice, Vocabulary};
use super::{Condition, Preference, Rule};
use crate::fraction;
use crate::language::types::Type;
use crate::text;

/// A longer default is not quoted.
const LONGEST_DEFAULT: usize = 45;

pub struct English<'a> {
    pub vocabulary: &'a Vocabulary,
    pub choice: &'a Choice,
}

fn spaced(name: &str) -> String {
    name.replace('_', " ")
}

fn above_or_below(gap: i64) -> String {
    format!("{} {}", gap.unsigned_abs(), if gap > 0 { "above" } else { "below" })
}

fn is_plural(name: &str) -> bool {
    let head = name.split("_of_").next().unwrap_or(name);
    head.split('_')
        .any(|word| word.len() > 3 && word.ends_with('s') && !["ss", "us", "is"].iter().any(|end| word.ends_with(end)))
}

impl English<'_> {
    /// One for each rule, or one for having none.
    pub fn rules(&self, rules: &[Rule]) -> Vec<String> {
        let said = |(place, Rule { conditions, preference }): (usize, &Rule)| match &conditions[..] {
            [] if preference.may_be_passed_over() => format!("{} if you can", self.preference(preference)),
            [] if place == 0 && matches!(preference, Preference::For(term) if term.size() == 0) => {
                format!("always {}", self.preference(preference))
            }
            [] if place == 0 => self.preference(preference),
            [] => format!("otherwise {}", self.preference(preference)),
            _ => format!(
                "{}{} when {}",
                self.preference(preference),
                if preference.may_be_passed_over() { ", if you can," } else { "" },
                text::and_list(&self.conditions(conditions))
            ),
        };
        if rules.is_empty() {
            vec![self.preference(&Preference::Default)]
        } else {
            rules.iter().enumerate().map(said).collect()
        }
    }

    pub fn preference(&self, preference: &Preference) -> String {
        let Choice { noun, sort, default, has_a_default, .. } = self.choice;
        match preference {
            Preference::Default => match default {
                Some(default) if default.chars().count() <= LONGEST_DEFAULT => {
                    format!("go by the default, `{default}`")
                }
                _ if *has_a_default => "go by the default".to_owned(),
                _ => "take the first option".to_owned(),
            },
            Preference::Random => "pick at random".to_owned(),
            Preference::IfLegal(term) => self.preference(&Preference::For(term.clone())),
            Preference::For(Term::Number(0)) if sort[0] == Type::Truth => "say no".to_owned(),
            Preference::For(_) if sort[0] == Type::Truth => "say yes".to_owned(),
            Preference::For(term) if sort[0] == Type::Word => format!("choose “{}”", spaced(&self.thing(term))),
            Preference::For(term @ (Term::Number(_) | Term::Label(_) | Term::Minus(..))) => {
                format!("choose {}", self.thing(term))
            }
            Preference::For(term) => format!("choose as many as {}", self.thing(term)),
            Preference::Most(key) => format!("choose {}", self.extreme(noun, key, true)),
            Preference::Least(key) => format!("choose {}", self.extreme(noun, key, false)),
        }
    }

    fn extreme(&self, noun: &str, key: &Feature, is_most: bool) -> String {
        let (high, much) = if is_most { ("highest", "most") } else { ("lowest", "least") };
        let term = key.term.in_its_own_units();
        if key.is_a_test {
            format!("the first {noun} for which {}", self.test(term, is_most))
        } else if *term == Term::Option && (noun.ends_with("ed") || noun.ends_with("pt") || is_plural(noun)) {
            format!("the {high} that is allowed")
        } else if *term == Term::Option {
            format!("the {high} {noun}")
        } else if let Term::Field(owner, _, name) = term
            && **owner == Term::Option
        {
            format!("the {noun} with the {much} {}", spaced(name))
        } else if let Term::At(list, position) = term
            && **position == Term::Option
            && list.size() == 1
        {
            format!("the {noun} with the {much} {}", self.thing(list).trim_start_matches("the "))
        } else if let Term::Over(fold, list, each) = term
            && **list == Term::Option
            && let Some(phrase) = match (fold, &**each) {
                (Fold::Count, Term::Is(item, sought)) if **item == Term::Item => {
                    Some(format!("that has {} the {} often", self.thing(sought), much))
                }
                (Fold::Sum, Term::Item) => Some(format!("with the {high} total")),
                (Fold::Max, Term::Item) => Some(format!("whose largest number is {high}")),
                (Fold::Min, Term::Item) => Some(format!("whose smallest number is {high}")),
                _ => None,
            }
        {
            format!("the {noun} {phrase}")
        } else if let Term::Len(list) = term
            && let Term::Field(owner, _, name) = &**list
            && **owner == Term::Option
        {
            format!("the {noun} with the {} {}", if is_most { "most" } else { "fewest" }, spaced(name))
        } else if let Term::Over(Fold::Count, list, each) = term
            && **each == Term::Item.is(Term::Option)
        {
            format!("the {noun} that is {much} common in {}", self.thing(list))
        } else {
            format!("the {noun} for which {} is {high}", self.thing(term))
        }
    }

    /// A lower and an upper bound on one variable become one phrase.
    fn conditions(&self, all: &[Condition]) -> Vec<String> {
        let phrase = |it: &Condition| {
            let is_plain = matches!(it.feature.term, Term::Variable(_) | Term::Field(..)) && !it.feature.is_a_test;
            let other = all.iter().find(|other| other.feature == it.feature && other.within != it.within && is_plain);
            match (*it.within.start(), *it.within.end(), other.map(|it| (*it.within.start(), *it.within.end()))) {
                (least, i64::MAX, Some((i64::MIN, most))) => {
                    Some(self.condition(&Condition { within: least..=most, feature: it.feature.clone() }))
                }
                (i64::MIN, _, Some((_, i64::MAX))) => None,
                _ => Some(self.condition(it)),
            }
        };
        all.iter().filter_map(phrase).collect()
    }

    fn condition(&self, Condition { feature, within }: &Condition) -> String {
        let amount = |stored: i64| {
            if matches!(feature.term, Term::Hundredths(_)) {
                fraction::show(stored.saturating_mul(fraction::ONE / 100))
            } else {
                stored.to_string()
            }
        };
        let subject = self.thing(feature.term.in_its_own_units());
        let term = feature.term.in_its_own_units();
        let has_a_plural_name = matches!(term, Term::Variable(name) if is_plural(&self.vocabulary.names[*name]))
            || matches!(term, Term::Field(.., name) if is_plural(name));
        let is = if has_a_plural_name { "are" } else { "is" };
        match (*within.start(), *within.end(), &feature.term) {
            (least, _, term) if feature.is_a_test => self.test(term, least == 1),
            (i64::MIN, 0, Term::Len(list)) => format!("there is nothing in {}", self.thing(list)),
            (least @ (i64::MIN | 1), 0 | i64::MAX, Term::Over(Fold::Count, list, each))
                if let Term::Is(item, sought) = &**each
                    && **item == Term::Item =>
            {
                format!("{} is {}in {}", self.thing(sought), if least == 1 { "" } else { "not " }, self.thing(list))
            }
            (least, most, Term::Over(Fold::Count, list, each)) if let Some(which) = self.which(each) => {
                let many = match (least, most) {
                    (i64::MIN | 0, 0) => "none".to_owned(),
                    (i64::MIN, most) => format!("at most {most}"),
                    (least, i64::MAX) => format!("at least {least}"),
                    (only, _) => format!("exactly {only}"),
                };
                format!("{} has {many} {which}", self.thing(list))
            }
            (least, most, Term::Minus(one, other)) => {
                let by = match (least, most) {
                    (0, 0) => "the same as".to_owned(),
                    (0, i64::MAX) => "at least".to_owned(),
                    (1, i64::MAX) => "more than".to_owned(),
                    (i64::MIN, 0) => "no more than".to_owned(),
                    (i64::MIN, -1) => "less than".to_owned(),
                    (gap, i64::MAX) | (i64::MIN, gap) => format!(
                        "{} {}",
                        if (gap > 0) == (most == i64::MAX) { "at least" } else { "at most" },
                        above_or_below(gap)
                    ),
                    (gap, _) => format!("exactly {}", above_or_below(gap)),
                };
                format!("{} is {by} {}", self.thing(one), self.thing(other))
            }
            (i64::MIN, most, _) => format!("{subject} {is} {} or less", amount(most)),
            (least, i64::MAX, _) => format!("{subject} {is} {} or more", amount(least)),
            (least, most, _) if least < most => format!("{subject} {is} from {least} to {most}"),
            (only, _, Term::Hundredths(_)) => format!("{subject} {is} {}, to two decimals", amount(only)),
            (only, ..) => format!("{subject} {is} exactly {only}"),
        }
    }

    /// The items that a count counts, as in "whose kind is Orc".
    fn which(&self, each: &Term) -> Option<String> {
        let field = |term: &Term| if let Term::Field(_, _, name) = term { Some(spaced(name)) } else { None };
        if let Term::Is(part, sought) = each {
            Some(field(part).map_or_else(
                || format!("equal to {}", self.thing(sought)),
                |it| format!("whose {it} is {}", self.thing(sought)),
            ))
        } else if let Term::IsPositive(part) = each {
            Some(format!("with {} above 0", field(part)?))
        } else {
            Some(format!("for whom “{}” is true", field(each)?))
        }
    }

    /// Whether a term is a variable by which the rules mean the player who is choosing.
    fn is_the_chooser(&self, term: &Term) -> bool {
        matches!(term, Term::Variable(name) if ["me", "self", "you"].contains(&&*self.vocabulary.names[*name]))
    }

    pub fn test(&self, term: &Term, holds: bool) -> String {
        match term {
            Term::Is(one, other) => {
                format!("{} is {}{}", self.thing(one), if holds { "" } else { "not " }, self.thing(other))
            }
            Term::Variable(name) => format!("“{}” is {holds}", spaced(&self.vocabulary.names[*name])),
            Term::Field(owner, _, name) => format!("“{}” is {holds} for {}", spaced(name), self.thing(owner)),
            Term::Number(_)
            | Term::Label(_)
            | Term::Option
            | Term::Item
            | Term::Preview(_)
            | Term::At(..)
            | Term::Len(_)
            | Term::Hundredths(_)
            | Term::Over(..)
            | Term::IsPositive(_)
            | Term::Plus(..)
            | Term::Minus(..) => format!("{} is {holds}", self.thing(term)),
        }
    }

    /// As the subject of a sentence.
    pub fn thing(&self, term: &Term) -> String {
        let of_each = |each: &Term| self.thing(each).trim_start_matches("its ").to_owned();
        match term {
            Term::Number(number) => number.to_string(),
            Term::Label(label) => self.vocabulary.labels[*label].said().to_owned(),
            Term::Variable(_) if self.is_the_chooser(term) => "you".to_owned(),
            Term::Field(owner, _, name) if self.is_the_chooser(owner) => format!("your {}", spaced(name)),
            Term::Variable(name) => match spaced(&self.vocabulary.names[*name]) {
                // These are no nouns.
                name if name.len() < 3
                    || name == "who"
                    || name.ends_with("ed")
                    || name.starts_with("my ")
                    || name.starts_with("their ") =>
                {
                    format!("“{name}”")
                }
                name => format!("the {name}"),
            },
            Term::Option | Term::Item => "it".to_owned(),
            Term::Preview(text) => format!("`{text}`"),
            Term::Field(owner, _, name) if matches!(**owner, Term::Option | Term::Item) => {
                format!("its {}", spaced(name))
            }
            Term::Field(owner, _, name) if matches!(**owner, Term::At(..)) => {
                format!("the {} of {}", spaced(name), self.thing(owner))
            }
            Term::Field(owner, _, name) => format!("{}'s {}", self.thing(owner), spaced(name)),
            Term::At(list, position) if **position == Term::Option => format!("its entry in {}", self.thing(list)),
            Term::At(list, position) if position.size() == 0 => {
                format!("no. {} in {}", self.thing(position), self.thing(list))
            }
            Term::At(list, position) => format!("the entry for {} in {}", self.thing(position), self.thing(list)),
            Term::Hundredths(number) => format!("100 times {}", self.thing(number)),
            Term::Len(list)
                if let Term::Variable(name) = **list
                    && is_plural(&self.vocabulary.names[name]) =>
            {
                format!("the number of {}", spaced(&self.vocabulary.names[name]))
            }
            Term::Len(list) if matches!(&**list, Term::Field(.., name) if is_plural(name)) => {
                format!("the number of {}", self.thing(list))
            }
            Term::Len(list) => format!("the size of {}", self.thing(list)),
            Term::Over(Fold::Count, list, each) => match &**each {
                Term::Is(item, sought) if **item == Term::Item => {
                    format!("the count of {} in {}", self.thing(sought), self.thing(list))
                }
                Term::Is(part, sought) => {
                    format!("the number in {} whose {} is {}", self.thing(list), of_each(part), self.thing(sought))
                }
                Term::IsPositive(part) => format!("the number in {} with {} above 0", self.thing(list), of_each(part)),
                Term::Item => format!("the number that are true in {}", self.thing(list)),
                Term::Number(_)
                | Term::Label(_)
                | Term::Variable(_)
                | Term::Option
                | Term::Preview(_)
                | Term::Field(..)
                | Term::At(..)
                | Term::Len(_)
                | Term::Hundredths(_)
                | Term::Over(..)
                | Term::Plus(..)
                | Term::Minus(..) => {
                    format!("the number in {} for which “{}” is true", self.thing(list), of_each(each))
                }
            },
            Term::Over(fold, list, each) => {
                let which = [(Fold::Min, "lowest"), (Fold::Max, "highest")]
                    .into_iter()
                    .find(|it| it.0 == *fold)
                    .map_or("total", |it| it.1);
                let what = if **each == Term::Item { "of".to_owned() } else { format!("{} in", of_each(each)) };
                format!("the {which} {what} {}", self.thing(list))
            }
            Term::Is(..) => format!("whether {}", self.test(term, true)),
            Term::IsPositive(number) => format!("whether {} is above 0", self.thing(number)),
            Term::Plus(left, right) => format!("{} plus {}", self.thing(left), self.thing(right)),
            Term::Minus(left, right) if matches!(**right, Term::Plus(..) | Term::Minus(..)) => {
                format!("{} minus ({})", self.thing(left), self.thing(right))
            }
            Term::Minus(left, right) => format!("{} minus {}", self.thing(left), self.thing(right)),
        }
    }
}
