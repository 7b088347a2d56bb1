//! The type of each kind of node, and what it asks of its parts.

use super::{Halt, Inference, Ruled};
use crate::language::limits::ITEMS;
use crate::language::program::Track;
use crate::language::source::Span;
use crate::language::tree::{Arithmetic, Builtin, Comparison, Name, Node, Op};
use crate::language::types::{Clash, Type, TypeId};

impl<'p> Inference<'p> {
    pub(super) fn rule(&mut self, node: &'p Node) -> Ruled {
        if node.op != Op::Block {
            node.parts.iter().try_for_each(|part| self.has_a_value(part))?;
        }
        let routine = &self.program.routines[self.instances[self.instance].routine];
        if let Some(slot) =
            routine.locals.iter().rev().take_while(|it| it.shows.is_some()).position(|it| it.shows == Some(node.id))
        {
            self.flows(self.id(node), self.local(routine.locals.len() - 1 - slot), node.span, "here")?;
        }
        if std::ptr::eq(node, &routine.body) {
            self.results(node)?;
        }
        match (&node.op, &node.parts[..]) {
            (Op::Number(_), _) => self.gives(node, Type::Number),
            (Op::Fraction(_), _) => self.gives(node, Type::Fraction),
            (Op::Truth(_), _) => self.gives(node, Type::Truth),
            (Op::Chance(_), _) => self.gives(node, Type::Chance),
            (Op::Word(word), _) => {
                let id = self.types.add_words([word.as_str()], false);
                self.gives_as(node, id)
            }
            (Op::Local(slot), _) => self.gives_as(node, self.local(*slot)),
            (Op::Global(global), _) => self.gives_as(node, self.program.globals[*global].type_id),
            (Op::Parameter(parameter), _) => match self.program.parameters[*parameter].type_id {
                dice if self.types.get(dice) == Type::Dice => self.gives(node, Type::Number),
                other => self.gives_as(node, other),
            },
            (Op::Table(table), _) => {
                let row = self.types.add(Type::Row(*table));
                self.gives(node, Type::List(row))
            }
            (Op::Routine(routine), _) => self.call(node, *routine),
            (Op::Make(record), _) => self.make(node, *record),
            (Op::Builtin(builtin), _) => self.builtin(node, *builtin),
            (Op::Field(name), [owner]) => self.field(node, owner, name),
            (Op::Item, [list, position]) => self.item(node, list, position),

            (Op::Negate, [operand]) => self.amount(operand).and_then(|kind| self.gives(node, kind)),
            (Op::Not | Op::And | Op::Or, tests) => {
                self.gives(node, Type::Truth).and_then(|()| tests.iter().try_for_each(|it| self.test(it)))
            }
            (Op::Arithmetic(operator), [left, right]) => {
                self.arithmetic(*operator, left, right).and_then(|kind| self.gives(node, kind))
            }
            (Op::Compare(comparison), [left, right]) => {
                self.gives(node, Type::Truth)?;
                if !matches!(comparison, Comparison::Equal | Comparison::Unequal) {
                    self.amount(left).and(self.amount(right))?;
                }
                let (left, right) = if left.op == Op::None { (right, left) } else { (left, right) };
                if self.reads_as_a_cell(right, left) || self.reads_as_a_cell(left, right) {
                    return Ok(());
                } else if self.types.get(self.id(left)).is_whole() && self.types.get(self.id(right)) == Type::Fraction {
                    return self.stores(left, self.id(right), "here");
                }
                self.compare_with(right, self.id(left), "to compare it with the other side")?;
                self.hope_for(left, self.id(right));
                Ok(())
            }
            (Op::In, [item, list]) => {
                self.gives(node, Type::Truth)?;
                let items = self.items(list)?;
                if self.is_sought_among_written_items(item, list)? {
                    return Ok(());
                }
                self.compare_with(item, items, "to look for it there")?;
                self.hope_for(list, self.id(item));
                Ok(())
            }
            (Op::Range, ends) => {
                self.gives_numbers(node).and_then(|()| ends.iter().try_for_each(|end| self.whole(end)))
            }
            (Op::Roll(_), amounts) => {
                self.gives(node, Type::Number).and_then(|()| amounts.iter().try_for_each(|it| self.whole(it)))
            }
            (Op::List, items) if items.len() > ITEMS => {
                Err(node.span.error("this list is longer than the limit of 1,000 items").into())
            }
            (Op::List, items) => {
                let item = self.types.add(Type::Unknown);
                self.store_all(items.iter(), item, "to go with the others in this list")?;
                self.gives(node, Type::List(item))
            }
            (Op::Each(variable), [source, test, value]) => {
                let item = self.items(source)?;
                self.flows(item, self.local(variable.slot), source.span, "here")?;
                self.gives(node, Type::List(self.id(value))).and_then(|()| self.test(test))
            }
            _ => self.statement(node),
        }
    }

    fn statement(&mut self, node: &'p Node) -> Ruled {
        match (&node.op, &node.parts[..]) {
            (Op::Let(variable), [value]) => self.flows(self.id(value), self.local(variable.slot), value.span, "here"),
            (Op::Assign(operator), [target, value]) => self.assignment(*operator, target, value),
            (Op::If, parts) => parts.iter().filter(|part| part.op != Op::Block).try_for_each(|test| self.test(test)),
            (Op::While | Op::Require(_), [test, ..]) => self.test(test),
            (Op::For(variable), [source, _]) => {
                self.items(source).and_then(|item| self.flows(item, self.local(variable.slot), source.span, "here"))
            }
            (Op::Match, [subject, cases @ ..]) => {
                let mut patterns = cases.iter().flat_map(|case| &case.parts).filter(|part| part.op != Op::Block);
                patterns.try_for_each(|pattern| match pattern.op {
                    Op::Range => self.whole(subject),
                    _ if self.reads_as_a_cell(pattern, subject) => Ok(()),
                    _ => self.compare_with(pattern, self.id(subject), "in this `match`"),
                })
            }
            (Op::Return, [value]) if value.given().is_none() && self.returns[self.instances[self.instance].routine] => {
                Err(node.span.error("this `return` needs a value, as the function's others have one").into())
            }
            (Op::Track(name, title), [value, key]) => self.track(name, title, value, key.given()),
            (Op::Choose(variable), [options, legal, default, opposed]) => {
                let option = if options.given().is_some() { self.items(options)? } else { self.types.add(Type::Truth) };
                self.flows(option, self.local(variable.slot), options.span, "here")?;
                self.test(legal).and(self.test(opposed))?;
                default.given().map_or(Ok(()), |default| self.preferred(default, self.id(default), option))?;
                if opposed.op == Op::Truth(true) { Ok(()) } else { self.consult_tactics(node, variable) }
            }
            _ => Ok(()),
        }
    }

    /// All that a routine returns is of one kind.
    fn results(&mut self, body: &Node) -> Ruled {
        let values: Vec<_> =
            body.all().filter(|node| node.op == Op::Return).filter_map(|node| node.parts[0].given()).collect();
        self.store_all(values.into_iter(), self.instances[self.instance].result, "to go with its other values")
    }

    fn has_a_value(&self, node: &Node) -> Ruled {
        match node.op {
            Op::Routine(routine) if !self.returns[routine] => {
                let name = &self.program.routines[routine].name;
                // A `def` that replaces another is where the mistake is.
                let span = if name.span.file < node.span.file { name.span } else { node.span };
                Err(span
                    .error(format!("`{}` gives no value", name.text))
                    .help("end it with `return` and a value")
                    .into())
            }
            Op::Builtin(method @ (Builtin::Add | Builtin::Remove | Builtin::Insert | Builtin::Clear)) => Err(node
                .span
                .error(format!("`.{method}` changes the list, and gives no value"))
                .help("write it on a line of its own")
                .into()),
            _ => Ok(()),
        }
    }

    pub(super) fn test(&self, node: &Node) -> Ruled {
        node.given().map_or(Ok(()), |test| self.test_of(self.id(test), test.span))
    }

    pub(super) fn needs(&mut self, node: &Node, id: TypeId, wanted: Type) -> Halt {
        let wanted = self.types.add(wanted);
        self.clash(Clash::Differ, id, wanted, node.span, "here")
    }

    pub(super) fn whole(&mut self, node: &Node) -> Ruled {
        match node.given().map(|node| self.kind(node)).transpose()? {
            None | Some(Type::Number | Type::Truth | Type::Unknown) => Ok(()),
            Some(_) => Err(self.needs(node, self.id(node), Type::Number)),
        }
    }

    /// A whole number, a fraction or a chance.
    pub(super) fn amount(&mut self, node: &Node) -> Ruled<Type> {
        match self.kind(node)? {
            kind @ (Type::Chance | Type::Fraction) => Ok(kind),
            _ => self.whole(node).map(|()| Type::Number),
        }
    }

    pub(super) fn gives_numbers(&mut self, node: &Node) -> Ruled {
        let number = self.types.add(Type::Number);
        self.gives(node, Type::List(number))
    }

    fn never_filled(&self, node: &Node) -> Halt {
        let complaint = node.span.error(format!(
            "nothing is ever put in `{}`, so there is no telling what it is",
            self.program.sources.quote(node.span)
        ));
        complaint.help("it comes from a list that stays empty, or a variable that stays `none`").into()
    }

    /// What a list or a deck holds.
    pub(super) fn items(&mut self, node: &Node) -> Ruled<TypeId> {
        let text = self.program.sources.quote(node.span);
        let complaint = node.span.error(format!("this is {}, but a list is needed here", self.describe(self.id(node))));
        Err(match self.kind(node)? {
            Type::List(item) | Type::Deck(item) => return Ok(item),
            Type::Unknown => self.never_filled(node),
            Type::Number if matches!(node.op, Op::Roll(_)) => {
                complaint.help(format!("dice give their total; for the faces, write `pool({text})`")).into()
            }
            Type::Number => complaint.help(format!("for the numbers from 1, write `1..{text}`")).into(),
            _ => complaint.into(),
        })
    }

    /// The same, of something that must have an order.
    pub(super) fn ordered(&mut self, node: &Node) -> Ruled<TypeId> {
        if self.kind(node)?.is_whole() && !matches!(node.op, Op::Roll(_)) {
            return Err(node.span.error("this is a number, but a list is needed here").into());
        }
        if let Type::Deck(_) = self.kind(node)? {
            let complaint = node.span.error("a deck has no order, so nothing in it has a position");
            return Err(complaint.help("take any item with `.draw()`; where the order matters, use a list").into());
        }
        self.items(node)
    }

    pub(super) fn read_column(&mut self, table: usize, name: &str, span: Span) -> Ruled<TypeId> {
        let found = &self.program.tables[table];
        let column = found.column(name).ok_or_else(|| found.unknown_column(name, span))?;
        self.columns[table][column].1 = true;
        Ok(self.columns[table][column].0)
    }

    fn field(&mut self, node: &Node, owner: &Node, Name { text: name, span }: &Name) -> Ruled {
        let id = match self.kind(owner)? {
            Type::Record(record) => {
                let record = &self.program.records[record];
                let names = record.fields.iter().map(|field| &field.name.text);
                let field = record.fields.iter().find(|field| field.name.text == *name);
                field.ok_or_else(|| span.unknown(&format!("`{}` field", record.name.text), name, names))?.type_id
            }
            Type::Row(table) => self.read_column(table, name, *span)?,
            Type::Unknown => return Err(self.never_filled(owner)),
            other => {
                let (text, what) = (self.program.sources.quote(owner.span), self.describe(self.id(owner)));
                let complaint = span.error(format!("`{text}` is {what}, which has no field `{name}`"));
                return Err(Halt::Wrong(match (other.item(), name.as_str()) {
                    (None, _) => complaint,
                    (_, "len" | "length" | "size" | "count") => complaint.help(format!("write `len({text})`")),
                    (_, "draw" | "pop" | "clear") => complaint.help(format!("write `{text}.{name}()`")),
                    _ => complaint.help(format!("name one of its items, as in `{text}[1].{name}`, or loop over them")),
                }));
            }
        };
        self.gives_as(node, id)
    }

    fn item(&mut self, node: &Node, list: &Node, position: &'p Node) -> Ruled {
        let item = self.ordered(list)?;
        self.gives_as(node, item)?;
        let text = self.program.sources.quote(list.span);
        match (position.number(), self.kind(position)?) {
            (Some(0), _) => {
                Err(position.span.error("lists count from 1").help(format!("the first item is `{text}[1]`")).into())
            }
            (Some(..0), _) => Err(position
                .span
                .error("a position cannot be negative")
                .help(format!("the last item is `{text}[len({text})]`"))
                .into()),
            (_, Type::Word) => match self.wait_for(item)? {
                Type::Row(table) => self.names_a_row(position, table),
                _ => self.whole(position),
            },
            (_, Type::Row(_)) => Ok(()),
            _ => self.whole(position),
        }
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: &Node, right: &Node) -> Ruled<Type> {
        use Arithmetic::{Add, Multiply, Subtract};
        match (operator, self.kind(left)?, self.kind(right)?) {
            (Add, whole @ (Type::List(item) | Type::Deck(item)), Type::List(more) | Type::Deck(more)) => {
                self.flows(more, item, right.span, "to go with the items on the left").map(|()| whole)
            }
            (Add | Subtract, Type::List(_) | Type::Deck(_), _) => {
                let [text, other] = [left, right].map(|it| self.program.sources.quote(it.span));
                let help = format!(
                    "for one item, write `{text}.{}({other})`; for a total, `sum({text})`",
                    if operator == Add { "add" } else { "remove" }
                );
                Err(right
                    .span
                    .error(format!("`{operator}` cannot put {} and a list together", self.describe(self.id(right))))
                    .help(help)
                    .into())
            }
            (Multiply, list @ Type::List(item), _) | (Multiply, _, list @ Type::List(item)) => {
                let (repeated, times) = if self.kind(left)? == list { (left, right) } else { (right, left) };
                if matches!(self.wait_for(item)?, Type::List(_) | Type::Deck(_) | Type::Record(_)) {
                    let [one, times] = [repeated.parts.first().unwrap_or(repeated), times]
                        .map(|it| self.program.sources.quote(it.span));
                    let complaint = repeated.span.error("this would put the very same thing in every place");
                    return Err(complaint
                        .help(format!("to make one for each, write `[{one} for i in 1..{times}]`"))
                        .into());
                }
                self.whole(times).map(|()| list)
            }
            _ => self.arithmetic_of_amounts(operator, left, right),
        }
    }

    /// Refuses what is plainly a table's or a parameter's.
    pub(super) fn may_change(&mut self, owner: &Node) -> Ruled {
        let text = self.program.sources.quote(owner.span);
        match (&owner.op, self.kind(owner)?) {
            (_, Type::Row(_)) => Err(owner
                .span
                .error("a table's row cannot change in play")
                .help("keep what changes in a `record`, with the row as one of its fields")
                .into()),
            (Op::Table(_) | Op::Parameter(_), _) => Err(owner
                .span
                .error(format!("`{text}` cannot change in play"))
                .help(format!("start a variable from `deck({text})` or `copy({text})`"))
                .into()),
            _ => Ok(()),
        }
    }

    fn assignment(&mut self, operator: Option<Arithmetic>, target: &Node, value: &Node) -> Ruled {
        let place = format!("for `{}`", self.program.sources.quote(target.span));
        match operator {
            None => self.stores(value, self.id(target), &place)?,
            Some(operator) => {
                let result = self.arithmetic(operator, target, value)?;
                if operator == Arithmetic::Multiply && result.item().is_some() {
                    return Err(target.span.error("`*=` is for numbers").help("write `list = list * n`").into());
                }

                let result = self.types.add(result);
                self.flows(result, self.id(target), value.span, &place)?;
            }
        }
        match target.op {
            Op::Global(global)
                if self.program.globals[global].is_metric
                    && !matches!(self.kind(target)?, Type::Number | Type::Truth | Type::Fraction) =>
            {
                Err(value
                    .span
                    .error(format!(
                        "a metric is a number, or true or false, but this is {}",
                        self.describe(self.id(target))
                    ))
                    .into())
            }
            Op::Field(_) | Op::Item => self.may_change(&target.parts[0]),
            _ => Ok(()),
        }
    }

    fn track(&mut self, name: &Name, title: &str, value: &'p Node, key: Option<&Node>) -> Ruled {
        let label = key.unwrap_or(value);
        // A fraction that is worked out in play could have a row of its own in every trial.
        let is_a_cell = matches!(label.op, Op::Field(_)) && matches!(self.kind(&label.parts[0])?, Type::Row(_));
        if key.is_some() && self.kind(label)? == Type::Fraction && !is_a_cell {
            return self.whole(label);
        }
        if !matches!(
            self.kind(label)?,
            Type::Number | Type::Fraction | Type::Truth | Type::Word | Type::Row(_) | Type::Unknown
        ) {
            let complaint = label.span.error(format!(
                "`track` sorts by numbers, words or rows, but this is {}",
                self.describe(self.id(label))
            ));
            return Err(complaint.into());
        }
        if key.is_some() && self.kind(value)? != Type::Fraction {
            self.whole(value)?;
        }
        let new = Track {
            name: name.clone(),
            title: title.to_owned(),
            value: self.id(value),
            key: key.map(|key| self.id(key)),
            by: self.program.sources.quote(label.span),
        };
        let (ours, is_keyed) = (self.id(label), key.is_some());
        let known = self.tracks.entry(name.text.clone()).or_insert(new);
        if known.key.is_some() != is_keyed {
            return Err(name
                .span
                .error(format!("`{}` is tracked both with `by` and without", name.text))
                .help("give the two different names")
                .into());
        }
        let (theirs, their_value) = (known.key.unwrap_or(known.value), known.value);
        if [self.id(value), their_value].iter().any(|id| self.types.get(*id) == Type::Fraction) {
            self.compare_with(value, their_value, "to go with the other `track` of this name")?;
            if !is_keyed {
                return Ok(());
            }
        }
        self.types
            .liken(ours, theirs)
            .map_err(|clash| self.clash(clash, ours, theirs, label.span, "to go with the other `track` of this name"))
    }
}
