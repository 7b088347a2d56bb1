//! Gives every value its [`Type`], and divides the lists into classes, by Steensgaard's points-to analysis: two lists
//! are in one class if they can reach the same variable, field or item. It runs after inlining, so a small function
//! that is used on several kinds of list does not join their classes.

use super::flow_graph::{FlowGraph, Node};
use crate::codegen::ir::{Class, FunctionId, ListOp, Module, Op, Site, Slot, Type, Value};
use crate::vm::bytecode::{Address, Code, Member, Shape};

/// What is known of the lists of one class.
#[derive(Clone)]
pub struct Lists {
    pub item: Type,
    /// Whether they are decks of numbers, which are kept sorted.
    pub is_sorted: bool,
    pub may_be_none: bool,
    /// The constant lists among them.
    pub objects: Vec<i64>,
    /// The instructions that make them, and those that put items in them.
    pub origins: Vec<Address>,
    pub sites: Vec<Address>,
    /// Whether items are ever inserted or removed.
    pub are_edited: bool,
    /// Whether some are made where the profile cannot see.
    pub is_unprofiled: bool,
}

pub struct Types {
    pub graph: FlowGraph,
    /// By node.
    types: Vec<Type>,
    pub classes: Vec<Lists>,
}

impl Types {
    pub fn of(&self, node: Node) -> Type {
        self.graph.nodes.get_index_of(&node).map_or(Type::Number, |index| self.types[index])
    }

    pub fn of_value(&self, function: FunctionId, value: Value) -> Type {
        self.of(Node::Value(function, value))
    }

    pub fn class_of(&self, function: FunctionId, list: Value) -> Option<Class> {
        if let Type::List(class) = self.of_value(function, list) { Some(class) } else { None }
    }
}

/// A set in the union-find. All but `parent` are up to date only at a root.
#[derive(Clone, Copy)]
struct Set {
    parent: usize,
    /// For lists, the set of their items.
    items: Option<usize>,
    record: Option<u16>,
    has_zero: bool,
}

struct Inference<'a> {
    code: &'a Code,
    module: &'a Module,
    graph: FlowGraph,
    /// One for each node, and then one for the items of each list that has needed it.
    sets: Vec<Set>,
}

pub fn infer(module: &Module, graph: &FlowGraph, code: &Code) -> Types {
    let mut graph = graph.clone();
    let objects = Vec::from_iter((code.rows + 1..code.objects.len()).map(|it| graph.add(Node::Object(it as i64))));
    let mut inference = Inference { code, module, graph, sets: Vec::new() };
    (0..inference.graph.nodes.len()).for_each(|_| _ = inference.new_set());
    objects.into_iter().for_each(|object| _ = inference.items(object));
    inference.graph.flows.clone().into_iter().for_each(|(from, to)| inference.flow(from, to));
    (0..inference.graph.nodes.len()).for_each(|node| inference.constrain(node));
    inference.finish()
}

impl Inference<'_> {
    fn new_set(&mut self) -> usize {
        self.sets.push(Set { parent: self.sets.len(), items: None, record: None, has_zero: false });
        self.sets.len() - 1
    }

    /// The union-find's *find*, with path halving.
    fn root(&mut self, mut set: usize) -> usize {
        while self.sets[set].parent != set {
            self.sets[set].parent = self.sets[self.sets[set].parent].parent;
            set = self.sets[set].parent;
        }
        set
    }

    fn unify(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        let (root, child) = (one.min(other), one.max(other));
        if root != child {
            let (ours, theirs) = (self.sets[root], self.sets[child]);
            let (items, record) = (ours.items.or(theirs.items), ours.record.or(theirs.record));
            self.sets[root] = Set { parent: root, items, record, has_zero: ours.has_zero || theirs.has_zero };
            self.sets[child].parent = root;
            ours.items.zip(theirs.items).into_iter().for_each(|(ours, theirs)| self.unify(ours, theirs));
        }
    }

    /// The set of a list's items. Asking for it makes it known that this is a list.
    fn items(&mut self, list: usize) -> usize {
        let root = self.root(list);
        let items = self.sets[root].items.unwrap_or_else(|| self.new_set());
        *self.sets[root].items.insert(items)
    }

    /// A constant joins no set, as the same 0 may be a number here and `none` there.
    fn flow(&mut self, from: usize, to: usize) {
        match self.graph.nodes.get_index(from) {
            Some(&Node::Value(id, value)) if let Some(constant) = self.module.functions[&id].constant(value) => {
                let root = self.root(to);
                self.sets[root].has_zero |= constant == 0;
            }
            Some(_) | None => self.unify(from, to),
        }
    }

    fn flow_from_an_object(&mut self, object: i64, to: usize) {
        let root = self.root(to);
        match self.graph.nodes.get_index_of(&Node::Object(object)) {
            Some(object) => self.unify(object, to),
            None => self.sets[root].has_zero = true,
        }
    }

    fn constrain(&mut self, node: usize) {
        match self.graph.nodes[node] {
            Node::Value(id, value) => self.constrain_a_value(node, id, value),
            Node::Object(object) if self.code.objects[object as usize].shape == Shape::Pointers => {
                let items = self.items(node);
                self.code.objects[object as usize].items.iter().for_each(|&item| self.flow_from_an_object(item, items));
            }
            Node::Slot(Slot::Cell(cell)) if cell.of != Slot::ANY_TABLE && self.code.holds_lists(cell) => {
                cells(self.code, cell).for_each(|list| self.flow_from_an_object(list, node));
            }
            Node::Object(_) | Node::Slot(_) | Node::Result(_) => {}
        }
    }

    fn constrain_a_value(&mut self, node: usize, id: FunctionId, value: Value) {
        use ListOp::*;
        let function = &self.module.functions[&id];
        let (op, operands) =
            (function[value].op, Vec::from_iter(function[value].operands.iter().map(|it| self.graph.index(id, *it))));
        let operation = if let Op::List(operation, _) = op {
            operation
        } else if let Op::Object(object) = op {
            return self.flow_from_an_object(object, node);
        } else if let Op::Allocate(_, record) = op {
            let root = self.root(node);
            return self.sets[root].record = record;
        } else if op == Op::Select {
            return operands[1..].iter().for_each(|&operand| self.flow(operand, node));
        } else {
            return;
        };
        if operation == Copy {
            return self.unify(operands[0], node);
        } else if matches!(operation, FindTable(_)) {
            return;
        }
        let items = self.items(operands.first().copied().unwrap_or(node));
        match operation {
            Item => self.unify(items, node),
            Add | IndexOf => self.flow(operands[1], items),
            SetItem | Insert => self.flow(operands[2], items),
            Same => self.unify(operands[0], operands[1]),
            Extend => {
                let others = self.items(operands[1]);
                self.unify(items, others);
            }
            New(_) | IsConstant | Length | Count(_) | Copy | RemoveAt | Truncate | Sort | Reverse | FindTable(_)
            | RowSize | SetFaces => {}
        }
    }

    fn finish(mut self) -> Types {
        let roots = Vec::from_iter((0..self.sets.len()).map(|set| self.root(set)));
        let lists = Vec::from_iter((0..roots.len()).filter(|&set| roots[set] == set && self.sets[set].items.is_some()));
        let type_of = |set: usize| match lists.binary_search(&roots[set]) {
            Ok(class) => Type::List(Class(class as u32)),
            Err(_) => self.sets[roots[set]].record.map_or(Type::Number, Type::Record),
        };
        let class = |&set: &usize| Lists {
            item: self.sets[set].items.map_or(Type::Number, type_of),
            is_sorted: false,
            may_be_none: self.sets[set].has_zero,
            objects: Vec::new(),
            origins: Vec::new(),
            sites: Vec::new(),
            are_edited: false,
            is_unprofiled: false,
        };
        let (classes, types) = (lists.iter().map(class).collect(), (0..self.graph.nodes.len()).map(type_of).collect());
        let mut types = Types { graph: self.graph, types, classes };
        for object in self.code.rows as i64 + 1..self.code.objects.len() as i64 {
            let Type::List(class) = types.of(Node::Object(object)) else { unreachable!("every constant is a list") };
            types.classes[class.0 as usize].objects.push(object);
        }
        for (&id, function) in &self.module.functions {
            for (value, instruction) in function.instructions() {
                let Op::List(operation, site) = instruction.op else { continue };
                let list = instruction.operands.first().copied().unwrap_or(value);
                types
                    .class_of(id, list)
                    .into_iter()
                    .for_each(|class| types.classes[class.0 as usize].note(operation, site));
            }
        }
        types
    }
}

impl Lists {
    fn note(&mut self, operation: ListOp, site: Site) {
        use ListOp::*;
        self.is_sorted |= operation == New(Shape::Sorted);
        self.are_edited |= matches!(operation, Insert | RemoveAt | Truncate);
        self.origins.extend(site.filter(|_| matches!(operation, New(_))));
        self.is_unprofiled |= matches!(operation, New(_)) && site.is_none();
        self.sites.extend(site.filter(|_| matches!(operation, SetItem | Add | Insert | Extend | FindTable(_))));
    }
}

/// The values in one column of a table, or of all the tables that have it.
pub fn cells(code: &Code, cell: Member) -> impl Iterator<Item = i64> {
    let tables = code.tables.iter().zip(0..).filter(move |(_, table)| [*table, Slot::ANY_TABLE].contains(&cell.of));
    let rows = tables.flat_map(|(rows, _)| &code.objects[*rows as usize].items);
    rows.filter_map(move |row| code.objects[*row as usize].items.get(usize::from(cell.offset)).copied())
}
