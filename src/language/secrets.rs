//! What the players cannot see: a taint analysis that starts from each `hidden let`.
//!
//! A secret stays hidden when it is passed to a function or looped over, and so does anything that is worked out from
//! it on the way. A function gets an instance of its own for each mix of open and hidden arguments. Only an open `let`
//! or an assignment reveals a value.
//!
//! A list or a deck that is drawn from into something hidden lies face down, and shows only its size. Otherwise a player
//! could tell the hidden card from those that are left.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::program::{Instance, Program, Role};
use super::source::Span;
use super::tree::{Builtin, Node, Op};
use super::types::{Type, TypeId};

/// Sets each instance's hidden locals, and the program's face-down lists, reveals and secret choices.
pub fn spread(program: &mut Program) {
    let locals = program.routines.iter().flat_map(|routine| &routine.locals);
    if !locals.map(|it| it.is_hidden).chain(program.globals.iter().map(|it| it.is_hidden)).any(|is_hidden| is_hidden) {
        return;
    }
    let as_typed = program.instances.clone();
    // A loop over a face-down list hides its variable, which may in turn lay further lists face down.
    loop {
        (program.instances, program.reveals) = Specialiser::run(program, &as_typed);
        let (known, Draws { lists, choices, .. }) = (program.face_down.len(), Draws::into_secrets(program));
        program.face_down.extend(lists);
        program.secret_choices = choices;
        if program.face_down.len() == known {
            return;
        }
    }
}

impl Program {
    pub fn is_face_down(&self, id: TypeId) -> bool {
        !self.face_down.is_empty() && self.face_down.contains(&self.types.alias_class(id))
    }

    /// Whether a value of this type is a face-down list, or may hold one.
    pub fn shows_less_than_all_of(&self, id: TypeId) -> bool {
        let (mut waiting, mut records) = (vec![id], HashSet::new());
        while let Some(id) = waiting.pop().filter(|_| !self.face_down.is_empty()) {
            match self.types.get(id) {
                _ if self.is_face_down(id) => return true,
                Type::Record(record) if records.insert(record) => {
                    waiting.extend(self.records[record].fields.iter().map(|it| it.type_id))
                }
                other => waiting.extend(other.item()),
            }
        }
        false
    }

    /// Whether this node itself reads more of a face-down list than its size. Drawing from one reads nothing.
    pub fn looks_into_a_face_down_list(&self, instance: &Instance, node: &Node) -> bool {
        use Builtin::{Add, Clear, Copy, Draw, If, Insert, Len, Pick, Pop, Remove};
        let is_face_down = |part: &Node| self.is_face_down(instance.nodes[part.id]);
        match &node.op {
            _ if self.face_down.is_empty() => false,
            Op::Builtin(Add | Clear | Copy | Draw | If | Insert | Len | Pick | Pop | Remove) => false,
            // Lists are equal by their contents, all the way down.
            Op::Compare(_) | Op::In | Op::Builtin(Builtin::IndexOf) | Op::Match => {
                node.parts.iter().any(|part| self.types.layers(instance.nodes[part.id]).any(|it| self.is_face_down(it)))
            }
            Op::Builtin(_) | Op::Item | Op::Arithmetic(_) | Op::Each(_) => node.parts.iter().any(is_face_down),
            Op::For(_) => is_face_down(&node.parts[0]),
            _ => false,
        }
    }

    /// A sentence on each of the first lines of the designer's own file that reveal a secret.
    pub fn reveals_in_words(&self) -> impl Iterator<Item = String> {
        const MOST: usize = 12;
        self.reveals.iter().filter(|span| span.file == 0).take(MOST).map(|&span| {
            let (line, text) = (self.sources.place(span).line(), self.sources.quote(span));
            format!("Line {line} reveals a secret, by changing what the players can see: `{text}`.")
        })
    }

    /// Whether this is a hidden variable, or a field or an item of one.
    fn is_within_a_secret(&self, instance: &Instance, place: &Node) -> bool {
        match place.op {
            Op::Field(_) | Op::Item => self.is_within_a_secret(instance, &place.parts[0]),
            _ => self.names_a_secret(instance, place),
        }
    }

    fn names_a_secret(&self, instance: &Instance, node: &Node) -> bool {
        match node.op {
            Op::Local(slot) => instance.is_hidden[slot],
            Op::Global(global) => self.globals[global].is_hidden,
            _ => false,
        }
    }
}

/// Copies instances, so that each call has one that knows which of its arguments are hidden.
struct Specialiser<'a> {
    program: &'a Program,
    as_typed: &'a [Instance],
    instances: Vec<Instance>,
    /// By the instance as it was typed, and its hidden locals on entry.
    copies: HashMap<(usize, Vec<bool>), usize>,
    /// For each instance: the one that it is a copy of, and whether it returns a secret, once that is known.
    originals: Vec<usize>,
    returns_a_secret: Vec<Option<bool>>,
    reveals: BTreeSet<Span>,
    /// Whether a secret decides if the node that is being visited is played at all.
    is_under_a_secret: bool,
}

impl<'a> Specialiser<'a> {
    fn run(program: &'a Program, as_typed: &'a [Instance]) -> (Vec<Instance>, BTreeSet<Span>) {
        let copies = (0..).zip(as_typed).map(|(at, it)| ((at, it.is_hidden.clone()), at)).collect();
        let (instances, originals) = (as_typed.to_vec(), (0..as_typed.len()).collect());
        let (returns_a_secret, reveals) = (vec![None; as_typed.len()], BTreeSet::new());
        let mut this = Self {
            program,
            as_typed,
            instances,
            copies,
            originals,
            returns_a_secret,
            reveals,
            is_under_a_secret: false,
        };
        // Calls may nest deeper than the stack would allow, so an instance is put off until its callees are done.
        let mut waiting: Vec<usize> = (0..as_typed.len()).collect();
        while let Some(at) = waiting.pop() {
            if this.returns_a_secret[at].is_none() {
                let (mut unfinished, mut returns_a_secret) = (Vec::new(), false);
                this.instances[at].calls.clone_from(&as_typed[this.originals[at]].calls);
                this.visit(
                    at,
                    &program.routines[this.instances[at].routine].body,
                    &mut unfinished,
                    &mut returns_a_secret,
                );
                this.returns_a_secret[at] = unfinished.is_empty().then_some(returns_a_secret);
                waiting.extend((!unfinished.is_empty()).then_some(at).into_iter().chain(unfinished));
            }
        }
        (this.instances, this.reveals)
    }

    /// Returns whether the node's value is a secret.
    fn visit(&mut self, at: usize, node: &Node, unfinished: &mut Vec<usize>, returns_a_secret: &mut bool) -> bool {
        let (program, mut parts) = (self.program, Vec::new());
        let routine = &program.routines[self.instances[at].routine];
        let was_under_a_secret = self.is_under_a_secret;
        for part in &node.parts {
            let is_secret = self.visit(at, part, unfinished, returns_a_secret);
            self.is_under_a_secret |=
                is_secret && parts.is_empty() && matches!(node.op, Op::If | Op::While | Op::Match);
            let instance = &mut self.instances[at];
            let has_secret_items = is_secret || program.is_face_down(instance.nodes[part.id]);
            if let (Op::For(item) | Op::Each(item), []) = (&node.op, &parts[..]) {
                instance.is_hidden[item.slot] |= has_secret_items;
            }
            let unwritten = routine.locals.iter().enumerate().rev().take_while(|(_, it)| it.shows.is_some());
            unwritten
                .filter(|(_, it)| it.shows == Some(part.id))
                .for_each(|(slot, _)| instance.is_hidden[slot] |= is_secret);
            parts.push(is_secret);
        }
        self.is_under_a_secret = was_under_a_secret;
        let instance = &self.instances[at];
        let mut is_secret = parts.contains(&true)
            || program.names_a_secret(instance, node)
            || program.looks_into_a_face_down_list(instance, node);
        *returns_a_secret |= node.op == Op::Return && is_secret;
        let stores_a_secret = parts.last() == Some(&true);
        let reveals = match &node.op {
            Op::Let(variable) => stores_a_secret && !instance.is_hidden[variable.slot],
            Op::Assign(_) | Op::Builtin(Builtin::Add | Builtin::Insert) => {
                (stores_a_secret || was_under_a_secret) && !program.is_within_a_secret(instance, &node.parts[0])
            }
            _ => false,
        };
        self.reveals.extend(reveals.then_some(node.span));
        let calls: Vec<_> = instance.calls.range((node.id, 0)..=(node.id, usize::MAX)).map(|(key, _)| *key).collect();
        for key in calls {
            let written = if matches!(node.op, Op::Routine(_)) { &parts[..] } else { &[] };
            let Some(callee) = self.specialise(at, key, written) else { continue };
            match self.returns_a_secret[callee] {
                Some(returns_one) => is_secret |= returns_one,
                None => unfinished.push(callee),
            }
        }
        is_secret
    }

    /// Points a call at the instance for its hidden arguments. A tactic that names a secret is dropped instead.
    fn specialise(&mut self, caller: usize, key: (usize, usize), written: &[bool]) -> Option<usize> {
        let Instance { calls, is_hidden, .. } = &mut self.instances[caller];
        let (original, routine) = (calls.get(&key)?.instance, &self.program.routines[key.1]);
        let passed: Vec<bool> =
            written.iter().copied().chain(calls[&key].locals.iter().map(|&slot| is_hidden[slot])).collect();
        if routine.role == Role::Tactic && passed.contains(&true) {
            for tactic in self.program.tactics.iter().filter(|it| it.preferred == key.1 || it.when == Some(key.1)) {
                tactic.when.into_iter().chain([tactic.preferred]).for_each(|part| drop(calls.remove(&(key.0, part))));
            }
            return None;
        }
        let mut is_hidden = self.as_typed[original].is_hidden.clone();
        (0..routine.arguments).chain(routine.locals.len()..).zip(passed).for_each(|(slot, it)| is_hidden[slot] = it);
        let callee = *self.copies.entry((original, is_hidden.clone())).or_insert(self.instances.len());
        if callee == self.instances.len() {
            self.instances.push(Instance { is_hidden, ..self.as_typed[original].clone() });
            self.originals.push(original);
            self.returns_a_secret.push(None);
        }
        self.instances[caller].calls.get_mut(&key)?.instance = callee;
        Some(callee)
    }
}

/// Follows what is stored in a hidden place back to the lists that it was drawn from.
struct Draws<'a> {
    program: &'a Program,
    /// The locals, by instance and slot, whose values go on into a hidden place.
    locals: HashSet<(usize, usize)>,
    /// The instances whose results do.
    results: HashSet<usize>,
    lists: BTreeSet<TypeId>,
    /// The names of the choices whose answers go into a hidden place.
    choices: BTreeSet<Span>,
}

impl<'a> Draws<'a> {
    fn into_secrets(program: &'a Program) -> Self {
        let (locals, results, lists, choices) = Default::default();
        let mut this = Self { program, locals, results, lists, choices };
        loop {
            let known = this.locals.len() + this.results.len();
            for (at, instance) in program.instances.iter().enumerate() {
                program.routines[instance.routine].body.all().for_each(|node| this.look_at(at, node));
            }
            if this.locals.len() + this.results.len() == known {
                return this;
            }
        }
    }

    fn leads_to_a_secret(&self, at: usize, slot: usize) -> bool {
        self.program.instances[at].is_hidden[slot] || self.locals.contains(&(at, slot))
    }

    /// Whether this variable, or this field or item of one, is hidden or goes on into something that is.
    fn is_a_hidden_place(&self, at: usize, place: &Node) -> bool {
        match place.op {
            Op::Local(slot) => self.leads_to_a_secret(at, slot),
            Op::Field(_) | Op::Item => self.is_a_hidden_place(at, &place.parts[0]),
            _ => self.program.names_a_secret(&self.program.instances[at], place),
        }
    }

    fn look_at(&mut self, at: usize, node: &Node) {
        let instance = &self.program.instances[at];
        match (&node.op, &node.parts[..]) {
            (Op::Let(variable) | Op::For(variable), [value, ..]) if self.leads_to_a_secret(at, variable.slot) => {
                // Looping over an open list takes nothing out of it.
                self.follow(at, value, matches!(node.op, Op::Let(_)));
            }
            (Op::Assign(_) | Op::Builtin(Builtin::Add | Builtin::Insert), [place, .., value])
                if self.is_a_hidden_place(at, place) =>
            {
                self.follow(at, value, true);
            }
            (Op::Builtin(Builtin::Remove), [list, item]) if item.all().any(|it| self.is_a_hidden_place(at, it)) => {
                self.lay_face_down(at, list);
            }
            (Op::Return, [value]) if self.results.contains(&at) => self.follow(at, value, true),
            (Op::Routine(routine), arguments) => {
                let callee = instance.calls[&(node.id, *routine)].instance;
                for (slot, argument) in arguments.iter().enumerate() {
                    if self.leads_to_a_secret(callee, slot) {
                        self.follow(at, argument, self.locals.contains(&(callee, slot)));
                    }
                }
            }
            _ => {}
        }
    }

    /// `is_carried` says that the value is stored as it is, and is not just used to work something out.
    fn follow(&mut self, at: usize, value: &Node, is_carried: bool) {
        let instance = &self.program.instances[at];
        let calls = instance.calls.range((value.id, 0)..=(value.id, usize::MAX));
        self.results.extend(calls.map(|(_, call)| call.instance));
        match value.op {
            Op::Builtin(Builtin::Draw | Builtin::Pop) => self.lay_face_down(at, &value.parts[0]),
            Op::Local(slot) if is_carried => match self.choice_of(at, slot) {
                // The players know what they chose, wherever it goes.
                Some(name) => drop(self.choices.insert(name)),
                None => drop(self.locals.insert((at, slot))),
            },
            _ => {}
        }
        let holds_its_parts = matches!(
            value.op,
            Op::List
                | Op::Make(_)
                | Op::Given(_)
                | Op::Builtin(Builtin::Deck | Builtin::Sorted | Builtin::Reversed | Builtin::Copy)
        ) || matches!(value.op, Op::Arithmetic(_))
            && self.program.type_of(instance, value).item().is_some();
        for (place, part) in value.parts.iter().enumerate() {
            let is_a_branch = value.op == Op::Builtin(Builtin::If) && place > 0;
            self.follow(at, part, is_carried && (holds_its_parts || is_a_branch));
        }
    }

    /// The name of the choice that fills this local, if one does.
    fn choice_of(&self, at: usize, slot: usize) -> Option<Span> {
        let body = &self.program.routines[self.program.instances[at].routine].body;
        body.all().find_map(|node| match &node.op {
            Op::Choose(choice) if choice.slot == slot => Some(choice.name.span),
            _ => None,
        })
    }

    /// A list that is hidden by its own name needs nothing more.
    fn lay_face_down(&mut self, at: usize, list: &Node) {
        let instance = &self.program.instances[at];
        if !self.program.names_a_secret(instance, list) {
            self.lists.insert(self.program.types.alias_class(instance.nodes[list.id]));
        }
    }
}
