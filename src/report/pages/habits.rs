//! What agents have learnt, and where that differs from case to case.

use indexmap::IndexMap;

use crate::model::TACTICS;
use crate::report::document::{Block, Document};
use crate::results::{Case, Command, Results};
use crate::text;

const MOST_CHANGES: usize = 8;

/// Completes "It …", as in "drives purposeful, not safe". `None` if one agent did not learn two different things.
pub fn change(case: &Case, from: &Case) -> Option<String> {
    let changed = case.habits.iter().filter(|_| case.agent == from.agent).filter_map(|habit| {
        let was = from.habits.iter().find(|was| was.choice == habit.choice);
        let instead = was.map_or_else(String::new, |was| format!(", not {}", was.way));
        (was != Some(habit)).then(|| format!("{} {}{instead}", habit.choice, habit.way))
    });
    Some(changed.collect::<Vec<_>>().join("; ")).filter(|change| !change.is_empty())
}

/// The first case that each learning agent played.
fn firsts<'a>(cases: impl IntoIterator<Item = &'a Case>) -> IndexMap<&'a str, &'a Case> {
    let mut firsts = IndexMap::new();
    for case in cases.into_iter().filter(|case| !case.habits.is_empty()) {
        firsts.entry(case.agent.as_str()).or_insert(case);
    }
    firsts
}

pub fn add(page: &mut Document, results: &Results) {
    let best = results.tuning.iter().flat_map(|it| results.cases.iter().filter(|case| case.label == it.best.label));
    let cases = best.chain(
        results.with_parts().filter(|part| part.subject.game == results.subject.game).flat_map(|part| &part.cases),
    );
    let tell = |case: &Case| {
        let habits: Vec<_> = case.habits.iter().map(|habit| format!("{} {}", habit.choice, habit.way)).collect();
        let is_alone = results.command == Command::Report || results.cases.len() == 1;
        let place = if is_alone { "Under these rules".to_owned() } else { format!("In {}", spaced(&case.name)) };
        let has_tactics = case.counts.as_ref().is_some_and(|counts| counts.breakdown(TACTICS).is_some());
        let overruled = if has_tactics { " Your tactics overrule these wherever they apply." } else { "" };
        Block::Paragraph(format!(
            "{place}, the {} agent has learnt these habits. It {}.{overruled}",
            case.agent,
            habits.join("; ")
        ))
    };
    page.summary("Habits", firsts(cases).into_values().map(tell));
}

/// A warning for each way in which the habits differ between the cases: from their baseline's, or else from those of
/// the first case.
pub fn differences<'a>(results: &'a Results, first: impl IntoIterator<Item = &'a Case>) -> Vec<Block> {
    let (firsts, mut changes) = (firsts(first.into_iter().chain(&results.cases)), IndexMap::<_, Vec<_>>::new());
    for case in results.cases.iter().filter(|case| !case.holds_habits) {
        let from = case.baseline.map(|at| &results.cases[at]).or(firsts.get(case.agent.as_str()).copied());
        if let Some((from, change)) = from.and_then(|from| Some((from, change(case, from)?))) {
            changes.entry((&case.agent, &from.name, change)).or_default().push(spaced(&case.name));
        }
    }
    let rest = changes.len().checked_sub(MOST_CHANGES).filter(|rest| *rest > 0);
    let sentence = |((agent, from, change), names): ((&String, &String, String), Vec<String>)| {
        format!(
            "In {}, the {agent} agent has other habits than in {}: it {change}.",
            text::some_of(&names, 4),
            spaced(from)
        )
    };
    let mut blocks: Vec<_> = changes.into_iter().take(MOST_CHANGES).map(sentence).map(Block::Warning).collect();
    let more =
        |rest| format!("Its habits differ in {} too; results.json has every case's.", text::count(rest, "other way"));
    blocks.extend(rest.map(more).map(Block::Warning));
    let advice = match results.cases.last().is_some_and(|case| case.holds_habits) {
        true => {
            "So those cases are shown twice: once the players have adapted, and with the base's habits held, as if they played on as before."
        }
        false => {
            "Such a difference is the work of the rules and the habits together; `compare` also shows it with the habits held."
        }
    };
    blocks.extend((!blocks.is_empty()).then(|| Block::Paragraph(advice.into())));
    blocks
}

fn spaced(name: &str) -> String {
    text::shorten(&name.replace(';', "; "), 100)
}
