//! Compiles a game's cases, and keeps the latest modules for its threads and its other cases to share.
//!
//! A module rests on guesses about its lists, its loops and its slow paths. Each trial that outgrows one is noted, and
//! once such trials have cost a quarter of the time that compiling does, the module is compiled again with wider
//! guesses.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::sync::Cache;

use super::ir::Cause;
use super::passes::range::Range;
use super::{Compiled, Image, NotCompiled, Parameters, Tools, Unit, passes, wasm};
use crate::host::Module;
use crate::vm::bytecode::{Code, Member};
use crate::vm::interpreter::{CachedTable, Machine};
use crate::vm::profile::Profile;

/// The most bytecode instructions that are compiled. A larger game would take many seconds.
const MOST_INSTRUCTIONS: usize = 100_000;
const CACHED_MODULES: usize = 40;
/// Roughly how long it takes to hand over a trial, and to interpret an instruction, in nanoseconds.
const BAIL_OUT_TIME: u64 = 2000;
const STEP_TIME: u64 = 3;

/// A module, and what it expects of its memory.
pub(super) struct Build {
    pub module: Arc<dyn Module>,
    pub image: Image,
}

/// The latest build of some code.
pub(super) struct Entry {
    build: Result<Arc<Build>, String>,
    profile: Profile,
    /// The guesses that have proved wrong in this build, and in how many trials.
    outgrown: BTreeSet<Cause>,
    outgrown_trials: u64,
}

pub struct Compiler(Cache<Key, Arc<Mutex<Entry>>>);

impl Default for Compiler {
    fn default() -> Self {
        Self(Cache::new(CACHED_MODULES))
    }
}

impl Compiler {
    /// About how long the code takes to compile, in nanoseconds.
    pub fn estimated_time(code: &Code) -> u64 {
        8_000_000 + 50_000 * code.instructions.len() as u64
    }

    /// Makes an instance for one thread. If the module is not in the cache, it is compiled only if `may_compile`
    /// agrees.
    pub fn instantiate(
        &self,
        tools: Tools<'_>,
        unit: Unit<'_>,
        may_compile: impl Fn() -> bool,
    ) -> Result<Compiled, NotCompiled> {
        let profile = || may_compile().then(|| Machine::new(unit.code).sharing(tools.tables).profile());
        self.instantiate_by(tools, unit, profile)
    }

    /// As [`Self::instantiate`], but the guesses come from this profile.
    pub fn instantiate_by(
        &self,
        tools: Tools<'_>,
        unit: Unit<'_>,
        profile: impl Fn() -> Option<Profile>,
    ) -> Result<Compiled, NotCompiled> {
        if unit.code.instructions.len() > MOST_INSTRUCTIONS {
            return Err(NotCompiled::Failed(TOO_LONG.to_owned()));
        }
        let compile =
            || profile().map(|it| Arc::new(Mutex::new(Entry::new(tools, unit, it)))).ok_or(NotCompiled::NotWorthIt);
        let entry = self.0.get_or_insert_with(&Key::of(unit), compile)?;
        let build = entry.lock().unwrap_or_else(PoisonError::into_inner).build.clone();
        build.and_then(|build| Compiled::new(entry, build, unit)).map_err(NotCompiled::Failed)
    }
}

const TOO_LONG: &str = "they are too long";

impl Entry {
    fn new(tools: Tools<'_>, unit: Unit<'_>, profile: Profile) -> Self {
        let (module, mut image) = passes::optimise(unit, &profile, &mut |_, _| {});
        let wasm = wasm::write(&module, &mut image, tools.runtime.has_wide_arithmetic());
        let module = wasm.ok_or(TOO_LONG.to_owned()).and_then(|wasm| tools.runtime.compile(&wasm));
        Self {
            build: module.map(|module| Arc::new(Build { module, image })),
            profile,
            outgrown: BTreeSet::new(),
            outgrown_trials: 0,
        }
    }
}

impl Compiled {
    /// Brings the instance up to date after the interpreter has played a trial for it: notes a wrong guess, takes up a
    /// newer build, and copies in the tables of outcomes that the interpreter has made. Returns false if it cannot go
    /// on.
    pub fn catch_up(&mut self, tools: Tools<'_>, unit: Unit<'_>, tables: &[CachedTable]) -> bool {
        if let Some(guess) = self.take_outgrown() {
            let Ok(build) = self.guess_again(tools, unit, guess, 1) else { return false };
            if !Arc::ptr_eq(&build, &self.build) {
                let Ok(newer) = Self::new(Arc::clone(&self.entry), build, unit) else { return false };
                *self = newer;
            }
        }
        self.copy_tables(tables)
    }

    /// Counts so many trials that have outgrown a guess, and returns the build to use from now on.
    fn guess_again(&self, tools: Tools<'_>, unit: Unit<'_>, guess: Cause, trials: u64) -> Result<Arc<Build>, String> {
        let mut entry = self.entry.lock().unwrap_or_else(PoisonError::into_inner);
        if entry.build.as_ref().is_ok_and(|latest| Arc::ptr_eq(latest, &self.build)) {
            entry.outgrown.insert(guess);
            entry.outgrown_trials += trials;
            let trial_time = BAIL_OUT_TIME + STEP_TIME * entry.profile.steps / entry.profile.trials.max(1);
            if entry.outgrown_trials * trial_time > Compiler::estimated_time(unit.code) / 4 {
                let mut profile = entry.profile.clone();
                for guess in &entry.outgrown {
                    match *guess {
                        Cause::Length(class) => self.build.image.class(class).record_outgrown(&mut profile, true),
                        Cause::Item(class) => self.build.image.class(class).record_outgrown(&mut profile, false),
                        Cause::SlowPath(at) => profile.counts[at as usize].has_been_missed = true,
                        Cause::Other => {}
                    }
                }
                *entry = Entry::new(tools, unit, profile);
            }
        }
        entry.build.clone()
    }

    /// Compiles again at once, with all the guesses widened that trials have outgrown.
    #[cfg(test)]
    pub fn widen(&mut self, tools: Tools<'_>, unit: Unit<'_>) {
        let guess = self.take_outgrown().unwrap_or(Cause::Other);
        *self =
            Self::new(Arc::clone(&self.entry), self.guess_again(tools, unit, guess, 1 << 30).unwrap(), unit).unwrap();
    }

    /// Whether that is why the latest trial bailed out.
    #[cfg(test)]
    pub fn has_outgrown_a_guess(&self) -> bool {
        self.memory.word(super::memory::Word::Outgrown.address()) != 0
    }
}

/// All that a module depends on, as bytes. It is written through [`Hasher`], but nothing is lost, so two keys never
/// collide.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Key(Vec<u8>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Key {
    fn of(Unit { code, plan, figures, parameters }: Unit<'_>) -> Self {
        let mut key = Self::default();
        let assumed = |number: i64, is_a_list: bool| {
            let is_loaded = parameters == Parameters::Loaded && !is_a_list;
            let Range { lowest, highest } = Range::of_a_loaded(number);
            if is_loaded { (lowest, highest) } else { (number.into(), number.into()) }
        };
        (plan, figures, parameters, &code.instructions, &code.constants, &code.constant_lists, &code.scratch)
            .hash(&mut key);
        (&code.objects[code.rows + 1..], code.styles.as_slice(), code.has_none, &code.slow_paths).hash(&mut key);
        code.parameters
            .iter()
            .for_each(|(register, value)| assumed(*value, code.constant_lists.contains(register)).hash(&mut key));
        for (table, rows) in code.tables.iter().enumerate() {
            let rows = code.objects[*rows as usize].items.iter().map(|row| &code.objects[*row as usize].items);
            let cells = rows.flat_map(|cells| cells.iter().enumerate());
            cells
                .for_each(|(offset, &cell)| assumed(cell, code.holds_lists(Member::new(table, offset))).hash(&mut key));
        }
        code.tabulations.iter().for_each(|it| (&it.inputs, &it.outputs).hash(&mut key));
        code.routines.iter().for_each(|it| (&it.arguments, it.has_a_result).hash(&mut key));
        code.questions.iter().for_each(|it| (it.legal, it.chosen, it.are_distinct).hash(&mut key));
        key
    }
}
