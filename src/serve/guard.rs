//! Middleware that admits only the page's own requests. It checks the `Host` header (against DNS rebinding), the
//! `Origin` header (against cross-site request forgery) and a random token in the path, and adds security headers to
//! every response.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::error::{Error, Result};

/// The Content Security Policy: scripts, styles and connections may come only from this server.
const CSP: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Clone)]
pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|cause| Error::new(format!("cannot make a secret address: {cause}")))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    /// The prefix of every path: `/TOKEN/`.
    pub fn root(&self) -> String {
        format!("/{}/", self.token)
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port, self.root())
    }

    /// The reason to refuse a request, or `None` if the request is allowed.
    fn refusal(&self, request: &Request) -> Option<&'static str> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let is_here = |host: &str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string()
        };
        if !header(header::HOST).is_some_and(is_here) {
            Some("This page answers only as 127.0.0.1 or localhost.")
        } else if header(header::ORIGIN).is_some_and(|origin| !origin.strip_prefix("http://").is_some_and(is_here)) {
            Some("This page does not answer other sites.")
        } else if !request.uri().path().starts_with(&self.root()) {
            Some("Open the whole address that `tabletune serve` printed. It is new each time that the server starts.")
        } else {
            None
        }
    }
}

pub async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(refusal) => (StatusCode::FORBIDDEN, refusal).into_response(),
        None => next.run(request).await,
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, CSP),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
