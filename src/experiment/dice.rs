//! The `dice` command: the exact probability distributions of dice expressions, with no game and no scenario.

use indexmap::IndexSet;

use crate::error::{Error, Place, Result};
use crate::exact::{self, expression::Odds};
use crate::model::{Metrics, Spread};
use crate::results::distribution::{Distribution, Outcome, Value};
use crate::results::{Command, Results, Subject};
use crate::{system, text};

const MOST_EXPRESSIONS: usize = 32;
/// The limit on the outcomes of all the expressions together.
const MOST_OUTCOMES: usize = 500_000;
const QUOTING: &str = "put an expression with spaces in quotes, as in `tabletune dice \"3d6 + 2\"`";

/// Works out each expression's distribution. Returns the results, and any warnings about the expressions.
pub fn dice(expressions: &[String]) -> Result<(Results, Vec<Error>)> {
    let expressions: IndexSet<&str> = expressions.iter().map(|expression| expression.trim()).collect();
    if expressions.len() > MOST_EXPRESSIONS {
        let excess = format!("{} expressions pass the limit of {MOST_EXPRESSIONS}", expressions.len());
        return Err(Error::new(excess).help("ask about them a few at a time"));
    }
    let is_a_sign = |text: &str| !text.is_empty() && text.chars().all(|c| "+-*/%<>=!".contains(c));
    if let Some(sign) = expressions.iter().find(|text| is_a_sign(text)) {
        return Err(Error::new(format!("`{sign}` alone is no expression")).help(QUOTING));
    }

    let (mut distributions, mut warnings) = (Vec::<Distribution>::new(), Vec::new());
    for (number, &expression) in (1..).zip(&expressions) {
        let name = if expressions.len() > 1 { format!("expression {number}") } else { "expression".to_owned() };
        let place = Place::new(name, expression);
        let odds = exact::expression::of(&place)?;
        if !odds.distribution.is_within(-odds.scale.limit()..=odds.scale.limit()) {
            return Err(Error::new(format!("this can pass the limit of {} for a result", odds.scale.limit_in_words()))
                .at(&place));
        }
        if number > 1 && expression.starts_with(['+', '-']) && odds.distribution.only().is_some() {
            warnings.push(Error::new("this is taken as an expression of its own").at(&place).help(QUOTING));
        }
        let (Odds { distribution, words, .. }, name) = (&odds, expression.to_owned());
        let gaps = [distribution.gaps.below, distribution.gaps.above];
        distributions.push(to_distribution(Spread {
            name,
            outcomes: distribution.outcomes.clone(),
            scale: odds.scale,
            words: words.clone(),
            gaps,
        }));
        warnings.extend(odds.warnings);
        if distributions.iter().map(|it| it.outcomes.len()).sum::<usize>() > MOST_OUTCOMES {
            let limit = text::thousands(MOST_OUTCOMES as u64);
            let excess = format!("together these expressions pass the limit of {limit} results");
            return Err(Error::new(excess).help("ask about them one at a time"));
        }
    }
    let expressions = Vec::from_iter(expressions);
    let subject = Subject { title: text::some_of(&expressions, 4), short_name: "dice".into(), ..Subject::default() };
    let reproduce =
        system::command_line(["tabletune", "dice"].iter().chain(&expressions).map(|it| system::with_single_quotes(it)));
    let cautions = warnings.iter().map(Error::in_a_sentence).collect();
    Ok((
        Results { reproduce, distributions, cautions, ..Results::new(Command::Dice, subject, Metrics(Vec::new())) },
        warnings,
    ))
}

/// Converts exact odds to the form that results store, with the mean, the standard deviation and each chance of "at
/// least". Negligible tails are cut off, but only after those figures are worked out.
pub(super) fn to_distribution(Spread { name, outcomes: all, scale, words, gaps }: Spread) -> Distribution {
    let (has_gaps, are_numbers) = (gaps.contains(&true), words.is_empty());
    let total: f64 = all.iter().map(|(_, chance)| chance).sum();
    let average =
        |of: &dyn Fn(f64) -> f64| all.iter().map(|&(value, chance)| of(value as f64) * chance).sum::<f64>() / total;
    // Take the mean in two passes, the second about the first's result, so that a large offset costs no precision.
    let near = average(&|value| value).round();
    let mean = near + average(&|value| value - near);
    let sd = average(&|value| (value - mean).powi(2)).sqrt();

    // Despite rounding errors, a certain event must get exactly 1, and any other event less than 1.
    let settled = |sum: f64, is_certain: bool| if is_certain { 1.0 } else { (sum / total).min(1f64.next_down()) };
    let (mut outcomes, mut or_more, mut or_less) = (Vec::new(), 0.0, Vec::with_capacity(all.len()));
    all.iter().for_each(|(_, chance)| or_less.push(or_less.last().unwrap_or(&0.0) + chance));
    for (place, &(number, chance)) in all.iter().enumerate().rev() {
        or_more += chance;
        let tail = if are_numbers { or_more.min(or_less[place]) } else { chance * all.len() as f64 / 2.0 };
        if tail < Distribution::MOST_TRUNCATED_MASS / 2.0 {
            continue;
        }
        let value = match words.get(place) {
            None => Value::Number(number),
            Some(word) => word.parse().map_or_else(|_| Value::Word(word.clone()), Value::Truth),
        };
        let at_least = are_numbers.then(|| settled(or_more, place == 0 && !gaps[0]));
        outcomes.push(Outcome { value, probability: settled(chance, all.len() == 1 && !has_gaps), at_least });
    }
    outcomes.reverse();
    Distribution {
        expression: name,
        mean: are_numbers.then_some(scale.of(mean)),
        sd: are_numbers.then_some(scale.of(sd)),
        scale,
        is_cut: has_gaps || outcomes.len() < all.len(),
        outcomes,
    }
}
