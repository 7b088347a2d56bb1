//! Streams `trials.csv`, which has one row for each trial. Threads format their batches in parallel, and take turns to
//! write them in trial order.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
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
    first_trial: u64,
    /// The metrics, which give the file its columns.
    metrics: Metrics,
    queue: Mutex<Queue>,
    /// Notified whenever a batch has been written.
    written: Condvar,
}

struct Queue {
    /// The next trial to be written.
    next: u64,
    /// The open file, or the first error in writing it.
    file: io::Result<BufWriter<File>>,
    /// The file's length before the latest round of trials. If a stop discards that round, the file is truncated to
    /// this.
    length_before_round: u64,
}

impl Queue {
    fn write(&mut self, batch: &Batch<'_>, text: io::Result<Vec<u8>>) -> io::Result<()> {
        let Ok(file) = &mut self.file else { return Ok(()) };
        if batch.opens_a_round {
            self.length_before_round = file.stream_position()?;
        }
        file.write_all(&text?)
    }
}

impl<'a> RawTrials<'a> {
    pub fn start(folder: &'a Folder, dialect: Dialect, metrics: &Metrics, first_trial: u64) -> Result<Self> {
        folder.check_for_conflicts(&[NAME])?;
        let mut file = folder.create(NAME)?;
        let header = csv::trials_header(metrics, dialect, &mut file);
        let queue = Mutex::new(Queue { next: first_trial, file: header.map(|()| file), length_before_round: 0 });
        Ok(Self { folder, dialect, first_trial, metrics: metrics.clone(), queue, written: Condvar::new() })
    }

    /// Writes a batch's rows, after waiting for all earlier batches. That cannot deadlock, as batches are claimed in
    /// order, so each earlier one already has a thread at work on it. Returns `Break` if writing has failed.
    pub fn add(&self, batch: &Batch<'_>) -> ControlFlow<()> {
        let text = csv::trials(batch, &self.metrics, self.dialect);
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let mut queue = self
            .written
            .wait_while(queue, |queue| queue.next != batch.trials.start)
            .unwrap_or_else(PoisonError::into_inner);
        if let Err(cause) = queue.write(batch, text) {
            queue.file = Err(cause);
        }
        queue.next = batch.trials.end;
        self.written.notify_all();
        if queue.file.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// Closes the file, first cutting off any rows beyond the `kept` trials that are in the results.
    pub fn finish(self, kept: u64) -> Result<()> {
        let Queue { next, file, length_before_round } = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        let cut = |mut file: BufWriter<File>| {
            if self.first_trial + kept < next {
                file.flush().and_then(|()| file.get_ref().set_len(length_before_round))?;
            }
            Ok(file)
        };
        self.folder.close(NAME, file.and_then(cut).map_err(|cause| self.folder.failed(NAME, &cause))?)
    }
}
