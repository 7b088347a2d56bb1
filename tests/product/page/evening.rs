//! A designer's evening, in the browser.

use super::Served;
use super::browser::{Browser, ENTER, RIGHT, UNDO, eventually};
use crate::promises::fixture;
use crate::{Workspace, assert_says};

const TOMB: &str =
    "# My tomb.\nextends = \"bananas/adventure\"\n\n[run]\ntrials = 4000\n\n[party]\nplayers = 4 # for Fridays\n";
const COIN: &str =
    "param need = 4 in 1..7\nending win\nending loss\nplay:\n    if d6 >= need:\n        end win\n    end loss\n";
const PLAYERS: &str = "[id='set-party.players']";

fn evening(file: &str, text: &str, spend: impl FnOnce(&Workspace, &Browser, Served)) {
    let workspace = Workspace::new();
    let Some(browser) = Browser::start(workspace.write(file, text)) else { return };
    let served = Served::at(&workspace, file);
    browser.go(&served.address);
    browser.figure();
    spend(&workspace, &browser, served);
}

fn read_soon(workspace: &Workspace, file: &str, phrase: &str) -> String {
    let read = || std::fs::read_to_string(workspace.path(file)).ok().filter(|text| text.contains(phrase));
    eventually(|| read().ok_or(format!("`{phrase}` is not in {file}")))
}

#[test]
fn its_figures_are_those_of_the_command_that_it_gives() {
    evening("tomb.toml", TOMB, |workspace, page, _served| {
        page.click("#pin");
        page.press("[id='slide-party.players']", RIGHT);
        page.sees(PLAYERS, "5");
        page.sees("#headline", "from “Pin 1”: higher");
        let (figure, change) = (page.figure(), page.text("#headline .change b"));
        page.click("#keep");
        assert_eq!(page.text("#command"), "tabletune compare tomb.toml --variant party.players=5");
        let printed = workspace.ok("compare tomb.toml --variant party.players=5 --no-plots --out o").out;
        assert_says(&printed, &[&format!("party.players=5 {figure} {}", change.trim_end_matches(" points"))]);

        page.click("#downloads button:nth-child(3)");
        let downloaded = read_soon(workspace, "downloads/percentiles.csv", "Now,stones_left");
        assert_eq!(
            downloaded.replace("Pin 1", "base").replace("Now", "party.players=5"),
            workspace.read("o/percentiles.csv")
        );
    });
}

#[test]
fn a_chart_counts_only_the_cases_that_it_draws() {
    evening("tomb.toml", TOMB, |_desk, page, _served| {
        for players in ["5", "6"] {
            page.click("#pin");
            page.press("[id='slide-party.players']", RIGHT);
            page.sees(PLAYERS, players);
        }
        page.sees("#tables", "Pin 1");
        page.sees("#spread", "2 cases of 4,000 adventures each");
    });
}

#[test]
fn a_game_without_counts_has_no_columns_for_their_spread() {
    evening("coin.game", COIN, |_desk, page, _served| {
        assert_eq!(page.text("#tables thead"), "metric estimate 95% interval");
    });
}

#[test]
fn a_change_hides_the_old_figures_at_once_and_a_bad_value_is_an_error_beside_its_control() {
    evening("tomb.toml", TOMB, |_, page, _served| {
        let before = page.figure();
        let change = "box => (box.value = 13, box.oninput(), document.getElementById('headline').innerText)";
        assert_eq!(page.evaluate(&format!("({change})(document.querySelector({PLAYERS:?}))")), "");
        page.sees("[aria-label='party.players'] .problem", "from 1 to 12");
        page.press(PLAYERS, UNDO);
        assert_eq!((page.figure(), page.text(PLAYERS)), (before, "4".to_owned()));
    });
}

#[test]
fn a_control_is_swept_and_tuned_and_a_bar_is_replayed() {
    evening("tomb.toml", TOMB, |_, page, _served| {
        page.fill("#search", "limit extra");
        page.click("[aria-label='Sweep rules.limit_extra']");
        page.sees("#answer", "win by rules.limit_extra");
        page.click("#tool .head button");
        page.click("[aria-label='Tune rules.limit_extra']");
        page.fill("#target", &format!("85%..95%{ENTER}"));
        page.click("#apply");
        assert!((85.0..95.0).contains(&page.figure().trim_end_matches('%').parse::<f64>().unwrap()));
        page.click("[data-where='turns == 20']");
        page.sees("#answer", "turns=20");
    });
}

#[test]
fn unsaved_work_outlasts_the_server_and_saving_keeps_a_files_comments() {
    evening("tomb.toml", TOMB, |workspace, page, served| {
        page.click("#pin");
        page.fill(PLAYERS, "3");
        page.fill("[id='set-party.traits.1']", &format!("5{ENTER}"));
        let figure = page.figure();
        read_soon(workspace, ".tabletune-page.json", "party.traits.1");
        drop(served);

        let served = Served::at(workspace, "");
        page.go(&served.address);
        assert_eq!(
            (page.figure(), page.text(PLAYERS), workspace.read("tomb.toml")),
            (figure.clone(), "3".into(), TOMB.into())
        );
        page.click("#keep");
        page.click("#save-scenario button");
        page.sees("#keep-status", "Saved tomb.toml");
        assert_says(
            &workspace.read("tomb.toml"),
            &["# My tomb.", "players = 3 # for Fridays", "traits = [5, 2, 1]", "name = \"Pin 1\""],
        );
        assert_eq!(page.figure(), figure);
        assert_says(&workspace.ok("compare tomb.toml --no-plots").out, &[&format!("base {figure}")]);
    });
}

#[test]
fn format_1_unsaved_work_opens_with_its_changes_its_draft_and_its_pin() {
    let (workspace, stored) = (Workspace::new(), |name| fixture("spreadsheet", name));
    workspace.write("stall.game", stored("stall.game")).write("wares.csv", stored("wares.csv"));
    let Some(page) = Browser::start(workspace.write(".tabletune-page.json", stored("page.json"))) else { return };
    let served = Served::at(&workspace, "");
    page.go(&served.address);
    page.sees("#headline", "from “Pin 1”: higher");
    assert!((page.figure().parse::<f64>().unwrap() - 4.5).abs() < 0.1);
    page.click("#tabs [data-tab=rules]");
    page.sees("#text", "# Not yet saved.");
}

#[test]
fn rules_are_edited_with_mistakes_and_counts_in_the_margin_and_follow_the_disk() {
    evening("coin.game", COIN, |workspace, page, _served| {
        page.click("#tabs [data-tab=rules]");
        page.sees("#margin div:nth-child(5)", "0.");
        workspace.write("coin.game", COIN.replace("need = 4", "need = 1"));
        page.sees("#headline strong", "100%");

        page.press("#text", "metric x = ned");
        page.sees("#mistakes", "Line 8:");
        assert_eq!(page.text("#margin .wrong"), "8");
        page.press("#text", "\u{e003}\u{e003}\u{e003}0");
        assert_eq!(page.figure(), "100%");

        workspace.write("coin.game", COIN);
        page.sees("#conflict:not([hidden])", "has changed on the disk");
        page.click("#save-file");
        page.sees("#mistakes", "was not overwritten");
        assert_eq!(workspace.read("coin.game"), COIN);

        page.fill("#expression", &format!("2d6 >= 7{ENTER}"));
        page.sees("#answer", "58.3");
    });
}

#[test]
fn a_new_game_is_begun_from_a_template_and_written_only_when_it_is_saved() {
    evening("tomb.toml", TOMB, |workspace, page, _served| {
        page.click("#games");
        page.sees("#game-list", "tomb.toml");
        page.click("#new-game button");
        page.sees("#headline", "The troll fell");
        page.press("#text", "param spare = 1");
        page.sees("#mistakes", "is never read");
        page.sees("#headline", "The troll fell");
        assert!(!workspace.path("my.game").exists());
        page.click("#save-file");
        read_soon(workspace, "my.game", "end loss");
        assert_says(&workspace.ok("run my.game --trials 100k --no-plots").out, &[&format!("win {}", page.figure())]);
    });
}

#[test]
fn it_says_when_a_scenario_overrules_the_rules_in_the_editor() {
    evening("coin.game", COIN, |workspace, page, _served| {
        workspace.write("hard.toml", "extends = \"coin.game\"\n[rules]\nneed = 6\n");
        let served = Served::at(workspace, "hard.toml");
        page.go(&served.address);
        page.click("#tabs [data-tab=rules]");
        page.sees("#overruled-by-file", "hard.toml overrules this text: rules.need.");
    });
}

#[test]
fn a_new_tactic_takes_the_focus_and_shows_if_it_never_fires() {
    evening("tomb.toml", TOMB, |_, page, _served| {
        page.fill("#search", "policy.rule");
        page.click("[id='add-policy.rule']");
        let focused = || page.evaluate("document.activeElement.id");
        eventually(|| (focused() == "set-policy.rule.1.when").then_some(()).ok_or(format!("{} has it", focused())));
        page.press("[id='set-policy.rule.1.when']", &format!("round > 50{ENTER}"));
        page.press("[id='set-policy.rule.1.blue']", &format!("0{ENTER}"));
        page.sees("#tables", "never");
    });
}

#[test]
fn a_designers_text_stays_text() {
    let markup = "<b id=made>x</b>";
    let game = format!("game \"{markup}\"\nparam n = 1 \"{markup}\"\nmetric x = 0 \"{markup}\"\nplay: x = d6 + n\n");
    evening("odd.game", &game, |_, page, _served| {
        ["#title", "#controls", "#headline", "#spread"].iter().for_each(|part| page.sees(part, markup));
        assert!(page.evaluate("document.getElementById('made')").is_null());
    });
}
