//! The back end of the live page: it takes a request and produces JSON events. `serve` carries those over HTTP, and
//! `web` between a page and its workers.
//!
//! The browser sends all of the designer's [`work`] (settings, edits and pins) with every question. So the server has no
//! sessions: only a cache of loaded scenarios, and the file in which [`editing`] keeps unsaved work.

mod answers;
#[cfg(target_family = "wasm")]
mod archive;
mod assets;
mod controls;
mod editing;
mod learning;
mod live;
mod progress;
mod reference;
mod routes;
mod saving;
mod start;
mod studies;
mod templates;
pub mod view;
pub mod wording;
mod work;
mod workspace;

use serde_json::Value;

pub use answers::Query;
pub use assets::ASSETS;
pub use editing::AUTOSAVE_FILE;
pub use progress::Progress;
pub use routes::{ROUTES, Route};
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
    progress: &'a Progress,
    send: &'a (dyn Fn(Value) + Sync),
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
    pub fn responder<'a>(
        &'a self,
        control: &'a Control,
        progress: &'a Progress,
        send: &'a (dyn Fn(Value) + Sync),
    ) -> Responder<'a> {
        Responder { page: self, control, progress, send }
    }
}

impl Responder<'_> {
    fn send(&self, event: Value) {
        (self.send)(event);
    }
}
