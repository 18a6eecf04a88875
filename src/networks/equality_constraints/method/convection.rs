//! The convection equation u_t + βu_x = 0 on [0, 2π] × [0, 1], with u(x, 0) = sin x and periodic ends.

use super::{Constrained, Factors};
use burn::tensor::Tensor;
use std::f64::consts::TAU;
use talweg_perceptron::Network;

pub struct Convection<'a> {
    /// Of tanh, from (x, t) to u.
    pub network: &'a Network,
    pub beta: f64,
    /// The places (x, t) of a step.
    pub points: &'a dyn Fn(usize) -> Vec<[f64; 2]>,
}

impl Convection<'_> {
    pub fn exact(beta: f64, [x, t]: [f64; 2]) -> f64 {
        libm::sin(x - beta * t)
    }
}

impl Constrained for Convection<'_> {
    /// The constraints are the mean squared misses of the initial condition, the boundary and the equation.
    fn evaluate(&self, step: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>) {
        let points = (self.points)(step);
        let mut c = vec![];
        let count = points.len();
        let moved = |place: fn([f64; 2]) -> [f64; 2]| points.iter().copied().flat_map(place);
        let edges: Vec<f64> =
            moved(|[x, _]| [x, 0.0]).chain(moved(|[_, t]| [0.0, t])).chain(moved(|[_, t]| [TAU, t])).collect();
        let first: Vec<f64> = points.iter().map(|&[x, _]| libm::sin(x)).collect();
        let (_, gradient) = self.network.differentiate(theta, |pass| {
            let on_edges = pass.outputs(pass.inputs(&edges));
            let [initial, left, right] = [0, 1, 2].map(|edge| on_edges.clone().narrow(0, edge * count, count));
            let residual = pass.tangent(pass.inputs(points.as_flattened()), pass.inputs(&[self.beta, 1.0]));
            let misses = Tensor::cat(vec![initial - pass.matrix(&first, count), left - right, residual], 1);
            let constraints = misses.square().mean_dim(0);
            c = pass.values(constraints.clone());
            (constraints * pass.matrix(&factors(&c), 1)).sum()
        });
        (c, gradient)
    }
}
