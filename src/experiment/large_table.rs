//! Ranks a table's rows by how often play uses them. Where a table has too many cells for a sensitivity analysis to
//! perturb them all, only the most used rows are perturbed.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::language::link::key_of;
use crate::model::Annotated;
use crate::params::{Param, Value};

/// The indices of a table's rows, sorted by how often each came up in the annotated trials, most often first. Ties keep
/// the table's order.
pub fn most_used_first(table: &Param, rows: &Value, annotated: Option<&Annotated>) -> Vec<usize> {
    let mut times = HashMap::<&str, u64>::new();
    for used in annotated.iter().flat_map(|it| &it.files).flat_map(|file| &file.uses) {
        if let Some((row, _)) = used.row().filter(|(_, name)| key_of(name) == table.key) {
            *times.entry(row).or_default() += used.times;
        }
    }
    let times_of = |place: usize| {
        let by_name = rows.items()[place].field("name").and_then(|name| times.get(name.bare().as_str()));
        by_name.or_else(|| times.get(format!("row {}", place + 1).as_str())).copied().unwrap_or(0)
    };
    let mut places: Vec<usize> = (0..rows.items().len()).collect();
    places.sort_by_cached_key(|&place| Reverse(times_of(place)));
    places
}
