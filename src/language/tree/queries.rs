//! Small questions about one node of the typed tree, which several passes ask.

use super::{
    Arithmetic, BuiltinCall, Call, Choose, Comprehension, Expr, ExprKind, Field, Literal, Node, Slot, Statement,
    StatementKind,
};
use crate::language::builtins::{Builtin, Effect, Parameter, Returns};
use crate::language::data::Datum;
use crate::language::types::Type;

impl Statement {
    pub fn as_choice(&self) -> Option<&Choose> {
        if let StatementKind::Choose(choice) = &self.kind { Some(choice) } else { None }
    }

    /// The target, the operator and the value of an assignment.
    pub fn as_assignment(&self) -> Option<(&Expr, Option<Arithmetic>, &Expr)> {
        let StatementKind::Assign { target, operator, value } = &self.kind else { return None };
        Some((target, *operator, value))
    }

    /// The value of a `return` that has one.
    pub fn returned(&self) -> Option<&Expr> {
        if let StatementKind::Return(value) = &self.kind { value.as_ref() } else { None }
    }

    /// Whether it is a `say` or a `track`, which report on play and never change it.
    pub fn is_logging(&self) -> bool {
        matches!(self.kind, StatementKind::Say { .. } | StatementKind::Track(_))
    }
}

impl Choose {
    /// Whether the opponent makes this choice every time.
    pub fn is_always_opposed(&self) -> bool {
        self.opposed.as_ref().and_then(Expr::as_literal) == Some(&Literal::Truth(true))
    }
}

impl<'a> Node<'a> {
    /// The list or deck in which this node itself adds, drops or replaces an item.
    pub fn mutated_list(self) -> Option<&'a Expr> {
        match self {
            Self::Expr(expr) => expr.as_builtin().filter(|it| it.has(Effect::Mutates)).map(BuiltinCall::first),
            Self::Statement(statement) => match statement.as_assignment()? {
                (list, Some(_), _) if list.ty.item().is_some() => Some(list),
                (target, ..) => target.as_index().map(|(list, _)| list),
            },
        }
    }
}

impl Expr {
    pub fn as_literal(&self) -> Option<&Literal> {
        if let ExprKind::Literal(literal) = &self.kind { Some(literal) } else { None }
    }

    pub fn as_word(&self) -> Option<&str> {
        if let Some(Literal::Word(word)) = self.as_literal() { Some(word) } else { None }
    }

    pub fn is_none(&self) -> bool {
        self.as_literal() == Some(&Literal::None)
    }

    pub fn as_local(&self) -> Option<Slot> {
        if let ExprKind::Local(slot) = self.kind { Some(slot) } else { None }
    }

    pub fn as_global(&self) -> Option<usize> {
        if let ExprKind::Global(global) = self.kind { Some(global) } else { None }
    }

    pub fn is_a_variable(&self) -> bool {
        matches!(self.kind, ExprKind::Local(_) | ExprKind::Global(_))
    }

    pub fn as_table(&self) -> Option<usize> {
        if let ExprKind::Table(table) = self.kind { Some(table) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn as_builtin(&self) -> Option<&BuiltinCall> {
        if let ExprKind::Builtin(call) = &self.kind { Some(call) } else { None }
    }

    /// The call, if it is to one of these functions.
    pub fn call_to(&self, functions: &[Builtin]) -> Option<&BuiltinCall> {
        self.as_builtin().filter(|call| functions.contains(&call.function))
    }

    pub fn as_field(&self) -> Option<&Field> {
        if let ExprKind::Field(field) = &self.kind { Some(field) } else { None }
    }

    /// The list and the position of `list[position]`.
    pub fn as_index(&self) -> Option<(&Self, &Self)> {
        if let ExprKind::Index { list, position } = &self.kind { Some((list, position)) } else { None }
    }

    pub fn as_range(&self) -> Option<(&Self, &Self)> {
        if let ExprKind::Range { first, last } = &self.kind { Some((first, last)) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let ExprKind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_comprehension(&self) -> Option<&Comprehension> {
        if let ExprKind::Comprehension(each) = &self.kind { Some(each) } else { None }
    }

    /// The two operands, if this is that operator.
    pub fn operands_of(&self, wanted: Arithmetic) -> Option<(&Self, &Self)> {
        let ExprKind::Arithmetic { operator, left, right } = &self.kind else { return None };
        (*operator == wanted).then_some((left, right))
    }

    /// What a field or an item is taken from: the `party` of `party[1]`, or the `hero` of `hero.hp`.
    pub fn container(&self) -> Option<&Self> {
        self.as_field().map(|field| &*field.owner).or(self.as_index().map(|(list, _)| list))
    }

    /// The start of a chain of fields and items: the `party` of `party[1].hp`. Anything else is its own root.
    pub fn root(&self) -> &Self {
        self.container().map_or(self, Self::root)
    }

    /// Whether its operator gives only 0 or 1. A variable of type `Truth` may hold any whole number.
    pub fn is_a_condition(&self) -> bool {
        matches!(self.kind, ExprKind::Compare { .. } | ExprKind::Logic { .. } | ExprKind::Not(_) | ExprKind::In { .. })
    }

    /// The value of a whole number that is written out, with any sign.
    pub fn number(&self) -> Option<i64> {
        if let ExprKind::Negate(inner) = &self.kind {
            return inner.number()?.checked_neg();
        }
        if let Some(Literal::Number(number)) = self.as_literal() { Some(*number) } else { None }
    }

    /// The value of a literal other than `none`, or of a sum or product of whole numbers that are written out.
    pub fn constant(&self) -> Option<Datum> {
        let whole = |operand: &Self| if let Datum::Number(number) = operand.constant()? { Some(number) } else { None };
        if let ExprKind::Arithmetic { operator, left, right } = &self.kind
            && (operator.is_additive() || *operator == Arithmetic::Multiply)
        {
            return operator.exactly(whole(left)?, whole(right)?).map(Datum::Number);
        }
        self.number().map(Datum::Number).or_else(|| Datum::of_literal(self.as_literal()?))
    }

    /// Whether it is a parameter or a cell that holds dice, which reading it rolls.
    pub fn holds_dice(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Parameter { holds_dice: true, .. } | ExprKind::Field(Field { holds_dice: true, .. })
        )
    }

    /// Whether it is dice, rolled or not, that `dice(…)` can keep unrolled.
    pub fn is_dice(&self) -> bool {
        let is_a_roll = matches!(self.kind, ExprKind::Roll(_)) || self.call_to(&[Builtin::Roll]).is_some();
        is_a_roll || self.ty == Type::Dice || self.holds_dice()
    }

    /// Whether this expression itself uses the dice, leaving aside its operands and any routine that it calls.
    pub fn rolls(&self) -> bool {
        matches!(self.kind, ExprKind::Roll(_))
            || self.holds_dice()
            || self.as_builtin().is_some_and(|it| it.has(Effect::Rolls))
    }

    pub fn contains_a_call(&self) -> bool {
        self.walk().any(|expr| expr.as_call().is_some())
    }

    /// Whether this expression itself gives an equal value if it is evaluated again, and changes nothing. That leaves aside
    /// its operands and any routine that it calls. A new record is equal to no other.
    pub fn is_repeatable(&self) -> bool {
        let is_impure = |call: &BuiltinCall| call.has(Effect::Mutates) || call.signature.returns == Returns::DeepCopy;
        !(self.rolls()
            || self.is_dice()
            || self.as_builtin().is_some_and(is_impure)
            || matches!(self.kind, ExprKind::Construct { .. }))
    }

    /// Splits the argument of `dice(…)` into the terms of a sum, so `2 * (d6 - 1)` gives `2 * d6` and `-(2 * 1)`.
    pub fn terms(&self) -> Vec<Term<'_>> {
        let has_dice = |expr: &Self| expr.walk().any(Self::is_dice);
        if let ExprKind::Arithmetic { operator, left, right } = &self.kind
            && has_dice(self)
        {
            if operator.is_additive() {
                let subtracts = *operator == Arithmetic::Subtract;
                let right = right.terms().into_iter().map(|term| term.negated_if(subtracts));
                return left.terms().into_iter().chain(right).collect();
            }
            let (dice, factor) = if has_dice(left) { (left, right) } else { (right, left) };
            if *operator == Arithmetic::Multiply && !has_dice(factor) {
                let mut terms = dice.terms();
                terms.iter_mut().for_each(|term| term.factors.push(factor));
                return terms;
            }
        } else if let ExprKind::Negate(dice) = &self.kind
            && has_dice(dice)
        {
            return dice.terms().into_iter().map(|term| term.negated_if(true)).collect();
        }
        vec![Term { value: self, factors: Vec::new(), is_negated: false }]
    }
}

/// One term of a sum of dice: dice or a number, times some numbers.
pub struct Term<'a> {
    pub value: &'a Expr,
    pub factors: Vec<&'a Expr>,
    pub is_negated: bool,
}

impl Term<'_> {
    fn negated_if(self, negates: bool) -> Self {
        Self { is_negated: self.is_negated != negates, ..self }
    }
}

impl Field {
    pub fn is_a_cell(&self) -> bool {
        matches!(self.owner.ty, Type::Row(_))
    }
}

impl BuiltinCall {
    pub fn has(&self, effect: Effect) -> bool {
        self.function.has(effect)
    }

    pub fn first(&self) -> &Expr {
        &self.arguments[0]
    }

    /// The arguments of a function that has `N` of them.
    pub fn exactly<const N: usize>(&self) -> &[Expr; N] {
        self.arguments[..].try_into().expect("the arguments were checked against the signature")
    }

    /// Each argument, with the parameter that it is passed for.
    pub fn parameters(&self) -> impl Iterator<Item = (Parameter, &Expr)> + Clone {
        self.arguments.iter().enumerate().map(|(position, argument)| (self.signature.parameter(position), argument))
    }

    /// The first argument that is passed for this kind of parameter.
    pub fn argument_for(&self, wanted: Parameter) -> Option<&Expr> {
        self.parameters().find(|(parameter, _)| *parameter == wanted).map(|(_, argument)| argument)
    }
}
