//! Puts the rules of a decision list, and the features that they test, into English: "hold when the pot is 20 or more".

use super::clue::{Clue, Fact, Fold};
use super::guide::{Condition, Preference, Rule};
use super::vocabulary::{Topic, Vocabulary};
use crate::fraction;
use crate::language::types::Type;
use crate::text;

pub struct Saying<'a> {
    pub vocabulary: &'a Vocabulary,
    pub topic: &'a Topic,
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

impl Saying<'_> {
    /// One for each rule, or one for having none.
    pub fn rules(&self, rules: &[Rule]) -> Vec<String> {
        let said = |(place, Rule { conditions, wish }): (usize, &Rule)| match &conditions[..] {
            [] if wish.may_be_passed_over() => format!("{} if you can", self.wish(wish)),
            [] if place == 0 && matches!(wish, Preference::For(clue) if clue.size() == 0) => {
                format!("always {}", self.wish(wish)).replace("always do not", "never")
            }
            [] if place == 0 => self.wish(wish),
            [] => format!("otherwise {}", self.wish(wish)),
            _ => format!(
                "{}{} when {}",
                self.wish(wish),
                if wish.may_be_passed_over() { ", if you can," } else { "" },
                text::and_list(&conditions.iter().map(|it| self.condition(it)).collect::<Vec<_>>())
            ),
        };
        if rules.is_empty() {
            vec![self.wish(&Preference::Usual)]
        } else {
            rules.iter().enumerate().map(said).collect()
        }
    }

    pub fn wish(&self, wish: &Preference) -> String {
        let Topic { name, noun, sort, default, has_a_default, .. } = self.topic;
        match wish {
            Preference::Usual => match default {
                Some(default) => format!("go by the default, `{}`", text::shorten(default, 100)),
                None if *has_a_default => "go by the default".to_owned(),
                None => "take the first option".to_owned(),
            },
            Preference::IfLegal(clue) => self.wish(&Preference::For(clue.clone())),
            Preference::For(Clue::Number(0)) if sort[0] == Type::Truth => format!("do not {}", spaced(name)),
            Preference::For(_) if sort[0] == Type::Truth => spaced(name),
            Preference::For(clue) if sort[0] == Type::Word => spaced(&self.thing(clue)),
            Preference::For(clue @ (Clue::Number(_) | Clue::Label(_) | Clue::Minus(..))) => {
                format!("choose {}", self.thing(clue))
            }
            Preference::For(clue) => format!("choose the same as {}", self.thing(clue)),
            Preference::Most(key) => format!("choose {}", self.extreme(noun, key, true)),
            Preference::Least(key) => format!("choose {}", self.extreme(noun, key, false)),
        }
    }

    fn extreme(&self, noun: &str, key: &Fact, is_most: bool) -> String {
        let (high, much) = if is_most { ("highest", "most") } else { ("lowest", "least") };
        let clue = key.clue.in_its_own_units();
        if key.is_a_test {
            format!("the first {noun} for which {}", self.test(clue, is_most))
        } else if *clue == Clue::Option && (noun.ends_with("ed") || noun.ends_with("pt") || is_plural(noun)) {
            format!("the {high} that is allowed")
        } else if *clue == Clue::Option {
            format!("the {high} {noun}")
        } else if let Clue::Field(owner, _, name) = clue
            && **owner == Clue::Option
        {
            format!("the {noun} with the {much} {}", spaced(name))
        } else if let Clue::At(list, position) = clue
            && **position == Clue::Option
            && list.size() == 1
        {
            format!("the {noun} with the {much} {}", self.thing(list).trim_start_matches("the "))
        } else if let Clue::Over(Fold::Count, list, each) = clue
            && **each == Clue::Item.is(Clue::Option)
        {
            format!("the {noun} that is {much} common in {}", self.thing(list))
        } else {
            format!("the {noun} for which {} is {high}", self.thing(clue))
        }
    }

    fn condition(&self, Condition { fact, within }: &Condition) -> String {
        let amount = |stored: i64| {
            if matches!(fact.clue, Clue::Hundredths(_)) {
                fraction::show(stored.saturating_mul(fraction::ONE / 100))
            } else {
                stored.to_string()
            }
        };
        let subject = self.thing(fact.clue.in_its_own_units());
        let clue = fact.clue.in_its_own_units();
        let has_a_plural_name = matches!(clue, Clue::Variable(name) if is_plural(&self.vocabulary.names[*name]))
            || matches!(clue, Clue::Field(.., name) if is_plural(name));
        let is = if has_a_plural_name { "are" } else { "is" };
        match (*within.start(), *within.end(), &fact.clue) {
            (least, _, clue) if fact.is_a_test => self.test(clue, least == 1),
            (i64::MIN, 0, Clue::Len(list)) => format!("there is nothing in {}", self.thing(list)),
            (least @ (i64::MIN | 1), 0 | i64::MAX, Clue::Over(Fold::Count, list, each))
                if let Clue::Is(item, sought) = &**each
                    && **item == Clue::Item =>
            {
                format!("{} is {}in {}", self.thing(sought), if least == 1 { "" } else { "not " }, self.thing(list))
            }
            (least, most, Clue::Minus(one, other)) => {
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
            (only, _, Clue::Hundredths(_)) => format!("{subject} {is} {}, to two decimals", amount(only)),
            (only, ..) => format!("{subject} {is} exactly {only}"),
        }
    }

    fn test(&self, clue: &Clue, holds: bool) -> String {
        match clue {
            Clue::Is(one, other) => {
                format!("{} is {}{}", self.thing(one), if holds { "" } else { "not " }, self.thing(other))
            }
            Clue::Variable(name) => format!("“{}” is {holds}", spaced(&self.vocabulary.names[*name])),
            Clue::Field(owner, _, name) => format!("“{}” is {holds} for {}", spaced(name), self.thing(owner)),
            Clue::Number(_)
            | Clue::Label(_)
            | Clue::Option
            | Clue::Item
            | Clue::At(..)
            | Clue::Len(_)
            | Clue::Hundredths(_)
            | Clue::Over(..)
            | Clue::IsPositive(_)
            | Clue::Plus(..)
            | Clue::Minus(..) => format!("{} is {holds}", self.thing(clue)),
        }
    }

    /// As the subject of a sentence.
    pub fn thing(&self, clue: &Clue) -> String {
        let of_each = |each: &Clue| self.thing(each).trim_start_matches("its ").to_owned();
        match clue {
            Clue::Number(number) => number.to_string(),
            Clue::Label(label) => self.vocabulary.labels[*label].said().to_owned(),
            Clue::Variable(name) => match spaced(&self.vocabulary.names[*name]) {
                // These are no nouns.
                name if name.len() < 3
                    || name.ends_with("ed")
                    || name.starts_with("my ")
                    || name.starts_with("their ") =>
                {
                    format!("“{name}”")
                }
                name => format!("the {name}"),
            },
            Clue::Option | Clue::Item => "it".to_owned(),
            Clue::Field(owner, _, name) if matches!(**owner, Clue::Option | Clue::Item) => {
                format!("its {}", spaced(name))
            }
            Clue::Field(owner, _, name) if matches!(**owner, Clue::At(..)) => {
                format!("the {} of {}", spaced(name), self.thing(owner))
            }
            Clue::Field(owner, _, name) => format!("{}'s {}", self.thing(owner), spaced(name)),
            Clue::At(list, position) if **position == Clue::Option => format!("its entry in {}", self.thing(list)),
            Clue::At(list, position) if position.size() == 0 => {
                format!("no. {} in {}", self.thing(position), self.thing(list))
            }
            Clue::At(list, position) => format!("the entry for {} in {}", self.thing(position), self.thing(list)),
            Clue::Hundredths(number) => format!("100 times {}", self.thing(number)),
            Clue::Len(list)
                if let Clue::Variable(name) = **list
                    && is_plural(&self.vocabulary.names[name]) =>
            {
                format!("the number of {}", spaced(&self.vocabulary.names[name]))
            }
            Clue::Len(list) => format!("the size of {}", self.thing(list)),
            Clue::Over(Fold::Count, list, each) => match &**each {
                Clue::Is(item, sought) if **item == Clue::Item => {
                    format!("the count of {} in {}", self.thing(sought), self.thing(list))
                }
                Clue::Is(part, sought) => {
                    format!("the number in {} whose {} is {}", self.thing(list), of_each(part), self.thing(sought))
                }
                Clue::IsPositive(part) => format!("the number in {} with {} above 0", self.thing(list), of_each(part)),
                Clue::Item => format!("the number that are true in {}", self.thing(list)),
                Clue::Number(_)
                | Clue::Label(_)
                | Clue::Variable(_)
                | Clue::Option
                | Clue::Field(..)
                | Clue::At(..)
                | Clue::Len(_)
                | Clue::Hundredths(_)
                | Clue::Over(..)
                | Clue::Plus(..)
                | Clue::Minus(..) => {
                    format!("the number in {} for which “{}” is true", self.thing(list), of_each(each))
                }
            },
            Clue::Over(fold, list, each) => {
                let which = [(Fold::Min, "lowest"), (Fold::Max, "highest")]
                    .into_iter()
                    .find(|it| it.0 == *fold)
                    .map_or("total", |it| it.1);
                let what = if **each == Clue::Item { "of".to_owned() } else { format!("{} in", of_each(each)) };
                format!("the {which} {what} {}", self.thing(list))
            }
            Clue::Is(..) => format!("whether {}", self.test(clue, true)),
            Clue::IsPositive(number) => format!("whether {} is above 0", self.thing(number)),
            Clue::Plus(left, right) => format!("{} plus {}", self.thing(left), self.thing(right)),
            Clue::Minus(left, right) if matches!(**right, Clue::Plus(..) | Clue::Minus(..)) => {
                format!("{} minus ({})", self.thing(left), self.thing(right))
            }
            Clue::Minus(left, right) => format!("{} minus {}", self.thing(left), self.thing(right)),
        }
    }
}
