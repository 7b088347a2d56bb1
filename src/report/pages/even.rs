//! The page for `tune --even`: whether the figures could be levelled, the changes, and each figure before and after.

use std::collections::BTreeMap;

use super::tiers::{allow_nothing, explain_intervals_from_zero, in_words, worth_axis};
use super::tune::describe_target;
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Reference, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Levelled, Levelling, Limit, Results, Target};
use crate::stats::Estimate;
use crate::text;

const MOST_NAMED: usize = 6;
const MOST_DRAWN: usize = 40;
/// A change in the headline that is worth a remark: for a rate, and otherwise as a share of the figure.
const SIDE_EFFECT: (f64, f64) = (0.03, 0.05);
/// It is worth a remark if the average worth falls to less than this share of what it was.
const FALL_IN_WORTH: f64 = 0.5;
/// A worth under this share of the tolerance is next to nothing.
const NEXT_TO_NOTHING: f64 = 0.25;
/// A figure that ends this many tolerances off is nowhere near level.
const FAR_OFF: f64 = 4.0;

pub fn add(page: &mut Document, results: &Results, levelling: &Levelling) {
    let writer = Writer { results, levelling };
    let verdict = if results.met { Block::Paragraph(writer.success()) } else { Block::Warning(writer.failure()) };
    let remarks = [
        writer.useless(),
        writer.stuck(),
        writer.next_steps(),
        writer.left_out(),
        writer.unbannable(),
        writer.side_effect(),
        writer.fall_in_worth(),
    ]
    .into_iter()
    .flatten()
    .map(Block::Paragraph);
    page.summary("The changes", [verdict].into_iter().chain(remarks).chain(writer.changes()));
    let tables = [Some(writer.figures()), writer.targets()].into_iter().flatten().map(Block::from);
    page.summary("Before and after", tables.chain([Block::Aside(writer.explanation()), writer.chart().into()]));
    page.detail("The tuned scenario", [Block::Code(levelling.scenario.clone())]);
}

struct Writer<'a> {
    results: &'a Results,
    levelling: &'a Levelling,
}

impl Writer<'_> {
    fn unit(&self) -> Unit {
        let unit = Unit::percent_if(self.levelling.is_percent);
        if self.levelling.is_a_choice { unit.of_differences() } else { unit }
    }

    fn amount(&self, figure: f64) -> String {
        if self.levelling.is_a_choice { in_words(self.unit(), figure) } else { self.unit().short(figure) }
    }

    /// What is wanted, such as "within 3 points of a fair share (25%)".
    fn aim(&self) -> String {
        let (it, what) =
            (self.levelling, if self.levelling.fair_share.is_some() { "a fair share" } else { "their average" });
        format!("within {} of {what} ({})", self.unit().of_differences().amount(it.tolerance), self.amount(it.centre()))
    }

    fn subject(&self) -> String {
        let Levelling { name, is_a_choice, .. } = self.levelling;
        if *is_a_choice { format!("the worths of the options of `{name}`") } else { format!("the figures of `{name}`") }
    }

    fn targets_in_words(&self, is_wanted: impl Fn(&Target) -> bool) -> Option<String> {
        let described = |it| Some(describe_target(it, self.results.metric(&it.metric)?));
        let all = Vec::from_iter(self.levelling.targets.iter().filter(|it| is_wanted(it)).filter_map(described));
        (!all.is_empty()).then(|| text::and_list(&all))
    }

    /// A sentence that says that the targets are met, or nothing if there are none.
    fn targets_are_met(&self, too: &str) -> String {
        let is_on_the_edge = |target: &Target| {
            let interval = self.results.cases.last().and_then(|case| case.metrics.get(&target.metric)?.interval());
            let has_inside = |end: f64| interval.is_some_and(|(low, high)| low < end && end < high);
            target.low != target.high && target.low.into_iter().chain(target.high).any(has_inside)
        };
        let doubt = match self.levelling.targets.iter().any(is_on_the_edge) {
            true => ", but so narrowly that other dice may miss it",
            false => "",
        };
        self.targets_in_words(|_| true)
            .map_or_else(String::new, |it| format!(" The target of {it} is met{too}{doubt}."))
    }

    /// What the metrics of the missed targets came to, in brackets.
    fn missed_values(&self) -> String {
        let value = |name: &String| {
            let metric = self.results.metric(name)?;
            Some(format!("`{name}` is {}", Unit::of(metric).figure(&self.results.cases.last()?.estimate(metric))))
        };
        let values = Vec::from_iter(self.levelling.missed_targets.iter().filter_map(value));
        if values.is_empty() { String::new() } else { format!(" ({})", values.join(", ")) }
    }

    fn success(&self) -> String {
        let targets = self.targets_are_met(" too");
        match self.levelling.changes.len() {
            0 => format!("Nothing needs to change: {} are already {}.{targets}", self.subject(), self.aim()),
            count => format!(
                "With {}, {} are all {}, confirmed on fresh dice.{targets}",
                text::count(count, "change"),
                self.subject(),
                self.aim()
            ),
        }
    }

    fn failure(&self) -> String {
        let (it, uneven) = (self.levelling, self.levelling.uneven());
        let described = |&at: &usize| {
            format!("{} ({})", it.figures[at].name, self.amount(it.figures[at].after.estimate.unwrap_or(0.0)))
        };
        let mut by_verdict = BTreeMap::<_, Vec<_>>::new();
        for at in &uneven {
            let Levelled { before, after, .. } = &it.figures[*at];
            let is_low = after.estimate <= Some(it.centre());
            let was_over_by = before.estimate.unwrap_or(0.0) - it.centre();
            let is_new = if is_low { -was_over_by } else { was_over_by } <= it.tolerance;
            by_verdict.entry((is_low, is_new)).or_default().push(described(at));
        }
        let sentence = |((is_low, is_new), names): ((bool, bool), Vec<String>)| {
            let (when, side) = (if is_new { "Now" } else { "Still" }, if is_low { "low" } else { "high" });
            format!(" {when} too {side}: {}.", text::some_of(&names, MOST_NAMED))
        };
        let left = String::from_iter(by_verdict.into_iter().map(sentence));
        let unchanged = if it.changes.is_empty() { " No change helped." } else { "" };
        match self.targets_in_words(|target| it.missed_targets.contains(&target.metric)) {
            _ if !it.is_confirmed && it.changes.is_empty() => {
                "The search was interrupted before it had found a change that helps.".to_owned()
            }
            _ if !it.is_confirmed => {
                "The search was interrupted. These are the best changes so far, and they have not been confirmed."
                    .to_owned()
            }
            None if uneven.is_empty() => format!(
                "With these changes the game is nearly always won or nearly always lost{}. No option is worth much then, so that does not count as level. Also vary a number that sets the difficulty, with a --target to hold that.",
                self.missed_values()
            ),
            Some(targets) if uneven.is_empty() => {
                format!(
                    "{} are {}, but the target of {targets} is not met with them{}.",
                    text::capitalize(&self.subject()),
                    self.aim(),
                    self.missed_values()
                )
            }
            missed => {
                let missed = missed.map(|it| format!(" The target of {it} is not met either{}.", self.missed_values()));
                let missed = missed.unwrap_or_else(|| self.targets_are_met(""));
                format!("The search could not bring {} {}.{unchanged}{left}{missed}", self.subject(), self.aim())
            }
        }
    }

    /// Whether an option that is not level is worth next to nothing, as it was before the changes.
    fn is_useless(&self, at: usize) -> bool {
        let (it, is_nothing) =
            (self.levelling, |worth: Estimate| worth.ci_high < Some(NEXT_TO_NOTHING * self.levelling.tolerance));
        it.is_a_choice && it.is_confirmed && is_nothing(it.figures[at].before) && is_nothing(it.figures[at].after)
    }

    fn useless(&self) -> Option<String> {
        let useless = self.levelling.uneven().into_iter().filter(|&at| self.is_useless(at));
        let names = Vec::from_iter(useless.map(|at| self.levelling.figures[at].name.as_str()));
        (!names.is_empty()).then(|| {
            format!(
                "Worth next to nothing, both before and after: {}. If an option is worthless even at its lowest cost, change what it does, or cut it.",
                text::some_of(&names, MOST_NAMED)
            )
        })
    }

    fn stuck(&self) -> Option<String> {
        let (it, uneven) = (self.levelling, self.levelling.uneven());
        let described = |it: &&Limit| {
            format!("`{}` at {} (its {})", it.key, it.value, if it.is_the_lowest { "lowest" } else { "highest" })
        };
        let mut limits = Vec::from_iter(&it.limits);
        limits
            .sort_by_key(|limit| uneven.iter().position(|figure| limit.figure == Some(*figure)).unwrap_or(usize::MAX));
        (!limits.is_empty()).then(|| {
            let limits = text::some_of(&Vec::from_iter(limits.iter().map(described)), 2 * MOST_NAMED);
            format!("Stuck at a limit: {limits}. Widen a range if you can, or vary another column too.")
        })
    }

    /// How near the figures have come, and what else may level them.
    fn next_steps(&self) -> Option<String> {
        let (it, uneven) = (self.levelling, self.levelling.uneven());
        let &worst = uneven.first().filter(|_| it.is_confirmed && !uneven.iter().all(|&at| self.is_useless(at)))?;
        let distances = it.distances();
        let furthest = self.furthest(Some(distances[worst]).filter(|it| it.is_finite())?);
        let may_be_level = |&at: &usize| it.figures[at].after.half_width() >= Some(distances[at] - it.tolerance);
        if uneven.iter().all(may_be_level) && it.missed_targets.is_empty() {
            return Some(format!(
                "{furthest} No figure misses by more than its margin of error, so they may well be level."
            ));
        }
        let verdict = match (distances[worst] > FAR_OFF * it.tolerance, it.changes.is_empty()) {
            (true, true) => "",
            (true, false) => " Do not keep these changes as they are.",
            (false, true) => " If that is near enough, say so with --within.",
            (false, false) => " If that is near enough, keep the changes.",
        };
        Some(format!("{furthest}{verdict}{}", self.remedy(worst)))
    }

    /// A sentence on the largest distance from the centre, beside what it was before the changes.
    fn furthest(&self, distance: f64) -> String {
        let (it, amount) = (self.levelling, |distance| self.unit().of_differences().amount(distance));
        let first_centre = it.first_centre();
        let at_first =
            it.figures.iter().filter_map(|it| Some((it.before.estimate? - first_centre).abs())).fold(0.0, f64::max);
        let at_first =
            if it.changes.is_empty() { String::new() } else { format!(", against {} before", amount(at_first)) };
        let centre = if it.fair_share.is_some() { "a fair share" } else { "the average" };
        format!("The furthest figure is {} from {centre}{at_first}.", amount(distance))
    }

    /// What may level this figure. Keys that are stuck at a limit have their own advice.
    fn remedy(&self, at: usize) -> String {
        match self.is_depended_on(at) {
            true => self.vary_the_difficulty(&self.levelling.figures[at].name),
            false if !self.levelling.limits.is_empty() => String::new(),
            false => " Wider ranges are unlikely to help. Varying another column may, and so may finer steps, as from doubling every cost and every income.".to_owned(),
        }
    }

    /// Whether an option is still worth far more than the others, though its cells have room to weaken it, and nothing was
    /// varied that could make up for that.
    fn is_depended_on(&self, at: usize) -> bool {
        let it = self.levelling;
        let is_far_over = it.figures[at].after.estimate > Some(2.0 * it.centre() + it.tolerance);
        let has_room = it.limits.iter().all(|limit| limit.figure != Some(at));
        it.is_a_choice && it.other_numbers.is_some() && is_far_over && has_room
    }

    fn vary_the_difficulty(&self, option: &str) -> String {
        let numbers = Vec::from_iter(self.levelling.other_numbers.iter().flatten().map(|key| format!("`{key}`")));
        let which = match numbers.is_empty() {
            true => "Make it a `param` first.".to_owned(),
            false => format!("The rules have {}.", text::some_of(&numbers, MOST_NAMED)),
        };
        format!(
            " The game may depend on {option}, so that weakening it makes the game too hard. If so, also vary a number that sets the difficulty, with a --target to hold that. {which}"
        )
    }

    fn left_out(&self) -> Option<String> {
        let names = Vec::from_iter(
            self.levelling.left_out.iter().filter(|it| !self.levelling.unbannable.contains(it)).cloned(),
        );
        (!names.is_empty()).then(|| {
            format!(
                "Not levelled, being too seldom offered to rank, or needed to finish the game: {}.",
                text::some_of(&names, MOST_NAMED)
            )
        })
    }

    fn unbannable(&self) -> Option<String> {
        let names = &self.levelling.unbannable;
        (!names.is_empty()).then(|| {
            let names = text::some_of(names, MOST_NAMED);
            format!(
                "Not levelled, being so often the only legal option that no ban holds: {names}. {}",
                allow_nothing()
            )
        })
    }

    /// A large change in the headline, if no target holds it, and it has not been told as a missed one.
    fn side_effect(&self) -> Option<String> {
        let (metric, [before, after]) = (self.results.headline(), &self.results.cases[..]) else { return None };
        let (before, after, unit) =
            (before.estimate(metric).estimate?, after.estimate(metric).estimate?, Unit::of(metric));
        let floor = if metric.is_percent() { SIDE_EFFECT.0 } else { SIDE_EFFECT.1 * before.abs() };
        let is_held = self.levelling.targets.iter().any(|target| target.metric == metric.name)
            || (self.levelling.missed_targets.contains(&metric.name) && self.levelling.uneven().is_empty());
        let is_welcome = self.results.metrics.gap() == Some(self.results.headline) && after < before;
        ((after - before).abs() > floor && !is_held && !is_welcome).then(|| {
            let (name, [before, after]) = (&metric.name, [before, after].map(|it| unit.short(it)));
            format!("The changes also move `{name}` from {before} to {after}. To hold it, add a `--target` for it.")
        })
    }

    /// Options can also be made level by making them all alike.
    fn fall_in_worth(&self) -> Option<String> {
        let (it, before) = (self.levelling, self.levelling.first_centre());
        (it.is_a_choice && before > it.tolerance && it.centre() < FALL_IN_WORTH * before).then(|| {
            let [before, after] = [before, it.centre()].map(|it| self.amount(it));
            format!("The average worth falls from {before} to {after}, so it now matters less which option is taken. To see whether choosing well still pays, `run` tuned.toml with the novice and with the expert.")
        })
    }

    fn changes(&self) -> Option<Block> {
        let columns = [("key", Content::Name), ("before", Content::Number), ("after", Content::Number)];
        let rows = self.levelling.changes.iter().map(|it| [it.key.clone(), it.before.clone(), it.after.clone()]);
        (!self.levelling.changes.is_empty()).then(|| Table::new(columns).rows(rows).into())
    }

    fn before_and_after<'r>(title: &str, rows: impl Iterator<Item = (&'r str, Unit, [Estimate; 2])>) -> Table {
        let (rows, has_one) = (Vec::from_iter(rows), |it: &Estimate| it.half_width() > Some(0.0));
        let count = if rows.iter().any(|(_, _, [_, after])| has_one(after)) { 3 } else { 2 };
        let numbers = ["before", "after", "95% interval after"].map(|it| (it, Content::Number));
        let row = |(name, unit, [before, after]): (&str, Unit, [Estimate; 2])| {
            let interval = if has_one(&after) { unit.interval(&after) } else { String::new() };
            let numbers = [unit.figure(&before), unit.figure(&after), interval].map(|it| it.replace('+', ""));
            [name.to_owned()].into_iter().chain(numbers.into_iter().take(count))
        };
        let columns = [(title, Content::Name)].into_iter().chain(numbers.into_iter().take(count));
        Table::new(columns).rows(rows.into_iter().map(row))
    }

    /// From the highest before the changes.
    fn sorted(&self) -> Vec<&Levelled> {
        let mut figures = Vec::from_iter(&self.levelling.figures);
        figures.sort_by(|a, b| b.before.estimate.unwrap_or(0.0).total_cmp(&a.before.estimate.unwrap_or(0.0)));
        figures
    }

    fn figures(&self) -> Table {
        let rows = self.sorted().into_iter().map(|it| (it.name.as_str(), self.unit(), [it.before, it.after]));
        Self::before_and_after(if self.levelling.is_a_choice { "worth of" } else { "figure" }, rows)
    }

    /// The targets' metrics or, with none, the headline.
    fn targets(&self) -> Option<Table> {
        let (results, [before, after]) = (self.results, [self.results.cases.first()?, self.results.cases.last()?]);
        let mut metrics = Vec::from_iter(self.levelling.targets.iter().filter_map(|it| results.metric(&it.metric)));
        metrics.extend(metrics.is_empty().then(|| results.headline()));
        let rows =
            metrics.into_iter().map(|it| (it.name.as_str(), Unit::of(it), [before.estimate(it), after.estimate(it)]));
        self.levelling.is_confirmed.then(|| Self::before_and_after("metric", rows))
    }

    fn explanation(&self) -> String {
        let it = self.levelling;
        let worth = it.is_a_choice.then_some("An option's worth is what a ban on it costs, as in `tabletune tiers`.");
        let is_solved = it.is_a_choice && it.figures.iter().all(|it| it.after.half_width() == Some(0.0));
        let has_habits = self.results.cases.iter().any(|case| !case.habits.is_empty());
        let has_learnt = has_habits && !is_solved && it.is_confirmed && !it.changes.is_empty();
        let learnt = has_learnt.then_some("The agent learnt the changed game from scratch; with another `run.learning_seed` its figures may differ a little.");
        let dice = it.is_confirmed.then_some("These figures come from trials that had no part in finding the changes.");
        let rough = (!it.is_confirmed).then_some("The later figures are the search's own, and may flatter it.");
        let from_zero =
            explain_intervals_from_zero(it.figures.iter().map(|it| it.after)).filter(|_| it.is_a_choice && has_habits);
        Vec::from_iter([worth, from_zero, dice, rough, learnt].into_iter().flatten()).join(" ")
    }

    fn chart(&self) -> Chart {
        let (it, mut drawn) = (self.levelling, self.sorted());
        drawn.truncate(MOST_DRAWN);
        let series =
            |name: &str, figure: fn(&Levelled) -> Estimate| Series::of(name, drawn.iter().map(|it| figure(it)));
        let axis = match it.is_a_choice {
            true => worth_axis(&self.results.metrics.objective()),
            false => Axis::new(text::title(&it.name), self.unit()),
        };
        let group = |name: &str| {
            name.split_once('.').filter(|_| !it.is_a_choice).map_or(name.to_owned(), |it| text::title(it.1))
        };
        let bars = Bars {
            axis,
            category_title: String::new(),
            categories: drawn.iter().map(|it| group(&it.name)).collect(),
            series: vec![series("Before", |it| it.before), series("After", |it| it.after)],
            style: BarStyle::Grouped,
            reference: Some(Reference { value: it.centre(), tolerance: it.tolerance }),
        };
        let line = if it.fair_share.is_some() { "a fair share" } else { "the average after the changes" };
        let cut = format!("These are the highest {MOST_DRAWN} of {}; levelled.csv has them all.", it.figures.len());
        let subject = if it.is_a_choice { "The worth of each option of " } else { "" };
        let chart = super::chart(
            self.results,
            "before_and_after",
            format!("{subject}“{}”, before and after the changes", it.name),
            Plot::Bars(bars),
        );
        chart
            .note(&format!("The grey line marks {line}, and a figure in the shaded band counts as level."))
            .note_if(drawn.iter().any(|it| it.before.half_width() > Some(0.0)), super::case::WHISKERS)
            .note_if(it.figures.len() > MOST_DRAWN, &cut)
    }
}
