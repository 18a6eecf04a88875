//! MOBO-OSD's candidates in a search space. Its subproblems are solved by the planner's search, in place of Adam.

use super::aim::Aim;
use super::guided::GuidedBatch;
use super::search::Search;
use crate::bayes::method::Prediction;
use crate::mobo_osd::method::osd::{Candidate, patch, penalized_loss};
use crate::mobo_osd::method::tangents::tangents;
use crate::mobo_osd::method::{CandidatePicker, directions};
use nalgebra::DMatrix;
use talweg_core::error::Result;

/// The number of search lines.
const DIRECTIONS: usize = 20;

impl GuidedBatch<'_> {
    /// Points around `x` on the predicted Pareto set, which differ from it in the free inputs.
    fn front_patch(&self, search: &mut Search, x: &[f64]) -> Vec<Vec<f64>> {
        let free = search.free_inputs();
        if free.is_empty() {
            return vec![];
        }
        let features = search.encoder.encode(x);
        let mut jacobian = Vec::new();
        let mut hessians = Vec::new();
        for (outcome, rescaling) in self.outcomes().objectives().into_iter().zip(&self.rescaling.0) {
            let model = &self.models.0[outcome];
            let posterior = model.predict_with_gradients(&features);
            let sign = match self.outcomes().0[outcome].aim {
                Aim::Target(target) => (posterior.prediction.mean - target).signum(),
                aim => aim.loss(1.0),
            };
            let factor = sign / rescaling.scale;
            let hessian = model.mean_hessian(&features);
            jacobian.push(free.iter().map(|free| factor * posterior.mean_gradient[free.feature]).collect());
            hessians.push(DMatrix::from_fn(free.len(), free.len(), |i, j| {
                factor * hessian[(free[i].feature, free[j].feature)]
            }));
        }

        let units: Vec<f64> = free.iter().map(|free| features[free.feature]).collect();
        let point = |units: Vec<f64>| {
            let mut point = x.to_vec();
            for (free, unit) in free.iter().zip(units) {
                point[free.input] = free.scale.to_value(unit);
            }
            search.space.repair(&point)
        };
        patch(&units, &tangents(&units, &jacobian, &hessians), &mut search.stream)
            .into_iter()
            .filter_map(point)
            .collect()
    }

    /// For each search line, its solution and that solution's patch, where those are predicted to keep to the limits.
    pub async fn osd_candidates(&mut self, search: &mut Search<'_>, estimates_front: bool) -> Result<Vec<Candidate>> {
        self.prepare(search).await?;
        let mut candidates = Vec::new();
        for (direction, beta) in directions::weights(self.rescaling.0.len(), DIRECTIONS).iter().enumerate() {
            let score = |predictions: &[Prediction]| -penalized_loss(&self.rescaled_losses(predictions), beta);
            let Some(solution) = self.maximize(search, &score).await? else { break };
            let patch = if estimates_front { self.front_patch(search, &solution) } else { vec![] };
            for x in [solution].into_iter().chain(patch) {
                let means = self.models.means(&search.encoder.encode(&x));
                if self.outcomes().are_within_limits(&means) {
                    let mean = self.rescaling.apply(&self.outcomes().losses(&means));
                    candidates.push(Candidate { x, direction, mean });
                }
            }
        }
        Ok(candidates)
    }

    /// The `picker`'s next candidate. Once it has none, EHVI takes over.
    pub async fn osd(&mut self, search: &mut Search<'_>, picker: &mut CandidatePicker) -> Result<Option<Vec<f64>>> {
        let Some(region) = &self.region else { return Ok(None) };
        let predict = |points: &[Vec<f64>]| {
            let predictions = self.models.predictions(&search.encoder.encode_all(points));
            predictions.iter().map(|predictions| self.rescaled_losses(predictions)).collect()
        };
        match picker.pick(search.executor, region, &|x| search.excluded.contains(x), &predict).await? {
            None => self.ehvi(search).await,
            picked => Ok(picked),
        }
    }
}
