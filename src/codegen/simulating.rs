//! The host's side of [`resumable`](super::resumable) code: a compiled game as a [`Simulator`].

use std::sync::Arc;

use super::instance::Compiled;
use super::layout::{FEATURE, WORD, header, slot, state};
use super::resumable::{Command, PAUSED, PEEK};
use crate::dice::Streams;
use crate::vm::bytecode::{Address, Register};
use crate::vm::interpreter::Observer;
use crate::vm::liveness::Liveness;
use crate::vm::observation::{Observation, Plan};
use crate::vm::simulator::{BailedOut, Decision, Simulator, Status};

/// The first words of the state in memory, which the host copies after each step.
type Summary = [i64; (state::RESUME_POINTS / WORD) as usize];

pub struct Resumable {
    pub compiled: Compiled,
    plan: Arc<Plan>,
    /// A trial bails out before it has made this many loop iterations.
    fuel: u64,
    summary: Summary,
    options: Vec<i64>,
    has_rolled: bool,
}

struct ProbeObserver<'a>(&'a mut dyn FnMut(usize, i64));

impl Observer for ProbeObserver<'_> {
    fn mark(&mut self, probe: usize, value: i64) {
        self.0(probe, value);
    }
}

impl Resumable {
    /// `plan` is the one that the code was compiled with.
    pub fn new(compiled: Compiled, plan: Arc<Plan>, fuel: u64) -> Self {
        Self { compiled, plan, fuel, summary: Summary::default(), options: Vec::new(), has_rolled: false }
    }

    /// Passes the events of the latest trial to the observer.
    pub fn report(&mut self, observer: &mut impl Observer) {
        self.compiled.report(self.compiled.layout.state.start + state::LOG_END, observer);
    }

    fn summarised(&self, offset: i64) -> i64 {
        self.summary[(offset / WORD) as usize]
    }

    /// Calls the entry point with a command that changes the state, and copies the new summary and options.
    fn step(&mut self, argument: i64) -> Result<Status, BailedOut> {
        let Compiled { memory, layout, .. } = &mut self.compiled;
        memory.call(argument).then_some(()).ok_or(BailedOut)?;
        let dice = [self.summary[0], self.summary[1]];
        memory.read_i64s(layout.state.start, &mut self.summary);
        self.has_rolled = self.summary[..2] != dice;
        match self.summarised(state::ENDING) {
            PAUSED => {
                self.options.resize(self.summarised(state::OPTION_COUNT) as usize, 0);
                self.compiled.memory.read_i64s(self.summarised(state::OPTION_ITEMS), &mut self.options);
                Ok(Status::Choosing)
            }
            ending => Ok(Status::Ended((ending as usize).checked_sub(1))),
        }
    }

    /// The address of an object's items, and their number.
    fn items(&self, object: i64) -> (i64, usize) {
        let fields = self.compiled.memory.read_i64(object * header::SIZE + header::ITEMS);
        (fields & 0xffff_ffff, (fields >> 32) as usize)
    }
}

impl Decision for Resumable {
    fn question(&self) -> usize {
        self.summarised(state::QUESTION) as usize
    }

    fn options(&self) -> &[i64] {
        &self.options
    }

    fn default_option(&self) -> usize {
        self.summarised(state::DEFAULT) as usize
    }

    fn call_stack(&self, stack: &mut Vec<Address>) {
        let Compiled { memory, layout, .. } = &self.compiled;
        let mut points = smallvec::SmallVec::<[i64; 64]>::from_elem(0, layout.resume_points);
        memory.read_i64s(layout.state.start + state::RESUME_POINTS, &mut points);
        // A routine comes after all that it calls.
        stack.extend(points.iter().rev().filter_map(|point| (*point as Address).checked_sub(1)));
    }

    fn register(&self, register: Register) -> i64 {
        self.compiled.memory.read_i64(self.compiled.layout.address_of(register))
    }

    fn length(&self, object: i64) -> usize {
        self.items(object).1
    }

    fn item(&self, object: i64, index: usize) -> Option<i64> {
        let (first, length) = self.items(object);
        (index < length).then(|| self.compiled.memory.read_i64(first + WORD * index as i64))
    }

    fn observe(&mut self, observation: &mut Observation) {
        self.plan.size(observation, self.question(), self.options.len());
        let Compiled { memory, layout, .. } = &mut self.compiled;
        assert!(memory.call(Command::Observe as i64), "observing only reads objects that exist");
        memory.read_i32s(layout.observation, &mut observation.state);
        if !observation.options.is_empty() {
            memory.read_i32s(layout.observation + FEATURE * self.plan.width as i64, &mut observation.options);
        }
    }

    fn save_position(&mut self, _: &Liveness, _: &mut Vec<u8>) -> bool {
        false
    }
}

impl Simulator for Resumable {
    fn begin(&mut self, streams: Streams) -> Result<Status, BailedOut> {
        let (Compiled { memory, layout, .. }, dice) = (&mut self.compiled, streams.state(false));
        memory.write(layout.slots + slot::DICE, dice.map(u64::to_le_bytes).as_flattened());
        memory.write(layout.slots + slot::FUEL, &self.fuel.to_le_bytes());
        self.summary[..2].copy_from_slice(&dice.map(|word| word as i64));
        self.step(Command::Begin as i64)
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
        assert!(self.compiled.memory.call(Command::Save as i64), "the checkpoint has room for any trial");
    }

    fn restore(&mut self) {
        self.step(Command::Restore as i64).expect("the checkpoint has room for any trial");
    }

    fn probes(&mut self, each: &mut dyn FnMut(usize, i64)) {
        self.report(&mut ProbeObserver(each));
    }
}
