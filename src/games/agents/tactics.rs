//! A designer's tactics: the scenario's `[[policy.rule]]` rows, which override any agent's choices.
//!
//! The rows form a decision list. Each has a `when` condition and sets some options, and for each option the first
//! matching row wins. `O` is the game's type of order: one option with its value, such as "drive carelessly".

use std::sync::Arc;

use crate::error::Error;
use crate::games::fired::{Fired, MAX_TACTICS};
use crate::games::sets::small_set;

use crate::model::{Breakdown, Cell, TACTICS, Topic};
use crate::params::{Conditions, Data, Expression, Field, Kind, Scope, Section, Sheet, Value, Variables, Word};
use crate::text;

/// An option that a tactic may set: its name, its type, and how to turn its value into one of the game's orders.
pub struct TacticOption<O> {
    name: &'static str,
    kind: Kind,
    read: ReadOrder<O>,
}

type ReadOrder<O> = Box<dyn Fn(&Value) -> Option<O>>;

impl<O: 'static> TacticOption<O> {
    pub fn new(name: &'static str, kind: Kind, read: impl Fn(&Value) -> Option<O> + 'static) -> Self {
        Self { name, kind, read: Box::new(read) }
    }

    /// An option whose value is an expression over the variables of `scope`, evaluated during play to a number or a
    /// boolean.
    pub fn expression(name: &'static str, scope: &Arc<Scope>, order: fn(Expression) -> O) -> Self {
        let scope = Arc::clone(scope);
        Self::new(name, Kind::Expression(Arc::clone(&scope)), move |value| Some(order(compile(&scope, value))))
    }

    /// An option whose value is the name of a variant of the enum `C`.
    pub fn choice<C: Word + 'static>(name: &'static str, order: fn(C) -> O) -> Self {
        Self::new(name, Kind::choice(C::names()), move |value| value.word().map(order))
    }
}

fn compile(scope: &Scope, value: &Value) -> Expression {
    scope.compile(value).expect("expressions are checked when they are set")
}

/// The scenario's `[[policy.rule]]`s.
pub struct Tactics<O> {
    rules: Vec<Tactic<O>>,
    /// Every rule's `when`, compiled together. `None` if there are no rules.
    conditions: Option<Conditions>,
}

struct Tactic<O> {
    when: Value,
    /// Each order, paired with a one-member set that holds the index of its option.
    orders: Vec<(Options, O)>,
}

small_set! {
    /// A set of options, each as its index in the game's list of [`TacticOption`]s.
    struct Options(u32);
}

impl<O> Tactics<O> {
    /// Declares the key `policy.rule`, reads its rows and compiles their conditions. Errors are recorded in `sheet`.
    pub fn read(scope: &Arc<Scope>, options: &[TacticOption<O>], sheet: &mut Sheet<'_>) -> Self {
        let names = text::or_list(&options.iter().map(|option| option.name).collect::<Vec<_>>());
        let when = Field::optional("when", Kind::Expression(Arc::clone(scope)));
        let fields = options.iter().map(|option| Field::optional(option.name, option.kind.clone()));
        let kind = Kind::Record([when].into_iter().chain(fields).collect()).list(0..=MAX_TACTICS);
        let meaning = format!("Your own tactics, over any agent: rows with `when` and any of {names}");
        let rows = sheet.under(Section::Tactics, |sheet| {
            sheet.assumed("policy.rule", &meaning).value(Data::List(Vec::new()), kind)
        });
        let tactic = |row: &Value| {
            let order = |(index, option): (usize, &TacticOption<O>)| {
                Some((Options::only(index), (option.read)(row.field(option.name)?)?))
            };
            let when = row.field("when").cloned().unwrap_or(true.into());
            let orders = options.iter().enumerate().filter_map(order).collect();
            Tactic { when, orders }
        };
        let rules: Vec<_> = rows.items().iter().map(tactic).collect();
        if let Some(empty) = rules.iter().position(|rule| rule.orders.is_empty()) {
            let error = Error::new("this rule chooses nothing").help(format!("set one of {names}"));
            sheet.refuse_key("policy.rule", Some(empty), error);
        }
        let tests: Vec<_> = rules.iter().map(|rule| rule.when.clone()).collect();
        let conditions = (!tests.is_empty()).then(|| scope.compile_conditions(&tests));
        let conditions =
            conditions.and_then(|it| it.map_err(|error| sheet.refuse_key("policy.rule", None, error)).ok());
        Self { rules, conditions }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Every order of every rule, whatever its condition.
    pub fn orders(&self) -> impl Iterator<Item = &O> {
        self.rules.iter().flat_map(|rule| &rule.orders).map(|(_, order)| order)
    }

    /// Passes `obey` each option's order from the first matching rule that sets the option. `obey` carries out the
    /// order and returns true, or returns false if that choice is not being made now. Returns the rules that decided
    /// something.
    #[inline]
    pub fn apply(&self, variables: impl Variables, mut obey: impl FnMut(&O, &[i64]) -> bool) -> Fired {
        let (values, mut decided, mut fired) = (variables.values(), Options::NONE, Fired::NONE);
        let mut matching = self.conditions.as_ref().map_or(0, |conditions| conditions.evaluate(values.as_ref()));
        while matching != 0 {
            let index = matching.trailing_zeros() as usize;
            matching &= matching - 1;
            for (option, order) in &self.rules[index].orders {
                if decided.and(*option).is_empty() && obey(order, values.as_ref()) {
                    decided = decided.or(*option);
                    fired.insert(index);
                }
            }
        }
        fired
    }

    /// The table of how often each rule fired per trial, or `None` if there are no rules. `noun` is the game's word for
    /// a trial, such as "expedition".
    pub fn breakdown(&self, firings: &Firings, trials: u64, noun: &str) -> Option<Breakdown> {
        let labels = (1..)
            .zip(&self.rules)
            .map(|(number, rule)| format!("rule {number}: when {}", text::shorten(&rule.when.bare(), 80)));
        let breakdown =
            Breakdown::new(TACTICS, "How often each of your tactics decides something", &format!("Times per {noun}"));
        (!self.is_empty()).then(|| {
            breakdown
                .topic(Topic::Rules)
                .rows("Tactic", labels)
                .column("times", |rule| Cell::Frequency(firings.0[rule], trials))
        })
    }
}

/// How often each rule has fired.
pub struct Firings([u64; MAX_TACTICS]);

impl Firings {
    #[inline]
    pub fn count(&mut self, fired: Fired) {
        fired.iter().for_each(|rule| self.0[rule] += 1);
    }
}

impl Default for Firings {
    fn default() -> Self {
        Self([0; MAX_TACTICS])
    }
}
