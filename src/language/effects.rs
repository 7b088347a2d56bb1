//! Effect inference: what each instance may do beside giving a value, such as roll, choose or change the game.
//!
//! It is a bottom-up analysis of the call graph, with a simple escape analysis so that a function may freely change a
//! list that it made itself. It also refuses effects where none are allowed: in `say`, `track`, `where` and `default`, in
//! tactics, and in requirements.

use super::builtins::{Builtin, Returns};
use super::program::{Effects, Instance, MadeBy, Program, Role, SETUP};
use super::source::{Diagnostics, Span};
use super::tree::{Choose, Expr, ExprKind, Node, Statement, StatementKind};

/// Sets the effects of every instance.
pub fn infer(program: &mut Program, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    for at in program.callees_first.clone() {
        let instance = &program.instances[at];
        let fresh = vec![Fresh::No; instance.locals.len()];
        program.instances[at].effects = Analysis { program, instance, fresh, errors, warnings }.summarise();
    }
}

impl Effects {
    /// Whether the code only gives a value, and reads no secret for it.
    pub fn are_none(&self) -> bool {
        let places = [self.rolls, self.chooses, self.changes, self.reads_hidden, self.reads_face_down];
        places.iter().all(Option::is_none) && self.changed_arguments.is_empty()
    }
    fn add(&mut self, more: Self) {
        self.rolls = self.rolls.or(more.rolls);
        self.chooses = self.chooses.or(more.chooses);
        self.ends = self.ends.or(more.ends);
        self.changes = self.changes.or(more.changes);
        self.reads_hidden = self.reads_hidden.or(more.reads_hidden);
        self.reads_face_down = self.reads_face_down.or(more.reads_face_down);
        self.mutates_a_list |= more.mutates_a_list;
        self.last_global = self.last_global.max(more.last_global);
        self.changed_arguments.extend(more.changed_arguments);
    }

    /// A callee's effects as its caller sees them, but for those on its arguments.
    fn at_call(&self, span: Span) -> Self {
        let here = |effect: Option<Span>| effect.map(|_| span);
        Self {
            rolls: here(self.rolls),
            chooses: here(self.chooses),
            ends: here(self.ends),
            changes: here(self.changes),
            reads_hidden: here(self.reads_hidden),
            reads_face_down: here(self.reads_face_down),
            changed_arguments: Vec::new(),
            ..*self
        }
    }
}

/// How much of a value was allocated by the routine that is being analysed, so that no other code can see it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fresh {
    No,
    /// The list or record itself, but not all that it holds.
    Shallow,
    Deep,
}

/// Who evaluates an expression that may have no effects.
#[derive(Clone, Copy, PartialEq)]
enum Reader {
    TheRules,
    /// A default or a tactic, which may not read secrets either.
    APlayer,
}

struct Analysis<'a> {
    program: &'a Program,
    instance: &'a Instance,
    /// By variable.
    fresh: Vec<Fresh>,
    errors: &'a mut Diagnostics,
    warnings: &'a mut Diagnostics,
}

impl Analysis<'_> {
    fn summarise(mut self) -> Effects {
        let (body, routine) = (&self.instance.body, &self.program.routines[self.instance.routine]);
        self.find_fresh_variables();
        let mut all = Effects::default();
        for statement in &body.statements {
            let effects = self.statement(statement);
            if routine.role == Role::Requirements {
                self.check_requirement(statement, &effects);
            }
            all.add(effects);
        }
        // What a routine reads of its own hidden variables does not concern its callers.
        all.reads_hidden = all.reads_hidden.filter(|_| self.reads_a_hidden_global());
        if routine.role == Role::Tactic {
            self.require_purity(body.only_value().span, &all, "a tactic", Reader::APlayer);
        }
        // So far the list has every changed variable. The callers need to know only of the arguments.
        all.changed_arguments.sort_unstable();
        all.changed_arguments.dedup();
        let is_shared = |&slot: &usize| slot >= routine.arguments && self.fresh[slot] == Fresh::No;
        all.changes = all.changes.or(all.changed_arguments.iter().any(is_shared).then_some(routine.name.span));
        all.changed_arguments.retain(|&slot| slot < routine.arguments);
        all
    }

    fn reads_a_hidden_global(&self) -> bool {
        let (program, instance) = (self.program, self.instance);
        instance.body.all_exprs().filter_map(Expr::as_global).any(|global| program.globals[global].is_hidden)
            || instance.callees().any(|callee| program.instances[callee].effects.reads_hidden.is_some())
    }

    fn find_fresh_variables(&mut self) {
        for statement in self.instance.body.all_statements() {
            if let StatementKind::Let { variable, value } = &statement.kind {
                self.fresh[*variable] = self.freshness(value);
            } else if let Some((target, None, value)) = statement.as_assignment()
                && let Some(slot) = target.as_local()
            {
                self.fresh[slot] = self.fresh[slot].min(self.freshness(value));
            } else if let StatementKind::For { variable, source, .. } = &statement.kind
                && source.as_local().is_some_and(|slot| self.fresh[slot] == Fresh::Deep)
            {
                self.fresh[*variable] = Fresh::Deep;
            }
        }
    }

    fn freshness(&self, value: &Expr) -> Fresh {
        let holding = |parts: &[&Expr]| {
            if parts.iter().all(|part| self.freshness(part) == Fresh::Deep) { Fresh::Deep } else { Fresh::Shallow }
        };
        match &value.kind {
            ExprKind::Call(call) if call.is_a_default => Fresh::Shallow,
            _ if !value.ty.is_on_the_heap() => Fresh::Deep,
            ExprKind::Range { .. } => Fresh::Deep,
            ExprKind::Local(slot) => self.fresh[*slot],
            ExprKind::Comprehension(each) => holding(&[&each.value]),
            ExprKind::List(_) | ExprKind::Construct { .. } | ExprKind::Arithmetic { .. } => holding(&value.operands()),
            ExprKind::Builtin(call) => match call.signature.returns {
                Returns::DeepCopy | Returns::ListOfNumbers => Fresh::Deep,
                Returns::ListOfItems | Returns::DeckOfItems => holding(&value.operands()),
                Returns::ListOfKeyedItems | Returns::ListOfInnerItems => Fresh::Shallow,
                Returns::Nothing | Returns::Number | Returns::Truth | Returns::Dice | Returns::Item => Fresh::No,
                Returns::ItemAmount | Returns::CommonKind | Returns::EitherBranch | Returns::KeyedItem => Fresh::No,
            },
            ExprKind::Literal(_) | ExprKind::Global(_) | ExprKind::Parameter { .. } | ExprKind::Table(_) => Fresh::No,
            ExprKind::Call(_) | ExprKind::Field(_) | ExprKind::Index { .. } | ExprKind::Roll(_) => Fresh::No,
            ExprKind::Negate(_) | ExprKind::Not(_) | ExprKind::Logic { .. } => Fresh::No,
            ExprKind::Compare { .. } | ExprKind::In { .. } => Fresh::No,
        }
    }

    /// The effects of changing the list, deck or record that `owner` gives.
    fn mutation_of(&self, owner: &Expr, span: Span) -> Effects {
        match owner.root().as_local() {
            Some(slot) if owner.as_local().is_some() || self.fresh[slot] == Fresh::Deep => {
                Effects { changed_arguments: vec![slot], ..Effects::default() }
            }
            None if self.freshness(owner) > Fresh::No => Effects::default(),
            Some(_) | None => Effects { changes: Some(span), ..Effects::default() },
        }
    }

    fn statement(&mut self, statement: &Statement) -> Effects {
        let (span, mut all) = (statement.span, Effects::default());
        for child in Node::Statement(statement).children() {
            all.add(match child {
                Node::Statement(inner) => self.statement(inner),
                Node::Expr(operand) => {
                    let effects = self.expr(operand);
                    self.check_operand(statement, operand, &effects);
                    effects
                }
            });
        }
        self.add_calls_and_lists(Node::Statement(statement), &mut all);
        let target = statement.as_assignment().map(|(target, ..)| target);
        if statement.as_choice().is_some() {
            all.chooses = Some(span);
            all.last_global = all.last_global.max(self.program.seats.as_ref().map(|seats| seats.list));
        } else if matches!(statement.kind, StatementKind::Scene) {
            all.rolls = Some(span);
        } else if matches!(statement.kind, StatementKind::End { .. }) {
            (all.ends, all.changes) = (Some(span), Some(span));
        } else if target.and_then(Expr::as_global).is_some() {
            all.changes = Some(span);
        } else if let Some(field) = target.and_then(Expr::as_field) {
            all.add(self.mutation_of(&field.owner, span));
        }
        all
    }

    fn expr(&mut self, expr: &Expr) -> Effects {
        if let Some(call) = expr.call_to(&[Builtin::Dice]) {
            return self.unrolled_dice(call.first());
        }
        let mut all = Effects::default();
        expr.operands().into_iter().for_each(|operand| all.add(self.expr(operand)));
        self.add_calls_and_lists(Node::Expr(expr), &mut all);
        all.add(Effects {
            rolls: expr.rolls().then_some(expr.span),
            reads_hidden: self.program.names_a_secret(self.instance, expr).then_some(expr.span),
            last_global: expr.as_global(),
            ..Effects::default()
        });
        all
    }

    /// Adds the effects of what this node itself calls, and of what it does to lists.
    fn add_calls_and_lists(&self, node: Node<'_>, all: &mut Effects) {
        let arguments = node.as_expr().and_then(Expr::as_call).map_or(&[][..], |call| &call.arguments);
        for callee in node.callees() {
            let effects = &self.program.instances[callee.instance].effects;
            all.add(effects.at_call(node.span()));
            for argument in effects.changed_arguments.iter().filter_map(|&slot| arguments.get(slot)) {
                all.add(self.mutation_of(argument, node.span()));
            }
        }
        if let Some(list) = node.mutated_list() {
            all.mutates_a_list |= self.freshness(list) == Fresh::No;
            all.add(self.mutation_of(list, node.span()));
        }
        if self.program.looks_into_a_face_down_list(node) {
            all.reads_face_down = all.reads_face_down.or(Some(node.span()));
        }
    }

    /// The argument of `dice(…)` does not roll its dice, but does evaluate their counts, sides and factors.
    fn unrolled_dice(&mut self, dice: &Expr) -> Effects {
        let mut all = Effects::default();
        for term in dice.terms() {
            let is_a_roll = term.value.is_dice() && term.value.ty.is_whole();
            let evaluated = if is_a_roll { term.value.operands().into_vec() } else { vec![term.value] };
            for operand in evaluated.into_iter().chain(term.factors) {
                let effects = self.expr(operand);
                if effects.rolls.is_some() && !is_a_roll && operand.ty.is_whole() {
                    let help = "`dice` keeps a sum of dice and numbers; write a function for any other roll";
                    self.errors.add(operand.span.error("this cannot be kept unrolled").help(help));
                }
                all.add(effects);
            }
        }
        all
    }

    /// Checks that an expression directly within a statement has only the effects that are allowed there.
    fn check_operand(&mut self, statement: &Statement, operand: &Expr, effects: &Effects) {
        let is = |clause: &Option<Expr>| clause.as_ref().is_some_and(|it| it.id == operand.id);
        if statement.is_logging() {
            let what = if matches!(statement.kind, StatementKind::Say { .. }) { "`say`" } else { "`track`" };
            self.require_purity(operand.span, effects, what, Reader::TheRules);
        } else if let StatementKind::Let { variable, .. } = statement.kind
            && self.program.routines[self.instance.routine].locals[variable].made_by == MadeBy::DefaultOfTake
        {
            self.require_purity(operand.span, effects, "`default`", Reader::APlayer);
        } else if let Some(choice) = statement.as_choice() {
            if is(&choice.by) {
                self.require_purity(operand.span, effects, "`by`", Reader::TheRules);
            } else if is(&choice.options) {
                self.warn_of_secrets(choice, "`from`", operand, effects);
            } else if is(&choice.legal) {
                self.require_purity(operand.span, effects, "`where`", Reader::TheRules);
                self.warn_of_secrets(choice, "`where`", operand, effects);
            } else if is(&choice.default) {
                self.require_purity(operand.span, effects, "`default`", Reader::APlayer);
            }
        } else if let Some((target, _, value)) = statement.as_assignment()
            && let Some(global) =
                target.as_global().filter(|_| self.instance.routine == SETUP && value.id == operand.id)
        {
            self.check_order_of_globals(global, value, effects);
        }
    }

    fn require_purity(&mut self, whole: Span, effects: &Effects, what: &str, reader: Reader) {
        let changes = effects.changes.or((!effects.changed_arguments.is_empty()).then_some(whole));
        let has_a_line_before = self.program.routines[self.instance.routine].role != Role::Tactic;
        let before = has_a_line_before.then_some("do that on the line before, and keep the result with `let`");
        let forbidden = [
            (effects.rolls, "roll", before),
            (effects.chooses, "choose", before),
            (
                changes,
                "change the game",
                Some("a function that is used here may change only lists and records that it has made or copied"),
            ),
            (
                effects.reads_hidden.filter(|_| reader == Reader::APlayer),
                "read a hidden variable",
                Some("players cannot see it, so they cannot go by it"),
            ),
            (
                effects.reads_face_down.filter(|_| reader == Reader::APlayer),
                match self.program.seats {
                    Some(_) => "look into a list that something private or hidden is taken from",
                    None => "look into a list that a hidden variable is drawn from",
                },
                Some("what is left in it would give the secret away, so players see only its `len`"),
            ),
        ];
        if let Some((span, effect, help)) =
            forbidden.into_iter().find_map(|(span, effect, help)| Some((span?, effect, help)))
        {
            let error = span.error(format!("{what} may not {effect}, but `{}` does", self.program.sources.quote(span)));
            self.errors.add(help.into_iter().fold(error, |error, help| error.help(help)));
        }
    }

    /// Players know their legal options, so options that depend on a secret leak it. That is seldom meant.
    fn warn_of_secrets(&mut self, choice: &Choose, clause: &str, operand: &Expr, effects: &Effects) {
        let face_down = self.program.is_face_down(operand.type_id).then_some(operand.span);
        if let Some(span) = effects.reads_hidden.or(effects.reads_face_down).or(face_down).filter(|span| span.file == 0)
        {
            let name = &choice.name.text;
            let cause = format!(
                "{clause} reads a secret here, so the legal options for `{name}` tell the players something about it"
            );
            let help = "if they should not know, offer every option, and test the secret after the choice";
            self.warnings.add(span.error(cause).help(help));
        }
    }

    fn check_order_of_globals(&mut self, global: usize, value: &Expr, effects: &Effects) {
        if let Some(span) = effects.ends
            && let Some(metric) = self.program.globals[global..].iter().find(|it| it.is_metric)
        {
            let cause = format!("this can end the trial before the metric `{}` has a value", metric.name.text);
            self.errors.add(span.error(cause).help("declare every metric above this line, or make the call in `play`"));
        }
        let Some(last) = effects.last_global.filter(|&last| last >= global) else { return };
        let [early, late] = [global, last].map(|it| &self.program.globals[it].name.text);
        let mut error = value.span.error(format!("this uses `{late}` before it has a value"));
        if last > global {
            error = error.help(format!("globals are set in the order written, so put `{late}` above `{early}`"));
        }
        self.errors.add(error);
    }

    fn check_requirement(&mut self, requirement: &Statement, effects: &Effects) {
        self.require_purity(requirement.span, effects, "a `require` outside all blocks", Reader::TheRules);
        if let Some(global) = effects.last_global {
            let name = &self.program.globals[global].name.text;
            let cause =
                format!("a `require` outside all blocks is about parameters, but `{name}` has a value only in play");
            self.errors.add(requirement.span.error(cause).help("move it into `play`"));
        }
    }
}
