//! Continuized accelerated gradient descent (Even et al., 2021): AGD on a clock that ticks at random.

use super::gd::{GD, GdConfig, GradientStep, read_alpha_hat};
use super::{BoxedRule, Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Method, rule_constructor};
use crate::optim::{RuleConfig, RunSetup};
use crate::random::Distribution;
use crate::scalar::Scalar;
use crate::spec::{Liftable, Reader};
use std::slice::from_mut;

pub const CAGD: Method =
    Method { id: "cagd", title: "Continuized AGD", colour: 7, constructor: rule_constructor!(CagdConfig::read), ..GD };

#[derive(Clone)]
struct CagdConfig {
    alpha_hat: Liftable,
    descent: GdConfig,
}

impl CagdConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let alpha_hat = read_alpha_hat(reader)?;
        let descent = GdConfig::read(reader)?;
        Ok(Self { alpha_hat, descent })
    }
}

impl RuleConfig for CagdConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Cagd {
            alpha_hat: setup.value(&self.alpha_hat),
            descent: self.descent.gradient_step(),
            z: setup.start.to_vec(),
            tau: S::of(0.0),
        })
    }

    fn equations(&self) -> String {
        let (a, z) = if self.alpha_hat.value == 0.0 {
            ("1 - (tau/(tau + delta))^2", "z - tau*ETA/2*g")
        } else {
            (
                "(1 - exp(-2*sqrt(alpha_hat*ETA)*delta))/2",
                "z + tanh(sqrt(alpha_hat*ETA)*delta)*(p - z) - sqrt(ETA/alpha_hat)*g",
            )
        };
        let clock = "tau = if(t == 0, -log(rand()), tau)\ndelta = -log(rand())";
        let template = format!("init z = x\n{clock}\na = {a}\np = x + a*(z - x)\nSTEP\nz = {z}\ntau = tau + delta");
        self.descent.expand(&template, "p")
    }
}

struct Cagd<S> {
    alpha_hat: S,
    descent: GradientStep<S>,
    z: Vec<S>,
    /// The clock: a sum of exponential waits.
    tau: S,
}

impl<S: Scalar> Rule<S> for Cagd<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let alpha_hat = self.alpha_hat;
        let eta = self.descent.eta(lr);
        let first_wait = -oracle.draw(Distribution::Uniform).ln();
        let delta = -oracle.draw(Distribution::Uniform).ln();
        let tau = t.select(self.tau, first_wait);
        self.tau = tau + delta;

        let strong_a = ((alpha_hat * eta).sqrt() * delta).times(-2.0).exp_m1().times(-0.5);
        let a = alpha_hat.select(strong_a, (tau / self.tau).squared().complement());
        let p: Vec<S> = x.iter().zip(&self.z).map(|(&x, &z)| x + a * (z - x)).collect();
        let g = self.descent.step_from(&p, x, lr, oracle);

        let new_eta = self.descent.eta(lr);
        let b = ((alpha_hat * new_eta).sqrt() * delta).tanh();
        let c = alpha_hat.select((new_eta * alpha_hat.recip_or_zero()).sqrt(), (tau * new_eta).times(0.5));
        for ((z, p), g) in self.z.iter_mut().zip(p).zip(g) {
            *z = *z + b * (p - *z) - c * g;
        }
        eta
    }

    fn state(&mut self) -> State<'_, S> {
        let mut state = self.descent.state();
        state.extend([("z", &mut self.z[..]), ("tau", from_mut(&mut self.tau))]);
        state
    }
}
