//! Findings about how the game plays as it stands.

use super::{Judge, finding};
use crate::engine::Measure;
use crate::model::{Breakdown, Topic};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::report::rungs;
use crate::results::{Case, Results};
use crate::text;

/// A rule that comes up less than once in this many games may never be seen by a group at all.
const RARE: u64 = 100;
/// A player with less than this much of an even share is left out.
const LEFT_OUT: f64 = 0.5;

impl Judge<'_> {
    pub(super) fn difficulty(&self) -> Finding {
        let (players, noun) = (self.players(), &self.results.subject.noun);
        let shown = Unit::of(self.metric).figure(&self.base.estimate(self.metric));
        if !self.metric.is_win_rate() {
            let meaning = text::uncapitalize(&self.metric.meaning);
            return finding("ladder", format!("With {players}, {} ({meaning}) comes to {shown}.", self.subject()));
        }
        let verdict = match self.figure {
            0.98.. => "almost impossible to lose",
            0.8.. => "forgiving",
            0.6.. => "in the players' favour",
            0.4.. => "an even fight",
            0.15.. => "hard",
            0.02.. => "very hard",
            _ => "almost impossible to win",
        };
        let hardness = format!("The game is {verdict}: {players} wins {shown} of {}.", text::plural(noun));
        let losses =
            self.results.metrics.iter().filter(|metric| metric.measure == Measure::Ending && metric.goal.is_none());
        let losses: Vec<_> = losses.filter_map(|metric| Some((metric, self.base.estimate(metric).estimate?))).collect();
        match losses.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, share)| *share > 0.0) {
            Some((metric, share)) => {
                let (how, share) =
                    (text::uncapitalize(&metric.meaning), Unit::Percent.short(share / (1.0 - self.figure)));
                let share =
                    if losses.len() > 1 { format!("Of its losses, {share} end") } else { "Every loss ends".into() };
                finding("endings", format!("{hardness} {share} the same way: “{how}”."))
            }
            None => finding(if losses.is_empty() { "ladder" } else { "endings" }, hardness),
        }
    }

    pub(super) fn skill(&self, ladder: &Results) -> Option<Finding> {
        let figure = |case: &Case| {
            let estimate = case.estimate(self.metric);
            Some((case.agent.clone(), estimate.estimate?, estimate.half_width().unwrap_or(f64::MAX)))
        };
        let mut rungs: Vec<_> = rungs(ladder).into_iter().filter_map(figure).collect();
        rungs.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ((low_agent, low, low_doubt), (high_agent, high, high_doubt)) = (rungs.first()?, rungs.last()?);
        let (gap, doubt) = (high - low, low_doubt + high_doubt);
        let verdict = match gap {
            _ if gap >= self.notable.max(doubt) && gap > 0.0 => "Skill matters",
            _ if gap + doubt <= self.notable || gap == 0.0 => "Skill hardly matters",
            _ => "These trials show no clear effect of skill",
        };
        let (low, high, subject) = (self.show(*low), self.show(*high), self.subject());
        Some(finding(
            "ladder",
            match gap {
                0.0 => format!("{verdict}: {subject} is {low} with every agent."),
                _ => format!(
                    "{verdict}: {subject} runs from {low} with the {low_agent} agent to {high} with the {high_agent} agent, a gap of {}.",
                    self.amount(gap)
                ),
            },
        ))
    }

    pub(super) fn idle_rules(&self, ladder: &Results) -> Option<Finding> {
        let tables: Vec<_> = self.breakdowns(Topic::Rules).collect();
        let is_rare = |table: &Breakdown, at: usize| {
            let times = |case: &Case| Some(case.counts.as_ref()?.breakdown(&table.name)?.cells.get(at)?.count());
            // A rule that the model does not play has no figure, which is not the same as never firing.
            table.cells[at].estimate().estimate.is_some()
                && ladder.cases.iter().all(|case| times(case).unwrap_or(0) < case.trials / RARE)
        };
        let name = |table: &Breakdown, at: usize| match &table.columns[..] {
            [_] => table.rows[at].replace('_', " "),
            columns => format!("{} {}", text::title(&table.rows[at / columns.len()]), columns[at % columns.len()]),
        };
        let rare: Vec<_> = tables
            .iter()
            .flat_map(|&table| (0..table.cells.len()).filter(move |&at| is_rare(table, at)).map(move |at| (table, at)))
            .collect();
        let nouns = text::plural(&self.results.subject.noun);
        let all: usize = tables.iter().map(|table| table.cells.len()).sum();
        let Some((first, _)) = rare.first() else {
            let text = format!(
                "Nothing is idle: each of the {all} rules that are counted comes up at least once in {RARE} {nouns} for some agent."
            );
            return tables.first().filter(|_| self.base.trials >= RARE).map(|table| finding(&table.name, text));
        };
        let mut names: Vec<_> = rare.iter().take(6).map(|&(table, at)| name(table, at)).collect();
        names.extend((rare.len() > names.len()).then(|| format!("{} more", rare.len() - names.len())));
        let fires = if rare.len() == 1 { "fires" } else { "fire" };
        Some(finding(
            &first.name,
            format!(
                "Of the {all} rules that are counted, {} almost never {fires}, less than once in {RARE} {nouns} for any agent: {}.",
                rare.len(),
                names.join("; ")
            ),
        ))
    }

    pub(super) fn left_out(&self) -> Option<Finding> {
        let table = self.breakdowns(Topic::Players).next().filter(|table| table.rows.len() > 1)?;
        let parts: Vec<_> =
            table.shown_rows().filter_map(|(name, cells)| Some((name, cells[0].estimate().estimate?))).collect();
        let average = parts.iter().map(|(_, part)| part).sum::<f64>() / parts.len() as f64;
        let &(name, least) = parts.iter().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| average > 0.0)?;
        let who = format!("{} {}", table.row_title.to_lowercase(), name.replace('_', " "));
        let others = parts.iter().filter(|(_, part)| *part < LEFT_OUT * average).count().checked_sub(1);
        let verdict = match others {
            None => format!("Nobody is left out: {who} has the smallest part, with"),
            Some(0) => format!("{} is left out, with", text::capitalize(&who)),
            Some(others) => format!("{} players are left out, most of all {who}, with", others + 1),
        };
        let [least, average] = [least, average].map(|part| Unit::Plain.short(part));
        let unit = text::uncapitalize(&table.unit);
        Some(finding(&table.name, format!("{verdict} {least} {unit}, against an average of {average}.")))
    }

    fn breakdowns(&self, topic: Topic) -> impl Iterator<Item = &Breakdown> {
        self.base.counts.iter().flat_map(|counts| &counts.breakdowns).filter(move |breakdown| breakdown.topic == topic)
    }
}
