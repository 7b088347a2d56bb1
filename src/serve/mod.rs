//! The live page: a face over the same requests as the command line, for a browser on this machine.
//!
//! The page holds the designer's [`work`], and sends it with every question. An answer is a stream of JSON lines, and
//! hanging up stops its trials. So the server keeps nothing but a few loaded scenarios, and the [`desk`]'s one file.

mod answers;
mod controls;
mod desk;
mod guard;
mod live;
mod routes;
mod runs;
mod saving;
mod start;
mod view;
mod watch;
mod work;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::error::{Error, Result};
use desk::Desk;
use guard::Guard;

/// What every request may use.
struct Shared {
    desk: Desk,
    loaded: work::Loaded,
    watch: watch::Watch,
    runs: Arc<Semaphore>,
}

pub struct Server {
    listener: TcpListener,
    guard: Guard,
    shared: Shared,
}

impl Server {
    /// In the working folder. The page opens with the scenario, if one is given.
    pub fn bind(scenario: Option<&Path>, port: Option<u16>) -> Result<Self> {
        let desk = Desk::open()?;
        let (watch, runs) = (watch::Watch::of(desk.folder()), Arc::new(Semaphore::new(runs::MOST_AT_ONCE)));
        let shared = Shared { desk, loaded: work::Loaded::default(), watch, runs };
        if let Some(scenario) = scenario {
            shared.desk.begin_with(&shared.source_of(scenario)?)?;
        }
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)))?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?.port(), listener))
        };
        let (port, listener) = listen().map_err(|cause: std::io::Error| {
            Error::new(format!("cannot listen on port {}: {cause}", port.unwrap_or(0)))
                .help("without --port, a free one is found")
        })?;
        Ok(Self { listener, guard: Guard::new(port)?, shared })
    }

    pub fn address(&self) -> String {
        self.guard.address()
    }

    /// Until the process is stopped.
    pub fn run(self) -> Result<()> {
        use axum::serve::ListenerExt;
        let serve = async {
            // Each line of an answer is to be sent as it is made.
            let listener =
                tokio::net::TcpListener::from_std(self.listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, routes::all(self.guard, Arc::new(self.shared))).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(runs::STACK).build();
        runtime
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|cause| Error::new(format!("cannot serve the page: {cause}")))
    }
}
