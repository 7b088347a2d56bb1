//! Fuzzes the built-in games with parameter values that are valid but extreme: every accepted setting must play without
//! a panic.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::runner;
use crate::dice::Seed;
use crate::model::Story;
use crate::params::{Kind, Value};
use crate::tests::suite::{assert_valid, modes_in_rust};

/// Generates valid values of a kind, with a bias towards the ends of its range.
fn any_value(kind: &Kind) -> BoxedStrategy<Value> {
    match kind {
        Kind::Switch => any::<bool>().prop_map(Value::from).boxed(),
        Kind::Whole(range) | Kind::Percent(range) => {
            let near_zero = (*range.start()).max(-6)..=(*range.end()).min(range.start().max(&0) + 12);
            prop_oneof![Just(*range.start()), Just(*range.end()), range.clone(), near_zero]
                .prop_map(Value::from)
                .boxed()
        }
        Kind::Formula(range, scope) => {
            prop_oneof![any_value(&Kind::Whole(range.clone())), any_value(&Kind::Expression(scope.clone()))].boxed()
        }
        Kind::Expression(scope) => (
            select(scope.variables.clone()),
            select(&["*", "/", "-", ">"][..]),
            select(&["0", "3", "-9223372036854775807"][..]),
        )
            .prop_map(|((variable, _), operator, number)| format!("{variable} {operator} {number}").into())
            .boxed(),
        Kind::Fraction(range) => range.clone().prop_map(|it| crate::fraction::to_float(it).into()).boxed(),
        Kind::Rate | Kind::Number => prop_oneof![Just(0.0), Just(1.0), 0.0..1.0].prop_map(Value::from).boxed(),
        Kind::Choice(names) | Kind::Signed(names) => select(names.clone()).prop_map(Value::from).boxed(),
        Kind::Preference(options) => {
            select([options.clone(), vec!["default".into(), "1".into()]].concat()).prop_map(Value::from).boxed()
        }
        Kind::Dice | Kind::Roll => {
            select(&["0", "-1000", "1000", "1d1", "2d4-5", "60d1000+1000"][..]).prop_map(Value::from).boxed()
        }
        Kind::Faces(sides) => prop_oneof![Just(format!("1-{sides}")), (1..=*sides).prop_map(|face| face.to_string())]
            .prop_map(Value::from)
            .boxed(),
        Kind::Text => ".{0,40}".prop_map(Value::from).boxed(),
        Kind::Phrase(vocabulary) => {
            select(vocabulary.forms.clone()).prop_map(|(example, _)| Value::from(example)).boxed()
        }
        Kind::List(kind, length) => prop::collection::vec(any_value(kind), *length.start()..=*length.end().min(&12))
            .prop_map(Value::from_iter)
            .boxed(),
        Kind::Record(fields) => {
            let field = |field: &crate::params::Field| {
                let name = field.name.clone();
                let value = any_value(&field.kind).prop_map(move |value| (name.clone(), value));
                if field.required { value.prop_map(Some).boxed() } else { prop::option::of(value).boxed() }
            };
            fields
                .iter()
                .map(field)
                .collect::<Vec<_>>()
                .prop_map(|fields| {
                    Value::table(fields.iter().flatten().map(|(name, value)| (name.as_str(), value.clone())))
                })
                .boxed()
        }
        Kind::Changes => Just(Value::table([])).boxed(),
    }
}

#[test]
fn any_valid_parameters_end_without_a_panic() {
    for scenario in modes_in_rust() {
        let params: Vec<_> = scenario.params().into_iter().filter(|param| param.used).collect();
        let settings = subsequence(params, 1..=8).prop_flat_map(|params| {
            params.into_iter().map(|param| (Just(param.key), any_value(&param.kind))).collect::<Vec<_>>()
        });
        let played = runner(150).run(&settings, |settings| {
            let mut scenario = scenario.clone();
            settings.iter().for_each(|(key, value)| scenario.set(key, None, value).unwrap());
            // Values that are valid alone may still be refused together.
            prop_assume!(scenario.bind().is_ok());
            let results = scenario.changed(&["run.trials=4"]).ask(crate::experiment::Question::Run);
            // As in a game file, an expression that overflows or divides by zero stops the run.
            let is_arithmetic = |message: &str| message.contains(" overflows") || message.contains(" divides by zero");
            prop_assume!(!results.as_ref().is_err_and(|error| is_arithmetic(error.message())));
            assert_valid(&results.unwrap());
            scenario
                .simulation()
                .replay(Seed::new(1), 0, &mut Story::default(), &crate::engine::Control::default())
                .unwrap();
            Ok(())
        });
        played.unwrap_or_else(|failure| panic!("{}: {failure}", scenario.source));
    }
}

#[test]
fn every_parameter_plays_at_both_ends_of_its_range() {
    for scenario in modes_in_rust() {
        for param in scenario.params().iter().filter(|param| param.used) {
            let ends: Vec<String> = match &param.kind {
                Kind::Whole(range) | Kind::Percent(range) | Kind::Formula(range, _) => {
                    vec![range.start().to_string(), range.end().to_string()]
                }
                Kind::Rate => vec!["0".into(), "1".into()],
                Kind::Dice => vec!["-1000".into(), "60d1000+1000".into()],
                Kind::Switch
                | Kind::Expression(_)
                | Kind::Fraction(_)
                | Kind::Number
                | Kind::Choice(_)
                | Kind::Signed(_)
                | Kind::Roll
                | Kind::Preference(_)
                | Kind::Faces(_)
                | Kind::Text
                | Kind::Phrase(_)
                | Kind::List(..)
                | Kind::Record(_)
                | Kind::Changes => continue,
            };
            let scenarios = ends.iter().map(|end| scenario.changed(&[&format!("{}={end}", param.key)]));
            for scenario in scenarios.filter(|scenario| scenario.bind().is_ok()) {
                assert_eq!(scenario.run(3).cases[0].trials, 3, "{}", param.key);
            }
        }
    }
}
