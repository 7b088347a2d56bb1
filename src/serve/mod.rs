//! Serves the live [`page`](crate::page) over HTTP with axum, to a browser on this machine only.
//!
//! An answer is streamed as newline-delimited JSON, and closing the connection stops its trials. Changes to the
//! designer's files are announced by server-sent events.

mod guard;
mod routes;
mod runs;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::error::{Error, Result};
use crate::native::{HOST, REGISTRY};
use crate::page::{Page, Workspace};
use guard::Guard;

/// The state that all request handlers share.
struct AppState {
    page: Page,
    watch: Arc<watch::Watch>,
    /// A permit for each run that may be under way at once.
    runs: Arc<Semaphore>,
}

pub struct Server {
    listener: TcpListener,
    guard: Guard,
    shared: AppState,
}

/// The ports to try in turn, of which the last stands for any that is free.
///
/// A browser keeps a page's storage by its port. So a folder has ports of its own, where a new server's page finds the
/// edits that an earlier server never got. They lie below the ports that systems hand out by themselves.
fn usual_ports(workspace: &Workspace) -> Vec<u16> {
    let first = 20_000 + (workspace.id() % 10_000) as u16;
    (first..first + 4).chain([0]).collect()
}

impl Server {
    /// Listens on the loopback address, to serve the working folder. The page opens with `scenario`, if one is given.
    pub fn bind(scenario: Option<&Path>, port: Option<u16>) -> Result<Self> {
        let workspace = Workspace::open(HOST.files, Path::new("."))?;
        let ports = port.map_or_else(|| usual_ports(&workspace), |port| vec![port]);
        let watch = Arc::new(watch::Watch::of(&workspace));
        let watching = Arc::clone(&watch);
        let mut page = Page::new(workspace, &REGISTRY, move |file| watching.add(file));
        scenario.map(|scenario| page.begin_with(scenario)).transpose()?;
        let shared = AppState { page, watch, runs: Arc::new(Semaphore::new(runs::MOST_AT_ONCE)) };
        let listen = || {
            let listener =
                TcpListener::bind(&Vec::from_iter(ports.iter().map(|&it| (Ipv4Addr::LOCALHOST, it).into()))[..])?;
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

    /// Serves requests until the process is stopped.
    pub fn run(self) -> Result<()> {
        use axum::serve::ListenerExt;
        let serve = async {
            // Turn off Nagle's algorithm, so that each line of an answer is sent at once.
            let listener =
                tokio::net::TcpListener::from_std(self.listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, routes::all(self.guard, Arc::new(self.shared))).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_stack_size(crate::native::STACK_BYTES)
            .build();
        runtime
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|cause| Error::new(format!("cannot serve the page: {cause}")))
    }
}
