//! The events that say how far an answer has come: the trials so far, and the learning curve of an agent that learns.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::view;
use crate::engine::Control;
use crate::model::{Checkpoint, Metric};
use crate::render::chart::Width;
use crate::report::live;

#[derive(Default)]
pub struct Progress {
    /// Present once an agent has begun to learn.
    curve: Mutex<Option<Curve>>,
}

/// The learning curve that is being drawn.
struct Curve {
    goal: Metric,
    width: Width,
    points_sent: usize,
}

impl Progress {
    /// How often a face should send the [`events`](Self::events) while a question is being answered.
    pub const INTERVAL: Duration = Duration::from_millis(150);

    pub fn events(&self, control: &Control) -> impl Iterator<Item = Value> + use<> {
        let progress = json!({
            "played": control.played(),
            "planned": control.planned(),
            "learnt": control.learnt(),
            "strength": control.strength(),
            "activity": control.activity(),
        });
        [json!({ "progress": progress })].into_iter().chain(self.longer_curve(control))
    }

    pub(super) fn begin_a_curve(&self, goal: Metric, width: Width) {
        *self.curve.lock().unwrap_or_else(PoisonError::into_inner) = Some(Curve { goal, width, points_sent: 1 });
    }

    /// The event with the learning curve, if that has gained a point since the last.
    pub(super) fn longer_curve(&self, control: &Control) -> Option<Value> {
        let mut curve = self.curve.lock().unwrap_or_else(PoisonError::into_inner);
        let points = Vec::from_iter(control.curve().into_iter().map(Checkpoint::from));
        let curve = curve.as_mut().filter(|it| points.len() > it.points_sent)?;
        curve.points_sent = points.len();
        points.iter().find(|it| it.goal.estimate.is_some())?;
        let chart = view::chart(&live::learning_curve(&curve.goal, &points), curve.width).ok()?;
        Some(json!({ "curve": chart }))
    }
}
