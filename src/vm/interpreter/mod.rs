//! The interpreter. Once its store has grown to fit, a trial allocates nothing.

mod heap;
mod lists;
mod loops;
mod messages;
mod players;
mod positions;
mod rolls;
mod stepper;
mod tabulated;

use std::hint::select_unpredictable;

use super::bytecode::{Address, Code, Instruction, Object, REGISTERS, Register};
use super::tabulation::SharedTables;
use crate::dice::{Dice, NoDice, Seed, Stream};
use crate::error::Error;
use crate::fraction;
use crate::language::limits::{CALLS, KEY, PASSES};
use crate::language::tree::{Arithmetic, Comparison};
use heap::{Heap, Snapshot};
pub use messages::Trap;
pub use players::{Asked, Player};
pub use stepper::{Stepper, Stop};
pub use tabulated::CachedTable;
use tabulated::Directory;

/// A long trial asks whether it is still wanted after so many passes of loops, or so many calls.
const POLL_INTERVAL: u64 = 256;

/// A trap, and where it was met.
pub type Halt = (usize, Trap);

/// Hears what a trial tells. Which of these it tells depends on the code's [`Purpose`](super::bytecode::Purpose).
pub trait Observer {
    /// Whether it wants the rolls in words.
    const LISTENS: bool = false;

    /// Whether it has room for more of them.
    fn is_listening(&self) -> bool {
        Self::LISTENS
    }

    fn is_cancelled(&self) -> bool {
        false
    }

    fn say(&mut self, _line: String) {}
    fn tell(&mut self, _detail: String) {}
    fn track(&mut self, _track: usize, _value: i64, _key: i64) {}
    fn fired(&mut self, _rule: usize) {}
    /// This one of the code's wishes was not legal.
    fn fell_back(&mut self, _wish: usize) {}
    fn mark(&mut self, _mark: usize, _value: i64) {}
}

impl Observer for () {}

/// What a trial is played with. The agents' own dice never shift the game's.
pub struct Context<'a, D, A, W> {
    pub dice: &'a mut D,
    pub agent_dice: A,
    pub observer: &'a mut W,
}

pub struct Machine<'c, const N: usize = REGISTERS> {
    code: &'c Code,
    /// The code's own, or a copy with some of them changed.
    instructions: &'c [Instruction],
    registers: Box<[i64; N]>,
    heap: Heap,
    /// Where each call that is under way goes on.
    returns: Vec<Address>,
    /// The faces of the roll in hand.
    faces: Vec<i64>,
    /// The distinct options of the choice in hand.
    options: Vec<i64>,
    passes: u64,
    most_passes: u64,
    /// When it next looks up from its loops.
    next_look: u64,
    /// Once the limit on passes is near: the outermost loop that still goes round, by its depth of calls and address.
    outermost_loop: Option<(usize, usize)>,
    calls: u64,
    opening: Option<Snapshot>,
    directory: Directory,
    shared: Option<&'c SharedTables>,
    /// For the dice that a replay shows where the trial drew from a table.
    spare_dice: Stream,
}

impl<'c> Machine<'c> {
    pub fn new(code: &'c Code) -> Self {
        Self::with_registers(code)
    }

    /// Plays one trial, and returns the figure of its ending if it came to one.
    pub fn play<D: Dice, A: Dice, W: Observer>(&mut self, table: Context<'_, D, A, W>) -> Result<Option<usize>, Error> {
        self.play_with(table, &mut ())
    }
}

impl<'c, const N: usize> Machine<'c, N> {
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
            heap: Heap::new(&code.objects, &code.scratch),
            returns: Vec::new(),
            faces: Vec::new(),
            passes: 0,
            most_passes: PASSES,
            next_look: 0,
            outermost_loop: None,
            calls: 0,
            opening: None,
            directory: Directory::default(),
            shared: None,
            spare_dice: Seed::new(0).trial(0).scene(0),
        }
    }

    pub fn sharing(self, tables: &'c SharedTables) -> Self {
        Self { shared: Some(tables), ..self }
    }

    pub fn following(self, instructions: &'c [Instruction]) -> Self {
        Self { instructions, ..self }
    }

    pub fn with_spare_dice(self, spare_dice: Stream) -> Self {
        Self { spare_dice, ..self }
    }

    /// The tables that its trials have needed.
    pub fn cached_tables(&self) -> &[CachedTable] {
        &self.directory.found
    }

    /// Stops a trial sooner than the language's limit would.
    pub fn with_most_passes(self, most_passes: u64) -> Self {
        Self { most_passes, ..self }
    }

    /// As the last trial left it.
    pub fn global(&self, global: usize) -> i64 {
        self.registers[global]
    }

    /// The passes of loops and the calls in the last trial.
    pub fn work(&self) -> u64 {
        self.passes + self.calls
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
        (self.passes, self.calls, self.next_look) = (0, 0, POLL_INTERVAL.min(self.most_passes));
        self.outermost_loop = None;
        self.returns.clear();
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
    fn field(&self, owner: Register, field: u16) -> Result<i64, Trap> {
        self.heap.items(self.get(owner)).get(usize::from(field)).copied().ok_or(Trap::None)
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

    /// Plays from `next` to the end of the trial, or to where the shortcut `until` comes out.
    #[inline(never)]
    fn run<D: Dice, A: Dice, W: Observer>(
        &mut self,
        mut next: usize,
        until: Option<u32>,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<Option<usize>, Halt> {
        use Instruction::*;
        let instructions = self.instructions;
        loop {
            let at = next;
            next += 1;
            let stop = |trap| (at, trap);
            let mut jump_if = |jumps: bool, to: Address| next = if jumps { to as usize } else { next };
            match instructions[at] {
                Move(to, from) => self.set(to, self.get(from)),
                Add(to, a, b) => self.work_out(Arithmetic::Add, to, a, b).map_err(stop)?,
                Subtract(to, a, b) => self.work_out(Arithmetic::Subtract, to, a, b).map_err(stop)?,
                Multiply(to, a, b) => self.work_out(Arithmetic::Multiply, to, a, b).map_err(stop)?,
                Divide(to, a, b) => self.work_out(Arithmetic::Divide, to, a, b).map_err(stop)?,
                Remainder(to, a, b) => self.work_out(Arithmetic::Remainder, to, a, b).map_err(stop)?,
                MultiplyDivide(to, a, b, divisor) => {
                    let (a, b, divisor) = (self.get(a), self.get(b), self.get(divisor));
                    let trap = Trap::Arithmetic(a, Arithmetic::Divide, divisor);
                    self.set(to, fraction::multiply_divide(a, b, divisor).ok_or(stop(trap))?);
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
                    jump_if((self.field(owner, field).map_err(stop)? != 0) == when, to)
                }
                RangeStart { counter, first, last, to } => {
                    self.set(counter, self.get(first));
                    if self.get(first) > self.get(last) {
                        next = to as usize
                    } else {
                        self.count_passes(at, table.observer).map_err(stop)?
                    }
                }
                ListStart { item, list, place, to } => match self.heap.items(self.get(list)).first() {
                    Some(&first) => {
                        self.set(item, first);
                        self.set(place, 1);
                        self.count_passes(at, table.observer).map_err(stop)?;
                    }
                    None => next = to as usize,
                },
                Tabulation(number, to) => jump_if(self.take_shortcut(at, number as usize, table)?, to),
                EndTabulation(number) if until == Some(number) => return Ok(None),
                EndTabulation(_) => {}
                Snapshot => self.keep_the_opening(next),
                JumpIfLess(a, b, to) => jump_if(self.get(a) < self.get(b), to),
                JumpIfAtMost(a, b, to) => jump_if(self.get(a) <= self.get(b), to),
                JumpIfEqual(a, b, to) => jump_if(self.get(a) == self.get(b), to),
                JumpIfUnequal(a, b, to) => jump_if(self.get(a) != self.get(b), to),
                CountIteration => self.count_passes(at, table.observer).map_err(stop)?,
                RangeNext { counter, last, to } => {
                    if self.get(counter) < self.get(last) {
                        self.set(counter, self.get(counter) + 1);
                        self.count_passes(at, table.observer).map_err(stop)?;
                        next = to as usize;
                    }
                }
                ListNext { item, list, place, to } => {
                    if let Some(&value) = self.heap.items(self.get(list)).get(self.get(place) as usize) {
                        self.set(item, value);
                        self.set(place, self.get(place) + 1);
                        self.count_passes(at, table.observer).map_err(stop)?;
                        next = to as usize;
                    }
                }
                Call(to) => {
                    self.calls += 1;
                    if self.calls % POLL_INTERVAL == 1 && (self.calls > CALLS || table.observer.is_cancelled()) {
                        return Err(stop(if self.calls > CALLS { Trap::Calls } else { Trap::Cancelled }));
                    }
                    self.returns.push(at as Address + 1);
                    next = to as usize;
                }
                Return => next = self.returns.pop().expect("every routine is called") as usize,
                End(ending) => return Ok(ending.map(|ending| ending as usize)),

                New(to, shape) => {
                    let object = self.allocate(at, shape).map_err(stop)?;
                    self.set(to, object);
                }
                ClearScratch(to, scratch) => {
                    let list = (self.code.objects.len() + scratch as usize) as i64;
                    self.heap.empty(list);
                    self.set(to, list);
                }
                Construct { to, shape, first, count } => {
                    let object = self.allocate(at, shape).map_err(stop)?;
                    self.heap.fill(object, &self.registers[usize::from(first)..][..usize::from(count)]);
                    self.set(to, object);
                }
                Duplicate(to, original) => {
                    let Object { shape, items } = &self.code.objects[self.get(original) as usize];
                    let object = self.allocate(at, *shape).map_err(stop)?;
                    self.heap.fill(object, items);
                    self.set(to, object);
                }
                Push { list, item } => self.heap.push(self.get(list), self.get(item)).map_err(stop)?,
                PushIf { list, item, test } => {
                    self.heap.push_if(self.get(list), self.get(item), self.get(test) != 0).map_err(stop)?
                }
                Len(to, list) => self.set(to, self.heap.items(self.get(list)).len() as i64),
                Field { to, owner, field } | Cell { to, row: owner, field } => {
                    self.set(to, self.field(owner, field).map_err(stop)?)
                }
                SetField { owner, field, from } => {
                    let (owner, value) = (self.get(owner), self.get(from));
                    *self
                        .heap
                        .items_mut(owner)
                        .ok()
                        .and_then(|fields| fields.get_mut(usize::from(field)))
                        .ok_or(stop(Trap::None))? = value;
                }
                Item(to, list, position) => self.set(to, self.item(self.get(list), position).map_err(stop)?),
                SetItem { list, position, from } => self.set_item(self.get(list), position, from).map_err(stop)?,
                FieldItem { to, owner, field, position } => {
                    self.set(to, self.field(owner, field).and_then(|list| self.item(list, position)).map_err(stop)?);
                }
                SetFieldItem { owner, field, position, from } => {
                    self.field(owner, field).and_then(|list| self.set_item(list, position, from)).map_err(stop)?;
                }
                Count { to, list, comparison, value } => {
                    let (items, value) = (self.heap.items(self.get(list)), self.get(value));
                    let count = items.iter().filter(|item| comparison.holds(**item, value)).count();
                    self.set(to, count as i64);
                }
                OnList(operation, to, list, other) => {
                    self.on_list(at, operation, [to, list, other], table).map_err(stop)?
                }

                Die(to, sides) => self.set(to, table.dice.roll(sides).into()),
                Roll { to, reading, style, count, sides, kept, least } => {
                    let term = [self.get(count), self.get(sides), self.get(kept), style.into(), 1];
                    let value = self
                        .roll(at, term, reading, self.get(if reading.is_a_pool() { to } else { least }), table)
                        .map_err(stop)?;
                    self.set(to, value);
                }
                RollKept { to, reading, dice, least } => {
                    let with = self.get(if reading.is_a_pool() { to } else { least });
                    let value = self.roll_kept(at, self.get(dice), reading, with, table).map_err(stop)?;
                    self.set(to, value);
                }
                Chance(to, times, out_of) => {
                    let happens = rolls::chance(self.get(times), self.get(out_of), table.dice).map_err(stop)?;
                    self.set(to, happens.into());
                }

                Choose(_) | Pause => return Err(stop(Trap::Paused)),
                Fail(note) => return Err(stop(Trap::Message(note))),
                Say(_) | SayDetail(_) if !table.observer.is_listening() => {}
                Say(note) => table.observer.say(self.compose(note)),
                SayDetail(note) => table.observer.tell(self.compose(note)),
                Track { track, value, key } => {
                    self.track(track as usize, self.get(value), self.get(key), table.observer).map_err(stop)?
                }
                Fired(rule) => table.observer.fired(rule as usize),
                FellBack(preferred, test) if self.get(test) != 0 => table.observer.fell_back(preferred as usize),
                FellBack(..) => {}
                Probe(mark, value) => table.observer.mark(mark as usize, self.get(value)),
            }
        }
    }

    #[inline(always)]
    fn work_out(&mut self, operator: Arithmetic, to: Register, left: Register, right: Register) -> Result<(), Trap> {
        let (left, right) = (self.get(left), self.get(right));
        self.set(to, operator.exactly(left, right).ok_or(Trap::Arithmetic(left, operator, right))?);
        Ok(())
    }

    fn track(&self, track: usize, value: i64, key: i64, observer: &mut impl Observer) -> Result<(), Trap> {
        let (program, key_type) = (&self.code.program, self.code.program.tracks[track].key);
        let scale = program.types.get(program.tracks[track].value).scale();
        if value.unsigned_abs() > scale.limit() as u64 {
            return Err(Trap::Tracked(value, scale));
        }
        if key.unsigned_abs() > KEY as u64 && key_type.is_some_and(|key| program.types.get(key).is_whole()) {
            return Err(Trap::Key(key));
        }
        observer.track(track, value, key);
        Ok(())
    }
}

/// From a position that counts from 1. One that no list can have gives an index past the end of any.
#[inline]
pub fn index_of(position: i64) -> usize {
    usize::try_from(position.wrapping_sub(1) as u64).unwrap_or(usize::MAX)
}

impl Comparison {
    #[inline]
    pub fn holds(self, left: i64, right: i64) -> bool {
        [left == right, left != right, left < right, left <= right, left > right, left >= right][self as usize]
    }
}

impl Arithmetic {
    /// `None` past 64 bits, or for a division by zero. A quotient is rounded down, and the remainder goes with it.
    #[inline(always)]
    pub fn exactly(self, left: i64, right: i64) -> Option<i64> {
        let rounds_up = |rest: i64| rest != 0 && (rest < 0) != (right < 0);
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => Some(left.checked_div(right)? - i64::from(rounds_up(left % right))),
            Self::Remainder => (right != 0)
                .then(|| left.wrapping_rem(right))
                .map(|rest| if rounds_up(rest) { rest + right } else { rest }),
        }
    }
}
