//! The one way in which a tab's edits reach the autosave file, and its drafts the designer's files.
//!
//! A tab sends its work with the revision that it was made on. Under a lock that all servers of the folder share, that is
//! merged with the stored work, and then with the files on the disk.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Edits;
use super::autosave::{Autosave, Entry};
use super::merge::{Answer, Clash, Merger};
use crate::error::{Error, Result};
use crate::language::table::spreadsheet;
use crate::page::workspace::Stamp;
use crate::page::{Page, wording};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SyncRequest {
    pub game: String,
    /// The revision that the tab began from, and what it has made of that.
    pub base: Edits,
    pub mine: Edits,
    /// The files whose texts the tab wants.
    pub files: Vec<String>,
    pub answer: Option<Answer>,
    /// Whether to write the drafts to their files.
    pub saves: bool,
    /// The undo steps, if they have changed.
    pub history: Option<Value>,
    /// Present when the tab opens the game or one of its modes.
    pub visit: Option<Visit>,
}

#[derive(Deserialize)]
pub struct Visit {
    mode: Option<String>,
}

#[derive(Default, Serialize)]
pub struct SyncReply {
    /// The new revision. `None` if the tab's edits clash with the stored work, and so were not taken.
    pub work: Option<Edits>,
    pub clashes: Vec<Clash>,
    pub files: IndexMap<String, File>,
    pub saved: Vec<String>,
    /// Why some draft was not saved.
    pub unsaved: Option<String>,
    /// Why the work could not be written to the autosave file. The tab must then go on keeping it.
    pub unkept: Option<String>,
    /// On a visit: what else is stored for the game.
    entry: Option<Entry>,
}

/// A file as it is on the disk.
#[derive(Serialize)]
pub struct File {
    /// `None` if it is missing, or if there is a `problem` in reading it.
    pub text: Option<String>,
    problem: Option<String>,
    stamp: Option<Stamp>,
    /// For a CSV file, what parts its cells.
    separator: Option<char>,
}

impl Page {
    pub fn sync(&self, request: SyncRequest) -> SyncReply {
        let (lock, stored) = (self.workspace.lock(), Autosave::read(&self.workspace));
        let mut entry = match &stored {
            Ok(stored) => stored.games.get(&request.game).cloned().unwrap_or_default(),
            Err(_) => Entry { work: request.base.clone(), ..Entry::default() },
        };
        let mut reply = self.merge_into(&mut entry, &request);

        let names = request.files.iter().chain(request.mine.drafts.keys()).chain(entry.work.drafts.keys());
        reply.files =
            IndexSet::<_>::from_iter(names).iter().map(|&it| (it.clone(), self.file(it, &entry.work))).collect();
        entry.history = request.history.unwrap_or(entry.history);
        if let Some(Visit { mode }) = &request.visit {
            entry.mode = mode.clone();
            reply.entry = Some(Entry { work: Edits::default(), ..entry.clone() });
        }
        let keep = |stored: Autosave| {
            let mut changed = stored.clone();
            changed.last = request.visit.map(|_| request.game.clone()).or(changed.last);
            if entry == Entry::default() {
                changed.games.shift_remove(&request.game);
            } else {
                changed.games.insert(request.game, entry);
            }
            // Every tab syncs when the file is written, so an idle one must not write it.
            if changed == stored {
                return Ok(());
            }
            lock.as_ref().map_err(Error::clone).and_then(|_| changed.write(&self.workspace))
        };
        SyncReply { unkept: stored.and_then(keep).err().as_ref().map(wording::sentence), ..reply }
    }

    fn merge_into(&self, entry: &mut Entry, request: &SyncRequest) -> SyncReply {
        let on_disk = |name: &str| self.workspace.text(name).ok().flatten();
        let mut merger = Merger { answer: request.answer.as_ref(), clashes: Vec::new() };
        let mut work = merger.edits([&request.base, &request.mine, &entry.work], &on_disk);
        if !merger.clashes.is_empty() {
            return SyncReply { clashes: merger.clashes, ..SyncReply::default() };
        }
        let rebased = |(name, draft): (String, _)| Some((name.clone(), merger.rebased(&name, &draft, on_disk(&name))?));
        work.drafts = std::mem::take(&mut work.drafts).into_iter().filter_map(rebased).collect();

        let before = std::mem::replace(&mut entry.work, work);
        let settled = request.answer.iter().flat_map(|_| before.drafts.iter().chain(&request.mine.drafts));
        let dropped = Vec::from_iter(before.drafts.iter().filter(|(name, _)| !entry.work.drafts.contains_key(*name)));
        settled.chain(dropped).for_each(|(name, draft)| entry.keep_earlier(name, &draft.text));

        let mut reply = SyncReply { clashes: merger.clashes, ..SyncReply::default() };
        if request.saves && reply.clashes.is_empty() {
            reply.unsaved = self.save_drafts(entry, &mut reply.saved).err().as_ref().map(wording::sentence);
        }
        SyncReply { work: Some(entry.work.clone()), ..reply }
    }

    /// Writes every draft to its file. If one of the files cannot be read, none is written.
    fn save_drafts(&self, entry: &mut Entry, saved: &mut Vec<String>) -> Result<()> {
        let drafts = entry.work.drafts.clone();
        let read =
            |name: &String| self.workspace.text(name).map_err(|error| error.about(format!("{name} was not saved")));
        let old_texts = drafts.keys().map(read).collect::<Result<Vec<_>>>()?;
        for ((name, draft), old) in drafts.into_iter().zip(old_texts) {
            self.workspace.save(&name, &draft.text)?;
            old.inspect(|old| entry.keep_earlier(&name, old));
            entry.work.drafts.shift_remove(&name);
            saved.push(name);
        }
        Ok(())
    }

    fn file(&self, name: &str, work: &Edits) -> File {
        let read = self.workspace.disk(IndexMap::new()).name(name.as_ref()).and_then(|name| {
            (self.on_read)(&name);
            self.workspace.text(&name)
        });
        let (text, problem) = (read.clone().ok().flatten(), read.err().as_ref().map(wording::sentence));
        let table = work.drafts.get(name).map(|it| &it.text).or(text.as_ref());
        let separator =
            table.filter(|_| name.to_lowercase().ends_with(".csv")).map(|it| spreadsheet::separator(it).into());
        File { separator, stamp: self.workspace.stamp(name), text, problem }
    }
}
