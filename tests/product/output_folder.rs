//! What happens to the folder that results are written to.

use crate::Workspace;

#[test]
fn a_rerun_clears_its_own_stale_files_and_touches_no_others() {
    let workspace = Workspace::new();
    workspace.write("o/notes.txt", "mine").write("o/plots/mine.png", "mine").write("o/tuned.toml", "mine");
    workspace.ok("run bananas/challenge --trials 10 --raw --out o");
    assert!(workspace.path("o/trials.csv").exists() && workspace.list("o/plots").len() > 1);
    workspace.ok("run bananas/challenge --trials 10 --no-plots --out o");
    assert!(!workspace.path("o/trials.csv").exists());
    assert_eq!(workspace.list("o/plots"), ["mine.png"]);
    assert_eq!([workspace.read("o/notes.txt"), workspace.read("o/tuned.toml")], ["mine", "mine"]);
}

#[test]
fn someone_elses_file_of_the_same_name_is_not_replaced() {
    let workspace = Workspace::new();
    workspace
        .write("o/summary.csv", "mine")
        .refuses("run bananas/challenge --trials 1e12 --out o", &["summary.csv is in the way"]);
    assert_eq!(workspace.read("o/summary.csv"), "mine");
}

#[test]
fn an_edited_manifest_cannot_reach_other_files() {
    let workspace = Workspace::new();
    workspace
        .write("precious.png", "mine")
        .write("o/plots/a", "")
        .write("o/.tabletune", "../precious.png\nplots/../../precious.png\n");
    workspace.ok("run bananas/challenge --trials 10 --no-plots --out o");
    assert_eq!(workspace.read("precious.png"), "mine");
}

#[test]
fn an_unwritable_folder_fails_before_the_simulation_starts() {
    Workspace::new()
        .write("file", "")
        .refuses("run bananas/challenge --trials 1e12 --out file/o", &["cannot write to the folder file"]);
}
