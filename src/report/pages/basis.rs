//! The closing section of a report, "What it rests on": warnings, how to reproduce the results, the parameters that
//! were changed, the rulings and assumptions, and credits.

use crate::params::{Origin, Section};
use crate::report::Recipe;
use crate::report::document::{Block, Content, Table};
use crate::results::{Command, Parameter, Results};
use crate::text;

pub fn blocks(results: &Results, has_several_scenarios: bool) -> Vec<Block> {
    let mut blocks: Vec<Block> =
        results.warnings.iter().chain(&results.cautions).cloned().map(Block::Warning).collect();
    let seed = if matches!(results.command, Command::Odds | Command::Solve) {
        String::new()
    } else {
        format!(", seed {}", results.seed)
    };
    blocks.push(Block::Paragraph(format!(
        "Made by tabletune {}{seed}. To {}, type:",
        results.version,
        Recipe::outcome(results)
    )));
    blocks.push(Block::Code(results.reproduce.clone()));
    blocks.extend(Recipe::of(results).map(recipe_block));
    for scenario in results.with_parts().filter(|part| !part.scenario.is_null()) {
        blocks.extend(has_several_scenarios.then(|| Block::Quote(scenario.subject.title.clone())));
        blocks.extend(parameters(&scenario.parameters));
    }
    let credits: indexmap::IndexSet<_> = results.with_parts().map(|part| part.subject.credit.clone()).collect();
    blocks.into_iter().chain(credits.into_iter().filter(|credit| !credit.is_empty()).map(Block::Aside)).collect()
}

/// A collapsed block with the scenario files to save and the command to type.
fn recipe_block(Recipe { files, command }: Recipe<'_>) -> Block {
    let title = if files.len() > 1 { "The scenarios, as files to paste" } else { "The scenario, as a file to paste" };
    let save =
        |(name, text): (String, &str)| [Block::Paragraph(format!("Save this as `{name}`:")), Block::Code(text.into())];
    let play = [Block::Paragraph("Then type:".into()), Block::Code(command)];
    Block::Folded(title.into(), files.into_iter().flat_map(save).chain(play).collect())
}

/// Up to four tables of parameters: the changed ones, the rulings, the assumptions and the tactics.
fn parameters(parameters: &[Parameter]) -> Vec<Block> {
    let short = |value: &str| text::shorten(&value.replace('"', ""), 70);
    let list = |introduction: &str, with_default: bool, belongs: &dyn Fn(&Parameter) -> bool| {
        let default = with_default.then_some(("default", Content::Prose));
        let columns = [("key", Content::Name), ("value", Content::Prose)].into_iter().chain(default);
        let row = |p: &Parameter| {
            let default = with_default.then(|| short(&p.default));
            [p.key.clone(), short(&p.value)].into_iter().chain(default).chain([p.meaning.clone()])
        };
        let table = Table::new(columns.chain([("meaning", Content::Meaning)]))
            .rows(parameters.iter().filter(|p| belongs(p)).map(row));
        (!table.rows.is_empty()).then(|| [Block::Paragraph(introduction.to_owned()), table.into()])
    };
    let is_assumed = |p: &Parameter| p.origin == Origin::Assumed && !p.is_changed();
    let lists = [
        list("Changed from the defaults:", true, &Parameter::is_changed),
        list("Rulings, where the book can be read in two ways:", false, &|p| p.origin == Origin::Ruling),
        list("Assumptions, where the book is silent:", false, &|p| is_assumed(p) && p.section != Section::Tactics),
        list("How the players are taken to choose:", false, &|p| is_assumed(p) && p.section == Section::Tactics),
    ];
    lists.into_iter().flatten().flatten().collect()
}
