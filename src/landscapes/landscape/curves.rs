//! The race against time: convergence, the applied rate, and the distance from a slice.

use super::Run;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Axis, Body, Figure, Layer, Plot, Report, Series, reference};
use talweg_core::spec::{Choice, Param, Prominence, Reader};
use talweg_lab::landscape::field::Plane;
use talweg_lab::landscape::minima::{Minimum, shown_loss};

/// A log axis spans at most this ratio, so that one run at 1e-300 does not flatten the others.
const WIDEST_RATIO: f64 = 1e12;

pub(super) struct Choices {
    measure: String,
    by_evaluations: bool,
    log_x: bool,
    log_y: bool,
}

/// The loss that gaps are measured from: that of the lowest minimum, unless a run went lower still.
pub(super) fn floor(runs: &[Run], minima: &[Minimum]) -> Option<f64> {
    let healthy = runs.iter().filter(|run| !run.trace.reason.is_failure());
    let seen = healthy.flat_map(|run| &run.trace.loss).copied().fold(f64::INFINITY, f64::min);
    minima.first().map(|minimum| minimum.loss).filter(|&loss| loss <= seen + 1e-6 * seen.abs().max(1.0))
}

/// An axis for `values`, which stops short of outliers above `ceiling`.
pub(super) fn fitted_axis(label: &str, values: &[f64], log: bool, ceiling: f64) -> Axis {
    let usable = values.iter().copied().filter(|&value| value.abs() < 1e300 && (!log || value > 1e-280));
    let (low, high) =
        usable.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = if low <= high { (low, high.min(ceiling).max(low)) } else { (1.0, 1.0) };
    if log {
        let low = low.max(high / WIDEST_RATIO);
        let margin = libm::pow(high / low, 0.03).max(1.5);
        return Axis::new(label, [low / margin, high * margin], true);
    }
    let margin =
        if high - low > 1e-9 * high.abs().max(1e-270) { 0.05 * (high - low) } else { 0.1 * high.abs().max(1e-3) };
    Axis::new(label, [if low == 0.0 { 0.0 } else { low - margin }, high + margin], false)
}

impl Choices {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let param = |name, label, help| Param::new(name, label, help).shown(Prominence::Figure);
        let measures = Choice::list(&[("gap", "gap"), ("loss", "loss"), ("gradient", "gradient norm")]);
        let clocks = Choice::list(&[("steps", "by step"), ("evaluations", "by evaluation")]);
        Ok(Self {
            measure: reader.choice(
                param("measure", "Measure", "What the convergence curves show."),
                measures,
                "gap",
            )?,
            by_evaluations: reader.choice(param("against", "Against", "What counts as time."), clocks, "steps")?
                == "evaluations",
            log_x: reader.flag(param("log_x", "log x", "A logarithmic time axis."), false)?,
            log_y: reader.flag(param("log_y", "log y", "A logarithmic axis for the measure."), true)?,
        })
    }

    /// One curve per run, from the array that `y` names.
    fn plot(&self, runs: &[&Run], y_axis: Axis, aspect: f64, y: &mut dyn FnMut(&Run) -> String) -> Plot {
        let end = |run: &&Run| {
            if self.by_evaluations { run.trace.evaluations[run.trace.steps()] } else { run.trace.steps() as f64 }
        };
        let range = [f64::from(self.log_x), runs.iter().map(end).fold(2.0, f64::max)];
        let x_axis = Axis::new(if self.by_evaluations { "evaluations" } else { "step" }, range, self.log_x);
        let series = |run: &&Run| {
            let x = self.by_evaluations.then(|| run.array("evaluations"));
            let label = run.name.into();
            let swatch = Some(run.swatch);
            let failed = run.trace.reason.is_failure();
            Layer::Series(Series { x, y: y(run), label, swatch, timed: true, failed, ..Series::default() })
        };
        Plot { axes: [x_axis, y_axis], aspect, layers: runs.iter().map(series).collect(), ..Plot::default() }
    }

    pub fn convergence(&self, arrays: &mut Arrays, runs: &[Run], floor: Option<f64>) -> Figure {
        let has_floor = floor.is_some();
        let floor = floor.unwrap_or_default();
        let (array, label, mut caption) = match self.measure.as_str() {
            "gap" if !has_floor => {
                ("loss", "loss", "The loss itself, because no lowest point was found to measure a gap from.".into())
            }
            "gap" => {
                ("gap", "loss − f*", format!("The gap to f* = {}, the lowest minimum found.", shown_loss(floor, 4)))
            }
            "loss" => ("loss", "loss", "The loss at each step.".into()),
            _ => ("gradient_norm", "gradient norm", "The norm of the gradient, without noise.".into()),
        };
        for run in runs.iter().filter(|_| array == "gap") {
            arrays.add(run.array("gap"), &[], run.trace.loss.iter().map(|loss| loss - floor).collect());
        }
        // Runs that failed set the range only if all did, so the healthy ones stay readable.
        let all_failed = runs.iter().all(|run| run.trace.reason.is_failure());
        let ranging = runs.iter().filter(|run| all_failed || !run.trace.reason.is_failure());
        let values: Vec<f64> = ranging.flat_map(|run| arrays.get(&run.array(array))).copied().collect();
        let has_negative =
            values.iter().any(|&value| value < if array == "gap" { -1e-6 * floor.abs().max(1.0) } else { 0.0 });
        let log = self.log_y && !has_negative;
        let first = values.first().copied().unwrap_or(1.0);
        let lowest = values.iter().copied().fold(0.0, f64::min);
        let ceiling = match (all_failed || first == lowest, log) {
            (true, _) => f64::INFINITY,
            (_, true) => 1e4 * first,
            (_, false) => first + 2.0 * (first - lowest),
        };
        let axis = fitted_axis(label, &values, log, ceiling);
        if self.log_y && has_negative {
            caption += " Some values are negative, so the axis is linear.";
        } else if values.iter().any(|&value| value < axis.range[0]) {
            caption += " Values below the axis rest on it.";
        }
        if self.by_evaluations {
            caption += " A gradient or a loss counts as one evaluation, and a Hessian as one per variable.";
        }
        let plot = self.plot(&runs.iter().collect::<Vec<_>>(), axis, 1.55, &mut |run| run.array(array));
        Figure::new("convergence", "Convergence", caption, Body::Plot(plot))
            .aside()
            .with_toolbar(&["measure", "against", "log_x", "log_y"])
    }

    pub fn rates(&self, arrays: &mut Arrays, runs: &[Run]) -> Figure {
        let runs: Vec<&Run> = runs.iter().filter(|run| run.optimizer.lr().is_some()).collect();
        let peaks: Vec<f64> = runs
            .iter()
            .map(|run| run.trace.lr.iter().copied().fold(0.0, f64::max))
            .filter(|&peak| peak > 0.0)
            .collect();
        let least = peaks.iter().copied().fold(f64::INFINITY, f64::min);
        let most = peaks.iter().copied().fold(0.0, f64::max);
        // A schedule's shape shows best on a linear axis, but very different rates need a logarithmic one.
        let log = most > 12.0 * least;
        let shown = |rate: f64| if log { rate.max(least / 300.0) } else { rate };
        let values: Vec<f64> =
            runs.iter().flat_map(|run| arrays.get(&run.array("lr"))).map(|&rate| shown(rate)).chain([0.0]).collect();
        let plot = self.plot(&runs, fitted_axis("rate", &values, log, f64::INFINITY), 3.6, &mut |run| run.array("lr"));
        Figure::new("rate", "Applied rate", "The rate that each update used.", Body::Plot(plot)).aside()
    }

    /// Also adds each run's distances to the result.
    pub fn distances(&self, report: &mut Report, runs: &[Run], plane: &Plane) -> Figure {
        let mut healthy = vec![0.0];
        for run in runs {
            let distances: Vec<f64> = run.trace.path.chunks(run.trace.dimension).map(|x| plane.distance(x)).collect();
            healthy.extend(distances.iter().filter(|_| !run.trace.reason.is_failure()));
            report.result["runs"][run.index]["distance"] =
                reference(&report.arrays.add(run.array("distance"), &[], distances));
        }
        let axis = fitted_axis("distance", &healthy, false, f64::INFINITY);
        let plot = self.plot(&runs.iter().collect::<Vec<_>>(), axis, 3.6, &mut |run| run.array("distance"));
        let caption =
            "The further a run is from the plane, the less the map says about it. The curves above show the true loss.";
        Figure::new("distance", "Distance from the plane", caption, Body::Plot(plot)).aside()
    }
}
