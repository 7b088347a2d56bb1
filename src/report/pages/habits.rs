//! Reports the habits that learning agents have acquired (their policy, in words), and warns where the habits differ
//! between cases, since that confounds a comparison of the rules.

use indexmap::IndexMap;

use crate::model::{Habit, TACTICS};
use crate::report::document::{Block, Document};
use crate::report::number::Unit;
use crate::results::{Case, Command, Results};
use crate::text;

const MAX_CHANGES: usize = 8;

/// Describes how the habits in `case` differ from those in `from`, as a phrase that completes "It …": "drives
/// purposeful, not safe". `None` if the habits are the same, or if the cases have different agents.
pub fn change(case: &Case, from: &Case) -> Option<String> {
    let changed =
        Habit::worth_telling(case.habits.iter().filter(|it| case.agent == from.agent && !from.habits.contains(it)));
    let describe = |habit: &Habit| {
        let was = from.habits.iter().find(|was| was.choice == habit.choice);
        let instead = was.map_or_else(String::new, |was| format!(", not {}", was.way));
        format!("{} {}{instead}", habit.choice, habit.way)
    };
    (!changed.is_empty()).then(|| Vec::from_iter(changed.into_iter().map(describe)).join("; "))
}

/// The first case that each learning agent played.
fn first_case_by_agent<'a>(cases: impl IntoIterator<Item = &'a Case>) -> IndexMap<&'a str, &'a Case> {
    let mut first_case_by_agent = IndexMap::new();
    for case in cases.into_iter().filter(|case| !case.habits.is_empty()) {
        first_case_by_agent.entry(case.agent.as_str()).or_insert(case);
    }
    first_case_by_agent
}

/// Adds the "Habits" section, with a paragraph for each learning agent. After `tune`, it describes the best case.
pub fn add(page: &mut Document, results: &Results) {
    let best = results.tuning.iter().flat_map(|it| results.cases.iter().filter(|case| case.label == it.best.label));
    let cases = best.chain(
        results.with_parts().filter(|part| part.subject.game == results.subject.game).flat_map(|part| &part.cases),
    );
    let describe = |case: &Case| {
        let told = Habit::worth_telling(&case.habits).into_iter();
        let habits: Vec<_> = told.map(|habit| format!("{} {}", habit.choice, habit.way)).collect();
        let is_alone = results.command == Command::Report || results.cases.len() == 1;
        let place = if is_alone { "Under these rules".to_owned() } else { format!("In {}", readable_name(&case.name)) };
        let has_tactics = case.counts.as_ref().is_some_and(|counts| counts.breakdown(TACTICS).is_some());
        let overruled = if has_tactics { " Your tactics overrule these wherever they apply." } else { "" };
        let varies = case.habits.iter().any(|habit| habit.way == Habit::VARIES);
        let guide = if varies { " `tabletune strategy` gives rules of thumb for what to choose when." } else { "" };
        // With an agent for each seat, the name is like `expert/fixed`.
        let who = if case.agent.contains('/') {
            "an agent that learns".to_owned()
        } else {
            format!("the {} agent", case.agent)
        };
        Block::Paragraph(format!("{place}, {who} has learnt these habits. It {}.{overruled}{guide}", habits.join("; ")))
    };
    page.summary("Habits", first_case_by_agent(cases).into_values().map(describe));
}

/// A warning for each distinct change of habits among the cases. A case is compared with its baseline or, if it has
/// none, with the first case that its agent played. The cases in `first` count as coming before all others.
pub fn differences<'a>(results: &'a Results, first: impl IntoIterator<Item = &'a Case>) -> Vec<Block> {
    let (first_case_by_agent, mut changes) =
        (first_case_by_agent(first.into_iter().chain(&results.cases)), IndexMap::<_, Vec<_>>::new());
    for case in results.cases.iter().filter(|case| !case.holds_habits) {
        let from = case.baseline.map(|at| &results.cases[at]).or(first_case_by_agent.get(case.agent.as_str()).copied());
        if let Some((from, change)) = from.and_then(|from| Some((from, change(case, from)?))) {
            changes.entry((&case.agent, &from.name, change)).or_default().push(readable_name(&case.name));
        }
    }
    let rest = changes.len().checked_sub(MAX_CHANGES).filter(|rest| *rest > 0);
    let sentence = |((agent, from, change), names): ((&String, &String, String), Vec<String>)| {
        format!(
            "In {}, the {agent} agent has other habits than in {}: it {change}.",
            text::some_of(&names, 4),
            readable_name(from)
        )
    };
    let mut blocks: Vec<_> = changes.into_iter().take(MAX_CHANGES).map(sentence).map(Block::Warning).collect();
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
    blocks.extend(luck(results));
    blocks
}

/// Says that the intervals allow for the luck of learning, if they do.
fn luck(results: &Results) -> Option<Block> {
    let (case, metric) = (results.cases.iter().find(|case| !case.luck_of_learning.is_empty())?, results.headline());
    let amount = |margin: &f64| {
        format!(", which is about {} in `{}`", Unit::of(metric).of_differences().amount(*margin), metric.name)
    };
    Some(Block::Aside(format!(
        "The {} agent learns each case from the base's policy, and would not play quite the same if it learnt again. The \
         intervals allow for that luck{}. More trials do not shrink it. After a large change, it may do better in a `run` of that case alone.",
        case.agent,
        case.luck_of_learning.get(&metric.name).map(amount).unwrap_or_default()
    )))
}

/// A case's name for a sentence: `a=1;b=2` becomes `a=1; b=2`.
fn readable_name(name: &str) -> String {
    text::shorten(&name.replace(';', "; "), 100)
}
