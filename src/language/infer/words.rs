//! The typing of comparisons, and a flow analysis on words that finds misspelt ones.
//!
//! A word's type knows the set of words that can reach it. If the rules compare it with a word that is not in that set,
//! or pass it a word that nothing ever tests for, the word is probably misspelt.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Inference, Inferred, Stuck};
use crate::language::builtins::{Builtin, Parameter};
use crate::language::program::Instance;
use crate::language::source::Diagnostics;
use crate::language::table::{self, NAME};
use crate::language::tree::{Conversion, Expr, ExprKind, Literal, Node};
use crate::language::types::{Type, TypeId};
use crate::text;

impl<'p> Inference<'p> {
    /// Types a value that is compared with something of type `other`. A whole number is converted to match a fraction.
    pub(super) fn compare_with(&mut self, value: &'p Expr, other: TypeId, context: &str) -> Inferred {
        match self.match_kinds(value, self.id(value), other, context) {
            Err(Stuck::Error(_)) if self.types.get(other) == Type::Fraction && self.type_of(value)?.is_whole() => {
                self.store(value, other, context)
            }
            outcome => outcome,
        }
    }

    /// Checks that a value of type `id` can be compared, as it is, with something of type `other`.
    pub(super) fn match_kinds(&mut self, value: &'p Expr, id: TypeId, other: TypeId, context: &str) -> Inferred {
        // Unifying with an unknown type would merge the two sets of words, and so hide a misspelling. `none` and `[]`
        // have no words to merge.
        if !value.is_none() && !value.as_list().is_some_and(<[_]>::is_empty) {
            self.types
                .layers(id)
                .chain(self.types.layers(other))
                .try_for_each(|layer| self.wait_for(layer).map(drop))?;
        }
        self.types
            .unify_for_comparison(id, other)
            .map_err(|clash| self.mismatch(clash, id, other, value.span, context))?;
        self.note_sought_words(value, other);
        self.compared.push((id, other));
        Ok(())
    }

    /// A column of yes and no, or of fractions, can still be compared with the text of its cells: `row.unique == "yes"`.
    /// Returns whether `word` is such text, and has been given a conversion.
    pub(super) fn coerce_to_cell(&mut self, word: &Expr, other: &Expr) -> bool {
        let value = match (word.as_literal(), self.peek(other)) {
            (Some(Literal::Word(word)), Type::Truth) => table::truth(word).map(i64::from),
            (Some(Literal::Word(word)), Type::Fraction) => table::fraction(word),
            (Some(Literal::None), Type::Truth) => self.is_a_column_of_marks(other).then_some(0),
            _ => None,
        };
        self.tables().conversions.extend(value.map(|value| (word.id, Conversion::AsACell(value))));
        value.is_some()
    }

    /// Whether this is a cell of a column in which only a blank is false, such as one with an `x` in some rows.
    fn is_a_column_of_marks(&self, cell: &Expr) -> bool {
        let Some(field) = cell.as_field() else { return false };
        let Type::Row(table) = self.peek(&field.owner) else { return false };
        let table = &self.program.tables[table];
        let has_no_word_for_false =
            |column: usize| table.rows.iter().all(|row| table::truth(&row.cells[column].text) != Some(false));
        table.column(&field.name.text).is_some_and(has_no_word_for_false)
    }

    /// For `item in [a, b]`: converts the written items to the type of `item`, if they need it. Returns whether they did.
    pub(super) fn converts_written_items(&mut self, item: &Expr, list: &Expr) -> Inferred<bool> {
        let Some(written @ [first, ..]) = list.as_list().filter(|_| !item.is_none()) else { return Ok(false) };
        if self.type_of(item)? == Type::Fraction && self.type_of(first)?.is_whole() {
            return written.iter().try_for_each(|it| self.store(it, self.id(item), "here")).map(|()| true);
        }
        Ok(written.iter().all(|it| self.coerce_to_cell(it, item)))
    }

    /// Records that any words written out in `value` are looked for in something of type `among`.
    pub(super) fn note_sought_words(&mut self, value: &'p Expr, among: TypeId) {
        if let Some(word) = value.as_word() {
            self.sought_words.entry((value.span, word)).or_default().push(among);
        }
        let branches = value.call_to(&[Builtin::If]).map(|call| &call.arguments[1..]);
        value.as_list().or(branches).into_iter().flatten().for_each(|it| self.note_sought_words(it, among));
    }

    /// Types a word that a row of this table is looked up by. `id` is its type variable.
    pub(super) fn names_a_row(&mut self, word: &'p Expr, id: TypeId, table: usize) -> Inferred {
        let names = self.read_column(table, NAME, word.span)?;
        self.note_sought_words(word, names);
        self.row_names.push((id, names));
        Ok(())
    }

    /// A word that is passed or stored, and that nothing ever tests for, is probably a misspelling of one that is.
    pub(super) fn check_stray_words(&mut self, instances: &[Instance], warnings: &mut Diagnostics) {
        let program = self.program;
        let in_data: HashSet<String> = program.words_in_data().collect();
        // By the root of a word's type: the roots that it is compared with.
        let mut counterparts = BTreeMap::<TypeId, BTreeSet<TypeId>>::new();
        for &(one, other) in &self.compared {
            let [one, other] = [one, other].map(|id| self.types.layers(id).last().unwrap_or(id));
            counterparts.entry(one).or_default().insert(other);
            counterparts.entry(other).or_default().insert(one);
        }
        let is_a_call = |node: &Node<'_>| node.as_expr().and_then(Expr::as_call).is_some();
        let others = program.routines.iter().flat_map(|routine| routine.body.nodes()).filter(|it| !is_a_call(it));
        let not_only_passed: HashSet<&str> = others.flat_map(Node::operands).filter_map(Expr::as_word).collect();

        // By place: the diagnostic, if every instance has one, and whether it is certainly an error.
        let mut strays = BTreeMap::new();
        for parent in instances.iter().flat_map(|instance| instance.body.nodes()).filter(|it| keeps_its_operands(*it)) {
            for (expr, word) in
                parent.operands().filter(|it| it.span.file == 0).filter_map(|it| Some((it, it.as_word()?)))
            {
                let root = self.types.root(expr.type_id);
                let compared_with = counterparts.get(&root).filter(|_| !in_data.contains(word));
                let finding =
                    compared_with.and_then(|it| self.stray(word, root, it, &in_data)).map(|(help, is_sure)| {
                        let cause =
                            format!("nothing that this is compared with can be \"{}\"", text::shorten(word, 60));
                        (
                            expr.span.error(cause).help(help),
                            is_sure && is_a_call(&parent) && !not_only_passed.contains(word),
                        )
                    });
                let known = strays.entry(expr.span).or_insert(finding.clone());
                *known = known.take().and(finding);
            }
        }
        for (diagnostic, is_sure) in strays.into_values().flatten() {
            if is_sure { self.errors.add(diagnostic) } else { warnings.add(diagnostic) }
        }
    }

    /// If a word can equal nothing that its type is compared with, and looks misspelt, returns advice, and whether it
    /// certainly is. `root` is the word's type.
    fn stray(
        &self,
        word: &str,
        root: TypeId,
        counterparts: &BTreeSet<TypeId>,
        in_data: &HashSet<String>,
    ) -> Option<(String, bool)> {
        let own = self.types.words(root)?;
        let others: Vec<_> =
            counterparts.iter().filter(|it| **it != root).filter_map(|&it| self.types.words(it)).collect();
        if own.is_open || own.sought.contains(word) || others.iter().any(|it| it.is_open || it.known.contains(word)) {
            return None;
        }
        let tested = own.known.iter().filter(|it| in_data.contains(*it)).chain(&own.sought);
        let tested = tested.chain(others.iter().flat_map(|it| &it.known));
        let tested = Vec::from_iter(tested.take(1000).collect::<BTreeSet<_>>());
        let is_only_looked_for = own.sought.is_empty() && !counterparts.contains(&root) && !others.is_empty();
        match text::misspelling_of(word, &tested) {
            // In a short word, one wrong letter often makes another real word.
            Some(meant) => Some((format!("did you mean \"{meant}\"?"), is_only_looked_for || word.chars().count() > 4)),
            None if is_only_looked_for => Some((format!("that can be {}", quoted_list(&tested)), false)),
            None => None,
        }
    }

    /// Refuses a comparison with a word that the other side can never hold.
    pub(super) fn check_sought_words(&mut self) {
        // A parameter that lists no words, and names a row, may name any.
        for (word, names) in std::mem::take(&mut self.row_names) {
            if self.types.words(word).is_some_and(|words| words.is_open) {
                let names = self.types.words_mut(names).known.clone();
                self.types.words_mut(word).known.extend(names);
            }
        }
        for ((span, word), others) in std::mem::take(&mut self.sought_words) {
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
            // An extended file may ask about a word that was in one of its tables until this file replaced the table.
            let is_inherited = (1..self.program.files).contains(&(span.file as usize));
            if !held.is_empty()
                && !is_inherited
                && !self.errors.is_full()
                && held.iter().all(|words| !words.known.contains(word))
            {
                let known: Vec<_> = held[0].known.iter().take(1000).collect();

                let guess =
                    text::nearest(word, &known).map(|meant| format!("did you mean \"{meant}\"? ")).unwrap_or_default();
                let all = if guess.is_empty() { "it" } else { "It" };
                let error = span.error(format!("this can never be \"{}\"", text::shorten(word, 60)));
                self.errors.add(error.help(format!("{guess}{all} can be {}", quoted_list(&known))));
            }
        }
    }
}

/// Whether this node passes on, stores or returns the values directly within it.
fn keeps_its_operands(node: Node<'_>) -> bool {
    match node {
        Node::Statement(statement) => statement.as_assignment().is_some() || statement.returned().is_some(),
        Node::Expr(expr) => {
            let stores = expr.as_builtin().is_some_and(|call| call.argument_for(Parameter::NewItem).is_some());
            stores || matches!(expr.kind, ExprKind::Call(_) | ExprKind::Construct { .. })
        }
    }
}

fn quoted_list(words: &[&String]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
    text::shorten(&text::or_list(&quoted), 200)
}
