//! The supernet: every sublayer, pruned at several levels.

use super::{Criterion, Projection, Pruned};
use crate::model::{Memory, Model, Sublayer, Unit};
use crate::transformer::parts::view;
use nalgebra::DMatrix;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;

/// Heads are removed in one.
const ROUNDS_FOR_NEURONS: usize = 16;

/// What a block passes on to the calibration of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accumulation {
    Expectation,
    Centre,
    /// The dense output.
    None,
}

#[derive(Clone)]
pub struct Level {
    pub removed: usize,
    pub kept: Arc<[usize]>,
    pub sublayer: Arc<Sublayer>,
}

pub struct Supernet {
    dense: Model,
    criterion: Criterion,
    projections: Vec<Projection>,
    /// For each sublayer, from the fewest units removed to the most.
    pub levels: Vec<Vec<Level>>,
}

/// W̄ = Σ (1 − s)·W / Σ (1 − s), in which 1 − s is in proportion to the units kept.
pub fn expectation(candidates: &[Pruned]) -> DMatrix<f64> {
    let total = candidates.iter().map(|candidate| candidate.kept.len()).sum::<usize>().max(1) as f64;
    let add = |sum, candidate: &Pruned| sum + &candidate.weights * (candidate.kept.len() as f64 / total);
    candidates.iter().fold(&candidates[0].weights * 0.0, add)
}

fn by_rows(matrix: &DMatrix<f64>) -> Vec<f32> {
    matrix.transpose().iter().map(|&weight| weight as f32).collect()
}

fn level(dense: &Sublayer, Pruned { kept, weights }: &Pruned) -> Level {
    let sublayer = Arc::new(dense.keeping(kept, &by_rows(weights)));
    Level { removed: dense.units() - kept.len(), kept: kept[..].into(), sublayer }
}

/// Both sublayers of a block in one pass, before either is changed.
async fn calibrate(executor: &dyn Executor, block: &[Arc<Sublayer>], streams: &[Vec<f32>]) -> Result<Vec<Projection>> {
    let mut grams =
        Vec::from_iter(block.iter().map(|sublayer| DMatrix::<f64>::zeros(sublayer.inner(), sublayer.inner())));
    for stream in streams {
        executor.checkpoint().await?;
        let mut x = stream.clone();
        for (sublayer, gram) in block.iter().zip(&mut grams) {
            let activations = sublayer.activations(&x, &mut [Memory::default()]);
            sublayer.write(&mut x, &activations);
            let inputs = view(&activations, sublayer.inner().max(1));
            gram.iter_mut().zip(&inputs.t().dot(&inputs)).for_each(|(sum, &product)| *sum += f64::from(product));
        }
    }
    let projection = |(sublayer, gram): (&Arc<Sublayer>, _)| {
        let weights = sublayer.down.iter().map(|&weight| f64::from(weight));
        let dense = DMatrix::from_row_iterator(sublayer.inner(), sublayer.gain.len(), weights);
        let rounds = if sublayer.unit == Unit::Neuron { ROUNDS_FOR_NEURONS } else { 1 };
        Projection::new(gram, dense, sublayer.unit.rows(), rounds)
            .ok_or_else(|| Error::input("The model's activations overflow, so it cannot be calibrated."))
    };
    block.iter().zip(grams).map(projection).collect()
}

impl Supernet {
    /// Each sublayer has up to nine levels, a step apart around its centre. `steps` are for heads and for neurons, and
    /// a step of 0 gives the centre alone.
    pub async fn build(
        executor: &dyn Executor,
        (dense, calibration): (&Model, &[Vec<usize>]),
        (centres, steps): (&[usize], [usize; 2]),
        (criterion, accumulation): (Criterion, Accumulation),
    ) -> Result<Self> {
        let mut streams = Vec::from_iter(calibration.iter().map(|window| dense.embed(window, 0)));
        let mut projections = vec![];
        let mut levels = vec![];
        for (block, centres) in dense.sublayers.chunks(2).zip(centres.chunks(2)) {
            let own = calibrate(executor, block, &streams).await?;
            let mut passed_on = vec![];
            for (((sublayer, projection), &centre), step) in block.iter().zip(&own).zip(centres).zip(steps) {
                let counts = (-4..=4).filter_map(|e| centre.checked_add_signed(e * step as isize));
                let mut counts = Vec::from_iter(counts.filter(|&count| count <= sublayer.units()));
                let mut candidates = vec![];
                counts.dedup();
                for &count in &counts {
                    executor.checkpoint().await?;
                    candidates.push(projection.prune(count, criterion));
                }
                let down = match accumulation {
                    Accumulation::Expectation => by_rows(&expectation(&candidates)),
                    Accumulation::Centre => {
                        by_rows(&candidates[counts.partition_point(|&count| count < centre)].weights)
                    }
                    Accumulation::None => sublayer.down.clone(),
                };
                passed_on.push(Sublayer { down, ..Sublayer::clone(sublayer) });
                levels.push(candidates.iter().map(|candidate| level(sublayer, candidate)).collect());
            }
            projections.extend(own);
            for stream in streams.iter_mut().filter(|_| projections.len() < dense.sublayers.len()) {
                executor.checkpoint().await?;
                passed_on.iter().for_each(|sublayer| sublayer.apply(stream));
            }
        }
        Ok(Self { dense: dense.clone(), criterion, projections, levels })
    }

    /// The levels of an allocation. Those that it lacks are pruned now, with the same calibration.
    pub fn path(&self, allocation: &[usize]) -> Vec<Level> {
        let find = |(index, &removed): (usize, &usize)| {
            let known = self.levels[index].iter().find(|level| level.removed == removed).cloned();
            known.unwrap_or_else(|| {
                level(&self.dense.sublayers[index], &self.projections[index].prune(removed, self.criterion))
            })
        };
        allocation.iter().enumerate().map(find).collect()
    }

    pub fn model(&self, allocation: &[usize]) -> Model {
        self.dense.with_sublayers(self.path(allocation).into_iter().map(|level| level.sublayer).collect())
    }
}
