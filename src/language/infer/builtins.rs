//! The types of the built-in functions and methods.

use super::{Inference, Ruled};
use crate::language::program::Program;
use crate::language::table::{Holds, ROLL};
use crate::language::tree::{Arithmetic, Builtin, Node, Op};
use crate::language::types::Type;

impl Program {
    /// Whether this is dice that reading it would roll: a parameter, or a cell of a row of this type.
    pub fn holds_dice(&self, node: &Node, owner: impl FnOnce(&Node) -> Type) -> bool {
        match &node.op {
            Op::Parameter(parameter) => {
                matches!(self.parameters[*parameter].default, crate::language::data::Datum::Dice(_))
            }
            Op::Field(name) => match owner(&node.parts[0]) {
                Type::Row(table) => self.tables[table]
                    .column(&name.text)
                    .is_some_and(|at| self.tables[table].columns[at].holds == Holds::Dice),
                _ => false,
            },
            _ => false,
        }
    }
}

impl<'p> Inference<'p> {
    pub(super) fn builtin(&mut self, node: &'p Node, builtin: Builtin) -> Ruled {
        use Builtin::*;
        let first = &node.parts[0];
        if builtin.changes_its_owner() {
            self.may_change(first)?;
        }
        match (builtin, &node.parts[..]) {
            (If, [test, yes, no]) => {
                let branches = if self.types.get(self.id(no)) == Type::Number { [no, yes] } else { [yes, no] };
                self.store_all(branches.into_iter(), self.id(node), "to go with the other value")?;
                self.test(test)
            }
            (Len | Count, _) => self.gives(node, Type::Number).and_then(|()| self.items(first).map(drop)),
            (Any | All, _) => self.gives(node, Type::Truth).and_then(|()| self.items(first).map(drop)),
            (Sum | Min | Max, [list]) => self
                .amounts(
                    list,
                    "say what to go by, as in `sum(hero.hp for hero in party)` or `least(hero.hp for hero in party)`",
                )
                .and_then(|kind| self.gives(node, kind)),
            (Min | Max | Abs, amounts) => {
                let kinds = amounts.iter().map(|it| self.amount(it)).collect::<Ruled<Vec<_>>>()?;
                self.gives(
                    node,
                    if kinds[0] == Type::Number && kinds.contains(&Type::Fraction) { Type::Fraction } else { kinds[0] },
                )?;
                amounts.iter().try_for_each(|it| self.stores(it, self.id(node), "here"))
            }
            (Round | Floor | Ceil, _) => {
                self.gives(node, Type::Number)?;
                if self.kind(first)? == Type::Fraction { Ok(()) } else { self.whole(first) }
            }
            (DivideUp, numbers) if numbers.iter().any(|it| self.types.get(self.id(it)) == Type::Fraction) => Err(node
                .span
                .error("`divide_up` is for whole numbers")
                .help("with a fraction, write `ceil(a / b)`")
                .into()),
            (DivideUp, numbers) => {
                self.gives(node, Type::Number).and_then(|()| numbers.iter().try_for_each(|it| self.whole(it)))
            }
            (Sorted | Highest | Lowest, [list, rest @ ..]) => {
                let item = self.items(list)?;
                self.gives(node, Type::List(item))?;
                if !matches!(self.wait_for(item)?, Type::Word | Type::Row(_)) || builtin != Sorted {
                    let in_turn = "to take records in order, loop while any is left: find `most(it.speed for it in left)`, and remove it";
                    self.amounts(list, in_turn)?;
                }
                rest.iter().try_for_each(|it| self.whole(it))
            }
            (Reversed, _) => self.ordered(first).and_then(|item| self.gives(node, Type::List(item))),
            (IndexOf, [list, sought]) => {
                self.gives(node, Type::Number)?;
                self.ordered(list).and_then(|item| self.compare_with(sought, item, "to look for it there"))
            }
            (Least | Most, [each]) => {
                let Op::Each(variable) = &each.op else { return Ok(()) };
                self.gives_as(node, self.local(variable.slot)).and_then(|()| self.amount(&each.parts[2]).map(drop))
            }
            (Copy, _) => self.gives_as(node, self.id(first)),
            (Deck, _) => {
                let item = self.items(first)?;
                self.gives(node, Type::Deck(item))
            }
            (Pick, _) => {
                let item = self.items(first)?;
                self.gives_as(node, item)
            }

            (Pool, _) => self.gives_numbers(node).and_then(|()| self.dice(first, builtin)),
            (Hits, [dice, least]) => {
                self.gives(node, Type::Number).and_then(|()| self.dice(dice, builtin)).and_then(|()| self.whole(least))
            }
            (Roll | Dice, _) => {
                self.gives(node, if builtin == Dice { Type::Dice } else { Type::Number })?;
                if self.kind(first)? == Type::Dice { Ok(()) } else { self.whole(first) }
            }
            (Chance, [only]) => self.gives(node, Type::Truth).and_then(|()| self.chance(only)),
            (Chance, odds) => {
                self.gives(node, Type::Truth).and_then(|()| odds.iter().try_for_each(|it| self.whole(it)))
            }

            (Add, [list, new]) => {
                self.items(list).and_then(|item| self.stores(new, item, "to go with the other items"))
            }
            (Remove, [list, old]) => {
                self.items(list).and_then(|item| self.compare_with(old, item, "to look for it there"))
            }
            (Insert, [list, position, new]) => {
                let item = self.ordered(list)?;
                self.stores(new, item, "to go with the other items").and_then(|()| self.whole(position))
            }
            (Pop, _) => self.ordered(first).and_then(|item| self.gives_as(node, item)),
            (Draw, _) => self.items(first).and_then(|item| self.gives_as(node, item)),
            (At, [list, result]) => {
                let item = self.items(list)?;
                match self.wait_for(item)? {
                    Type::Row(table) if self.program.tables[table].column(ROLL).is_some() => {}
                    _ => {
                        return Err(list
                            .span
                            .error("`.at` is for a table with a column of results, headed `roll` or by its dice, such as `d20`")
                            .help("for an item by its position, write `list[2]`")
                            .into());
                    }
                }
                self.gives_as(node, item).and_then(|()| self.whole(result))
            }
            _ => self.items(first).map(drop),
        }
    }

    /// What the items of a list of numbers or chances add up to.
    fn amounts(&mut self, list: &Node, help: &str) -> Ruled<Type> {
        let item = self.items(list)?;
        match self.wait_for(item)? {
            kind @ (Type::Chance | Type::Fraction) => Ok(kind),
            Type::Number | Type::Truth | Type::Unknown => Ok(Type::Number),
            _ => {
                let complaint =
                    list.span.error(format!("this is {}, but numbers are needed here", self.describe(self.id(list))));
                Err(complaint.help(help).into())
            }
        }
    }

    fn dice(&mut self, node: &Node, builtin: Builtin) -> Ruled {
        let is_dice =
            self.kind(node)? == Type::Dice || self.program.holds_dice(node, |owner| self.types.get(self.id(owner)));
        if is_dice || matches!(node.op, Op::Roll(_) | Op::Builtin(Builtin::Roll)) {
            return Ok(());
        }
        let help = match self.kind(node)? {
            Type::List(_) => "for faces that are already rolled, write `count(face >= 4 for face in faces)`",
            _ => "write dice of one kind with nothing added, such as `5d6` or `(n)d6`; join two pools with `+`",
        };
        Err(node
            .span
            .error(format!("`{builtin}` needs dice, but this is {}", self.describe(self.id(node))))
            .help(help)
            .into())
    }

    fn chance(&mut self, node: &Node) -> Ruled {
        let quote = |node: &Node| self.program.sources.quote(node.span);
        match (self.kind(node)?, &node.op, &node.parts[..]) {
            (Type::Chance, Op::Chance(1_000_000_001..), _) => {
                Err(node.span.error("a chance cannot be over 100%").into())
            }
            (Type::Fraction, Op::Fraction(..0 | 1_000_000_001..), _) => {
                let complaint = node.span.error("a fraction is a chance only from 0 to 1");
                Err(complaint.help("a percentage is written with `%`, as in `12.5%`").into())
            }
            (Type::Chance | Type::Fraction, ..) => Ok(()),
            (_, Op::Arithmetic(Arithmetic::Divide), [times, of]) => {
                let complaint = node.span.error("`/` rounds down, so this is no chance");
                Err(complaint.help(format!("write `chance({}, {})`", quote(times), quote(of))).into())
            }
            _ => Err(self.needs(node, self.id(node), Type::Chance)),
        }
    }
}
