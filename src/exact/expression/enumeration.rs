//! Exhaustive enumeration: plays part of an expression on the interpreter, once for every way that its dice can fall.

use std::sync::Arc;

use crate::dice::{Chance, Dice, Seed};
use crate::error::Result;
use crate::fraction;
use crate::language::program::{Program, SETUP};
use crate::language::tree::{Arithmetic, Conversion, Expr, ExprKind, Literal, NodeMut, StatementKind};
use crate::language::types::Type;
use crate::vm::bytecode::{Code, Inputs, Purpose};
use crate::vm::interpreter::{Context, Machine};
use crate::vm::lower::lower;
use crate::vm::odds::distribution::{Distribution, Gaps, NEGLIGIBLE, Tally};
use crate::vm::odds::{Budget, OddsError, OddsResult};

/// What it costs to set up a machine, in steps.
const START: usize = 5000;
/// The limit on loop iterations in one playing, which the budget cannot stop part of the way through.
const MOST_PASSES: u64 = 100_000;

pub struct Enumerator {
    /// The program of [`check::expression`](crate::language::check::expression). The value that it assigns to its one
    /// global is replaced by whatever is to be played.
    program: Arc<Program>,
    /// The interned words, as in [`Code::words`].
    words: Vec<String>,
}

impl Enumerator {
    /// Also gives the whole expression.
    pub fn new(program: Program) -> Result<(Self, Expr)> {
        let mut enumerator = Self { program: Arc::new(program), words: Vec::new() };
        enumerator.words = enumerator.code()?.words;
        let whole = enumerator.played().clone();
        Ok((enumerator, whole))
    }

    fn played(&mut self) -> &mut Expr {
        let program = Arc::get_mut(&mut self.program).expect("no code outlives its playing");
        let StatementKind::Assign { value, .. } = &mut program.instances[SETUP].body.statements[0].kind else {
            unreachable!("the setup only assigns")
        };
        value
    }

    fn code(&self) -> Result<Code> {
        let inputs = Inputs::default();
        lower(&self.program, &inputs, &[SETUP], Purpose::Enumerate)
    }

    /// The value that the interpreter gives a word.
    pub fn word(&self, word: &str) -> i64 {
        self.words.iter().position(|known| known == word).map_or(0, |at| at as i64 + 1)
    }

    /// What each outcome is called.
    pub fn names(&self, distribution: &Distribution, kind: Type) -> Result<Vec<String>> {
        let code = self.code()?;
        Ok(distribution.outcomes.iter().map(|&(value, _)| code.show(value, kind)).collect())
    }

    /// The interpreter's own error for an expression whose operands have these values.
    pub(super) fn fault(&mut self, expr: &Expr, values: &[i64]) -> OddsError {
        *self.played() = expr.clone();
        for (operand, value) in NodeMut::Expr(self.played()).operands().zip(values) {
            let unconverted =
                if operand.conversion == Some(Conversion::ToFraction) { value / fraction::ONE } else { *value };
            operand.kind = ExprKind::Literal(Literal::Number(unconverted));
        }
        let streams = Seed::new(0).trial(0);
        let context = Context { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), observer: &mut () };
        self.code()
            .and_then(|code| Machine::new(&code).play(context))
            .map_or_else(OddsError::Fault, |_| OddsError::Unsupported)
    }

    /// The expression must read no variable from outside it.
    pub(super) fn enumerate(&mut self, expr: &Expr, budget: &mut Budget) -> OddsResult {
        *self.played() = expr.clone();
        let code = self.code().map_err(OddsError::Fault)?;
        budget.spend(START + code.instructions.len())?;
        // `[0] * 1000` is one instruction, and much work.
        let repeats = |part: &Expr| part.operands_of(Arithmetic::Multiply).is_some() && part.ty.item().is_some();
        let pass = 1 + code.instructions.len() / 32 + 500 * expr.walk().filter(|part| repeats(part)).count();

        let (mut machine, mut dice) = (Machine::new(&code).with_iteration_limit(MOST_PASSES), Odometer::new());
        let (mut tally, streams) = (Tally::default(), Seed::new(0).trial(0));
        loop {
            let played =
                machine.play(Context { dice: &mut dice, agent_dice: streams.agent_dice(0), observer: &mut () });
            played.map_err(
                |fault| if machine.work() > MOST_PASSES { OddsError::TooLarge } else { OddsError::Fault(fault) },
            )?;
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

/// Dice that go through every sequence of outcomes in turn, as an odometer counts, like those of
/// [`enumerate`](crate::dice::enumerate). These cut off a sequence once its chance is negligible, since an exploding die has
/// no last one.
struct Odometer {
    /// For each random event so far: its outcome, and how many outcomes it has.
    wheels: Vec<(u32, u32)>,
    next: usize,
    /// The random events in this playing, with those that needed no wheel.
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
