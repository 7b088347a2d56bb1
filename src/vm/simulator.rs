//! The interface through which an agent plays a trial one choice at a time, on either back end.

use super::bytecode::{Address, Register};
use super::liveness::Liveness;
use super::observation::Observation;
use crate::dice::Streams;

/// A trial that is paused at a choice. It has at least two options, unless the interpreter was asked for every choice.
pub trait Decision {
    /// An index into [`Code::questions`](super::bytecode::Code::questions).
    fn question(&self) -> usize;
    /// The distinct legal options, in the order that the rules list them.
    fn options(&self) -> &[i64];
    /// The index of the option that the fixed agent would take.
    fn default_option(&self) -> usize;
    /// Appends the address of each active call, outermost first, and then that of the choice.
    fn call_stack(&self, stack: &mut Vec<Address>);
    /// The value of a global, or of a variable in one of the frames on the call stack.
    fn register(&self, register: Register) -> i64;
    /// The number of items in a list or a deck, or of fields in a record or a row.
    fn length(&self, object: i64) -> usize;
    /// One of those items or fields, from 0.
    fn item(&self, object: i64, index: usize) -> Option<i64>;
    fn observe(&mut self, observation: &mut Observation);
    /// Appends the position as the solver knows it. Returns false on compiled code, which cannot.
    fn save_position(&mut self, liveness: &Liveness, bytes: &mut Vec<u8>) -> bool;
}

/// Where a trial has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// At a [`Decision`].
    Choosing,
    /// It is over, with this ending if it reached one.
    Ended(Option<usize>),
    /// It met a fault in the rules, or passed a limit.
    Failed,
}

/// Compiled code has met something that only the interpreter handles. The interpreter must play the trial from its start.
#[derive(Clone, Copy, Debug)]
pub struct BailedOut;

/// Plays trials, and pauses at each choice. Its [`Decision::register`] also reads the metrics of a trial that has ended.
pub trait Simulator: Decision {
    fn begin(&mut self, streams: Streams) -> Result<Status, BailedOut>;
    /// Takes the option with this index, and plays on.
    fn answer(&mut self, option: usize) -> Result<Status, BailedOut>;
    /// A cheaper [`answer`](Self::answer), for a look at the next state. It need not list the options of the next choice,
    /// so only [`observe_state`](Self::observe_state) and [`restore`](Self::restore) may follow.
    fn peek(&mut self, option: usize) -> Result<Status, BailedOut>;
    /// Sets [`Observation::state`] alone.
    fn observe_state(&mut self, observation: &mut Observation);
    /// Whether the latest step used the dice.
    fn has_rolled(&self) -> bool;
    /// Copies the whole state at this choice, dice included, to the simulator's one checkpoint.
    fn save(&mut self);
    /// Goes back to the checkpoint.
    fn restore(&mut self);
    /// Passes the number and the value of each [`Probe`](super::bytecode::Probe) that this trial has reached.
    fn probes(&mut self, each: &mut dyn FnMut(usize, i64));
}

impl dyn Decision + '_ {
    /// The items of a list or a deck, or the fields of a record or a row.
    pub fn items(&self, object: i64) -> impl ExactSizeIterator<Item = i64> {
        (0..self.length(object)).map(move |index| self.item(object, index).unwrap_or(0))
    }
}
