//! Model selection: decides which of several policies the expert plays, on random numbers that none was trained on.

use super::environment::{Draws, Environment};
use super::evaluation::{Budget, Evaluator, Gain, MOST_TRIALS, PROOF};
use super::policy::{Players, Policy};
use crate::engine::Stopped;

/// A rival leaves an examination when it is this many standard errors from the first entrant.
const DECISIVE: f64 = 5.0;
/// The gain, in standard deviations of the score, by which two policies count as playing differently.
const NOTICEABLE: f64 = 0.02;
/// Mixed play is given up for the defaults only if they beat it by this many standard deviations of the score. Against a
/// fixed opponent some pure strategy is always a little better, but could itself be exploited.
const MIXED_PLAY_HAS_FAILED: f64 = 0.1;
/// A guide falls short if it has less than this share of the expert's gain over the defaults.
const GOOD_GUIDE: f64 = 0.85;

pub struct Examiner<'a> {
    pub environment: Environment<'a>,
    pub evaluator: Evaluator,
    budget: Budget,
}

impl<'a> Examiner<'a> {
    /// It observes what `teacher` does, which includes all that any earlier network did.
    pub fn new(environment: &Environment<'a>, teacher: &Players, work: u64) -> Self {
        let environment = environment.observed_by(teacher.schema().unwrap_or(&Default::default()));
        let budget = Budget { work: work / environment.seats().len() as u64, trials: MOST_TRIALS };
        Self { environment, evaluator: Evaluator::default(), budget }
    }

    /// What each rival, and the extra one if any, gains in one seat over `players`; and the score's standard deviation.
    fn gains<const N: usize>(
        &mut self,
        (players, seat): (&Players, usize),
        rivals: [&Policy; N],
        extra: Option<&Policy>,
    ) -> Result<([Gain; N], Option<Gain>, f64), Stopped> {
        let rival = |policy: &Policy| players.against(&self.environment, seat, policy.clone());
        let entrants = Vec::from_iter([players.clone()].into_iter().chain(rivals.into_iter().chain(extra).map(rival)));
        let scores = self.evaluator.race(&self.environment, &entrants, (Draws::Examination, DECISIVE), self.budget)?;
        let gain = |rival: usize| scores[1 + rival].gain_over(&scores[0], seat);
        Ok((std::array::from_fn(gain), extra.map(|_| gain(N)), scores[0].deviation()))
    }

    /// In each seat: the teacher, unless the defaults or the steady agent are as good. `other` is a network that takes
    /// the teacher's place if it is clearly better.
    pub fn expert(&mut self, teacher: &Players, steady: &Players, other: Option<&Players>) -> Result<Players, Stopped> {
        let mut expert = teacher.clone();
        for seat in self.environment.seats() {
            let (guide, other) = (&steady.sides[seat], other.map(|it| &it.sides[seat]));
            if teacher.solution.is_some() {
                expert.sides[seat] = Policy::Optimal(guide.guide().cloned());
                continue;
            }
            let ([of_defaults, of_guide], of_other, deviation) =
                self.gains((teacher, seat), [&Policy::Default, guide], other)?;
            let (simple, of_simple) = match of_defaults.is_over(0.0) && of_defaults.mean > of_guide.mean {
                true => (&Policy::Default, of_defaults),
                false => (guide, of_guide),
            };
            let winner = if self.environment.needs_mixed_play() {
                let margin = MIXED_PLAY_HAS_FAILED * deviation.max(0.5);
                (of_defaults.is_over(PROOF) && of_defaults.mean > margin).then_some(&Policy::Default)
            } else if of_other.is_some_and(|it| it.is_over(PROOF) && it.mean > of_simple.mean) {
                other
            } else {
                // The defaults give way only to proof. A guide is rarely as good as its teacher, and must show that it is.
                (!of_defaults.is_under(PROOF) || of_guide.mean >= of_guide.error).then_some(simple)
            };
            winner.inspect(|&winner| expert.sides[seat] = winner.clone());
        }
        Ok(expert)
    }

    /// The incumbent, except in a seat where the defaults or the steady agent now clearly beat it.
    pub fn unless_beaten(&mut self, incumbent: &Players, steady: &Players) -> Result<Players, Stopped> {
        let mut expert = incumbent.clone();
        for seat in self.environment.seats().into_iter().filter(|_| !matches!(incumbent.sides[0], Policy::Sampled(_))) {
            let guide = &steady.sides[seat];
            let ([of_defaults, of_guide], ..) = self.gains((incumbent, seat), [&Policy::Default, guide], None)?;
            let (best, gain) =
                if of_guide.mean > of_defaults.mean { (guide, of_guide) } else { (&Policy::Default, of_defaults) };
            if gain.is_over(2.0 * PROOF) {
                expert.sides[seat] = best.clone();
            }
        }
        Ok(expert)
    }

    /// Whether, in some seat, the steady agent lacks much of what the expert gains over the defaults.
    pub fn falls_short(&mut self, steady: &Players, expert: &Players) -> Result<bool, Stopped> {
        for seat in self.environment.seats() {
            let ([of_defaults, of_guide], ..) =
                self.gains((expert, seat), [&Policy::Default, &steady.sides[seat]], None)?;
            if of_guide.is_under(PROOF) && of_guide.mean <= (1.0 - GOOD_GUIDE) * of_defaults.mean {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `after` clearly beats `before` in some seat, by this many standard deviations of the score.
    pub fn has_gained(&mut self, after: &Players, before: &Players, least: f64) -> Result<bool, Stopped> {
        for seat in self.environment.seats() {
            let ([going_back], _, deviation) = self.gains((after, seat), [&before.sides[seat]], None)?;
            if going_back.is_under(3.0) && -going_back.mean > least * deviation {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether two sets of players clearly come to different scores.
    pub fn differ(&mut self, one: &Players, other: &Players) -> Result<bool, Stopped> {
        let (entrants, budget) = ([one.clone(), other.clone()], Budget { work: self.budget.work / 2, ..self.budget });
        let scores = self.evaluator.race(&self.environment, &entrants, (Draws::Candidates, DECISIVE), budget)?;
        let gain = scores[0].gain_over(&scores[1], 0);
        Ok(gain.z().abs() > 3.0 && gain.mean.abs() > NOTICEABLE * scores[0].deviation())
    }
}
