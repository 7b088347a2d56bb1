//! Draws a policy as a grid: the option with the least regret in each cell, over the two features that best predict it.
//! The features are chosen greedily, by two-fold cross-validation.

use crate::agents::guide::{Dataset, English, Feature, Preference, Term};
use crate::model::BestOptions;
use crate::text;

const MOST_COLUMNS: usize = 40;
const MOST_ROWS: usize = 20;
/// As many as there are colours to tell apart.
const MOST_OPTIONS: usize = 6;
/// The share of the examples that each part of a feature must get right, and of the stake that a third option must save.
const PENALTY: f32 = 0.005;
/// A cell with fewer examples is left blank.
const FEWEST: usize = 3;

/// A feature's values, in bands of one width.
struct Axis<'a> {
    feature: Option<&'a Feature>,
    labels: Vec<String>,
    places: Vec<Option<usize>>,
}

impl<'a> Axis<'a> {
    /// It leaves out the rarest values at each end. `None` if there is then only one.
    fn new(feature: &'a Feature, values: &[Option<i64>], most: usize) -> Option<Self> {
        let mut sorted: Vec<_> = values.iter().flatten().copied().collect();
        sorted.sort_unstable();
        let (low, high) = (*sorted.get(sorted.len() / 1000)?, sorted[sorted.len() - 1 - sorted.len() / 1000]);
        let widths = (0..18).flat_map(|zeros| [1, 2, 5].map(|digit| digit * 10i64.pow(zeros)));
        let width =
            widths.into_iter().find(|&width| high.div_euclid(width).abs_diff(low.div_euclid(width)) < most as u64)?;
        let bands = low.div_euclid(width)..=high.div_euclid(width);
        let label = |band: i64| {
            if feature.is_a_test { ["no", "yes"][band as usize].to_owned() } else { (band * width).to_string() }
        };
        let place = |value: &Option<i64>| {
            Some(value.as_ref()?.div_euclid(width))
                .filter(|it| bands.contains(it))
                .map(|it| (it - bands.start()) as usize)
        };
        (low < high).then(|| Self {
            feature: Some(feature),
            labels: bands.clone().map(label).collect(),
            places: values.iter().map(place).collect(),
        })
    }

    fn title(&self, english: &English<'_>) -> String {
        let title = |feature: &Feature| match feature.is_a_test {
            true => format!("Whether {}", english.test(&feature.term, true)),
            false => text::capitalize(&english.thing(&feature.term)),
        };
        self.feature.map_or_else(String::new, title)
    }
}

/// `None` if the choice never came up, or nothing in sight varies.
pub fn best_options(english: &English<'_>, dataset: &Dataset) -> Option<BestOptions> {
    let preferences = charted_preferences(dataset);
    // For each cell: its examples, and what each preference loses in the even ones and in the odd.
    let losses = |rows: &Axis<'_>, columns: &Axis<'_>, weigh: fn(f32) -> f32| {
        let mut cells = vec![(0, [[0.0f32; MOST_OPTIONS]; 2]); rows.labels.len() * columns.labels.len()];
        for (example, (row, column)) in rows.places.iter().zip(&columns.places).enumerate() {
            let Some((row, column)) = row.zip(*column) else { continue };
            let (count, losses) = &mut cells[row * columns.labels.len() + column];
            *count += 1;
            losses[example % 2]
                .iter_mut()
                .zip(&preferences)
                .for_each(|(loss, &preference)| *loss += weigh(regret(dataset, preference, example)));
        }
        cells
    };
    let least =
        |losses: &[f32]| (0..preferences.len()).fold(0, |best, it| if losses[it] < losses[best] { it } else { best });
    // The features that matter most tell most often which option is best. Each half of the examples is judged by the
    // other's picks, or the finest grid would always win.
    let is_wrong: fn(f32) -> f32 = |regret| f32::from(regret > 0.0);
    let loss = |rows: &Axis<'_>, columns: &Axis<'_>| {
        let cells = losses(rows, columns, is_wrong);
        let within: f32 = cells.iter().map(|(_, [even, odd])| even[least(odd)] + odd[least(even)]).sum();
        let outside = dataset.len() - cells.iter().map(|(count, _)| count).sum::<usize>();
        let parts: usize =
            [rows, columns].iter().filter_map(|axis| axis.feature).map(|feature| feature.term.size()).sum();
        within + outside as f32 / 2.0 + PENALTY * (dataset.len() * parts) as f32
    };
    let axes = |most| dataset.features.iter().filter_map(move |(feature, values)| Axis::new(feature, values, most));
    let best = |axes: Vec<_>, loss: &dyn Fn(&Axis<'_>) -> f32| {
        axes.into_iter().map(|axis| (loss(&axis), axis)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, axis)| axis)
    };
    let whole = Axis { feature: None, labels: vec![String::new()], places: vec![Some(0); dataset.len()] };
    let columns = best(axes(MOST_COLUMNS).collect(), &|columns| loss(&whole, columns))?;
    let is_another = |rows: &Axis<'_>| {
        let filled = losses(rows, &columns, is_wrong).iter().filter(|(count, _)| *count > 0).count();
        rows.feature != columns.feature && 2 * filled >= 3 * rows.labels.len().max(columns.labels.len())
    };
    let rows = best(axes(MOST_ROWS).filter(is_another).collect(), &|rows| loss(rows, &columns)).unwrap_or(whole);

    let cell = |(count, [even, odd]): (usize, [[f32; MOST_OPTIONS]; 2])| {
        let losses: Vec<_> = (0..preferences.len()).map(|preference| even[preference] + odd[preference]).collect();
        let is_a_tie = losses.len() > 1 && losses.iter().all(|loss| *loss == losses[0]);
        (count >= FEWEST).then(|| if is_a_tie { preferences.len() } else { least(&losses) })
    };
    let cells: Vec<_> = losses(&rows, &columns, |regret| regret).into_iter().map(cell).collect();
    let options =
        preferences.iter().map(|&preference| english.preference(&dataset.preferences[preference].0).replace('`', ""));
    Some(BestOptions {
        options: options.chain(cells.contains(&Some(preferences.len())).then(|| "no difference".to_owned())).collect(),
        cells,
        row_title: rows.title(english),
        column_title: columns.title(english),
        rows: rows.labels,
        columns: columns.labels,
    })
}

/// A preference that cannot be had is a little worse than the fixed agent's option, which is the last.
fn regret(dataset: &Dataset, preference: usize, example: usize) -> f32 {
    let usual = || dataset.preferences[dataset.preferences.len() - 1].1[example].unwrap_or(0.0);
    dataset.preferences[preference].1[example]
        .unwrap_or_else(|| usual() + PENALTY * dataset.stake / dataset.len() as f32)
}

/// The options themselves if they are few, and else the preferences that do best between them.
fn charted_preferences(dataset: &Dataset) -> Vec<usize> {
    let all = 0..dataset.preferences.len();
    let named: Vec<_> = all
        .clone()
        .filter(|&it| {
            matches!(
                dataset.preferences[it].0,
                Preference::For(Term::Number(_) | Term::Label(_)) | Preference::IfLegal(_)
            )
        })
        .collect();
    if (2..=MOST_OPTIONS).contains(&named.len()) {
        return named;
    }
    let (mut few, mut lost) = (Vec::new(), vec![f32::MAX; dataset.len()]);
    while few.len() < MOST_OPTIONS {
        let with = |preference: usize| {
            lost.iter().enumerate().map(move |(example, loss)| loss.min(regret(dataset, preference, example)))
        };
        let own = all
            .clone()
            .filter(|&preference| dataset.preferences[preference].0 != Preference::Default || preference == 0);
        let (total, preference) = own
            .map(|preference| (with(preference).sum::<f32>(), preference))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default();
        let penalty = if few.len() < 2 { 0.0 } else { PENALTY * dataset.stake };
        if !few.is_empty() && total >= lost.iter().sum::<f32>() - penalty {
            break;
        }
        lost = with(preference).collect();
        few.push(preference);
    }
    few
}
