//! The typing rule of each kind of expression: the type that it has, and the types that its operands must have.

use super::{Inference, Inferred, Stuck};
use crate::language::builtins::Returns;
use crate::language::limits::ITEMS;
use crate::language::source::Span;
use crate::language::tree::{Arithmetic, Comparison, Expr, ExprKind, Field, Literal, Name, Node};
use crate::language::types::{Type, TypeId};

impl<'p> Inference<'p> {
    pub(super) fn expr(&mut self, expr: &'p Expr) -> Inferred {
        self.operands_have_values(Node::Expr(expr))?;
        for &slot in &expr.shown_in {
            self.unify(self.id(expr), self.local(slot), expr.span, "here")?;
        }
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(expr, literal),
            ExprKind::Local(slot) => self.has_type_of(expr, self.local(*slot)),
            ExprKind::Global(global) => self.has_type_of(expr, self.program.globals[*global].type_id),
            ExprKind::Parameter { holds_dice: true, .. } => self.has_type(expr, Type::Number),
            ExprKind::Parameter { index, .. } => self.has_type_of(expr, self.program.parameters[*index].type_id),
            ExprKind::Table(table) => self.is_a_list_of(expr, Type::Row(*table)),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::Builtin(call) => self.builtin(expr, call),
            ExprKind::Construct { record, fields } => self.construct(expr, *record, fields),
            ExprKind::Field(field) => self.field(field).and_then(|id| self.has_type_of(expr, id)),
            ExprKind::Index { list, position } => self.index(expr, list, position),
            ExprKind::Negate(operand) => self.amount(operand).and_then(|kind| self.has_type(expr, kind)),
            ExprKind::Not(_) | ExprKind::Logic { .. } => {
                self.has_type(expr, Type::Truth)?;
                expr.operands().into_iter().try_for_each(|operand| self.expect_truth(operand))
            }
            ExprKind::Arithmetic { operator, left, right } => {
                self.arithmetic(*operator, left, right).and_then(|kind| self.has_type(expr, kind))
            }
            ExprKind::Compare { comparison, left, right } => {
                self.has_type(expr, Type::Truth)?;
                self.comparison(*comparison, left, right)
            }
            ExprKind::In { item, list } => {
                self.has_type(expr, Type::Truth)?;
                let items = self.expect_items(list)?;
                if !self.converts_written_items(item, list)? {
                    self.compare_with(item, items, "to look for it there")?;
                    self.note_sought_words(list, self.id(item));
                }
                Ok(())
            }
            ExprKind::Range { first, last } => {
                self.is_a_list_of(expr, Type::Number)?;
                self.expect_whole(first).and_then(|()| self.expect_whole(last))
            }
            ExprKind::Roll(_) => {
                self.has_type(expr, Type::Number)?;
                expr.operands().into_iter().try_for_each(|operand| self.expect_whole(operand))
            }
            ExprKind::List(items) if items.len() > ITEMS => {
                Err(expr.span.error("this list is longer than the limit of 1,000 items").into())
            }
            ExprKind::List(items) => {
                let item = self.types.add(Type::Unknown);
                self.store_all(items.iter(), item, "to go with the others in this list")?;
                self.has_type(expr, Type::List(item))
            }
            ExprKind::Comprehension(each) => {
                let item = self.expect_items(&each.source)?;
                self.unify(item, self.local(each.variable), each.source.span, "here")?;
                self.has_type(expr, Type::List(self.id(&each.value)))?;
                each.test.iter().try_for_each(|test| self.expect_truth(test))
            }
        }
    }

    fn literal(&mut self, expr: &Expr, literal: &Literal) -> Inferred {
        let id = match literal {
            Literal::Number(_) => self.types.add(Type::Number),
            Literal::Fraction(_) => self.types.add(Type::Fraction),
            Literal::Truth(_) => self.types.add(Type::Truth),
            Literal::Chance(_) => self.types.add(Type::Chance),
            Literal::Word(word) => self.types.add_words([word.as_str()], false),
            // It takes its type from where it goes.
            Literal::None => return Ok(()),
        };
        self.has_type_of(expr, id)
    }

    /// Refuses an operand that is a call to something which returns nothing.
    pub(super) fn operands_have_values(&self, node: Node<'_>) -> Inferred {
        for operand in node.operands() {
            if let Some(call) = operand.as_call().filter(|call| !self.returns[call.routine]) {
                let name = &self.program.routines[call.routine].name;
                // If an extended file makes the call, the mistake is in the function that overrides its own.
                let span = if name.span.file < operand.span.file { name.span } else { operand.span };
                let error = span.error(format!("`{}` gives no value", name.text));
                return Err(error.help("end it with `return` and a value").into());
            } else if let Some(call) = operand.as_builtin().filter(|it| it.signature.returns == Returns::Nothing) {
                let error = operand.span.error(format!("`.{}` changes the list, and gives no value", call.function));
                return Err(error.help("write it on a line of its own").into());
            }
        }
        Ok(())
    }

    pub(super) fn is_a_list_of(&mut self, expr: &Expr, item: Type) -> Inferred {
        let item = self.types.add(item);
        self.has_type(expr, Type::List(item))
    }

    /// Checks that this can be taken as true or false.
    pub(super) fn expect_truth(&self, expr: &Expr) -> Inferred {
        self.expect_truth_of_type(self.id(expr), expr)
    }

    /// The same check, for an expression whose type variable is `id`.
    pub(super) fn expect_truth_of_type(&self, id: TypeId, expr: &Expr) -> Inferred {
        let text = self.quote(expr);
        let help = match self.wait_for(id)? {
            Type::Number | Type::Truth | Type::Unknown => return Ok(()),
            Type::List(_) | Type::Deck(_) => format!("to ask whether it has anything in it, write `len({text}) > 0`"),
            Type::Chance => format!("to try a chance, write `chance({text})`"),
            Type::Fraction => format!("compare it, as in `{text} > 0`; or, if it is a chance, write `chance({text})`"),
            Type::Word => "compare it, as in `mood == \"calm\" or mood == \"wary\"`".to_owned(),
            Type::Dice => format!("roll them and compare, as in `roll({text}) >= 7`"),
            Type::Record(_) | Type::Row(_) | Type::Nothing => {
                format!("to ask whether there is one, write `{text} != none`")
            }
        };
        let error = expr.span.error(format!("this is {}, but a test must be true or false", self.describe(id)));
        Err(error.help(help).into())
    }

    fn never_filled(&self, expr: &Expr) -> Stuck {
        let cause = format!("nothing is ever put in `{}`, so there is no telling what it is", self.quote(expr));
        expr.span.error(cause).help("it comes from a list that stays empty, or a variable that stays `none`").into()
    }

    /// Checks that this is a list or a deck, and returns the type of its items.
    pub(super) fn expect_items(&mut self, expr: &Expr) -> Inferred<TypeId> {
        let kind = self.type_of(expr)?;
        if let Some(item) = kind.item() {
            return Ok(item);
        }
        let text = self.quote(expr);
        let error = expr.span.error(format!("this is {}, but a list is needed here", self.describe(self.id(expr))));
        Err(if kind == Type::Unknown {
            self.never_filled(expr)
        } else if matches!(expr.kind, ExprKind::Roll(_)) {
            error.help(format!("dice give their total; for the faces, write `pool({text})`")).into()
        } else if kind == Type::Number {
            error.help(format!("for the numbers from 1, write `1..{text}`")).into()
        } else {
            error.into()
        })
    }

    /// Checks that this is a list, and not a deck, and returns the type of its items.
    pub(super) fn ordered_items(&mut self, expr: &Expr) -> Inferred<TypeId> {
        if self.type_of(expr)?.is_whole() && !matches!(expr.kind, ExprKind::Roll(_)) {
            return Err(expr.span.error("this is a number, but a list is needed here").into());
        }
        if let Type::Deck(_) = self.type_of(expr)? {
            let error = expr.span.error("a deck has no order, so nothing in it has a position");
            return Err(error.help("take any item with `.draw()`; where the order matters, use a list").into());
        }
        self.expect_items(expr)
    }

    /// Marks a column as read, and returns its type.
    pub(super) fn read_column(&mut self, table: usize, name: &str, span: Span) -> Inferred<TypeId> {
        let found = &self.program.tables[table];
        let column = found.column(name).ok_or_else(|| found.unknown_column(name, span))?;
        self.columns[table][column].1 = true;
        Ok(self.columns[table][column].0)
    }

    /// Returns the type of the field or the cell.
    fn field(&mut self, Field { owner, name: Name { text: name, span }, .. }: &Field) -> Inferred<TypeId> {
        let item = match self.type_of(owner)? {
            Type::Record(record) => {
                let record = &self.program.records[record];
                let names = record.fields.iter().map(|field| &field.name.text);
                let field = record.fields.iter().find(|field| field.name.text == *name);
                return Ok(field
                    .ok_or_else(|| span.unknown(&format!("`{}` field", record.name.text), name, names))?
                    .type_id);
            }
            Type::Row(table) => return self.read_column(table, name, *span),
            Type::Unknown => return Err(self.never_filled(owner)),
            Type::List(item) | Type::Deck(item) => Some(item),
            Type::Nothing | Type::Number | Type::Truth | Type::Fraction | Type::Chance | Type::Dice | Type::Word => {
                None
            }
        };
        let (text, what) = (self.quote(owner), self.describe(self.id(owner)));
        let error = span.error(format!("`{text}` is {what}, which has no field `{name}`"));
        Err(Stuck::Error(match name.as_str() {
            _ if item.is_none() => error,
            "len" | "length" | "size" | "count" => error.help(format!("write `len({text})`")),
            "draw" | "pop" | "clear" => error.help(format!("write `{text}.{name}()`")),
            _ => error.help(format!("name one of its items, as in `{text}[1].{name}`, or loop over them")),
        }))
    }

    fn index(&mut self, expr: &Expr, list: &Expr, position: &'p Expr) -> Inferred {
        let item = self.ordered_items(list)?;
        self.has_type_of(expr, item)?;
        let (text, span) = (self.quote(list), position.span);
        match (position.number(), self.type_of(position)?) {
            (Some(0), _) => Err(span.error("lists count from 1").help(format!("the first item is `{text}[1]`")).into()),
            (Some(..0), _) => {
                let help = format!("the last item is `{text}[len({text})]`");
                Err(span.error("a position cannot be negative").help(help).into())
            }
            (_, Type::Word) if let Type::Row(table) = self.wait_for(item)? => {
                self.names_a_row(position, self.id(position), table)
            }
            (_, Type::Row(_)) => Ok(()),
            _ => self.expect_whole(position),
        }
    }

    fn comparison(&mut self, comparison: Comparison, left: &'p Expr, right: &'p Expr) -> Inferred {
        if !matches!(comparison, Comparison::Equal | Comparison::Unequal) {
            self.amount(left).and(self.amount(right))?;
        }
        let (left, right) = if left.is_none() { (right, left) } else { (left, right) };
        if self.coerce_to_cell(right, left) || self.coerce_to_cell(left, right) {
            return Ok(());
        } else if self.peek(left).is_whole() && self.peek(right) == Type::Fraction {
            return self.store(left, self.id(right), "here");
        }
        self.compare_with(right, self.id(left), "to compare it with the other side")?;
        self.note_sought_words(left, self.id(right));
        Ok(())
    }

    /// Returns the type of the result. Lists can be joined with `+`, and repeated with `*`.
    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: &Expr, right: &Expr) -> Inferred<Type> {
        use Arithmetic::{Add, Multiply, Subtract};
        match (operator, self.type_of(left)?, self.type_of(right)?) {
            (Add, whole @ (Type::List(item) | Type::Deck(item)), Type::List(more) | Type::Deck(more)) => {
                self.unify(more, item, right.span, "to go with the items on the left").map(|()| whole)
            }
            (Add | Subtract, Type::List(_) | Type::Deck(_), _) => {
                let (text, other, method) =
                    (self.quote(left), self.quote(right), if operator == Add { "add" } else { "remove" });
                let cause = format!("`{operator}` cannot put {} and a list together", self.describe(self.id(right)));
                let help = format!("for one item, write `{text}.{method}({other})`; for a total, `sum({text})`");
                Err(right.span.error(cause).help(help).into())
            }
            (Multiply, list @ Type::List(item), _) | (Multiply, _, list @ Type::List(item)) => {
                let (repeated, times) = if self.type_of(left)? == list { (left, right) } else { (right, left) };
                if matches!(self.wait_for(item)?, Type::List(_) | Type::Deck(_) | Type::Record(_)) {
                    let one = repeated.as_list().and_then(<[_]>::first).unwrap_or(repeated);
                    let help = format!(
                        "to make one for each, write `[{} for i in 1..{}]`",
                        self.quote(one),
                        self.quote(times)
                    );
                    return Err(repeated
                        .span
                        .error("this would put the very same thing in every place")
                        .help(help)
                        .into());
                }
                self.expect_whole(times).map(|()| list)
            }
            _ => self.arithmetic_of_amounts(operator, left, right),
        }
    }

    /// Refuses a change to a row, a table or a parameter. One that reaches them by another name is caught in play.
    pub(super) fn check_it_may_change(&mut self, owner: &Expr) -> Inferred {
        if let Type::Row(_) = self.type_of(owner)? {
            let error = owner.span.error("a table's row cannot change in play");
            return Err(error.help("keep what changes in a `record`, with the row as one of its fields").into());
        }
        if matches!(owner.kind, ExprKind::Table(_) | ExprKind::Parameter { .. }) {
            let text = self.quote(owner);
            let error = owner.span.error(format!("`{text}` cannot change in play"));
            return Err(error.help(format!("start a variable from `deck({text})` or `copy({text})`")).into());
        }
        Ok(())
    }
}
