//! What never changes in play: words, parameters, tables, and lists that are only looked at.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Lowering;
use crate::fraction;
use crate::language::data::{Datum, DiceSum};
use crate::language::program::{Conversion, Program};
use crate::language::roll_style::RollStyle;
use crate::language::table::{Holds, NAME, Table};
use crate::language::tree::{Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Code, Inputs, Object, Register, Shape, row};

fn alphabetical(word: &str) -> (String, &str) {
    (word.to_lowercase(), word)
}

pub fn empty_code(program: &Arc<Program>, inputs: &Inputs) -> Code {
    let given = inputs.parameters.iter().chain(inputs.tables.iter().flatten().flatten()).flat_map(Datum::words);
    let words: BTreeSet<_> = program.lexicon.iter().map(String::as_str).chain(given).map(alphabetical).collect();
    let is_stored = |field: &crate::language::program::Field| program.types.get(field.type_id).is_stored();
    Code {
        program: Arc::clone(program),
        instructions: Vec::new(),
        spans: Vec::new(),
        start: 0,
        registers_used: 0,
        routines: Vec::new(),
        constants: Vec::new(),
        parameters: Vec::new(),
        scratch: Vec::new(),
        tabulations: Vec::new(),
        questions: Vec::new(),
        scopes: BTreeMap::new(),
        globals_set: BTreeMap::new(),
        logging_ranges: Vec::new(),
        preferences: indexmap::IndexSet::new(),
        constant_choices: Vec::new(),
        has_none: program.routines.iter().flat_map(|routine| routine.body.all()).any(|node| node.op == Op::None),
        // The first is `none`, which has no field to read.
        objects: vec![Object { shape: Shape::Plain, items: Vec::new() }],
        roots: Vec::new(),
        pointer_maps: program.records.iter().map(|record| record.fields.iter().map(is_stored).collect()).collect(),
        words: words.into_iter().map(|(_, word)| word.to_owned()).collect(),
        tables: Vec::new(),
        styles: [RollStyle::default()].into(),
        templates: Vec::new(),
        probes: Vec::new(),
    }
}

impl Lowering<'_> {
    pub(super) fn lay_out_inputs(&mut self) {
        let (program, inputs) = (self.program, self.inputs);
        for (place, datum) in inputs.parameters.iter().enumerate() {
            let value = self.datum(datum);
            self.code.parameters.push((Register::MAX.wrapping_sub(place as Register), value));
        }
        for (table, rows) in program.tables.iter().zip(&inputs.tables) {
            // Shares that cannot be worked out are refused when the inputs are read.
            let shares = table.shares.iter().map(|&share| table.shares_of(share, rows).unwrap_or_default());
            let (shares, mut first_alike) = (shares.collect::<Vec<_>>(), HashMap::new());
            let row = |(at, cells): (usize, &Vec<Datum>)| {
                let read =
                    cells.iter().zip(&table.columns).filter(|(_, column)| column.is_read).map(|(cell, _)| cell.clone());
                let mut items = self.row(table, cells);
                items[row::NUMBER] = at as i64 + 1;
                items[row::FIRST_ALIKE] = *first_alike.entry(Vec::from_iter(read)).or_insert(at as i64 + 1);
                items.extend(shares.iter().map(|share| share.get(at).copied().unwrap_or(0)));
                self.object(Shape::Plain, items)
            };
            let rows = rows.iter().enumerate().map(row).collect();
            let list = self.object(Shape::Plain, rows);
            self.code.tables.push(list);
        }
    }

    fn object(&mut self, shape: Shape, items: Vec<i64>) -> i64 {
        self.code.objects.push(Object { shape, items });
        self.code.objects.len() as i64 - 1
    }

    pub(super) fn word(&self, word: &str) -> i64 {
        self.code
            .words
            .binary_search_by(|known| alphabetical(known).cmp(&alphabetical(word)))
            .map_or(0, |at| at as i64 + 1)
    }

    pub(super) fn style(&mut self, style: &RollStyle) -> u16 {
        self.code.styles.insert_full(style.clone()).0 as u16
    }

    fn datum(&mut self, datum: &Datum) -> i64 {
        match datum {
            Datum::Number(value) | Datum::Fraction(value) | Datum::Chance(value) => *value,
            Datum::Truth(truth) => (*truth).into(),
            Datum::Word(word) => self.word(word),
            Datum::Blank => 0,
            Datum::Dice(DiceSum { terms, plus }) => {
                let mut items: Vec<_> = terms
                    .iter()
                    .flat_map(|it| [it.count, it.sides, it.kept, self.style(&it.style).into(), it.times])
                    .collect();
                items.extend([0, 0, 0, 0, *plus].into_iter().filter(|_| *plus != 0 || terms.is_empty()));
                self.object(Shape::Plain, items)
            }
            Datum::List(items) => {
                let shape = if matches!(items.first(), Some(Datum::Dice(_))) { Shape::Pointers } else { Shape::Plain };
                let items = items.iter().map(|item| self.datum(item)).collect();
                self.object(shape, items)
            }
        }
    }

    /// Its name, its results and its cells.
    fn row(&mut self, table: &Table, cells: &[Datum]) -> Vec<i64> {
        let mut items = vec![0; row::CELLS];
        items[row::NAME] =
            table.columns.iter().position(|it| it.name == NAME).map_or(0, |name| self.datum(&cells[name]));
        (items[row::LOWEST], items[row::HIGHEST]) =
            table.rolled_on.and_then(|column| cells[column].results()).unwrap_or((1, 0));
        for (column, cell) in table.columns.iter().zip(cells) {
            items.push(match cell {
                _ if !column.is_read => 0,
                Datum::Number(plus) if column.holds == Holds::Dice => {
                    self.datum(&Datum::Dice(DiceSum { plus: *plus, ..DiceSum::default() }))
                }
                _ => self.datum(cell),
            });
        }
        items
    }

    pub(super) fn conversion(&self, node: &Node) -> Option<Conversion> {
        self.instance.conversions.get(&node.id).copied()
    }

    /// The value of a node that is the same whenever it is reached, and is no new object.
    pub(super) fn known(&self, node: &Node) -> Option<i64> {
        match self.conversion(node) {
            None => self.known_as_written(node),
            Some(Conversion::ToFraction) => self.known_as_written(node)?.checked_mul(fraction::ONE),
            Some(Conversion::AsACell(value)) => Some(value),
        }
    }

    pub(super) fn known_as_written(&self, node: &Node) -> Option<i64> {
        match &node.op {
            Op::Chance(value) | Op::Fraction(value) => Some(*value),
            Op::Truth(truth) => Some((*truth).into()),
            Op::Word(word) => Some(self.word(word)),
            Op::None | Op::Absent | Op::Column(_) => Some(0),
            Op::Table(table) => Some(self.code.tables[*table]),
            Op::Parameter(at) if !self.program.is_dice(self.instance, node) => Some(self.code.parameters[*at].1),
            Op::Item => self.known_row(node),
            _ => node.number(),
        }
    }

    /// The register of a node that is known.
    pub(super) fn settled(&mut self, node: &Node) -> Option<Register> {
        let value = self.known(node)?;
        Some(match node.op {
            Op::Parameter(at) if self.conversion(node).is_none() => self.code.parameters[at].0,
            _ => self.constant(value),
        })
    }

    /// Whether a register holds it already.
    pub(super) fn is_at_hand(&self, node: &Node) -> bool {
        (matches!(node.op, Op::Local(_) | Op::Global(_)) && self.conversion(node).is_none())
            || self.known(node).is_some()
    }

    /// A list that will only be looked at, and so need not be made afresh.
    pub(super) fn looked_at(&mut self, list: &Node) -> Register {
        match self.known_items(list) {
            Some(items) => self.fixed_list(self.kind(list), items),
            None => self.value(list),
        }
    }

    pub(super) fn known_items(&self, list: &Node) -> Option<Vec<i64>> {
        (list.op == Op::List).then(|| list.parts.iter().map(|item| self.known(item)).collect())?
    }

    pub(super) fn fixed_list(&mut self, kind: Type, items: Vec<i64>) -> Register {
        let object = self.object(self.shape(kind), items);
        self.constant(object)
    }
}
