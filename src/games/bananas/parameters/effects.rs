//! Parses the phrases in which a scenario writes the Trouble List's effects, such as "add 3 stones next round".

use std::sync::{Arc, LazyLock};

use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::items::{ItemEffect, Whose};
use crate::games::bananas::rules::roll::Faces;
use crate::games::bananas::rules::trouble_list::{Amount, Effect, Whom};
use crate::params::Vocabulary;

pub static EFFECTS: LazyLock<Arc<Vocabulary>> =
    LazyLock::new(|| Vocabulary::new("bananas", "effect", FORMS, |words| parse(words).is_some()));

/// An example of each form of phrase, with its meaning for the user.
const FORMS: &[(&str, &str)] = &[
    ("lose", "The challenge is lost"),
    ("end round", "The players yet to act this round are skipped"),
    ("add 3 stones now", "The challenge pile grows by 0 to 100 stones, or by `trouble`: the trouble just rolled"),
    ("add 3 stones next round", "The same, when the next round starts"),
    ("cancel 4s", "Dice of any colour showing this face give no success"),
    ("cancel successes", "The roll gives no successes"),
    ("hinder self next roll", "Hinders `self`, `neighbour` (the next player to roll) or `all` for their next roll"),
    ("hinder all this round", "The same for the rest of the round"),
    ("hinder self this challenge", "The same for the rest of the challenge"),
    ("hinder self two challenges", "A grave injury: this challenge and the next, unless healed"),
    ("hinder self this adventure", "A lasting injury: the rest of the adventure, unless healed"),
    ("mark party lowest item", "Marks the lowest unmarked item: the `party`'s or the roller's `own`"),
    ("erase own cheapest item", "Erases the cheapest item, `own` or `party`: marked before unmarked, then lowest rank"),
    ("erase party best item", "Erases the best item, `own` or `party`: highest rank, then marked before unmarked"),
    ("erase items worth trouble", "Erases the party's cheapest items until their ranks reach `trouble`, or a number"),
];

fn parse_amount(word: &str) -> Option<Amount> {
    match word {
        "trouble" => Some(Amount::Trouble),
        _ => word.parse().ok().filter(|number| (0..=100).contains(number)).map(Amount::Fixed),
    }
}

pub fn parse(words: &[&str]) -> Option<Effect> {
    let whose = |word: &str| match word {
        "own" => Some(Whose::Own),
        "party" => Some(Whose::Party),
        _ => None,
    };
    Some(match *words {
        ["lose"] => Effect::Lose,
        ["end", "round"] => Effect::EndRound,
        ["add", amount, "stone" | "stones", "now"] => Effect::StonesNow(parse_amount(amount)?),
        ["add", amount, "stone" | "stones", "next", "round"] => Effect::StonesNextRound(parse_amount(amount)?),
        ["cancel", "successes"] => Effect::Cancel(Faces::below(7).without(0)),
        ["cancel", faces] => {
            Effect::Cancel(Faces::only(faces.strip_suffix('s')?.parse().ok().filter(|face| (1..=6).contains(face))?))
        }
        ["mark", owner, "lowest", "item"] => Effect::Items(ItemEffect::MarkLowest(whose(owner)?)),
        ["erase", owner, "cheapest", "item"] => Effect::Items(ItemEffect::EraseCheapest(whose(owner)?)),
        ["erase", owner, "best", "item"] => Effect::Items(ItemEffect::EraseBest(whose(owner)?)),
        ["erase", "items", "worth", amount] => Effect::Items(ItemEffect::EraseWorth(parse_amount(amount)?)),
        ["hinder", whom, how, long] => {
            let whom = match whom {
                "self" => Whom::Roller,
                "neighbour" | "neighbor" => Whom::Next,
                "all" => Whom::All,
                _ => return None,
            };
            let span = match [how, long] {
                ["next", "roll"] => Span::NextRoll,
                ["this", "round"] => Span::Round,
                ["this", "challenge"] => Span::Challenge,
                ["two", "challenges"] => Span::Grave,
                ["this", "adventure"] => Span::Lasting,
                _ => return None,
            };
            Effect::Hinder(whom, span)
        }
        _ => return None,
    })
}
