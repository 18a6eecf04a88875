//! Stages 2 and 3 of MOBO-OSD: a solution on each search line, and a patch of the front around it.

use super::models::Models;
use super::tangents::tangents;
use super::{NonDominatedRegion, pareto_indices, reference_beyond};
use crate::bayes::method::{Prediction, PredictionWithGradients, clamp_to_cube};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, norm, plus_scaled};

/// The line must pass through the prediction's 95% box, which reaches this many standard deviations.
const CONFIDENCE: f64 = 1.96;
const ADAM_STEPS: i32 = 60;
const FIRST_RHO: f64 = 10.0;
const LAST_RHO: f64 = 100.0;
const UNIFORM_STARTS: usize = 3;
const PATCH_POINTS: usize = 50;
/// How far a patch reaches along each tangent, in the unit cube.
const PATCH_RADIUS: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub x: Vec<f64>,
    /// The index of its search line.
    pub direction: usize,
    /// μ(x).
    pub(crate) mean: Vec<f64>,
}

/// For e = μ − β and n = −(1, …, 1)/√M: the position λ = e·n along the search line, and the offset r = e − λn from it.
pub fn line_coordinates(mean: &[f64], beta: &[f64]) -> (f64, Vec<f64>) {
    let e = plus_scaled(mean, -1.0, beta);
    let sqrt_m = (mean.len() as f64).sqrt();
    let lambda = -e.iter().sum::<f64>() / sqrt_m;
    let r = e.iter().map(|e| e + lambda / sqrt_m).collect();
    (lambda, r)
}

/// The subproblem's loss at the last ρ, for a search that has no gradients: −λ + (ρ/2) Σ max(0, |rₘ| − 1.96σₘ)².
pub(crate) fn penalized_loss(predictions: &[Prediction], beta: &[f64]) -> f64 {
    let means: Vec<f64> = predictions.iter().map(|prediction| prediction.mean).collect();
    let (lambda, r) = line_coordinates(&means, beta);
    let violations = r.iter().zip(predictions).map(|(r, prediction)| (r.abs() - CONFIDENCE * prediction.sd).max(0.0));
    LAST_RHO / 2.0 * violations.map(|violation| violation * violation).sum::<f64>() - lambda
}

/// The gradient in x of that loss, at any ρ.
fn penalized_gradient(posteriors: &[PredictionWithGradients], beta: &[f64], rho: f64) -> Vec<f64> {
    let objectives = beta.len() as f64;
    let means: Vec<f64> = posteriors.iter().map(|posterior| posterior.prediction.mean).collect();
    let (_, r) = line_coordinates(&means, beta);

    // The penalty's derivative in each rₘ.
    let mut by_r = Vec::new();
    for (&r, posterior) in r.iter().zip(posteriors) {
        let violation = (r.abs() - CONFIDENCE * posterior.prediction.sd).max(0.0);
        by_r.push((rho * violation).copysign(r));
    }
    // The part of the derivative in μₘ that is the same for each m, and comes through λ.
    let through_lambda = 1.0 / objectives.sqrt() - by_r.iter().sum::<f64>() / objectives;

    let entry = |j: usize| -> f64 {
        let term = |(by_r, posterior): (&f64, &PredictionWithGradients)| {
            (through_lambda + by_r) * posterior.mean_gradient[j] - CONFIDENCE * by_r.abs() * posterior.sd_gradient[j]
        };
        by_r.iter().zip(posteriors).map(term).sum()
    };
    (0..posteriors[0].mean_gradient.len()).map(entry).collect()
}

/// Stage 2: maximizes λ subject to |rₘ| ≤ 1.96σₘ, by Adam from `x` on a penalty whose weight ρ grows.
pub fn solve_subproblem(
    model: &dyn Fn(&[f64]) -> Vec<PredictionWithGradients>,
    beta: &[f64],
    mut x: Vec<f64>,
) -> Vec<f64> {
    let mut m = vec![0.0; x.len()];
    let mut v = vec![0.0; x.len()];
    for step in 0..ADAM_STEPS {
        let progress = f64::from(step) / f64::from(ADAM_STEPS - 1);
        let rate = 0.1 * libm::pow(0.03, progress);
        let rho = FIRST_RHO * libm::pow(LAST_RHO / FIRST_RHO, progress);

        for (j, g) in penalized_gradient(&model(&x), beta, rho).into_iter().enumerate() {
            m[j] = 0.7 * m[j] + 0.3 * g;
            v[j] = 0.9 * v[j] + 0.1 * g * g;
            let m_hat = m[j] / (1.0 - 0.7_f64.powi(step + 1));
            let v_hat = v[j] / (1.0 - 0.9_f64.powi(step + 1));
            x[j] = (x[j] - rate * m_hat / (v_hat.sqrt() + 1e-8)).clamp(0.0, 1.0);
        }
    }
    x
}

/// The index of the point of a plane whose exclusive hypervolume contribution is largest.
fn largest_contributor(points: &[Vec<f64>]) -> Result<usize> {
    let reference = reference_beyond(points, 2);
    // Two equal points take each other's contribution away. Only the front is searched, so that they still win a tie.
    let mut scores = vec![f64::MIN; points.len()];
    for index in pareto_indices(points) {
        let others = [&points[..index], &points[index + 1..]].concat();
        scores[index] = -NonDominatedRegion::new(&reference, &others)?.hypervolume;
    }
    Ok(arg_max(scores))
}

/// Stage 3: random points around `x` on the Pareto set's tangent space, which has this `basis`.
pub(crate) fn patch(x: &[f64], basis: &[Vec<f64>], stream: &mut Stream) -> Vec<Vec<f64>> {
    let mut points = vec![x.to_vec(); if basis.is_empty() { 0 } else { PATCH_POINTS }];
    for point in &mut points {
        for tangent in basis {
            *point = plus_scaled(point, PATCH_RADIUS * (2.0 * stream.uniform() - 1.0), tangent);
        }
    }
    points
}

pub(super) struct CandidateSearch<'a> {
    pub models: &'a Models,
    /// The observed points.
    pub x: &'a [Vec<f64>],
    /// Their objectives, rescaled.
    pub y: &'a [Vec<f64>],
    /// Whether stage 3 runs.
    pub estimates_front: bool,
}

impl CandidateSearch<'_> {
    /// The observed point that minimizes maxₘ(yₘ − βₘ).
    fn best_observed(&self, beta: &[f64]) -> &[f64] {
        let largest_excess = |y: &Vec<f64>| y.iter().zip(beta).map(|(y, beta)| y - beta).fold(f64::MIN, f64::max);
        &self.x[arg_max(self.y.iter().map(|y| -largest_excess(y)))]
    }

    /// Solves the subproblem from several starts, and chooses among the solutions in the plane (−λ, |r|).
    fn solution(&self, beta: &[f64], stream: &mut Stream) -> Result<Vec<f64>> {
        let mut starts = vec![self.best_observed(beta).to_vec()];
        starts.extend((0..UNIFORM_STARTS).map(|_| stream.point(self.x[0].len())));

        let mut solutions = Vec::new();
        let mut plane = Vec::new();
        for start in starts {
            let solution = solve_subproblem(&|x| self.models.predict_with_gradients(x), beta, start);
            let (lambda, r) = line_coordinates(&self.models.means(&solution), beta);
            plane.push(vec![-lambda, norm(&r)]);
            solutions.push(solution);
        }
        Ok(solutions.swap_remove(largest_contributor(&plane)?))
    }

    fn patch(&self, x: &[f64], stream: &mut Stream) -> Vec<Vec<f64>> {
        let posteriors = self.models.predict_with_gradients(x);
        let jacobian: Vec<Vec<f64>> = posteriors.into_iter().map(|posterior| posterior.mean_gradient).collect();
        let hessians: Vec<_> = self.models.0.iter().map(|model| model.mean_hessian(x)).collect();
        patch(x, &tangents(x, &jacobian, &hessians), stream)
    }

    /// For each of the `weights`, its solution and then that solution's patch.
    pub async fn candidates(
        &self,
        executor: &dyn Executor,
        weights: &[Vec<f64>],
        stream: &mut Stream,
    ) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for (direction, beta) in weights.iter().enumerate() {
            executor.checkpoint().await?;
            let solution = self.solution(beta, stream)?;
            let patch = if self.estimates_front { self.patch(&solution, stream) } else { vec![] };
            for point in [solution].iter().chain(&patch) {
                let x = clamp_to_cube(point);
                candidates.push(Candidate { mean: self.models.means(&x), x, direction });
            }
        }
        Ok(candidates)
    }
}
