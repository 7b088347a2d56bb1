//! Tables as designers keep them: each gives the right figure, or is refused with its cause.

use crate::{Workspace, assert_says};

/// A game with the table `t`, whose metric `m` starts as `start` and is set to `value`.
fn game(table: &str, start: &str, value: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("t.csv", table)
        .write("t.game", format!("table t from \"t.csv\"\nmetric m = {start}\nplay: m = {value}\n"));
    workspace
}

#[track_caller]
fn gives(table: &str, value: &str, wanted: f64) {
    let workspace = game(table, "0.0", value);
    let exact = workspace.solved("t.game", "m");
    assert!((exact - wanted).abs() < 1e-9, "{value} is {exact}, not {wanted}, with\n{table}");
    workspace.plays_as_solved("t.game", "m");
}

#[track_caller]
fn refuses(table: &str, value: &str, says: &[&str]) {
    game(table, "0.0", value).refuses("solve t.game", says);
}

const COINS: &str = "Name,Qty,Gold\nCopper,7,1\nSilver,2,2\nCrown,1,10\n";
const LOOT: &str = "d100,Item\n1-50,Tonic\n51-90,Rope\n91-99,Lamp\n100,Crown\n";

#[test]
fn a_column_of_quantities_is_the_copies() {
    gives(COINS, "len(deck(t))", 10.0);
    gives(&COINS.replace("Qty", "Quantity"), "deck(t).draw().gold", 2.1);
    gives(COINS, "len(deck(t, copies = 1)) + t[1].qty + t[1].copies", 17.0);
    assert_eq!(game(COINS, "0", "len(deck(t))").solved("t.game --set rules.t.copper.qty=0", "m"), 3.0);
    refuses(&COINS.replace("Gold", "Quantity"), "len(deck(t))", &["`Qty` and `Quantity` could each be"]);
}

#[test]
fn a_column_that_may_be_the_copies_is_asked_about() {
    for (heading, name) in
        [("Count", "count"), ("Num", "num"), ("Number", "number"), ("Amount", "amount"), ("#", "num")]
    {
        let table = COINS.replace("Qty", heading);
        refuses(&table, "len(deck(t))", &[&format!("`deck(t, copies = {name})`"), "`deck(t, copies = 1)`"]);
        gives(&table, &format!("len(deck(t, copies = {name}))"), 10.0);
        gives(&table, &format!("len(deck(t)) + t[1].{name}"), 10.0);
    }
}

#[test]
fn some_of_a_tables_rows_are_dealt_only_as_the_rules_say() {
    refuses(COINS, "len(deck([it for it in t if it.gold < 5]))", &["has each row of `t` once", "copies = qty"]);
    gives(COINS, "len(deck([it for it in t if it.gold < 5], copies = qty))", 9.0);
    gives(COINS, "len(deck([it for it in deck(t) if it.gold < 5]))", 9.0);
}

#[test]
fn yes_and_no_are_true_and_false_in_any_spelling() {
    for (yes, no) in [
        ("Yes", "No"),
        ("y", "N"),
        ("x", ""),
        ("X", "-"),
        ("WAHR", "FALSCH"),
        ("VRAI", "FAUX"),
        ("ИСТИНА", "ЛОЖЬ"),
        ("TRUE", ""),
    ] {
        let table = format!("Name,Unique\nInn,{yes}\nFarm,{no}\nMine,{no}\n");
        let own_words = format!("count(r.unique == \"{yes}\" for r in t) + count(r.unique in [\"{yes}\"] for r in t)");
        gives(&table, &format!("100 * count(r.unique for r in t) + {own_words}"), 102.0);
    }
    gives("Name,Unique\nInn,x\nFarm,\n", "t[1].unique != none and t[2].unique == none", 1.0);
    let workspace = game("Name,Unique\nInn,x\nFarm,\n", "0", "count(r.unique for r in t)");
    assert_eq!(workspace.solved("t.game --set rules.t.farm.unique=x", "m"), 2.0);
}

#[test]
fn counting_what_always_holds_is_refused() {
    refuses("Name,Rarity\nInn,rare\nFarm,common\n", "count(r.rarity for r in t)", &["every word holds"]);
    refuses("Name,Unique\nInn,Yes\nFarm,No\nMine,Maybe\nHut,\n", "any(r.unique for r in t)", &["even \"No\" holds"]);
    refuses("Name,Tags\nInn,[warm]\nFarm,[]\n", "all(r.tags for r in t)", &["even an empty list holds"]);
    gives("Name,Perk\nInn,warm\nFarm,\n", "count(r.perk for r in t)", 1.0);
}

#[test]
fn a_column_headed_by_dice_is_rolled_on() {
    for heading in ["d100", "1d100", "d%", "D100", "Roll (d100)", "roll"] {
        let table = LOOT.replace("d100", heading);
        gives(&table, "pick(t).item == \"Tonic\"", 0.5);
        gives(&table, "t.at(d100).item == \"Rope\"", 0.4);
    }
    gives(LOOT, "pick(t, weight = 1).item == \"Tonic\"", 0.25);
    gives(LOOT, "pick([it for it in t if it.item != \"Tonic\"]).item == \"Rope\"", 0.8);
    gives("2d6,Outcome\n6-,miss\n7-9,weak\n10+,strong\n", "pick(t).outcome == \"strong\"", 6.0 / 36.0);
    gives("d66,Omen\n11-22,good\n23-66,bad\n", "pick(t).omen == \"good\"", 8.0 / 36.0);
}

#[test]
fn a_roll_that_cannot_be_made_is_refused() {
    refuses("roll,Outcome\n6-,miss\n7+,hit\n", "pick(t).outcome == \"hit\"", &["this range has no end", "`t.at(d20)`"]);
    refuses("d20,Outcome\n1-6,miss\n7-12,hit\n", "pick(t).outcome == \"hit\"", &["its dice can show 13"]);
    refuses(
        "d6,d8,Outcome\n1-3,1-2,miss\n4-6,3-8,hit\n",
        "pick(t).outcome == \"hit\"",
        &["`d6` and `d8` could each be"],
    );
    refuses(&LOOT.replace("1-50", "01-Aug"), "pick(t).item == \"Rope\"", &["row 2", "is a date"]);
    game(LOOT, "0", "pick(t).item == \"Rope\"").refuses("run t.game --set rules.t.4.d100=101", &["no row covers 100"]);
}

#[test]
fn a_weight_that_the_rules_read_is_asked_about() {
    let table = "Name,Weight\nAnvil,9\nFeather,1\n";
    refuses(table, "pick(t).weight", &["`pick(t, weight = weight)`", "`pick(t, weight = 1)`"]);
    gives(table, "pick(t, weight = weight).weight", 8.2);
    gives(table, "pick(t, weight = 1).weight", 5.0);
    gives(table, "pick(t).name == \"Anvil\"", 0.9);
    gives(
        "Name,Wood,Sea\nWolf,0.75,0\nEel,1/4,2\n",
        "(pick(t, weight = wood).name == \"Eel\") + (pick(t, weight = sea).name == \"Eel\")",
        1.25,
    );
}

#[test]
fn a_blank_or_a_dash_is_nothing_except_where_it_says_how_rows_come_up() {
    gives("Name,Points\nA,\nB,1\nC,2\n", "sum(r.points for r in t)", 3.0);
    gives("Level,Slots\n1,-\n2,–\n3,—\n4,2\n", "sum(r.slots for r in t)", 2.0);
    gives("Name,Harm\nA,-\nB,2d6\n", "sum(r.harm for r in t)", 7.0);
    refuses(&COINS.replace(",7,", ",,"), "len(deck(t))", &["row 2, column `qty`", "the cell is empty"]);
    refuses("Name,Weight\nA,-\nB,1\n", "pick(t).name == \"A\"", &["row 2, column `weight`", "only a dash"]);
    refuses(&LOOT.replace("1-50", ""), "pick(t).item == \"Rope\"", &["row 2, column `d100`", "the cell is empty"]);
}

#[test]
fn a_row_of_single_dashes_is_asked_about_and_a_border_is_skipped() {
    let says = ["has only dashes", "a border or a result of nothing"];
    refuses("Item,Gold\nGem,6\n-,-\nRope,3\n", "pick(t).gold", &says);
    gives("Item,Gold\n-,-\nGem,6\n---,---\nRope,3\n", "pick(t).gold", 4.5);
    let workspace = Workspace::new();
    let written = |middle| {
        let rows = format!("    +---+---+\n    Item | Gold\n    -|-\n    Gem | 6\n    {middle}\n    Rope | 3\n");
        workspace.write("t.game", format!("table t:\n{rows}metric m = 0\nplay: m = pick(t).gold\n"));
    };
    written("- | -");
    workspace.refuses("solve t.game", &says);
    written("--- | ---");
    assert!((workspace.solved("t.game", "m") - 4.5).abs() < 1e-9);
}

#[test]
fn fractions_are_read_as_they_are_saved() {
    let ratings = "Name,CR\nrat,1/8\nwolf,1/4\nogre,2\ntroll,5\nbear,1\n";
    gives(ratings, "count(r.cr == 0.25 for r in t) + 10 * count(r.cr == \"1/4\" for r in t)", 11.0);
    for table in [
        ratings,
        "Name,CR\na,0.125\nb,8.25\n",
        "Name;CR\na;0,125\nb;8,25\n",
        "Name,CR\na,⅛\nb,8 1/4\n",
        "Name;CR\na;1,125\nb;7,25\n",
    ] {
        gives(table, "sum(r.cr for r in t)", 8.375);
    }
    gives("Name,Stats\nBear,2/2\nElf,1/2\n", "count(r.stats == \"2/2\" for r in t)", 1.0);
    for table in ["Name;Cost\na;1.500\nb;20\n", "Name,Cost\na,\"1,500\"\nb,20\n", "Name,Cost\na,1.500\nb,20\n"] {
        refuses(table, "sum(r.cost for r in t)", &["row 2", "could be 1500 or 1.5"]);
    }
}

#[test]
fn other_headings_for_copies_are_asked_about_and_a_pick_that_ignores_them_is_warned_of() {
    for heading in ["# of Copies", "Qty in deck", "Card Count", "No. in deck", "Number of cards"] {
        refuses(&COINS.replace("Qty", heading), "deck(t).draw().gold", &["may be how many copies there are"]);
    }
    let said = |value| game(COINS, "0", value).ok("check t.game --trials 9 --no-plots").err;
    assert_says(&said("pick(t).gold"), &["`pick` takes every row alike", "`pick(t, weight = qty)`"]);
    assert!(!said("pick(t, weight = 1).gold").contains("warning"));
}

#[test]
fn a_fraction_that_is_rounded_or_lost_is_warned_of() {
    let said = |table, start, value| game(table, start, value).ok("check t.game --trials 9 --no-plots").err;
    assert_says(&said("Name,Cost\nA,1/2\nB,2/3\n", "0.0", "pick(t).cost"), &["`2/3` is played as 0.666666667"]);
    assert!(!said("Name,Cost\nA,1/2\nB,3/8\n", "0.0", "pick(t).cost").contains("warning"));
    for (start, value) in [("0", "1/2 * t[1].gold"), ("0.0", "3 * t[1].gold / 4 + 1"), ("0", "ceil(t[1].gold / 2)")] {
        assert_says(&said(COINS, start, value), &["`/` between whole numbers rounds down"]);
    }
}

#[test]
fn a_spreadsheets_exponents_are_read_and_its_units_are_pointed_at() {
    gives("Name;Rate\nA;2,5E-01\nB;1,5E+00\n", "sum(it.rate for it in t)", 1.75);
    gives("Code,Cost\n1E3,2\n2E1,3\n", "count(it.code == \"1E3\" for it in t)", 1.0);
    let dealt = game("Name,Qty\nA,1.0E+01\nB,2.0E+00\n", "0", "len(deck(t))").ok("check t.game --trials 9 --no-plots");
    assert_says(&dealt.out, &["a deck holds: 12 in all."]);
    refuses("Name,Cost\nA,$3\nB,$4\n", "t[1].cost * 2", &["the column `cost` of `t` holds words, such as `$3`"]);
}

#[test]
fn a_repeated_or_blank_heading_matters_only_if_it_is_read() {
    let repeated = "Type,Gold,Pct,Gems,Pct\nA,2d6,35,1d6,50\n";
    gives(repeated, "t[1].gold", 7.0);
    refuses(repeated, "t[1].pct", &["two columns of `t` are called `pct`"]);
    gives(",Gold\n0,2\n1,3\n", "sum(r.gold for r in t)", 5.0);
    gives(",Wood,Sea\nDay,wolf,eel\nNight,owl,ray\n", "len(t)", 2.0);
    gives("Name,,Gold\nA,a note,2\nB,another,3\n", "sum(r.gold for r in t)", 5.0);
}

#[test]
fn a_table_of_the_wrong_shape_is_refused_with_its_row() {
    refuses("Name,Cost,Points\nKeep,1,000,7\nHut,5,3\n", "sum(r.points for r in t)", &["row 2 is too long"]);
    for table in [
        "wolf,forest,50\nbear,forest,200\nrat,city,10\n",
        "wolf,forest\nbear,forest\nrat,city\n",
        "1-3,rain\n4-6,sun\n",
    ] {
        refuses(table, "len(t)", &["the first row of `t` looks like data"]);
    }
    refuses("wolf,50\nbear,200\n", "t[1].hp", &["the first row of `t` looks like data"]);
    refuses("Name,Gold\n\"Inn,2\nFarm,3\n", "len(t)", &["row 2 has a quote that is never closed"]);
    refuses(&format!("{COINS}Total,10,\n"), "len(deck(t))", &["row 5 looks like the total"]);
    refuses(&format!("{COINS},10,13\n"), "len(deck(t))", &["row 5 looks like the total"]);
    refuses(&format!("{COINS},,\nSecond draft,,\n"), "pick(t).gold", &["row 6", "looks like a note"]);
    gives(&format!("{COINS}{COINS}"), "len(deck(t))", 20.0);
}

#[test]
fn a_name_is_looked_up_only_if_it_means_one_row() {
    let farms = "Name,Cost\nFarm,2\nFarm,9\nInn,4\n";
    refuses(farms, "t[\"Farm\"].cost", &["rows 2 and 3 of `t` both have the name \"Farm\""]);
    refuses(farms, "t[pick([\"Inn\", \"Farm\"])].cost", &["two rows that differ have this name"]);
    gives(farms, "t[\"Inn\"].cost + [it for it in t if it.cost > 2][\"Farm\"].cost", 13.0);
    gives(&farms.replace('9', "2"), "t[\"Farm\"].cost", 2.0);
}

#[test]
fn check_and_explain_say_how_each_special_column_was_read() {
    let table = "Name,Qty,d6,Rare,CR,Gold\nA,7,1-2,yes,1/4,\nB,3,3-6,no,2,5\n";
    let workspace = game(table, "0.0", "deck(t).draw().gold + pick(t).rare + t[1].cr");
    for command in ["check t.game", "explain t.game"] {
        assert_says(
            &workspace.ok(command).out,
            &[
                "“Qty” is how many copies of each row a deck holds: 10 in all.",
                "“d6” holds results, and `pick` rolls 1d6 on them.",
                "“Rare” is read as true and false.",
                "“CR” is read as fractions.",
                "“Gold” is read as numbers, with a blank or a dash as 0.",
            ],
        );
    }
}
