//! Saves the page's settings and pins as a TOML scenario. It edits the file as it is on the disk at that moment, so
//! whatever else has been written there stays.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Page;
use super::work::{Settings, Work, as_typed};
use crate::error::{Error, Result};
use crate::params::{Entry, Listing, Param, Value};
use crate::scenario::{Scenario, Variant};

#[derive(Deserialize)]
pub struct ScenarioToSave {
    name: String,
    work: Work,
}

impl Page {
    /// Saves the settings into the scenario's own file, or into a new file that extends the source. Pins that have the
    /// same rules become variants. Returns the file's name, the variants' names, each pin's changes relative to the saved
    /// scenario, and what the saved keys were before, so that undo can go back past the save.
    pub fn save_scenario(&self, ScenarioToSave { name, work }: ScenarioToSave) -> Result<Json> {
        let _lock = self.workspace.lock()?;
        let name = format!("{}.toml", name.trim().trim_end_matches(".toml"));
        let (name, source) = (self.workspace.disk(IndexMap::new()).name(Path::new(&name))?, &work.source);
        let (opened, now) = (self.open(source, &work.now), self.scenario(source, &work.now)?);
        if !opened.drafts.is_empty() {
            return Err(Error::new("the rules have unsaved edits").help("save those first"));
        }
        let is_a_path = opened.files.first().is_some_and(|(file, _)| source.starts_with(file));
        let up = "../".repeat(if is_a_path { name.matches('/').count() } else { 0 });
        let own = self.workspace.text(&name)?.filter(|_| name == *source);
        if own.is_none() && self.workspace.has(&name) {
            return Err(
                Error::new(format!("{name} already exists, so it was not overwritten")).help("save under another name")
            );
        }
        let text = own.unwrap_or_else(|| format!("extends = {}\n", Value::from(format!("{up}{source}"))));

        let keys: Vec<_> = work.in_order().flat_map(|settings| settings.changes.keys().cloned()).collect();
        let from_now = |pin: &Settings| Ok(self.scenario(source, pin)?.changes_from(&now, &keys));
        let pins = work.pins.iter().map(from_now).collect::<Result<Vec<_>>>()?;
        let is_a_variant =
            |(pin, changes): &(&Settings, &Vec<Entry>)| !changes.is_empty() && self.open(source, pin).drafts.is_empty();
        let variant =
            |(pin, changes): (&Settings, &Vec<Entry>)| Variant { name: pin.name.clone(), changes: changes.clone() };
        let variants: Vec<_> = work.pins.iter().zip(&pins).filter(is_a_variant).map(variant).collect();

        let own = if name == *source { now.variants()? } else { Vec::new() };
        let is_taken =
            |pin: &&Settings| pin.variant.as_ref() != Some(&pin.name) && own.iter().any(|it| it.name == pin.name);
        if let Some(pin) = work.pins.iter().find(is_taken) {
            return Err(Error::new(format!("{name} has another variant called “{}”", pin.name)).help("rename the pin"));
        }

        // First try writing only the changed cells of a table. If that does not round-trip, as when the file already
        // sets the whole table, write the whole table.
        let (base, whole) = (opened.scenario?, Vec::from_iter(keys.iter().filter_map(|key| now.parameter_of(key))));
        let edit = |keys| Scenario::edited(&text, &now.changes_from(&base, keys), &variants);
        let is_a_cell = |key: &String| now.catalog().iter().any(|it| it.listing == Listing::Cells && it.covers(key));
        let cells = Vec::from_iter(
            keys.iter().zip(&whole).map(|(key, whole)| if is_a_cell(key) { key } else { whole }).cloned(),
        );
        let text = [&cells, &whole].into_iter().filter_map(edit).find(|text| self.round_trips(&name, text, &now));
        let text = text.ok_or_else(|| {
            Error::new(format!("{name} is laid out in a way that the page cannot edit"))
                .help("save under another name, which extends it and leaves it as it is")
        })?;
        self.workspace.save(&name, &text)?;

        let saved = Vec::from_iter(variants.iter().map(|variant| &variant.name));
        let was = as_typed(&base.changes_from(&now, &cells));
        let pins = Vec::from_iter(pins.iter().map(|changes| as_typed(changes)));
        Ok(json!({ "source": name, "variants": saved, "pins": pins, "was": was }))
    }

    /// Whether `text`, loaded as the file `name`, gives every parameter the value that it has in `wanted`.
    fn round_trips(&self, name: &str, text: &str, wanted: &Scenario) -> bool {
        let draft = Settings { drafts: [(name.to_owned(), text.to_owned())].into(), ..Settings::default() };
        let is_alike = |read: &Scenario, param: &Param| read.value_at(&param.key) == *wanted.value_of(param);
        self.scenario(name, &draft).is_ok_and(|read| wanted.params().iter().all(|param| is_alike(&read, param)))
    }
}
