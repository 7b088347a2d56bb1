//! Puts staged files in the place of the last run's, and loses nothing that could not be made again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::Folder;
use super::manifest::{self, Manifest, Mark, spare_name};
use crate::error::{Error, Result};
use crate::native::retrying;
use crate::system::System;
use crate::text;

/// Held while publishing, so that two commands never mix their files.
const LOCK: &str = ".tabletune-lock";
/// Its numbered folders hold what had to make way.
const KEPT: &str = "kept";
const RESULTS: &str = "results.json";

/// What the new files are to the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Finished,
    Interrupted,
    /// Drawn from saved results, which cannot give back their raw trials.
    Redrawn,
}

#[derive(Default)]
pub struct Published {
    pub names: Vec<String>,
    /// Where earlier files are now.
    pub warnings: Vec<Error>,
    /// The files that could not be put in place.
    pub failures: Vec<Error>,
}

/// What becomes of a file that an earlier run wrote.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It is replaced or removed.
    Goes,
    Stays(Mark),
    /// It is moved under [`KEPT`], for this reason.
    Kept(&'static str),
}

/// One publication, under the lock.
struct Swap<'a> {
    folder: &'a Folder,
    before: Manifest,
    /// The earlier files that are still there, as they are now.
    present: BTreeMap<String, Option<Mark>>,
    new: BTreeMap<String, Mark>,
    after: Manifest,
    published: Published,
}

impl Folder {
    /// One file that cannot be replaced does not hold up the others.
    pub fn publish(self, arrival: Arrival) -> Result<Published> {
        let publish = || -> io::Result<Published> {
            let marked = |name: String| Mark::of(&self.staged_path(&name)).map(|mark| (name, mark));
            let new = self.staged().into_iter().map(marked).collect::<io::Result<_>>()?;
            let lock = File::options().create(true).append(true).read(true).open(self.path().join(LOCK))?;
            // Some network disks have no locks.
            lock.lock().ok();
            Swap::new(&self, new).carry_out(arrival)
        };
        publish().map_err(|cause| Error::file("write to the folder", self.path(), &cause))
    }
}

impl<'a> Swap<'a> {
    fn new(folder: &'a Folder, new: BTreeMap<String, Mark>) -> Self {
        let before = Manifest::read(folder.path());
        let present = before.files.keys().filter(|name| folder.path().join(name).is_file());
        let present = present.map(|name| (name.clone(), Mark::of(&folder.path().join(name)).ok())).collect();
        let after = Manifest { about: folder.about.clone(), ..Manifest::default() };
        Self { folder, before, present, new, after, published: Published::default() }
    }

    fn carry_out(mut self, arrival: Arrival) -> io::Result<Published> {
        let keeping_all = self.reason_to_keep_all(arrival);
        let fate = |name: &String| (name.clone(), self.fate(name, arrival, keeping_all));
        let fates: Vec<_> = self.present.keys().map(fate).collect();

        // Should the program be killed from here on, no file is left unlisted.
        let mut meanwhile = self.before.clone();
        meanwhile.files.extend(self.new.clone().into_iter().filter(|(name, _)| !self.path(name).exists()));
        self.list(&meanwhile)?;

        let mut free = self.keep(&fates, keeping_all);
        for (name, fate) in fates {
            match fate {
                Fate::Goes => drop(free.insert(name)),
                Fate::Stays(mark) => self.leave(name, mark),
                Fate::Kept(_) => {}
            }
        }
        // Where capitals do not count, an earlier `plots/HP.svg` would be in the way of a new `plots/hp.svg`.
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
            // This succeeds only if it is empty.
            fs::remove_dir(self.path("plots")).ok();
        }
        self.list(&self.after)?;
        Ok(self.published)
    }

    /// Why the new results are no replacement for the earlier ones, if they are not.
    fn reason_to_keep_all(&self, arrival: Arrival) -> Option<&'static str> {
        let (ours, theirs) = (&self.folder.about, &self.before.about);
        match () {
            () if self.present.get(RESULTS).is_none_or(|now| now.as_ref() == self.new.get(RESULTS)) => None,
            () if self.before.files.get(RESULTS) != self.folder.found.files.get(RESULTS) => {
                Some("another command wrote results here while this one played")
            }
            () if arrival == Arrival::Interrupted => Some("an interrupted run does not replace earlier results"),
            () if ours.is_some() && theirs.is_some() && ours != theirs => {
                Some("the earlier results here are of another scenario with a like name")
            }
            () => None,
        }
    }

    fn fate(&self, name: &str, arrival: Arrival, keeping_all: Option<&'static str>) -> Fate {
        let (listed, now, new) = (self.before.files[name], self.present[name], self.new.get(name).copied());
        let untouched = now.filter(|now| self.before.is_untouched(self.folder.path(), name, *now));
        let (is_input, is_redrawn_here) =
            (self.folder.is_input(name), arrival == Arrival::Redrawn && self.folder.is_input(RESULTS));
        match (keeping_all, new) {
            (_, None) if is_input || listed == Mark::Adopted => Fate::Stays(Mark::Adopted),
            (Some(reason), _) => Fate::Kept(reason),
            (_, None) if is_redrawn_here && name == "trials.csv" => Fate::Stays(untouched.unwrap_or(Mark::Adopted)),
            (_, Some(_)) if now == new => Fate::Goes,
            _ if is_input => Fate::Kept("this command has read"),
            _ if untouched.is_some() => Fate::Goes,
            _ if listed == Mark::Adopted || now.is_none() => Fate::Kept("you may have edited"),
            _ => Fate::Kept("you have edited"),
        }
    }

    /// Moves the files that are to be kept, and returns the names of those that could only be copied.
    fn keep(&mut self, fates: &[(String, Fate)], keeping_all: Option<&str>) -> BTreeSet<String> {
        let (root, mut number) = (self.path(KEPT), 1);
        while root.join(number.to_string()).exists() {
            number += 1;
        }
        let (haven, mut copied) = (root.join(number.to_string()), BTreeSet::new());
        let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
        for (name, fate) in fates {
            let Fate::Kept(reason) = fate else { continue };
            let (from, to) = (self.path(name), haven.join(name));
            let moved = make_parent(&to).and_then(|()| retrying(|| fs::rename(&from, &to)));
            if moved.is_ok() || (fs::copy(&from, &to).is_ok() && copied.insert(name.clone())) {
                by_reason.entry(reason).or_default().push(name);
            } else {
                self.after.files.insert(name.clone(), Mark::Adopted);
            }
        }
        let (here, there) = (self.folder.path().display(), haven.display());
        let warning = |(reason, names): (&str, Vec<&str>)| match names[..] {
            _ if keeping_all.is_some() => format!("{reason}; they are now in {there}"),
            [name] => {
                format!("{reason} {}, so it is kept as {}", self.path(name).display(), haven.join(name).display())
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

    /// Puts a new file under its own name, or else under its spare one. It may replace the files that are `free`.
    fn place(&mut self, name: String, mark: Mark, free: &mut BTreeSet<String>) {
        let (staged, spare) = (self.folder.staged_path(&name), spare_name(&name));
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
        let is_saved = put(&spare).is_ok();
        let (error, again) = (Error::file("replace", &self.path(&name), &cause), "close any program that has it open");
        self.published.failures.push(if is_saved {
            error.help(format!(
                "it is as it was, and the new one is {}. Next time, {again}",
                self.path(&spare).display()
            ))
        } else {
            error.help(format!("it is as it was: {again}, and repeat the command"))
        });
        self.published.names.extend(is_saved.then_some(spare));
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

    fn list(&self, manifest: &Manifest) -> io::Result<()> {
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
