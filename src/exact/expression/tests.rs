use super::*;
use crate::dice::{Dice, Seed};
use crate::vm::odds::Budget;

fn odds(text: &str) -> Distribution {
    of(&Place::new("expression", text)).unwrap_or_else(|error| panic!("{error}")).distribution
}

fn refusal(text: &str) -> String {
    of(&Place::new("expression", text)).err().unwrap_or_else(|| panic!("{text} was answered")).message().to_owned()
}

fn mean(text: &str) -> f64 {
    odds(text).outcomes.iter().map(|&(value, chance)| value as f64 * chance).sum()
}

#[test]
fn each_word_gets_its_own_chance_whatever_its_capitals() {
    let Odds { distribution, words, .. } = of(&Place::new("expression", r#"if(d4 > 3, "axe", "Bow")"#)).unwrap();
    let chances: Vec<_> = words.iter().map(String::as_str).zip(distribution.outcomes.iter().map(|it| it.1)).collect();
    assert_eq!(chances, [("axe", 0.25), ("Bow", 0.75)]);
}

#[test]
fn known_answers_are_met() {
    let known = [
        ("4d6kh3", 12.244598765),
        ("10d10kh3", 25.962091710),
        ("100d6", 350.0),
        ("2d20kh1", 13.825),
        ("d6!", 4.2),
        ("100d6!", 420.0),
        ("(d6)d6", 12.25),
        ("hits(30d10, 8)", 9.0),
        ("sum(d6 for turn in 1..40)", 140.0),
        ("count(f == 6 for f in pool(4d6)) >= 2", 171.0 / 1296.0),
        ("count(f == 6 for f in pool(4d6)) == 1", 500.0 / 1296.0),
        ("max(pool(4d6)) in 4..5", 544.0 / 1296.0),
        ("6 in pool(20d6)", 1.0 - (5.0f64 / 6.0).powi(20)),
        ("20d10kh5 + 20d10kl5", 55.0),
        ("1000d6kh3", 18.0),
        ("100d6 + deck([1, 2, 6]).draw()", 353.0),
    ];
    for (text, answer) in known {
        assert!((mean(text) - answer).abs() < 1e-9, "{text}: {}", mean(text));
    }
}

#[test]
fn what_is_too_rare_for_a_float_is_still_possible() {
    assert_eq!(odds("500d6 == 500").outcomes.len(), 2);
    assert_eq!(refusal("1 / (500d6 - 500)"), "1 / 0 divides by zero");
}

#[test]
fn a_cut_tail_is_remembered_on_its_own_side() {
    let sides = |text| (odds(text).gaps.below, odds(text).gaps.above);
    assert_eq!(["3d6", "d6! > 3", "d{0, -1}!", "hits(3d6!, 4)"].map(sides), [(false, false); 4]);
    assert_eq!(["2 * d6! + 1", "max(d8!, d6!)", "d6! > 900", "hits(3d6!, 900)"].map(sides), [(false, true); 4]);
    assert_eq!(["10 - d6!", "d6! < 900"].map(sides), [(true, false); 2]);
}

#[test]
fn a_fault_counts_only_where_it_can_be_reached() {
    assert_eq!(refusal("(d4 - 2)d6"), "-1 dice cannot be rolled");
    assert!(refusal("max(pool((d4 - 1)d6))").contains("empty"));
    for text in ["sum(if(x > 0, 6 / x, 0) for x in [d4 - 1])", "any(6 / x for x in [1, 0])", "true or 1 / 0 > 1"] {
        odds(text);
    }
}

#[test]
fn what_is_too_large_is_refused() {
    for text in ["d10000 * d10000", "d10000 * 10000 + d10000", "sum(len(pool(9d6)) for x in 1..9000000)"] {
        assert_eq!(refusal(text), "this is too large to work out exactly", "{text}");
    }
}

/// Writes an expression by filling each capital of a form with another form of that kind.
fn written(form: &str, depth: u32, dice: &mut impl Dice) -> String {
    let simple = ["0", "1", "2", "-1", "d2", "d3", "d3 - 1", "dF"];
    #[rustfmt::skip]
    let numbers = [
        "R", "R", "N + N", "N - N", "N * N", "N / N", "N % N", "-N", "abs(N)", "min(N, N)", "max(N, N, S)",
        "divide_up(N, N)", "if(T, N, N)", "hits(R, S)", "sum(L)", "len(L)", "count(L)", "max(L)", "min(L)", "L[S]",
        "pick([N, N])", "T + 1",
    ];
    #[rustfmt::skip]
    let tests = [
        "N < N", "N <= N", "N == N", "N != N", "N > N", "N >= N", "not T", "T and T", "T or T", "chance(30%)",
        "chance(S, S)", "N in L", "N in S..S", "any(L)", "all(L)", "if(T, \"a\", \"b\") == \"b\"",
    ];
    #[rustfmt::skip]
    let lists = [
        "pool(R)", "pool(R)", "highest(L, S)", "lowest(L, S)", "sorted(L)", "reversed(L)", "[N, S]", "(S..S)",
        "(L + L)", "[V > S for V in L]", "[V * V for V in L if V != S]", "[6 / V for V in L]", "[V % 2 for V in L]",
    ];
    #[rustfmt::skip]
    let rolls = [
        "3d3", "4d3kh2", "4d3kl(S)", "3d4dh1", "4d2dl(S)", "(S)d3", "2d(S + 1)", "(S + 1)d3kh2", "3d{0, 0, 5}kh2",
        "3dFkl2", "d4!", "2d{1, 1, 1, 2}!kl1",
    ];
    let fill = |letter: char| {
        let (forms, deeper): (&[&str], _) = match letter {
            'V' => return format!("item{depth}"),
            'S' => (&simple, 0),
            'N' if depth == 0 => (&simple, 0),
            'T' if depth == 0 => (&["chance(1, 3)", "d3 > 1"], 0),
            'L' if depth == 0 => (&lists[..1], 0),
            'N' => (&numbers, depth - 1),
            'T' => (&tests, depth - 1),
            'L' => (&lists, depth - 1),
            'R' => (&rolls, 0),
            _ => return letter.to_string(),
        };
        let part = written(forms[dice.pick(forms.len())], deeper, dice);
        if "SNT".contains(letter) { format!("({part})") } else { part }
    };
    form.chars().map(fill).collect()
}

#[test]
fn composing_agrees_with_playing_every_roll() {
    let (mut answers, mut faults) = (0, 0);
    for case in 0..1500 {
        let text =
            written(["N", "T"][case as usize % 2], 2 + case as u32 % 3 / 2, &mut Seed::new(1).trial(case).scene(0));
        let Ok(program) = check::expression(&Place::new("expression", &text)) else { continue };
        let (mut enumerator, whole) = Enumerator::new(program).unwrap();
        let played = enumerator.enumerate(&whole, &mut Budget(100_000));
        if matches!(played, Err(OddsError::TooLarge)) {
            continue;
        }
        match (played, Composer { budget: Budget(2_000_000), ..Composer::new(enumerator) }.odds(&whole)) {
            // Playing may meet a fault in its first rolls, however many there are.
            (Err(OddsError::Fault(_)), Err(OddsError::TooLarge)) => {}
            (Err(OddsError::Fault(_)), Err(OddsError::Fault(_))) => faults += 1,
            (Ok(played), Ok(composed)) => {
                answers += 1;
                for (one, other) in [(&played, &composed), (&composed, &played)] {
                    for &(value, chance) in &one.outcomes {
                        let found = other.outcomes.iter().find(|it| it.0 == value).map(|it| it.1);
                        assert!((chance - found.unwrap_or(0.0)).abs() < 1e-12, "{text} at {value}");
                        assert!(found.is_some() || other.gaps.any(), "{text} lacks {value}");
                        assert!(value >= other.lowest() || other.gaps.below, "{text} goes down to {value}");
                        assert!(value <= other.highest() || other.gaps.above, "{text} goes up to {value}");
                    }
                }
            }
            _ => panic!("only one way answers {text}"),
        }
    }
    assert!(answers > 700 && faults > 100, "{answers} answers and {faults} faults");
}
