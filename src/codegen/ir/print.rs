//! Prints a function as text, for tests and for reading what the passes did. Values are numbered in the order in which
//! they are defined, and constants are written where they are used.

use std::fmt::{self, Display, Formatter};

use super::{Access, ByValue, Cause, Edge, Exit, Function, Instruction, Op, Slot, Value, Width};
use crate::codegen::memory::WORD;

/// `Debug` names such as `MultiplyHigh`, in snake case.
fn snake_case(name: impl fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{name:?}").chars() {
        text.extend((letter.is_uppercase() && text.ends_with(char::is_lowercase)).then_some('_'));
        text.extend(letter.to_lowercase());
    }
    text
}

fn suffix(cause: Cause) -> &'static str {
    match cause {
        Cause::Other => "",
        Cause::Length(_) => "_length",
        Cause::Item(_) => "_item",
        Cause::SlowPath(_) => "_slow_path",
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.slot {
            Slot::Field(field) => write!(f, "field({}.{})", field.of, field.offset),
            Slot::Cell(cell) => write!(f, "cell({}.{})", cell.of, cell.offset),
            Slot::Header(class) => write!(f, "header({})", class.0),
            Slot::Items(class) if self.offset < 1000 => write!(f, "items({})+{}", class.0, self.offset - WORD),
            Slot::Items(class) => write!(f, "items({})", class.0),
            Slot::Runtime(word) => f.write_str(&snake_case(word)),
            Slot::Global(_) | Slot::Published(..) | Slot::Options(_) | Slot::Output(..) | Slot::Buffer => {
                f.write_str(&snake_case(self.slot))
            }
            Slot::Parameter(_) | Slot::Log | Slot::Odds => f.write_str(&snake_case(self.slot)),
        }?;
        if self.width == Width::I64 { Ok(()) } else { write!(f, ":{}", snake_case(self.width)) }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(number @ -9999..=99_999) => write!(f, "{number}"),
            Self::Constant(number) => write!(f, "{number:#x}"),
            Self::Get(variable) => write!(f, "get ${}", variable.0),
            Self::Set(variable) => write!(f, "set ${}", variable.0),
            Self::Unary(operation) => f.write_str(&snake_case(operation)),
            Self::Binary(operation) => f.write_str(&snake_case(operation)),
            Self::Checked(operator) => write!(f, "checked_{}", snake_case(operator)),
            Self::List(operation, _) => write!(f, "list.{}", snake_case(operation)),
            Self::Guard(cause) => write!(f, "guard{}", suffix(*cause)),
            Self::Call(callee, _) => write!(f, "call f{callee}"),
            Self::Load(access) => write!(f, "load {access}"),
            Self::Store(access) => write!(f, "store {access}"),
            Self::Compare(access, comparison) => write!(f, "compare_{} {access}", snake_case(comparison)),
            Self::Copy(access) => write!(f, "copy {access}"),
            Self::Allocate(bytes, _) => write!(f, "allocate {bytes}"),
            Self::Parameter | Self::Select | Self::Estimate | Self::Pause | Self::Clear(_) | Self::Object(_) => {
                f.write_str(&snake_case(self))
            }
            Self::MultiplyDivide | Self::Successor | Self::SlowPath(_) => f.write_str(&snake_case(self)),
        }
    }
}

struct Printer<'a> {
    function: &'a Function,
    /// Only the values that are used have one.
    numbers: ByValue<Option<usize>>,
}

impl Printer<'_> {
    fn value(&self, value: Value) -> String {
        self.numbers[value].map_or_else(|| self.function[value].op.to_string(), |number| format!("v{number}"))
    }

    fn list(&self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|it| self.value(*it))).join(", ")
    }

    fn block(&self, index: usize, values: &[Value]) -> String {
        if values.is_empty() { format!("b{index}") } else { format!("b{index}({})", self.list(values)) }
    }

    fn instruction(&self, value: Value) -> String {
        let Instruction { op, operands } = &self.function[value];
        let name = self.numbers[value].map_or(String::new(), |number| format!("v{number} = "));
        let (address, rest) = operands.split_at(if op.access().is_some() { 2 } else { 0 });
        let address = Vec::from_iter(address.iter().copied().filter(|it| self.function.constant(*it) != Some(0)));
        let address = if address.is_empty() { String::new() } else { format!("[{}]", self.list(&address)) };
        format!("{name}{op}{address} {}", self.list(rest)).trim_end().to_owned()
    }

    fn exit(&self, exit: &Exit) -> String {
        let edge = |edge: &Edge| self.block(edge.to, &edge.arguments);
        match exit {
            Exit::Jump(to) => format!("jump {}", edge(to)),
            Exit::Branch { test, edges: [yes, no], .. } => {
                format!("if {} then {} else {}", self.value(*test), edge(yes), edge(no))
            }
            Exit::Return(value) => format!("return {}", self.value(*value)),
            Exit::EndTrial => "end_trial".to_owned(),
            Exit::BailOut(cause) => format!("bail_out{}", suffix(*cause)),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut printer, uses) = (Printer { function: self, numbers: self.table(None) }, self.use_counts());
        let defined =
            self.blocks.iter().flat_map(|it| it.parameters.iter().chain(it.body.iter().filter(|it| uses[**it] > 0)));
        defined.enumerate().for_each(|(number, &value)| printer.numbers[value] = Some(number));
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(f, "{}:", printer.block(index, &block.parameters))?;
            block.body.iter().try_for_each(|&value| writeln!(f, "    {}", printer.instruction(value)))?;
            writeln!(f, "    {}", printer.exit(&block.exit))?;
        }
        Ok(())
    }
}
