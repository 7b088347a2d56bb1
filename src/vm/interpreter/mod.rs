//! The bytecode interpreter: a register machine, and its dispatch loop. The submodules add the heap, lists, dice,
//! choices and error messages. Once the heap has grown to fit, a trial allocates no memory.

mod heap;
pub mod intrinsics;
mod lists;
mod loops;
mod messages;
mod observing;
mod players;
mod positions;
mod profiling;
mod rolls;
mod simulating;
mod stepper;
mod tabulated;

use std::hint::select_unpredictable;

use super::bytecode::{Address, Code, Instruction, Member, Object, REGISTERS, Register};
use super::event::{EventKey, Notice};
use super::tabulation::SharedTables;
use crate::dice::{Dice, NoDice, Seed, Stream};
use crate::error::Error;
use crate::fraction;
use crate::language::limits::{CALLS, PASSES};
use crate::language::operators::Arithmetic;
use heap::{Heap, Snapshot};
pub use messages::Trap;
pub use players::{Asked, Paused, Player};
pub use simulating::Interpreted;
pub use stepper::{Stepper, Stop};
pub use tabulated::CachedTable;
use tabulated::LocalCache;

/// A trial checks for cancellation after this many loop iterations, and after this many calls.
const POLL_INTERVAL: u64 = 256;

/// The address of the instruction that trapped, and the trap.
pub type Halt = (usize, Trap);

/// Receives the events of a trial. Which events there are depends on the code's [`Purpose`](super::bytecode::Purpose).
pub trait Observer {
    /// Whether the observer wants narration: `say` lines, and each roll in words. If not, rolls take their fast paths.
    const LISTENS: bool = false;

    /// Whether the observer still has room for more narration.
    fn is_listening(&self) -> bool {
        Self::LISTENS
    }

    fn is_cancelled(&self) -> bool {
        false
    }

    fn say(&mut self, _line: String) {}
    /// Receives a detail of a replay, such as a roll or a draw.
    fn tell(&mut self, _detail: String) {}
    /// Receives what a `track` line adds to one cell of its table.
    fn track(&mut self, _cell: EventKey, _value: i64) {}
    /// Receives any other event. `number` says which track, tactic, preference or probe it is about.
    fn notice(&mut self, _notice: Notice, _number: usize, _value: i64) {}
    /// Called before the instruction at the address `next` runs.
    #[inline(always)]
    fn step<const N: usize>(&mut self, _machine: &Machine<'_, N>, _next: usize) {}
}

impl Observer for () {}

/// The random streams and the observer of one trial. Agents have a stream of their own, so that their random choices
/// never shift the game's rolls.
pub struct Context<'a, D, A, W> {
    pub dice: &'a mut D,
    pub agent_dice: A,
    pub observer: &'a mut W,
}

/// The state of the interpreter, which is reused from trial to trial. `N` is the number of registers. They are indexed
/// modulo `N`, which needs no bounds check.
pub struct Machine<'c, const N: usize = REGISTERS> {
    code: &'c Code,
    /// The instructions to run: the code's own, or a patched copy with the same addresses.
    instructions: &'c [Instruction],
    registers: Box<[i64; N]>,
    heap: Heap,
    /// The return address of each active call.
    return_addresses: Vec<Address>,
    /// The faces of the current roll.
    faces: Vec<i64>,
    /// The distinct options of the current choice.
    options: Vec<i64>,
    /// The value of each variable of the latest observation, if it was in scope.
    observed: Vec<Option<i64>>,
    /// The loop iterations of this trial so far.
    iterations: u64,
    iteration_limit: u64,
    /// The fewest legal options at which play pauses for a choice.
    fewest_options: usize,
    /// The iteration count after which the machine next checks for cancellation and for the limit.
    next_poll: u64,
    /// The call depth and the address of the outermost loop that still iterates. It is tracked only near the limit on
    /// iterations.
    outermost_loop: Option<(usize, usize)>,
    calls: u64,
    /// The state after the set-up, if that is the same in every trial.
    snapshot: Option<Snapshot>,
    local_cache: LocalCache,
    shared: Option<&'c SharedTables>,
    /// Randomness that does not affect play. A replay uses it to find dice that match a draw from a table.
    spare_dice: Stream,
}

impl<'c> Machine<'c> {
    pub fn new(code: &'c Code) -> Self {
        Self::with_registers(code)
    }

    /// Plays one trial, and returns the number of its ending's figure, or `None` if it reached no ending.
    pub fn play<D: Dice, A: Dice, W: Observer>(
        &mut self,
        context: Context<'_, D, A, W>,
    ) -> Result<Option<usize>, Error> {
        self.play_with(context, &mut ())
    }
}

impl<'c, const N: usize> Machine<'c, N> {
    /// Makes a machine with `N` registers, which must be enough for the code.
    pub fn with_registers(code: &'c Code) -> Self {
        let mut registers: Box<[i64; N]> = vec![0; N].try_into().expect("it has that length");
        code.constants
            .iter()
            .chain(&code.parameters)
            .for_each(|&(register, value)| registers[usize::from(register) % N] = value);
        Self {
            code,
            instructions: &code.instructions,
            registers,
            options: Vec::new(),
            observed: Vec::new(),
            heap: Heap::new(&code.objects, &code.scratch),
            return_addresses: Vec::new(),
            faces: Vec::new(),
            iterations: 0,
            iteration_limit: PASSES,
            fewest_options: 2,
            next_poll: 0,
            outermost_loop: None,
            calls: 0,
            snapshot: None,
            local_cache: LocalCache::default(),
            shared: None,
            spare_dice: Seed::new(0).trial(0).scene(0),
        }
    }

    /// Makes the machine share its tabulations' tables through this cache.
    pub fn sharing(self, tables: &'c SharedTables) -> Self {
        Self { shared: Some(tables), ..self }
    }

    /// Makes the machine run a patched copy of the code's instructions.
    pub fn following(self, instructions: &'c [Instruction]) -> Self {
        Self { instructions, ..self }
    }

    pub fn with_spare_dice(self, spare_dice: Stream) -> Self {
        Self { spare_dice, ..self }
    }

    /// The tables that this machine's trials have needed so far.
    pub fn cached_tables(&self) -> &[CachedTable] {
        &self.local_cache.tables
    }

    /// Lowers the limit on a trial's loop iterations.
    pub fn with_iteration_limit(self, iteration_limit: u64) -> Self {
        Self { iteration_limit, ..self }
    }

    /// Has it pause even at a choice that has only one legal option.
    pub fn pausing_at_every_choice(self) -> Self {
        Self { fewest_options: 1, ..self }
    }

    /// The value of a global, as the last trial left it.
    pub fn global(&self, global: usize) -> i64 {
        self.registers[global]
    }

    /// The number of loop iterations and calls in the last trial.
    pub fn work(&self) -> u64 {
        self.iterations + self.calls
    }

    pub fn registers(&self, range: std::ops::Range<usize>) -> &[i64] {
        &self.registers[range]
    }

    /// Runs code that has no choices, with its first globals set to these values.
    #[inline]
    pub fn evaluate(&mut self, globals: impl Iterator<Item = i64>, dice: &mut impl Dice) -> Result<(), Halt> {
        self.reset();
        self.registers.iter_mut().zip(globals).for_each(|(register, value)| *register = value);
        self.run(self.code.start as usize, None, &mut Context { dice, agent_dice: NoDice, observer: &mut () }).map(drop)
    }

    #[inline]
    fn reset(&mut self) {
        (self.iterations, self.calls, self.next_poll) = (0, 0, POLL_INTERVAL.min(self.iteration_limit));
        self.outermost_loop = None;
        self.return_addresses.clear();
        self.heap.clear();
    }

    #[inline]
    pub fn get(&self, register: Register) -> i64 {
        self.registers[usize::from(register) % N]
    }

    #[inline]
    fn set(&mut self, register: Register, value: i64) {
        self.registers[usize::from(register) % N] = value;
    }

    #[inline]
    fn field(&self, owner: Register, field: Member) -> Result<i64, Trap> {
        self.heap.items(self.get(owner)).get(usize::from(field.offset)).copied().ok_or(Trap::None)
    }

    #[inline]
    fn item(&self, list: i64, position: Register) -> Result<i64, Trap> {
        let (items, position) = (self.heap.items(list), self.get(position));
        items.get(index_of(position)).copied().ok_or(Trap::Position(position, items.len()))
    }

    #[inline]
    fn set_item(&mut self, list: i64, position: Register, from: Register) -> Result<(), Trap> {
        let (position, value, items) = (self.get(position), self.get(from), self.heap.items_mut(list)?);
        let missing = Trap::Position(position, items.len());
        items.get_mut(index_of(position)).map(|item| *item = value).ok_or(missing)
    }

    /// The dispatch loop. Runs from the address `next` to the end of the trial or, if `until` is given, to the end of
    /// that tabulation's region.
    #[inline(never)]
    fn run<D: Dice, A: Dice, W: Observer>(
        &mut self,
        mut next: usize,
        until: Option<u32>,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<Option<usize>, Halt> {
        use Instruction::*;
        let instructions = self.instructions;
        loop {
            let at = next;
            context.observer.step(self, at);
            next += 1;
            let halt = |trap| (at, trap);
            let mut jump_if = |jumps: bool, to: Address| next = if jumps { to as usize } else { next };
            match instructions[at] {
                Move(to, from) => self.set(to, self.get(from)),
                Add(to, a, b) => self.arithmetic(Arithmetic::Add, to, a, b).map_err(halt)?,
                Subtract(to, a, b) => self.arithmetic(Arithmetic::Subtract, to, a, b).map_err(halt)?,
                Multiply(to, a, b) => self.arithmetic(Arithmetic::Multiply, to, a, b).map_err(halt)?,
                Divide(to, a, b) => self.arithmetic(Arithmetic::Divide, to, a, b).map_err(halt)?,
                Remainder(to, a, b) => self.arithmetic(Arithmetic::Remainder, to, a, b).map_err(halt)?,
                MultiplyDivide(to, a, b, divisor) => {
                    let (a, b, divisor) = (self.get(a), self.get(b), self.get(divisor));
                    let trap = Trap::Arithmetic(a, Arithmetic::Divide, divisor);
                    self.set(to, fraction::multiply_divide(a, b, divisor).ok_or(halt(trap))?);
                }
                Intrinsic { function, to, arguments } => {
                    self.set(to, intrinsics::evaluate(function, arguments.map(|it| self.get(it))).map_err(halt)?);
                }
                Min(to, a, b) => self.set(to, self.get(a).min(self.get(b))),
                Max(to, a, b) => self.set(to, self.get(a).max(self.get(b))),
                Less(to, a, b) => self.set(to, (self.get(a) < self.get(b)).into()),
                AtMost(to, a, b) => self.set(to, (self.get(a) <= self.get(b)).into()),
                Equal(to, a, b) => self.set(to, (self.get(a) == self.get(b)).into()),
                Unequal(to, a, b) => self.set(to, (self.get(a) != self.get(b)).into()),

                And(to, a, b) => self.set(to, ((self.get(a) != 0) & (self.get(b) != 0)).into()),
                Or(to, a, b) => self.set(to, (self.get(a) | self.get(b) != 0).into()),
                Select { to, test, yes, no } => {
                    self.set(to, self.get(select_unpredictable(self.get(test) != 0, yes, no)))
                }

                Jump(to) => jump_if(true, to),
                JumpIfField { owner, field, when, to } => {
                    jump_if((self.field(owner, field).map_err(halt)? != 0) == when, to)
                }
                RangeStart { counter, first, last, to } => {
                    self.set(counter, self.get(first));
                    if self.get(first) > self.get(last) {
                        next = to as usize
                    } else {
                        self.count_iteration(at, context.observer).map_err(halt)?
                    }
                }
                ListStart { item, list, place, to } => match self.heap.items(self.get(list)).first() {
                    Some(&first) => {
                        self.set(item, first);
                        self.set(place, 1);
                        self.count_iteration(at, context.observer).map_err(halt)?;
                    }
                    None => next = to as usize,
                },
                Tabulation(number, to) => jump_if(self.draw_from_table(at, number as usize, context)?, to),
                EndTabulation(number) if until == Some(number) => return Ok(None),
                EndTabulation(_) => {}
                Snapshot => self.take_snapshot(next),
                JumpIfLess(a, b, to) => jump_if(self.get(a) < self.get(b), to),
                JumpIfAtMost(a, b, to) => jump_if(self.get(a) <= self.get(b), to),
                JumpIfEqual(a, b, to) => jump_if(self.get(a) == self.get(b), to),
                JumpIfUnequal(a, b, to) => jump_if(self.get(a) != self.get(b), to),
                CountIteration => self.count_iteration(at, context.observer).map_err(halt)?,
                RangeNext { counter, last, to } => {
                    if self.get(counter) < self.get(last) {
                        self.set(counter, self.get(counter) + 1);
                        self.count_iteration(at, context.observer).map_err(halt)?;
                        next = to as usize;
                    }
                }
                ListNext { item, list, place, to } => {
                    if let Some(&value) = self.heap.items(self.get(list)).get(self.get(place) as usize) {
                        self.set(item, value);
                        self.set(place, self.get(place) + 1);
                        self.count_iteration(at, context.observer).map_err(halt)?;
                        next = to as usize;
                    }
                }
                Call(to) => {
                    self.calls += 1;
                    if self.calls % POLL_INTERVAL == 1 && (self.calls > CALLS || context.observer.is_cancelled()) {
                        return Err(halt(if self.calls > CALLS { Trap::Calls } else { Trap::Cancelled }));
                    }
                    self.return_addresses.push(at as Address + 1);
                    next = to as usize;
                }
                Return => next = self.return_addresses.pop().expect("every routine is called") as usize,
                End(ending) => return Ok(ending.map(|ending| ending as usize)),

                New(to, shape) => {
                    let object = self.allocate(at, shape).map_err(halt)?;
                    self.set(to, object);
                }
                ClearScratch(to, scratch) => {
                    let list = (self.code.objects.len() + scratch as usize) as i64;
                    self.heap.clear_list(list);
                    self.set(to, list);
                }
                Construct { to, shape, first, count } => {
                    let object = self.allocate(at, shape).map_err(halt)?;
                    self.heap.fill(object, &self.registers[usize::from(first)..][..usize::from(count)]);
                    self.set(to, object);
                }
                Duplicate(to, original) => {
                    let Object { shape, items } = &self.code.objects[self.get(original) as usize];
                    let object = self.allocate(at, *shape).map_err(halt)?;
                    self.heap.fill(object, items);
                    self.set(to, object);
                }
                Push { list, item } => self.heap.push(self.get(list), self.get(item)).map_err(halt)?,
                PushIf { list, item, test } => {
                    self.heap.push_if(self.get(list), self.get(item), self.get(test) != 0).map_err(halt)?
                }
                Len(to, list) => self.set(to, self.heap.items(self.get(list)).len() as i64),
                Field { to, owner, field } | Cell { to, row: owner, field } => {
                    self.set(to, self.field(owner, field).map_err(halt)?)
                }
                SetField { owner, field, from } => {
                    let (owner, value) = (self.get(owner), self.get(from));
                    *self
                        .heap
                        .items_mut(owner)
                        .ok()
                        .and_then(|fields| fields.get_mut(usize::from(field.offset)))
                        .ok_or(halt(Trap::None))? = value;
                }
                Item(to, list, position) => self.set(to, self.item(self.get(list), position).map_err(halt)?),
                SetItem { list, position, from } => self.set_item(self.get(list), position, from).map_err(halt)?,
                FieldItem { to, owner, field, position } => {
                    self.set(to, self.field(owner, field).and_then(|list| self.item(list, position)).map_err(halt)?);
                }
                SetFieldItem { owner, field, position, from } => {
                    self.field(owner, field).and_then(|list| self.set_item(list, position, from)).map_err(halt)?;
                }
                Count { to, list, comparison, value } => {
                    let (items, value) = (self.heap.items(self.get(list)), self.get(value));
                    let count = items.iter().filter(|item| comparison.holds(**item, value)).count();
                    self.set(to, count as i64);
                }
                OnList(operation, to, list, other) => {
                    self.on_list(at, operation, [to, list, other], context).map_err(halt)?
                }

                Die(to, sides) => self.set(to, context.dice.roll(sides).into()),
                Roll { to, reading, style, count, sides, kept, least } => {
                    let term = [self.get(count), self.get(sides), self.get(kept), style.into(), 1];
                    let value = self
                        .roll(at, term, reading, self.get(if reading.is_a_pool() { to } else { least }), context)
                        .map_err(halt)?;
                    self.set(to, value);
                }
                RollStored { to, reading, dice, least } => {
                    let with = self.get(if reading.is_a_pool() { to } else { least });
                    let value = self.roll_stored(at, self.get(dice), reading, with, context).map_err(halt)?;
                    self.set(to, value);
                }
                Chance(to, times, out_of) => {
                    let happens = rolls::chance(self.get(times), self.get(out_of), context.dice).map_err(halt)?;
                    self.set(to, happens.into());
                }

                Choose(_) | Pause => return Err(halt(Trap::Paused)),
                Fail(template) => return Err(halt(Trap::Message(template))),
                Say(_) | SayDetail(_) if !context.observer.is_listening() => {}
                Say(template) => context.observer.say(self.compose(template)),
                SayDetail(template) => context.observer.tell(self.compose(template)),
                Scene => context.dice.begin_scene(),
                Track { track, value, keys } => self
                    .track(track as usize, self.get(value), keys.map(|it| self.get(it)), context.observer)
                    .map_err(halt)?,
                Fired(rule) => context.observer.notice(Notice::Fired, rule as usize, 0),
                FellBack(_, test) if self.get(test) == 0 => {}
                FellBack(preference, _) => context.observer.notice(Notice::FellBack, preference as usize, 0),
                Probe(probe, value) => context.observer.notice(Notice::Probe, probe as usize, self.get(value)),
            }
        }
    }

    #[inline(always)]
    fn arithmetic(&mut self, operator: Arithmetic, to: Register, left: Register, right: Register) -> Result<(), Trap> {
        let (left, right) = (self.get(left), self.get(right));
        self.set(to, operator.exactly(left, right).ok_or(Trap::Arithmetic(left, operator, right))?);
        Ok(())
    }

    /// Checks that a `track` line's value and keys are within their limits, and passes them to the observer.
    fn track(&self, track: usize, value: i64, keys: [i64; 2], observer: &mut impl Observer) -> Result<(), Trap> {
        let (types, line) = (&self.code.program.types, &self.code.program.tracks[track]);
        let scale = types.get(line.value).scale();
        if value.unsigned_abs() > scale.limit() as u64 {
            return Err(Trap::Tracked(value, scale));
        }
        for (key, limit) in keys.into_iter().zip(line.limits(types)) {
            if let Some(limit) = limit.filter(|limit| key.unsigned_abs() > *limit as u64) {
                return Err(Trap::Key(key, limit));
            }
        }
        if line.against.is_some() {
            observer.notice(Notice::Line, track, keys[1]);
        }
        let (keys, value) = line.cell_and_amount(types, (keys, value), |it| it, |it| (it != 0).into());
        observer.track(EventKey::of_a_cell(track, keys), value);
        Ok(())
    }
}

/// Converts a position, which counts from 1, to an index. A position below 1 gives an index past the end of any list.
#[inline]
pub fn index_of(position: i64) -> usize {
    usize::try_from(position.wrapping_sub(1) as u64).unwrap_or(usize::MAX)
}
