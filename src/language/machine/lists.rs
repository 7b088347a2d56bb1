//! What can be done with a list or a deck.

use super::rolls::below;
use super::words::Trap;
use super::{Machine, Table};
use crate::dice::Dice;
use crate::language::code::{ListOperation, Register, Shape, TERM, row};
use crate::language::limits::ITEMS;
use crate::language::tree::Arithmetic;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn on_list<D: Dice, A: Dice, W>(
        &mut self,
        at: usize,
        operation: ListOperation,
        [to, list, other]: [Register; 3],
        table: &mut Table<'_, D, A, W>,
    ) -> Result<(), Trap> {
        use ListOperation::*;
        let (list, other, store) = (self.get(list), self.get(other), &self.store);
        let (items, shape) = (store.items(list), store.shape(list));
        let position_of = |item: i64| items.iter().position(|known| store.are_equal(shape, *known, item));
        let cell = |row: &i64, place: usize| store.items(*row).get(place).copied().unwrap_or(0);
        let value = match operation {
            Pick | PickByWeight | Draw | Pop if items.is_empty() => return Err(Trap::Empty),
            IndexOf => position_of(other).map_or(0, |place| place as i64 + 1),
            Same => (list == other || store.have_equal_contents(list, other)).into(),
            Pick => items[table.dice.pick(items.len())],
            PickByWeight => {
                let total = items.iter().fold(0i64, |total, row| total.saturating_add(cell(row, other as usize)));
                let mut left = below(total, table.dice).ok_or(Trap::Weights(total))?;
                *items.iter().find(|row| (left -= cell(row, other as usize), left < 0).1).unwrap_or(&items[0])
            }
            At => *items
                .iter()
                .find(|row| **row != 0 && (cell(row, row::LOWEST)..=cell(row, row::HIGHEST)).contains(&other))
                .unwrap_or(&0),
            Named => *items.iter().find(|row| other != 0 && cell(row, row::NAME) == other).unwrap_or(&0),
            Nearest => *items.iter().min_by_key(|option| (option.abs_diff(other), **option)).unwrap_or(&0),
            Wished => items[position_of(other).unwrap_or(0)],
            AnyDistinct => {
                let mut distinct = (0..items.len()).filter(|&place| position_of(items[place]) == Some(place));
                let which = table.agent_dice.pick(distinct.clone().count());
                items[distinct.nth(which).unwrap_or(0)]
            }
            AnyOption => items[table.agent_dice.pick(items.len())],
            Copy => self.copy(at, list)?,
            Draw => {
                let place = table.dice.pick(items.len());
                self.store.items_mut(list)?.remove(place)
            }
            Pop => self.store.items_mut(list)?.pop().unwrap_or(0),
            Remove => {
                let place = position_of(other).ok_or(Trap::Empty)?;
                self.store.items_mut(list)?.remove(place)
            }
            _ => return self.change_list(operation, list, other, self.get(to)),
        };
        self.set(to, value);
        self.store.check_comparisons()
    }

    fn change_list(&mut self, operation: ListOperation, list: i64, other: i64, third: i64) -> Result<(), Trap> {
        use ListOperation::*;
        let (length, store) = (self.store.items(list).len(), &mut self.store);
        store.items_mut(list)?;
        match operation {
            Add => store.push(list, other)?,
            Insert if !(1..=length as i64 + 1).contains(&third) => return Err(Trap::Position(third, length)),
            Insert => {
                store.push(list, other)?;
                store.items_mut(list)?[third as usize - 1..].rotate_right(1);
            }
            Extend | Deal | DealIfWhole | AddDice => {
                let deals = operation == Deal || (operation == DealIfWhole && store.is_fixed(other));
                for place in 0..store.items(other).len() {
                    let item = store.items(other)[place];
                    let copies = if deals && item != 0 { store.items(item)[third as usize] } else { 1 };
                    let factor = if operation == AddDice && place % TERM == TERM - 1 { third } else { 1 };
                    let item = item.checked_mul(factor).ok_or(Trap::Arithmetic(item, Arithmetic::Multiply, factor))?;
                    (0..copies).try_for_each(|_| store.push(list, item))?;
                }
            }
            Repeat | Truncate if other < 0 => return Err(Trap::Negative(other)),
            Repeat if other.saturating_mul(length as i64) > ITEMS as i64 => return Err(Trap::Items),
            Repeat if other == 0 || length == 0 => store.items_mut(list)?.clear(),
            Repeat => {
                (1..other).try_for_each(|_| store.items_mut(list).map(|items| items.extend_from_within(..length)))?
            }
            Truncate => store.items_mut(list)?.truncate(other.min(length as i64) as usize),
            Sort => store.items_mut(list)?.sort_unstable(),
            Reverse => store.items_mut(list)?.reverse(),
            _ => store.items_mut(list)?.clear(),
        }
        if store.shape(list) == Shape::Sorted {
            store.items_mut(list)?.sort_unstable();
        }
        Ok(())
    }
}
