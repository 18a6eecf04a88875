//! L-BFGS inside a box, for the inner problems of other methods: fitting a model, or polishing a candidate.

use crate::scalar::{dot, norm, plus_scaled};
use std::collections::VecDeque;

const HISTORY: usize = 10;
/// The line search shortens a step by this factor, at most so many times.
const BACKTRACKING: f64 = 0.3;
const MAX_TRIALS: i32 = 12;

/// The history of L-BFGS: changes of position s and of gradient y, oldest first.
#[derive(Default)]
pub(super) struct CurvaturePairs {
    capacity: usize,
    pairs: VecDeque<(Vec<f64>, Vec<f64>)>,
}

impl CurvaturePairs {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, pairs: VecDeque::new() }
    }

    pub fn push(&mut self, s: Vec<f64>, y: Vec<f64>) {
        // A pair without positive curvature would make the next direction point uphill.
        if dot(&s, &y) > 1e-10 * norm(&s) * norm(&y) {
            self.pairs.push_back((s, y));
            if self.pairs.len() > self.capacity {
                self.pairs.pop_front();
            }
        }
    }

    /// −Hg by the two-loop recursion.
    pub fn direction(&self, g: &[f64]) -> Vec<f64> {
        let mut q: Vec<f64> = g.iter().map(|g| -g).collect();
        let mut alphas = Vec::new();
        for (s, y) in self.pairs.iter().rev() {
            let alpha = dot(s, &q) / dot(s, y);
            q = plus_scaled(&q, -alpha, y);
            alphas.push(alpha);
        }

        // With no curvature known yet, the first trial moves by at most 1.
        let scale = self.pairs.back().map_or(1.0 / norm(g).max(1.0), |(s, y)| dot(s, y) / dot(y, y));
        for q in &mut q {
            *q *= scale;
        }

        for ((s, y), alpha) in self.pairs.iter().zip(alphas.iter().rev()) {
            q = plus_scaled(&q, alpha - dot(y, &q) / dot(s, y), s);
        }
        q
    }
}

pub struct Descent<'a> {
    pub bounds: &'a [[f64; 2]],
    pub steps: usize,
    /// It stops after a step that gains less than this.
    pub tolerance: f64,
}

pub type LossAndGradient<'a> = dyn FnMut(&[f64]) -> (f64, Vec<f64>) + 'a;
/// It is also given the line search's test of a loss. Where that fails, the gradient is not needed and may be empty.
pub type LossAndLazyGradient<'a> = dyn FnMut(&[f64], &dyn Fn(f64) -> bool) -> (f64, Vec<f64>) + 'a;

impl Descent<'_> {
    fn clamped(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(self.bounds).map(|(x, &[low, high])| x.clamp(low, high)).collect()
    }

    /// `vector` without the coordinates that `g` presses against a bound.
    fn free_part(&self, vector: &[f64], x: &[f64], g: &[f64]) -> Vec<f64> {
        let is_held = |i: usize| (x[i] <= self.bounds[i][0] && g[i] > 0.0) || (x[i] >= self.bounds[i][1] && g[i] < 0.0);
        (0..x.len()).map(|i| if is_held(i) { 0.0 } else { vector[i] }).collect()
    }

    /// The point reached and its loss, which is never above the start's.
    pub fn minimize(&self, start: &[f64], function: &mut LossAndGradient) -> (Vec<f64>, f64) {
        self.minimize_lazily(start, &mut |x, _| function(x))
    }

    /// The same, for a function whose gradient costs much more than its value.
    pub fn minimize_lazily(&self, start: &[f64], function: &mut LossAndLazyGradient) -> (Vec<f64>, f64) {
        let mut x = self.clamped(start);
        let mut curvature = CurvaturePairs::new(HISTORY);
        let (mut loss, mut g) = function(&x, &|_| true);

        for _ in 0..self.steps {
            let free_g = self.free_part(&g, &x, &g);
            let direction = self.free_part(&curvature.direction(&free_g), &x, &g);
            let is_downhill = (f64::MIN..0.0).contains(&dot(&g, &direction));
            if !is_downhill {
                break;
            }

            let armijo_step = |attempt: i32| {
                let next = self.clamped(&plus_scaled(&x, BACKTRACKING.powi(attempt), &direction));
                let expected = dot(&g, &plus_scaled(&next, -1.0, &x)).min(0.0);
                let is_accepted = |next_loss: f64| next_loss < loss + 1e-4 * expected;
                let (next_loss, next_g) = function(&next, &is_accepted);
                is_accepted(next_loss).then_some((next, next_loss, next_g))
            };
            let Some((next, next_loss, next_g)) = (0..MAX_TRIALS).find_map(armijo_step) else { break };

            let s = plus_scaled(&next, -1.0, &x);
            let y = self.free_part(&plus_scaled(&next_g, -1.0, &g), &x, &g);
            curvature.push(s, y);
            let gain = loss - next_loss;
            x = next;
            loss = next_loss;
            g = next_g;
            if gain < self.tolerance {
                break;
            }
        }
        (x, loss)
    }
}
