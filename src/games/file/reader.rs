//! Loads the files that a game names in `extends` and in its tables, from the disk, the library or saved results. The
//! text of each is kept in a [`Bundle`], so that the game can be played again without the disk.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::library;
use crate::encoding::{self, Form};
use crate::error::{Error, Result};
use crate::host::{Disk, FileKind};
use crate::language::source::{MAX_BYTES, Reader, Source};
use crate::model::{Bundle, GameSource};
use crate::text;

/// The prefix of a library file's key, in the bundle of a game that extends it: `library:/pig.game`.
const LIBRARY: &str = "library:/";

/// The [`Reader`] for one game. A file's key is its path from the folder of the game's root file.
pub struct Files<'a> {
    game_source: GameSource<'a>,
    /// The folder of the game's root file.
    folder: PathBuf,
    /// The text of each file that has been read so far.
    read: Bundle,
    paths: Vec<PathBuf>,
    /// Each file's key in the bundle, by the name that messages show for the file.
    keys: HashMap<String, String>,
    /// How each file on the disk is saved, by that same name.
    forms: HashMap<String, Form>,
}

impl<'a> Files<'a> {
    /// Returns the reader, and the text of the game's root file.
    pub fn open(game_source: GameSource<'a>) -> Result<(Self, Source)> {
        let (folder, root) = match game_source {
            GameSource::File(path, _) => {
                (path.parent().unwrap_or(Path::new("")), path.file_name().unwrap_or_default().to_string_lossy())
            }
            GameSource::Library(bundle) | GameSource::Held(bundle) => (Path::new(""), bundle.root().into()),
        };
        let mut files = Self {
            game_source,
            folder: folder.to_owned(),
            read: Bundle::default(),
            paths: Vec::new(),
            keys: HashMap::new(),
            forms: HashMap::new(),
        };
        files.source(&root).map(|root| (files, root))
    }

    /// Returns the text of every file that was read, and the canonical paths and the forms of those from the disk.
    pub fn finish(self) -> (Bundle, Vec<PathBuf>, HashMap<String, Form>) {
        (self.read, self.paths, self.forms)
    }

    /// Loads the file with this key, and adds it to the bundle.
    fn source(&mut self, key: &str) -> Result<Source> {
        let path = self.folder.join(key);
        let (name, held) = match (self.game_source, key.strip_prefix(LIBRARY)) {
            (GameSource::Library(bundle) | GameSource::Held(bundle), _) if bundle.0.contains_key(key) => {
                (key.to_owned(), bundle.0.get(key).cloned())
            }
            (_, Some(file)) => (key.to_owned(), library().iter().find_map(|bundle| bundle.0.get(file).cloned())),
            (GameSource::File(_, disk), None) => {
                (path.to_string_lossy().into_owned(), Some(self.read_file(&path, disk)?))
            }
            _ => (key.to_owned(), None),
        };
        let text =
            held.ok_or_else(|| Error::new(format!("{key} is not among the files that came with these rules")))?;
        if text.len() > MAX_BYTES {
            return Err(too_large(&name));
        }
        self.keys.insert(name.clone(), key.to_owned());
        self.read.0.insert(key.to_owned(), text.clone());
        Ok(Source { name, text })
    }

    fn read_file(&mut self, path: &Path, disk: &Disk) -> Result<String> {
        let name = path.to_string_lossy();
        if matches!(disk.kind(path), Some(FileKind::Folder | FileKind::Special)) {
            return Err(disk.name(path).err().unwrap_or_else(|| missing(path, disk)));
        }
        // Allow twice the limit, as UTF-16 takes two bytes for each ASCII character.
        let bytes = disk.read(path, 2 * MAX_BYTES + 3)?.ok_or_else(|| missing(path, disk))?;
        if bytes.len() > 2 * MAX_BYTES + 2 {
            return Err(too_large(&name));
        }
        self.forms.insert(name.to_string(), Form::of(&bytes));
        // A new file that is being edited in the browser is not on the disk yet, so it has no canonical path.
        self.paths.push(disk.canonical(path).unwrap_or_else(|| path.to_owned()));
        encoding::decode_written(&name, &bytes)
    }

    /// Resolves the path `name`, as written in the file `from`, to a key. `.` and `..` are resolved in the text alone.
    fn resolve(&self, from: &str, name: &str) -> String {
        let mut parts: Vec<&str> =
            if name.starts_with('/') { vec!["", ""] } else { self.keys[from].split('/').collect() };
        parts.pop();
        for part in name.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        parts.join("/")
    }
}

impl Reader for Files<'_> {
    fn rules(&mut self, from: &str, name: &str) -> Result<Source> {
        if name.to_lowercase().ends_with(".game") {
            return self.source(&self.resolve(from, name));
        }
        let library = library();
        let wanted = text::fold(&format!("library/{}", name.trim_start_matches("library/")));
        let Some(bundle) = library.iter().find(|bundle| text::fold(&bundle.library_name()) == wanted) else {
            let names: Vec<_> = library.iter().map(Bundle::library_name).collect();
            let help =
                match wanted.rsplit_once('/').filter(|(game, _)| names.iter().any(|name| text::fold(name) == *game)) {
                    Some((_, mode)) => format!("a file extends all the modes of a game, so leave out `/{mode}`"),
                    None => format!("name a file that ends in .game, or one of {}", text::or_list(&names)),
                };
            return Err(
                Error::new(format!("there are no rules called `{}` to extend", text::shorten(name, 60))).help(help)
            );
        };
        self.source(&format!("{LIBRARY}{}", bundle.root()))
    }

    fn table(&mut self, from: &str, name: &str) -> Result<Source> {
        let outside = || {
            Error::new(format!("{name} is outside the game's folder"))
                .help("put a table beside its game file, or in a folder below it")
        };
        let path = PathBuf::from(name.replace('\\', "/"));
        if name.contains(':') || !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(outside());
        }
        let key = self.resolve(from, name);
        // A symbolic link could also lead out of the folder.
        if let GameSource::File(_, disk) = self.game_source {
            let canonical = |key: &str| disk.canonical(&Path::new(".").join(&self.folder).join(key));
            if canonical(&self.resolve(from, "."))
                .zip(canonical(&key))
                .is_some_and(|(home, real)| !real.starts_with(home))
            {
                return Err(outside());
            }
        }
        self.source(&key)
    }
}

fn too_large(name: &str) -> Error {
    Error::new(format!("{name} is larger than the limit of 1 MiB for a game file or a table"))
}

/// The error for a file that does not exist, with a suggestion if a file nearby or in the library has a similar name.
fn missing(path: &Path, disk: &Disk) -> Error {
    let error = Error::new(format!("there is no file called {}", path.display()));
    let (name, files) = (path.file_name().unwrap_or_default().to_string_lossy(), disk.names_beside(path));
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let like: Vec<_> = files.iter().filter(|file| Path::new(file).extension() == path.extension()).collect();
    match (
        files.iter().find(|file| file.starts_with(&format!("{name}."))),
        library().iter().any(|bundle| bundle.root() == name),
    ) {
        (Some(longer), _) => error.help(format!("it has been saved as {longer}; rename that")),
        (_, true) => error.help(format!(
            "the library's game is called `{stem}`, and `tabletune rules {stem} --out {name}` copies it"
        )),
        _ => match text::nearest(&name, &like)
            .filter(|near| strsim::damerau_levenshtein(&near.to_lowercase(), &name.to_lowercase()) <= 3)
        {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None => error,
        },
    }
}
