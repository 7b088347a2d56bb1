use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Expression, Registers, Scope};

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
fn reads_dice_as_people_write_them() {
    for (typed, meant) in
        [("1D6", "1d6"), ("d6", "1d6"), (" 2d4 + 1 ", "2d4+1"), ("3d6-2", "3d6-2"), ("-3", "-3"), ("2 d 6", "2d6")]
    {
        assert_eq!(super::notation(typed).unwrap().to_string(), meant);
    }
    for typed in ["", "d", "0d6", "1d0", "61d6", "1d1001", "1d6+", "1d6+-1", "1d6+1d4", "1d6 2", "1001", "six"] {
        assert_eq!(super::notation(typed), None, "{typed}");
    }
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
