//! Types a call to a built-in function from its [signature](crate::language::builtins::Signature): one rule for each
//! kind of parameter, and one for each kind of result.

use super::{Inference, Inferred, Stuck};
use crate::language::builtins::{Builtin, Effect, Parameter, Returns};
use crate::language::data::CERTAIN;
use crate::language::table::{Holds, ROLL};
use crate::language::tree::{Arithmetic, BuiltinCall, Expr, ExprKind, Literal};
use crate::language::types::{Type, TypeId};

impl<'p> Inference<'p> {
    pub(super) fn builtin(&mut self, expr: &Expr, call: &'p BuiltinCall) -> Inferred {
        if call.has(Effect::Mutates) {
            self.check_it_may_change(call.first())?;
        }
        // Every rule is applied, even after one that has to wait: it may be a later one that supplies the type.
        let mut waiting = Ok(());
        for (parameter, argument) in call.parameters() {
            match self.builtin_argument(call, parameter, argument) {
                error @ Err(Stuck::Error(_)) => return error,
                outcome => waiting = waiting.and(outcome),
            }
        }
        waiting.and(self.builtin_result(expr, call))
    }

    fn builtin_result(&mut self, expr: &Expr, call: &BuiltinCall) -> Inferred {
        let first = call.first();
        match call.signature.returns {
            Returns::Nothing => Ok(()),
            Returns::Number => self.has_type(expr, Type::Number),
            Returns::Truth => self.has_type(expr, Type::Truth),
            Returns::Dice => self.has_type(expr, Type::Dice),
            Returns::ListOfNumbers => self.is_a_list_of(expr, Type::Number),
            Returns::DeepCopy => self.has_type_of(expr, self.id(first)),
            Returns::Item => self.expect_items(first).and_then(|item| self.has_type_of(expr, item)),
            Returns::ListOfItems => self.expect_items(first).and_then(|item| self.has_type(expr, Type::List(item))),
            Returns::DeckOfItems => self.expect_items(first).and_then(|item| self.has_type(expr, Type::Deck(item))),
            // Its argument has passed the same check, so no advice is needed.
            Returns::ItemAmount => self.amounts(first, "").and_then(|kind| self.has_type(expr, kind)),
            Returns::KeyedItem => {
                first.as_comprehension().map_or(Ok(()), |keys| self.has_type_of(expr, self.local(keys.variable)))
            }
            Returns::ListOfKeyedItems => first
                .as_comprehension()
                .map_or(Ok(()), |keys| self.has_type(expr, Type::List(self.local(keys.variable)))),
            Returns::ListOfInnerItems => self.inner_items(first).and_then(|item| self.has_type(expr, Type::List(item))),
            Returns::CommonKind => {
                let kinds = call.arguments.iter().map(|it| self.amount(it)).collect::<Inferred<Vec<_>>>()?;
                let is_a_fraction = kinds[0] == Type::Number && kinds.contains(&Type::Fraction);
                self.has_type(expr, if is_a_fraction { Type::Fraction } else { kinds[0] })?;
                call.arguments.iter().try_for_each(|it| self.store(it, self.id(expr), "here"))
            }
            Returns::EitherBranch => {
                // The first branch to be stored sets the type, and `if(x, true, 3)` is a number.
                let [_, yes, no] = call.exactly();
                let branches = if self.peek(no) == Type::Number { [no, yes] } else { [yes, no] };
                self.store_all(branches.into_iter(), self.id(expr), "to go with the other value")
            }
        }
    }

    fn builtin_argument(&mut self, call: &BuiltinCall, parameter: Parameter, argument: &'p Expr) -> Inferred {
        match parameter {
            Parameter::Anything | Parameter::Branch | Parameter::Column(_) => Ok(()),
            Parameter::Test => self.expect_truth(argument),
            Parameter::WholeOr(advice) if self.type_of(argument)? == Type::Fraction => {
                Err(argument.span.error(format!("`{}` is for whole numbers", call.function)).help(advice).into())
            }
            Parameter::WholeOrFraction if self.type_of(argument)? == Type::Fraction => Ok(()),
            Parameter::DiceOrWhole if self.type_of(argument)? == Type::Dice => Ok(()),
            Parameter::Whole | Parameter::WholeOr(_) | Parameter::WholeOrFraction | Parameter::DiceOrWhole => {
                self.expect_whole(argument)
            }
            Parameter::Amount | Parameter::MoreAmounts => self.amount(argument).map(drop),
            Parameter::Probability => self.probability(argument),
            Parameter::DicePool => self.dice_pool(argument, call.function),
            Parameter::Items | Parameter::Tests => self.expect_items(argument).map(drop),
            Parameter::Ordered => self.ordered_items(argument).map(drop),
            Parameter::Sortable(_) if matches!(self.item_type(argument)?, Type::Word | Type::Row(_)) => Ok(()),
            Parameter::Amounts(advice) | Parameter::Sortable(advice) => self.amounts(argument, advice).map(drop),
            Parameter::RowsWithResults => self.rows_with_results(argument),
            Parameter::Keys => argument.as_comprehension().map_or(Ok(()), |keys| self.amount(&keys.value).map(drop)),
            Parameter::Sought => self
                .expect_items(call.first())
                .and_then(|item| self.compare_with(argument, item, "to look for it there")),
            Parameter::NewItem => self
                .expect_items(call.first())
                .and_then(|item| self.store(argument, item, "to go with the other items")),
        }
    }

    /// Checks that this is a list of lists or decks, and returns the type of their items.
    fn inner_items(&mut self, lists: &Expr) -> Inferred<TypeId> {
        let cause =
            |this: &Self| format!("this is {}, but a list of lists is needed here", this.describe(this.id(lists)));
        self.item_type(lists)?.item().ok_or_else(|| lists.span.error(cause(self)).into())
    }

    fn item_type(&mut self, list: &Expr) -> Inferred<Type> {
        self.expect_items(list).and_then(|item| self.wait_for(item))
    }

    /// Checks that this is a list or a deck of amounts, and returns the type of their sum.
    fn amounts(&mut self, list: &Expr, advice: &str) -> Inferred<Type> {
        match self.item_type(list)? {
            kind @ (Type::Chance | Type::Fraction) => Ok(kind),
            Type::Number | Type::Truth | Type::Unknown => Ok(Type::Number),
            Type::Nothing
            | Type::Dice
            | Type::Word
            | Type::List(_)
            | Type::Deck(_)
            | Type::Record(_)
            | Type::Row(_) => {
                let cause = format!("this is {}, but numbers are needed here", self.describe(self.id(list)));
                Err(list.span.error(cause).help(advice).into())
            }
        }
    }

    fn rows_with_results(&mut self, list: &Expr) -> Inferred {
        if matches!(self.item_type(list)?, Type::Row(table) if self.program.tables[table].column(ROLL).is_some()) {
            return Ok(());
        }
        let cause = "`.at` is for a table with a column of results, headed `roll` or by its dice, such as `d20`";
        Err(list.span.error(cause).help("for an item by its position, write `list[2]`").into())
    }

    fn dice_pool(&mut self, expr: &Expr, function: Builtin) -> Inferred {
        let kind = self.type_of(expr)?;
        let is_a_cell = expr.as_field().is_some_and(|field| {
            let Type::Row(table) = self.peek(&field.owner) else { return false };
            let table = &self.program.tables[table];
            table.column(&field.name.text).is_some_and(|column| table.columns[column].holds == Holds::Dice)
        });
        if kind == Type::Dice || is_a_cell || expr.is_dice() {
            return Ok(());
        }
        let help = match matches!(kind, Type::List(_)) {
            true => "for faces that are already rolled, write `count(face >= 4 for face in faces)`",
            false => "write dice of one kind with nothing added, such as `5d6` or `(n)d6`; join two pools with `+`",
        };
        let cause = format!("`{function}` needs dice, but this is {}", self.describe(self.id(expr)));
        Err(expr.span.error(cause).help(help).into())
    }

    fn probability(&mut self, expr: &Expr) -> Inferred {
        let is_an_amount = matches!(self.type_of(expr)?, Type::Chance | Type::Fraction);
        if matches!(expr.kind, ExprKind::Literal(Literal::Chance(chance)) if chance > CERTAIN) {
            Err(expr.span.error("a chance cannot be over 100%").into())
        } else if matches!(expr.kind, ExprKind::Literal(Literal::Fraction(it)) if !(0..=CERTAIN).contains(&it)) {
            let error = expr.span.error("a fraction is a chance only from 0 to 1");
            Err(error.help("a percentage is written with `%`, as in `12.5%`").into())
        } else if is_an_amount {
            Ok(())
        } else if let Some((times, of)) = expr.operands_of(Arithmetic::Divide) {
            let error = expr.span.error("`/` rounds down, so this is no chance");
            Err(error.help(format!("write `chance({}, {})`", self.quote(times), self.quote(of))).into())
        } else {
            Err(self.expected(expr, Type::Chance))
        }
    }
}
