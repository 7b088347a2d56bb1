//! Lowers `choose`: builds the list of legal options, has the agent pick one, and lets the scenario's tactics overrule it.

use std::collections::HashSet;

use super::Lowering;
use super::conditions::is_compared_by_identity;
use super::seats::Chooser;
use crate::fraction;
use crate::language::builtins::Builtin;
use crate::language::limits::ITEMS;
use crate::language::tree::{Choose, Comparison, Expr, NodeId, TacticCall};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{
    Agent, Instruction, ListOperation, Preference, PreferenceSource, Probe, Purpose, Question, Register,
};

/// The longest text of a choice's options, or of its test, that is quoted in a suggested tactic. In bytes.
pub(super) const LONGEST_QUOTED: usize = 200;

/// A choice whose legal options have been listed.
#[derive(Clone, Copy)]
pub(super) struct Listed<'c> {
    pub id: NodeId,
    pub choice: &'c Choose,
    /// The type of an option.
    pub option: TypeId,
    /// The registers of the list of legal options, and of the variable that takes one.
    pub legal: Register,
    pub chosen: Register,
    pub chooser: Option<Chooser>,
    /// The legal options, if they are always the same.
    constant_options: Option<&'c [i64]>,
}

impl Listed<'_> {
    /// Whether the list is sure to hold no option twice.
    pub fn are_distinct(self) -> bool {
        match self.constant_options {
            Some(options) => options.iter().collect::<HashSet<_>>().len() == options.len(),
            None => self.choice.options.as_ref().is_none_or(|it| it.as_range().is_some() || it.as_table().is_some()),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn choose(&mut self, id: NodeId, choice: &Choose) {
        let (option, chosen) = (self.instance.locals[choice.variable], self.locals[choice.variable]);
        let no_option = format!("there is no legal option for `{}`", choice.name.text);
        let clauses: Vec<_> = choice.options.iter().chain(&choice.legal).collect();
        let chooser = self.chooser(choice);
        if let Some((default, call)) = self.default_among_the_legal(choice) {
            let winner = self.extreme(default, call, &no_option, &clauses);
            self.set(chosen, winner);
            return self.narrate_choice("Chooses", choice, chooser);
        }
        let (constant_options, theirs, done) = (self.constant_options(choice), self.label(), self.label());
        let legal = if let Some(options) = &constant_options {
            self.constant_list(Type::List(option), options.clone())
        } else {
            self.try_the_default(choice, chooser, done);
            let legal = self.legal_options(choice, option, chosen);
            let (count, has_some) = (self.temporary(Type::Number), self.label());
            self.emit(Instruction::Len(count, legal));
            self.jump_if_register(count, true, has_some);
            self.fail(&no_option, &clauses);
            self.place(has_some);
            legal
        };

        let listed =
            Listed { id, choice, option, legal, chosen, chooser, constant_options: constant_options.as_deref() };
        choice.opposed.iter().for_each(|test| self.jump_if(test, true, theirs));
        if !choice.is_always_opposed() {
            self.for_each_agent(chooser, |this, agent| this.decide(listed, agent, false));
            self.apply_rules(listed, false);
            self.remember(listed);
            self.narrate_choice("Chooses", choice, chooser);
        }
        if choice.opposed.is_some() {
            self.jump(done);
            self.place(theirs);
            self.decide(listed, self.inputs.opponent, true);
            self.apply_rules(listed, true);
            self.narrate_choice("The opponent chooses", choice, None);
        }
        self.place(done);
        self.probe_options(listed);
    }

    pub(super) fn narrate_choice(&mut self, who_chooses: &str, choice: &Choose, chooser: Option<Chooser>) {
        let Choose { name, variable, .. } = choice;
        if let Some(chooser) = chooser {
            return self.narrate_choice_by(chooser, choice);
        }
        self.narrate(
            |_| format!("{who_chooses} {}: ", name.text),
            self.locals[*variable],
            self.instance.locals[*variable],
        );
    }

    /// The legal options, if there are some and they are always the same.
    fn constant_options(&self, choice: &Choose) -> Option<Vec<i64>> {
        let options = match &choice.options {
            None => vec![0, 1],
            Some(range) if let Some((first, last)) = range.as_range() => {
                let (first, last) = (self.constant_value(first)?, self.constant_value(last)?);
                (first.abs_diff(last) < ITEMS as u64).then(|| (first..=last).collect())?
            }
            Some(list) => self.constant_items(list)?,
        };
        (choice.legal.is_none() && !options.is_empty()).then_some(options)
    }

    fn legal_options(&mut self, choice: &Choose, option: TypeId, chosen: Register) -> Register {
        let list = self.scratch_list(Type::List(option));
        let offer = |this: &mut Self, item: Register| {
            this.set(chosen, item);
            let push = match &choice.legal {
                Some(test) => Instruction::PushIf { list, item, test: this.value(test) },
                None => Instruction::Push { list, item },
            };
            this.emit(push);
        };
        if let Some(options) = &choice.options {
            self.scoped(|this| this.for_each_item(options, &mut |this, item, _| offer(this, item)));
        } else {
            for truth in [0, 1] {
                let item = self.constant(truth);
                offer(self, item);
            }
        }
        list
    }

    /// The number of a tactic's `[[policy.rule]]`. `None` for the fixed agent's key.
    fn rule_of(&self, tactic: &TacticCall) -> Option<usize> {
        self.program.tactics[tactic.tactic].rule
    }

    /// Sets the choice's variable to one side's pick. If a player is then asked, it may change that.
    fn decide(&mut self, listed: Listed<'_>, agent: Agent, is_opposed: bool) {
        if agent == Agent::Novice && !self.inputs.need_a_player() {
            return self.pick_at_random(listed);
        }
        let (Listed { choice, option, legal, chosen, .. }, previews) = (listed, self.previews(listed));
        let key = choice.tactics.iter().find(|it| self.rule_of(it).is_none() && agent == Agent::Fixed && !is_opposed);
        let default = choice.default.as_ref().filter(|_| self.inputs.need_defaults());
        match (key, default) {
            (Some(key), _) => self.follow(listed, key),
            (None, Some(default)) if self.is_always_legal(listed, default) => self.value_into(chosen, default),
            (None, Some(default)) => {
                let preferred = self.value(default);
                let from = if agent == Agent::Fixed { PreferenceSource::Default } else { PreferenceSource::Suggestion };
                self.take_nearest(listed, from, preferred, default.ty);
            }
            (None, None) => {
                let first = self.constant(1);
                self.emit(Instruction::Item(chosen, legal, first));
            }
        }
        if agent == Agent::Fixed && (is_opposed || choice.tactics.iter().all(|it| self.rule_of(it).is_none())) {
            let of_the_key = key.map(|key| self.program.instances[key.preferred.instance].body.only_value());
            self.record_if_constant(choice, of_the_key.or(default));
        }
        if self.inputs.need_a_player() {
            let (name, default, as_a_loop) = (choice.name.clone(), default.map(|it| it.span), self.as_a_loop(choice));
            self.scoped(|this| {
                let view = listed.chooser.map(|chooser| this.view_from(chooser)).unwrap_or_default();
                this.emit(Instruction::Choose(this.code.questions.len() as u32));
                this.code.scopes.entry(this.here() - 1).or_default().extend(view);
            });
            self.code.questions.push(Question {
                name,
                at: self.here() - 1,
                is_opposed,
                is_simultaneous: self.is_simultaneous(choice),
                option,
                legal,
                are_distinct: listed.are_distinct(),
                chosen,
                default,
                as_a_loop,
                previews,
            });
        }
    }

    /// A loop that waits for a different answer never ends, so its error names the choices that are always answered alike.
    fn record_if_constant(&mut self, choice: &Choose, preferred: Option<&Expr>) {
        let answer = match preferred {
            None if choice.options.is_none() && choice.legal.is_none() => "false, as it has no `default`".to_owned(),
            None => "its first legal option, as it has no `default`".to_owned(),
            Some(preferred) if preferred.constant().is_some() => self.program.sources.quote(preferred.span),
            Some(_) => return,
        };
        let sentence = format!("the fixed agent always answers `{}` with {answer}", choice.name.text);
        self.code.constant_choices.push((self.here() - 1, sentence));
    }

    fn pick_at_random(&mut self, listed @ Listed { legal, chosen, .. }: Listed<'_>) {
        let pick = if listed.are_distinct() { ListOperation::AnyOption } else { ListOperation::AnyDistinct };
        self.emit(Instruction::OnList(pick, chosen, legal, legal));
    }

    /// The text that a tactic could use to loop over the legal options, such as `tile in tiles if tile < 7`.
    fn as_a_loop(&self, choice: &Choose) -> Option<String> {
        let quote = |clause: &Expr| {
            let written = self.program.sources.text(clause.span).lines().map(str::trim).collect::<Vec<_>>().join(" ");
            // The variables of a `take` are not in the text.
            let text = clause.as_local().map_or(written, |slot| self.routine().locals[slot].name.text.clone());
            let is_usable = clause.walk().all(|expr| self.means_the_same_in_a_tactic(expr, choice));
            (is_usable && !text.contains('#') && text.len() <= LONGEST_QUOTED).then_some(text)
        };
        let (name, options) = (&choice.name.text, quote(choice.options.as_ref()?)?);
        Some(match &choice.legal {
            Some(test) => format!("{name} in {options} if {}", quote(test)?),
            None => format!("{name} in {options}"),
        })
    }

    /// Whether a tactic may evaluate this node again, and would get the same value.
    pub(super) fn means_the_same_in_a_tactic(&self, expr: &Expr, choice: &Choose) -> bool {
        let program = self.program;
        let is_private = !self.instance.privacy.is_known_at(self.statement, expr);
        if is_private || program.is_face_down(expr.type_id) || program.names_a_secret(self.instance, expr) {
            false
        } else if let Some(slot) = expr.as_local() {
            // The loop's variable would shadow another of the same name.
            slot == choice.variable || self.routine().locals[slot].name.text != choice.name.text
        } else if let Some(call) = expr.as_call() {
            let is_previous = program.sources.text(expr.span).starts_with("previous");
            // Lists are equal by their contents, but a record that is made again is another record.
            let has_records =
                program.types.layers(expr.type_id).any(|it| matches!(program.types.get(it), Type::Record(_)));
            program.instances[call.callee.instance].effects.are_none() && !has_records && !is_previous
        } else {
            expr.is_repeatable()
        }
    }

    fn is_always_legal(&self, listed: Listed<'_>, preferred: &Expr) -> bool {
        let is_legal = |value: i64| listed.constant_options.is_some_and(|options| options.contains(&value));
        if self.program.types.get(listed.option) == Type::Fraction && preferred.ty != Type::Fraction {
            false
        } else if let Some(call) = preferred.call_to(&[Builtin::If]) {
            call.arguments[1..].iter().all(|branch| self.is_always_legal(listed, branch))
        } else if preferred.is_a_condition() {
            is_legal(0) && is_legal(1)
        } else {
            self.constant_value(preferred).is_some_and(is_legal)
        }
    }

    /// The first `[[policy.rule]]` whose condition holds overrules the agent.
    fn apply_rules(&mut self, listed: Listed<'_>, is_opposed: bool) {
        let done = self.label();
        for tactic in &listed.choice.tactics {
            let (Some(rule), next) = (self.rule_of(tactic), self.label()) else { continue };
            match listed.chooser {
                Some(chooser) => self.jump_unless_followed(chooser, tactic.tactic, next),
                None if self.inputs.follows(is_opposed.into(), tactic.tactic) => {}
                None => continue,
            }
            if let Some(when) = &tactic.when {
                let holds = self.call_with(listed.id, when, &[]);
                self.jump_if_register(holds, false, next);
            }
            self.follow(listed, tactic);
            self.emit(Instruction::Fired(rule as u32));
            self.jump(done);
            self.place(next);
        }
        self.place(done);
    }

    fn follow(&mut self, listed: Listed<'_>, tactic: &TacticCall) {
        let kind = self.program.types.get(self.program.instances[tactic.preferred.instance].result);
        let from = self.rule_of(tactic).map_or(PreferenceSource::Key, PreferenceSource::Rule);
        let preferred = self.call_with(listed.id, &tactic.preferred, &[]);
        self.take_nearest(listed, from, preferred, kind);
    }

    /// Takes the legal option that is nearest to a preferred value of type `kind`, and counts it if the two differ.
    fn take_nearest(&mut self, listed: Listed<'_>, from: PreferenceSource, mut preferred: Register, kind: Type) {
        let Listed { choice, legal, chosen, constant_options, .. } = listed;
        let option = self.program.types.get(listed.option);
        if kind == Type::Word && option != Type::Word {
            let name = std::mem::replace(&mut preferred, self.temporary(Type::Number));
            self.emit(Instruction::OnList(ListOperation::Named, preferred, legal, name));
        } else if option == Type::Fraction && kind != Type::Fraction {
            let (whole, one) =
                (std::mem::replace(&mut preferred, self.temporary(option)), self.constant(fraction::ONE));
            self.emit(Instruction::Multiply(preferred, whole, one));
        }
        let is_a_number = option.is_whole() || matches!(option, Type::Fraction | Type::Chance);
        let are_consecutive = |all: &&[i64]| all.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        if let Some(range) = constant_options.filter(|_| option.is_whole()).filter(are_consecutive) {
            let [first, last] = [range[0], range[range.len() - 1]].map(|end| self.constant(end));
            self.emit(Instruction::Max(chosen, preferred, first));
            self.emit(Instruction::Min(chosen, chosen, last));
        } else if is_a_number {
            self.emit(Instruction::OnList(ListOperation::Nearest, chosen, legal, preferred));
        } else if is_compared_by_identity(option) {
            let (is_legal, first, one) = (self.temporary(Type::Number), self.temporary(option), self.constant(1));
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
        // Any number will do for true, so a plain yes or no never falls back.
        if option != Type::Truth || constant_options.is_none() {
            let (fell_back, (taken, wanted)) =
                (self.temporary(Type::Truth), self.comparable(option, chosen, preferred));
            let is_a_number = is_a_number && option != Type::Truth;
            let (number, _) =
                self.code.preferences.insert_full(Preference { choice: choice.name.text.clone(), from, is_a_number });
            self.emit(Instruction::Unequal(fell_back, taken, wanted));
            self.emit(Instruction::FellBack(number as u32, fell_back));
        }
    }

    /// Counts the options that were offered and taken. Records and lists are left out: they differ from trial to trial.
    fn probe_options(&mut self, Listed { choice, option, legal, chosen, .. }: Listed<'_>) {
        let kind = self.program.types.get(option);
        if self.purpose != Purpose::Annotate || kind.is_on_the_heap() {
            return;
        }
        let [item, place, position, first] = [(); 4].map(|()| self.temporary(Type::Number));
        let (top, next, one) = (self.label(), self.label(), self.constant(1));
        self.set_number(position, 0);
        self.emit(Instruction::ListStart { item, list: legal, place, to: top.0 });
        self.place(top);
        // Two copies of a card are one option.
        self.emit(Instruction::Add(position, position, one));
        self.emit(Instruction::OnList(ListOperation::IndexOf, first, legal, item));
        self.emit(Comparison::Less.jump(first, position, next));
        self.probe(Probe::Offered(choice.name.span, option), Some(item));
        self.place(next);
        self.emit(Instruction::ListNext { item, list: legal, place, to: top.0 });
        self.probe(Probe::Chosen(choice.name.span, option), Some(chosen));
        self.probe_row(kind, chosen);
    }
}
