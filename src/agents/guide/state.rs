//! The state that a guide's features read at a choice: each variable that is not hidden, by its name, with the
//! innermost shadowing the others. Of a face-down list they can read only the size, and of a rival only what it shows.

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
    seats: Vec<i64>,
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
    program: &'a Program,
    /// The records of the seats, and the chooser's own.
    seats: &'a [i64],
    chooser: i64,
}

impl State<'_> {
    /// A field of a record, or a cell of a row. `None` if a tactic could not read it: as there, a seat's secret is in
    /// sight only by way of a variable that names the chooser.
    pub fn field(&self, owner: i64, is_a_variable: bool, field: usize) -> Option<i64> {
        let is_open = || {
            let seat_fields = self.program.seat_fields();
            !self.question.is_simultaneous && seat_fields.get(field).is_some_and(|it| !it.is_private)
        };
        let is_in_sight = !self.seats.contains(&owner) || (is_a_variable && owner == self.chooser) || is_open();
        self.decision.item(owner, field).filter(|_| is_in_sight)
    }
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
            seats: Vec::new(),
        }
    }

    /// `None` at a choice that the vocabulary does not know.
    pub fn choice(&self, decision: &dyn Decision) -> Option<usize> {
        self.choices[decision.question()]
    }

    pub fn state<'s>(&'s mut self, decision: &'s dyn Decision) -> Option<State<'s>> {
        self.call_stack.clear();
        decision.call_stack(&mut self.call_stack);
        let scope = self.indices.get(&self.call_stack).copied().unwrap_or_else(|| self.add_scope(decision));
        let (choice, Scope { registers, holders }) = (self.choice(decision)?, &self.scopes[scope]);
        self.face_down.clear();
        if !self.code.program.face_down.is_empty() {
            let option = self.code.questions[decision.question()].option;
            let values = holders.iter().map(|&(register, id)| (decision.register(register), id));
            let values = values.chain(decision.options().iter().map(|&it| (it, option))).collect();
            find_face_down(decision, &self.code.program, values, &mut self.face_down);
        }
        let (question, program) = (&self.code.questions[decision.question()], &*self.code.program);
        self.seats.clear();
        self.seats.extend(program.seats.iter().flat_map(|it| decision.items(decision.register(it.list as Register))));
        let chooser = self.code.chooser().map_or(0, |number| self.seats[decision.register(number) as usize - 1]);
        let (labels, face_down, seats) = (&self.labels, &self.face_down, &self.seats);
        Some(State { decision, question, choice, registers, labels, face_down, program, seats, chooser })
    }

    #[cold]
    fn add_scope(&mut self, decision: &dyn Decision) -> usize {
        let is_simultaneous = self.code.questions[decision.question()].is_simultaneous;
        let is_shown = |it: &Variable| !(it.is_hidden || (is_simultaneous && self.code.may_give_away_a_move(it)));
        let locals = self.call_stack.iter().flat_map(|&at| self.code.locals_at(at)).cloned();
        let in_sight: Vec<_> = self.code.globals().chain(locals).filter(is_shown).collect();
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
