//! Watches the designer's files, and tells the page of each change by a server-sent event. It uses the operating
//! system's notifications, through the `notify` crate, and does not poll.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::broadcast;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::BroadcastStream;

use crate::page::Workspace;

pub struct Watch {
    folder: PathBuf,
    /// The watcher and the folders that it watches. `None` if the system cannot provide one: the page then rereads its
    /// files only when its tab is shown.
    watcher: Mutex<Option<(RecommendedWatcher, Vec<PathBuf>)>>,
    /// Carries the name of each changed file to every open page.
    changes: broadcast::Sender<String>,
}

impl Watch {
    pub fn of(workspace: &Workspace) -> Self {
        let (changes, disk) = (broadcast::Sender::new(64), workspace.disk(Default::default()));
        let sender = changes.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
            paths.filter_map(|path| disk.name(&path).ok()).for_each(|name| drop(sender.send(name)));
        });
        Self {
            folder: workspace.folder().to_owned(),
            watcher: Mutex::new(watcher.ok().map(|it| (it, Vec::new()))),
            changes,
        }
    }

    /// Starts to watch a file's folder. Watching the file itself would fail with editors that save by renaming a new
    /// file over the old one.
    pub fn add(&self, file: &str) {
        let folder = self.folder.join(Path::new(file).with_file_name(""));
        if let Some((watcher, folders)) = &mut *self.watcher.lock().unwrap_or_else(PoisonError::into_inner)
            && !folders.contains(&folder)
            && watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok()
        {
            folders.push(folder);
        }
    }

    /// The event stream for one page: an empty name on connecting, and then the name of each file that changes.
    pub fn events(&self) -> impl IntoResponse + use<> {
        let names = BroadcastStream::new(self.changes.subscribe()).filter_map(Result::ok);
        let events = tokio_stream::once(String::new()).chain(names);
        Sse::new(events.map(|name| Ok::<_, Infallible>(Event::default().data(serde_json::json!(name).to_string()))))
    }
}
