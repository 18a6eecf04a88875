//! Verdicts, from paired intervals over seeds.

use talweg_core::report::{Claim, Verdict};
use talweg_core::scalar::sorted_by;
use talweg_core::text::format_significant;

/// With fewer seeds, every verdict is inconclusive.
pub const FEWEST_SEEDS: usize = 5;

/// Results that do not differ significantly tie if they are surely within this factor, and exact ones within the second.
const TIE_FACTORS: [f64; 2] = [1.25, 1.05];

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Interpolated between the sorted values.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let sorted = sorted_by(values, |&value| value);
    let position = share * (values.len().max(1) - 1) as f64;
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
    let centre = mean(values);
    let freedom = values.len() as f64 - 1.0;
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

/// A significant difference decides, however small. One that is not significant ties if it is surely within `margin`.
fn verdict_or_tie(advantages: &[f64], margin: f64) -> Verdict {
    match verdict(advantages, 0.0) {
        Verdict::Inconclusive => verdict(advantages, margin),
        clear => clear,
    }
}

/// The interval in words, each end written by `end`; nothing if there are too few seeds for one.
pub fn interval_text(advantages: &[f64], end: &dyn Fn(f64) -> String) -> String {
    interval(advantages).map_or(String::new(), |[low, high]| format!(" (95% interval {} to {})", end(low), end(high)))
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share).replace('-', "−").replace("−0.00%", "0.00%")
}

/// Whether `own` is lower than `other`, which are costs or losses, for each seed or else exact. One of `other` stands for all.
pub fn lower(claim: impl Into<String>, what: &str, [own, other]: [&[f64]; 2], is_random: bool) -> Claim {
    // A run that failed is as bad as can be.
    let log = |value: f64| libm::log(if value.is_nan() { 1e30 } else { value.clamp(1e-300, 1e30) });
    let advantages: Vec<f64> =
        own.iter().zip(other.iter().cycle()).map(|(&own, &other)| log(other) - log(own)).collect();
    let verdict = match mean(&advantages) {
        _ if is_random => verdict_or_tie(&advantages, libm::log(TIE_FACTORS[0])),
        advantage if advantage.abs() < libm::log(TIE_FACTORS[1]) => Verdict::Ties,
        advantage if advantage > 0.0 => Verdict::Holds,
        _ => Verdict::Fails,
    };
    let are_finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
    let verdict = if median(own).is_finite() || median(other).is_finite() { verdict } else { Verdict::Inconclusive };
    let logs: Vec<f64> = advantages.iter().map(|advantage| -advantage).collect();
    // An end that is just beside 1 must not be rounded onto it.
    let ratio = |log: f64| format_significant(libm::exp(log), if log.abs() < 0.01 { 4 } else { 3 });
    let medians = [own, other].map(|values| figure(median(values)));
    let wins = logs.iter().filter(|&&log| log < 0.0).count();
    let measured = match (are_finite(own) && are_finite(other), is_random && own.len() > 1) {
        (false, _) => format!("{what}: {} against {}. Not every run got there.", medians[0], medians[1]),
        (true, false) => format!("{what}: {} against {}, a ratio of {}.", medians[0], medians[1], ratio(mean(&logs))),
        (true, true) => format!(
            "{what}: a median of {} against {}. Seed by seed the ratio is {}{}, and below 1 in {wins} of {}.",
            medians[0],
            medians[1],
            ratio(mean(&logs)),
            interval_text(&logs, &ratio),
            own.len()
        ),
    };
    Claim { claim: claim.into(), measured, seeds: own.len(), verdict }
}

/// Whether the shares `own` are better than `other`, seed by seed. `sign` is 1 if higher is better, and else −1.
/// A difference that is not significant is a tie if it is surely within `margin`.
pub fn better(claim: impl Into<String>, what: &str, [own, other]: [&[f64]; 2], sign: f64, margin: f64) -> Claim {
    let differences: Vec<f64> = own.iter().zip(other).map(|(own, other)| own - other).collect();
    let advantages: Vec<f64> = differences.iter().map(|difference| sign * difference).collect();
    let verdict = verdict_or_tie(&advantages, margin);
    let points = |share: f64| format!("{:+.2}", 100.0 * share).replace('-', "−");
    let measured = match mean(&differences) {
        difference if difference.is_finite() && own.len() == 1 => {
            format!(
                "{what}: {} against {}, a difference of {} points.",
                percent(own[0]),
                percent(other[0]),
                points(difference)
            )
        }
        difference if difference.is_finite() => format!(
            "{what}: {} against {}. The difference is {} points{}, and in its favour in {} of {}.",
            percent(mean(own)),
            percent(mean(other)),
            points(difference),
            interval_text(&differences, &points),
            advantages.iter().filter(|&&advantage| advantage > 0.0).count(),
            own.len()
        ),
        _ => format!("{what} cannot be compared, because not every run has one."),
    };
    Claim { claim: claim.into(), measured, seeds: own.len(), verdict }
}

/// A count in full, with its thousands set apart, or else three digits.
pub fn figure(value: f64) -> String {
    if !value.is_finite() {
        return "no result".into();
    } else if !(1e3..1e9).contains(&value) {
        return format_significant(value, 3);
    }
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
