//! `trials.csv`: one row for each trial, streamed in order from all threads.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, PoisonError};

use super::writer::{Dialect, Rows};
use crate::engine::{Batch, Metric};
use crate::error::Result;
use crate::output::Folder;
use crate::results::Case;

const NAME: &str = "trials.csv";

pub struct RawTrials<'a> {
    folder: &'a Folder,
    dialect: Dialect,
    /// The next trial to be written, and the file or why it failed.
    queue: Mutex<(u64, io::Result<BufWriter<File>>)>,
    written: Condvar,
}

impl<'a> RawTrials<'a> {
    pub fn start(folder: &'a Folder, dialect: Dialect, metrics: &[Metric], first_trial: u64) -> Result<Self> {
        folder.make_room_for(&[NAME])?;
        let mut file = folder.create(NAME)?;
        let names = metrics.iter().filter(|metric| metric.is_counted()).map(|metric| metric.name.as_str());
        let header = Rows::start(&mut file, dialect)
            .and_then(|mut rows| rows.header(["case", "trial"].into_iter().chain(names)).and(rows.flush()));
        Ok(Self { folder, dialect, queue: Mutex::new((first_trial, header.map(|()| file))), written: Condvar::new() })
    }

    /// Waits for the batches before this one. They were claimed earlier by threads that are at work on them.
    pub fn add(&self, batch: &Batch<'_>) -> ControlFlow<()> {
        let text = self.format(batch);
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

    fn format(&self, batch: &Batch<'_>) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut rows = Rows::resume(&mut text, self.dialect);
        for (trial, values) in batch.rows() {
            rows.text(Case::BASE)?.whole(trial)?;
            values.iter().try_for_each(|&value| rows.whole(value).map(drop))?;
            rows.end()?;
        }
        rows.flush()?;
        Ok(text)
    }
}
