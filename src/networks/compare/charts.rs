//! The performance profile, the sensitivity to the rate, and one problem's tuning.

use super::Comparison;
use super::scores::{Score, ScoreRow};
use crate::tuning;
use talweg_core::report::{Arrays, Axis, Body, Figure, Point};
use talweg_core::scalar::{arg_max, extent, sorted_by};
use talweg_lab::charts::{counted, curve, plot};
use talweg_lab::claims::median;
use talweg_lab::repeats::Floor;

/// The sensitivity is shown at this many rates to a decade, and so many decades to each side of the best.
const RATES_PER_DECADE: i32 = 4;
const DECADES: i32 = 2;
/// The largest ratios of gaps that the two axes show.
const MAX_PROFILE_RATIO: f64 = 1e12;
const MAX_SENSITIVITY: f64 = 1e6;

/// The share of the problems, in percent, on which an optimizer's `ratios` to the best are at most τ (Dolan and Moré, 2002).
fn profile_steps(ratios: &[f64], last: f64) -> Vec<Point> {
    let share = |tau: f64| 100.0 * ratios.iter().filter(|&&ratio| ratio <= tau).count() as f64 / ratios.len() as f64;
    let mut points = vec![[1.0, share(1.0)]];
    let within = Vec::from_iter(ratios.iter().copied().filter(|ratio| (1.0..last).contains(ratio)));
    for tau in sorted_by(&within, |&ratio| ratio).into_iter().chain([last]) {
        points.extend([[tau, points[points.len() - 1][1]], [tau, share(tau)]]);
    }
    points
}

fn profile(arrays: &mut Arrays, comparison: &Comparison, rows: &[&ScoreRow]) -> Figure {
    let ratios = |index: usize| Vec::from_iter(rows.iter().map(|row| row.scores[index].summary.mean / row.best()));
    let [_, largest] = extent((0..comparison.contestants.len()).flat_map(ratios));
    let last = (3.0 * largest).clamp(10.0, MAX_PROFILE_RATIO);

    let mut layers = Vec::new();
    for (index, contestant) in comparison.contestants.iter().enumerate() {
        layers.push(curve(arrays, &contestant.name, Some(contestant.swatch), &profile_steps(&ratios(index), last)));
    }
    let axes = [Axis::new("times the best gap", [1.0, last], true), Axis::new("problems, %", [0.0, 104.0], false)];
    let caption = format!(
        "The share of {} on which an optimizer ends within some factor of the best one. Higher is better: the left end \
         counts its first places.",
        counted(rows.len(), "problem")
    );
    Figure::new("profile", "Performance profile", caption, Body::Plot(plot(axes, 1.7, layers))).aside()
}

/// The gap at `factor` times the best rate, over the gap at the best. Beyond the rates tried it is that of the nearest.
fn relative_gap(score: &Score, floor: Floor, factor: f64) -> Option<f64> {
    let tuned = &score.cell.tuned;
    let gap_at =
        |rate: f64| floor.gap(tuned.loss[arg_max(tuned.rates.iter().map(|tried| -libm::log(tried / rate).abs()))]);
    let best = tuned.lr?;
    // A run that failed is as bad as can be.
    Some((gap_at(factor * best) / gap_at(best)).min(f64::MAX))
}

fn sensitivity(arrays: &mut Arrays, comparison: &Comparison, rows: &[&ScoreRow]) -> Figure {
    let reach = RATES_PER_DECADE * DECADES;
    let factors = Vec::from_iter((-reach..=reach).map(|k| libm::exp10(f64::from(k) / f64::from(RATES_PER_DECADE))));
    let mut layers = Vec::new();
    let mut highest: f64 = 10.0;
    for (index, contestant) in comparison.contestants.iter().enumerate() {
        let point = |&factor: &f64| {
            let ratios =
                Vec::from_iter(rows.iter().filter_map(|row| relative_gap(&row.scores[index], row.floor, factor)));
            [factor, median(&ratios).clamp(0.0, 1e3 * MAX_SENSITIVITY)]
        };
        let points = Vec::from_iter(factors.iter().map(point).filter(|point| !point[1].is_nan()));
        if !points.is_empty() {
            highest = points.iter().map(|point| point[1]).fold(highest, f64::max);
            layers.push(curve(arrays, &contestant.name, Some(contestant.swatch), &points));
        }
    }
    let across = Axis::new("rate over the best rate", extent(factors), true);
    let up = Axis::new("gap over the best gap", [0.7, (1.5 * highest).min(MAX_SENSITIVITY)], true);
    let caption = "What a wrong rate costs, as the median over the problems. A wide valley forgives more. A curve leaves \
                   the top where most runs fail.";
    Figure::new("sensitivity", "Sensitivity to the rate", caption, Body::Plot(plot([across, up], 1.7, layers))).aside()
}

fn tuning(arrays: &mut Arrays, row: &ScoreRow) -> Figure {
    let with_rates = row.scores.iter().filter(|score| score.optimizer.uses_rate());
    let runs = Vec::from_iter(
        with_rates.map(|score| (score.contestant.name.as_str(), score.contestant.swatch, &score.cell.tuned)),
    );
    let caption = "The mean final gap at each rate, on the seeds of tuning. Rings are the chosen rates, and breaks are failed runs.";
    tuning::figure(arrays, &runs, row.floor, "final gap", caption.into()).with_toolbar(&["problem"])
}

/// There are none until a row is complete.
pub(super) fn all(arrays: &mut Arrays, comparison: &Comparison, rows: &[ScoreRow]) -> Vec<Figure> {
    let complete = Vec::from_iter(rows.iter().filter(|row| row.is_complete));
    if complete.is_empty() || comparison.contestants.is_empty() {
        return vec![];
    }
    let mut figures = vec![profile(arrays, comparison, &complete), sensitivity(arrays, comparison, &complete)];
    figures.extend(rows.get(comparison.shown).map(|row| tuning(arrays, row)));
    figures
}
