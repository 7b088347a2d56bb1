//! Attempting a task on a crawl: adds up the helpers, perks and flow, rolls until the attempt succeeds or fails, and
//! updates the roller's flow and deeds.

use super::Crawl;
use crate::dice::Dice;
use crate::games::branchless::only_if;
use crate::games::dymaxion::rules::assignment::Assignment;
use crate::games::dymaxion::rules::deeds::Deed;
use crate::games::dymaxion::rules::event::{Event, Log, Purpose};
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::roll::{Attempt, Check, Roll};
use crate::games::dymaxion::rules::seats::Seat;
use crate::games::dymaxion::rules::terms::{Obstacle, Perk, Property, Purchase, Quality, Task};

/// A task to attempt, with what the situation adds to each of its rolls.
#[derive(Clone, Copy)]
pub struct Job {
    pub task: Task,
    pub obstacle: Option<Obstacle>,
    pub difficulty: i32,
    pub resistance: i32,
    pub bonus: i32,
    pub advantage: i32,
    pub overdrive: bool,
}

/// The result of attempting a task.
#[derive(Clone, Copy, Default)]
pub struct Attempted {
    pub success: bool,
    /// The explorer who rolled, or `None` if no roll was made.
    pub roller: Option<Seat>,
    /// How many of the first roll's dice beat the difficulty.
    pub first_beating: i32,
}

impl<D: Dice, P: Player, L: Log> Crawl<'_, D, P, L> {
    /// A task that one roll decides, with no modifiers.
    #[inline]
    pub fn job(&self, task: Task, difficulty: i32) -> Job {
        Job { task, obstacle: None, difficulty, resistance: 1, bonus: 0, advantage: 0, overdrive: false }
    }

    /// A job to navigate, drive, restock or shelter, at today's difficulty for the current landscape.
    #[inline]
    pub fn travel_job(&self, task: Task) -> Job {
        let terrain = &self.rules.lands.terrain[self.state.world.landscape as usize];
        self.job(task, self.today.travel_difficulty + terrain.modifiers[task as usize])
    }

    /// Attempts a task. It fails with no roll if nobody is standing, and succeeds with no roll if flow buys the
    /// success.
    #[inline(always)]
    pub fn attempt(&mut self, job: Job) -> Attempted {
        let attempted = match self.state.party.assignment(self.rules, job.task, job.obstacle) {
            None => Attempted::default(),
            Some(assignment) if self.buys_success(assignment.seat(), &job) => {
                Attempted { success: true, ..Attempted::default() }
            }
            Some(assignment) => self.roll_for(job, assignment),
        };
        self.log.tell(Event::Attempted { task: job.task, success: attempted.success });
        attempted
    }

    /// Logs a task whose result needs no roll, and returns `success`.
    #[inline]
    pub fn without_a_roll(&mut self, task: Task, success: bool) -> bool {
        self.log.tell(Event::Attempted { task, success });
        success
    }

    #[inline]
    fn buys_success(&mut self, seat: Seat, job: &Job) -> bool {
        job.task == Task::Explore && self.buy(seat, Purchase::Auto)
    }

    /// Rolls until the attempt succeeds or fails.
    #[inline(always)]
    fn roll_for(&mut self, job: Job, assignment: Assignment) -> Attempted {
        let (seat, bonus) = (assignment.seat(), assignment.bonus + job.bonus);
        assignment.perks().for_each(|perk| self.log.tell(Event::PerkActs(perk)));
        if assignment.uses_large {
            self.log.tell(Event::VehicleActs(Property::Large));
        }
        let mut advantage = job.advantage;
        if self.rules.travel.takes_helpers[job.task as usize] {
            let (helpers, count) = assignment.helpers(self.player.helpers().min(self.rules.travel.max_helpers));
            self.state.party.deeds.note(Deed::Helped, helpers);
            advantage += count;
        }

        let (mut attempt, mut first_beating) = (Attempt::new(&self.rules.rolls, job.resistance), None);
        loop {
            let overdrive = i32::from(job.overdrive && first_beating.is_none());
            let check = Check {
                difficulty: job.difficulty,
                bonus: bonus + self.assistance(seat),
                advantage: advantage + overdrive,
            };
            let roll = self.roll(seat, Purpose::Task(job.task), assignment.quality, check);
            self.outcome.task_rolls += 1;
            self.outcome.task_flow_gains += i64::from(roll.earns_flow);
            let first_beating = *first_beating.get_or_insert(roll.throw.beating);
            // Fast path: most tasks have a resistance of 1, so the first roll decides, with no progress to count.
            if let Some(success) = if job.resistance == 1 { Some(roll.success) } else { attempt.count(&roll) } {
                return Attempted { success, roller: Some(seat), first_beating };
            }
        }
    }

    /// The bonus from the first other explorer who spends flow to assist, or 0 if none does.
    #[inline]
    fn assistance(&mut self, roller: Seat) -> i32 {
        let others = self.state.party.standing.without(roller);
        let is_assisted =
            self.player.considers(Purchase::Assist) && others.iter().any(|seat| self.buy(seat, Purchase::Assist));
        only_if(is_assisted, self.rules.travel.assist_bonus)
    }

    /// Makes one roll, whether for a task, to resist a curber or to stay awake. Applies the modifiers that every roll
    /// has (flow, curbers, the jester perk), and then updates the roller's flow, deeds and the metrics.
    #[inline(always)]
    pub fn roll(&mut self, seat: Seat, purpose: Purpose, quality: Quality, mut check: Check) -> Roll {
        let rules = self.rules;
        if self.buy(seat, Purchase::Advantage) {
            check.advantage += 1;
        }
        if self.state.party.other_holder(seat, Perk::Jester).is_some() && !self.today.has_rolled.contains(seat) {
            self.log.tell(Event::PerkActs(Perk::Jester));
            check.bonus += rules.perks.jester_bonus;
        }
        self.today.has_rolled.insert(seat);
        let explorer = &self.state.party.explorers[seat];
        check.advantage -= explorer.curbers.and(rules.curbers.hindering[quality as usize]).count();

        let flow = rules.rolls.flow(explorer.flow, explorer.has_just_gained);
        let roll = rules.rolls.resolve(check, flow, check.throw(flow.added, &mut self.dice));
        self.state.party.explorers[seat].has_just_gained = roll.earns_flow;
        self.log.tell(Event::Rolled { seat, purpose, roll });
        let gain = if self.state.party.holds(seat, Perk::Rock) && roll.earns_flow {
            self.log.tell(Event::PerkActs(Perk::Rock));
            rules.perks.rock_flow
        } else {
            1
        };
        self.set_flow(seat, rules.rolls.flow_after(&roll, gain));
        self.state.party.deeds.note_roll(seat, &roll);
        self.outcome.rolls += 1;
        self.outcome.flow_gains += i64::from(roll.earns_flow);
        self.outcome.flow_earned += i64::from(only_if(roll.earns_flow, gain));
        self.outcome.flow_resets += i64::from(roll.resets_flow());
        roll
    }

    #[inline]
    pub fn set_flow(&mut self, seat: Seat, flow: i32) {
        self.state.party.explorers[seat].flow = flow;
        self.outcome.peak_flow = self.outcome.peak_flow.max(flow.into());
    }

    /// Spends the explorer's flow on a purchase, if they choose to and have enough. Returns whether they did.
    #[inline]
    pub fn buy(&mut self, seat: Seat, on: Purchase) -> bool {
        let (flow, price) = (&mut self.state.party.explorers[seat].flow, self.rules.rolls.price(on));
        let buys = self.player.buys(on, *flow) && *flow >= price;
        if buys {
            *flow -= price;
            self.outcome.flow_spent += i64::from(price);
            self.log.tell(Event::Spent { seat, on, price });
        }
        buys
    }

    /// Whether any standing explorer has this perk. If so, logs that the perk came into play.
    #[inline]
    pub fn perk_acts(&mut self, perk: Perk) -> bool {
        let acts = self.state.party.has(perk);
        if acts {
            self.log.tell(Event::PerkActs(perk));
        }
        acts
    }

    /// Whether the vehicle has this property. If so, logs that the property came into play.
    #[inline]
    pub fn vehicle_acts(&mut self, property: Property) -> bool {
        let acts = self.state.party.vehicle_is(property);
        if acts {
            self.log.tell(Event::VehicleActs(property));
        }
        acts
    }
}
