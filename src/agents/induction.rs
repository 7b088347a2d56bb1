//! Rule induction: distils a teacher policy into a short decision list, by minimising regret plus a complexity penalty.
//!
//! It starts from the one preference with the least regret, and greedily adds the exception that saves the most, for as
//! long as the saving is larger than the penalty. After each addition, a local search refits every rule's conditions.

use std::ops::RangeInclusive;

use super::clue::{Clue, Fact};
use super::guide::{Condition, Preference, Rule};
use super::lessons::Lessons;

pub const MOST_RULES: usize = 8;
const MOST_CONDITIONS: usize = 3;
/// Wishes that are tried for each new rule.
const TRIED: usize = 3;
/// Plain numbers that are also added to and taken from each other.
const MOST_PAIRED: usize = 7;
const MOST_BANDS: usize = 64;
const MISSING: u8 = MOST_BANDS as u8;
/// A further condition must save this much of a rule's fee, and each further part of a fact this much.
const FOR_A_CONDITION: f32 = 0.8;
const FOR_A_PART: f32 = 0.1;
/// The same for adding up two numbers that the rules never do, which may be of quite different things.
const FOR_A_PAIR: f32 = 1.0;

/// A fact's values in the lessons, sorted into bands.
struct Column {
    fact: Fact,
    is_a_pair: bool,
    /// The lowest and the highest value of each band.
    bands: Vec<(i64, i64)>,
    places: Vec<u8>,
}

impl Column {
    /// `None` if it never varies.
    fn new(fact: Fact, values: &[Option<i64>], is_a_pair: bool) -> Option<Self> {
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
            fact,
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
struct Draft {
    tests: Vec<Test>,
    wish: usize,
}

/// What a rule would save in each lesson where that is anything.
type Savings = Vec<(usize, f32)>;

pub struct Induction<'a> {
    lessons: &'a Lessons,
    columns: Vec<Column>,
    fee: f32,
}

impl<'a> Induction<'a> {
    pub fn new(lessons: &'a Lessons) -> Self {
        let mut facts: Vec<_> = lessons.facts.clone();
        let is_plain = |(fact, values): &&(Fact, Vec<Option<i64>>)| {
            !fact.is_a_test && fact.clue.size() <= 2 && values.iter().any(|value| *value != values[0])
        };
        let plain: Vec<_> = lessons.facts.iter().filter(is_plain).take(MOST_PAIRED).collect();
        for (place, (one, ours)) in plain.iter().enumerate() {
            for ((other, theirs), sign) in plain[place + 1..].iter().flat_map(|other| [(other, 1), (other, -1)]) {
                let clue = (if sign > 0 { Clue::Plus } else { Clue::Minus })(
                    one.clue.clone().into(),
                    other.clue.clone().into(),
                );
                let values = ours
                    .iter()
                    .zip(theirs)
                    .map(|(a, b)| a.zip(*b).and_then(|(a, b)| a.checked_add(b.checked_mul(sign)?)));
                facts.push((Fact::number(clue), values.collect()));
            }
        }
        let columns = (0..)
            .zip(facts)
            .filter_map(|(place, (fact, values))| Column::new(fact, &values, place >= lessons.facts.len()));
        Self { lessons, columns: columns.collect(), fee: 0.0 }
    }

    /// Each rule but the last saves at least the fee, in the teacher's judgement, in a trial.
    pub fn rules(&mut self, fee: f32, most: usize) -> Vec<Rule> {
        self.fee = fee.max(f32::MIN_POSITIVE);
        // "Hold when this, or when that" may be simpler than "roll unless this, unless that".
        let [one, other] =
            [0, 1].map(|rank| self.wishes_in_order(&[]).get(rank).map(|&wish| self.grown_from(wish, most)));
        let best = one.into_iter().chain(other).min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
        best.into_iter().flatten().map(|draft| self.rule(draft)).collect()
    }

    fn grown_from(&self, wish: usize, most: usize) -> Vec<Draft> {
        let mut drafts = vec![Draft { tests: Vec::new(), wish }];
        for _ in 0..MOST_RULES + 2 {
            let Some((place, draft)) = self.best_exception(&drafts).filter(|_| drafts.len() < most) else { break };
            drafts.insert(place, draft);
            self.polish(&mut drafts);
        }
        drafts
    }

    /// What they lose, and all their fees.
    fn cost(&self, drafts: &[Draft]) -> f32 {
        let fees = |draft: &Draft| {
            let for_tests: f32 = draft.tests.iter().map(|test| self.charge(test.column)).sum();
            (1.0 - FOR_A_CONDITION) * self.fee + self.surcharge(draft.wish) + for_tests
        };
        self.left_at(drafts, 0).iter().map(|(_, loss)| loss).sum::<f32>() + drafts.iter().map(fees).sum::<f32>()
    }

    fn regrets(&self, wish: usize) -> &[Option<f32>] {
        &self.lessons.preferences[wish].1
    }

    /// To be an exception, as it is not always there to be had.
    fn needs_no_test(&self, wish: usize) -> bool {
        self.lessons.preferences[wish].0.may_be_passed_over()
    }

    fn passes(&self, tests: &[Test], lesson: usize) -> bool {
        tests.iter().all(|test| test.bands.contains(&self.columns[test.column].places[lesson]))
    }

    fn regret(&self, drafts: &[Draft], lesson: usize) -> Option<f32> {
        drafts.iter().find_map(|draft| self.regrets(draft.wish)[lesson].filter(|_| self.passes(&draft.tests, lesson)))
    }

    /// The fixed agent's option is the last wish, and can always be had.
    fn usual_regret(&self, lesson: usize) -> f32 {
        self.regrets(self.lessons.preferences.len() - 1)[lesson].unwrap_or(0.0)
    }

    /// From the best for all that these rules leave. A wish must be a little better than a plainer one.
    fn wishes_in_order(&self, earlier: &[Draft]) -> Vec<usize> {
        let left: Vec<_> = (0..self.lessons.len()).filter(|&lesson| self.regret(earlier, lesson).is_none()).collect();
        let loss =
            |wish| left.iter().map(|&it| self.regrets(wish)[it].unwrap_or_else(|| self.usual_regret(it))).sum::<f32>();
        let losses: Vec<_> =
            (0..self.lessons.preferences.len()).map(|wish| loss(wish) + self.surcharge(wish)).collect();
        let mut preferences: Vec<_> = (0..losses.len()).filter(|&wish| !self.needs_no_test(wish)).collect();
        preferences.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
        preferences
    }

    /// A default is there to be read, but is seldom as plain as a rule of one's own.
    fn surcharge(&self, wish: usize) -> f32 {
        match &self.lessons.preferences[wish].0 {
            Preference::Usual => 2.5 * self.fee,
            Preference::For(clue)
            | Preference::IfLegal(clue)
            | Preference::Most(Fact { clue, .. })
            | Preference::Least(Fact { clue, .. }) => self.fee * FOR_A_PART * clue.size().saturating_sub(1) as f32,
        }
    }

    /// The lessons that no rule before this place settles, with what the later ones lose there.
    fn left_at(&self, drafts: &[Draft], place: usize) -> Savings {
        let left = (0..self.lessons.len()).filter(|&lesson| self.regret(&drafts[..place], lesson).is_none());
        left.map(|it| (it, self.regret(&drafts[place..], it).unwrap_or_else(|| self.usual_regret(it)))).collect()
    }

    fn savings(&self, left: &Savings, wish: usize) -> Savings {
        let saving = |&(lesson, loss): &(usize, f32)| Some((lesson, loss - self.regrets(wish)[lesson]?));
        left.iter().filter_map(saving).filter(|(_, saving)| *saving != 0.0).collect()
    }

    fn best_exception(&self, drafts: &[Draft]) -> Option<(usize, Draft)> {
        let mut best = (self.fee, None);
        for place in indexmap::IndexSet::from([drafts.len() - 1, 0]) {
            let left = self.left_at(drafts, place);
            let hope = |savings: &Savings| savings.iter().map(|(_, saving)| saving.max(0.1 * saving)).sum::<f32>();
            let mut preferences: Vec<_> =
                (0..self.lessons.preferences.len()).map(|wish| (wish, self.savings(&left, wish))).collect();
            preferences.retain(|(wish, savings)| {
                self.lessons.preferences[*wish].0 != Preference::Usual && savings.iter().any(|it| it.1 > 0.0)
            });
            preferences.sort_by_cached_key(|(_, savings)| std::cmp::Reverse((hope(savings) / self.fee * 100.0) as i64));
            for (wish, savings) in preferences.into_iter().take(TRIED) {
                // The first condition may count on a second to keep out some of the losses.
                let hopeful: Savings =
                    savings.iter().map(|&(lesson, saving)| (lesson, saving.max(0.3 * saving))).collect();
                let mut tests = Vec::from_iter(self.best_test(&hopeful, &[]).map(|(_, test)| test));
                let saved = self.refine(&mut tests, wish, &savings) - self.surcharge(wish);
                if saved > best.0 && (!tests.is_empty() || self.needs_no_test(wish)) {
                    best = (saved, Some((place, Draft { tests, wish })));
                }
            }
        }
        best.1
    }

    fn polish(&self, drafts: &mut Vec<Draft>) {
        let last = drafts.len() - 1;
        drafts[last].wish = self.wishes_in_order(&drafts[..last])[0];
        for place in (0..last).rev() {
            let mut draft = drafts.remove(place);
            let savings = self.savings(&self.left_at(drafts, place), draft.wish);
            if self.refine(&mut draft.tests, draft.wish, &savings) > FOR_A_CONDITION * self.fee {
                drafts.insert(place, draft);
            }
        }
    }

    /// Replaces, adds or drops one test at a time. Returns what the rule saves, less the fees for its tests.
    fn refine(&self, tests: &mut Vec<Test>, wish: usize, savings: &Savings) -> f32 {
        let net = |tests: &[Test]| {
            let saved: f32 = savings.iter().filter(|(lesson, _)| self.passes(tests, *lesson)).map(|it| it.1).sum();
            saved - tests.iter().map(|test| self.charge(test.column)).sum::<f32>() + FOR_A_CONDITION * self.fee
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
                with_another.into_iter().chain((!others.is_empty() || self.needs_no_test(wish)).then_some(others))
            {
                if net(&rival) > net(tests) {
                    *tests = rival;
                }
            }
        }
        net(tests)
    }

    fn charge(&self, column: usize) -> f32 {
        let Column { fact, is_a_pair, .. } = &self.columns[column];
        self.fee * (FOR_A_CONDITION + FOR_A_PART * (fact.clue.size() - 1) as f32 + FOR_A_PAIR * f32::from(*is_a_pair))
    }

    /// Among the lessons that pass the others.
    fn best_test(&self, savings: &Savings, others: &[Test]) -> Option<(f32, Test)> {
        let savings: Savings = savings.iter().copied().filter(|(lesson, _)| self.passes(others, *lesson)).collect();
        let mut best = None::<(f32, Test)>;
        for (column, Column { bands, places, .. }) in self.columns.iter().enumerate() {
            let (mut by_band, charge, last) = ([0.0; MOST_BANDS + 1], self.charge(column), bands.len() - 1);
            savings.iter().for_each(|&(lesson, saving)| by_band[usize::from(places[lesson])] += saving);
            let mut offer = |saved: f32, from: usize, to: usize| {
                if best.as_ref().is_none_or(|(most, _)| saved - charge > *most) {
                    best = Some((saved - charge, Test { column, bands: from as u8..=to as u8 }));
                }
            };
            let (mut below, mut above) = (0.0, 0.0);
            for band in 0..last {
                (below, above) = (below + by_band[band], above + by_band[last - band]);
                offer(above, last - band, last);
                offer(below, 0, band);
                if bands[band].0 == bands[band].1 {
                    offer(by_band[band] - FOR_A_PART * self.fee, band, band);
                }
            }
        }
        best
    }

    fn rule(&self, Draft { tests, wish }: Draft) -> Rule {
        let condition = |Test { column, bands: passed }: Test| {
            let Column { fact, bands, .. } = &self.columns[column];
            let (first, last) = (usize::from(*passed.start()), usize::from(*passed.end()));
            let least = if first == 0 { i64::MIN } else { bands[first].0 };
            Condition {
                fact: fact.clone(),
                within: least..=if last + 1 == bands.len() { i64::MAX } else { bands[last].1 },
            }
        };
        Rule { conditions: tests.into_iter().map(condition).collect(), wish: self.lessons.preferences[wish].0.clone() }
    }
}
