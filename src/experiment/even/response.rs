//! Answers the search's questions by playing the game. Every point plays the same trials.
//!
//! Options would all be worth the same, nothing, in a game that cannot be won or whose options are all useless. Two things
//! keep the search from that answer, beside the targets. Worths in a rate are divided by how far its variance has
//! [shrunk](super::subject::Measured::shrinkage), and they are levelled to no less than the middle one was at first.

use super::Even;
use super::coarse::{Options, Owner};
use super::keys;
use super::search::{Point, Reading, Response, SLACK, with};
use super::subject::{Figure, Measured, Ranked, Sample, Subject, median};
use crate::engine::{Control, Stopped};
use crate::experiment::candidate::Candidate;
use crate::experiment::race::Target;
use crate::model::{Habits, Metric, OptionWorth};

/// With more options than this, a cell of their table is taken to move only its own row's worth.
const FEW_OPTIONS: usize = 6;
/// The most by which a change may raise an option's [`still_taken`](OptionWorth::still_taken).
const MOST_MORE_FORCED: f64 = 0.25;
/// No option's [excess](Options::excesses) counts as more than this, so that one that dominates leaves others room to move.
const MOST_EXCESS: f64 = 1.5;

pub struct Game<'a> {
    even: &'a Even,
    pub figures: &'a [Figure],
    /// The scenario with no changes.
    pub before: &'a Measured,
    /// The metric whose unit the figures have.
    metric: Metric,
    fair_share: Option<f64>,
    /// What the figures should be near, before any change.
    first_centre: f64,
    /// The case whose policy the agent starts from.
    pub start: Candidate,
    /// What is added to each value, so that the search agrees with a larger sample. It is empty until there is one.
    corrections: Vec<f64>,
    pub control: &'a Control,
}

/// What is kept of a point, beside its figures.
#[derive(Clone)]
pub struct State {
    /// `None` for an agent that learns nothing.
    pub habits: Option<Habits>,
    /// What its worths were divided by.
    pub shrinkage: f64,
}

/// The figures that a key is taken to move, beside the targets' metrics.
#[derive(Clone, Copy, PartialEq)]
enum Moves {
    All,
    Only(usize),
    Nothing,
}

impl<'a> Game<'a> {
    pub fn new(
        even: &'a Even,
        (figures, before): (&'a [Figure], &'a Measured),
        start: Candidate,
        control: &'a Control,
    ) -> Self {
        let (subject, scenario) = (&even.subject, &even.outline.scenario);
        let (metric, fair_share) = (subject.metric(scenario), subject.fair_share(scenario, before));
        let at_first = Vec::from_iter(figures.iter().filter_map(|it| before.estimate(it).estimate));
        let first_centre = centre(&at_first, subject, fair_share, before);
        Self { even, figures, before, metric, fair_share, first_centre, start, corrections: Vec::new(), control }
    }

    fn moves(&self, key: usize) -> Moves {
        match self.owner(key) {
            _ if self.figures.len() <= FEW_OPTIONS || self.before.ranking.is_none() => Moves::All,
            Owner::Option(figure, _) => Moves::Only(figure),
            Owner::Game => Moves::All,
            Owner::Nobody => Moves::Nothing,
        }
    }

    /// `None` if the game refuses this point's values, or meets a fault with them.
    fn measure(
        &self,
        point: &Point,
        held: Option<&Habits>,
        moves: Moves,
    ) -> Result<Option<(Measured, Candidate)>, Stopped> {
        let ranked = match moves {
            Moves::All => Ranked::All,
            Moves::Only(figure) => Ranked::Only(&self.figures[figure].name),
            Moves::Nothing => Ranked::Nothing,
        };
        let even = self.even;
        let sample =
            Sample { trials: 0..even.search_trials, has_metrics: !even.targets.is_empty(), ranked, adapts: false };
        let candidate =
            Candidate::base(&even.outline.scenario).changed(String::new(), &keys::changes(&even.keys, point));
        let candidate = candidate.ok().map(|it| it.starting_from(&self.start));
        let candidate = candidate.map(|it| held.map_or_else(|| it.clone(), |habits| it.holding(habits)));
        let measured = candidate.and_then(|it| Some((even.subject.measure(&it, &sample, self.control).ok()??, it)));
        self.control.check_stopped().map(|()| measured)
    }

    /// The figures, and then the targets' metrics, with their corrections. `None` if one has no value.
    fn values(&self, measured: &Measured) -> impl Iterator<Item = Option<f64>> {
        let targets = self.even.targets.iter().map(|it| measured.value_of(it));
        let values = (0..self.figures.len()).map(|at| self.figure(measured, at)).chain(targets);
        values.enumerate().map(|(at, value)| Some(value? + self.corrections.get(at).unwrap_or(&0.0)))
    }

    /// From now on the search's values at this point are those of a larger sample, and those nearby move with them.
    pub fn correct(&mut self, point: &Point, larger_sample: &Measured) -> Result<(), Stopped> {
        self.corrections.clear();
        let own = self.at(point)?.into_iter().flat_map(|it| it.figures);
        let corrections = own.zip(self.values(larger_sample)).map(|(own, better)| better.map_or(0.0, |it| it - own));
        self.corrections = corrections.collect();
        Ok(())
    }

    /// `None` for an option that has come to be forced on the players, as its worth would seem to fall.
    fn figure(&self, measured: &Measured, at: usize) -> Option<f64> {
        let figure = &self.figures[at];
        let can_be_trusted = measured.still_taken(figure) <= self.before.still_taken(figure) + MOST_MORE_FORCED;
        Some(measured.estimate(figure).estimate? / measured.shrinkage(self.before)).filter(|_| can_be_trusted)
    }

    fn tolerance_at(&self, centre: f64) -> f64 {
        self.even.tolerance.unwrap_or_else(|| self.even.subject.tolerance(&self.metric, self.before, centre))
    }

    /// Of its figures, which must be options that are seldom offered: those that would be offered often enough with one of
    /// their own keys at an end of its range. So a card that is too dear is found, and one that is never for sale is not.
    pub fn within_reach(&self) -> Result<Vec<Figure>, Stopped> {
        let (habits, mut found) = (self.habits_of(&self.start), Vec::<Figure>::new());
        for (at, figure) in self.figures.iter().enumerate() {
            let own = self.even.keys.iter().enumerate().filter(|(_, key)| figure.is_of(key));
            for (key, end) in own.flat_map(|(number, key)| [(number, 0), (number, key.scale.count - 1)]) {
                let measured = self.measure(&with(&self.even.home(), key, end), habits.as_ref(), Moves::Only(at))?;
                if measured.is_some_and(|(it, _)| !it.options(OptionWorth::can_be_ranked).is_empty()) {
                    found.push(figure.clone());
                    break;
                }
            }
        }
        Ok(found)
    }

    /// The keys for which a wider range would help, as a move to the middle takes their figure the wrong way. Each key is
    /// at an end of its range, and is given with its own figure and whether that is too high.
    pub fn held_back(&self, point: &Point, mut keys: Vec<(usize, usize, bool)>) -> Result<Vec<usize>, Stopped> {
        let Some(from) = (if keys.is_empty() { None } else { self.at(point)? }) else { return Ok(Vec::new()) };
        keys.retain(|&(key, figure, is_high)| {
            let (last, now) = (self.even.keys[key].scale.count - 1, from.figures[figure]);
            let middle = if point[key] == 0 { last.div_ceil(2) } else { last / 2 };
            let moved = self.probe(&from, key, middle).ok().flatten();
            last == 0 || moved.is_none_or(|it| if is_high { it[figure] > now } else { it[figure] < now })
        });
        self.control.check_stopped().map(|()| keys.into_iter().map(|(key, ..)| key).collect())
    }

    fn habits_of(&self, candidate: &Candidate) -> Option<Habits> {
        let simulation = candidate.simulation(self.control).ok().flatten();
        simulation.filter(|it| it.binding.learns_from_a_base()).map(|it| it.habits)
    }
}

/// What these figures should be near.
fn centre(figures: &[f64], subject: &Subject, fair_share: Option<f64>, before: &Measured) -> f64 {
    let mean = figures.iter().sum::<f64>() / figures.len() as f64;
    match subject {
        Subject::Figures(..) => fair_share.unwrap_or(mean),
        Subject::Choice(_) => mean.max(before.median_worth),
    }
}

impl Response for Game<'_> {
    type State = State;

    fn at(&self, point: &Point) -> Result<Option<Reading<State>>, Stopped> {
        let Some((measured, candidate)) = self.measure(point, None, Moves::All)? else { return Ok(None) };
        let state = State { habits: self.habits_of(&candidate), shrinkage: measured.shrinkage(self.before) };
        let figures: Option<_> = self.values(&measured).collect();
        Ok(figures.map(|figures| Reading { point: point.clone(), figures, state }))
    }

    fn probe(&self, from: &Reading<State>, key: usize, value: usize) -> Result<Option<Vec<f64>>, Stopped> {
        let (point, moves) = (with(&from.point, key, value), self.moves(key));
        let Some((measured, _)) = self.measure(&point, from.state.habits.as_ref(), moves)? else { return Ok(None) };
        let is_moved = |at: usize| at >= self.figures.len() || [Moves::All, Moves::Only(at)].contains(&moves);
        let moved_or_not = |(at, value)| if is_moved(at) { value } else { Some(from.figures[at]) };
        Ok(self.values(&measured).enumerate().map(moved_or_not).collect())
    }

    fn misses(&self, values: &[f64]) -> Vec<f64> {
        let (figures, metrics) = values.split_at(self.figures.len());
        let centre = centre(figures, &self.even.subject, self.fair_share, self.before);
        // Weakening a dominant option lowers the centre, and the tolerance with it, which must not count as a step
        // back. So what lies beyond the tolerance is measured in a unit that stays the same.
        let (tolerance, unit) = (self.tolerance_at(centre), self.tolerance_at(self.first_centre));
        let miss = |distance: f64| distance.min(tolerance) / tolerance + (distance - tolerance).max(0.0) / unit;
        let of_targets = self.even.targets.iter().zip(metrics).map(|(target, value)| target.miss_with_a_margin(*value));
        figures.iter().map(|figure| miss((figure - centre).abs())).chain(of_targets).collect()
    }

    fn misses_a_target(&self, values: &[f64]) -> bool {
        self.even.targets.iter().zip(&values[self.figures.len()..]).any(|(target, value)| !target.is_met_by(*value))
    }

    fn bears_on(&self, key: usize, is_missed: &[bool]) -> bool {
        let misses_a_target = is_missed[self.figures.len()..].contains(&true);
        match self.moves(key) {
            Moves::All => true,
            Moves::Only(figure) => is_missed[figure] || misses_a_target,
            Moves::Nothing => misses_a_target,
        }
    }

    fn needs_adapting(&self, key: usize) -> Option<usize> {
        let adapts = self.before.ranking.as_ref().is_some_and(|it| it.adapts);
        self.figures.iter().position(|figure| adapts && figure.is_of(&self.even.keys[key]))
    }

    fn begin_round(&self, round: usize, worst_miss: f64) {
        let name = self.even.subject.name();
        self.control.set_activity(format!(
            "Levelling `{name}`, round {round}: the worst miss is {worst_miss:.1} times what is allowed"
        ));
    }
}

impl Options for Game<'_> {
    fn owner(&self, key: usize) -> Owner<'_> {
        let (key, Some(ranking)) = (&self.even.keys[key], &self.before.ranking) else { return Owner::Nobody };
        let column = key.axis.key.rsplit('.').next().unwrap_or_default();
        match self.figures.iter().position(|figure| figure.is_of(key)) {
            _ if key.cell.as_ref().is_none_or(|cell| Some(&cell.table) != ranking.table.as_ref()) => Owner::Game,
            Some(figure) => Owner::Option(figure, column),
            None => Owner::Nobody,
        }
    }

    fn excesses(&self, values: &[f64]) -> Vec<f64> {
        let worths = &values[..self.figures.len()];
        let middle = median(worths.to_vec()).max(self.before.median_worth);
        let tolerance = self.tolerance_at(middle);
        // Half a tolerance is added to both, so that a worth of 0 has a logarithm.
        let excess =
            |worth: f64| ((worth.max(0.0) + tolerance / 2.0) / (middle + tolerance / 2.0)).ln().min(MOST_EXCESS);
        worths.iter().map(|&it| if (it - middle).abs() > SLACK * tolerance { excess(it) } else { 0.0 }).collect()
    }

    fn aims(&self) -> Vec<f64> {
        self.even.targets.iter().map(Target::aim).collect()
    }

    fn metrics(&self, from: &Reading<State>, point: &Point) -> Result<Option<Vec<f64>>, Stopped> {
        let measured = self.measure(point, from.state.habits.as_ref(), Moves::Nothing)?;
        Ok(measured.and_then(|(it, _)| self.values(&it).skip(self.figures.len()).collect()))
    }
}
