//! The page's files, and what it may ask. None of this is promised to other programs.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router, middleware};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::guard::{self, Guard};
use super::{Shared, runs};
use crate::error::Result;
use crate::render::html;

const MOST_MEGABYTES: usize = 16;

macro_rules! scripts {
    ($($name:literal),+) => { [$(($name, "text/javascript", include_str!(concat!("page/", $name)))),+] };
}

pub fn all(guard: Guard, shared: Arc<Shared>) -> Router {
    let pages = [
        ("", "text/html", include_str!("page/index.html")),
        ("report.css", "text/css", html::STYLE),
        ("page.css", "text/css", include_str!("page/page.css")),
    ];
    let scripts = scripts![
        "controls.js",
        "dom.js",
        "grid.js",
        "keep.js",
        "main.js",
        "pins.js",
        "results.js",
        "rules.js",
        "server.js",
        "start.js",
        "tools.js",
        "work.js"
    ];
    let files = pages.into_iter().chain(scripts).map(|(name, kind, text)| {
        (name, get(move || async move { ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text) }))
    });
    let questions = [
        ("ask", post(|State(shared), Sent(asked)| runs::start(shared, asked))),
        ("changes", get(|State(shared): State<Arc<Shared>>| async move { shared.watch.events() })),
        ("shelf", task(|shared, (): ()| shared.shelf())),
        ("template", task(Shared::template)),
        ("recall", task(|shared, (): ()| shared.desk.recall())),
        ("remember", task(|shared, kept| shared.desk.remember(kept).map(|()| Value::Null))),
        ("save-file", task(Shared::save_file)),
        ("save-scenario", task(Shared::save_scenario)),
    ];
    let add = |router: Router<_>, (name, route)| router.route(&format!("{}{name}", guard.root()), route);
    let router = files.chain(questions).fold(Router::new(), add).layer(DefaultBodyLimit::max(MOST_MEGABYTES << 20));
    router.layer(middleware::from_fn_with_state(guard, guard::check)).with_state(shared)
}

/// Work that may wait for the disk, and has one answer.
fn task<T: DeserializeOwned + Send + 'static>(work: fn(&Shared, T) -> Result<Value>) -> MethodRouter<Arc<Shared>> {
    post(move |State(shared): State<Arc<Shared>>, Sent(sent)| async move {
        match tokio::task::spawn_blocking(move || work(&shared, sent)).await {
            Ok(Ok(answer)) => Json(answer).into_response(),
            Ok(Err(error)) => (StatusCode::UNPROCESSABLE_ENTITY, super::view::sentence(&error)).into_response(),
            Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response(),
        }
    })
}

/// A request's JSON.
struct Sent<T>(T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for Sent<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let refuse = |rejection: JsonRejection| match rejection.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                (status, format!("That is more than the limit of {MOST_MEGABYTES} MiB for a request.")).into_response()
            }
            _ => rejection.into_response(),
        };
        Json::from_request(request, state).await.map(|Json(sent)| Self(sent)).map_err(refuse)
    }
}
