//! A designer's evening, in the browser.

use super::browser::{BACKSPACE, DOWN, ENTER, RIGHT, SAVE, Screen, TAB, TO_THE_END, UNDO, in_each_browser};
use super::{COIN, NEED, PLAYERS, Served, TOMB, evening, read_soon, visit};
use crate::assert_says;
use crate::promises::fixture;

const MODES: &str = "metric x = 0\nplay low: x = 1\nplay high: x = 9\n";

#[test]
fn its_figures_are_those_of_the_command_that_it_gives() {
    evening("tomb.toml", TOMB, |workspace, page, _served| {
        page.pin();
        page.press("[id='slide-party.players']", RIGHT);
        page.sees(PLAYERS, "5");
        page.sees("#headline", "from “Pin 1”: higher");
        let (figure, change) = (page.figure(), page.text("#headline .change b"));
        page.click("#keep");
        assert_eq!(page.text("#command"), "tabletune compare tomb.toml --variant party.players=5");
        let printed = workspace.ok("compare tomb.toml --variant party.players=5 --no-plots --out o").out;
        assert_says(&printed, &[&format!("party.players=5 {figure} {}", change.trim_end_matches(" points"))]);

        page.click("#downloads [value='percentiles.csv']");
        let downloaded = read_soon(workspace, "downloads/percentiles.csv", "Now,stones_left");
        assert_eq!(
            downloaded.replace("Pin 1", "base").replace("Now", "party.players=5"),
            workspace.read("o/percentiles.csv")
        );
        page.click("#dialect [value=excel-eu]");
        page.click("#downloads [value='summary.csv']");
        assert!(read_soon(workspace, "downloads/summary.csv", ";win;\"0,").starts_with('\u{feff}'));
    });
}

#[test]
fn a_chart_counts_only_the_cases_that_it_draws() {
    evening("tomb.toml", TOMB, |_desk, page, _served| {
        for players in ["5", "6"] {
            page.pin();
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
        page.click("#pin");
        page.sees("#notice", "cannot be pinned");
        page.press(PLAYERS, UNDO);
        page.sees_only(PLAYERS, "4");
        assert_eq!(page.figure(), before);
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
        page.sees("#answer", "meets the target");
        assert_eq!(page.text("#tool-status"), "");
        page.click("#apply");
        assert!((85.0..95.0).contains(&page.figure().trim_end_matches('%').parse::<f64>().unwrap()));
        page.click("[data-where='turns == 20']");
        page.sees("#answer", "turns=20");
    });
}

#[test]
fn unsaved_work_outlasts_the_server_and_saving_keeps_a_files_comments() {
    evening("tomb.toml", TOMB, |workspace, page, served| {
        page.pin();
        page.fill(PLAYERS, "3");
        page.fill("[id='set-party.traits.1']", &format!("5{ENTER}"));
        let figure = page.figure();
        page.delivers();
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
fn it_says_what_overrules_the_rules_in_the_editor_and_can_write_a_setting_into_them() {
    evening("coin.game", COIN, |workspace, page, _served| {
        page.fill(NEED, "2");
        page.sees_only("#unsaved", "Unsaved: settings");
        page.edit("");
        page.click("#write-in");
        page.has_rules(&COIN.replace("need = 4", "need = 2"));
        page.sees_only("#unsaved", "Unsaved: coin.game");

        workspace.write("hard.toml", "extends = \"coin.game\"\n[rules]\nneed = 6\n");
        let served = Served::at(workspace, "hard.toml");
        page.go(&served.address);
        page.click("#tabs [data-tab=rules]");
        page.sees("#overruled-by-file", "hard.toml overrules this text: rules.need.");
    });
}

#[test]
fn a_designers_text_stays_text() {
    let markup = "<b id=made>x</b>";
    let game = format!("game \"{markup}\"\nparam n = 1 \"{markup}\"\nmetric x = 0 \"{markup}\"\nplay: x = d6 + n\n");
    evening("odd.game", &game, |_, page, served| {
        ["#title", "#controls", "#headline", "#spread"].iter().for_each(|part| page.sees(part, markup));
        if served.has_codemirror() {
            page.edit(&format!("{TO_THE_END}metric y = n"));
            page.editor_shows(".cm-tooltip-autocomplete", "parameter");
            page.keys(DOWN);
            page.editor_shows(".help", markup);
        }
        assert!(page.evaluate("document.getElementById('made')").is_null());
    });
}

#[test]
fn format_1_unsaved_work_opens_with_its_changes_its_draft_its_pin_and_its_undo_steps() {
    in_each_browser(Screen::Desktop, |workspace, page| {
        let stored = |name| fixture("spreadsheet", name);
        workspace.write("stall.game", stored("stall.game")).write("wares.csv", stored("wares.csv"));
        let served = Served::at(workspace.write(".tabletune-page.json", stored("page.json")), "");
        page.go(&served.address);
        page.sees("#headline", "from “Pin 1”: higher");
        assert!((page.figure().parse::<f64>().unwrap() - 4.5).abs() < 0.1);
        (0..2).for_each(|_| page.click("#undo"));
        page.sees("#headline", "identical");
        page.edit("");
        assert!(page.rules().ends_with("# Not yet saved.\n") && page.text("#clash").is_empty());
    });
}

#[test]
fn a_new_game_is_written_only_when_it_is_saved_and_until_then_can_be_renamed_or_discarded() {
    evening("tomb.toml", TOMB, |workspace, page, _served| {
        page.click("#games");
        page.sees("#game-list", "tomb.toml");
        page.click("#new-game button");
        page.sees("#headline", "The troll fell");
        page.click("#revert");
        page.confirm();
        page.click("#new-game button");
        page.edit(&format!("{TO_THE_END}param spare = 1"));
        page.sees("#mistakes", "is never read");
        page.click("#rename");
        page.fill("#other-name", &format!("duel{ENTER}"));
        page.sees_only("#unsaved", "Unsaved: duel.game");
        assert!(!workspace.path("duel.game").exists());
        page.click("#save-file");
        read_soon(workspace, "duel.game", "param spare = 1");
        page.sees_only("#unsaved", "");
        assert_says(&workspace.ok("run duel.game --trials 100k --no-plots").out, &[&format!("win {}", page.figure())]);
        page.click("#games");
        page.sees("#game-list", "duel.game");
        assert!(!page.text("#game-list").contains("my.game"));
    });
}

#[test]
fn a_new_tactic_takes_the_focus_is_no_mistake_while_it_is_blank_and_shows_if_it_never_fires() {
    evening("tomb.toml", TOMB, |_, page, _served| {
        page.fill("#search", "policy.rule");
        page.click("[id='add-policy.rule']");
        assert_eq!(page.evaluate("document.activeElement.id"), "set-policy.rule.1.when");
        assert!(page.figure().ends_with('%') && page.text("#problem").is_empty());
        page.keys("round > 50");
        page.press("[id='set-policy.rule.1.blue']", "0");
        page.sees("#tables", "never");
    });
}

#[test]
fn the_address_holds_the_game_the_mode_and_the_tab() {
    let files: [(_, &[u8]); 3] =
        [("modes.game", MODES.as_bytes()), ("coin.game", COIN.as_bytes()), ("bad.game", b"play")];
    visit(Screen::Desktop, &files, |workspace, page, served| {
        page.click("#mode [value=high]");
        page.edit("");
        let first = page.tab();
        page.open_a_tab(&format!("{}#game=coin.game", served.address));
        page.sees("#title", "Coin");
        page.switch_to(&first);
        page.reload();
        page.has_rules(MODES);
        assert_eq!(page.figure().parse(), Ok(9.0));

        workspace.write("modes.game", MODES.replace("high", "top"));
        page.sees("#lost-mode", "no mode “high”, so “low” is played");
        page.back();
        page.sees("#no-settings", "no numbers to set");
        page.click("#games");
        page.click("#game-list [value='bad.game']");
        page.sees("#problem", "bad.game, line 1");
        assert_eq!(page.evaluate("document.getElementById('mode').hidden"), true);
        page.back();
        page.sees("#start", "Pick a game");
    });
}

#[test]
fn a_built_in_rule_is_changed_in_one_step_and_keeps_the_mode_and_the_settings() {
    evening("tomb.toml", TOMB, |workspace, page, _served| {
        page.fill(PLAYERS, "3");
        page.click("#change-a-rule");
        page.sees("#house-rule", "Change this rule");
        page.pick("#rule", "is_hindered(me)");
        page.click("#change-this-rule");
        page.sees("#headline", "from “Without the house rule”: identical");
        assert_eq!((page.text("#mode"), page.text(PLAYERS)), ("adventure".into(), "3".into()));
        page.edit(&format!("{TO_THE_END}{BACKSPACE} or tru"));
        page.sees("#mistakes", "tru");
        page.waits_for("document.querySelector('#file-name option:last-child').text === 'library/bananas.game'");
        page.keys("e");
        page.sees("#headline", "from “Without the house rule”: lower");
        page.keys(SAVE);
        assert_says(
            &read_soon(workspace, "my-bananas.game", "or true"),
            &["extends \"bananas\"", "def is_hindered(me):"],
        );

        page.click("#file-name option:last-child");
        page.pick("#rule", "judge()");
        page.editor_shows(".counts, .plain i", ".");
        page.click("#change-this-rule");
        page.sees("#unsaved", "my-bananas.game");
        assert_says(&page.rules(), &["def judge():"]);
    });
}

#[test]
fn the_expert_learns_in_view_and_its_settled_figure_is_the_command_lines() {
    let rules = "param prize = 5 in 1..9\nmetric score = 0\nhidden let luck = d6\nplay:\n    maximise score\n    \
        let roll = d6\n    choose again default false\n    score = if(again, luck, roll) * prize\n";
    let scenario = "extends = 'dice.game'\n[run]\neffort = 'quick'\ntrials = 5000\n";
    visit(
        Screen::Desktop,
        &[("dice.toml", scenario.as_bytes()), ("dice.game", rules.as_bytes())],
        |workspace, page, _served| {
            let note = "() => window.seen += document.getElementById('headline').textContent + document.getElementById('curve').textContent";
            page.evaluate(&format!(
                "new MutationObserver({note}).observe(document.body, {{ subtree: true, childList: true }})"
            ));
            page.click("[id='set-policy.name'] option:nth-child(4)");
            page.sees("#guide", "Say yes when the roll is 3 or less");
            let seen = page.evaluate("window.seen");
            assert_says(
                seen.as_str().unwrap(),
                &["These are the fixed agent's figures", "How well the expert played as it learnt"],
            );

            page.press("[id='slide-rules.prize']", RIGHT);
            page.sees("#headline", "from “Before your changes”: higher");
            let figure = page.figure();
            page.click("#keep");
            let command = "compare dice.toml --set policy.name=expert --variant rules.prize=6";
            page.sees_only("#command", &format!("tabletune {command}"));
            assert_says(&workspace.ok(&format!("{command} --no-plots")).out, &[&format!("rules.prize=6 {figure}")]);
        },
    );
}

#[test]
fn a_replay_beside_a_pin_says_whose_it_is_and_an_ending_can_be_replayed() {
    evening("coin.game", COIN, |_, page, _served| {
        page.pin();
        page.fill(NEED, "1");
        page.sees("#headline", "higher");
        page.click("[data-where=loss]");
        page.sees("#answer", "loss=1");
        page.sees_only("#cases", "Played under: Pin 1");
    });
}

#[test]
fn the_focus_and_what_is_open_stay_and_the_controls_keep_to_their_values() {
    evening("tomb.toml", TOMB, |_, page, _served| {
        page.fill("#search", "the number of players");
        page.sees("#controls", "party.players");
        page.fill("#search", "limit extra");
        page.fill("[id='set-rules.limit_extra']", "41");
        page.waits_for("document.getElementById('slide-rules.limit_extra').max === '41'");
        page.click("[aria-label='Sweep rules.limit_extra']");
        assert_eq!(page.text("#values"), "-9..41:5");
        page.click("#tool .head button");
        page.click("[aria-label='Reset rules.limit_extra']");
        page.waits_for("document.getElementById('slide-rules.limit_extra').max === '12'");
        assert_eq!(page.evaluate("document.activeElement.ariaLabel"), "rules.limit_extra");

        page.figure();
        page.click("#charts summary");
        page.pin();
        page.fill("#pin-0", "Friday");
        page.click("[aria-label='Remove Pin 1']");
        page.sees_only("#pins", "");
        page.figure();
        page.press("#metric-turns", ENTER);
        page.sees("#headline", "turns");
        page.figure();
        assert_eq!(page.evaluate("document.activeElement.id"), "metric-turns");
        page.press("#games", TAB);
        assert_eq!(page.evaluate("document.activeElement.id"), "pin");
    });
}

#[test]
fn a_replaced_folder_is_still_watched() {
    evening("rules/coin.game", COIN, |workspace, page, _served| {
        for (need, figure) in [("need = 1", "100%"), ("need = 4", "50.")] {
            workspace.write("new/coin.game", COIN.replace("need = 4", need));
            std::fs::remove_dir_all(workspace.path("rules")).unwrap();
            std::fs::rename(workspace.path("new"), workspace.path("rules")).unwrap();
            page.sees("#headline strong", figure);
        }
        workspace.write("rules/coin.game", COIN.replace("need = 4", "need = 1"));
        page.sees("#headline strong", "100%");
    });
}
