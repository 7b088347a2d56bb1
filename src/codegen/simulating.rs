//! The host's side of resumable code: a compiled game as a [`Simulator`].
//!
//! An agent sees a list or a record as a *handle*: its address, with the [tag](super::Image::tag) of its type in the
//! high half. A row, and a list in one of its cells, is the index of a constant object, as in the interpreter.

use std::sync::Arc;

use strum::EnumCount;

use super::Image;
use super::instance::Compiled;
use super::ir::Type;
use super::memory::{FEATURE, PAUSED, PEEK, WORD, Word};
use super::passes::fuel;
use crate::dice::Streams;
use crate::language::limits::ITEMS;
use crate::vm::bytecode::{Address, Code, Object, Register};
use crate::vm::event::{Event, EventKey, Notice};
use crate::vm::liveness::Liveness;
use crate::vm::observation::{Observation, Plan};
use crate::vm::simulator::{BailedOut, Decision, Simulator, Status};

const ADDRESS: i64 = 0xffff_ffff;
/// So many options come back with each step, before their number is known. Any more are read afterwards.
const FIRST_OPTIONS: usize = 8;

pub struct Resumable {
    pub compiled: Compiled,
    plan: Arc<Plan>,
    constants: Vec<Object>,
    /// A trial bails out before it has made this many loop iterations.
    iterations: u64,
    /// The host's copy of the run-time system's words, as the latest step left them.
    words: [i64; Word::COUNT],
    /// Has room for the most that a choice can have. [`Word::OptionCount`] says how many are in use.
    options: Vec<i64>,
    has_rolled: bool,
    /// The bytes of the state, the options and the objects, as [`Simulator::save`] found them.
    checkpoint: [Vec<u8>; 3],
}

impl Resumable {
    /// `plan` is the one that the code was compiled with.
    pub fn new(compiled: Compiled, code: &Code, plan: Arc<Plan>, iterations: u64) -> Self {
        let (constants, options, checkpoint) = (code.objects.clone(), vec![0; ITEMS], Default::default());
        Self { compiled, plan, constants, iterations, words: [0; Word::COUNT], options, has_rolled: false, checkpoint }
    }

    /// The events of the latest trial.
    pub fn events(&mut self) -> &[Event] {
        self.compiled.events(self.word(Word::LogEnd))
    }

    fn image(&self) -> &Image {
        &self.compiled.build.image
    }

    fn word(&self, word: Word) -> i64 {
        self.words[word as usize]
    }

    fn step(&mut self, command: i64) -> Result<Status, BailedOut> {
        let (dice, options) = (Word::DICE.map(|it| self.word(it)), self.image().map.options);
        if !self.compiled.memory.call(command, &mut self.words, (options, &mut self.options[..FIRST_OPTIONS])) {
            return Err(BailedOut);
        }
        self.has_rolled = Word::DICE.map(|it| self.word(it)) != dice;
        if self.word(Word::Ending) != PAUSED {
            return Ok(Status::Ended((self.word(Word::Ending) as usize).checked_sub(1)));
        }
        if self.options().len() > FIRST_OPTIONS {
            self.read_options();
        }
        Ok(Status::Choosing)
    }

    fn read_options(&mut self) {
        let (start, count) = (self.image().map.options, self.options().len());
        self.compiled.memory.read_words(start, &mut self.options[..count]);
    }

    fn handle(&self, value: i64, kind: Type) -> i64 {
        if value == 0 { 0 } else { value | self.image().tag(kind) << 32 }
    }

    /// The addresses of the parts of a checkpoint.
    fn saved_areas(&self) -> [i64; 3] {
        [self.image().map.state.start, self.image().map.options, self.image().saved]
    }
}

impl Decision for Resumable {
    fn question(&self) -> usize {
        self.word(Word::Question) as usize
    }

    fn options(&self) -> &[i64] {
        &self.options[..self.word(Word::OptionCount) as usize]
    }

    fn default_option(&self) -> usize {
        self.word(Word::DefaultOption) as usize
    }

    fn call_stack(&self, stack: &mut Vec<Address>) {
        let mut frames = smallvec::SmallVec::<[i64; 64]>::from_elem(0, self.image().map.suspending.len());
        self.compiled.memory.read_words(self.image().map.frames, &mut frames);
        // A routine comes after all that it calls.
        stack.extend(frames.iter().rev().filter_map(|frame| (*frame as Address).checked_sub(1)));
    }

    fn register(&self, register: Register) -> i64 {
        let value = self.compiled.memory.word(self.image().map.register(register));
        self.image().globals.get(usize::from(register)).map_or(value, |&kind| self.handle(value, kind))
    }

    fn length(&self, object: i64) -> usize {
        let word_at = |offset| self.compiled.memory.word((object & ADDRESS) + offset);
        match self.image().type_with_tag(object >> 32) {
            Type::Number => self.constants[object as usize].items.len(),
            Type::Record(record) => self.image().fields[usize::from(record)].len(),
            Type::List(class) => self.image().class(class).layout.length(word_at),
        }
    }

    fn item(&self, object: i64, index: usize) -> Option<i64> {
        let word_at = |offset| self.compiled.memory.word((object & ADDRESS) + offset);
        (index < self.length(object)).then(|| match self.image().type_with_tag(object >> 32) {
            Type::Number => self.constants[object as usize].items[index],
            Type::Record(record) => {
                self.handle(word_at(WORD * index as i64), self.image().fields[usize::from(record)][index])
            }
            Type::List(class) => {
                let class = self.image().class(class);
                self.handle(class.layout.item(word_at, index as i64), class.lists.item)
            }
        })
    }

    fn observe(&mut self, observation: &mut Observation) {
        self.plan.size(observation, self.question(), self.options().len());
        let of_the_state = self.image().map.observation;
        let of_options = of_the_state + FEATURE * self.plan.width as i64;
        self.compiled.memory.observe([(of_the_state, &mut observation.state), (of_options, &mut observation.options)]);
    }

    fn save_position(&mut self, _: &Liveness, _: &mut Vec<u8>) -> bool {
        false
    }
}

impl Simulator for Resumable {
    fn begin(&mut self, streams: Streams) -> Result<Status, BailedOut> {
        let ([low, high], map) = (streams.state(false).map(|it| it as i64), &self.compiled.build.image.map);
        self.words = [0; Word::COUNT];
        for (word, value) in [
            (Word::DiceLow, low),
            (Word::DiceHigh, high),
            (Word::Scene, low ^ high),
            (Word::Fuel, fuel::for_iterations(self.iterations)),
            (Word::ArenaStart, map.top),
            (Word::NextObject, map.top),
            (Word::LogEnd, map.log.start),
        ] {
            self.words[word as usize] = value;
        }
        let state = &mut self.checkpoint[0];
        state.clear();
        state.extend_from_slice(bytemuck::cast_slice(&self.words.map(i64::to_le)));
        state.resize((map.state.end - map.state.start) as usize, 0);
        self.compiled.memory.write(map.state.start, state);
        self.step(0)
    }

    fn answer(&mut self, option: usize) -> Result<Status, BailedOut> {
        self.step(option as i64)
    }

    fn peek(&mut self, option: usize) -> Result<Status, BailedOut> {
        self.step(PEEK + option as i64)
    }

    fn observe_state(&mut self, observation: &mut Observation) {
        self.observe(observation);
    }

    fn has_rolled(&self) -> bool {
        self.has_rolled
    }

    fn save(&mut self) {
        let starts = self.saved_areas();
        let ends = [
            self.image().map.state.end,
            starts[1] + WORD * self.word(Word::OptionCount),
            self.word(Word::NextObject) & ADDRESS,
        ];
        for ((bytes, start), end) in self.checkpoint.iter_mut().zip(starts).zip(ends) {
            bytes.resize((end - start) as usize, 0);
            self.compiled.memory.instance.read(start as usize, bytes);
        }
    }

    fn restore(&mut self) {
        self.saved_areas()
            .into_iter()
            .zip(&self.checkpoint)
            .for_each(|(start, bytes)| self.compiled.memory.write(start, bytes));
        self.compiled.memory.read_words(self.saved_areas()[0], &mut self.words);
        self.read_options();
    }

    fn probes(&mut self, each: &mut dyn FnMut(usize, i64)) {
        for &[key, value] in self.events() {
            if let Some((Notice::Probe, probe)) = EventKey(key).notice() {
                each(probe, value);
            }
        }
    }
}
