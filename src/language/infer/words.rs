//! A word that a value can never hold is a slip of the pen.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Halt, Inference, Ruled};
use crate::language::program::Conversion;
use crate::language::source::Diagnostics;
use crate::language::table::{self, NAME};
use crate::language::tree::{Builtin, Node, Op};
use crate::language::types::{Type, TypeId};
use crate::text;

impl<'p> Inference<'p> {
    /// `value` is to be compared with something of type `other`.
    pub(super) fn compare_with(&mut self, value: &'p Node, other: TypeId, place: &str) -> Ruled {
        match self.match_kinds(value, self.id(value), other, place) {
            Err(Halt::Wrong(_)) if self.types.get(other) == Type::Fraction && self.kind(value)?.is_whole() => {
                self.stores(value, other, place)
            }
            ruled => ruled,
        }
    }

    /// The same with no conversion, for a value of type `id`.
    pub(super) fn match_kinds(&mut self, value: &'p Node, id: TypeId, other: TypeId, place: &str) -> Ruled {
        // Joining to what is unknown would lend it this one's words.
        if value.op != Op::None && !(value.op == Op::List && value.parts.is_empty()) {
            self.types
                .layers(id)
                .chain(self.types.layers(other))
                .try_for_each(|layer| self.wait_for(layer).map(drop))?;
        }
        self.types.liken(id, other).map_err(|clash| self.clash(clash, id, other, value.span, place))?;
        self.hope_for(value, other);
        self.compared.push((id, other));
        Ok(())
    }

    /// A column of yes and no, or of fractions, can still be compared with what its cells say: `row.unique == "yes"`.
    /// Returns whether `word` is now read in that way.
    pub(super) fn reads_as_a_cell(&mut self, word: &Node, other: &Node) -> bool {
        let value = match (&word.op, self.types.get(self.id(other))) {
            (Op::Word(word), Type::Truth) => table::truth(word).map(i64::from),
            (Op::Word(word), Type::Fraction) => table::fraction(word),
            (Op::None, Type::Truth) => self.is_a_column_of_marks(other).then_some(0),
            _ => None,
        };
        self.instances[self.instance].conversions.extend(value.map(|value| (word.id, Conversion::AsACell(value))));
        value.is_some()
    }

    /// Whether this is a cell of a column in which only a blank is false.
    fn is_a_column_of_marks(&self, cell: &Node) -> bool {
        let (Op::Field(name), [row]) = (&cell.op, &cell.parts[..]) else { return false };
        let Type::Row(table) = self.types.get(self.id(row)) else { return false };
        let table = &self.program.tables[table];
        table
            .column(&name.text)
            .is_some_and(|at| table.rows.iter().all(|row| table::truth(&row.cells[at].text) != Some(false)))
    }

    /// Settles `item in [a, b]` where the written items must be read as `item` is. Returns whether they had to be.
    pub(super) fn is_sought_among_written_items(&mut self, item: &Node, list: &Node) -> Ruled<bool> {
        if list.op != Op::List || list.parts.is_empty() || item.op == Op::None {
            return Ok(false);
        }
        if self.kind(item)? == Type::Fraction && self.kind(&list.parts[0])?.is_whole() {
            return list.parts.iter().try_for_each(|part| self.stores(part, self.id(item), "here")).map(|()| true);
        }
        Ok(list.parts.iter().all(|part| self.reads_as_a_cell(part, item)))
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

    /// `count`, `any` and `all` ask whether each item holds, and some kinds of item always do.
    pub(super) fn check_counted_items(&mut self) {
        let (program, types) = (self.program, &self.types);
        let nodes =
            || self.instances.iter().flat_map(|it| program.routines[it.routine].body.all().map(move |node| (it, node)));
        let with_none: HashSet<_> =
            nodes().filter(|(_, it)| it.op == Op::None).map(|(it, node)| types.root(it.nodes[node.id])).collect();
        for (instance, node) in nodes() {
            let Op::Builtin(counts @ (Builtin::Count | Builtin::Any | Builtin::All)) = node.op else { continue };
            let Some(item) = types.get(instance.nodes[node.parts[0].id]).item() else { continue };
            let words = types.words(item).cloned().unwrap_or_default();
            let sounds_false =
                words.known.iter().find(|word| table::truth(word) == Some(false) || table::is_nothing(word));
            let (cause, help) = match (types.get(item), sounds_false) {
                (Type::Word, Some(word)) => {
                    (format!("words, so even \"{word}\" holds"), "compare each, as in `it == \"yes\"`")
                }
                (Type::Word, None) if !words.has_blanks && !with_none.contains(&types.root(item)) => {
                    ("words, and every word holds".to_owned(), "compare each, as in `it == \"rare\"`")
                }
                (Type::List(_) | Type::Deck(_), _) => {
                    ("lists, and even an empty list holds".to_owned(), "test each, as in `len(it) > 0`")
                }
                _ => continue,
            };
            let complaint =
                node.parts[0].span.error(format!("`{counts}` asks which items hold, but these are {cause}"));
            self.complaints.add(complaint.help(format!("{help}; for how many there are, write `len([…])`")));
        }
    }

    /// A word that is passed or stored, and that nothing ever tests for, is probably a slip for one that is.
    pub(super) fn check_stray_words(&mut self, doubts: &mut Diagnostics) {
        let program = self.program;
        let data: HashSet<String> = program.words_in_data().collect();
        // By the class of a word's type: the classes that it is compared with.
        let mut rivals = BTreeMap::<TypeId, BTreeSet<TypeId>>::new();
        for &(one, other) in &self.compared {
            let [one, other] = [one, other].map(|id| self.types.layers(id).last().unwrap_or(id));
            rivals.entry(one).or_default().insert(other);
            rivals.entry(other).or_default().insert(one);
        }
        let written = program.routines.iter().flat_map(|routine| routine.body.all());
        let mut elsewhere = HashSet::new();
        for parent in written.filter(|parent| !matches!(parent.op, Op::Routine(_))) {
            elsewhere.extend(
                parent.parts.iter().filter_map(|it| if let Op::Word(word) = &it.op { Some(word) } else { None }),
            );
        }
        // By place: the complaint, if every instance has one, and whether it is surely a mistake.
        let mut strays = BTreeMap::new();
        for instance in &self.instances {
            for parent in program.routines[instance.routine].body.all() {
                let is_passed = matches!(parent.op, Op::Routine(_));
                if !is_passed
                    && !matches!(parent.op, Op::Assign(_) | Op::Given(_) | Op::Return | Op::Builtin(Builtin::Add))
                {
                    continue;
                }
                for node in parent.parts.iter().filter(|it| it.span.file == 0) {
                    let Op::Word(word) = &node.op else { continue };
                    let class = self.types.root(instance.nodes[node.id]);
                    let stray =
                        (!data.contains(word)).then(|| self.stray(word, class, rivals.get(&class)?, &data)).flatten();
                    let verdict = stray.map(|(help, is_sure)| {
                        let complaint = node.span.error(format!(
                            "nothing that this is compared with can be \"{}\"",
                            text::shorten(word, 60)
                        ));
                        (complaint.help(help), is_sure && is_passed && !elsewhere.contains(word))
                    });
                    let known = strays.entry(node.span).or_insert(verdict.clone());
                    *known = known.take().and(verdict);
                }
            }
        }
        for (complaint, is_sure) in strays.into_values().flatten() {
            if is_sure { self.complaints.add(complaint) } else { doubts.add(complaint) }
        }
    }

    /// If this word of a class can equal nothing that the class is compared with, and looks like a slip: advice, and
    /// whether it is surely one.
    fn stray(
        &self,
        word: &str,
        class: TypeId,
        rivals: &BTreeSet<TypeId>,
        data: &HashSet<String>,
    ) -> Option<(String, bool)> {
        let own = self.types.words(class)?;
        let others: Vec<_> = rivals.iter().filter(|it| **it != class).filter_map(|&it| self.types.words(it)).collect();
        if own.is_open || own.sought.contains(word) || others.iter().any(|it| it.is_open || it.known.contains(word)) {
            return None;
        }
        let tested = own
            .known
            .iter()
            .filter(|it| data.contains(*it))
            .chain(&own.sought)
            .chain(others.iter().flat_map(|it| &it.known));
        let tested = Vec::from_iter(tested.take(1000).collect::<BTreeSet<_>>());
        let near = text::misspelling_of(word, &tested);
        let is_only_looked_for = own.sought.is_empty() && !rivals.contains(&class) && !others.is_empty();
        match near {
            // In a short word, one letter often makes another real word.
            Some(meant) => Some((format!("did you mean \"{meant}\"?"), is_only_looked_for || word.chars().count() > 4)),
            None if is_only_looked_for => {
                let quoted: Vec<_> = tested.iter().map(|word| format!("\"{word}\"")).collect();
                Some((format!("that can be {}", text::shorten(&text::or_list(&quoted), 200)), false))
            }
            None => None,
        }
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
                if self.types.get(holder) == Type::Word {
                    self.types.words_mut(holder).sought.insert(word.to_owned());
                }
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
                let complaint = span.error(format!("this can never be \"{}\"", text::shorten(word, 60)));
                self.complaints.add(
                    complaint.help(format!("{guess}{all} can be {}", text::shorten(&text::or_list(&quoted), 200))),
                );
            }
        }
    }
}
