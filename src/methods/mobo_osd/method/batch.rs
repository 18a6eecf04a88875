//! Fills a batch point by point, each as if those before it had turned out as predicted (Kriging Believer).

use super::NonDominatedRegion;
use super::hypervolume::certain;
use super::models::Models;
use super::osd::Candidate;
use crate::bayes::method::{Maximizer, Prediction, Scorer, Space, is_among};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, ranking};

/// With four rounds of 96 perturbations, a baseline's search scores 960 candidates.
const UNIFORM_CANDIDATES: usize = 576;
const PERTURBATION_SDS: &[f64] = &[0.2, 0.1, 0.03, 0.01];
const NEIGHBOUR_SD: f64 = 0.2;
/// Single precision may misjudge the order, so this many of the best candidates are scored again.
const RESCORED: usize = 16;

pub(super) struct BatchBuilder<'a> {
    pub executor: &'a dyn Executor,
    pub space: &'a Space,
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

    /// Stage 4 of MOBO-OSD: the candidate whose mean adds most hypervolume, from a direction that is not used yet.
    pub async fn pick_candidate(
        &self,
        candidates: &[Candidate],
        used_directions: &mut Vec<usize>,
        stream: &mut Stream,
    ) -> Result<Vec<f64>> {
        let mut eligible: Vec<&Candidate> =
            candidates.iter().filter(|candidate| !is_among(&candidate.x, &self.taken)).collect();
        if eligible.iter().all(|candidate| used_directions.contains(&candidate.direction)) {
            used_directions.clear();
        }
        eligible.retain(|candidate| !used_directions.contains(&candidate.direction));
        if eligible.is_empty() {
            return self.maximize_ehvi(stream).await;
        }

        let means: Vec<Vec<Prediction>> = eligible.iter().map(|candidate| certain(&candidate.mean)).collect();
        let rough_improvements = self.region.improvements(self.executor, &means).await?;
        let shortlist: Vec<usize> = ranking(&rough_improvements).into_iter().rev().take(RESCORED).collect();
        let mut best = shortlist[arg_max(shortlist.iter().map(|&index| self.region.improvement(&means[index])))];
        if self.region.improvement(&means[best]) <= 0.0 {
            // Nothing is predicted to improve the front, so it explores.
            let points: Vec<Vec<f64>> = eligible.iter().map(|candidate| candidate.x.clone()).collect();
            let summed_sds = |of_point: &Vec<Prediction>| of_point.iter().map(|prediction| prediction.sd).sum();
            best = arg_max(self.models.predictions(&points).iter().map(summed_sds));
        }
        used_directions.push(eligible[best].direction);
        Ok(eligible[best].x.clone())
    }

    /// The point with the largest expected hypervolume improvement.
    pub async fn maximize_ehvi(&self, stream: &mut Stream) -> Result<Vec<f64>> {
        let candidates = self.random_candidates(stream);
        let predictions = self.models.predict_all(self.executor, &candidates).await?;
        let rough_scores = self.region.improvements(self.executor, &predictions).await?;
        let exact = |points: &[Vec<f64>]| {
            self.models.predictions(points).iter().map(|of_point| self.region.improvement(of_point)).collect()
        };
        Ok(self.maximizer().refine(self.executor, &candidates, &rough_scores, &exact, stream).await?.swap_remove(0).x)
    }

    pub async fn maximize(&self, scorer: &Scorer, stream: &mut Stream) -> Result<Vec<f64>> {
        let candidates = self.random_candidates(stream);
        let rough_scores = scorer.rough_scores(self.executor, &candidates).await?;
        let exact = |points: &[Vec<f64>]| scorer.exact_scores(points);
        Ok(self.maximizer().refine(self.executor, &candidates, &rough_scores, &exact, stream).await?.swap_remove(0).x)
    }

    fn maximizer(&self) -> Maximizer<'_> {
        Maximizer { space: self.space, perturbation_sds: PERTURBATION_SDS, excluded: &self.taken }
    }

    /// Uniform points, and each point taken with one coordinate changed. Fronts often lie on faces of the cube, which
    /// uniform points miss.
    fn random_candidates(&self, stream: &mut Stream) -> Vec<Vec<f64>> {
        let mut neighbours = self.taken.clone();
        for x in &mut neighbours {
            let change = NEIGHBOUR_SD * stream.normal();
            let axis = stream.below(self.space.dimension());
            x[axis] += change;
        }
        self.maximizer().candidates(UNIFORM_CANDIDATES, &neighbours, stream)
    }
}
