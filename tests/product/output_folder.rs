//! What happens to the folder that results are written to.

use crate::Desk;

#[test]
fn a_rerun_clears_its_own_stale_files_and_touches_no_others() {
    let desk = Desk::new();
    desk.write("o/notes.txt", "mine").write("o/plots/mine.png", "mine").write("o/tuned.toml", "mine");
    desk.ok("run bananas/challenge --trials 10 --raw --out o");
    assert!(desk.path("o/trials.csv").exists() && desk.list("o/plots").len() > 1);
    desk.ok("run bananas/challenge --trials 10 --no-plots --out o");
    assert!(!desk.path("o/trials.csv").exists());
    assert_eq!(desk.list("o/plots"), ["mine.png"]);
    assert_eq!([desk.read("o/notes.txt"), desk.read("o/tuned.toml")], ["mine", "mine"]);
}

#[test]
fn someone_elses_file_of_the_same_name_is_not_replaced() {
    let desk = Desk::new();
    desk.write("o/summary.csv", "mine")
        .refuses("run bananas/challenge --trials 1e12 --out o", &["summary.csv is in the way"]);
    assert_eq!(desk.read("o/summary.csv"), "mine");
}

#[test]
fn an_edited_manifest_cannot_reach_other_files() {
    let desk = Desk::new();
    desk.write("precious.png", "mine")
        .write("o/plots/a", "")
        .write("o/.tabletune", "../precious.png\nplots/../../precious.png\n");
    desk.ok("run bananas/challenge --trials 10 --no-plots --out o");
    assert_eq!(desk.read("precious.png"), "mine");
}

#[test]
fn an_unwritable_folder_fails_before_the_simulation_starts() {
    Desk::new()
        .write("file", "")
        .refuses("run bananas/challenge --trials 1e12 --out file/o", &["cannot write to the folder file"]);
}
