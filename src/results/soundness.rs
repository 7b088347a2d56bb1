//! Validates results that were read from a file, by checking the invariants that real results always satisfy. Valid
//! results can be merged once, turned into estimates and drawn without an overflow or an index out of range.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use ethnum::I256;

use super::{
    Case, Command, Levelling, Match, MetricFit, Playtests, RankedOption, Results, Session, TierList, Tournament,
};
use crate::engine::{Histogram, MAX_TRIALS, MAX_VALUE, Measure, SEATS, Sample};
use crate::model::{
    Advice, BestOptions, Breakdown, Cell, Clustered, Counts, ExactTable, Form, Grouping, Metric, Metrics, Strategy,
    Topic, View,
};
use crate::stats::Estimate;

const LARGEST_TOTAL: f64 = 1e49;
const LARGEST_COUNT: u64 = 1 << 60;
const LARGEST_FIGURE: f64 = 1e40;

/// The name of the first invalid part of the results, such as "tallies". `None` if they are valid.
pub fn invalid_part(results: &Results) -> Option<&'static str> {
    if results.with_parts().any(|part| part.command == Command::Dice) {
        let is_alone = results.cases.is_empty() && results.parts.is_empty() && results.shard.is_none();
        let is_valid = !results.distributions.is_empty() && results.distributions.iter().all(|it| it.is_valid());
        return (!is_alone || !is_valid).then_some("odds");
    }
    if !valid_metrics(&results.metrics)
        || results.named.iter().chain([&results.headline]).any(|it| *it >= results.metrics.len())
    {
        return Some("metrics");
    }
    let all_counts = || results.cases.iter().filter_map(|case| case.counts.as_ref());
    let is_paired = |case: &Case| case.baseline.is_none_or(|baseline| baseline < results.cases.len());
    let differences = results.comparisons.iter().flat_map(|comparison| comparison.metrics.values());
    let mut estimates = (results.cases.iter().flat_map(|case| case.metrics.values()))
        .chain(differences.map(|difference| &difference.estimate))
        .chain(results.checks.iter().map(|check| &check.estimate));
    let mut targets =
        results.tuning.iter().flat_map(|tuning| &tuning.targets).flat_map(|it| [it.low, it.high]).flatten();
    let mut names = (results.charts.iter().map(|view| &view.name))
        .chain(results.tables.iter().map(|table| &table.name))
        .chain(all_counts().flat_map(|counts| &counts.breakdowns).map(|breakdown| &breakdown.name));
    let is_file_name =
        |name: &String| name.chars().count() <= 60 && name.chars().all(|c| c.is_alphanumeric() || c == '_');

    let checks = [
        ("tallies", all_counts().all(|it| valid_counts(it, &results.metrics))),
        ("cases", results.cases.iter().all(|case| is_paired(case) && case.trials <= MAX_TRIALS)),
        ("estimates", estimates.all(valid_estimate) && targets.all(|target| target.abs() < LARGEST_FIGURE)),
        ("tables", results.tables.iter().all(valid_table)),
        ("odds", results.distributions.iter().all(|it| it.is_valid())),
        ("strategy", results.strategy.iter().all(valid_strategy)),
        ("tiers", results.tiers.iter().all(valid_tiers)),
        ("levelled figures", results.levelling.iter().all(valid_levelling)),
        ("matches", results.tournament.iter().all(valid_tournament)),
        ("sessions", results.playtests.iter().all(|it| valid_playtests(it, results))),
        ("charts", results.charts.iter().all(valid_view)),
        ("chart names", names.all(is_file_name)),
        ("shard numbers", results.shard.is_none_or(|shard| (1..=shard.of).contains(&shard.number))),
    ];
    let own = checks.into_iter().find(|(_, is_valid)| !is_valid).map(|(part, _)| part);
    own.or_else(|| results.parts.iter().find_map(invalid_part))
}

/// Whether two sets of counts have the same shape, so that they can be merged.
pub fn can_merge(ours: &Counts, theirs: &Counts) -> bool {
    fn shape(counts: &Counts) -> impl Iterator<Item = impl PartialEq + '_> {
        counts.breakdowns.iter().map(|table| {
            let is_open = table.topic == Topic::Keyed;
            let kinds: Vec<_> = table.cells.iter().map(kind_of).collect();
            let grouping = table.grouping.as_ref().map(|it| (it.axes, it.is_by_row, parts_of(&it.blank)));
            let columns = grouping.is_none().then_some(&table.columns);
            (&table.name, columns, (!is_open).then_some((&table.rows, kinds)), is_open, grouping)
        })
    }
    let is_of_one_kind = |(ours, theirs): (&Breakdown, &Breakdown)| {
        let kinds: HashSet<_> = ours.cells.iter().chain(&theirs.cells).map(kind_of).collect();
        ours.topic != Topic::Keyed || (kinds.len() <= 1 && (ours.columns.len() == 1 || ours.grouping.is_some()))
    };
    ours.tally.pairing.is_some() == theirs.tally.pairing.is_some()
        && shape(ours).eq(shape(theirs))
        && ours.breakdowns.iter().zip(&theirs.breakdowns).all(is_of_one_kind)
}

fn kind_of(cell: &Cell) -> (Discriminant<Cell>, Option<i64>) {
    (discriminant(cell), cell.sample().map(|sample| sample.histogram.scale.one()))
}

/// What two cells of a track must have in common.
fn parts_of(cell: &Clustered) -> impl PartialEq + use<> {
    let scales = [Some(&cell.totals), cell.denominators.as_ref(), cell.values.as_ref()];
    (cell.figure, scales.map(|sample| sample.map(|it| it.histogram.scale)))
}

/// Checks the order of the metrics: the counted ones come first, each ratio refers to two of those, and each
/// conditional metric takes the next two columns.
fn valid_metrics(metrics: &[Metric]) -> bool {
    let width = metrics.iter().take_while(|metric| metric.is_counted()).count();
    let mut next_pair = (width..).step_by(2);
    let is_ratio = |metric: &Metric| match metric.measure {
        Measure::Ratio { of, per, .. } => of.max(per) < width,
        Measure::Given { of, .. } | Measure::Grouped { of, .. } => next_pair.next() == Some(of),
        Measure::Gap { first, seats } => seats.max(first.saturating_add(SEATS - 1)) < width,
        Measure::Rate | Measure::Ending | Measure::Mean | Measure::Share => false,
    };
    let names: HashSet<_> = metrics.iter().map(|metric| &metric.name).collect();
    width > 0 && names.len() == metrics.len() && metrics[width..].iter().all(is_ratio)
}

fn valid_counts(Counts { tally, breakdowns }: &Counts, metrics: &Metrics) -> bool {
    let layout = metrics.layout();
    let fits = |totals: &Vec<I256>, length| totals.len() == length && totals.iter().copied().all(valid_total);
    let is_within = |column: usize, most: i128| (0..=most).contains(&tally.samples[column].sum);
    let adds_up = |(column, metric): (usize, &Metric)| match metric.measure {
        Measure::Rate | Measure::Ending => is_within(column, tally.trials.into()),
        Measure::Given { of, is_rate } => {
            is_within(of + 1, tally.trials.into())
                && valid_sample(&tally.given(of))
                && (!is_rate || is_within(of, tally.samples[of + 1].sum))
        }
        Measure::Grouped { of, .. } => is_within(of + 1, LARGEST_COUNT.into()),
        Measure::Share => is_within(column, i128::from(tally.trials) * i128::from(metric.scale.one())),
        Measure::Mean | Measure::Ratio { .. } | Measure::Gap { .. } => true,
    };
    tally.trials > 0
        && tally.samples.iter().map(|it| it.histogram.scale).eq(layout.scales.iter().copied())
        && tally.samples.iter().all(|it| valid_sample(it) && it.count == tally.trials)
        && metrics.iter().enumerate().all(adds_up)
        && fits(&tally.products, layout.ratios.len())
        && tally.pairing.iter().all(|pairing| fits(pairing, layout.paired.len()))
        && breakdowns.iter().all(valid_breakdown)
}

fn valid_total(total: I256) -> bool {
    total.as_f64().abs() <= LARGEST_TOTAL
}

fn valid_sample(sample: &Sample) -> bool {
    let (count, sum, squares) = (sample.count as f64, sample.sum as f64, sample.squares.as_f64());
    sample.count <= LARGEST_COUNT
        && valid_total(sample.squares)
        && sum.abs() <= count * sample.histogram.scale.limit() as f64
        && (sum * sum..).contains(&(1.001 * count * squares))
        && valid_histogram(&sample.histogram, sample.count)
}

fn valid_histogram(histogram @ Histogram { shift, first, counts, scale, exact_shift }: &Histogram, count: u64) -> bool {
    let widest = if scale.is_whole() { 47 } else { 34 };
    let is_near = |bin: i64| {
        *shift <= widest && exact_shift <= shift && bin.unsigned_abs() <= (scale.limit() / histogram.width()) as u64 + 1
    };
    counts.len() as i64 <= Histogram::MAX_BINS
        && is_near(*first)
        && is_near(first + counts.len() as i64)
        && counts.iter().map(|&count| u128::from(count)).sum::<u128>() == u128::from(count)
}

fn valid_breakdown(breakdown: &Breakdown) -> bool {
    let grouping = breakdown.grouping.as_deref();
    let valid_grouping = |Grouping { axes, ranks, blank, line, .. }: &Grouping| {
        let is_ranked = |(ranks, labels): (&Vec<i64>, &Vec<String>)| {
            ranks.len() == labels.len() && ranks.is_sorted_by(|a, b| a < b)
        };
        *axes <= 2
            && ranks.iter().zip([&breakdown.rows, &breakdown.columns]).all(is_ranked)
            && valid_clustered(blank)
            && line.iter().all(|(marker, _)| (-MAX_VALUE..=MAX_VALUE).contains(&marker.value))
    };
    let cell = |cell: &Cell| match cell {
        Cell::Clustered(it) => {
            valid_clustered(it) && grouping.is_some_and(|table| parts_of(&table.blank) == parts_of(it))
        }
        _ if grouping.is_some() => false,
        Cell::Rate(count, of) | Cell::Share(count, of) => count <= of && *of <= LARGEST_COUNT,
        Cell::Frequency(count, per) => *count.max(per) <= LARGEST_COUNT,
        Cell::Mean(it) | Cell::Pooled(it) => valid_sample(it),
    };
    breakdown.cells.len() == breakdown.rows.len() * breakdown.columns.len()
        && breakdown.cells.iter().all(cell)
        && grouping.is_none_or(valid_grouping)
}

fn valid_clustered(Clustered { totals, denominators, products, observations, values, .. }: &Clustered) -> bool {
    let fits = |it: &Sample| {
        it.count == totals.count && it.histogram.scale.is_whole() && (0..=LARGEST_COUNT.into()).contains(&it.sum)
    };
    [totals].into_iter().chain(denominators).chain(values).all(valid_sample)
        && denominators.iter().all(fits)
        && valid_total(*products)
        && *observations <= LARGEST_COUNT
}

fn valid_estimate(it: &Estimate) -> bool {
    [it.estimate, it.ci_low, it.ci_high, it.sd].iter().flatten().all(|figure| figure.abs() < LARGEST_FIGURE)
}

fn valid_strategy(Strategy { choices, optimum, exploit, rivalry, training }: &Strategy) -> bool {
    let map = |it: &BestOptions| {
        it.cells.len() == it.rows.len() * it.columns.len()
            && it.cells.iter().flatten().all(|cell| *cell < it.options.len())
    };
    let advice = |it: &Advice| {
        let of_options =
            it.options.iter().flat_map(|it| it.forced.iter().map(|it| &it.gain).chain([&it.cost_of_always]));
        let mut worths = it.rules.iter().map(|rule| &rule.worth).chain(of_options).chain([&it.over_default]);
        let shares = it.rules.iter().all(|rule| (0.0..=1.0).contains(&rule.share));
        it.trials > 0 && shares && valid_estimate(&it.worth) && worths.all(valid_estimate) && it.map.iter().all(map)
    };
    let curve = training.iter().flat_map(|it| &it.curve).map(|checkpoint| &checkpoint.goal);
    let mut goals = exploit.iter().flat_map(|it| [&it.goal, &it.baseline, &it.expert]).chain(curve);
    let mut of_seats =
        rivalry.iter().flat_map(|it| it.among_experts.iter().chain(&it.among_fixed).chain(&it.best_response));
    choices.iter().all(advice)
        && of_seats.all(valid_estimate)
        && goals.all(valid_estimate)
        && optimum.is_none_or(|it| it.abs() < LARGEST_FIGURE)
}

fn valid_figure(figure: &f64) -> bool {
    figure.abs() < LARGEST_FIGURE
}

fn valid_tiers(list: &TierList) -> bool {
    let option = |it: &RankedOption| {
        it.taken <= it.offered
            && it.cost.iter().all(valid_figure)
            && [it.worth, it.when_taken].iter().all(valid_estimate)
    };
    valid_figure(&list.floor) && list.options.iter().all(option)
}

fn valid_levelling(it: &Levelling) -> bool {
    let targets = it.targets.iter().flat_map(|target| [&target.low, &target.high]);
    targets.chain([&it.fair_share]).flatten().chain([&it.tolerance]).all(valid_figure)
        && it.figures.iter().flat_map(|it| [&it.before, &it.after]).all(valid_estimate)
        && it.limits.iter().filter_map(|limit| limit.figure).all(|figure| figure < it.figures.len())
}

fn valid_tournament(Tournament { entrants, matches, .. }: &Tournament) -> bool {
    let is_valid = |&Match { pair: [one, other], score, .. }: &Match| {
        one < other && other < entrants.len() && valid_estimate(&score)
    };
    entrants.len() <= 100 && matches.iter().all(is_valid)
}

fn valid_playtests(Playtests { metrics, means, sessions, fits, .. }: &Playtests, results: &Results) -> bool {
    let session = |it: &Session| {
        [&it.values, &it.percentiles]
            .iter()
            .all(|all| all.len() == metrics.len() && all.iter().flatten().all(valid_figure))
    };
    let figures = |it: &MetricFit| it.mean.iter().chain([&it.sd, &it.z]).all(valid_figure);
    metrics.iter().all(|name| results.metric(name).is_some())
        && means.len() == metrics.len()
        && means.iter().all(|it| valid_estimate(&it.mean))
        && sessions.iter().all(session)
        && !fits.is_empty()
        && fits.iter().all(|fit| fit.metrics.len() == metrics.len() && fit.metrics.iter().all(figures))
}

fn valid_view(view: &View) -> bool {
    let Form::SplitHistogram { marker: Some(marker), .. } = &view.form else { return true };
    (-MAX_VALUE..=MAX_VALUE).contains(&marker.value)
}

fn valid_table(table: &ExactTable) -> bool {
    table.values.len() == table.rows.len() * table.columns.len()
        && table.values.iter().flatten().all(|value| value.abs() <= MAX_VALUE as f64)
}
