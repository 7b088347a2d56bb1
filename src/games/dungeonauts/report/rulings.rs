//! A glossary of the rulings (interpretations of the rules draft) that no scenario key can change.

use crate::model::Glossary;

const RULINGS: [(&str, &str); 2] = [
    (
        "headhunting",
        "The dice, one for each level above the franchise's, are added up; the draft does not say how to read them",
    ),
    ("counter_offer", "It is a raise, made in the week of the offer or not at all"),
];

pub fn all() -> Glossary {
    Glossary {
        title: "Rulings that no key changes".into(),
        noun: "rule".into(),
        entries: RULINGS.map(|(rule, reading)| (rule.into(), reading.into())).into(),
    }
}
