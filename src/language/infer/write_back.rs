//! The last step of inference: copies each routine's tree for each of its instances, and writes what was inferred onto
//! the nodes.

use super::{Inference, Tables};
use crate::language::limits::NODES;
use crate::language::program::{Effects, Instance};
use crate::language::table::Holds;
use crate::language::tree::{Block, Expr, ExprKind, Field, NodeMut, Statement, StatementKind};
use crate::language::types::Type;

impl Inference<'_> {
    /// After an error, some nodes are left as they were resolved, and only the checks on tables may read the trees.
    pub(super) fn write_back(&self) -> Vec<Instance> {
        let is_too_large = self.total_nodes > NODES && !self.errors.is_empty();
        let instance = |tables: &Tables| {
            let routine = &self.program.routines[tables.routine];
            let mut body = if is_too_large { Block::default() } else { routine.body.clone() };
            body.visit_mut(|node| match node {
                NodeMut::Statement(statement) => self.annotate_statement(tables, statement),
                NodeMut::Expr(expr) => self.annotate_expr(tables, expr),
            });
            let mut is_hidden: Vec<bool> = routine.locals.iter().map(|local| local.is_hidden).collect();
            is_hidden.resize(tables.locals.len(), false);
            let (locals, effects) = (tables.locals.clone(), Effects::default());
            Instance {
                routine: tables.routine,
                locals,
                is_hidden,
                privacy: Default::default(),
                result: tables.result,
                body,
                effects,
            }
        };
        self.instances.iter().map(instance).collect()
    }

    fn annotate_statement(&self, tables: &Tables, statement: &mut Statement) {
        if let StatementKind::Choose(choice) = &mut statement.kind {
            choice.tactics = tables.tactics.get(&statement.id).cloned().unwrap_or_default();
        } else if let StatementKind::Track(track) = &mut statement.kind {
            track.index = self.tracks.get_index_of(&track.name.text).unwrap_or_default();
        }
    }

    fn annotate_expr(&self, tables: &Tables, expr: &mut Expr) {
        expr.type_id = tables.types[expr.id];
        expr.ty = self.types.get(expr.type_id);
        expr.conversion = tables.conversions.get(&expr.id).copied();
        if let ExprKind::Call(call) = &mut expr.kind {
            call.callee = tables.callees.get(&expr.id).cloned().unwrap_or_default();
        } else if let ExprKind::Field(field) = &mut expr.kind {
            self.annotate_field(self.types.get(tables.types[field.owner.id]), field);
        }
    }

    fn annotate_field(&self, owner: Type, field: &mut Field) {
        if let Type::Record(record) = owner {
            let mut declared = self.program.records[record].fields.iter();
            field.index = declared.position(|it| it.name.text == field.name.text).unwrap_or_default();
        } else if let Type::Row(table) = owner
            && let Some(column) = self.program.tables[table].column(&field.name.text)
        {
            (field.index, field.holds_dice) = (column, self.program.tables[table].columns[column].holds == Holds::Dice);
        }
    }
}
