//! Monomorphisation: each call finds, or makes, the instance of its routine for the types that it passes.
//!
//! A tactic is a routine too, which a choice calls. If it names a variable of a function further up, that variable is
//! passed down to the choice as an extra argument, as in lambda lifting. So nothing is looked up by name in play.

use std::collections::HashMap;

use super::{Inference, Inferred, Tables, Task};
use crate::language::limits::NODES;
use crate::language::program::{Local, Routine};
use crate::language::source::Span;
use crate::language::tree::{Call, Callee, Choose, Expr, Node, NodeId, Slot, Statement, TacticCall};
use crate::language::types::{Type, TypeId};

impl<'p> Inference<'p> {
    /// Makes a new instance, and puts its rules on the worklist. `passed` has the types of its arguments, and then of
    /// the `inherited` variables.
    pub(super) fn instantiate(&mut self, routine: usize, passed: &[TypeId], inherited: Vec<String>) -> usize {
        let (Routine { locals, arguments, body, nodes, .. }, instance) =
            (&self.program.routines[routine], self.instances.len());
        let mut fresh = |count: usize| (0..count).map(|_| self.types.add(Type::Unknown)).collect::<Vec<_>>();
        let locals = [&passed[..*arguments], &fresh(locals.len() - arguments), &passed[*arguments..]].concat();
        let (types, result) = (fresh(*nodes), if self.returns[routine] { fresh(1)[0] } else { TypeId::default() });
        let (conversions, callees, tactics) = (HashMap::new(), HashMap::new(), HashMap::new());
        self.instances.push(Tables { routine, inherited, locals, result, types, conversions, callees, tactics });
        self.total_nodes += nodes;
        // The worklist is a stack, so this pushes in reverse post-order: each node is typed after its children.
        self.ready.push(Task { instance, node: None });
        let mut stack: Vec<_> = body.statements.iter().map(Node::Statement).collect();
        while let Some(node) = stack.pop() {
            self.ready.push(Task { instance, node: Some(node) });
            stack.extend(node.children());
        }
        instance
    }

    /// The instance for these types, which is made if there is none yet.
    pub(super) fn instance_for(&mut self, routine: usize, passed: &[TypeId], inherited: Vec<String>) -> usize {
        let key = (routine, passed.iter().map(|&id| self.shape_of(id)).collect::<Vec<_>>(), inherited.clone());
        if let Some(&known) = self.instance_by_key.get(&key) {
            // The types have the same shapes, so this cannot fail. It merges their sets of words and their aliases.
            let Tables { locals, inherited, .. } = &self.instances[known];
            let own = locals[..passed.len() - inherited.len()].iter().chain(&locals[locals.len() - inherited.len()..]);
            own.zip(passed).for_each(|(own, passed)| drop(self.types.join(*own, *passed)));
            return known;
        }
        let instance = self.instantiate(routine, passed, inherited);
        if !key.1.iter().flatten().any(|kind| *kind == Type::Unknown) {
            self.instance_by_key.insert(key, instance);
        }
        instance
    }

    /// A type without its type variables, such as `[List, List, Number]`.
    fn shape_of(&self, id: TypeId) -> Vec<Type> {
        let erased = |kind: Type| match kind {
            Type::List(_) => Type::List(TypeId::default()),
            Type::Deck(_) => Type::Deck(TypeId::default()),
            Type::Unknown | Type::Nothing | Type::Number | Type::Truth | Type::Fraction | Type::Chance => kind,
            Type::Dice | Type::Word | Type::Record(_) | Type::Row(_) => kind,
        };
        self.types.layers(id).map(|layer| erased(self.types.get(layer))).collect()
    }

    /// A field has one type, so its default has exactly one instance.
    pub(super) fn instantiate_defaults(&mut self) {
        for record in self.program.records.iter().rev() {
            for field in record.fields.iter().rev() {
                let routine = &self.program.routines[field.default];
                let named = |local: &Local| record.fields.iter().find(|it| it.name.text == local.name.text);
                let passed: Vec<_> =
                    routine.locals[..routine.arguments].iter().filter_map(named).map(|it| it.type_id).collect();
                let instance = self.instantiate(field.default, &passed, Vec::new());
                self.instances[instance].result = field.type_id;
                self.instance_by_key.insert((field.default, Vec::new(), Vec::new()), instance);
            }
        }
    }

    /// The variable of this name that an agent sees from a node: the routine's own, or else one that it inherits.
    fn in_sight(&self, name: &str, node: NodeId) -> Option<Slot> {
        let inherited = self.instances[self.instance].inherited.iter().position(|it| it == name);
        self.routine().in_sight(name, node).or(inherited.map(|at| self.routine().locals.len() + at))
    }

    /// Waits for the types of all that is passed, and then finds the instance for them.
    fn callee(
        &mut self,
        routine: usize,
        written: &[Expr],
        captured: Vec<Slot>,
        inherited: Vec<String>,
        span: Span,
    ) -> Inferred<Callee> {
        let passed: Vec<_> =
            written.iter().map(|it| self.id(it)).chain(captured.iter().map(|&it| self.local(it))).collect();
        passed.iter().flat_map(|&id| self.types.layers(id)).try_for_each(|layer| self.wait_for(layer).map(drop))?;
        if self.total_nodes > NODES {
            return Err(span
                .error("the game is too large: its functions are called with too many mixes of values")
                .into());
        }
        Ok(Callee { instance: self.instance_for(routine, &passed, inherited), captured })
    }

    pub(super) fn call(&mut self, expr: &Expr, call: &Call) -> Inferred {
        let callee = if call.is_a_default {
            Callee { instance: self.instance_by_key[&(call.routine, Vec::new(), Vec::new())], captured: Vec::new() }
        } else {
            let names = self.named_by_tactics.iter().filter(|_| self.order.chooses[call.routine]);
            let (inherited, captured) = names.filter_map(|it| Some((it.clone(), self.in_sight(it, expr.id)?))).unzip();
            self.callee(call.routine, &call.arguments, captured, inherited, expr.span)?
        };
        let result = self.instances[callee.instance].result;
        self.tables().callees.insert(expr.id, callee);
        self.has_type_of(expr, result)
    }

    pub(super) fn construct(&mut self, expr: &Expr, record: usize, fields: &[(usize, Expr)]) -> Inferred {
        self.has_type(expr, Type::Record(record))?;
        fields.iter().try_for_each(|(field, value)| {
            let field = &self.program.records[record].fields[*field];
            self.store(value, field.type_id, &format!("for `{}`", field.name.text))
        })
    }

    /// Gives a choice each tactic for it whose variables are all in sight there.
    pub(super) fn attach_tactics(&mut self, statement: &Statement, choice: &Choose) -> Inferred {
        let (program, mut attached) = (self.program, Vec::new());
        for (number, tactic) in program.tactics.iter().enumerate().filter(|(_, it)| it.choice == choice.name.text) {
            // A rule overrules the agent, and so can see its pick.
            let from = if tactic.rule.is_some() { choice.picked } else { statement.id };
            let captured = |routine: usize| {
                let Routine { locals, arguments, .. } = &program.routines[routine];
                locals[..*arguments].iter().map(|it| self.in_sight(&it.name.text, from)).collect::<Option<Vec<_>>>()
            };
            let Some(all_captured) = tactic.routines().map(captured).collect::<Option<Vec<_>>>() else { continue };
            let mut callees = Vec::new();
            for (routine, captured) in tactic.routines().zip(all_captured) {
                let callee = self.tactic_callee(routine, captured, statement)?;
                let (result, value) =
                    (self.instances[callee.instance].result, program.routines[routine].body.only_value());
                match routine == tactic.preferred {
                    true => self.preference(value, result, self.local(choice.variable))?,
                    false => self.expect_truth_of_type(result, value)?,
                }
                callees.push(callee);
            }
            attached.extend(callees.pop().map(|preferred| TacticCall {
                tactic: number,
                when: callees.pop(),
                preferred,
            }));
        }
        self.tables().tactics.insert(statement.id, attached);
        Ok(())
    }

    /// The rule for a choice is applied again after each wait for a tactic's result, and must find the same instance.
    fn tactic_callee(&mut self, routine: usize, captured: Vec<Slot>, choice: &Statement) -> Inferred<Callee> {
        if let Some(known) = self.tactic_callees.get(&(self.instance, choice.id, routine)) {
            return Ok(known.clone());
        }
        let callee = self.callee(routine, &[], captured, Vec::new(), choice.span)?;
        self.tactic_callees.insert((self.instance, choice.id, routine), callee.clone());
        Ok(callee)
    }

    /// Types the option that a default or a tactic prefers. `id` is its type variable, and `option` that of the options.
    pub(super) fn preference(&mut self, value: &'p Expr, id: TypeId, option: TypeId) -> Inferred {
        match (self.wait_for(id)?, self.wait_for(option)?) {
            // Lowering converts it, when it looks for the nearest legal option.
            (Type::Number | Type::Truth, Type::Fraction) => Ok(()),
            (Type::Word, Type::Row(table)) => self.names_a_row(value, id, table),
            _ => self.match_kinds(value, id, option, "for this choice"),
        }
    }
}
