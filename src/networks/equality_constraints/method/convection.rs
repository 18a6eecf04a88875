//! The convection equation u_t + βu_x = 0 on [0, 2π] × [0, 1], with u(x, 0) = sin x and periodic ends.

use super::{Constrained, Factors};
use burn::tensor::Tensor;
use std::f64::consts::TAU;
use talweg_perceptron::Network;

pub struct Convection<'a> {
    /// Of tanh, from (x, t) to u.
    pub network: &'a Network,
    pub beta: f64,
    /// The collocation points (x, t) of a step.
    pub points: &'a dyn Fn(usize) -> Vec<[f64; 2]>,
}

impl Convection<'_> {
    pub fn exact(beta: f64, [x, t]: [f64; 2]) -> f64 {
        libm::sin(x - beta * t)
    }
}

impl Constrained for Convection<'_> {
    /// The constraints are the mean squared residuals of the initial condition, the boundary and the equation.
    fn evaluate(&self, step: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>) {
        let points = (self.points)(step);
        let count = points.len();
        let at_start = points.iter().flat_map(|&[x, _]| [x, 0.0]);
        let at_left = points.iter().flat_map(|&[_, t]| [0.0, t]);
        let at_right = points.iter().flat_map(|&[_, t]| [TAU, t]);
        let edges: Vec<f64> = at_start.chain(at_left).chain(at_right).collect();
        let initial_condition: Vec<f64> = points.iter().map(|&[x, _]| libm::sin(x)).collect();

        let mut c = vec![];
        let (_, gradient) = self.network.differentiate(theta, |pass| {
            let on_edges = pass.outputs(pass.inputs(&edges));
            let [initial, left, right] = [0, 1, 2].map(|edge| on_edges.clone().narrow(0, edge * count, count));
            // βu_x + u_t is the derivative along (β, 1).
            let equation = pass.tangent(pass.inputs(points.as_flattened()), pass.inputs(&[self.beta, 1.0]));
            let residuals =
                Tensor::cat(vec![initial - pass.matrix(&initial_condition, count), left - right, equation], 1);
            let constraints = residuals.square().mean_dim(0);
            c = pass.values(constraints.clone());
            (constraints * pass.matrix(&factors(&c), 1)).sum()
        });
        (c, gradient)
    }
}
