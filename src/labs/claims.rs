//! Verdicts, from paired intervals over seeds.

use crate::report::Verdict;
use crate::scalar::sorted_by;

/// With fewer seeds, every verdict is inconclusive.
pub const FEWEST_SEEDS: usize = 5;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Interpolated between the sorted values.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let (sorted, position) = (sorted_by(values, |&value| value), share * (values.len().max(1) - 1) as f64);
    match (sorted.get(position.floor() as usize), sorted.get(position.ceil() as usize)) {
        (Some(below), Some(above)) if below != above => below + (above - below) * position.fract(),
        (below, _) => below.copied().unwrap_or(f64::NAN),
    }
}

pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// Student's 95% interval for the mean, from at least [`FEWEST_SEEDS`] values.
pub fn interval(values: &[f64]) -> Option<[f64; 2]> {
    let (centre, freedom) = (mean(values), values.len() as f64 - 1.0);
    let error = (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / freedom / (freedom + 1.0)).sqrt();
    // The quantile's series in 1/ν (Abramowitz and Stegun, 26.7.5).
    let t = [1.5895, 2.5558, 2.8225, 2.3723, 1.959_964].iter().fold(0.0, |sum, term| sum / freedom + term);
    (values.len() >= FEWEST_SEEDS).then_some([centre - t * error, centre + t * error])
}

/// `advantages` are positive for the seeds that favour the claim. A difference surely within `margin` is a tie.
pub fn verdict(advantages: &[f64], margin: f64) -> Verdict {
    match interval(advantages) {
        Some([low, high]) if low > -margin && high < margin => Verdict::Ties,
        Some([low, _]) if low > 0.0 => Verdict::Holds,
        Some([_, high]) if high < 0.0 => Verdict::Fails,
        _ => Verdict::Inconclusive,
    }
}

/// The interval in words, each end written by `end`; nothing if there are too few seeds for one.
pub(super) fn interval_text(advantages: &[f64], end: &dyn Fn(f64) -> String) -> String {
    interval(advantages).map_or(String::new(), |[low, high]| format!(" (95% interval {} to {})", end(low), end(high)))
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share).replace('-', "−").replace("−0.00%", "0.00%")
}
