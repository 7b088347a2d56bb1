//! What a call calls, and whether it has the right arguments.

use std::ops::RangeInclusive;

use strum::VariantArray;

use super::Callable;
use super::body::Body;
use crate::language::source::{Checked, Span};
use crate::language::table::{COPIES, WEIGHT};
use crate::language::tree::{Builtin, Name, Node, Op};
use crate::text;

impl Builtin {
    /// How many arguments it takes, with a method's owner, and an example.
    fn form(self) -> (RangeInclusive<usize>, &'static str) {
        match self {
            Self::If => (3..=3, "if(test, a, b)"),
            Self::Min | Self::Max => (1..=usize::MAX, "NAME(a, b)` or `NAME(list)"),
            Self::Len | Self::Sum | Self::Sorted | Self::Reversed | Self::Copy => (1..=1, "NAME(list)"),
            Self::Deck => (1..=2, "deck(list)` or `deck(cards, copies = qty)"),
            Self::Pick => (1..=2, "pick(list)` or `pick(foes, weight = odds)"),
            Self::Count | Self::Any | Self::All => (1..=1, "NAME(face >= 5 for face in faces)"),
            Self::Least | Self::Most => (1..=1, "NAME(foe.hp for foe in foes)"),
            Self::Abs | Self::Round | Self::Floor | Self::Ceil => (1..=1, "NAME(number)"),
            Self::IndexOf => (2..=2, "index_of(list, item)"),
            Self::DivideUp => (2..=2, "divide_up(a, b)"),
            Self::Highest | Self::Lowest => (2..=2, "NAME(list, 2)"),
            Self::Pool | Self::Dice => (1..=1, "NAME(3d6)"),
            Self::Hits => (2..=2, "hits(5d6, 4)"),
            Self::Chance => (1..=2, "chance(25%)` or `chance(1, 6)"),
            Self::Roll => (1..=1, "roll(weapon)"),
            Self::Add | Self::Remove => (2..=2, "list.NAME(item)"),
            Self::Insert => (3..=3, "list.insert(1, item)"),
            Self::Pop | Self::Clear | Self::Draw => (1..=1, "list.NAME()"),
            Self::At => (2..=2, "table.at(d20)"),
        }
    }
}

/// For the functions and methods of other languages.
fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "range" => "write a range with its ends, both of which count: `1..3`",
        "print" | "log" => "write `say \"The pot is {pot}.\"`, which a replay shows",
        "random" | "randint" | "rand" => "roll dice, as in `d6`, or write `chance(25%)` or `pick(list)`",
        "choice" | "sample" => "write `pick(list)`, or `list.draw()` to take the item out",
        "shuffle" => "nothing needs shuffling: `.draw()` takes out any item, evenly",
        "append" | "push" => "write `list.add(item)`",
        "extend" => "write `list += more`",
        "sort" => "write `list = sorted(list)`",
        "length" | "size" => "write `len(list)`",
        "index" | "find" => "write `index_of(list, item)`",
        "contains" => "write `item in list`",
        "int" | "trunc" | "ceiling" => "write `round(x)`, `floor(x)` or `ceil(x)`",
        "float" => "for a fraction, write a number with a point, as in `x * 1.0`",
        "enumerate" | "zip" => "loop over the positions: `for i in 1..len(list)`",
        "list" => "write a comprehension: `[x for x in source]`",
        "previous" => "only a `def` that replaces one in the file that it extends has a `previous`",
        _ => return None,
    })
}

impl Body<'_> {
    pub(super) fn call(&self, node: &mut Node) -> Checked<()> {
        let (name, span, is_method) = match &node.op {
            Op::CallOn(Name { text, span }) => (text.clone(), *span, true),
            Op::Call(name) => (name.clone(), node.span, false),
            _ => return Ok(()),
        };
        let previous = self.previous.filter(|_| name == "previous").map(Callable::Routine);
        let own = previous.or(self.names.callables.get(&name).copied());
        let builtin = Builtin::VARIANTS.iter().copied().find(|builtin| builtin.to_string() == name);
        let made = match (own.filter(|_| !is_method), builtin.filter(|builtin| builtin.is_method() == is_method)) {
            (Some(Callable::Routine(routine)), _) => self.arrange(&name, routine, node).map(|()| Op::Routine(routine)),
            (Some(Callable::Record(record)), _) => self.make(&name, record, node).map(|()| Op::Make(record)),
            (None, Some(builtin)) => check_form(builtin, node).map(|()| Op::Builtin(builtin)),
            (None, None) if self.is_full() => Err(span.error("unknown function")),
            (None, None) => {
                let builtins =
                    Builtin::VARIANTS.iter().filter(|it| it.is_method() == is_method).map(Builtin::to_string);
                let known: Vec<_> =
                    self.names.callables.keys().filter(|_| !is_method).take(2000).cloned().chain(builtins).collect();
                let help = match (advice(&name), own.is_some() || builtin.is_some(), text::nearest(&name, &known)) {
                    (Some(advice), ..) if name == "previous" => {
                        let others: Vec<_> =
                            self.names.callables.keys().filter(|it| **it != self.name).take(2000).collect();
                        let guess =
                            text::nearest(&self.name, &others).map(|it| format!("; did you mean to replace `{it}`?"));
                        format!("{advice}{}", guess.unwrap_or_default())
                    }
                    (Some(advice), ..) => advice.to_owned(),
                    (_, true, _) if is_method => format!("it is a function: write `{name}(x)`"),
                    (_, true, _) => format!("it is a method: write `list.{name}(…)`"),
                    (.., Some(meant)) => format!("did you mean `{meant}`?"),
                    _ if is_method => format!("the methods are {}", text::and_list(&known)),
                    _ => format!("declare it with `def {name}():`"),
                };
                Err(span
                    .error(format!("unknown {} `{name}`", if is_method { "method" } else { "function" }))
                    .help(help))
            }
        };
        node.op = made.inspect_err(|_| node.parts.clear())?;
        Ok(())
    }

    /// Arguments may be named, so long as they keep their order.
    fn arrange(&self, name: &str, routine: usize, node: &mut Node) -> Checked<()> {
        let wanted: Vec<_> = self.names.arguments[routine].iter().map(|it| it.text.as_str()).collect();
        let form = || format!("it is declared as `{name}({})`", wanted.join(", "));
        if wanted.len() != node.parts.len() {
            let complaint =
                format!("`{name}` takes {}, but is given {}", text::count(wanted.len(), "argument"), node.parts.len());
            return Err(node.span.error(complaint).help(form()));
        }
        for (argument, wanted) in node.parts.iter_mut().zip(&wanted) {
            match &argument.op {
                Op::Named(name) if name == wanted => *argument = argument.parts.remove(0),
                Op::Named(_) => {
                    return Err(argument
                        .span
                        .error(format!("named arguments keep their order, so `{wanted}` must come here"))
                        .help(form()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn make(&self, name: &str, record: usize, node: &mut Node) -> Checked<()> {
        let fields = &self.names.fields[record];
        let mut is_given = vec![false; fields.len()];
        for (place, argument) in node.parts.iter_mut().enumerate() {
            let span = argument.span;
            let field = match &argument.op {
                Op::Named(field) => fields
                    .iter()
                    .position(|it| it == field)
                    .ok_or_else(|| span.unknown(&format!("`{name}` field"), field, fields))?,
                _ if place < fields.len() => {
                    *argument = Node::new(Op::Absent, vec![argument.clone()], span);
                    place
                }
                _ => return Err(span.error(format!("`{name}` has only {}", text::count(fields.len(), "field")))),
            };
            if std::mem::replace(&mut is_given[field], true) {
                return Err(span.error(format!("`{}` is given twice", fields[field])));
            }
            argument.op = Op::Given(field);
        }
        let (span, left_out) = (node.span, (0..fields.len()).filter(|&field| !is_given[field]));
        node.parts.extend(left_out.map(|field| Node::leaf(Op::Default(field), span)));
        Ok(())
    }
}

/// What follows `copies =` or `weight =` is a column, and no value.
fn name_the_column(builtin: Builtin, given: &mut Node) -> Option<()> {
    let wanted = if builtin == Builtin::Deck { COPIES } else { WEIGHT };
    let value = given.parts.first().filter(|_| matches!(&given.op, Op::Named(name) if name == wanted))?;
    let op = match &value.op {
        Op::Name(column) | Op::Word(column) => Op::Column(column.clone()),
        Op::Number(1) => Op::Number(1),
        _ => return None,
    };
    *given = Node::leaf(op, value.span);
    Some(())
}

fn check_form(builtin: Builtin, node: &mut Node) -> Checked<()> {
    let (arguments, example) = builtin.form();
    let refuse = |span: Span, cause: &str| {
        Err(span
            .error(format!("`{builtin}` {cause}"))
            .help(format!("write it like `{}`", example.replace("NAME", &builtin.to_string()))))
    };
    if let (Builtin::Deck | Builtin::Pick, [_, given]) = (builtin, &mut node.parts[..]) {
        let (span, word) = (given.span, if builtin == Builtin::Deck { COPIES } else { WEIGHT });
        return name_the_column(builtin, given)
            .map_or_else(|| refuse(span, &format!("takes one list, and then only `{word} =` with a column or 1")), Ok);
    }
    match (builtin, &node.parts[..]) {
        (_, given) if given.len() < *arguments.start() => refuse(node.span, "needs more arguments"),
        (Builtin::Pop, [_, position]) => Err(position
            .span
            .error("`.pop()` takes the last item, and no position")
            .help("for another, write `list.remove(list[1])`")),
        (_, given) if given.len() > *arguments.end() => refuse(node.span, "has too many arguments"),
        (_, given) if given.iter().any(|it| matches!(&it.op, Op::Named(name) if name == "key")) => Err(node
            .span
            .error(format!("`{builtin}` takes no `key`"))
            .help("write `least(foe.hp for foe in foes)`, or `most(…)`")),
        (Builtin::Least | Builtin::Most, [only]) if !matches!(only.op, Op::Each(_)) => {
            refuse(only.span, "needs to be told what to go by")
        }
        _ => Ok(()),
    }
}
