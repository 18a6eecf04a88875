//! Maximizes a score by random search: many candidates are scored roughly, and a few are refined in `f64`.

use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{distance, ranking, sorted_by};

/// The points that survive each round.
const ELITES: usize = 4;
/// Rough scores may misjudge the order, so the best candidates are scored again, this many at a time.
const RESCORED: usize = 16;
const PERTURBATIONS_PER_ELITE: usize = 24;
/// Points closer than this are the same experiment.
const SAME_POINT: f64 = 1e-6;

pub fn is_among(x: &[f64], points: &[Vec<f64>]) -> bool {
    // Most points already differ in their first coordinate.
    let is_near = |point: &[f64]| point.iter().zip(x).all(|(a, b)| (a - b).abs() < SAME_POINT);
    points.iter().any(|point| is_near(point) && distance(point, x) < SAME_POINT)
}

#[derive(Clone)]
pub struct ScoredPoint {
    pub x: Vec<f64>,
    pub score: f64,
}

/// The key that sorts high scores first, and NaN last.
fn descending(score: f64) -> f64 {
    -score.max(f64::MIN)
}

/// The score of each point, in double precision.
pub type ExactScores<'a> = dyn Fn(&[Vec<f64>]) -> Vec<f64> + 'a;

/// A random point near another, at about this standard deviation.
type Perturbation<'a> = dyn Fn(&[f64], f64, &mut Stream) -> Vec<f64> + 'a;

pub struct Maximizer<'a> {
    pub perturb: &'a Perturbation<'a>,
    /// The standard deviation of each round's perturbations.
    pub perturbation_sds: &'a [f64],
    /// Whether a point is not to be proposed, unless there is no other.
    pub is_excluded: &'a dyn Fn(&[f64]) -> bool,
}

impl Maximizer<'_> {
    /// The best few distinct points, best first. Excluded ones come last.
    pub fn elites(&self, points: &[ScoredPoint]) -> Vec<ScoredPoint> {
        let mut allowed: Vec<ScoredPoint> = Vec::new();
        let mut excluded: Vec<ScoredPoint> = Vec::new();
        for point in sorted_by(points, |point| descending(point.score)) {
            if allowed.len() == ELITES {
                break;
            }
            if allowed.iter().chain(&excluded).any(|other| other.x == point.x) {
                continue;
            }
            if (self.is_excluded)(&point.x) {
                excluded.push(point);
            } else {
                allowed.push(point);
            }
        }
        allowed.into_iter().chain(excluded).take(ELITES).collect()
    }

    /// The [`elites`](Self::elites) of the earlier `elites` and the new `points`.
    fn admit(&self, mut elites: Vec<ScoredPoint>, points: Vec<Vec<f64>>, exact: &ExactScores) -> Vec<ScoredPoint> {
        let scores = exact(&points);
        elites.extend(points.into_iter().zip(scores).map(|(x, score)| ScoredPoint { x, score }));
        self.elites(&elites)
    }

    /// Scores the candidates exactly in the order of their rough scores, until the next one's is below every elite's.
    /// Where the rough scores are upper bounds, the elites are those that scoring all candidates would give.
    async fn elites_among(
        &self,
        executor: &dyn Executor,
        candidates: &[Vec<f64>],
        rough_scores: &[f64],
        exact: &ExactScores<'_>,
    ) -> Result<Vec<ScoredPoint>> {
        let keys: Vec<f64> = rough_scores.iter().copied().map(descending).collect();
        let order = ranking(&keys);
        let mut allowed = order.iter().filter(|&&index| !(self.is_excluded)(&candidates[index])).peekable();

        let mut elites: Vec<ScoredPoint> = Vec::new();
        while let Some(&&next) = allowed.peek() {
            if elites.get(ELITES - 1).is_some_and(|last| descending(last.score) <= keys[next]) {
                return Ok(elites);
            }
            executor.checkpoint().await?;
            let points = allowed.by_ref().take(RESCORED).map(|&index| candidates[index].clone());
            elites = self.admit(elites, points.collect(), exact);
        }
        // The very best is added in case all are excluded.
        Ok(self.admit(elites, vec![candidates[order[0]].clone()], exact))
    }

    /// Searches around the best of the `candidates`, and returns the [`elites`](Self::elites).
    pub async fn refine(
        &self,
        executor: &dyn Executor,
        candidates: &[Vec<f64>],
        rough_scores: &[f64],
        exact: &ExactScores<'_>,
        stream: &mut Stream,
    ) -> Result<Vec<ScoredPoint>> {
        let mut elites = self.elites_among(executor, candidates, rough_scores, exact).await?;
        for &sd in self.perturbation_sds {
            let mut points = Vec::new();
            for elite in &elites {
                points.extend((0..PERTURBATIONS_PER_ELITE).map(|_| (self.perturb)(&elite.x, sd, stream)));
            }
            elites = self.admit(elites, points, exact);
        }
        Ok(elites)
    }
}
