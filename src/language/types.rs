//! The kinds of value, which are worked out and never written.
//!
//! Everything that has a value gets a [`TypeId`]. Where a value flows from one to another the two are joined, so that
//! what is learnt of either is known of both.

use std::collections::BTreeSet;

use super::limits::NESTING;
use super::tree::Arithmetic;
use crate::fraction::{ONE, Scale};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Unknown,
    /// What statements have, and functions that return no value.
    Nothing,
    Number,
    /// A number in all but how it is shown.
    Truth,
    Fraction,
    Chance,
    Dice,
    Word,
    List(TypeId),
    Deck(TypeId),
    Record(usize),
    /// Of this table.
    Row(usize),
}

/// The words that a value can hold.
#[derive(Clone, Debug, Default)]
pub struct Words {
    pub known: BTreeSet<String>,
    /// Whether a parameter may bring in any other.
    pub is_open: bool,
    /// The words that the rules compare it with.
    pub sought: BTreeSet<String>,
    /// Whether it comes from a column with an empty cell, which is `none`.
    pub has_blanks: bool,
}

struct Entry {
    parent: TypeId,
    /// The same for a coarser grouping, in which two lists are joined if they may be the very same list.
    alias: TypeId,
    size: u32,
    kind: Type,
    words: Option<Box<Words>>,
}

pub struct Types {
    entries: Vec<Entry>,
    /// Those that were unknown, and have since been joined to another; with that other.
    pub joined: Vec<(TypeId, TypeId)>,
}

pub enum Clash {
    Differ,
    TooDeep,
}

impl Default for Types {
    /// The default id is of nothing.
    fn default() -> Self {
        let mut types = Self { entries: Vec::new(), joined: Vec::new() };
        types.add(Type::Nothing);
        types
    }
}

impl Type {
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Number | Self::Truth)
    }

    /// What its stored values count.
    pub fn scale(self) -> Scale {
        if self == Self::Fraction { Scale::Billionths } else { Scale::Whole }
    }

    pub fn item(self) -> Option<TypeId> {
        if let Self::List(item) | Self::Deck(item) = self { Some(item) } else { None }
    }

    /// Whether its values are kept in the store, and can be dropped from it.
    pub fn is_stored(self) -> bool {
        matches!(self, Self::List(_) | Self::Deck(_) | Self::Record(_) | Self::Dice)
    }
}

/// A product of two fractions has billionths of billionths, and their quotient has none. This is what such a product is
/// divided by, or what the dividend is multiplied by. `None` where whole-number arithmetic serves as it is.
pub fn fraction_scaling(operator: Arithmetic, sides: [Type; 2], divides_exactly: bool) -> Option<i64> {
    let [left, right] = sides.map(|kind| if matches!(kind, Type::Fraction | Type::Chance) { ONE } else { 1 });
    match operator {
        Arithmetic::Multiply if left == ONE && right == ONE => Some(ONE),
        Arithmetic::Divide if sides.contains(&Type::Fraction) || divides_exactly => Some(ONE / left * right),
        Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder => {
            None
        }
    }
}

impl Types {
    pub fn add(&mut self, kind: Type) -> TypeId {
        let id = TypeId(self.entries.len() as u32);
        self.entries.push(Entry { parent: id, alias: id, size: 1, kind, words: None });
        id
    }

    pub fn add_words<'a>(&mut self, words: impl IntoIterator<Item = &'a str>, is_open: bool) -> TypeId {
        let id = self.add(Type::Word);
        self.entries[id.0 as usize].words = Some(Box::new(Words {
            known: words.into_iter().map(str::to_owned).collect(),
            is_open,
            ..Words::default()
        }));
        id
    }

    /// The one that stands for all that are joined to this.
    pub fn root(&self, mut id: TypeId) -> TypeId {
        while self.entries[id.0 as usize].parent != id {
            id = self.entries[id.0 as usize].parent;
        }
        id
    }

    /// Two lists or decks can be one and the same in play only if this is the same for both.
    pub fn alias_class(&self, mut id: TypeId) -> TypeId {
        while self.entries[id.0 as usize].alias != id {
            id = self.entries[id.0 as usize].alias;
        }
        id
    }

    fn alias(&mut self, one: TypeId, other: TypeId) {
        let class = self.alias_class(one).min(self.alias_class(other));
        for mut id in [one, other] {
            while id != class {
                let next = std::mem::replace(&mut self.entries[id.0 as usize].alias, class);
                id = if next == id { class } else { next };
            }
        }
    }

    pub fn get(&self, id: TypeId) -> Type {
        self.entries[self.root(id).0 as usize].kind
    }

    pub fn words(&self, id: TypeId) -> Option<&Words> {
        self.entries[self.root(id).0 as usize].words.as_deref()
    }

    pub fn words_mut(&mut self, id: TypeId) -> &mut Words {
        let root = self.root(id);
        self.entries[root.0 as usize].words.get_or_insert_default()
    }

    /// Itself, its items, their items and so on, to one past the limit.
    pub fn layers(&self, id: TypeId) -> impl Iterator<Item = TypeId> + Clone {
        std::iter::successors(Some(self.root(id)), |&id| Some(self.root(self.get(id).item()?))).take(NESTING + 2)
    }

    /// Lets values flow between the two.
    pub fn join(&mut self, one: TypeId, other: TypeId) -> Result<(), Clash> {
        self.meet(one, other, true)
    }

    /// Makes them of one kind, but keeps apart the words that each can hold.
    pub fn liken(&mut self, one: TypeId, other: TypeId) -> Result<(), Clash> {
        self.meet(one, other, false)
    }

    fn meet(&mut self, mut one: TypeId, mut other: TypeId, shares_words: bool) -> Result<(), Clash> {
        for _ in 0..=NESTING {
            (one, other) = (self.root(one), self.root(other));
            match (self.get(one), self.get(other)) {
                _ if one == other => return Ok(()),
                (Type::Unknown, _) => return self.settle(one, other),
                (_, Type::Unknown) => return self.settle(other, one),
                (Type::List(ours), Type::List(theirs)) | (Type::Deck(ours), Type::Deck(theirs)) => {
                    if shares_words {
                        self.alias(one, other);
                    }
                    (one, other) = (ours, theirs)
                }
                (Type::Word, Type::Word) if shares_words => {
                    self.unite(one, other);
                    return Ok(());
                }
                (ours, theirs) if ours == theirs || (ours.is_whole() && theirs.is_whole()) => return Ok(()),
                _ => return Err(Clash::Differ),
            }
        }
        Err(Clash::TooDeep)
    }

    fn settle(&mut self, unknown: TypeId, as_what: TypeId) -> Result<(), Clash> {
        if self.layers(as_what).any(|layer| layer == unknown) || self.layers(as_what).count() > NESTING + 1 {
            return Err(Clash::TooDeep);
        }
        let kind = self.get(as_what);
        let root = self.unite(unknown, as_what);
        self.entries[root.0 as usize].kind = kind;
        self.joined.extend([(unknown, root), (as_what, root)]);
        Ok(())
    }

    fn unite(&mut self, one: TypeId, other: TypeId) -> TypeId {
        let size = |id: TypeId| self.entries[id.0 as usize].size;
        let (root, child) = if size(one) > size(other) { (one, other) } else { (other, one) };
        let (size, words) = (size(child), self.entries[child.0 as usize].words.take());
        self.entries[child.0 as usize].parent = root;
        self.alias(root, child);
        self.entries[root.0 as usize].size += size;
        if let Some(mut words) = words {
            let all = self.words_mut(root);
            if words.known.len() > all.known.len() {
                std::mem::swap(&mut words.known, &mut all.known);
            }
            all.known.extend(words.known);
            all.is_open |= words.is_open;
            all.has_blanks |= words.has_blanks;
        }
        root
    }
}
