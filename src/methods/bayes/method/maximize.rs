//! Finds where a score is highest: many candidates, perhaps scored roughly, and then a few refined in `f64`.

use super::Space;
use talweg_core::random::Stream;
use talweg_core::scalar::{distance, ranking, sorted_by};

const LEADERS: usize = 4;
/// Single precision may misjudge the order, so this many of the best are scored again.
const RESCORED: usize = 16;
const PERTURBATIONS: usize = 24;
/// Points closer than this are the same experiment.
pub const SAME_POINT: f64 = 1e-6;

pub fn is_among(x: &[f64], points: &[Vec<f64>]) -> bool {
    points.iter().any(|point| distance(point, x) < SAME_POINT)
}

pub struct Maximizer<'a> {
    pub space: &'a Space,
    /// The deviation of each round of perturbations.
    pub rounds: &'a [f64],
    /// Points not to propose, unless there is no other.
    pub barred: &'a [Vec<f64>],
}

pub type Scored = (Vec<f64>, f64);

impl Maximizer<'_> {
    /// `count` uniform points, and those `known`.
    pub fn pool(&self, count: usize, known: &[Vec<f64>], stream: &mut Stream) -> Vec<Vec<f64>> {
        let uniform = (0..count).map(|_| stream.point(self.space.dimension()));
        uniform.chain(known.iter().cloned()).map(|x| self.space.snap(&x)).collect()
    }

    /// The best few that differ, best first, and any that are barred last.
    pub fn leaders(&self, scored: &[Scored]) -> Vec<Scored> {
        let (mut free, mut barred): (Vec<Scored>, Vec<Scored>) = (vec![], vec![]);
        for (x, score) in sorted_by(scored, |(_, score)| -score.max(f64::MIN)) {
            if free.len() < LEADERS && free.iter().chain(&barred).all(|(other, _)| *other != x) {
                if is_among(&x, self.barred) { &mut barred } else { &mut free }.push((x, score));
            }
        }
        free.into_iter().chain(barred).take(LEADERS).collect()
    }

    /// Goes on from a `pool` with `rough` scores, and returns the leaders.
    pub fn refine(
        &self,
        pool: &[Vec<f64>],
        rough: &[f64],
        exact: &dyn Fn(&[f64]) -> f64,
        stream: &mut Stream,
    ) -> Vec<Scored> {
        let scored = |x: Vec<f64>| (x.clone(), exact(&x));
        let order = ranking(&rough.iter().map(|score| -score.max(f64::MIN)).collect::<Vec<_>>());
        let free = order.iter().filter(|&&index| !is_among(&pool[index], self.barred)).take(RESCORED);
        let mut best: Vec<Scored> = free.chain(&order[..1]).map(|&index| scored(pool[index].clone())).collect();
        for deviation in self.rounds {
            best = self.leaders(&best);
            for leader in 0..best.len() {
                for _ in 0..PERTURBATIONS {
                    let moved: Vec<f64> = best[leader].0.iter().map(|x| x + deviation * stream.normal()).collect();
                    best.push(scored(self.space.snap(&moved)));
                }
            }
        }
        self.leaders(&best)
    }
}
