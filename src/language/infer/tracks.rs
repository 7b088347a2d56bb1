//! The typing rule of `track`. All the lines of one name share a table, so each must agree with the first.

use super::{Inference, Inferred};
use crate::language::ast::Chart;
use crate::language::builtins::Builtin;
use crate::language::program::{self, TrackKey};
use crate::language::tree::{Expr, ExprKind, Track};
use crate::language::types::{Type, TypeId};

const CONTEXT: &str = "to go with the other `track` of this name";

impl<'p> Inference<'p> {
    pub(super) fn track(
        &mut self,
        line @ Track { name, title, value, adds_up, keys, against, chart, .. }: &'p Track,
    ) -> Inferred {
        let is_a_category = self.check_track(line)?;
        let key = |it: &Expr| {
            let cap = it.call_to(&[Builtin::Min]).and_then(|call| call.arguments.get(1..2)?[0].number());
            TrackKey { type_id: self.id(it), label: self.label(it).unwrap_or_else(|| self.quote(it)), cap }
        };
        let new = program::Track {
            name: name.clone(),
            title: title.clone(),
            value: self.id(value),
            label: self.label(value),
            adds_up: *adds_up,
            is_always_one: true,
            keys: keys.iter().map(key).collect(),
            against: against.as_ref().map(|it| self.label(it).unwrap_or_else(|| self.quote(it))),
            chart: chart.map(|(chart, _)| chart),
            words: Vec::new(),
        };
        let first = self.tracks.entry(name.text.clone()).or_insert(new);
        let differences = [
            (first.keys.is_empty() != keys.is_empty(), "both with `by` and without"),
            (first.keys.len() != keys.len(), "both by one key and by two"),
            (first.adds_up != *adds_up, "both with `=` and with `+=`"),
            (first.against.is_some() != against.is_some(), "both with `against` and without"),
        ];
        if let Some((_, how)) = differences.into_iter().find(|(differs, _)| *differs) {
            let error = name.span.error(format!("`{}` is tracked {how}", name.text));
            return Err(error.help("give the two different names").into());
        }
        first.is_always_one &= value.number() == Some(1);
        first.chart = first.chart.or(chart.map(|(chart, _)| chart));
        if first.title.is_empty() {
            first.title.clone_from(title);
        }
        first
            .words
            .extend(keys.iter().chain([value]).flat_map(Expr::walk).filter_map(Expr::as_word).map(str::to_owned));
        let (first_value, first_keys) = (first.value, Vec::from_iter(first.keys.iter().map(|key| key.type_id)));

        // If one line's value is a fraction, the others' whole numbers must be converted to the same scale.
        let kinds = [self.id(value), first_value].map(|id| self.types.get(id));
        if kinds.contains(&Type::Fraction) {
            self.compare_with(value, first_value, CONTEXT)?;
        } else if is_a_category || keys.is_empty() || !kinds[1].is_whole() {
            self.agree(value, first_value)?;
        }
        keys.iter().zip(first_keys).try_for_each(|(key, first)| self.agree(key, first))
    }

    fn agree(&mut self, expr: &Expr, first: TypeId) -> Inferred {
        let unified = self.types.unify_for_comparison(self.id(expr), first);
        unified.map_err(|clash| self.mismatch(clash, self.id(expr), first, expr.span, CONTEXT))
    }

    /// Checks one line on its own. Returns whether its value is a word or a row, which is counted and not averaged.
    fn check_track(&mut self, Track { value, adds_up, keys, against, chart, .. }: &Track) -> Inferred<bool> {
        let needs_a_number =
            *adds_up || keys.len() > 1 || against.is_some() || matches!(chart, Some((Chart::Histogram, _)));
        let is_a_category = matches!(self.type_of(value)?, Type::Word | Type::Row(_)) && !needs_a_number;
        if keys.is_empty() && !needs_a_number {
            self.check_label(value, true)?;
        } else if !is_a_category && (self.type_of(value)? != Type::Fraction || against.is_some()) {
            self.expect_whole(value)?;
        }
        against.iter().try_for_each(|it| self.expect_whole(it))?;
        for (place, key) in keys.iter().enumerate() {
            // A fraction that is worked out in play could give every trial a row of its own.
            let is_a_cell = matches!(key.as_field().map(|it| self.type_of(&it.owner)).transpose()?, Some(Type::Row(_)));
            self.check_label(key, is_a_cell && place == 0)?;
        }

        let Some((chart, span)) = chart else { return Ok(is_a_category) };
        let has_two_axes = keys.len() + usize::from(is_a_category) == 2;
        let is_along_numbers = keys.first().map(|key| self.type_of(key)).transpose()? == Some(Type::Number);
        let is_a_number = matches!(self.type_of(value)?, Type::Number | Type::Fraction);
        let (fits, needs) = match chart {
            Chart::Table | Chart::Bars => (true, ""),
            Chart::Histogram => (is_a_number && keys.len() < 2, "a number, with one key at most"),
            Chart::Curve => (is_along_numbers, "a number as its first key"),
            Chart::Band => (is_along_numbers && is_a_number && !has_two_axes, "a number, by one key that is a number"),
            Chart::Layers => (is_along_numbers && is_a_category, "a word or a row, by a key that is a number"),
            Chart::Stacks | Chart::HeatMap => (has_two_axes, "two keys, or a word or a row by one key"),
        };
        if fits { Ok(is_a_category) } else { Err(span.error(format!("this chart needs {needs}")).into()) }
    }

    fn check_label(&mut self, label: &Expr, may_be_a_fraction: bool) -> Inferred {
        match self.type_of(label)? {
            Type::Fraction if !may_be_a_fraction => self.expect_whole(label),
            Type::Number | Type::Fraction | Type::Truth | Type::Word | Type::Row(_) | Type::Unknown => Ok(()),
            Type::Nothing | Type::Chance | Type::Dice | Type::List(_) | Type::Deck(_) | Type::Record(_) => {
                let what = self.describe(self.id(label));
                let cause = format!("`track` groups by numbers, words, rows, or true and false, but this is {what}");
                Err(label.span.error(cause).into())
            }
        }
    }

    /// What a chart's axis calls an expression: `red` for `roll.red`, and `gap` for `min(gap, 6)`.
    fn label(&self, expr: &Expr) -> Option<String> {
        if let Some(field) = expr.as_field() {
            let is_only_its_name = field.name.text == "name";
            if is_only_its_name { self.label(&field.owner) } else { Some(field.name.text.clone()) }
        } else if let Some(call) = expr.as_call() {
            Some(self.program.routines[call.routine].name.text.clone())
        } else if let Some(call) = expr.call_to(&[Builtin::Min, Builtin::Max]).filter(|it| it.arguments.len() == 2) {
            self.label(call.first())
        } else if let Some((list, _)) = expr.as_index() {
            self.label(list)
        } else {
            (expr.is_a_variable() || matches!(expr.kind, ExprKind::Parameter { .. } | ExprKind::Table(_)))
                .then(|| self.quote(expr))
        }
    }
}
