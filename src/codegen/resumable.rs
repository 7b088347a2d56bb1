//! Compiles rules that pause at each choice and are resumed with an answer, by the stack-unwinding method of
//! Emscripten's Asyncify.
//!
//! A routine *suspends* if it can reach a choice. Its variables, and the globals, live in memory. To pause, each active
//! routine stores the address at which it stands, and returns. To resume, they are called again, and each jumps to that
//! address. Nothing is recursive, so each routine needs only one such word. All other routines are compiled as usual.
//!
//! The entry point takes a [`Command`].

use super::layout::{WORD, entry, header, slot, state};
use super::lists::{has_shape, header_field, item, items, length};
use super::module::{Callee, ENDING, NEXT_ITEM, NEXT_OBJECT, RUNTIME_GLOBALS, Writer};
use super::wasm::Width::I64;
use super::wasm::{Condition, Label, Operand, Value, Variable, max};
use crate::vm::bytecode::{Address, Instruction, ListOperation, Question, Register, Shape};

/// The value of [`ENDING`] while a trial is paused.
pub const PAUSED: i64 = -1;

/// Added to an answer, it says that the options of the next choice are not wanted. None are then listed.
pub const PEEK: i64 = 1 << 32;

/// What a call to the entry point asks for. An argument of 0 or more is the index of the option to resume with.
#[derive(Clone, Copy)]
pub enum Command {
    /// Starts a trial, with the dice in the first slot.
    Begin = -1,
    Observe = -2,
    Save = -3,
    Restore = -4,
}

/// The state of the suspending routine that is being emitted.
#[derive(Clone, Copy)]
pub struct Suspension {
    /// The word of memory that holds the routine's resume point: 0, or the address that it is paused at, plus 1.
    resume_point: Variable,
    /// A local with the resume point that play is on its way to, or 0 once it runs as usual.
    pub resuming: Variable,
    /// The routine's own registers start here. Lower ones belong to its callees, and hold nothing during a pause.
    pub first_register: usize,
}

impl Writer<'_> {
    fn state(&self, offset: i64) -> Variable {
        Variable::Memory(self.layout.state.start + offset)
    }

    /// The resume point of the routine with this number. The top-level code counts as the routine after the last.
    pub(super) fn resume_point(&self, routine: usize) -> Variable {
        let rank = self.inlining.suspending_routines(self.code).take_while(|it| *it < routine).count();
        self.state(state::RESUME_POINTS + WORD * rank as i64)
    }

    /// The list of the distinct options of the current choice.
    pub(super) fn options(&self) -> Variable {
        self.state(state::OPTIONS)
    }

    pub(super) fn is_peeking(&self) -> Condition {
        self.state(state::COMMAND).at_least(PEEK)
    }

    pub(super) fn question(&self) -> Variable {
        self.state(state::QUESTION)
    }

    /// Emits the start of a suspending routine. Its arguments are stored only if it is called afresh.
    pub(super) fn begin_suspending(&mut self, routine: usize) {
        let (resume_point, own) = (self.resume_point(routine), self.code.routines.get(routine));
        let resuming = self.body.bind(resume_point);
        self.body.set(resume_point, 0);
        let first_register = own.map_or(usize::MAX, |it| it.first_register);
        self.suspension = Some(Suspension { resume_point, resuming, first_register });
        self.when(resuming.equals(0), |this| {
            let arguments = own.into_iter().flat_map(|it| &it.arguments);
            arguments.zip(0..).for_each(|(&register, local)| this.set(register, Variable::Local(local)));
        });
    }

    fn suspension(&self) -> Suspension {
        self.suspension.expect("only a suspending routine reaches a choice")
    }

    /// Emits the jump to the step that holds the resume point. Each step comes with the address just past it.
    pub(super) fn dispatch(&mut self, steps: &[(Address, Label)]) {
        let Suspension { resuming, .. } = self.suspension();
        self.when(resuming.differs_from(0), |this| {
            steps.iter().for_each(|&(end, label)| this.body.jump_if(resuming.at_most(i64::from(end)), label));
        });
    }

    /// Emits what follows a call to a suspending routine: if that has paused, so does its caller.
    pub(super) fn pause_with_callee(&mut self, at: Address) {
        let Suspension { resume_point, resuming, .. } = self.suspension();
        self.body.set(resuming, 0);
        self.body.set(resume_point, ENDING.equals(PAUSED).select(i64::from(at) + 1, 0));
    }

    /// Emits a choice. It pauses unless there is only one option, or play is resuming here with the answer.
    pub(super) fn choose(&mut self, at: Address, number: u32) {
        let (Suspension { resume_point, resuming, .. }, question) =
            (self.suspension(), &self.code.questions[number as usize]);
        self.when(resuming.equals(0), |this| {
            let legal = this.get(question.legal);
            let (options, has_a_choice) = (this.body.bind(legal), this.body.bind(0));
            this.when(length(options).above(1), |this| {
                let (first, second) = (this.body.bind(item(options, 0)), this.body.bind(item(options, 1)));
                let are_the_same = this.are_equal(options, first, second);
                this.body.set(has_a_choice, are_the_same.negated());
                this.body.set(this.state(state::OPTION_COUNT), 0);
                this.when(this.is_peeking().negated().or(has_a_choice.equals(0)), |this| {
                    this.list_options(question, options);
                    this.body.set(has_a_choice, length(options).above(1));
                });
            });
            this.body.set(this.options(), options);
            this.body.set(this.state(state::ANSWER), 0);
            this.when(has_a_choice.differs_from(0), |this| {
                this.body.set(this.question(), i64::from(number));
                this.body.set(resume_point, i64::from(at) + 1);
                this.body.set(ENDING, PAUSED);
                this.body.jump(this.ended());
            });
        });
        self.body.set(resuming, 0);
        self.set(question.chosen, item(self.options(), self.state(state::ANSWER)));
    }

    /// Emits code that tells the host the options and the default. If the list `options` has duplicates, the variable is
    /// pointed at the buffer, which is filled with the distinct ones.
    fn list_options(&mut self, question: &Question, options: Variable) {
        let constant = self.code.constants.iter().find(|it| it.0 == question.legal);
        let constant = constant.map(|&(_, list)| &self.code.objects[list as usize]);
        if !constant.is_some_and(|list| list.shape != Shape::Pointers && list.items.is_sorted_by(|a, b| a < b)) {
            let may_repeat = self.call(Callee::MayRepeat, &[options.into()]);
            self.when(may_repeat.differs_from(0), |this| {
                this.list_call(ListOperation::AnyDistinct, options, 0, 0);
                // The buffer takes the list's shape, so that its items are compared in the same way.
                this.copy_shape(options, this.layout.buffer);
                this.body.set(options, this.layout.buffer);
            });
        }
        let default = self.get(question.chosen);
        let position = self.list_call(ListOperation::IndexOf, options, default, 0);
        self.body.set(self.state(state::DEFAULT), position - position.above(0));
        self.body.set(self.state(state::OPTION_COUNT), length(options));
        self.body.set(self.state(state::OPTION_ITEMS), items(options));
    }

    /// Emits the body of [`Callee::MayRepeat`]. It gives each item a fingerprint that equal items share, in the buffer,
    /// and returns whether any two are the same.
    pub(super) fn may_repeat(&mut self, list: Variable) {
        const MULTIPLIER: i64 = 0x0100_0000_01b3;
        let (buffer, greatest, repeats) = (self.layout.buffer, self.body.bind(i64::MIN), self.body.bind(0));
        self.for_each_item(list, |this, option, index| {
            let is_an_object = has_shape(list, header::POINTERS).and(option.differs_from(0));
            this.when(is_an_object, |this| {
                this.when(header_field(option, header::SHAPE).at_most(header::POINTERS), |this| {
                    let hash = this.body.bind(length(option));
                    this.when(has_shape(option, header::POINTERS).negated(), |this| {
                        this.for_each_item(option, |this, item, _| this.body.set(hash, hash * MULTIPLIER + item));
                    });
                    this.body.set(option, hash);
                });
            });
            this.when(option.at_most(greatest), |this| {
                this.times(index, |this, earlier| {
                    this.body.set(repeats, repeats | item(buffer, earlier).equals(option))
                });
            });
            this.body.set(greatest, max(greatest, option));
            this.store_item(buffer, index, option);
        });
        self.body.return_value(repeats);
    }

    /// Emits the entry point.
    pub(super) fn commands(&mut self, command: Variable) {
        let is = |wanted: Command| command.equals(wanted as i64);
        self.when(is(Command::Observe), |this| {
            this.call(Callee::Observe, &[]);
            this.body.return_value(0);
        });
        for (wanted, is_saving) in [(Command::Save, true), (Command::Restore, false)] {
            self.when(is(wanted), |this| {
                this.copy_checkpoint(is_saving);
                this.body.return_value(0);
            });
        }
        let globals = (0..RUNTIME_GLOBALS).map(|it| (Variable::Global(it as u32), self.state(WORD * it as i64)));
        let globals = Vec::from_iter(globals);
        globals.iter().for_each(|&(global, saved)| self.body.set(global, saved));
        self.reload();
        self.when(is(Command::Begin), |this| {
            this.body.fill_with_zeros(this.layout.state.start, this.layout.state.end - this.layout.state.start);
            let slot = this.body.bind(this.layout.slots);
            this.start_trial(slot, slot.load(I64, slot::FUEL));
            this.body.set(super::module::NEXT_ENTRY, this.layout.log.start);
        });
        self.body.set(self.state(state::COMMAND), command);
        self.body.set(self.state(state::ANSWER), command & (PEEK - 1));
        self.body.set(ENDING, 0);
        self.begin_suspending(self.code.routines.len());
        self.top_level_code();
        self.spill();
        globals.iter().for_each(|&(global, saved)| self.body.set(saved, global));
    }

    /// Emits a copy of a paused trial to the checkpoint, or back. Each part's size is known from the parts before it.
    fn copy_checkpoint(&mut self, is_saving: bool) {
        let layout = self.layout;
        let saved = |global: Variable| {
            let Variable::Global(index) = global else { unreachable!("the bump pointers are globals") };
            self.state(WORD * i64::from(index))
        };
        let headers = layout.scratch * header::SIZE;
        let mut parts: Vec<(Value, Value)> = vec![
            (layout.state.start.into(), (layout.state.end - layout.state.start).into()),
            (headers.into(), saved(NEXT_OBJECT) * header::SIZE - headers),
            (layout.arena.into(), saved(NEXT_ITEM) - layout.arena),
        ];
        let lists = self.scratch_lists_of_suspending_routines().chain([layout.buffer]);
        parts.extend(lists.map(|list| (layout.items_of_scratch(list).into(), length(list) * WORD)));

        let cursor = self.body.bind(layout.checkpoint);
        for (address, bytes) in parts {
            let bytes = self.body.bind(bytes);
            self.when(bytes.above(0), |this| {
                let (to, from) = if is_saving { (cursor.into(), address) } else { (address, cursor.into()) };
                this.body.copy_memory(to, from, bytes);
                this.body.set(cursor, cursor + bytes);
            });
        }
    }

    /// Only these scratch lists can hold anything during a pause.
    fn scratch_lists_of_suspending_routines(&self) -> impl Iterator<Item = i64> {
        let routines = self.inlining.suspending_routines(self.code).filter_map(|it| self.code.routines.get(it));
        routines.flat_map(|routine| routine.instructions.clone()).filter_map(|at| {
            let Instruction::ClearScratch(_, list) = self.code.instructions[at as usize] else { return None };
            Some(self.layout.scratch + i64::from(list))
        })
    }

    /// Emits a probe, as an entry in the log.
    pub(super) fn probe(&mut self, probe: u32, value: Register) {
        let value = self.get(value);
        self.log([entry::PROBE.into(), value, i64::from(probe).into()]);
    }
}
