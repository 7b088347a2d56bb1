//! What the editor looks things up in: the names that the checker knows, and the library's rules that a game builds on.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::Page;
use super::work::Work;
use crate::language::symbols;
use crate::model::{Bundle, Game};

impl Page {
    /// While the rules have a mistake, `symbols` is null, and the editor goes on with those that it had.
    pub fn reference(&self, work: Work) -> Value {
        let opened = self.open(&work.source, &work.now);
        let game = opened.scenario.as_ref().ok().map(|it| &*it.game);
        // The `extends` lines are read here too, as rules with a mistake cannot say what they extend.
        let own = opened.files.iter().filter_map(|(name, _)| {
            work.now.drafts.get(name).cloned().or_else(|| self.workspace.text(name).ok().flatten())
        });
        let extended = own.filter_map(|text| {
            let name = text.lines().find_map(|line| line.strip_prefix("extends ")?.split(['"', '\'']).nth(1))?;
            self.registry.in_library(name)
        });
        let library: IndexMap<_, _> = (game.and_then(|it| self.edition_of(it)).into_iter().chain(extended))
            .flat_map(|bundle| bundle.0.iter().map(|(name, text)| (format!("library:/{name}"), text)))
            .collect();
        json!({
            "library": library,
            "builtIns": Vec::from_iter(symbols::built_in()),
            "symbols": game.map(|it| it.rulebook.symbols()),
        })
    }

    /// The library's game file that has a built-in or a library game's rules. `None` for a designer's own game.
    pub(super) fn edition_of(&self, game: &Game) -> Option<&'static Bundle> {
        self.registry.in_library(&game.name).filter(|_| !game.is_user_defined())
    }
}
