//! Warnings about a crawl's parameters: perks and vehicle properties that are not modelled, and mishap rows that a
//! reliable vehicle ignores, perhaps by mistake.

use crate::games::dymaxion::parameters::{Effect, Incident, Rules};
use crate::games::dymaxion::rules::terms::Property;
use crate::params::Landing;
use crate::text;

pub fn on_rules(rules: &Rules) -> Vec<String> {
    not_modelled(rules).into_iter().chain(reliable_ignores_other_mishaps(rules)).collect()
}

/// The party's perks and vehicle properties that have no effect in this model, each as its kind and its name, such as
/// `("perk", "coffee")`.
pub fn unmodelled_options(rules: &Rules) -> impl Iterator<Item = (&str, String)> {
    let perks = rules.perks_held().into_iter().filter(|perk| !perk.is_modelled());
    let properties = rules.crew.properties().filter(|property| !property.is_modelled());
    perks.map(|perk| ("perk", perk.to_string())).chain(properties.map(|it| ("vehicle property", it.to_string())))
}

fn not_modelled(rules: &Rules) -> Option<String> {
    let unmodelled: Vec<_> = unmodelled_options(rules).map(|(kind, name)| format!("the {kind} {name}")).collect();
    (!unmodelled.is_empty())
        .then(|| format!("Not modelled, and so without effect on these figures: {}.", text::and_list(&unmodelled)))
}

/// A warning if a reliable vehicle ignores a mishap that is not a malfunction. It ignores the lowest faces of the
/// mishap die, whatever the table has there.
fn reliable_ignores_other_mishaps(rules: &Rules) -> Option<String> {
    let is_reliable = rules.crew.properties().any(|property| property == Property::Reliable);
    let faces = if is_reliable { rules.vehicles.reliable_on } else { 0 };
    let mut ignored = rules.mishaps.iter().flat_map(|table| (1..=faces).map(|face| table.row(Landing::on(face)).1));
    let odd = ignored.find(|mishap| !mishap.effects.contains(&Effect::Incident(Incident::Malfunction)))?;
    Some(format!(
        "A reliable vehicle ignores a mishap die up to {faces}, and there the table has \"{}\", which is no malfunction.",
        odd.name
    ))
}
