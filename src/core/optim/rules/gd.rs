//! The gradient step that RHGD and its baselines share, with the adaptive rule of Fu and Wibisono (2025).

use super::{BoxedRule, Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, StabilityLimit, read_number};
use crate::scalar::{Scalar, dot, plus_scaled};
use crate::spec::{Liftable, Param, Range, Reader};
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
    constructor: rule_constructor!(GdConfig::read),
};

/// The parameter of the accelerated methods, which comes before those of their gradient step.
pub(super) fn read_alpha_hat(reader: &mut Reader) -> Result<Liftable> {
    let help = "Your estimate of the smallest curvature. 0 selects the rule for weakly convex functions.";
    let param = Param::new("alpha_hat", "Convexity α̂", help);
    read_number(reader, param.number(0.0, Range::NOT_NEGATIVE.log_slider(1e-3, 100.0)))
}

#[derive(Clone, Copy)]
pub(super) struct GdConfig {
    adaptive: bool,
}

impl GdConfig {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self { adaptive: reader.flag(ADAPTIVE, false)? })
    }

    pub fn gradient_step<S: Scalar>(self) -> GradientStep<S> {
        GradientStep { adaptive: self.adaptive, scale: S::of(1.0) }
    }

    /// An adaptive step has no limit, because it shrinks until it is stable.
    pub fn limit(self, bound: f64, formula: &'static str) -> Option<StabilityLimit> {
        (!self.adaptive).then_some(StabilityLimit { bound, formula, weight_decay: 0.0 })
    }

    /// In a rule's equations, expands `STEP`, the gradient step from the point named `p`, and `ETA`, its size.
    pub fn expand(self, template: &str, p: &str) -> String {
        let gradient = if p == "x" { String::new() } else { format!("g = grad({p})\n") };
        if !self.adaptive {
            return template.replace("STEP", &format!("{gradient}x = {p} - lr*g")).replace("ETA", "lr");
        }
        let step = format!(
            "{gradient}trial = {p} - lr*k*g\ngood = loss(trial) <= loss({p}) - lr*k*dot(g, g)/2\n\
             x = if(good, trial, x)\nk = min(k*if(good, 1.1, 0.6), 1e12)"
        );
        format!("init k = 1\n{}", template.replace("STEP", &step).replace("ETA", "(lr*k)"))
    }
}

impl RuleConfig for GdConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, _: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(self.gradient_step())
    }

    fn equations(&self) -> String {
        self.expand("STEP", "x")
    }

    fn stability_limit(&self) -> Option<StabilityLimit> {
        self.limit(2.0, "2/λ")
    }
}

/// A gradient step of size η = lr·`scale`. Unless it is adaptive, `scale` stays 1.
pub(super) struct GradientStep<S> {
    adaptive: bool,
    scale: S,
}

impl<S: Scalar> GradientStep<S> {
    pub fn eta(&self, lr: S) -> S {
        if self.adaptive { lr * self.scale } else { lr }
    }

    /// Sets `x` to p − η∇f(p), unless the adaptive rule refuses that. Returns ∇f(p).
    pub fn step_from(&mut self, p: &[S], x: &mut [S], lr: S, oracle: &mut dyn Oracle<S>) -> Vec<S> {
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

impl<S: Scalar> Rule<S> for GradientStep<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let eta = self.eta(lr);
        let p = x.to_vec();
        self.step_from(&p, x, lr, oracle);
        eta
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("k", from_mut(&mut self.scale))]
    }
}
