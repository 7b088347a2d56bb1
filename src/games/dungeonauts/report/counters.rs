//! Counts the game's events over many trials, and turns the counts into breakdowns (tables of statistics) and charts.

use crate::engine::Collector;
use crate::games::agents::Firings;
use crate::games::dungeonauts::agents::Policy;
use crate::games::dungeonauts::parameters::{MAX_DUNGEONAUTS, Rules};
use crate::games::dungeonauts::rules::employee::{ADVANCES, Advance, Job, Purpose, job};
use crate::games::dungeonauts::rules::event::Event;
use crate::games::dungeonauts::rules::roll::Band;
use crate::model::{Breakdown, Cell, Form, Log, Marker, Topic, View};
use crate::params::Word;

/// A gap is an employee's level minus the franchise's. The last row of `offers_by_gap` holds this gap and all wider
/// ones.
const WIDEST_GAP: usize = 6;

/// The number of rolls that fell in each band.
#[derive(Clone, Copy, Default)]
struct Bands([u64; 3]);

impl Bands {
    #[inline]
    fn count(&mut self, band: Band) {
        self.0[band as usize] += 1;
    }

    fn share(&self, band: usize) -> Cell {
        Cell::Share(self.0[band], self.0.iter().sum())
    }
}

#[derive(Default)]
pub struct Counters {
    /// Indexed by the roll's `Purpose`.
    bands: [Bands; 6],
    /// Experience marked, indexed by seat and band.
    xp: [[u64; 3]; 2 + MAX_DUNGEONAUTS],
    advances: [u64; ADVANCES],
    tactics: Firings,
    /// Headhunting rolls, indexed by the gap minus 1.
    gaps: [Bands; WIDEST_GAP],
    /// For the end of each week: how many companies were solvent, and the cash of all that began the week.
    weeks: Vec<(u64, Collector)>,
    /// The final cash of solvent companies, and of bankrupt ones.
    final_cash: [Collector; 2],
}

impl Log<Event> for Counters {
    #[inline(always)]
    fn tell(&mut self, event: Event) {
        match event {
            Event::DebtRolled { band, .. } => self.bands[Purpose::Debt as usize].count(band),
            Event::JobsRolled { band, .. } => self.bands[Purpose::Jobs as usize].count(band),
            Event::Moved { seat, purpose, made } => {
                self.bands[purpose as usize].count(made.band);
                self.xp[seat][made.band as usize] += u64::from(made.marks_xp);
            }
            Event::Overruled(fired) => self.tactics.count(fired),
            Event::Advanced { advance, .. } => self.advances[advance as usize] += 1,
            Event::Prospects { gap, band, .. } => {
                self.bands[Purpose::Headhunting as usize].count(band);
                self.gaps[WIDEST_GAP.min(gap as usize) - 1].count(band);
            }
            Event::WeekEnds { week, cash, is_solvent } => {
                let (solvent, all_cash) = &mut self.weeks[week as usize - 1];
                *solvent += u64::from(is_solvent);
                all_cash.add(cash);
            }
            Event::SeasonEnds { cash, is_solvent } => self.final_cash[usize::from(!is_solvent)].add(cash),
            Event::WeekBegins { .. }
            | Event::GigBegins(_)
            | Event::Injured { .. }
            | Event::GigSunk
            | Event::HaulSeized(_)
            | Event::Sold { .. }
            | Event::BooksDone { .. }
            | Event::Invested { .. }
            | Event::Countered(_)
            | Event::GaveNotice { .. }
            | Event::Replaced(..)
            | Event::Recovered(_) => {}
        }
    }
}

impl Counters {
    pub fn new(weeks: usize) -> Self {
        Self { weeks: vec![Default::default(); weeks], ..Self::default() }
    }

    /// The breakdowns that only a season has: survival, cash and offers from rivals.
    pub fn of_weeks(&self, trials: u64) -> Vec<Breakdown> {
        let by_week = |name, title, unit| {
            Breakdown::new(name, title, unit).topic(Topic::Counting).rows("Week", 1..=self.weeks.len())
        };
        let gaps = (1..=WIDEST_GAP).map(|gap| if gap < WIDEST_GAP { gap.to_string() } else { format!("{gap}+") });
        vec![
            by_week("survival_by_week", "Survival by week", "Companies still solvent")
                .column("solvent", |week| Cell::Rate(self.weeks[week].0, trials)),
            by_week(
                "cash_by_week",
                "Cash by week, among the companies that began the week",
                "Cash at the end of the week",
            )
            .column("cash", |week| Cell::Mean(self.weeks[week].1.sample())),
            Breakdown::new("final_cash", "Cash at the end of the season", "Cash")
                .rows("Result", ["solvent", "bankrupt"])
                .column("cash", |result| Cell::Mean(self.final_cash[result].sample())),
            Breakdown::new("offers_by_gap", "Offers by level gap", "Share of an employee's weeks that bring an offer")
                .rows("Levels above the franchise", gaps)
                .column("offer", |gap| self.gaps[gap].share(Band::Strong as usize)),
        ]
    }

    /// The breakdowns that both modes have: bands, experience, advancements and tactics.
    pub fn of_moves(&self, policy: &Policy, is_season: bool, trials: u64) -> Vec<Breakdown> {
        let (purposes, jobs, noun): (&[_], &[_], _) = if is_season {
            (Purpose::all(), Job::all(), "season")
        } else {
            (&[Purpose::Gig], &[Job::Dungeonaut], "session")
        };
        let xp = |of: Job, band: Band| {
            (0..).zip(&self.xp).filter(|(seat, _)| job(*seat) == of).map(|(_, xp)| xp[band as usize]).sum()
        };
        let breakdowns = [
            Breakdown::new("bands_by_roll", "The three bands, by kind of roll", "Share of rolls")
                .rows("Roll", purposes)
                .columns("Band", Band::all())
                .cells(|row, band| self.bands[purposes[row] as usize].share(band)),
            Breakdown::new(
                "xp_by_source",
                "Where experience comes from",
                &format!("XP per {noun}, for all in that job"),
            )
            .rows("Job", jobs)
            .columns("Source", ["strong_hit_on_a_suggestion", "miss_on_a_highlighted_stat"])
            .cells(|row, source| Cell::Frequency(xp(jobs[row], [Band::Strong, Band::Miss][source]), trials)),
            Breakdown::new("advancements", "Advancements taken", &format!("Times per {noun}"))
                .rows("Advancement", Advance::all())
                .column("times", |advance| Cell::Frequency(self.advances[advance], trials)),
        ];
        breakdowns.into_iter().chain(policy.tactics.breakdown(&self.tactics, trials, noun)).collect()
    }

    pub fn views_of_moves() -> Vec<View> {
        vec![View::new("bands_by_roll", Form::Bars), View::new("xp_by_source", Form::StackedBars)]
    }

    pub fn views_of_weeks(rules: &Rules) -> Vec<View> {
        let limit = rules.money.credit_limit;
        let marker = Marker { value: i64::from(-limit - 1), label: format!("credit limit: {limit}") };
        vec![
            View::new("survival_by_week", Form::Curve),
            View::new("cash_by_week", Form::Spread),
            View::new("final_cash", Form::SplitHistogram { noun: "seasons".into(), marker: Some(marker) }),
            View::new("bands_by_roll", Form::Bars),
            View::new("offers_by_gap", Form::Bars),
            View::new("xp_by_source", Form::StackedBars),
        ]
    }
}
