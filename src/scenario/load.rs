//! Loads a scenario: finds the file or built-in, follows its chain of `extends`, and applies the files as layers, each
//! overriding the one that it extends.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FORMAT, Scenario, syntax};
use crate::encoding;
use crate::error::{Error, Result};
use crate::host::{Disk, FileKind};
use crate::model::{Bundle, Game, Named, Registry};
use crate::params::{Entry, Kind, Value};
use crate::text;

const MAX_BYTES: u64 = 1 << 20;
const MAX_EXTENDS: usize = 16;
/// The keys that say what a file is, and so are read before the others.
const HEADER: [&str; 5] = ["format", "extends", "game", "mode", "files"];

/// One parsed file.
struct Layer {
    table: Value,
    /// The folder that the file's relative paths start from.
    folder: PathBuf,
    /// The file's canonical path, used to detect a cycle of `extends`. `None` unless it was read from disk.
    canonical_path: Option<PathBuf>,
    /// The game and mode, if this layer is a game file that was named in place of a scenario.
    game: Option<Named>,
    /// Whether the layer comes from saved results, and so may need migrating.
    is_saved: bool,
}

impl Scenario {
    /// Reads a file, or the built-in of that name.
    pub fn load(registry: &Registry, source: impl AsRef<Path>) -> Result<Self> {
        let source = source.as_ref();
        let top = Layer::find(registry, Path::new(""), source)?;
        let name = top.game.as_ref().map_or_else(|| source.to_string_lossy().into_owned(), Named::to_string);
        Self::from_layers(registry, &name, top)
    }

    /// Reads a built-in scenario, even if a file has the same name.
    pub fn built_in(registry: &Registry, name: &str) -> Result<Self> {
        let unknown = || Error::unknown("built-in", name, registry.built_ins().map(|known| &known.name));
        Self::from_text(
            registry,
            name,
            &registry.built_ins().find(|known| known.name == name).ok_or_else(unknown)?.text,
        )
    }

    /// Reads the text of a scenario file. Paths in it start from the working directory.
    pub fn from_text(registry: &Registry, name: &str, text: &str) -> Result<Self> {
        Self::from_layers(registry, name, Layer::parse(name, text.as_bytes())?)
    }

    /// Reads what [`resolved`](Self::resolved) wrote.
    pub fn from_resolved(registry: &Registry, name: &str, resolved: &serde_json::Value) -> Result<Self> {
        Self::from_layers(registry, name, Layer { is_saved: true, ..Layer::new(resolved.into())? })
            .map_err(|error| error.about(name))
    }

    /// Builds a scenario by applying all that `top` extends, the most distant first, and then `top` itself.
    fn from_layers(registry: &Registry, source: &str, top: Layer) -> Result<Self> {
        let layers = top.with_parents(registry)?;
        let games = layers.iter().map(|layer| layer.named(registry)).collect::<Result<Vec<_>>>()?;
        let mut game = None::<&Arc<Game>>;
        for (layer, Named { game: named, .. }) in
            layers.iter().zip(&games).filter_map(|(layer, named)| Some((layer, named.as_ref()?)))
        {
            if let Some(extended) = game.replace(named).filter(|extended| extended.name != named.name) {
                let error = Error::new(format!("a {} scenario cannot extend a {} one", named.name, extended.name));
                return Err(error.at(layer.header("game").and_then(|name| name.place.as_ref())));
            }
        }
        let Some(game) = game else {
            let names: Vec<_> = registry.games.iter().map(|game| format!("`game = \"{}\"`", game.name)).collect();
            return Err(Error::new(format!("{source} does not say which game it is for"))
                .help(format!("above the first [heading], write {}, or an `extends` line", text::or_list(&names))));
        };

        let rules = game.written().into_iter().flat_map(|written| written.paths.iter().rev().cloned());
        let files = rules.chain(layers.iter().filter_map(|layer| layer.canonical_path.clone())).collect();
        let cautions = game.written().filter(|it| !it.paths.is_empty()).into_iter().flat_map(|it| it.cautions.clone());
        let doubts = cautions.chain(layers.iter().filter_map(|layer| layer.outdated_file(&registry.disk))).collect();
        let mut scenario = Self { source: source.to_owned(), doubts, files, ..Self::new(game, &game.modes[0]) };
        for (layer, named) in layers.iter().zip(&games) {
            if let Some(mode) = named.as_ref().and_then(|named| named.mode.as_ref()) {
                scenario.mode = Arc::clone(mode);
            }
            // `name` and `notes` are not inherited, as they describe the parent.
            scenario.settings.retain(|key, _| key != "name" && key != "notes");
            if let Some(mode) = layer.header("mode") {
                scenario.set("mode", None, mode)?;
            }
            let entries = layer.table.entries().iter().filter(|entry| !HEADER.iter().any(|key| has_key(entry, key)));
            if layer.is_saved {
                scenario.apply(&Vec::from_iter(entries.map(|entry| scenario.migrated_entry("", entry))))?;
            } else {
                scenario.apply(entries)?;
            }
        }
        Ok(scenario)
    }
}

fn has_key(entry: &Entry, key: &str) -> bool {
    text::fold(&entry.key) == key
}

/// An error that explains why a Windows path in double quotes was not found, if TOML read part of it as an escape: the
/// `\t` of `"base\tomb.toml"` is a tab.
fn misread_backslash(path: &Value) -> Option<Error> {
    let (escape, meaning) = match path.text()?.chars().find(|letter| letter.is_control())? {
        '\t' => (r"\t", "a tab"),
        '\n' => (r"\n", "a new line"),
        '\r' => (r"\r", "a carriage return"),
        '\u{8}' => (r"\b", "a backspace"),
        '\u{c}' => (r"\f", "a page break"),
        '\u{1b}' => (r"\e", "the escape key"),
        _ => return None,
    };
    let error = Error::new(format!("between double quotes `{escape}` means {meaning}, so this path names no file"));
    path.as_typed().contains(escape).then(|| error.help("write paths with `/`, or put them in 'single quotes'"))
}

impl Layer {
    /// Loads `source`, relative to `folder`, as a game file, a built-in scenario or a scenario file. A file takes
    /// precedence over a built-in of the same name.
    fn find(registry: &Registry, folder: &Path, source: &Path) -> Result<Self> {
        let (path, typed) = (folder.join(source), source.to_string_lossy());
        if let Some(named) = registry.game_file(folder, &typed)? {
            return Ok(Self { game: Some(named), ..Self::new(Value::table([]))? });
        }
        let wanted = text::fold(&typed);
        let built_in = registry.built_ins().find(|known| text::fold(&known.name) == wanted);
        if let Some(built_in) = built_in.filter(|_| matches!(registry.disk.kind(&path), None | Some(FileKind::Folder)))
        {
            return Self::parse(&built_in.name, built_in.text.as_bytes());
        }
        let bytes =
            registry.disk.read(&path, MAX_BYTES as usize + 1)?.ok_or_else(|| Self::missing(registry, &path, &typed))?;
        let folder = path.parent().unwrap_or(folder).to_owned();
        Ok(Self {
            folder,
            canonical_path: registry.disk.canonical(&path),
            ..Self::parse(&path.to_string_lossy(), &bytes)?
        })
    }

    /// The error for a source that was not found, with the nearest name as a suggestion.
    fn missing(registry: &Registry, path: &Path, typed: &str) -> Error {
        let what = if registry.disk.is_folder(path) {
            "a folder, not a scenario"
        } else {
            "neither a file nor a built-in scenario"
        };
        let error = Error::new(format!("`{}` is {what}", path.display()));
        let mut names: Vec<String> = registry.built_ins().map(|known| known.name.clone()).collect();
        let files = registry.disk.names_beside(path).into_iter();
        let files = files.map(|file| Path::new(typed).with_file_name(file).to_string_lossy().into_owned());
        names.extend(files.filter(|file| file.contains(".toml") || file.contains(".game")));
        names.extend(registry.library.iter().map(Bundle::library_name));
        let completion = names.iter().find(|name| name.starts_with(typed)).map(String::as_str);
        match completion.or_else(|| text::nearest(typed, &names)) {
            Some(name) => error.help(format!("did you mean `{name}`? `tabletune list` shows the built-ins")),
            None => error.help("`tabletune list` shows the built-ins"),
        }
    }

    fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::new(format!("{name} is larger than the limit of 1 MiB for a scenario file")));
        }
        let text = encoding::decode_written(name, bytes)?;
        let is_a_game = text.lines().any(|line| line.starts_with("play") && line.trim_end().ends_with(':'));
        Self::new(syntax::parse_file(name, &text).map_err(|error| {
            match is_a_game {
                true => Error::new(format!("{name} looks like a game's rules, but its name does not end in .game"))
                    .help("rename it"),
                false => error,
            }
        })?)
    }

    fn new(table: Value) -> Result<Self> {
        for key in HEADER {
            if let Some(again) = table.entries().iter().filter(|entry| has_key(entry, key)).nth(1) {
                return Err(Error::new(format!("`{key}` is set twice")).at(&again.place).help("remove one of them"));
            }
        }
        let layer = Self { table, folder: PathBuf::new(), canonical_path: None, game: None, is_saved: false };
        if let Some(format) = layer.header("format")
            && Kind::Whole(1..=i64::MAX).check("format", format)?.whole() > Some(FORMAT)
        {
            return Err(format
                .error(format!("this scenario is in format {}, and this tabletune reads up to {FORMAT}", format.bare()))
                .help("install a newer tabletune"));
        }
        Ok(layer)
    }

    fn header(&self, key: &str) -> Option<&Value> {
        self.table.entries().iter().find(|entry| has_key(entry, key)).map(|entry| &entry.value)
    }

    /// Loads the game that this layer names, if it names one. With a `[files]` section, the game is read from there and
    /// not from disk.
    fn named(&self, registry: &Registry) -> Result<Option<Named>> {
        let Some(name) = self.header("game") else { return Ok(self.game.clone()) };
        let typed = name.bare().trim().replace('\\', "/");
        let named = match self.header("files") {
            Some(files) => {
                let mut held =
                    Bundle(files.entries().iter().map(|file| (file.key.clone(), file.value.bare())).collect());
                let root =
                    held.0.get_index_of(&typed).ok_or_else(|| name.error(format!("[files] holds no {typed}")))?;
                held.0.move_index(root, 0);
                registry.held(&held)
            }
            None => registry.named(&self.folder, &typed),
        };
        named.map(Some).map_err(|error| misread_backslash(name).unwrap_or(error).at(&name.place))
    }

    /// A warning, if a file embedded in `[files]` differs from the file of that name beside the scenario or in the
    /// working directory.
    fn outdated_file(&self, disk: &Disk) -> Option<Error> {
        let differs = |held: &Entry| {
            let paths =
                [(self.folder.join(&held.key), "beside it"), (PathBuf::from(&held.key), "in the current folder")];
            let (path, place) = paths.into_iter().find(|(path, _)| disk.is_file(path))?;
            let bytes = disk.read(&path, 2 * MAX_BYTES as usize + 3).ok()??;
            (encoding::decode_written("", &bytes).ok()? != held.value.bare()).then_some(place)
        };
        let files = self.header("files").filter(|_| self.canonical_path.is_some())?.entries();
        let (held, place) = files.iter().find_map(|held| Some((held, differs(held)?)))?;
        let warning =
            Error::new(format!("this scenario plays its own copy of {}, which differs from the one {place}", held.key));
        Some(warning.at(&held.place).help("to play the file, delete [files] and give `game` the path to it"))
    }

    /// This file and all that it extends, the most distant first.
    fn with_parents(self, registry: &Registry) -> Result<Vec<Self>> {
        let mut layers = vec![self];
        while let Some(extends) = layers[0].header("extends") {
            if layers.len() > MAX_EXTENDS {
                return Err(extends.error(format!("`extends` goes deeper than the limit of {MAX_EXTENDS} files")));
            }
            let path = Kind::Text.check("extends", extends)?.bare().trim().replace('\\', "/");
            let parent = Self::find(registry, &layers[0].folder, Path::new(&path))
                .map_err(|error| misread_backslash(extends).unwrap_or(error).at(&extends.place))?;
            if parent.canonical_path.is_some()
                && layers.iter().any(|layer| layer.canonical_path == parent.canonical_path)
            {
                return Err(extends.error(format!("`extends` goes round in a cycle: {path} leads back to this file")));
            }
            layers.insert(0, parent);
        }
        Ok(layers)
    }
}
