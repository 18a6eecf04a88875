//! Stage 4 of MOBO-OSD: the candidate whose mean adds most hypervolume, from a direction that is not used yet.

use super::NonDominatedRegion;
use super::hypervolume::certain;
use super::osd::Candidate;
use crate::bayes::method::Prediction;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::{arg_max, ranking};

/// Single precision may misjudge the order, so this many of the best candidates are scored again.
const RESCORED: usize = 16;

/// For each of some points, the prediction of each rescaled objective.
type Predictor<'a> = dyn Fn(&[Vec<f64>]) -> Vec<Vec<Prediction>> + 'a;

pub(crate) struct CandidatePicker {
    pub candidates: Vec<Candidate>,
    used_directions: Vec<usize>,
}

impl CandidatePicker {
    pub fn new(candidates: Vec<Candidate>) -> Self {
        Self { candidates, used_directions: vec![] }
    }

    /// The next point of a batch, unless every candidate is taken.
    pub async fn pick(
        &mut self,
        executor: &dyn Executor,
        region: &NonDominatedRegion,
        is_taken: &dyn Fn(&[f64]) -> bool,
        predict: &Predictor<'_>,
    ) -> Result<Option<Vec<f64>>> {
        let mut eligible: Vec<&Candidate> =
            self.candidates.iter().filter(|candidate| !is_taken(&candidate.x)).collect();
        if eligible.iter().all(|candidate| self.used_directions.contains(&candidate.direction)) {
            self.used_directions.clear();
        }
        eligible.retain(|candidate| !self.used_directions.contains(&candidate.direction));
        if eligible.is_empty() {
            return Ok(None);
        }

        let means: Vec<Vec<Prediction>> = eligible.iter().map(|candidate| certain(&candidate.mean)).collect();
        let rough_improvements = region.improvements(executor, &means).await?;
        let shortlist: Vec<usize> = ranking(&rough_improvements).into_iter().rev().take(RESCORED).collect();
        let mut best = shortlist[arg_max(shortlist.iter().map(|&index| region.improvement(&means[index])))];
        if region.improvement(&means[best]) <= 0.0 {
            // Nothing is predicted to improve the front, so it explores.
            let points: Vec<Vec<f64>> = eligible.iter().map(|candidate| candidate.x.clone()).collect();
            let summed_sds = |of_point: &Vec<Prediction>| of_point.iter().map(|prediction| prediction.sd).sum();
            best = arg_max(predict(&points).iter().map(summed_sds));
        }
        self.used_directions.push(eligible[best].direction);
        Ok(Some(eligible[best].x.clone()))
    }
}
