//! Runs the fit and the race, and puts the report together.

use super::Fit;
use super::estimate::FindEstimate;
use super::figures::{self, Scene};
use super::method::objective::Loss;
use super::result::{ByName, FitResult, FitRun};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::report::{ArrayRef, Report};
use talweg_lab::Runner;

pub(super) async fn build(runner: &Runner<'_>, fit: &Fit) -> Result<Report> {
    let Fit { problem, race, .. } = fit;
    let estimate = runner.stage("fit", FindEstimate(problem)).await?;
    let traces = race.run(runner, problem, &estimate).await?;
    let objective = problem.objective(estimate.scale);
    let fitted = objective.predictions(&estimate.parameters);
    let residuals = objective.precise_residuals(&estimate.parameters);

    let mut report = runner.report();
    report.warnings.extend(estimate.warnings.iter().cloned());
    let scene = Scene { fit, estimate: &estimate, traces: &traces, fitted: &fitted, residuals: &residuals };
    if fit.pictures {
        report.figures = figures::all(runner, &mut report.arrays, &scene).await?;
    }

    let names = &problem.data.parameters;
    let by_name = |values: &[f64]| -> ByName { names.iter().cloned().zip(values.iter().copied()).collect() };
    let mut runs = Vec::new();
    for (index, (trace, label)) in traces.iter().zip(&race.names).enumerate() {
        if let Some(lr) = trace.lr {
            report.spec["runs"][index]["lr"] = talweg_core::spec::number_value(lr);
        }
        let parameters = by_name(&trace.points[trace.points.len() - 1]);
        runs.push(FitRun {
            label: label.clone(),
            parameters,
            epochs: trace.epochs.clone(),
            cost: trace.costs.clone(),
            failed: trace.has_failed,
        });
    }

    let uncertainty = &estimate.uncertainty;
    let each = || 0..names.len();
    let result = FitResult {
        read_as: problem.data.read_as.clone(),
        names: names.clone(),
        parameters: by_name(&estimate.parameters),
        errors: by_name(&Vec::from_iter(each().map(|index| uncertainty.error(index)))),
        correlations: each().map(|a| each().map(|b| uncertainty.correlation(a, b)).collect()).collect(),
        rss: scene.rss(),
        degrees_of_freedom: uncertainty.degrees_of_freedom,
        converged: estimate.has_converged,
        start: by_name(&estimate.start),
        starts_tried: estimate.starts_tried,
        scale: (problem.loss != Loss::Squares).then_some(estimate.scale),
        rows: ArrayRef::new(report.arrays.add(
            "rows",
            &[],
            problem.data.row_numbers.iter().map(|&row| row as f64).collect(),
        )),
        fitted: ArrayRef::new(report.arrays.add("fitted", &[], fitted.clone())),
        runs,
    };
    report.set_result(&result);
    let unknown = "The parameter is undetermined or held by a constraint, or there are too few rows.";
    let failed = "The run diverged, or left the model's domain.";
    report.nulls = json!({"errors": unknown, "correlations": unknown, "scale": "The loss is not a robust one.", "cost": failed, "parameters": failed});
    Ok(report)
}
