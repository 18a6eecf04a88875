//! Probes a formula's curvature, which sets the time step and tells whether its flow is known exactly.

use crate::rhgd::method::Flow;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::{FullOracle, Oracle, Problem};
use talweg_core::random::Stream;
use talweg_core::scalar::{distance, max_abs, norm, plus_scaled};

const PROBES: usize = 48;

fn probe_points(start: &[f64]) -> Vec<Vec<f64>> {
    let mut stream = Stream::new(0, "probes", &[]);
    let scale = max_abs(start).max(1.0);
    let mut point = || start.iter().map(|x| x + scale * (4.0 * stream.uniform() - 2.0)).collect();
    (0..PROBES).map(|_| point()).collect()
}

/// Only points that are no higher than the start count, because the ball can reach no others.
fn largest_curvature(problem: &Problem, probes: &[Vec<f64>]) -> f64 {
    let mut oracle = problem.oracle();
    let start_loss = problem.loss(&problem.start);
    let reachable = probes.iter().filter(|x| problem.loss(x) <= start_loss).chain([&problem.start]);
    let hessians = reachable.filter_map(|x| Spectrum::of(&oracle.hessian(x)));
    let largest = hessians.map(|hessian| max_abs(&hessian.values)).fold(0.0, f64::max);
    if (1e-30..1e30).contains(&largest) { largest } else { 1.0 }
}

/// `None` unless the formula is a strictly convex quadratic, as far as the probes show.
fn exact_flow(problem: &Problem, probes: &[Vec<f64>], largest_curvature: f64) -> Option<Flow> {
    let mut oracle = problem.oracle();
    let start = &problem.start;
    let is_convex = |hessian: &Spectrum| hessian.values[hessian.lowest()] > 1e-9 * largest_curvature;
    let hessian = Spectrum::of(&oracle.hessian(start)).filter(is_convex)?;

    let newton_step = hessian.apply(&f64::recip, &oracle.gradient(start));
    let centre = plus_scaled(start, -1.0, &newton_step);
    let has_linear_gradient = |x: &Vec<f64>| {
        let expected = hessian.apply(&|lambda| lambda, &plus_scaled(x, -1.0, &centre));
        distance(&oracle.gradient(x), &expected) <= 1e-10 * norm(&expected)
    };
    let is_quadratic = probes.iter().all(has_linear_gradient);
    is_quadratic.then_some(Flow::Exact { hessian, centre })
}

/// The largest curvature L, and the exact flow if there is one.
pub fn probe(problem: &Problem) -> (f64, Option<Flow>) {
    let probes = probe_points(&problem.start);
    let largest = largest_curvature(problem, &probes);
    (largest, exact_flow(problem, &probes, largest))
}
