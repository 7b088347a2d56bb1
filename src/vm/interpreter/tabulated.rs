//! Runs [tabulations](crate::vm::tabulation): draws an outcome from a table, and builds each table on first use. A
//! region's table comes from enumerating every way that its dice can fall.
//!
//! A replay must show dice where the trial drew from a table, so it finds dice that match the draw by rejection
//! sampling.

use std::sync::Arc;

use super::messages::Trap;
use super::{Context, Halt, Machine, Observer};
use crate::dice::{Dice, OddsTable, Seed, enumerate_within};
use crate::vm::odds::table_for;
use crate::vm::tabulation::{MaybeTable, Outputs, TableKey};

/// A region gets no table if its dice can fall in more ways than this.
const MOST_PATHS: usize = 3000;
/// A region gets no table if one run of it takes more loop iterations than this.
const MOST_ITERATIONS: u64 = 200;
/// A machine clears its cache when the tables take more bytes than this.
const MOST_BYTES: usize = 16 << 20;

/// The table, or the lack of one, for one tabulation and one combination of its inputs.
pub struct CachedTable {
    pub tabulation: usize,
    pub index: usize,
    pub table: MaybeTable,
}

/// One machine's own cache of tables, in front of the cache that threads share.
#[derive(Default)]
pub struct LocalCache {
    /// The tables, in the order in which they were first needed.
    pub tables: Vec<CachedTable>,
    /// For each tabulation and table index, the table's position in `tables` from 1, or 0 if it has not been needed
    /// yet.
    positions: Vec<Vec<u32>>,
    bytes: usize,
}

impl<const N: usize> Machine<'_, N> {
    /// Draws a row from the tabulation's table, and writes it to the outputs. Returns false if there is no table for
    /// the current inputs, in which case the caller must run the region.
    #[inline(always)]
    pub(super) fn draw_from_table<D: Dice, A: Dice, W: Observer>(
        &mut self,
        at: usize,
        number: usize,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<bool, Halt> {
        let tabulation = &self.code.tabulations[number];
        let Some(position) = self.find_table(at, number, context.observer)? else { return Ok(false) };
        let Some(odds) = &self.local_cache.tables[position].table else { return Ok(false) };
        let row = odds.values(context.dice.row_of(odds));
        if context.observer.is_listening() {
            return self.narrate_draw(at, number, row.to_vec(), context).map(|()| true);
        }
        match &tabulation.outputs {
            Outputs::Values(outputs) => {
                outputs.iter().zip(row).for_each(|(output, value)| self.registers[usize::from(*output)] = *value);
            }
            Outputs::Faces(list) => self.heap.fill(self.registers[usize::from(*list)], row),
        }
        Ok(true)
    }

    /// The index in the directory of the entry for the tabulation's current inputs, which is added if it is missing.
    /// `None` if an input is out of range.
    #[inline(always)]
    pub(super) fn find_table(
        &mut self,
        at: usize,
        number: usize,
        observer: &impl Observer,
    ) -> Result<Option<usize>, Halt> {
        let Some(index) = self.code.tabulations[number].table_index(|input| self.get(input)) else { return Ok(None) };
        match self.local_cache.positions.get(number).and_then(|positions| positions.get(index)) {
            Some(&position @ 1..) => Ok(Some(position as usize - 1)),
            _ if observer.is_cancelled() => Err((at, Trap::Cancelled)),
            _ => Ok(Some(self.load_table(at, number, index) - 1)),
        }
    }

    /// Fetches a table from the shared cache or builds it, and adds it to the directory. Returns its position from 1.
    #[cold]
    fn load_table(&mut self, at: usize, number: usize, index: usize) -> usize {
        let (tabulation, make) = (&self.code.tabulations[number], || self.make_table(at, number).map(Arc::new));
        let table = self.shared.map_or_else(make, |shared| shared.get((Arc::clone(&tabulation.key), index), make));
        if self.local_cache.bytes > MOST_BYTES {
            self.local_cache = LocalCache::default();
        }
        let LocalCache { tables, positions, bytes } = &mut self.local_cache;
        *bytes += size_of::<CachedTable>() + table.as_ref().map_or(0, |table| table.bytes());
        tables.push(CachedTable { tabulation: number, index, table });
        positions.resize(self.code.tabulations.len(), Vec::new());
        positions[number].resize(tabulation.table_count(), 0);
        positions[number][index] = tables.len() as u32;
        tables.len()
    }

    fn inputs(&self, number: usize) -> Vec<i64> {
        self.code.tabulations[number].inputs.iter().map(|&input| self.get(input)).collect()
    }

    /// Builds the table for the current inputs: a roll's from its exact distribution, and a region's by enumeration.
    fn make_table(&self, at: usize, number: usize) -> Option<OddsTable> {
        let inputs = self.inputs(number);
        if let TableKey::Roll { style, reading, numbers } = &*self.code.tabulations[number].key {
            let mut inputs = inputs.into_iter();
            return table_for(style, *reading, numbers.map(|known| known.or_else(|| inputs.next()).unwrap_or(0)));
        }
        let mut machine =
            Machine { shared: self.shared, ..Machine::new(self.code).with_iteration_limit(MOST_ITERATIONS) };
        let odds = enumerate_within(MOST_PATHS, |dice| {
            machine.reset();
            machine.run_region(at, number, &inputs, dice, &mut ()).ok()
        });
        OddsTable::new(odds?.into_iter().collect())
    }

    /// Runs a tabulation's region die by die with these inputs, and returns its outputs as a row of the table.
    fn run_region(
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
            self.heap.clear_list(self.get(list));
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

    /// Narrates a row that was drawn from a table, by rejection sampling: runs the region on a separate random stream until it
    /// gives that row, then runs it again with the same dice for the observer. On average that takes as many tries as
    /// the table has rows.
    #[cold]
    fn narrate_draw<D, A, W: Observer>(
        &mut self,
        at: usize,
        number: usize,
        row: Vec<i64>,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<(), Halt> {
        let (inputs, work) = (self.inputs(number), (self.iterations, self.calls));
        let mut dice = Seed::new(self.spare_dice.bits()).trial(0).scene(0);
        loop {
            let mut same_dice = dice.clone();
            (self.iterations, self.calls) = (0, 0);
            if self.run_region(at, number, &inputs, &mut dice, &mut ())? == row {
                self.run_region(at, number, &inputs, &mut same_dice, context.observer)?;
                (self.iterations, self.calls) = work;
                return Ok(());
            }
        }
    }
}
