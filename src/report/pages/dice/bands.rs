//! Fits any number of results into a table or a chart: rare ends are gathered up, and the rest go in equal bands.

use std::ops::{Range, RangeInclusive};

use crate::report::number::Unit;
use crate::results::distribution::Distribution;

/// An end with less chance than this would show as a run of `<0.01%`.
const RARE: f64 = 0.00005;
/// With no more results than this, even the rare ones are shown.
const FEW: usize = 45;

pub struct Row {
    pub label: String,
    /// The positions of its outcomes.
    pub places: Range<usize>,
    /// False for "so much or less".
    pub has_a_start: bool,
}

/// The results that are worth showing one by one.
pub fn core(distribution: &Distribution) -> RangeInclusive<i64> {
    let last = distribution.outcomes.len() - 1;
    let ends = match last < FEW {
        true => [0, last],
        false => [RARE, 1.0 - RARE].map(|share| distribution.percentile(share)),
    };
    // A short end is not worth gathering up.
    let [low, high] = [(ends[0], 0), (ends[1], last)].map(|(place, end)| {
        let is_a_tail = place.abs_diff(end) > 1.max(last / 100);
        distribution.outcomes[if is_a_tail { place } else { end }].number()
    });
    low..=high
}

/// The narrowest round width that covers these results in so many bands.
pub fn width(results: &RangeInclusive<i64>, most: usize) -> i64 {
    let mut widths = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    widths.find(|width| (results.end() - results.start()) / width < most as i64).unwrap_or(1)
}

/// About so many rows at most, none of them empty; and the width of their bands.
pub fn rows(distribution: &Distribution, most: usize) -> (Vec<Row>, i64) {
    let (outcomes, core) = (&distribution.outcomes, core(distribution));
    let (whole, is_of_fractions) = (|number| Unit::stored(number, distribution.scale), !distribution.scale.is_whole());
    let shown = distribution.place_of(core.end() + 1) - distribution.place_of(*core.start());
    let width = if shown <= most { 1 } else { width(&core, most) };
    let has_low_tail = distribution.place_of(*core.start()) > 0;
    let first = core.start() - if has_low_tail || is_of_fractions { core.start().rem_euclid(width) } else { 0 };

    let (mut rows, mut place) = (Vec::new(), distribution.place_of(first));
    rows.extend((place > 0).then(|| Row {
        label: if is_of_fractions {
            format!("under {}", whole(first))
        } else {
            format!("{} or less", whole(first - 1))
        },
        places: 0..place,
        has_a_start: false,
    }));
    while let Some(next) = outcomes.get(place).map(|outcome| outcome.number()) {
        let start = next - (next - first) % width;
        if start > *core.end() {
            rows.push(Row {
                label: format!("{} or more", whole(start)),
                places: place..outcomes.len(),
                has_a_start: true,
            });
            break;
        }
        let end = distribution.place_of(start + width);
        let last = if end == outcomes.len() { outcomes[end - 1].number() } else { start + width - 1 };
        let label = if last == start {
            whole(start)
        } else if is_of_fractions {
            format!("{} to under {}", whole(start), whole(start + width))
        } else {
            format!("{} to {}", whole(start), whole(last))
        };
        rows.push(Row { label, places: place..end, has_a_start: true });
        place = end;
    }
    (rows, width)
}
