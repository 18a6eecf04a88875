//! Summaries over seeds, and the rule that every verdict follows.

use talweg_core::report::Verdict;
use talweg_core::scalar::sorted_by;

/// With fewer seeds, every verdict on a random experiment is inconclusive.
pub const MIN_SEEDS: usize = 5;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The `q`-quantile, interpolated linearly. NaN if there are no values.
pub fn quantile(values: &[f64], q: f64) -> f64 {
    let sorted = sorted_by(values, |&value| value);
    let position = q * (values.len().max(1) - 1) as f64;
    match (sorted.get(position.floor() as usize), sorted.get(position.ceil() as usize)) {
        (Some(below), Some(above)) if below != above => below + (above - below) * position.fract(),
        (below, _) => below.copied().unwrap_or(f64::NAN),
    }
}

pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// The slope of the least-squares line, and the sum of its squared residuals.
pub fn fitted_line(x: &[f64], y: &[f64]) -> (f64, f64) {
    let moment = |a: &[f64], b: &[f64]| {
        let [mean_a, mean_b] = [mean(a), mean(b)];
        a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
    };
    let slope = moment(x, y) / moment(x, x);
    (slope, moment(y, y) - slope * moment(x, y))
}

/// Student's 95% interval for the mean, from at least [`MIN_SEEDS`] values.
pub fn interval(values: &[f64]) -> Option<[f64; 2]> {
    let centre = mean(values);
    let freedom = values.len() as f64 - 1.0;
    let variance = values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / freedom;
    let standard_error = (variance / (freedom + 1.0)).sqrt();
    let t = student_95(freedom);
    (values.len() >= MIN_SEEDS).then_some([centre - t * standard_error, centre + t * standard_error])
}

/// The 97.5% quantile of Student's t.
pub fn student_95(freedom: f64) -> f64 {
    match freedom {
        1.0 => 12.706,
        2.0 => 4.303,
        3.0 => 3.182,
        // Its series in 1/ν (Abramowitz and Stegun, 26.7.5).
        _ => [1.5895, 2.5558, 2.8225, 2.3723, 1.959_964].iter().fold(0.0, |sum, term| sum / freedom + term),
    }
}

/// Fieller's 95% interval for the ratio of two paired means. There is none if the mean of `other` may be 0.
pub fn ratio_interval(own: &[f64], other: &[f64]) -> Option<[f64; 2]> {
    let squared_half_width = |values: &[f64]| interval(values).map(|[low, high]| ((high - low) / 2.0).powi(2));
    let sums: Vec<f64> = own.iter().zip(other).map(|(own, other)| own + other).collect();
    let own_spread = squared_half_width(own)?;
    let other_spread = squared_half_width(other)?;
    let joint_spread = (squared_half_width(&sums)? - own_spread - other_spread) / 2.0;

    // The ends are the ratios r at which the interval of own − r·other touches 0: the roots of ar² − 2br + c.
    let a = mean(other).powi(2) - other_spread;
    let b = mean(own) * mean(other) - joint_spread;
    let c = mean(own).powi(2) - own_spread;
    let root = (b * b - a * c).max(0.0).sqrt();
    (a > 0.0).then_some([(b - root) / a, (b + root) / a])
}

/// The verdict on an `interval` for the advantage, which is positive where it favours the claim.
///
/// An interval that excludes 0 decides, however near it lies. One that includes 0 ties if it is within ±`tie_margin`.
pub fn verdict(interval: Option<[f64; 2]>, tie_margin: f64) -> Verdict {
    match interval {
        Some([low, _]) if low > 0.0 => Verdict::Holds,
        Some([_, high]) if high < 0.0 => Verdict::Fails,
        Some([low, high]) if -tie_margin <= low && high <= tie_margin => Verdict::Ties,
        _ => Verdict::Inconclusive,
    }
}
