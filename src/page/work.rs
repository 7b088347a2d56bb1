//! The designer's state as the browser sends it ([`Work`]), and how it becomes scenarios, requests and a command line.
//! Loaded scenarios are kept in a least-recently-used cache.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Page;
use super::editing::View;
use super::workspace::Stamp;
use crate::error::{Error, Place, Result};
use crate::experiment::{Options, Question, Request};
use crate::params::Entry;
use crate::results::Flags;
use crate::scenario::Scenario;
use crate::{system, text};

/// The number of trials when neither the page nor the scenario sets one.
const TRIALS: &str = "100000";
const MOST_PINS: usize = 6;
const SCENARIOS_KEPT: usize = MOST_PINS + 2;

/// The page's state: which scenario is open, its current settings, and the pinned settings to compare them with.
#[derive(Clone, Deserialize)]
pub struct Work {
    /// The scenario's name as on the command line, such as `bananas/adventure` or `tomb.toml`.
    pub source: String,
    pub now: Settings,
    /// Snapshots of earlier settings. The first is the reference, which all others are compared with.
    #[serde(default)]
    pub pins: Vec<Settings>,
    pub metric: Option<String>,
    pub trials: Option<String>,
}

/// Changes to a scenario: values for its keys, and unsaved edits to its files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The pin's name, or empty for the current settings.
    pub name: String,
    /// The name of the scenario's own variant that a pin stands for, if any.
    pub variant: Option<String>,
    /// Keys and their values, as `--set` takes them, in the order in which they apply.
    pub changes: IndexMap<String, String>,
    /// Texts by file name, to be used in place of the files on the disk.
    pub drafts: IndexMap<String, String>,
    /// For a pin: each of those files' checksum on the disk when it was made, or `None` if there was no such file.
    pub stamps: IndexMap<String, Option<Stamp>>,
}

/// The most recently used scenarios, so that changing a number need not compile the game or train its agents again.
#[derive(Default)]
pub struct Cache(Mutex<VecDeque<Opened>>);

/// A cache entry: the result of loading a source with a set of drafts.
#[derive(Clone)]
pub struct Opened {
    source: String,
    /// The drafts that differ from their files on the disk.
    pub drafts: IndexMap<String, String>,
    /// Every file that loading looked for, with its checksum, or `None` if it was missing. A change makes the entry
    /// stale.
    pub files: Vec<(String, Option<Stamp>)>,
    pub scenario: Result<Scenario>,
}

impl Page {
    /// Loads a source with the drafts in `settings`, or takes it from the cache. The changes to keys are not applied.
    /// If the source names a mode that the game file no longer has, its first mode is loaded.
    pub fn open(&self, source: &str, settings: &Settings) -> Opened {
        let mut drafts = settings.drafts.clone();
        drafts.retain(|name, draft| self.workspace.text(name).ok().flatten().as_ref() != Some(draft));
        let loaded = || self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |it: &&Opened| {
            it.source == source
                && it.drafts == drafts
                && it.files.iter().all(|(name, stamp)| self.workspace.stamp(name) == *stamp)
        };
        let known = loaded().iter().find(is_current).cloned();
        let opened = known.unwrap_or_else(|| {
            let registry = self.registry.on(self.workspace.disk(drafts.clone()));
            let first_mode = |error| match View::of(source) {
                View { game, mode: Some(_) } => Scenario::load(&registry, game),
                View { mode: None, .. } => Err(error),
            };
            let scenario = Scenario::load(&registry, source).or_else(first_mode);
            let files =
                registry.disk.requested().into_iter().map(|name| (name.clone(), self.workspace.stamp(&name))).collect();
            Opened { source: source.to_owned(), drafts, files, scenario }
        });
        let mut loaded = loaded();
        loaded.retain(|it| it.source != source || it.drafts != opened.drafts);
        loaded.push_front(opened.clone());
        loaded.truncate(SCENARIOS_KEPT);
        opened
    }

    /// Loads a source and applies all of `settings`. Fails on the first change that is invalid.
    pub fn scenario(&self, source: &str, settings: &Settings) -> Result<Scenario> {
        let (scenario, refused) = settings.applied_to(&self.open(source, settings).scenario?);
        refused.into_values().next().map_or(Ok(scenario), Err)
    }

    /// The scenarios to compare, in order: the reference pin, the current settings, and the other pins.
    pub fn scenarios(&self, work: &Work) -> Result<Vec<Scenario>> {
        if work.pins.len() > MOST_PINS {
            return Err(Error::new(format!("there may be {MOST_PINS} pins at once")).help("remove one"));
        }
        let now = self.scenario(&work.source, &work.now)?;
        let of_a_pin = |pin: &Settings| {
            let other_mode = || Error::new(format!("its rules have no mode `{}`", now.mode.name));
            let scenario = self.scenario(&work.source, pin);
            let scenario = scenario.and_then(|it| (it.mode.name == now.mode.name).then_some(it).ok_or_else(other_mode));
            scenario.map_err(|error| error.about(format!("remove the pin “{}”, as it cannot be played", pin.name)))
        };
        let mut scenarios = work.pins.iter().map(of_a_pin).collect::<Result<Vec<_>>>()?;
        scenarios.insert(scenarios.len().min(1), now);
        Ok(scenarios)
    }

    /// A sentence on how a pin differs from the current settings.
    pub fn pin_in_words(&self, work: &Work, pin: &Settings) -> String {
        let [theirs, ours] = [pin, &work.now].map(|it| self.scenario(&work.source, it).ok());
        let keys = pin.changes.keys().chain(work.now.changes.keys());
        let changes = theirs.zip(ours).map(|(theirs, ours)| theirs.changes_from(&ours, keys)).unwrap_or_default();
        let changes = changes.iter().map(|it| format!("`{} = {}`", it.key, text::shorten(&it.value.bare(), 60)));
        let [theirs, ours] = [pin, &work.now].map(|it| self.open(&work.source, it).drafts);
        let differences = Vec::from_iter((theirs != ours).then(|| "other rules".to_owned()).into_iter().chain(changes));
        match differences.is_empty() {
            true => format!("“{}” is the same as “Now”.", pin.name),
            false => format!("“{}” differs from “Now” in having {}.", pin.name, text::and_list(&differences)),
        }
    }

    /// The command line that reproduces the page's figures, or a message that says why there is none.
    pub fn command(&self, work: &Work, scenarios: &[Scenario]) -> Result<String, &'static str> {
        if !self.open(&work.source, &work.now).drafts.is_empty() {
            return Err("Save the rules first: a command plays the files as they were last saved.");
        } else if work.pins.iter().any(|pin| !self.open(&work.source, pin).drafts.is_empty()) {
            return Err(
                "A pin has other rules than the files have now. Download results.json, and give that to `tabletune compare`.",
            );
        }
        let (first, keys) = (&scenarios[0], || work.in_order().flat_map(|settings| settings.changes.keys()));
        let typed = |change: &Entry| format!("{}={}", change.key, change.value.bare());
        let variant = |other: &Scenario| Vec::from_iter(other.changes_from(first, keys()).iter().map(typed)).join(";");
        let variants: Vec<_> = scenarios[1..].iter().map(variant).filter(|variant| !variant.is_empty()).collect();
        let own = work.pins.first().unwrap_or(&work.now).changes.iter().map(|(key, value)| format!("{key}={value}"));
        let has_others = !variants.is_empty() && first.variants().is_ok_and(|own| !own.is_empty());
        let Options { trials, metric, .. } = work.options(first);
        let flags = Flags::default().with("set", own.chain(has_others.then(|| "variant=[]".to_owned())));
        let flags = flags.with("variant", &variants).with("metric", metric).with("trials", trials);
        let source = if View::of(&work.source).mode.is_some() { &first.source } else { &work.source };
        let start = ["tabletune", if variants.is_empty() { "run" } else { "compare" }, &system::operand(source)]
            .map(str::to_owned);
        Ok(system::command_line(start.into_iter().chain(flags.words())))
    }
}

/// Changes in the page's form: a JSON object from each key to its value as the designer would type it.
pub fn as_typed(changes: &[Entry]) -> serde_json::Value {
    changes.iter().map(|change| (change.key.clone(), change.value.bare())).collect()
}

impl Settings {
    /// Returns `base` with the valid changes applied, and an error for the key of each invalid change.
    pub fn applied_to(&self, base: &Scenario) -> (Scenario, IndexMap<&str, Error>) {
        let (mut scenario, mut refused) = (base.clone(), IndexMap::new());
        for (key, value) in &self.changes {
            let unknown = || Error::new(format!("you have set `{key}`, which these rules do not have"));
            let set = (base.section_of(key).ok_or_else(unknown))
                .and_then(|_| base.check_variable(key, None))
                .and_then(|()| scenario.set_typed(key, None, &Place::new(key, value.trim())));
            refused.extend(set.err().map(|error| (key.as_str(), error)));
        }
        (scenario, refused)
    }
}

impl Work {
    /// The settings in the order of their cases: the reference pin, the current settings, and the other pins.
    pub fn in_order(&self) -> impl Iterator<Item = &Settings> {
        self.pins.iter().take(1).chain([&self.now]).chain(self.pins.iter().skip(1))
    }

    /// The number of trials and the headline metric, as an experiment's options.
    pub fn options(&self, scenario: &Scenario) -> Options {
        let has_its_own = scenario.trials().is_some() || scenario.precision(0).is_ok_and(|it| it.is_some());
        // The rules may have lost the metric since it was picked.
        let is_known = |name: &String| {
            let place = Place::new("--metric", name);
            scenario.clone().measured().and_then(|mut it| it.find_or_add_metric(&place, None)).is_ok()
        };
        Options {
            trials: self.trials.clone().or_else(|| (!has_its_own).then(|| TRIALS.to_owned())),
            metric: self.metric.clone().filter(is_known).into_iter().collect(),
            ..Options::default()
        }
    }

    /// A request about the current settings alone, without the pins. Unless the page sets the number of trials, the
    /// command's own default applies, and not [`TRIALS`].
    pub fn request(&self, page: &Page, question: Question) -> Result<Request> {
        let scenario = page.open(&self.source, &self.now).scenario?;
        page.scenario(&self.source, &self.now)?;
        let set = self.now.changes.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let options = Options { set, trials: self.trials.clone(), ..self.options(&scenario) };
        Ok(Request { options, ..Request::new(question, scenario) })
    }
}
