//! The race against time: convergence, the applied rate, and the distance from a slice.

use super::overflow::overflow_layers;
use super::result::RunResult;
use super::run::Run;
use talweg_core::error::Result;
use talweg_core::report::{ArrayRef, Arrays, Axis, Body, Figure, Layer, Plot, Series};
use talweg_core::spec::{Choice, Param, Prominence, Reader};
use talweg_lab::choice::{self, Variant};
use talweg_lab::landscape::field::Plane;
use talweg_lab::landscape::minima::{Minimum, shown_loss};

/// A log axis spans at most this ratio, so that one run at 1e-300 does not flatten the others.
const MAX_LOG_RATIO: f64 = 1e12;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Gap,
    Loss,
    GradientNorm,
    Sharpness,
    Distance,
}

const MEASURES: &[Variant<Measure>] = &[
    (Measure::Gap, "gap", "gap"),
    (Measure::Loss, "loss", "loss"),
    (Measure::GradientNorm, "gradient", "gradient norm"),
    (Measure::Sharpness, "sharpness", "sharpness"),
    (Measure::Distance, "distance", "distance"),
];

pub(super) struct CurveOptions {
    measure: Measure,
    pub by_evaluations: bool,
    log_x: bool,
    pub log_y: bool,
}

/// The loss that gaps are measured from: that of the lowest minimum, unless a run went lower still. Under constraints
/// a run may, on its way through infeasible points.
pub(super) fn floor(runs: &[Run], minima: &[Minimum]) -> Option<f64> {
    let healthy = runs.iter().filter(|run| !run.has_failed() && run.optimizer.constraints.is_none());
    let seen = healthy.flat_map(|run| &run.trace().loss).copied().fold(f64::INFINITY, f64::min);
    minima.first().map(|minimum| minimum.loss).filter(|&loss| loss <= seen + 1e-6 * seen.abs().max(1.0))
}

/// An axis for `values`, which stops short of outliers above `ceiling`.
pub(super) fn fitted_axis(label: &str, values: &[f64], log: bool, ceiling: f64) -> Axis {
    let usable = values.iter().copied().filter(|&value| value.abs() < 1e300 && (!log || value > 1e-280));
    let mut low = f64::INFINITY;
    let mut high = f64::NEG_INFINITY;
    for value in usable {
        low = low.min(value);
        high = high.max(value);
    }
    if low <= high {
        high = high.min(ceiling).max(low);
    } else {
        low = 1.0;
        high = 1.0;
    }

    if log {
        let low = low.max(high / MAX_LOG_RATIO);
        let margin = libm::pow(high / low, 0.03).max(1.5);
        return Axis::new(label, [low / margin, high * margin], true);
    }
    let margin =
        if high - low > 1e-9 * high.abs().max(1e-270) { 0.05 * (high - low) } else { 0.1 * high.abs().max(1e-3) };
    Axis::new(label, [if low == 0.0 { 0.0 } else { low - margin }, high + margin], false)
}

/// The value above which a curve is too far over its start to be worth showing.
fn outlier_ceiling(values: &[f64], log: bool) -> f64 {
    let first = values.first().copied().unwrap_or(1.0);
    let lowest = values.iter().copied().fold(0.0, f64::min);
    if first == lowest {
        f64::INFINITY
    } else if log {
        1e4 * first
    } else {
        first + 2.0 * (first - lowest)
    }
}

impl CurveOptions {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let param = |name, label, help| Param::new(name, label, help).with_prominence(Prominence::Figure);
        let measure = choice::read(reader, param("measure", "Measure", "What the convergence curves show."), MEASURES)?;
        let clocks = Choice::list(&[("steps", "by step"), ("evaluations", "by evaluation")]);
        let against = reader.choice(param("against", "Against", "What counts as time."), clocks, "steps")?;
        let log_x = reader.flag(param("log_x", "log x", "A logarithmic time axis."), false)?;
        let log_y = reader.flag(param("log_y", "log y", "A logarithmic axis for the measure."), true)?;
        Ok(Self { measure, by_evaluations: against == "evaluations", log_x, log_y })
    }

    pub fn shows_sharpness(&self) -> bool {
        self.measure == Measure::Sharpness
    }

    pub fn shows_distance(&self) -> bool {
        self.measure == Measure::Distance
    }

    pub fn time_axis(&self, runs: &[&Run]) -> Axis {
        let end = |run: &&Run| {
            if self.by_evaluations { run.trace().evaluations[run.trace().steps()] } else { run.trace().steps() as f64 }
        };
        let range = [f64::from(self.log_x), runs.iter().map(end).fold(2.0, f64::max)];
        Axis::new(if self.by_evaluations { "evaluations" } else { "step" }, range, self.log_x)
    }

    /// One curve per run, from its array of the name `y`.
    pub fn plot(&self, arrays: &mut Arrays, runs: &[&Run], y_axis: Axis, aspect: f64, y: &str) -> Plot {
        let axes = [self.time_axis(runs), y_axis];
        let mut layers = Vec::new();
        for run in runs {
            let x = self.by_evaluations.then(|| run.array("evaluations"));
            let label = run.name.into();
            let swatch = Some(run.swatch);
            let failed = run.has_failed();
            let mut series = Series { x, y: run.array(y), label, swatch, timed: true, failed, ..Series::default() };
            let overflow = overflow_layers(arrays, &axes, &mut series, run);
            layers.push(Layer::Series(series));
            layers.extend(overflow);
        }
        Plot { axes, aspect, layers, ..Plot::default() }
    }

    pub fn convergence(&self, arrays: &mut Arrays, runs: &[Run], floor: Option<f64>) -> Figure {
        let is_constrained = runs.iter().any(|run| run.optimizer.constraints.is_some());
        let (array, label, mut caption) = match (self.measure, floor) {
            (Measure::Gap, Some(floor)) => (
                "gap",
                if is_constrained { "|loss − f*|" } else { "loss − f*" },
                format!("The gap to f* = {}, the lowest minimum found.", shown_loss(floor, 4)),
            ),
            (Measure::Gap, None) => {
                ("loss", "loss", "The loss itself, because no lowest point was found to measure a gap from.".into())
            }
            (Measure::Loss | Measure::Sharpness | Measure::Distance, _) => {
                ("loss", "loss", "The loss at each step.".into())
            }
            (Measure::GradientNorm, _) => {
                ("gradient_norm", "gradient norm", "The norm of the gradient, without noise.".into())
            }
        };
        // A gap can fall below 0 by rounding.
        let mut negative_below = 0.0;
        if let (Measure::Gap, Some(floor)) = (self.measure, floor) {
            negative_below = -1e-6 * floor.abs().max(1.0);
            for run in runs {
                let gap = |loss: &f64| if is_constrained { (loss - floor).abs() } else { loss - floor };
                arrays.add(run.array("gap"), &[], run.trace().loss.iter().map(gap).collect());
            }
        }

        // Runs that failed set the range only if all did, so the healthy ones stay readable.
        let all_failed = runs.iter().all(|run| run.has_failed());
        let ranging = runs.iter().filter(|run| all_failed || !run.has_failed());
        let values: Vec<f64> = ranging.flat_map(|run| arrays.get(&run.array(array))).copied().collect();
        let has_negative = values.iter().any(|&value| value < negative_below);
        let log = self.log_y && !has_negative;
        let ceiling = if all_failed { f64::INFINITY } else { outlier_ceiling(&values, log) };
        let mut axis = fitted_axis(label, &values, log, ceiling);
        if log && let Some(&first) = values.first().filter(|&&first| first > 1e-280) {
            // However far the curves rise, their start stays in view.
            axis.range[0] = axis.range[0].min(first / 1.5);
        }

        if self.log_y && has_negative {
            caption += " Some values are negative, so the axis is linear.";
        } else if values.iter().any(|&value| value < axis.range[0]) {
            caption += " Values below the axis rest on it.";
        }
        if self.by_evaluations {
            caption += " A gradient or a loss counts as one evaluation, and a Hessian as one per variable.";
        }
        let plot = self.plot(arrays, &runs.iter().collect::<Vec<_>>(), axis, 1.55, array);
        if plot.layers.len() > runs.len() {
            caption += " Values above the axis are dashed along its top.";
        }
        if runs.iter().any(Run::has_failed) {
            caption += " A cross marks where a run failed.";
        }
        Figure::new("convergence", "Convergence", caption, Body::Plot(plot))
    }

    pub fn rates(&self, arrays: &mut Arrays, runs: &[Run]) -> Figure {
        let runs: Vec<&Run> = runs.iter().filter(|run| run.optimizer.lr().is_some()).collect();
        let peaks: Vec<f64> = runs
            .iter()
            .map(|run| run.trace().lr.iter().copied().fold(0.0, f64::max))
            .filter(|&peak| peak > 0.0)
            .collect();
        let lowest = peaks.iter().copied().fold(f64::INFINITY, f64::min);
        let highest = peaks.iter().copied().fold(0.0, f64::max);
        // A schedule's shape shows best on a linear axis, but very different rates need a logarithmic one.
        let has_negative = runs.iter().any(|run| run.trace().lr.iter().any(|&rate| rate < -1e-12 * highest));
        let log = highest > 12.0 * lowest && !has_negative;
        let clamped = |rate: f64| if log { rate.max(lowest / 300.0) } else { rate };
        let values: Vec<f64> =
            runs.iter().flat_map(|run| arrays.get(&run.array("lr"))).map(|&rate| clamped(rate)).chain([0.0]).collect();
        let plot = self.plot(arrays, &runs, fitted_axis("rate", &values, log, f64::INFINITY), 3.6, "lr");
        Figure::new("rate", "Applied rate", "The rate that each update used.", Body::Plot(plot)).aside()
    }

    /// Also adds each run's distances to its result.
    pub fn distances(&self, arrays: &mut Arrays, results: &mut [RunResult], runs: &[Run], plane: &Plane) -> Figure {
        let mut healthy = vec![0.0];
        for run in runs {
            let distances: Vec<f64> =
                run.trace().path.chunks(run.trace().dimension).map(|x| plane.distance(x)).collect();
            if !run.has_failed() {
                healthy.extend(&distances);
            }
            results[run.index].distance = Some(ArrayRef::new(arrays.add(run.array("distance"), &[], distances)));
        }
        let axis = fitted_axis("distance", &healthy, false, f64::INFINITY);
        let plot = self.plot(arrays, &runs.iter().collect::<Vec<_>>(), axis, 3.6, "distance");
        let caption =
            "The further a run is from the plane, the less the map says about it. The curves above show the true loss.";
        Figure::new("distance", "Distance from the plane", caption, Body::Plot(plot)).aside()
    }
}
