//! Publishes a run: renames its staged files over the previous run's, under a file lock, and rewrites the manifest. An
//! earlier file that could not be made again, such as one that the user has edited, is first moved to `kept/N`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::Folder;
use super::manifest::{self, Manifest, Mark, fallback_name};
use crate::error::{Error, Result};
use crate::native::retrying;
use crate::system::System;
use crate::text;

/// The lock file that is held while publishing, so that two commands never mix their files.
const LOCK: &str = ".tabletune-lock";
/// The folder for displaced files. Each publication that displaces any gets a new subfolder: `kept/1`, `kept/2`...
const KEPT: &str = "kept";
const RESULTS: &str = "results.json";

/// How the new results came about, which decides whether they may replace the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunOutcome {
    Finished,
    Interrupted,
    /// Rendered from saved results, from which `trials.csv` cannot be made again.
    Redrawn,
}

/// The outcome of publishing.
#[derive(Default)]
pub struct Published {
    /// The files that were put in place.
    pub names: Vec<String>,
    /// Messages about earlier files that were moved or left behind.
    pub warnings: Vec<Error>,
    /// The files that could not be put in place.
    pub failures: Vec<Error>,
}

/// What to do with a file that an earlier run wrote.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// Replace the file, or remove it if there is no new one.
    Discard,
    /// Leave the file where it is, and list it in the new manifest with this mark.
    Leave(Mark),
    /// Move the file under [`KEPT`]. The text gives the reason, and begins the warning.
    MoveToKept(&'static str),
}

/// The state of one publication, while the lock is held.
struct Publication<'a> {
    folder: &'a Folder,
    before: Manifest,
    /// The earlier files that still exist, with their present checksums, or `None` for one that cannot be read.
    present: BTreeMap<String, Option<Mark>>,
    new: BTreeMap<String, Mark>,
    after: Manifest,
    published: Published,
}

impl Folder {
    /// Moves the staged files into place. A file that cannot be replaced is reported, and the others are still
    /// published.
    pub fn publish(self, arrival: RunOutcome) -> Result<Published> {
        let publish = || -> io::Result<Published> {
            let marked = |name: String| Mark::of(&self.staged_path(&name)).map(|mark| (name, mark));
            let new = self.staged().into_iter().map(marked).collect::<io::Result<_>>()?;
            let lock = File::options().create(true).append(true).read(true).open(self.path().join(LOCK))?;
            // Some network file systems have no locks, so carry on without one.
            lock.lock().ok();
            Publication::new(&self, new).carry_out(arrival)
        };
        publish().map_err(|cause| Error::file("write to the folder", self.path(), &cause))
    }
}

impl<'a> Publication<'a> {
    fn new(folder: &'a Folder, new: BTreeMap<String, Mark>) -> Self {
        let before = Manifest::read(folder.path());
        let present = before.files.keys().filter(|name| folder.path().join(name).is_file());
        let present = present.map(|name| (name.clone(), Mark::of(&folder.path().join(name)).ok())).collect();
        let after = Manifest { about: folder.about.clone(), ..Manifest::default() };
        Self { folder, before, present, new, after, published: Published::default() }
    }

    fn carry_out(mut self, arrival: RunOutcome) -> io::Result<Published> {
        let keeping_all = self.reason_to_keep_all(arrival);
        let action = |name: &String| (name.clone(), self.action(name, arrival, keeping_all));
        let actions: Vec<_> = self.present.keys().map(action).collect();

        // List the new files before moving them, so that a kill from here on leaves no file out of the manifest.
        let mut interim = self.before.clone();
        interim.files.extend(self.new.clone().into_iter().filter(|(name, _)| !self.path(name).exists()));
        self.write_manifest(&interim)?;

        let mut free = self.keep(&actions, keeping_all);
        for (name, action) in actions {
            match action {
                Action::Discard => drop(free.insert(name)),
                Action::Leave(mark) => self.leave(name, mark),
                Action::MoveToKept(_) => {}
            }
        }
        // On a case-insensitive file system, an earlier `plots/HP.svg` would be in the way of a new `plots/hp.svg`.
        let is_respelt = |old: &String| {
            !self.new.contains_key(old) && self.new.keys().any(|new| System::HOST.is_same_name(old, new))
        };
        let respelt: Vec<_> = free.extract_if(.., is_respelt).collect();
        respelt.into_iter().for_each(|stale| self.remove(stale));
        for (name, mark) in std::mem::take(&mut self.new) {
            self.place(name, mark, &mut free);
        }
        free.into_iter().for_each(|stale| self.remove(stale));
        if self.before.files.keys().any(|name| name.starts_with("plots/")) {
            // This removes the folder only if it is empty.
            fs::remove_dir(self.path("plots")).ok();
        }
        self.write_manifest(&self.after)?;
        Ok(self.published)
    }

    /// The reason to keep all the earlier results, or `None` if the new results supersede them.
    fn reason_to_keep_all(&self, arrival: RunOutcome) -> Option<&'static str> {
        let (ours, theirs) = (&self.folder.about, &self.before.about);
        match () {
            () if self.present.get(RESULTS).is_none_or(|now| now.as_ref() == self.new.get(RESULTS)) => None,
            () if self.before.files.get(RESULTS) != self.folder.initial_manifest.files.get(RESULTS) => {
                Some("another command wrote results here while this one played")
            }
            () if arrival == RunOutcome::Interrupted => Some("an interrupted run does not replace earlier results"),
            () if ours.is_some() && theirs.is_some() && ours != theirs => {
                Some("the earlier results here are of another scenario with a like name")
            }
            () => None,
        }
    }

    /// Decides what to do with the earlier file `name`.
    fn action(&self, name: &str, arrival: RunOutcome, keeping_all: Option<&'static str>) -> Action {
        let (listed, now, new) = (self.before.files[name], self.present[name], self.new.get(name).copied());
        let untouched = now.filter(|now| self.before.is_untouched(self.folder.path(), name, *now));
        let (is_input, is_redrawn_here) =
            (self.folder.is_input(name), arrival == RunOutcome::Redrawn && self.folder.is_input(RESULTS));
        match (keeping_all, new) {
            (_, None) if is_input || listed == Mark::Adopted => Action::Leave(Mark::Adopted),
            (Some(reason), _) => Action::MoveToKept(reason),
            (_, None) if is_redrawn_here && name == "trials.csv" => Action::Leave(untouched.unwrap_or(Mark::Adopted)),
            (_, Some(_)) if now == new => Action::Discard,
            _ if is_input => Action::MoveToKept("this command has read"),
            _ if untouched.is_some() => Action::Discard,
            _ if listed == Mark::Adopted || now.is_none() => Action::MoveToKept("you may have edited"),
            _ => Action::MoveToKept("you have edited"),
        }
    }

    /// Moves the files that are to be kept to a new folder under [`KEPT`]. Returns the names of those that could only
    /// be copied, and so are still in place.
    fn keep(&mut self, actions: &[(String, Action)], keeping_all: Option<&str>) -> BTreeSet<String> {
        let (root, mut number) = (self.path(KEPT), 1);
        while root.join(number.to_string()).exists() {
            number += 1;
        }
        let (kept_folder, mut copied) = (root.join(number.to_string()), BTreeSet::new());
        let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
        for (name, action) in actions {
            let Action::MoveToKept(reason) = action else { continue };
            let (from, to) = (self.path(name), kept_folder.join(name));
            let moved = make_parent(&to).and_then(|()| retrying(|| fs::rename(&from, &to)));
            if moved.is_ok() || (fs::copy(&from, &to).is_ok() && copied.insert(name.clone())) {
                by_reason.entry(reason).or_default().push(name);
            } else {
                self.after.files.insert(name.clone(), Mark::Adopted);
            }
        }
        let (here, there) = (self.folder.path().display(), kept_folder.display());
        let warning = |(reason, names): (&str, Vec<&str>)| match names[..] {
            _ if keeping_all.is_some() => format!("{reason}; they are now in {there}"),
            [name] => {
                format!("{reason} {}, so it is kept as {}", self.path(name).display(), kept_folder.join(name).display())
            }
            _ => format!("{reason} {} in {here}, so they are kept in {there}", text::and_list(&names)),
        };
        let warnings: Vec<_> = by_reason.into_iter().map(warning).map(Error::new).collect();
        self.published.warnings.extend(warnings);
        copied
    }

    fn leave(&mut self, name: String, mark: Mark) {
        if self.folder.is_input(&name) && self.before.files[&name] != Mark::Adopted {
            let path = self.path(&name);
            let warning = format!("{} stays where it is, as this command has read it", path.display());
            self.published.warnings.push(Error::new(warning));
        }
        self.after.files.insert(name, mark);
    }

    /// Renames a staged file to its own name, or to its fallback name if that fails. Of the existing files, it may
    /// replace only those in `free`.
    fn place(&mut self, name: String, mark: Mark, free: &mut BTreeSet<String>) {
        let (staged, fallback) = (self.folder.staged_path(&name), fallback_name(&name));
        let mut put = |name: &str| {
            let (path, now) = (self.path(name), self.present.get(name).copied().flatten());
            let is_free = free.remove(name);
            let outcome = match () {
                () if is_free && now == Some(mark) && !path.is_symlink() => Ok(()),
                () if is_free || path.symlink_metadata().is_err() => {
                    make_parent(&path).and_then(|()| retrying(|| fs::rename(&staged, &path)))
                }
                () => Err(io::Error::other("a file that must not be lost is in the way")),
            };
            let left_there = if outcome.is_ok() { Some(mark) } else { now.filter(|_| is_free) };
            self.after.files.extend(left_there.map(|mark| (name.to_owned(), mark)));
            outcome
        };
        let Err(cause) = put(&name) else { return self.published.names.push(name) };
        let is_saved = put(&fallback).is_ok();
        let (error, again) = (Error::file("replace", &self.path(&name), &cause), "close any program that has it open");
        self.published.failures.push(if is_saved {
            error.help(format!(
                "it is as it was, and the new one is {}. Next time, {again}",
                self.path(&fallback).display()
            ))
        } else {
            error.help(format!("it is as it was: {again}, and repeat the command"))
        });
        self.published.names.extend(is_saved.then_some(fallback));
    }

    fn remove(&mut self, stale: String) {
        let path = self.path(&stale);
        if let Err(cause) = retrying(|| fs::remove_file(&path)) {
            let warning =
                Error::file("remove", &path, &cause).help("it is from an earlier run, and not of these results");
            self.published.warnings.push(warning);
            self.after.files.extend(self.present[&stale].map(|mark| (stale, mark)));
        }
    }

    /// Replaces the folder's manifest atomically.
    fn write_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        let staged = self.folder.staged_path(manifest::NAME);
        fs::write(&staged, manifest.to_string())?;
        retrying(|| fs::rename(&staged, self.path(manifest::NAME)))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
