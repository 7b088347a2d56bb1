//! A model test: two tabs, another editor and the server do things in a random order, and no edit may be lost.
//!
//! Each edit to the rules adds a letter of its own to a comment, and each change sets a key of its own. The model is the
//! list of those. A clash is settled by keeping both sides, so a letter may go only when Undo takes it away in plain view.

use std::fs::File;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::browser::{Browser, DOWN, EDITORS_TEXT, END, SAVE, TO_THE_START, eventually};
use super::{Served, evening};
use crate::Workspace;

const COMMENTS: usize = 6;
const KEYS: usize = 12;
const STEPS: u32 = 60;

fn game() -> String {
    let comments = (0..COMMENTS).map(|line| format!("# {line}:\n"));
    let parameters = (0..KEYS).map(|key| format!("param p{key} = 0 in 0..9\n"));
    let sum = Vec::from_iter((0..KEYS).map(|key| format!("p{key}"))).join(" + ");
    comments.chain(parameters).chain([format!("metric x = 0\nplay: x = {sum}\n")]).collect()
}

fn keep_both(page: &Browser) {
    page.evaluate("document.getElementById('clash').hidden || document.getElementById('keep-both').click()");
}

/// As a careful editor would, it never writes over a save that is under way.
fn edit_outside(workspace: &Workspace, line: usize, letter: char) {
    let lock = File::create(workspace.path(".tabletune-page.lock")).unwrap();
    lock.lock().unwrap();
    let mut lines = Vec::from_iter(workspace.read("model.game").lines().map(str::to_owned));
    lines[line].push(letter);
    workspace.write("saving", lines.join("\n") + "\n");
    std::fs::rename(workspace.path("saving"), workspace.path("model.game")).unwrap();
}

fn play(seed: u64, workspace: &Workspace, page: &Browser, served: Served) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    page.edit("");
    let tabs = [page.tab(), page.open_a_tab(&served.address)];
    page.figure();
    page.edit("");
    let (mut server, mut letters, mut keys) = (Some(served), Vec::new(), 0);
    for step in 0..STEPS {
        let (letter, line) = (char::from_u32('А' as u32 + step).unwrap(), random.random_range(0..COMMENTS));
        page.switch_to(&tabs[random.random_range(0..2)]);
        match random.random_range(0..14) {
            0..5 => {
                page.edit(&format!("{TO_THE_START}{}{END}{letter}", DOWN.repeat(line)));
                letters.push(letter);
            }
            5 | 6 => {
                edit_outside(workspace, line, letter);
                letters.push(letter);
            }
            7 if keys < KEYS => {
                page.click("#tabs [data-tab=settings]");
                page.fill(&format!("[id='set-rules.p{keys}']"), "1");
                keys += 1;
            }
            8 => page.edit(SAVE),
            9 => {
                page.edit("");
                let texts = page
                    .evaluate(&format!("[{EDITORS_TEXT}, document.getElementById('undo').click(), {EDITORS_TEXT}]"));
                let [before, after] = [0, 2].map(|it| texts[it].as_str().unwrap());
                letters.retain(|&it| after.contains(it) || !before.contains(it));
            }
            10 if server.is_some() => {
                page.reload();
                page.figure();
                page.edit("");
            }
            11 | 12 if server.is_some() => server = None,
            10..13 => server = Some(restart(workspace, page, &tabs)),
            _ => keep_both(page),
        }
    }

    let _server = server.unwrap_or_else(|| restart(workspace, page, &tabs));
    eventually(|| {
        for tab in &tabs {
            page.switch_to(tab);
            keep_both(page);
            page.evaluate("document.getElementById('save-file').click()");
        }
        let (saved, total) = (workspace.read("model.game"), page.text("#headline strong"));
        let lost = String::from_iter(letters.iter().filter(|it| !saved.contains(**it)));
        let is_whole = lost.is_empty() && total.parse() == Ok(keys as f64) && page.evaluate("localStorage.length") == 0;
        is_whole.then_some(()).ok_or(format!("seed {seed} lost `{lost}`, and has {total} of {keys} keys:\n{saved}"))
    });
    assert!(letters.len() > 5 && keys > 0, "seed {seed} tests too little");
}

/// Starts a server, and opens its address in the current tab. The other tab must follow by itself.
fn restart(workspace: &Workspace, page: &Browser, tabs: &[fantoccini::wd::WindowHandle]) -> Served {
    let served = Served::at(workspace, "");
    page.go(&served.address);
    page.figure();
    page.edit("");
    for tab in tabs {
        page.switch_to(tab);
        page.waits_for(&format!("location.href.startsWith({:?})", served.address));
    }
    served
}

#[test]
fn no_order_of_edits_saves_undos_reloads_and_restarts_loses_an_edit() {
    for seed in [1, 2] {
        evening("model.game", &game(), |workspace, page, served| play(seed, workspace, page, served));
    }
}
