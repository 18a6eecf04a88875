//! Randomized Hamiltonian gradient descent (Fu and Wibisono, 2025; arXiv 2505.12553).
//!
//! A frictionless ball with velocity y is stopped dead at random times. The time step is h = √lr, and each
//! step takes two gradients.

use super::gd::{Descent, GD, declare_accelerated};
use super::{Oracle, Rule, State, StepInput};
use crate::optim::method::{Method, RateUnit};
use crate::random::Distribution;
use crate::scalar::{Scalar, plus_scaled, zeros};
use crate::spec::Settings;

pub const RHGD: Method = Method {
    id: "rhgd",
    title: "RHGD",
    colour: 8,
    rate_unit: RateUnit::Gradient(0.5),
    declare: declare_accelerated,
    equations: |values| {
        let p = if values["alpha_hat"] == 0 { "17/(2*(t + 9))" } else { "sqrt(alpha_hat*ETA)" };
        let step = format!(
            "x_half = x + sqrt(ETA)*y\nSTEP(x, x_half)\ny = y - sqrt(ETA)*grad(x)\np = {p}\ny = if(rand() < p, 0, y)"
        );
        Descent::equations(values, &step)
    },
    ..GD
};

pub struct Rhgd<S> {
    alpha_hat: S,
    descent: Descent<S>,
    y: Vec<S>,
}

impl<S: Scalar> Rhgd<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        Self { alpha_hat: settings.number("alpha_hat"), descent: Descent::new(settings), y: zeros(n) }
    }
}

impl<S: Scalar> Rule<S> for Rhgd<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let eta = self.descent.eta(lr);
        let x_half = plus_scaled(x, eta.sqrt(), &self.y);
        self.descent.from(&x_half, x, lr, oracle);

        let h = self.descent.eta(lr).sqrt();
        let g = oracle.gradient(x);
        let p = self.alpha_hat.select(h * self.alpha_hat.sqrt(), S::of(8.5) / t.plus(9.0));
        let refresh = oracle.draw(Distribution::Uniform).less(p);
        for (y, g) in self.y.iter_mut().zip(g) {
            *y = refresh.select(S::of(0.0), *y - h * g);
        }
        eta
    }

    fn state(&mut self) -> State<'_, S> {
        let mut state = self.descent.state();
        state.push(("y", &mut self.y));
        state
    }
}
