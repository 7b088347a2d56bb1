//! Writes a rule of a decision list as the source text of a `[[policy.rule]]`. Its `when` starts with guards, such as
//! `len(hand) >= 2`, so that evaluating the rule's features cannot fault.

use indexmap::IndexSet;

use super::feature::{Feature, Fold, Term};
use super::vocabulary::{Choice, Label, Vocabulary, quoted};
use super::{Condition, Preference, Rule};
use crate::language::types::Type;

pub struct Tactics<'a> {
    pub vocabulary: &'a Vocabulary,
    pub choice: &'a Choice,
}

impl Tactics<'_> {
    /// Empty if the rule always applies.
    pub fn when(&self, Rule { conditions, preference }: &Rule) -> String {
        let guards = conditions.iter().flat_map(|it| self.guards(&it.feature.term)).chain(match preference {
            Preference::Default | Preference::Random => Vec::new(),
            Preference::For(term) => self.guards(term),
            Preference::IfLegal(term) => {
                vec![format!("any({} == {} for {})", self.choice.name, self.term(term), self.options())]
            }
            Preference::Most(key) | Preference::Least(key) => self.for_all(self.guards(&key.term), self.options()),
        });
        let all: IndexSet<_> = guards.chain(conditions.iter().map(|it| self.condition(it))).collect();
        Vec::from_iter(all).join(" and ")
    }

    fn options(&self) -> &str {
        self.choice.as_a_loop.as_deref().unwrap_or_default()
    }

    pub fn preference(&self, preference: &Preference) -> String {
        let options = self.options();
        let key = |Feature { term, is_a_test }: &Feature| {
            let is_a_comparison = matches!(term, Term::Is(..) | Term::IsPositive(_));
            if *is_a_test && !is_a_comparison { format!("{} != 0", self.term(term)) } else { self.term(term) }
        };
        match preference {
            // A rule sees the agent's own pick.
            Preference::Default | Preference::Random => self.choice.name.clone(),
            Preference::For(Term::Number(number)) | Preference::IfLegal(Term::Number(number))
                if self.choice.sort[0] == Type::Truth =>
            {
                (*number != 0).to_string()
            }
            Preference::For(term) | Preference::IfLegal(term) => self.term(term),
            Preference::Most(feature) => format!("most({} for {options})", key(feature)),
            Preference::Least(feature) => format!("least({} for {options})", key(feature)),
        }
    }

    fn condition(&self, Condition { feature, within }: &Condition) -> String {
        let term = self.term(&feature.term);
        match (*within.start(), *within.end(), &feature.term) {
            (1, _, _) if feature.is_a_test => term,
            (.., Term::Is(one, other)) => format!("{} != {}", self.term(one), self.term(other)),
            _ if feature.is_a_test => format!("not {term}"),
            (i64::MIN, most, _) => format!("{term} <= {most}"),
            (least, i64::MAX, _) => format!("{term} >= {least}"),
            (only, ..) => format!("{term} == {only}"),
        }
    }

    fn term(&self, term: &Term) -> String {
        let Vocabulary { names, labels, item, .. } = self.vocabulary;
        match term {
            Term::Number(number) => number.to_string(),
            Term::Label(label) => match &labels[*label] {
                Label::Word(word) => quoted(word),
                Label::Row { written, .. } => written.clone(),
            },
            Term::Variable(name) => names[*name].clone(),
            Term::Option => self.choice.name.clone(),
            Term::Item => item.clone(),
            Term::Preview(text) => text.clone(),
            Term::Field(owner, _, name) => format!("{}.{name}", self.term(owner)),
            Term::At(list, position) => format!("{}[{}]", self.term(list), self.term(position)),
            Term::Len(list) => format!("len({})", self.term(list)),
            Term::Hundredths(number) => format!("round({} * 100)", self.term(number)),
            Term::Over(fold, list, each) if **each == Term::Item => format!("{fold}({})", self.term(list)),
            Term::Over(fold, list, each) => format!("{fold}({} for {item} in {})", self.term(each), self.term(list)),
            Term::Is(one, other) => format!("{} == {}", self.term(one), self.term(other)),
            Term::IsPositive(number) => format!("{} > 0", self.term(number)),
            Term::Plus(left, right) => format!("{} + {}", self.term(left), self.term(right)),
            Term::Minus(left, right) if matches!(**right, Term::Plus(..) | Term::Minus(..)) => {
                format!("{} - ({})", self.term(left), self.term(right))
            }
            Term::Minus(left, right) => format!("{} - {}", self.term(left), self.term(right)),
        }
    }

    /// The tests, in their order, under which a term has a value.
    fn guards(&self, term: &Term) -> Vec<String> {
        if let Term::Over(fold, list, each) = term {
            let has_some = matches!(fold, Fold::Min | Fold::Max).then(|| format!("len({}) >= 1", self.term(list)));
            let for_each = self.for_all(self.guards(each), &format!("{} in {}", self.vocabulary.item, self.term(list)));
            return self.guards(list).into_iter().chain(has_some).chain(for_each).collect();
        }
        let own = if let Term::Field(owner, ..) = term {
            self.vocabulary.has_none.then(|| format!("{} != none", self.term(owner)))
        } else if let Term::At(list, position) = term {
            Some(if let Term::Number(position @ 1..) = **position {
                format!("len({}) >= {position}", self.term(list))
            } else {
                format!("{} in 1..len({})", self.term(position), self.term(list))
            })
        } else {
            None
        };
        term.parts().into_iter().flat_map(|part| self.guards(part)).chain(own).collect()
    }

    fn for_all(&self, guards: Vec<String>, each: &str) -> Vec<String> {
        Vec::from_iter((!guards.is_empty()).then(|| format!("all({} for {each})", guards.join(" and "))))
    }
}
