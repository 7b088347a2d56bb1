//! Handles the `ask` route: runs a query on a thread pool of its own, and streams its events as newline-delimited JSON.
//! The run is cancelled when the browser closes the connection.

use std::convert::Infallible;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::AppState;
use crate::engine::Control;
use crate::error::Error;
use crate::native::HOST;
use crate::native::STACK_BYTES;
use crate::page::{Page, Progress, Query, view};

pub const MOST_AT_ONCE: usize = 4;

/// How long a request waits for a free slot. It is long enough for cancelled runs to end.
const WAIT_FOR_A_PERMIT: Duration = Duration::from_secs(3);

struct Run<'a> {
    page: &'a Page,
    control: &'a Control,
    lines: UnboundedSender<String>,
}

/// Stops the trials when the response is dropped.
struct StopOnDrop(Arc<Control>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// Starts a run and returns its streaming response, or status 429 if too many runs are under way.
pub async fn start(shared: Arc<AppState>, query: Query) -> Response {
    let Ok(Ok(permit)) = tokio::time::timeout(WAIT_FOR_A_PERMIT, Arc::clone(&shared.runs).acquire_owned()).await else {
        let busy =
            format!("{MOST_AT_ONCE} runs are under way, which is the limit. Wait for one, or close another tab.");
        return (StatusCode::TOO_MANY_REQUESTS, busy).into_response();
    };
    let (control, (lines, answer)) = (Arc::new(Control::new(HOST, None)), unbounded_channel());
    let stop_on_drop = StopOnDrop(Arc::clone(&control));
    tokio::task::spawn_blocking(move || {
        Run { page: &shared.page, control: &control, lines }.stream_answer(&query);
        drop(permit);
    });
    let answer = UnboundedReceiverStream::new(answer).map(move |line| {
        let _until_dropped = &stop_on_drop;
        Ok::<_, Infallible>(line)
    });
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(answer)).into_response()
}

impl Run<'_> {
    fn send(&self, event: Value) {
        self.lines.send(format!("{event}\n")).ok();
    }

    /// Answers the query, sending progress events until it ends. The last event is `error` or `done`.
    fn stream_answer(&self, query: &Query) {
        let pool = match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
            Ok(pool) => pool,
            Err(cause) => return self.send(view::error(&Error::new(format!("cannot start threads: {cause}")))),
        };
        let (working, outcome) = mpsc::channel();
        let (progress, send) = (Progress::default(), |event| self.send(event));
        let responder = &self.page.responder(self.control, &progress, &send);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(working.send(responder.answer(query))));
            loop {
                match outcome.recv_timeout(Progress::INTERVAL) {
                    Ok(Ok(())) => break self.send(json!({ "done": true })),
                    Ok(Err(error)) => break self.send(view::error(&error)),
                    Err(mpsc::RecvTimeoutError::Disconnected) => {
                        let bug = Error::new("tabletune met a bug of its own, which the terminal tells of");
                        break self.send(view::error(&bug.help("your work is safe, and Undo steps back from this")));
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => progress.events(self.control).for_each(send),
                }
            }
        });
    }
}
