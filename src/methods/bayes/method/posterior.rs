//! A GP's predictions and acquisition scores at many points, on the GPU or the CPU.

use super::gp::MIN_VARIANCE;
use super::lanes::{LANES, Lanes, dots, vectorized};
use super::{Acquisition, Adapter, CANDIDATES_PER_CHECKPOINT, Gp, Prediction, in_chunks};
use talweg_core::error::Result;
use talweg_core::executor::Executor;

/// A bound on the variance conditions on this share of the observations, at a sixteenth of the cost.
const BOUND_DIVISOR: usize = 4;
/// Up to this many observations, the covariances cost more than the solve that a bound would save.
const MIN_BOUND_ROWS: usize = 64;
/// The shader is unrolled over the coordinates, and a category has one for each of its names.
pub(super) const MAX_SHADER_DIMENSION: usize = 32;

impl Gp {
    /// k(x) for up to eight points, one in each lane.
    fn block_covariances(&self, points: &[Vec<f64>]) -> Vec<Lanes> {
        self.hyperparameters.covariances(&self.scaled_points, &self.hyperparameters.scale_block(points))
    }

    /// [`mean`](Self::mean) at each of `points`, with the same bits.
    pub fn means(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let mut means = Vec::with_capacity(points.len());
        for block in points.chunks(LANES) {
            let offsets = weighted_sums(&self.block_covariances(block), &self.weights);
            means.extend((0..block.len()).map(|lane| self.hyperparameters.mean + offsets[lane]));
        }
        means
    }

    /// [`predict`](Self::predict) at each of `points`, with the same bits.
    pub fn predictions(&self, points: &[Vec<f64>]) -> Vec<Prediction> {
        let mut predictions = Vec::with_capacity(points.len());
        for block in points.chunks(LANES) {
            let mut v = self.block_covariances(block);
            self.factor.solve_block(0, &mut v);
            let offsets = weighted_sums(&v, &self.whitened);
            let explained = squared_norms(&v);
            predictions.extend((0..block.len()).map(|lane| self.prediction(offsets[lane], explained[lane])));
        }
        predictions
    }

    fn bound_rows(&self) -> usize {
        (self.count() / BOUND_DIVISOR).max(MIN_BOUND_ROWS).min(self.count())
    }

    /// Upper bounds on the [`predictions`](Self::predictions), and so on the scores, which rise with both of their
    /// numbers. The mean needs no solve, and leaving out observations can only raise the variance.
    pub fn prediction_bounds(&self, points: &[Vec<f64>]) -> Vec<Prediction> {
        let rows = self.bound_rows();
        if rows == self.count() {
            return self.predictions(points);
        }
        // Both are raised by more than their rounding.
        let signal_variance = self.hyperparameters.signal_variance;
        let total_weight: f64 = self.weights.iter().map(|weight| weight.abs()).sum();
        let mean_slack = self.count() as f64 * f64::EPSILON * signal_variance * total_weight;
        let variance_slack = 10.0 * MIN_VARIANCE * signal_variance;

        let mut bounds = Vec::with_capacity(points.len());
        for block in points.chunks(LANES) {
            let mut k = self.block_covariances(block);
            let offsets = weighted_sums(&k, &self.weights) + mean_slack;
            self.factor.solve_block(0, &mut k[..rows]);
            let explained = squared_norms(&k[..rows]) - variance_slack;
            bounds.extend((0..block.len()).map(|lane| self.prediction(offsets[lane], explained[lane])));
        }
        bounds
    }

    /// The multiplications for so many candidates, with a solve of so many `rows` for each.
    fn work(&self, candidates: usize, rows: usize) -> f64 {
        let per_candidate = rows * rows / 2 + self.count() * (self.hyperparameters.dimension() + 20);
        candidates as f64 * per_candidate as f64
    }

    /// The prediction and the score of each candidate, if the executor takes the GPU for so much `work`.
    async fn score_on_gpu(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        work: f64,
        acquisition: Acquisition,
        candidates: &[Vec<f64>],
    ) -> Result<Option<Vec<(Prediction, f64)>>> {
        if self.hyperparameters.dimension() > MAX_SHADER_DIMENSION {
            return Ok(None);
        }
        let adapter = Adapter::of(executor).await;
        let checkpoints = candidates.len() / CANDIDATES_PER_CHECKPOINT;
        let job = || self.job(acquisition, candidates, adapter);
        let state = executor.offload_with_progress(task, work, checkpoints, &job).await?;
        let scored = |&[mean, sd, score]: &[f64; 3]| (Prediction { mean, sd }, score);
        Ok(state.map(|state| state.as_chunks().0.iter().map(scored).collect()))
    }

    /// The prediction and the score of each candidate. `task` names the work in the report.
    pub async fn predict_and_score(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        acquisition: Acquisition,
        candidates: &[Vec<f64>],
    ) -> Result<Vec<(Prediction, f64)>> {
        let work = self.work(candidates.len(), self.count());
        if let Some(scored) = self.score_on_gpu(executor, task, work, acquisition, candidates).await? {
            return Ok(scored);
        }
        let predictions = in_chunks(executor, candidates, &|chunk| self.predictions(chunk)).await?;
        Ok(predictions.into_iter().map(|prediction| (prediction, acquisition.score(prediction))).collect())
    }

    /// Each candidate's score in single precision from the GPU, or an upper bound on it from the CPU.
    pub(super) async fn rough_scores(
        &self,
        executor: &dyn Executor,
        acquisition: Acquisition,
        candidates: &[Vec<f64>],
    ) -> Result<Vec<f64>> {
        // The GPU has to beat the bounds, which take the CPU down to a twelfth of the work of the scores.
        let work = self.work(candidates.len(), self.bound_rows());
        if let Some(scored) = self.score_on_gpu(executor, "candidate scores", work, acquisition, candidates).await? {
            return Ok(scored.into_iter().map(|(_, score)| score).collect());
        }
        in_chunks(executor, candidates, &|chunk| acquisition.scores(&self.prediction_bounds(chunk))).await
    }

    /// Each candidate's prediction in single precision from the GPU, or an upper bound on it from the CPU.
    pub(crate) async fn rough_predictions(
        &self,
        executor: &dyn Executor,
        candidates: &[Vec<f64>],
    ) -> Result<Vec<Prediction>> {
        let work = self.work(candidates.len(), self.bound_rows());
        match self.score_on_gpu(executor, "candidate scores", work, Acquisition::Ucb(0.0), candidates).await? {
            Some(scored) => Ok(scored.into_iter().map(|(prediction, _)| prediction).collect()),
            None => in_chunks(executor, candidates, &|chunk| self.prediction_bounds(chunk)).await,
        }
    }

    pub(crate) async fn predict_all(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        points: &[Vec<f64>],
    ) -> Result<Vec<Prediction>> {
        let scored = self.predict_and_score(executor, task, Acquisition::Ucb(0.0), points).await?;
        Ok(scored.into_iter().map(|(prediction, _)| prediction).collect())
    }
}

// Inlined copies would only add to the download.
#[inline(never)]
pub(super) fn weighted_sums(vectors: &[Lanes], weights: &[f64]) -> Lanes {
    vectorized(
        #[inline(always)]
        || dots(vectors, weights),
    )
}

#[inline(never)]
fn squared_norms(vectors: &[Lanes]) -> Lanes {
    vectorized(
        #[inline(always)]
        || dots(vectors, vectors),
    )
}
