//! Warns when a scenario changes a rule that its agent can never trigger, because the agent never rolls enough blue
//! dice. Such a change would otherwise seem to have no effect.

use super::tactics::Order;
use super::{Habits, Policy, novice, steady};
use crate::games::bananas::parameters::{Rules, TABLES, printed_list};
use crate::games::bananas::rules::trouble_list::ROWS;
use crate::text;

pub fn warning(rules: &Rules, policy: &Policy, habits: &Habits) -> Option<String> {
    let blue = most_blue(policy, habits).filter(|&blue| blue < rules.max_blue)?;
    let keys: Vec<_> = unmet_cells(rules, blue).into_iter().chain(unmet_cap(rules, blue)).collect();
    (!keys.is_empty()).then(|| {
        let dice = match blue {
            0 => "a blue die".to_owned(),
            1 => "more than one blue die".to_owned(),
            _ => format!("more than {blue} blue dice"),
        };
        format!(
            "The {} agent never rolls {dice}, so it never meets your {}. To play that, try another `policy.name`, or a \
             tactic that sets `blue`.",
            policy.agent,
            text::some_of(&keys, 4)
        )
    })
}

/// The most blue dice that the agent ever rolls, or `None` if a tactic may order any number.
fn most_blue(policy: &Policy, habits: &Habits) -> Option<i32> {
    let is_overruled = policy.tactics.orders().any(|order| matches!(order, Order::Blue(_)));
    (!is_overruled).then(|| match habits {
        Habits::Novice => novice::MOST_BLUE,
        Habits::Fixed => policy.fixed.blue,
        Habits::Steady => steady::MOST_BLUE,
        Habits::Expert(expert) => expert.most_blue(),
    })
}

/// The keys of the Trouble List's changed cells that can only be reached with more than `blue` blue dice.
fn unmet_cells(rules: &Rules, blue: i32) -> Vec<String> {
    let (list, mut keys) = (&rules.trouble_list, Vec::new());
    if list.is_played {
        let printed = printed_list(rules.players);
        for (red, (table, _)) in (1..).zip(TABLES) {
            let reach = |blue| rules.dice.most_trouble(red, blue).min(ROWS as u8);
            let unmet = reach(blue) + 1..=reach(rules.max_blue);
            let rewritten = unmet.filter(|&row| list.cell(red, row) != printed.cell(red, row));
            keys.extend(rewritten.map(|row| format!("`rules.tables.{table}.{row}`")));
        }
    }
    keys
}

/// The key of the cap on a roll's trouble, if only a roll of more than `blue` blue dice can exceed the cap.
fn unmet_cap(rules: &Rules, blue: i32) -> Option<String> {
    // The red die can make one trouble too.
    (blue + 1..=rules.max_blue).contains(&rules.dice.max_trouble).then(|| "`rules.max_trouble_per_roll`".to_owned())
}
