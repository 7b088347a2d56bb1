//! Bins a distribution of any size to fit a table or a chart. Each rare tail becomes one open-ended row, such as "3 or
//! less", and the values between go in bands (bins) of equal width.

use std::ops::{Range, RangeInclusive};

use crate::report::number::Unit;
use crate::results::distribution::Distribution;

/// A tail with less probability than this is merged, since its rows would all read `<0.01%`.
const TAIL_PROBABILITY: f64 = 0.00005;
/// A distribution with no more outcomes than this keeps its tails.
const MAX_UNTRIMMED: usize = 45;

pub struct Row {
    pub label: String,
    /// The indices of the row's outcomes in the distribution.
    pub indices: Range<usize>,
    /// False for the lower tail, "N or less".
    pub has_lower_bound: bool,
}

/// The range of values that remains when the rare tails are trimmed.
pub fn core(distribution: &Distribution) -> RangeInclusive<i64> {
    let last = distribution.outcomes.len() - 1;
    let ends = match last < MAX_UNTRIMMED {
        true => [0, last],
        false => [TAIL_PROBABILITY, 1.0 - TAIL_PROBABILITY].map(|share| distribution.percentile(share)),
    };
    // A tail of only a few outcomes is not worth merging.
    let [low, high] = [(ends[0], 0), (ends[1], last)].map(|(index, end)| {
        let is_a_tail = index.abs_diff(end) > 1.max(last / 100);
        distribution.outcomes[if is_a_tail { index } else { end }].number()
    });
    low..=high
}

/// The narrowest round width (1, 2 or 5 times a power of ten) that covers the range in at most `max_bands` bands.
pub fn width(results: &RangeInclusive<i64>, max_bands: usize) -> i64 {
    let mut widths = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    widths.find(|width| (results.end() - results.start()) / width < max_bands as i64).unwrap_or(1)
}

/// Groups the outcomes into non-empty rows, at most about `max_bands` of them. Also returns the width of a band.
pub fn rows(distribution: &Distribution, max_bands: usize) -> (Vec<Row>, i64) {
    let (outcomes, core) = (&distribution.outcomes, core(distribution));
    let (label_of, is_of_fractions) =
        (|number| Unit::stored(number, distribution.scale), !distribution.scale.is_whole());
    let shown = distribution.place_of(core.end() + 1) - distribution.place_of(*core.start());
    let width = if shown <= max_bands { 1 } else { width(&core, max_bands) };
    let has_low_tail = distribution.place_of(*core.start()) > 0;
    let first = core.start() - if has_low_tail || is_of_fractions { core.start().rem_euclid(width) } else { 0 };

    let (mut rows, mut index) = (Vec::new(), distribution.place_of(first));
    rows.extend((index > 0).then(|| Row {
        label: if is_of_fractions {
            format!("under {}", label_of(first))
        } else {
            format!("{} or less", label_of(first - 1))
        },
        indices: 0..index,
        has_lower_bound: false,
    }));
    while let Some(next) = outcomes.get(index).map(|outcome| outcome.number()) {
        let start = next - (next - first) % width;
        if start > *core.end() {
            rows.push(Row {
                label: format!("{} or more", label_of(start)),
                indices: index..outcomes.len(),
                has_lower_bound: true,
            });
            break;
        }
        let end = distribution.place_of(start + width);
        let last = if end == outcomes.len() { outcomes[end - 1].number() } else { start + width - 1 };
        let label = if last == start {
            label_of(start)
        } else if is_of_fractions {
            format!("{} to under {}", label_of(start), label_of(start + width))
        } else {
            format!("{} to {}", label_of(start), label_of(last))
        };
        rows.push(Row { label, indices: index..end, has_lower_bound: true });
        index = end;
    }
    (rows, width)
}
