//! Builds an agent's observation at a choice. The agent observes each variable that is not hidden, by its name, with
//! the innermost shadowing the others. Of a face-down list it observes only the size.

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::Vocabulary;
use crate::language::program::Program;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Address, Code, Register, Variable};
use crate::vm::interpreter::{Asked, Machine};

pub struct Eyes<'a> {
    code: &'a Code,
    names: Vec<String>,
    /// By question.
    topics: Vec<Option<usize>>,
    labels: Vec<Option<i64>>,
    /// By the calls under way and the choice: a position among the views.
    places: FxHashMap<Vec<Address>, usize>,
    views: Vec<View>,
    here: Vec<Address>,
    face_down: Vec<i64>,
}

struct View {
    /// For each name.
    registers: Vec<Option<Register>>,
    path: u64,
    /// The variables in sight that may be, or may hold, a face-down list.
    holders: Vec<(Register, TypeId)>,
}

pub struct Scene<'a> {
    pub machine: &'a Machine<'a>,
    pub topic: usize,
    pub registers: &'a [Option<Register>],
    pub labels: &'a [Option<i64>],
    /// The lists in sight that show only their size.
    pub face_down: &'a [i64],
    pub path: u64,
    /// The position of the fixed agent's option.
    pub usual: usize,
}

impl<'a> Eyes<'a> {
    pub fn new(code: &'a Code, vocabulary: &Vocabulary) -> Self {
        Self {
            code,
            names: vocabulary.watched(),
            topics: code.questions.iter().map(|question| vocabulary.topic_of(code, question)).collect(),
            labels: vocabulary.labels.iter().map(|label| label.value(code)).collect(),
            places: FxHashMap::default(),
            views: Vec::new(),
            here: Vec::new(),
            face_down: Vec::new(),
        }
    }

    /// `None` at a choice that the vocabulary does not know.
    pub fn topic(&self, asked: Asked) -> Option<usize> {
        self.topics[asked.question]
    }

    pub fn look<'s>(&'s mut self, machine: &'s Machine<'s>, asked: Asked) -> Option<Scene<'s>> {
        self.here.clear();
        self.here.extend(machine.calls().chain([asked.at as Address]));
        let view = self.places.get(&self.here).copied().unwrap_or_else(|| self.add_view(machine.path(asked)));
        let (topic, View { registers, path, holders }) = (self.topic(asked)?, &self.views[view]);
        self.face_down.clear();
        if !self.code.program.face_down.is_empty() {
            let option = self.code.questions[asked.question].option;
            let values = holders.iter().map(|&(register, id)| (machine.get(register), id));
            find_face_down(
                machine,
                &self.code.program,
                values.chain(machine.options().iter().map(|&it| (it, option))).collect(),
                &mut self.face_down,
            );
        }
        let (labels, face_down) = (&self.labels, &self.face_down);
        Some(Scene {
            machine,
            topic,
            registers,
            labels,
            face_down,
            path: *path,
            usual: machine.fixed_agent_option(asked),
        })
    }

    #[cold]
    fn add_view(&mut self, path: u64) -> usize {
        let locals = self.here.iter().flat_map(|&at| self.code.locals_at(at)).cloned();
        let in_sight: Vec<_> = self.code.globals().chain(locals).filter(|variable| !variable.is_hidden).collect();
        let register = |name: &String| in_sight.iter().rfind(|it| it.name == *name).map(|it| it.register);
        let registers: Vec<_> = self.names.iter().map(register).collect();
        let may_hold_one = |it: &&Variable| {
            registers.contains(&Some(it.register)) && self.code.program.shows_less_than_all_of(it.type_id)
        };
        let holders = in_sight.iter().filter(may_hold_one).map(|it| (it.register, it.type_id)).collect();
        self.views.push(View { registers, path, holders });
        self.places.insert(self.here.clone(), self.views.len() - 1);
        self.views.len() - 1
    }
}

/// Adds the face-down lists among these values, and within them.
fn find_face_down(machine: &Machine<'_>, program: &Program, mut waiting: Vec<(i64, TypeId)>, found: &mut Vec<i64>) {
    let mut seen = FxHashSet::default();
    while let Some((value, id)) = waiting.pop() {
        let (kind, items) = (program.types.get(id), || machine.items(value).iter().copied());
        match kind {
            _ if !kind.is_on_the_heap() || !seen.insert((value, id)) => {}
            _ if program.is_face_down(id) => found.push(value),
            Type::Record(record) => {
                waiting.extend(items().zip(program.records[record].fields.iter().map(|it| it.type_id)))
            }
            Type::List(item) | Type::Deck(item) => waiting.extend(items().map(|it| (it, item))),
            Type::Unknown
            | Type::Nothing
            | Type::Number
            | Type::Truth
            | Type::Fraction
            | Type::Chance
            | Type::Dice
            | Type::Word
            | Type::Row(_) => {}
        }
    }
}
