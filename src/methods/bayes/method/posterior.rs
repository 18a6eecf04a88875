//! A GP's predictions and acquisition scores at many points, on the GPU or the CPU.

use super::cholesky::invert_factor;
use super::{Acquisition, CANDIDATES_PER_CHECKPOINT, Gp, Prediction};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};

const SHADER: &str = concat!(
    include_str!("../../../../shaders/bayes/covariance.wgsl"),
    include_str!("../../../../shaders/bayes/normal.wgsl"),
    include_str!("../../../../shaders/bayes/posterior.wgsl"),
);

impl Gp {
    /// The mean, standard deviation and score of each candidate, for `posterior.wgsl`.
    pub fn job(&self, acquisition: Acquisition, candidates: &[Vec<f64>]) -> Job {
        let hyperparameters = &self.hyperparameters;
        let n = self.count();
        let d = hyperparameters.dimension();
        let (acquisition_code, acquisition_parameter) = match acquisition {
            Acquisition::LogEi(best) => (0, best),
            Acquisition::Ucb(deviations) => (1, deviations),
        };
        let inverse = invert_factor(&self.factor);
        let mut lower_triangle = Vec::new();
        for i in 0..n {
            lower_triangle.extend((0..=i).map(|j| inverse[(i, j)]));
        }

        let mut header = vec![n, d, hyperparameters.kernel as usize, acquisition_code];
        let mut inputs = vec![hyperparameters.signal_variance, hyperparameters.mean, acquisition_parameter];
        inputs.extend(&self.scaled_points);
        for section in [self.whitened.as_slice(), &lower_triangle, &hyperparameters.scale_all(candidates)] {
            header.push(inputs.len());
            inputs.extend(section);
        }
        Job {
            kernels: vec![(SHADER.into(), candidates.len())],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; 3 * candidates.len()],
            scratch: 0,
            loop_passes: (n / 32 + 1) * (n + d + 4) + 100,
        }
    }

    /// The prediction and the score of each candidate. `task` names the work in the report.
    pub async fn predict_and_score(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        acquisition: Acquisition,
        candidates: &[Vec<f64>],
    ) -> Result<Vec<(Prediction, f64)>> {
        let n = self.count();
        let work_per_candidate = n * (n / 2 + self.hyperparameters.dimension() + 20);
        let work = candidates.len() as f64 * work_per_candidate as f64;
        if let Some(state) = executor.offload(task, work, &|| self.job(acquisition, candidates)).await? {
            let (triples, _) = state.as_chunks();
            return Ok(triples.iter().map(|&[mean, sd, score]| (Prediction { mean, sd }, score)).collect());
        }

        let mut results = Vec::new();
        for chunk in candidates.chunks(CANDIDATES_PER_CHECKPOINT) {
            executor.checkpoint().await?;
            for x in chunk {
                let prediction = self.predict(x);
                results.push((prediction, acquisition.score(prediction)));
            }
        }
        Ok(results)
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
