//! The page for `dice`: the exact probability distribution of each expression, as summary statistics, tables and
//! charts. The pages for `odds` and `solve` reuse these sections.

mod bands;
mod charts;

use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::{Unit, first_digit_decimals};
use crate::results::distribution::{Distribution, Value};
use crate::results::{Command, Results};
use crate::text;

const PERCENTILES: [(&str, f64); 5] = [("5%", 0.05), ("25%", 0.25), ("median", 0.5), ("75%", 0.75), ("95%", 0.95)];
/// The length of a full bar, in characters.
const FULL_BAR_LENGTH: f64 = 30.0;
const MAX_ROWS: usize = 50;
/// The most rolls or metrics of a game that get a section of their own.
const MAX_IN_FULL: usize = 100;

pub fn page(results: &Results) -> Document {
    let all = &results.distributions;
    let mut page = Document::new(format!("The odds of {}", text::shorten(&results.subject.title, 200)));
    page.lead.push(Block::Paragraph("Worked out exactly, with no sampling.".into()));
    page.lead.extend(truncation_note(all).map(Block::Aside));

    let numbers: Vec<_> = all.iter().filter(|it| it.is_of_numbers()).collect();
    let tests: Vec<_> = all.iter().filter(|it| it.is_a_test()).collect();
    if !numbers.is_empty() {
        let blocks = summary(&numbers, "expression", "roll");
        page.summary("In brief", blocks.into_iter().chain(charts::of_numbers(&numbers, "roll").map(Block::from)));
    }
    if !tests.is_empty() {
        page.summary("True or false", [boolean_table(&tests, "expression").into(), charts::of_tests(&tests).into()]);
    }
    for (number, distribution) in (1..).zip(all.iter().filter(|it| !it.is_a_test())) {
        let title = if all.len() > 1 { format!("{number}. {}", name(distribution)) } else { "Each result".to_owned() };
        let blocks = if distribution.is_of_numbers() {
            numeric_outcomes(distribution, "dice.csv")
        } else {
            word_outcomes(number, distribution, "dice.csv")
        };
        page.summary(title, blocks);
    }
    let again = format!("Made by tabletune {}. To get the same figures, type:", results.version);
    page.detail("How it was made", [Block::Paragraph(again), Block::Code(results.reproduce.clone())]);
    page
}

/// Adds the exact distributions of a game's rolls (for `odds`) or of its metrics (for `solve`).
pub fn add_distributions(page: &mut Document, results: &Results) {
    let (all, are_rolls) = (&results.distributions, results.command == Command::Odds);
    let (subject, noun, file) =
        if are_rolls { ("roll", "roll", "odds.csv") } else { ("metric", &*results.subject.noun, "probabilities.csv") };
    let (numbers, tests): (Vec<_>, Vec<_>) =
        (all.iter().filter(|it| it.is_of_numbers()).collect(), all.iter().filter(|it| it.is_a_test()).collect());
    let brief = (!numbers.is_empty()).then(|| summary(&numbers, subject, noun)).into_iter().flatten();
    let forms = "Where the dice depend on play, these are the commonest that came up in a sample of trials.";
    let notes = truncation_note(all)
        .into_iter()
        .chain((are_rolls && !all.is_empty()).then(|| forms.to_owned()))
        .map(Block::Aside);
    let brief = brief.chain((!tests.is_empty()).then(|| boolean_table(&tests, subject).into())).chain(notes);
    page.summary(if are_rolls { "Each roll" } else { "The spread" }, brief);
    for (number, distribution) in (1..).zip(all.iter().filter(|it| !it.is_a_test())).take(MAX_IN_FULL) {
        let title = format!("{number}. {}", name(distribution));
        if !distribution.is_of_numbers() {
            page.summary(title, word_outcomes(number, distribution, file));
            continue;
        }
        let [each, _] = charts::of_numbers(&[distribution], noun);
        let chart = super::chart(
            results,
            &format!("chance_{number}"),
            format!("{}: {}", name(distribution), text::uncapitalize(&each.title)),
            each.plot,
        );
        let chart = each.notes.iter().fold(chart, |chart, note| chart.note(note));
        page.detail(title, numeric_outcomes(distribution, file).into_iter().chain((!are_rolls).then(|| chart.into())));
    }
}

fn name(distribution: &Distribution) -> String {
    text::shorten(&distribution.expression.split_whitespace().collect::<Vec<_>>().join(" "), 70)
}

/// A note that names the distributions whose far tails were truncated, if any were.
fn truncation_note(all: &[Distribution]) -> Option<String> {
    let cut: Vec<_> = all.iter().filter(|it| it.is_cut).map(|it| format!("`{}`", name(it))).collect();
    let of = if all.len() > 1 { format!(" of {}", text::some_of(&cut, 4)) } else { String::new() };
    (!cut.is_empty())
        .then(|| format!("The far tails{of} are cut: what is left out has a chance below 10^-12, one in a trillion."))
}

/// A table of each distribution's mean, standard deviation and percentiles, with its key. `subject` heads the first
/// column, and `noun` names one sample, such as "roll".
fn summary(numbers: &[&Distribution], subject: &str, noun: &str) -> [Block; 2] {
    let figures = ["mean", "spread"].into_iter().chain(PERCENTILES.map(|(title, _)| title));
    let columns = [(subject, Content::Name)].into_iter().chain(figures.map(|title| (title, Content::Number)));
    let row = |it: &&Distribution| {
        let figure = |value: f64| {
            let decimals = if value.abs() < 1e-7 { 2 } else { 2.max(first_digit_decimals(value.abs()) + 1) };
            Unit::Plain.with_decimals(value, decimals)
        };
        let moments = [it.mean, it.sd].map(|value| value.map_or_else(String::new, figure));
        let percentiles =
            PERCENTILES.map(|(_, share)| Unit::stored(it.outcomes[it.percentile(share)].number(), it.scale));
        [name(it)].into_iter().chain(moments).chain(percentiles)
    };
    let key = format!(
        "The spread is the standard deviation. The rest are percentiles: sort many {} from the lowest, \
         and these results lie 5%, 25%, half, 75% and 95% of the way along.",
        text::plural(noun)
    );
    [Table::new(columns).rows(numbers.iter().map(row)).into(), Block::Aside(key)]
}

/// The probability that a boolean expression equals `side`. An outcome that is missing from a truncated distribution
/// may still be possible, so it gets the smallest positive probability instead of 0.
fn chance_of(test: &Distribution, side: bool) -> f64 {
    let missing = if test.is_cut { f64::MIN_POSITIVE } else { 0.0 };
    test.outcomes.iter().find(|it| it.value == Value::Truth(side)).map_or(missing, |it| it.probability)
}

/// A table of the probabilities that each boolean expression is true and false.
fn boolean_table(tests: &[&Distribution], subject: &str) -> Table {
    let columns = [(subject, Content::Name), ("true", Content::Number), ("false", Content::Number)];
    let row = |test: &&Distribution| {
        let [yes, no] = [true, false].map(|side| chance_of(test, side));
        // A tiny probability is the whole answer here, so show two significant digits of it.
        let decimals = (first_digit_decimals(100.0 * yes.min(no)) + 1).clamp(2, 10);
        [name(test), percent(yes, decimals), percent(no, decimals), bar(yes)]
    };
    Table::new(columns.into_iter().chain([("", Content::Bar)])).rows(tests.iter().map(row))
}

/// A table of the probability of each value or band of values. `file` is the CSV file that has every value.
fn numeric_outcomes(distribution: &Distribution, file: &str) -> Vec<Block> {
    let (rows, width) = bands::rows(distribution, MAX_ROWS);
    let chances: Vec<_> = rows.iter().map(|row| distribution.chance(row.indices.clone())).collect();
    let likeliest = chances.iter().copied().fold(0.0, f64::max);
    let row = |(bands::Row { label, indices, has_lower_bound }, chance): (_, f64)| {
        let at_least = distribution.outcomes[indices.start].at_least.filter(|_| has_lower_bound);
        [label, percent(chance, 2), at_least.map_or_else(String::new, |it| percent(it, 2)), bar(chance / likeliest)]
    };
    let columns = ["result", "chance", "at least"].map(|title| (title, Content::Number));
    let table =
        Table::new(columns.into_iter().chain([("", Content::Bar)])).rows(rows.into_iter().zip(chances).map(row));
    let banded = format!("\"At least\" counts from the first result of a row. `{file}` has each result on its own.");
    [table.into()].into_iter().chain((width > 1).then_some(Block::Aside(banded))).collect()
}

/// A table and a chart of the probability of each word, likeliest first. `number` is the section's number.
fn word_outcomes(number: usize, distribution: &Distribution, file: &str) -> Vec<Block> {
    let mut words: Vec<_> = distribution.outcomes.iter().map(|it| (it.value.to_string(), it.probability)).collect();
    words.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rest = (words.len() > MAX_ROWS).then(|| format!("These are the {MAX_ROWS} likeliest. `{file}` has them all."));
    words.truncate(MAX_ROWS);
    let row = |(word, chance): &(String, f64)| [text::shorten(word, 60), percent(*chance, 2), bar(chance / words[0].1)];
    let columns = [("result", Content::Name), ("chance", Content::Number), ("", Content::Bar)];
    let chart = charts::of_words(number, distribution, &words).note_if(rest.is_some(), "The rarest are left out.");
    [Table::new(columns).rows(words.iter().map(row)).into(), chart.into()]
        .into_iter()
        .chain(rest.map(Block::Aside))
        .collect()
}

fn percent(chance: f64, decimals: usize) -> String {
    Unit::Percent.with_decimals(chance, if chance == 0.0 || chance == 1.0 { 0 } else { decimals })
}

/// A bar of block characters, `share` of the full length, to the nearest half of a character.
fn bar(share: f64) -> String {
    // Equal probabilities may differ by floating-point error, and must still round to the same length.
    let halves = (share * FULL_BAR_LENGTH * 2.0 + 1e-9).round() as usize;
    "█".repeat(halves / 2) + &"▌".repeat(halves % 2)
}
