//! What each routine may do beside giving a value, and the places where it may not.

use super::program::{self, Effects, Instance, Program, Role, Routine};
use super::source::{Diagnostics, Span};
use super::tree::{Arithmetic, Builtin, Node, Op, Variable};

impl Effects {
    fn add(&mut self, more: Self) {
        self.rolls = self.rolls.or(more.rolls);
        self.chooses = self.chooses.or(more.chooses);
        self.changes = self.changes.or(more.changes);
        self.reads_hidden = self.reads_hidden.or(more.reads_hidden);
        self.reads_face_down = self.reads_face_down.or(more.reads_face_down);
        self.rearranges |= more.rearranges;
        self.last_global = self.last_global.max(more.last_global);
        self.changed_arguments.extend(more.changed_arguments);
    }
}

/// How much of what a local holds was made by its own routine, and so is seen by nobody else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Own {
    Nothing,
    Outside,
    All,
}

struct Liveness<'a> {
    program: &'a Program,
    instance: &'a Instance,
    routine: &'a Routine,
    own: Vec<Own>,
    complaints: &'a mut Diagnostics,
    doubts: &'a mut Diagnostics,
}

pub fn survey(program: &mut Program, complaints: &mut Diagnostics, doubts: &mut Diagnostics) {
    for at in program.callees_first.clone() {
        let instance = &program.instances[at];
        let routine = &program.routines[instance.routine];
        let mut survey =
            Liveness { program, instance, routine, own: vec![Own::Nothing; routine.locals.len()], complaints, doubts };
        survey.find_own();
        let mut effects = survey.effects(&routine.body);
        match routine.role {
            Role::Tactic => survey.only_looks(&routine.body, &effects, "a tactic", true),
            Role::Requirements => survey.check_requirements(),
            _ => {}
        }
        // Within a routine the list is of all its locals. Its callers need to know only of the arguments.
        effects.changed_arguments.sort_unstable();
        effects.changed_arguments.dedup();
        let is_shared = |&slot: &usize| slot >= routine.arguments && survey.own[slot] == Own::Nothing;
        effects.changes =
            effects.changes.or(effects.changed_arguments.iter().any(is_shared).then_some(routine.name.span));
        effects.changed_arguments.retain(|&slot| slot < routine.arguments);
        program.instances[at].effects = effects;
    }
}

impl Program {
    /// The terms of what `dice(…)` keeps, each with the numbers that it is multiplied by and whether it is taken away.
    pub fn terms<'n>(&self, instance: &Instance, node: &'n Node) -> Vec<(&'n Node, Vec<&'n Node>, bool)> {
        let has_dice = |node: &Node| node.all().any(|it| self.is_dice(instance, it));
        let (inner, factor, negates) = match (&node.op, &node.parts[..]) {
            (Op::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract)), [left, right]) if has_dice(node) => {
                let right = self
                    .terms(instance, right)
                    .into_iter()
                    .map(|(term, by, minus)| (term, by, minus != (*sign == Arithmetic::Subtract)));
                return self.terms(instance, left).into_iter().chain(right).collect();
            }
            (Op::Arithmetic(Arithmetic::Multiply), [dice, by] | [by, dice]) if has_dice(dice) && !has_dice(by) => {
                (dice, Some(by), false)
            }
            (Op::Negate, [dice]) if has_dice(dice) => (dice, None, true),
            _ => return vec![(node, Vec::new(), false)],
        };
        let scaled =
            |(term, by, minus): (_, Vec<_>, bool)| (term, by.into_iter().chain(factor).collect(), minus != negates);
        self.terms(instance, inner).into_iter().map(scaled).collect()
    }

    /// Whether it can be kept unrolled.
    pub fn is_dice(&self, instance: &Instance, node: &Node) -> bool {
        matches!(node.op, Op::Roll(_) | Op::Builtin(Builtin::Roll))
            || self.type_of(instance, node) == super::types::Type::Dice
            || self.holds_dice(node, |owner| self.type_of(instance, owner))
    }

    /// The list or deck in which this node itself adds, drops or replaces an item.
    pub fn rearranged<'n>(&self, instance: &Instance, node: &'n Node) -> Option<&'n Node> {
        match (&node.op, &node.parts[..]) {
            (Op::Builtin(method), [list, ..]) if method.changes_its_owner() => Some(list),
            (Op::Assign(Some(_)), [list, _]) if self.type_of(instance, list).item().is_some() => Some(list),
            (Op::Assign(_), [target, _]) if target.op == Op::Item => target.parts.first(),
            _ => None,
        }
    }
}

impl Liveness<'_> {
    fn find_own(&mut self) {
        for node in self.routine.body.all() {
            match (&node.op, &node.parts[..]) {
                (Op::Let(variable), [value]) => self.own[variable.slot] = self.made(value),
                (Op::Assign(None), [Node { op: Op::Local(slot), .. }, value]) => {
                    self.own[*slot] = self.own[*slot].min(self.made(value))
                }
                (Op::For(variable), [Node { op: Op::Local(slot), .. }, _]) if self.own[*slot] == Own::All => {
                    self.own[variable.slot] = Own::All
                }
                _ => {}
            }
        }
    }

    fn made(&self, value: &Node) -> Own {
        use Builtin::{Copy, Deck, Highest, Lowest, Pool, Reversed, Sorted};
        let with =
            |parts: &[Node]| if parts.iter().all(|part| self.made(part) == Own::All) { Own::All } else { Own::Outside };
        match &value.op {
            Op::Given(_) => self.made(&value.parts[0]),
            Op::Default(_) => Own::Outside,
            _ if !self.program.type_of(self.instance, value).is_stored() => Own::All,
            Op::Builtin(Copy | Pool) | Op::Range => Own::All,
            Op::Local(slot) => self.own[*slot],
            Op::Each(_) => with(&value.parts[2..]),
            Op::List | Op::Make(_) | Op::Arithmetic(_) | Op::Builtin(Deck | Sorted | Reversed | Highest | Lowest) => {
                with(&value.parts)
            }
            _ => Own::Nothing,
        }
    }

    /// The effects of changing the list, deck or record that `owner` gives.
    fn change(&self, owner: &Node, span: Span) -> Effects {
        let mut path = std::iter::successors(Some(owner), |node| {
            node.parts.first().filter(|_| matches!(node.op, Op::Field(_) | Op::Item))
        });
        match (&owner.op, path.find_map(|node| if let Op::Local(slot) = node.op { Some(slot) } else { None })) {
            (Op::Local(_), Some(slot)) => Effects { changed_arguments: vec![slot], ..Effects::default() },
            (_, Some(slot)) if self.own[slot] == Own::All => {
                Effects { changed_arguments: vec![slot], ..Effects::default() }
            }
            (_, None) if self.made(owner) > Own::Nothing => Effects::default(),
            _ => Effects { changes: Some(span), ..Effects::default() },
        }
    }

    fn effects(&mut self, node: &Node) -> Effects {
        let (program, span, mut all) = (self.program, node.span, Effects::default());
        if node.op == Op::Builtin(Builtin::Dice) {
            return self.kept_dice(&node.parts[0]);
        }
        for (place, part) in node.parts.iter().enumerate() {
            let effects = self.effects(part);
            match (&node.op, place) {
                (Op::Say(_), _) => self.only_looks(part, &effects, "`say`", false),
                (Op::Track(..), _) => self.only_looks(part, &effects, "`track`", false),
                (Op::Choose(choice), 0) => self.doubt_secrets(choice, "`from`", part, &effects),
                (Op::Choose(choice), 1) => {
                    self.only_looks(part, &effects, "`where`", false);
                    self.doubt_secrets(choice, "`where`", part, &effects);
                }
                (Op::Choose(_), 2) => self.only_looks(part, &effects, "`default`", true),
                (Op::Assign(_), 1) if self.instance.routine == program::SETUP => {
                    self.check_order(&node.parts[0], part, &effects)
                }
                _ => {}
            }
            all.add(effects);
        }
        for call in self.instance.calls.range((node.id, 0)..=(node.id, usize::MAX)).map(|(_, call)| call) {
            let callee = &program.instances[call.instance].effects;
            let here = |effect: Option<Span>| effect.map(|_| span);
            let (rolls, chooses, changes, reads_hidden) =
                (here(callee.rolls), here(callee.chooses), here(callee.changes), here(callee.reads_hidden));
            let reads_face_down = here(callee.reads_face_down);
            all.add(Effects {
                rolls,
                chooses,
                changes,
                reads_hidden,
                reads_face_down,
                changed_arguments: Vec::new(),
                ..*callee
            });
            callee
                .changed_arguments
                .iter()
                .filter_map(|&at| node.parts.get(at))
                .for_each(|argument| all.add(self.change(argument, span)));
        }
        if let Some(list) = program.rearranged(self.instance, node) {
            all.rearranges |= self.made(list) == Own::Nothing;
            all.add(self.change(list, span));
        }
        if program.looks_into_a_face_down_list(self.instance, node) {
            all.reads_face_down = all.reads_face_down.or(Some(span));
        }
        use Builtin::{Chance, Draw, Hits, Pick, Pool, Roll};
        match (&node.op, &node.parts[..]) {
            (Op::Roll(_) | Op::Builtin(Chance | Draw | Hits | Pick | Pool | Roll), _) => {
                all.rolls = all.rolls.or(Some(span))
            }
            _ if program.holds_dice(node, |owner| program.type_of(self.instance, owner)) => {
                all.rolls = all.rolls.or(Some(span))
            }
            (Op::Choose(_), _) => all.chooses = Some(span),
            (Op::End(..), _) | (Op::Assign(_), [Node { op: Op::Global(_), .. }, _]) => all.changes = Some(span),
            (Op::Assign(_), [Node { op: Op::Field(_), parts, .. }, _]) => all.add(self.change(&parts[0], span)),
            (Op::Global(global), _) => {
                (all.last_global, all.reads_hidden) =
                    (Some(*global), program.globals[*global].is_hidden.then_some(span))
            }
            (Op::Local(slot), _) if self.instance.is_hidden[*slot] => all.reads_hidden = Some(span),
            _ => {}
        }
        // What a routine reads of its own hidden locals is its own business.
        if std::ptr::eq(node, &self.routine.body) && all.reads_hidden.is_some() {
            let is_global = |it: &Node| matches!(it.op, Op::Global(global) if program.globals[global].is_hidden);
            let by_call = self
                .instance
                .calls
                .values()
                .any(|call| program.instances[call.instance].effects.reads_hidden.is_some());
            all.reads_hidden = all.reads_hidden.filter(|_| by_call || node.all().any(is_global));
        }
        all
    }

    fn kept_dice(&mut self, dice: &Node) -> Effects {
        let mut all = Effects::default();
        for (term, factors, _) in self.program.terms(self.instance, dice) {
            let is_rolled =
                self.program.is_dice(self.instance, term) && self.program.type_of(self.instance, term).is_whole();
            for part in if is_rolled { term.parts.iter().collect() } else { vec![term] }.into_iter().chain(factors) {
                let effects = self.effects(part);
                if effects.rolls.is_some() && !is_rolled && self.program.type_of(self.instance, part).is_whole() {
                    let complaint = part.span.error("this cannot be kept unrolled");
                    self.complaints.add(
                        complaint.help("`dice` keeps a sum of dice and numbers; write a function for any other roll"),
                    );
                }
                all.add(effects);
            }
        }
        all
    }

    fn only_looks(&mut self, node: &Node, effects: &Effects, what: &str, is_an_agent: bool) {
        let changes = effects.changes.or((!effects.changed_arguments.is_empty()).then_some(node.span));
        let before = "do that on the line before, and keep the result with `let`";
        let sins = [
            (effects.rolls, "roll", before),
            (effects.chooses, "choose", before),
            (
                changes,
                "change the game",
                "a function that is used here may change only lists and records that it has made or copied",
            ),
            (
                effects.reads_hidden.filter(|_| is_an_agent),
                "read a hidden variable",
                "players cannot see it, so they cannot go by it",
            ),
            (
                effects.reads_face_down.filter(|_| is_an_agent),
                "look into a list that a hidden variable is drawn from",
                "what is left in it would give the secret away, so players see only its `len`",
            ),
        ];
        if let Some((span, deed, help)) = sins.into_iter().find_map(|(span, deed, help)| Some((span?, deed, help))) {
            let complaint =
                span.error(format!("{what} may not {deed}, but `{}` does", self.program.sources.quote(span)));
            self.complaints.add(if self.routine.role == Role::Tactic && help == before {
                complaint
            } else {
                complaint.help(help)
            });
        }
    }

    /// Players know their legal options, so those may depend on a secret. That is seldom meant.
    fn doubt_secrets(&mut self, choice: &Variable, clause: &str, part: &Node, effects: &Effects) {
        let is_face_down = part.given().is_some() && self.program.is_face_down(self.instance.nodes[part.id]);
        let secret = effects.reads_hidden.or(effects.reads_face_down).or(is_face_down.then_some(part.span));
        if let Some(span) = secret.filter(|span| span.file == 0) {
            let cause = format!(
                "{clause} reads a secret here, so the legal options for `{}` tell the players something about it",
                choice.name.text
            );
            self.doubts.add(
                span.error(cause)
                    .help("if they should not know, offer every option, and test the secret after the choice"),
            );
        }
    }

    fn check_order(&mut self, target: &Node, value: &Node, effects: &Effects) {
        if let (Op::Global(global), Some(last)) = (&target.op, effects.last_global)
            && last >= *global
        {
            let [early, late] = [*global, last].map(|it| &self.program.globals[it].name.text);
            let complaint = value.span.error(format!("this uses `{late}` before it has a value"));
            self.complaints.add(if last == *global {
                complaint
            } else {
                complaint.help(format!("globals are set in the order written, so put `{late}` above `{early}`"))
            });
        }
    }

    fn check_requirements(&mut self) {
        for requirement in &self.routine.body.parts {
            let effects = self.effects(requirement);
            self.only_looks(requirement, &effects, "a `require` outside all blocks", false);
            if let Some(global) = effects.last_global {
                let name = &self.program.globals[global].name.text;
                let complaint = requirement.span.error(format!(
                    "a `require` outside all blocks is about parameters, but `{name}` has a value only in play"
                ));
                self.complaints.add(complaint.help("move it into `play`"));
            }
        }
    }
}
