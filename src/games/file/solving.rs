//! The exact answer for a case of a game file.

use std::sync::Arc;

use super::play::BoundMode;
use crate::agents::Players;
use crate::engine::Control;
use crate::error::Error;
use crate::exact::{BestPlay, Effort, Figures, Odds, Puzzle, Refusal};
use crate::language::code::{Agent, Code, Purpose};
use crate::language::program::Counts;
use crate::language::survey::Survey;
use crate::model::{Solution, Spread, Unsolved};
use crate::text;

const SAMPLING: &str = "`tabletune run SCENARIO --precision 0.001` estimates it as closely as you like";
const LEARNING: &str = "`tabletune run SCENARIO --set policy.name=expert` estimates what good play comes to";

impl BoundMode {
    /// `watched` names the variables that its positions must hold for a player to look at.
    pub(super) fn as_a_puzzle<T>(
        &self,
        code: &Code,
        watched: &[String],
        control: &Control,
        work: impl FnOnce(Puzzle<'_>) -> Result<T, Unsolved>,
    ) -> Result<T, Unsolved> {
        let too_long = || {
            Error::new("these rules are too long to solve or to learn")
                .help("the fixed agent and the novice can play them")
        };
        let survey = &Arc::new(Survey::of(code, watched).ok_or_else(too_long)?);
        work(Puzzle { code, survey, mode: self.mode(), tables: &self.shared.tables, control })
    }

    pub(super) fn played_perfectly(&self) -> Result<Self, Error> {
        self.with_agent(Agent::Optimal, &self.code.program, self.tactics.clone())
    }

    pub(super) fn best_play(&self, players: &Players, control: &Control) -> Result<BestPlay, Unsolved> {
        self.as_a_puzzle(&self.code, &players.watched(), control, |puzzle| {
            let solved = puzzle.solve(Effort::Full, &|| players.answering(&self.code, self.open_sides()));
            let help = "the expert learns to play well without solving it: --set policy.name=expert";
            Ok(solved
                .map_err(|refusal| refused(refusal, "this game is too large to play perfectly", help))?
                .best_play())
        })
    }

    pub(super) fn solution(&self, control: &Control) -> Result<Solution, Unsolved> {
        let ((players, _), open) = (self.schooled(control)?, self.open_sides());
        // What a player has learnt is tied to the code for play.
        let own = (!self.inputs.have_a_player()).then(|| self.code_to(Purpose::Solve)).transpose()?;
        let code = own.as_ref().unwrap_or(&self.code);
        let help = if open.contains(&true) { LEARNING } else { SAMPLING };
        let (figures, is_cut) = self.as_a_puzzle(code, &players.watched(), control, |puzzle| {
            let solved = puzzle.solve(Effort::Full, &|| players.answering(code, open));
            let figures = solved.and_then(|solved| Ok((solved.figures()?, solved.is_cut())));
            figures.map_err(|refusal| refused(refusal, "this game is too large to solve", help))
        })?;
        let mut solution = self.named(figures, is_cut);
        let cut = "Exploding dice are followed until less than 10^-12 of a roll's chance is left, one in a trillion.";
        let overruled = "Your tactics overrule perfect play wherever they apply.";
        let warnings = [(is_cut, cut), (open[0] && !self.tactics.is_empty(), overruled)];
        solution.warnings.extend(warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, it)| it.to_owned()));
        Ok(solution)
    }

    fn named(&self, Figures { means, odds }: Figures, is_cut: bool) -> Solution {
        let (program, figures, mut solution) = (&self.code.program, &self.mode().figures, Solution::default());
        let (mut endless, mut too_many) = (Vec::new(), Vec::new());
        for ((figure, mean), odds) in figures.iter().map(|&it| &program.figures[it]).zip(means).zip(odds) {
            let name = figure.name.text.clone();
            let is_a_count = matches!(figure.counts, Counts::Global(global) if !program.is_a_rate(global));
            // Rounding errors must neither spoil a certainty nor make one.
            let mean = match &odds {
                Odds::Listed(only) if only.len() == 1 && (is_a_count || !is_cut || only[0].0 == 0) => only[0].0 as f64,
                _ if is_a_count => mean,
                _ => mean.min(1f64.next_down()),
            };
            solution.metrics.push((name.clone(), mean));
            match odds {
                Odds::Listed(outcomes) if is_a_count => {
                    solution.spreads.push(Spread { name, outcomes, words: Vec::new(), gaps: [is_cut; 2] })
                }
                Odds::Listed(_) => {}
                Odds::Endless => endless.push(format!("`{name}`")),
                Odds::TooMany => too_many.push(format!("`{name}`")),
            }
        }
        for figure in figures.iter().map(|&it| &program.figures[it]) {
            let Counts::Ratio(of, per) = figure.counts else { continue };
            let [of, per] =
                [of, per].map(|part| solution.metrics[figures.iter().take_while(|it| **it != part).count()].1);
            solution.metrics.extend((per != 0.0).then(|| (figure.name.text.clone(), of / per)));
        }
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

fn refused(refusal: Refusal, too_large: &str, help: &str) -> Unsolved {
    match refusal {
        Refusal::TooLarge(cause) => Error::new(format!("{too_large}: {cause}")).help(help).into(),
        Refusal::Flawed(error) => error.into(),
        Refusal::Stopped => Unsolved::Stopped,
    }
}
