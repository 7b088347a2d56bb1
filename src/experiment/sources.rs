//! Builds a [`Request`] from the sources named on a command line: scenario files, built-in scenarios and saved results.

use std::path::{Path, PathBuf};

use super::{Options, Question, Request};
use crate::error::{Error, Result};
use crate::host::Disk;
use crate::model::Registry;
use crate::results::{Asked, Command, Results};
use crate::scenario::Scenario;
use crate::system;

impl Request {
    /// Loads each source. Saved results (a `.json` file) normally supply only their scenario. They repeat their whole
    /// experiment if they are the only source, the command is the one that made them, and it has no flags of its own.
    pub fn read(registry: &Registry, question: Question, sources: &[PathBuf], options: Options) -> Result<Self> {
        let (scenarios, repeats, cautions, notes) = Default::default();
        let mut request = Self { question, scenarios, options, repeats, cautions, notes };
        for source in sources {
            if !source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                request.scenarios.push(Scenario::load(registry, source)?);
                continue;
            }
            let saved = Results::read(&registry.disk, source)?;
            if saved.command == Command::Dice {
                let error = Error::new(format!("{} is from `dice`, and holds no scenario", source.display()));
                return Err(error.help("`tabletune render` redraws it"));
            }
            let mut scenario = Scenario::from_resolved(registry, &source.to_string_lossy(), &saved.scenario)?;
            scenario.files = registry.disk.canonical(source).into_iter().collect();
            request.scenarios.push(scenario);

            let is_same_command = request.question.command() == saved.command;
            match &saved.asked {
                Some(asked) if is_same_command && sources.len() == 1 && request.question.flags().is_empty() => {
                    return request.repeating(registry, source, asked)?.with_editions_matched(registry);
                }
                _ => request.cautions.extend(left_out(&registry.disk, source, &saved, is_same_command)),
            }
        }
        request.with_editions_matched(registry)
    }

    /// In a comparison, swaps a built-in game for its library edition if another scenario builds on that edition.
    pub fn with_editions_matched(mut self, registry: &Registry) -> Result<Self> {
        if self.question.command() == Command::Compare {
            self.notes = Scenario::match_editions(&mut self.scenarios, registry)?;
        }
        Ok(self)
    }

    /// Restores the further scenarios, the question and the options that the saved results at `path` recorded.
    fn repeating(mut self, registry: &Registry, path: &Path, asked: &Asked) -> Result<Self> {
        // With several scenarios, each one's source is its name in the tables, so restore the first one's.
        if let [first, others @ ..] = &asked.inputs[..]
            && !others.is_empty()
        {
            self.scenarios[0].source.clone_from(&first.source);
            for other in others {
                self.scenarios.push(Scenario::from_resolved(registry, &other.source, &other.scenario)?);
            }
        }
        let mut question = Question::of(self.question.command(), &asked.flags);
        if let Question::Compare { variant, .. } = &mut question {
            variant.iter_mut().for_each(|changes| *changes = self.scenarios[0].migrated_variant(changes));
        }
        Ok(Self { question, options: self.options.or(&asked.flags), repeats: Some(path.to_owned()), ..self })
    }
}

/// A warning, if the saved results played more than the one scenario that is taken from them.
fn left_out(disk: &Disk, path: &Path, saved: &Results, is_same_command: bool) -> Option<Error> {
    let (name, command) = (path.to_string_lossy(), saved.command);
    let levelled = saved.levelling.as_ref().map(|_| "its changes".to_owned());
    let setting = saved.tuning.as_ref().map(|it| it.best.label.replace(';', ", ")).or(levelled);
    if let Some(setting) = setting.filter(|_| !is_same_command) {
        let tuned = path.with_file_name("tuned.toml");
        let help = if disk.is_file(&tuned) {
            format!("for the tuned scenario, name {} instead", tuned.display())
        } else {
            format!(
                "for the tuned scenario, `{}` writes tuned.toml",
                system::command_line(["tabletune", "render", &system::operand(&name)])
            )
        };
        return Some(Error::new(format!("{name} gives the scenario before tuning, without {setting}")).help(help));
    }
    let Some(asked) = &saved.asked else {
        let caution = Error::new(format!("{name} holds only the first of the scenarios that it played"));
        return Some(caution.help(format!("it was made by: {}", saved.reproduce)));
    };
    let has_other_cases = matches!(command, Command::Compare | Command::Sweep | Command::Tune)
        || asked.inputs.len() > 1
        || asked.flags.has("across");
    (has_other_cases && !is_same_command).then(|| {
        let again = system::command_line(["tabletune", &command.to_string(), &system::operand(&name)]);
        Error::new(format!("{name} is from `{command}`, and this plays only the scenario that it started from"))
            .help(format!("to play all its cases again: {again}"))
    })
}
