//! The interpreter's run-time errors ([`Trap`]), and the formatting of values, rolls and errors for a game's designer.

use super::Machine;
use crate::error::Error;
use crate::fraction::{self, Scale};
use crate::language::data::{DiceSum, DiceTerm, percent};
use crate::language::limits::FRACTION_LIMIT;
use crate::language::tree::{Arithmetic, Node};
use crate::language::types::{Type, TypeId};
use crate::text;
use crate::vm::bytecode::{Code, Instruction, Reading, TERM, row};

/// Why a trial cannot go on.
#[derive(Clone, Copy)]
pub enum Trap {
    /// An overflow or a division by zero, with its operands.
    Arithmetic(i64, Arithmetic, i64),
    /// A position that is out of bounds, and the list's length.
    Position(i64, usize),
    /// A field of `none` was used.
    None,
    /// There was no item to take from a list.
    Empty,
    /// The rules tried to change a constant list.
    Constant,
    /// A count was negative.
    Negative(i64),
    /// A roll's count or its number of sides was out of range. It holds both.
    Dice(i64, i64),
    /// Every face of a die calls for another throw.
    Endless,
    /// These unrolled dice were read as a pool, but are not dice of one kind with nothing added.
    NoPool(i64),
    /// A chance's denominator was not positive.
    OutOf(i64),
    /// The total weight of a pick was out of range.
    Weights(i64),
    /// A `Fail` instruction ran, with this template.
    Message(u32),
    /// A list passed the limit on items.
    Items,
    /// The heap passed the limit on reachable objects.
    Objects,
    /// The trial passed the limit on loop iterations. It holds the address of the loop to blame.
    Iterations(usize),
    /// The trial passed the limit on comparisons of nested lists.
    Comparisons,
    /// The trial passed the limit on calls.
    Calls,
    Cancelled,
    /// Not an error: play resumes once the caller has decided a choice or a roll.
    Paused,
    /// The value of a `track` line was too large.
    Tracked(i64, Scale),
    /// A key of a `track` line was past this limit.
    Key(i64, i64),
}

impl Trap {
    pub fn is_a_division_by_zero(self) -> bool {
        matches!(self, Self::Arithmetic(_, Arithmetic::Divide | Arithmetic::Remainder, 0))
    }
}

impl Code {
    /// Formats a scalar or a row. Lists, decks, records and dice need the heap: see [`Machine::show`].
    pub fn show(&self, value: i64, kind: Type) -> String {
        match (kind, value) {
            (Type::Word | Type::Row(_) | Type::Record(_), 0) => "none".to_owned(),
            (Type::Truth, 0 | 1) => (value == 1).to_string(),
            (Type::Chance, _) => percent(value),
            (Type::Fraction, _) => fraction::show(value),
            (Type::Word, _) => self.words[value as usize - 1].clone(),
            (Type::Row(_), _) => match &self.objects[value as usize].items {
                cells if cells[row::NAME] != 0 => self.show(cells[row::NAME], Type::Word),
                cells => format!("row {}", cells[row::NUMBER]),
            },
            _ => value.to_string(),
        }
    }
}

impl<const N: usize> Machine<'_, N> {
    /// The source text of the instruction at this address.
    pub(super) fn source(&self, at: usize) -> String {
        self.code.program.sources.quote(self.code.spans[at])
    }

    /// Formats a value of any type. `room` is how many more items may be shown before the rest become "…".
    pub fn show(&self, value: i64, id: TypeId, room: &mut usize) -> String {
        let (program, kind) = (&self.code.program, self.code.program.types.get(id));
        let mut several = |parts: &mut dyn Iterator<Item = (String, i64, TypeId)>| {
            let mut shown = Vec::new();
            for (name, value, id) in parts {
                let Some(left) = room.checked_sub(1) else {
                    return [shown, vec!["…".to_owned()]].concat().join(", ");
                };
                *room = left;
                shown.push(name + &self.show(value, id, room));
            }
            shown.join(", ")
        };
        match kind {
            Type::List(item) | Type::Deck(item) => {
                format!("[{}]", several(&mut self.heap.items(value).iter().map(|&it| (String::new(), it, item))))
            }
            Type::Record(record) if value != 0 => {
                let (record, values) = (&program.records[record], self.heap.items(value));
                let mut fields = record
                    .fields
                    .iter()
                    .zip(values)
                    .filter(|(field, _)| !field.name.is_generated())
                    .map(|(field, &it)| (format!("{} = ", field.name.text), it, field.type_id));
                format!("{}({})", record.name.text, several(&mut fields))
            }
            Type::Dice => self.dice_in_words(value),
            Type::Record(_) | Type::Row(_) | Type::Word | Type::Unknown | Type::Nothing => self.code.show(value, kind),
            Type::Number | Type::Truth | Type::Fraction | Type::Chance => self.code.show(value, kind),
        }
    }

    pub(super) fn dice_in_words(&self, dice: i64) -> String {
        self.terms_in_words(self.heap.items(dice).as_chunks().0)
    }

    pub(super) fn terms_in_words(&self, terms: &[[i64; TERM]]) -> String {
        let mut recipe = DiceSum::default();
        for &[count, sides, kept, style, times] in terms {
            match (count, sides) {
                (0, 0) => recipe.plus = recipe.plus.saturating_add(times),
                _ => recipe.terms.push(DiceTerm {
                    count,
                    sides,
                    kept,
                    style: self.code.styles[style as usize].clone(),
                    times,
                }),
            }
        }
        recipe.to_string()
    }

    /// Fills in the template with this number from the registers.
    pub(super) fn compose(&self, number: u32) -> String {
        let template = &self.code.templates[number as usize];
        let values = template
            .values
            .iter()
            .map(|&(register, id)| self.show(self.get(register), id, &mut 60))
            .chain([String::new()]);
        template.pieces.iter().zip(values).map(|(piece, value)| format!("{piece}{value}")).collect()
    }

    /// Describes a roll for a replay, as in "2d6: 3 5, in all 8".
    pub(super) fn roll_in_words(
        &self,
        at: usize,
        [count, sides, style]: [i64; 3],
        thrown: &[i64],
        kept: Option<&[i64]>,
        reading: Reading,
        value: i64,
    ) -> String {
        let list = |faces: &[i64], joint: &str| {
            text::shorten(&faces.iter().map(i64::to_string).collect::<Vec<_>>().join(joint), 200)
        };
        let style = crate::language::roll_style::RollStyle { keep: None, ..self.code.styles[style as usize].clone() };
        let dice = DiceSum { terms: vec![DiceTerm { count, sides, kept: 0, style, times: 1 }], plus: 0 }.to_string();
        let written = self.source(at);
        let is_evident = written.contains(&dice) || (count == 1 && written.contains(&dice[1..]));
        let is_one_of_several_terms = matches!(
            self.code.instructions[at],
            Instruction::RollStored { dice: sum, .. } if self.heap.items(self.get(sum)).len() > TERM
        );
        let what = if is_one_of_several_terms {
            // The source text of the whole sum is narrated after its terms.
            dice
        } else if is_evident {
            written
        } else {
            format!("{written} ({dice})")
        };
        let faces = match kept {
            _ if thrown.is_empty() => "no dice".to_owned(),
            Some(kept) => format!(
                "{}, keeping {}",
                list(thrown, " "),
                if kept.is_empty() { "none".into() } else { list(kept, " ") }
            ),
            None => list(thrown, " "),
        };
        match reading {
            Reading::Total if thrown.len() != 1 || kept.is_some() => format!("{what}: {faces}, in all {value}"),
            Reading::Hits => format!("{what}: {faces}, so {}", text::count(value, "hit")),
            Reading::Total | Reading::Pool | Reading::Unsorted => format!("{what}: {faces}"),
        }
    }

    /// If so, its registers hold billionths, which a message must not show as they are.
    fn is_about_fractions(&self, at: usize) -> bool {
        let program = &self.code.program;
        program.nodes().filter(|(_, node)| node.span() == self.code.spans[at]).any(|(_, node)| match node {
            Node::Statement(statement) => {
                statement.as_assignment().is_some_and(|(target, ..)| target.ty == Type::Fraction)
            }
            Node::Expr(expr) => expr.ty == Type::Fraction || expr.conversion.is_some(),
        })
    }

    /// Turns a trap at this address into an error message that points to the source.
    pub fn fault(&self, at: usize, trap: Trap) -> Error {
        let limit = |what: &str, limit: &str| Error::new(format!("{what} the limit of {limit}"));
        let error = match trap {
            Trap::Arithmetic(_, Arithmetic::Divide | Arithmetic::Remainder, 0) if self.is_about_fractions(at) => {
                Error::new("this divides by zero")
            }
            Trap::Arithmetic(..) if self.is_about_fractions(at) => Error::new(format!("this is past {FRACTION_LIMIT}")),
            Trap::Arithmetic(left, operator @ (Arithmetic::Divide | Arithmetic::Remainder), 0) => {
                Error::new(format!("{left} {operator} 0 divides by zero"))
            }
            Trap::Arithmetic(left, operator, right) => {
                Error::new(format!("{left} {operator} {right} overflows: it is too large a number"))
            }
            Trap::Position(position, 0) => Error::new(format!("there is no item {position}, as the list is empty")),
            Trap::Position(position @ ..=0, _) => {
                Error::new(format!("there is no item {position}")).help("lists count from 1")
            }
            Trap::Position(position, length) => {
                Error::new(format!("there is no item {position}, as the list has {length}"))
            }
            Trap::None => Error::new("this is `none`, which has no fields").help("ask `if it != none:` first"),
            Trap::Empty => Error::new("there is nothing to take, as it is empty").help("ask `if len(it) > 0:` first"),
            Trap::Constant => Error::new("this list is a table's or a parameter's, which cannot change in play")
                .help("change a `copy(…)` of it"),
            Trap::Negative(number) => Error::new(format!("this count is {number}, and cannot be negative")),
            Trap::Dice(count @ ..0, _) => {
                Error::new(format!("{count} dice cannot be rolled")).help("for none instead, write `(max(0, n))d6`")
            }
            Trap::Dice(_, sides @ ..=0) => Error::new(format!("a die cannot have {sides} sides")),
            Trap::Dice(count, sides) => {
                limit(&format!("{count} dice of {sides} sides pass"), "1,000 dice of 10,000 sides")
            }
            Trap::Endless => {
                Error::new("every face of this die calls for another throw, so it would be thrown for ever")
            }
            Trap::NoPool(dice) => Error::new(format!("{} is no pool", self.dice_in_words(dice)))
                .help("a pool is dice of one kind, with nothing added"),
            Trap::OutOf(out_of) => Error::new(format!("a chance cannot be out of {out_of}")),
            Trap::Weights(..=0) => Error::new("nothing can be picked, as every weight is 0"),
            Trap::Weights(total) => limit(&format!("the weights add up to {total}, past"), "2,147,483,647"),
            Trap::Message(template) => Error::new(self.compose(template)),
            Trap::Items => limit("this list grows past", "1,000 items"),
            Trap::Objects => limit("there are more lists, decks and records in reach than", "10,000"),
            Trap::Iterations(outermost) => {
                let error = limit("this trial goes past", "10,000,000 passes of loops").help(self.loop_help(outermost));
                return error.at(&self.code.program.sources.place(self.code.spans[outermost]));
            }
            Trap::Comparisons => limit("this trial compares lists within lists past", "100,000,000 items"),
            Trap::Calls => limit("this trial goes past", "100,000,000 calls"),
            Trap::Cancelled | Trap::Paused => Error::new("the trial was stopped here"),
            Trap::Tracked(value, scale) => limit(
                &format!("{} is past", scale.show(value)),
                &format!("{} for what is tracked", scale.limit_in_words()),
            ),
            Trap::Key(key, most) => limit(
                &format!("{key} is past"),
                &format!("±{} for what `track` groups by", crate::text::thousands(most as u64)),
            )
            .help("divide it, as in `by gold / 100`"),
        };
        error.at(&self.code.program.sources.place(self.code.spans[at]))
    }
}
