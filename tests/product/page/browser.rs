//! Just enough of WebDriver to use a page as a person does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{client, status_and_text};
use crate::Desk;

pub const ENTER: &str = "\u{e007}";
pub const RIGHT: &str = "\u{e014}";
/// Control is held until the null key.
pub const SELECT_ALL: &str = "\u{e009}a\u{e000}";
pub const UNDO: &str = "\u{e009}z\u{e000}";
/// It is only reached when a test fails.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Browser {
    driver: Child,
    session: String,
    _alone: MutexGuard<'static, ()>,
}

impl Browser {
    /// It downloads to the desk's `downloads`. `None` if there is no Chromium.
    pub fn start(desk: &Desk) -> Option<Self> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(mut driver) = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn() else {
            // What a test prints is hidden, but not what it writes.
            std::io::stderr().write_all(b"skipped a test of the live page, as there is no chromedriver\n").unwrap();
            return None;
        };
        let mut said = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = said.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        let mut browser = Self { driver, session: format!("http://127.0.0.1:{port}/session"), _alone };
        let flags = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-proxy-server \
                     --disable-background-networking --window-size=1280,900";
        let options = json!({
            "args": Vec::from_iter(flags.split_whitespace()),
            "prefs": { "download.default_directory": desk.path("downloads") },
        });
        let session =
            browser.tell("", &json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": options } } }));
        browser.session += &format!("/{}", session.unwrap()["sessionId"].as_str().unwrap());
        Some(browser)
    }

    fn tell(&self, path: &str, body: &Value) -> Result<Value, String> {
        match status_and_text(client().post(format!("{}{path}", self.session)).send_json(body)) {
            (200, answer) => Ok(serde_json::from_str::<Value>(&answer).unwrap()["value"].take()),
            (_, refusal) => Err(refusal),
        }
    }

    pub fn go(&self, address: &str) {
        self.tell("/url", &json!({ "url": address })).unwrap();
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.tell("/execute/sync", &json!({ "script": format!("return {expression}"), "args": [] })).unwrap()
    }

    /// As soon as there is such an element to do it to.
    fn act(&self, selector: &str, deed: &str, body: &Value) {
        eventually(|| {
            let found = self.tell("/element", &json!({ "using": "css selector", "value": selector }))?;
            let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
            self.tell(&format!("/element/{id}/{deed}"), body)
        });
    }

    pub fn click(&self, selector: &str) {
        self.act(selector, "click", &json!({}));
    }

    pub fn press(&self, selector: &str, keys: &str) {
        self.act(selector, "value", &json!({ "text": keys }));
    }

    pub fn fill(&self, selector: &str, text: &str) {
        self.press(selector, &format!("{SELECT_ALL}{text}"));
    }

    /// What can be seen of it, or what it holds if it is a box.
    pub fn text(&self, selector: &str) -> String {
        let text =
            self.evaluate(&format!("(it => it?.value ?? it?.innerText ?? '')(document.querySelector({selector:?}))"));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, phrase: &str) {
        eventually(|| {
            let text = self.text(selector);
            if text.contains(phrase) { Ok(()) } else { Err(format!("`{phrase}` is not in {selector}: {text}")) }
        });
    }

    /// The headline figure, once its trials are done.
    pub fn figure(&self) -> String {
        eventually(|| match self.evaluate("document.getElementById('bench').ariaBusy").as_str() {
            Some("false") => Ok(self.text("#headline strong")),
            _ => Err("the trials never ended".to_owned()),
        })
    }
}

#[track_caller]
pub fn eventually<T>(attempt: impl Fn() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(done) => return done,
            Err(why) => assert!(start.elapsed() < PATIENCE, "{why}"),
        }
        std::thread::sleep(Duration::from_millis(30));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        client().delete(&self.session).call().ok();
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}
