//! The live page's logic: a request comes in, and JSON events go out. It knows nothing of HTTP, which is in `serve`.
//!
//! The browser holds the designer's [`work`], and sends all of it with every question. So this side keeps only a cache
//! of loaded scenarios, and the one file in the [`workspace`] that holds unsaved work.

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

pub use answers::Asked;
pub use assets::ASSETS;
pub use workspace::Workspace;

use crate::engine::Control;
use crate::error::Result;
use crate::model::Registry;

/// What all requests share.
pub struct Page {
    pub workspace: Workspace,
    registry: &'static Registry,
    cache: work::Cache,
    /// It is given the name of each file that a scenario is read from, so that the face can watch it for changes.
    on_read: Box<dyn Fn(&str) + Send + Sync>,
}

/// One question while it is being answered.
struct Run<'a> {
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
    pub fn answer(&self, asked: &Asked, control: &Control, send: &(dyn Fn(Value) + Sync)) -> Result<()> {
        Run { page: self, control, send }.answer(asked)
    }
}

impl Run<'_> {
    fn send(&self, event: Value) {
        (self.send)(event);
    }
}
