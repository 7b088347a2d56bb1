//! Resolves calls to functions, record constructors and built-ins, and matches their arguments to their parameters.

use super::Callable;
use super::scopes::Resolver;
use crate::language::ast::{self, Argument, Name};
use crate::language::builtins::{Builtin, Parameter, Signature};
use crate::language::source::{Checked, Diagnostic, Span};
use crate::language::tree::{BuiltinCall, Call, Callee, ColumnArgument, Expr, ExprKind, Literal};
use crate::text;

impl Resolver<'_> {
    /// A designer's own function hides a built-in one of the same name.
    #[inline(never)]
    pub fn call(&mut self, name: &Name, is_a_method: bool, arguments: Vec<Argument>, span: Span) -> Checked<ExprKind> {
        let previous = self.routine.previous.filter(|_| name.text == "previous").map(Callable::Routine);
        let (own, builtin) = (previous.or(self.symbols.callables.get(&name.text).copied()), Builtin::named(&name.text));
        match (own.filter(|_| !is_a_method), builtin.filter(|it| it.is_a_method() == is_a_method)) {
            (Some(Callable::Routine(routine)), _) => self.routine_call(&name.text, routine, arguments, span),
            (Some(Callable::Record(record)), _) => self.construct(&name.text, record, arguments, span),
            (None, Some(builtin)) => self.builtin_call(builtin, arguments, span),
            (None, None) => {
                let span = if is_a_method { name.span } else { span };
                Err(self.unknown_function(&name.text, is_a_method, own.is_some() || builtin.is_some(), span))
            }
        }
    }

    /// `exists` says that there is a function of this name, where a method was called, or the other way round.
    fn unknown_function(&self, name: &str, is_a_method: bool, exists: bool, span: Span) -> Diagnostic {
        let unknown = span.error(format!("unknown {} `{name}`", if is_a_method { "method" } else { "function" }));
        if self.errors.is_full() {
            return unknown;
        }
        let own = || self.symbols.callables.keys().take(2000).map(String::as_str);
        let builtins = Builtin::ALL.iter().filter(|it| it.is_a_method() == is_a_method).map(|it| it.name());
        let known: Vec<_> = own().filter(|_| !is_a_method).chain(builtins).collect();
        unknown.help(match (advice(name), text::nearest(name, &known)) {
            (Some(advice), _) if name == "previous" => {
                let caller = self.routine.name.text.as_str();
                let others: Vec<_> = own().filter(|it| *it != caller).collect();
                let guess = text::nearest(caller, &others).map(|it| format!("; did you mean to replace `{it}`?"));
                format!("{advice}{}", guess.unwrap_or_default())
            }
            (Some(advice), _) => advice.to_owned(),
            _ if exists && is_a_method => format!("it is a function: write `{name}(x)`"),
            _ if exists => format!("it is a method: write `list.{name}(…)`"),
            (_, Some(meant)) => format!("did you mean `{meant}`?"),
            _ if is_a_method => format!("the methods are {}", text::and_list(&known)),
            _ => format!("declare it with `def {name}():`"),
        })
    }

    /// Arguments may be named, so long as they keep their order. Those that are left out become calls to their defaults.
    fn routine_call(&mut self, name: &str, routine: usize, arguments: Vec<Argument>, span: Span) -> Checked<ExprKind> {
        let wanted = &self.symbols.arguments[routine];
        let help = || {
            let shown = wanted.iter().map(|(name, default)| name.text.clone() + default.map_or("", |_| " = …"));
            format!("it is declared as `{name}({})`", Vec::from_iter(shown).join(", "))
        };
        let (fewest, given) = (wanted.iter().filter(|(_, default)| default.is_none()).count(), arguments.len());
        if !(fewest..=wanted.len()).contains(&given) {
            let from = if fewest < wanted.len() { format!("{fewest} to ") } else { String::new() };
            let takes = text::count(wanted.len(), "argument");
            return Err(span.error(format!("`{name}` takes {from}{takes}, but is given {given}")).help(help()));
        }
        let call = |routine, arguments| {
            ExprKind::Call(Call { routine, arguments, is_a_default: false, callee: Callee::default() })
        };
        let (mut written, mut values) = (arguments.into_iter().peekable(), Vec::new());
        for (Name { text, .. }, default) in wanted {
            let next = written.next_if(|it| it.name.as_ref().is_none_or(|name| name.text == *text));
            values.push(match (next, default) {
                (Some(argument), _) => self.expr(argument.value),
                (None, Some(default)) => Expr::new(self.fresh_id(), span, call(*default, Vec::new())),
                (None, None) => {
                    let cause = format!("named arguments keep their order, so `{text}` must come here");
                    return Err(written.peek().map_or(span, Argument::span).error(cause).help(help()));
                }
            });
        }
        match written.next() {
            Some(stray) => Err(stray.span().error(format!("`{name}` has no such argument in this place")).help(help())),
            None => Ok(call(routine, values)),
        }
    }

    /// A record's fields are given by name or by position. Those that are left out become calls to their defaults.
    fn construct(&mut self, name: &str, record: usize, arguments: Vec<Argument>, span: Span) -> Checked<ExprKind> {
        let declared = &self.symbols.fields[record];
        let (mut given, mut is_given) = (Vec::new(), vec![false; declared.len()]);
        for (position, argument) in arguments.iter().enumerate() {
            let (span, names) = (argument.span(), declared.iter().map(|(name, _)| name));
            let field = match &argument.name {
                Some(Name { text, .. }) => {
                    let found = names.clone().position(|known| known == text);
                    found.ok_or_else(|| span.unknown(&format!("`{name}` field"), text, names))?
                }
                None if position < declared.len() => position,
                None => return Err(span.error(format!("`{name}` has only {}", text::count(declared.len(), "field")))),
            };
            if std::mem::replace(&mut is_given[field], true) {
                return Err(span.error(format!("`{}` is given twice", declared[field].0)));
            }
            given.push(field);
        }
        let mut fields: Vec<_> =
            given.into_iter().zip(arguments).map(|(field, it)| (field, self.expr(it.value))).collect();
        for (field, &(_, routine)) in declared.iter().enumerate().filter(|(field, _)| !is_given[*field]) {
            let call = Call { routine, arguments: Vec::new(), is_a_default: true, callee: Callee::default() };
            fields.push((field, Expr::new(self.fresh_id(), span, ExprKind::Call(call))));
        }
        Ok(ExprKind::Construct { record, fields })
    }

    pub(super) fn builtin_call(
        &mut self,
        function: Builtin,
        mut arguments: Vec<Argument>,
        span: Span,
    ) -> Checked<ExprKind> {
        let signature = signature_for(function, &arguments, span)?;
        let column = match (signature.takes, &arguments[..]) {
            ([.., Parameter::Column(keyword)], [.., last]) => Some(column_argument(function, keyword, last)?),
            _ => None,
        };
        arguments.truncate(arguments.len() - usize::from(column.is_some()));
        for (position, argument) in arguments.iter().enumerate() {
            let is_a_comprehension = matches!(argument.value.kind, ast::ExprKind::Comprehension { .. });
            match &argument.name {
                Some(name) if name.text == "key" => {
                    let error = span.error(format!("`{function}` takes no `key`"));
                    return Err(error.help("write `least(foe.hp for foe in foes)`, `most(…)` or `order(…)`"));
                }
                Some(name) => {
                    let error = argument.span().error(format!("`{} =` has no use here", name.text));
                    return Err(error.help("to ask whether two things are equal, write `==`"));
                }
                None if signature.parameter(position) == Parameter::Keys && !is_a_comprehension => {
                    return Err(misuse(function, argument.span(), "needs to be told what to go by"));
                }
                None => {}
            }
        }
        let arguments = arguments.into_iter().map(|argument| self.expr(argument.value)).collect();
        Ok(ExprKind::Builtin(BuiltinCall { function, signature, arguments, column, share: None }))
    }
}

/// Picks among a function's signatures by the number of arguments.
fn signature_for(function: Builtin, arguments: &[Argument], span: Span) -> Checked<&'static Signature> {
    let signatures = function.definition().signatures;
    signatures.iter().find(|signature| signature.accepts(arguments.len())).ok_or_else(|| match arguments {
        // Python's takes one.
        [_, position] if function == Builtin::Pop => {
            let error = position.span().error("`.pop()` takes the last item, and no position");
            error.help("for another, write `list.remove(list[1])`")
        }
        _ if signatures.iter().all(|it| arguments.len() < it.least_arguments()) => {
            misuse(function, span, "needs more arguments")
        }
        _ => misuse(function, span, "has too many arguments"),
    })
}

/// Reads an argument such as `copies = qty`, whose value is the name of a column and not an expression.
fn column_argument(function: Builtin, keyword: &str, argument: &Argument) -> Checked<ColumnArgument> {
    let (value, has_the_keyword) = (&argument.value, argument.name.as_ref().is_some_and(|name| name.text == keyword));
    if has_the_keyword && let ast::ExprKind::Name(name) | ast::ExprKind::Literal(Literal::Word(name)) = &value.kind {
        Ok(ColumnArgument { name: Some(name.clone()), span: value.span })
    } else if has_the_keyword && value.number() == Some(1) {
        Ok(ColumnArgument { name: None, span: value.span })
    } else {
        let cause = format!("takes one list, and then only `{keyword} =` with a column or 1");
        let error = misuse(function, argument.span(), &cause);
        Err(match value.number().filter(|_| has_the_keyword && function == Builtin::Deck) {
            Some(copies) => {
                error.help(format!("for {copies} of each row, write `deck([it for it in cards] * {copies})`"))
            }
            None => error,
        })
    }
}

/// An error that starts with the function's name, and shows its examples.
fn misuse(function: Builtin, span: Span, cause: &str) -> Diagnostic {
    let examples: Vec<_> = function.definition().signatures.iter().map(|it| format!("`{}`", it.example)).collect();
    span.error(format!("`{function}` {cause}")).help(format!("write it like {}", examples.join(" or ")))
}

/// Advice for a function or a method that comes from another language.
fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "range" => "write a range with its ends, both of which count: `1..3`",
        "print" | "log" => "write `say \"The pot is {pot}.\"`, which a replay shows",
        "random" | "randint" | "rand" => "roll dice, as in `d6`, or write `chance(25%)` or `pick(list)`",
        "choice" | "sample" => "write `pick(list)`, or `list.draw()` to take the item out",
        "shuffle" => "a deck needs no shuffling, as `.draw()` takes out any item; for a list, write `shuffled(list)`",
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
