//! Solves one case of a game file exactly. It hands the case to the solver in [`crate::exact`], checks that the answer
//! can be trusted, and turns it into a [`Solution`] with named metrics and warnings.

use std::sync::Arc;

use super::annotate::ProbeCounts;
use super::play::BoundMode;
use crate::agents::Players;
use crate::dice::Seed;
use crate::engine::Control;
use crate::error::Error;
use crate::exact::{BestPlay, Effort, Figures, Odds, Problem, Refusal};
use crate::language::program::Counts;
use crate::language::seats::GAP;
use crate::model::{Solution, Spread, Unsolved};
use crate::text;
use crate::vm::bytecode::{Agent, Code, Purpose};
use crate::vm::liveness::Liveness;

/// An answer is refused if its relative error could be larger than this.
const MOST_RELATIVE_ERROR: f64 = 1e-6;
const SAMPLING_HELP: &str = "`tabletune run SCENARIO --precision 0.001` estimates it as closely as you like";
const LEARNING_HELP: &str = "`tabletune run SCENARIO --set policy.name=expert` estimates what good play comes to";

impl BoundMode {
    /// Runs liveness analysis on `code`, and calls `work` with the resulting [`Problem`]. `watched` names the variables
    /// that an agent observes, which must stay in the solver's states even if the rules never read them again.
    pub(super) fn as_a_problem<T>(
        &self,
        code: &Code,
        watched: &[String],
        control: &Control,
        work: impl FnOnce(Problem<'_>) -> Result<T, Unsolved>,
    ) -> Result<T, Unsolved> {
        let too_long = || {
            Error::new("these rules are too long to solve or to learn")
                .help("the fixed agent and the novice can play them")
        };
        let liveness = &Arc::new(Liveness::of(code, watched).ok_or_else(too_long)?);
        work(Problem { code, liveness, mode: self.mode(), tables: &self.shared.tables, control })
    }

    /// Returns this case with the optimal agent on both sides.
    pub(super) fn played_perfectly(&self) -> Result<Self, Error> {
        self.with_agent(Agent::Optimal, &self.code.program, self.tactics.clone())
    }

    /// Computes the optimal policy for each side that the optimal agent plays. `players` makes the other side's
    /// choices.
    pub(super) fn best_play(&self, players: &Players, control: &Control) -> Result<BestPlay, Unsolved> {
        self.as_a_problem(&self.code, &players.watched(), control, |problem| {
            let plan = players.plan(&self.code);
            let solved = problem.solve(Effort::Full, &|| players.answering(&self.code, &plan, self.open_sides()));
            let help = "the expert learns to play well without solving it: --set policy.name=expert";
            Ok(solved
                .map_err(|refusal| refusal_error(refusal, "this game is too large to play perfectly", help))?
                .best_play())
        })
    }

    /// Computes the exact mean of each metric under the case's agents, and its distribution where that can be listed.
    pub(super) fn solution(&self, control: &Control) -> Result<Solution, Unsolved> {
        if self.code.seats > 0 && self.has_a_learner() {
            let cause = "a game with seats is solved for the fixed agent and the novice, and not for one that learns";
            return Err(Error::new(cause).help(SAMPLING_HELP).into());
        }
        let (players, open) =
            (self.learners(None, control)?.players.unwrap_or_else(Players::defaults), self.open_sides());
        // A learnt policy is tied to the bytecode for play, so the rules are lowered again only if there is no such
        // policy.
        let own = (!self.inputs.need_a_player()).then(|| self.code_to(Purpose::Solve)).transpose()?;
        let code = own.as_ref().unwrap_or(&self.code);
        let help = if open.contains(&true) { LEARNING_HELP } else { SAMPLING_HELP };
        self.look_for_faults(&players, control)?;
        let (figures, is_cut, fallbacks) = self.as_a_problem(code, &players.watched(), control, |problem| {
            let plan = players.plan(code);
            let solved = problem.solve(Effort::Full, &|| players.answering(code, &plan, open));
            let figures =
                solved.and_then(|solved| Ok((solved.figures()?, solved.is_cut(), Vec::from_iter(solved.fallbacks()))));
            figures.map_err(|refusal| refusal_error(refusal, "this game is too large to solve", help))
        })?;
        self.check_limits(&figures)?;
        // Truncating a roll of exploding dice drops up to `TAIL` of its probability, and these errors add up over a
        // trial.
        let error_bound = if is_cut { figures.steps * crate::vm::odds::TAIL } else { 0.0 };
        if error_bound > MOST_RELATIVE_ERROR {
            let cause = "this game rolls so often that the rarest results of its exploding dice, which are left out, could matter";
            return Err(Error::new(cause).help(help).into());
        }
        let digits = (error_bound > 0.0).then(|| (-error_bound.log10()).floor() as u8);
        let mut solution = Solution { digits, ..self.solution_from(figures, is_cut) };
        let cut = "Exploding dice are followed until less than 10^-12 of a roll's chance is left, one in a trillion.";
        let overruled = "Your tactics overrule perfect play wherever they apply.";
        let warnings = [(is_cut, cut), (open[0] && !self.tactics.is_empty(), overruled)];
        solution.warnings.extend(warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, it)| it.to_owned()));
        let fallback = |(who, instead): (String, &str)| {
            format!(
                "{} can ask for an option that is not legal, and {instead} is then played; `run` says how often.",
                text::capitalize(&who)
            )
        };
        solution
            .warnings
            .extend(fallbacks.into_iter().filter_map(|preferred| code.preferences[preferred].in_words()).map(fallback));
        Ok(solution)
    }

    /// Plays some trials in full, and returns the first fault. The solver skips code that cannot affect the metrics,
    /// such as a `say` or a value that is never read, but a fault in that code would still stop a run.
    fn look_for_faults(&self, players: &Players, control: &Control) -> Result<(), Unsolved> {
        const TRIALS: u64 = 2000;
        const WORK: u64 = 500_000;
        let mut machine = self.machine(&self.code).with_iteration_limit(WORK);
        let (mut seated, mut work) = (Some(players.seated(&self.code, players.plan(&self.code))), 0);
        for trial in 0..TRIALS {
            let played = self.trial(
                &mut machine,
                &mut seated,
                (Seed::new(0), trial),
                &mut ProbeCounts::new(control),
                &mut Vec::new(),
            );
            control.check_stopped()?;
            work += machine.work();
            match played {
                _ if work > WORK => break,
                Ok(_) => {}
                Err(fault) => return Err(fault_error(fault.cause)),
            }
        }
        Ok(())
    }

    /// Returns an error if a metric can end past its limit. As in a run, it may pass the limit in the middle of a
    /// trial.
    fn check_limits(&self, figures: &Figures) -> Result<(), Unsolved> {
        let program = &self.code.program;
        for ((&figure, mean), odds) in self.mode().figures.iter().zip(&figures.means).zip(&figures.odds) {
            let Counts::Global(global) = program.figures[figure].counts else { continue };
            let totals = if let Odds::Listed(totals) = odds {
                totals.iter().map(|it| it.0).collect()
            } else {
                vec![*mean as i64]
            };
            if let Some(&total) = totals.iter().find(|&&total| !program.is_within_its_limit(global, total)) {
                return Err(fault_error(program.limit_error(global, total)));
            }
        }
        Ok(())
    }

    /// Names the solver's figures, computes the ratios, and warns of distributions that cannot be listed. `is_cut` says
    /// whether exploding dice were truncated.
    fn solution_from(&self, Figures { means, odds, .. }: Figures, is_cut: bool) -> Solution {
        let (program, figures, mut solution) = (&self.code.program, &self.mode().figures, Solution::default());
        let (mut endless, mut too_many) = (Vec::new(), Vec::new());
        let (seat_of, mut shares) = (|figure| program.seats.as_ref()?.seat_of_figure(figure), Vec::new());
        for ((&figure, mean), odds) in figures.iter().zip(means).zip(odds) {
            if seat_of(figure) > Some(self.code.seats) {
                continue;
            }
            let is_a_share = program.seats.iter().any(|seats| seats.wins().contains(&figure));
            let is_the_count = program.seats.iter().any(|seats| seats.count == figure);
            let (figure, scale) = (&program.figures[figure], program.scale_of_figure(figure));
            let name = figure.name.text.clone();
            let is_a_count = matches!(figure.counts, Counts::Global(global) if !program.is_a_rate(global));
            // Despite rounding errors, a certain value must come out exactly, and an uncertain rate must stay below 1.
            let mean = if let Odds::Listed(only) = &odds
                && only.len() == 1
                && (is_a_count || !is_cut || only[0].0 == 0)
            {
                only[0].0 as f64
            } else if is_a_count {
                mean
            } else {
                mean.min(1f64.next_down())
            };
            solution.metrics.push((name.clone(), scale.of(mean)));
            shares.extend(is_a_share.then(|| scale.of(mean)));
            match odds {
                Odds::Listed(outcomes) if is_a_count && !is_a_share && !is_the_count => {
                    solution.spreads.push(Spread { name, outcomes, scale, words: Vec::new(), gaps: [is_cut; 2] })
                }
                Odds::Listed(_) => {}
                Odds::Endless => endless.push(format!("`{name}`")),
                Odds::TooMany => too_many.push(format!("`{name}`")),
            }
        }
        for figure in figures.iter().map(|&it| &program.figures[it]) {
            let Counts::Ratio(of, per) = figure.counts else { continue };
            let mean_of = |part: usize| solution.metrics.iter().find(|it| it.0 == program.figures[part].name.text);
            let [of, per] = [of, per].map(|part| mean_of(part).map_or(0.0, |it| it.1));
            solution.metrics.extend((per != 0.0).then(|| (figure.name.text.clone(), of / per)));
        }
        shares.sort_by(f64::total_cmp);
        // Equal shares may differ by a rounding error.
        let gap = shares.first().zip(shares.last()).map(|(low, high)| ((high - low) * 1e12).round() / 1e12);
        solution.metrics.extend(gap.map(|gap| (GAP.to_owned(), gap)));
        let unlisted = [
            (endless, "it can go on changing for as long as the game goes round"),
            (too_many, "its values are too many to list"),
        ];
        let warning = |(names, cause): (Vec<String>, &str)| {
            (!names.is_empty()).then(|| format!("Only the mean is given for {}: {cause}.", text::and_list(&names)))
        };
        solution.warnings.extend(unlisted.into_iter().filter_map(warning));
        solution
    }
}

/// Reports a fault in the rules as the reason that there is no exact answer.
fn fault_error(fault: Error) -> Unsolved {
    Refusal::note_on(fault).into()
}

/// Converts the solver's refusal to an error. `too_large` and `help` are used only if the game is too large.
fn refusal_error(refusal: Refusal, too_large: &str, help: &str) -> Unsolved {
    match refusal {
        Refusal::TooLarge(cause) => Error::new(format!("{too_large}: {cause}")).help(help).into(),
        Refusal::Flawed(error) => error.into(),
        Refusal::Stopped => Unsolved::Stopped,
    }
}
