//! A line-based three-way merge (diff3) of two edits of one text.

use diffy::{ConflictStyle, MergeOptions};

/// A run of lines in a merged text.
pub enum Hunk {
    Agreed(String),
    Conflict { mine: String, theirs: String },
}

/// Every line of the hunks ends with a line break, so together they have one more at their end than the text has.
/// Without a `base`, all from the first difference to the last is one conflict.
pub fn merge(base: Option<&str>, mine: &str, theirs: &str) -> Vec<Hunk> {
    let [mine, theirs] = [mine, theirs].map(|text| format!("{text}\n"));
    let Some(base) = base.filter(|_| mine != theirs) else { return differences(&mine, &theirs) };
    // A marker that is longer than any line cannot be mistaken for one.
    let length = 8 + mine.lines().chain(theirs.lines()).map(str::len).max().unwrap_or(0);
    let mut options = MergeOptions::new();
    options.set_conflict_style(ConflictStyle::Merge).set_conflict_marker_length(length);
    let (Ok(marked) | Err(marked)) = options.merge(&format!("{base}\n"), &mine, &theirs);

    // The lines between markers are, in turn: agreed, mine, theirs, agreed again, and so on.
    let lines = Vec::from_iter(marked.split_inclusive('\n'));
    let runs = Vec::from_iter(lines.split(|line| line.len() >= length).map(<[&str]>::concat));
    let hunks = runs.chunks(3).flat_map(|runs| {
        let conflict = runs.get(2).map(|theirs| Hunk::Conflict { mine: runs[1].clone(), theirs: theirs.clone() });
        [Hunk::Agreed(runs[0].clone())].into_iter().chain(conflict)
    });
    hunks.collect()
}

fn differences(mine: &str, theirs: &str) -> Vec<Hunk> {
    if mine == theirs {
        return vec![Hunk::Agreed(mine.to_owned())];
    }
    let [mine, theirs] = [mine, theirs].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let start = mine.iter().zip(&theirs).take_while(|(one, other)| one == other).count();
    let end =
        mine[start..].iter().rev().zip(theirs[start..].iter().rev()).take_while(|(one, other)| one == other).count();
    let middle = |lines: &[&str]| lines[start..lines.len() - end].concat();
    vec![
        Hunk::Agreed(mine[..start].concat()),
        Hunk::Conflict { mine: middle(&mine), theirs: middle(&theirs) },
        Hunk::Agreed(mine[mine.len() - end..].concat()),
    ]
}
