//! The serde definitions that fix how other modules' types are written in `results.json`.
//!
//! Those types do not derive serde's traits themselves. Each has a mirror here that uses serde's remote derive. The
//! compiler checks that a mirror has the same fields as its type, so no change to the type can alter the file format
//! unnoticed.

use ethnum::I256;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_with::{As, DeserializeAs, DisplayFromStr, SerializeAs};

use crate::model::Spot;
use crate::{engine, fraction, model, params, stats};

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a serde remote derive for each type, with the `serde_with` adapters that allow uses such as
/// `#[serde(with = "As::<Vec<stored::Metric>>")]`.
macro_rules! remote_derives {
    ($($live:ty, $path:literal => $(#[$attribute:meta])* $shape:ident $name:ident $body:tt)+) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(remote = $path, rename_all = "snake_case")]
        $(#[$attribute])*
        pub $shape $name $body

        impl SerializeAs<$live> for $name {
            fn serialize_as<S: Serializer>(value: &$live, serializer: S) -> Result<S::Ok, S::Error> {
                Self::serialize(value, serializer)
            }
        }

        impl<'de> DeserializeAs<'de, $live> for $name {
            fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<$live, D::Error> {
                Self::deserialize(deserializer)
            }
        }
    )+};
}

remote_derives! {
    params::Origin, "params::Origin" => enum Origin { Printed, Ruling, Assumed }

    params::Section, "params::Section" => enum Section {
        Scenario, Party, Setup, Rules, Agent, Opponent, Seats, Choices, Tactics
    }

    engine::Measure, "engine::Measure" => enum Measure {
        Rate,
        Ending,
        Mean,
        Ratio { of: usize, per: usize, share: bool },
        Given { of: usize, is_rate: bool },
        Grouped { of: usize, share: bool },
        Share,
        Gap { first: usize, seats: usize },
    }

    fraction::Scale, "fraction::Scale" => enum Scale { Whole, Billionths }

    model::LeavesOut, "model::LeavesOut" => enum LeavesOut { Unmet, DivisionsByZero, Both }

    engine::Histogram, "engine::Histogram" => struct Histogram {
        shift: u32,
        first: i64,
        counts: Vec<u64>,
        #[serde(default, skip_serializing_if = "is_default", with = "Scale")]
        scale: fraction::Scale,
        #[serde(default, skip_serializing_if = "is_default")]
        exact_shift: u32,
    }

    // Totals are strings, since readers of JSON round large numbers.
    engine::Sample, "engine::Sample" => struct Sample {
        count: u64,
        #[serde(with = "As::<DisplayFromStr>")]
        sum: i128,
        #[serde(with = "As::<DisplayFromStr>")]
        squares: I256,
        #[serde(with = "Histogram")]
        histogram: engine::Histogram,
    }

    stats::Estimate, "stats::Estimate" => struct Estimate {
        estimate: Option<f64>,
        ci_low: Option<f64>,
        ci_high: Option<f64>,
        sd: Option<f64>,
    }

    stats::Difference, "stats::Difference" => struct Difference {
        #[serde(flatten, with = "Estimate")]
        estimate: stats::Estimate,
        p_value: Option<f64>,
        identical: bool,
    }

    model::Habit, "model::Habit" => struct Habit { choice: String, way: String }
    model::Goal, "model::Goal" => enum Goal { Maximise, Minimise }

    model::Agent, "model::Agent" => struct Agent {
        name: String,
        manner: String,
        follows_keys: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        solves: bool,
    }
    model::RuleOfThumb, "model::RuleOfThumb" => struct RuleOfThumb {
        said: String,
        when: String,
        wish: String,
        share: f64,
        #[serde(with = "Estimate")]
        worth: stats::Estimate,
    }
    model::OptionUse, "model::OptionUse" => struct OptionUse {
        label: String,
        offered: u64,
        best: u64,
        #[serde(with = "Estimate")]
        cost_of_always: stats::Estimate,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Forced>>")]
        forced: Option<model::Forced>,
    }
    model::Forced, "model::Forced" => struct Forced {
        rule: Option<String>,
        is_over_the_defaults: bool,
        #[serde(with = "Estimate")]
        gain: stats::Estimate,
    }
    model::Exploit, "model::Exploit" => struct Exploit {
        rules: Vec<(String, String)>,
        #[serde(with = "Estimate")]
        goal: stats::Estimate,
        #[serde(with = "Estimate")]
        baseline: stats::Estimate,
        #[serde(with = "Estimate")]
        expert: stats::Estimate,
        has_defaults: bool,
    }
    model::Rivalry, "model::Rivalry" => struct Rivalry {
        minimises: bool,
        #[serde(with = "As::<[Estimate; 4]>")]
        among_experts: [stats::Estimate; 4],
        #[serde(with = "As::<[Estimate; 2]>")]
        among_fixed: [stats::Estimate; 2],
        #[serde(with = "As::<Option<Estimate>>")]
        best_response: Option<stats::Estimate>,
    }
    model::Checkpoint, "model::Checkpoint" => struct Checkpoint {
        decisions: u64,
        #[serde(with = "Estimate")]
        goal: stats::Estimate,
    }
    model::Training, "model::Training" => struct Training {
        #[serde(with = "As::<Vec<Checkpoint>>")]
        curve: Vec<model::Checkpoint>,
        was_still_rising: bool,
        can_be_longer: bool,
        keeps_the_defaults: bool,
        keeps_the_guide: bool,
        mixes: bool,
    }
    model::BestOptions, "model::BestOptions" => struct BestOptions {
        row_title: String,
        rows: Vec<String>,
        column_title: String,
        columns: Vec<String>,
        options: Vec<String>,
        cells: Vec<Option<usize>>,
    }
    model::Advice, "model::Advice" => struct Advice {
        choice: String,
        is_opposed: bool,
        times: u64,
        trials: u64,
        #[serde(with = "Estimate")]
        worth: stats::Estimate,
        #[serde(with = "As::<Vec<RuleOfThumb>>")]
        rules: Vec<model::RuleOfThumb>,
        #[serde(default, with = "Estimate")]
        over_default: stats::Estimate,
        #[serde(with = "As::<Vec<OptionUse>>")]
        options: Vec<model::OptionUse>,
        is_a_tie: bool,
        #[serde(with = "As::<Option<BestOptions>>")]
        map: Option<model::BestOptions>,
    }
    model::Strategy, "model::Strategy" => struct Strategy {
        #[serde(with = "As::<Vec<Advice>>")]
        choices: Vec<model::Advice>,
        optimum: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Exploit>>")]
        exploit: Option<model::Exploit>,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Rivalry>>")]
        rivalry: Option<model::Rivalry>,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Training>>")]
        training: Option<model::Training>,
    }

    model::Metric, "model::Metric" => struct Metric {
        name: String,
        meaning: String,
        #[serde(with = "Measure")]
        measure: engine::Measure,
        #[serde(default, skip_serializing_if = "is_default", with = "Scale")]
        scale: fraction::Scale,
        #[serde(default, skip_serializing_if = "is_default", with = "LeavesOut")]
        leaves_out: model::LeavesOut,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Goal>>")]
        goal: Option<model::Goal>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seat: Option<usize>,
    }

    model::Topic, "model::Topic" => enum Topic { General, Counting, Rules, Players, Found, Keyed, Distribution }
    model::Use, "model::Use" => struct Use { line: usize, label: String, times: u64, offered: Option<u64> }
    model::AnnotatedFile, "model::AnnotatedFile" => struct AnnotatedFile {
        name: String,
        text: String,
        #[serde(with = "As::<Vec<Use>>")]
        uses: Vec<model::Use>,
    }
    model::Annotated, "model::Annotated" => struct Annotated {
        trials: u64,
        #[serde(with = "As::<Vec<AnnotatedFile>>")]
        files: Vec<model::AnnotatedFile>,
    }

    model::Figure, "model::Figure" => enum Figure { Share, Rate, Mean, PerTrial }

    model::Clustered, "model::Clustered" => struct Clustered {
        #[serde(with = "Figure")]
        figure: model::Figure,
        #[serde(with = "Sample")]
        totals: engine::Sample,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Sample>>")]
        denominators: Option<engine::Sample>,
        #[serde(with = "As::<DisplayFromStr>")]
        products: I256,
        observations: u64,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Sample>>")]
        values: Option<engine::Sample>,
    }

    model::Grouping, "model::Grouping" => struct Grouping {
        track: String,
        axes: usize,
        ranks: [Vec<i64>; 2],
        is_by_row: bool,
        #[serde(with = "Clustered")]
        blank: model::Clustered,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<(Marker, serde_with::Same)>>")]
        line: Option<(model::Marker, i64)>,
    }

    model::Cell, "model::Cell" => enum Cell {
        Rate(u64, u64),
        Share(u64, u64),
        Frequency(u64, u64),
        Mean(#[serde(with = "Sample")] engine::Sample),
        Pooled(#[serde(with = "Sample")] engine::Sample),
        Clustered(#[serde(with = "As::<Box<Clustered>>")] Box<model::Clustered>),
    }

    model::Breakdown, "model::Breakdown" => struct Breakdown {
        name: String,
        title: String,
        unit: String,
        #[serde(with = "Topic")]
        topic: model::Topic,
        row_title: String,
        rows: Vec<String>,
        column_title: String,
        columns: Vec<String>,
        #[serde(with = "As::<Vec<Cell>>")]
        cells: Vec<model::Cell>,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Box<Grouping>>>")]
        grouping: Option<Box<model::Grouping>>,
    }

    model::Marker, "model::Marker" => struct Marker { value: i64, label: String }

    model::Form, "model::Form" => enum Form {
        SplitHistogram {
            noun: String,
            #[serde(default, with = "As::<Option<Marker>>")]
            marker: Option<model::Marker>,
        },
        Curve,
        Spread,
        Bars,
        StackedBars,
        Layers,
        HeatMap,
    }

    model::View, "model::View" => struct View {
        name: String,
        #[serde(with = "Form")]
        form: model::Form,
    }

    model::ExactTable, "model::ExactTable" => struct ExactTable {
        name: String,
        title: String,
        unit: String,
        is_probability: bool,
        row_title: String,
        rows: Vec<String>,
        column_title: String,
        columns: Vec<String>,
        values: Vec<Option<f64>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        own_row: Option<usize>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        own_column: Option<usize>,
    }

    model::Level, "model::Level" => enum Level { Scene, Step, Detail }

    model::Map, "model::Map" => struct Map {
        title: String,
        note: String,
        legend: Vec<(String, usize)>,
        tiles: Vec<(Vec<Spot>, Option<usize>)>,
        borders: Vec<[Spot; 2]>,
        path: Vec<Vec<Spot>>,
    }

    model::Story, "model::Story" => struct Story {
        #[serde(with = "As::<Vec<(Level, serde_with::Same)>>")]
        lines: Vec<(model::Level, String)>,
        #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Map>>")]
        map: Option<model::Map>,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Metrics")]
pub struct Metrics(#[serde(with = "As::<Vec<Metric>>")] Vec<model::Metric>);

/// The stored form of [`model::Counts`], with the tally's fields flattened into the same object.
#[derive(Serialize, Deserialize)]
pub struct Counts {
    trials: u64,
    #[serde(with = "As::<Vec<Sample>>")]
    samples: Vec<engine::Sample>,
    #[serde(with = "As::<Vec<DisplayFromStr>>")]
    products: Vec<I256>,
    #[serde(with = "As::<Vec<Breakdown>>")]
    breakdowns: Vec<model::Breakdown>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<Vec<DisplayFromStr>>>")]
    pairing: Option<Vec<I256>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    swings: Vec<(i64, i64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ranges: Vec<Option<(i64, i64)>>,
}

impl From<model::Counts> for Counts {
    fn from(model::Counts { tally, breakdowns }: model::Counts) -> Self {
        let engine::Tally { trials, samples, products, pairing, swings, ranges } = tally;
        Self { trials, samples, products, breakdowns, pairing, swings, ranges }
    }
}

impl From<Counts> for model::Counts {
    fn from(Counts { trials, samples, products, breakdowns, pairing, swings, ranges }: Counts) -> Self {
        Self { tally: engine::Tally { trials, samples, products, pairing, swings, ranges }, breakdowns }
    }
}
