//! Code coverage of a game file: its source text, with a hit count for each block, table row and option.

/// The coverage of a game: its own file first, then the other files that it reads.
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
    /// The hit counts, in line order.
    pub uses: Vec<Use>,
}

/// The hit count for one block, one table row, or one option of a choice.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    /// The line number, counted from 1.
    pub line: usize,
    /// Names the block, the row and its table, or the option. [`Use::row`] parses it.
    pub label: String,
    /// How often the block ran, the row was used or the option was chosen.
    pub times: u64,
    /// For an option, how often it was legal. `None` for a block or a row.
    pub offered: Option<u64>,
}

impl Use {
    /// For a table row, returns the row's name ("row 3" if it has none) and the table's name. Otherwise `None`.
    pub fn row(&self) -> Option<(&str, &str)> {
        self.label.strip_prefix('“')?.strip_suffix('`')?.rsplit_once("” in `").filter(|_| self.offered.is_none())
    }
}

impl Annotated {
    /// The count of each block and table row, under a label that includes its line number. Options are left out.
    pub fn rules(&self) -> impl Iterator<Item = (String, u64)> {
        self.files.iter().enumerate().flat_map(|(index, file)| {
            let of_file = if index == 0 { String::new() } else { format!(" of {}", file.name) };
            let rules = file.uses.iter().filter(|it| it.offered.is_none());
            rules.map(move |it| (format!("{} (line {}{of_file})", it.label, it.line), it.times))
        })
    }
}
