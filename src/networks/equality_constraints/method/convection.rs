//! The convection equation u_t + βu_x = 0 on [0, 2π] × [0, 1], with u(x, 0) = sin x and periodic ends.

use super::{Constrained, Factors};
use std::f64::consts::TAU;
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::inner;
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
        let mut factor = vec![];
        let mut equation_gradient = vec![];
        // Of factor·mean(residual²), in each residual.
        let derivatives =
            |residuals: &[f64], factor: f64| Vec::from_iter(residuals.iter().map(|r| 2.0 * factor * r / count as f64));
        let edge_gradient = self.network.backpropagate(theta, &edges, |u| {
            let initial = plus_scaled(&u[..count], -1.0, &initial_condition);
            let boundary = plus_scaled(&u[count..2 * count], -1.0, &u[2 * count..]);
            // βu_x + u_t is the slope along (β, 1).
            let directions = [self.beta, 1.0].repeat(count);
            equation_gradient =
                self.network.backpropagate_slopes(theta, points.as_flattened(), &directions, |equation| {
                    c = [&initial, &boundary, equation]
                        .map(|residuals| inner(residuals, residuals) / count as f64)
                        .to_vec();
                    factor = factors(&c);
                    derivatives(equation, factor[2])
                });
            [derivatives(&initial, factor[0]), derivatives(&boundary, factor[1]), derivatives(&boundary, -factor[1])]
                .concat()
        });
        (c, plus_scaled(&edge_gradient, 1.0, &equation_gradient))
    }
}
