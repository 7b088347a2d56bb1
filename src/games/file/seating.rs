//! Finds who competes in one case, by playing its set-up or a few trials, and gives each seat its policy.

use std::sync::Arc;

use strum::VariantArray;

use super::learning::{choices, needs_a_goal};
use super::play::BoundMode;
use crate::dice::{Dice, Seed};
use crate::error::Result;
use crate::language::check::Tactic;
use crate::language::limits::SEATS;
use crate::language::program::{Program, REQUIREMENTS, SETUP};
use crate::language::tree::Choose;
use crate::model::Rivals;
use crate::params::Value;
use crate::text;
use crate::vm::bytecode::{Agent, Code, Inputs, Purpose};
use crate::vm::interpreter::{Asked, Context, Machine, Player};
use crate::vm::lower::lower;

const _: () =
    assert!(SEATS == crate::engine::SEATS, "the tallies have a column for each seat that the language allows");

/// The set-ups that are played, if the dice have a part in them.
const SET_UPS: u64 = 100;

/// Fills in [`Inputs::seats`]. `listed` is the value of `policy.seats`.
pub fn seated(program: &Arc<Program>, inputs: Inputs, listed: Option<&Value>) -> Result<Inputs> {
    let Some(count) = count(program, &inputs)? else { return Ok(inputs) };
    let agent = |name: &Value| Agent::VARIANTS.iter().copied().find(|it| Some(&*it.to_string()) == name.text());
    let seats = match listed.filter(|it| !it.items().is_empty()) {
        None => vec![inputs.player; count],
        Some(listed) if listed.items().len() == count => listed.items().iter().filter_map(agent).collect(),
        Some(listed) => {
            let cause = format!(
                "`policy.seats` has {}, but there are {count} seats",
                text::count(listed.items().len(), "agent")
            );
            return Err(listed.error(cause).help("give one for each seat, or set `policy.name` for all of them"));
        }
    };
    Ok(with_seats(inputs, seats))
}

fn with_seats(inputs: Inputs, seats: Vec<Agent>) -> Inputs {
    let strongest = seats.iter().copied().max().unwrap_or_default();
    Inputs { player: strongest, opponent: strongest, seats, ..inputs }
}

/// Joins several policies for one game into one case. `seating` has the index of each seat's or side's policy.
///
/// Each tactic becomes a rule that only its own seats follow. So does a fixed agent's key, after that policy's rules.
pub fn joined(policies: Vec<(Inputs, Vec<Tactic>)>, seating: &[usize]) -> (Inputs, Vec<Tactic>) {
    let agents = Vec::from_iter(seating.iter().map(|&policy| policies[policy].0.player));
    let (mut inputs, mut all) = (policies[0].0.clone(), Vec::new());
    for (policy, (own, mut tactics)) in policies.into_iter().enumerate() {
        tactics.retain(|tactic| tactic.rule.is_some() || own.player == Agent::Fixed);
        tactics.sort_by_key(|tactic| tactic.rule.is_none());
        let seats = (0..seating.len()).filter(|&seat| seating[seat] == policy).fold(0, |bits, seat| bits | 1 << seat);
        for tactic in tactics {
            inputs.followers.push(seats);
            all.push(Tactic { rule: Some(all.len()), ..tactic });
        }
    }
    match inputs.seats.is_empty() {
        true => (Inputs { player: agents[0], opponent: agents[1], ..inputs }, all),
        false => (with_seats(inputs, agents), all),
    }
}

impl BoundMode {
    pub(super) fn rivals(&self) -> Result<Rivals> {
        let (program, seats) = (&self.code.program, self.code.seats);
        let is_chosen = |choice: &Choose| seats > 0 || choice.opposed.is_some();
        if !choices(program, self.mode).any(is_chosen) || (seats == 0 && !self.meets_its_opponent()?) {
            return Err(Rivals::none());
        }
        needs_a_goal(program, self.mode, "a tournament")?;
        Ok(Rivals { sides: seats.max(2), are_seats: seats > 0, minimises: self.mode().sign() < 0.0 })
    }

    /// Whether the opponent has a choice in some trials of random play. A mode may share its rules with one that has an
    /// opponent, and have none itself.
    fn meets_its_opponent(&self) -> Result<bool> {
        const TRIALS: u64 = 1000;
        const WORK: u64 = 5_000_000;
        let inputs = Inputs { always_asks: true, ..self.inputs.played_by(Agent::Novice) };
        let code = lower(&self.code.program, &inputs, &[SETUP, self.mode().routine], Purpose::Play)?;
        let (mut machine, mut work) = (Machine::new(&code).with_iteration_limit(WORK), 0);
        let mut player = Onlooker { code: &code, has_seen_the_opponent: false };
        for trial in 0..TRIALS {
            self.trial(&mut machine, &mut player, (Seed::new(0), trial), &mut (), &mut Vec::new()).ok();
            work += machine.work();
            if player.has_seen_the_opponent || work > WORK {
                break;
            }
        }
        Ok(player.has_seen_the_opponent)
    }
}

/// Picks at random, and notes whether any choice is the opponent's.
struct Onlooker<'a> {
    code: &'a Code,
    has_seen_the_opponent: bool,
}

impl Player for Onlooker<'_> {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        self.has_seen_the_opponent |= self.code.questions[asked.question].is_opposed;
        Some(dice.pick(machine.options().len()))
    }
}

/// `None` in a game without seats.
fn count(program: &Arc<Program>, inputs: &Inputs) -> Result<Option<usize>> {
    let Some(seats) = &program.seats else { return Ok(None) };
    let code = lower(program, &inputs.played_by(Agent::Fixed), &[REQUIREMENTS, SETUP], Purpose::Play)?;
    let (name, mut counts) = (&program.globals[seats.list].name, std::collections::BTreeSet::new());
    let refuse = |cause: String, help: &str| Err(name.span.error(cause).help(help).into_error(&program.sources));
    for trial in 0..if program.instances[SETUP].effects.rolls.is_some() { SET_UPS } else { 1 } {
        let (mut machine, streams) = (Machine::new(&code), Seed::new(0).trial(trial));
        machine.play(Context { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), observer: &mut () })?;
        let records = machine.items(machine.global(seats.list));
        if records.iter().enumerate().any(|(at, record)| *record == 0 || records[..at].contains(record)) {
            return refuse(
                format!("each seat in `{}` needs a record of its own", name.text),
                "make them in a loop, as in `[Player() for n in 1..4]`",
            );
        }
        counts.insert(records.len());
    }
    match Vec::from_iter(counts)[..] {
        [count @ 2..=SEATS] => Ok(Some(count)),
        [count] => refuse(
            format!("`{}` has {}, and a game needs 2 to {SEATS}", name.text, text::count(count, "seat")),
            "for players who are all on one side, write `let` in place of `seats`",
        ),
        _ => refuse(
            format!("the number of seats in `{}` is up to the dice", name.text),
            "make it a `param`, and `sweep` that",
        ),
    }
}
