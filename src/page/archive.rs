//! Archives of a designer's files and unsaved work. A share link holds one game's, and a backup holds them all.
//!
//! An archive is always unpacked into a new folder, so it cannot overwrite anything.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Page;
use super::editing::{Autosave, Draft, Edits, Entry, View};
use super::work::Settings;
use crate::error::{Error, Result};
use crate::params;

const FORMAT: u64 = 1;
const MOST_FILES: usize = 2000;

/// This is a stored format, and so are the types in it.
#[derive(Serialize, Deserialize)]
pub struct Archive {
    format: u64,
    /// Texts by file name.
    files: IndexMap<String, String>,
    /// The first is the one to open.
    games: Vec<Game>,
}

/// A game file, a scenario file or a built-in game, with the unsaved work on it.
#[derive(Serialize, Deserialize)]
pub struct Game {
    game: String,
    mode: Option<String>,
    work: Edits,
}

#[derive(Deserialize)]
pub struct Unpacking {
    archive: Value,
    /// The new folder's name, but for its number.
    stem: String,
}

#[derive(Serialize)]
pub struct Unpacked {
    folder: String,
    /// The game to open.
    first: Option<View>,
}

impl Page {
    /// One game, with its files as they stand in the editor.
    pub fn pack_a_game(&self, Game { game, mode, mut work }: Game) -> Result<Archive> {
        let drafts = std::mem::take(&mut work.drafts).into_iter().map(|(name, draft)| (name, draft.text));
        let now = Settings { drafts: drafts.collect(), ..Settings::default() };
        let in_use = |settings: &Settings| self.open(&game, settings).files.into_iter().map(|(name, _)| name);
        let mut files = self.texts([&now].into_iter().chain(&work.pins).flat_map(in_use))?;
        for (name, text) in now.drafts {
            // A pin that was played from the saved file must keep that text.
            if let Some(saved) = files.insert(name.clone(), text) {
                work.pins.iter_mut().for_each(|pin| _ = pin.drafts.entry(name.clone()).or_insert(saved.clone()));
            }
        }
        let archive = Archive { format: FORMAT, files, games: vec![Game { game, mode, work }] };
        let folder = archive.common_folder();
        archive.renamed(|name| Ok(name.strip_prefix(&folder).unwrap_or(name).to_owned()))
    }

    pub fn pack_everything(&self) -> Result<Archive> {
        let Autosave { last, games, .. } = Autosave::read(&self.workspace)?;
        let has_work = games.into_iter().filter(|(_, entry)| entry.work != Edits::default());
        let mut games = Vec::from_iter(has_work.map(|(game, Entry { mode, work, .. })| Game { game, mode, work }));
        games.sort_by_key(|it| Some(&it.game) != last.as_ref());
        let help = "to back up the rest, download that file by itself on the first screen, and remove it there";
        let files = self.texts(self.workspace.all_files()).map_err(|error| error.help(help))?;
        Ok(Archive { format: FORMAT, files, games })
    }

    /// The saved texts of those of these files that exist.
    fn texts(&self, names: impl IntoIterator<Item = String>) -> Result<IndexMap<String, String>> {
        names
            .into_iter()
            .filter_map(|name| Some(self.workspace.text(&name).transpose()?.map(|it| (name, it))))
            .collect()
    }

    /// Writes an archive's files into a new folder, and stores its work.
    pub fn unpack(&self, Unpacking { archive, stem }: Unpacking) -> Result<Unpacked> {
        let (disk, mut stored) = (self.workspace.disk(IndexMap::new()), Autosave::read(&self.workspace)?);
        let is_free = |folder: &String| {
            !self.workspace.has(folder) && !stored.games.keys().any(|game| Path::new(game).starts_with(folder))
        };
        let folder = (1..).map(|number| format!("{stem}-{number}")).find(is_free).unwrap_or(stem);
        let within = |name: &str| Ok(format!("{folder}/{}", disk.name(Path::new(name))?));
        let Archive { files, games, .. } = Archive::read(archive)?.with_a_file_for_each_game().renamed(within)?;
        files.iter().try_for_each(|(name, text)| self.workspace.write_own(name, text.as_bytes()))?;

        let first = games.first().map(|it| View { game: it.game.clone(), mode: it.mode.clone() });
        for Game { game, mode, mut work } in games {
            for pin in &mut work.pins {
                pin.stamps = pin.drafts.keys().map(|name| (name.clone(), self.workspace.stamp(name))).collect();
            }
            stored.games.insert(game, Entry { mode, work, ..Entry::default() });
        }
        stored.write(&self.workspace).map(|()| Unpacked { folder, first })
    }
}

impl Archive {
    fn read(stored: Value) -> Result<Self> {
        if stored["format"].as_u64() > Some(FORMAT) {
            return Err(Error::new("it is from a newer tabletune").help("open it in the page that made it"));
        }
        let archive: Self = serde_json::from_value(stored)
            .map_err(|cause| Error::new(format!("it does not hold work from tabletune ({cause})")))?;
        if archive.names().count() > MOST_FILES {
            return Err(Error::new(format!("it has more than {MOST_FILES} files and games")));
        }
        Ok(archive)
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.files.keys().chain(self.games.iter().map(|it| &it.game))
    }

    /// The folder that holds all the files, with its last slash. It may be empty.
    fn common_folder(&self) -> String {
        let first = self.files.keys().next().map_or("", String::as_str);
        let mut folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
        folders.find(|folder| self.files.keys().all(|name| name.starts_with(folder))).unwrap_or_default().to_owned()
    }

    /// Gives a file to each game that has none: a new game gets its drafts, and a built-in game a scenario that extends it.
    /// Otherwise its work would take the place of the reader's own work on that game.
    fn with_a_file_for_each_game(mut self) -> Self {
        for Game { game, mode, work } in &mut self.games {
            for (name, Draft { text, .. }) in &work.drafts {
                self.files.entry(name.clone()).or_insert_with(|| text.clone());
            }
            if View::is_a_file(game) {
                continue;
            }
            let source = View { game: game.clone(), mode: mode.take() }.source();
            let stem = source.trim_start_matches("library/").replace('/', "-");
            *game = format!("{stem}.toml");
            while self.files.contains_key(game) {
                game.insert_str(0, "another-");
            }
            self.files.insert(game.clone(), format!("extends = {}\n", params::Value::from(source)));
        }
        self
    }

    /// The same archive, with another name for each file.
    fn renamed(mut self, rename: impl Fn(&str) -> Result<String>) -> Result<Self> {
        fn rename_keys<T>(map: &mut IndexMap<String, T>, rename: &impl Fn(&str) -> Result<String>) -> Result<()> {
            *map = map.drain(..).map(|(name, value)| Ok((rename(&name)?, value))).collect::<Result<_>>()?;
            Ok(())
        }
        rename_keys(&mut self.files, &rename)?;
        for Game { game, work, .. } in self.games.iter_mut().filter(|it| View::is_a_file(&it.game)) {
            *game = rename(game)?;
            rename_keys(&mut work.drafts, &rename)?;
            for pin in &mut work.pins {
                rename_keys(&mut pin.drafts, &rename)?;
                pin.stamps.clear();
            }
        }
        Ok(self)
    }
}
