//! The interpreter as a [`Simulator`].

use std::sync::Arc;

use super::heap::Heap;
use super::players::Reached;
use super::{Asked, Context, Machine, Observer};
use crate::dice::{NoDice, Seed, Stream, Streams};
use crate::vm::bytecode::Address;
use crate::vm::event::Notice;
use crate::vm::observation::{Observation, Plan};
use crate::vm::simulator::{BailedOut, Simulator, Status};

pub struct Interpreted<'c> {
    pub(super) machine: Machine<'c>,
    pub(super) asked: Asked,
    pub(super) plan: Arc<Plan>,
    dice: Stream,
    has_rolled: bool,
    log: ProbeLog<'c>,
    checkpoint: Checkpoint,
}

struct ProbeLog<'c> {
    is_cancelled: Box<dyn Fn() -> bool + Send + 'c>,
    probes: Vec<(usize, i64)>,
}

impl Observer for ProbeLog<'_> {
    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }

    fn notice(&mut self, notice: Notice, probe: usize, value: i64) {
        self.probes.extend((notice == Notice::Probe).then_some((probe, value)));
    }
}

/// A copy of all that changes during a trial.
struct Checkpoint {
    asked: Asked,
    dice: Stream,
    probes: usize,
    registers: Vec<i64>,
    heap: Heap,
    return_addresses: Vec<Address>,
    /// The machine's `iterations`, `next_poll` and `calls`.
    counters: [u64; 3],
}

impl<'c> Interpreted<'c> {
    pub fn new(machine: Machine<'c>, plan: Arc<Plan>, is_cancelled: Box<dyn Fn() -> bool + Send + 'c>) -> Self {
        let (dice, asked) = (Seed::new(0).trial(0).scene(0), Asked::default());
        let checkpoint = Checkpoint {
            asked,
            dice: dice.clone(),
            probes: 0,
            registers: vec![0; machine.code.registers_used],
            heap: Heap::new(&machine.code.objects, &machine.code.scratch),
            return_addresses: Vec::new(),
            counters: [0; 3],
        };
        let log = ProbeLog { is_cancelled, probes: Vec::new() };
        Self { machine, asked, plan, dice, has_rolled: false, log, checkpoint }
    }

    pub fn machine(&self) -> &Machine<'c> {
        &self.machine
    }

    fn advance(&mut self, next: usize) -> Status {
        let before = self.dice.clone();
        // Code that has questions leaves every choice to its player, so it never uses the agents' dice itself.
        let context = &mut Context { dice: &mut self.dice, agent_dice: NoDice, observer: &mut self.log };
        let status = match self.machine.advance(next, context) {
            Ok(Reached::Choice(asked)) => {
                self.asked = asked;
                Status::Choosing
            }
            Ok(Reached::End(ending)) => Status::Ended(ending),
            Err(_) => Status::Failed,
        };
        self.has_rolled = self.dice != before;
        status
    }
}

impl Simulator for Interpreted<'_> {
    fn begin(&mut self, streams: Streams) -> Result<Status, BailedOut> {
        self.dice = streams.scene(0);
        self.log.probes.clear();
        // A trial that stops before it sets a metric must not show an earlier trial's.
        self.machine.registers[..self.machine.code.program.globals.len()].fill(0);
        let next = self.machine.begin();
        Ok(self.advance(next))
    }

    fn answer(&mut self, option: usize) -> Result<Status, BailedOut> {
        let next = self.machine.answer(self.asked, option);
        Ok(self.advance(next))
    }

    fn peek(&mut self, option: usize) -> Result<Status, BailedOut> {
        self.answer(option)
    }

    fn observe_state(&mut self, observation: &mut Observation) {
        self.machine.observe_state(&self.plan, self.asked, &mut observation.state);
    }

    fn has_rolled(&self) -> bool {
        self.has_rolled
    }

    fn save(&mut self) {
        let (machine, saved) = (&self.machine, &mut self.checkpoint);
        (saved.asked, saved.dice, saved.probes) = (self.asked, self.dice.clone(), self.log.probes.len());
        saved.registers.copy_from_slice(&machine.registers[..machine.code.registers_used]);
        saved.heap.copy_from(&machine.heap);
        saved.return_addresses.clone_from(&machine.return_addresses);
        saved.counters = [machine.iterations, machine.next_poll, machine.calls];
    }

    fn restore(&mut self) {
        let (machine, saved) = (&mut self.machine, &self.checkpoint);
        (self.asked, self.dice) = (saved.asked, saved.dice.clone());
        self.log.probes.truncate(saved.probes);
        machine.registers[..saved.registers.len()].copy_from_slice(&saved.registers);
        machine.heap.copy_from(&saved.heap);
        machine.return_addresses.clone_from(&saved.return_addresses);
        machine.ask(saved.asked.at);
        [machine.iterations, machine.next_poll, machine.calls] = saved.counters;
    }

    fn probes(&mut self, each: &mut dyn FnMut(usize, i64)) {
        self.log.probes.iter().for_each(|&(probe, value)| each(probe, value));
    }
}
