//! A game's text, with how often each part of it came up.

#[derive(Clone, Debug, PartialEq)]
pub struct Annotated {
    /// How many trials were counted.
    pub trials: u64,
    pub files: Vec<AnnotatedFile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AnnotatedFile {
    pub name: String,
    pub text: String,
    /// In the order of their lines.
    pub uses: Vec<Use>,
}

/// A block, a table's row, or an option of a choice.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    /// From 1.
    pub line: usize,
    /// A block's heading, a row's name or the option itself.
    pub label: String,
    pub times: u64,
    /// For an option, how often it could have been taken.
    pub offered: Option<u64>,
}

impl Use {
    /// If this is a table's row: its name, or "row 3" if it has none, and the table's name.
    pub fn row(&self) -> Option<(&str, &str)> {
        self.label.strip_prefix('“')?.strip_suffix('`')?.rsplit_once("” in `").filter(|_| self.offered.is_none())
    }
}

impl Annotated {
    /// The blocks and rows, each with a name that says where it is.
    pub fn rules(&self) -> impl Iterator<Item = (String, u64)> {
        self.files.iter().enumerate().flat_map(|(place, file)| {
            let of_file = if place == 0 { String::new() } else { format!(" of {}", file.name) };
            let rules = file.uses.iter().filter(|it| it.offered.is_none());
            rules.map(move |it| (format!("{} (line {}{of_file})", it.label, it.line), it.times))
        })
    }
}
