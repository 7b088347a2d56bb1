//! Counts the seats of one case, by playing its set-up, and gives each its agent.

use std::sync::Arc;

use strum::VariantArray;

use crate::dice::Seed;
use crate::error::Result;
use crate::language::limits::SEATS;
use crate::language::program::{Program, REQUIREMENTS, SETUP};
use crate::params::Value;
use crate::text;
use crate::vm::bytecode::{Agent, Inputs, Purpose};
use crate::vm::interpreter::{Context, Machine};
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
    let strongest = seats.iter().copied().max().unwrap_or_default();
    Ok(Inputs { player: strongest, opponent: strongest, seats, ..inputs })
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
