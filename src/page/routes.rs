//! The requests that have one reply, by the names under which the page's script posts them. They are internal, and may
//! change in any release.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Page;
use crate::error::{Error, Result};

/// Takes the body of a request, and gives the reply. It may read and write files.
pub type Route = fn(&Page, Value) -> Result<Value>;

pub const ROUTES: &[(&str, Route)] = &[
    ("welcome", |page, _| Ok(page.welcome())),
    ("games", |page, _| page.games()),
    ("template", |page, body| typed(body, |request| page.template(request))),
    ("free-name", |page, body| typed(body, |name| page.free_name(name))),
    ("reference", |page, body| typed(body, |work| Ok(page.reference(work)))),
    ("sync", |page, body| typed(body, |request| Ok(page.sync(request)))),
    ("save-scenario", |page, body| typed(body, |scenario| page.save_scenario(scenario))),
    #[cfg(target_family = "wasm")]
    ("pack-a-game", |page, body| typed(body, |game| page.pack_a_game(game))),
    #[cfg(target_family = "wasm")]
    ("pack-everything", |page, _| Ok(json!(page.pack_everything()?))),
    #[cfg(target_family = "wasm")]
    ("unpack", |page, body| typed(body, |request| page.unpack(request))),
];

fn typed<T: DeserializeOwned, Reply: Serialize>(body: Value, reply: impl FnOnce(T) -> Result<Reply>) -> Result<Value> {
    let request =
        serde_json::from_value(body).map_err(|cause| Error::new(format!("the request is malformed: {cause}")));
    Ok(json!(reply(request?)?))
}
