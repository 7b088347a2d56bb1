//! The state that a guide's features read at a choice: each variable that is not hidden, by its name, with the
//! innermost shadowing the others. Of a face-down list they can read only the size.

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::Vocabulary;
use crate::language::program::Program;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Address, Code, Question, Register, Variable};
use crate::vm::simulator::Decision;

/// Resolves a vocabulary's names in one case's code, and caches the result for each call stack.
pub struct Scopes<'a> {
    code: &'a Code,
    vocabulary: &'a Vocabulary,
    /// For each question, the index of its choice in the vocabulary.
    choices: Vec<Option<usize>>,
    labels: Vec<Option<i64>>,
    /// By call stack, an index into `scopes`.
    indices: FxHashMap<Vec<Address>, usize>,
    scopes: Vec<Scope>,
    call_stack: Vec<Address>,
    face_down: Vec<i64>,
}

struct Scope {
    /// For each of the vocabulary's names.
    registers: Vec<Option<Register>>,
    /// The variables that may be, or may hold, a face-down list.
    holders: Vec<(Register, TypeId)>,
}

pub struct State<'a> {
    pub decision: &'a dyn Decision,
    pub question: &'a Question,
    pub choice: usize,
    pub registers: &'a [Option<Register>],
    pub labels: &'a [Option<i64>],
    /// The lists in sight that show only their size.
    pub face_down: &'a [i64],
}

impl<'a> Scopes<'a> {
    pub fn new(code: &'a Code, vocabulary: &'a Vocabulary) -> Self {
        Self {
            code,
            vocabulary,
            choices: code.questions.iter().map(|question| vocabulary.choice_of(code, question)).collect(),
            labels: vocabulary.labels.iter().map(|label| label.value(code)).collect(),
            indices: FxHashMap::default(),
            scopes: Vec::new(),
            call_stack: Vec::new(),
            face_down: Vec::new(),
        }
    }

    /// `None` at a choice that the vocabulary does not know.
    pub fn choice(&self, decision: &dyn Decision) -> Option<usize> {
        self.choices[decision.question()]
    }

    pub fn state<'s>(&'s mut self, decision: &'s dyn Decision) -> Option<State<'s>> {
        self.call_stack.clear();
        decision.call_stack(&mut self.call_stack);
        let scope = self.indices.get(&self.call_stack).copied().unwrap_or_else(|| self.add_scope());
        let (choice, Scope { registers, holders }) = (self.choice(decision)?, &self.scopes[scope]);
        self.face_down.clear();
        if !self.code.program.face_down.is_empty() {
            let option = self.code.questions[decision.question()].option;
            let values = holders.iter().map(|&(register, id)| (decision.register(register), id));
            let values = values.chain(decision.options().iter().map(|&it| (it, option))).collect();
            find_face_down(decision, &self.code.program, values, &mut self.face_down);
        }
        let question = &self.code.questions[decision.question()];
        Some(State { decision, question, choice, registers, labels: &self.labels, face_down: &self.face_down })
    }

    #[cold]
    fn add_scope(&mut self) -> usize {
        let locals = self.call_stack.iter().flat_map(|&at| self.code.locals_at(at)).cloned();
        let in_sight: Vec<_> = self.code.globals().chain(locals).filter(|variable| !variable.is_hidden).collect();
        let register = |name: &String| in_sight.iter().rfind(|it| it.name == *name).map(|it| it.register);
        let registers: Vec<_> = self.vocabulary.names.iter().map(register).collect();
        let may_hold_one = |it: &&Variable| {
            registers.contains(&Some(it.register)) && self.code.program.shows_less_than_all_of(it.type_id)
        };
        let holders = in_sight.iter().filter(may_hold_one).map(|it| (it.register, it.type_id)).collect();
        self.scopes.push(Scope { registers, holders });
        self.indices.insert(self.call_stack.clone(), self.scopes.len() - 1);
        self.scopes.len() - 1
    }
}

/// Adds the face-down lists among these values, and within them.
fn find_face_down(decision: &dyn Decision, program: &Program, mut waiting: Vec<(i64, TypeId)>, found: &mut Vec<i64>) {
    let mut seen = FxHashSet::default();
    while let Some((value, id)) = waiting.pop() {
        let kind = program.types.get(id);
        if !kind.is_on_the_heap() || !seen.insert((value, id)) {
            continue;
        }
        if program.is_face_down(id) {
            found.push(value);
        } else if let Type::Record(record) = kind {
            waiting.extend(decision.items(value).zip(program.records[record].fields.iter().map(|it| it.type_id)));
        } else if let Some(item) = kind.item() {
            waiting.extend(decision.items(value).map(|it| (it, item)));
        }
    }
}
