//! Adagrad (Duchi, Hazan and Singer, 2011), as PyTorch has it.

use super::{EPS, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, declare_all, with_decay};
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, zeros};
use crate::spec::Settings;

pub const ADAGRAD: Method = Method {
    id: "adagrad",
    title: "Adagrad",
    family: Family::Classic,
    colour: 5,
    rate_unit: RateUnit::Length(5.0),
    declare: |reader| declare_all(reader, &[EPS.with_default(1e-10), WEIGHT_DECAY]),
    equations: |values| with_decay(values, "v = v + g^2\nx = x - lr*(g/(sqrt(v) + eps))"),
};

pub struct Adagrad<S> {
    eps: S,
    weight_decay: S,
    v: Vec<S>,
}

impl<S: Scalar> Adagrad<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        Self { eps: settings.number("eps"), weight_decay: settings.number("weight_decay"), v: zeros(n) }
    }
}

impl<S: Scalar> Rule<S> for Adagrad<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = decayed_gradient(x, self.weight_decay, oracle);
        for ((x, v), g) in x.iter_mut().zip(&mut self.v).zip(g) {
            *v = *v + g * g;
            *x = *x - lr * (g / (v.sqrt() + self.eps));
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("v", &mut self.v)]
    }
}
