//! The back end of the live page (`tabletune serve`): it takes a request and produces JSON events. HTTP is left to
//! `serve`.
//!
//! The browser sends all of the designer's [`work`] (settings, edits and pins) with every question. So the server has no
//! sessions: only a cache of loaded scenarios, and the file in which [`editing`] keeps unsaved work.

mod answers;
mod assets;
mod controls;
mod editing;
mod learning;
mod live;
mod reference;
mod saving;
mod start;
mod studies;
mod templates;
pub mod view;
pub mod wording;
mod work;
mod workspace;

use std::sync::Mutex;

use serde_json::{Value, json};

pub use answers::Query;
pub use assets::ASSETS;
pub use editing::AUTOSAVE_FILE;
pub use workspace::Workspace;

use crate::engine::Control;
use crate::model::Registry;

/// The state that all requests share.
pub struct Page {
    workspace: Workspace,
    registry: &'static Registry,
    cache: work::Cache,
    /// The game that the page opens with, if one was named when the server started.
    first: Option<editing::View>,
    /// Called with the name of each file that the page shows, so that the server can watch the file.
    on_read: Box<dyn Fn(&str) + Send + Sync>,
}

/// One question while it is being answered.
pub struct Responder<'a> {
    page: &'a Page,
    control: &'a Control,
    send: &'a (dyn Fn(Value) + Sync),
    /// Present while an agent learns.
    curve: Mutex<Option<learning::Curve>>,
}

impl Page {
    pub fn new(
        workspace: Workspace,
        registry: &'static Registry,
        on_read: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        Self { workspace, registry, cache: work::Cache::default(), first: None, on_read: Box::new(on_read) }
    }

    /// `send` is given each event of the answer as soon as it is known.
    pub fn responder<'a>(&'a self, control: &'a Control, send: &'a (dyn Fn(Value) + Sync)) -> Responder<'a> {
        Responder { page: self, control, send, curve: Mutex::default() }
    }
}

impl Responder<'_> {
    fn send(&self, event: Value) {
        (self.send)(event);
    }

    /// Sends how far the answer has come. Another thread calls this now and then, while [`answer`](Self::answer) runs.
    pub fn report_progress(&self) {
        let it = self.control;
        let (played, planned, learnt, strength) = (it.played(), it.planned(), it.learnt(), it.strength());
        self.send(
            json!({ "progress": { "played": played, "planned": planned, "learnt": learnt, "strength": strength, "activity": it.activity() } }),
        );
        self.send_the_curve();
    }
}
