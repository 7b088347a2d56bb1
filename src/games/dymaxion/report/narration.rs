//! Narrates a crawl for a replay: turns each event into a line of text, grouped by day.

use std::fmt;

use super::route_map;
use crate::games::dymaxion::parameters::Rules;
use crate::games::dymaxion::rules::crawl::{Ending, State};
use crate::games::dymaxion::rules::event::{Event, Purpose};
use crate::games::dymaxion::rules::roll::{Check, Roll};
use crate::games::dymaxion::rules::seats::Seat;
use crate::games::dymaxion::rules::terms::{Curber, Obstacle, Perk, Property, Purchase};
use crate::games::fired::Fired;
use crate::model::{Log, Story};
use crate::params::Word;
use crate::text::{self, count};

pub struct Narrator<'a> {
    rules: &'a Rules,
    story: &'a mut Story,
    /// The zones entered so far, in order, for the map.
    route: Vec<usize>,
    /// The perks and vehicle properties that add to the next roll, to be named in that roll's line.
    bonus_sources: Vec<String>,
}

/// An explorer's name: their role, followed by their seat number if another explorer has the same role.
pub fn name(rules: &Rules, seat: Seat) -> String {
    let role = rules.crew.roles[seat];
    if rules.crew.roles.iter().filter(|other| **other == role).count() > 1 {
        format!("{role} {}", seat + 1)
    } else {
        role.to_string()
    }
}

impl<'a> Narrator<'a> {
    pub fn new(rules: &'a Rules, story: &'a mut Story) -> Self {
        Self { rules, story, route: Vec::new(), bonus_sources: Vec::new() }
    }

    fn who(&self, seat: Seat) -> String {
        text::title(name(self.rules, seat))
    }

    /// Each explorer's flow and curbers, as in " Leader: flow 2, fatigue 1. Paths: down, climate 2."
    fn party_status(&self, state: &State) -> String {
        let explorer = |seat: Seat| {
            let explorer = &state.party.explorers[seat];
            let curbers = Curber::all().iter().zip(explorer.steps).filter(|(_, steps)| *steps > 0);
            let mut notes: Vec<_> = curbers.map(|(curber, steps)| format!("{curber} {steps}")).collect();
            notes
                .insert(0, if explorer.down.is_some() { "down".to_owned() } else { format!("flow {}", explorer.flow) });
            format!("{}: {}", self.who(seat), notes.join(", "))
        };
        state.party.present.iter().map(explorer).map(|line| format!(" {line}.")).collect()
    }
}

impl Log<Event<'_>> for Narrator<'_> {
    fn tell(&mut self, event: Event<'_>) {
        let (is_step, line) = match event {
            Event::SetsOut(state) => {
                self.route.push(state.world.here);
                let names: Vec<_> = (0..state.party.size).map(|seat| self.who(seat)).collect();
                return self.story.scene(format!("Setting out from {}: {}", place(state), text::and_list(&names)));
            }
            Event::DayBegins(state) => return self.story.scene(format!("Day {}", state.day)),
            Event::Ends { state, ending } => {
                self.story.map = Some(route_map::draw(&state.world, &self.route));
                let how = match ending {
                    Ending::Won => "The expedition is a success",
                    Ending::Stranded => "The expedition is stranded",
                    Ending::WipedOut => "The expedition is wiped out",
                    Ending::OutOfTime => "The expedition runs out of time",
                };
                return self.story.scene(format!(
                    "{how}, after {} and {}",
                    count(state.day, "day"),
                    count(state.world.zones_visited(), "zone")
                ));
            }
            Event::Attempted { .. } => return self.bonus_sources.clear(),
            Event::PerkActs(perk) => match perk_story(perk) {
                Some(what) => (false, format!("{}: {what}.", text::title(perk))),
                None => return self.bonus_sources.push(perk.to_string()),
            },
            Event::VehicleActs(
                property @ (Property::Enduring | Property::Streamlined | Property::Powerful | Property::Reliable),
            ) => (false, format!("The vehicle is {property}, and shrugs off the mishap.")),
            Event::VehicleActs(property) => return self.bonus_sources.push(property.to_string()),
            Event::Rolled { seat, purpose, roll } => {
                let bonus_sources = std::mem::take(&mut self.bonus_sources);
                let bonus_sources =
                    if bonus_sources.is_empty() { String::new() } else { format!(" ({})", bonus_sources.join(", ")) };
                match purpose {
                    Purpose::Task(task) => {
                        (true, format!("{} rolls to {task}{bonus_sources}: {roll}.", self.who(seat)))
                    }
                    Purpose::Resist(curber) => {
                        (false, format!("{} resists {curber}{bonus_sources}: {roll}.", self.who(seat)))
                    }
                    Purpose::StayAwake => (false, format!("{} fights sleep{bonus_sources}: {roll}.", self.who(seat))),
                }
            }
            Event::Overruled(Fired::NONE) => return,
            Event::Overruled(fired) => (true, fired.sentence()),
            Event::Rests { delayed: true } => (true, "The party is delayed, and rests.".into()),
            Event::Rests { delayed: false } => (true, "The party chooses to rest.".into()),
            Event::Spent { seat, on, price } => {
                let what = match on {
                    Purchase::Heal => "to heal a curber",
                    Purchase::Assist => "to assist",
                    Purchase::Auto => "to succeed without a roll",
                    Purchase::Advantage => "on an advantage",
                };
                (false, format!("{} spends {price} flow {what}.", self.who(seat)))
            }
            Event::Lost => (false, "The party is lost, and takes an exit at random.".into()),
            Event::Revealed { landscape, .. } => (false, format!("The landscape die shows {landscape} ahead.")),
            Event::TurnedBack => (true, "The ocean turns the party back.".into()),
            Event::Entered { state, is_new } => {
                self.route.push(state.world.here);
                let zone = if is_new {
                    format!("zone {}", state.world.zones_visited())
                } else {
                    "a zone that it knows".to_owned()
                };
                (true, format!("The party enters {zone}: {}.", place(state)))
            }
            Event::Mishap { mood, row } => (
                false,
                format!(
                    "Mishap: {}.",
                    self.rules.mishaps[mood as usize].rows().nth(row).map_or("", |mishap| &mishap.name)
                ),
            ),
            Event::Delayed => (false, "The party will lose tomorrow to the delay.".into()),
            Event::FlowChanged { seat, flow } => (false, format!("{} now has {flow} flow.", self.who(seat))),
            Event::SiteFound => (true, "There is a site here, and the rivals have seen it too.".into()),
            Event::Exploring { obstacle, rivals_help } => {
                let article = if obstacle == Obstacle::Rubble { "" } else { "a " };
                (
                    false,
                    format!("In the way: {article}{obstacle}.{}", if rivals_help { " The rivals help." } else { "" }),
                )
            }
            Event::Waived(task) => (true, format!("The site provides: no roll to {task}.")),
            Event::Suffered { seat, curber, steps, .. } => {
                (false, format!("{} suffers step {steps} of {curber}.", self.who(seat)))
            }
            Event::Down(seat) => (false, format!("{} is down.", self.who(seat))),
            Event::Healed { seat, curber, steps_left: 0 } => (false, format!("{} is rid of {curber}.", self.who(seat))),
            Event::Healed { seat, curber, .. } => (false, format!("{} heals a step of {curber}.", self.who(seat))),
            Event::Stands(seat) => (false, format!("{} stands again.", self.who(seat))),
            Event::Gone(seat) => (true, format!("{} has been down too long, and is gone.", self.who(seat))),
            Event::GainedLevel { seat, level } => (true, format!("{} reaches level {level}.", self.who(seat))),
            Event::DayEnds(state) => (true, format!("Night.{}", self.party_status(state))),
        };
        if is_step { self.story.step(line) } else { self.story.detail(line) }
    }
}

/// The words for what a perk has just done, or `None` for a perk that only adds to a roll or has no effect.
fn perk_story(perk: Perk) -> Option<&'static str> {
    Some(match perk {
        Perk::Shield | Perk::Sacrifice => "another takes the step",
        Perk::Energy => "the first cycles need no roll",
        Perk::Nose => "the party keeps its course",
        Perk::Nuclear | Perk::Geiger => "the radiation is avoided",
        Perk::Stars => "a neighbouring zone is made out",
        Perk::Multipass => "the lock opens",
        Perk::Resources => "the site restocks the party",
        Perk::Burger => "the step becomes another curber",
        Perk::Surstromming => "no harm comes of it",
        Perk::HealingHands | Perk::Listener | Perk::Insects => "the night brings healing",
        Perk::Rock => "the flow gained is multiplied",
        Perk::Inspirer
        | Perk::Adaptive
        | Perk::Road
        | Perk::Secrets
        | Perk::Honey
        | Perk::Pests
        | Perk::Traps
        | Perk::Macgyver
        | Perk::Toolbox
        | Perk::ReadIt
        | Perk::Jester
        | Perk::None
        | Perk::People
        | Perk::Sights
        | Perk::Powerbank
        | Perk::Fugu
        | Perk::Poison
        | Perk::Clean
        | Perk::Eavesdropper
        | Perk::Prepared
        | Perk::Mirrors
        | Perk::Polyglot
        | Perk::Coffee
        | Perk::Guess
        | Perk::Art
        | Perk::Value => return None,
    })
}

fn place(state: &State) -> String {
    let latitude = state.world.zone().latitude;
    format!("{} at {:.0}° {}", state.world.landscape, latitude.abs(), if latitude > 0.0 { "N" } else { "S" })
}

/// As in `14 +3 +2 flow = 19 against 11, best of 2 dice: success`.
impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Check { difficulty, bonus, advantage }, kept) = (self.check, self.throw.kept);
        let flow = if self.flow.added > 0 { format!(" +{} flow", self.flow.added) } else { String::new() };
        write!(f, "{kept} {bonus:+}{flow} = {} against {difficulty}", kept + bonus + self.flow.added)?;
        if advantage != 0 {
            let which = if advantage > 0 { "best" } else { "worst" };
            write!(f, ", {which} of {}", count(1 + advantage.abs(), "die"))?;
        }
        f.write_str(match (self.success, self.earns_flow, self.resets_flow()) {
            (true, true, _) => ": success, and flow",
            (true, false, _) => ": success",
            (false, _, true) => ": failure, and the flow is lost",
            (false, _, false) => ": failure",
        })
    }
}
