//! Proxy rewards, for a goal that careless play never reaches and that therefore gives no gradient.
//!
//! Training first maximises one proxy after another, until the goal is reached often enough to learn from. The first
//! proxies are *branch distances*, as in search-based software testing: how near a comparison that has always come out
//! one way came to the other. If `if total >= 2400: end win` never holds, the proxy is `total - 2400`. After those come
//! the length of the game, and its metrics.

use std::ops::RangeInclusive;

use super::objective::ScoreScale;
use crate::agents::environment::{Draws, Environment, Outcome};
use crate::agents::policy::Players;
use crate::engine::Stopped;
use crate::language::operators::Comparison;
use crate::language::program::{Counts, SETUP};
use crate::language::source::Span;
use crate::language::tree::{Block, Statement, StatementKind};
use crate::vm::bytecode::{Probe, Register};
use crate::vm::simulator::Simulator;

const MOST_PROXIES: usize = 6;
/// Of those, the most that are branch distances.
const MOST_DISTANCES: usize = 3;
const PILOT_EPISODES: u64 = 300;
const PILOT_DECISIONS: u64 = 30_000;

#[derive(Clone, Copy)]
enum Measure {
    /// The highest value of a probe in an episode, times `sign`.
    Margin {
        probe: usize,
        sign: i64,
    },
    Length,
    Metric {
        global: Register,
        sign: i64,
    },
}

pub struct Proxy {
    measure: Measure,
    /// The score of an episode that never comes to the comparison.
    unreached: f64,
    pub scale: ScoreScale,
}

impl Measure {
    fn of(self, simulator: &mut dyn Simulator, outcome: Outcome) -> Option<f64> {
        match self {
            Self::Margin { probe, sign } => {
                let mut best = None;
                simulator
                    .probes(&mut |its, margin| best = best.max((its == probe).then(|| margin.saturating_mul(sign))));
                best.map(|margin| margin as f64)
            }
            Self::Length => Some(outcome.decisions as f64),
            Self::Metric { global, sign } => Some(simulator.register(global) as f64 * sign as f64),
        }
    }
}

impl Proxy {
    pub fn score(&self, simulator: &mut dyn Simulator, outcome: Outcome) -> f64 {
        self.measure.of(simulator, outcome).unwrap_or(self.unreached)
    }

    /// The proxies that vary in play, from the most promising. The environment's code must have margin probes.
    pub fn all(environment: &Environment<'_>, players: &Players) -> Result<Vec<Self>, Stopped> {
        let code = environment.problem.code;
        let mut ranges = vec![None::<RangeInclusive<i64>>; code.probes.len()];
        pilot(environment, players, &mut |simulator, _| {
            simulator.probes(&mut |probe, margin| {
                let range = ranges[probe].get_or_insert(margin..=margin);
                *range = margin.min(*range.start())..=margin.max(*range.end());
            });
        })?;
        let mut distances =
            Vec::from_iter(code.probes.iter().zip(ranges).enumerate().filter_map(|(probe, (kind, range))| {
                let &Probe::Margin(span, comparison) = kind else { return None };
                Some((relevance(environment, span)?, Measure::Margin { probe, sign: way_to_flip(comparison, range?)? }))
            }));
        distances.sort_by_key(|(relevance, _)| *relevance);

        let metrics = environment.problem.mode.figures.iter().filter_map(|&figure| {
            let Counts::Global(global) = code.program.figures[figure].counts else { return None };
            Some(global as Register)
        });
        let metrics =
            [1, -1].into_iter().flat_map(|sign| metrics.clone().map(move |global| Measure::Metric { global, sign }));
        let measures =
            distances.into_iter().map(|it| it.1).take(MOST_DISTANCES).chain([Measure::Length]).chain(metrics);
        let mut samples = Vec::from_iter(measures.map(|measure| (measure, Vec::new())));
        pilot(environment, players, &mut |simulator, outcome| {
            samples.iter_mut().for_each(|(measure, scores)| scores.push(measure.of(simulator, outcome)));
        })?;
        Ok(samples.into_iter().filter_map(|(measure, scores)| Self::new(measure, &scores)).take(MOST_PROXIES).collect())
    }

    /// `None` if the scores never varied.
    fn new(measure: Measure, scores: &[Option<f64>]) -> Option<Self> {
        let [least, most] = [f64::min, f64::max].map(|pick| scores.iter().flatten().copied().reduce(pick));
        let unreached = least? - (most? - least?).max(1.0) / 4.0;
        let scale = ScoreScale::of(scores.iter().map(|score| score.unwrap_or(unreached)));
        scores.iter().any(|score| *score != scores[0]).then_some(Self { measure, unreached, scale })
    }
}

/// Plays some episodes, and shows each to `look` as it ends.
fn pilot(
    environment: &Environment<'_>,
    players: &Players,
    look: &mut dyn FnMut(&mut dyn Simulator, Outcome),
) -> Result<(), Stopped> {
    let (mut seated, mut decisions) = (players.seated_in(environment), 0);
    environment.with_backends(|backends| {
        for streams in (0..PILOT_EPISODES).map(|trial| environment.draws(Draws::Pilot).trial(trial)) {
            decisions += environment.run(backends, false, |simulator| {
                let outcome = seated.play(environment, simulator, streams)?;
                look(simulator, outcome);
                Ok(outcome.decisions)
            });
            environment.problem.control.check_stopped()?;
            if decisions > PILOT_DECISIONS {
                break;
            }
        }
        Ok(())
    })
}

/// 1 if the comparison always came out the same and a higher margin would change that, or -1 if a lower one would.
fn way_to_flip(comparison: Comparison, margins: RangeInclusive<i64>) -> Option<i64> {
    let (least, most) = margins.into_inner();
    let is_constant =
        [most, 0.clamp(least, most)].iter().all(|it| comparison.holds(*it, 0) == comparison.holds(least, 0));
    let turns_upwards = most <= 0 && [0, 1].iter().any(|it| comparison.holds(*it, 0) != comparison.holds(most, 0));
    is_constant.then_some(if turns_upwards { 1 } else { -1 })
}

/// How closely the comparison at `span` bears on the goal: 0 is the closest. `None` if it is not part of the mode.
fn relevance(environment: &Environment<'_>, span: Span) -> Option<u8> {
    let (program, mode) = (&environment.problem.code.program, environment.problem.mode);
    let sets_the_goal = |statement: &Statement| match (&statement.kind, program.figures[mode.figures[0]].counts) {
        (StatementKind::End { ending }, _) => *ending == mode.figures[0],
        (StatementKind::Assign { target, .. }, Counts::Global(goal)) => target.as_global() == Some(goal),
        _ => false,
    };
    let contains = |outer: Span| outer.file == span.file && outer.start <= span.start && span.end <= outer.end;
    let leaves =
        |it: &Statement| matches!(it.kind, StatementKind::End { .. } | StatementKind::Break | StatementKind::Return(_));
    let rank = |statement: &Statement| {
        if let StatementKind::If { branches, otherwise } = &statement.kind {
            let bodies = || branches.iter().map(|it| &it.body).chain(otherwise).flat_map(|it: &Block| &it.statements);
            let rank = if bodies().any(sets_the_goal) {
                0
            } else if bodies().any(leaves) {
                1
            } else {
                3
            };
            branches.iter().any(|it| contains(it.test.span)).then_some(rank)
        } else if let StatementKind::While(branch) = &statement.kind {
            contains(branch.test.span).then_some(1)
        } else {
            let rank = if sets_the_goal(statement) { 0 } else { 2 };
            let has_a_value = matches!(
                statement.kind,
                StatementKind::Assign { .. } | StatementKind::Let { .. } | StatementKind::Return(_)
            );
            (has_a_value && contains(statement.span)).then_some(rank)
        }
    };
    program.reach([SETUP, mode.routine]).filter_map(|(_, node)| rank(node.as_statement()?)).min()
}
