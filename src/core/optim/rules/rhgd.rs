//! Randomized Hamiltonian gradient descent (Fu and Wibisono, 2025; arXiv 2505.12553).
//!
//! A frictionless ball with velocity y is stopped dead at random times. The time step is h = √lr, and each
//! step takes two gradients.

use super::gd::{GD, GdConfig, GradientStep, read_alpha_hat};
use super::{BoxedRule, Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, StabilityLimit};
use crate::random::Distribution;
use crate::scalar::{Scalar, plus_scaled};
use crate::spec::{Liftable, Reader};

pub const RHGD: Method = Method {
    id: "rhgd",
    title: "RHGD",
    colour: 8,
    rate_unit: RateUnit::Gradient(0.5),
    constructor: rule_constructor!(RhgdConfig::read),
    ..GD
};

#[derive(Clone)]
struct RhgdConfig {
    alpha_hat: Liftable,
    descent: GdConfig,
}

impl RhgdConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let alpha_hat = read_alpha_hat(reader)?;
        let descent = GdConfig::read(reader)?;
        Ok(Self { alpha_hat, descent })
    }
}

impl RuleConfig for RhgdConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Rhgd {
            alpha_hat: setup.value(&self.alpha_hat),
            descent: self.descent.gradient_step(),
            y: setup.zeros(),
        })
    }

    fn equations(&self) -> String {
        let p = if self.alpha_hat.value == 0.0 { "17/(2*(t + 9))" } else { "sqrt(alpha_hat*ETA)" };
        let template =
            format!("x_half = x + sqrt(ETA)*y\nSTEP\ny = y - sqrt(ETA)*grad(x)\np = {p}\ny = if(rand() < p, 0, y)");
        self.descent.expand(&template, "x_half")
    }

    fn stability_limit(&self) -> Option<StabilityLimit> {
        self.descent.limit(1.0, "1/λ")
    }
}

struct Rhgd<S> {
    alpha_hat: S,
    descent: GradientStep<S>,
    y: Vec<S>,
}

impl<S: Scalar> Rule<S> for Rhgd<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let eta = self.descent.eta(lr);
        let x_half = plus_scaled(x, eta.sqrt(), &self.y);
        self.descent.step_from(&x_half, x, lr, oracle);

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
