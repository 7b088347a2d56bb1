//! Findings about the unchanged game: how hard it is, how much skill matters, which rules seldom come up, and which
//! member of the party does least.

use super::{Analyser, Candidate, candidate, finding};
use crate::engine::Measure;
use crate::model::{Breakdown, Topic};

use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::annotated;
use crate::report::pages::report::{opponent, rungs};
use crate::results::{Case, Part, Results};
use crate::text;

/// A rule is rare if it comes up less than once in this many games. A group of players may never see it.
const RARE: u64 = 100;

/// A party member is reported if its count is below this fraction of the members' average.
const LOW_CONTRIBUTION: f64 = 0.5;

impl Analyser<'_> {
    /// Names who plays, for a sentence: "the steady agent", or "the player" if there is no agent.
    fn players(&self) -> String {
        if self.base.agent.is_empty() { "the player".to_owned() } else { format!("the {} agent", self.base.agent) }
    }

    /// States the headline metric and, if it is a win rate, how hard that makes the game.
    pub(super) fn difficulty(&self) -> Finding {
        let (nouns, estimate) = (text::plural(&self.results.subject.noun), self.base.estimate(self.metric));
        let (shown, boundary_note) =
            (Unit::of(self.metric).figure(&estimate), self.boundary_note().unwrap_or_default());
        // A rate that the players only want high, such as a good opening hand, says nothing of how hard the game is.
        if !self.metric.is_win_rate() || (self.metric.measure != Measure::Ending && self.metric.name != "win") {
            let (subject, chart) =
                (self.subject_in(self.base), if self.metric.measure == Measure::Ending { "endings" } else { "ladder" });
            return finding(chart, format!("Over these {nouns}, {subject} comes to {shown}.{boundary_note}"));
        }
        let verdict = match self.base_value {
            0.98.. => "almost impossible to lose",
            0.8.. => "forgiving",
            0.6.. => "in the players' favour",
            0.4.. => "an even fight",
            0.15.. => "hard",
            0.02.. => "very hard",
            _ => "almost impossible to win",
        };
        let model = if self.results.subject.caveat.is_some() { "On this model's assumptions, the" } else { "The" };
        let hardness = match self.base.agent.as_str() {
            "" => format!("{model} game is {verdict}: {} is {shown} over these {nouns}.", self.subject()),
            _ if self.metric.name != "win" => {
                format!("{model} game is {verdict} for {}: {} is {shown}.", self.players(), self.subject())
            }
            _ => format!("{model} game is {verdict} for {}, who wins {shown} of {nouns}.", self.players()),
        };
        let chart = if self.metric.measure == Measure::Ending { "endings" } else { "ladder" };
        finding(chart, format!("{hardness}{}{boundary_note}", self.commonest_loss().unwrap_or_default()))
    }

    /// A sentence on the most frequent losing ending, if the game has several.
    fn commonest_loss(&self) -> Option<String> {
        let losses = self.results.metrics.iter().filter(|it| it.measure == Measure::Ending && *it != self.metric);
        // With one way to lose there is nothing to tell.
        losses.clone().nth(1)?;
        let losses: Vec<_> =
            losses.filter_map(|it| Some((it, self.base.estimate(it).estimate.filter(|it| *it > 0.0)?))).collect();
        let (metric, share) =
            losses.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| self.metric.measure == Measure::Ending)?;
        let how = text::uncapitalize(if metric.meaning.is_empty() { &metric.name } else { &metric.meaning });
        Some(match losses.iter().map(|(_, share)| share).sum::<f64>() {
            _ if losses.len() == 1 => format!(" Every loss in these trials ended the same way: “{how}”."),
            all => format!(" Of its losses, {} end the same way: “{how}”.", Unit::Percent.short(share / all)),
        })
    }

    /// A caution about floor and ceiling effects, if the headline rate is near 0% or 100%.
    fn boundary_note(&self) -> Option<String> {
        let end = if self.base_value > 0.5 { "ceiling" } else { "floor" };
        self.is_near_boundary(self.base_value)
            .then(|| format!(" That is near the {end}, where changes look smaller than they would in a closer game."))
    }

    /// How much the standard of play matters: the gap between the lowest and highest scores on the ladder of agents.
    pub(super) fn skill(&self, ladder: &Results) -> Option<Candidate> {
        let figure = |case: &Case| {
            let estimate = case.estimate(self.metric);
            Some((case.agent.clone(), estimate.estimate?, estimate.reach().unwrap_or(f64::MAX)))
        };
        let mut rungs: Vec<_> = rungs(ladder).into_iter().filter_map(figure).collect();
        rungs.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ((low_agent, low, low_margin), (high_agent, high, high_margin)) = (rungs.first()?, rungs.last()?);
        let (gap, margin) = (high - low, low_margin + high_margin);
        let (verdict, size) = match gap {
            _ if gap >= self.min_effect.max(margin) && gap > 0.0 => ("How the game is played matters", gap),
            _ if gap + margin <= self.min_effect => ("How the game is played hardly matters among these agents", 0.0),
            _ => ("These trials show no clear effect of how the game is played", 0.0),
        };
        // Agents are listed from the weakest up. The gap counts as skill only if the stronger agent has the better
        // score.
        let rank = |agent: &String| self.results.subject.agents.iter().position(|it| it.name == *agent);
        let is_skill = self
            .metric
            .goal
            .is_some_and(|goal| (goal == crate::model::Goal::Maximise) == (rank(high_agent) > rank(low_agent)));
        let verdict = if size > 0.0 && is_skill { "Skill matters" } else { verdict };
        let against =
            opponent(self.results).map_or_else(String::new, |agent| format!("against the {agent} opponent, "));
        let subject = format!("{against}{}", self.subject());
        let (low, high) = (self.show(*low), self.show(*high));
        let sentence = match gap {
            0.0 => format!("{verdict}: {subject} is {low} with every agent."),
            _ => format!(
                "{verdict}: {subject} runs from {low} with the {low_agent} agent to {high} with the {high_agent} agent, a gap of {}.",
                self.amount(gap)
            ),
        };
        // Much of the gap is usually the novice's, about which a designer can do little.
        Some(candidate(size / 3.0, "ladder", sentence))
    }

    /// Names the rules that the scenario's own agent seldom triggers, and says whether other agents trigger them. It
    /// reads the breakdowns that count rules, and judges by the scenario's agent because the charts show that agent.
    pub(super) fn rare_rules(&self) -> Option<Finding> {
        // A rule that the model does not play has no figure, which is not the same as never firing.
        let cells = self.breakdowns(Topic::Rules).flat_map(|table| (0..table.cells.len()).map(move |at| (table, at)));
        let rules: Vec<_> = cells.filter(|&(table, at)| table.cells[at].estimate().estimate.is_some()).collect();
        let is_rare_for = |case: &Case, (table, at): (&Breakdown, usize)| {
            let times = || Some(case.counts.as_ref()?.breakdown(&table.name)?.cells.get(at)?.count());
            times().unwrap_or(0).saturating_mul(RARE) < case.trials
        };
        let rare: Vec<_> = rules.iter().copied().filter(|&rule| is_rare_for(self.base, rule)).collect();
        let (players, nouns, all) = (self.players(), text::plural(&self.results.subject.noun), rules.len());
        let (first, _) = rare.first().or(rules.first()).filter(|_| self.base.trials >= RARE)?;
        if rare.is_empty() {
            let each = match all {
                1 => "the one rule that is counted".to_owned(),
                _ => format!("each of the {all} rules that are counted"),
            };
            let sentence = format!("Nothing is idle for {players}: {each} comes up at least once in {RARE} {nouns}.");
            return Some(finding(&first.name, sentence));
        }

        let name = |&(table, at): &(&Breakdown, usize)| match &table.columns[..] {
            [_] => format!("“{}”", table.rows[at].replace('_', " ")),
            columns => format!("“{} {}”", text::title(&table.rows[at / columns.len()]), columns[at % columns.len()]),
        };
        let names = text::some_of(&rare.iter().map(name).collect::<Vec<_>>(), 6);
        let other_agents = self.results.part(Part::Ladder).map_or(&[][..], |ladder| &ladder.cases);
        let meets_one = |case: &&Case| rare.iter().any(|&rule| !is_rare_for(case, rule));
        let agents = Vec::from_iter(other_agents.iter().filter(meets_one).map(|case| &case.agent));
        let elsewhere =
            match rare.iter().filter(|&&rule| other_agents.iter().any(|case| !is_rare_for(case, rule))).count() {
                _ if other_agents.is_empty() => String::new(),
                0 => " No other agent does more often than that. Cut such a rule, or make it come up more.".to_owned(),
                met => {
                    let which = if rare.len() == 1 { "it".to_owned() } else { format!("{met} of them") };
                    let (plural, meet) = if agents.len() == 1 { ("", "meets") } else { ("s between them", "meet") };
                    format!(" The {} agent{plural} {meet} {which} more often.", text::and_list(&agents))
                }
            };
        let never_met = match all {
            1 => format!("{} almost never meets the one rule that is counted", text::capitalize(&players)),
            _ => format!("Of the {all} rules that are counted, {players} almost never meets {}", rare.len()),
        };
        let sentence = format!("{never_met}, less than once in {RARE} {nouns}: {names}.{elsewhere}");
        Some(finding(&first.name, sentence))
    }

    /// Names the blocks and table rows of a game file that never or seldom ran, from its coverage counts.
    pub(super) fn rare_blocks(&self) -> Option<Finding> {
        let annotated = self.results.annotated.as_ref().filter(|annotated| annotated.trials >= RARE)?;
        let (rules, noun) = (annotated::rarest(annotated), &self.results.subject.noun);
        let names = |is_wanted: &dyn Fn(u64) -> bool| {
            let names: Vec<_> = rules.iter().filter(|(_, times)| is_wanted(*times)).map(|(name, _)| name).collect();
            (!names.is_empty()).then(|| text::some_of(&names, 4))
        };
        let who = if self.base.agent.is_empty() { String::new() } else { format!(" with {}", self.players()) };
        let sample = text::count(text::thousands(annotated.trials), noun);
        let dead = names(&|times| times == 0).map(|names| format!("Never came up in {sample}{who}: {names}."));
        let rare = names(&|times| times > 0 && times.saturating_mul(RARE) < annotated.trials);
        let rare = rare.map(|names| format!("Came up less than once in {}{who}: {names}.", text::count(RARE, noun)));
        let seldom = dead.into_iter().chain(rare).reduce(|dead, rare| format!("{dead} {rare}"))?;
        Some(finding(
            "rules",
            format!("{seldom} These figures say nothing of such rules, so try a scenario that reaches them."),
        ))
    }

    /// Names the party member with the lowest count in the game's per-player breakdown, if it is far below the average.
    pub(super) fn least_active_member(&self) -> Option<Finding> {
        let table = self.breakdowns(Topic::Players).next()?;
        let parts = table.shown_rows().filter_map(|(name, cells)| Some((name, cells[0].estimate().estimate?)));
        let average = parts.clone().map(|(_, part)| part).sum::<f64>() / parts.clone().count() as f64;
        let (name, least) =
            parts.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, least)| *least < LOW_CONTRIBUTION * average)?;
        let who = format!("{} {}", table.row_title.to_lowercase(), name.replace('_', " "));
        let ([least, average], unit) =
            ([least, average].map(|part| Unit::Plain.short(part)), text::uncapitalize(&table.unit));
        let sentence = format!(
            "With {}, {who} has the fewest {unit}: {least}, against an average of {average}. That is only a count, and does not measure worth.",
            self.players()
        );
        Some(finding(&table.name, sentence))
    }

    fn breakdowns(&self, topic: Topic) -> impl Iterator<Item = &Breakdown> {
        self.base.counts.iter().flat_map(|counts| &counts.breakdowns).filter(move |breakdown| breakdown.topic == topic)
    }
}
