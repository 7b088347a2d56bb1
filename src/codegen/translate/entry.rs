//! The function that the host calls. It plays a batch of trials or, in resumable code, one step of a trial.

use super::Source;
use crate::codegen::ir::{Builder, Emit, Expr, Function, FunctionId, Op, Operand, Slot, Value};
use crate::codegen::memory::{ARENA, INPUT, LOG_OF_A_BATCH, MOST_ALLOCATED, OBSERVE, PAGE, WORD, Word};
use crate::codegen::passes::fuel;
use crate::language::limits::PASSES;
use crate::language::program::Counts;
use crate::vm::bytecode::Register;

/// `observer` is present if the code is resumable.
pub fn entry(source: &Source<'_>, trial: FunctionId, observer: Option<FunctionId>) -> Function {
    let (mut builder, parameters) = Builder::new("entry", 1);
    match observer {
        Some(observer) => step(&mut builder, parameters[0], trial, observer),
        None => batch(&mut builder, source, parameters[0], trial),
    }
    builder.finish()
}

/// Plays as far as the trial's end or its next pause.
fn play(builder: &mut Builder, trial: FunctionId) {
    builder.run(Word::Ending.access().put(0));
    builder.run(Op::Call(trial, None).of([]));
    // The last page of the arena stays free, so that reading a little past an object never traps.
    let (next, start) = (builder.bind(Word::NextObject.access().get()), Word::ArenaStart.access().get());
    builder.require((next >> 32).below(MOST_ALLOCATED) & ((next & 0xffff_ffff) - start).below(ARENA - PAGE));
}

/// The host begins a trial by writing its state, and reads what it wants from there after each step.
fn step(builder: &mut Builder, command: Value, trial: FunctionId, observer: FunctionId) {
    builder.when(command.equals(OBSERVE), 0.5, |builder| builder.return_value(Op::Call(observer, None).of([])));
    builder.run(Word::Command.access().put(command));
    play(builder, trial);
}

/// Plays a trial for each input before the address `end`, or stops early if the log has grown long.
fn batch(builder: &mut Builder, source: &Source<'_>, end: Value, trial: FunctionId) {
    let (map, log_end) = (source.map, Word::LogEnd.access());
    let (input, output) = (builder.variable(map.inputs), builder.variable(map.outputs));
    builder.run(log_end.put(map.log.start));
    builder.repeat_while(input.below(end) & log_end.get().below(map.log.start + LOG_OF_A_BATCH), |builder| {
        let generators =
            Word::DICE.into_iter().chain(Word::AGENT_DICE.into_iter().filter(|_| source.unit.code.uses_agent_dice()));
        for (index, word) in (0..).zip(generators) {
            builder.run(word.access().put(Slot::Buffer.at(WORD * index).load(input, 0)));
        }
        builder.run(Word::Scene.access().put(Word::DiceLow.access().get() ^ Word::DiceHigh.access().get()));
        builder.run(Word::Fuel.access().put(fuel::for_iterations(PASSES)));
        builder.run(Word::NextObject.access().put(Word::ArenaStart.access().get()));
        play(builder, trial);

        let row = measure(builder, source);
        for (index, value) in (0..).zip([log_end.get()].into_iter().chain(row.iter().cloned())) {
            builder.run(Slot::Buffer.at(WORD * index).store(output, 0, value));
        }
        builder.set(input, input + INPUT);
        builder.set(output, output + WORD * (1 + row.len() as i64));
        builder.run(Word::Progress.access().put(output));
    });
}

/// A trial's row of metrics, as [`measure`](crate::language::program::Program::measure) gives it.
fn measure(builder: &mut Builder, source: &Source<'_>) -> Vec<Expr> {
    let (program, ending) = (&source.unit.code.program, builder.bind(Word::Ending.access().get()));
    let column = |&figure: &usize| match program.figures[figure].counts {
        Counts::Ending => {
            builder.require(ending);
            Some(ending.equals(figure as i64 + 1))
        }
        Counts::Global(global) => {
            let (value, limit) =
                (builder.bind(source.map.global(global as Register).get()), program.scale_of(global).limit());
            builder.require(if program.is_a_rate(global) {
                value.lies_from_0_to(1)
            } else {
                value.lies_within(-limit, limit)
            });
            Some(value.into())
        }
        Counts::Ratio(..) => None,
    };
    source.unit.figures.iter().filter_map(column).collect()
}
