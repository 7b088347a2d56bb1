//! The interface between a game and the rest of the program: its parameters, modes, metrics, goals and agents, and how
//! its trials are played.
//!
//! A [`Game`] is loaded once. For each case, one of its modes is bound to the case's parameter values, which gives a
//! [`Binding`]. A binding plus the [`Habits`] (the policy) that its agent has learnt is a [`Simulation`], which the
//! engine can play.

mod annotated;
mod breakdown;

mod exact;
mod formula;
mod game;
mod group;
mod learning;
mod metric;
mod play;
mod ranking;
mod readout;
mod registry;
mod side_by_side;
mod simulation;
mod story;
mod strategy;
mod view;

pub use annotated::{Annotated, AnnotatedFile, Use};
pub use breakdown::{Breakdown, Cell, FALLBACKS, REPLACED_BY, TACTICS, Topic, numbered};
pub use exact::{ExactTable, Solution, Spread, Unsolved, expected, unsolvable};
pub use formula::RowFormula;
pub use game::{Agent, BuiltIn, CellChange, Game, Glossary, Mode, Rulebook};
pub use group::{Clustered, Figure, Group, Grouping};
pub use learning::{Effort, LearningOptions, Start};
pub(crate) use metric::metrics;
pub use metric::{Goal, LeavesOut, Metric, Metrics, Outcome};
pub use play::{Log, Play};
pub use ranking::{Bans, Method, OptionWorth, Rankable, Ranking};
pub use readout::{OwnMetric, Readout};
pub use registry::{Bundle, GameSource, Named, Registry, Written};
pub use simulation::{Binding, Counts, Habit, Habits, Rivals, Simulation, WhatIf};
pub use story::{Level, Map, Spot, Story};
pub use strategy::{
    Advice, BestOptions, Checkpoint, Exploit, Forced, OptionUse, Rivalry, RuleOfThumb, Strategy, Training,
};
pub use view::{Form, Marker, View};
