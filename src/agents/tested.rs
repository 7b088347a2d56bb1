//! What the rules themselves compare and look up, as far as an agent can work it out at a choice.

use indexmap::{IndexMap, IndexSet};

use super::clue::Clue;
use super::vocabulary::sort_of;
use crate::exact::Problem;
use crate::language::program::{Instance, Program};
use crate::language::tree::{Arithmetic, Builtin, Node, Op};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Question, Variable, row};

const MOST: usize = 24;
const MOST_TERMS: usize = 4;

/// From `banked + pot >= 100` it takes `banked + pot`, and the gap `100 - (banked + pot)`. From `fruit[tree] -= 1` it
/// takes `fruit[tree]`.
pub fn by_the_rules(
    problem: Problem<'_>,
    question: &Question,
    variables: &[Variable],
    names: &IndexSet<String>,
) -> (Vec<(Clue, TypeId)>, Vec<Clue>) {
    let (program, mut gaps) = (&*problem.code.program, IndexSet::new());
    let found = program.reach([problem.mode.routine]).filter_map(|(instance, node)| {
        let reading = Reading { program, instance, question, variables, names };
        match (&node.op, &node.parts[..]) {
            (Op::Compare(_), [left, right]) if program.type_of(instance, left) == Type::Number => {
                let difference = reading.difference(left, right)?;
                let mark = match right.op {
                    Op::Parameter(at) if !program.is_dice(instance, right) => Some(problem.code.parameters[at].1),
                    _ => right.number(),
                };
                let mark = mark.filter(|mark| (2..1 << 40).contains(mark) && !difference.is_about_the_option());
                gaps.extend(mark.map(|mark| Clue::Minus(Clue::Number(mark).into(), difference.clone().into())));
                Some((difference, instance.nodes[left.id]))
            }
            (Op::Compare(_), [left, right]) if matches!(program.type_of(instance, left), Type::Word | Type::Row(_)) => {
                Some((reading.clue(left)?.is(reading.clue(right)?), instance.nodes[node.id]))
            }
            (Op::Item, _) => Some((reading.clue(node)?, instance.nodes[node.id])),
            _ => None,
        }
    });
    let mut found: IndexMap<_, _> = found.filter(|(clue, _)| clue.size() > 1).take(50 * MOST).collect();
    found.truncate(MOST);
    (found.into_iter().collect(), gaps.into_iter().take(MOST / 3).collect())
}

struct Reading<'a> {
    program: &'a Program,
    instance: &'a Instance,
    question: &'a Question,
    variables: &'a [Variable],
    names: &'a IndexSet<String>,
}

impl Reading<'_> {
    fn clue(&self, node: &Node) -> Option<Clue> {
        let (program, part) = (self.program, |place: usize| self.clue(&node.parts[place]).map(Box::new));
        let kind = |place: usize| program.type_of(self.instance, &node.parts[place]);
        match &node.op {
            _ if program.is_dice(self.instance, node) => None,
            Op::Number(number) => Some(Clue::Number(*number)),
            Op::Local(slot) => self.named(&program.routines[self.instance.routine].locals[*slot].name.text, node),
            Op::Global(global) => self.named(&program.globals[*global].name.text, node),
            Op::Item if kind(1) == Type::Number => Some(Clue::At(part(0)?, part(1)?)),
            Op::Builtin(Builtin::Len) => Some(Clue::Len(part(0)?)),
            Op::Field(name) => {
                let place = match kind(0) {
                    Type::Record(record) => {
                        program.records[record].fields.iter().position(|it| it.name.text == name.text)?
                    }
                    Type::Row(table) => row::CELLS + program.tables[table].column(&name.text)?,
                    _ => return None,
                };
                Some(Clue::Field(part(0)?, place, name.text.clone()))
            }
            _ => None,
        }
    }

    /// It need not be the very variable that the node reads. One of its name and kind is likely to mean the same.
    fn named(&self, name: &str, node: &Node) -> Option<Clue> {
        let fits = |id: TypeId| sort_of(self.program, id) == sort_of(self.program, self.instance.nodes[node.id]);
        if name == self.question.name.text {
            return fits(self.question.option).then_some(Clue::Option);
        }
        self.variables.iter().find(|it| it.name == name && fits(it.type_id))?;
        self.names.get_index_of(name).map(Clue::Variable)
    }

    /// Without what never changes, and with something added first.
    fn difference(&self, left: &Node, right: &Node) -> Option<Clue> {
        let mut terms = Vec::new();
        self.add_terms(left, true, &mut terms)?;
        self.add_terms(right, false, &mut terms)?;
        let ((first, sign), rest) = terms.split_first().filter(|_| terms.len() <= MOST_TERMS)?;
        let join = |sum: Clue, (term, its): &(Clue, bool)| {
            (if its == sign { Clue::Plus } else { Clue::Minus })(sum.into(), term.clone().into())
        };
        Some(rest.iter().fold(first.clone(), join))
    }

    fn add_terms(&self, node: &Node, sign: bool, terms: &mut Vec<(Clue, bool)>) -> Option<()> {
        match (&node.op, &node.parts[..]) {
            (Op::Number(_) | Op::Parameter(_), _) => {}
            (Op::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract)), [left, right]) => {
                self.add_terms(left, sign, terms)?;
                self.add_terms(right, sign == (*operator == Arithmetic::Add), terms)?;
            }
            _ => terms.push((self.clue(node)?, sign)),
        }
        Some(())
    }
}
