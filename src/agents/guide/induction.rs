//! Rule induction: distils a teacher policy into a short decision list, by minimising regret plus a complexity penalty.
//!
//! It starts from the one preference with the least regret, and greedily adds the exception that saves the most, for as
//! long as the saving is larger than the penalty. After each addition, a local search refits every rule's conditions.

use std::ops::RangeInclusive;

use super::dataset::Dataset;
use super::feature::{Feature, Term};
use super::{Condition, Preference, Rule};

pub const MOST_RULES: usize = 8;
const MOST_CONDITIONS: usize = 3;
/// Preferences that are tried for each new rule.
const TRIED: usize = 3;
/// Plain numbers that are also added to and taken from each other.
const MOST_PAIRED: usize = 7;
const MOST_BANDS: usize = 64;
const MISSING: u8 = MOST_BANDS as u8;
/// The penalties for a further condition, and for each further part of a feature, as shares of the penalty for a rule.
const FOR_A_CONDITION: f32 = 0.8;
const FOR_A_PART: f32 = 0.1;
/// The same for adding two numbers that the rules never add, which may be of quite different things.
const FOR_A_PAIR: f32 = 1.0;
/// The same for choosing a number that has to be worked out.
const FOR_AN_AMOUNT: f32 = 1.5;

/// A feature's values in the dataset, sorted into bands.
struct Column {
    feature: Feature,
    is_a_pair: bool,
    /// The lowest and the highest value of each band.
    bands: Vec<(i64, i64)>,
    places: Vec<u8>,
}

impl Column {
    /// `None` if it never varies.
    fn new(feature: Feature, values: &[Option<i64>], is_a_pair: bool) -> Option<Self> {
        let mut sorted: Vec<_> = values.iter().flatten().copied().collect();
        sorted.sort_unstable();
        let runs = || sorted.chunk_by(|a, b| a == b);
        let least = if runs().count() <= MOST_BANDS { 1 } else { sorted.len().div_ceil(MOST_BANDS - 1) };
        let (mut bands, mut held) = (Vec::<(i64, i64)>::new(), least);
        for run in runs() {
            match bands.last_mut() {
                Some(band) if held < least => (band.1, held) = (run[0], held + run.len()),
                _ => (bands.push((run[0], run[0])), held = run.len()).0,
            }
        }
        let place = |value: &Option<i64>| value.map_or(MISSING, |it| bands.partition_point(|band| band.1 < it) as u8);
        (bands.len() > 1).then(|| Self {
            feature,
            is_a_pair,
            places: values.iter().map(place).collect(),
            bands: bands.clone(),
        })
    }
}

#[derive(Clone, PartialEq)]
struct Test {
    column: usize,
    bands: RangeInclusive<u8>,
}

#[derive(Clone)]
struct Candidate {
    tests: Vec<Test>,
    preference: usize,
}

/// What a rule would save in each example where that is anything.
type Savings = Vec<(usize, f32)>;

pub struct Induction<'a> {
    dataset: &'a Dataset,
    columns: Vec<Column>,
    penalty: f32,
    /// What it costs to say "go by the default", in penalties.
    default_cost: f32,
}

impl<'a> Induction<'a> {
    /// If `builds_on_the_default`, the rules are exceptions to the default unless something else does clearly better.
    pub fn new(dataset: &'a Dataset, builds_on_the_default: bool) -> Self {
        let mut features: Vec<_> = dataset.features.clone();
        let is_plain = |(feature, values): &&(Feature, Vec<Option<i64>>)| {
            !feature.is_a_test && feature.term.size() <= 2 && values.iter().any(|value| *value != values[0])
        };
        let plain: Vec<_> = dataset.features.iter().filter(is_plain).take(MOST_PAIRED).collect();
        for (place, (one, ours)) in plain.iter().enumerate() {
            for ((other, theirs), sign) in plain[place + 1..].iter().flat_map(|other| [(other, 1), (other, -1)]) {
                let term = (if sign > 0 { Term::Plus } else { Term::Minus })(
                    one.term.clone().into(),
                    other.term.clone().into(),
                );
                let values = ours
                    .iter()
                    .zip(theirs)
                    .map(|(a, b)| a.zip(*b).and_then(|(a, b)| a.checked_add(b.checked_mul(sign)?)));
                features.push((Feature::number(term), values.collect()));
            }
        }
        let columns = (0..)
            .zip(features)
            .filter_map(|(place, (feature, values))| Column::new(feature, &values, place >= dataset.features.len()));
        Self {
            dataset,
            columns: columns.collect(),
            penalty: 0.0,
            default_cost: if builds_on_the_default { -1.0 } else { 2.5 },
        }
    }

    /// Each rule but the last saves at least the penalty, in the teacher's judgement, in a trial.
    pub fn rules(&mut self, penalty: f32, most: usize) -> Vec<Rule> {
        self.penalty = penalty.max(f32::MIN_POSITIVE);
        // "Hold when this, or when that" may be simpler than "roll unless this, unless that".
        let [one, other] = [0, 1]
            .map(|rank| self.preferences_in_order(&[]).get(rank).map(|&preference| self.grown_from(preference, most)));
        let best = one.into_iter().chain(other).min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
        best.into_iter().flatten().map(|rule| self.rule(rule)).collect()
    }

    fn grown_from(&self, preference: usize, most: usize) -> Vec<Candidate> {
        let mut rules = vec![Candidate { tests: Vec::new(), preference }];
        for _ in 0..MOST_RULES + 2 {
            let Some((place, rule)) = self.best_exception(&rules).filter(|_| rules.len() < most) else { break };
            rules.insert(place, rule);
            self.polish(&mut rules);
        }
        rules
    }

    /// What they lose, and all their penalties.
    fn cost(&self, rules: &[Candidate]) -> f32 {
        let penalties = |rule: &Candidate| {
            let for_tests: f32 = rule.tests.iter().map(|test| self.test_penalty(test.column)).sum();
            (1.0 - FOR_A_CONDITION) * self.penalty + self.preference_penalty(rule.preference) + for_tests
        };
        self.left_at(rules, 0).iter().map(|(_, loss)| loss).sum::<f32>() + rules.iter().map(penalties).sum::<f32>()
    }

    fn regrets(&self, preference: usize) -> &[Option<f32>] {
        &self.dataset.preferences[preference].1
    }

    /// Whether it is an exception even with no test, because its option is not always legal.
    fn needs_no_test(&self, preference: usize) -> bool {
        self.dataset.preferences[preference].0.may_be_passed_over()
    }

    fn passes(&self, tests: &[Test], example: usize) -> bool {
        tests.iter().all(|test| test.bands.contains(&self.columns[test.column].places[example]))
    }

    fn regret(&self, rules: &[Candidate], example: usize) -> Option<f32> {
        rules
            .iter()
            .find_map(|rule| self.regrets(rule.preference)[example].filter(|_| self.passes(&rule.tests, example)))
    }

    /// The fixed agent's option is the last preference, and can always be had.
    fn default_regret(&self, example: usize) -> f32 {
        self.regrets(self.dataset.preferences.len() - 1)[example].unwrap_or(0.0)
    }

    /// From the best for all that these rules leave. A preference must be a little better than a plainer one.
    fn preferences_in_order(&self, earlier: &[Candidate]) -> Vec<usize> {
        let left: Vec<_> = (0..self.dataset.len()).filter(|&example| self.regret(earlier, example).is_none()).collect();
        let loss = |preference| {
            left.iter().map(|&it| self.regrets(preference)[it].unwrap_or_else(|| self.default_regret(it))).sum::<f32>()
        };
        let losses: Vec<_> = (0..self.dataset.preferences.len())
            .map(|preference| loss(preference) + self.preference_penalty(preference))
            .collect();
        let mut preferences: Vec<_> = (0..losses.len()).filter(|&preference| !self.needs_no_test(preference)).collect();
        preferences.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
        preferences
    }

    fn preference_penalty(&self, preference: usize) -> f32 {
        let preference = &self.dataset.preferences[preference].0;
        let cost = match preference.term() {
            Some(term) if matches!(preference, Preference::For(_)) && term.size() > 0 => FOR_AN_AMOUNT,
            Some(term) => FOR_A_PART * term.size().saturating_sub(1) as f32,
            None => self.default_cost,
        };
        cost * self.penalty
    }

    /// The examples that no rule before this place settles, with what the later ones lose there.
    fn left_at(&self, rules: &[Candidate], place: usize) -> Savings {
        let left = (0..self.dataset.len()).filter(|&example| self.regret(&rules[..place], example).is_none());
        left.map(|it| (it, self.regret(&rules[place..], it).unwrap_or_else(|| self.default_regret(it)))).collect()
    }

    fn savings(&self, left: &Savings, preference: usize) -> Savings {
        let saving = |&(example, loss): &(usize, f32)| Some((example, loss - self.regrets(preference)[example]?));
        left.iter().filter_map(saving).filter(|(_, saving)| *saving != 0.0).collect()
    }

    fn best_exception(&self, rules: &[Candidate]) -> Option<(usize, Candidate)> {
        let mut best = (self.penalty, None);
        for place in indexmap::IndexSet::from([rules.len() - 1, 0]) {
            let left = self.left_at(rules, place);
            let hope = |savings: &Savings| savings.iter().map(|(_, saving)| saving.max(0.1 * saving)).sum::<f32>();
            let mut preferences: Vec<_> = (0..self.dataset.preferences.len())
                .map(|preference| (preference, self.savings(&left, preference)))
                .collect();
            preferences.retain(|(preference, savings)| {
                self.dataset.preferences[*preference].0 != Preference::Default && savings.iter().any(|it| it.1 > 0.0)
            });
            preferences
                .sort_by_cached_key(|(_, savings)| std::cmp::Reverse((hope(savings) / self.penalty * 100.0) as i64));
            for (preference, savings) in preferences.into_iter().take(TRIED) {
                // The first condition may count on a second to keep out some of the losses.
                let hopeful: Savings =
                    savings.iter().map(|&(example, saving)| (example, saving.max(0.3 * saving))).collect();
                let mut tests = Vec::from_iter(self.best_test(&hopeful, &[]).map(|(_, test)| test));
                let saved = self.refine(&mut tests, preference, &savings) - self.preference_penalty(preference);
                if saved > best.0 && (!tests.is_empty() || self.needs_no_test(preference)) {
                    best = (saved, Some((place, Candidate { tests, preference })));
                }
            }
        }
        best.1
    }

    fn polish(&self, rules: &mut Vec<Candidate>) {
        let last = rules.len() - 1;
        rules[last].preference = self.preferences_in_order(&rules[..last])[0];
        for place in (0..last).rev() {
            let mut rule = rules.remove(place);
            let savings = self.savings(&self.left_at(rules, place), rule.preference);
            if self.refine(&mut rule.tests, rule.preference, &savings) > FOR_A_CONDITION * self.penalty {
                rules.insert(place, rule);
            }
        }
    }

    /// Replaces, adds or drops one test at a time. Returns what the rule saves, less the penalties for its tests.
    fn refine(&self, tests: &mut Vec<Test>, preference: usize, savings: &Savings) -> f32 {
        let net = |tests: &[Test]| {
            let saved: f32 = savings.iter().filter(|(example, _)| self.passes(tests, *example)).map(|it| it.1).sum();
            saved - tests.iter().map(|test| self.test_penalty(test.column)).sum::<f32>()
                + FOR_A_CONDITION * self.penalty
        };
        for place in [1, 0, 2, 1, 0] {
            if place > tests.len().min(MOST_CONDITIONS - 1) {
                continue;
            }
            let mut others = tests.clone();
            others.retain(|test| tests.get(place) != Some(test));
            let with_another = self
                .best_test(savings, &others)
                .map(|(_, test)| [&others[..place], &[test], &others[place..]].concat());
            for rival in
                with_another.into_iter().chain((!others.is_empty() || self.needs_no_test(preference)).then_some(others))
            {
                if net(&rival) > net(tests) {
                    *tests = rival;
                }
            }
        }
        net(tests)
    }

    fn test_penalty(&self, column: usize) -> f32 {
        let Column { feature, is_a_pair, .. } = &self.columns[column];
        self.penalty
            * (FOR_A_CONDITION + FOR_A_PART * (feature.term.size() - 1) as f32 + FOR_A_PAIR * f32::from(*is_a_pair))
    }

    /// The test that saves most, among the examples that pass the others.
    fn best_test(&self, savings: &Savings, others: &[Test]) -> Option<(f32, Test)> {
        let savings: Savings = savings.iter().copied().filter(|(example, _)| self.passes(others, *example)).collect();
        let mut best = None::<(f32, Test)>;
        for (column, Column { bands, places, .. }) in self.columns.iter().enumerate() {
            let (mut by_band, test_penalty, last) = ([0.0; MOST_BANDS + 1], self.test_penalty(column), bands.len() - 1);
            savings.iter().for_each(|&(example, saving)| by_band[usize::from(places[example])] += saving);
            let mut offer = |saved: f32, from: usize, to: usize| {
                if best.as_ref().is_none_or(|(most, _)| saved - test_penalty > *most) {
                    best = Some((saved - test_penalty, Test { column, bands: from as u8..=to as u8 }));
                }
            };
            let (mut below, mut above) = (0.0, 0.0);
            for band in 0..last {
                (below, above) = (below + by_band[band], above + by_band[last - band]);
                offer(above, last - band, last);
                offer(below, 0, band);
                if bands[band].0 == bands[band].1 {
                    offer(by_band[band] - FOR_A_PART * self.penalty, band, band);
                }
            }
        }
        best
    }

    fn rule(&self, Candidate { tests, preference }: Candidate) -> Rule {
        let condition = |Test { column, bands: passed }: Test| {
            let Column { feature, bands, .. } = &self.columns[column];
            let (first, last) = (usize::from(*passed.start()), usize::from(*passed.end()));
            let least = if first == 0 { i64::MIN } else { bands[first].0 };
            Condition {
                feature: feature.clone(),
                within: least..=if last + 1 == bands.len() { i64::MAX } else { bands[last].1 },
            }
        };
        Rule {
            conditions: tests.into_iter().map(condition).collect(),
            preference: self.dataset.preferences[preference].0.clone(),
        }
    }
}
