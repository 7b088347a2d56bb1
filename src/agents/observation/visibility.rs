//! Lists what a player may see at each *site*: a choice, or a call that can lead to one.
//!
//! Hidden variables are never visible. In a game that has any, neither are temporaries, nor which site play is at, as
//! those could depend on a secret.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::language::program::Program;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Address, Code, Instruction, Question, Register, Variable};
use crate::vm::liveness::Liveness;

pub struct Site {
    /// Its source text, numbered if other sites have the same text.
    pub key: String,
    pub question: Option<usize>,
    pub variables: Vec<Visible>,
}

#[derive(Clone)]
pub struct Visible {
    /// Its name and the structure of its type. Locals that share a key are observed as one variable.
    pub key: String,
    /// `None` for a temporary, which is an unnamed number such as the left half of a sum.
    pub named: Option<(String, TypeId)>,
    pub register: Register,
    pub is_global: bool,
    /// Whether it may bear on the choice. Most variables that the rules never read again do not.
    pub is_wanted: bool,
}

/// Names one side's choices of one name and type.
pub fn choice_key(code: &Code, question: &Question) -> String {
    let side = usize::from(question.is_opposed);
    format!("choose {} by {side}: {}", question.name.text, signature(&code.program, question.option, &mut Vec::new()))
}

/// Describes all that an encoder depends on in a type. `records` holds those that have been described already.
fn signature(program: &Program, id: TypeId, records: &mut Vec<usize>) -> String {
    match program.types.get(id) {
        Type::List(_) | Type::Deck(_) if program.is_face_down(id) => "face down".to_owned(),
        Type::List(item) | Type::Deck(item) => format!("[{}]", signature(program, item, records)),
        Type::Record(record) if records.contains(&record) => program.records[record].name.text.clone(),
        Type::Record(record) => {
            records.push(record);
            let fields = program.records[record].fields.iter();
            let fields = fields.map(|it| format!("{}: {}", it.name.text, signature(program, it.type_id, records)));
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        Type::Row(table) => {
            let columns =
                program.tables[table].columns.iter().map(|it| (&it.name, program.types.get(it.type_id).is_whole()));
            format!("{} {:?}", program.tables[table].name.text, Vec::from_iter(columns))
        }
        Type::Number | Type::Truth => "number".to_owned(),
        plain @ (Type::Unknown | Type::Nothing | Type::Fraction | Type::Chance | Type::Dice | Type::Word) => {
            format!("{plain:?}")
        }
    }
}

pub fn sites(code: &Code, liveness: &Liveness) -> BTreeMap<Address, Site> {
    let (addresses, has_secrets) = (code.paths_to(|_| true), code.has_secrets());
    let simultaneous = code.paths_to(|it| it.is_simultaneous);
    let text = |span| code.program.sources.text(span);
    let mut spans = IndexSet::<_>::from_iter(addresses.iter().map(|&at| code.spans[at as usize]));
    spans.sort();
    let site = |&at: &Address| {
        let span = code.spans[at as usize];
        let earlier = spans.iter().take_while(|it| **it != span).filter(|it| text(**it) == text(span)).count();
        let key = format!("{} #{earlier}", text(span));
        let question =
            if let Instruction::Choose(it) = code.instructions[at as usize] { Some(it as usize) } else { None };
        let (asked, may_be_simultaneous) = (question.map(|it| &code.questions[it]), simultaneous.contains(&at));
        let sight = Sight { code, liveness, at, question: asked, has_secrets, may_be_simultaneous };
        let variables = sight.globals().chain(sight.locals()).chain(sight.temporaries(&key)).collect();
        (at, Site { key, question, variables })
    };
    addresses.iter().map(site).collect()
}

/// One site, while its variables are listed.
struct Sight<'a> {
    code: &'a Code,
    liveness: &'a Liveness,
    at: Address,
    question: Option<&'a Question>,
    has_secrets: bool,
    /// Whether it is, or can lead to, a choice in a `together` block.
    may_be_simultaneous: bool,
}

impl Sight<'_> {
    fn shows(&self, variable: &Variable) -> bool {
        !(variable.is_hidden || (self.may_be_simultaneous && self.code.may_give_away_a_move(variable)))
    }

    fn is_live(&self, register: Register) -> bool {
        self.liveness.frames[self.at as usize].holds(register)
    }

    fn visible(&self, variable: &Variable, is_global: bool, is_wanted: bool) -> Visible {
        let signature = signature(&self.code.program, variable.type_id, &mut Vec::new());
        Visible {
            key: format!("{} {}: {signature}", if is_global { "global" } else { "local" }, variable.name),
            named: Some((variable.name.clone(), variable.type_id)),
            register: variable.register,
            is_global,
            is_wanted,
        }
    }

    /// The globals are listed at the choice itself, and not at the calls.
    fn globals(&self) -> impl Iterator<Item = Visible> {
        let (code, frames) = (self.code, &self.liveness.frames);
        let namesakes = self.question.map(|ours| code.paths_to(|it| it.name.text == ours.name.text));
        let set = namesakes.as_ref().map_or(0, |addresses| code.globals_set_at(addresses));
        // Where something is hidden, a variable that is never read again may still hint at it. A metric that is only
        // added to is the exception: it is the designer's measurement, and not part of the game.
        let is_settled = move |register| {
            let choices = namesakes.iter().flatten().filter(|&&at| code.instructions[at as usize].forks());
            choices.into_iter().any(|&at| frames[at as usize].settled.contains(&register))
        };
        // The seats are observed through the chooser's view.
        let is_the_seats =
            |it: &Variable| code.program.seats.iter().any(|seats| seats.list == usize::from(it.register));
        let is_shown = move |it: &Variable| (it.is_written() || code.seats == 0) && !is_the_seats(it) && self.shows(it);
        code.globals().take(set).filter(is_shown).map(move |it| {
            self.visible(&it, true, if self.has_secrets { !is_settled(it.register) } else { self.is_live(it.register) })
        })
    }

    /// A record is wanted even if the rules are done with it, as it may say whose turn it is.
    fn locals(&self) -> impl Iterator<Item = Visible> {
        let is_the_answer = |it: &Variable| self.question.is_some_and(|question| question.chosen == it.register);
        self.code.locals_at(self.at).iter().filter(move |it| self.shows(it) && !is_the_answer(it)).map(|it| {
            let is_a_record = matches!(self.code.program.types.get(it.type_id), Type::Record(_));
            self.visible(it, false, self.has_secrets || it.is_a_copy || is_a_record || self.is_live(it.register))
        })
    }

    /// They are numbered from the last, as tactics add arguments at the front.
    fn temporaries(&self, site: &str) -> impl Iterator<Item = Visible> {
        let is_a_temporary = |register: &&Register| {
            usize::from(**register) > self.code.program.globals.len()
                && self.code.locals_at(self.at).iter().all(|it| it.register != **register)
                && self.question.is_none_or(|it| ![it.legal, it.chosen].contains(register))
        };
        let registers = self.liveness.frames[self.at as usize].numbers.iter().filter(|_| !self.has_secrets);
        registers.filter(is_a_temporary).rev().enumerate().map(move |(number, &register)| Visible {
            key: format!("temporary {number} at {site}"),
            named: None,
            register,
            is_global: false,
            is_wanted: true,
        })
    }
}
