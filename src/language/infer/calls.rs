//! Calls: each makes, or finds, the instance of its routine for the kinds that it passes.

use std::collections::BTreeMap;

use super::{Inference, Ruled, Task};
use crate::language::limits::NODES;
use crate::language::program::{Call, Effects, Instance, Routine};
use crate::language::source::Span;
use crate::language::tree::{Node, Op, Variable};
use crate::language::types::{Type, TypeId};

impl<'p> Inference<'p> {
    /// `passed` are the arguments, and then the inherited variables.
    pub(super) fn instantiate(&mut self, routine: usize, passed: &[TypeId], inherited: Vec<String>) -> usize {
        let (Routine { locals, arguments, body, nodes, .. }, instance) =
            (&self.program.routines[routine], self.instances.len());
        let mut unknown = |count: usize| (0..count).map(|_| self.types.add(Type::Unknown)).collect::<Vec<_>>();
        let mut is_hidden: Vec<bool> = locals.iter().map(|local| local.is_hidden).collect();
        is_hidden.resize(locals.len() + inherited.len(), false);
        let locals = [&passed[..*arguments], &unknown(locals.len() - arguments), &passed[*arguments..]].concat();
        let (types, result) = (unknown(*nodes), if self.returns[routine] { unknown(1)[0] } else { TypeId::default() });
        self.instances.push(Instance {
            routine,
            inherited,
            locals,
            is_hidden,
            nodes: types,
            conversions: BTreeMap::new(),
            result,
            calls: BTreeMap::new(),
            effects: Effects::default(),
        });
        self.nodes += nodes;
        // The last is taken first, so each node comes after its parts, and those in their order.
        let mut waiting = vec![body];
        while let Some(node) = waiting.pop() {
            self.ready.push(Task { instance, node });
            waiting.extend(&node.parts);
        }
        instance
    }

    pub(super) fn instance_for(&mut self, routine: usize, passed: &[TypeId], inherited: Vec<String>) -> usize {
        let shape = |&id: &TypeId| {
            let outline = |layer| match self.types.get(layer) {
                Type::List(_) => Type::List(TypeId::default()),
                Type::Deck(_) => Type::Deck(TypeId::default()),
                plain => plain,
            };
            self.types.layers(id).map(outline).collect::<Vec<_>>()
        };
        let key = (routine, passed.iter().map(shape).collect::<Vec<_>>(), inherited.clone());
        if let Some(&known) = self.known_instances.get(&key) {
            let Instance { locals, inherited, .. } = &self.instances[known];
            let own = locals[..passed.len() - inherited.len()].iter().chain(&locals[locals.len() - inherited.len()..]);
            own.zip(passed).for_each(|(own, passed)| drop(self.types.join(*own, *passed)));
            return known;
        }
        let instance = self.instantiate(routine, passed, inherited);
        if !key.1.iter().flatten().any(|kind| *kind == Type::Unknown) {
            self.known_instances.insert(key, instance);
        }
        instance
    }

    /// A field has one type, so each default has one instance.
    pub(super) fn instantiate_defaults(&mut self) {
        for record in self.program.records.iter().rev() {
            for field in record.fields.iter().rev() {
                let routine = &self.program.routines[field.default];
                let named = |local: &crate::language::program::Local| {
                    record.fields.iter().find(|it| it.name.text == local.name.text)
                };
                let passed: Vec<_> =
                    routine.locals[..routine.arguments].iter().filter_map(named).map(|it| it.type_id).collect();
                let instance = self.instantiate(field.default, &passed, Vec::new());
                self.instances[instance].result = field.type_id;
                self.known_instances.insert((field.default, Vec::new(), Vec::new()), instance);
            }
        }
    }

    /// The local of this name that an agent sees from a node: the routine's own, or else a caller's.
    fn in_sight(&self, name: &str, node: usize) -> Option<usize> {
        let instance = &self.instances[self.instance];
        let routine = &self.program.routines[instance.routine];
        routine
            .in_sight(name, node)
            .or_else(|| Some(routine.locals.len() + instance.inherited.iter().position(|it| it == name)?))
    }

    fn enter(
        &mut self,
        node: &Node,
        routine: usize,
        written: &[Node],
        locals: Vec<usize>,
        inherited: Vec<String>,
    ) -> Ruled<usize> {
        if let Some(made) = self.instances[self.instance].calls.get(&(node.id, routine)) {
            return Ok(made.instance);
        }
        let passed: Vec<_> =
            written.iter().map(|it| self.id(it)).chain(locals.iter().map(|&slot| self.local(slot))).collect();
        passed.iter().flat_map(|&id| self.types.layers(id)).try_for_each(|layer| self.wait_for(layer).map(drop))?;
        if self.nodes > NODES {
            return Err(node
                .span
                .error("the game is too large: its functions are called with too many mixes of values")
                .into());
        }
        let instance = self.instance_for(routine, &passed, inherited);
        self.instances[self.instance].calls.insert((node.id, routine), Call { instance, locals });
        Ok(instance)
    }

    pub(super) fn call(&mut self, node: &Node, routine: usize) -> Ruled {
        let sought = self.sought.iter().filter(|_| self.order.chooses[routine]);
        let (inherited, locals) = sought.filter_map(|name| Some((name.clone(), self.in_sight(name, node.id)?))).unzip();
        let instance = self.enter(node, routine, &node.parts, locals, inherited)?;
        self.gives_as(node, self.instances[instance].result)
    }

    pub(super) fn make(&mut self, node: &Node, record: usize) -> Ruled {
        self.gives(node, Type::Record(record))?;
        for part in &node.parts {
            let (Op::Given(field) | Op::Default(field)) = part.op else { continue };
            let field = &self.program.records[record].fields[field];
            if let [value] = &part.parts[..] {
                self.stores(value, field.type_id, &format!("for `{}`", field.name.text))?;
            } else {
                let instance = self.known_instances[&(field.default, Vec::new(), Vec::new())];
                self.instances[self.instance]
                    .calls
                    .insert((part.id, field.default), Call { instance, locals: Vec::new() });
            }
        }
        Ok(())
    }

    /// Brings in each tactic for this choice whose names are all in sight.
    pub(super) fn consult_tactics(&mut self, node: &'p Node, choice: &Variable) -> Ruled {
        let (program, after) = (self.program, node.all().last().map_or(node.id, |last| last.id));
        for tactic in program.tactics.iter().filter(|tactic| tactic.choice == choice.name.text) {
            // A rule overrules the agent, and sees its pick.
            let from = if tactic.rule.is_some() { after } else { node.id };
            let passed = |routine: usize| {
                let Routine { locals, arguments, .. } = &program.routines[routine];
                Some((
                    routine,
                    locals[..*arguments]
                        .iter()
                        .map(|it| self.in_sight(&it.name.text, from))
                        .collect::<Option<Vec<_>>>()?,
                ))
            };
            let Some(routines) =
                tactic.when.into_iter().chain([tactic.preferred]).map(passed).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            for (routine, locals) in routines {
                let instance = self.enter(node, routine, &[], locals, Vec::new())?;
                let (result, value) = (self.instances[instance].result, &program.routines[routine].body.parts[0]);
                match routine == tactic.preferred {
                    true => self.preferred(value, result, self.local(choice.slot))?,
                    false => self.test_of(result, value.span)?,
                }
            }
        }
        Ok(())
    }

    /// A default or a tactic, which may name a row by its word.
    pub(super) fn preferred(&mut self, value: &'p Node, id: TypeId, option: TypeId) -> Ruled {
        match (self.wait_for(id)?, self.wait_for(option)?) {
            // The wish is granted by the nearest option, which takes it as a fraction.
            (Type::Number | Type::Truth, Type::Fraction) => Ok(()),
            (Type::Word, Type::Row(table)) => self.names_a_row(value, table),
            _ => self.match_kinds(value, id, option, "for this choice"),
        }
    }

    pub(super) fn test_of(&self, id: TypeId, span: Span) -> Ruled {
        let text = self.program.sources.quote(span);
        let help = match self.wait_for(id)? {
            Type::Number | Type::Truth | Type::Unknown => return Ok(()),
            Type::List(_) | Type::Deck(_) => format!("to ask whether it has anything in it, write `len({text}) > 0`"),
            Type::Chance => format!("to try a chance, write `chance({text})`"),
            Type::Fraction => format!("compare it, as in `{text} > 0`; or, if it is a chance, write `chance({text})`"),
            Type::Word => "compare it, as in `mood == \"calm\" or mood == \"wary\"`".to_owned(),
            Type::Dice => format!("roll them and compare, as in `roll({text}) >= 7`"),
            _ => format!("to ask whether there is one, write `{text} != none`"),
        };
        Err(span.error(format!("this is {}, but a test must be true or false", self.describe(id))).help(help).into())
    }
}
