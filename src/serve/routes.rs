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
use crate::page::{ASSETS, Page, view};

const MOST_MEGABYTES: usize = 16;

pub fn all(guard: Guard, shared: Arc<Shared>) -> Router {
    let files = ASSETS.iter().map(|asset| {
        let headers = [(header::CONTENT_TYPE, format!("{}; charset=utf-8", asset.media_type))];
        (asset.name, get(move || async move { (headers, asset.text) }))
    });
    let questions = [
        ("ask", post(|State(shared), Sent(asked)| runs::start(shared, asked))),
        ("changes", get(|State(shared): State<Arc<Shared>>| async move { shared.watch.events() })),
        ("games", task(|page, (): ()| page.games())),
        ("template", task(Page::template)),
        ("recall", task(|page, (): ()| page.workspace.recall())),
        ("remember", task(|page, kept| page.workspace.remember(kept).map(|()| Value::Null))),
        ("save-file", task(Page::save_file)),
        ("save-scenario", task(Page::save_scenario)),
    ];
    let add = |router: Router<_>, (name, route)| router.route(&format!("{}{name}", guard.root()), route);
    let router = files.chain(questions).fold(Router::new(), add).layer(DefaultBodyLimit::max(MOST_MEGABYTES << 20));
    router.layer(middleware::from_fn_with_state(guard, guard::check)).with_state(shared)
}

/// Work that may wait for the disk, and has one answer.
fn task<T: DeserializeOwned + Send + 'static>(work: fn(&Page, T) -> Result<Value>) -> MethodRouter<Arc<Shared>> {
    post(move |State(shared): State<Arc<Shared>>, Sent(sent)| async move {
        match tokio::task::spawn_blocking(move || work(&shared.page, sent)).await {
            Ok(Ok(answer)) => Json(answer).into_response(),
            Ok(Err(error)) => (StatusCode::UNPROCESSABLE_ENTITY, view::sentence(&error)).into_response(),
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
