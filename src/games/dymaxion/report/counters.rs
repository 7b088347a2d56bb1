//! Counts a crawl's events over many trials, and turns the counts into the report's breakdown tables and charts.

use super::flow_held::FlowHeld;
use super::narration::name;
use crate::games::agents::Firings;
use crate::games::dymaxion::parameters::Rules;
use crate::games::dymaxion::rules::event::{Event, Purpose};
use crate::games::dymaxion::rules::globe::{GLOBE, ZONES};
use crate::games::dymaxion::rules::seats::MAX_EXPLORERS;
use crate::games::dymaxion::rules::terms::{
    CURBERS, Curber, LANDS, Landscape, Mood, PERKS, PROPERTIES, Property, TASKS, Task,
};
use crate::model::{Breakdown, Cell, Form, Log, Topic, View};
use crate::params::Word;

/// Degrees of latitude in a row of the breakdown.
const BAND: usize = 15;

pub struct Counters {
    flow_held: FlowHeld,
    task_rolls: [u64; MAX_EXPLORERS],
    flow_gains: [u64; MAX_EXPLORERS],
    steps_by_seat: [[u64; CURBERS]; MAX_EXPLORERS],
    steps_by_land: [[u64; CURBERS]; LANDS],
    days_by_land: [u64; LANDS],
    /// First visits, and oceans rolled, by zone and landscape.
    zones: Vec<[u64; LANDS + 1]>,
    /// Attempts and successes by task.
    attempts: [[u64; 2]; TASKS],
    /// How many expeditions ended on each day, by ending.
    endings: Vec<[u64; 4]>,
    /// How often each mishap came up, by mood and by row of that mood's table.
    mishaps: Vec<Vec<u64>>,
    perks: [u64; PERKS],
    properties: [u64; PROPERTIES],
    pub tactics: Firings,
}

impl Log<Event<'_>> for Counters {
    #[inline(always)]
    fn tell(&mut self, event: Event<'_>) {
        match event {
            Event::Rolled { seat, purpose, roll } => {
                self.flow_held.count(&roll);
                self.task_rolls[seat] += u64::from(matches!(purpose, Purpose::Task(_)));
                self.flow_gains[seat] += u64::from(roll.earns_flow);
            }
            Event::Attempted { task, success } => {
                self.attempts[task as usize][0] += 1;
                self.attempts[task as usize][1] += u64::from(success);
            }
            Event::Suffered { seat, curber, landscape, .. } => {
                self.steps_by_seat[seat][curber as usize] += 1;
                self.steps_by_land[landscape as usize][curber as usize] += 1;
            }
            Event::SetsOut(state) | Event::Entered { state, is_new: true } => {
                self.zones[state.world.here][state.world.landscape as usize] += 1
            }
            Event::Revealed { zone, landscape: Landscape::Ocean } => self.zones[zone][Landscape::Ocean as usize] += 1,
            Event::Mishap { mood, row } => self.mishaps[mood as usize][row] += 1,
            Event::Overruled(fired) => self.tactics.count(fired),
            Event::PerkActs(perk) => self.perks[perk as usize] += 1,
            Event::VehicleActs(property) => self.properties[property as usize] += 1,
            Event::DayEnds(state) => self.days_by_land[state.world.landscape as usize] += 1,
            Event::Ends { state, ending } => self.endings[state.day as usize][ending as usize] += 1,
            Event::DayBegins(_)
            | Event::Rests { .. }
            | Event::Spent { .. }
            | Event::Lost
            | Event::Revealed { .. }
            | Event::TurnedBack
            | Event::Entered { is_new: false, .. }
            | Event::Delayed
            | Event::FlowChanged { .. }
            | Event::SiteFound
            | Event::Exploring { .. }
            | Event::Waived(_)
            | Event::Down(_)
            | Event::Healed { .. }
            | Event::Stands(_)
            | Event::Gone(_)
            | Event::GainedLevel { .. } => {}
        }
    }
}

impl Counters {
    pub fn new(rules: &Rules) -> Self {
        Self {
            flow_held: FlowHeld::default(),
            task_rolls: Default::default(),
            flow_gains: Default::default(),
            steps_by_seat: Default::default(),
            steps_by_land: Default::default(),
            days_by_land: Default::default(),
            zones: vec![Default::default(); ZONES],
            attempts: Default::default(),
            endings: vec![[0; 4]; rules.setup.days as usize + 1],
            mishaps: rules.mishaps.iter().map(|table| vec![0; table.rows().len()]).collect(),
            perks: [0; PERKS],
            properties: Default::default(),
            tactics: Firings::default(),
        }
    }

    /// Every breakdown table. `moods` are the moods whose mishap tables are listed.
    pub fn breakdowns(&self, rules: &Rules, moods: &[Mood], trials: u64) -> Vec<Breakdown> {
        let by_role = |key, title, unit| {
            Breakdown::new(key, title, unit).rows("Role", (0..rules.crew.roles.len()).map(|seat| name(rules, seat)))
        };
        let steps_of = |curber: usize| self.steps_by_seat.iter().map(|steps| steps[curber]).sum();
        let mut breakdowns = vec![
            self.flow_held.breakdown(&rules.rolls),
            by_role("task_rolls_by_role", "Who rolls the tasks", "Task rolls per expedition")
                .topic(Topic::Players)
                .column("rolls", |seat| Cell::Frequency(self.task_rolls[seat], trials)),
            by_role("flow_by_role", "Flow gains by role", "Rolls that earn flow, per expedition")
                .column("flow_gains", |seat| Cell::Frequency(self.flow_gains[seat], trials)),
            Breakdown::new("curbers_by_kind", "Curbers by kind", "Steps suffered per expedition")
                .rows("Curber", Curber::all())
                .column("steps", |curber| Cell::Frequency(steps_of(curber), trials)),
            by_role("curbers_by_role", "Curbers by role", "Steps suffered per expedition")
                .columns("Curber", Curber::all())
                .cells(|seat, curber| Cell::Frequency(self.steps_by_seat[seat][curber], trials)),
            Breakdown::new(
                "curbers_by_landscape",
                "Curbers by landscape",
                "Steps that the party suffers per day there",
            )
            .rows("Landscape", &Landscape::all()[..LANDS])
            .columns("Curber", Curber::all())
            .cells(|land, curber| Cell::Frequency(self.steps_by_land[land][curber], self.days_by_land[land])),
            Breakdown::new("success_by_task", "Success by task", "Share that succeed, with or without a roll")
                .rows("Task", Task::all())
                .column("success", |task| Cell::Share(self.attempts[task][1], self.attempts[task][0])),
            self.zones_by_latitude(),
            self.status_by_day(trials),
        ];
        breakdowns.extend(self.rules_in_play(rules, moods, trials));
        breakdowns
    }

    fn zones_by_latitude(&self) -> Breakdown {
        let mut bands = [[0; LANDS + 1]; 180 / BAND];
        for (zone, counts) in GLOBE.iter().zip(&self.zones) {
            bands[(90.0 - zone.latitude) as usize / BAND]
                .iter_mut()
                .zip(counts)
                .for_each(|(band, count)| *band += count);
        }
        let label = |band: usize| match (band * BAND).checked_sub(90) {
            Some(south) => format!("{south}° to {}° S", south + BAND),
            None => format!("{}° to {}° N", 90 - (band + 1) * BAND, 90 - band * BAND),
        };
        Breakdown::new(
            "zones_by_latitude",
            "Landscapes by latitude: zones visited and oceans rolled",
            "Share of zones at that latitude",
        )
        .rows("Latitude", (0..bands.len()).map(label))
        .columns("Landscape", Landscape::all())
        .cells(|band, landscape| Cell::Share(bands[band][landscape], bands[band].iter().sum()))
    }

    fn status_by_day(&self, trials: u64) -> Breakdown {
        let so_far = self.endings.iter().scan([0; 4], |ended: &mut [u64; 4], today| {
            *ended = std::array::from_fn(|ending| ended[ending] + today[ending]);
            Some([trials - ended.iter().sum::<u64>(), ended[0], ended[1], ended[2], ended[3]])
        });
        let so_far: Vec<_> = so_far.collect();
        Breakdown::new("status_by_day", "Expeditions still going, and how the others ended", "Share of expeditions")
            .rows("Day", 0..so_far.len())
            .columns("Status", ["still_going", "win", "stranded", "wiped_out", "out_of_time"])
            .cells(|day, status| Cell::Rate(so_far[day][status], trials))
    }

    /// The tables of how often each mishap, perk and vehicle property came into play. A perk or property that is not
    /// modelled gets no figure, to set it apart from one that never came up, which gets 0.
    fn rules_in_play(&self, rules: &Rules, moods: &[Mood], trials: u64) -> [Breakdown; 3] {
        let table = |name, title, heading, rows: Vec<(String, Option<u64>)>| {
            let label = |(name, count): &(String, Option<u64>)| {
                if count.is_some() { name.clone() } else { format!("{name} (not modelled)") }
            };
            Breakdown::new(name, title, "Times per expedition")
                .topic(Topic::Rules)
                .rows(heading, rows.iter().map(label))
                .column("times", |row| {
                    rows[row].1.map_or(Cell::Frequency(0, 0), |count| Cell::Frequency(count, trials))
                })
        };
        let mishaps = moods.iter().flat_map(|&mood| {
            let rows = rules.mishaps[mood as usize].rows().zip(&self.mishaps[mood as usize]);
            (1..)
                .zip(rows)
                .map(move |(number, (mishap, count))| (format!("{mood}, row {number}: {}", mishap.name), Some(*count)))
        });
        let shrugged_off =
            ("shrugged off by a reliable vehicle".to_owned(), Some(self.properties[Property::Reliable as usize]));
        let mishaps = mishaps.chain(rules.crew.properties().any(|it| it == Property::Reliable).then_some(shrugged_off));
        let perks = rules.perks_held().into_iter().filter(|_| rules.perks.on);
        let perks = perks.map(|perk| (perk.to_string(), perk.is_modelled().then_some(self.perks[perk as usize])));
        let properties = rules
            .crew
            .properties()
            .map(|it| (it.to_string(), it.is_modelled().then_some(self.properties[it as usize])));
        [
            table("mishaps", "How often each mishap comes up", "Mishap", mishaps.collect()),
            table("perks", "How often each perk comes into play", "Perk", perks.collect()),
            table(
                "vehicle",
                "How often each vehicle property comes into play",
                "Vehicle property",
                properties.collect(),
            ),
        ]
    }

    pub fn views() -> Vec<View> {
        vec![
            View::new("status_by_day", Form::Layers),
            View::new("flow_held", Form::Bars),
            View::new("curbers_by_kind", Form::Bars),
            View::new("curbers_by_role", Form::StackedBars),
            View::new("curbers_by_landscape", Form::StackedBars),
            View::new("zones_by_latitude", Form::HeatMap),
            View::new("task_rolls_by_role", Form::Bars),
            View::new("mishaps", Form::Bars),
            View::new("perks", Form::Bars),
        ]
    }
}
