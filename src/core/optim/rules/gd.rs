//! The gradient step that RHGD and its baselines share, with the adaptive rule of Fu and Wibisono (2025).

use super::{Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, dot, plus_scaled};
use crate::spec::{Object, Param, Range, Reader, Settings};
use std::slice::from_mut;

const ADAPTIVE: Param = Param::new(
    "adaptive",
    "Adaptive step",
    "Grow the rate by 1.1 after a good step; refuse a bad one and shrink it by 0.6.",
);

pub const GD: Method = Method {
    id: "gd",
    title: "Gradient descent",
    family: Family::Accelerated,
    colour: 0,
    rate_unit: RateUnit::Gradient(1.0),
    declare: |reader| reader.flag(ADAPTIVE, false).map(drop),
    equations: |values| Descent::equations(values, "STEP(x, x)"),
};

pub(super) fn declare_accelerated(reader: &mut Reader) -> Result<()> {
    let help = "Your estimate of the smallest curvature. 0 selects the rule for weakly convex functions.";
    reader.number(
        Param::new("alpha_hat", "Convexity α̂", help).number(0.0, Range::NOT_NEGATIVE.log_slider(1e-3, 100.0)),
    )?;
    reader.flag(ADAPTIVE, false).map(drop)
}

/// A gradient step of size η = lr·`scale`. Unless it is adaptive, `scale` stays 1.
pub struct Descent<S> {
    adaptive: bool,
    scale: S,
}

impl<S: Scalar> Descent<S> {
    pub fn new(settings: &Settings<S>) -> Self {
        Self { adaptive: settings.is("adaptive", true), scale: S::of(1.0) }
    }

    pub(super) fn eta(&self, lr: S) -> S {
        if self.adaptive { lr * self.scale } else { lr }
    }

    /// Sets `x` to p − η∇f(p), unless the adaptive rule refuses that. Returns ∇f(p).
    pub(super) fn from(&mut self, p: &[S], x: &mut [S], lr: S, oracle: &mut dyn Oracle<S>) -> Vec<S> {
        let eta = self.eta(lr);
        let g = oracle.gradient(p);
        let trial = plus_scaled(p, -eta, &g);
        let mut accepted = S::of(1.0);
        if self.adaptive {
            accepted = oracle.loss(&trial).at_most(oracle.loss(p) - (eta * dot(&g, &g)).times(0.5));
            // At an exact minimum every step is accepted, and the cap keeps η from overflowing.
            self.scale = (self.scale * accepted.select(S::of(1.1), S::of(0.6))).min(S::of(1e12));
        }
        for (x, trial) in x.iter_mut().zip(trial) {
            *x = accepted.select(trial, *x);
        }
        g
    }
}

impl Descent<f64> {
    /// Expands `STEP(x, p)`, the step from p, and `ETA`, the step size, in a rule's equations.
    pub(super) fn equations(values: &Object, template: &str) -> String {
        let p = template.split("STEP(x, ").nth(1).and_then(|rest| rest.split(')').next()).unwrap_or("x");
        let gradient = if p == "x" { String::new() } else { format!("g = grad({p})\n") };
        let (start, step, eta) = match values["adaptive"] == true {
            false => ("", format!("x = {p} - lr*g"), "lr"),
            true => (
                "init k = 1\n",
                format!(
                    "trial = {p} - lr*k*g\ngood = loss(trial) <= loss({p}) - lr*k*dot(g, g)/2\n\
                     x = if(good, trial, x)\nk = min(k*if(good, 1.1, 0.6), 1e12)"
                ),
                "(lr*k)",
            ),
        };
        start.to_string() + &template.replace(&format!("STEP(x, {p})"), &(gradient + &step)).replace("ETA", eta)
    }
}

impl<S: Scalar> Rule<S> for Descent<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let eta = self.eta(lr);
        let p = x.to_vec();
        self.from(&p, x, lr, oracle);
        eta
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("k", from_mut(&mut self.scale))]
    }
}
