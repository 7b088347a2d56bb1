//! The checks on types that can be made only when inference is complete.

use std::collections::HashSet;

use super::Inference;
use crate::language::builtins::Parameter;
use crate::language::call_graph::HOW_TO_LINK_RECORDS;
use crate::language::limits::NESTING;
use crate::language::program::{Instance, Record};
use crate::language::table;
use crate::language::tree::Expr;
use crate::language::types::{Type, TypeId};

impl Inference<'_> {
    pub(super) fn validate(&mut self, instances: &[Instance]) {
        let exprs = || instances.iter().flat_map(|instance| instance.body.all_exprs());
        let may_be_none = exprs().filter(|it| it.is_none()).map(|none| self.types.root(none.type_id)).collect();
        for expr in exprs() {
            self.check_tests(expr, &may_be_none);
            self.check_none(expr);
        }
        self.check_records();
    }

    /// A function such as `count` asks whether each item holds, which is pointless for a kind of item that always does.
    fn check_tests(&mut self, expr: &Expr, may_be_none: &HashSet<TypeId>) {
        let Some(call) = expr.as_builtin() else { return };
        let Some((list, item)) = call.argument_for(Parameter::Tests).and_then(|it| Some((it, it.ty.item()?))) else {
            return;
        };
        let words = self.types.words(item).cloned().unwrap_or_default();
        let sounds_false = words.known.iter().find(|word| table::truth(word) == Some(false) || table::is_nothing(word));
        let (cause, help) = match (self.types.get(item), sounds_false) {
            (Type::Word, Some(word)) => {
                (format!("words, so even \"{word}\" holds"), "compare each, as in `it == \"yes\"`")
            }
            (Type::Word, None) if !words.has_blanks && !may_be_none.contains(&self.types.root(item)) => {
                ("words, and every word holds".to_owned(), "compare each, as in `it == \"rare\"`")
            }
            (Type::List(_) | Type::Deck(_), _) => {
                ("lists, and even an empty list holds".to_owned(), "test each, as in `len(it) > 0`")
            }
            _ => return,
        };
        let error = list.span.error(format!("`{}` asks which items hold, but these are {cause}", call.function));
        self.errors.add(error.help(format!("{help}; for how many there are, write `len([…])`")));
    }

    /// Only a record, a row or a word can be `none`.
    fn check_none(&mut self, expr: &Expr) {
        let is_optional = matches!(expr.ty, Type::Record(_) | Type::Row(_) | Type::Word | Type::Unknown);
        if expr.is_none() && expr.conversion.is_none() && !is_optional {
            let needed = self.describe(expr.type_id);
            let error =
                expr.span.error(format!("`none` stands for no record, row or word, but {needed} is needed here"));
            self.errors.add(error.help("use 0 for no number, and `[]` for an empty list"));
        }
    }

    /// Refuses recursive record types. Each round marks the records whose fields hold only marked ones, so any that
    /// is still unmarked at the end holds itself, or nests too deep.
    fn check_records(&mut self) {
        let records = &self.program.records;
        let record_in = |id| {
            self.types
                .layers(id)
                .find_map(|it| if let Type::Record(record) = self.types.get(it) { Some(record) } else { None })
        };
        let mut is_finite = vec![false; records.len()];
        for _ in 0..NESTING {
            let holds_only_finite =
                |record: &Record| record.fields.iter().filter_map(|it| record_in(it.type_id)).all(|it| is_finite[it]);
            is_finite = records.iter().map(holds_only_finite).collect();
        }
        let mut fields = records.iter().flat_map(|record| &record.fields);
        if let Some(field) = fields.rfind(|field| record_in(field.type_id).is_some_and(|record| !is_finite[record])) {
            let name = &field.name.text;
            let cause = format!(
                "through `{name}`, a record could hold its own kind, or nest deeper than the limit of {NESTING}"
            );
            self.errors.add(field.name.span.error(cause).help(HOW_TO_LINK_RECORDS));
        }
    }
}
