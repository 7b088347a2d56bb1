//! A headless Chromium that uses a page as a person does. It is driven by fantoccini, a WebDriver client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::Workspace;

pub const ENTER: &str = "\u{e007}";
pub const RIGHT: &str = "\u{e014}";
/// Control is held until the null key.
pub const SELECT_ALL: &str = "\u{e009}a\u{e000}";
pub const UNDO: &str = "\u{e009}z\u{e000}";
/// It is only reached when a test fails.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Browser {
    driver: Child,
    runtime: Runtime,
    client: Client,
    _alone: MutexGuard<'static, ()>,
}

impl Browser {
    /// It downloads to the workspace's `downloads`. `None` if there is no Chromium.
    pub fn start(workspace: &Workspace) -> Option<Self> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(mut driver) = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn() else {
            // The test harness hides what `eprintln!` prints, but not what is written to the handle.
            std::io::stderr().write_all(b"skipped a test of the live page, as there is no chromedriver\n").unwrap();
            return None;
        };
        let mut said = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = said.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        let flags = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-proxy-server \
            --disable-background-networking --window-size=1280,900";
        let options = json!({
            "args": Vec::from_iter(flags.split_whitespace()),
            "prefs": { "download.default_directory": workspace.path("downloads") },
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([("goog:chromeOptions".to_owned(), options)].into_iter().collect());
        let client = runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).unwrap();
        Some(Self { driver, runtime, client, _alone })
    }

    pub fn go(&self, address: &str) {
        self.runtime.block_on(self.client.goto(address)).unwrap();
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.runtime.block_on(self.client.execute(&format!("return {expression}"), Vec::new())).unwrap()
    }

    /// Tries until there is such an element, and it can be acted on.
    fn act(&self, selector: &str, action: impl AsyncFn(Element) -> Result<(), CmdError>) {
        let attempt = async || action(self.client.find(Locator::Css(selector)).await?).await;
        eventually(|| self.runtime.block_on(attempt()).map_err(|error| format!("{selector}: {error}")));
    }

    pub fn click(&self, selector: &str) {
        self.act(selector, async |element| element.click().await);
    }

    pub fn press(&self, selector: &str, keys: &str) {
        self.act(selector, async |element| element.send_keys(keys).await);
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
            Err(why) => assert!(start.elapsed() < TIMEOUT, "{why}"),
        }
        std::thread::sleep(Duration::from_millis(30));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.runtime.block_on(self.client.clone().close()).ok();
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}
