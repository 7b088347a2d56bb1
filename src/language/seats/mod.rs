//! Games in which two to eight seats compete.
//!
//! | module | job |
//! |---|---|
//! | [`scoring`] | writes ordinary rules that rank the seats when a trial ends, and copy their metrics to globals |
//! | [`privacy`] | works out which seat can see each value, and refuses a default or a tactic that goes by another's |
//! | [`together`] | checks that the seats in a `together` block leave each other alone |
//!
//! So the back ends need to know only who is choosing.

mod privacy;
mod scoring;
mod together;

use std::collections::{BTreeSet, HashSet};

pub use privacy::Privacy;
pub use scoring::{GAP, Generated, as_written, desugar};

use super::builtins::Builtin;
use super::limits::SEATS;
use super::program::{Field, Program, SETUP};
use super::secrets::{Places, sources_of_secrets};
use super::source::{Diagnostics, Span};
use super::tree::{Choose, Expr, Node, StatementKind};
use super::types::{Type, TypeId};

#[derive(Default)]
pub struct Seats {
    /// The global list of the seats, and the record that each is.
    pub list: usize,
    pub record: usize,
    /// The global that has the chooser's number, from 1. Lowering sets it at each choice.
    pub chooser: usize,
    /// The global list of the seats as their rivals see them. Within `together`, lowering makes it a copy from before.
    pub as_seen: usize,
    /// The first seat's figure for each thing that is reported by seat, starting with the wins. The figures of all the
    /// seats that there could be follow it.
    pub figures: Vec<usize>,
    /// The figure that counts the seats.
    pub count: usize,
    /// The tracks that group the wins by a field.
    pub grouped_wins: Vec<String>,
    /// Whether the rules can tell seats apart by their numbers. They cannot if every choice is made `together`, and no
    /// seat is picked by its number.
    pub are_numbered: bool,
    pub together: together::Together,
}

impl Seats {
    /// The figures of the seats' shares of the wins.
    pub fn wins(&self) -> std::ops::Range<usize> {
        self.figures[0]..self.figures[0] + SEATS
    }

    /// The seat that a figure is of, from 1.
    pub fn seat_of_figure(&self, figure: usize) -> Option<usize> {
        self.figures.iter().find(|&&first| (first..first + SEATS).contains(&figure)).map(|first| figure - first + 1)
    }
}

/// Lays face down each list that something private is taken out of, as what is left would give it away.
pub fn lay_face_down(program: &mut Program) {
    if program.seats.is_some() {
        let (drawn_from, (_, picked_from)) =
            (sources_of_secrets(program, Places::Private).lists, privacy::analyse(program));
        program.face_down.extend(drawn_from.into_iter().chain(picked_from));
    }
}

/// Sets each instance's privacy, and checks all that is particular to seats.
pub fn check(program: &mut Program, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    let Some(seats) = &program.seats else { return };
    let mut own = Diagnostics::default();
    program.nodes().for_each(|(instance, node)| check_node(program, seats, instance.routine == SETUP, node, &mut own));
    if !own.is_empty() {
        return errors.extend(own);
    }
    let (together, (privacies, _)) = (together::check(program, seats, errors), privacy::analyse(program));
    let picks_by_number = |expr: &Expr| {
        let list = expr.as_index().map(|(list, _)| list).or(expr.as_builtin().and_then(|it| it.arguments.first()));
        list.is_some_and(|it| it.as_global() == Some(seats.list)) && expr.call_to(&[Builtin::Len]).is_none()
    };
    let is_written = |instance: usize| !program.routines[instance].name.is_generated();
    let are_numbered = program.nodes().filter(|(instance, _)| is_written(instance.routine)).any(|(_, node)| {
        let choice = node.as_statement().and_then(|it| it.as_choice());
        choice.is_some_and(|it| !together.choices.contains(&it.name.span))
            || node.as_expr().is_some_and(picks_by_number)
    });
    program.instances.iter_mut().zip(privacies).for_each(|(instance, privacy)| instance.privacy = privacy);
    program.seats = program.seats.take().map(|seats| Seats { together, are_numbered, ..seats });
    privacy::check(program, errors, warnings);
}

/// The list of seats stays as it was made, and whatever must be a seat is one.
fn check_node(program: &Program, seats: &Seats, is_in_set_up: bool, node: Node<'_>, errors: &mut Diagnostics) {
    let (list, types) = (&program.globals[seats.list], &program.types);
    let is_the_list = |it: &Expr| types.alias_class(it.type_id) == types.alias_class(list.type_id);
    let assigned = node.as_statement().and_then(|it| it.as_assignment()).map(|(target, ..)| target);
    if node.mutated_list().is_some_and(is_the_list) && !is_being_made(program, node)
        || assigned.is_some_and(|it| it.as_global() == Some(seats.list) && !is_in_set_up)
    {
        let name = &list.name.text;
        let error = node.span().error(format!("this changes `{name}`, but the seats cannot change in play"));
        errors.add(error.help(format!("for a list of your own, write `[seat for seat in {name}]`")));
    }
    let mut must_be_a_seat = |id: Option<TypeId>, span: Span, what: &str| {
        if !id.is_some_and(|id| program.is_a_seat(types.get(id))) {
            let record = &program.records[seats.record].name.text;
            errors.add(span.error(format!("{what} `{record}` from `{}`, and this is not", list.name.text)));
        }
    };
    let Some(statement) = node.as_statement() else { return };
    if let Some(Choose { by: Some(seat), .. }) = statement.as_choice() {
        must_be_a_seat(Some(seat.type_id), seat.span, "`by` needs a");
    } else if let StatementKind::For { source, is_together: true, .. } = &statement.kind {
        must_be_a_seat(source.ty.item(), source.span, "`together` needs a list in which each is a");
    }
}

/// Whether a node is in a function that only the set-up calls, which may build the list of seats item by item.
fn is_being_made(program: &Program, node: Node<'_>) -> bool {
    !program.reach(program.modes.iter().map(|mode| mode.routine)).any(|(_, it)| it.span() == node.span())
}

impl Program {
    pub fn is_a_seat(&self, kind: Type) -> bool {
        self.seats.as_ref().is_some_and(|seats| kind == Type::Record(seats.record))
    }

    /// The fields of a seat's record. There are none in a game without seats.
    pub fn seat_fields(&self) -> &[Field] {
        self.seats.as_ref().map_or(&[], |seats| &self.records[seats.record].fields)
    }

    /// Whether every seat can always see this field of any seat.
    pub fn is_open_to_rivals(&self, field: usize) -> bool {
        let Field { name, is_private, type_id, .. } = &self.seat_fields()[field];
        let is_changed = self.seats.iter().any(|seats| seats.together.fields.contains(&(seats.record, field)));
        !(*is_private || name.is_generated() || is_changed || self.may_change_together(*type_id))
    }

    /// The seat, if this expression is one of its private fields.
    pub fn private_owner<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let field = expr.as_field().filter(|field| self.is_a_seat(field.owner.ty))?;
        self.seat_fields()[field.index].is_private.then_some(&field.owner)
    }

    /// The private field that this place is, or lies within.
    pub fn private_field_in<'e>(&self, place: &'e Expr) -> Option<&'e Expr> {
        std::iter::successors(Some(place), |it| it.container()).find(|it| self.private_owner(it).is_some())
    }

    pub fn private_owner_in<'e>(&self, place: &'e Expr) -> Option<&'e Expr> {
        self.private_owner(self.private_field_in(place)?)
    }

    /// Whether a value of this type may be, or hold, part of a seat that a `together` block changes. A seat itself does
    /// not count.
    pub fn may_change_together(&self, id: TypeId) -> bool {
        let Some(together::Together { lists, fields, .. }) = self.seats.as_ref().map(|it| &it.together) else {
            return false;
        };
        self.parts_of(id).into_iter().any(|id| {
            if let Type::Record(record) = self.types.get(id) {
                return fields.range((record, 0)..(record + 1, 0)).next().is_some();
            }
            self.types.get(id).item().is_some() && lists.contains(&self.types.alias_class(id))
        })
    }

    /// A type, and those of its items and fields at any depth. Seats are left out.
    fn parts_of(&self, id: TypeId) -> BTreeSet<TypeId> {
        let (mut worklist, mut records, mut parts) = (vec![id], HashSet::new(), BTreeSet::new());
        while let Some(id) = worklist.pop() {
            let kind = self.types.get(id);
            if self.is_a_seat(kind) || !parts.insert(id) {
                continue;
            }
            worklist.extend(kind.item());
            if let Type::Record(record) = kind
                && records.insert(record)
            {
                worklist.extend(self.records[record].fields.iter().map(|it| it.type_id));
            }
        }
        parts
    }

    /// Whether some seat can know what another cannot, or chooses without knowing another's choice.
    pub fn has_secrets_among_seats(&self) -> bool {
        self.seats.as_ref().is_some_and(|seats| {
            let mut choices = self.choices(0..self.instances.len());
            !seats.together.choices.is_empty()
                || self.seat_fields().iter().any(|it| it.is_private)
                || choices.any(|(_, choice)| choice.is_private)
        })
    }

    /// The fields in which a seat remembers its latest answers to this choice, from the last one back.
    pub fn memory_of(&self, choice: &Choose) -> Vec<usize> {
        let fields = self.seat_fields();
        let field = |back| fields.iter().position(|it| it.name.text == scoring::memory(choice, back));
        (1..).map_while(field).collect()
    }
}
