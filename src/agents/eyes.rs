//! What an agent sees at a choice: each variable by its name, the innermost winning, unless it is hidden.

use rustc_hash::FxHashMap;

use super::vocabulary::Vocabulary;
use crate::language::code::{Address, Code, Register};
use crate::language::machine::{Asked, Machine};

pub struct Eyes<'a> {
    code: &'a Code,
    names: Vec<String>,
    /// By question.
    topics: Vec<Option<usize>>,
    labels: Vec<Option<i64>>,
    /// By the calls under way and the choice: the register of each name, and the path.
    places: FxHashMap<Vec<Address>, usize>,
    views: Vec<(Vec<Option<Register>>, u64)>,
    here: Vec<Address>,
}

pub struct Scene<'a> {
    pub machine: &'a Machine<'a>,
    pub topic: usize,
    pub registers: &'a [Option<Register>],
    pub labels: &'a [Option<i64>],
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
        let (topic, (registers, path)) = (self.topic(asked)?, &self.views[view]);
        Some(Scene { machine, topic, registers, labels: &self.labels, path: *path, usual: machine.usual_option(asked) })
    }

    #[cold]
    fn add_view(&mut self, path: u64) -> usize {
        let locals = self.here.iter().flat_map(|&at| self.code.locals_at(at)).cloned();
        let in_sight: Vec<_> = self.code.globals().chain(locals).filter(|variable| !variable.is_hidden).collect();
        let register = |name: &String| in_sight.iter().rfind(|it| it.name == *name).map(|it| it.register);
        self.views.push((self.names.iter().map(register).collect(), path));
        self.places.insert(self.here.clone(), self.views.len() - 1);
        self.views.len() - 1
    }
}
