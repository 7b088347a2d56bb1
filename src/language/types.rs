//! The types of the game language, and their unification over a union-find. Types are always inferred, never written.
//!
//! Each expression and variable gets a type variable, a [`TypeId`]. Where a value flows from one to another, the two
//! are unified. The same structure tracks which words a value can hold, and which lists may be aliases of each other.

use std::collections::BTreeSet;

use super::limits::NESTING;
use super::operators::Arithmetic;
use crate::fraction::{ONE, Scale};

/// A type variable: an index into [`Types`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Type {
    /// Not inferred yet.
    Unknown,
    /// The unit type, of statements and of functions that return no value.
    Nothing,
    Number,
    /// A boolean. It is interchangeable with a number, and differs only in how it is shown.
    Truth,
    Fraction,
    Chance,
    Dice,
    Word,
    List(TypeId),
    Deck(TypeId),
    /// A record, by the index of its declaration.
    Record(usize),
    /// A row of the table with this index.
    Row(usize),
}

/// The words that a value can hold.
#[derive(Clone, Debug, Default)]
pub struct Words {
    pub known: BTreeSet<String>,
    /// Whether a parameter can supply words that are not in `known`.
    pub is_open: bool,
    /// The words that the rules compare the value with.
    pub sought: BTreeSet<String>,
    /// Whether the value can come from an empty cell of a table, which reads as `none`.
    pub has_blanks: bool,
}

/// A node of the union-find. `size`, `kind` and `words` are up to date only at a root.
struct Entry {
    parent: TypeId,
    /// The parent in a second, coarser union-find, whose classes hold the lists that may be aliases of each other.
    alias: TypeId,
    size: u32,
    kind: Type,
    words: Option<Box<Words>>,
}

pub struct Types {
    entries: Vec<Entry>,
    /// Type variables that took part in binding an unknown type, each with its new root. Inference drains this list to
    /// wake the constraints that were waiting on them.
    pub joined: Vec<(TypeId, TypeId)>,
}

/// Why two types cannot be unified.
pub enum Clash {
    Differ,
    /// The type would contain itself, or nest deeper than the limit.
    TooDeep,
}

impl Default for Types {
    /// Starts with one entry, so that `TypeId::default()` has the type [`Type::Nothing`].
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

    /// The unit in which values of this type are stored.
    pub fn scale(self) -> Scale {
        if self == Self::Fraction { Scale::Billionths } else { Scale::Whole }
    }

    pub fn item(self) -> Option<TypeId> {
        if let Self::List(item) | Self::Deck(item) = self { Some(item) } else { None }
    }

    /// Whether values of this type live on the heap, and so can be garbage collected.
    pub fn is_on_the_heap(self) -> bool {
        matches!(self, Self::List(_) | Self::Deck(_) | Self::Record(_) | Self::Dice)
    }
}

/// The scale factor for fixed-point arithmetic on billionths: a product is divided by it, and a dividend is multiplied
/// by it. `None` if plain integer arithmetic gives the right result.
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

    /// The union-find's *find*: returns the representative of all the type variables that are unified with `id`.
    pub fn root(&self, mut id: TypeId) -> TypeId {
        while self.entries[id.0 as usize].parent != id {
            id = self.entries[id.0 as usize].parent;
        }
        id
    }

    /// The representative of `id`'s alias class. Two lists or decks can be the same object only if they share a class.
    pub fn alias_class(&self, mut id: TypeId) -> TypeId {
        while self.entries[id.0 as usize].alias != id {
            id = self.entries[id.0 as usize].alias;
        }
        id
    }

    /// Merges two alias classes, with path compression.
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

    /// The type itself, then its item type, then that type's item type, and so on, to one level past the nesting limit.
    pub fn layers(&self, id: TypeId) -> impl Iterator<Item = TypeId> + Clone {
        std::iter::successors(Some(self.root(id)), |&id| Some(self.root(self.get(id).item()?))).take(NESTING + 2)
    }

    /// Unifies two types between which values flow. Their sets of words and their alias classes are merged too.
    pub fn join(&mut self, one: TypeId, other: TypeId) -> Result<(), Clash> {
        self.unify(one, other, true)
    }

    /// Unifies two types whose values are only compared. Where both types are known, their sets of words and their
    /// alias classes stay apart.
    pub fn unify_for_comparison(&mut self, one: TypeId, other: TypeId) -> Result<(), Clash> {
        self.unify(one, other, false)
    }

    fn unify(&mut self, mut one: TypeId, mut other: TypeId, shares_words: bool) -> Result<(), Clash> {
        for _ in 0..=NESTING {
            (one, other) = (self.root(one), self.root(other));
            match (self.get(one), self.get(other)) {
                _ if one == other => return Ok(()),
                (Type::Unknown, _) => return self.bind(one, other),
                (_, Type::Unknown) => return self.bind(other, one),
                (Type::List(ours), Type::List(theirs)) | (Type::Deck(ours), Type::Deck(theirs)) => {
                    if shares_words {
                        self.alias(one, other);
                    }
                    (one, other) = (ours, theirs)
                }
                (Type::Word, Type::Word) if shares_words => {
                    self.union(one, other);
                    return Ok(());
                }
                (ours, theirs) if ours == theirs || (ours.is_whole() && theirs.is_whole()) => return Ok(()),
                _ => return Err(Clash::Differ),
            }
        }
        Err(Clash::TooDeep)
    }

    /// Binds an unknown type variable to another type, after the occurs check.
    fn bind(&mut self, unknown: TypeId, target: TypeId) -> Result<(), Clash> {
        if self.layers(target).any(|layer| layer == unknown) || self.layers(target).count() > NESTING + 1 {
            return Err(Clash::TooDeep);
        }
        let kind = self.get(target);
        let root = self.union(unknown, target);
        self.entries[root.0 as usize].kind = kind;
        self.joined.extend([(unknown, root), (target, root)]);
        Ok(())
    }

    /// The union-find's *union*, by size. Merges the two roots' sets of words, and returns the new root.
    fn union(&mut self, one: TypeId, other: TypeId) -> TypeId {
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
