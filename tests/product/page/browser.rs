//! Headless browsers that use a page as a person does. They are driven by fantoccini, a WebDriver client.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use fantoccini::actions::{InputSource, KeyAction, KeyActions, MouseActions, PointerAction, TouchActions};
use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::wd::WindowHandle;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::Workspace;

pub const BACKSPACE: &str = "\u{e003}";
pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const END: &str = "\u{e010}";
pub const RIGHT: &str = "\u{e014}";
pub const DOWN: &str = "\u{e015}";
/// Shift and Control are held until the null key.
const MODIFIERS: [char; 2] = ['\u{e008}', '\u{e009}'];
const RELEASE: char = '\u{e000}';
pub const SHIFT_TAB: &str = "\u{e008}\u{e004}\u{e000}";
pub const SELECT_ALL: &str = "\u{e009}a\u{e000}";
pub const UNDO: &str = "\u{e009}z\u{e000}";
pub const SAVE: &str = "\u{e009}s\u{e000}";
pub const TO_THE_START: &str = "\u{e009}\u{e011}\u{e000}";
pub const TO_THE_END: &str = "\u{e009}\u{e010}\u{e000}";
/// It is only reached when a test fails.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A function that gives what can be seen of an element, or what it holds if it is a box.
const VISIBLE_TEXT: &str = "it => it?.matches('input, select') ? it.value : it?.checkVisibility() ? it.innerText : ''";

/// The text in the editor that is in view, of either kind. CodeMirror draws only the lines near the screen.
pub const EDITORS_TEXT: &str = "(it => it?.querySelector('textarea')?.value ??
    [...it?.shadowRoot?.querySelectorAll('.cm-line') ?? []].map(line => line.textContent).join('\\n')
)(document.querySelector('#editor > .shown'))";

#[derive(Clone, Copy, PartialEq)]
pub enum Screen {
    Desktop,
    /// It is narrow, and is used by touch.
    Phone,
}

pub struct Browser {
    driver: Child,
    runtime: Runtime,
    client: Client,
}

/// Runs a test in Chromium and in Firefox, each with a workspace of its own, to whose `downloads` it downloads.
pub fn in_each_browser(screen: Screen, test: impl Fn(&Workspace, &Browser)) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    for (driver, capabilities) in [("chromedriver", chromium as fn(_, &Workspace) -> _), ("geckodriver", firefox)] {
        let workspace = Workspace::new();
        match Browser::start(driver, capabilities(screen, &workspace)) {
            Some(browser) => {
                println!("with {driver}");
                test(&workspace, &browser);
            }
            None => say_skipped(&format!("there is no {driver}")),
        }
    }
}

/// The test harness hides what `eprintln!` prints, but not what is written to the handle.
pub fn say_skipped(cause: &str) {
    std::io::stderr().write_all(format!("skipped a test of the live page, as {cause}\n").as_bytes()).unwrap();
}

fn chromium(screen: Screen, workspace: &Workspace) -> Value {
    let flags = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-proxy-server \
        --disable-background-networking --window-size=1280,900";
    let mut options = json!({
        "args": Vec::from_iter(flags.split_whitespace()),
        "prefs": { "download.default_directory": workspace.path("downloads") },
    });
    if screen == Screen::Phone {
        options["mobileEmulation"] = json!({ "deviceMetrics": { "width": 390, "height": 800, "touch": true } });
    }
    json!({ "goog:chromeOptions": options })
}

fn firefox(screen: Screen, workspace: &Workspace) -> Value {
    // Firefox makes no window narrower than 500 pixels. Its pointers are bits: 1 is coarse, 2 is fine and 4 can hover.
    let (width, pointers) = if screen == Screen::Phone { ("--width=500", 1) } else { ("--width=1280", 6) };
    let prefs = json!({
        "browser.download.folderList": 2,
        "browser.download.dir": workspace.path("downloads"),
        "browser.download.alwaysOpenPanel": false,
        "network.proxy.type": 0,
        "dom.w3c_touch_events.enabled": i32::from(screen == Screen::Phone),
        "ui.primaryPointerCapabilities": pointers,
        "ui.allPointerCapabilities": pointers,
    });
    json!({ "moz:firefoxOptions": { "args": ["--headless", width, "--height=900"], "prefs": prefs } })
}

impl Browser {
    fn start(program: &str, capabilities: Value) -> Option<Self> {
        let mut command = Command::new(program);
        command.arg("--port=0").args((program == "geckodriver").then_some("--websocket-port=0"));
        let mut driver = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut said = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port_in = |line: String| {
            let (_, port) = line.split_once("successfully on port ").or(line.split_once("Listening on 127.0.0.1:"))?;
            Some(port.replace('.', ""))
        };
        let port = said.find_map(port_in).unwrap();
        std::thread::spawn(move || said.for_each(drop));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(capabilities).unwrap());
        let client = runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).unwrap();
        Some(Self { driver, runtime, client })
    }

    pub fn go(&self, address: &str) {
        self.runtime.block_on(self.client.goto(address)).unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    pub fn back(&self) {
        self.runtime.block_on(self.client.back()).unwrap();
    }

    pub fn tab(&self) -> WindowHandle {
        self.runtime.block_on(self.client.window()).unwrap()
    }

    pub fn switch_to(&self, tab: &WindowHandle) {
        self.runtime.block_on(self.client.switch_to_window(tab.clone())).unwrap();
    }

    pub fn open_a_tab(&self, address: &str) -> WindowHandle {
        self.switch_to(&self.runtime.block_on(self.client.new_window(true)).unwrap().handle);
        self.go(address);
        self.tab()
    }

    /// Says yes to the browser's own question.
    pub fn confirm(&self) {
        eventually(|| self.runtime.block_on(self.client.accept_alert()).map_err(|error| error.to_string()));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.runtime.block_on(self.client.execute(&format!("return {expression}"), Vec::new())).unwrap()
    }

    #[track_caller]
    pub fn waits_for(&self, condition: &str) {
        eventually(|| (self.evaluate(condition) == true).then_some(()).ok_or(format!("never true: {condition}")));
    }

    /// Tries until there is such an element, and it can be acted on.
    #[track_caller]
    fn act(&self, selector: &str, action: impl AsyncFn(Element) -> Result<(), CmdError>) {
        let attempt = async || action(self.client.find(Locator::Css(selector)).await?).await;
        eventually(|| self.runtime.block_on(attempt()).map_err(|error| format!("{selector}: {error}")));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.act(selector, async |element| element.click().await);
    }

    /// Picks from a drop-down list.
    #[track_caller]
    pub fn pick(&self, selector: &str, label: &str) {
        self.act(selector, async |element| element.select_by_label(label).await);
    }

    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        self.act(selector, async |element| element.send_keys(keys).await);
    }

    #[track_caller]
    pub fn pick_a_file(&self, picker: &str, file: &Path) {
        self.press(picker, file.to_str().unwrap());
    }

    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.press(selector, SELECT_ALL);
        self.keys(text);
    }

    /// Types wherever the focus is.
    pub fn keys(&self, keys: &str) {
        let (mut actions, mut held) = (KeyActions::new("keyboard".into()), Vec::new());
        for value in keys.chars() {
            let (down, up) = match value {
                RELEASE => (None, std::mem::take(&mut held)),
                _ if MODIFIERS.contains(&value) => (Some(value), Vec::new()),
                _ => (Some(value), vec![value]),
            };
            held.extend(down.filter(|_| up.is_empty()));
            let presses = down.map(|value| KeyAction::Down { value }).into_iter();
            actions =
                presses.chain(up.into_iter().map(|value| KeyAction::Up { value })).fold(actions, InputSource::then);
        }
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
    }

    /// Copies a text, as from a spreadsheet, and pastes it in a box.
    #[track_caller]
    pub fn paste(&self, selector: &str, text: &str) {
        let add = "document.body.prepend(Object.assign(document.createElement('textarea'), { id: 'other-program'";
        self.evaluate(&format!("{add}, value: {} }}))", json!(text)));
        self.press("#other-program", SELECT_ALL);
        self.keys("\u{e009}c\u{e000}");
        self.evaluate("document.getElementById('other-program').remove()");
        self.click(selector);
        self.keys("\u{e009}v\u{e000}");
    }

    /// The point of the window that lies this share of the way across an element, once that can be seen.
    #[track_caller]
    pub fn point_in(&self, selector: &str, share: f64) -> [f64; 2] {
        let element = format!("document.querySelector({selector:?})");
        self.waits_for(&format!("{element}?.checkVisibility() ?? false"));
        // The page may still be gliding after a swipe.
        let rects = "async it => (it.scrollIntoView({ block: 'center' }), [it.getBoundingClientRect().toJSON(),
            await new Promise(done => setTimeout(() => done(it.getBoundingClientRect().toJSON()), 100))])";
        let rect = eventually(|| {
            let rects = self.evaluate(&format!("({rects})({element})"));
            if rects[0] == rects[1] { Ok(rects[0].clone()) } else { Err(format!("{selector} keeps moving")) }
        });
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| rect[name].as_f64().unwrap());
        [x + share * width, y + height / 2.0].map(f64::round)
    }

    /// Puts a finger down, moves it in a few steps, and lifts it.
    pub fn touch(&self, [x, y]: [f64; 2], [right, down]: [f64; 2]) {
        let at = |share: f64| PointerAction::MoveTo {
            duration: None,
            x: (x + share * right).round(),
            y: (y + share * down).round(),
        };
        let moves = (1..=8).map(|step| at(f64::from(step) / 8.0));
        let all = [at(0.0), PointerAction::Down { button: 0 }]
            .into_iter()
            .chain(moves)
            .chain([PointerAction::Up { button: 0 }]);
        self.runtime
            .block_on(self.client.perform_actions(all.fold(TouchActions::new("finger".into()), InputSource::then)))
            .unwrap();
    }

    #[track_caller]
    pub fn tap(&self, selector: &str) {
        self.touch(self.point_in(selector, 0.5), [0.0, 0.0]);
    }

    pub fn point_at(&self, [x, y]: [f64; 2]) {
        let action = PointerAction::MoveTo { duration: None, x: x.round(), y: y.round() };
        self.runtime.block_on(self.client.perform_actions(MouseActions::new("mouse".into()).then(action))).unwrap();
    }

    /// What can be seen of it, or what it holds if it is a box.
    pub fn text(&self, selector: &str) -> String {
        let text = self.evaluate(&format!("({VISIBLE_TEXT})(document.querySelector({selector:?}))"));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, phrase: &str) {
        eventually(|| {
            let text = self.text(selector);
            if text.contains(phrase) { Ok(()) } else { Err(format!("`{phrase}` is not in {selector}: {text}")) }
        });
    }

    /// Waits until a box holds, or an element shows, exactly this.
    #[track_caller]
    pub fn sees_only(&self, selector: &str, wanted: &str) {
        eventually(|| {
            Some(self.text(selector))
                .filter(|it| it != wanted)
                .map_or(Ok(()), |it| Err(format!("{selector} has `{it}`")))
        });
    }

    /// The headline figure, once its trials are done.
    #[track_caller]
    pub fn figure(&self) -> String {
        // One script checks and reads, as a run that began between two would hide the figure.
        let is_done = "document.getElementById('bench').ariaBusy === 'false'";
        let read = format!("{is_done} ? ({VISIBLE_TEXT})(document.querySelector('#headline strong')) : null");
        eventually(|| self.evaluate(&read).as_str().map(str::to_owned).ok_or("the trials never end".to_owned()))
    }

    /// Pins the settings, and waits until the pin is there.
    #[track_caller]
    pub fn pin(&self) {
        let count = "document.querySelectorAll('#pins li').length";
        let before = self.evaluate(count);
        self.click("#pin");
        self.waits_for(&format!("{count} > {before}"));
    }

    /// Goes to the Rules tab, and types in its editor.
    #[track_caller]
    pub fn edit(&self, keys: &str) {
        self.click("#tabs [data-tab=rules]");
        let text = "(it => it?.querySelector('textarea') ?? it?.shadowRoot?.querySelector('.cm-content'))";
        self.waits_for(&format!(
            "(it => (it?.focus(), Boolean(it)))({text}(document.querySelector('#editor > .shown')))"
        ));
        self.keys(keys);
    }

    pub fn rules(&self) -> String {
        self.evaluate(EDITORS_TEXT).as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn has_rules(&self, wanted: &str) {
        eventually(|| {
            Some(self.rules()).filter(|it| it != wanted).map_or(Ok(()), |it| Err(format!("the editor has:\n{it}")))
        });
    }

    /// Waits until some part of the editor shows a phrase.
    #[track_caller]
    pub fn editor_shows(&self, selector: &str, phrase: &str) {
        let parts = format!(
            "[...(it => it?.shadowRoot ?? it)(document.querySelector('#editor > .shown'))?.querySelectorAll({selector:?}) ?? []]"
        );
        self.waits_for(&format!("{parts}.some(it => it.textContent.includes({phrase:?}))"));
    }

    /// Waits until the server has acknowledged every edit.
    #[track_caller]
    pub fn delivers(&self) {
        self.waits_for("localStorage.length === 0");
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
