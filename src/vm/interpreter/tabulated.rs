//! Taking a shortcut, making its tables, and finding dice that fit a draw for a replay to tell.

use std::sync::Arc;

use super::messages::Trap;
use super::{Context, Halt, Machine, Observer};
use crate::dice::{Dice, OddsTable, Seed, enumerate_within};
use crate::vm::odds::table_for;
use crate::vm::tabulation::{Answer, Outputs, TableKey};

/// The most ways in which a stretch's dice may fall, and the most passes of loops in each.
const WAYS: usize = 3000;
const PASSES: u64 = 200;
/// A machine forgets its tables when they take more bytes than this.
const ROOM: usize = 16 << 20;

/// The table, or the lack of one, for a shortcut and the place of its inputs.
pub struct CachedTable {
    pub tabulation: usize,
    pub index: usize,
    pub table: Answer,
}

#[derive(Default)]
pub struct Directory {
    /// In the order in which they were first needed.
    pub found: Vec<CachedTable>,
    /// By shortcut and place, a position among those from 1.
    positions: Vec<Vec<u32>>,
    bytes: usize,
}

impl<const N: usize> Machine<'_, N> {
    /// Returns whether it could be taken.
    #[inline(always)]
    pub(super) fn take_shortcut<D: Dice, A: Dice, W: Observer>(
        &mut self,
        at: usize,
        number: usize,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<bool, Halt> {
        let tabulation = &self.code.tabulations[number];
        let Some(position) = self.find_table(at, number, table.observer)? else { return Ok(false) };
        let Some(odds) = &self.directory.found[position].table else { return Ok(false) };
        let row = odds.values(table.dice.row_of(odds));
        if table.observer.is_listening() {
            return self.tell_as_written(at, number, row.to_vec(), table).map(|()| true);
        }
        match &tabulation.outputs {
            Outputs::Values(outputs) => {
                outputs.iter().zip(row).for_each(|(output, value)| self.registers[usize::from(*output)] = *value);
            }
            Outputs::Faces(list) => self.heap.fill(self.registers[usize::from(*list)], row),
        }
        Ok(true)
    }

    /// Its position in the directory, unless its inputs are out of bounds.
    #[inline(always)]
    pub(super) fn find_table(
        &mut self,
        at: usize,
        number: usize,
        observer: &impl Observer,
    ) -> Result<Option<usize>, Halt> {
        let Some(place) = self.code.tabulations[number].place(|input| self.get(input)) else { return Ok(None) };
        match self.directory.positions.get(number).and_then(|places| places.get(place)) {
            Some(&position @ 1..) => Ok(Some(position as usize - 1)),
            _ if observer.is_cancelled() => Err((at, Trap::Cancelled)),
            _ => Ok(Some(self.look_up(at, number, place) - 1)),
        }
    }

    #[cold]
    fn look_up(&mut self, at: usize, number: usize, place: usize) -> usize {
        let (tabulation, make) = (&self.code.tabulations[number], || self.make_table(at, number).map(Arc::new));
        let table = self.shared.map_or_else(make, |shared| shared.get((Arc::clone(&tabulation.key), place), make));
        if self.directory.bytes > ROOM {
            self.directory = Directory::default();
        }
        let Directory { found, positions, bytes } = &mut self.directory;
        *bytes += size_of::<CachedTable>() + table.as_ref().map_or(0, |table| table.bytes());
        found.push(CachedTable { tabulation: number, index: place, table });
        positions.resize(self.code.tabulations.len(), Vec::new());
        positions[number].resize(tabulation.places(), 0);
        positions[number][place] = found.len() as u32;
        found.len()
    }

    fn inputs(&self, number: usize) -> Vec<i64> {
        self.code.tabulations[number].inputs.iter().map(|&input| self.get(input)).collect()
    }

    fn make_table(&self, at: usize, number: usize) -> Option<OddsTable> {
        let inputs = self.inputs(number);
        if let TableKey::Roll { style, reading, numbers } = &*self.code.tabulations[number].key {
            let mut inputs = inputs.into_iter();
            return table_for(style, *reading, numbers.map(|known| known.or_else(|| inputs.next()).unwrap_or(0)));
        }
        let mut machine = Machine { shared: self.shared, ..Machine::new(self.code).with_most_passes(PASSES) };
        let odds = enumerate_within(WAYS, |dice| {
            machine.reset();
            machine.go_the_long_way(at, number, &inputs, dice, &mut ()).ok()
        });
        OddsTable::new(odds?.into_iter().collect())
    }

    /// Plays what a shortcut stands for, and returns the row that it comes to.
    fn go_the_long_way(
        &mut self,
        at: usize,
        number: usize,
        inputs: &[i64],
        dice: &mut impl Dice,
        observer: &mut impl Observer,
    ) -> Result<Vec<i64>, Halt> {
        let tabulation = &self.code.tabulations[number];
        tabulation.inputs.iter().zip(inputs).for_each(|(&input, &value)| self.set(input, value));
        if let Outputs::Faces(list) = tabulation.outputs {
            self.heap.empty(self.get(list));
        }
        let agent_dice = Seed::new(0).trial(0).agent_dice(0);
        self.run(at + 1, Some(number as u32), &mut Context { dice, agent_dice, observer })?;
        Ok(match &tabulation.outputs {
            Outputs::Values(outputs) => outputs.iter().map(|&output| self.get(output)).collect(),
            Outputs::Faces(list) => {
                let mut faces = self.heap.items(self.get(*list)).to_vec();
                faces.sort_unstable_by(|a, b| b.cmp(a));
                faces
            }
        })
    }

    /// Rolls spare dice until they come to the row that was drawn, and tells those. On average that takes as many
    /// tries as the table has rows.
    #[cold]
    fn tell_as_written<D, A, W: Observer>(
        &mut self,
        at: usize,
        number: usize,
        row: Vec<i64>,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<(), Halt> {
        let (inputs, work) = (self.inputs(number), (self.passes, self.calls));
        let mut dice = Seed::new(self.spare_dice.bits()).trial(0).scene(0);
        loop {
            let mut same_dice = dice.clone();
            (self.passes, self.calls) = (0, 0);
            if self.go_the_long_way(at, number, &inputs, &mut dice, &mut ())? == row {
                self.go_the_long_way(at, number, &inputs, &mut same_dice, table.observer)?;
                (self.passes, self.calls) = work;
                return Ok(());
            }
        }
    }
}
