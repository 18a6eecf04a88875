//! Continuized accelerated gradient descent (Even et al., 2021): AGD on a clock that ticks at random.

use super::gd::{Descent, GD, declare_accelerated};
use super::{Oracle, Rule, State, StepInput};
use crate::optim::method::Method;
use crate::random::Distribution;
use crate::scalar::Scalar;
use crate::spec::Settings;
use std::slice::from_mut;

pub const CAGD: Method = Method {
    id: "cagd",
    title: "Continuized AGD",
    colour: 7,
    declare: declare_accelerated,
    equations: |values| {
        let (a, z) = match values["alpha_hat"] == 0 {
            true => ("1 - (tau/(tau + delta))^2", "z - tau*ETA/2*g"),
            false => (
                "(1 - exp(-2*sqrt(alpha_hat*ETA)*delta))/2",
                "z + tanh(sqrt(alpha_hat*ETA)*delta)*(p - z) - sqrt(ETA/alpha_hat)*g",
            ),
        };
        let clock = "tau = if(t == 0, -log(rand()), tau)\ndelta = -log(rand())";
        let step = format!("init z = x\n{clock}\na = {a}\np = x + a*(z - x)\nSTEP(x, p)\nz = {z}\ntau = tau + delta");
        Descent::equations(values, &step)
    },
    ..GD
};

pub struct Cagd<S> {
    alpha_hat: S,
    descent: Descent<S>,
    z: Vec<S>,
    /// The clock: a sum of exponential waits.
    tau: S,
}

impl<S: Scalar> Cagd<S> {
    pub fn new(settings: &Settings<S>, start: &[S]) -> Self {
        Self {
            alpha_hat: settings.number("alpha_hat"),
            descent: Descent::new(settings),
            z: start.to_vec(),
            tau: S::of(0.0),
        }
    }
}

impl<S: Scalar> Rule<S> for Cagd<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let alpha_hat = self.alpha_hat;
        let eta = self.descent.eta(lr);
        let [first_wait, delta] = [(); 2].map(|()| -oracle.draw(Distribution::Uniform).ln());
        let tau = t.select(self.tau, first_wait);
        self.tau = tau + delta;

        let strong_a = ((alpha_hat * eta).sqrt() * delta).times(-2.0).exp_m1().times(-0.5);
        let a = alpha_hat.select(strong_a, (tau / self.tau).squared().complement());
        let p: Vec<S> = x.iter().zip(&self.z).map(|(&x, &z)| x + a * (z - x)).collect();
        let g = self.descent.from(&p, x, lr, oracle);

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
