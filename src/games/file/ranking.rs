//! Finds the choices of a game file that can be ranked, has their options measured, and names them.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::learning::{Trained, needs_a_goal};
use super::play::BoundMode;
use crate::agents::{Environment, Players, Policy, Restricted};
use crate::engine::Control;
use crate::error::{Error, Place, Result};
use crate::exact::Effort;
use crate::language::data::Datum;
use crate::language::link::key_of;
use crate::language::program::SETUP;
use crate::language::tree::{Choose, Expr};
use crate::language::types::Type;
use crate::model::{Bans, Habits, Method, OptionWorth, Rankable, Ranking, Unsolved};
use crate::params::Value;
use crate::text;
use crate::vm::bytecode::{Agent, Code, Inputs};

/// A column holds costs if its name has one of these words.
const COSTS: [&str; 2] = ["cost", "price"];

fn can_be_ranked(option: Type) -> bool {
    matches!(option, Type::Word | Type::Row(_))
}

impl BoundMode {
    /// Each `choose` of the mode, with the type of its options.
    fn typed_choices(&self) -> impl Iterator<Item = (&Choose, Type)> {
        let program = &self.code.program;
        let choices = program.choices([SETUP, self.mode().routine]);
        choices.map(|(instance, choice)| (choice, program.types.get(instance.locals[choice.variable])))
    }

    /// Why a choice cannot be ranked, as the end of a sentence, and what to do instead.
    fn obstacle(&self, name: &str) -> Option<(&'static str, String)> {
        let (choices, tactics) =
            (|| self.typed_choices().filter(|it| it.0.name.text == name), &self.code.program.tactics);
        if choices().flat_map(|(choice, _)| &choice.tactics).any(|it| tactics[it.tactic].rule.is_some()) {
            return Some((
                "is decided by your tactics, which no ban could overrule",
                "remove those tactics".to_owned(),
            ));
        }
        let kind =
            choices().map(|(_, kind)| kind).max_by_key(|kind| can_be_ranked(*kind)).filter(|it| !can_be_ranked(*it))?;
        let what = if kind == Type::Truth {
            "is a choice of yes or no, and only rows of a table or words can be ranked"
        } else if kind.is_on_the_heap() {
            "is a choice among records or lists, and only rows of a table or words can be ranked"
        } else {
            "is a choice of numbers, and only rows of a table or words can be ranked"
        };
        Some((what, "`tabletune strategy` says how such a choice is best made".to_owned()))
    }

    /// The policies of the two sides, or of the hero and its rivals. An expert plays its network, which can adapt, even
    /// if its rules of thumb are as good.
    fn restricted_players(&self, trained: &Trained) -> Players {
        let agents = self.inputs.agents();
        let policy = |side: usize| match (agents[side], &trained.players, &trained.learnt) {
            (Agent::Expert, _, Some(learnt)) if !learnt.is_solved() => learnt.teacher.sides[side].clone(),
            (_, Some(players), _) => players.sides[side].clone(),
            (Agent::Novice, ..) => Policy::Random,
            _ => Policy::Default,
        };
        Players {
            sides: vec![policy(0), policy(1)],
            is_by_seat: false,
            ..trained.players.clone().unwrap_or_else(Players::defaults)
        }
    }

    /// The options that the rules list, whether or not they come up: a table's rows, or the words of a written list.
    fn listed_options(&self, name: &str, kind: Type) -> Vec<i64> {
        let code = &self.code;
        if let Type::Row(table) = kind {
            return code.objects[code.tables[table] as usize].items.clone();
        }
        let choices = self.typed_choices().filter(|(choice, _)| choice.name.text == name);
        let written = choices.filter_map(|(choice, _)| choice.options.as_ref()?.as_list()).flatten();
        let value = |item: &Expr| {
            let Datum::Word(word) = item.constant()? else { return None };
            code.words.iter().position(|it| *it == word).map(|at| at as i64 + 1)
        };
        IndexSet::<_>::from_iter(written.filter_map(value)).into_iter().collect()
    }

    /// The name of a table's column of costs, and each row's cost.
    fn costs(&self, table: usize) -> Option<(String, Vec<f64>)> {
        let columns = &self.code.program.tables[table].columns;
        let costs_in = |column: usize| {
            let cost = |row: &Vec<Datum>| Value::from(&row[column]).number();
            Some((columns[column].name.clone(), self.inputs.tables[table].iter().map(cost).collect::<Option<_>>()?))
        };
        (0..columns.len())
            .filter(|&at| columns[at].name.split('_').any(|word| COSTS.contains(&word)))
            .find_map(costs_in)
    }
}

/// An option's name. Rows that share a name have their numbers too.
fn name_of(code: &Code, option: i64, kind: Type, listed: &[i64]) -> String {
    let name = code.show(option, kind);
    match listed.iter().position(|it| *it == option) {
        Some(row) if listed.iter().any(|&other| other != option && code.show(other, kind) == name) => {
            format!("{name} (row {})", row + 1)
        }
        _ => name,
    }
}

impl Rankable for BoundMode {
    fn choices_to_rank(&self, named: Option<&Place>) -> Result<Vec<String>> {
        let names = IndexSet::<_>::from_iter(self.typed_choices().map(|(choice, _)| choice.name.text.as_str()));
        let obstacles = IndexMap::<_, _>::from_iter(names.iter().map(|&name| (name, self.obstacle(name))));
        let open = Vec::from_iter(names.iter().filter(|it| obstacles[**it].is_none()).map(|it| (*it).to_owned()));
        let others = match &open[..] {
            [] => "none of this game's choices can be ranked".to_owned(),
            open => {
                format!("{} can be ranked", text::some_of(&Vec::from_iter(open.iter().map(|it| format!("`{it}`"))), 8))
            }
        };
        // A choice with `take` is made an item at a time.
        let is_called =
            |typed: &str, name: &str| [typed.to_owned(), format!("{typed}_item")].contains(&text::fold(name));
        let wanted = match named {
            Some(typed) => {
                Some(*names.iter().find(|it| is_called(&text::fold(typed.text()), it)).ok_or_else(|| {
                    Error::new(format!("there is no choice `{}`", text::shorten(typed.text(), 60)))
                        .at(typed)
                        .help(&others)
                })?)
            }
            None => names.first().copied().filter(|_| open.is_empty()),
        };
        if let Some((name, (why, instead))) = wanted.and_then(|name| Some((name, obstacles[name].as_ref()?))) {
            return Err(Error::new(format!("`{name}` {why}")).at(named).help(format!("{instead}; {others}")));
        } else if names.is_empty() {
            let help = "give the players a choice among rows or words, as in `choose card from cards`";
            return Err(Error::new("this game has no choices, so it has no options to rank").help(help));
        } else if self.inputs.seats.iter().any(|agent| *agent != self.inputs.player) {
            let help = "leave out `policy.seats`, and set `policy.name` for them all";
            return Err(Error::new("options are ranked with one agent in every seat").help(help));
        }
        needs_a_goal(&self.code.program, self.mode, "a ranking")?;
        Ok(wanted.map_or(open, |name| vec![name.to_owned()]))
    }

    fn rank(&self, habits: &Habits, bans: &Bans<'_>, control: &Control) -> Result<Ranking, Unsolved> {
        if !self.inputs.need_a_player() {
            let (inputs, shared) = (Inputs { always_asks: true, ..self.inputs.clone() }, Arc::clone(&self.shared));
            let asking =
                Self::played_by(&self.code.program, self.mode, inputs, self.tactics.clone(), (shared, self.learning))?;
            return asking.rank(habits, bans, control);
        }
        let (code, trained) = (&self.code, Trained::within(habits));
        let kind_at = |question: usize| code.program.types.get(code.questions[question].option);
        let asked = (0..code.questions.len()).filter(|&at| code.questions[at].name.text == bans.choice);
        let asked = Vec::from_iter(asked.filter(|&at| can_be_ranked(kind_at(at))));
        // Where both sides make the choice, the players are restricted.
        let sort = |question: usize| (code.questions[question].is_opposed, kind_at(question));
        let never = || Error::new(format!("under these settings, `{}` never comes up", bans.choice));
        let (is_opposed, kind) = asked.iter().map(|&at| sort(at)).min_by_key(|it| it.0).ok_or_else(never)?;
        let questions = asked.into_iter().filter(|&at| sort(at) == (is_opposed, kind)).collect();

        let (players, listed) = (self.restricted_players(trained), self.listed_options(bans.choice, kind));
        let is_wanted =
            |option: i64| option != 0 && bans.only.is_none_or(|it| it == name_of(code, option, kind, &listed));
        let (mut measured, deviation, adapts): (BTreeMap<_, _>, _, _) =
            self.as_a_problem(code, &[], control, |problem| {
                let environment = Environment::new(problem, &self.shared.compiler, self.seed_of_learning(0))?;
                let restricted = Restricted {
                    environment: &environment.observed_by(players.schema().unwrap_or(&Default::default())),
                    players: &players,
                    pretrained: trained.learnt.as_ref().and_then(|it| it.pretrained.as_deref()),
                    questions,
                    solving: if self.open_sides().contains(&true) { Effort::Full } else { Effort::Quick },
                };
                let (measured, deviation) = restricted.measure(bans, &is_wanted)?;
                Ok((measured, deviation, restricted.can_adapt()))
            })?;

        let table = if let Type::Row(table) = kind { Some(table) } else { None };
        let (cost_column, costs) = table.and_then(|it| self.costs(it)).unzip();
        let all = IndexSet::<i64>::from_iter(listed.iter().chain(measured.keys()).copied().filter(|it| is_wanted(*it)));
        let never_offered = OptionWorth { is_seldom_offered: true, method: Method::Played, ..OptionWorth::default() };
        let option = |value: i64| {
            let row = listed.iter().position(|it| *it == value).filter(|_| table.is_some());
            let (name, cost) = (name_of(code, value, kind, &listed), row.zip(costs.as_ref()).map(|(row, it)| it[row]));
            OptionWorth { name, row, cost, ..measured.remove(&value).unwrap_or_else(|| never_offered.clone()) }
        };
        let table = table.map(|it| key_of(&code.program.tables[it].name.text));
        Ok(Ranking {
            options: all.into_iter().map(option).collect(),
            table,
            cost_column,
            is_opposed,
            adapts,
            deviation,
        })
    }
}
