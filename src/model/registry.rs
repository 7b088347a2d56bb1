//! The registry of available games. It resolves a name, such as `bananas/adventure`, `library/pig` or `tomb.game`, to a
//! game and a mode.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{BuiltIn, Game, Mode};
use crate::error::{Error, Result};
use crate::host::Disk;
use crate::text;

pub struct Registry {
    /// The games that are written in Rust.
    pub games: Vec<Arc<Game>>,
    /// The game files that come with the program.
    pub library: Vec<Bundle>,
    /// Parses and checks a game file.
    pub read: fn(GameSource<'_>) -> Result<Game>,
    pub disk: Disk,
}

/// The source text of each of a game's files, keyed by its path relative to the root file. The root file is first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle(pub IndexMap<String, String>);

/// Where a game file's text comes from.
#[derive(Clone, Copy)]
pub enum GameSource<'a> {
    File(&'a Path, &'a Disk),
    Library(&'a Bundle),
    /// Text that is embedded in saved results or in a self-contained scenario.
    Held(&'a Bundle),
}

/// The source and metadata of a game that was loaded from game files.
pub struct Written {
    pub bundle: Bundle,
    /// The real paths of the bundle's files, if they are on the disk.
    pub paths: Vec<PathBuf>,
    /// Whether the game is from the library that comes with the program.
    pub is_built_in: bool,
    /// The game file's description of itself.
    pub about: Option<String>,
    /// A sentence on each column of a table that is read in a special way.
    pub readings: Vec<String>,
    /// Warnings about code in the files that is legal but probably a mistake.
    pub cautions: Vec<Error>,
}

/// A game, and one of its modes if that was named too.
#[derive(Clone)]
pub struct Named {
    pub game: Arc<Game>,
    pub mode: Option<Arc<Mode>>,
}

impl Bundle {
    /// The name of the root file.
    pub fn root(&self) -> &str {
        self.0.first().map_or("", |(name, _)| name)
    }

    /// Whether these rules extend one of the library's games, directly or through other files.
    pub fn extends(&self, library_game: &Self) -> bool {
        self.0.contains_key(&format!("library:/{}", library_game.root()))
    }

    pub fn library_name(&self) -> String {
        format!("library/{}", self.root().trim_end_matches(".game"))
    }
}

impl Named {
    fn new(game: Arc<Game>, mode: Option<&str>) -> Result<Self> {
        Ok(Self { mode: mode.map(|mode| game.mode(mode).cloned()).transpose()?, game })
    }

    pub fn mode(&self) -> &Arc<Mode> {
        self.mode.as_ref().unwrap_or(&self.game.modes[0])
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.game.name)?;
        self.mode.iter().try_for_each(|mode| write!(f, "/{}", mode.name))
    }
}

impl Registry {
    /// A copy of this registry that reads game files from `disk`.
    pub fn on(&self, disk: Disk) -> Self {
        Self { games: self.games.clone(), library: self.library.clone(), read: self.read, disk }
    }

    pub fn built_ins(&self) -> impl Iterator<Item = &BuiltIn> {
        self.games.iter().flat_map(|game| &game.built_ins)
    }

    /// Finds a library game by a name such as `pig` or `library/pig`.
    pub fn in_library(&self, name: &str) -> Option<&Bundle> {
        let wanted = text::fold(&format!("library/{}", name.strip_prefix("library/").unwrap_or(name)));
        self.library.iter().find(|bundle| text::fold(&bundle.library_name()) == wanted)
    }

    /// Resolves the name of any game, with or without `/MODE`. A path is relative to `folder`.
    pub fn named(&self, folder: &Path, name: &str) -> Result<Named> {
        if let Some(named) = self.game_file(folder, name)? {
            return Ok(named);
        }
        let (game, mode) = name.split_once('/').map_or((name, None), |(game, mode)| (game, Some(mode)));
        let known =
            self.games.iter().map(|game| game.name.clone()).chain(self.library.iter().map(Bundle::library_name));
        let found = self.games.iter().find(|known| known.name == text::fold(game));
        Named::new(Arc::clone(found.ok_or_else(|| Error::unknown("game", name, known))?), mode)
    }

    /// Loads the game if `name` is a `.game` path, or a library game that no file on disk shadows. Otherwise returns
    /// `None`.
    pub fn game_file(&self, folder: &Path, name: &str) -> Result<Option<Named>> {
        let with_mode = name.rsplit_once(['/', '\\']).map(|(game, mode)| (game, Some(mode)));
        for (game, mode) in [(name, None)].into_iter().chain(with_mode) {
            let path = folder.join(game);
            let game_source = match self.in_library(game) {
                _ if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("game"))
                    && !self.disk.is_folder(&path) =>
                {
                    GameSource::File(&path, &self.disk)
                }
                // A game that is written in Rust takes precedence over the library game of the same name.
                _ if self.games.iter().any(|known| known.name == text::fold(game)) => continue,
                Some(bundle) if !self.disk.is_file(&folder.join(name)) => GameSource::Library(bundle),
                _ => continue,
            };
            return Named::new(Arc::new((self.read)(game_source)?), mode).map(Some);
        }
        Ok(None)
    }

    /// Loads a game from text that was embedded in saved results or in a scenario.
    pub fn held(&self, bundle: &Bundle) -> Result<Named> {
        Named::new(Arc::new((self.read)(GameSource::Held(bundle))?), None)
    }
}
