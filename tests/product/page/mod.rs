//! The live page: its server by HTTP, and the page itself in headless browsers.

mod browser;
mod editor;
mod evening;
mod guards;
mod lost_work;
mod model;
mod standalone;
mod studies;
mod touch;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use ureq::http::Response;

use crate::Workspace;
use browser::{Browser, Screen, eventually, in_each_browser};

const TOMB: &str =
    "# My tomb.\nextends = \"bananas/adventure\"\n\n[run]\ntrials = 4000\n\n[party]\nplayers = 4 # for Fridays\n";
const COIN: &str =
    "param need = 4 in 1..7\nending win\nending loss\nplay:\n    if d6 >= need:\n        end win\n    end loss\n";
const PLAYERS: &str = "[id='set-party.players']";
const NEED: &str = "[id='set-rules.need']";

/// Opens the first of these files in each browser, and waits for its figures.
fn visit(screen: Screen, files: &[(&str, &[u8])], test: impl Fn(&Workspace, &Browser, Served)) {
    in_each_browser(screen, |workspace, browser| {
        files.iter().for_each(|(name, bytes)| _ = workspace.write(name, bytes));
        let served = Served::at(workspace, files[0].0);
        browser.go(&served.address);
        browser.figure();
        test(workspace, browser, served);
        assert!(!browser.text("#notice").contains("a bug of its own"), "{}", browser.text("#notice"));
    });
}

fn evening(file: &str, text: &str, test: impl Fn(&Workspace, &Browser, Served)) {
    visit(Screen::Desktop, &[(file, text.as_bytes())], test);
}

#[track_caller]
fn read_soon(workspace: &Workspace, file: &str, phrase: &str) -> String {
    let read = || std::fs::read_to_string(workspace.path(file)).unwrap_or_default();
    eventually(|| {
        Some(read()).filter(|text| text.contains(phrase)).ok_or(format!("`{phrase}` is not in {file}: {}", read()))
    })
}

/// `tabletune serve`, until it is dropped.
pub struct Served {
    process: Child,
    address: String,
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

fn status_and_text(response: Result<Response<ureq::Body>, ureq::Error>) -> (u16, String) {
    let mut response = response.unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

impl Served {
    pub fn at(workspace: &Workspace, arguments: &str) -> Self {
        let mut command = workspace.command(&format!("serve --no-open {arguments}"));
        // Its agents must learn in view, and not find that another test has done it.
        command.env("TABLETUNE_CACHE", "");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address }
    }

    fn post(&self, path: &str, body: &Value) -> (u16, String) {
        status_and_text(client().post(format!("{}{path}", self.address)).send_json(body))
    }

    pub fn welcome(&self) -> Value {
        self.post("welcome", &Value::Null).1.parse().unwrap()
    }

    /// A build without npm has no CodeMirror.
    fn has_codemirror(&self) -> bool {
        let has_it = self.welcome().to_string().contains("\"hasEditor\":true");
        if !has_it {
            browser::say_skipped("its editor was built without npm");
        }
        has_it
    }

    /// Sends a draft of one file, as a tab would that knew nothing of it.
    fn sync(&self, name: &str, text: &str, saves: bool) -> Value {
        let mine = json!({ "drafts": { name: { "text": text, "base": null } } });
        self.post("sync", &json!({ "game": name, "mine": mine, "saves": saves })).1.parse().unwrap()
    }

    /// The last news of each kind.
    fn ask(&self, question: &Value) -> Value {
        let (status, lines) = self.post("ask", question);
        assert_eq!(status, 200, "{lines}");
        lines.lines().flat_map(|line| serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap()).collect()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
