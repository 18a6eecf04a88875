//! Accelerated gradient descent (Nesterov, 1983).

use super::gd::{GD, GdConfig, GradientStep, read_alpha_hat};
use super::{BoxedRule, Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Method, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, StabilityLimit};
use crate::scalar::Scalar;
use crate::spec::{Liftable, Reader};
use std::slice::from_mut;

pub const AGD: Method =
    Method { id: "agd", title: "Nesterov AGD", colour: 5, constructor: rule_constructor!(AgdConfig::read), ..GD };

#[derive(Clone)]
struct AgdConfig {
    alpha_hat: Liftable,
    descent: GdConfig,
}

impl AgdConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let alpha_hat = read_alpha_hat(reader)?;
        let descent = GdConfig::read(reader)?;
        Ok(Self { alpha_hat, descent })
    }
}

impl RuleConfig for AgdConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Agd {
            alpha_hat: setup.value(&self.alpha_hat),
            descent: self.descent.gradient_step(),
            y: setup.start.to_vec(),
            tau: S::of(1.0),
        })
    }

    fn equations(&self) -> String {
        let (init, beta) = if self.alpha_hat.value == 0.0 {
            ("init tau = 1\n", "tau_new = (1 + sqrt(1 + 4*tau^2))/2\nbeta = (tau - 1)/tau_new\ntau = tau_new")
        } else {
            ("", "s = sqrt(alpha_hat*ETA)\nbeta = (1 - s)/(1 + s)")
        };
        let template = format!("init y = x\n{init}x_old = x\nSTEP\n{beta}\ny = x + beta*(x - x_old)");
        self.descent.expand(&template, "y")
    }

    fn stability_limit(&self) -> Option<StabilityLimit> {
        if self.alpha_hat.value == 0.0 { self.descent.limit(4.0 / 3.0, "4/(3λ)") } else { None }
    }
}

struct Agd<S> {
    alpha_hat: S,
    descent: GradientStep<S>,
    /// The look-ahead point.
    y: Vec<S>,
    tau: S,
}

impl<S: Scalar> Rule<S> for Agd<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let eta = self.descent.eta(lr);
        let x_old = x.to_vec();
        self.descent.step_from(&self.y, x, lr, oracle);

        let s = (self.alpha_hat * self.descent.eta(lr)).sqrt();
        let tau_new = self.tau.squared().times(4.0).plus(1.0).sqrt().plus(1.0).times(0.5);
        let beta = self.alpha_hat.select(s.complement() / s.plus(1.0), self.tau.plus(-1.0) / tau_new);
        self.tau = tau_new;
        for ((y, &x), x_old) in self.y.iter_mut().zip(&*x).zip(x_old) {
            *y = x + beta * (x - x_old);
        }
        eta
    }

    fn state(&mut self) -> State<'_, S> {
        let mut state = self.descent.state();
        state.extend([("y", &mut self.y[..]), ("tau", from_mut(&mut self.tau))]);
        state
    }
}
