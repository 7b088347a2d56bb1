//! Reading scenario files: layers, mistakes, limits, and files as people save them.

use crate::Workspace;

fn resolved(workspace: &Workspace, arguments: &str) -> serde_json::Value {
    workspace.json(&format!("run {arguments} --trials 1"))["scenario"].take()
}

#[test]
fn later_layers_win_tables_merge_and_lists_replace() {
    let workspace = Workspace::new();
    workspace.write("my games/bas é.toml", "extends = 'bananas/adventure'\n[party]\nplayers = 2\ntraits = [4, 4, 4]\n[rules]\npile_extra = 1\nlimit_extra = 1");
    workspace
        .write("my games/sub/top.toml", "extends = '../bas é.toml'\nparty.traits = [1, 2]\n[rules]\npile_extra = 2");
    let scenario = resolved(
        &workspace,
        "'my games/sub/top.toml' --set party.players=3 --set party.traits.2=5 --set party.traits.3=6",
    );
    assert_eq!(scenario["mode"], "adventure");
    assert_eq!((&scenario["party"]["players"], &scenario["party"]["traits"]), (&3.into(), &vec![1, 5, 6].into()));
    assert_eq!((&scenario["rules"]["pile_extra"], &scenario["rules"]["limit_extra"]), (&2.into(), &1.into()));
}

#[test]
fn a_mistake_is_shown_with_file_line_and_remedy() {
    let mistakes: [(&str, &[&str]); _] = [
        ("[rules]\npile_exta = 1", &["s.toml:3:1", "did you mean `rules.pile_extra`?"]),
        ("[rules]\nfinish = 'win_frist'", &["s.toml:3:10", "did you mean `win_first`?"]),
        ("[party]\nplayers = 13", &["s.toml:3:11", "from 1 to 12, not 13"]),
        ("[party]\ntraits = [3,\n 9]", &["s.toml:4:2", "`party.traits.2`"]),
        ("[rules.tables]\nstuff.1 = ['erase own bets item']", &["s.toml:3:", "did you mean `erase own best item`?"]),
        ("[rules.tables]\nstuff = [[], []]", &["s.toml:3:", "this one has 2"]),
        ("[rulez]", &["s.toml:2:", "unknown key `rulez`"]),
        ("[rules]\nmode = 'adventure'", &["s.toml:3:1", "above the first [heading]"]),
        ("[rules]\npile_extra = 1\npile_extra = 2", &["s.toml:4:1", "set twice"]),
        ("[rules]\npile_extra = 1\nPile-Extra = 2", &["s.toml:4:1", "set twice"]),
        ("[rules]\npile_extra = 1,5", &["s.toml:3:", "decimals"]),
        ("name = “Tomb”", &["s.toml:2:", "straight quotes"]),
        ("[rules]\npile_extra = nan", &["s.toml:3:", "whole number"]),
        ("[policy]\nmetric = 'win'", &["s.toml:3:1", "belongs under a [[expect]] heading"]),
        ("rules.tables.3.2 = []", &["s.toml:2:", "go by name", "rules.tables.damage"]),
        ("roll = 6-12", &["s.toml:2:", "in quotes"]),
        ("format = 2", &["format 2", "newer tabletune"]),
        ("extends = 's.toml'", &["cycle"]),
        ("extends = 'gone.toml'", &["s.toml:2:", "neither a file nor a built-in"]),
    ];
    for (lines, says) in mistakes {
        Workspace::new().write("s.toml", format!("game = 'bananas'\n{lines}\n")).refuses("run s.toml", says);
    }
    Workspace::new().write("s.toml", "").refuses("run s.toml", &["does not say which game"]);
    Workspace::new()
        .write("s.toml", b"game = 'bananas'\nname = 'R\xe4dda'")
        .refuses("run s.toml", &["s.toml:2:", "UTF-8"]);
}

#[test]
fn text_that_cannot_be_read_gets_its_cause_and_its_fix() {
    let units = || "game = 'bananas'\n".encode_utf16();
    let saved: [(Vec<u8>, &str); _] = [
        (units().flat_map(u16::to_le_bytes).collect(), "UTF-16 without its byte order mark"),
        (units().flat_map(u16::to_be_bytes).collect(), "UTF-16 without its byte order mark"),
        ([0xfeff].into_iter().chain(units()).flat_map(|unit| u32::from(unit).to_le_bytes()).collect(), "UTF-32"),
        ([0xfeff, 0xd800].into_iter().chain(units()).flat_map(u16::to_le_bytes).collect(), "damaged"),
    ];
    for (bytes, cause) in saved {
        Workspace::new().write("s.toml", &bytes).refuses("run s.toml", &[cause, "save the file as UTF-8"]);
        Workspace::new().write("r.json", &bytes).refuses("render r.json", &[cause, "save the file as UTF-8"]);
    }
}

#[test]
fn an_error_quotes_what_was_typed() {
    let ran = Workspace::new().write("s.toml", "game = dymaxion\nrules.site_rate=155% # often").run("run s.toml");
    crate::assert_says(&ran.err, &["not 155%", "s.toml:2:17", "rules.site_rate=155% # often"]);
    assert!(!ran.err.contains("1.55"), "{}", ran.err);
    Workspace::new()
        .refuses("tune bananas/challenge --vary policy.blue=1,2 --target win=50%..155%", &["cannot be 155%"]);
}

#[test]
fn files_past_a_limit_are_refused_by_it() {
    let workspace = Workspace::new();
    workspace
        .write("big.toml", format!("game = 'bananas'\n{}", "#".repeat(1 << 20)))
        .refuses("run big.toml", &["1 MiB"]);
    workspace.write("0.toml", "game = 'bananas'");
    for depth in 1..=17 {
        workspace.write(&format!("{depth}.toml"), format!("extends = '{}.toml'", depth - 1));
    }
    workspace.refuses("run 17.toml", &["limit of 16"]);
    workspace.refuses(&format!("run 0.toml --set {}a=1", "a.".repeat(32)), &["limit of 32"]);
    workspace.ok("run 16.toml --trials 1 --no-plots");
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let clean = "name = \"Rädda\"\ngame = \"bananas\"\nmode = \"adventure\"\n[party]\nplayers = 5\n[rules]\ntravel = \"1d4\"\nfinish = \"win_first\"\n";
    let notepad = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let saved: [Vec<u8>; _] = [
        notepad.clone().into(),
        notepad.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        notepad.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean
            .replace("[party]\nplayers = 5", "[ Party ]\n\" PLAYERS \" = \"5\"")
            .replace("game = \"b", "Game = \" B")
            .into(),
        clean.replace("= 5", "= 5.0").replace("\"1d4\"", "D4").replace("win_first", "Win-First ").into(),
    ];
    let workspace = Workspace::new();
    let expected = resolved(workspace.write("clean.toml", clean), "clean.toml");
    for bytes in saved {
        assert_eq!(
            resolved(workspace.write("saved.toml", &bytes), "saved.toml"),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn percentages_and_switches_may_be_written_as_they_are_said() {
    let workspace = Workspace::new();
    workspace.write(
        "s.toml",
        "game = 'dungeonauts'\n[rules]\ninjury_rate = 55%\nduty_percent = 40%\n[[policy.rule]]\nsmuggle = yes",
    );
    let scenario = resolved(&workspace, "s.toml");
    assert_eq!((&scenario["rules"]["injury_rate"], &scenario["rules"]["duty_percent"]), (&0.55.into(), &40.into()));
    assert_eq!(scenario["policy"]["rule"][0]["smuggle"], true);
}

#[test]
fn an_illegal_party_vehicle_or_table_is_refused_by_its_rule_and_line() {
    let row = |roll: &str| format!("[[rules.mishaps.safe]]\nroll = '{roll}'\neffects = ['delay']\n");
    let mistakes: [(String, &[&str]); _] = [
        ("party.roles = ['leader',\n'leader']".into(), &["s.toml:3:1", "exactly one leader"]),
        ("party.roles = ['paths']".into(), &["s.toml:2:", "exactly one leader"]),
        ("party.roles = ['leader', 'paths',\n'sites']".into(), &["s.toml:3:1", "no second seeker"]),
        ("party.vehicle = ['fast',\n'enduring']".into(), &["s.toml:3:1", "never both of a pair"]),
        ("party.later_vehicle = ['hot']".into(), &["s.toml:2:", "reliable and hot"]),
        (row("1-8") + &row("10-20"), &["s.toml:6:", "gap", "no row covers 9"]),
        (row("1-8") + &row("8-20"), &["s.toml:6:", "overlap", "exactly once"]),
        (row("1-20") + "[[rules.mishaps.safe]]\nweight = 2", &["s.toml:6:", "every row"]),
        (row("1-20").replace("delay", "driver suffers fatige"), &["s.toml:4:", "driver suffers fatigue"]),
        ("rules.levels.2.xp = 5".into(), &["s.toml:2:", "less than the level below"]),
    ];
    for (lines, says) in mistakes {
        Workspace::new().write("s.toml", format!("game = 'dymaxion'\n{lines}\n")).refuses("run s.toml", says);
    }
}

#[test]
fn an_unknown_ship_dock_or_tag_gets_the_nearest_name() {
    let mistakes = [
        ("party.ship = 'haulr'", "`hauler`"),
        ("party.dock = 'astroid'", "`asteroid`"),
        ("party.port = ['black markt']", "`black_market`"),
        ("rules.docks.station = ['-modrn']", "`modern`"),
        ("rules.tags.agil.customs = 2", "`rules.tags.agile`"),
        ("rules.tags.agile.custom = 2", "`customs`"),
    ];
    for (line, nearest) in mistakes {
        Workspace::new()
            .write("s.toml", format!("game = 'dungeonauts'\n{line}\n"))
            .refuses("run s.toml", &["s.toml:2:", &format!("did you mean {nearest}")]);
    }
}
