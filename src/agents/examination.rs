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
        let budget = Budget { work: work / environment.sides().len() as u64, trials: MOST_TRIALS };
        Self { environment, evaluator: Evaluator::default(), budget }
    }

    /// What each rival, and the extra one if any, gains in one side over `players`; and the score's standard deviation.
    fn gains<const N: usize>(
        &mut self,
        (players, side): (&Players, usize),
        rivals: [&Policy; N],
        extra: Option<&Policy>,
    ) -> Result<([Gain; N], Option<Gain>, f64), Stopped> {
        let rival = |policy: &Policy| players.against(&self.environment, side, policy.clone());
        let entrants = Vec::from_iter([players.clone()].into_iter().chain(rivals.into_iter().chain(extra).map(rival)));
        let scores = self.evaluator.race(&self.environment, &entrants, (Draws::Examination, DECISIVE), self.budget)?;
        let gain = |rival: usize| scores[1 + rival].gain_over(&scores[0], side);
        Ok((std::array::from_fn(gain), extra.map(|_| gain(N)), scores[0].deviation()))
    }

    /// In each side: the teacher, unless the defaults or the steady agent are as good. `other` is a network that takes
    /// the teacher's place if it is clearly better.
    pub fn expert(&mut self, teacher: &Players, steady: &Players, other: Option<&Players>) -> Result<Players, Stopped> {
        let mut expert = teacher.clone();
        for side in self.environment.sides() {
            let (guide, other) = (&steady.sides[side], other.map(|it| &it.sides[side]));
            if teacher.solution.is_some() {
                expert.sides[side] = Policy::Optimal(guide.guide().cloned());
                continue;
            }
            let ([of_defaults, of_guide], of_other, deviation) =
                self.gains((teacher, side), [&Policy::Default, guide], other)?;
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
            winner.inspect(|&winner| expert.sides[side] = winner.clone());
        }
        Ok(expert.shared_by_all(&self.environment))
    }

    /// The incumbent, except in a side where the defaults or the steady agent now clearly beat it.
    pub fn unless_beaten(&mut self, incumbent: &Players, steady: &Players) -> Result<Players, Stopped> {
        let mut expert = incumbent.clone();
        for side in self.environment.sides().into_iter().filter(|_| !matches!(incumbent.sides[0], Policy::Sampled(_))) {
            let guide = &steady.sides[side];
            let ([of_defaults, of_guide], ..) = self.gains((incumbent, side), [&Policy::Default, guide], None)?;
            let (best, gain) =
                if of_guide.mean > of_defaults.mean { (guide, of_guide) } else { (&Policy::Default, of_defaults) };
            if gain.is_over(2.0 * PROOF) {
                expert.sides[side] = best.clone();
            }
        }
        Ok(expert.shared_by_all(&self.environment))
    }

    /// Whether, in some side, the steady agent lacks much of what the expert gains over the defaults.
    pub fn falls_short(&mut self, steady: &Players, expert: &Players) -> Result<bool, Stopped> {
        for side in self.environment.sides() {
            let ([of_defaults, of_guide], ..) =
                self.gains((expert, side), [&Policy::Default, &steady.sides[side]], None)?;
            if of_guide.is_under(PROOF) && of_guide.mean <= (1.0 - GOOD_GUIDE) * of_defaults.mean {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `after` clearly beats `before` in some side, by this many standard deviations of the score.
    pub fn has_gained(&mut self, after: &Players, before: &Players, least: f64) -> Result<bool, Stopped> {
        for side in self.environment.sides() {
            let ([going_back], _, deviation) = self.gains((after, side), [&before.sides[side]], None)?;
            if going_back.is_under(3.0) && -going_back.mean > least * deviation {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether two sets of players clearly come to different scores.
    pub fn differ(&mut self, one: &Players, other: &Players) -> Result<bool, Stopped> {
        // Where all play alike, the hero's mean score is the same however they play.
        let other = if self.environment.has_seats() { one.with(0, other.sides[0].clone()) } else { other.clone() };
        let (entrants, budget) = ([one.clone(), other], Budget { work: self.budget.work / 2, ..self.budget });
        let scores = self.evaluator.race(&self.environment, &entrants, (Draws::Candidates, DECISIVE), budget)?;
        let gain = scores[0].gain_over(&scores[1], 0);
        Ok(gain.z().abs() > 3.0 && gain.mean.abs() > NOTICEABLE * scores[0].deviation())
    }
}
