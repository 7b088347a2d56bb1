//! The table of a scenario's expectations (bounds on metrics), which says whether each holds, fails or is undecided.
//! Both `check` and `report` show it.

use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Checked, Command, Judgement, Results};
use crate::text;

pub fn blocks(results: &Results) -> Vec<Block> {
    let checks: Vec<(Unit, &Checked)> = results
        .with_parts()
        .flat_map(|part| part.checks.iter().filter_map(|check| Some((Unit::of(part.metric(&check.metric)?), check))))
        .collect();
    let row = |(unit, check): &(Unit, &Checked)| {
        let expected = match (check.min.map(|min| unit.exactly(min)), check.max.map(|max| unit.exactly(max))) {
            (Some(min), Some(max)) => format!("{min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, max) => format!("at most {}", max.unwrap_or_default()),
        };
        let verdict = if check.judgement == Judgement::Holds {
            check.judgement.to_string()
        } else {
            check.judgement.to_string().to_uppercase()
        };
        [
            check.case.clone(),
            verdict,
            check.metric.clone(),
            expected,
            unit.figure(&check.estimate),
            unit.interval(&check.estimate),
            text::thousands(check.trials),
        ]
    };
    let numbers = ["expected", "estimate", "99.5% interval", "trials"].map(|title| (title, Content::Number));
    let columns =
        [("case", Content::Prose), ("verdict", Content::Verdict), ("metric", Content::Name)].into_iter().chain(numbers);
    let count = |judgement| checks.iter().filter(|(_, check)| check.judgement == judgement).count();
    let verdict = match (count(Judgement::Fails), count(Judgement::Undecided)) {
        _ if checks.is_empty() && results.command == Command::Check && !results.partial => {
            return vec![Block::Paragraph("The rules have no mistakes, and none of these trials met a fault.".into())];
        }
        _ if checks.is_empty() => return Vec::new(),
        (0, 0) => Block::Paragraph("Every expectation holds.".into()),
        (failed, 0) => Block::Warning(format!("{failed} of {} failed.", text::count(checks.len(), "expectation"))),
        (failed, undecided) => Block::Warning(format!(
            "{failed} of {} failed, and {undecided} stayed too close to a bound to call; widen the bound or raise --max-trials.",
            text::count(checks.len(), "expectation")
        )),
    };
    let blank = checks.iter().filter(|(_, check)| check.estimate.estimate.is_none()).map(|(_, check)| &check.metric);
    let blank = blank.collect::<indexmap::IndexSet<_>>().into_iter().map(|metric| {
        Block::Warning(format!(
            "`{metric}` has no figure, as what it is given or divided by never happened. No bound can settle that."
        ))
    });
    [Table::new(columns).rows(checks.iter().map(row)).into(), verdict].into_iter().chain(blank).collect()
}
