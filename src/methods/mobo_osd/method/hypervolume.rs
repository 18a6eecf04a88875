//! Hypervolume and its improvement, from a box decomposition of the region that no point dominates.

use super::pareto_front;
use crate::bayes::method::Prediction;
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, Job};
use talweg_core::normal;
use talweg_core::scalar::sorted_by;

const FRONT_SHADER: &str = include_str!("../../../../shaders/bayes/gain/front.wgsl");
const PSI_SHADER: &str = concat!(
    include_str!("../../../../shaders/bayes/normal.wgsl"),
    include_str!("../../../../shaders/bayes/gain/psi.wgsl"),
);
const BOXES_SHADER: &str = include_str!("../../../../shaders/bayes/gain/boxes.wgsl");
const TOTAL_SHADER: &str = include_str!("../../../../shaders/bayes/gain/total.wgsl");
const WORKGROUP_SIZE: usize = 64;
/// The boxes that one invocation sums.
const SLICE_SIZE: usize = 128;
/// The numbers in the table that the shaders share, which limits the candidates of one round.
const MAX_TABLE_SIZE: usize = 1 << 21;
/// The loop passes of `log_h`, with some to spare.
const PSI_PASSES: usize = 32;
const MAX_BOXES: usize = 400_000;
/// Stands for minus infinity, in single precision too.
const FAR_BELOW: f64 = -1e30;
/// The CPU may pause after this many candidates.
const CANDIDATES_PER_CHECKPOINT: usize = 32;

/// A box's extent in one objective, as indices of that objective's levels.
#[derive(Clone, Copy, Debug)]
struct Side {
    low: u32,
    high: u32,
}

/// The part of objective space below the reference point that no point dominates, as disjoint boxes.
#[derive(Clone, Debug)]
pub struct NonDominatedRegion {
    /// For each objective, the coordinates that boxes end at: far below, the reference, and each point's.
    levels: Vec<Vec<f64>>,
    /// For each box, a side in each objective.
    sides: Vec<Side>,
    /// The volume that the points dominate.
    pub hypervolume: f64,
}

/// ψ(t) = E max(t − y, 0), for y with this prediction.
pub(crate) fn psi(level: f64, Prediction { mean, sd }: Prediction) -> f64 {
    let gap = level - mean;
    // Farther out, the normal tail underflows.
    if gap.abs() < 37.0 * sd { sd * normal::h(gap / sd) } else { gap.max(0.0) }
}

/// A known point, as predictions without uncertainty.
pub(super) fn certain(point: &[f64]) -> Vec<Prediction> {
    point.iter().map(|&mean| Prediction { mean, sd: 0.0 }).collect()
}

impl NonDominatedRegion {
    pub fn new(reference: &[f64], points: &[Vec<f64>]) -> Result<Self> {
        let levels = reference.iter().map(|&high| vec![FAR_BELOW, high]).collect();
        let sides = vec![Side { low: 0, high: 1 }; reference.len()];
        let mut region = Self { levels, sides, hypervolume: 0.0 };
        // In this order no point cuts through the first objective's earlier slabs, which keeps the boxes few.
        for point in sorted_by(&pareto_front(points), |point| point[0]) {
            region.add(&point)?;
        }
        Ok(region)
    }

    /// Removes what `point` dominates. Each box that it cuts is replaced by at most one for each objective.
    pub(crate) fn add(&mut self, point: &[f64]) -> Result<()> {
        let objectives = point.len();
        let levels = &self.levels;
        let is_cut = |sides: &[Side]| (0..objectives).all(|m| point[m] < levels[m][sides[m].high as usize]);
        if !self.sides.chunks(objectives).any(is_cut) {
            return Ok(());
        }
        self.hypervolume += self.improvement(&certain(point));

        let new_level = levels[0].len() as u32;
        let mut kept = Vec::with_capacity(self.sides.len());
        for sides in self.sides.chunks_mut(objectives) {
            if !is_cut(sides) {
                kept.extend_from_slice(sides);
                continue;
            }
            for m in 0..objectives {
                if levels[m][sides[m].low as usize] < point[m] {
                    // The part below the point in this objective stays, and the rest is split further.
                    let start = kept.len();
                    kept.extend_from_slice(sides);
                    kept[start + m].high = new_level;
                    sides[m].low = new_level;
                }
            }
        }
        self.sides = kept;
        for (levels, &level) in self.levels.iter_mut().zip(point) {
            levels.push(level);
        }

        if !self.hypervolume.is_finite() {
            return Err(Error::input("The hypervolume overflows. Divide the objectives by their size."));
        }
        if self.sides.len() > MAX_BOXES * objectives {
            let advice = "Use fewer objectives, fewer points, or a reference nearer to the front.";
            return Err(Error::input(format!("The front's hypervolume needs more than {MAX_BOXES} boxes. {advice}")));
        }
        Ok(())
    }

    /// The expected hypervolume improvement of one more point: Σ over boxes of Πₘ [ψₘ(uₘ) − ψₘ(lₘ)].
    pub fn improvement(&self, predictions: &[Prediction]) -> f64 {
        self.improvement_with(&|m, level| psi(level, predictions[m]))
    }

    /// The same for objectives of any distribution. `psi` is given an objective's index and a level.
    pub(crate) fn improvement_with(&self, psi: &impl Fn(usize, f64) -> f64) -> f64 {
        let mut psi_tables: Vec<Vec<f64>> = Vec::new();
        for (m, levels) in self.levels.iter().enumerate() {
            psi_tables.push(levels.iter().map(|&level| psi(m, level)).collect());
        }
        let volume = |sides: &[Side]| -> f64 {
            sides.iter().zip(&psi_tables).map(|(side, psi)| psi[side.high as usize] - psi[side.low as usize]).product()
        };
        self.sides.chunks(self.levels.len()).map(volume).sum()
    }

    /// [`improvement`](Self::improvement) for each candidate, for `gain/front.wgsl`.
    pub fn job(&self, candidates: &[Vec<Prediction>]) -> Job {
        let objectives = self.levels.len();
        let levels = self.levels[0].len();
        let boxes = self.sides.len() / objectives;
        let slices = boxes.div_ceil(SLICE_SIZE);
        let table_rows = objectives * levels + slices;
        let batch_size = candidates.len().min(MAX_TABLE_SIZE / table_rows).max(1);

        let mut header = vec![objectives, levels, boxes, SLICE_SIZE, slices, candidates.len(), batch_size];
        let mut inputs = self.levels.concat();
        header.push(inputs.len());
        inputs.extend(self.sides.iter().flat_map(|side| [f64::from(side.low), f64::from(side.high)]));
        header.push(inputs.len());
        inputs.extend(candidates.iter().flatten().flat_map(|prediction| [prediction.mean, prediction.sd]));

        let kernel =
            |shader, rows: usize| ([FRONT_SHADER, shader].concat(), (rows * batch_size).div_ceil(WORKGROUP_SIZE));
        Job {
            kernels: vec![
                kernel(PSI_SHADER, objectives * levels),
                kernel(BOXES_SHADER, slices),
                kernel(TOTAL_SHADER, 1),
            ],
            rounds: candidates.len().div_ceil(batch_size),
            header,
            inputs,
            state: vec![0.0; candidates.len()],
            scratch: table_rows * batch_size,
            loop_passes: PSI_PASSES + (SLICE_SIZE.min(boxes) * (objectives + 2)).max(slices),
        }
    }

    pub(super) async fn improvements(
        &self,
        executor: &dyn Executor,
        candidates: &[Vec<Prediction>],
    ) -> Result<Vec<f64>> {
        let work = candidates.len() as f64 * self.sides.len() as f64;
        let checkpoints = candidates.len() / CANDIDATES_PER_CHECKPOINT;
        let job = || self.job(candidates);
        if let Some(improvements) = executor.offload_with_progress("hypervolume gains", work, checkpoints, &job).await?
        {
            return Ok(improvements);
        }

        let mut improvements = Vec::new();
        for chunk in candidates.chunks(CANDIDATES_PER_CHECKPOINT) {
            executor.checkpoint().await?;
            improvements.extend(chunk.iter().map(|candidate| self.improvement(candidate)));
        }
        Ok(improvements)
    }
}
