//! Maximizes a score by random search: many candidates, perhaps scored in `f32`, and then a few refined in `f64`.

use super::Space;
use talweg_core::random::Stream;
use talweg_core::scalar::{distance, ranking, sorted_by};

/// The points that survive each round.
const ELITES: usize = 4;
/// Single precision may misjudge the order, so this many of the best candidates are scored again.
const RESCORED: usize = 16;
const PERTURBATIONS_PER_ELITE: usize = 24;
/// Points closer than this are the same experiment.
const SAME_POINT: f64 = 1e-6;

pub fn is_among(x: &[f64], points: &[Vec<f64>]) -> bool {
    points.iter().any(|point| distance(point, x) < SAME_POINT)
}

#[derive(Clone)]
pub(crate) struct ScoredPoint {
    pub x: Vec<f64>,
    pub score: f64,
}

/// The key that sorts high scores first, and NaN last.
fn descending(score: f64) -> f64 {
    -score.max(f64::MIN)
}

pub(crate) struct Maximizer<'a> {
    pub space: &'a Space,
    /// The standard deviation of each round's perturbations.
    pub perturbation_sds: &'a [f64],
    /// Points not to propose, unless there is no other.
    pub excluded: &'a [Vec<f64>],
}

impl Maximizer<'_> {
    /// `count` uniform points, and then the `extra` ones.
    pub fn candidates(&self, count: usize, extra: &[Vec<f64>], stream: &mut Stream) -> Vec<Vec<f64>> {
        let uniform = (0..count).map(|_| stream.point(self.space.dimension()));
        uniform.chain(extra.iter().cloned()).map(|x| self.space.snap(&x)).collect()
    }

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
            if is_among(&point.x, self.excluded) {
                excluded.push(point);
            } else {
                allowed.push(point);
            }
        }
        allowed.into_iter().chain(excluded).take(ELITES).collect()
    }

    /// Searches around the `candidates` with the best `rough_scores`, and returns the [`elites`](Self::elites).
    pub fn refine(
        &self,
        candidates: &[Vec<f64>],
        rough_scores: &[f64],
        exact_score: &dyn Fn(&[f64]) -> f64,
        stream: &mut Stream,
    ) -> Vec<ScoredPoint> {
        let scored = |x: Vec<f64>| ScoredPoint { score: exact_score(&x), x };

        let keys: Vec<f64> = rough_scores.iter().copied().map(descending).collect();
        let order = ranking(&keys);
        let allowed = order.iter().filter(|&&index| !is_among(&candidates[index], self.excluded));
        // The very best is added in case all are excluded.
        let rescored = allowed.take(RESCORED).chain(&order[..1]);
        let mut points: Vec<ScoredPoint> = rescored.map(|&index| scored(candidates[index].clone())).collect();

        for sd in self.perturbation_sds {
            let elites = self.elites(&points);
            points = elites.clone();
            for elite in &elites {
                for _ in 0..PERTURBATIONS_PER_ELITE {
                    points.push(scored(self.space.perturb(&elite.x, *sd, stream)));
                }
            }
        }
        self.elites(&points)
    }
}
