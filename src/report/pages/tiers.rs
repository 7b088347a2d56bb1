//! The page for `tiers`: for each choice, its dominant and its dead options, the tier list, and charts of worth.

use crate::model::{Bans, Goal, Metric};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Point, Scatter, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{RankedOption, Results, Standing, TierList};
use crate::stats::Estimate;
use crate::text;

/// An option whose worth matters is dominant if that is so many times a typical option's, or if it is taken so often.
const DOMINANT: (f64, f64) = (3.0, 0.9);
/// With fewer options than this, the middle one is not typical, and the runner-up stands in for it.
const FEWEST_FOR_A_MEDIAN: usize = 5;
/// An option is dead if it is taken less often than this, and its worth cannot matter.
const DEAD: f64 = 0.02;
/// A worth under this share of a [large one](Writer::large_worth) is next to nothing.
const NEGLIGIBLE: f64 = 1.0 / 6.0;
/// A rate this near to 0 or 1 has little room to move.
const NEAR_CERTAIN: f64 = 0.05;
/// An option may be worth more than it seems if, under its ban, it is still taken this share as often.
const LEAKY: f64 = 0.1;
const MOST_NAMED: usize = 8;
const MOST_DRAWN: usize = 60;
const WHISKERS: &str = "Whiskers show 95% intervals.";

pub fn add(page: &mut Document, results: &Results) {
    for list in &results.tiers {
        let writer = Writer { results, list, goal: results.metrics.objective() };
        let mut blocks = Vec::from_iter(writer.findings().into_iter().map(Block::Paragraph));
        blocks.push(writer.table().into());
        blocks.extend(writer.explanations().into_iter().map(Block::Aside));
        blocks.extend([writer.worths(), writer.against_cost()].into_iter().flatten().map(Block::from));
        page.summary(format!("Tiers for “{}”", list.choice), blocks);
    }
    for case in &results.cases {
        page.detail("The game with no ban", super::case::metrics(results, case));
    }
}

/// A worth, with its unit: "4.2 points", or "4.2" of a score.
pub fn in_words(unit: Unit, worth: f64) -> String {
    format!("{}{}", if worth < 0.0 { "-" } else { "" }, unit.amount(worth))
}

/// A chart's axis for worths in this goal.
pub fn worth_axis(goal: &Metric) -> Axis {
    let points = if goal.is_percent() { ", in points" } else { "" };
    Axis::new(format!("Worth: what a ban costs in {}{points}", goal.name), Unit::of(goal).of_differences())
}

/// A sentence on what makes a ban hold.
pub fn allow_nothing() -> String {
    format!("{}.", text::capitalize(Bans::HOW_TO_HOLD))
}

/// A sentence on the worths whose intervals were stretched down to 0, if there are any.
pub fn explain_intervals_from_zero(mut worths: impl Iterator<Item = Estimate>) -> Option<&'static str> {
    worths.any(|it| it.ci_low == Some(0.0) && it.estimate > Some(0.0)).then_some(
        "An interval starts at 0 where a ban cost so little that the agent was not trained to work round it, which might have won it all back.",
    )
}

struct Writer<'a> {
    results: &'a Results,
    list: &'a TierList,
    goal: Metric,
}

fn worth(option: &RankedOption) -> f64 {
    option.worth.estimate.unwrap_or(0.0)
}

fn names<'a>(options: impl Iterator<Item = &'a RankedOption>) -> Option<(String, usize)> {
    let names = Vec::from_iter(options.map(|it| text::shorten(&it.name, 40)));
    (!names.is_empty()).then(|| (text::some_of(&names, MOST_NAMED), names.len()))
}

impl Writer<'_> {
    fn unit(&self) -> Unit {
        Unit::of(&self.goal).of_differences()
    }

    fn ranked(&self) -> impl Iterator<Item = &RankedOption> + Clone {
        self.list.options.iter().filter(|it| it.is_ranked())
    }

    /// What a small worth is set against. That is the floor, or the highest worth where that matters and is less: in a
    /// large set even the best card is seldom offered, and so is worth little.
    fn large_worth(&self) -> f64 {
        let (floor, highest) = (self.list.floor, self.ranked().map(worth).fold(0.0, f64::max));
        if highest > NEGLIGIBLE * floor { floor.min(highest) } else { floor }
    }

    fn has_seats(&self) -> bool {
        self.results.metrics.gap().is_some()
    }

    /// The goal, in the games with no ban.
    fn overall(&self) -> Option<f64> {
        self.results.cases.first()?.estimate(&self.results.metrics[0]).estimate
    }

    fn findings(&self) -> Vec<String> {
        let change = match (self.has_seats(), self.list.is_opposed) {
            (true, _) => "worse {} gets for one seat when it alone may not take that option",
            (_, true) => "better {} gets for the players when the opponent may not take that option",
            _ => "worse {} gets when the players may not take that option",
        };
        let adapted = if self.list.adapts { ", even after adapting to the ban" } else { "" };
        let points = if self.goal.is_percent() { " It is in percentage points." } else { "" };
        let (choice, change) = (&self.list.choice, change.replace("{}", &format!("`{}`", self.goal.name)));
        let overall = self.overall().filter(|_| !self.has_seats());
        let overall = overall.map_or_else(String::new, |it| {
            format!(" With no ban, `{}` is {}.", self.goal.name, Unit::of(&self.goal).compact(it))
        });
        let opening = format!("The worth of an option of `{choice}` is how much {change}{adapted}.{points}{overall}");
        let is_ranked = self.ranked().next().is_some();
        let ranked = [
            is_ranked.then(|| self.dominant()),
            self.one_long_tier(),
            self.dead().filter(|_| is_ranked),
            self.dispensable(),
            self.only_goes_with_winning(),
            self.overused(),
        ];
        let others = [self.forced(), self.unranked(), self.ceiling()];
        [opening].into_iter().chain(ranked.into_iter().flatten()).chain(others.into_iter().flatten()).collect()
    }

    fn dominant(&self) -> String {
        let ranked = Vec::from_iter(self.ranked());
        let middle = (ranked.len() >= FEWEST_FOR_A_MEDIAN).then(|| worth(ranked[ranked.len() / 2]).max(0.0));
        let mean = ranked.iter().map(|it| worth(it).max(0.0)).sum::<f64>() / ranked.len() as f64;
        // Where half the options are useless, the other half do not all stand out.
        let runner_up = ranked.get(1).filter(|_| ranked.len() > 2).map(|it| worth(it));
        let typical = middle.map(|middle| middle.max(2.0 * mean / DOMINANT.0)).or(runner_up);
        let has_one_best = ranked.iter().filter(|it| it.standing == Standing::Tier(1)).count() == 1;
        let is_dominant = |it: &&&RankedOption| {
            let stands_out = typical.is_some_and(|typical| it.worth.ci_low >= Some(DOMINANT.0 * typical));
            let is_always_taken = self.list.adapts
                && it.pick_rate() >= Some(DOMINANT.1)
                && it.standing == Standing::Tier(1)
                && has_one_best;
            worth(it) >= self.list.floor && it.worth.ci_low > Some(0.0) && (stands_out || is_always_taken)
        };
        let described = |it: &&RankedOption| {
            let rate = it.pick_rate().filter(|rate| *rate >= DOMINANT.1);
            let taken = rate
                .map_or_else(String::new, |rate| format!(", and taken {} of the time", Unit::Percent.compact(rate)));
            format!("{} ({}{taken})", text::shorten(&it.name, 40), in_words(self.unit(), worth(it)))
        };
        let beside =
            middle.map_or_else(String::new, |it| format!(" The middle option is worth {}.", self.unit().amount(it)));
        let is_unmeasured = |it: &RankedOption| matches!(it.standing, Standing::Unbannable | Standing::NotMeasured);
        match &Vec::from_iter(ranked.iter().filter(is_dominant).map(described))[..] {
            // One that was not measured may well be the strongest.
            _ if self.list.options.iter().any(is_unmeasured) => format!(
                "Whether an option dominates is not known, as not all were measured. Of those that were, the highest worth is that of {}.{beside}",
                described(&ranked[0])
            ),
            [] => format!("No option dominates. The highest worth is that of {}.{beside}", described(&ranked[0])),
            dominant => format!("Dominant: {}.{beside}", text::some_of(dominant, MOST_NAMED)),
        }
    }

    /// A single tier would seem to say that all the options are alike, even where its two ends are far apart.
    fn one_long_tier(&self) -> Option<String> {
        let (first, last) = (self.ranked().next()?, self.ranked().last()?);
        let are_far_apart = first.worth.ci_low? - last.worth.ci_high? > NEGLIGIBLE * self.list.floor;
        (first.standing == last.standing && are_far_apart).then(|| {
            "The options are not all alike, but they share one tier, as their worths run down the list with no clear gap. Go by the worths.".into()
        })
    }

    fn is_dead(&self, option: &RankedOption) -> bool {
        option.pick_rate() < Some(DEAD) && option.worth.ci_high <= Some(self.list.floor) && option.still_taken < LEAKY
    }

    /// Only an agent that learns can show an option to be dead. Another may simply never try it.
    fn dead(&self) -> Option<String> {
        let Some((names, count)) = names(self.ranked().filter(|it| self.is_dead(it))) else {
            let is_sure = self.list.adapts && self.list.options.iter().all(|it| it.still_taken < LEAKY);
            let ranked = if self.ranked().count() < self.list.options.len() { " that was ranked" } else { "" };
            return is_sure.then(|| format!("No option{ranked} is dead."));
        };
        let (each, agent) = (if count > 1 { "each" } else { "it" }, &self.results.subject.agent);
        let seldom = format!(
            "The {agent} agent takes {each} less than {} of the times that it could",
            Unit::Percent.short(DEAD)
        );
        Some(match self.list.adapts {
            true => format!("Dead: {names}. {seldom}, and loses next to nothing without it."),
            false => format!("Dead for this agent: {names}. {seldom}, though the expert might find a use for it."),
        })
    }

    /// The options that are taken too often to be dead, and would not be missed.
    fn dispensable(&self) -> Option<String> {
        let large = self.large_worth();
        let is_negligible = |worth: f64| worth.abs() <= NEGLIGIBLE * large;
        let options = self.ranked().filter(|it| it.worth.ci_high.is_some_and(is_negligible) && !self.is_dead(it));
        let options = options.filter(|it| it.still_taken < LEAKY);
        let (names, count) = names(options).filter(|_| self.list.adapts)?;
        let (each, agent) = (if count > 1 { "any one of them" } else { "it" }, &self.results.subject.agent);
        Some(format!("Taken, but not needed: {names}. The {agent} agent does about as well without {each}."))
    }

    /// The option that looks best by the results of its games, among those that are worth little.
    fn only_goes_with_winning(&self) -> Option<String> {
        let (overall, large) = (self.overall()?, self.large_worth());
        let is_little = |it: &&RankedOption| it.worth.ci_high < Some(large / 2.0) && !self.is_dead(it);
        let options =
            self.ranked().filter(is_little).filter(|it| it.when_taken.ci_low > Some(overall + 2.0 * self.list.floor));
        let option =
            options.max_by(|a, b| a.when_taken.ci_low.unwrap_or(0.0).total_cmp(&b.when_taken.ci_low.unwrap_or(0.0)))?;
        let unit = Unit::of(&self.goal);
        (self.goal.goal == Some(Goal::Maximise) && !self.list.is_opposed).then(|| {
            format!(
                "{} looks better than it is. In the games in which it is taken, `{}` comes to {}, against {} in all games, yet a ban on it costs little.",
                text::shorten(&option.name, 40),
                self.goal.name,
                unit.short(option.when_taken.estimate.unwrap_or(0.0)),
                unit.short(overall)
            )
        })
    }

    fn overused(&self) -> Option<String> {
        let (names, count) = names(self.ranked().filter(|it| it.worth.ci_high < Some(-NEGLIGIBLE * self.list.floor)))?;
        let (them, agent) = (if count > 1 { "them" } else { "it" }, &self.results.subject.agent);
        Some(format!(
            "A worth below 0 means that the ban helps: the {agent} agent does better without {names}, so it takes {them} too often."
        ))
    }

    fn unbannable(&self) -> Option<String> {
        Some(names(self.list.options.iter().filter(|it| it.standing == Standing::Unbannable))?.0)
    }

    /// The options that are taken in spite of their bans.
    fn forced(&self) -> Option<String> {
        let unbannable = self.unbannable().map(|names| format!(" That happens too often to measure {names}."));
        let leaky = names(self.ranked().filter(|it| it.still_taken >= LEAKY));
        let leaky = leaky.map(|(names, _)| format!(" So {names} may be worth more than is shown."));
        let effects = String::from_iter(leaky.into_iter().chain(unbannable));
        (!effects.is_empty()).then(|| {
            format!("A banned option is still taken when it is the only legal one.{effects} {}", allow_nothing())
        })
    }

    fn unranked(&self) -> Option<String> {
        let (names, _) = names(self.list.options.iter().filter(|it| it.standing == Standing::TooSeldomOffered))?;
        Some(format!(
            "Too seldom offered to rank: {names}. An option counts as offered only when it can be taken, so one that is too dear is listed here too."
        ))
    }

    fn ceiling(&self) -> Option<String> {
        let is_near_certain = !(NEAR_CERTAIN..=1.0 - NEAR_CERTAIN).contains(&self.overall()?);
        (self.goal.is_rate() && !self.has_seats() && is_near_certain).then(|| {
            "The outcome is nearly certain, which leaves little for one option to change. In a closer game the worths would be larger.".into()
        })
    }

    fn table(&self) -> Table {
        let (list, unit, goal) = (self.list, self.unit(), Unit::of(&self.goal));
        let when_taken = format!("{} when taken", self.goal.name);
        let columns = [
            Some(("option", Content::Prose)),
            list.cost_column.as_deref().map(|name| (name, Content::Number)),
            Some(("worth", Content::Number)),
            (!list.is_exact).then_some(("95% interval", Content::Number)),
            Some(("taken", Content::Number)),
            Some((&when_taken, Content::Number)),
            Some(("tier", Content::Verdict)),
        ];
        let row = |it: &RankedOption| {
            let shown = |figure: Option<f64>, unit: Unit| figure.map_or_else(String::new, |it| unit.compact(it));
            let worth = match it.worth.interval() {
                None => [String::new(), String::new()],
                Some((low, high)) if low == high => {
                    [unit.short(worth(it)), if it.taken == 0 { "never taken" } else { "never varied" }.into()]
                }
                Some(_) => [unit.figure(&it.worth), unit.interval(&it.worth)],
            };
            let [worth, interval] = worth.map(|it| it.replace('+', ""));
            let cost =
                list.cost_column.as_ref().map(|_| it.cost.map_or_else(String::new, |it| Unit::Plain.exactly(it)));
            let rates = [shown(it.pick_rate(), Unit::Percent), shown(it.when_taken.estimate, goal)];
            let rates = if it.standing == Standing::TooSeldomOffered { Default::default() } else { rates };
            [it.name.clone()]
                .into_iter()
                .chain(cost)
                .chain([worth])
                .chain((!list.is_exact).then_some(interval))
                .chain(rates)
                .chain([it.standing.to_string()])
        };
        Table::new(columns.into_iter().flatten()).rows(list.options.iter().map(row))
    }

    fn explanations(&self) -> Vec<String> {
        let tiers = match self.list.is_exact {
            true => "Each worth is exact, under perfect play, and options of equal worth share a tier.",
            false => {
                "Tier 1 is the best. A tier goes on down the list until there is a clear gap between one interval and the \
                next, so its first option may be worth more than its last."
            }
        };
        let learnt = (self.list.adapts && !self.list.is_exact)
            .then_some("Each worth is for the agent as it has learnt, and may differ under perfect play.");
        let held = format!(
            "The {} agent does not adapt. In place of a banned option it takes the default or else the first other one, so it may lose more than a person would.",
            self.results.subject.agent
        );
        let taken = "“Taken” is how often an option was picked when it was one of several legal ones. \
            Two options that do the same job hide each other's worth, as either can stand in for the other.";
        let is_random = self.results.subject.agent == "novice";
        let from_zero = explain_intervals_from_zero(self.ranked().map(|it| it.worth)).filter(|_| self.list.adapts);
        let on_the_table = Vec::from_iter(learnt.into_iter().chain([tiers]).chain(from_zero).chain([taken])).join(" ");
        [on_the_table].into_iter().chain((!self.list.adapts && !is_random).then_some(held)).collect()
    }

    /// Adds the notes that both charts need.
    fn annotated(&self, chart: Chart) -> Chart {
        let left_out = names(self.list.options.iter().filter(|it| !it.is_ranked()));
        let left_out = left_out.map(|(names, _)| format!("Not ranked, and so left out: {names}."));
        chart.note_if(!self.list.is_exact, WHISKERS).note_if(left_out.is_some(), &left_out.unwrap_or_default())
    }

    fn worths(&self) -> Option<Chart> {
        let (drawn, count) = (Vec::from_iter(self.ranked().take(MOST_DRAWN)), self.ranked().count());
        let series = Series::of("worth", drawn.iter().map(|it| it.worth));
        let bars = Bars {
            axis: worth_axis(&self.goal),
            category_title: String::new(),
            categories: drawn.iter().map(|it| it.name.clone()).collect(),
            series: vec![Series {
                labels: drawn.iter().map(|it| format!("(tier {})", it.standing)).collect(),
                ..series
            }],
            style: BarStyle::Dots,
            reference: None,
        };
        let title = format!("What each option of “{}” is worth", self.list.choice);
        let chart = super::chart(self.results, &format!("tiers_{}", self.list.choice), title, Plot::Bars(bars));
        let cut = format!("These are the best {MOST_DRAWN} of {count} options; tiers.csv has them all.");
        (count > 0).then(|| self.annotated(chart).note_if(count > MOST_DRAWN, &cut))
    }

    fn against_cost(&self) -> Option<Chart> {
        let column = self.list.cost_column.as_ref()?;
        let (labels, points): (Vec<_>, Vec<_>) =
            self.ranked().filter_map(|it| Some((it.name.clone(), Point::new(it.cost?, &it.worth)?))).unzip();
        let series = Series { name: "worth".into(), points, labels };
        let plot = (!series.points.is_empty()).then(|| Scatter {
            x: Axis::new(text::title(column), Unit::Plain),
            y: worth_axis(&self.goal),
            series,
        })?;
        let name = format!("worth_by_cost_{}", self.list.choice);
        let chart = super::chart(
            self.results,
            &name,
            format!("Worth against {}", column.replace('_', " ")),
            Plot::Scatter(plot),
        );
        let reading = "Worth already allows for what an option costs, so the best bargains are at the top. \
            A name is left out where there is no room for it.";
        Some(self.annotated(chart).note(reading))
    }
}
