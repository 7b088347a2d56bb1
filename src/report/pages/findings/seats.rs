//! Findings on a game with seats: whether the seats and the factions are fair, how often the win is shared, what skill
//! does to that and is worth, and how far the experts' figures can be trusted.

use super::{Analyser, MIN_ABSOLUTE_EFFECT, finding};
use crate::model::{Breakdown, Group, Metric, Rivalry};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::report::rungs;
use crate::report::pages::seats::{BY_AGENT, RIVALRY, WINS, groups_the_wins, shares};
use crate::report::pages::strategy::worth;
use crate::results::{Case, Part, Results};
use crate::stats::Estimate;

/// A best response that gains less than this share of what an expert has over a novice has found little.
const SMALL_GAIN: f64 = 0.1;
/// A seat is hopeless if it wins less than this part of a fair share.
const HOPELESS: f64 = 0.1;

fn percent(share: f64) -> String {
    Unit::Percent.with_decimals(share, 1)
}

/// The highest and the lowest of some named figures.
fn extremes<T: Clone>(figures: Vec<(T, Estimate)>) -> Option<[(T, Estimate); 2]> {
    let known = || figures.iter().filter(|(_, it)| it.estimate.is_some());
    let by_figure =
        |a: &&(T, Estimate), b: &&(T, Estimate)| a.1.estimate.unwrap_or(0.0).total_cmp(&b.1.estimate.unwrap_or(0.0));
    Some([known().max_by(by_figure)?.clone(), known().min_by(by_figure)?.clone()])
}

impl Analyser<'_> {
    /// `None` in a game without seats.
    pub(super) fn seats(&self) -> Option<Vec<Finding>> {
        self.results.metrics.gap()?;
        let tables =
            self.base.counts.iter().flat_map(|counts| &counts.breakdowns).filter(|it| groups_the_wins(self.base, it));
        let groups = tables.filter_map(|table| self.fairness_of_groups(table));
        let exploitability = describe_exploitability(self.results).map(|sentence| finding(RIVALRY, sentence));
        let others = [self.ties(), self.fairness_by_skill(), self.worth_of_skill(), exploitability];
        Some(self.fairness_of_seats().into_iter().chain(groups).chain(others.into_iter().flatten()).collect())
    }

    fn gap_in(&self, case: &Case) -> Estimate {
        self.results.metrics.gap().map(|gap| case.estimate(&self.results.metrics[gap])).unwrap_or_default()
    }

    fn fair_share(&self) -> String {
        percent(1.0 / shares(self.results).len() as f64)
    }

    /// As in "seat 1 wins 37.3% and seat 3 wins 29.6%".
    fn best_and_worst_seat(&self, case: &Case) -> Option<String> {
        let [(best, most), (worst, least)] =
            extremes((1..).zip(shares(self.results).into_iter().map(|it| case.estimate(it))).collect())?;
        Some(format!("seat {best} wins {} and seat {worst} wins {}", percent(most.estimate?), percent(least.estimate?)))
    }

    fn with_the_agent(&self) -> String {
        match self.base.agent.as_str() {
            "" => String::new(),
            agents if agents.contains('/') => format!(" with the agents {agents}"),
            agent => format!(" with the {agent} agent in each seat"),
        }
    }

    fn fairness_of_seats(&self) -> Option<Finding> {
        let ((low, high), seats) = (self.gap_in(self.base).interval()?, self.best_and_worst_seat(self.base)?);
        let (with, fair) = (self.with_the_agent(), self.fair_share());
        let sentence = if low <= 0.0 {
            format!(
                "These trials show no advantage for any seat{with}: the best and the worst are {} apart, which luck \
                 could explain. The true gap is at most {}.",
                Unit::Points.amount(self.gap_in(self.base).estimate?),
                Unit::Points.amount(high)
            )
        } else if high < MIN_ABSOLUTE_EFFECT {
            format!("The seats are nearly even{with}: {seats}, where a fair share is {fair}.")
        } else {
            format!(
                "The seats are uneven{with}: {seats}, where a fair share is {fair}. Give the weaker seats something to \
                 start with, as a `param`, and `tune` that with `--target seat_gap=0`."
            )
        };
        Some(finding(WINS, sentence))
    }

    fn fairness_of_groups(&self, table: &Breakdown) -> Option<Finding> {
        let rows = table.shown_rows().filter_map(|(label, cells)| Some((label, cells.first()?.estimate())));
        let [(best, most), (worst, least)] = extremes(rows.collect()).filter(|[high, low]| high.0 != low.0)?;
        let (what, with) = (table.row_title.to_lowercase(), self.with_the_agent());
        let sentence = if most.ci_low? <= least.ci_high? {
            format!("These trials show no {what} that clearly wins more than another{with}.")
        } else {
            let size = if most.estimate? - least.estimate? < MIN_ABSOLUTE_EFFECT { " a little" } else { "" };
            format!(
                "The {what} matters{size}{with}: a seat wins {} as {best} and {} as {worst}, where a fair share is {}. \
                 To see what moves that, run `sensitivity` with `--metric {}`.",
                percent(most.estimate?),
                percent(least.estimate?),
                self.fair_share(),
                Group::name_of(&table.name, &[best])
            )
        };
        Some(finding(&table.name, sentence))
    }

    fn ties(&self) -> Option<Finding> {
        let rate = self.base.estimate(self.results.metric("tie")?).estimate.filter(|it| *it >= MIN_ABSOLUTE_EFFECT)?;
        let sentence = format!(
            "The win is shared in {} of {}. Unless that is meant, as it is for teams, add a key to `rank by` to break ties.",
            percent(rate),
            crate::text::plural(&self.results.subject.noun)
        );
        Some(finding(WINS, sentence))
    }

    /// Sets the fixed agent's gap beside the expert's.
    fn fairness_by_skill(&self) -> Option<Finding> {
        let rungs = rungs(self.results.part(Part::Ladder)?);
        let [fixed, expert] = ["fixed", "expert"].map(|agent| rungs.iter().find(|case| case.agent == agent));
        let (before, after) = (self.gap_in(fixed?), self.gap_in(expert?));
        let verdict = if after.ci_low? > before.ci_high? {
            "The advantage of a seat grows with skill"
        } else if after.ci_high? < before.ci_low? {
            "The advantage of a seat shrinks with skill"
        } else {
            "These trials show no change with skill in the advantage of a seat"
        };
        let among_experts = match after.ci_low? > 0.0 {
            true => self.best_and_worst_seat(expert?)?,
            false => "no seat is clearly ahead".to_owned(),
        };
        let seats = shares(self.results);
        let is_hopeless = |share: &&Metric| {
            expert.is_some_and(|it| it.estimate(share).estimate < Some(HOPELESS / seats.len() as f64))
        };
        let doubt = match seats.iter().any(is_hopeless) {
            true => {
                " A seat that so seldom wins gives the expert little to learn from, so a person might do better there."
            }
            false => "",
        };
        let [before, after] = [before.estimate?, after.estimate?].map(|gap| Unit::Points.amount(gap));
        let sentence = format!(
            "{verdict}: the best and the worst seat are {before} apart among fixed agents, and {after} among experts, \
             where {among_experts}.{doubt}"
        );
        Some(finding(BY_AGENT, sentence))
    }

    fn worth_of_skill(&self) -> Option<Finding> {
        let Rivalry { among_fixed: [fixed, expert], minimises, .. } =
            self.results.strategy.as_ref()?.rivalry.as_ref()?;
        let (goal, [worse, better]) =
            (self.results.objective(), if *minimises { [expert, fixed] } else { [fixed, expert] });
        let verdict = if better.ci_low? > worse.ci_high? {
            "Skill matters"
        } else if better.ci_high? < worse.ci_low? {
            "Play that suits a table of experts does not suit this one"
        } else {
            "These trials show nothing that the expert gains over your defaults"
        };
        let [fixed, expert] = [fixed.estimate?, expert.estimate?].map(|it| Unit::of(&goal).short(it));
        let sentence = format!(
            "{verdict}: for one expert among fixed agents, `{}` is {expert} on average over the seats, where a fixed agent \
             in its place has {fixed}.",
            goal.name
        );
        Some(finding(RIVALRY, sentence))
    }
}

/// What a best response to the experts gained, and so how far their figures can be trusted.
pub fn describe_exploitability(results: &Results) -> Option<String> {
    let Rivalry { best_response, among_experts: [novice, .., expert], .. } =
        results.strategy.as_ref()?.rivalry.as_ref()?;
    let (gain, goal) = (best_response.as_ref()?, results.objective());
    let (amount, skill) = (worth(&goal, gain), (expert.estimate? - novice.estimate?).abs());
    let opening = "A player that was trained to beat the experts, knowing how they play,";
    Some(if gain.ci_low? <= 0.0 {
        let most = Unit::of(&goal).of_differences().amount(gain.ci_high?.max(gain.reach()?));
        format!(
            "{opening} found no clear gain: at most {most} in `{}`. That speaks for their play, but does not prove it the best.",
            goal.name
        )
    } else if gain.estimate? < SMALL_GAIN * skill {
        format!("{opening} gained only {amount} in `{}`. Their figures may be off by about as much.", goal.name)
    } else {
        format!(
            "{opening} gained {amount} in `{}`. So they are some way from the best play, and their figures may be off by \
             as much or more.",
            goal.name
        )
    })
}
