use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Scope, catch_fault};
use crate::dice::Scripted;
use crate::language::data::DiceSum;
use crate::params::Value;

const VALUES: [i64; 3] = [7, -2, 0];

fn scope() -> Scope {
    Scope::new("", &[("a", ""), ("b", ""), ("zero", "")], &[&["red", "green"]])
}

fn evaluate(text: &str) -> Result<i64, String> {
    let expression = scope().compile(&text.into());
    expression.and_then(|expression| catch_fault(|| expression.evaluate(&VALUES))).map_err(|error| error.to_string())
}

#[test]
fn operators_bind_as_in_arithmetic() {
    let cases = [
        ("1 + a * 2", 15),
        ("a - b - 1", 8),
        ("-a * -2", 14),
        ("not a < 3 and b < 0", 1),
        ("a > 0 or a < 0 and zero", 1),
        ("If(A == 7, GREEN, 5) + min(a, 3, 4)", 4),
    ];
    cases.into_iter().for_each(|(text, value)| assert_eq!(evaluate(text), Ok(value), "{text}"));
}

#[test]
fn a_memoised_result_is_never_given_for_other_inputs() {
    let expression = scope().compile(&"a * 3 + b".into()).unwrap();
    // Each of two inputs has 31 bits of a key. There are more pairs than the memo has entries.
    let values = Vec::from_iter((-2..90).chain([(1 << 31) - 1, 1 << 31, (1 << 31) + 1, 1 << 40]));
    for (a, b) in values.iter().cycle().take(2 * values.len()).flat_map(|a| values.iter().map(move |b| (*a, *b))) {
        assert_eq!(expression.evaluate(&[a, b, 0]), a * 3 + b);
    }
}

#[test]
fn division_rounds_down() {
    assert_eq!(["a / 2", "a / b", "-a / 2", "-a % 2", "a % b"].map(|text| evaluate(text).unwrap()), [3, -4, -4, 1, -1]);
}

#[test]
fn dividing_by_zero_and_overflowing_are_errors_as_in_a_game_file() {
    for text in ["a / zero", "a % zero", "divide_up(a, zero)", "1 / 0"] {
        assert!(evaluate(text).unwrap_err().contains("divides by zero"), "{text}");
    }
    assert!(evaluate("a * 9223372036854775807").unwrap_err().contains("overflows"));
    assert_eq!(["if(zero > 0, a / zero, 3)", "zero == 0 or a / zero > 1"].map(evaluate), [Ok(3), Ok(1)]);
}

#[test]
fn a_fault_is_reported_once_and_the_first_is_kept() {
    let [first, second] = ["a / zero", "b / zero"].map(|text| scope().compile(&text.into()).unwrap());
    let fault = catch_fault(|| first.evaluate(&VALUES) + second.evaluate(&VALUES)).unwrap_err();
    assert_eq!((fault.message(), evaluate("a")), ("7 / 0 divides by zero", Ok(7)));
}

#[test]
fn lists_and_fractions_mean_what_they_do_in_a_game_file() {
    let texts = ["a in [1, 7]", "round(a * 1.5)", "sum(n * a for n in 1..3)", "[5, 6][green + 1]"];
    assert_eq!(texts.map(evaluate), [Ok(1), Ok(11), Ok(42), Ok(6)]);
}

#[test]
fn each_condition_has_its_own_bit() {
    let conditions = scope().compile_conditions(&["a > 0", "b > 0", "b", "false"].map(Value::from)).unwrap();
    assert_eq!(conditions.evaluate(&VALUES), 0b0101);
}

#[test]
fn errors_point_at_the_column() {
    let cases = [
        ("a + zerro", ":1:5", "did you mean `zero`?"),
        ("a = 1", ":1:3", "`==`"),
        ("1 < a < 9", ":1:7", "chained"),
        ("a * 1.5", ":1:1", "whole number"),
        ("min(a)", ":1:5", "a list is needed"),
        ("(a", ":1:3", "found nothing"),
    ];
    for (text, column, cause) in cases {
        let error = evaluate(text).unwrap_err();
        assert!(error.contains(column) && error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn dice_are_rolled_as_people_write_them_in_a_key_and_in_a_formula() {
    let cases: [(&str, &[i32], i32); _] = [
        ("1D6+d4", &[6, 2], 8),
        ("1d6+-1", &[3], 2),
        ("1d6−1", &[3], 2),
        ("1d6 – 1", &[3], 2),
        ("4d6kh3", &[1, 5, 2, 6], 13),
        ("d%", &[77], 77),
        ("1d6!", &[6, 6, 2], 14),
        ("1W6 + 1T6", &[1, 2], 3),
        ("2dF", &[1, 1], -2),
        ("10*d6+d6", &[2, 5], 25),
    ];
    let roll = |typed: &str, faces| {
        scope().compile_with_dice(&typed.into()).unwrap().roll(&[2, 0, 0], &mut Scripted::new(faces))
    };
    for (typed, faces, total) in cases {
        assert_eq!(DiceSum::read(typed).unwrap().roll(&mut Scripted::new(faces)), total, "{typed}");
        assert_eq!(roll(typed, faces), i64::from(total), "{typed}");
    }
    assert_eq!(roll("a * a + (a + 1)d4 - divide_up(d6, 2)", &[1, 2, 3, 5]), 7);
}

#[test]
fn a_bad_roll_is_told_its_own_mistake() {
    let cases = [
        ("1d0", "at least one side"),
        ("61d6", "60 dice"),
        ("1d1001", "limit of 1,000"),
        ("1d6+", "found nothing"),
        ("1d6 2", "an operator"),
        ("six", "only dice and numbers"),
        ("d1!", "for ever"),
    ];
    for (typed, cause) in cases {
        let error = DiceSum::read(typed).and_then(|dice| dice.check_size()).unwrap_err().to_string();
        assert!(error.contains(cause) && (cause == "60 dice" || !error.contains("60")), "{typed}: {error}");
    }
    assert!(evaluate("a + d6").unwrap_err().contains("cannot be rolled here"));
    assert!(evaluate("ceil(a / 2)").unwrap_err().contains("nothing to round"));
    assert!(evaluate("a −").unwrap_err().contains("found nothing"));
}

#[test]
fn the_longest_chain_fits_on_the_stack() {
    assert_eq!(evaluate(&["a"; 1000].join("+")), Ok(7000));
}

#[test]
fn nesting_is_allowed_to_32_deep() {
    let nested = |depth| evaluate(&format!("{}a{}", "a * b + (".repeat(depth), ")".repeat(depth)));
    assert_eq!(nested(32), Ok(7 - 14 * 32));
    assert!(
        nested(33).unwrap_err().contains("limit of 32")
            && evaluate(&"-".repeat(1500)).unwrap_err().contains("limit of 32")
    );
}

/// Some text, and what it comes to by plain wide arithmetic. `None` if it divides by zero or passes 64 bits.
fn any_expression() -> impl Strategy<Value = (String, Option<i128>)> {
    let leaf = prop_oneof![
        4 => (0..3usize).prop_map(|index| (["a", "b", "zero"][index].to_owned(), Some(i128::from(VALUES[index])))),
        4 => (0..9i64).prop_map(|n| (n.to_string(), Some(n.into()))),
        1 => Just((i64::MAX.to_string(), Some(i64::MAX.into()))),
    ];
    leaf.prop_recursive(6, 40, 3, |inner| {
        (0..13, inner.clone(), inner.clone(), inner).prop_map(|(form, (a, x), (b, y), (c, z))| {
            let both = |work: fn(i128, i128) -> Option<i128>| work(x?, y?);
            let floor = both(|x, y| (x * y.signum()).checked_div_euclid(y.abs()));
            let test = |it: Option<i128>, yes, no| if it? != 0 { yes } else { no };
            let (text, value) = match form {
                0 => (format!("({a} + {b})"), both(i128::checked_add)),
                1 => (format!("({a} - {b})"), both(i128::checked_sub)),
                2 => (format!("({a} * {b})"), both(i128::checked_mul)),
                3 => (format!("({a} / {b})"), floor),
                4 => (format!("({a} % {b})"), x.zip(y).zip(floor).map(|((x, y), floor)| x - floor * y)),
                5 => (format!("({a} <= {b})"), both(|x, y| Some((x <= y).into()))),
                6 => (format!("({a} != {b})"), both(|x, y| Some((x != y).into()))),
                7 => {
                    (format!("({a} or {b} and not {c})"), test(x, Some(1), test(y, test(z, Some(0), Some(1)), Some(0))))
                }
                8 => (format!("min({a}, {b}, {c})"), x.zip(y).zip(z).map(|((x, y), z)| x.min(y).min(z))),
                9 => (format!("max({a}, {b})"), both(|x, y| Some(x.max(y)))),
                10 => (format!("abs({a})"), x.map(i128::abs)),
                11 => (format!("(-{a})"), x.map(|x| -x)),
                _ => (format!("if({a}, {b}, {c})"), test(x, y, z)),
            };
            (text, value.filter(|value| i64::try_from(*value).is_ok()))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn expressions_agree_with_plain_arithmetic((text, value) in any_expression()) {
        prop_assume!(text.len() <= 2000);
        prop_assert_eq!(evaluate(&text).ok().map(i128::from), value);
    }

    #[test]
    fn no_text_makes_the_checker_panic(text in "(a|b|if|min|not|and|[0-9(),*/%<>=!. é…-]|\\PC){0,30}") {
        prop_assert!(evaluate(&text).err().is_none_or(|error| error.contains("expression:")));
    }
}
