//! The driver of the front end: runs the passes in order, and stops after the first group of them that finds an error.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::ast::{self, Declaration, Declared, Literal, Name};
use super::call_graph::{self, Order};
use super::limits::{MODES, SEATS};
use super::link::Rules;
use super::parser::{self, Dialect};
use super::program::{Counts, Mode, Program, SETUP};
use super::resolve::{self, ParsedTactic};
use super::source::{Diagnostics, Sources, Span};
use super::tree::{Expr, Node, StatementKind};
use super::{effects, infer, legality, lint, seats, secrets, table};
use crate::error::{Place, Result};
use crate::text;

/// A scenario's own way to make a choice, as it was typed.
pub struct Tactic {
    pub choice: String,
    /// The number of its `[[policy.rule]]`, from 0. `None` for the fixed agent's key.
    pub rule: Option<usize>,
    pub when: Option<Place>,
    pub preferred: Place,
}

/// Checks a game. No error that it reports is merely the consequence of another.
pub fn check(mut rules: Rules, tactics: &[Tactic]) -> Result<Program> {
    // What is reported of the seats depends on the types of their fields, so such a game is typed twice.
    let seating = match seats::as_written(&rules)? {
        Some(written) => Some(seats::desugar(&mut rules, &typed(written, &[], None)?.0)?),
        None => None,
    };
    let (mut program, mut warnings) = typed(rules, tactics, seating)?;

    let mut errors = Diagnostics::default();
    effects::infer(&mut program, &mut errors, &mut warnings);
    seats::check(&mut program, &mut errors, &mut warnings);
    for mode in 0..program.modes.len() {
        program.modes[mode].figures = figures_of(&program, &program.modes[mode], &mut errors);
    }
    check_tactics_are_used(&program, &mut errors);
    legality::check(&program, &mut errors);
    lint::lint(&program, &mut errors, &mut warnings);
    finish(program, errors, warnings)
}

/// Resolves the names and infers the types, and gives the warnings so far.
fn typed(mut rules: Rules, tactics: &[Tactic], seating: Option<seats::Generated>) -> Result<(Program, Diagnostics)> {
    let files = rules.sources.files().len();
    let tactics = parse_tactics(tactics, &mut rules.sources)?;
    let replacements: Vec<_> = rules.replaced.iter().map(|(by, _)| *by).collect();
    let (mut program, mut errors) = resolve::resolve(rules, tactics);
    program.files = files;
    program.seats = seating.map(|generated| generated.located_in(&mut program));

    let (mut cycles, mut warnings) = (Diagnostics::default(), Diagnostics::default());
    let order = call_graph::order(&program, &mut cycles);
    check_number_of_modes(&program, &mut errors);
    // Inference runs even after errors. A name that was not found has no type, so nothing that uses it is judged.
    if cycles.is_empty() {
        type_check(&mut program, &order, &mut errors, &mut warnings);
    }
    errors.extend(cycles);
    table::usage::settle(&mut program, &mut errors);
    errors.trace_to(&replacements, &program.sources);
    errors.into_result(&program.sources).map(|()| (program, warnings))
}

/// Checks a lone expression, as a program that does nothing but set its one global, which has no name.
pub fn expression(place: &Place) -> Result<Program> {
    let mut rules = Rules::default();
    let span = rules.sources.add(place.clone());
    let value = parser::expression(place.text(), span, Dialect::Game).map_err(|it| it.into_error(&rules.sources))?;
    rules.declarations.push(global(Name { text: String::new(), span }, value));
    let (mut program, mut warnings) = type_check_globals(rules, false)?;
    // It is reported, as a metric is, so it needs no reader.
    program.globals[0].is_metric = true;
    let mut errors = Diagnostics::default();
    effects::infer(&mut program, &mut errors, &mut warnings);
    lint::lint(&program, &mut errors, &mut warnings);
    lint::warn_of_every_whole_division(&program, &mut warnings);
    finish(program, errors, warnings)
}

/// Checks expressions over named inputs, each of which comes with an example of its type. The inputs are the program's
/// first globals, which it does not set, and the values are the next.
pub fn formula(
    sources: Sources,
    inputs: Vec<(String, Literal)>,
    values: Vec<ast::Expr>,
    divides_exactly: bool,
) -> Result<Program> {
    let count = inputs.len();
    let inputs = inputs.into_iter().map(|(name, example)| (name, ast::Expr::literal(example, Span::default())));
    let globals = inputs.chain(values.into_iter().map(|value| (String::new(), value)));
    let declarations = globals.map(|(text, value)| global(Name { text, span: value.span }, value)).collect();
    let (mut program, _) = type_check_globals(Rules { sources, declarations, ..Rules::default() }, divides_exactly)?;
    effects::infer(&mut program, &mut Diagnostics::default(), &mut Diagnostics::default());
    program.instances[SETUP].body.statements.drain(..count);
    Ok(program)
}

fn parse_tactics(tactics: &[Tactic], sources: &mut Sources) -> Result<Vec<ParsedTactic>> {
    let (mut errors, mut parsed) = (Diagnostics::default(), Vec::new());
    for Tactic { choice, rule, when, preferred } in tactics {
        let mut parse =
            |place: &Place| errors.report(parser::expression(place.text(), sources.add(place.clone()), Dialect::Game));
        let when = when.as_ref().and_then(&mut parse);
        parsed.extend(parse(preferred).map(|preferred| ParsedTactic {
            choice: choice.clone(),
            rule: *rule,
            when,
            preferred,
        }));
    }
    errors.into_result(sources).map(|()| parsed)
}

fn global(name: Name, value: ast::Expr) -> Declaration {
    Declaration { name, meaning: String::new(), what: Declared::Global { value, is_hidden: false } }
}

/// Makes the instances: first one for each mix of argument types, and then one for each mix of hidden arguments.
fn type_check(program: &mut Program, order: &Order, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    infer::infer(program, order, errors, warnings);
    sort_callees_first(program, order);
    if errors.is_empty() {
        seats::lay_face_down(program);
        secrets::propagate(program);
        sort_callees_first(program, order);
    }
}

fn sort_callees_first(program: &mut Program, order: &Order) {
    program.callees_first = (0..program.instances.len()).collect();
    let routines = program.instances.iter().map(|instance| instance.routine).collect::<Vec<_>>();
    // A choice calls its tactics, which the call graph does not show. No tactic chooses, so they all come first.
    program.callees_first.sort_by_key(|&instance| (order.chooses[routines[instance]], order.rank[routines[instance]]));
}

/// Checks rules that only set globals, and gives the warnings so far.
fn type_check_globals(rules: Rules, divides_exactly: bool) -> Result<(Program, Diagnostics)> {
    let (mut program, mut errors) = resolve::resolve(rules, Vec::new());
    program.divides_exactly = divides_exactly;
    let order = call_graph::order(&program, &mut errors);
    errors.into_result(&program.sources)?;
    let (mut errors, mut warnings) = (Diagnostics::default(), Diagnostics::default());
    type_check(&mut program, &order, &mut errors, &mut warnings);
    table::usage::settle(&mut program, &mut errors);
    errors.into_result(&program.sources).map(|()| (program, warnings))
}

fn finish(mut program: Program, errors: Diagnostics, warnings: Diagnostics) -> Result<Program> {
    program.warnings = warnings.into_errors(&program.sources);
    program.lexicon = program.words().collect();
    errors.into_result(&program.sources).map(|()| program)
}

fn check_number_of_modes(program: &Program, errors: &mut Diagnostics) {
    if let Some(mode) = program.modes.get(MODES) {
        errors.add(mode.name.span.error(format!("this game has more than the limit of {MODES} modes")));
    } else if program.modes.is_empty() {
        let error = Span::default().error("this game has no `play`");
        errors.add(error.help("write `play:`, with what happens in one trial indented under it"));
    }
}

/// A mode reports the endings that it can reach, the metrics that it can change, and the ratios of any of those.
fn figures_of(program: &Program, mode: &Mode, errors: &mut Diagnostics) -> Vec<usize> {
    let (mut changed, mut reached) = (BTreeSet::new(), BTreeSet::new());
    let is_written_out = |value: &Expr| {
        value.number().is_some() || matches!(value.as_literal(), Some(Literal::Truth(_) | Literal::Fraction(_)))
    };
    for (instance, node) in program.reach([SETUP, mode.routine]) {
        let Node::Statement(statement) = node else { continue };
        if let StatementKind::End { ending } = statement.kind {
            reached.insert(ending);
        } else if let Some((target, _, value)) = statement.as_assignment() {
            changed.extend(target.as_global().filter(|_| instance.routine != SETUP || !is_written_out(value)));
        }
    }
    let is_counted = |figure: usize| match program.figures[figure].counts {
        Counts::Ending => reached.contains(&figure),
        Counts::Global(global) => changed.contains(&global),
        Counts::Ratio(..) => false,
    };
    let mut counted: BTreeSet<usize> = (0..program.figures.len()).filter(|&figure| is_counted(figure)).collect();
    let mut ratios = Vec::new();
    for (ratio, figure) in program.figures.iter().enumerate() {
        if let Counts::Ratio(of, per) = figure.counts
            && (is_counted(of) || is_counted(per))
        {
            ratios.push(ratio);
            counted.extend([of, per]);
        }
    }
    let goal = mode.goal.map(|(_, figure)| figure);
    if let Some(goal) = goal.filter(|&goal| !is_counted(goal)) {
        let goal = &program.figures[goal].name.text;
        errors.add(mode.name.span.error(format!("this is played for `{goal}`, but nothing in it leads there")));
    } else if counted.is_empty() {
        let help = "declare `ending win` and reach it with `end win`, or declare `metric turns = 0` and add to it";
        errors.add(mode.name.span.error("this `play` has nothing to report").help(help));
    }
    // With seats, the goal is the first seat's, and the other seats' follow it.
    let goals = goal.map_or(0..0, |goal| goal..goal + if program.seats.is_some() { SEATS } else { 1 });
    goals.clone().chain(counted.into_iter().filter(|it| !goals.contains(it))).chain(ratios).collect()
}

/// Refuses a tactic that no choice consults, and says why none does.
fn check_tactics_are_used(program: &Program, errors: &mut Diagnostics) {
    let choices = program.choices(program.modes.iter().map(|mode| mode.routine).chain([SETUP]));
    let consulted: BTreeSet<usize> = choices.flat_map(|(_, choice)| &choice.tactics).map(|it| it.tactic).collect();
    let is_hidden = |name: &Name| {
        let mut locals =
            program.instances.iter().flat_map(|it| program.routines[it.routine].locals.iter().zip(&it.is_hidden));
        locals.any(|(local, is_hidden)| *is_hidden && local.name.text == name.text)
    };
    for (_, tactic) in program.tactics.iter().enumerate().filter(|(number, _)| !consulted.contains(number)) {
        let routines = tactic.routines().map(|routine| &program.routines[routine]);
        let mut names: Vec<&Name> = routines.flat_map(|it| &it.locals[..it.arguments]).map(|it| &it.name).collect();
        if names.iter().any(|name| is_hidden(name)) {
            names.retain(|name| is_hidden(name));
        }
        let quoted: IndexSet<_> = names.iter().map(|name| format!("`{}`", name.text)).collect();
        let (quoted, choice) = (text::and_list(&Vec::from_iter(quoted)), &tactic.choice);
        errors.add(match names.first() {
            Some(name) => name.span.error(format!("no choice of `{choice}` has {quoted} in sight")).help(
                "a tactic sees globals, and the variables of the function that chooses and of those that call it, unless \
                 they are hidden",
            ),
            None => {
                let error = tactic.span.error(format!("the players never choose `{choice}` themselves"));
                error.help("keys and tactics do not apply to an opposed choice")
            }
        });
    }
}
