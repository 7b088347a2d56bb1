//! The constant pool, and constant folding: words, parameters, tables, and lists that are only read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Lowering;
use crate::fraction;
use crate::language::data::{Datum, DiceSum};
use crate::language::program::{Field, Program};
use crate::language::roll_style::RollStyle;
use crate::language::table::{Holds, NAME, Table};
use crate::language::tree::{Conversion, Expr, ExprKind, Literal};
use crate::language::types::Type;
use crate::vm::bytecode::{Code, Inputs, Object, Register, Shape, row};

fn alphabetical(word: &str) -> (String, &str) {
    (word.to_lowercase(), word)
}

pub fn empty_code(program: &Arc<Program>, inputs: &Inputs) -> Code {
    let given = inputs.parameters.iter().chain(inputs.tables.iter().flatten().flatten()).flat_map(Datum::words);
    let words: BTreeSet<_> = program.lexicon.iter().map(String::as_str).chain(given).map(alphabetical).collect();
    let is_on_the_heap = |field: &Field| program.types.get(field.type_id).is_on_the_heap();
    let rows = inputs.tables.iter().map(Vec::len).sum();
    Code {
        program: Arc::clone(program),
        instructions: Vec::new(),
        spans: Vec::new(),
        start: 0,
        registers_used: 0,
        routines: Vec::new(),
        constants: Vec::new(),
        constant_lists: BTreeSet::new(),
        parameters: Vec::new(),
        scratch: Vec::new(),
        tabulations: Vec::new(),
        questions: Vec::new(),
        scopes: BTreeMap::new(),
        globals_set: BTreeMap::new(),
        logging_ranges: Vec::new(),
        slow_paths: BTreeSet::new(),
        preferences: indexmap::IndexSet::new(),
        constant_choices: Vec::new(),
        seats: inputs.seats.len(),
        has_none: program.routines.iter().flat_map(|routine| routine.body.all_exprs()).any(Expr::is_none),
        // The first is `none`, which has no field to read. The rows are filled in later.
        objects: vec![Object { shape: Shape::Plain, items: Vec::new() }; 1 + rows],
        rows,
        roots: Vec::new(),
        pointer_maps: program.records.iter().map(|record| record.fields.iter().map(is_on_the_heap).collect()).collect(),
        words: words.into_iter().map(|(_, word)| word.to_owned()).collect(),
        tables: Vec::new(),
        styles: [RollStyle::default()].into(),
        templates: Vec::new(),
        probes: Vec::new(),
    }
}

impl Lowering<'_> {
    /// Makes the constants for the parameters and the tables.
    pub(super) fn lay_out_inputs(&mut self) {
        let (program, inputs) = (self.program, self.inputs);
        for (place, datum) in inputs.parameters.iter().enumerate() {
            let (register, value) = (Register::MAX.wrapping_sub(place as Register), self.datum(datum));
            self.code.parameters.push((register, value));
            self.code.constant_lists.extend(matches!(datum, Datum::List(_) | Datum::Dice(_)).then_some(register));
        }
        let mut latest_row = 0;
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
                latest_row += 1;
                self.code.objects[latest_row].items = items;
                latest_row as i64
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

    /// The number of an interned word.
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

    /// The items of a row's object: see [`row`].
    fn row(&mut self, table: &Table, cells: &[Datum]) -> Vec<i64> {
        let mut items = vec![0; row::CELLS];
        items[row::NAME] =
            table.columns.iter().position(|it| it.name == NAME).map_or(0, |name| self.datum(&cells[name]));
        (items[row::LOWEST], items[row::HIGHEST]) =
            table.rolled_on.and_then(|column| cells[column].results()).unwrap_or((1, 0));
        for (column, cell) in table.columns.iter().zip(cells) {
            items.push(match (column.is_read, column.holds, cell) {
                (false, ..) => 0,
                (true, Holds::Dice, Datum::Number(plus)) => {
                    self.datum(&Datum::Dice(DiceSum { plus: *plus, ..DiceSum::default() }))
                }
                (true, ..) => self.datum(cell),
            });
        }
        items
    }

    /// The value of an expression that is the same whenever it is reached, and is no new object.
    pub(super) fn constant_value(&self, expr: &Expr) -> Option<i64> {
        match expr.conversion {
            None => self.unconverted_constant(expr),
            Some(Conversion::ToFraction) => self.unconverted_constant(expr)?.checked_mul(fraction::ONE),
            Some(Conversion::AsACell(value)) => Some(value),
        }
    }

    pub(super) fn unconverted_constant(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Literal(Literal::Number(value) | Literal::Chance(value) | Literal::Fraction(value)) => {
                Some(*value)
            }
            ExprKind::Literal(Literal::Truth(truth)) => Some((*truth).into()),
            ExprKind::Literal(Literal::Word(word)) => Some(self.word(word)),
            ExprKind::Literal(Literal::None) => Some(0),
            ExprKind::Table(table) => Some(self.code.tables[*table]),
            ExprKind::Parameter { index, .. } => (!expr.is_dice()).then(|| self.code.parameters[*index].1),
            ExprKind::Index { list, position } => self.constant_row(list, position),
            ExprKind::Negate(_) => expr.number(),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Call(_)
            | ExprKind::Builtin(_)
            | ExprKind::Field(_) => None,
            ExprKind::Not(_) | ExprKind::Logic { .. } | ExprKind::Arithmetic { .. } | ExprKind::Compare { .. } => None,
            ExprKind::In { .. } | ExprKind::Roll(_) | ExprKind::Construct { .. } | ExprKind::Range { .. } => None,
            ExprKind::List(_) | ExprKind::Comprehension(_) => None,
        }
    }

    /// The register of an expression that is constant.
    pub(super) fn constant_register(&mut self, expr: &Expr) -> Option<Register> {
        let value = self.constant_value(expr)?;
        if let (ExprKind::Parameter { index, .. }, None) = (&expr.kind, expr.conversion) {
            return Some(self.code.parameters[*index].0);
        }
        Some(self.typed_constant(value, expr.ty.is_on_the_heap() && value != 0))
    }

    /// Whether a register holds the value already, so that it takes no instruction.
    pub(super) fn is_in_a_register(&self, expr: &Expr) -> bool {
        (expr.is_a_variable() && expr.conversion.is_none()) || self.constant_value(expr).is_some()
    }

    /// The value of a list that will only be read. If its items are constant, it need not be made afresh.
    pub(super) fn read_only_list(&mut self, list: &Expr) -> Register {
        match self.constant_items(list) {
            Some(items) => self.constant_list(list.ty, items),
            None => self.value(list),
        }
    }

    pub(super) fn constant_items(&self, list: &Expr) -> Option<Vec<i64>> {
        list.as_list()?.iter().map(|item| self.constant_value(item)).collect()
    }

    pub(super) fn constant_list(&mut self, kind: Type, items: Vec<i64>) -> Register {
        let object = self.object(self.shape(kind), items);
        self.typed_constant(object, true)
    }
}
