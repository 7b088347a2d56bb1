//! `trials.csv`: one row for each trial, streamed in order from all threads.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, PoisonError};

use super::Folder;
use crate::engine::Batch;
use crate::error::Result;
use crate::model::Metrics;
use crate::render::csv::{self, Dialect};

const NAME: &str = "trials.csv";

pub struct RawTrials<'a> {
    folder: &'a Folder,
    dialect: Dialect,
    /// The next trial to be written, and the file or why it failed.
    queue: Mutex<(u64, io::Result<BufWriter<File>>)>,
    written: Condvar,
}

impl<'a> RawTrials<'a> {
    pub fn start(folder: &'a Folder, dialect: Dialect, metrics: &Metrics, first_trial: u64) -> Result<Self> {
        folder.make_room_for(&[NAME])?;
        let mut file = folder.create(NAME)?;
        let header = csv::trials_header(metrics, dialect, &mut file);
        Ok(Self { folder, dialect, queue: Mutex::new((first_trial, header.map(|()| file))), written: Condvar::new() })
    }

    /// Waits for the batches before this one. They were claimed earlier by threads that are at work on them.
    pub fn add(&self, batch: &Batch<'_>) -> ControlFlow<()> {
        let text = csv::trials(batch, self.dialect);
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let mut queue = self
            .written
            .wait_while(queue, |(next, _)| *next != batch.trials.start)
            .unwrap_or_else(PoisonError::into_inner);
        if let Ok(file) = &mut queue.1
            && let Err(cause) = text.and_then(|text| file.write_all(&text))
        {
            queue.1 = Err(cause);
        }
        queue.0 = batch.trials.end;
        self.written.notify_all();
        if queue.1.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub fn finish(self) -> Result<()> {
        let (_, file) = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.folder.close(NAME, file.map_err(|cause| self.folder.failed(NAME, &cause))?)
    }
}
