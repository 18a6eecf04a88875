//! The supernet: every sublayer, pruned at several levels.

use super::{Criterion, HEADS, NEURONS, Projection, Pruned};
use crate::model::{Model, Sublayer, Unit};
use crate::simd::double::add_combination;
use crate::simd::{Matrix, lower_gram};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;

/// The rounds in which neurons are removed. Heads are removed in one.
const NEURON_ROUNDS: usize = 16;
const LEVELS_PER_SIDE: isize = 4;

/// Which output a block passes on to the calibration of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Accumulation {
    /// That of the [`expected_weights`] over its levels.
    Expectation,
    /// That of its central level.
    Centre,
    /// The dense output.
    None,
}

pub struct SupernetConfig<'a> {
    /// For each sublayer, the number of units that its central level removes.
    pub centres: &'a [usize],
    /// The heads and the neurons between two levels. A step of 0 gives the centre alone.
    pub steps: [usize; 2],
    pub criterion: Criterion,
    pub accumulation: Accumulation,
}

/// A sublayer at one sparsity.
#[derive(Clone)]
pub struct Level {
    pub removed: usize,
    pub kept: Arc<[usize]>,
    pub sublayer: Arc<Sublayer>,
}

impl Level {
    fn new(dense: &Sublayer, Pruned { kept, weights }: &Pruned) -> Self {
        let sublayer = Arc::new(dense.keep_units(kept, &to_f32(weights)));
        Self { removed: dense.units() - kept.len(), kept: kept[..].into(), sublayer }
    }
}

/// A supernet's calibration, from which any level can be pruned.
#[derive(Serialize, Deserialize)]
pub struct Pruner {
    criterion: Criterion,
    projections: Vec<Projection>,
}

impl Pruner {
    pub fn model(&self, dense: &Model, allocation: &[usize]) -> Model {
        let sublayers = dense.sublayers.iter().zip(&self.projections).zip(allocation);
        let levels =
            sublayers.map(|((dense, projection), &count)| Level::new(dense, &projection.prune(count, self.criterion)));
        dense.with_sublayers(levels.map(|level| level.sublayer).collect())
    }
}

pub struct Supernet {
    dense: Model,
    pub pruner: Pruner,
    /// For each sublayer, from the fewest units removed to the most.
    pub levels: Vec<Vec<Level>>,
}

/// W̄ = Σ (1 − s)·W / Σ (1 − s), in which 1 − s is in proportion to the units kept.
pub fn expected_weights(candidates: &[Pruned]) -> Vec<f64> {
    let total_kept: usize = candidates.iter().map(|candidate| candidate.kept.len()).sum();
    let mut mean = vec![0.0; candidates[0].weights.len()];
    for Pruned { kept, weights } in candidates {
        add_combination(&mut mean, &[kept.len() as f64 / total_kept.max(1) as f64], weights, 0);
    }
    mean
}

fn to_f32(weights: &[f64]) -> Vec<f32> {
    weights.iter().map(|&weight| weight as f32).collect()
}

/// The numbers of units that a sublayer's levels remove, ascending.
fn level_counts(centre: usize, step: usize, units: usize) -> Vec<usize> {
    let offsets = -LEVELS_PER_SIDE..=LEVELS_PER_SIDE;
    let counts = offsets.filter_map(|offset| centre.checked_add_signed(offset * step as isize));
    let mut counts = Vec::from_iter(counts.filter(|&count| count <= units));
    counts.dedup();
    counts
}

/// XᵀX, summed in double precision over the windows.
struct Gram {
    width: usize,
    /// Up to the diagonal.
    sums: Vec<f64>,
}

impl Gram {
    fn new(width: usize) -> Self {
        Self { width, sums: vec![0.0; width * width] }
    }

    /// The `activations` are more rows of X.
    fn add(&mut self, activations: &[f32]) {
        let products = lower_gram(Matrix::new(activations, self.width));
        for row in 0..self.width {
            let lower = row * self.width..row * self.width + row + 1;
            for (sum, &product) in self.sums[lower.clone()].iter_mut().zip(&products[lower]) {
                *sum += f64::from(product);
            }
        }
    }

    fn into_matrix(self) -> Vec<f64> {
        let Self { width, mut sums } = self;
        for row in 0..width {
            for column in 0..row {
                sums[column * width + row] = sums[row * width + column];
            }
        }
        sums
    }
}

/// What a pass over the calibration windows finds in one block.
struct Calibration {
    /// For its attention and its MLP.
    projections: Vec<Projection>,
    /// The attention's activations on each window. They do not depend on its down-projection.
    attended: Vec<Vec<f32>>,
}

/// Calibrates both sublayers of a block in one pass, before either is changed.
async fn calibrate(executor: &dyn Executor, block: &[Arc<Sublayer>], residuals: &[Vec<f32>]) -> Result<Calibration> {
    let mut grams = Vec::from_iter(block.iter().map(|sublayer| Gram::new(sublayer.inner_width())));
    let mut attended = vec![];
    for residual in residuals {
        executor.checkpoint().await?;
        let mut x = residual.clone();
        let activations = block[HEADS].activations(&x);
        grams[HEADS].add(&activations);
        block[HEADS].add_output(&mut x, &activations);
        attended.push(activations);
        grams[NEURONS].add(&block[NEURONS].activations(&x));
    }

    let projection = |(sublayer, gram): (&Arc<Sublayer>, Gram)| {
        let dense = sublayer.down.iter().copied().map(f64::from).collect();
        let rounds = if sublayer.unit == Unit::Neuron { NEURON_ROUNDS } else { 1 };
        Projection::new(gram.into_matrix(), dense, sublayer.unit.rows(), rounds)
            .ok_or_else(|| Error::input("The model's activations overflow, so it cannot be calibrated."))
    };
    let projections = block.iter().zip(grams).map(projection).collect::<Result<_>>()?;
    Ok(Calibration { projections, attended })
}

impl Supernet {
    pub async fn build(
        executor: &dyn Executor,
        dense: &Model,
        calibration: &[Vec<usize>],
        config: &SupernetConfig<'_>,
    ) -> Result<Self> {
        let mut residuals = Vec::from_iter(calibration.iter().map(|window| dense.embed(window, 0)));
        let mut projections = vec![];
        let mut levels = vec![];
        for (block, centres) in dense.sublayers.chunks(2).zip(config.centres.chunks(2)) {
            let Calibration { projections: block_projections, attended } =
                calibrate(executor, block, &residuals).await?;

            let mut accumulated_block = vec![];
            for (kind, sublayer) in block.iter().enumerate() {
                let counts = level_counts(centres[kind], config.steps[kind], sublayer.units());
                let mut candidates = vec![];
                for &count in &counts {
                    executor.checkpoint().await?;
                    candidates.push(block_projections[kind].prune(count, config.criterion));
                }
                levels.push(candidates.iter().map(|candidate| Level::new(sublayer, candidate)).collect());

                let centre = counts.partition_point(|&count| count < centres[kind]);
                let down = match config.accumulation {
                    Accumulation::Expectation => to_f32(&expected_weights(&candidates)),
                    Accumulation::Centre => to_f32(&candidates[centre].weights),
                    Accumulation::None => sublayer.down.clone(),
                };
                accumulated_block.push(Sublayer { down, ..Sublayer::clone(sublayer) });
            }
            projections.extend(block_projections);

            let is_last_block = projections.len() == dense.sublayers.len();
            if !is_last_block {
                for (residual, activations) in residuals.iter_mut().zip(&attended) {
                    executor.checkpoint().await?;
                    accumulated_block[HEADS].add_output(residual, activations);
                    accumulated_block[NEURONS].apply(residual);
                }
            }
        }
        Ok(Self { dense: dense.clone(), pruner: Pruner { criterion: config.criterion, projections }, levels })
    }

    pub(super) fn dense(&self) -> &Model {
        &self.dense
    }

    /// For each sublayer, the numbers of units that its levels remove.
    pub(super) fn removal_counts(&self) -> Vec<Vec<usize>> {
        self.levels.iter().map(|levels| levels.iter().map(|level| level.removed).collect()).collect()
    }

    /// An allocation's level in each sublayer, which the supernet must have.
    pub(super) fn path<'a>(&'a self, allocation: &'a [usize]) -> impl Iterator<Item = &'a Level> {
        let level = |(levels, &removed): (&'a Vec<Level>, &usize)| {
            &levels[levels.partition_point(|level| level.removed < removed)]
        };
        self.levels.iter().zip(allocation).map(level)
    }

    pub fn model(&self, allocation: &[usize]) -> Model {
        self.dense.with_sublayers(self.path(allocation).map(|level| Arc::clone(&level.sublayer)).collect())
    }
}
