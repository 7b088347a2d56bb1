//! The HTTP routes: the page's static files and its JSON API. The API is internal, and may change in any release.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router, middleware};
use serde::de::DeserializeOwned;

use super::guard::{self, Guard};
use super::{AppState, runs};
use crate::page::{ASSETS, ROUTES, Route, wording};

const MOST_MEGABYTES: usize = 16;

/// Builds the router. Every path starts with the guard's secret token, and every request must pass [`guard::check`].
pub fn all(guard: Guard, shared: Arc<AppState>) -> Router {
    let files = ASSETS.iter().map(|asset| {
        let headers = [(header::CONTENT_TYPE, format!("{}; charset=utf-8", asset.media_type))];
        (asset.name, get(move || async move { (headers, asset.text) }))
    });
    let questions = [
        // Runs a simulation, and streams its results as JSON lines.
        ("ask", post(|State(shared), JsonBody(query)| runs::start(shared, query))),
        // A server-sent event whenever a watched file changes.
        ("changes", get(|State(shared): State<Arc<AppState>>| async move { shared.watch.events() })),
    ];
    let requests = ROUTES.iter().map(|&(name, route)| (name, blocking_route(route)));
    let add = |router: Router<_>, (name, route)| router.route(&format!("{}{name}", guard.root()), route);
    let router = files
        .chain(questions)
        .chain(requests)
        .fold(Router::new(), add)
        .layer(DefaultBodyLimit::max(MOST_MEGABYTES << 20));
    router.layer(middleware::from_fn_with_state(guard, guard::check)).with_state(shared)
}

/// A POST route that runs `work` on a blocking thread, as it may use the disk, and replies with one JSON value.
fn blocking_route(work: Route) -> MethodRouter<Arc<AppState>> {
    post(move |State(shared): State<Arc<AppState>>, JsonBody(body)| async move {
        match tokio::task::spawn_blocking(move || work(&shared.page, body)).await {
            Ok(Ok(answer)) => Json(answer).into_response(),
            Ok(Err(error)) => (StatusCode::UNPROCESSABLE_ENTITY, wording::sentence(&error)).into_response(),
            Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response(),
        }
    })
}

/// Extracts a JSON body as axum's `Json` does, but with a clearer message when the body is too large.
struct JsonBody<T>(T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for JsonBody<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let refuse = |rejection: JsonRejection| match rejection.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                (status, format!("That is more than the limit of {MOST_MEGABYTES} MiB for a request.")).into_response()
            }
            _ => rejection.into_response(),
        };
        Json::from_request(request, state).await.map(|Json(body)| Self(body)).map_err(refuse)
    }
}
