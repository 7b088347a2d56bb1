//! Refuses a default, a key or a tactic that names an option which is never legal.
//!
//! It works by constant propagation: a value is known if it is written out, or is a variable that starts as one and is
//! never changed. Parameters and cells are not known, since another case may make the option legal. What this cannot
//! rule out is counted in play instead.

use std::collections::{HashMap, HashSet};

use super::data::Datum;
use super::program::{Program, Routine, SETUP};
use super::source::{Checked, Diagnostics, Span};
use super::tree::{Arithmetic, Comparison, Node, Op, Variable};
use super::types::Type;

/// A variable, by its routine unless it is a global.
type Place = (Option<usize>, usize);

struct Constants<'a> {
    /// What each variable that never changes starts as.
    starts: &'a HashMap<Place, Datum>,
    routine: usize,
    /// The choice's variable, and the option that is being tried.
    option: Option<(usize, &'a Datum)>,
}

pub fn check(program: &Program, complaints: &mut Diagnostics) {
    let starts = unchanging(program);
    // By where a wish is written: the choice's name, and whether the wish is illegal everywhere that it applies.
    let mut verdicts = std::collections::BTreeMap::<Span, (&str, bool)>::new();
    for (instance, node) in program.nodes() {
        let (Op::Choose(choice), [options, test, default, _]) = (&node.op, &node.parts[..]) else { continue };
        let tactics = program.tactics.iter().filter(|tactic| instance.calls.contains_key(&(node.id, tactic.preferred)));
        let preferences = tactics.map(|tactic| (tactic.preferred, &program.routines[tactic.preferred].body.parts[0]));
        let kind = program.types.get(instance.locals[choice.slot]);
        for (routine, preferred) in preferences.chain(default.given().map(|default| (instance.routine, default))) {
            if kind == Type::Fraction
                && let Err(complaint) = check_division(program, preferred)
            {
                complaints.add(complaint);
                continue;
            }
            let Some(option) = Constants { starts: &starts, routine, option: None }.value(preferred) else { continue };
            let here = Constants { starts: &starts, routine: instance.routine, option: Some((choice.slot, &option)) };
            // A row is wished for by its name, which is not what the clauses compare.
            let is_illegal = !matches!(kind, Type::Row(_)) && here.rules_out(&option, options, test);
            verdicts.entry(preferred.span).or_insert((&choice.name.text, true)).1 &= is_illegal;
        }
    }
    for (span, (choice, _)) in verdicts.into_iter().filter(|(_, (_, is_illegal))| *is_illegal) {
        let complaint = span.error(format!("{} is never a legal option for `{choice}`", program.sources.quote(span)));
        complaints.add(
            complaint
                .help("another option would always be played in its place; name one that `from` and `where` allow"),
        );
    }
}

/// `1/2` is 0.5 in a cell or a parameter's key, but a wish is an expression, where it would be 0.
fn check_division(program: &Program, preferred: &Node) -> Checked<()> {
    if let (Op::Arithmetic(Arithmetic::Divide), [above, below]) = (&preferred.op, &preferred.parts[..])
        && let Some((above, below)) = above.number().zip(below.number())
        && above.checked_rem(below).is_some_and(|rest| rest != 0)
    {
        let cause =
            format!("`{}` rounds down here, as both its numbers are whole", program.sources.quote(preferred.span));
        return Err(preferred.span.error(cause).help(format!("for the fraction, write `{above} / {below}.0`")));
    }
    Ok(())
}

fn unchanging(program: &Program) -> HashMap<Place, Datum> {
    let (mut starts, mut changed) = (HashMap::new(), HashSet::new());
    for (at, Routine { body, .. }) in program.routines.iter().enumerate() {
        for node in body.all() {
            let (place, is_its_start) = match (&node.op, node.parts.first().map(|first| &first.op)) {
                (Op::Let(Variable { slot, .. }), _) => ((Some(at), *slot), true),
                (Op::Assign(_), Some(Op::Local(slot))) => ((Some(at), *slot), false),
                (Op::Assign(_), Some(Op::Global(global))) => ((None, *global), at == SETUP),
                _ => continue,
            };
            // A list may be changed by way of another name.
            match node
                .parts
                .last()
                .and_then(Datum::of)
                .filter(|it| is_its_start && !matches!(it, Datum::List(_) | Datum::Dice(_)))
            {
                Some(start) => drop(starts.insert(place, start)),
                None => drop(changed.insert(place)),
            }
        }
    }
    starts.retain(|place, _| !changed.contains(place));
    starts
}

impl Constants<'_> {
    fn rules_out(&self, option: &Datum, options: &Node, test: &Node) -> bool {
        let is_offered = options.given().and_then(|options| self.is_in(option, options));
        is_offered == Some(false) || test.given().and_then(|test| self.truth(test)) == Some(false)
    }

    fn value(&self, node: &Node) -> Option<Datum> {
        match (&node.op, &node.parts[..]) {
            (Op::Local(slot), _) if let Some((_, option)) = self.option.filter(|it| it.0 == *slot) => {
                Some(option.clone())
            }
            (Op::Local(slot), _) => self.starts.get(&(Some(self.routine), *slot)).cloned(),
            (Op::Global(global), _) => self.starts.get(&(None, *global)).cloned(),
            (Op::Arithmetic(operator), [left, right]) => match (self.value(left)?, self.value(right)?) {
                (Datum::Number(left), Datum::Number(right)) => operator.exactly(left, right).map(Datum::Number),
                _ => None,
            },
            (Op::Not | Op::And | Op::Or | Op::Compare(_) | Op::In, _) => self.truth(node).map(Datum::Truth),
            _ => Datum::of(node).filter(|it| !matches!(it, Datum::List(_) | Datum::Dice(_))),
        }
    }

    fn truth(&self, node: &Node) -> Option<bool> {
        match (&node.op, &node.parts[..]) {
            (Op::Not, [inner]) => self.truth(inner).map(|holds| !holds),
            (Op::And | Op::Or, [left, right]) => {
                let (settles, sides) = (node.op == Op::Or, [self.truth(left), self.truth(right)]);
                if sides.contains(&Some(settles)) { Some(settles) } else { sides[0].and(sides[1]) }
            }
            (Op::Compare(comparison), [left, right]) => compare(*comparison, &self.value(left)?, &self.value(right)?),
            (Op::In, [item, list]) => self.is_in(&self.value(item)?, list),
            _ => compare(Comparison::Unequal, &self.value(node)?, &Datum::Number(0)),
        }
    }

    fn is_in(&self, item: &Datum, list: &Node) -> Option<bool> {
        let against = |comparison, other: &Node| compare(comparison, item, &self.value(other)?);
        let (tests, settles): (Vec<_>, _) = match (&list.op, &list.parts[..]) {
            (Op::Range, [first, last]) => {
                (vec![against(Comparison::AtLeast, first), against(Comparison::AtMost, last)], false)
            }
            (Op::List, items) => (items.iter().map(|other| against(Comparison::Equal, other)).collect(), true),
            _ => return None,
        };
        if tests.contains(&Some(settles)) { Some(settles) } else { (!tests.contains(&None)).then_some(!settles) }
    }
}

fn compare(comparison: Comparison, left: &Datum, right: &Datum) -> Option<bool> {
    let amount = |value: &Datum| match value {
        Datum::Truth(truth) => Datum::Number((*truth).into()).as_fractions()?.amount(),
        Datum::Chance(chance) => Some(*chance),
        _ => value.as_fractions()?.amount(),
    };
    match (left, right) {
        (Datum::Word(left), Datum::Word(right)) => Some(comparison.holds((left != right).into(), 0)),
        _ => Some(comparison.holds(amount(left)?, amount(right)?)),
    }
}
