//! The page on a phone, by touch.

use super::browser::{Screen, TO_THE_END};
use super::{COIN, PLAYERS, TOMB, read_soon, visit};

const SLIDER: &str = "[id='slide-party.players']";

#[test]
fn scrolling_moves_no_slider_and_picks_no_metric_but_a_drag_and_a_tap_do() {
    visit(Screen::Phone, &[("tomb.toml", TOMB.as_bytes())], |_, page, _served| {
        page.sees("#levers", "Show what matters most first");
        assert!(!page.text("#controls").contains("What matters most"));
        for share in [0.3, 0.9] {
            page.touch(page.point_in(SLIDER, share), [2.0, -150.0]);
        }
        assert_eq!((page.text(PLAYERS), page.text(SLIDER)), ("4".into(), "4".into()));
        page.touch(page.point_in(SLIDER, 0.3), [page.point_in(SLIDER, 1.0)[0] - page.point_in(SLIDER, 0.3)[0], 0.0]);
        page.sees_only(PLAYERS, "12");

        // A tap that stops a glide is no click.
        let tap_until = |selector: &str, has_worked: &dyn Fn() -> bool| {
            super::eventually(|| {
                page.tap(selector);
                page.figure();
                has_worked().then_some(()).ok_or(format!("a tap on {selector} does nothing"))
            });
        };
        tap_until("#tabs [data-tab=results]", &|| !page.text("#results").is_empty());
        page.touch(page.point_in("#metric-turns", 0.1), [0.0, -150.0]);
        assert!(page.text("#headline .name").starts_with("win"));
        tap_until("#metric-turns", &|| page.text("#headline .name").starts_with("turns"));
        assert_eq!(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    });
}

#[test]
fn rules_are_edited_and_a_clash_is_settled_on_a_phone() {
    visit(Screen::Phone, &[("coin.game", COIN.as_bytes())], |workspace, page, _served| {
        page.edit(&format!("{TO_THE_END}# Mine."));
        workspace.write("coin.game", format!("{COIN}# Theirs."));
        page.sees("#clash", "Yours # Mine. On the disk # Theirs.");
        page.tap("#keep-both");
        page.sees_only("#clash", "");
        page.tap("#save-file");
        read_soon(workspace, "coin.game", "# Mine.\n# Theirs.");
    });
}
