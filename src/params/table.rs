//! Random tables, written as in a rulebook: each row has the die faces that it covers, or a weight. Rows are sampled
//! from the cumulative weights, in a way that still gives a die face for the rules to modify.

use std::ops::RangeInclusive;

use super::{Field, Kind, Value};
use crate::dice::Dice;
use crate::error::{Error, Result};
use crate::language::table;

#[derive(Clone, Debug)]
pub struct RolledTable<T> {
    /// The die that the table is printed for.
    sides: i32,
    /// Each face is divided into this many equal parts, so that weights of any total map exactly onto the die. It is 1
    /// if the weights add up to `sides`.
    parts: i32,
    /// The rows in the order of the faces, each with the cumulative number of parts up to its end.
    rows: Vec<(i32, T)>,
    /// For each face, the index of the row that the face's first part falls in. The search for a row starts there.
    first_rows: Vec<usize>,
}

/// The result of rolling on a table: a face, and which part of that face.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    pub face: i32,
    part: i32,
}

impl Kind {
    /// The kind of a table for a die with `sides` sides. Each row has `fields`, plus a `roll` or a `weight`.
    pub fn rolled_table(sides: i32, fields: impl IntoIterator<Item = Field>) -> Self {
        let chance = [Field::optional("roll", Self::Faces(sides)), Field::optional("weight", Self::Whole(0..=1000))];
        Self::Record(chance.into_iter().chain(fields).collect()).list(1..=100)
    }
}

/// Parses faces such as `5`, `1-8`, `17+` or `11,12`. `None` unless they are all on the die.
pub fn faces(text: &str, sides: i32) -> Option<RangeInclusive<i32>> {
    let (first, last) = table::results(text)?;
    let (first, last) = (if first == i64::MIN { 1 } else { first }, if last == i64::MAX { sides.into() } else { last });
    (1 <= first && first <= last && last <= sides.into()).then_some(first as i32..=last as i32)
}

impl<T> RolledTable<T> {
    /// Reads a checked value of [`Kind::rolled_table`].
    pub fn read(key: &str, sides: i32, table: &Value, read_row: impl Fn(&Value) -> T) -> Result<Self> {
        let by_weight = table.items()[0].field("weight").is_some();
        let mut rows = Vec::new();
        for row in table.items() {
            rows.push(match (row.field("roll"), row.field("weight")) {
                (Some(roll), None) if !by_weight => (faces(&roll.bare(), sides).unwrap_or(1..=sides), roll, row),
                (None, Some(weight)) if by_weight => (1..=weight.whole().unwrap_or(0) as i32, weight, row),
                (roll, weight) => {
                    return Err(roll
                        .filter(|_| by_weight)
                        .or(weight)
                        .unwrap_or(row)
                        .error(format!("`{key}`: every row needs a `roll`, or every row a `weight`, and none both")));
                }
            });
        }
        if !by_weight {
            rows.sort_by_key(|(faces, ..)| *faces.start());
            check_coverage(sides, rows.iter().map(|(faces, roll, _)| (faces, *roll)))
                .map_err(|error| error.at(&table.place).about(format!("`{key}`")))?;
        }

        let weight = |faces: &RangeInclusive<i32>| faces.end() - faces.start() + 1;
        let total: i32 = rows.iter().map(|(faces, ..)| weight(faces)).sum();
        if total == 0 {
            return Err(rows[0].1.error(format!("`{key}`: at least one weight must be above 0")));
        }
        let (parts, parts_per_weight) = if total == sides { (1, 1) } else { (total, sides) };
        let mut end = 0;
        let row = |(faces, _, row): &(RangeInclusive<i32>, &Value, &Value)| {
            end += weight(faces) * parts_per_weight;
            (end, read_row(row))
        };
        let rows: Vec<_> = rows.iter().map(row).collect();
        let first_rows = (0..sides).map(|face| rows.partition_point(|(end, _)| *end <= face * parts)).collect();
        Ok(Self { sides, parts, rows, first_rows })
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &T> {
        self.rows.iter().map(|(_, row)| row)
    }

    #[inline]
    pub fn roll(&self, dice: &mut impl Dice) -> Landing {
        let face = dice.roll(self.sides as u32);
        Landing { face, part: if self.parts > 1 { dice.roll(self.parts as u32) - 1 } else { 0 } }
    }

    /// The index and content of the row that a roll selects.
    #[inline]
    pub fn row(&self, landing: Landing) -> (usize, &T) {
        let mut index = self.first_rows[landing.face as usize - 1];
        while self.rows[index].0 <= (landing.face - 1) * self.parts + landing.part {
            index += 1;
        }
        (index, &self.rows[index].1)
    }
}

impl Landing {
    pub fn on(face: i32) -> Self {
        Self { face, part: 0 }
    }

    /// The same roll with its face replaced, for rules that add a modifier.
    pub fn moved_to(self, face: i32) -> Self {
        Self { face, ..self }
    }
}

/// Checks that the rows, sorted by their first face, cover each face exactly once.
fn check_coverage<'a>(sides: i32, rows: impl Iterator<Item = (&'a RangeInclusive<i32>, &'a Value)>) -> Result<()> {
    let rule = format!("a d{sides} table must cover each face from 1 to {sides} exactly once");
    let gap = |first: i32, last: i32| {
        let missing = if first == last { first.to_string() } else { format!("{first}-{last}") };
        Error::new(format!("there is a gap, as no row covers {missing}")).help(&rule)
    };
    let (mut next, mut last_place) = (1, None);
    for (faces, roll) in rows {
        if *faces.start() < next {
            return Err(roll.error(format!("there is an overlap, as two rows cover {}", faces.start())).help(rule));
        }
        if *faces.start() > next {
            return Err(gap(next, faces.start() - 1).at(&roll.place));
        }
        (next, last_place) = (faces.end() + 1, roll.place.as_ref());
    }
    if next <= sides { Err(gap(next, sides).at(last_place)) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::enumerate;

    fn odds(field: &str, chances: &[Value]) -> Result<Vec<f64>> {
        let rows = chances.iter().map(|chance| Value::table([(field, chance.clone())])).collect();
        let table = RolledTable::read("key", 20, &Kind::rolled_table(20, []).check("key", &rows)?, |_| ())?;
        let odds = enumerate(|dice| table.row(table.roll(dice)).0);
        Ok((0..chances.len()).map(|row| (odds.get(&row).unwrap_or(&0.0) * 1e6).round() / 1e6).collect())
    }

    #[test]
    fn rolls_in_any_order_and_weights_of_any_total_give_their_odds() {
        assert_eq!(odds("roll", &["11–20".into(), 1.into(), "2 - 10".into()]).unwrap(), [0.05, 0.45, 0.5]);
        assert_eq!(odds("roll", &["10-".into(), "11,12".into(), "13+".into()]).unwrap(), [0.5, 0.1, 0.4]);
        assert_eq!(odds("weight", &[1.into(), 0.into(), 2.into()]).unwrap(), [0.333333, 0.0, 0.666667]);
    }

    #[test]
    fn gaps_overlaps_and_weightless_tables_are_refused() {
        let refusal = |field, chances: &[Value]| odds(field, chances).unwrap_err().message().to_owned();
        assert!(refusal("roll", &["1-8".into(), "11-20".into()]).contains("no row covers 9-10"));
        assert!(refusal("roll", &["1-19".into()]).contains("no row covers 20"));
        assert!(refusal("roll", &["1-8".into(), "8-20".into()]).contains("two rows cover 8"));
        assert!(refusal("roll", &["1-21".into()]).contains("faces of a d20"));
        assert!(refusal("weight", &[0.into()]).contains("above 0"));
    }
}
