//! Choices: the legal options, the agent's pick among them, and the tactics that overrule it.

use std::collections::HashSet;

use super::Lowering;
use super::expressions::is_equal_only_to_itself;
use crate::fraction;
use crate::language::data::Datum;
use crate::language::limits::ITEMS;
use crate::language::program::Tactic;
use crate::language::tree::{Builtin, Comparison, Node, Op, Variable};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{
    Agent, Instruction, ListOperation, Preference, PreferenceSource, Probe, Purpose, Question, Register,
};

/// In bytes, of a choice's options or its test.
const LONGEST_QUOTED: usize = 200;

#[derive(Clone, Copy)]
struct Choice<'n> {
    node: &'n Node,
    variable: &'n Variable,
    option: TypeId,
    /// The list of legal options, and the variable that takes one.
    legal: Register,
    chosen: Register,
    /// The options, if they are always the same.
    known: Option<&'n [i64]>,
}

impl<'a> Lowering<'a> {
    pub(super) fn choose(&mut self, node: &Node, variable: &Variable) {
        let [options, test, _, opposed] = &node.parts[..] else { return };
        let (option, chosen) = (self.instance.locals[variable.slot], self.locals[variable.slot]);
        let no_option = format!("there is no legal option for `{}`", variable.name.text);
        if let Some((default, best)) = self.default_among_the_legal(node, variable) {
            let winner = self.best(default, &default.parts[0], best, Some((&no_option, &[options, test])));
            self.set(chosen, winner);
            return self.tell(|_| format!("Chooses {}: ", variable.name.text), chosen, option);
        }
        let known = match (&options.op, &options.parts[..]) {
            (Op::Absent, _) => Some(vec![0, 1]),
            (Op::Range, [first, last]) => {
                let ends = self
                    .known(first)
                    .zip(self.known(last))
                    .filter(|(first, last)| first.abs_diff(*last) < ITEMS as u64);
                ends.map(|(first, last)| (first..=last).collect())
            }
            _ => self.known_items(options),
        };
        let known = known.filter(|items| test.given().is_none() && !items.is_empty());
        let (theirs, done) = (self.label(), self.label());
        if known.is_none() {
            self.try_the_default(node, variable, done);
        }
        let legal = match &known {
            Some(items) => self.fixed_list(Type::List(option), items.clone()),
            None => {
                let legal = self.legal_options(options.given(), test.given(), option, chosen);
                let (count, has_some) = (self.reserve(Type::Number), self.label());
                self.emit(Instruction::Len(count, legal));
                self.jump_if_zero(count, false, has_some);
                self.fail(&no_option, &[options, test]);
                self.place(has_some);
                legal
            }
        };

        let choice = Choice { node, variable, option, legal, chosen, known: known.as_deref() };
        self.branch(opposed, true, theirs);
        if opposed.op != Op::Truth(true) {
            self.decide(choice, self.inputs.player, false);
            self.overrule(choice);
            self.tell(|_| format!("Chooses {}: ", variable.name.text), chosen, option);
        }
        if opposed.given().is_some() {
            self.emit(Instruction::Jump(done.0));
            self.place(theirs);
            self.decide(choice, self.inputs.opponent, true);
            self.tell(|_| format!("The opponent chooses {}: ", variable.name.text), chosen, option);
        }
        self.place(done);
        self.mark_options(choice);
    }

    fn legal_options(
        &mut self,
        options: Option<&Node>,
        test: Option<&Node>,
        option: TypeId,
        chosen: Register,
    ) -> Register {
        let list = self.scratch(Type::List(option));
        let offer = |this: &mut Self, item: Register| {
            this.set(chosen, item);
            let push = match test {
                Some(test) => Instruction::PushIf { list, item, test: this.value(test) },
                None => Instruction::Push { list, item },
            };
            this.emit(push);
        };
        match options {
            Some(options) => self.scoped(|this| this.each(options, None, &[], &mut |this, item, _| offer(this, item))),
            None => {
                for truth in [0, 1] {
                    let item = self.constant(truth);
                    offer(self, item);
                }
            }
        }
        list
    }

    /// The tactics for this choice that have their names in sight here.
    fn tactics(&self, choice: Choice<'_>) -> impl Iterator<Item = &'a Tactic> + use<'a> {
        let (instance, node) = (self.instance, choice.node.id);
        self.program.tactics.iter().filter(move |tactic| instance.calls.contains_key(&(node, tactic.preferred)))
    }

    fn decide(&mut self, choice: Choice<'_>, agent: Agent, is_opposed: bool) {
        if agent == Agent::Novice && !self.inputs.have_a_player() {
            return self.pick_any(choice);
        }
        let follows_keys = agent == Agent::Fixed && !is_opposed;
        let key = self.tactics(choice).find(|tactic| tactic.rule.is_none() && follows_keys);
        let Choice { node, variable, option, legal, chosen, .. } = choice;
        let default = node.parts[2].given().filter(|_| self.inputs.need_defaults());
        match (key, default) {
            (Some(key), _) => self.follow(choice, key),
            (None, Some(default)) if self.is_always_legal(choice, default) => self.value_into(chosen, default),
            (None, Some(default)) => {
                let preferred = self.value(default);
                let from = if agent == Agent::Fixed { PreferenceSource::Default } else { PreferenceSource::Suggestion };
                self.grant(choice, from, preferred, self.kind(default));
            }
            (None, None) => {
                let first = self.constant(1);
                self.emit(Instruction::Item(chosen, legal, first));
            }
        }
        if agent == Agent::Fixed && (is_opposed || self.tactics(choice).all(|tactic| tactic.rule.is_none())) {
            self.note_if_unvarying(
                choice,
                key.map(|key| &self.program.routines[key.preferred].body.parts[0]).or(default),
            );
        }
        if self.inputs.have_a_player() {
            let (name, default, as_a_loop) = (variable.name.clone(), default.map(|it| it.span), self.as_a_loop(choice));
            self.emit(Instruction::Choose(self.code.questions.len() as u32));
            self.code.questions.push(Question { name, is_opposed, option, legal, chosen, default, as_a_loop });
        }
    }

    /// A loop that waits for another answer never ends, so its fault names these.
    fn note_if_unvarying(&mut self, Choice { node, variable, .. }: Choice<'_>, preferred: Option<&Node>) {
        let (name, is_unconditional) = (&variable.name.text, node.parts[0].given().or(node.parts[1].given()).is_none());
        let answer = match preferred {
            None if is_unconditional => "false, as it has no `default`".to_owned(),
            None => "its first legal option, as it has no `default`".to_owned(),
            Some(preferred) if Datum::of(preferred).is_some() => self.program.sources.quote(preferred.span),
            Some(_) => return,
        };
        self.code
            .constant_choices
            .push((self.here() - 1, format!("the fixed agent always answers `{name}` with {answer}")));
    }

    fn pick_any(&mut self, Choice { node, legal, chosen, known, .. }: Choice<'_>) {
        let differ = match known {
            Some(options) => options.iter().collect::<HashSet<_>>().len() == options.len(),
            None => matches!(node.parts[0].op, Op::Range | Op::Table(_) | Op::Absent),
        };
        let any = if differ { ListOperation::AnyOption } else { ListOperation::AnyDistinct };
        self.emit(Instruction::OnList(any, chosen, legal, legal));
    }

    /// A tactic works the options out again, so they must come to the same, from nothing that is hidden.
    fn as_a_loop(&self, Choice { node, variable, .. }: Choice<'_>) -> Option<String> {
        let (program, locals, name) = (self.program, &self.this_routine().locals, &variable.name.text);
        let only_looks = |part: &Node| match part.op {
            _ if program.is_face_down(self.id(part)) => false,
            Op::Local(slot) => {
                !self.instance.is_hidden[slot] && (slot == variable.slot || locals[slot].name.text != *name)
            }
            Op::Global(global) => !program.globals[global].is_hidden,
            Op::Routine(routine) => {
                let effects = &program.instances[self.instance.calls[&(part.id, routine)].instance].effects;
                effects
                    .rolls
                    .or(effects.chooses)
                    .or(effects.changes)
                    .or(effects.reads_hidden)
                    .or(effects.reads_face_down)
                    .is_none()
                    && effects.changed_arguments.is_empty()
                    && !self.kind(part).is_stored()
                    && !program.sources.text(part.span).starts_with("previous")
            }
            Op::Make(_) | Op::Builtin(Builtin::Copy | Builtin::Chance | Builtin::Pick) => false,
            Op::Builtin(method) if method.changes_its_owner() => false,
            _ => !program.is_dice(self.instance, part),
        };
        let text = |part: &Node| {
            let text = program.sources.text(part.span).lines().map(str::trim).collect::<Vec<_>>().join(" ");
            (part.all().all(only_looks) && !text.contains('#') && text.len() <= LONGEST_QUOTED).then_some(text)
        };
        let options = text(node.parts[0].given()?)?;
        Some(match node.parts[1].given() {
            Some(test) => format!("{name} in {options} if {}", text(test)?),
            None => format!("{name} in {options}"),
        })
    }

    fn is_always_legal(&self, choice: Choice<'_>, preferred: &Node) -> bool {
        let is_legal = |value: i64| choice.known.is_some_and(|options| options.contains(&value));
        match (&preferred.op, &preferred.parts[..]) {
            _ if self.program.types.get(choice.option) == Type::Fraction && self.kind(preferred) != Type::Fraction => {
                false
            }
            (Op::Builtin(Builtin::If), [_, either @ ..]) => {
                either.iter().all(|preferred| self.is_always_legal(choice, preferred))
            }
            (Op::Compare(_) | Op::And | Op::Or | Op::Not | Op::In, _) => is_legal(0) && is_legal(1),
            _ => self.known(preferred).is_some_and(is_legal),
        }
    }

    /// The first rule that fits decides.
    fn overrule(&mut self, choice: Choice<'_>) {
        let done = self.label();
        for (tactic, rule) in self.tactics(choice).filter_map(|tactic| Some((tactic, tactic.rule?))) {
            let next = self.label();
            if let Some(when) = tactic.when {
                let fits = self.call(choice.node, when, &[]);
                self.jump_if_zero(fits, true, next);
            }
            self.follow(choice, tactic);
            self.emit(Instruction::Fired(rule as u32));
            self.emit(Instruction::Jump(done.0));
            self.place(next);
        }
        self.place(done);
    }

    fn follow(&mut self, choice: Choice<'_>, tactic: &Tactic) {
        let instance = &self.program.instances[self.instance.calls[&(choice.node.id, tactic.preferred)].instance];
        let preferred = self.call(choice.node, tactic.preferred, &[]);
        self.grant(
            choice,
            tactic.rule.map_or(PreferenceSource::Key, PreferenceSource::Rule),
            preferred,
            self.program.types.get(instance.result),
        );
    }

    /// Takes the legal option that is nearest to a wish, and counts the times that it is not the wish itself.
    fn grant(&mut self, choice: Choice<'_>, from: PreferenceSource, mut preferred: Register, wished: Type) {
        let Choice { variable, legal, chosen, known, .. } = choice;
        let option = self.program.types.get(choice.option);
        if wished == Type::Word && option != Type::Word {
            let name = std::mem::replace(&mut preferred, self.reserve(Type::Number));
            self.emit(Instruction::OnList(ListOperation::Named, preferred, legal, name));
        } else if option == Type::Fraction && wished != Type::Fraction {
            let (whole, one) = (std::mem::replace(&mut preferred, self.reserve(option)), self.constant(fraction::ONE));
            self.emit(Instruction::Multiply(preferred, whole, one));
        }
        let is_a_number = option.is_whole() || matches!(option, Type::Fraction | Type::Chance);
        let run =
            known.filter(|all| option.is_whole() && all.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])));
        if let Some(run) = run {
            let [first, last] = [run[0], run[run.len() - 1]].map(|end| self.constant(end));
            self.emit(Instruction::Max(chosen, preferred, first));
            self.emit(Instruction::Min(chosen, chosen, last));
        } else if is_a_number {
            self.emit(Instruction::OnList(ListOperation::Nearest, chosen, legal, preferred));
        } else if is_equal_only_to_itself(option) {
            let (is_legal, first, one) = (self.reserve(Type::Number), self.reserve(option), self.constant(1));
            self.emit(Instruction::Count {
                to: is_legal,
                list: legal,
                comparison: Comparison::Equal,
                value: preferred,
            });
            self.emit(Instruction::Item(first, legal, one));
            self.emit(Instruction::Select { to: chosen, test: is_legal, yes: preferred, no: first });
        } else {
            self.emit(Instruction::OnList(ListOperation::Preferred, chosen, legal, preferred));
        }
        // Any number will do for true.
        if option != Type::Truth || known.is_none() {
            let (fell_back, (granted, asked)) =
                (self.reserve(Type::Truth), self.by_contents(option, chosen, preferred));
            let preferred = Preference {
                choice: variable.name.text.clone(),
                from,
                is_a_number: is_a_number && option != Type::Truth,
            };
            let number = self.code.preferences.insert_full(preferred).0 as u32;
            self.emit(Instruction::Unequal(fell_back, granted, asked));
            self.emit(Instruction::FellBack(number, fell_back));
        }
    }

    /// Options that are made in play, such as records, are not the same from one trial to the next.
    fn mark_options(&mut self, Choice { variable, option, legal, chosen, .. }: Choice<'_>) {
        let kind = self.program.types.get(option);
        if self.purpose != Purpose::Annotate || kind.is_stored() {
            return;
        }
        let ([item, place], top) = ([(); 2].map(|()| self.reserve(Type::Number)), self.label());
        self.emit(Instruction::ListStart { item, list: legal, place, to: top.0 });
        self.place(top);
        self.mark(Probe::Offered(variable.name.span, option), Some(item));
        self.emit(Instruction::ListNext { item, list: legal, place, to: top.0 });
        self.mark(Probe::Chosen(variable.name.span, option), Some(chosen));
        self.mark_row(kind, chosen);
    }
}
