//! Any part of an expression, played by the machine once for every way that its dice can fall.

use std::sync::Arc;

use crate::dice::{Chance, Dice, Seed};
use crate::error::Result;
use crate::fraction;
use crate::language::program::{Conversion, Program, SETUP};
use crate::language::tree::{Arithmetic, Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Agent, Code, Inputs, Purpose};
use crate::vm::interpreter::{Context, Machine};
use crate::vm::lower::lower;
use crate::vm::odds::distribution::{Distribution, Gaps, NEGLIGIBLE, Tally};
use crate::vm::odds::{Budget, NoOdds, OddsResult};

/// What it costs to set up a machine, in steps.
const START: usize = 5000;
/// In one playing, which the budget cannot stop part of the way through.
const MOST_PASSES: u64 = 100_000;

/// It has the program of [`check::expression`](crate::language::check::expression), whose one global it sets.
pub struct Enumerator(Arc<Program>);

impl Enumerator {
    /// With the whole expression.
    pub fn new(program: Program) -> (Self, Node) {
        let mut enumerator = Self(Arc::new(program));
        let whole = enumerator.played().clone();
        (enumerator, whole)
    }

    fn played(&mut self) -> &mut Node {
        let program = Arc::get_mut(&mut self.0).expect("no code outlives its playing");
        &mut program.routines[SETUP].body.parts[0].parts[1]
    }

    fn code(&self) -> Result<Code> {
        let inputs =
            Inputs { parameters: Vec::new(), tables: Vec::new(), player: Agent::Fixed, opponent: Agent::Fixed };
        lower(&self.0, &inputs, &[SETUP], Purpose::Enumerate)
    }

    pub fn kind(&self, node: &Node) -> Type {
        self.0.type_of(&self.0.instances[SETUP], node)
    }

    pub fn conversion(&self, node: &Node) -> Option<Conversion> {
        self.0.instances[SETUP].conversions.get(&node.id).copied()
    }

    /// Its value, as in [`Code::words`].
    pub fn word(&self, word: &str) -> i64 {
        self.0.lexicon.iter().take_while(|known| known.as_str() <= word).count() as i64
    }

    pub fn words(&self, distribution: &Distribution, kind: Type) -> Result<Vec<String>> {
        let code = self.code()?;
        Ok(distribution.outcomes.iter().map(|&(value, _)| code.show(value, kind)).collect())
    }

    /// What the machine says against a node whose parts have come to these values.
    pub(super) fn fault(&mut self, node: &Node, values: &[i64]) -> NoOdds {
        let settled = |(part, value): (&Node, &i64)| {
            let as_written =
                if self.conversion(part) == Some(Conversion::ToFraction) { value / fraction::ONE } else { *value };
            Node { id: part.id, ..Node::leaf(Op::Number(as_written), part.span) }
        };
        let parts = node.parts.iter().zip(values).map(settled).collect();
        *self.played() = Node { parts, ..node.clone() };
        let streams = Seed::new(0).trial(0);
        let table = Context { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), observer: &mut () };
        self.code().and_then(|code| Machine::new(&code).play(table)).map_or_else(NoOdds::Fault, |_| NoOdds::Unsupported)
    }

    /// The node must read no variable from outside it.
    pub(super) fn enumerate(&mut self, node: &Node, budget: &mut Budget) -> OddsResult {
        *self.played() = node.clone();
        let code = self.code().map_err(NoOdds::Fault)?;
        budget.spend(START + code.instructions.len())?;
        // `[0] * 1000` is one instruction, and much work.
        let repeats = |part: &Node| part.op == Op::Arithmetic(Arithmetic::Multiply) && self.kind(part).item().is_some();
        let pass = 1 + code.instructions.len() / 32 + 500 * node.all().filter(|part| repeats(part)).count();

        let (mut machine, mut dice) = (Machine::new(&code).with_most_passes(MOST_PASSES), Odometer::new());
        let (mut tally, streams) = (Tally::default(), Seed::new(0).trial(0));
        loop {
            let played =
                machine.play(Context { dice: &mut dice, agent_dice: streams.agent_dice(0), observer: &mut () });
            played
                .map_err(|fault| if machine.work() > MOST_PASSES { NoOdds::TooLarge } else { NoOdds::Fault(fault) })?;
            budget.spend(dice.asked / 2 + pass * (2 + machine.work() as usize / 2))?;
            if dice.chance < NEGLIGIBLE {
                tally.gaps = Gaps { below: true, above: true };
            } else {
                tally.add(machine.global(0), dice.chance)?;
            }
            if !dice.turn() {
                return tally.finish();
            }
        }
    }
}

/// Dice that turn over from one playing to the next, like those of [`enumerate`](crate::dice::enumerate). These give up
/// on a way that has become negligible, since an exploding die has no last one.
struct Odometer {
    /// For each question: the answer given, and how many there are.
    wheels: Vec<(u32, u32)>,
    next: usize,
    /// In this playing, with those that needed no wheel.
    asked: usize,
    chance: f64,
}

impl Odometer {
    fn new() -> Self {
        Self { wheels: Vec::new(), next: 0, asked: 0, chance: 1.0 }
    }

    fn answer(&mut self, answers: u32, chance_of: impl Fn(u32) -> f64) -> u32 {
        self.asked += 1;
        if self.chance < NEGLIGIBLE || answers == 1 {
            // Each face in turn, so that whatever is exploding stops.
            return self.asked as u32 % answers;
        }
        if self.next == self.wheels.len() {
            self.wheels.push((0, answers));
        }
        let (answer, _) = self.wheels[self.next];
        self.next += 1;
        self.chance *= chance_of(answer);
        answer
    }

    /// Moves on to the next way, if there is one.
    fn turn(&mut self) -> bool {
        (self.next, self.asked, self.chance) = (0, 0, 1.0);
        while self.wheels.pop_if(|(answer, answers)| *answer + 1 == *answers).is_some() {}
        self.wheels.last_mut().map(|(answer, _)| *answer += 1).is_some()
    }
}

impl Dice for Odometer {
    fn roll(&mut self, sides: u32) -> i32 {
        self.answer(sides, |_| 1.0 / f64::from(sides)) as i32 + 1
    }

    fn chance(&mut self, chance: Chance) -> bool {
        self.odds((chance.probability() * (1u64 << Chance::BITS) as f64) as i64, 1 << Chance::BITS)
    }

    fn odds(&mut self, times: i64, out_of: i64) -> bool {
        if times == 0 || times == out_of {
            return times == out_of;
        }
        self.answer(2, |answer| if answer == 1 { times } else { out_of - times } as f64 / out_of as f64) == 1
    }
}
