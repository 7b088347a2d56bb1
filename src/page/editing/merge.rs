//! The three-way merge of unsaved work. What only one side has changed is taken from that side. What both have changed,
//! in different ways, is a [`Clash`], which the designer must settle.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::text::{self, Hunk};
use super::{Draft, Edits};
use crate::page::work::Settings;

/// Two changes to the same thing, as the designer is shown them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clash {
    /// A file's name, a key or a pin.
    pub subject: String,
    pub mine: String,
    pub theirs: String,
    pub is_text: bool,
    /// Whether theirs is in the file itself, and not in another tab's unsaved work.
    pub is_on_the_disk: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Mine,
    Theirs,
    /// In a text: my lines, and then theirs.
    Both,
}

/// The designer's decision. It holds only for the clashes that they were shown.
#[derive(Deserialize)]
pub struct Answer {
    pub side: Side,
    pub clashes: Vec<Clash>,
}

#[derive(Default)]
pub struct Merger<'a> {
    pub answer: Option<&'a Answer>,
    /// The clashes that are not settled. What was merged counts for nothing while there are any.
    pub clashes: Vec<Clash>,
}

/// The revision that I began from, my version and theirs.
type Versions<T> = [T; 3];

/// Reads a file's text from the disk. `None` if it is missing, or cannot be read.
pub type OnDisk<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Merger<'_> {
    pub fn edits(&mut self, versions: Versions<&Edits>, on_disk: OnDisk<'_>) -> Edits {
        let shown = |value: &Option<String>| value.clone().unwrap_or("the usual".to_owned());
        let names = keys_in_order(versions.map(|it| &it.drafts));
        let draft = |name: &String| {
            let draft = self.draft(name, versions.map(|it| it.drafts.get(name)), on_disk(name));
            Some((name.clone(), draft?))
        };
        Edits {
            drafts: names.into_iter().filter_map(draft).collect(),
            changes: self.changes(versions.map(|it| &it.changes)),
            pins: self.pins(versions.map(|it| &it.pins[..])),
            metric: self.value("The headline", versions.map(|it| &it.metric), shown).clone(),
            trials: self.value("The number of trials", versions.map(|it| &it.trials), shown).clone(),
        }
    }

    /// Merges into a draft whatever has changed in its file. If that clashes, the draft stays as it is. `None` if it has
    /// no edits left.
    pub fn rebased(&mut self, name: &str, draft: &Draft, on_disk: Option<String>) -> Option<Draft> {
        let Some(disk) = on_disk else { return Some(draft.clone()) };
        let open = self.clashes.len();
        let text = match draft.base.as_deref() {
            Some(base) if base == disk => draft.text.clone(),
            base => self.text(name, base, [&draft.text, &disk], true),
        };
        if self.clashes.len() > open {
            Some(draft.clone())
        } else {
            (text != disk).then_some(Draft { text, base: Some(disk) })
        }
    }

    fn settle(&mut self, clash: Clash) -> Side {
        let answer = self.answer.filter(|answer| answer.clashes.contains(&clash));
        self.clashes.extend(answer.is_none().then_some(clash));
        answer.map_or(Side::Mine, |answer| answer.side)
    }

    fn value<'v, T: PartialEq>(
        &mut self,
        subject: &str,
        [base, mine, theirs]: Versions<&'v T>,
        shown: impl Fn(&T) -> String,
    ) -> &'v T {
        let clash = || {
            let (subject, mine, theirs) = (subject.to_owned(), shown(mine), shown(theirs));
            Clash { subject, mine, theirs, is_text: false, is_on_the_disk: false }
        };
        let takes_theirs = mine == base || (theirs != base && theirs != mine && self.settle(clash()) == Side::Theirs);
        if takes_theirs { theirs } else { mine }
    }

    fn text(&mut self, name: &str, base: Option<&str>, [mine, theirs]: [&str; 2], is_on_the_disk: bool) -> String {
        let lines = |hunk: Hunk| match hunk {
            Hunk::Agreed(lines) => lines,
            Hunk::Conflict { mine, theirs } => {
                let clash = Clash { subject: name.to_owned(), mine, theirs, is_text: true, is_on_the_disk };
                match self.settle(clash.clone()) {
                    Side::Mine => clash.mine,
                    Side::Theirs => clash.theirs,
                    Side::Both => clash.mine + &clash.theirs,
                }
            }
        };
        let mut merged: String = text::merge(base, mine, theirs).into_iter().map(lines).collect();
        merged.pop();
        merged
    }

    /// A version with no draft stands for the file itself: as my tab last saw it, or for theirs, as it is now.
    fn draft(&mut self, name: &str, versions: Versions<Option<&Draft>>, on_disk: Option<String>) -> Option<Draft> {
        let [base, mine, theirs] = versions;
        if mine == base || theirs == base {
            return (if mine == base { theirs } else { mine }).cloned();
        }
        let theirs = theirs.and_then(|it| Merger::default().rebased(name, it, on_disk.clone()));
        let is_on_the_disk = theirs.is_none();
        let Some(theirs) = theirs.or_else(|| Some(Draft { text: on_disk.clone()?, base: on_disk.clone() })) else {
            return mine.cloned();
        };
        let as_it_was = base.map(|it| &it.text).or_else(|| mine?.base.as_ref());
        let my_text = mine.map(|it| &it.text).or_else(|| base?.base.as_ref()).or(on_disk.as_ref());
        let texts = [my_text.map_or("", String::as_str), &theirs.text];
        let text = self.text(name, as_it_was.map(String::as_str), texts, is_on_the_disk);
        (!text.is_empty() || mine.is_some() || on_disk.is_some()).then_some(Draft { text, base: theirs.base })
    }

    /// A table that was set whole is merged together with its cells, as a cell is known only by the number of its row.
    fn changes(&mut self, versions: Versions<&IndexMap<String, String>>) -> IndexMap<String, String> {
        let is_set = |key: &&str| versions.iter().any(|changes| changes.contains_key(*key));
        let groups = versions.map(|changes| {
            let mut groups = IndexMap::<String, IndexMap<String, String>>::new();
            for (key, value) in changes {
                let whole = key.match_indices('.').map(|(end, _)| &key[..end]).find(is_set).unwrap_or(key);
                groups.entry(whole.to_owned()).or_default().insert(key.clone(), value.clone());
            }
            groups
        });
        let merged = self.map(groups.each_ref(), str::to_owned, |group| group.map_or("not changed".to_owned(), listed));
        merged.into_iter().flatten().collect()
    }

    fn pins(&mut self, versions: Versions<&[Settings]>) -> Vec<Settings> {
        let by_name = versions.map(|pins| IndexMap::from_iter(pins.iter().map(|it| (it.name.clone(), it.clone()))));
        let shown = |pin: Option<&Settings>| match pin {
            None => "removed".to_owned(),
            Some(pin) if pin.changes.is_empty() => "the scenario's own settings".to_owned(),
            Some(pin) => listed(&pin.changes),
        };
        self.map(by_name.each_ref(), |name| format!("The pin “{name}”"), shown)
    }

    /// Merges the values of each key.
    fn map<T: Clone + PartialEq>(
        &mut self,
        versions: Versions<&IndexMap<String, T>>,
        subject: impl Fn(&str) -> String,
        shown: impl Fn(Option<&T>) -> String,
    ) -> Vec<T> {
        let value = |key: &String| {
            self.value(&subject(key), versions.map(|it| it.get(key)).each_ref(), |it| shown(*it)).cloned()
        };
        keys_in_order(versions).into_iter().filter_map(value).collect()
    }
}

/// The keys of all the versions: in my order if I have changed it, and otherwise in theirs.
fn keys_in_order<T>([base, mine, theirs]: Versions<&IndexMap<String, T>>) -> IndexSet<&String> {
    let (first, second) = if mine.keys().eq(base.keys()) { (theirs, mine) } else { (mine, theirs) };
    first.keys().chain(second.keys()).chain(base.keys()).collect()
}

fn listed(changes: &IndexMap<String, String>) -> String {
    Vec::from_iter(changes.iter().map(|(key, value)| format!("{key} = {value}"))).join("\n")
}
