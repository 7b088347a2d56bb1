//! Tests of Dymaxion's rules, played with scripted dice (fixed lists of faces). This file has the shared fixture and
//! helpers.

mod day;
mod globe;
mod perks;
mod report;
mod roll;
mod vehicle;

use super::agents::Policy;
use super::agents::choices::Choices;
use super::agents::players::Players;
use super::parameters::{RollRules, Rules};
use super::rules::crawl::{Crawl, Ending};
use super::rules::event::{Event, Purpose};
use super::rules::globe::GLOBE;
use super::rules::party::Party;
use super::rules::roll::{Check, Roll};
use super::rules::seats::Seat;
use super::rules::terms::{Curber, Landscape, Task};
use crate::dice::Scripted;
use crate::model::Log;
use crate::scenario::Scenario;

/// The rolls made, in order.
#[derive(Default)]
struct Rolls(Vec<(Seat, Purpose, Roll)>);

impl Log<Event<'_>> for Rolls {
    fn tell(&mut self, event: Event<'_>) {
        if let Event::Rolled { seat, purpose, roll } = event {
            self.0.push((seat, purpose, roll));
        }
    }
}

type Game = Crawl<'static, Scripted, Players<'static, Scripted>, Rolls>;

const LEADER: Seat = 0;
const PATHS: Seat = 1;
const PREPPER: Seat = 2;
const MENDER: Seat = 3;

/// The default party in southern steppe, but with no perks, no vehicle properties and no helpers unless changed.
fn game(changes: &[&str]) -> Game {
    let plain = ["leader", "paths", "prepper", "mender"].map(|role| format!("rules.roles.{role}.perk=none"));
    let plain: Vec<&str> = plain.iter().map(String::as_str).chain(["party.vehicle=[]", "policy.helpers=0"]).collect();
    let read = Scenario::with("dymaxion/crawl", &[&plain, changes].concat())
        .read(|sheet| (Rules::read(RollRules::read(true, sheet), sheet).unwrap(), Policy::read(true, sheet)));
    let (rules, policy) = &*Box::leak(Box::new(read));
    let start = GLOBE.iter().position(|zone| (-40.0..-30.0).contains(&zone.latitude)).unwrap();
    let players = Players::new(policy, &Choices::CAREFUL, Scripted::new(&[]));
    let mut game = Crawl::new(rules, &Party::new(rules), start, Scripted::new(&[]), players, Rolls::default());
    game.morning();
    game
}

impl Game {
    /// Scripts the next faces of the dice, and clears the log of rolls. The previous script must have been used up.
    fn with(&mut self, faces: &[i32]) -> &mut Self {
        self.dice = Scripted::new(faces);
        self.log.0.clear();
        self
    }

    /// Scripts the dice like `with`, and makes the agent pick the first of its candidate exits.
    fn heading_out(&mut self, faces: &[i32]) -> &mut Self {
        self.player.agent_dice = Scripted::new(&[1]);
        self.with(faces)
    }

    /// Who made the latest roll, and against what.
    fn last_roll(&self) -> (Seat, Check) {
        self.log.0.last().map(|(seat, _, roll)| (*seat, roll.check)).unwrap()
    }

    fn try_task(&mut self, task: Task, faces: &[i32]) -> (Seat, Check) {
        let job = self.job(task, 11);
        self.with(faces).attempt(job);
        self.last_roll()
    }

    /// Gives steps of a curber other than trauma.
    fn afflict(&mut self, seat: Seat, curber: Curber, steps: usize) -> &mut Self {
        (0..steps).for_each(|_| self.suffer(seat, curber));
        self
    }

    fn steps(&self, curber: Curber) -> Vec<i32> {
        self.state.party.explorers[..self.state.party.size]
            .iter()
            .map(|explorer| explorer.steps[curber as usize])
            .collect()
    }

    fn flow(&mut self, seat: Seat) -> &mut i32 {
        &mut self.state.party.explorers[seat].flow
    }

    fn stands(&self, seat: Seat) -> bool {
        self.state.party.is_standing(seat)
    }
}

fn check(difficulty: i32, bonus: i32, advantage: i32) -> Check {
    Check { difficulty, bonus, advantage }
}
