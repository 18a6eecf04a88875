//! Stages 2 and 3 of MOBO-OSD: a solution on each search line, and a patch of the front around it.

use super::tangents::tangents;
use super::{Models, Undominated, reference_beyond};
use crate::bayes::method::{Slopes, Space};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, norm, plus_scaled};

/// The line must pass through the forecast's 95% box.
const CONFIDENCE: f64 = 1.96;
const ADAM_STEPS: i32 = 60;
const UNIFORM_STARTS: usize = 3;
const PATCH_POINTS: usize = 50;
const PATCH_REACH: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub x: Vec<f64>,
    pub direction: usize,
    /// μ(x).
    pub mean: Vec<f64>,
}

/// For e = μ − β and n = −(1, …, 1)/√M: the way λ = e·n along the line, and the offset r = e − λn from it.
pub fn along_line(mean: &[f64], beta: &[f64]) -> (f64, Vec<f64>) {
    let e = plus_scaled(mean, -1.0, beta);
    let root = (mean.len() as f64).sqrt();
    let lambda = -e.iter().sum::<f64>() / root;
    (lambda, e.iter().map(|e| e + lambda / root).collect())
}

fn means(slopes: &[Slopes]) -> Vec<f64> {
    slopes.iter().map(|slope| slope.at.mean).collect()
}

/// Maximizes λ subject to |rₘ| ≤ 1.96σₘ, by Adam on −λ + (ρ/2) Σ max(0, |rₘ| − 1.96σₘ)².
pub fn solve(model: &dyn Fn(&[f64]) -> Vec<Slopes>, beta: &[f64], mut x: Vec<f64>) -> Vec<f64> {
    let objectives = beta.len() as f64;
    let mut first = vec![0.0; x.len()];
    let mut second = vec![0.0; x.len()];
    for step in 0..ADAM_STEPS {
        let progress = f64::from(step) / f64::from(ADAM_STEPS - 1);
        let rate = 0.1 * libm::pow(0.03, progress);
        let rho = 10.0 * libm::pow(10.0, progress);
        let slopes = model(&x);
        let r = along_line(&means(&slopes), beta).1;
        let pull = |(r, slope): (&f64, &Slopes)| (rho * (r.abs() - CONFIDENCE * slope.at.sd).max(0.0)).copysign(*r);
        let pulls: Vec<f64> = r.iter().zip(&slopes).map(pull).collect();
        let shared = 1.0 / objectives.sqrt() - pulls.iter().sum::<f64>() / objectives;
        for j in 0..x.len() {
            let term = |(pull, slope): (&f64, &Slopes)| {
                (shared + pull) * slope.mean[j] - CONFIDENCE * pull.abs() * slope.sd[j]
            };
            let g: f64 = pulls.iter().zip(&slopes).map(term).sum();
            first[j] = 0.7 * first[j] + 0.3 * g;
            second[j] = 0.9 * second[j] + 0.1 * g * g;
            let m = first[j] / (1.0 - 0.7_f64.powi(step + 1));
            let v = second[j] / (1.0 - 0.9_f64.powi(step + 1));
            x[j] = (x[j] - rate * m / (v.sqrt() + 1e-8)).clamp(0.0, 1.0);
        }
    }
    x
}

/// The solution that alone covers the most hypervolume in the plane (−λ, |r|).
fn most_valuable(models: &Models, beta: &[f64], mut solutions: Vec<Vec<f64>>) -> Result<Vec<f64>> {
    let place = |x: &Vec<f64>| {
        let (lambda, r) = along_line(&models.means(x), beta);
        vec![-lambda, norm(&r)]
    };
    let places: Vec<Vec<f64>> = solutions.iter().map(place).collect();
    let reference = reference_beyond(&places, 2);
    let without =
        |left_out: usize| Undominated::new(&reference, &[&places[..left_out], &places[left_out + 1..]].concat());
    let losses = (0..places.len()).map(|left_out| Ok(-without(left_out)?.hypervolume)).collect::<Result<Vec<f64>>>()?;
    // Two starts that reach the same best point take each other's contribution away, so ties go to a front point.
    let on_front = super::front_of(&places);
    let contributions = losses.iter().zip(on_front).map(|(&loss, on_front)| if on_front { loss } else { f64::MIN });
    Ok(solutions.swap_remove(arg_max(contributions)))
}

pub struct Search<'a> {
    pub models: &'a Models,
    pub space: &'a Space,
    pub x: &'a [Vec<f64>],
    /// Rescaled.
    pub y: &'a [Vec<f64>],
    pub estimates_front: bool,
}

impl Search<'_> {
    fn patch(&self, x: &[f64], stream: &mut Stream) -> Vec<Vec<f64>> {
        let jacobian: Vec<Vec<f64>> = self.models.slopes(x).into_iter().map(|slopes| slopes.mean).collect();
        let hessians: Vec<_> = self.models.0.iter().map(|(gp, standard)| gp.mean_hessian(x) * standard.unit).collect();
        let basis = tangents(x, &jacobian, &hessians);
        let point =
            |_| basis.iter().fold(x.to_vec(), |x, v| plus_scaled(&x, PATCH_REACH * (2.0 * stream.uniform() - 1.0), v));
        (0..if basis.is_empty() { 0 } else { PATCH_POINTS }).map(point).collect()
    }

    /// The candidates of every direction, each led by its solution.
    pub async fn candidates(
        &self,
        executor: &dyn Executor,
        weights: &[Vec<f64>],
        stream: &mut Stream,
    ) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for (direction, beta) in weights.iter().enumerate() {
            executor.checkpoint().await?;
            let worst_excess = |y: &Vec<f64>| y.iter().zip(beta).map(|(y, beta)| y - beta).fold(f64::MIN, f64::max);
            let nearest = self.x[arg_max(self.y.iter().map(|y| -worst_excess(y)))].clone();
            let starts = [nearest].into_iter().chain((0..UNIFORM_STARTS).map(|_| stream.point(self.space.dimension())));
            let solutions = starts.map(|start| solve(&|x| self.models.slopes(x), beta, start)).collect();
            let solution = most_valuable(self.models, beta, solutions)?;
            let patch = if self.estimates_front { self.patch(&solution, stream) } else { vec![] };
            for x in [solution].iter().chain(&patch).map(|x| self.space.snap(x)) {
                candidates.push(Candidate { mean: self.models.means(&x), x, direction });
            }
        }
        Ok(candidates)
    }
}
