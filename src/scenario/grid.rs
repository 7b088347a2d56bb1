//! Parses the `KEY=VALUES` of `--vary` and `--across` into a grid: the Cartesian product of each key's values. Cases
//! are numbered in row-major order, and a case's changes are worked out from its number.

use super::assign::in_a_row;
use super::{Scenario, syntax};
use crate::error::{Error, Place, Result};
use crate::params::{Data, Entry, Kind, Value};
use crate::text;

pub const MAX_CASES: usize = 100_000;

/// One varied key, with its values.
#[derive(Clone)]
pub struct Axis {
    pub key: String,
    pub place: Place,
    /// Each value is valid for the key, and none is repeated.
    pub values: Vec<Value>,
}

/// A grid with no axes has one case, which changes nothing.
#[derive(Clone, Default)]
pub struct Grid {
    pub axes: Vec<Axis>,
}

/// One comma-separated item of `VALUES`. A range stays unexpanded, so that a huge one can be counted and refused.
enum ValueSpec {
    Listed(Vec<Value>),
    /// An arithmetic sequence. `first` and `step` are in units of 10^-decimals, so that the steps are exact.
    Range {
        first: i128,
        step: i128,
        count: u128,
        decimals: u32,
        place: Place,
    },
}

pub fn check_case_count(count: u128) -> Result<()> {
    if count <= MAX_CASES as u128 {
        return Ok(());
    }
    let count = u64::try_from(count).map_or_else(|_| "far more".to_owned(), text::thousands);
    Err(Error::new(format!("that is {count} cases, and the limit is {}", text::thousands(MAX_CASES as u64)))
        .help("narrow a range, or give it a step as in 0..100:10"))
}

impl Axis {
    /// Parses one argument of `flag`. If its key has a `*`, there is an axis for each row.
    pub fn for_each_row(scenario: &Scenario, flag: &str, argument: &str) -> Result<Vec<Self>> {
        let (place, values) = syntax::split_flag(flag, argument)?;
        let starred = Entry { key: text::fold_key(place.text()), place: Some(place), value: Data::Unset.into() };
        let Some(rows) = scenario.rows_of_a_star(&starred)? else {
            return Ok(Grid::parse(scenario, flag, &[argument.to_owned()])?.axes);
        };
        let keys = Vec::from_iter(rows.iter().map(|row| in_a_row(&starred, row).key));
        let first = Grid::parse(scenario, flag, &[format!("{}={}", keys[0], values.text())])?.axes.remove(0);
        Ok(keys.into_iter().map(|key| Self { key, ..first.clone() }).collect())
    }
}

impl Grid {
    /// Parses each argument of `flag` as one axis. The number of cases is checked before any range is expanded.
    pub fn parse(scenario: &Scenario, flag: &str, arguments: &[String]) -> Result<Self> {
        let (mut counted, mut cases) = (Vec::<(String, Place, Vec<ValueSpec>)>::new(), 1u128);
        for argument in arguments {
            let (place, values) = syntax::split_flag(flag, argument)?;
            let key = text::fold_key(place.text());
            scenario.check_variable(&key, Some(&place))?;
            if key.split('.').any(|part| part == "*") {
                let help = "name one row; or to move them all, use `tabletune tune` with --even";
                return Err(Error::new("a `*` stands for too many keys to try every combination")
                    .at(&place)
                    .help(help));
            }
            if counted.iter().any(|(earlier, ..)| *earlier == key) {
                return Err(Error::new(format!("`{key}` is varied twice"))
                    .at(&place)
                    .help("list all its values in one flag"));
            }
            let specs = syntax::split_list(&values)
                .iter()
                .map(|item| ValueSpec::parse(scenario, &key, item))
                .collect::<Result<Vec<_>>>()?;
            cases = cases.saturating_mul(specs.iter().map(ValueSpec::count).fold(0, u128::saturating_add));
            counted.push((key, place, specs));
        }
        check_case_count(cases)?;

        let expand = |(key, place, specs): (String, Place, Vec<ValueSpec>)| {
            let (mut trying, mut values) = (scenario.clone(), indexmap::IndexMap::new());
            for value in specs.into_iter().flat_map(ValueSpec::values) {
                trying.set(&key, Some(&place), &value)?;
                let checked = trying.value_at(&key);
                values.insert(checked.to_string(), checked);
            }
            Ok(Axis { key, place, values: values.into_values().collect() })
        };
        Ok(Self { axes: counted.into_iter().map(expand).collect::<Result<_>>()? })
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// A case's index along each axis. The last axis varies fastest.
    pub fn positions(&self, mut case: usize) -> Vec<usize> {
        let mut positions = vec![0; self.axes.len()];
        for (position, axis) in positions.iter_mut().zip(&self.axes).rev() {
            (*position, case) = (case % axis.values.len(), case / axis.values.len());
        }
        positions
    }

    /// The cases that differ from `case` on one numeric axis, by having its next lower or next higher value.
    pub fn neighbours(&self, case: usize) -> Vec<usize> {
        let (mut stride, mut found) = (1, Vec::new());
        for (axis, position) in self.axes.iter().zip(self.positions(case)).rev() {
            let numbers = axis.values.iter().enumerate().filter_map(|(place, value)| Some((value.number()?, place)));
            let mut numbers = Vec::from_iter(numbers);
            numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
            let pairs = numbers.windows(2).flat_map(|pair| [(pair[0].1, pair[1].1), (pair[1].1, pair[0].1)]);
            found.extend(
                pairs.filter(|(from, _)| *from == position).map(|(from, to)| case - from * stride + to * stride),
            );
            stride *= axis.values.len();
        }
        found
    }

    /// The value that each axis's key has in one case.
    pub fn changes(&self, case: usize) -> Vec<Entry> {
        let change = |(axis, position): (&Axis, usize)| Entry {
            key: axis.key.clone(),
            place: Some(axis.place.clone()),
            value: axis.values[position].clone(),
        };
        self.axes.iter().zip(self.positions(case)).map(change).collect()
    }

    /// Refuses a key that is both an axis of this `--across` grid and among `changes`, as one would overwrite the
    /// other.
    pub fn check_apart_from(&self, changes: &[Entry]) -> Result<()> {
        match self.axes.iter().find(|axis| changes.iter().any(|change| change.key == axis.key)) {
            Some(axis) => Err(Error::new(format!("`{}` is both a condition and a change", axis.key)).at(&axis.place)),
            None => Ok(()),
        }
    }
}

impl ValueSpec {
    fn parse(scenario: &Scenario, key: &str, item: &Place) -> Result<Self> {
        let listed = |values: Vec<Value>| {
            Self::Listed(values.into_iter().map(|value| Value { place: Some(item.clone()), ..value }).collect())
        };
        match item.text() {
            "" => Err(Error::new(format!("a value for `{key}` is missing"))
                .at(item)
                .help("write values as 1..6, 0..1:0.25, a,b,c or all")),
            word if text::fold(word) == "all" => match scenario.kind_at(key) {
                Some(Kind::Preference(options)) if !options.is_empty() => Ok(listed(
                    [Kind::NO_PREFERENCE]
                        .into_iter()
                        .chain(options.iter().map(String::as_str))
                        .map(Value::from)
                        .collect(),
                )),
                Some(Kind::Choice(names) | Kind::Signed(names)) => {
                    Ok(listed(names.iter().map(|name| name.as_str().into()).collect()))
                }
                Some(Kind::Switch) => Ok(listed(vec![false.into(), true.into()])),
                Some(Kind::Whole(range) | Kind::Percent(range)) if range.end().abs_diff(*range.start()) <= 100 => {
                    Ok(listed(range.clone().map(Value::from).collect()))
                }
                _ => Err(Error::new(format!("`{key}` has no short list of choices for `all` to stand for"))
                    .at(item)
                    .help("list the values as a,b,c, or give numbers as a range such as 1..6")),
            },
            dashed
                if syntax::is_dashed_range(dashed)
                    && !dashed.contains(" - ")
                    && !matches!(scenario.kind_at(key), Some(Kind::Faces(_))) =>
            {
                let as_one_value = scenario.kind_at(key).and_then(|kind| {
                    let (low, high) = kind.range_or_subtraction(dashed)?;
                    Some(format!(". As a single value: {}", kind.how_to_write_either(low, high)))
                });
                Err(Error::new(format!("`{dashed}` could be a range or a subtraction")).at(item).help(format!(
                    "to try each number, write a range as {}{}",
                    dashed.replace('-', ".."),
                    as_one_value.unwrap_or_default()
                )))
            }
            range if range.contains("..") && !range.starts_with(['[', '{', '"', '\'']) => {
                Self::range(item).map_err(|error| error.at(item))
            }
            _ => Ok(Self::Listed(vec![syntax::parse_value(item)?])),
        }
    }

    /// Parses `FIRST..LAST` or `FIRST..LAST:STEP`. Both ends are included.
    fn range(item: &Place) -> Result<Self> {
        let (ends, step) = item.text().split_once(':').map_or((item.text(), None), |(ends, step)| (ends, Some(step)));
        let (first, last) = ends.split_once("..").unwrap_or((ends, ""));
        let numbers = [first, last, step.unwrap_or("1")].map(decimal);
        let [Some(first), Some(last), Some(stride)] = numbers else {
            return Err(
                Error::new(format!("`{}` is not a range", item.text())).help("write 1..6, or with a step 0..1:0.25")
            );
        };
        let decimals = first.1.max(last.1).max(stride.1);
        let [first, last, stride] =
            [first, last, stride].map(|(digits, places)| digits * 10i128.pow(decimals - places));
        match () {
            () if last < first => {
                Err(Error::new("this range is reversed, and so empty").help("put the lower end first"))
            }
            () if stride <= 0 => Err(Error::new("a range's step must be above 0")),
            () if step.is_none() && decimals > 0 => {
                Err(Error::new("a range of decimals needs a step").help("add one, as in 0.1..0.5:0.1"))
            }
            () => Ok(Self::Range {
                first,
                step: stride,
                count: ((last - first) / stride + 1) as u128,
                decimals,
                place: item.clone(),
            }),
        }
    }

    fn count(&self) -> u128 {
        match self {
            Self::Listed(values) => values.len() as u128,
            Self::Range { count, .. } => *count,
        }
    }

    fn values(self) -> Vec<Value> {
        match self {
            Self::Listed(values) => values,
            Self::Range { first, step, count, decimals, place } => {
                // Keep a whole number as an integer, as it would be in a list, so that keys which need integers accept
                // it.
                let exact = |digits: i128| match i64::try_from(digits / 10i128.pow(decimals)) {
                    Ok(whole) if digits % 10i128.pow(decimals) == 0 => Data::Whole(whole),
                    _ => Data::Decimal(format!("{digits}e-{decimals}").parse().unwrap_or(f64::NAN)),
                };
                (0..count as i128)
                    .map(|index| Value { data: exact(first + index * step), place: Some(place.clone()) })
                    .collect()
            }
        }
    }
}

/// Parses a decimal exactly, into its digits and its decimal places: `1.25` gives `(125, 2)`, and `5%` gives `(5, 2)`.
fn decimal(text: &str) -> Option<(i128, u32)> {
    let (text, hundredths) = text.trim().strip_suffix('%').map_or((text.trim(), 0), |number| (number, 2));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits: i64 = format!("{whole}{fraction}").replace('_', "").replace('−', "-").parse().ok()?;
    (fraction.len() <= 15).then_some((digits.into(), fraction.len() as u32 + hundredths))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(built_in: &str, argument: &str) -> String {
        let grid = Grid::parse(&Scenario::with(built_in, &[]), "--vary", &[argument.to_owned()]).unwrap();
        grid.axes[0].values.iter().map(Value::bare).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn values_are_ranges_exact_decimals_words_lists_or_all() {
        assert_eq!(values("bananas/challenge", "rules.pile_extra=-2..1, 8..20:6,1"), "-2 -1 0 1 8 14 20");
        assert_eq!(values("dymaxion/crawl", "rules.site_rate=0..0.35:0.1,50%..60%:10%"), "0 0.1 0.2 0.3 0.5 0.6");
        assert_eq!(values("bananas/adventure", "rules.travel=D4,2,2d6-1"), "1d4 2 2d6-1");
        assert_eq!(values("bananas/challenge", "party.items=[1,2],[3],[]"), "[1,2] [3] []");
        assert_eq!(values("dymaxion/crawl", "party.vehicle.1=all").split(' ').count(), 12);
    }
}
