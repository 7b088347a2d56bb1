//! Tests of the optimiser's passes, each on the printed form of a small game. `UPDATE_EXPECT=1 cargo test` rewrites
//! them.

use expect_test::{Expect, expect};

use super::bound;
use crate::codegen::{Parameters, printed_passes};
use crate::vm::observation::Plan;

/// The first function of this name, as it is after the first run of this pass. Parameters are loaded, and so stand for
/// unknown numbers.
fn after(pass: &str, function: &str, rules: &str) -> String {
    printed(pass, function, rules, Parameters::Loaded)
}

fn printed(pass: &str, function: &str, rules: &str, parameters: Parameters) -> String {
    let text = format!("param n = 3\nmetric x = 0\n{rules}\n");
    let all = printed_passes(bound(&text, "fixed").unit(&Plan::default(), parameters));
    let found = all.into_iter().find(|(its_pass, name, _)| its_pass == pass && name == function);
    found.unwrap_or_else(|| panic!("no `{function}` after {pass}")).2
}

#[track_caller]
fn check(found: String, expected: Expect) {
    expected.assert_eq(&found);
}

#[test]
fn translation_makes_registers_into_variables_and_globals_into_memory() {
    check(
        after("translation", "play", "play:\n    let a = n\n    x = a + 1"),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            set $0 v0
            v1 = get $0
            v2 = checked_add v1, 1
            store global(0) v2
            return 0
    "#]],
    );
}

#[test]
fn ssa_construction_gives_a_loop_a_parameter_only_for_what_changes_in_it() {
    let rules = "play:\n    let step = n\n    let total = 0\n    while total < 1000: total += step\n    x = total";
    check(
        after("SSA construction", "play", rules),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            jump b1(0)
        b1(v1):
            v2 = at_most 1000, v1
            if v2 then b3 else b2
        b2:
            v3 = checked_add v1, v0
            jump b1(v3)
        b3:
            store global(0) v1
            return 0
    "#]],
    );
}

#[test]
fn folding_reads_parameters_and_tables_and_drops_the_rule_that_is_off() {
    let rules = "table foes:\n    name | hp\n    Imp | 4\n    Ogre | 26\nplay:\n    let foe = foes[n - 1]\n    \
                 if n > 5: x = d6\n    x = foe.hp * n";
    check(
        printed("folding", "play", rules, Parameters::Folded),
        expect![[r#"
        b0:
            store global(0) 78
            return 0
    "#]],
    );
}

#[test]
fn inlining_copies_a_small_function_with_its_arguments() {
    check(
        after("inlining", "play", "def twice(a):\n    return a + a\nplay:\n    x = twice(n) - twice(4)"),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            v1 = checked_add v0, v0
            v2 = checked_subtract v1, 8
            store global(0) v2
            return 0
    "#]],
    );
}

#[test]
fn a_short_loop_is_peeled_and_a_longer_run_is_left_to_the_interpreter() {
    check(
        after("folding", "play", "play:\n    for i in 2..n: x += i"),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            v1 = less v0, 2
            if v1 then b4 else b1
        b1:
            v2 = load global(0)
            v3 = checked_add v2, 2
            store global(0) v3
            v4 = at_most v0, 2
            if v4 then b4 else b2
        b2:
            v5 = load global(0)
            v6 = checked_add v5, 3
            store global(0) v6
            v7 = at_most v0, 3
            if v7 then b4 else b3
        b3:
            bail_out_slow_path
        b4:
            return 0
    "#]],
    );
}

#[test]
fn load_elimination_forwards_a_store_past_one_to_another_global() {
    check(
        after("load elimination", "play", "metric y = 0\nplay:\n    x = n\n    y = 7\n    y = x - y"),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            store global(0) v0
            store global(1) 7
            v1 = checked_subtract v0, 7
            store global(1) v1
            return 0
    "#]],
    );
}

#[test]
fn dead_code_goes_but_a_sum_that_may_overflow_stays() {
    check(
        after("dead code", "play", "play:\n    let a = max(n, 2)\n    let b = n + 1\n    x = 1"),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            checked_add v0, 1
            store global(0) 1
            return 0
    "#]],
    );
}

#[test]
fn jump_threading_skips_the_test_of_a_result_that_is_known() {
    let rules = "play:\n    let is_big = false\n    if n > 9:\n        x = 1\n        is_big = true\n    if is_big:\n        x = 2\n        x *= 3";
    check(
        after("jump threading", "play", rules),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            v1 = at_most v0, 9
            if v1 then b2 else b1
        b1:
            store global(0) 1
            store global(0) 2
            store global(0) 6
            jump b2
        b2:
            return 0
    "#]],
    );
}

#[test]
fn scalar_replacement_leaves_nothing_of_a_record_that_does_not_escape() {
    let rules = "record Roll:\n    low = 0\n    high = 9\nplay:\n    let roll = Roll(low = n)\n    \
                 if n > 1:\n        roll.high = n\n        x = 1\n    x = max(roll.low, roll.high)";
    check(
        after("scalar replacement", "play", rules),
        expect![[r#"
        b0:
            v0 = load parameter(0)
            v1 = at_most v0, 1
            if v1 then b2(9) else b1
        b1:
            store global(0) 1
            jump b2(v0)
        b2(v2):
            v3 = max v0, v2
            store global(0) v3
            return 0
    "#]],
    );
}

#[test]
fn range_analysis_removes_the_checks_that_cannot_fail() {
    let rules = "play:\n    let small = max(0, min(n, 9))\n    while x < n * n * n: x += small / 2 + 1";
    check(
        after("expansion", "trial", rules),
        expect![[r#"
        b0:
            store global(0) 0
            v0 = load parameter(0)
            v1 = min v0, 9
            jump b1
        b1:
            v2 = multiply v0, v0
            v3 = multiply_high v2, v0
            v4 = multiply v2, v0
            v5 = shift_right_signed v4, 63
            v6 = equal v3, v5
            guard v6
            v7 = load global(0)
            v8 = at_most v4, v7
            if v8 then b3 else b2
        b2:
            v9 = shift_right v1, 1
            v10 = add v9, 1
            v11 = add v7, v10
            store global(0) v11
            jump b1
        b3:
            return 0
    "#]],
    );
}

#[test]
fn capacity_analysis_knows_a_length_and_a_short_list_is_packed_in_a_word() {
    let rules = "let ranks = [1, max(1, min(n, 6))]\nplay:\n    x = 10 * len(ranks) + count(it >= 4 for it in ranks)";
    check(
        after("if-conversion", "trial", rules),
        expect![[r#"
        b0:
            v0 = load fuel
            v1 = add v0, -29
            store fuel v1
            v2 = at_most 0, v1
            guard v2
            store global(0) 0
            store header(0) 0
            store header(0) 0x1000000000000001
            v3 = load parameter(0)
            v4 = min v3, 6
            v5 = max v4, 1
            v6 = shift_left v5, 4
            v7 = add v6, 0x2000000000000001
            store header(0) v7
            store global(1) 0x143a908
            v8 = add v6, 0x2444444444444445
            v9 = and v8, 0x888888888888888
            v10 = count_ones v9
            v11 = add v10, 20
            store global(0) v11
            return 0
    "#]],
    );
}

#[test]
fn a_layout_that_is_guessed_is_guarded() {
    check(
        after(
            "if-conversion",
            "trial",
            "let bag = []\nplay:\n    while x < n:\n        bag.add(x)\n        x = len(bag)",
        ),
        expect![[r#"
            b0:
                v0 = load fuel
                v1 = add v0, -20
                v2 = at_most 0, v1
                guard v2
                store global(0) 0
                store header(0) 0
                store global(1) 0x143a910
                jump b1(v1)
            b1(v3):
                v4 = add v3, -37
                v5 = at_most 0, v4
                guard v5
                v6 = load parameter(0)
                v7 = load global(0)
                v8 = at_most v6, v7
                if v8 then b3 else b2
            b2:
                v9 = load header(0)
                v10 = shift_right v9, 60
                v11 = add v10, 1
                v12 = at_most v11, 5
                guard_length v12
                v13 = add v7, 1
                v14 = multiply v10, 12
                v15 = shift_left v13, v14
                v16 = add v15, 0x1000000000000000
                v17 = add v9, v16
                store header(0) v17
                v18 = shift_right v17, 60
                store global(0) v18
                jump b1(v4)
            b3:
                store fuel v4
                return 0
        "#]],
    );
}

#[test]
fn type_inference_keeps_two_kinds_of_list_apart_though_one_function_serves_both() {
    let rules = "let small = [1]\nlet large = [n * 10000000]\ndef first(list):\n    return list[1]\nplay:\n    x = first(small) + first(large)";
    check(
        after("expansion", "trial", rules),
        expect![[r#"
        b0:
            store global(0) 0
            v0 = allocate 8
            store header(0)[v0] 0
            store header(0)[v0] 0x1000000000000001
            store global(1) v0
            v1 = allocate 32
            store header(2)[v1] 0
            v2 = load parameter(0)
            v3 = multiply v2, 0x989680
            v4 = add v3, 0x80000000
            v5 = at_most_unsigned v4, 0xffffffff
            guard_item v5
            store items(2)+0:i32[v1] v3
            store header(2)[v1] 1
            store global(2) v1
            v6 = add v3, 1
            store global(0) v6
            return 0
    "#]],
    );
}

#[test]
fn allocation_fixes_the_place_of_what_is_made_once_and_bumps_for_the_rest() {
    let rules =
        "record Foe:\n    hp = 7\nlet foe = Foe()\nplay:\n    while x < n:\n        x += foe.hp\n        foe = Foe()";
    check(
        after("allocation", "trial", rules),
        expect![[r#"
        b0:
            store global(0) 0
            store field(0.0) 7
            store global(1) 0x143a908
            jump b1
        b1:
            v0 = load parameter(0)
            v1 = load global(0)
            v2 = at_most v0, v1
            if v2 then b3 else b2
        b2:
            v3 = add v1, 7
            store global(0) v3
            v4 = load next_object
            v5 = add v4, 0x100000008
            store next_object v5
            v6 = and v4, 0xffffffff
            store field(0.0)[v6] 7
            store global(1) v6
            jump b1
        b3:
            return 0
    "#]],
    );
}

#[test]
fn a_loop_pays_its_fuel_at_its_header() {
    check(
        after("fuel", "trial", "play:\n    while x < n: x += 1"),
        expect![[r#"
        b0:
            v0 = load fuel
            v1 = add v0, -19
            store fuel v1
            v2 = at_most 0, v1
            guard v2
            store global(0) 0
            jump b1
        b1:
            v3 = load fuel
            v4 = add v3, -36
            store fuel v4
            v5 = at_most 0, v4
            guard v5
            v6 = load parameter(0)
            v7 = load global(0)
            v8 = at_most v6, v7
            if v8 then b3 else b2
        b2:
            v9 = add v7, 1
            store global(0) v9
            jump b1
        b3:
            return 0
    "#]],
    );
}

#[test]
fn register_promotion_keeps_the_fuel_out_of_memory_in_a_loop() {
    check(
        after("register promotion", "trial", "play:\n    while x < n: x += 1"),
        expect![[r#"
        b0:
            v0 = load fuel
            v1 = add v0, -19
            v2 = at_most 0, v1
            guard v2
            store global(0) 0
            jump b1(v1)
        b1(v3):
            v4 = add v3, -36
            v5 = at_most 0, v4
            guard v5
            v6 = load parameter(0)
            v7 = load global(0)
            v8 = at_most v6, v7
            if v8 then b3 else b2
        b2:
            v9 = add v7, 1
            store global(0) v9
            jump b1(v4)
        b3:
            store fuel v4
            return 0
    "#]],
    );
}

#[test]
fn if_conversion_removes_a_branch_that_the_dice_decide_and_keeps_one_that_they_do_not() {
    let rules = "metric y = 0\nplay:\n    if d2 == 1:\n        x = 3\n        y = 4\n    if n > 5:\n        x = 5\n        y = 6";
    let printed = after("if-conversion", "trial", rules);
    let after_the_roll = printed.lines().skip_while(|line| !line.contains("multiply_high"));
    check(
        after_the_roll.map(|line| format!("{line}\n")).collect(),
        expect![[r#"
            v14 = multiply_high_unsigned v13, 2
            v15 = load global(0)
            v16 = select v14, v15, 3
            store global(0) v16
            v17 = load global(1)
            v18 = select v14, v17, 4
            store global(1) v18
            v19 = load parameter(0)
            v20 = at_most v19, 5
            if v20 then b2 else b1
        b1:
            store global(0) 5
            store global(1) 6
            jump b2
        b2:
            return 0
    "#]],
    );
}
