//! `playtests`: real sessions against the model.

use crate::{Workspace, assert_says};

const DELVE: &str = r#"
param party.players = 3 in 1..6
param depth = 30 in 1..99
ending win "Reached the vault"
ending loss "Turned back"
metric gold = 0
metric haul = 0.0
play:
    maximise win
    for room in 1..players + 5:
        choose bold default true
        gold += if(bold, d8, d2)
    haul = gold * 0.5
    if gold >= depth: end win
    end loss
"#;

/// Plays sessions with the model itself, and sets them against the unchanged scenario.
fn against_the_model(workspace: &Workspace, sessions: &str) -> String {
    workspace.write("t.game", DELVE).ok(&format!("run t.game {sessions} --seed 9 --raw --no-plots --out raw"));
    workspace.ok("playtests t.game raw/trials.csv --trials 20k --no-plots --out o").out
}

#[test]
fn sessions_from_the_model_are_unusual_about_one_time_in_twenty() {
    let workspace = Workspace::new();
    let said = against_the_model(&workspace, "--trials 2000");
    let rows = workspace.rows("o/playtests.csv");
    let share = rows.iter().filter(|row| row["unusual"] == "true").count() as f64 / rows.len() as f64;
    assert!(rows.len() == 4 * 2000 && (0.03..0.065).contains(&share), "{share}");
    assert_says(
        &said,
        &[
            "2,000 sessions show no disagreement with the model",
            "most resemble the fixed agent. In these metrics, it hardly differs from the steady agent.",
            "has the name: `case` and `trial`.",
        ],
    );
}

#[test]
fn sessions_from_a_harder_game_and_careless_players_are_noticed() {
    let workspace = Workspace::new();
    let harder = against_the_model(&workspace, "--trials 30 --set rules.depth=42");
    assert_says(&harder, &["The sessions disagree with the model", "`win` is lower", "resemble none of the agents"]);
    assert!(!harder.contains("`gold` is"), "{harder}");
    assert_says(
        &against_the_model(&workspace, "--trials 30 --set policy.name=novice"),
        &["most resemble the novice agent."],
    );
    assert_says(&against_the_model(&workspace, "--trials 3"), &["too few sessions to tell"]);
}

#[test]
fn a_value_beyond_any_of_the_models_is_pointed_out() {
    let workspace = Workspace::new();
    workspace
        .write("t.game", "metric gold = 0 \"Gold found\"\nplay:\n    gold = d6\n")
        .write("s.csv", "Gold found\n6\n7\n1\n");
    let said = workspace.ok("playtests t.game s.csv --trials 1000 --no-plots").out;
    assert_says(&said, &["The model never went as far as `gold` in row 3."]);
}

#[test]
fn the_sheet_reads_the_same_however_it_was_saved() {
    let workspace = Workspace::new();
    workspace.write("t.game", DELVE);
    let read = |sheet: &[u8]| {
        workspace.write("s.csv", sheet).ok("playtests t.game s.csv --trials 2000 --no-plots --out o");
        Vec::from_iter(
            workspace
                .rows("o/playtests.csv")
                .into_iter()
                .map(|row| ["session", "metric", "value", "percentile"].map(|it| row[it].clone())),
        )
    };
    let plain = "players,win,gold,haul\n3,1,41,20.5\n1,0,22,11\n,1,,17.5\n";
    let clean = read(plain.as_bytes());
    assert_eq!(clean.len(), 8);
    let utf16 =
        Vec::from_iter(format!("\u{feff}{}", plain.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [
        "\u{feff}sep=;\r\nPlayers;Win;Gold;Haul\r\n3;WAHR;41;20,5\r\n1;FALSCH;22;11\r\n;WAHR;;17,5\r\n;;;\r\n".as_bytes(),
        b"Our playtests,,,,,\n\nDate,party.players,WIN,Gold ,Haul,Notes\n1 May,3.0,won,41.00,\"20,5\",\"fun, but\nlong\"\n8 May,1,Lost,22,11,\n9 May,-,W,?,17.5",
        b"players,win,gold,haul\r3,x,41,20.5\r1,,22,11\r,x,,17.5\r",
        &utf16,
    ] {
        assert_eq!(read(saved), clean, "{}", String::from_utf8_lossy(saved));
    }
    // With one player, 22 gold is not far under the middle. With three it would be among the lowest twentieth.
    assert!(clean.iter().any(|it| it[..3] == ["2", "gold", "22"] && it[3].parse::<f64>().unwrap() > 15.0), "{clean:?}");
    assert_eq!(
        read(b"Result\nReached the vault\nloss\n")[..2].iter().map(|it| it[1..3].join("=")).collect::<Vec<_>>(),
        ["win=1", "loss=0"]
    );
}

#[test]
fn a_sheet_that_cannot_be_used_is_refused_at_its_cell() {
    let workspace = Workspace::new();
    workspace.write("t.game", DELVE);
    for (sheet, says) in [
        ("date,players\n1 May,3\n", &["no column of s.csv is named after a metric", "`win`, `loss`, `gold`"][..]),
        ("", &["no column of s.csv"]),
        ("win,gold\n", &["has no sessions"]),
        ("win,gold\nmaybe,3\n", &["row 2, column `win`: `maybe` is neither yes nor no"]),
        ("win,gold\n1,lots\n", &["row 2, column `gold`: `lots` is not a number"]),
        ("win,gold\n1,\"1,500\"\n", &["a mark for thousands"]),
        ("gold,Gold\n1,2\n", &["says the same as an earlier one"]),
        ("day,gold\nMon,30\nTue,40\nAverage,35\n", &["row 4", "looks like a summary"]),
        ("gold\n30\n40\n20\n35\n125\n", &["row 6 looks like the total"]),
        ("players,gold\n9,30\n", &["s.csv:2", "from 1 to 6"]),
    ] {
        workspace.write("s.csv", sheet).refuses("playtests t.game s.csv", says);
    }
    workspace.refuses("playtests t.game none.csv", &["there is no file called none.csv"]);
}
