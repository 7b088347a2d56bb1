//! The [`page`](crate::page) with no server: the entry points of the WebAssembly module that `dist/tabletune.html` runs
//! in each of its web workers. The page's side of this is in `assets`.

mod host;
mod team;
mod worker;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::engine::Control;
use crate::error::Result;
use crate::games;
use crate::host::Disk;
use crate::model::Registry;
use crate::page::{Page, Progress, Query, ROUTES, Workspace, view, wording};
use host::HOST;
use team::{Poller, Team};

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| games::registry(Disk::new(HOST.files)));
static PAGE: LazyLock<Result<Page>> =
    LazyLock::new(|| Ok(Page::new(Workspace::open(HOST.files, Path::new("."))?, &REGISTRY, |_| {})));

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| worker::note_a_panic(&panic.to_string())));
}

/// Takes the JSON body of a request to one of the [`ROUTES`], and gives the JSON reply or else a message.
#[wasm_bindgen]
pub fn reply(route: &str, body: &str) -> Result<String, String> {
    let page = PAGE.as_ref().map_err(wording::sentence)?;
    let (_, route) = ROUTES.iter().find(|(name, _)| *name == route).ok_or("there is no such route")?;
    let body = serde_json::from_str(body).map_err(|cause| cause.to_string())?;
    route(page, body).map(|reply| reply.to_string()).map_err(|error| wording::sentence(&error))
}

/// Answers a JSON [`Query`] as the worker of this rank in a team of `count`. The first worker sends the events, of which
/// the last is `error` or `done`. A worker that cannot pause cannot be stopped either, and must be alone.
#[wasm_bindgen(jspi)]
pub fn answer(query: &str, rank: usize, count: usize, can_pause: bool) -> Result<(), String> {
    let page = PAGE.as_ref().map_err(wording::sentence)?;
    let query: Query = serde_json::from_str(query).map_err(|cause| cause.to_string())?;
    let count = if query.needs_a_solution(page) { 1 } else { count };
    if rank >= count {
        return Ok(());
    }
    let send = move |event: Value| _ = (rank == 0).then(|| worker::send(&event.to_string()));

    let (progress, mut control) = (Arc::new(Progress::default()), Control::new(HOST, None));
    let poller = Poller::new(Arc::clone(&progress), can_pause);
    control.poll = Some(Box::new(move |control| poller.poll(control, send)));
    control.peers = (count > 1).then(|| Box::new(Team { rank, count }) as _);

    let answered = page.responder(&control, &progress, &send).answer(&query);
    // A worker that ended early would leave the others waiting for ever. This way they notice.
    control.holds_for_all_peers("the end", true).ok();
    send(answered.map_or_else(|error| view::error(&error), |()| json!({ "done": true })));
    Ok(())
}
