//! A word that a value can never hold is a slip of the pen.

use super::{Inference, Ruled};
use crate::language::table::NAME;
use crate::language::tree::{Builtin, Node, Op};
use crate::language::types::TypeId;
use crate::text;

impl<'p> Inference<'p> {
    /// `value`, of type `id`, is to be compared with something of type `other`.
    pub(super) fn compare_with(&mut self, value: &'p Node, id: TypeId, other: TypeId, place: &str) -> Ruled {
        // Joining to what is unknown would lend it this one's words.
        if value.op != Op::None && !(value.op == Op::List && value.parts.is_empty()) {
            self.types
                .layers(id)
                .chain(self.types.layers(other))
                .try_for_each(|layer| self.wait_for(layer).map(drop))?;
        }
        self.types.liken(id, other).map_err(|clash| self.clash(clash, id, other, value.span, place))?;
        self.hope_for(value, other);
        Ok(())
    }

    /// Notes the words that are written out as this value, or its items.
    pub(super) fn hope_for(&mut self, value: &'p Node, among: TypeId) {
        match (&value.op, &value.parts[..]) {
            (Op::Word(word), _) => self.hopes.entry((value.span, word)).or_default().push(among),
            (Op::List, parts) | (Op::Builtin(Builtin::If), [_, parts @ ..]) => {
                parts.iter().for_each(|part| self.hope_for(part, among))
            }
            _ => {}
        }
    }

    pub(super) fn names_a_row(&mut self, word: &'p Node, table: usize) -> Ruled {
        let names = self.read_column(table, NAME, word.span)?;
        self.hope_for(word, names);
        self.row_names.push((self.id(word), names));
        Ok(())
    }

    pub(super) fn check_words(&mut self) {
        // A parameter that lists no words, and names a row, may name any.
        for (word, names) in std::mem::take(&mut self.row_names) {
            if self.types.words(word).is_some_and(|words| words.is_open) {
                let names = self.types.words_mut(names).known.clone();
                self.types.words_mut(word).known.extend(names);
            }
        }
        for ((span, word), others) in std::mem::take(&mut self.hopes) {
            let holders: Vec<_> = others.into_iter().filter_map(|id| self.types.layers(id).last()).collect();
            for &holder in &holders {
                // A parameter that lists no words takes those that the rules ask about.
                if self.types.words(holder).is_some_and(|words| words.is_open) {
                    self.types.words_mut(holder).known.insert(word.to_owned());
                }
            }
            let held: Vec<_> = holders.iter().filter_map(|&holder| self.types.words(holder)).collect();
            // Rules that are extended may ask about a word that a table of theirs had, before it was changed.
            let is_theirs = (1..self.program.files).contains(&(span.file as usize));
            if !held.is_empty()
                && !is_theirs
                && !self.complaints.is_full()
                && held.iter().all(|words| !words.known.contains(word))
            {
                let known: Vec<_> = held[0].known.iter().take(1000).collect();
                let quoted: Vec<_> = known.iter().map(|word| format!("\"{word}\"")).collect();
                let guess =
                    text::nearest(word, &known).map(|meant| format!("did you mean \"{meant}\"? ")).unwrap_or_default();
                let all = if guess.is_empty() { "it" } else { "It" };
                let complaint = span.says(format!("this can never be \"{}\"", text::shorten(word, 60)));
                self.complaints.add(
                    complaint.help(format!("{guess}{all} can be {}", text::shorten(&text::or_list(&quoted), 200))),
                );
            }
        }
    }
}
