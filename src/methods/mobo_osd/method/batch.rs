//! Fills a batch point by point, each as if those before it had turned out as predicted (Kriging Believer).

use super::NonDominatedRegion;
use super::models::Models;
use super::picker::CandidatePicker;
use crate::bayes::method::{ExactScores, Maximizer, Scorer, clamp_to_cube, is_among, perturb_in_cube};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;

/// With four rounds of 96 perturbations, a baseline's search scores 960 candidates.
const UNIFORM_CANDIDATES: usize = 576;
const PERTURBATION_SDS: &[f64] = &[0.2, 0.1, 0.03, 0.01];
const NEIGHBOUR_SD: f64 = 0.2;

pub(super) struct BatchBuilder<'a> {
    pub executor: &'a dyn Executor,
    /// With the fantasies, as is the `region`.
    pub models: Models,
    pub region: NonDominatedRegion,
    /// The observed points, and then those of the fantasies.
    pub taken: Vec<Vec<f64>>,
}

impl BatchBuilder<'_> {
    pub fn add_fantasy(&mut self, x: &[f64]) -> Result<()> {
        self.region.add(&self.models.means(x))?;
        self.models.add_fantasy(x);
        self.taken.push(x.to_vec());
        Ok(())
    }

    /// The `picker`'s next candidate. Once it has none, EHVI takes over.
    pub async fn pick_candidate(&self, picker: &mut CandidatePicker, stream: &mut Stream) -> Result<Vec<f64>> {
        let is_taken = |x: &[f64]| is_among(x, &self.taken);
        let predict = |points: &[Vec<f64>]| self.models.predictions(points);
        match picker.pick(self.executor, &self.region, &is_taken, &predict).await? {
            Some(x) => Ok(x),
            None => self.maximize_ehvi(stream).await,
        }
    }

    /// The point with the largest expected hypervolume improvement.
    pub async fn maximize_ehvi(&self, stream: &mut Stream) -> Result<Vec<f64>> {
        let candidates = self.random_candidates(stream);
        let predictions = self.models.predict_all(self.executor, &candidates).await?;
        let rough_scores = self.region.improvements(self.executor, &predictions).await?;
        let exact = |points: &[Vec<f64>]| {
            self.models.predictions(points).iter().map(|of_point| self.region.improvement(of_point)).collect()
        };
        self.refine(&candidates, &rough_scores, &exact, stream).await
    }

    pub async fn maximize(&self, scorer: &Scorer, stream: &mut Stream) -> Result<Vec<f64>> {
        let candidates = self.random_candidates(stream);
        let rough_scores = scorer.rough_scores(self.executor, &candidates).await?;
        let exact = |points: &[Vec<f64>]| scorer.exact_scores(points);
        self.refine(&candidates, &rough_scores, &exact, stream).await
    }

    async fn refine(
        &self,
        candidates: &[Vec<f64>],
        rough_scores: &[f64],
        exact: &ExactScores<'_>,
        stream: &mut Stream,
    ) -> Result<Vec<f64>> {
        let is_excluded = |x: &[f64]| is_among(x, &self.taken);
        let maximizer =
            Maximizer { perturb: &perturb_in_cube, perturbation_sds: PERTURBATION_SDS, is_excluded: &is_excluded };
        Ok(maximizer.refine(self.executor, candidates, rough_scores, exact, stream).await?.swap_remove(0).x)
    }

    /// Uniform points, and each point taken with one coordinate changed. Fronts often lie on faces of the cube, which
    /// uniform points miss.
    fn random_candidates(&self, stream: &mut Stream) -> Vec<Vec<f64>> {
        let dimension = self.taken[0].len();
        let mut neighbours = self.taken.clone();
        for x in &mut neighbours {
            let change = NEIGHBOUR_SD * stream.normal();
            let axis = stream.below(dimension);
            x[axis] += change;
        }
        let uniform = (0..UNIFORM_CANDIDATES).map(|_| stream.point(dimension));
        let neighbours = neighbours.iter().map(|x| clamp_to_cube(x)).filter(|x| !is_among(x, &self.taken));
        uniform.chain(neighbours).collect()
    }
}
