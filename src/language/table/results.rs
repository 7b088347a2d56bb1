//! The `roll` column of a random table, whose cells are ranges of results such as `1-8` or `17+`. Parses the ranges,
//! finds gaps and overlaps, and counts the ways to roll each row.

use super::cell::dice;
use crate::language::data::{DiceSum, DiceTerm};
use crate::language::roll_style::RollStyle;

/// Parses a cell into its lowest and highest result. A list such as `11,12` must be consecutive.
pub fn results(cell: &str) -> Option<(i64, i64)> {
    let join = |run: Option<(i64, i64)>, next: Option<(i64, i64)>| {
        run.zip(next).filter(|(run, next)| run.1.checked_add(1) == Some(next.0)).map(|(run, next)| (run.0, next.1))
    };
    cell.split(',').map(range_of_results).reduce(join)?
}

pub const HOW_TO_WRITE_RESULTS: &str =
    "write it like 5, 1-8, 17+ or 6-; a list such as 11,12 must have no gap, so give other results a row of their own";

/// Parses one range: `5`, `1-8`, `1..8`, `17+` or `6-`. An open end is `i64::MIN` or `i64::MAX`, and `00` is 100.
fn range_of_results(cell: &str) -> Option<(i64, i64)> {
    let cell = cell.replace(['−', '–', '—'], "-").replace(' ', "");
    let end = |text: &str| if text == "00" { Some(100) } else { text.parse::<i64>().ok() };
    let dash =
        cell.char_indices().skip(1).find(|(_, letter)| *letter == '-').map(|(at, _)| (&cell[..at], &cell[at + 1..]));
    let (low, high) = match (cell.split_once(".."), dash, cell.strip_suffix('+')) {
        (Some(("", high)), ..) | (None, Some((high, "")), _) => (i64::MIN, end(high)?),
        (Some((low, "")), ..) | (None, None, Some(low)) => (end(low)?, i64::MAX),
        (Some((low, high)), ..) | (None, Some((low, high)), _) => (end(low)?, end(high)?),
        (None, None, None) => (end(&cell)?, end(&cell)?),
    };
    (low <= high).then_some((low, high))
}

/// Finds the lowest overlap or gap among the rows' ranges. Returns the index of the row with the higher range, and a
/// message.
pub fn gap_or_overlap(results: &[(i64, i64)]) -> Option<(usize, String)> {
    let mut sorted: Vec<_> = results.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    // A d66 or a d666 has no result with a 0, a 7, an 8 or a 9 in it.
    let is_skipped = |from: i64, to: i64| from % 10 == 6 && to % 10 == 1 && [5, 45].contains(&(to - from));
    let is_a_d66 = is_a_d66(results);
    sorted.windows(2).find_map(|pair| {
        let [((_, before), _), ((low, _), row)] = *pair else { return None };
        match low.saturating_sub(before) {
            ..=0 if low == i64::MIN => Some((row, "there is an overlap, as two rows have no lower end".to_owned())),
            ..=0 => Some((row, format!("there is an overlap, as two rows cover {low}"))),
            1 => None,
            _ if is_a_d66 && is_skipped(before, low) => None,
            2 => Some((row, format!("there is a gap, as no row covers {}", low - 1))),
            _ => Some((row, format!("there is a gap, as no row covers {}-{}", before + 1, low - 1))),
        }
    })
}

/// Whether the ranges run from 11 to 66 or from 111 to 666, as they do for d6s that are read as digits.
pub fn is_a_d66(results: &[(i64, i64)]) -> bool {
    let ends = results.iter().map(|it| it.0).min().zip(results.iter().map(|it| it.1).max());
    matches!(ends, Some((11, 66) | (111, 666)))
}

/// Parses the dice in a heading such as `d100`, `2d6` or `Roll (d%)`, and returns their count and sides.
pub fn dice_in(heading: &str) -> Option<(i64, i64)> {
    let words = heading.split([' ', '(', ')', ':']).filter(|word| !word.is_empty());
    let mut others = words.filter(|word| !["roll", "result"].contains(&word.to_lowercase().as_str()));
    match others.next().filter(|_| others.next().is_none()).and_then(dice)? {
        DiceSum { terms, plus: 0 } => match &terms[..] {
            [DiceTerm { count: count @ 1.., sides, style, times: 1, .. }] if *style == RollStyle::default() => {
                Some((*count, *sides))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Counts the ways to roll each row with `dice`, which are a count and sides. Without dice, each result counts once. An
/// error holds the index of the row at fault, and a clause that completes "… cannot be rolled on, as".
pub fn ways(results: &[(i64, i64)], dice: Option<(i64, i64)>) -> Result<Vec<i64>, (usize, String)> {
    let has_digits = |result: &i64| result.to_string().bytes().all(|digit| (b'1'..=b'6').contains(&digit));
    let totals: Vec<(i64, i64)> = match dice {
        None | Some((1, 66 | 666)) if is_a_d66(results) => {
            let (lowest, highest) = if results.iter().any(|it| it.1 > 66) { (111, 666) } else { (11, 66) };
            (lowest..=highest).filter(has_digits).map(|result| (result, 1)).collect()
        }
        Some((count, sides)) => totals(count, sides).ok_or((0, "its dice can fall in too many ways".to_owned()))?,
        None => {
            let width = |(row, &(low, high)): (usize, &(i64, i64))| match (low, high) {
                (i64::MIN, _) | (_, i64::MAX) => Err((row, "this range has no end, and no dice are named".to_owned())),
                _ => Ok(high.saturating_sub(low).saturating_add(1)),
            };
            return results.iter().enumerate().map(width).collect();
        }
    };
    let mut ways = vec![0; results.len()];
    for (total, times) in totals {
        let uncovered = || (0, format!("its dice can show {total}, which no row covers"));
        ways[results.iter().position(|&(low, high)| (low..=high).contains(&total)).ok_or_else(uncovered)?] += times;
    }
    Ok(ways)
}

/// Returns each total of `count` dice with the number of ways to roll it, by repeated convolution. `None` if the ways
/// do not fit in an `i32`.
fn totals(count: i64, sides: i64) -> Option<Vec<(i64, i64)>> {
    i32::try_from(sides).ok()?.checked_pow(count.try_into().ok()?)?;
    let mut ways = vec![1];
    for _ in 0..count {
        let mut more = vec![0; ways.len() + sides as usize - 1];
        for (lowest, times) in ways.iter().enumerate() {
            more[lowest..][..sides as usize].iter_mut().for_each(|sum| *sum += times);
        }
        ways = more;
    }
    Some((count..).zip(ways).collect())
}
