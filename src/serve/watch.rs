//! Watches the designer's files and the autosave file, and tells every open page by a server-sent event when one changes.
//! It uses the operating system's notifications, through the `notify` crate, and does not poll.

use std::collections::HashSet;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

use crate::page::{AUTOSAVE_FILE, Workspace};

pub struct Watch {
    root: PathBuf,
    /// `None` if the system cannot provide one. A page then rereads its files only when it gets the focus.
    watcher: Mutex<Option<RecommendedWatcher>>,
    watched: Arc<Mutex<Watched>>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
struct Watched {
    /// The files that pages have shown, and the folders above them.
    paths: HashSet<PathBuf>,
    /// The folders that the system watches. One that is removed or replaced drops out, and so is watched afresh.
    folders: HashSet<PathBuf>,
}

impl Watch {
    pub fn of(workspace: &Workspace) -> Self {
        let (changes, watched) = (watch::Sender::new(()), Arc::<Mutex<Watched>>::default());
        let (sender, shared) = (changes.clone(), Arc::clone(&watched));
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let mut watched = shared.lock().unwrap_or_else(PoisonError::into_inner);
            for path in event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths) {
                if watched.paths.contains(&path) {
                    watched.folders.retain(|folder| !folder.starts_with(&path));
                    sender.send_replace(());
                }
            }
        });
        let watch = Self { root: workspace.folder().to_owned(), watcher: Mutex::new(watcher.ok()), watched, changes };
        watch.add(AUTOSAVE_FILE);
        watch
    }

    /// Watches a file, by way of the folders above it. Watching the file itself would fail with editors that save by
    /// renaming a new file over the old one.
    pub fn add(&self, file: &str) {
        let (path, watched) = (self.root.join(file), || self.watched.lock().unwrap_or_else(PoisonError::into_inner));
        let within = || path.ancestors().take_while(|it| it.starts_with(&self.root));
        watched().paths.extend(within().map(Path::to_owned));
        let mut watcher = self.watcher.lock().unwrap_or_else(PoisonError::into_inner);
        for folder in within().skip(1) {
            let is_new = watched().folders.insert(folder.to_owned());
            if is_new && watcher.as_mut().is_none_or(|it| it.watch(folder, RecursiveMode::NonRecursive).is_err()) {
                watched().folders.remove(folder);
            }
        }
    }

    /// The event stream for one page: an event on connecting, and another after any change.
    pub fn events(&self) -> impl IntoResponse + use<> {
        Sse::new(
            WatchStream::new(self.changes.subscribe()).map(|()| Ok::<_, Infallible>(Event::default().data("changed"))),
        )
    }
}
