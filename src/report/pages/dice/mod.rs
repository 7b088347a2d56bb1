//! The exact odds of expressions.

mod bands;
mod charts;

use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::{Unit, decimals_to_see};
use crate::results::distribution::{Distribution, Value};
use crate::results::{Command, Results};
use crate::text;

const PERCENTILES: [(&str, f64); 5] = [("5%", 0.05), ("25%", 0.25), ("median", 0.5), ("75%", 0.75), ("95%", 0.95)];
/// In characters.
const LONGEST_BAR: f64 = 30.0;
const MOST_ROWS: usize = 50;
/// Of a game's rolls or metrics.
const MOST_IN_FULL: usize = 100;

pub fn page(results: &Results) -> Document {
    let all = &results.distributions;
    let mut page = Document::new(format!("The odds of {}", text::shorten(&results.subject.title, 200)));
    page.lead.push(Block::Paragraph("Worked out exactly, with no sampling.".into()));
    page.lead.extend(cut(all).map(Block::Aside));

    let numbers: Vec<_> = all.iter().filter(|it| it.is_of_numbers()).collect();
    let tests: Vec<_> = all.iter().filter(|it| it.is_a_test()).collect();
    if !numbers.is_empty() {
        let blocks = summary(&numbers, "expression", "roll");
        page.summary("In brief", blocks.into_iter().chain(charts::of_numbers(&numbers, "roll").map(Block::from)));
    }
    if !tests.is_empty() {
        page.summary("True or false", [truths(&tests, "expression").into(), charts::of_tests(&tests).into()]);
    }
    for (number, distribution) in (1..).zip(all.iter().filter(|it| !it.is_a_test())) {
        let title = if all.len() > 1 { format!("{number}. {}", name(distribution)) } else { "Each result".to_owned() };
        let blocks = if distribution.is_of_numbers() {
            each_number(distribution, "dice.csv")
        } else {
            each_word(number, distribution, "dice.csv")
        };
        page.summary(title, blocks);
    }
    let again = format!("Made by tabletune {}. To get the same figures, type:", results.version);
    page.detail("How it was made", [Block::Paragraph(again), Block::Code(results.reproduce.clone())]);
    page
}

/// The same odds within a game: of its rolls, or of its metrics.
pub fn add_spreads(page: &mut Document, results: &Results) {
    let (all, are_rolls) = (&results.distributions, results.command == Command::Odds);
    let (subject, noun, file) =
        if are_rolls { ("roll", "roll", "odds.csv") } else { ("metric", &*results.subject.noun, "probabilities.csv") };
    let (numbers, tests): (Vec<_>, Vec<_>) =
        (all.iter().filter(|it| it.is_of_numbers()).collect(), all.iter().filter(|it| it.is_a_test()).collect());
    let brief = (!numbers.is_empty()).then(|| summary(&numbers, subject, noun)).into_iter().flatten();
    let forms = "Where the dice depend on play, these are the commonest that came up in a sample of trials.";
    let notes = cut(all).into_iter().chain((are_rolls && !all.is_empty()).then(|| forms.to_owned())).map(Block::Aside);
    let brief = brief.chain((!tests.is_empty()).then(|| truths(&tests, subject).into())).chain(notes);
    page.summary(if are_rolls { "Each roll" } else { "The spread" }, brief);
    for (number, distribution) in (1..).zip(all.iter().filter(|it| !it.is_a_test())).take(MOST_IN_FULL) {
        let title = format!("{number}. {}", name(distribution));
        if !distribution.is_of_numbers() {
            page.summary(title, each_word(number, distribution, file));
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
        page.detail(title, each_number(distribution, file).into_iter().chain((!are_rolls).then(|| chart.into())));
    }
}

fn name(distribution: &Distribution) -> String {
    text::shorten(&distribution.expression.split_whitespace().collect::<Vec<_>>().join(" "), 70)
}

fn cut(all: &[Distribution]) -> Option<String> {
    let cut: Vec<_> = all.iter().filter(|it| it.is_cut).map(|it| format!("`{}`", name(it))).collect();
    let of = if all.len() > 1 { format!(" of {}", text::some_of(&cut, 4)) } else { String::new() };
    (!cut.is_empty())
        .then(|| format!("The far tails{of} are cut: what is left out has a chance below 10^-12, one in a trillion."))
}

/// `subject` heads the first column, and `noun` is what gives one result.
fn summary(numbers: &[&Distribution], subject: &str, noun: &str) -> [Block; 2] {
    let figures = ["mean", "spread"].into_iter().chain(PERCENTILES.map(|(title, _)| title));
    let columns = [(subject, Content::Name)].into_iter().chain(figures.map(|title| (title, Content::Number)));
    let row = |it: &&Distribution| {
        let figure = |value: f64| {
            let decimals = if value.abs() < 1e-7 { 2 } else { 2.max(decimals_to_see(value.abs()) + 1) };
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

/// A side that was cut is too rare to show, but not impossible.
fn chance_of(test: &Distribution, side: bool) -> f64 {
    let missing = if test.is_cut { f64::MIN_POSITIVE } else { 0.0 };
    test.outcomes.iter().find(|it| it.value == Value::Truth(side)).map_or(missing, |it| it.probability)
}

fn truths(tests: &[&Distribution], subject: &str) -> Table {
    let columns = [(subject, Content::Name), ("true", Content::Number), ("false", Content::Number)];
    let row = |test: &&Distribution| {
        let [yes, no] = [true, false].map(|side| chance_of(test, side));
        // A long shot is the whole answer here, so it gets two digits of its own.
        let decimals = (decimals_to_see(100.0 * yes.min(no)) + 1).clamp(2, 10);
        [name(test), percent(yes, decimals), percent(no, decimals), bar(yes)]
    };
    Table::new(columns.into_iter().chain([("", Content::Bar)])).rows(tests.iter().map(row))
}

fn each_number(distribution: &Distribution, file: &str) -> Vec<Block> {
    let (rows, width) = bands::rows(distribution, MOST_ROWS);
    let chances: Vec<_> = rows.iter().map(|row| distribution.chance(row.places.clone())).collect();
    let likeliest = chances.iter().copied().fold(0.0, f64::max);
    let row = |(bands::Row { label, places, has_a_start }, chance): (_, f64)| {
        let at_least = distribution.outcomes[places.start].at_least.filter(|_| has_a_start);
        [label, percent(chance, 2), at_least.map_or_else(String::new, |it| percent(it, 2)), bar(chance / likeliest)]
    };
    let columns = ["result", "chance", "at least"].map(|title| (title, Content::Number));
    let table =
        Table::new(columns.into_iter().chain([("", Content::Bar)])).rows(rows.into_iter().zip(chances).map(row));
    let banded = format!("\"At least\" counts from the first result of a row. `{file}` has each result on its own.");
    [table.into()].into_iter().chain((width > 1).then_some(Block::Aside(banded))).collect()
}

fn each_word(number: usize, distribution: &Distribution, file: &str) -> Vec<Block> {
    let mut words: Vec<_> = distribution.outcomes.iter().map(|it| (it.value.to_string(), it.probability)).collect();
    words.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rest =
        (words.len() > MOST_ROWS).then(|| format!("These are the {MOST_ROWS} likeliest. `{file}` has them all."));
    words.truncate(MOST_ROWS);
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

/// So much of the longest bar, to the nearest half of a character.
fn bar(share: f64) -> String {
    // Equal chances may differ by a rounding error, which must not tip one of them over.
    let halves = (share * LONGEST_BAR * 2.0 + 1e-9).round() as usize;
    "█".repeat(halves / 2) + &"▌".repeat(halves % 2)
}
