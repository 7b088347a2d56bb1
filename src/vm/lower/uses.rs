//! What one routine goes on to do with its variables and lists.

use std::collections::HashSet;

use crate::language::program::{Instance, Program};
use crate::language::tree::{Arithmetic, Builtin, Node, Op};

/// Nodes are known by their numbers.
#[derive(Default)]
pub struct Uses {
    /// For each local, the last node that names it.
    last: Vec<usize>,
    /// The nodes at which an agent may be asked, and so may look at every variable in sight.
    choices: Vec<usize>,
    /// Lists that nothing goes on holding, and lists whose order nothing looks at.
    passing: HashSet<usize>,
    unsorted: HashSet<usize>,
}

impl Uses {
    pub fn of(program: &Program, instance: &Instance) -> Self {
        let routine = &program.routines[instance.routine];
        let mut uses = Self { last: vec![0; routine.locals.len()], ..Self::default() };
        // For each local, whether all its uses are of that kind.
        let (mut is_passing, mut is_unsorted) = (vec![true; uses.last.len()], vec![true; uses.last.len()]);
        let mut tallies = HashSet::new();
        for node in routine.body.all() {
            let mut calls = instance.calls.range((node.id, 0)..=(node.id, usize::MAX));
            if matches!(node.op, Op::Choose(_))
                || calls.any(|(_, call)| program.instances[call.instance].effects.chooses.is_some())
            {
                uses.choices.push(node.id);
            }
            let is_only_a_test = |part: &Node| part.all().all(|it| only_compares(it) && !program.is_dice(instance, it));
            for (place, part) in node.parts.iter().enumerate() {
                let passes = only_looks(node, place);
                let is_blind = ignores_order(node, place) || (place == 0 && tallies.contains(&node.id));
                if is_blind && matches!(part.op, Op::Each(_)) && part.parts[1..].iter().all(is_only_a_test) {
                    tallies.insert(part.id);
                }
                if let Op::Local(slot) = part.op {
                    uses.last[slot] = uses.last[slot].max(part.id);
                    is_passing[slot] &= passes;
                    is_unsorted[slot] &= is_blind;
                } else {
                    uses.passing.extend(passes.then_some(part.id));
                    uses.unsorted.extend(is_blind.then_some(part.id));
                }
            }
        }
        uses.choices.sort_unstable();
        for node in routine.body.all() {
            if let (Op::Let(variable), [value]) = (&node.op, &node.parts[..]) {
                let is_seen = uses.may_choose(node.id, routine.locals[variable.slot].sight.end);
                uses.passing.extend(is_passing[variable.slot].then_some(value.id));
                uses.unsorted.extend((is_unsorted[variable.slot] && !is_seen).then_some(value.id));
            }
        }
        uses
    }

    pub fn is_passing(&self, list: &Node) -> bool {
        self.passing.contains(&list.id)
    }

    pub fn is_unsorted(&self, list: &Node) -> bool {
        self.unsorted.contains(&list.id)
    }

    /// Whether the rules or an agent may read a local from this node on, up to the end of its sight.
    pub fn is_needed(&self, slot: usize, from: usize, until: usize) -> bool {
        self.last[slot] >= from || self.may_choose(from, until)
    }

    fn may_choose(&self, from: usize, until: usize) -> bool {
        self.choices.get(self.choices.partition_point(|choice| *choice < from)).is_some_and(|choice| *choice < until)
    }
}

/// Whether the node is done with this part once it has been played itself. It may keep a list's items.
fn only_looks(node: &Node, place: usize) -> bool {
    match node.op {
        Op::Builtin(Builtin::If) => false,
        Op::Builtin(Builtin::Add | Builtin::Insert) | Op::Each(_) | Op::Choose(_) => place == 0,
        Op::Builtin(_) | Op::Item | Op::In | Op::Compare(_) | Op::Arithmetic(_) | Op::Assign(Some(_)) => true,
        Op::For(_) | Op::Say(_) => true,
        _ => false,
    }
}

fn ignores_order(node: &Node, place: usize) -> bool {
    use Builtin::*;
    match node.op {
        Op::Builtin(Len | Sum | Count | Any | All | Min | Max | Sorted | Highest | Lowest | Deck) => place == 0,
        Op::In => place == 1,
        _ => false,
    }
}

fn only_compares(node: &Node) -> bool {
    match node.op {
        Op::Absent | Op::Number(_) | Op::Truth(_) | Op::Local(_) | Op::Global(_) | Op::Parameter(_) => true,
        Op::Compare(_) | Op::And | Op::Or | Op::Not | Op::Negate | Op::Builtin(Builtin::If) => true,
        Op::Arithmetic(operator) => matches!(operator, Arithmetic::Add | Arithmetic::Subtract),
        _ => false,
    }
}
