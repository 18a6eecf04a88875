//! The supernet: every sublayer, pruned at several levels.

use super::{Criterion, HEADS, NEURONS, Projection, Pruned};
use crate::model::{Model, Sublayer, Unit};
use crate::simd::{Matrix, lower_gram};
use nalgebra::DMatrix;
use serde::Serialize;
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
        let sublayer = Arc::new(dense.keep_units(kept, &row_major(weights)));
        Self { removed: dense.units() - kept.len(), kept: kept[..].into(), sublayer }
    }
}

pub struct Supernet {
    dense: Model,
    criterion: Criterion,
    projections: Vec<Projection>,
    /// For each sublayer, from the fewest units removed to the most.
    pub levels: Vec<Vec<Level>>,
}

/// W̄ = Σ (1 − s)·W / Σ (1 − s), in which 1 − s is in proportion to the units kept.
pub fn expected_weights(candidates: &[Pruned]) -> DMatrix<f64> {
    let total_kept: usize = candidates.iter().map(|candidate| candidate.kept.len()).sum();
    let mut mean = &candidates[0].weights * 0.0;
    for Pruned { kept, weights } in candidates {
        mean += weights * (kept.len() as f64 / total_kept.max(1) as f64);
    }
    mean
}

fn row_major(matrix: &DMatrix<f64>) -> Vec<f32> {
    matrix.transpose().iter().map(|&weight| weight as f32).collect()
}

/// The numbers of units that a sublayer's levels remove, ascending.
fn level_counts(centre: usize, step: usize, units: usize) -> Vec<usize> {
    let offsets = -LEVELS_PER_SIDE..=LEVELS_PER_SIDE;
    let counts = offsets.filter_map(|offset| centre.checked_add_signed(offset * step as isize));
    let mut counts = Vec::from_iter(counts.filter(|&count| count <= units));
    counts.dedup();
    counts
}

/// Adds XᵀX to the upper triangle of `gram`, where X has the `activations` in its rows.
fn add_gram(gram: &mut DMatrix<f64>, activations: &[f32]) {
    let width = gram.nrows().max(1);
    let products = lower_gram(Matrix::new(activations, gram.nrows()));
    for (index, (sums, products)) in gram.as_mut_slice().chunks_mut(width).zip(products.chunks(width)).enumerate() {
        for (sum, &product) in sums.iter_mut().zip(&products[..=index]) {
            *sum += f64::from(product);
        }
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
    let widths = block.iter().map(|sublayer| sublayer.inner_width());
    let mut grams = Vec::from_iter(widths.map(|width| DMatrix::<f64>::zeros(width, width)));
    let mut attended = vec![];
    for residual in residuals {
        executor.checkpoint().await?;
        let mut x = residual.clone();
        let activations = block[HEADS].activations(&x);
        add_gram(&mut grams[HEADS], &activations);
        block[HEADS].add_output(&mut x, &activations);
        attended.push(activations);
        add_gram(&mut grams[NEURONS], &block[NEURONS].activations(&x));
    }
    for gram in &mut grams {
        gram.fill_lower_triangle_with_upper_triangle();
    }

    let projection = |(sublayer, gram): (&Arc<Sublayer>, _)| {
        let weights = sublayer.down.iter().map(|&weight| f64::from(weight));
        let dense = DMatrix::from_row_iterator(sublayer.inner_width(), sublayer.gain.len(), weights);
        let rounds = if sublayer.unit == Unit::Neuron { NEURON_ROUNDS } else { 1 };
        Projection::new(gram, dense, sublayer.unit.rows(), rounds)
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
                    Accumulation::Expectation => row_major(&expected_weights(&candidates)),
                    Accumulation::Centre => row_major(&candidates[centre].weights),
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
        Ok(Self { dense: dense.clone(), criterion: config.criterion, projections, levels })
    }

    pub(super) fn dense(&self) -> &Model {
        &self.dense
    }

    /// For each sublayer, the numbers of units that its levels remove.
    pub(super) fn removal_counts(&self) -> Vec<Vec<usize>> {
        self.levels.iter().map(|levels| levels.iter().map(|level| level.removed).collect()).collect()
    }

    /// A level that the supernet lacks is pruned on demand, with the same calibration.
    fn level(&self, sublayer: usize, removed: usize) -> Level {
        if let Some(level) = self.levels[sublayer].iter().find(|level| level.removed == removed) {
            return level.clone();
        }
        let pruned = self.projections[sublayer].prune(removed, self.criterion);
        Level::new(&self.dense.sublayers[sublayer], &pruned)
    }

    /// An allocation's level in each sublayer.
    pub(super) fn path(&self, allocation: &[usize]) -> Vec<Level> {
        allocation.iter().enumerate().map(|(sublayer, &removed)| self.level(sublayer, removed)).collect()
    }

    pub fn model(&self, allocation: &[usize]) -> Model {
        self.dense.with_sublayers(self.path(allocation).into_iter().map(|level| level.sublayer).collect())
    }
}
