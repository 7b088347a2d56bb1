//! What a compiled module expects to find in its memory, and how to read its objects. It is all that the host needs to
//! know of the optimiser's decisions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexMap;

use super::ir::{Class, Slot, Type};
use super::memory::{ARENA, Map, PAGE, WORD};
use super::passes::flow_graph::Node;
use super::passes::layout_selection::ListClass;
use super::passes::type_inference::Types;
use crate::dice::OddsTable;
use crate::vm::bytecode::{Code, Member, Register};

pub struct Image {
    pub map: Map,
    pub classes: Vec<ListClass>,
    /// The address of each constant list, by its index, and the area that they take up.
    addresses: Vec<i64>,
    pub constants: Range<i64>,
    /// The columns that the code reads.
    pub columns: BTreeSet<Member>,
    /// The address of each directory of tables, by its tabulation and by the class of the pools that are drawn from it.
    pub directories: IndexMap<(u32, Option<Class>), i64>,
    /// What the code assumes of each value in a table of outcomes, by its tabulation and its place in a row.
    pub outputs: BTreeMap<(u32, usize), super::passes::range::Range>,
    /// Everything from here up belongs to a paused trial. The arena starts at the top of the map.
    pub saved: i64,
    pub globals: Vec<Type>,
    /// By record and by field.
    pub fields: Vec<Vec<Type>>,
}

impl Image {
    pub fn new(code: &Code, types: &Types, classes: Vec<ListClass>, map: &mut Map) -> Self {
        let (start, mut addresses) = (map.top, vec![0; code.objects.len()]);
        for ListClass { lists, layout, .. } in &classes {
            for &object in &lists.objects {
                addresses[object as usize] =
                    map.reserve(layout.encode(&code.objects[object as usize].items).len() as i64);
            }
        }
        let field = |of, offset| types.of(Node::Slot(Slot::Field(Member::new(of, offset))));
        let fields = code
            .pointer_maps
            .iter()
            .enumerate()
            .map(|(of, it)| (0..it.len()).map(|offset| field(of, offset)).collect());
        Self {
            map: map.clone(),
            classes,
            addresses,
            constants: start..map.top,
            columns: BTreeSet::new(),
            directories: IndexMap::new(),
            outputs: BTreeMap::new(),
            saved: 0,
            globals: (0..code.program.globals.len())
                .map(|it| types.of(Node::Slot(Slot::Global(it as Register))))
                .collect(),
            fields: fields.collect(),
        }
    }

    pub fn class(&self, class: Class) -> &ListClass {
        &self.classes[class.0 as usize]
    }

    pub fn address_of(&self, object: i64) -> i64 {
        self.addresses[object as usize]
    }

    pub fn directory(&mut self, code: &Code, tabulation: u32, class: Option<Class>) -> i64 {
        let bytes = 4 * code.tabulations[tabulation as usize].table_count() as i64;
        *self.directories.entry((tabulation, class)).or_insert_with(|| self.map.reserve(bytes))
    }

    /// Whether the code can take every row of this table of a tabulation's.
    pub fn admits(&self, tabulation: u32, odds: &OddsTable) -> bool {
        let mut assumed = self.outputs.range((tabulation, 0)..(tabulation + 1, 0));
        assumed.all(|(&(_, place), range)| (0..odds.limits.len()).all(|row| range.contains(odds.values(row)[place])))
    }

    /// A number for a type, which is 0 for a plain number.
    pub fn tag(&self, kind: Type) -> i64 {
        match kind {
            Type::Number => 0,
            Type::Record(record) => 1 + i64::from(record),
            Type::List(class) => 1 + self.fields.len() as i64 + i64::from(class.0),
        }
    }

    pub fn type_with_tag(&self, tag: i64) -> Type {
        match tag - 1 - self.fields.len() as i64 {
            _ if tag == 0 => Type::Number,
            class @ 0.. => Type::List(Class(class as u32)),
            _ => Type::Record(tag as u16 - 1),
        }
    }

    /// The size of the memory, in pages. `None` if an address would not fit 30 bits.
    pub fn pages(&self) -> Option<u64> {
        Some(self.map.top + ARENA).filter(|end| *end < 1 << 30).map(|end| (end / PAGE) as u64)
    }

    /// Passes each piece of a case's constant data to `write`, with its address.
    pub fn initialise(&self, code: &Code, mut write: impl FnMut(i64, &[u8])) {
        let words = |values: &mut dyn Iterator<Item = i64>| Vec::from_iter(values.flat_map(i64::to_le_bytes));
        let in_memory = |value: i64, is_a_list: bool| if is_a_list { self.address_of(value) } else { value };
        write(self.map.parameters, &words(&mut code.parameters.iter().map(|it| it.1)));
        self.map
            .faces
            .iter()
            .zip(&code.styles)
            .for_each(|(&at, style)| write(at, &words(&mut style.faces.iter().copied())));
        for ListClass { lists, layout, .. } in &self.classes {
            for &object in &lists.objects {
                let items =
                    code.objects[object as usize].items.iter().map(|&it| in_memory(it, lists.item != Type::Number));
                write(self.address_of(object), &layout.encode(&Vec::from_iter(items)));
            }
        }
        for &cell in &self.columns {
            for (table, &rows) in
                code.tables.iter().enumerate().filter(|(table, _)| [*table as u16, Slot::ANY_TABLE].contains(&cell.of))
            {
                let (rows, is_a_list) =
                    (&code.objects[rows as usize].items, code.holds_lists(Member { of: table as u16, ..cell }));
                let cells =
                    rows.iter().filter_map(|row| code.objects[*row as usize].items.get(usize::from(cell.offset)));
                let first = self.map.column(cell).offset + WORD * rows.first().unwrap_or(&0);
                write(first, &words(&mut cells.map(|&it| in_memory(it, is_a_list))));
            }
        }
    }
}
