//! The table of built-in functions and methods: each one's name, signatures, effects and help.
//!
//! Name resolution, type inference and the analyses read this table, and name no function in it. So do the reference
//! page and the editors' grammar, which `UPDATE_EXPECT=1 cargo test` rewrites. To add a function, add its row, and the
//! Rust compiler asks for the rest:
//!
//! - An **intrinsic** takes up to three values and gives a number, without rolling or changing anything. It needs one
//!   arm in each back end: `vm/interpreter/intrinsics.rs` and `codegen/intrinsics.rs`.
//! - Any other is **expanded** into instructions that both back ends have already, in `vm/lower/builtins.rs`.

use std::fmt;

use super::table::{COPIES, WEIGHT};

/// Makes [`Builtin`] and [`Intrinsic`] from the rows. A row has the help as its doc comment; the name, which is spelt in
/// snake case in a game; the [`Effect`]s; and each [`Signature`] as an example, its parameters and its result.
macro_rules! table {
    (
        expanded { $($(#[doc = $help:literal])+ $name:ident $effects:tt $signatures:tt)+ }
        intrinsic { $($(#[doc = $its_help:literal])+ $its_name:ident $its_effects:tt $its_signatures:tt)+ }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case")]
        pub enum Builtin { $($name,)+ Intrinsic(Intrinsic) }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case")]
        pub enum Intrinsic { $($its_name,)+ }

        impl Builtin {
            pub const ALL: &[Self] = &[$(Self::$name,)+ $(Self::Intrinsic(Intrinsic::$its_name),)+];

            pub fn definition(self) -> &'static Definition {
                use {Effect::*, Parameter::*};
                match self {
                    $(Self::$name => table!(@row $($help)+, $effects, $signatures),)+
                    $(Self::Intrinsic(Intrinsic::$its_name) => table!(@row $($its_help)+, $its_effects, $its_signatures),)+
                }
            }
        }
    };
    (@row $($help:literal)+, $effects:tt, { $($example:literal: $takes:tt -> $returns:ident),+ }) => {
        &Definition {
            help: concat!($($help),+),
            effects: &$effects,
            signatures: &[$(Signature { example: $example, takes: &$takes, returns: Returns::$returns }),+],
        }
    };
}

table! {
    expanded {
        /// `a` if the test holds, and otherwise `b`. Only the one that is needed is worked out
        If [IgnoresItems] { "if(test, a, b)": [Test, Branch, Branch] -> EitherBranch }
        /// the nearest whole number, with a half going away from zero
        Round [] { "round(number)": [WholeOrFraction] -> Number }
        /// the whole number at or below it
        Floor [] { "floor(number)": [WholeOrFraction] -> Number }
        /// the whole number at or above it
        Ceil [] { "ceil(number)": [WholeOrFraction] -> Number }
        /// the lowest of several numbers, or of a list
        Min [IgnoresOrder] { "min(a, b)": [Amount, Amount, MoreAmounts] -> CommonKind, "min(list)": [Amounts(GO_BY)] -> ItemAmount }
        /// the highest of several numbers, or of a list
        Max [IgnoresOrder] { "max(a, b)": [Amount, Amount, MoreAmounts] -> CommonKind, "max(list)": [Amounts(GO_BY)] -> ItemAmount }

        /// how many items it has
        Len [IgnoresOrder, IgnoresItems] { "len(list)": [Items] -> Number }
        /// the total of its items
        Sum [IgnoresOrder] { "sum(list)": [Amounts(GO_BY)] -> ItemAmount }
        /// how many items hold. 0, `false` and `none` do not hold. Items that would always hold, such as words, are
        /// refused
        Count [IgnoresOrder] { "count(face >= 5 for face in faces)": [Tests] -> Number }
        /// whether at least one item holds
        Any [IgnoresOrder] { "any(face >= 5 for face in faces)": [Tests] -> Truth }
        /// whether every item holds
        All [IgnoresOrder] { "all(face >= 5 for face in faces)": [Tests] -> Truth }
        /// the item with the lowest key, which here is the foe with the fewest `hp`; the first on a tie
        Least [] { "least(foe.hp for foe in foes)": [Keys] -> KeyedItem }
        /// the item with the highest key; the first on a tie
        Most [] { "most(foe.hp for foe in foes)": [Keys] -> KeyedItem }
        /// the items, lowest key first; on a tie they keep their order
        Order [] { "order(foe.hp for foe in foes)": [Keys] -> ListOfKeyedItems }
        /// where the item is, from 1, or 0 if it is not there
        IndexOf [] { "index_of(list, item)": [Ordered, Sought] -> Number }
        /// a new list, lowest first
        Sorted [IgnoresOrder] { "sorted(list)": [Sortable(IN_TURN)] -> ListOfItems }
        /// a new list, back to front
        Reversed [] { "reversed(list)": [Ordered] -> ListOfItems }
        /// a new list, in random order
        Shuffled [Rolls, IgnoresItems] { "shuffled(list)": [Items] -> ListOfItems }
        /// a new list of the items from one position to another, both of which must be there. `list[2..4]` is the same
        Slice [] { "slice(list, 2, 4)": [Ordered, Whole, Whole] -> ListOfItems }
        /// the items of several lists, as one list
        Flatten [] { "flatten(lists)": [Items] -> ListOfInnerItems }
        /// so many of the highest items, highest first
        Highest [IgnoresOrder] { "highest(list, 2)": [Amounts(IN_TURN), Whole] -> ListOfItems }
        /// so many of the lowest items, lowest first
        Lowest [IgnoresOrder] { "lowest(list, 2)": [Amounts(IN_TURN), Whole] -> ListOfItems }
        /// a copy of a list, a deck or a record, all the way down
        Copy [IgnoresItems] { "copy(list)": [Anything] -> DeepCopy }
        /// a new deck of these items. The rows of a table are dealt by their column of copies
        Deck [IgnoresOrder] { "deck(list)": [Items] -> DeckOfItems, "deck(cards, copies = qty)": [Items, Column(COPIES)] -> DeckOfItems }

        /// the faces that are kept, as a list, highest first
        Pool [Rolls] { "pool(3d6)": [DicePool] -> ListOfNumbers }
        /// how many of the dice show that face or a higher one
        Hits [Rolls] { "hits(5d6, 4)": [DicePool, Whole] -> Number }
        /// true that often: never at 0% or less, and always at 100% or more
        Chance [Rolls] { "chance(25%)": [Probability] -> Truth, "chance(1, 6)": [Whole, Whole] -> Truth }
        /// a sum of dice and numbers, kept unrolled. Around a parameter or a cell, it keeps that one's dice
        Dice [] { "dice(3d6)": [DiceOrWhole] -> Dice }
        /// a roll of dice that were kept unrolled
        Roll [Rolls] { "roll(weapon)": [DiceOrWhole] -> Number }
        /// a random item, which stays in the list. The rows of a table are picked by their weights or results
        Pick [Rolls, IgnoresItems] { "pick(list)": [Items] -> Item, "pick(foes, weight = odds)": [Items, Column(WEIGHT)] -> Item }

        /// adds an item to a list or a deck. `+=` adds a list of them
        Add [Mutates, IgnoresItems] { "list.add(item)": [Items, NewItem] -> Nothing }
        /// takes the first equal item out of a list or a deck. It must be there
        Remove [Mutates, IgnoresItems] { "list.remove(item)": [Items, Sought] -> Nothing }
        /// takes every item out of a list or a deck
        Clear [Mutates, IgnoresItems] { "list.clear()": [Items] -> Nothing }
        /// takes a random item out of a list or a deck, and gives it; or takes so many, and gives a list of them
        Draw [Rolls, Mutates, IgnoresItems] { "list.draw()": [Items] -> Item, "list.draw(3)": [Items, Whole] -> ListOfItems }
        /// puts an item at that position in a list
        Insert [Mutates, IgnoresItems] { "list.insert(1, item)": [Ordered, Whole, NewItem] -> Nothing }
        /// takes the last item out of a list, and gives it
        Pop [Mutates, IgnoresItems] { "list.pop()": [Ordered] -> Item }
        /// the row of a table that this result lands on
        At [] { "table.at(d20)": [RowsWithResults, Whole] -> Item }
    }
    intrinsic {
        /// the number without its sign
        Abs [] { "abs(number)": [Amount] -> CommonKind }
        /// `a / b`, rounded up
        DivideUp [MayFail] { "divide_up(a, b)": [WholeOr(USE_CEIL), WholeOr(USE_CEIL)] -> Number }
    }
}

const GO_BY: &str = "say what to go by, as in `sum(hero.hp for hero in party)` or `least(hero.hp for hero in party)`";
const IN_TURN: &str = "say what to go by, as in `order(hero.speed for hero in party)`";
const USE_CEIL: &str = "with a fraction, write `ceil(a / b)`";

pub struct Definition {
    /// What it gives or does, for the reference page.
    pub help: &'static str,
    pub effects: &'static [Effect],
    /// They differ in their number of arguments.
    pub signatures: &'static [Signature],
}

/// What the analyses must know of a function. One with no effects may read all of its arguments, and does nothing else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Rolls,
    /// It changes the list or deck that is its first argument.
    Mutates,
    /// Its result does not depend on the order of its first argument, so a pool need not be sorted for it.
    IgnoresOrder,
    /// It does not look at the items of a list, so it gives nothing away about a list that lies face down.
    IgnoresItems,
    /// For an intrinsic: it can stop the run even for small numbers, so it is run even where its result is not needed.
    MayFail,
}

#[derive(Debug)]
pub struct Signature {
    /// A call as a designer would write it. If it has a dot before its name, the function is a method.
    pub example: &'static str,
    /// The owner of a method comes first.
    pub takes: &'static [Parameter],
    pub returns: Returns,
}

/// What an argument must be. The text in some is advice for when it is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Anything,
    /// True or false. It is evaluated first, to decide which branch is.
    Test,
    /// A value that is evaluated only if it is chosen, and is then the result.
    Branch,
    Whole,
    WholeOr(&'static str),
    WholeOrFraction,
    /// A whole number, a fraction or a chance.
    Amount,
    /// Any number of further amounts, or none.
    MoreAmounts,
    /// A chance, or a fraction from 0 to 1.
    Probability,
    /// Dice of one kind. They are rolled after the other arguments have been evaluated.
    DicePool,
    DiceOrWhole,
    /// A list or a deck.
    Items,
    /// A list, and not a deck.
    Ordered,
    /// A list or a deck whose items are each taken as true or false.
    Tests,
    /// A list or a deck of amounts.
    Amounts(&'static str),
    /// A list or a deck of amounts, words or rows.
    Sortable(&'static str),
    /// The rows of a table that has a column of results.
    RowsWithResults,
    /// A comprehension of amounts, each of which is the key of the item that it came from.
    Keys,
    /// A value that is compared with the items of the first argument.
    Sought,
    /// A value that is stored in the first argument.
    NewItem,
    /// A column of the first argument's table, or 1, written after this keyword and `=`.
    Column(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    Number,
    Truth,
    Dice,
    ListOfNumbers,
    /// A copy of the first argument that shares nothing with it.
    DeepCopy,
    /// One item of the first argument.
    Item,
    /// A new list of the first argument's items.
    ListOfItems,
    /// A new deck of the first argument's items.
    DeckOfItems,
    /// An amount of the kind that the first argument holds.
    ItemAmount,
    /// An amount of the arguments' kind, which is a fraction if any of them is.
    CommonKind,
    EitherBranch,
    /// The item that one of the [`Parameter::Keys`] came from.
    KeyedItem,
    /// A new list of the items that the [`Parameter::Keys`] came from.
    ListOfKeyedItems,
    /// A new list of the items of the first argument's items.
    ListOfInnerItems,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|builtin| builtin.name() == name)
    }

    pub fn name(self) -> &'static str {
        if let Self::Intrinsic(intrinsic) = self { intrinsic.into() } else { self.into() }
    }

    pub fn is_a_method(self) -> bool {
        !self.definition().signatures[0].example.starts_with(self.name())
    }

    pub fn has(self, effect: Effect) -> bool {
        self.definition().effects.contains(&effect)
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Signature {
    pub fn least_arguments(&self) -> usize {
        self.takes.len() - usize::from(self.is_variadic())
    }

    pub fn accepts(&self, arguments: usize) -> bool {
        arguments == self.least_arguments() || (self.is_variadic() && arguments > self.least_arguments())
    }

    /// The parameter for the argument at this position, from 0.
    pub fn parameter(&self, position: usize) -> Parameter {
        self.takes[position.min(self.takes.len() - 1)]
    }

    fn is_variadic(&self) -> bool {
        self.takes.ends_with(&[Parameter::MoreAmounts])
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect_file;

    use super::*;

    #[test]
    fn the_reference_page_lists_the_table() {
        let rows = |is_a_method: bool| {
            let row = |builtin: &Builtin| {
                let Definition { help, signatures, .. } = builtin.definition();
                let examples: Vec<_> = signatures.iter().map(|it| format!("`{}`", it.example)).collect();
                format!("| {} |{help} |\n", examples.join(", "))
            };
            Builtin::ALL.iter().filter(|it| it.is_a_method() == is_a_method).map(row).collect::<String>()
        };
        let page = format!(
            "# Functions and methods\n\n\
             These are built into [the language](../language.md). One that takes a list also takes a deck, unless it needs\n\
             an order, and a bare `VALUE for item in list if TEST`.\n\n\
             | function | gives |\n|---|---|\n{}\n| method | what it does |\n|---|---|\n{}",
            rows(false),
            rows(true)
        );
        expect_file!["../../docs/reference/functions.md"].assert_eq(&page);
    }

    #[test]
    fn the_editors_grammar_colours_every_name_in_the_table() {
        let grammar = expect_file!["../../docs/tabletune.tmLanguage.json"];
        let alternatives = |is_a_method: bool| {
            let mut names: Vec<_> =
                Builtin::ALL.iter().filter(|it| it.is_a_method() == is_a_method).map(|it| it.name()).collect();
            names.extend((!is_a_method).then_some("previous"));
            names.sort_unstable();
            names.join("|")
        };
        // Each of the two patterns has its names between a look-behind for a dot and a look-ahead for a bracket.
        let with_names = |text: String, (before, is_a_method): (&str, bool)| {
            let (head, rest) = text.split_once(before).unwrap();
            format!("{head}{before}{}{}", alternatives(is_a_method), &rest[rest.find(r")(?=\\()").unwrap()..])
        };
        let patterns = [(r"(?<!\\w)(?<![^.]\\.)(?:", false), (r"(?<=\\.)(?:", true)];
        grammar.assert_eq(&patterns.into_iter().fold(grammar.data(), with_names));
    }

    #[test]
    fn every_example_has_the_name_and_the_arguments_of_its_signature() {
        for builtin in Builtin::ALL {
            for signature in builtin.definition().signatures {
                let (_, written) = signature.example.split_once(&format!("{builtin}(")).expect(signature.example);
                let commas = written.matches(',').count();
                let arguments = usize::from(builtin.is_a_method()) + commas + usize::from(written != ")");
                assert!(signature.accepts(arguments), "{}", signature.example);
            }
        }
    }
}
