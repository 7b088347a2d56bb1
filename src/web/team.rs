//! How a busy worker keeps in touch with the page, and with the other workers of its team. A worker gets messages only
//! between tasks, so it suspends its WebAssembly stack now and then (JavaScript Promise Integration).

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;

use super::worker;
use crate::engine::Control;
use crate::host::Peers;
use crate::page::Progress;

/// How often a worker pauses, to see if it should stop.
const PAUSE_INTERVAL: Duration = Duration::from_millis(20);

pub struct Team {
    pub rank: usize,
    pub count: usize,
}

impl Peers for Team {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn all_gather(&self, own: &[u8]) -> Option<Vec<Vec<u8>>> {
        let message = |rank| if rank == self.rank { own.to_vec() } else { worker::take_message(rank) };
        worker::broadcast(own).then(|| (0..self.count).map(message).collect())
    }

    fn is_awaited(&self) -> bool {
        worker::has_a_message()
    }
}

/// Does for a single thread what a second one would: reports progress, and passes on a request to stop.
pub struct Poller {
    progress: Arc<Progress>,
    can_pause: bool,
    /// When the next pause is due, and the next report. There are none before the first poll.
    due: Mutex<Option<[Duration; 2]>>,
}

impl Poller {
    pub fn new(progress: Arc<Progress>, can_pause: bool) -> Self {
        Self { progress, can_pause, due: Mutex::default() }
    }

    pub fn poll(&self, control: &Control, send: impl Fn(Value)) {
        let (now, mut due) = (control.now(), self.due.lock().unwrap_or_else(PoisonError::into_inner));
        let [pause, report] = due.get_or_insert([now + PAUSE_INTERVAL, now + Progress::INTERVAL]);
        if now > *report {
            self.progress.events(control).for_each(send);
            *report = now + Progress::INTERVAL;
        }
        if now > *pause && self.can_pause {
            worker::pause().then(|| control.stop());
            *pause = now + PAUSE_INTERVAL;
        }
    }
}
