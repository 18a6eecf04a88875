//! Gradient descent with the gradient's Euclidean norm clipped at ρ.

use super::{Oracle, Rule, State, StepInput, declare_all};
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, norm, plus_scaled};
use crate::spec::{Number, Param, Range, Settings};

pub const RHO: Number = Param::new("rho", "Threshold ρ", "Above this gradient norm, steps have a fixed length.")
    .number(1.0, Range::POSITIVE.log_slider(1e-3, 1e3));

pub const CLIPPED_GD: Method = Method {
    id: "clipped-gd",
    title: "Clipped GD",
    family: Family::Clipping,
    colour: 4,
    rate_unit: RateUnit::Length(1.0),
    declare: |reader| declare_all(reader, &[RHO]),
    equations: |_| "c = min(1, rho/norm(g))\nx = x - lr*c*g".into(),
};

pub struct ClippedGd<S> {
    rho: S,
}

impl<S: Scalar> ClippedGd<S> {
    pub fn new(settings: &Settings<S>) -> Self {
        Self { rho: settings.number("rho") }
    }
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
