//! Each way in which a designer could lose work in the page, tried in the browser.

use super::browser::{DOWN, END, ENTER, RIGHT, SAVE, SELECT_ALL, Screen, TO_THE_END, TO_THE_START, UNDO};
use super::{COIN, NEED, PLAYERS, Served, TOMB, evening, read_soon, visit};
use crate::assert_says;

const FOES: &str = "table foes:\n    name | hp\n    Rat  | 1\n    Orc  | 2\n    Imp  | 3\n\
    metric total = 0\nplay:\n    total = sum(foe.hp for foe in foes)\n";
const SHOP: &str =
    "table wares from \"wares.csv\"\nmetric total = 0\nplay:\n    total = sum(it.price for it in wares)\n";

#[test]
fn typing_in_one_tab_and_a_slider_in_another_are_both_kept() {
    evening("coin.game", COIN, |_, page, served| {
        let (first, second) = (page.tab(), page.open_a_tab(&served.address));
        page.figure();
        page.switch_to(&first);
        page.edit(&format!("{TO_THE_END}# Mine."));
        page.switch_to(&second);
        page.press("[id='slide-rules.need']", RIGHT);
        page.switch_to(&first);
        page.reload();
        page.has_rules(&format!("{COIN}# Mine."));
        page.sees_only(NEED, "5");
    });
}

#[test]
fn typing_while_the_server_is_stopped_reaches_the_next_and_the_old_tab_goes_on() {
    evening("coin.game", COIN, |workspace, page, served| {
        let old = page.tab();
        page.edit("");
        drop(served);
        page.keys(&format!("{TO_THE_END}# Mine."));
        page.sees("#gone", "The server has stopped. What you change is kept in this browser.");

        let served = Served::at(workspace, "");
        page.open_a_tab(&served.address);
        page.edit("");
        page.has_rules(&format!("{COIN}# Mine."));
        page.switch_to(&old);
        page.sees_only("#gone", "");
        page.edit(&format!(" Still.{SAVE}"));
        read_soon(workspace, "coin.game", "# Mine. Still.");
    });
}

#[test]
fn typing_outlasts_its_tab_and_can_be_taken_to_a_server_on_another_port() {
    evening("coin.game", COIN, |workspace, page, served| {
        page.edit("");
        drop(served);
        page.keys(&format!("{TO_THE_END}# Mine."));
        page.sees("#gone", "stopped");
        let served = Served::at(workspace, "");
        page.go(&served.address);
        page.edit("");
        page.has_rules(&format!("{COIN}# Mine."));

        let other = Served::at(workspace, "");
        drop(served);
        page.edit(&format!("{TO_THE_END} More."));
        page.click("#elsewhere summary");
        page.fill("#new-address", &format!("{}{ENTER}", other.address));
        read_soon(workspace, ".tabletune-page.json", "# Mine. More.");
    });
}

#[test]
fn undo_goes_back_past_a_save_of_the_rules_even_after_a_reload() {
    evening("coin.game", COIN, |workspace, page, _served| {
        for reloads in [false, true] {
            page.edit(&format!("{SELECT_ALL}x{SAVE}"));
            page.sees_only("#file-state", "Saved");
            assert_eq!(workspace.read("coin.game"), "x");
            if reloads {
                page.reload();
            }
            page.edit(UNDO);
            page.has_rules(COIN);
            page.keys(SAVE);
            page.sees_only("#file-state", "Saved");
            assert_eq!(workspace.read("coin.game"), COIN);
        }
    });
}

#[test]
fn undo_goes_back_past_a_save_of_the_settings() {
    evening("tomb.toml", TOMB, |workspace, page, _served| {
        page.fill(PLAYERS, "3");
        page.click("#keep");
        page.click("#save-scenario button");
        page.sees("#keep-status", "Saved tomb.toml");
        assert_says(&workspace.read("tomb.toml"), &["players = 3"]);
        page.click("#keeping .head button");
        page.keys(UNDO);
        page.sees_only(PLAYERS, "4");
    });
}

#[test]
fn going_back_to_a_pin_does_not_overwrite_an_outside_edit() {
    evening("coin.game", COIN, |workspace, page, _served| {
        let edited = COIN.replace("need = 4", "need = 1");
        page.pin();
        workspace.write("coin.game", &edited);
        page.sees("#headline strong", "100%");
        page.click("[aria-label='Go back to Pin 1']");
        page.sees("#clash", "coin.game has also changed on the disk");
        page.click("#keep");
        page.click("#save-scenario button");
        page.sees("#keep-status", "Nothing was saved");
        assert_eq!(workspace.read("coin.game"), edited);
    });
}

#[test]
fn going_back_to_a_pin_keeps_the_rules_that_it_replaces_and_the_pages_own_save_is_no_clash() {
    evening("coin.game", COIN, |workspace, page, _served| {
        page.pin();
        page.edit(&format!("{TO_THE_END}# Saved.{SAVE}"));
        page.sees("#notice", "Saved coin.game");
        page.keys(" Typed.");
        page.click("[aria-label='Go back to Pin 1']");
        page.has_rules(COIN);
        page.delivers();
        page.reload();
        page.click("[aria-label='Go back to Pin 2']");
        page.has_rules(&format!("{COIN}# Saved. Typed."));
        page.click("[aria-label='Go back to Pin 1']");
        page.click("#save-file");
        page.sees_only("#file-state", "Saved");
        assert_eq!(workspace.read("coin.game"), COIN);
    });
}

#[test]
fn a_file_in_an_older_encoding_is_never_overwritten() {
    let bytes = [b"# Caf\xe9\n", COIN.as_bytes()].concat();
    visit(Screen::Desktop, &[("coin.game", &bytes)], |workspace, page, _served| {
        page.click("#tabs [data-tab=rules]");
        page.sees("#unreadable", "save the file as UTF-8");
        page.click("#editor");
        page.keys(&format!("x{SAVE}"));
        page.click("#save-file");
        page.delivers();
        assert_eq!(std::fs::read(workspace.path("coin.game")).unwrap(), bytes);
    });
}

#[test]
fn a_cell_that_was_typed_in_is_kept_when_a_row_is_added_or_removed() {
    evening("foes.game", FOES, |_, page, _served| {
        page.fill("#search", "foes");
        page.click("[aria-label='rules.foes'] summary");
        page.fill("[id='set-rules.foes.2.hp']", "20");
        page.click("[aria-label='Remove row 1 of rules.foes']");
        page.sees("#headline strong", "23");
        page.fill("[id='set-rules.foes.1.hp']", "50");
        page.click("[id='add-rules.foes']");
        page.sees("#headline strong", "56");

        page.paste("[id='set-rules.foes.3.name']", "Bat\t100\r\nElf\tmany\r\n");
        page.sees("[aria-label='rules.foes'] tr:nth-child(9) .problem", "many");
        page.fill("[id='set-rules.foes.4.hp']", "1000");
        page.sees("#headline strong", "153");
    });
}

#[test]
fn a_changed_cell_stays_with_its_row_when_the_rules_gain_another_and_when_it_is_renamed() {
    evening("foes.game", &format!("{FOES}    track health = foes[\"Imp\"].hp by \"imp\"\n"), |_, page, _served| {
        page.fill("#search", "foes");
        page.click("[aria-label='rules.foes'] summary");
        page.fill("[id='set-rules.foes.2.hp']", "20");
        page.sees("#headline strong", "24");
        page.click("#tabs [data-tab=rules]");
        page.edit(&format!("{TO_THE_START}{DOWN}{END}{ENTER}Bat | 100"));
        page.sees("#headline strong", "124");

        page.click("#tabs [data-tab=settings]");
        page.fill("[id='set-rules.foes.3.name']", "Ogre");
        page.fill("[id='set-rules.foes.1.hp']", "200");
        page.sees("#headline strong", "224");
        page.click("[data-metric='health.imp']");
        page.sees("#headline .name", "health.imp");
    });
}

#[test]
fn undo_in_a_cell_or_with_another_file_in_view_undoes_what_is_in_view() {
    let files: [(_, &[u8]); 2] = [("shop.game", SHOP.as_bytes()), ("wares.csv", b"name,price\nLamp,2\nRope,3\n")];
    visit(Screen::Desktop, &files, |_, page, _served| {
        page.edit(&format!("{TO_THE_START}# Mine.{ENTER}"));
        page.click("#file-name [value='wares.csv']");
        page.fill("[aria-label=B2]", "7");
        page.keys(&UNDO.repeat(3));
        page.sees_only("[aria-label=B2]", "2");

        page.click("#tabs [data-tab=settings]");
        page.fill("#search", "wares");
        page.click("[aria-label='rules.wares'] summary");
        page.fill("[id='set-rules.wares.1.price']", "8");
        page.fill("[id='set-rules.wares.2.price']", "9");
        page.keys(UNDO);
        page.sees_only("[id='set-rules.wares.2.price']", "3");
        page.sees("#headline strong", "11");
        page.click("#tabs [data-tab=rules]");
        page.click("#file-name [value='shop.game']");
        page.has_rules(&format!("# Mine.\n{SHOP}"));
    });
}

#[test]
fn saving_a_copy_of_a_game_writes_every_file_of_it() {
    evening("coin.game", COIN, |workspace, page, _served| {
        page.click("#games");
        page.click("#template [value='copy library/flood']");
        page.click("#new-game button");
        page.edit(SAVE);
        page.sees("#notice", "Saved my.game and flood.csv.");
        workspace.ok("run my.game --trials 10 --no-plots");
    });
}

#[test]
fn a_copy_of_my_edits_has_the_same_settings_and_pins() {
    evening("coin.game", COIN, |workspace, page, _served| {
        page.pin();
        page.fill(NEED, "2");
        page.edit(&format!("{TO_THE_END}# Mine."));
        workspace.write("coin.game", format!("{COIN}# Theirs."));
        page.click("#save-copy");
        page.press("#other-name", ENTER);
        page.sees("#title", "coin-mine.game");
        page.sees("#headline", "from “Pin 1”: higher");
        page.has_rules(&format!("{COIN}# Mine."));
        let on_the_disk = ["coin.game", "coin-mine.game"].map(|name| workspace.read(name));
        assert_eq!((page.text(NEED), on_the_disk), ("2".into(), ["Theirs", "Mine"].map(|it| format!("{COIN}# {it}."))));
    });
}

#[test]
fn two_servers_in_one_folder_lose_no_draft() {
    evening("coin.game", COIN, |workspace, page, served| {
        let other = Served::at(workspace, "coin.game");
        std::thread::scope(|scope| {
            for (server, letter) in [(&served, 'a'), (&other, 'b')] {
                scope.spawn(move || {
                    (0..60).for_each(|it| drop(server.sync(&format!("{letter}{it}.game"), "drafted", false)))
                });
            }
            page.edit(&format!("{TO_THE_END}# Mine."));
        });
        page.open_a_tab(&other.address);
        page.edit("");
        page.has_rules(&format!("{COIN}# Mine."));
        assert_eq!(workspace.read(".tabletune-page.json").matches("drafted").count(), 120);
    });
}

#[test]
fn a_csv_file_is_edited_as_a_grid_and_keeps_its_dialect() {
    let table = "\u{feff}name;price\r\n\"Café\";2\r\nRope;3\r\n";
    visit(
        Screen::Desktop,
        &[("shop.game", SHOP.as_bytes()), ("wares.csv", table.as_bytes())],
        |workspace, page, _served| {
            page.click("#tabs [data-tab=rules]");
            page.click("#file-name [value='wares.csv']");
            page.paste("[aria-label=A3]", "Rope; long\t10\nLamp\tdear\n");
            page.sees(".sheet tr:nth-child(9) .problem", "dear");
            assert_eq!(page.evaluate("document.querySelector('.sheet [aria-invalid=true]').ariaLabel"), "B4");
            page.fill("[aria-label=B4]", &format!("5{SAVE}"));
            page.sees("#headline strong", "17");
            let saved = read_soon(workspace, "wares.csv", "Lamp;5");
            assert_eq!(saved, "\u{feff}name;price\r\n\"Café\";2\r\n\"Rope; long\";10\r\nLamp;5\r\n");
        },
    );
}

#[test]
fn with_a_damaged_autosave_file_the_work_stays_in_the_browser() {
    evening("coin.game", COIN, |workspace, page, _served| {
        workspace.write(".tabletune-page.json", "{ half");
        page.edit(&format!("{TO_THE_END}# Mine."));
        page.reload();
        page.sees("#unkept", "move it aside");
        page.has_rules(&format!("{COIN}# Mine."));
        assert_eq!(workspace.read(".tabletune-page.json"), "{ half");
        std::fs::remove_file(workspace.path(".tabletune-page.json")).unwrap();
        read_soon(workspace, ".tabletune-page.json", "# Mine.");
    });
}
