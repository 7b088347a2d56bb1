//! The `init` command: generates a starter scenario file, with a comment that explains each key.

use indexmap::IndexMap;

use crate::model::Game;
use crate::params::{Data, Kind, Listing, Origin, Param, Section, Value};
use crate::scenario::{FORMAT, Scenario, toml_key};
use crate::{system, text};

/// The column at which the generated comments wrap.
const WIDTH: usize = 100;

/// The file that a starter's `#:schema` line points to. The built-in games share one.
///
/// Editors read that line as a URL which ends at the first space, so the name has only letters, digits, `-`, `_` and
/// dots.
pub fn schema_name(game: &Game) -> String {
    let Some(written) = game.written() else { return super::schema::FILE_NAME.to_owned() };
    let name = written.bundle.root().replace(|sign: char| !sign.is_alphanumeric() && !"-_.".contains(sign), "_");
    let (stem, extensions) = name.split_once('.').unwrap_or((&name, "game"));
    format!("{}.{extensions}.schema.json", system::portable_stem(stem))
}

/// The text of the starter file. The game's tables are included only if `with_tables` is true.
pub fn starter(scenario: &Scenario, with_tables: bool) -> String {
    let (game, mode) = (&scenario.game, &scenario.mode);
    let modes: Vec<_> = game.modes.iter().map(|mode| &mode.name).collect();
    let introduction = format!(
        "A tabletune scenario for {}. Play it with `tabletune run FILE`. Change what you like; a key that you delete keeps \
         its default. Each is marked printed ({}), ruling (the book can be read in two ways) or assumed \
         (the book is silent). {}",
        game.title,
        Origin::meaning_of_printed(game.is_user_defined()),
        game.caveat.as_deref().unwrap_or("")
    );
    let is_mode = scenario.source == scenario.mode_name();
    let basis = if is_mode {
        format!("game = {}\nmode = \"{}\"  # {}", Value::from(game.name.as_str()), mode.name, text::or_list(&modes))
    } else {
        format!("extends = \"{}\"", scenario.source)
    };
    let mut file = format!(
        "#:schema ./{}\n{}\nformat = {FORMAT}\nname = {}\n{basis}\n\n[run]\n\
         # trials = 1_000_000  # or precision = 0.001; left out, each command picks its own\n\
         seed = 1  # the same seed gives the same dice\n",
        schema_name(game),
        comment(&introduction),
        Value::from(format!("My {}", mode.noun)),
    );

    let params = scenario.params();
    let is_shown = |param: &&Param| match param.listing {
        Listing::Table | Listing::Cells => with_tables && param.used,
        Listing::Seat(seat) => seat == 1,
        Listing::Plain | Listing::HouseRule => param.used && param.section != Section::Tactics,
    };
    let mut headings: IndexMap<&str, Vec<&Param>> = IndexMap::new();
    for param in params.iter().filter(is_shown) {
        headings.entry(param.heading()).or_default().push(param);
    }
    let mut explained = Vec::new();
    for (heading, params) in headings {
        let off = if params[0].is_seat() { "# " } else { "" };
        file += &format!("\n{off}[{}]\n", toml_key(heading));
        for param in params {
            if let Some(vocabulary) =
                param.kind.vocabulary().filter(|vocabulary| !explained.contains(&&vocabulary.noun))
            {
                explained.push(&vocabulary.noun);
                file += &format!("# The {} that a table can use:\n", text::plural(&vocabulary.noun));
                file.extend(
                    vocabulary.forms.iter().map(|(example, meaning)| format!("#   \"{example}\": {meaning}\n")),
                );
                file += "\n";
            }
            file += &comment(&describe(param));
            // The fixed agent's keys are commented out while at their defaults, as another agent may be playing.
            let (off, value) = match (param.section, &mode.starter_agent) {
                (Section::Agent, Some(agent)) if is_mode => (off, &agent.as_str().into()),
                (Section::Choices, _) if *scenario.value_of(param) == param.default => ("# ", scenario.value_of(param)),
                _ => (off, scenario.value_of(param)),
            };
            file.extend(assignment(param, value).lines().map(|line| format!("{off}{line}\n")));
        }
    }
    let headline = &scenario.metrics()[0].name;
    let other = params.iter().find(|param| param.used && param.default.whole().is_some());
    let (name, key, value) = match other.filter(|_| game.agents.is_empty()) {
        Some(param) => {
            ("One more", param.key.as_str(), Value::from(param.default.whole().unwrap_or(0).saturating_add(1)))
        }
        None => ("A beginner plays", "policy.name", "novice".into()),
    };
    let counted = mode.metrics.counted().last().unwrap_or_default();
    file += &format!(
        "\n# For `tabletune compare FILE`: changes to try, as many as you like.\n# [[variant]]\n# name = \"{name}\"\n\
         # set = {{ \"{key}\" = {value} }}\n\n# A metric of your own: any expression over a trial's metrics.\n\
         # [[metric]]\n# name = \"some\"\n# value = \"{counted} >= 1\"\n\n# For `tabletune check FILE`: what must stay true.\n# [[expect]]\n\
         # metric = \"{headline}\"\n# min = 0.55\n"
    );
    if !with_tables && params.iter().any(|param| param.is_table() && param.used) {
        let again = system::command_line(["tabletune", "init", &system::operand(&scenario.mode_name()), "--tables"]);
        file += &format!("\n# `{again}` includes the game's tables, ready to edit.\n");
    }
    file
}

/// The comment above a key: its meaning, its origin and the values that it accepts.
fn describe(param: &Param) -> String {
    let origin = if param.listing == Listing::HouseRule { "house rule".to_owned() } else { param.origin.to_string() };
    let range = match &param.kind {
        Kind::Whole(range) if *range == Kind::ANY_NUMBER => String::new(),
        Kind::Whole(range) | Kind::Percent(range) => format!("; {} to {}", range.start(), range.end()),
        Kind::Formula(range, _) => format!("; {} to {}, or an expression", range.start(), range.end()),
        Kind::Choice(_) | Kind::Rate | Kind::Fraction(_) | Kind::Preference(_) => format!("; {}", param.kind),
        Kind::List(of, _) if matches!(**of, Kind::Choice(_)) => format!("; any of {of}"),
        Kind::Switch
        | Kind::Expression(_)
        | Kind::Number
        | Kind::Signed(_)
        | Kind::Dice
        | Kind::Roll
        | Kind::Faces(_)
        | Kind::Text
        | Kind::Phrase(_)
        | Kind::List(..)
        | Kind::Record(_)
        | Kind::Changes => String::new(),
    };
    format!("{} ({origin}{range}).", param.meaning)
}

/// `key = value`, with a table's rows on lines of their own.
fn assignment(param: &Param, value: &Value) -> String {
    let name = toml_key(&param.key[param.heading().len() + 1..]);
    let is_row = |item: &Value| matches!(item.data, Data::List(_) | Data::Table(_));
    if value.items().iter().any(is_row) {
        format!("{name} = [\n{}]", value.items().iter().map(|row| format!("    {row},\n")).collect::<String>())
    } else {
        format!("{name} = {value}")
    }
}

fn comment(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(WIDTH).initial_indent("# ").subsequent_indent("# ")) + "\n"
}
