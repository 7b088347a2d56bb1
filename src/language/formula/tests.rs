use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Expression, Registers, Scope};
use crate::dice::Scripted;
use crate::language::data::Recipe;

const VALUES: [i64; 3] = [7, -2, 0];

fn evaluate(text: &str) -> Result<i64, String> {
    let expression =
        Expression::compile(text, None, &Scope::new("", &[("a", ""), ("b", ""), ("zero", "")], &[&["red", "green"]]))
            .map_err(|error| error.to_string())?;
    Ok(expression.evaluate(&mut Registers::holding(&VALUES)))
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
fn division_rounds_down_and_by_zero_gives_zero() {
    assert_eq!(
        ["a / 2", "a / b", "-a / 2", "-a % 2", "a % b", "a / zero", "a % zero"].map(|text| evaluate(text).unwrap()),
        [3, -4, -4, 1, -1, 0, 0]
    );
}

#[test]
fn overflow_stops_at_the_largest_number() {
    assert_eq!(evaluate("a * 9223372036854775807"), Ok(i64::MAX));
    assert_eq!(evaluate("(b * 9223372036854775807) / (b + 1)"), Ok(i64::MAX));
    assert_eq!(evaluate("abs(b * 9223372036854775807) % -1"), Ok(0));
}

#[test]
fn errors_point_at_the_column() {
    let cases = [
        ("a + zerro", "column 5", "did you mean `zero`?"),
        ("a = 1", "column 3", "`==`"),
        ("1 < a < 9", "column 7", "chained"),
        ("a * 1.5", "column 5", "whole number"),
        ("min(a)", "column 6", "expected `,`"),
        ("(a", "column 3", "found nothing"),
    ];
    for (text, column, cause) in cases {
        assert!(
            evaluate(text).is_err_and(|error| error.contains(column) && error.contains(cause)),
            "{text}: {:?}",
            evaluate(text)
        );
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
    let scope = Scope::new("", &[("a", "")], &[]);
    let roll = |typed, faces| {
        let formula = Expression::compile_with_dice(typed, None, &scope).unwrap();
        formula.roll(&mut Registers::holding(&[2]), &mut Scripted::new(faces))
    };
    for (typed, faces, total) in cases {
        assert_eq!(Recipe::read(typed).unwrap().roll(&mut Scripted::new(faces)), total, "{typed}");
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
        let error = Recipe::read(typed).and_then(|dice| dice.check_size()).unwrap_err().to_string();
        assert!(error.contains(cause) && (cause == "60 dice" || !error.contains("60")), "{typed}: {error}");
    }
    assert!(evaluate("a + d6").unwrap_err().contains("cannot be rolled here"));
    assert!(evaluate("ceil(a / 2)").unwrap_err().contains("divide_up(a, b)"));
    assert!(evaluate("a −").unwrap_err().contains("found nothing"));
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

/// Some text, and what it comes to by plain wide arithmetic.
fn any_expression() -> impl Strategy<Value = (String, i128)> {
    let leaf = prop_oneof![
        (0..3usize).prop_map(|index| (["a", "b", "zero"][index].to_owned(), i128::from(VALUES[index]))),
        prop_oneof![0..9i64, Just(i64::MAX)].prop_map(|n| (n.to_string(), n.into()))
    ];
    leaf.prop_recursive(6, 40, 3, |inner| {
        (0..13, inner.clone(), inner.clone(), inner).prop_map(|(form, (a, x), (b, y), (c, z))| {
            let floor = if y == 0 { 0 } else { (x * y.signum()).div_euclid(y.abs()) };
            let (text, value) = match form {
                0 => (format!("({a} + {b})"), x + y),
                1 => (format!("({a} - {b})"), x - y),
                2 => (format!("({a} * {b})"), x * y),
                3 => (format!("({a} / {b})"), floor),
                4 => (format!("({a} % {b})"), if y == 0 { 0 } else { x - floor * y }),
                5 => (format!("({a} <= {b})"), (x <= y).into()),
                6 => (format!("({a} != {b})"), (x != y).into()),
                7 => (format!("({a} or {b} and not {c})"), (x != 0 || (y != 0 && z == 0)).into()),
                8 => (format!("min({a}, {b}, {c})"), x.min(y).min(z)),
                9 => (format!("max({a}, {b})"), x.max(y)),
                10 => (format!("abs({a})"), x.abs()),
                11 => (format!("(-{a})"), -x),
                _ => (format!("if({a}, {b}, {c})"), if x != 0 { y } else { z }),
            };
            (text, value.clamp(i64::MIN.into(), i64::MAX.into()))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_bytecode_agrees_with_plain_arithmetic((text, value) in any_expression()) {
        prop_assume!(text.len() <= 2000);
        prop_assert_eq!(evaluate(&text).map(i128::from), Ok(value));
    }

    #[test]
    fn no_text_makes_the_parser_panic(text in "(a|b|if|min|not|and|[0-9(),*/%<>=!. é…-]|\\PC){0,30}") {
        prop_assert!(evaluate(&text).err().is_none_or(|error| error.contains("column")));
    }
}
