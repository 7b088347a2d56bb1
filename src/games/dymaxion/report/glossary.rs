//! The glossary for users: what each perk, vehicle property and flow purchase does in this model, which is often less
//! than in the game's draft rulebook.

use crate::games::dymaxion::rules::terms::{Perk, Property, Purchase};
use crate::model::Glossary;
use crate::params::Word;

const NOT_MODELLED: &str = "Not modelled: it has no effect on any figure";

pub fn all() -> Vec<Glossary> {
    vec![
        glossary("What flow buys in this model", "purchase", purchase),
        glossary("What each perk does in this model, while its holder stands", "perk", perk),
        glossary("What each vehicle property does in this model", "property", property),
    ]
}

fn glossary<W: Word>(title: &str, noun: &str, meaning: fn(W) -> &'static str) -> Glossary {
    let entries = W::all().iter().map(|&word| (word.into().to_owned(), meaning(word).to_owned()));
    Glossary { title: title.into(), noun: noun.into(), entries: entries.collect() }
}

fn purchase(purchase: Purchase) -> &'static str {
    match purchase {
        Purchase::Advantage => {
            "One advantage on the buyer's own roll, resisting included. It is paid for first, so that flow adds nothing"
        }
        Purchase::Assist => {
            "`rules.assist_bonus` on another's roll for a task, once a roll, from the first who can pay"
        }
        Purchase::Heal => {
            "In the morning, every step of the worst curber of whoever is down, or else of whoever holds most steps"
        }
        Purchase::Auto => {
            "Success with no roll, which earns no flow. On a crawl it buys only explorations; in mode attempts, any attempt"
        }
    }
}

fn perk(perk: Perk) -> &'static str {
    use Perk::*;
    match perk {
        Inspirer => "Adds the holder's skill bonus for a task to another's rolls for it",
        Shield => "The holder takes the trauma that another has failed to resist",
        Adaptive => "The holder counts as skilled in any task in which someone who is down or gone is N3rded",
        Energy => "The holder makes no roll for the first `rules.perk_figures.energy` cycles of missed sleep",
        Nose => "The holder suffers fatigue in place of the party getting lost, unless already fatigued",
        Road => "Adds `rules.perk_figures.bonus` to driving, whoever drives",
        Nuclear | Geiger => "The party avoids the radiation of a failed exploration, but not that of a mishap",
        Stars => "On entering a new zone, the landscape of one unrolled neighbour is rolled",
        Secrets => "Adds `rules.perk_figures.bonus` when the holder rolls to explore past a lock",
        Honey => "Adds `rules.perk_figures.bonus` when the holder rolls to explore past rubble",
        Pests | Traps => {
            "Adds `rules.perk_figures.bonus` when the holder rolls to explore past a beast; pests and traps do not add up"
        }
        Macgyver => "Adds `rules.perk_figures.bonus` when the holder rolls to repair",
        Multipass => {
            "A site behind a lock is explored with no attempt, on a d20 of `rules.perk_figures.multipass` or more"
        }
        Resources => "Restocking succeeds with no roll on a day when a site was explored",
        Toolbox => "The party has gear for repairs",
        Burger => {
            "A step that would put someone down, trauma aside, becomes the first that they lack of fatigue, climate, starvation and radiation"
        }
        Surstromming => "The holder never suffers despair, and nobody has to resist starvation after a failed restock",
        HealingHands => "Heals everyone's trauma each night",
        Listener => "Heals all the despair of one other explorer each night. Its bonus to helping is not played",
        Insects => "Heals everyone's starvation each night",
        Sacrifice => "The holder takes another's second step of a curber, if they hold none of it themselves",
        ReadIt => {
            "Adds `rules.perk_figures.bonus` when the holder rolls a task in which nobody else standing has a skill"
        }
        Rock => "The holder's gains of flow are multiplied by `rules.perk_figures.rock`, up to the cap",
        Jester => "Adds `rules.perk_figures.jester` to each other explorer's first roll of the day",
        None => "No perk",
        People | Sights | Powerbank | Fugu | Poison | Clean | Eavesdropper | Prepared | Mirrors | Polyglot | Coffee
        | Guess | Art | Value => NOT_MODELLED,
    }
}

fn property(property: Property) -> &'static str {
    use Property::*;
    match property {
        Fast => "Adds `rules.vehicles.fast` to racing, and to driving in the careless mood",
        Enduring => "Ignores `rules.vehicles.ignores` malfunctions, suffers the next, and starts counting again",
        Versatile => "Adds `rules.vehicles.versatile` to driving and racing",
        Streamlined => "Ignores `rules.vehicles.ignores` weather mishaps, suffers the next, and starts counting again",
        Large => "The party has gear for restocking",
        LightWeight => "Adds `rules.vehicles.light_weight` to driving in difficult terrain. Jumps are not played",
        Reliable => "A mishap die up to `rules.vehicles.reliable` does nothing, whatever its row says",
        Manoeuvrable => "Adds `rules.vehicles.manoeuvrable` to driving in difficult terrain",
        Powerful => {
            "Ignores `rules.vehicles.ignores` obstacle mishaps, meets the next as a malfunction, and starts counting again"
        }
        Hot | Inconspicuous | EnergyEfficient => NOT_MODELLED,
    }
}
