//! Benchmarks of the live page's latency and memory. They start `tabletune serve`, and send it the HTTP requests that
//! the browser would.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;

use crate::work::Work;

struct Server {
    process: Child,
    address: String,
    _folder: TempDir,
}

impl Server {
    fn start() -> Self {
        let (folder, mut command) = (TempDir::new().unwrap(), Command::new(env!("CARGO_BIN_EXE_tabletune")));
        command.args(["serve", "--no-open"]).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address, _folder: folder }
    }

    /// Sends a `live` query, and returns the milliseconds until the first event of this `kind`. It then closes the
    /// connection, as the browser does at the next change.
    fn ask(&self, source: &str, change: Option<(&str, &str)>, kind: &str) -> f64 {
        let changes = serde_json::Value::from_iter(change);
        let question = json!({ "question": "live", "is_narrow": false, "work": { "source": source, "now": { "changes": changes } } });
        let (client, start): (ureq::Agent, _) =
            (ureq::Agent::config_builder().proxy(None).build().into(), Instant::now());
        let answer = client.post(format!("{}ask", self.address)).send_json(question).unwrap();
        let mut lines = BufReader::new(answer.into_body().into_reader()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.starts_with(&format!("{{\"{kind}\""))), "{source} gave no {kind}");
        start.elapsed().as_secs_f64() * 1e3
    }

    fn megabytes(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kilobytes = |line: &str| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse::<f64>().ok();
        Some(status.lines().find_map(kilobytes)? / 1000.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// Times the wait from changing `key` to the first figures, in milliseconds. Measurements alternate between the
/// `values`.
pub fn first_figure(source: &'static str, key: &'static str, values: [&'static str; 2]) -> Work {
    let server = LazyLock::new(move || {
        let server = Server::start();
        server.ask(source, None, "done");
        server
    });
    let turn = std::cell::Cell::new(0);
    Box::new(move || {
        let time = server.ask(source, Some((key, values[turn.replace(1 - turn.get())])), "figures");
        // Let the cancelled run end, so that it does not slow the yardstick that is timed next.
        std::thread::sleep(Duration::from_millis(300));
        Some(time)
    })
}

/// Measures the server's resident memory in megabytes, after a setting has been changed `changes` times.
pub fn memory_after(source: &'static str, changes: usize) -> Work {
    Box::new(move || {
        let server = Server::start();
        for change in 0..changes {
            server.ask(
                source,
                Some(("rules.pile_extra", &change.to_string())),
                if change % 10 == 0 { "spread" } else { "figures" },
            );
        }
        std::thread::sleep(Duration::from_secs(1));
        server.megabytes()
    })
}
