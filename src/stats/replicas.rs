//! Estimates a variance component from replicas: figures that differ in one source of error, and share their trials.

use super::Confidence;

/// The 95% margin of one replica's figure that is due to that source. `None` if the trials' own noise explains it all.
///
/// `deviations` has the standard deviation of each later replica's paired differences from the first, in one trial. Half
/// the variance of such a difference is a figure's own noise, which the usual interval holds already.
pub fn margin_between_replicas(
    figures: &[f64],
    deviations: impl Iterator<Item = Option<f64>>,
    trials: u64,
) -> Option<f64> {
    let degrees = figures.len().checked_sub(1).filter(|degrees| *degrees > 0)?;
    let mean = figures.iter().sum::<f64>() / figures.len() as f64;
    let variance = figures.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / degrees as f64;
    let noise = deviations.flatten().map(|it| it * it).sum::<f64>() / degrees as f64 / (2 * trials) as f64;
    let are_alike = figures.iter().all(|figure| *figure == figures[0]);
    (variance > noise && !are_alike).then(|| Confidence::USUAL.t(degrees as u64) * (variance - noise).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_students_for_what_the_dice_do_not_explain() {
        let margin = |deviation: f64| margin_between_replicas(&[1.0, 3.0, 5.0], [Some(deviation); 2].into_iter(), 100);
        assert!((margin(0.0).unwrap() - 4.302_653 * 2.0).abs() < 1e-5);
        assert!((margin(600f64.sqrt()).unwrap() - 4.302_653).abs() < 1e-5);
        assert_eq!(margin(30.0), None);
        assert_eq!(margin_between_replicas(&[0.1; 3], [Some(0.0); 2].into_iter(), 100), None);
    }
}
