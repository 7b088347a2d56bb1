//! What the players cannot see: a taint analysis that starts from each `hidden let`.
//!
//! A secret stays hidden when it is passed to a function or looped over, and so does anything that is worked out from
//! it on the way. Only an open `let` or an assignment reveals a value. That is the [`forward`] pass.
//!
//! A list or a deck that is drawn from into something hidden lies face down, and shows only its size. Otherwise a player
//! could tell the hidden card from those that are left. The [`backward`] pass finds those lists.

mod backward;
mod forward;

use std::collections::HashSet;

pub use backward::{Places, holds_its_operand, sources_of_secrets};

use super::builtins::{Effect, Parameter};
use super::program::{Instance, Program};
use super::tree::{Expr, ExprKind, Node, StatementKind};
use super::types::{Type, TypeId};
use crate::text;

/// Sets each instance's hidden locals, and the program's face-down lists, reveals and secret choices.
pub fn propagate(program: &mut Program) {
    let locals = program.routines.iter().flat_map(|routine| &routine.locals);
    let mut are_hidden = locals.map(|it| it.is_hidden).chain(program.globals.iter().map(|it| it.is_hidden));
    if program.face_down.is_empty() && !are_hidden.any(|is_hidden| is_hidden) {
        return;
    }
    let as_typed = program.instances.clone();
    // A loop over a face-down list hides its variable, which may in turn lay further lists face down. So the two passes
    // alternate until they reach a fixed point.
    loop {
        (program.instances, program.reveals) = forward::specialise(program, &as_typed);
        let (known, sources) = (program.face_down.len(), sources_of_secrets(program, Places::Hidden));
        program.face_down.extend(sources.lists);
        program.secret_choices = sources.choices;
        if program.face_down.len() == known {
            return;
        }
    }
}

impl Program {
    pub fn is_face_down(&self, id: TypeId) -> bool {
        !self.face_down.is_empty() && self.face_down.contains(&self.types.alias_class(id))
    }

    /// Whether a value of this type is a face-down list, or may hold one.
    pub fn shows_less_than_all_of(&self, id: TypeId) -> bool {
        let (mut worklist, mut records) = (vec![id], HashSet::new());
        while let Some(id) = worklist.pop().filter(|_| !self.face_down.is_empty()) {
            if self.is_face_down(id) {
                return true;
            }
            worklist.extend(self.types.get(id).item());
            if let Type::Record(record) = self.types.get(id)
                && records.insert(record)
            {
                worklist.extend(self.records[record].fields.iter().map(|it| it.type_id));
            }
        }
        false
    }

    /// Whether this node itself reads more of a face-down list than its size. Drawing from one reads nothing.
    pub fn looks_into_a_face_down_list(&self, node: Node<'_>) -> bool {
        if self.face_down.is_empty() {
            return false;
        }
        let reads_one = || node.operands().any(|operand| self.is_face_down(operand.type_id));
        // Lists are equal by their contents, all the way down.
        let compares_one =
            || node.operands().flat_map(|it| self.types.layers(it.type_id)).any(|it| self.is_face_down(it));
        match node {
            Node::Statement(statement) => match &statement.kind {
                StatementKind::Match { .. } => compares_one(),
                StatementKind::For { .. } => reads_one(),
                StatementKind::Pass | StatementKind::Break | StatementKind::Continue | StatementKind::End { .. } => {
                    false
                }
                StatementKind::Expr(_) | StatementKind::Let { .. } | StatementKind::Assign { .. } => false,
                StatementKind::If { .. } | StatementKind::While(_) | StatementKind::Return(_) => false,
                StatementKind::Require { .. }
                | StatementKind::Say { .. }
                | StatementKind::Scene
                | StatementKind::Track(_)
                | StatementKind::Choose(_) => false,
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Builtin(call) if call.has(Effect::IgnoresItems) => false,
                ExprKind::Builtin(call) if call.argument_for(Parameter::Sought).is_some() => compares_one(),
                ExprKind::Compare { .. } | ExprKind::In { .. } => compares_one(),
                ExprKind::Builtin(_)
                | ExprKind::Index { .. }
                | ExprKind::Arithmetic { .. }
                | ExprKind::Comprehension(_) => reads_one(),
                ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Parameter { .. } => false,
                ExprKind::Table(_) | ExprKind::Call(_) | ExprKind::Construct { .. } | ExprKind::Field(_) => false,
                ExprKind::Negate(_) | ExprKind::Not(_) | ExprKind::Logic { .. } => false,
                ExprKind::Range { .. } | ExprKind::List(_) | ExprKind::Roll(_) => false,
            },
        }
    }

    /// A sentence on each of the first lines of the designer's own file that reveal a secret, and one on how many more do.
    pub fn reveals_in_words(&self) -> impl Iterator<Item = String> {
        const MOST: usize = 12;
        let own = self.reveals.iter().filter(|span| span.file == 0);
        let more = own.clone().count().saturating_sub(MOST);
        let listed = own.take(MOST).map(|&span| {
            let (line, text) = (self.sources.place(span).line(), self.sources.quote(span));
            format!("Line {line} reveals a secret, by changing what the players can see: `{text}`.")
        });
        listed.chain((more > 0).then(|| format!("A secret is also revealed in {}.", text::count(more, "later place"))))
    }

    /// Whether an expression is the name of a hidden variable.
    pub fn names_a_secret(&self, instance: &Instance, expr: &Expr) -> bool {
        expr.as_local().is_some_and(|slot| instance.is_hidden[slot])
            || expr.as_global().is_some_and(|global| self.globals[global].is_hidden)
    }
}

/// The place and the value, if this node assigns to a place or adds an item to a list.
pub fn as_store(node: Node<'_>) -> Option<(&Expr, &Expr)> {
    match node {
        Node::Statement(statement) => statement.as_assignment().map(|(target, _, value)| (target, value)),
        Node::Expr(expr) => {
            let call = expr.as_builtin()?;
            call.argument_for(Parameter::NewItem).map(|item| (call.first(), item))
        }
    }
}
