//! Finds a scenario, follows what it extends, and lays the files over each other.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{FORMAT, Scenario, syntax};
use crate::encoding;
use crate::error::{Error, Result};
use crate::model::Shelf;
use crate::params::{Entry, Kind, Value};
use crate::text;

const MAX_BYTES: u64 = 1 << 20;
const MAX_EXTENDS: usize = 16;
/// The keys that say what a file is, and so are read before the others.
const HEADER: [&str; 4] = ["format", "extends", "game", "mode"];

/// One parsed file.
struct Layer {
    table: Value,
    /// Where the paths in it start from.
    folder: PathBuf,
    /// The real path of a file, by which a circle is noticed.
    identity: Option<PathBuf>,
}

impl Scenario {
    /// Reads a file, or the built-in of that name.
    pub fn load(shelf: &Shelf, source: impl AsRef<Path>) -> Result<Self> {
        let source = source.as_ref();
        Self::stack(shelf, &source.to_string_lossy(), Layer::find(shelf, Path::new(""), source)?)
    }

    /// Reads a built-in, whatever files there are.
    pub fn built_in(shelf: &Shelf, name: &str) -> Result<Self> {
        let unknown = || Error::unknown("built-in", name, shelf.built_ins().map(|known| &known.name));
        Self::from_text(shelf, name, &shelf.built_ins().find(|known| known.name == name).ok_or_else(unknown)?.text)
    }

    /// Reads the text of a scenario file. Paths in it start from the working directory.
    pub fn from_text(shelf: &Shelf, name: &str, text: &str) -> Result<Self> {
        Self::stack(shelf, name, Layer::parse(name, text.as_bytes())?)
    }

    /// Reads what [`resolved`](Self::resolved) wrote.
    pub fn from_resolved(shelf: &Shelf, name: &str, resolved: &serde_json::Value) -> Result<Self> {
        Self::stack(shelf, name, Layer::new(resolved.into())?).map_err(|error| error.about(name))
    }

    fn stack(shelf: &Shelf, source: &str, top: Layer) -> Result<Self> {
        let layers = top.with_parents(shelf)?;
        let mut game = None;
        for name in layers.iter().filter_map(|layer| layer.header("game")) {
            let named = shelf.game(&name.bare()).map_err(|error| error.at(&name.place))?;
            if let Some(extended) = game.replace(named).filter(|extended| extended.name != named.name) {
                return Err(name.error(format!("a {} scenario cannot extend a {} one", named.name, extended.name)));
            }
        }
        let Some(game) = game else {
            let names: Vec<_> = shelf.games.iter().map(|game| format!("`game = \"{}\"`", game.name)).collect();
            return Err(Error::new(format!("{source} does not say which game it is for"))
                .help(format!("above the first [heading], write {}, or an `extends` line", text::or_list(&names))));
        };

        let files = layers.iter().filter_map(|layer| layer.identity.clone()).collect();
        let mut scenario = Self { source: source.to_owned(), files, ..Self::new(game, &game.modes[0]) };
        for layer in &layers {
            // A parent's title and notes describe the parent.
            scenario.settings.retain(|key, _| key != "name" && key != "notes");
            if let Some(mode) = layer.header("mode") {
                scenario.set("mode", None, mode)?;
            }
            scenario.apply(layer.table.entries().iter().filter(|entry| !HEADER.iter().any(|key| is(entry, key))))?;
        }
        Ok(scenario)
    }
}

fn is(entry: &Entry, key: &str) -> bool {
    text::fold(&entry.key) == key
}

/// Why a Windows path in double quotes was not found, if TOML took a backslash and a letter for something else.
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
    fn find(shelf: &Shelf, folder: &Path, source: &Path) -> Result<Self> {
        let (path, typed) = (folder.join(source), source.to_string_lossy());
        if !path.exists() || path.is_dir() {
            let wanted = text::fold(&typed);
            if let Some(built_in) = shelf.built_ins().find(|known| text::fold(&known.name) == wanted) {
                return Self::parse(&built_in.name, built_in.text.as_bytes());
            }
            return Err(Self::missing(shelf, &path, &typed));
        }
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|cause| Error::file("read", &path, &cause))?;
        let folder = path.parent().unwrap_or(folder).to_owned();
        Ok(Self { folder, identity: path.canonicalize().ok(), ..Self::parse(&path.to_string_lossy(), &bytes)? })
    }

    fn missing(shelf: &Shelf, path: &Path, typed: &str) -> Error {
        let what = if path.is_dir() { "a folder, not a scenario" } else { "neither a file nor a built-in scenario" };
        let error = Error::new(format!("`{}` is {what}", path.display()));
        let mut names: Vec<String> = shelf.built_ins().map(|known| known.name.clone()).collect();
        let beside = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let files = beside.read_dir().into_iter().flatten().flatten().take(1000).map(|file| file.file_name());
        let files = files.map(|file| Path::new(typed).with_file_name(file).to_string_lossy().into_owned());
        names.extend(files.filter(|file| file.contains(".toml")));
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
        Self::new(syntax::parse_file(name, &encoding::decode_written(name, bytes)?)?)
    }

    fn new(table: Value) -> Result<Self> {
        for key in HEADER {
            if let Some(again) = table.entries().iter().filter(|entry| is(entry, key)).nth(1) {
                return Err(Error::new(format!("`{key}` is set twice")).at(&again.place).help("remove one of them"));
            }
        }
        let layer = Self { table, folder: PathBuf::new(), identity: None };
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
        self.table.entries().iter().find(|entry| is(entry, key)).map(|entry| &entry.value)
    }

    /// This file and all that it extends, the most distant first.
    fn with_parents(self, shelf: &Shelf) -> Result<Vec<Self>> {
        let mut layers = vec![self];
        while let Some(extends) = layers[0].header("extends") {
            if layers.len() > MAX_EXTENDS {
                return Err(extends.error(format!("`extends` goes deeper than the limit of {MAX_EXTENDS} files")));
            }
            let path = Kind::Text.check("extends", extends)?.bare().trim().replace('\\', "/");
            let parent = Self::find(shelf, &layers[0].folder, Path::new(&path))
                .map_err(|error| misread_backslash(extends).unwrap_or(error).at(&extends.place))?;
            if parent.identity.is_some() && layers.iter().any(|layer| layer.identity == parent.identity) {
                return Err(extends.error(format!("`extends` goes round in a cycle: {path} leads back to this file")));
            }
            layers.insert(0, parent);
        }
        Ok(layers)
    }
}
