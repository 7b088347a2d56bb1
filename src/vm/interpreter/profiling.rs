//! Makes a [`Profile`], by playing a few trials and looking at the machine before each instruction.

use super::{Asked, Context, Machine, Observer, Player};
use crate::dice::{Dice, Seed};
use crate::vm::bytecode::{Instruction, ListOperation};
use crate::vm::profile::{Branch, Extent, Profile};
use crate::vm::tabulation::Outputs;

const MOST_TRIALS: u64 = 500;
/// No trial begins after this many steps have run for each instruction of the code, which keeps profiling to a small
/// part of the time that compiling takes.
const STEPS_BY_INSTRUCTION: u64 = 1000;
/// A loop's first iterations are counted one by one, up to this many.
const COUNTED_ITERATIONS: usize = 12;
/// A trial is given up once there have been this many steps in all.
const MOST_STEPS: u64 = 5_000_000;

struct Profiler {
    profile: Profile,
    /// The instruction that has just run.
    latest: Option<usize>,
    /// For each loop, by the address of its first instruction: the iterations that its current run has finished.
    iterations: Vec<usize>,
    /// For each object that is a list, the address of the instruction that made it.
    origins: Vec<Option<usize>>,
}

impl Profiler {
    fn note_a_read(&mut self, list: i64, length: usize) {
        if let Some(&Some(origin)) = self.origins.get(list as usize) {
            let (least, most) = self.profile.counts[origin].lengths.get_or_insert((length, length));
            (*least, *most) = (length.min(*least), length.max(*most));
        }
    }
}

impl Observer for Profiler {
    fn is_cancelled(&self) -> bool {
        self.profile.steps > MOST_STEPS
    }

    fn step<const N: usize>(&mut self, machine: &Machine<'_, N>, next: usize) {
        self.latest.replace(next).into_iter().for_each(|at| self.count(machine, at, next != at + 1));
        if let Some(list) = machine.list_read_by(machine.instructions[next]) {
            self.note_a_read(list, machine.heap.items(list).len());
        }
    }
}

impl Profiler {
    /// Counts the instruction at this address, which has just run.
    fn count<const N: usize>(&mut self, machine: &Machine<'_, N>, at: usize, has_jumped: bool) {
        let instruction = machine.instructions[at];
        let counts = &mut self.profile.counts[at];
        self.profile.steps += 1;
        counts.branch.record(has_jumped);
        if let Some(list) = machine.list_filled_by(instruction) {
            counts.list = counts.list.union(Extent::of(machine.heap.items(list)));
        } else if let Instruction::New(list, _) | Instruction::ClearScratch(list, _) | Instruction::Duplicate(list, _) =
            instruction
        {
            let list = machine.get(list) as usize;
            self.origins.resize(self.origins.len().max(list + 1), None);
            self.origins[list] = Some(at);
        } else if let Instruction::ListStart { .. } | Instruction::RangeStart { .. } = instruction {
            self.iterations[at + 1] = 0;
        } else if let Instruction::ListNext { to, .. } | Instruction::RangeNext { to, .. } = instruction {
            let earlier = &mut self.iterations[to as usize];
            if *earlier < COUNTED_ITERATIONS {
                counts.iterations.resize(counts.iterations.len().max(*earlier + 1), Branch::default());
                counts.iterations[*earlier].record(has_jumped);
            }
            *earlier += 1;
        }
    }
}

/// Follows the defaults in every other trial, and otherwise leaves them at half of the choices, as a learner might.
struct Explorer {
    follows_the_defaults: bool,
}

impl Player for Explorer {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        let explores = !self.follows_the_defaults && dice.roll(2) == 1;
        Some(if explores { dice.pick(machine.options().len()) } else { machine.fixed_agent_option(asked) })
    }
}

impl Machine<'_> {
    /// The trials are always the same ones. Any that meets a fault counts up to there.
    pub fn profile(mut self) -> Profile {
        let length = self.instructions.len();
        let mut profiler = Profiler {
            profile: Profile::empty(length),
            latest: None,
            iterations: vec![0; length],
            origins: Vec::new(),
        };
        // One instruction can compare any number of items in nested lists, so those count as steps too.
        let (most_steps, mut comparisons) = (MOST_STEPS.min(STEPS_BY_INSTRUCTION * length as u64), 0);
        while profiler.profile.trials < MOST_TRIALS && profiler.profile.steps + comparisons < most_steps {
            let streams = Seed::new(0).trial(profiler.profile.trials);
            let player = &mut Explorer { follows_the_defaults: profiler.profile.trials.is_multiple_of(2) };
            // Compiled code runs the set-up in every trial.
            (self.snapshot, profiler.latest) = (None, None);
            let (dice, agent_dice) = (&mut streams.scene(0), streams.agent_dice(0));
            self.play_with(Context { dice, agent_dice, observer: &mut profiler }, player).ok();
            profiler.profile.trials += 1;
            comparisons += self.heap.comparisons();
        }
        profiler.profile
    }
}

impl<const N: usize> Machine<'_, N> {
    /// The list whose length this instruction, which is about to run, depends on.
    fn list_read_by(&self, instruction: Instruction) -> Option<i64> {
        use Instruction::*;
        use ListOperation::{AnyOption, Pick};
        if let ListStart { list, .. }
        | Len(_, list)
        | Item(_, list, _)
        | SetItem { list, .. }
        | OnList(Pick | AnyOption, _, list, _) = instruction
        {
            Some(self.get(list))
        } else if let FieldItem { owner, field, .. } | SetFieldItem { owner, field, .. } = instruction {
            self.field(owner, field).ok()
        } else {
            None
        }
    }

    /// The list that this instruction, which has just run, may have put an item in.
    fn list_filled_by(&self, instruction: Instruction) -> Option<i64> {
        use Instruction::*;
        use ListOperation::{Add, AddDice, Deal, DealIfWhole, Extend, Insert, Repeat};
        if let Push { list, .. }
        | PushIf { list, .. }
        | SetItem { list, .. }
        | OnList(Add | Insert | Extend | Deal | DealIfWhole | AddDice | Repeat, _, list, _) = instruction
        {
            Some(self.get(list))
        } else if let Roll { to, reading, .. } | RollStored { to, reading, .. } = instruction {
            reading.is_a_pool().then(|| self.get(to))
        } else if let SetFieldItem { owner, field, .. } = instruction {
            self.field(owner, field).ok()
        } else if let Tabulation(number, _) = instruction
            && let Outputs::Faces(list) = self.code.tabulations[number as usize].outputs
        {
            Some(self.get(list))
        } else {
            None
        }
    }
}
