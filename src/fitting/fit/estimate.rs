//! The fit itself: from the given start or from many, with its uncertainty and with what went wrong.

use super::Problem;
use super::method::least_squares::{Path, Solver};
use super::method::objective::{Loss, Objective};
use super::method::starts::{self, Search};
use super::method::uncertainty::Uncertainty;
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::input::with_commas;
use talweg_core::optim::constrained::FeasibleSet;
use talweg_lab::claims::median;
use talweg_lab::landscape::constraints::{readings, why_empty};
use talweg_lab::landscape::field::Plane;
use talweg_lab::{Runner, Stage};

const MAX_PASSES: usize = 3000;
/// A robust loss's scale and its fit are found in turn so many times.
const SCALE_ROUNDS: usize = 5;
/// The median absolute value of a standard normal number.
const NORMAL_MEDIAN: f64 = 0.674_489_75;
/// A standard error of so many times the value says that the parameter is barely determined.
const VAGUE: f64 = 100.0;

pub(super) struct Estimate {
    /// Where the spec starts, or else the start that was found.
    pub start: Vec<f64>,
    /// From there.
    pub path: Path,
    /// The end of `path`, unless another start led to a better fit.
    pub parameters: Vec<f64>,
    pub has_converged: bool,
    pub scale: f64,
    pub uncertainty: Uncertainty,
    /// 0 if the given start was enough.
    pub starts_tried: usize,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct FindEstimate<'a>(pub &'a Problem);

impl Problem {
    /// Completes "The model …", if it is undefined or overflows on some rows.
    fn undefined_rows(&self, parameters: &[f64]) -> Option<String> {
        let is_usable = |row: usize| {
            let slope = self
                .data
                .model
                .slope(parameters, &Vec::from_iter(self.data.rows.inputs.iter().map(|column| column[row])));
            slope.undefined == 0.0 && slope.gradient.iter().chain([&slope.value]).all(|number| number.abs() < 1e150)
        };
        let count = self.data.rows.count();
        let faulty = Vec::from_iter((0..count).filter(|&row| !is_usable(row)));
        let first = self.data.describe_row(*faulty.first()?);
        Some(format!(
            "is undefined or overflows on {} of {} rows, first in {first}",
            with_commas(faulty.len()),
            with_commas(count)
        ))
    }

    /// Why no start has led anywhere.
    fn failure(&self, tried: &[f64]) -> Error {
        if let Some(constraints) = &self.constraints {
            let plane = Plane { coordinates: [0, 1], through: tried.to_vec() };
            if let Some(reason) = why_empty(constraints, &plane, &vec![[-10.0, 10.0]; tried.len()]) {
                return Error::input(reason).at("constraints");
            }
        }
        let fault = self.undefined_rows(tried).unwrap_or("leads to no fit".into());
        Error::input(format!(
            "At every start that was tried, the model {fault}. Change the model, remove such rows, or give a start."
        ))
        .at("model")
    }

    fn listed(&self, is_listed: impl Fn(usize) -> bool) -> Option<String> {
        let names = self.data.parameters.iter().enumerate().filter(|&(index, _)| is_listed(index));
        Some(Vec::from_iter(names.map(|(_, name)| name.as_str())).join(", ")).filter(|list| !list.is_empty())
    }

    fn about_uncertainty(&self, uncertainty: &Uncertainty, parameters: &[f64]) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(names) = self.listed(|index| uncertainty.is_undetermined[index]) {
            warnings.push(format!(
                "The data cannot determine {names}: other values fit equally well, so no standard error is given. Remove a \
                 parameter, or fix one by a constraint. A misspelt column is read as a parameter."
            ));
        }
        if let Some(names) = self.listed(|index| is_vague(uncertainty, parameters, index)) {
            warnings.push(format!(
                "The data barely determine {names}: the standard error is over {VAGUE} times the value."
            ));
        }
        if uncertainty.degrees_of_freedom == 0 && !self.has_absolute_weights {
            warnings.push("There are no more rows than parameters, which is too few for standard errors.".into());
        }
        if let Some(constraints) = self.constraints.as_ref().filter(|_| !uncertainty.active.is_empty()) {
            let names = readings(constraints);
            let active = Vec::from_iter(uncertainty.active.iter().map(|&index| names[index].as_str())).join("; ");
            warnings.push(format!("The fit lies on {active}. The standard errors take that as fixed."));
        }
        warnings
    }
}

fn is_vague(uncertainty: &Uncertainty, parameters: &[f64], index: usize) -> bool {
    let largest = parameters.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    // On exact data, a parameter that is 0 has only rounding for its value and its error.
    uncertainty.error(index) > (VAGUE * parameters[index].abs()).max(1e-9 * largest)
}

impl FindEstimate<'_> {
    fn solver<'a>(&'a self, set: Option<&'a FeasibleSet<f64>>, loss: Loss, scale: f64) -> Solver<'a> {
        Solver {
            objective: Objective { loss, ..self.0.objective(scale) },
            set,
            method: self.0.method,
            max_passes: MAX_PASSES,
        }
    }

    /// Whether a path has ended where another start may do better.
    fn is_doubtful(&self, solver: Solver, path: &Path) -> bool {
        let uncertainty = Uncertainty::of(solver.objective, solver.set, path.end(), false)
            .filter(|_| path.has_converged && path.cost.is_finite());
        uncertainty.is_none_or(|uncertainty| {
            (0..path.end().len())
                .any(|index| uncertainty.is_undetermined[index] || is_vague(&uncertainty, path.end(), index))
        })
    }

    /// The path on all rows from the best of many starts, and their number.
    async fn search(&self, runner: &Runner<'_>, solver: Solver<'_>, given: &[Option<f64>]) -> Result<(Path, usize)> {
        let Search { best, tried } = starts::search(runner, solver, given, self.0.seed).await?;
        let path = solver.solve(runner, &best.points[0]).await?;
        // All rows may lead elsewhere than the sample did.
        let from_end = solver.solve(runner, best.end()).await?;
        Ok((if from_end.cost < path.cost * (1.0 - 1e-6) { from_end } else { path }, tried))
    }

    /// The scale at which a robust loss suits the residuals of its own fit, and that fit. `fit` is that of least squares.
    async fn estimate_scale(
        &self,
        runner: &Runner<'_>,
        set: Option<&FeasibleSet<f64>>,
        mut fit: Path,
    ) -> Result<(f64, Path)> {
        let loss = self.0.loss;
        let mut scale = 1.0;
        for _ in 0..SCALE_ROUNDS {
            let sizes =
                Vec::from_iter(self.0.objective(1.0).residuals(fit.end()).iter().map(|residual| residual.abs()));
            let least = 1e-9 * sizes.iter().copied().fold(1e-100, f64::max);
            scale = (loss.efficient_scale() * median(&sizes) / NORMAL_MEDIAN).max(least);
            fit = self.solver(set, loss, scale).solve(runner, fit.end()).await?;
        }
        Ok((scale, fit))
    }
}

impl Stage for FindEstimate<'_> {
    type Output = Estimate;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Estimate> {
        let problem = self.0;
        let set = problem.constraints.as_ref().map(|constraints| constraints.set());
        let set = set.as_ref();
        let needs_scale = problem.loss != Loss::Squares && problem.scale == 0.0;
        let mut scale = if problem.scale > 0.0 { problem.scale } else { 1.0 };
        let solver = self.solver(set, if needs_scale { Loss::Squares } else { problem.loss }, scale);

        let mut warnings = Vec::new();
        let given: Option<Vec<f64>> = problem.start.iter().copied().collect();
        let (mut path, mut starts_tried) = match &given {
            Some(start) => (solver.solve(runner, start).await?, 0),
            None => self.search(runner, solver, &problem.start).await?,
        };
        let mut best = path.clone();
        if let Some(start) = given.filter(|_| self.is_doubtful(solver, &path)) {
            let other;
            (other, starts_tried) = self.search(runner, solver, &vec![None; start.len()]).await?;
            if other.cost < path.cost * (1.0 - 1e-6) {
                best = other;
                let fault = match problem.undefined_rows(&start) {
                    Some(rows) => format!("At the given start the model {rows}"),
                    None => format!("From the given start, {} does not reach the best fit", problem.method_title()),
                };
                warnings.push(format!("{fault}. The result is that of the best of {starts_tried} other starts."));
            }
        }
        if !best.cost.is_finite() {
            return Err(problem.failure(&path.points[0]));
        }

        if needs_scale {
            (scale, best) = self.estimate_scale(runner, set, best).await?;
            path = self.solver(set, problem.loss, scale).solve(runner, &path.points[0]).await?;
        }
        if !best.has_converged {
            warnings.push(format!(
                "{} has not converged in {MAX_PASSES} passes, so this is not the best fit. The model may have none.",
                problem.method_title()
            ));
        }
        let parameters = best.end().to_vec();
        let uncertainty = Uncertainty::of(problem.objective(scale), set, &parameters, problem.has_absolute_weights);
        let uncertainty = uncertainty.ok_or_else(|| problem.failure(&parameters))?;
        warnings.extend(problem.about_uncertainty(&uncertainty, &parameters));
        Ok(Estimate {
            start: path.points[0].clone(),
            path,
            parameters,
            has_converged: best.has_converged,
            scale,
            uncertainty,
            starts_tried,
            warnings,
        })
    }
}
