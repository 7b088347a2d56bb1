//! The page that has no server, `dist/tabletune.html`. These tests are skipped until `scripts/build-page` has made it.

use std::cell::RefCell;

use serde_json::json;

use super::browser::{Browser, ENTER, SAVE, Screen, TO_THE_END, eventually, in_each_browser, say_skipped};
use super::{COIN, NEED, PLAYERS, read_soon};
use crate::promises::fixture;
use crate::{Workspace, assert_says, in_repository};

const SHOP: &str = "param tax = 1 in 0..9\ntable wares from \"wares.csv\"\nmetric total = 0\n\
    play:\n    total = tax + sum(it.price for it in wares)\n";

fn address(fragment: &str) -> String {
    format!("file://{}?workers=3#{fragment}", in_repository("dist/tabletune.html").display())
}

/// Runs a test on the start screen, with a fresh profile of each browser.
fn with_the_page(test: impl Fn(&Workspace, &Browser)) {
    if !in_repository("dist/tabletune.html").exists() {
        return say_skipped("`scripts/build-page` has not been run");
    }
    in_each_browser(Screen::Desktop, |workspace, page| {
        page.go(&address("games"));
        page.sees("#game-list", "Dungeons & Bananas");
        test(workspace, page);
        assert!(!page.text("#notice").contains("a bug of its own"), "{}", page.text("#notice"));
        assert_eq!(
            page.evaluate("performance.getEntriesByType('resource').filter(it => !/^blob:/.test(it.name))"),
            json!([])
        );
    });
}

impl Browser {
    /// Drops files on the page, as from a file manager.
    fn drop_files(&self, files: &[(&str, &[u8])]) {
        self.evaluate(&format!(
            "(dataTransfer => {{
                for (const [name, bytes] of {}) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
                document.body.dispatchEvent(new DragEvent('drop', {{ dataTransfer, bubbles: true, cancelable: true }}));
            }})(new DataTransfer())",
            json!(files)
        ));
    }

    #[track_caller]
    fn shows(&self, game: &str) -> String {
        self.waits_for(&format!("new URLSearchParams(location.hash.slice(1)).get('game') === {}", json!(game)));
        self.figure()
    }

    /// The text that a button downloads, without a file being written.
    fn text_from(&self, button: &str) -> String {
        let text = self.evaluate(&format!(
            "new Promise(done => {{
                const usual = URL.createObjectURL;
                URL.createObjectURL = blob => (URL.createObjectURL = usual, done(blob.text()), '');
                addEventListener('click', event => event.target.download && event.preventDefault(), true);
                HTMLAnchorElement.prototype.click = () => {{}};
                document.querySelector({button:?}).click();
            }})"
        ));
        text.as_str().unwrap().to_owned()
    }

    fn summary(&self) -> String {
        self.text_from("#downloads [value='summary.csv']")
    }

    fn link(&self) -> String {
        self.click("#keep");
        self.click("#make-link");
        self.sees("#link", "tabletune.html#share=1.");
        let link = self.text("#link");
        self.click("#keeping [method=dialog] button");
        link
    }

    fn open_a_link(&self, link: &str) {
        self.go(&address(link.split_once('#').unwrap().1.trim()));
    }

    /// A link that unpacks to the value of this JavaScript expression.
    fn link_to(&self, text: &str) -> String {
        let zipped = format!("new Blob([{text}]).stream().pipeThrough(new CompressionStream('gzip'))");
        let encoded = format!("new Response({zipped}).bytes().then(it => it.toBase64({{ alphabet: 'base64url' }}))");
        format!("#share=1.{}", self.evaluate(&encoded).as_str().unwrap())
    }
}

fn summary_of(workspace: &Workspace, arguments: &str) -> String {
    workspace.ok(&format!("run {arguments} --no-plots --out played"));
    workspace.read("played/summary.csv")
}

#[test]
fn every_game_has_the_summary_that_the_command_gives() {
    with_the_page(|workspace, page| {
        let games = page.evaluate("[...document.querySelectorAll('.cards button')].map(it => it.value)");
        let games: Vec<String> = serde_json::from_value(games).unwrap();
        assert!(
            ["dymaxion/crawl", "library/dymaxion", "library/kuhn"].iter().all(|it| games.contains(&it.to_string()))
        );
        for game in games {
            page.go(&address(&format!("game={game}")));
            page.waits_for("document.getElementById('status').textContent !== ''");
            page.pick("#trials", "10,000");
            page.waits_for("document.getElementById('command').textContent.includes('--trials 10000')");
            page.shows(&game);
            assert_eq!(page.summary(), summary_of(workspace, &format!("{game} --trials 10000")), "{game}");
        }
    });
}

#[test]
fn a_learnt_expert_has_the_summary_that_the_command_gives() {
    with_the_page(|workspace, page| {
        for game in ["skirmish", "kuhn"] {
            let name = format!("{game}.toml");
            let text = format!(
                "extends = \"library/{game}\"\npolicy.name = \"expert\"\nrun.effort = \"quick\"\nrun.trials = 5000\n"
            );
            page.drop_files(&[(&name, text.as_bytes())]);
            page.shows(&name);
            assert_eq!(page.summary(), summary_of(workspace.write(&name, text), &name), "{game}");
        }
    });
}

#[test]
fn a_picked_game_is_edited_kept_across_tabs_and_saved_as_a_download() {
    with_the_page(|workspace, page| {
        workspace.write("coin.game", COIN.replace('\n', "\r\n"));
        page.pick_a_file("#file-picker", &workspace.path("coin.game"));
        page.shows("coin.game");
        let (first, _second) = (page.tab(), page.open_a_tab(&address("game=coin.game")));
        page.figure();
        page.fill(NEED, &format!("7{ENTER}"));
        page.switch_to(&first);
        page.edit(&format!("{TO_THE_END}# Mine."));
        page.delivers();
        page.reload();
        page.has_rules(&format!("{COIN}# Mine."));
        page.sees_only(NEED, "7");
        page.sees("#headline strong", "0");
        page.edit(SAVE);
        assert_eq!(read_soon(workspace, "downloads/coin.game", "# Mine."), COIN.replace('\n', "\r\n") + "# Mine.");
    });
}

#[test]
fn a_picked_folder_keeps_its_tables_in_their_own_folder() {
    with_the_page(|_, page| {
        let rules = SHOP.replace("wares.csv", "sheets/wares.csv");
        let files =
            json!({ "shop/shop.game": rules, "shop/sheets/wares.csv": "name,price\nRope,4\n", "shop/.git/a.toml": "" });
        // Not every driver can pick a folder, so these are the files that the picker would give.
        page.evaluate(&format!(
            "((picker, picked) => {{
                for (const [value, text] of Object.entries({files}))
                    picked.push(Object.defineProperty(new File([text], 'name'), 'webkitRelativePath', {{ value }}));
                Object.defineProperty(picker, 'files', {{ value: picked }}).dispatchEvent(new Event('change'));
            }})(document.getElementById('folder-picker'), [])"
        ));
        assert_eq!(page.shows("shop/shop.game"), "5");
    });
}

#[test]
fn a_dropped_file_replaces_another_only_when_asked_to() {
    with_the_page(|_, page| {
        page.drop_files(&[
            ("shop.game", SHOP.as_bytes()),
            ("wares.csv", "\u{feff}name;price\r\nPâté;2\r\n".as_bytes()),
            ("a.pdf", b""),
        ]);
        assert_eq!(page.shows("shop.game"), "3");
        page.sees("#notice", "It left out “a.pdf”");
        page.drop_files(&[("wares.csv", b"name,price\nRope,4\n")]);
        page.click("#replacing [value=replace]");
        page.sees_only("#headline strong", "5");
        page.drop_files(&[("shop.game", SHOP.as_bytes()), ("wares.csv", b"name,price\nRope,8\n")]);
        page.click("#replacing [value=both]");
        assert_eq!(page.shows("opened-1/shop.game"), "9");
        page.go(&address("game=shop.game"));
        assert_eq!(page.shows("shop.game"), "5");
    });
}

#[test]
fn a_link_opens_in_a_fresh_profile_with_the_same_rules_and_figures() {
    let shared = RefCell::new(Vec::new());
    with_the_page(|_, page| {
        page.drop_files(&[("shop.game", SHOP.as_bytes()), ("wares.csv", "name,price\nPâté,2\n".as_bytes())]);
        page.shows("shop.game");
        page.pin();
        page.fill("[id='set-rules.tax']", &format!("4{ENTER}"));
        page.edit(&format!("{TO_THE_END}    total += d6"));
        page.sees("#headline strong", "9.");
        page.figure();
        shared.borrow_mut().push((page.link(), page.rules(), page.summary()));
    });
    with_the_page(|_, page| {
        for (number, (link, rules, summary)) in (1..).zip(shared.borrow().iter().rev()) {
            page.open_a_link(link);
            page.shows(&format!("shared-{number}/shop.game"));
            assert_eq!(page.summary(), *summary);
            page.edit("");
            page.has_rules(rules);
        }
    });
}

#[test]
fn a_link_leaves_the_readers_own_work_on_that_game_alone() {
    with_the_page(|_, page| {
        page.click("[value='bananas/challenge']");
        page.fill(PLAYERS, &format!("6{ENTER}"));
        page.sees("#unsaved", "settings");
        let (theirs, link) = (page.figure(), page.link());
        page.fill(PLAYERS, &format!("2{ENTER}"));
        page.click("#games");
        page.paste("#pasted-link", &format!("Try this ({link})."));
        page.keys(ENTER);
        assert_eq!(page.shows("shared-1/bananas-challenge.toml"), theirs);
        page.go(&address("game=bananas/challenge"));
        page.sees_only(PLAYERS, "2");
    });
}

#[test]
fn a_bad_link_is_refused_and_a_links_text_stays_text() {
    with_the_page(|_, page| {
        let whole = fixture("page", "link.txt");
        let with_a_file = |name: &str| json!(json!({ "format": 1, "files": { name: "" }, "games": [] }).to_string());
        let refused = [
            (whole[..whole.len() - 9].to_owned(), "it is cut short"),
            (whole.replace("share=1.", "share=2."), "from a newer tabletune"),
            (page.link_to("' '.repeat(9e6)"), "more than the limit of 8 MB"),
            (page.link_to("'[1]'"), "does not hold work from tabletune"),
            (page.link_to(&with_a_file("../mine.game").to_string()), "outside"),
            (page.link_to(&with_a_file(".tabletune-page.json").to_string()), "it is hidden"),
        ];
        for (link, cause) in refused {
            page.open_a_link(&link);
            page.sees("#notice", cause);
            assert_eq!(page.text("#stored-files"), "");
        }

        let (name, markup) = ("a&amp;b.game", "<img src=x onerror=alert(1)>");
        let game = json!({ "game": name, "work": { "pins": [{ "name": markup }] } });
        let archive = json!({ "format": 1, "files": { name: format!("game \"{markup}\"\n{COIN}") }, "games": [game] });
        page.open_a_link(&page.link_to(&json!(archive.to_string()).to_string()));
        page.shows("shared-1/a&amp;b.game");
        assert_says(&page.text("#title"), &[markup, name]);
        assert_eq!(page.evaluate("document.images.length"), 0);
    });
}

#[test]
fn format_1_links_backups_and_stored_work_open_whole() {
    with_the_page(|_, page| {
        let is_whole = |game: &str| {
            page.shows(game);
            assert_says(&page.summary(), &["Pin 1,total,6.0,", "Now,total,12."]);
            page.sees_only("[id='set-rules.tax']", "4");
            page.edit("");
            page.has_rules(&fixture("page", "edited.game"));
        };
        page.evaluate(&format!(
            "new Promise(done => indexedDB.open('tabletune', 1).onsuccess = ({{ target }}) => {{
                const writing = target.result.transaction(['files', 'revision'], 'readwrite');
                const {{ files, revision }} = {};
                for (const name in files) writing.objectStore('files').put(new TextEncoder().encode(files[name]), name);
                writing.objectStore('revision').put(revision, 'revision');
                writing.oncomplete = () => done();
            }})",
            fixture("page", "storage.json")
        ));
        page.go(&address("game=shop.game"));
        is_whole("shop.game");
        page.open_a_link(&fixture("page", "link.txt"));
        is_whole("shared-1/shop.game");
        page.drop_files(&[("tabletune-work.json", fixture("page", "backup.json").as_bytes())]);
        is_whole("restored-1/shop.game");
    });
}

#[test]
fn work_that_cannot_be_stored_goes_on_and_can_be_downloaded() {
    with_the_page(|_, page| {
        page.drop_files(&[("coin.game", COIN.as_bytes())]);
        page.shows("coin.game");
        page.evaluate("void (window.put = IDBObjectStore.prototype.put)");
        page.evaluate(
            "void (IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') })",
        );
        page.edit(&format!("{TO_THE_END}# Mine."));
        page.sees("#unstored", "This browser's storage is full. Your latest work is only in this tab");
        page.delivers();
        let backup = page.text_from("#rescue");
        assert_says(&backup, &["# Mine."]);

        page.evaluate("void (IDBObjectStore.prototype.put = window.put)");
        page.edit(" More.");
        page.sees_only("#unstored", "");
        page.delivers();
        page.reload();
        page.has_rules(&format!("{COIN}# Mine. More."));
        page.drop_files(&[("tabletune-work.json", backup.as_bytes())]);
        page.shows("restored-1/coin.game");
        page.edit("");
        page.has_rules(&format!("{COIN}# Mine."));
    });
}

#[test]
fn a_worker_that_crashes_is_a_message_and_the_next_change_plays_again() {
    with_the_page(|_, page| {
        page.drop_files(&[("coin.game", COIN.as_bytes())]);
        page.shows("coin.game");
        page.evaluate(
            "void (usual => Worker.prototype.postMessage = function (message, ...rest) {
                if (message.job?.task.query?.includes('\"rules.need\":\"6\"')) message.job.files = null;
                usual.call(this, message, ...rest);
            })(Worker.prototype.postMessage)",
        );
        page.fill(NEED, &format!("6{ENTER}"));
        page.sees("#problem", "Your work is safe.");
        page.fill(NEED, &format!("1{ENTER}"));
        page.sees("#headline strong", "100");
    });
}

#[test]
fn a_change_cancels_a_run_that_would_take_hours() {
    with_the_page(|_, page| {
        let slow = "param n = 90000 in 1..90000\nmetric x = 0\nplay:\n    for _ in 1..n:\n        x += if(n == 1, 1, d2 - 1)\n";
        page.drop_files(&[
            ("slow.game", slow.as_bytes()),
            ("slow.toml", b"extends = \"slow.game\"\nrun.trials = 20000000\n"),
        ]);
        eventually(|| {
            Some(page.text("#headline strong")).filter(|it| it.starts_with('4')).ok_or(page.text("#summary"))
        });
        page.fill("[id='set-rules.n']", &format!("1{ENTER}"));
        page.sees_only("#headline strong", "1");
    });
}
