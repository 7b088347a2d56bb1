//! Turns a `.game` file into a [`Game`]: reads, links and type-checks the rules, and binds each mode to a scenario's
//! values so that it can be played, solved or learnt.

mod annotate;
mod backend;
mod inputs;
mod keys;
mod learning;
mod library;
mod play;
mod policy_cache;
mod ranking;
mod reader;
mod rewriting;
mod rolls;
mod seating;
mod solving;
#[cfg(test)]
mod tests;
mod tracks;

use std::collections::HashMap;
use std::sync::Arc;

pub use library::library;

use crate::encoding::{Form, TextFile};
use crate::engine::Measure;
use crate::error::{Error, Result};
use crate::language::ast::Aim;
use crate::language::check::{Tactic, check};
use crate::language::link::{self, Rules};
use crate::language::program::{self, Counts, Program};
use crate::language::seats::GAP;
use crate::language::symbols::{self, Symbol};
use crate::language::table::Table;
use crate::language::types::Type;
use crate::model::{
    Binding, Bundle, CellChange, Game, GameSource, Goal, LearningOptions, LeavesOut, Metric, Metrics, Mode, Rulebook,
    Written,
};
use crate::params::{Settings, Sheet};
use crate::vm::bytecode::Inputs;
use backend::Shared;
use keys::Keys;
use play::BoundMode;
use reader::Files;

/// A game file that has passed its checks.
struct GameFile {
    /// The linked rules before type checking. A scenario's tactics refer to the rules' variables, so a case with
    /// tactics checks these rules again, together with its tactics.
    rules: Rules,
    program: Arc<Program>,
    keys: Keys,
    written: Written,
    /// How each file is saved on the disk, by the name that messages show for it.
    forms: HashMap<String, Form>,
    shared: Arc<Shared>,
}

/// Reads and checks a game file, and describes its modes and agents.
pub fn game(game_source: GameSource<'_>) -> Result<Game> {
    let (name, file) = GameFile::read(game_source)?;
    let (program, root) = (&file.program, file.written.bundle.root());
    let caption = |word: &str| program.caption(word).map(str::to_owned);
    let stem = root.rsplit_once('.').map_or(root, |(stem, _)| stem);
    let title = caption("game").unwrap_or_else(|| crate::text::title(stem.replace('-', " ")));
    Ok(Game {
        name,
        title,
        credit: caption("credit").unwrap_or_default(),
        caveat: None,
        modes: program.modes.iter().map(|mode| Arc::new(file.mode(mode))).collect(),
        agents: file.keys.agents(),
        built_ins: Vec::new(),
        glossaries: Vec::new(),
        rulebook: Box::new(file),
    })
}

impl GameFile {
    /// Reads, links and checks the game's files. Returns the game's name too.
    fn read(game_source: GameSource<'_>) -> Result<(String, Self)> {
        let (mut files, root) = Files::open(game_source)?;
        let name =
            if let GameSource::Library(bundle) = game_source { bundle.library_name() } else { root.name.clone() };
        let rules = link::link(root, &mut files)?;
        let program = Arc::new(check(rules.clone(), &[])?);
        let (bundle, paths, forms) = files.finish();
        let (is_built_in, about) =
            (matches!(game_source, GameSource::Library(_)), program.caption("about").map(str::to_owned));
        let readings = program.tables.iter().flat_map(Table::readings).chain(program.reveals_in_words()).collect();
        let written = Written { readings, bundle, paths, is_built_in, about, cautions: program.warnings.clone() };
        Ok((
            name,
            Self { rules, keys: Keys::of(&program)?, shared: Arc::new(Shared::of(&program)), program, written, forms },
        ))
    }

    /// Describes one `play` block for the rest of the program: its name, its metrics and the cost of a trial.
    fn mode(&self, mode: &program::Mode) -> Mode {
        let (program, name) = (&self.program, mode.name.text.to_lowercase());
        let column = |figure: usize| mode.figures.iter().position(|it| *it == figure).unwrap_or(0);
        let seats = program.seats.as_ref();
        let wins = seats.map_or(0..0, |seats| seats.wins());
        let metric = |&at: &usize| {
            let figure = &program.figures[at];
            let measure = match figure.counts {
                Counts::Ending => Measure::Ending,
                Counts::Global(global) if program.types.get(program.globals[global].type_id) == Type::Truth => {
                    Measure::Rate
                }
                Counts::Global(_) if wins.contains(&at) => Measure::Share,
                Counts::Global(_) => Measure::Mean,
                Counts::Ratio(of, per) => Measure::Ratio { of: column(of), per: column(per), share: false },
            };
            let goal = mode
                .goal
                .filter(|(_, goal)| *goal == at && seats.is_none())
                .map(|(aim, _)| if aim == Aim::Maximise { Goal::Maximise } else { Goal::Minimise });
            let meaning = if figure.meaning.trim().is_empty() {
                crate::text::title(&figure.name.text)
            } else {
                figure.meaning.clone()
            };
            let scale = program.scale_of_figure(at);
            Metric {
                name: figure.name.text.clone(),
                meaning: meaning.trim_end_matches('.').to_owned(),
                measure,
                scale,
                leaves_out: LeavesOut::Unmet,
                goal,
                seat: seats.and_then(|seats| seats.seat_of_figure(at)),
            }
        };
        let gap = seats.map(|seats| Metric {
            name: GAP.to_owned(),
            meaning: "The highest seat's share of the wins, less the lowest's".to_owned(),
            measure: Measure::Gap { first: column(wins.start), seats: column(seats.count) },
            ..metric(&seats.count)
        });
        Mode {
            noun: program.caption("noun").unwrap_or("game").to_owned(),
            summary: mode.summary.clone(),
            cost: self.bound(&name, &mut Sheet::reading(&Settings::new())).map_or(1, |bound| bound.cost()),
            metrics: Metrics(mode.figures.iter().map(metric).chain(gap).collect()),
            starter_agent: None,
            name,
        }
    }

    fn index_of(&self, mode: &str) -> usize {
        self.program.modes.iter().position(|it| it.name.text.to_lowercase() == mode).expect("a mode of this game")
    }

    /// Declares the mode's keys on `sheet`, and reads their values.
    fn inputs(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<(Inputs, Vec<Tactic>)> {
        let values = self.keys.declare(self.index_of(mode), sheet);
        if sheet.is_declaring() {
            return Err(Error::new("only the keys were wanted"));
        }
        let (inputs, tactics) = self.keys.read(&self.program, &values)?;
        Ok((seating::seated(&self.program, inputs, self.keys.seats(&values))?, tactics))
    }

    /// Lowers the rules to bytecode with these inputs.
    fn lowered(&self, mode: &str, (inputs, tactics): (Inputs, Vec<Tactic>), sheet: &Sheet<'_>) -> Result<BoundMode> {
        let program =
            if tactics.is_empty() { Arc::clone(&self.program) } else { Arc::new(check(self.rules.clone(), &tactics)?) };
        let shared = (Arc::clone(&self.shared), LearningOptions::on(sheet));
        BoundMode::new(program, self.index_of(mode), inputs, &tactics, shared)
    }

    fn bound(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<BoundMode> {
        self.lowered(mode, self.inputs(mode, sheet)?, sheet)
    }
}

impl Rulebook for GameFile {
    fn bind(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
        Ok(Arc::new(self.bound(mode, sheet)?))
    }

    fn bind_seated(&self, mode: &str, sheets: &mut [Sheet<'_>], seating: &[usize]) -> Result<Arc<dyn Binding>> {
        let policies = sheets.iter_mut().map(|sheet| self.inputs(mode, sheet)).collect::<Result<_>>()?;
        Ok(Arc::new(self.lowered(mode, seating::joined(policies, seating), &sheets[0])?))
    }

    fn files_with(&self, changes: &[CellChange]) -> Option<Vec<TextFile>> {
        self.with_cells(changes)
    }

    fn symbols(&self) -> Vec<Symbol> {
        symbols::of(&self.program)
    }

    /// The files were read from the root on, so the second is the one that the root extends, if it is a game file.
    fn extended(&self) -> Option<Game> {
        let rest = Bundle(self.written.bundle.0.clone().into_iter().skip(1).collect());
        rest.0.first().filter(|(name, _)| name.to_lowercase().ends_with(".game"))?;
        game(GameSource::Held(&rest)).ok()
    }

    fn written(&self) -> Option<&Written> {
        Some(&self.written)
    }
}
