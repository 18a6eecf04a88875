//! The supernet: every sublayer, pruned at several levels.

use super::local::{prune_by_magnitude, rows_at};
use super::{Criterion, HEADS, NEURONS, Projection, Pruned};
use crate::model::{Model, Sublayer, Units};
use crate::simd::double::add_combination;
use crate::simd::{Gram, Linear};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;

/// The rounds in which neurons are removed. Heads are removed in one.
const NEURON_ROUNDS: usize = 16;
const LEVELS_PER_SIDE: isize = 4;
pub(super) const MAX_LEVELS: usize = 2 * LEVELS_PER_SIDE as usize + 1;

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

/// All that pruning changes in a sublayer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cut {
    kept: Arc<[usize]>,
    /// For the units that are kept.
    down: Linear,
}

impl Cut {
    /// The weights are rounded as they will be saved, so that a saved model is the one that was measured.
    fn new(dense: &Model, sublayer: &Sublayer, Pruned { kept, weights }: &Pruned) -> Self {
        let rows = rows_at(weights, sublayer.units.size() * dense.width(), kept);
        let rounded = Vec::from_iter(rows.into_iter().map(|weight| dense.precision.round(weight as f32)));
        Self { kept: kept[..].into(), down: sublayer.down_projection(&rounded) }
    }
}

/// The `dense` model with a cut in each sublayer.
pub fn pruned_model(dense: &Model, cuts: &[Cut]) -> Model {
    let sublayers = dense.sublayers.iter().zip(cuts);
    dense.with_sublayers(
        dense.map(sublayers, |(sublayer, cut)| Arc::new(sublayer.keep_units(&cut.kept, cut.down.clone()))),
    )
}

/// A sublayer at one sparsity.
#[derive(Clone)]
pub struct Level {
    pub removed: usize,
    pub kept: Arc<[usize]>,
    pub sublayer: Arc<Sublayer>,
}

impl Level {
    fn new(dense: &Model, sublayer: &Sublayer, pruned: &Pruned) -> Self {
        let Cut { kept, down } = Cut::new(dense, sublayer, pruned);
        Self {
            removed: sublayer.units.count() - kept.len(),
            sublayer: Arc::new(sublayer.keep_units(&kept, down)),
            kept,
        }
    }
}

fn down_weights(sublayer: &Sublayer) -> Vec<f64> {
    sublayer.down.matrix().into_iter().map(f64::from).collect()
}

fn projection(sublayer: &Sublayer, gram: &Gram) -> Result<Projection> {
    let rounds = if let Units::Neurons(_) = sublayer.units { NEURON_ROUNDS } else { 1 };
    Projection::new(gram.matrix(), down_weights(sublayer), sublayer.units.size(), rounds)
        .ok_or_else(|| Error::input("The model's activations overflow, so it cannot be calibrated."))
}

/// A supernet's calibration, from which any level can be pruned.
#[derive(Serialize, Deserialize)]
pub struct Pruner {
    criterion: Criterion,
    /// Of each down-projection's inputs.
    grams: Vec<Gram>,
}

impl Pruner {
    pub async fn cuts(&self, executor: &dyn Executor, dense: &Model, allocation: &[usize]) -> Result<Vec<Cut>> {
        let mut cuts = vec![];
        for ((sublayer, gram), &count) in dense.sublayers.iter().zip(&self.grams).zip(allocation) {
            executor.checkpoint().await?;
            let pruned = dense.install(|| projection(sublayer, gram).map(|own| own.prune(count, self.criterion)))?;
            cuts.push(Cut::new(dense, sublayer, &pruned));
        }
        Ok(cuts)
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

/// What a pass over the calibration windows finds in one block.
struct Calibration {
    /// For its attention and its MLP.
    grams: [Gram; 2],
    /// The attention's activations on each window. They do not depend on its down-projection.
    attended: Vec<Vec<f32>>,
}

/// Calibrates both sublayers of a block in one pass, before either is changed.
async fn calibrate(
    executor: &dyn Executor,
    dense: &Model,
    block: &[Arc<Sublayer>],
    residuals: &[Vec<f32>],
) -> Result<Calibration> {
    let mut grams = [HEADS, NEURONS].map(|kind| Gram::new(block[kind].units.inner_width()));
    let mut attended = vec![];
    for batch in residuals.chunks(dense.batch()) {
        executor.checkpoint().await?;
        let activations = dense.map(batch, |residual| {
            let of_heads = block[HEADS].activations(residual);
            let mut x = residual.clone();
            block[HEADS].down.add_output(&of_heads, &mut x);
            [of_heads, block[NEURONS].activations(&x)]
        });
        dense.map(grams.iter_mut().enumerate(), |(kind, gram)| {
            gram.add(&Vec::from_iter(activations.iter().map(|both| &both[kind][..])).concat());
        });
        attended.extend(activations.into_iter().map(|[of_heads, _]| of_heads));
    }
    Ok(Calibration { grams, attended })
}

/// A sublayer's levels, and the matrix of the down-projection whose output it passes on.
async fn prune_sublayer(
    executor: &dyn Executor,
    dense: &Model,
    index: usize,
    gram: &Gram,
    config: &SupernetConfig<'_>,
) -> Result<(Vec<Level>, Vec<f32>)> {
    let sublayer = &dense.sublayers[index];
    let projection = dense.install(|| projection(sublayer, gram))?;
    let counts = level_counts(config.centres[index], config.steps[index % 2], sublayer.units.count());
    let criterion = config.criterion;
    let mut candidates = vec![];
    for batch in counts.chunks(dense.batch()) {
        executor.checkpoint().await?;
        candidates.extend(dense.map(batch, |&count| projection.prune(count, criterion)));
    }

    let centre = counts.partition_point(|&count| count < config.centres[index]);
    let passed_on = match config.accumulation {
        Accumulation::Expectation => to_f32(&expected_weights(&candidates)),
        Accumulation::Centre => to_f32(&candidates[centre].weights),
        Accumulation::None => sublayer.down.matrix(),
    };
    Ok((dense.map(&candidates, |candidate| Level::new(dense, sublayer, candidate)), passed_on))
}

/// The MLP with this `matrix` in its down-projection, and without the neurons whose rows are zero.
fn mlp_with(mlp: &Sublayer, matrix: &[f32]) -> Sublayer {
    let width = mlp.down.outputs();
    let is_used = |&neuron: &usize| matrix[neuron * width..][..width].iter().any(|&weight| weight != 0.0);
    let used = Vec::from_iter((0..mlp.units.count()).filter(is_used));
    mlp.keep_units(&used, mlp.down_projection(&rows_at(matrix, width, &used)))
}

impl Supernet {
    /// Its one level for each sublayer needs no calibration.
    fn by_magnitude(dense: &Model, allocation: &[usize], criterion: Criterion) -> Self {
        let levels = dense.map(dense.sublayers.iter().zip(allocation), |(sublayer, &count)| {
            let length = sublayer.units.size() * dense.width();
            vec![Level::new(dense, sublayer, &prune_by_magnitude(&down_weights(sublayer), length, count))]
        });
        Self { dense: dense.clone(), pruner: Pruner { criterion, grams: vec![] }, levels }
    }

    /// `observe` is told the share of the work that is done.
    pub async fn build(
        executor: &dyn Executor,
        dense: &Model,
        calibration: &[Vec<usize>],
        config: &SupernetConfig<'_>,
        observe: &dyn Fn(f64),
    ) -> Result<Self> {
        if !config.criterion.needs_calibration() {
            return Ok(Self::by_magnitude(dense, config.centres, config.criterion));
        }
        let mut residuals = Vec::from_iter(calibration.iter().map(|window| dense.embed(window, 0)));
        let mut pruner = Pruner { criterion: config.criterion, grams: vec![] };
        let mut levels = vec![];
        for block in dense.sublayers.chunks(2) {
            let Calibration { grams, attended } = calibrate(executor, dense, block, &residuals).await?;
            let mut passed_on = vec![];
            for gram in grams {
                let (own_levels, matrix) = prune_sublayer(executor, dense, levels.len(), &gram, config).await?;
                levels.push(own_levels);
                passed_on.push(matrix);
                pruner.grams.push(gram);
            }

            if levels.len() < dense.sublayers.len() {
                let attention_output = block[HEADS].down_projection(&passed_on[HEADS]);
                let mlp = mlp_with(&block[NEURONS], &passed_on[NEURONS]);
                for (residuals, attended) in residuals.chunks_mut(dense.batch()).zip(attended.chunks(dense.batch())) {
                    executor.checkpoint().await?;
                    dense.map(residuals.iter_mut().zip(attended), |(residual, activations)| {
                        attention_output.add_output(activations, residual);
                        mlp.apply(residual);
                    });
                }
            }
            observe(levels.len() as f64 / dense.sublayers.len() as f64);
        }
        Ok(Self { dense: dense.clone(), pruner, levels })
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

    pub fn cuts(&self, allocation: &[usize]) -> Vec<Cut> {
        let cut = |level: &Level| Cut { kept: Arc::clone(&level.kept), down: level.sublayer.down.clone() };
        self.path(allocation).map(cut).collect()
    }

    pub fn model(&self, allocation: &[usize]) -> Model {
        self.dense.with_sublayers(self.path(allocation).map(|level| Arc::clone(&level.sublayer)).collect())
    }
}
