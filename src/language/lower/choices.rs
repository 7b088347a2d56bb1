//! Choices: the legal options, the agent's pick among them, and the tactics that overrule it.

use super::Lowering;
use crate::language::code::{Agent, Instruction, ListOperation, Mark, Purpose, Register};
use crate::language::program::Tactic;
use crate::language::tree::{Node, Op, Variable};
use crate::language::types::{Type, TypeId};

#[derive(Clone, Copy)]
struct Choice<'n> {
    node: &'n Node,
    variable: &'n Variable,
    option: TypeId,
    /// The list of legal options, and the variable that takes one.
    legal: Register,
    chosen: Register,
}

impl<'a> Lowering<'a> {
    pub(super) fn choose(&mut self, node: &Node, variable: &Variable) {
        let [options, test, _, opposed] = &node.parts[..] else { return };
        let (option, chosen) = (self.instance.locals[variable.slot], self.locals[variable.slot]);
        let legal = self.legal_options(options.given(), test.given(), option, chosen);
        let (count, has_some) = (self.reserve(Type::Number), self.label());
        self.emit(Instruction::Len(count, legal));
        self.jump_if_zero(count, false, has_some);
        self.fail(&format!("there is no legal option for `{}`", variable.name.text), &[options, test]);
        self.place(has_some);

        let (choice, theirs, done) = (Choice { node, variable, option, legal, chosen }, self.label(), self.label());
        self.branch(opposed, true, theirs);
        self.pick(choice, self.inputs.player, true);
        self.overrule(choice);
        self.tell(|_| format!("Chooses {}: ", variable.name.text), chosen, option);
        if opposed.given().is_some() {
            self.emit(Instruction::Jump(done.0));
            self.place(theirs);
            self.pick(choice, self.inputs.opponent, false);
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
        let is_looked_at = |options: &&Node| test.is_none() && options.op == Op::List;
        if let Some(options) = options.filter(is_looked_at) {
            return self.looked_at(options);
        }
        let list = self.fresh(Type::List(option));
        let offer = |this: &mut Self, item: Register, next| {
            this.set(chosen, item);
            test.into_iter().for_each(|test| this.branch(test, false, next));
            this.emit(Instruction::Push { list, item });
        };
        match options {
            Some(options) => {
                self.scoped(|this| this.each(options, None, &[], &mut |this, item, next| offer(this, item, next)))
            }
            None => {
                for truth in [0, 1] {
                    let (item, next) = (self.constant(truth), self.label());
                    offer(self, item, next);
                    self.place(next);
                }
            }
        }
        list
    }

    /// The tactics for this choice that have their names in sight here.
    fn tactics(&self, choice: Choice<'_>) -> impl Iterator<Item = &'a Tactic> + use<'a> {
        let (instance, node) = (self.instance, choice.node.id);
        self.program.tactics.iter().filter(move |tactic| instance.calls.contains_key(&(node, tactic.wish)))
    }

    fn pick(&mut self, choice: Choice<'_>, agent: Agent, follows_the_key: bool) {
        let Choice { legal, chosen, .. } = choice;
        let key = self.tactics(choice).find(|tactic| tactic.rule.is_none() && follows_the_key);
        match (agent, key, choice.node.parts[2].given()) {
            (Agent::Novice, ..) => self.emit(Instruction::OnList(ListOperation::AnyDistinct, chosen, legal, legal)),
            (Agent::Fixed, Some(key), _) => self.follow(choice, key),
            (Agent::Fixed, None, Some(default)) => {
                let wish = self.value(default);
                self.grant(choice, wish, self.kind(default));
            }
            (Agent::Fixed, None, None) => {
                let first = self.constant(1);
                self.emit(Instruction::Item(chosen, legal, first));
            }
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
        let instance = &self.program.instances[self.instance.calls[&(choice.node.id, tactic.wish)].instance];
        let wish = self.call(choice.node, tactic.wish, &[]);
        self.grant(choice, wish, self.program.types.get(instance.result));
    }

    fn grant(&mut self, Choice { option, legal, chosen, .. }: Choice<'_>, mut wish: Register, wished: Type) {
        let option = self.program.types.get(option);
        if wished == Type::Word && option != Type::Word {
            self.emit(Instruction::OnList(ListOperation::Named, chosen, legal, wish));
            wish = chosen;
        }
        let operation =
            if option.is_whole() || option == Type::Chance { ListOperation::Nearest } else { ListOperation::Wished };
        self.emit(Instruction::OnList(operation, chosen, legal, wish));
    }

    /// Options that are made in play, such as records, are not the same from one trial to the next.
    fn mark_options(&mut self, Choice { variable, option, legal, chosen, .. }: Choice<'_>) {
        let kind = self.program.types.get(option);
        if self.purpose != Purpose::Annotate || kind.is_stored() {
            return;
        }
        let ([item, place], top, next) = ([(); 2].map(|()| self.reserve(Type::Number)), self.label(), self.label());
        self.set_number(place, 0);
        self.emit(Instruction::Jump(next.0));
        self.place(top);
        self.mark(Mark::Offered(variable.name.span, option), Some(item));
        self.place(next);
        self.emit(Instruction::Next { item, list: legal, place, to: top.0 });
        self.mark(Mark::Chosen(variable.name.span, option), Some(chosen));
        self.mark_row(kind, chosen);
    }
}
