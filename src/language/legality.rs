//! Refuses a default, a key or a tactic that names an option which is never legal.
//!
//! It works by constant propagation: a value is known if it is written out, or is a variable that starts as one and is
//! never changed. Parameters and cells are not known, since another case may make the option legal. What this cannot
//! rule out is counted in play instead.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::data::Datum;
use super::program::{Program, SETUP};
use super::source::{Checked, Diagnostics, Span};
use super::tree::{Arithmetic, Choose, Comparison, Expr, ExprKind, Slot, StatementKind};
use super::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global(usize),
    Local { routine: usize, slot: Slot },
}

/// Evaluates the expressions of one routine, as far as they are constant.
struct Evaluator<'a> {
    constants: &'a HashMap<Variable, Datum>,
    routine: usize,
    /// The choice's variable, and the option that is being tried.
    option: Option<(Slot, &'a Datum)>,
}

pub fn check(program: &Program, errors: &mut Diagnostics) {
    let constants = constant_variables(program);
    // By where a preference is written: the choice's name, and whether it is illegal everywhere that it applies.
    let mut findings = BTreeMap::<Span, (&str, bool)>::new();
    for (instance, choice) in program.choices(0..program.instances.len()) {
        let tactics = choice.tactics.iter().map(|tactic| &program.instances[tactic.preferred.instance]);
        let preferences = tactics.map(|tactic| (tactic.routine, tactic.body.only_value()));
        let kind = program.types.get(instance.locals[choice.variable]);
        for (routine, preferred) in preferences.chain(choice.default.iter().map(|default| (instance.routine, default)))
        {
            if kind == Type::Fraction && errors.report(check_division(program, preferred)).is_none() {
                continue;
            }
            let Some(option) = Evaluator { constants: &constants, routine, option: None }.value(preferred) else {
                continue;
            };
            let here = Evaluator {
                constants: &constants,
                routine: instance.routine,
                option: Some((choice.variable, &option)),
            };
            // A row is preferred by its name, which is not what the clauses compare.
            let is_illegal = !matches!(kind, Type::Row(_)) && here.rules_out(&option, choice);
            findings.entry(preferred.span).or_insert((&choice.name.text, true)).1 &= is_illegal;
        }
    }
    for (span, (choice, _)) in findings.into_iter().filter(|(_, (_, is_illegal))| *is_illegal) {
        let error = span.error(format!("{} is never a legal option for `{choice}`", program.sources.quote(span)));
        errors.add(
            error.help("another option would always be played in its place; name one that `from` and `where` allow"),
        );
    }
}

/// `1/2` is 0.5 in a cell or a parameter's key, but a default or a tactic is an expression, where it would be 0.
fn check_division(program: &Program, preferred: &Expr) -> Checked<()> {
    if let Some((above, below)) = preferred.operands_of(Arithmetic::Divide)
        && let Some((above, below)) = above.number().zip(below.number())
        && above.checked_rem(below).is_some_and(|rest| rest != 0)
    {
        let cause =
            format!("`{}` rounds down here, as both its numbers are whole", program.sources.quote(preferred.span));
        return Err(preferred.span.error(cause).help(format!("for the fraction, write `{above} / {below}.0`")));
    }
    Ok(())
}

/// The variables that start as a constant and are never assigned again, with that constant.
fn constant_variables(program: &Program) -> HashMap<Variable, Datum> {
    let (mut constants, mut changed) = (HashMap::new(), HashSet::new());
    for (routine, statements) in program.routines.iter().map(|it| it.body.all_statements()).enumerate() {
        for statement in statements {
            let (variable, start) = if let StatementKind::Let { variable, value } = &statement.kind {
                (Variable::Local { routine, slot: *variable }, value.constant())
            } else if let Some((target, _, value)) = statement.as_assignment()
                && let Some(variable) = Variable::named_by(target, routine)
            {
                (variable, value.constant().filter(|_| routine == SETUP && target.as_global().is_some()))
            } else {
                continue;
            };
            match start {
                Some(start) => drop(constants.insert(variable, start)),
                None => drop(changed.insert(variable)),
            }
        }
    }
    constants.retain(|variable, _| !changed.contains(variable));
    constants
}

impl Variable {
    fn named_by(expr: &Expr, routine: usize) -> Option<Self> {
        expr.as_local().map(|slot| Self::Local { routine, slot }).or(expr.as_global().map(Self::Global))
    }
}

impl Evaluator<'_> {
    fn rules_out(&self, option: &Datum, choice: &Choose) -> bool {
        let is_offered = choice.options.as_ref().and_then(|options| self.is_in(option, options));
        is_offered == Some(false) || choice.legal.as_ref().and_then(|test| self.truth(test)) == Some(false)
    }

    fn value(&self, expr: &Expr) -> Option<Datum> {
        if let Some((_, option)) = self.option.filter(|(slot, _)| expr.as_local() == Some(*slot)) {
            Some(option.clone())
        } else if let Some(variable) = Variable::named_by(expr, self.routine) {
            self.constants.get(&variable).cloned()
        } else if let ExprKind::Arithmetic { operator, left, right } = &expr.kind {
            let (Datum::Number(left), Datum::Number(right)) = (self.value(left)?, self.value(right)?) else {
                return None;
            };
            operator.exactly(left, right).map(Datum::Number)
        } else if expr.is_a_condition() {
            self.truth(expr).map(Datum::Truth)
        } else {
            expr.constant()
        }
    }

    /// Three-valued logic: `None` is unknown.
    fn truth(&self, expr: &Expr) -> Option<bool> {
        if let ExprKind::Not(inner) = &expr.kind {
            self.truth(inner).map(|holds| !holds)
        } else if let ExprKind::Logic { operator, left, right } = &expr.kind {
            combine(operator.short_circuits_on(), &[self.truth(left), self.truth(right)])
        } else if let ExprKind::Compare { comparison, left, right } = &expr.kind {
            compare(*comparison, &self.value(left)?, &self.value(right)?)
        } else if let ExprKind::In { item, list } = &expr.kind {
            self.is_in(&self.value(item)?, list)
        } else {
            compare(Comparison::Unequal, &self.value(expr)?, &Datum::Number(0))
        }
    }

    fn is_in(&self, item: &Datum, list: &Expr) -> Option<bool> {
        let against = |comparison, other: &Expr| compare(comparison, item, &self.value(other)?);
        if let Some((first, last)) = list.as_range() {
            return combine(false, &[against(Comparison::AtLeast, first), against(Comparison::AtMost, last)]);
        }
        combine(true, &Vec::from_iter(list.as_list()?.iter().map(|other| against(Comparison::Equal, other))))
    }
}

/// The `or` of some tests if `decisive` is true, and their `and` if it is false.
fn combine(decisive: bool, tests: &[Option<bool>]) -> Option<bool> {
    if tests.contains(&Some(decisive)) { Some(decisive) } else { (!tests.contains(&None)).then_some(!decisive) }
}

fn compare(comparison: Comparison, left: &Datum, right: &Datum) -> Option<bool> {
    let amount = |value: &Datum| match value {
        Datum::Truth(truth) => Datum::Number((*truth).into()).as_fractions()?.amount(),
        Datum::Chance(chance) => Some(*chance),
        Datum::Number(_) | Datum::Fraction(_) => value.as_fractions()?.amount(),
        Datum::Word(_) | Datum::Dice(_) | Datum::List(_) | Datum::Blank => None,
    };
    match (left, right) {
        (Datum::Word(left), Datum::Word(right)) => Some(comparison.holds((left != right).into(), 0)),
        _ => Some(comparison.holds(amount(left)?, amount(right)?)),
    }
}
