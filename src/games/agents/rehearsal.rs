//! How an expert learns its habits.

use crate::dice::{Seed, Streams};
use crate::engine::{Control, Stopped};

/// Learns a scenario by playing it in private: tries each change to `habits` in turn, and keeps those that clearly
/// score better. `length` is about how many rolls a trial can take, and bounds the work.
///
/// The dice come from a seed that no scenario can name, so the habits are the same in every run and never fit the
/// trials that are counted.
pub fn rehearse<H: Copy + PartialEq>(
    mut habits: H,
    changes: &[fn(&mut H)],
    length: u64,
    control: &Control,
    score: impl Fn(&H, Streams) -> f64,
) -> Result<H, Stopped> {
    const LOOK: usize = 200;
    const PASSES: usize = 2;
    let most = 3000.min((3_000_000 / length.max(1)) as usize);
    let play = |habits: &H, trial: usize| score(habits, Seed::new(u64::MAX).trial(trial as u64));
    let (mut known, mut unchanged) = (Vec::new(), 0);
    for change in changes.iter().cycle().take(PASSES * changes.len()) {
        if unchanged == changes.len() {
            break;
        }
        unchanged += 1;
        let mut rival = habits;
        change(&mut rival);
        let (mut sum, mut squares) = (0.0, 0.0);
        for trial in (0..most).take_while(|_| rival != habits) {
            control.go_on()?;
            if known.len() == trial {
                known.push(play(&habits, trial));
            }
            let gain = play(&rival, trial) - known[trial];
            (sum, squares) = (sum + gain, squares + gain * gain);
            // In standard errors. A change must look ever more promising to be given more trials.
            let (lead, progress) = (sum / f64::sqrt(squares).max(1e-9), (trial + 1) as f64 / most as f64);
            let is_look = (trial + 1) % LOOK == 0 || trial + 1 == most;
            if is_look && lead > 3.0 - 1.5 * progress {
                (habits, known, unchanged) = (rival, Vec::new(), 1);
                break;
            }
            if is_look && (lead < 2.0 * progress - 0.5 || squares == 0.0) {
                break;
            }
        }
    }
    Ok(habits)
}
