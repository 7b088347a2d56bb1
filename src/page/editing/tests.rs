use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::merge::{Answer, Side};
use super::sync::{SyncReply, SyncRequest};
use super::{AUTOSAVE_FILE, Autosave, Draft, Edits};
use crate::dice::{Dice, Seed};
use crate::native::{HOST, REGISTRY};
use crate::page::{Page, Workspace};

const GAME: &str = "a.game";

struct Folder {
    page: Page,
    path: TempDir,
}

/// A tab: the last revision that it got, and what it has made of that.
#[derive(Default)]
struct Tab {
    base: Edits,
    mine: Edits,
    on_disk: Option<String>,
}

impl Folder {
    fn with(bytes: impl AsRef<[u8]>) -> Self {
        let path = TempDir::new().unwrap();
        fs::write(path.path().join(GAME), bytes).unwrap();
        Self { page: Page::new(Workspace::open(HOST.files, path.path()).unwrap(), &REGISTRY, |_| ()), path }
    }

    fn write(&self, text: &str) {
        fs::write(self.path.path().join(GAME), text).unwrap();
    }

    fn read(&self) -> String {
        fs::read_to_string(self.path.path().join(GAME)).unwrap()
    }

    fn tab(&self) -> Tab {
        let mut tab = Tab::default();
        self.sync(&mut tab, false, None);
        tab
    }

    fn sync(&self, tab: &mut Tab, saves: bool, answer: Option<Answer>) -> SyncReply {
        let (game, base, mine, files) = (GAME.to_owned(), tab.base.clone(), tab.mine.clone(), vec![GAME.to_owned()]);
        let reply = self.page.sync(SyncRequest { game, base, mine, files, answer, saves, ..SyncRequest::default() });
        if let Some(work) = &reply.work {
            (tab.base, tab.mine) = (work.clone(), work.clone());
        }
        tab.on_disk.clone_from(&reply.files[GAME].text);
        reply
    }

    /// Syncs, and answers each clash that comes up.
    fn settle(&self, tab: &mut Tab, side: Side) -> usize {
        let (mut clashes, mut asked) = (self.sync(tab, false, None).clashes, 0);
        while !clashes.is_empty() {
            asked += clashes.len();
            clashes = self.sync(tab, false, Some(Answer { side, clashes })).clashes;
        }
        asked
    }
}

impl Tab {
    fn text(&self) -> &str {
        self.mine.drafts.get(GAME).map(|it| &it.text).or(self.on_disk.as_ref()).unwrap()
    }

    fn edit(&mut self, text: &str) {
        let base = self.mine.drafts.get(GAME).map_or(self.on_disk.clone(), |it| it.base.clone());
        self.mine.drafts.insert(GAME.to_owned(), Draft { text: text.to_owned(), base });
    }

    fn set(&mut self, key: &str, value: &str) {
        self.mine.changes.insert(key.to_owned(), value.to_owned());
    }
}

#[test]
fn edits_to_other_lines_and_other_keys_are_merged_without_asking() {
    let folder = Folder::with("a\nb\nc\nd\ne");
    let (mut one, mut other) = (folder.tab(), folder.tab());
    one.edit("A\nb\nc\nd\ne");
    one.set("rules.x", "1");
    other.edit("a\nb\nc\nd\nE");
    other.set("rules.y", "2");
    folder.write("a\nb\nC\nd\ne");
    assert_eq!(folder.settle(&mut one, Side::Mine) + folder.settle(&mut other, Side::Mine), 0);
    assert_eq!((other.text(), other.mine.changes.len()), ("A\nb\nC\nd\nE", 2));
}

#[test]
fn a_clash_is_asked_about_and_the_answer_settles_only_the_lines_that_clash() {
    for (side, line) in [(Side::Mine, "mine"), (Side::Theirs, "theirs"), (Side::Both, "mine\ntheirs")] {
        let folder = Folder::with("a\n=======\nc\nd\ne\n");
        let mut tab = folder.tab();
        tab.edit("A\n=======\nmine\nd\ne\n");
        folder.write("a\n=======\ntheirs\nd\nE\n");
        let refused = folder.sync(&mut tab, true, None);
        assert_eq!((&*refused.clashes[0].mine, &*refused.clashes[0].theirs), ("mine\n", "theirs\n"));
        assert_eq!(folder.read(), "a\n=======\ntheirs\nd\nE\n");
        assert_eq!(folder.settle(&mut tab, side), 1);
        folder.sync(&mut tab, true, None);
        assert_eq!(folder.read(), format!("A\n=======\n{line}\nd\nE\n"));
    }
}

#[test]
fn an_answer_does_not_settle_a_clash_that_came_after_the_question() {
    let folder = Folder::with("a\n");
    let mut tab = folder.tab();
    tab.edit("mine\n");
    folder.write("theirs\n");
    let clashes = folder.sync(&mut tab, false, None).clashes;
    folder.write("later\n");
    assert_eq!(folder.sync(&mut tab, true, Some(Answer { side: Side::Mine, clashes })).clashes[0].theirs, "later\n");
    assert_eq!(folder.read(), "later\n");
}

#[test]
fn a_cell_clashes_with_its_whole_table_but_not_with_another_cell() {
    for (key, clashes) in [("rules.foes", 1), ("rules.foes.2.hp", 1), ("rules.foes.1.hp", 0), ("rules.foes_left", 0)] {
        let folder = Folder::with("");
        let (mut one, mut other) = (folder.tab(), folder.tab());
        one.set(key, "1");
        other.set("rules.foes.2.hp", "2");
        assert_eq!(folder.settle(&mut one, Side::Mine) + folder.settle(&mut other, Side::Mine), clashes, "{key}");
    }
}

#[test]
fn typing_that_goes_on_during_a_save_is_no_clash() {
    let folder = Folder::with("a");
    let mut tab = folder.tab();
    tab.edit("ab");
    let mut unanswered = Tab { base: tab.mine.clone(), mine: tab.mine.clone(), on_disk: tab.on_disk.clone() };
    folder.sync(&mut tab, true, None);
    unanswered.edit("abc");
    assert_eq!((folder.settle(&mut unanswered, Side::Theirs), unanswered.text()), (0, "abc"));
}

#[test]
fn a_saved_file_keeps_its_encoding_and_its_line_endings() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form; 5] = [
        &|text| format!("\u{feff}{text}").into_bytes(),
        &|text| text.replace('\n', "\r\n").into_bytes(),
        &|text| text.replace('\n', "\r").into_bytes(),
        &|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes),
        &|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for form in forms {
        let folder = Folder::with(form("é\u{a0}1\nb\n"));
        let mut tab = folder.tab();
        tab.edit(&tab.text().replace('b', "c"));
        folder.sync(&mut tab, true, None);
        assert_eq!(fs::read(folder.path.path().join(GAME)).unwrap(), form("é\u{a0}1\nc\n"));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_not_overwritten_and_nor_is_a_damaged_autosave_file() {
    let (folder, mut tab) = (Folder::with(b"caf\xe9"), Tab::default());
    fs::write(folder.path.path().join(AUTOSAVE_FILE), "{ half").unwrap();
    tab.edit("x");
    let reply = folder.sync(&mut tab, true, None);
    assert!(reply.unsaved.unwrap().contains("older encoding") && reply.unkept.unwrap().contains("move it aside"));
    assert_eq!(fs::read(folder.path.path().join(GAME)).unwrap(), b"caf\xe9");
    assert_eq!(fs::read(folder.path.path().join(AUTOSAVE_FILE)).unwrap(), b"{ half");
    assert_eq!(tab.text(), "x");
}

#[test]
fn no_order_of_edits_saves_and_lost_replies_loses_a_word() {
    let with_a_word = |text: &str, line: usize, word: &str| {
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        let line = line % lines.len();
        lines[line] += word;
        lines.join("\n")
    };
    for seed in 0..60 {
        let (folder, mut dice) = (Folder::with("a\nb\nc\nd\ne\nf\ng\nh"), Seed::new(seed).trial(0).scene(0));
        let (mut tabs, mut words) = ([(); 3].map(|()| folder.tab()), Vec::new());
        for turn in 0..40 {
            let (tab, word, line) = (&mut tabs[dice.pick(3)], format!(" {turn};"), dice.pick(100));
            match dice.pick(7) {
                0 | 1 => tab.edit(&with_a_word(tab.text(), line, &word)),
                2 => folder.write(&with_a_word(&folder.read(), line, &word)),
                3 => drop(folder.sync(tab, true, None)),
                4 => drop(folder.settle(tab, Side::Both)),
                5 => drop(folder.sync(
                    &mut Tab { base: tab.base.clone(), mine: tab.mine.clone(), on_disk: None },
                    false,
                    None,
                )),
                _ => drop(folder.sync(tab, false, None)),
            }
            words.extend((tab.text().contains(&word) || folder.read().contains(&word)).then_some(word));
        }
        for tab in &mut tabs {
            folder.settle(tab, Side::Both);
            folder.sync(tab, true, None);
        }
        let lost = Vec::from_iter(words.iter().filter(|word| !folder.read().contains(*word)));
        assert!(words.len() > 5 && lost.is_empty(), "seed {seed} lost {lost:?} from\n{}", folder.read());
    }
}

#[test]
fn format_1_keeps_its_drafts_its_pins_and_its_undo_steps() {
    let (folder, fixtures) = (Folder::with(""), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1/spreadsheet"));
    for (from, to) in [("page.json", AUTOSAVE_FILE), ("stall.game", "stall.game")] {
        fs::copy(format!("{fixtures}/{from}"), folder.path.path().join(to)).unwrap();
    }
    let old: Value = serde_json::from_slice(&fs::read(format!("{fixtures}/page.json")).unwrap()).unwrap();
    let (old, new) = (&old["works"]["stall.game"], Autosave::read(&folder.page.workspace).unwrap());
    let (entry, draft) = (&new.games["stall.game"], &new.games["stall.game"].work.drafts["stall.game"]);
    assert_eq!(
        (new.last.as_deref(), json!(entry.work.changes)),
        (Some("stall.game"), old["work"]["now"]["changes"].clone())
    );
    assert_eq!(draft.text, old["work"]["now"]["drafts"]["stall.game"]);
    assert_eq!(draft.base.as_deref(), draft.text.strip_suffix("# Not yet saved.\n"));
    assert_eq!(json!(entry.work.pins[0].drafts), old["work"]["pins"][0]["drafts"]);
    let steps = entry.history["past"].as_array().unwrap();
    assert_eq!((steps.len(), &steps[2]["before"]["changes"]), (3, &old["past"][2]["now"]["changes"]));
}
