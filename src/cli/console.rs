//! Terminal output: results go to standard output, and the progress bar, warnings and errors to standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use annotate_snippets::{Level, Renderer};
use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::Control;
use crate::error::{Error, Result};
use crate::experiment::Look;
use crate::render::terminal;
use crate::report::document::Document;
use crate::report::number::Unit;
use crate::text;

const TICK: Duration = Duration::from_millis(150);

/// Writes to standard output. A broken pipe, as from `| head`, is not an error.
pub fn write(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn print(text: &str) -> Result<()> {
    write(|out| out.write_all(text.as_bytes()))
}

/// Prints a document, laid out for the terminal's width.
pub fn show(document: &Document) -> Result<()> {
    let width =
        terminal_size::terminal_size_of(io::stdout()).map_or(110, |(width, _)| usize::from(width.0).clamp(40, 130));
    print(&terminal::render(document, width))
}

/// Prints a line on standard error.
pub fn note(text: &str) {
    writeln!(anstream::stderr(), "{text}").ok();
}

pub fn error(error: &Error) {
    note(&error.render(Level::ERROR, &Renderer::styled()));
}

pub fn warn(warning: &Error) {
    note(&warning.render(Level::WARNING, &Renderer::styled()));
}

/// Runs `work` under a progress bar, if standard error is a terminal and the work takes a noticeable time. `work` is
/// given a callback for interim estimates, and the bar shows the latest of them.
pub fn with_progress<T>(
    control: &Control,
    wanted: bool,
    work: impl FnOnce(Option<&(dyn Fn(&Look<'_>) + Sync)>) -> T,
) -> T {
    if !wanted || !io::stderr().is_terminal() {
        return work(None);
    }
    let (working, looks) = mpsc::channel::<String>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style =
                |template| ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            let (bar, mut latest) = (ProgressBar::new(0), String::new());
            loop {
                match looks.recv_timeout(TICK) {
                    Ok(figure) => latest = figure,
                    Err(mpsc::RecvTimeoutError::Timeout) if let Some(activity) = control.activity() => {
                        bar.set_style(style("{spinner} {elapsed} so far. {wide_msg}"));
                        bar.set_message(text::printable(&activity));
                        bar.tick();
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) if control.played() == 0 => {
                        bar.set_style(style("{spinner} {msg}, {elapsed} so far"));
                        bar.set_message(match control.positions() {
                            _ if control.learnt() > 0.0 => {
                                let strength = control.strength().map(|it| format!(", at {it}")).unwrap_or_default();
                                format!("Learning: {:.0}% done{strength}", 100.0 * control.learnt())
                            }
                            0 => "Getting ready".to_owned(),
                            found => format!("Working it out: {}", text::count(text::thousands(found), "position")),
                        });
                        bar.tick();
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        bar.set_style(style("{wide_bar} trial {human_pos} of {human_len}, {eta} left{msg}"));
                        bar.set_length(control.planned());
                        bar.set_position(control.played());
                        bar.set_message(latest.clone());
                    }
                    Err(mpsc::RecvTimeoutError::Disconnected) => break bar.finish_and_clear(),
                }
            }
        });
        work(Some(&move |Look { case, metric, estimate }: &Look<'_>| {
            working.send(format!("; {case}: {} {} so far", metric.name, Unit::of(metric).figure(estimate))).ok();
        }))
    })
}
