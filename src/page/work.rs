//! What the designer has on the page, and the scenarios that it comes to.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use serde::Deserialize;

use super::Page;
use super::workspace::Stamp;
use crate::error::{Error, Place, Result};
use crate::experiment::{Options, Question, Request};
use crate::params::Entry;
use crate::results::Flags;
use crate::scenario::Scenario;
use crate::system;

/// Unless the page or the scenario says.
const TRIALS: &str = "100000";
const MOST_PINS: usize = 6;
const SCENARIOS_KEPT: usize = MOST_PINS + 2;

#[derive(Deserialize)]
pub struct Work {
    /// As a command would name it.
    pub source: String,
    pub now: Settings,
    /// The first is the reference.
    #[serde(default)]
    pub pins: Vec<Settings>,
    pub metric: Option<String>,
    pub trials: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// A pin's.
    pub name: String,
    /// The name of the scenario's own variant that a pin stands for, if any.
    pub variant: Option<String>,
    /// As after `--set`, in order.
    pub changes: IndexMap<String, String>,
    /// The text of files, where that is not to be read from the disk.
    pub drafts: IndexMap<String, String>,
}

/// The latest scenarios, so that a change of a number finds its game compiled and its agents taught.
#[derive(Default)]
pub struct Cache(Mutex<VecDeque<Opened>>);

/// A source, as read with some drafts.
#[derive(Clone)]
pub struct Opened {
    source: String,
    /// Those that differ from the disk.
    pub drafts: IndexMap<String, String>,
    /// Every file that was looked for, and what was on the disk.
    pub files: Vec<(String, Option<Stamp>)>,
    pub scenario: Result<Scenario>,
}

impl Page {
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
            let scenario = Scenario::load(&registry, source);
            let files =
                registry.disk.requested().into_iter().map(|name| (name.clone(), self.workspace.stamp(&name))).collect();
            Opened { source: source.to_owned(), drafts, files, scenario }
        });
        opened.files.iter().for_each(|(name, _)| (self.on_read)(name));
        let mut loaded = loaded();
        loaded.retain(|it| it.source != source || it.drafts != opened.drafts);
        loaded.push_front(opened.clone());
        loaded.truncate(SCENARIOS_KEPT);
        opened
    }

    /// What the page calls something that a command named. A file with mistakes will do, as the page can mend it.
    pub fn source_of(&self, named: &Path) -> Result<String> {
        let name =
            self.workspace.disk(IndexMap::new()).name(named).unwrap_or_else(|_| named.to_string_lossy().into_owned());
        let opened = self.open(&name, &Settings::default());
        let is_there = opened.files.first().is_some_and(|(_, stamp)| stamp.is_some());
        if is_there { Ok(name) } else { opened.scenario.map(|_| name) }
    }

    pub fn scenario(&self, source: &str, settings: &Settings) -> Result<Scenario> {
        let (scenario, refused) = settings.laid_over(&self.open(source, settings).scenario?);
        refused.into_values().next().map_or(Ok(scenario), Err)
    }

    /// The reference, the present settings, and the other pins.
    pub fn scenarios(&self, work: &Work) -> Result<Vec<Scenario>> {
        if work.pins.len() > MOST_PINS {
            return Err(Error::new(format!("there may be {MOST_PINS} pins at once")).help("remove one"));
        }
        let of = |settings: &Settings| {
            let scenario = self.scenario(&work.source, settings);
            scenario.map_err(|error| {
                if settings.name.is_empty() {
                    error
                } else {
                    error.about(format!("remove the pin “{}”, as it cannot be played", settings.name))
                }
            })
        };
        work.in_order().map(of).collect()
    }

    /// The command that gives the page's figures, or what stands in its way.
    pub fn command(&self, work: &Work, scenarios: &[Scenario]) -> Result<String, &'static str> {
        if !self.open(&work.source, &work.now).drafts.is_empty() {
            return Err("Save the rules first: a command plays the files as they are on the disk.");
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
        let start = ["tabletune", if variants.is_empty() { "run" } else { "compare" }, &system::operand(&work.source)]
            .map(str::to_owned);
        Ok(system::command_line(start.into_iter().chain(flags.words())))
    }
}

/// As the page holds changes.
pub fn as_typed(changes: &[Entry]) -> serde_json::Value {
    changes.iter().map(|change| (change.key.clone(), change.value.bare())).collect()
}

impl Settings {
    /// With the changes that it takes, and why it refuses each of the others.
    pub fn laid_over(&self, base: &Scenario) -> (Scenario, IndexMap<&str, Error>) {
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
    pub fn in_order(&self) -> impl Iterator<Item = &Settings> {
        self.pins.iter().take(1).chain([&self.now]).chain(self.pins.iter().skip(1))
    }

    pub fn options(&self, scenario: &Scenario) -> Options {
        let has_its_own = scenario.trials().is_some() || scenario.precision(0).is_ok_and(|it| it.is_some());
        // The rules may have lost the metric since it was picked.
        let is_known = |name: &String| scenario.clone().measured().is_ok_and(|it| it.metric(name, None).is_ok());
        Options {
            trials: self.trials.clone().or_else(|| (!has_its_own).then(|| TRIALS.to_owned())),
            metric: self.metric.clone().filter(is_known).into_iter().collect(),
            ..Options::default()
        }
    }

    /// About the present settings alone, with as many trials as the command would play.
    pub fn request(&self, page: &Page, question: Question) -> Result<Request> {
        let scenario = page.open(&self.source, &self.now).scenario?;
        page.scenario(&self.source, &self.now)?;
        let set = self.now.changes.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let options = Options { set, trials: self.trials.clone(), ..self.options(&scenario) };
        Ok(Request { options, ..Request::new(question, scenario) })
    }
}
