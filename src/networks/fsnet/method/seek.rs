//! The feasibility step: the authors' L-BFGS on φ, and the way back through its first iterations.

use super::Program;
use std::ops::Range;
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::{add_scaled, inner};

const MEMORY: usize = 10;
/// A step without curvature is this many times the gradient.
const GRADIENT_STEP: f64 = 0.1;
const GUARD: f64 = 1e-10;
const HALVINGS: i32 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Seeker {
    /// It stops once φ is below this.
    pub tolerance: f64,
    pub most_iterations: usize,
    /// So many of the first iterations are gradient steps, which L-BFGS still learns from.
    pub gradient_steps: usize,
}

/// One iteration's step s, the change u of the gradient, and 1/(s·u).
struct Pair {
    s: Vec<f64>,
    u: Vec<f64>,
    rho: f64,
    /// What the line search chose.
    length: f64,
}

/// The way from a prediction to the feasible set.
pub struct Trail {
    pub points: Vec<Vec<f64>>,
    /// φ at each point.
    pub misses: Vec<f64>,
    gradients: Vec<Vec<f64>>,
    pairs: Vec<Pair>,
    gradient_steps: usize,
}

/// The two-loop recursion, with what it takes to retrace it.
struct Recursion {
    /// H·g.
    product: Vec<f64>,
    alphas: [f64; MEMORY],
    betas: [f64; MEMORY],
    scale: f64,
}

impl Recursion {
    fn of(pairs: &[Pair], gradient: &[f64]) -> Self {
        let mut r = gradient.to_vec();
        let mut alphas = [0.0; MEMORY];
        let mut betas = [0.0; MEMORY];
        for (pair, alpha) in pairs.iter().zip(&mut alphas).rev() {
            *alpha = pair.rho * inner(&pair.s, &r);
            add_scaled(&mut r, -*alpha, &pair.u);
        }
        let scale = pairs.last().map_or(GRADIENT_STEP, |Pair { s, u, .. }| inner(s, u) / (inner(u, u) + GUARD));
        r.iter_mut().for_each(|r| *r *= scale);
        for ((pair, alpha), beta) in pairs.iter().zip(alphas).zip(&mut betas) {
            *beta = pair.rho * inner(&pair.u, &r);
            add_scaled(&mut r, alpha - *beta, &pair.s);
        }
        Self { product: r, alphas, betas, scale }
    }

    /// Turns `bar`, a gradient in the product, into that in g, and returns those in each pair's s and u.
    fn retrace(mut self, pairs: &[Pair], gradient: &[f64], bar: &mut [f64]) -> Vec<[Vec<f64>; 2]> {
        let mut bars = vec![[vec![0.0; bar.len()], vec![0.0; bar.len()]]; pairs.len()];
        // The gradients in each α and in each s·u.
        let mut alpha_bars = [0.0; MEMORY];
        let mut su_bars = [0.0; MEMORY];
        let r = &mut self.product;
        for (j, Pair { s, u, rho, .. }) in pairs.iter().enumerate().rev() {
            add_scaled(r, self.betas[j] - self.alphas[j], s);
            alpha_bars[j] = inner(bar, s);
            su_bars[j] = alpha_bars[j] * self.betas[j] * rho;
            add_scaled(&mut bars[j][0], self.alphas[j] - self.betas[j], bar);
            add_scaled(&mut bars[j][1], -alpha_bars[j] * rho, r);
            add_scaled(bar, -alpha_bars[j] * rho, u);
        }
        let mut q = gradient.to_vec();
        pairs.iter().zip(self.alphas).for_each(|(pair, alpha)| add_scaled(&mut q, -alpha, &pair.u));
        if let Some((Pair { u, .. }, [_, u_bar])) = pairs.last().zip(bars.last_mut()) {
            let share = inner(bar, &q) / (inner(u, u) + GUARD);
            su_bars[pairs.len() - 1] += share;
            add_scaled(u_bar, -2.0 * self.scale * share, u);
        }
        bar.iter_mut().for_each(|bar| *bar *= self.scale);
        for (j, Pair { s, u, rho, .. }) in pairs.iter().enumerate() {
            add_scaled(&mut q, self.alphas[j], u);
            let alpha_bar = alpha_bars[j] - inner(bar, u);
            let su_bar = su_bars[j] - alpha_bar * self.alphas[j] * rho;
            add_scaled(&mut bars[j][0], alpha_bar * rho, &q);
            add_scaled(&mut bars[j][0], su_bar, u);
            add_scaled(&mut bars[j][1], -self.alphas[j], bar);
            add_scaled(&mut bars[j][1], su_bar, s);
            add_scaled(bar, alpha_bar * rho, s);
        }
        bars
    }
}

impl Seeker {
    pub fn seek(&self, program: &Program, x: &[f64], start: &[f64]) -> Trail {
        let (phi, gradient) = program.infeasibility(x, start);
        let gradient_steps = self.gradient_steps;
        let points = vec![start.to_vec()];
        let misses = vec![phi];
        let gradients = vec![gradient];
        let mut trail = Trail { points, misses, gradients, pairs: vec![], gradient_steps };
        for k in 0..self.most_iterations {
            let y = &trail.points[k];
            let phi = trail.misses[k];
            let gradient = &trail.gradients[k];
            if phi < self.tolerance || inner(gradient, gradient) < 1e-12 || !phi.is_finite() {
                break;
            }
            let ascent = Recursion::of(&trail.pairs[trail.remembered(k)], gradient).product;
            let slope = inner(gradient, &ascent);
            let mut length = 1.0;
            let (next, (next_phi, next_gradient)) = loop {
                let next = plus_scaled(y, -length, &ascent);
                let found = program.infeasibility(x, &next);
                if found.0 <= phi - 1e-4 * length * slope || length <= 0.5_f64.powi(HALVINGS) {
                    break (next, found);
                }
                length /= 2.0;
            };
            let s = plus_scaled(&next, -1.0, y);
            let u = plus_scaled(&next_gradient, -1.0, gradient);
            trail.pairs.push(Pair { rho: 1.0 / (inner(&s, &u) + GUARD), s, u, length });
            trail.points.push(next);
            trail.misses.push(next_phi);
            trail.gradients.push(next_gradient);
        }
        trail
    }
}

impl Trail {
    pub fn end(&self) -> &[f64] {
        &self.points[self.pairs.len()]
    }

    /// The pairs that iteration `k` uses.
    fn remembered(&self, k: usize) -> Range<usize> {
        if k < self.gradient_steps { 0..0 } else { k.saturating_sub(MEMORY)..k }
    }

    /// (∂s_K/∂y)ᵀv for the point after K = `depth` iterations. Step lengths count as constants.
    pub fn pull_back(&self, program: &Program, x: &[f64], depth: usize, v: Vec<f64>) -> Vec<f64> {
        let depth = depth.min(self.pairs.len());
        // The gradients in each point and in each ∇φ.
        let mut by_point = vec![vec![0.0; v.len()]; depth];
        let mut by_slope = vec![vec![0.0; v.len()]; depth];
        by_point.push(v);
        for k in (0..depth).rev() {
            let later = std::mem::take(&mut by_point[k + 1]);
            let remembered = self.remembered(k);
            let mut bar: Vec<f64> = later.iter().map(|bar| -self.pairs[k].length * bar).collect();
            let pairs = &self.pairs[remembered.clone()];
            let gradient = &self.gradients[k];
            for (j, [s_bar, u_bar]) in remembered.zip(Recursion::of(pairs, gradient).retrace(pairs, gradient, &mut bar))
            {
                for (end, sign) in [(j + 1, 1.0), (j, -1.0)] {
                    add_scaled(&mut by_point[end], sign, &s_bar);
                    add_scaled(&mut by_slope[end], sign, &u_bar);
                }
            }
            add_scaled(&mut bar, 1.0, &by_slope[k]);
            add_scaled(&mut by_point[k], 1.0, &later);
            add_scaled(&mut by_point[k], 1.0, &program.curvature_along(x, &self.points[k], &bar));
        }
        by_point.swap_remove(0)
    }

    /// f(z) + ρ|z − y|², and its gradient in the prediction y. Iterations beyond `depth` count as the identity.
    pub fn loss(&self, program: &Program, x: &[f64], rho: f64, depth: usize) -> (f64, Vec<f64>) {
        let (value, slope) = program.objective(self.end());
        let way = plus_scaled(self.end(), -1.0, &self.points[0]);
        let through = self.pull_back(program, x, depth, plus_scaled(&slope, 2.0 * rho, &way));
        (value + rho * inner(&way, &way), plus_scaled(&through, -2.0 * rho, &way))
    }
}
