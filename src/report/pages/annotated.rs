//! A coverage listing of a game file, in the manner of gcov: the source text with, in the margin, how often each block
//! or table row ran per trial.

use crate::model::{Annotated, AnnotatedFile, Use};
use crate::report::chart::{Axis, BarStyle, Bars, Plot, Series};
use crate::report::document::Block;
use crate::report::number::Unit;
use crate::results::Results;
use crate::stats::Estimate;
use crate::text;

/// How many of the rarest rules the chart shows.
pub const RAREST: usize = 12;
const MAX_OPTIONS: usize = 12;

/// Each rule's name and the number of times that it came up, rarest first.
pub fn rarest(annotated: &Annotated) -> Vec<(String, u64)> {
    let mut rules: Vec<_> = annotated.rules().collect();
    rules.sort_by_key(|(_, times)| *times);
    rules
}

/// The listing of each file, and a chart of the rarest rules. Empty if no coverage was counted.
pub fn blocks(results: &Results) -> Vec<Block> {
    let Some(annotated) = results.annotated.as_ref().filter(|annotated| annotated.trials > 0) else {
        return Vec::new();
    };
    let noun = &results.subject.noun;
    let sample = text::count(text::thousands(annotated.trials), noun);
    let mut blocks = vec![Block::Paragraph(format!(
        "In the margin is how many times per {noun} a block was entered, or a row was rolled, drawn, chosen or looked up. \
         Under a choice is how often each option was taken when it could be. It is counted on a sample of {sample}."
    ))];
    for file in &annotated.files {
        blocks.extend((annotated.files.len() > 1).then(|| Block::Paragraph(format!("`{}`:", file.name))));
        blocks.push(Block::Code(listing(file, annotated.trials)));
    }
    let (names, times): (Vec<_>, Vec<_>) = rarest(annotated).into_iter().take(RAREST).unzip();
    let bars = Bars {
        axis: Axis::new(format!("Times per {noun}"), Unit::Plain),
        category_title: String::new(),
        categories: names.iter().map(|name| text::capitalize(&name.replace('`', ""))).collect(),
        series: vec![Series::of(
            "times",
            times.iter().map(|&times| Estimate::bare(Some(times as f64 / annotated.trials as f64))),
        )],
        style: BarStyle::Grouped,
        reference: None,
    };
    let chart = super::chart(results, "rules", "The rules that come up least", Plot::Bars(bars));
    blocks.extend((!names.is_empty()).then(|| chart.note(&format!("Counted on a sample of {sample}.")).into()));
    blocks
}

/// Formats one file as `frequency │line number│ source`. A line with options, or with several rules, is followed by a
/// `↳` line that gives the frequency of each.
fn listing(file: &AnnotatedFile, trials: u64) -> String {
    let frequency =
        |it: &Use| if it.times == 0 { "never".to_owned() } else { Unit::Plain.short(it.times as f64 / trials as f64) };
    let (mut uses, mut lines) = (&file.uses[..], Vec::new());
    for (number, line) in (1..).zip(file.text.lines()) {
        let here;
        (here, uses) = uses.split_at(uses.iter().take_while(|it| it.line <= number).count());
        let (options, rules): (Vec<&Use>, Vec<&Use>) = here.iter().partition(|it| it.offered.is_some());
        lines.push((
            if let [only] = rules[..] { frequency(only) } else { String::new() },
            number.to_string(),
            line.to_owned(),
        ));
        let taken = |it: &&Use| {
            format!("{} {}", it.label, Unit::Percent.compact(it.times as f64 / it.offered.unwrap_or(1).max(1) as f64))
        };
        let rows = rules.iter().filter(|_| rules.len() > 1).map(|it| format!("{} {}", it.label, frequency(it)));
        let remarks: Vec<_> = options.iter().map(taken).chain(rows).collect();
        let indent = &line[..line.len() - line.trim_start().len()];
        lines.extend((!remarks.is_empty()).then(|| {
            (String::new(), String::new(), format!("{indent}    ↳ {}", text::some_of(&remarks, MAX_OPTIONS)))
        }));
    }
    let [margin, numbers] =
        [0, 1].map(|part| lines.iter().map(|line| [&line.0, &line.1][part].len()).max().unwrap_or(0));
    let line = |(times, number, text): &(String, String, String)| {
        format!("{times:>margin$} │{number:>numbers$}│ {text}").trim_end().to_owned()
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
