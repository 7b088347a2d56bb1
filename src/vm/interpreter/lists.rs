//! Interprets each [`ListOperation`]: searching, picking from, drawing from and changing a list or a deck.

use super::messages::Trap;
use super::rolls::uniform_below;
use super::{Context, Machine};
use crate::dice::Dice;
use crate::language::limits::ITEMS;
use crate::language::operators::Arithmetic;
use crate::vm::bytecode::{ListOperation, Register, Shape, TERM, row};

impl<const N: usize> Machine<'_, N> {
    /// Runs one list operation, and puts its result, if it has one, in the register `to`.
    #[inline(never)]
    pub(super) fn on_list<D: Dice, A: Dice, W>(
        &mut self,
        at: usize,
        operation: ListOperation,
        [to, list, other]: [Register; 3],
        context: &mut Context<'_, D, A, W>,
    ) -> Result<(), Trap> {
        use ListOperation::*;
        let (list, other, heap) = (self.get(list), self.get(other), &self.heap);
        let (items, shape) = (heap.items(list), heap.shape(list));
        let position_of = |item: i64| items.iter().position(|known| heap.are_equal(shape, *known, item));
        let cell = |row: &i64, index: usize| heap.items(*row).get(index).copied().unwrap_or(0);
        let value = match operation {
            Pick | PickByWeight | Draw | Pop if items.is_empty() => return Err(Trap::Empty),
            IndexOf => position_of(other).map_or(0, |index| index as i64 + 1),
            Same => (list == other || heap.have_equal_contents(list, other)).into(),
            Pick => items[context.dice.pick(items.len())],
            PickByWeight => {
                let total = items.iter().fold(0i64, |total, row| total.saturating_add(cell(row, other as usize)));
                let mut left = uniform_below(total, context.dice).ok_or(Trap::Weights(total))?;
                *items.iter().find(|row| (left -= cell(row, other as usize), left < 0).1).unwrap_or(&items[0])
            }
            At => *items
                .iter()
                .find(|row| **row != 0 && (cell(row, row::LOWEST)..=cell(row, row::HIGHEST)).contains(&other))
                .unwrap_or(&0),
            Named => *items.iter().find(|row| other != 0 && cell(row, row::NAME) == other).unwrap_or(&0),
            Nearest => *items.iter().min_by_key(|option| (option.abs_diff(other), **option)).unwrap_or(&0),
            Preferred => items[position_of(other).unwrap_or(0)],
            AnyDistinct => {
                let mut distinct = (0..items.len()).filter(|&index| position_of(items[index]) == Some(index));
                let which = context.agent_dice.pick(distinct.clone().count());
                items[distinct.nth(which).unwrap_or(0)]
            }
            AnyOption => items[context.agent_dice.pick(items.len())],
            Copy => self.deep_copy(at, list)?,
            Draw => {
                let index = context.dice.pick(items.len());
                self.heap.items_mut(list)?.remove(index)
            }
            Pop => self.heap.items_mut(list)?.pop().unwrap_or(0),
            Remove => self.heap.items_mut(list)?.remove(other as usize - 1),
            Add | Insert | Clear | Extend | Deal | DealIfWhole | AddDice | Repeat | Sort | Reverse | Truncate => {
                return self.change_list(operation, list, other, self.get(to));
            }
        };
        self.set(to, value);
        self.heap.check_comparisons()
    }

    /// Runs an operation that changes the list and has no result. A deck is sorted again afterwards.
    fn change_list(&mut self, operation: ListOperation, list: i64, other: i64, third: i64) -> Result<(), Trap> {
        use ListOperation::*;
        let (length, heap) = (self.heap.items(list).len(), &mut self.heap);
        heap.items_mut(list)?;
        match operation {
            Add => heap.push(list, other)?,
            Insert if !(1..=length as i64 + 1).contains(&third) => return Err(Trap::Position(third, length)),
            Insert => {
                heap.push(list, other)?;
                heap.items_mut(list)?[third as usize - 1..].rotate_right(1);
            }
            Extend | Deal | DealIfWhole | AddDice => {
                let deals = operation == Deal || (operation == DealIfWhole && heap.is_constant(other));
                for index in 0..heap.items(other).len() {
                    let item = heap.items(other)[index];
                    let copies = if deals && item != 0 { heap.items(item)[third as usize] } else { 1 };
                    let factor = if operation == AddDice && index % TERM == TERM - 1 { third } else { 1 };
                    let item = item.checked_mul(factor).ok_or(Trap::Arithmetic(item, Arithmetic::Multiply, factor))?;
                    (0..copies).try_for_each(|_| heap.push(list, item))?;
                }
            }
            Repeat | Truncate if other < 0 => return Err(Trap::Negative(other)),
            Repeat if other.saturating_mul(length as i64) > ITEMS as i64 => return Err(Trap::Items),
            Repeat if other == 0 || length == 0 => heap.items_mut(list)?.clear(),
            Repeat => {
                (1..other).try_for_each(|_| heap.items_mut(list).map(|items| items.extend_from_within(..length)))?
            }
            Truncate => heap.items_mut(list)?.truncate(other.min(length as i64) as usize),
            Sort => heap.items_mut(list)?.sort_unstable(),
            Reverse => heap.items_mut(list)?.reverse(),
            Clear => heap.items_mut(list)?.clear(),
            Remove | Pop | IndexOf | Same | Copy | Draw | Pick | PickByWeight | At | Named | Nearest | Preferred
            | AnyDistinct | AnyOption => unreachable!("these have a result"),
        }
        if heap.shape(list) == Shape::Sorted {
            heap.items_mut(list)?.sort_unstable();
        }
        Ok(())
    }
}
