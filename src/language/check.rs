//! The passes that make a checked [`Program`] of a game's rules, in their order.

use std::collections::BTreeSet;

use super::limits::MODES;
use super::link::Rules;
use super::parser::{self, Dialect};
use super::program::{Counts, Program, SETUP};
use super::resolve::{self, Preference};
use super::source::{Diagnostics, Sources, Span};
use super::tree::{Declaration, Declared, Name, Node, Op};
use super::{call_graph as order, effects, infer, legality, lint, table};
use crate::error::{Place, Result};

/// A scenario's own way to make a choice, as it was typed.
pub struct Tactic {
    pub choice: String,
    /// The number of its `[[policy.rule]]`, from 0. `None` for the fixed agent's key.
    pub rule: Option<usize>,
    pub when: Option<Place>,
    pub preferred: Place,
}

/// Each mistake that it reports is one of its own, and not the echo of another.
pub fn check(mut rules: Rules, tactics: &[Tactic]) -> Result<Program> {
    let (mut complaints, mut preferences, files) = (Diagnostics::default(), Vec::new(), rules.sources.files().len());
    for Tactic { choice, rule, when, preferred } in tactics {
        let mut parse = |place: &Place| {
            complaints.note(parser::expression(place.text(), rules.sources.add(place.clone()), Dialect::Game))
        };
        let when = when.as_ref().and_then(&mut parse);
        preferences.extend(parse(preferred).map(|preferred| Preference {
            choice: choice.clone(),
            rule: *rule,
            when,
            preferred,
        }));
    }
    complaints.verdict(&rules.sources)?;

    let replacements: Vec<_> = rules.replaced.iter().map(|(by, _)| *by).collect();
    let (mut program, mut complaints) = resolve::resolve(rules, preferences);
    program.files = files;
    let mut circles = Diagnostics::default();
    let order = order::order(&program, &mut circles);
    if let Some(mode) = program.modes.get(MODES) {
        complaints.add(mode.name.span.error(format!("this game has more than the limit of {MODES} modes")));
    } else if program.modes.is_empty() {
        complaints.add(
            Span::default()
                .error("this game has no `play`")
                .help("write `play:`, with what happens in one trial indented under it"),
        );
    }
    // A name that was not found has no type, so nothing that depends on it is judged.
    let mut doubts =
        if circles.is_empty() { infer::infer(&mut program, &order, &mut complaints) } else { Diagnostics::default() };
    complaints.extend(circles);
    table::usage::settle(&mut program, &mut complaints);
    complaints.trace_to(&replacements, &program.sources);
    complaints.verdict(&program.sources)?;

    let mut complaints = Diagnostics::default();
    effects::survey(&mut program, &mut complaints, &mut doubts);
    find_figures(&mut program, &mut complaints);
    check_tactics(&program, &mut complaints);
    legality::check(&program, &mut complaints);
    doubts.extend(lint::lint(&program, &mut complaints));
    program.warnings = doubts.into_error(&program.sources);
    program.lexicon = program.words().collect();
    complaints.verdict(&program.sources).map(|()| program)
}

/// A program that does nothing but set its one global, which has no name, to the value of an expression.
pub fn expression(place: &Place) -> Result<Program> {
    let mut rules = Rules::default();
    let span = rules.sources.add(place.clone());
    let value = parser::expression(place.text(), span, Dialect::Game).map_err(|it| it.into_error(&rules.sources))?;
    let (name, what) = (Name { text: String::new(), span }, Declared::Global { value, is_hidden: false });
    rules.declarations.push(Declaration { name, meaning: String::new(), what });
    let (mut program, mut doubts) = typed(rules, false)?;
    // It is reported, as a metric is, so it needs no reader.
    program.globals[0].is_metric = true;
    let mut complaints = Diagnostics::default();
    effects::survey(&mut program, &mut complaints, &mut doubts);
    doubts.extend(lint::lint(&program, &mut complaints));
    lint::doubt_lone_divisions(&program, &mut doubts);
    program.warnings = doubts.into_error(&program.sources);
    program.lexicon = program.words().collect();
    complaints.verdict(&program.sources).map(|()| program)
}

/// The same for an expression over named inputs, each given with a value of its kind. They are the first globals, which
/// the program does not set, and the result is the next.
pub fn formula(
    sources: Sources,
    inputs: Vec<(String, Op)>,
    values: Vec<Node>,
    divides_exactly: bool,
) -> Result<Program> {
    let (span, count) = (Span::default(), inputs.len());
    let globals = inputs
        .into_iter()
        .map(|(name, start)| (name, Node::leaf(start, span)))
        .chain(values.into_iter().map(|it| (String::new(), it)));
    let global = |(text, value): (_, Node)| Declaration {
        name: Name { text, span: value.span },
        meaning: String::new(),
        what: Declared::Global { value, is_hidden: false },
    };
    let mut program =
        typed(Rules { sources, declarations: globals.map(global).collect(), ..Rules::default() }, divides_exactly)?.0;
    effects::survey(&mut program, &mut Diagnostics::default(), &mut Diagnostics::default());
    program.routines[SETUP].body.parts.drain(..count);
    Ok(program)
}

/// Rules that only set globals, with the warnings so far.
fn typed(rules: Rules, divides_exactly: bool) -> Result<(Program, Diagnostics)> {
    let (mut program, mut complaints) = resolve::resolve(rules, Vec::new());
    program.divides_exactly = divides_exactly;
    let order = order::order(&program, &mut complaints);
    complaints.verdict(&program.sources)?;
    let mut complaints = Diagnostics::default();
    let doubts = infer::infer(&mut program, &order, &mut complaints);
    table::usage::settle(&mut program, &mut complaints);
    complaints.verdict(&program.sources).map(|()| (program, doubts))
}

/// A mode reports the endings that it can reach, and the metrics that it can move.
fn find_figures(program: &mut Program, complaints: &mut Diagnostics) {
    for at in 0..program.modes.len() {
        let (mode, mut moved, mut reached) = (&program.modes[at], BTreeSet::new(), BTreeSet::new());
        for (instance, node) in program.reach([SETUP, mode.routine]) {
            match (&node.op, &node.parts[..]) {
                (Op::End(_, ending), _) => reached.insert(*ending),
                (Op::Assign(_), [Node { op: Op::Global(global), .. }, value]) => {
                    let is_a_start = instance.routine == SETUP
                        && (value.number().is_some() || matches!(value.op, Op::Truth(_) | Op::Fraction(_)));
                    !is_a_start && moved.insert(*global)
                }
                _ => false,
            };
        }
        let goal = mode.goal.map(|(_, figure)| figure);
        let is_counted = |figure: usize| match program.figures[figure].counts {
            Counts::Ending => reached.contains(&figure),
            Counts::Global(global) => moved.contains(&global),
            Counts::Ratio(..) => false,
        };
        let is_a_ratio = |figure: &usize| matches!(program.figures[*figure].counts, Counts::Ratio(of, per) if is_counted(of) || is_counted(per));
        let ratios: Vec<usize> = (0..program.figures.len()).filter(is_a_ratio).collect();
        let parts = ratios.iter().flat_map(|&ratio| {
            if let Counts::Ratio(of, per) = program.figures[ratio].counts { vec![of, per] } else { Vec::new() }
        });
        let counted: BTreeSet<usize> =
            (0..program.figures.len()).filter(|&figure| is_counted(figure)).chain(parts).collect();
        if let Some(goal) = goal.filter(|&goal| !is_counted(goal)) {
            let complaint = mode.name.span.error(format!(
                "this is played for `{}`, but nothing in it leads there",
                program.figures[goal].name.text
            ));
            complaints.add(complaint);
        } else if counted.is_empty() {
            let help = "declare `ending win` and reach it with `end win`, or declare `metric turns = 0` and add to it";
            complaints.add(mode.name.span.error("this `play` has nothing to report").help(help));
        }
        program.modes[at].figures =
            goal.into_iter().chain(counted.into_iter().filter(|&it| Some(it) != goal)).chain(ratios).collect();
    }
}

fn check_tactics(program: &Program, complaints: &mut Diagnostics) {
    let played = program.reach(program.modes.iter().map(|mode| mode.routine).chain([SETUP]));
    let consulted: BTreeSet<usize> =
        played.take_while(|_| !program.tactics.is_empty()).map(|(it, _)| it.routine).collect();
    for tactic in program.tactics.iter().filter(|tactic| !consulted.contains(&tactic.preferred)) {
        let routines = tactic.when.into_iter().chain([tactic.preferred]).map(|routine| &program.routines[routine]);
        let mut names: Vec<_> = routines.flat_map(|it| &it.locals[..it.arguments]).collect();
        let is_hidden = |name: &str| {
            let mut locals =
                program.instances.iter().flat_map(|it| program.routines[it.routine].locals.iter().zip(&it.is_hidden));
            locals.any(|(local, is_hidden)| *is_hidden && local.name.text == name)
        };
        if names.iter().any(|local| is_hidden(&local.name.text)) {
            names.retain(|local| is_hidden(&local.name.text));
        }
        let quoted: indexmap::IndexSet<_> = names.iter().map(|local| format!("`{}`", local.name.text)).collect();
        let quoted = crate::text::and_list(&Vec::from_iter(quoted));
        complaints.add(match names.first() {
            Some(local) => local.name.span.error(format!("no choice of `{}` has {quoted} in sight", tactic.choice)).help("a tactic sees globals, and the variables of the function that chooses and of those that call it, unless they are hidden"),
            None => tactic.span.error(format!("the players never choose `{}` themselves", tactic.choice)).help("keys and tactics do not apply to an opposed choice"),
        });
    }
}
