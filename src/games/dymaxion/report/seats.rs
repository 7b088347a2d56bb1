//! Builds the variants for an ablation study of the party, which measures what each role and each perk contributes.

use indexmap::IndexSet;

use crate::games::dymaxion::parameters::Rules;
use crate::games::dymaxion::rules::terms::Role;
use crate::model::WhatIf;
use crate::params::{Data, Value};
use crate::text;

/// Up to two variants for each role in the party: one with all its qualities, skills and perks removed, and one with
/// only its perk removed, if that perk is modelled.
pub fn without_each_part(rules: &Rules) -> Vec<WhatIf> {
    let of_role = |role: Role| {
        let seats: Vec<_> =
            (1..).zip(&rules.crew.roles).filter(|(_, it)| **it == role).map(|(seat, _)| format!("{seat}")).collect();
        let who = format!("{} {}", if seats.len() > 1 { "seats" } else { "seat" }, text::and_list(&seats));
        let (key, perk) = (|part| format!("rules.roles.{role}.{part}"), rules.build(role).perk);
        let no_perk = (key("perk"), Value::from("none"));
        let lists = ["plus_two", "plus_one", "n3rded", "skilled", "later_perks"];
        let blank = lists.map(|list| (key(list), Data::List(Vec::new()).into())).into_iter().chain([no_perk.clone()]);
        let role = WhatIf { name: format!("{who} without the role {role}"), changes: blank.collect() };
        let perk = perk
            .is_modelled()
            .then(|| WhatIf { name: format!("{who} without the perk {perk}"), changes: vec![no_perk] });
        [role].into_iter().chain(perk)
    };
    rules.crew.roles.iter().copied().collect::<IndexSet<_>>().into_iter().flat_map(of_role).collect()
}
