//! The live page: its server by HTTP, and the page itself in a headless Chromium.

mod browser;
mod evening;
mod guards;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::Value;
use ureq::http::Response;

use crate::Workspace;

/// `tabletune serve`, until it is dropped.
pub struct Served {
    process: Child,
    address: String,
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

fn status_and_text(response: Result<Response<ureq::Body>, ureq::Error>) -> (u16, String) {
    let mut response = response.unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

impl Served {
    pub fn at(workspace: &Workspace, arguments: &str) -> Self {
        let mut command = workspace.command(&format!("serve --no-open {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address }
    }

    fn post(&self, path: &str, body: &Value) -> (u16, String) {
        status_and_text(client().post(format!("{}{path}", self.address)).send_json(body))
    }

    /// The last news of each kind.
    fn ask(&self, question: &Value) -> Value {
        let (status, lines) = self.post("ask", question);
        assert_eq!(status, 200, "{lines}");
        lines.lines().flat_map(|line| serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap()).collect()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
