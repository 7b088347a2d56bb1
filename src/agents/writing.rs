//! Writes a rule of a decision list as the source text of a `[[policy.rule]]`. Its `when` starts with guards, such as
//! `len(hand) >= 2`, so that evaluating the rule's features cannot fault.

use indexmap::IndexSet;

use super::clue::{Clue, Fact, Fold};
use super::guide::{Condition, Preference, Rule};
use super::vocabulary::{Label, Topic, Vocabulary, quoted};
use crate::language::types::Type;

pub struct Writing<'a> {
    pub vocabulary: &'a Vocabulary,
    pub topic: &'a Topic,
}

impl Writing<'_> {
    /// Empty if the rule always applies.
    pub fn when(&self, Rule { conditions, wish }: &Rule) -> String {
        let guards = conditions.iter().flat_map(|it| self.guards(&it.fact.clue)).chain(match wish {
            Preference::Usual => Vec::new(),
            Preference::For(clue) => self.guards(clue),
            Preference::IfLegal(clue) => {
                vec![format!("any({} == {} for {})", self.topic.name, self.clue(clue), self.options())]
            }
            Preference::Most(key) | Preference::Least(key) => self.for_all(self.guards(&key.clue), self.options()),
        });
        let all: IndexSet<_> = guards.chain(conditions.iter().map(|it| self.condition(it))).collect();
        Vec::from_iter(all).join(" and ")
    }

    fn options(&self) -> &str {
        self.topic.as_a_loop.as_deref().unwrap_or_default()
    }

    pub fn wish(&self, wish: &Preference) -> String {
        let options = self.options();
        let key = |Fact { clue, is_a_test }: &Fact| {
            let is_a_comparison = matches!(clue, Clue::Is(..) | Clue::IsPositive(_));
            if *is_a_test && !is_a_comparison { format!("{} != 0", self.clue(clue)) } else { self.clue(clue) }
        };
        match wish {
            // A rule sees the agent's own pick.
            Preference::Usual => self.topic.name.clone(),
            Preference::For(Clue::Number(number)) | Preference::IfLegal(Clue::Number(number))
                if self.topic.sort[0] == Type::Truth =>
            {
                (*number != 0).to_string()
            }
            Preference::For(clue) | Preference::IfLegal(clue) => self.clue(clue),
            Preference::Most(fact) => format!("most({} for {options})", key(fact)),
            Preference::Least(fact) => format!("least({} for {options})", key(fact)),
        }
    }

    fn condition(&self, Condition { fact, within }: &Condition) -> String {
        let clue = self.clue(&fact.clue);
        match (*within.start(), *within.end(), &fact.clue) {
            (1, _, _) if fact.is_a_test => clue,
            (.., Clue::Is(one, other)) => format!("{} != {}", self.clue(one), self.clue(other)),
            _ if fact.is_a_test => format!("not {clue}"),
            (i64::MIN, most, _) => format!("{clue} <= {most}"),
            (least, i64::MAX, _) => format!("{clue} >= {least}"),
            (only, ..) => format!("{clue} == {only}"),
        }
    }

    fn clue(&self, clue: &Clue) -> String {
        let Vocabulary { names, labels, item, .. } = self.vocabulary;
        match clue {
            Clue::Number(number) => number.to_string(),
            Clue::Label(label) => match &labels[*label] {
                Label::Word(word) => quoted(word),
                Label::Row { written, .. } => written.clone(),
            },
            Clue::Variable(name) => names[*name].clone(),
            Clue::Option => self.topic.name.clone(),
            Clue::Item => item.clone(),
            Clue::Field(owner, _, name) => format!("{}.{name}", self.clue(owner)),
            Clue::At(list, position) => format!("{}[{}]", self.clue(list), self.clue(position)),
            Clue::Len(list) => format!("len({})", self.clue(list)),
            Clue::Hundredths(number) => format!("round({} * 100)", self.clue(number)),
            Clue::Over(fold, list, each) if **each == Clue::Item => format!("{fold}({})", self.clue(list)),
            Clue::Over(fold, list, each) => format!("{fold}({} for {item} in {})", self.clue(each), self.clue(list)),
            Clue::Is(one, other) => format!("{} == {}", self.clue(one), self.clue(other)),
            Clue::IsPositive(number) => format!("{} > 0", self.clue(number)),
            Clue::Plus(left, right) => format!("{} + {}", self.clue(left), self.clue(right)),
            Clue::Minus(left, right) if matches!(**right, Clue::Plus(..) | Clue::Minus(..)) => {
                format!("{} - ({})", self.clue(left), self.clue(right))
            }
            Clue::Minus(left, right) => format!("{} - {}", self.clue(left), self.clue(right)),
        }
    }

    /// The tests, in their order, under which a clue has a value.
    fn guards(&self, clue: &Clue) -> Vec<String> {
        if let Clue::Over(fold, list, each) = clue {
            let has_some = matches!(fold, Fold::Min | Fold::Max).then(|| format!("len({}) >= 1", self.clue(list)));
            let for_each = self.for_all(self.guards(each), &format!("{} in {}", self.vocabulary.item, self.clue(list)));
            return self.guards(list).into_iter().chain(has_some).chain(for_each).collect();
        }
        let own = if let Clue::Field(owner, ..) = clue {
            self.vocabulary.has_none.then(|| format!("{} != none", self.clue(owner)))
        } else if let Clue::At(list, position) = clue {
            Some(if let Clue::Number(position @ 1..) = **position {
                format!("len({}) >= {position}", self.clue(list))
            } else {
                format!("{} in 1..len({})", self.clue(position), self.clue(list))
            })
        } else {
            None
        };
        clue.parts().into_iter().flat_map(|part| self.guards(part)).chain(own).collect()
    }

    fn for_all(&self, guards: Vec<String>, each: &str) -> Vec<String> {
        Vec::from_iter((!guards.is_empty()).then(|| format!("all({} for {each})", guards.join(" and "))))
    }
}
