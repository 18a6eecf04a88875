//! Accelerated gradient descent (Nesterov, 1983).

use super::gd::{Descent, GD, declare_accelerated};
use super::{Oracle, Rule, State, StepInput};
use crate::optim::method::Method;
use crate::scalar::Scalar;
use crate::spec::Settings;
use std::slice::from_mut;

pub const AGD: Method = Method {
    id: "agd",
    title: "Nesterov AGD",
    colour: 5,
    declare: declare_accelerated,
    equations: |values| {
        let (start, beta) = match values["alpha_hat"] == 0 {
            true => ("init tau = 1\n", "tau_new = (1 + sqrt(1 + 4*tau^2))/2\nbeta = (tau - 1)/tau_new\ntau = tau_new"),
            false => ("", "s = sqrt(alpha_hat*ETA)\nbeta = (1 - s)/(1 + s)"),
        };
        Descent::equations(
            values,
            &format!("init y = x\n{start}x_old = x\nSTEP(x, y)\n{beta}\ny = x + beta*(x - x_old)"),
        )
    },
    ..GD
};

pub struct Agd<S> {
    alpha_hat: S,
    descent: Descent<S>,
    /// The look-ahead point.
    y: Vec<S>,
    tau: S,
}

impl<S: Scalar> Agd<S> {
    pub fn new(settings: &Settings<S>, start: &[S]) -> Self {
        Self {
            alpha_hat: settings.number("alpha_hat"),
            descent: Descent::new(settings),
            y: start.to_vec(),
            tau: S::of(1.0),
        }
    }
}

impl<S: Scalar> Rule<S> for Agd<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let eta = self.descent.eta(lr);
        let x_old = x.to_vec();
        self.descent.from(&self.y, x, lr, oracle);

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
