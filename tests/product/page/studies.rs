//! The dialog of balance studies: tiers, levelling, tournaments and playtests.

use super::browser::Screen;
use super::visit;

const RACE: &str = r#"
table horses:
    name  | speed
    Comet | 9
    Dobbin | 3
    Nag   | 3
record Rider:
    metric horse = horses[1]
    metric distance = 0
seats riders = [Rider() for n in 1..2]
play:
    rank by distance
    for me in riders:
        me.horse = pick(horses)
        choose pace by me from ["gallop", "trot"]
        me.distance = me.horse.speed + if(pace == "gallop", d8, d4)
"#;

#[test]
fn each_study_is_made_in_the_page_and_levelling_can_be_applied() {
    let files = [("race.game", RACE.as_bytes()), ("log.csv", b"Winner;Notes\r\n1;<b>close</b>\r\n2;\r\n")];
    visit(Screen::Desktop, &files, |workspace, page, _| {
        // An answer scrolls into view, which leaves the forms under the dialog's heading.
        let scroll_back = || page.evaluate("document.querySelector('#study').scrollTop = 0");
        page.click("#studies");
        page.click("#tiers-form button");
        page.sees("#study-answer", "gallop");
        page.sees("#study-files", "tiers.csv");

        scroll_back();
        page.click("#tournament-form button");
        page.sees("#study-answer", "cannot tell them apart");

        scroll_back();
        page.press("#sheet", &workspace.path("log.csv").to_string_lossy());
        page.click("#playtests-form button");
        page.sees("#study-answer", "too few sessions to tell");

        scroll_back();
        page.pick("#even-column", "rules.horses.*.speed");
        page.click("#even-form button");
        page.sees("#study-answer", "With 1 change");
        page.click("#study-apply");
        page.waits_for("document.querySelector('#unsaved').textContent !== ''");
        page.click("#studies");
        page.pick("#even-column", "rules.horses.*.speed");
        page.click("#even-form button");
        page.sees("#study-answer", "Nothing needs to change");
    });
}
