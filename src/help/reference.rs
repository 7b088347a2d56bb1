//! Builds the reference pages from the games' declarations: `list` shows the built-in scenarios and the library's game
//! files, and `explain` shows one game's parameters and metrics.

use std::sync::Arc;

use crate::error::Result;
use crate::model::{BuiltIn, Bundle, Game, Glossary, Mode, Named, Registry};
use crate::params::{Kind, Listing, Origin, Param};
use crate::report::document::{Block, Content, Document, Table};
use crate::scenario::Scenario;
use crate::text;

pub fn list(registry: &Registry) -> Result<Document> {
    let mut page = Document::new("Built-in scenarios");
    page.lead
        .push(Block::Aside("Play one with `tabletune run NAME`, or start your own with `tabletune init GAME`.".into()));
    for game in &registry.games {
        let row = |BuiltIn { name, .. }: &BuiltIn| {
            let scenario = Scenario::built_in(registry, name)?;
            Ok([name.clone(), format!("{}. {}", scenario.title(), scenario.notes().unwrap_or(""))])
        };
        let rows = game.built_ins.iter().map(row).collect::<Result<Vec<_>>>()?;
        page.summary(
            &game.title,
            [Table::new([("name", Content::Name), ("what it is", Content::Prose)]).rows(rows).into()],
        );
    }
    let row = |bundle: &Bundle| {
        let Named { game, .. } = registry.held(bundle)?;
        let about = game.written().and_then(|written| written.about.as_deref()).unwrap_or_default();
        Ok([bundle.library_name(), format!("{}. {about}", game.title)])
    };
    let rows = registry.library.iter().map(row).collect::<Result<Vec<_>>>()?;
    let copying =
        Block::Aside("To start a game of your own from one of these: `tabletune rules NAME --out my.game`.".into());
    page.summary(
        "Game files",
        [Table::new([("name", Content::Name), ("what it is", Content::Prose)]).rows(rows).into(), copying],
    );
    Ok(page)
}

/// The page of a game's parameters and metrics, for all its modes or `only` for one.
pub fn explain(game: &Arc<Game>, only: Option<&Arc<Mode>>) -> Document {
    let modes: Vec<&Arc<Mode>> = only.map_or_else(|| game.modes.iter().collect(), |mode| vec![mode]);
    let mut page = Document::new(&game.title);
    let about = game.written().and_then(|written| written.about.clone());
    page.lead
        .extend(about.into_iter().chain([game.credit.clone()]).filter(|text| !text.is_empty()).map(Block::Paragraph));
    page.lead.extend(game.caveat.clone().map(Block::Warning));
    let summaries = modes.iter().map(|mode| [format!("{}/{}", game.name, mode.name), mode.summary.to_owned()]);
    page.summary(
        "Modes",
        [Table::new([("scenario", Content::Name), ("what it plays", Content::Prose)]).rows(summaries).into()],
    );

    let params = described(game, &modes);
    let is_house_rule = |param: &Param| param.listing == Listing::HouseRule || param.is_seat();
    let is_policy = |param: &Param| param.section.is_policy();
    let mut group = |title: &str, belongs: &dyn Fn(&Param) -> bool| {
        let columns = [("key", Content::Name), ("default", Content::Prose), ("meaning", Content::Meaning)];
        let table =
            Table::new(columns).rows(params.iter().filter(|(param, _)| belongs(param)).map(|(_, row)| row.clone()));
        page.summary(title, (!table.rows.is_empty()).then(|| table.into()));
    };
    let printed = format!("Printed: {}", Origin::meaning_of_printed(game.is_user_defined()));
    let origins = [
        (Origin::Printed, printed.as_str()),
        (Origin::Ruling, "Ruling: the book can be read in two ways"),
        (Origin::Assumed, "Assumed: the book is silent"),
    ];
    for (origin, title) in origins {
        group(title, &|param| param.origin == origin && !is_house_rule(param) && !is_policy(param));
    }
    group("House rules: not in the book, and off by default", &is_house_rule);
    group("Policy: how the simulated players choose (assumed)", &is_policy);
    let readings = game.written().into_iter().flat_map(|written| &written.readings);
    page.summary("How the files are read", readings.cloned().map(Block::Paragraph));

    for Glossary { title, noun, entries } in &game.glossaries {
        let rows = entries.iter().map(|(word, meaning)| [word.to_owned(), format!("{meaning}.")]);
        page.summary(
            title,
            [Table::new([(noun.as_str(), Content::Name), ("meaning", Content::Meaning)]).rows(rows).into()],
        );
    }
    if let Some(vocabulary) = params.iter().find_map(|(param, _)| param.kind.vocabulary()) {
        let forms = vocabulary.forms.iter().map(|(example, meaning)| [example.to_owned(), meaning.to_owned()]);
        let table = Table::new([(vocabulary.noun.as_str(), Content::Name), ("meaning", Content::Meaning)]).rows(forms);
        page.summary(format!("{} for tables", text::title(text::plural(&vocabulary.noun))), [table.into()]);
    }
    let scopes: indexmap::IndexMap<_, _> =
        params.iter().filter_map(|(param, _)| param.kind.scope()).map(|scope| (&scope.title, scope)).collect();
    for scope in scopes.into_values() {
        let variables = scope.variables.iter().map(|(name, meaning)| [name.to_owned(), meaning.to_owned()]);
        page.summary(
            format!("Variables {}", scope.title),
            [Table::new([("variable", Content::Name), ("meaning", Content::Meaning)]).rows(variables).into()],
        );
    }
    for mode in modes {
        let metrics = mode.metrics.iter().filter(|metric| metric.seat <= Some(1)).map(|metric| {
            let others = if metric.seat.is_some() { ", and likewise for the other seats" } else { "" };
            [metric.name.clone(), format!("{}{others}", metric.meaning)]
        });
        let table = Table::new([("metric", Content::Name), ("meaning", Content::Meaning)]).rows(metrics);
        page.summary(format!("Metrics of {}/{}", game.name, mode.name), [table.into()]);
    }
    page
}

/// Each parameter that any of the modes uses, with its table row: key, default and meaning.
fn described(game: &Arc<Game>, modes: &[&Arc<Mode>]) -> Vec<(Param, [String; 3])> {
    let by_mode: Vec<_> = modes.iter().map(|mode| Scenario::new(game, mode).params()).collect();
    let describe = |(index, param): (usize, &Param)| {
        let users: Vec<_> =
            modes.iter().zip(&by_mode).filter(|(_, params)| params[index].used).map(|(mode, _)| &mode.name).collect();
        let key = match param.listing {
            _ if users.is_empty() => return None,
            Listing::Seat(1) => param.key.replace(".1.", ".N."),
            Listing::Seat(_) => return None,
            Listing::Plain | Listing::HouseRule | Listing::Table | Listing::Cells => param.key.clone(),
        };
        let range = match &param.kind {
            Kind::List(..) if param.listing == Listing::Cells => cell_keys(param),
            Kind::Whole(range) if *range == Kind::ANY_NUMBER => String::new(),
            Kind::Preference(options) if !options.is_empty() => format!(" One of {}.", param.kind),
            Kind::Switch | Kind::Record(_) => String::new(),
            Kind::List(of, _) if matches!(**of, Kind::List(..) | Kind::Record(_)) => String::new(),
            Kind::Formula(range, _) => format!(" {} to {}, or an expression.", range.start(), range.end()),
            Kind::Whole(range) | Kind::Percent(range) => format!(" {} to {}.", range.start(), range.end()),
            Kind::Choice(_) => format!(" One of {}.", param.kind),
            Kind::Expression(_)
            | Kind::Rate
            | Kind::Fraction(_)
            | Kind::Number
            | Kind::Signed(_)
            | Kind::Dice
            | Kind::Roll
            | Kind::Preference(_)
            | Kind::Faces(_)
            | Kind::Text
            | Kind::Phrase(_)
            | Kind::List(..)
            | Kind::Changes => format!(" {}.", text::capitalize(&param.kind.to_string())),
        };
        let only =
            if users.len() < modes.len() { format!(" Only in {}.", text::and_list(&users)) } else { String::new() };
        Some((param.clone(), [key, default(param), format!("{}.{range}{only}", param.meaning)]))
    };
    by_mode[0].iter().enumerate().filter_map(describe).collect()
}

/// A sentence that shows by example how to name one cell of a table.
fn cell_keys(table: &Param) -> String {
    let (row, columns) = (table.default.row_keys().swap_remove(0), table.default.items()[0].entries());
    let column =
        columns.iter().rfind(|cell| cell.value.text().is_none()).or(columns.last()).map_or("", |cell| &cell.key);
    format!(" Each cell is a key, such as `{}.{row}.{column}`.", table.key)
}

/// A parameter's default as text. For a long table, it says where to find the table instead.
fn default(param: &Param) -> String {
    const LONGEST: usize = 40;
    match param.default.bare().replace(',', ", ") {
        long if long.len() > LONGEST && param.is_table() => "see init --tables".to_owned(),
        short => short,
    }
}
