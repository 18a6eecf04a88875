//! The eigenvalues of a network's Hessian, from exact products with it.

mod lanczos;

use crate::{Examples, Network, Objective, Precision};
use lanczos::{Lanczos, Ritz};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::ranking;

/// The Lanczos vectors of a larger network would not fit in a browser's memory.
pub const MAX_WEIGHTS: usize = 100_000;
/// Up to so many weights, the spectrum comes from the whole Hessian.
const MAX_DENSE: usize = 400;
/// The eigenvalues of a larger one that are found one by one.
const OUTLIERS: usize = 10;
const MAX_STEPS: usize = 150;
/// The random vectors of the quadrature for the other eigenvalues, and its nodes for each.
const PROBES: usize = 4;
const NODES: usize = 50;

/// A Hessian's eigenvalues, from the largest down.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct HessianSpectrum {
    pub values: Vec<f64>,
    /// How many eigenvalues each of `values` stands for.
    pub counts: Vec<f64>,
    /// So many of the first values are single eigenvalues. The others are the nodes of a quadrature.
    pub exact: usize,
    /// The eigenvectors of the first two.
    pub directions: Vec<Vec<f64>>,
}

/// The Hessian of a network's loss on some examples.
pub struct Hessian<'a> {
    executor: &'a dyn Executor,
    objective: Box<dyn Objective>,
    /// The residual, relative to the largest eigenvalue, at which one is taken as found. Its error is about the square.
    tolerance: f64,
}

fn random_direction(size: usize, probe: usize) -> Vec<f64> {
    Stream::new(0, "lanczos", &[probe]).point(size).iter().map(|uniform| uniform - 0.5).collect()
}

impl<'a> Hessian<'a> {
    pub fn new(executor: &'a dyn Executor, network: &Network, examples: &Examples) -> Self {
        let tolerance = if network.precision == Precision::Double { 1e-7 } else { 1e-3 };
        Self { executor, objective: network.on(examples), tolerance }
    }

    /// Iterates on R·H·R, for the diagonal R of `roots`, until its `count` largest eigenvalues are found.
    async fn largest(&mut self, weights: &[f64], roots: &[f64], count: usize) -> Result<(Lanczos, Vec<Ritz>)> {
        let scaled = |vector: &[f64]| Vec::from_iter(vector.iter().zip(roots).map(|(entry, root)| entry * root));
        let mut lanczos = Lanczos::new(random_direction(weights.len(), 0), &[]);
        loop {
            self.executor.checkpoint().await?;
            lanczos.step(&mut |vector| scaled(&self.objective.hessian_product(weights, &scaled(vector))));
            let steps = lanczos.steps();
            let is_over = lanczos.is_exhausted() || steps == MAX_STEPS.min(weights.len());
            // Solving the tridiagonal matrix soon costs more than a step.
            if !is_over && (steps < 4 * count || !steps.is_multiple_of(1 + steps / 12)) {
                continue;
            }

            let pairs = lanczos.ritz_pairs();
            let size = pairs.iter().fold(0.0, |size, pair| pair.value.abs().max(size));
            let found = pairs.iter().take(count).take_while(|pair| pair.residual <= self.tolerance * size).count();
            if is_over || found == count {
                return Ok((lanczos, pairs.into_iter().take(found.max(1)).collect()));
            }
        }
    }

    /// The largest eigenvalue of D·H, for the diagonal D of `factors`, none of which is negative. NaN if it is not finite.
    pub async fn sharpness(&mut self, weights: &[f64], factors: &[f64]) -> Result<f64> {
        let roots = Vec::from_iter(factors.iter().map(|factor| factor.sqrt()));
        let (_, pairs) = self.largest(weights, &roots, 1).await?;
        Ok(pairs.first().map_or(f64::NAN, |pair| pair.value))
    }

    async fn dense_spectrum(&mut self, weights: &[f64]) -> Result<HessianSpectrum> {
        let size = weights.len();
        let mut rows = Vec::new();
        for row in 0..size {
            self.executor.checkpoint().await?;
            let unit = Vec::from_iter((0..size).map(|column| f64::from(column == row)));
            rows.push(self.objective.hessian_product(weights, &unit));
        }
        let Some(Spectrum { values, vectors }) = Spectrum::of(&rows) else { return Ok(HessianSpectrum::default()) };
        let order = Vec::from_iter(ranking(&values).into_iter().rev());
        Ok(HessianSpectrum {
            values: order.iter().map(|&index| values[index]).collect(),
            counts: vec![1.0; size],
            exact: size,
            directions: order.iter().take(2).map(|&index| vectors[index].clone()).collect(),
        })
    }

    /// Stochastic Lanczos quadrature (Ubaru, Chen and Saad, 2017) of the eigenvalues other than the `known` vectors'.
    async fn quadrature(&mut self, weights: &[f64], known: &[Vec<f64>]) -> Result<Vec<[f64; 2]>> {
        let share = (weights.len() - known.len()) as f64 / PROBES as f64;
        let mut nodes = Vec::new();
        for probe in 1..=PROBES {
            let mut lanczos = Lanczos::new(random_direction(weights.len(), probe), known);
            while lanczos.steps() < NODES && !lanczos.is_exhausted() {
                self.executor.checkpoint().await?;
                lanczos.step(&mut |vector| self.objective.hessian_product(weights, vector));
            }
            nodes.extend(lanczos.ritz_pairs().iter().map(|pair| [pair.value, share * pair.coefficients[0].powi(2)]));
        }
        Ok(talweg_core::scalar::sorted_by(&nodes, |[value, _]| -value))
    }

    /// It is empty if the Hessian is not finite.
    pub async fn spectrum(&mut self, weights: &[f64]) -> Result<HessianSpectrum> {
        if weights.len() <= MAX_DENSE {
            return self.dense_spectrum(weights).await;
        }
        let (lanczos, outliers) = self.largest(weights, &vec![1.0; weights.len()], OUTLIERS).await?;
        let mut directions = Vec::from_iter(outliers.iter().map(|pair| lanczos.vector(pair)));
        drop(lanczos);

        let others = self.quadrature(weights, &directions).await?;
        let (values, counts) =
            outliers.iter().map(|pair| (pair.value, 1.0)).chain(others.into_iter().map(Into::into)).unzip();
        directions.truncate(2);
        Ok(HessianSpectrum { values, counts, exact: outliers.len(), directions })
    }
}
