//! The sharpness along each path of a race.

use super::curves::CurveOptions;
use super::result::RunResult;
use super::run::{Run, TracedRun};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::optim::linear::largest_eigenvalue;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem};
use talweg_core::report::{ArrayRef, Body, Figure, Report, Series};
use talweg_lab::sharpness::{SharpnessCurves, chart, nulls};
use talweg_lab::{Runner, Stage, Staged};

#[derive(Serialize)]
struct MeasureSharpness<'a> {
    problem: &'a Problem,
    optimizer: &'a Optimizer,
    traced: &'a Staged<TracedRun>,
}

/// The largest eigenvalue of P⁻¹H, for the diagonal P of `divisors`.
fn preconditioned_sharpness(hessian: &[Vec<f64>], divisors: &[f64]) -> f64 {
    let scaled =
        |(row, own): (&Vec<f64>, &f64)| row.iter().zip(divisors).map(|(h, other)| h / (own * other).sqrt()).collect();
    largest_eigenvalue(&Vec::from_iter(hessian.iter().zip(divisors).map(scaled)))
}

impl Stage for MeasureSharpness<'_> {
    type Output = SharpnessCurves;

    async fn compute(&self, runner: &Runner<'_>) -> Result<SharpnessCurves> {
        let Self { problem, optimizer, traced } = *self;
        let trace = &traced.trace;
        // A path does not keep the optimizer's state, so an adaptive one is run again.
        let mut replay = OptimizerRun::new(problem, optimizer);
        let mut preconditioned = replay.driver.preconditioner().map(|_| Vec::new());
        let mut sharpness = Vec::new();
        for (step, loss) in trace.loss.iter().enumerate() {
            runner.checkpoint().await?;
            let is_defined = loss.is_finite();
            let hessian =
                if is_defined { problem.formula.hessian(trace.point(step), &problem.constants) } else { vec![] };
            sharpness.push(largest_eigenvalue(&hessian));
            if let Some(values) = &mut preconditioned {
                let divisors = replay.driver.preconditioner().filter(|_| step > 0);
                values.push(divisors.map_or(f64::NAN, |divisors| preconditioned_sharpness(&hessian, &divisors)));
                replay.advance();
            }
        }

        // No update follows the last point, which takes the rate before it.
        let rates = trace.lr.iter().chain(trace.lr.last());
        let threshold = optimizer.threshold().map(|threshold| rates.map(|&rate| threshold.at(rate)).collect());
        Ok(SharpnessCurves { sharpness, preconditioned, threshold })
    }

    fn checkpoints(&self) -> usize {
        self.traced.trace.loss.len()
    }
}

pub(super) async fn measure(runner: &Runner<'_>, problem: &Problem, run: &Run<'_>) -> Result<Staged<SharpnessCurves>> {
    let stage = MeasureSharpness { problem, optimizer: &run.optimizer, traced: &run.traced };
    runner.run(&format!("sharpness {}", run.index), stage).await
}

/// Also adds each run's curves to its result.
pub(super) fn figure(report: &mut Report, results: &mut [RunResult], runs: &[Run], options: &CurveOptions) -> Figure {
    report.nulls = nulls();
    let arrays = &mut report.arrays;
    let mut all = Vec::new();
    for (run, result) in runs.iter().zip(results) {
        let Some(curves) = run.sharpness.as_deref() else { continue };
        let mut store = |name, values: &Vec<f64>| ArrayRef::new(arrays.add(run.array(name), &[], values.clone()));
        result.sharpness = Some(store("sharpness", &curves.sharpness));
        result.preconditioned_sharpness =
            curves.preconditioned.as_ref().map(|values| store("preconditioned_sharpness", values));
        result.threshold = curves.threshold.as_ref().map(|values| store("threshold", values));

        let x = options.by_evaluations.then(|| run.array("evaluations"));
        let failed = run.has_failed();
        all.push((
            curves,
            Series { x, label: run.name.into(), swatch: Some(run.swatch), timed: true, failed, ..Series::default() },
        ));
    }
    let (plot, caption) = chart(arrays, options.time_axis(&Vec::from_iter(runs)), &all, options.log_y);
    Figure::new("convergence", "Sharpness", caption, Body::Plot(plot))
}
