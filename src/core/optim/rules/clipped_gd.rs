//! Gradient descent with the gradient's Euclidean norm clipped at ρ.

use super::{BoxedRule, Oracle, Rule, State, StepInput};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, read_number};
use crate::scalar::{Scalar, norm, plus_scaled};
use crate::spec::{Liftable, Number, Param, Range, Reader};

pub const RHO: Number = Param::new("rho", "Threshold ρ", "Above this gradient norm, steps have a fixed length.")
    .number(1.0, Range::POSITIVE.log_slider(1e-3, 1e3));

pub const CLIPPED_GD: Method = Method {
    id: "clipped-gd",
    title: "Clipped GD",
    family: Family::Clipping,
    colour: 4,
    rate_unit: RateUnit::Length(1.0),
    constructor: rule_constructor!(ClippedGdConfig::read),
};

#[derive(Clone)]
struct ClippedGdConfig {
    rho: Liftable,
}

impl ClippedGdConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self { rho: read_number(reader, RHO)? })
    }
}

impl RuleConfig for ClippedGdConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(ClippedGd { rho: setup.value(&self.rho) })
    }

    fn equations(&self) -> String {
        "c = min(1, rho/norm(g))\nx = x - lr*c*g".into()
    }
}

struct ClippedGd<S> {
    rho: S,
}

impl<S: Scalar> Rule<S> for ClippedGd<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = oracle.gradient(x);
        // min(1, ρ/‖g‖), without dividing by zero.
        let clip = self.rho / norm(&g).max(self.rho);
        x.copy_from_slice(&plus_scaled(x, -lr * clip, &g));
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![]
    }
}
