//! The back end of the live page (`tabletune serve`): it takes a request and produces JSON events. HTTP is left to
//! `serve`.
//!
//! The browser holds the designer's [`work`] (settings, edits and pins), and sends all of it with every request. So the
//! server has no sessions: only a cache of loaded scenarios, and one file of unsaved work in the [`workspace`].

mod answers;
mod assets;
mod controls;
mod live;
mod saving;
mod start;
pub mod view;
mod work;
mod workspace;

use serde_json::Value;

pub use answers::Query;
pub use assets::ASSETS;
pub use workspace::Workspace;

use crate::engine::Control;
use crate::error::Result;
use crate::model::Registry;

/// The state that all requests share.
pub struct Page {
    pub workspace: Workspace,
    registry: &'static Registry,
    cache: work::Cache,
    /// Called with the name of each file that a scenario is read from, so that the server can watch the file.
    on_read: Box<dyn Fn(&str) + Send + Sync>,
}

/// The context of one request while it is being answered.
struct Responder<'a> {
    page: &'a Page,
    control: &'a Control,
    send: &'a (dyn Fn(Value) + Sync),
}

impl Page {
    pub fn new(
        workspace: Workspace,
        registry: &'static Registry,
        on_read: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        Self { workspace, registry, cache: work::Cache::default(), on_read: Box::new(on_read) }
    }

    /// Answers a question on the caller's thread pool, and passes each event to `send` as soon as it is known.
    pub fn answer(&self, query: &Query, control: &Control, send: &(dyn Fn(Value) + Sync)) -> Result<()> {
        Responder { page: self, control, send }.answer(query)
    }
}

impl Responder<'_> {
    fn send(&self, event: Value) {
        (self.send)(event);
    }
}
