//! RMSprop (Tieleman and Hinton, 2012), as PyTorch has it: ε outside the root, and no bias correction.

use super::{EPS, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, declare_all, with_decay};
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, zeros};
use crate::spec::{Number, Param, Range, Settings};

const ALPHA: Number =
    Param::new("alpha", "Smoothing α", "How long the mean square remembers.").number(0.99, Range::DECAY);

pub const RMSPROP: Method = Method {
    id: "rmsprop",
    title: "RMSprop",
    family: Family::Classic,
    colour: 3,
    rate_unit: RateUnit::Length(0.2),
    declare: |reader| declare_all(reader, &[ALPHA, EPS, WEIGHT_DECAY]),
    equations: |values| with_decay(values, "v = alpha*v + (1 - alpha)*g^2\nx = x - lr*(g/(sqrt(v) + eps))"),
};

pub struct RmsProp<S> {
    alpha: S,
    eps: S,
    weight_decay: S,
    v: Vec<S>,
}

impl<S: Scalar> RmsProp<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        let [alpha, eps, weight_decay] = ["alpha", "eps", "weight_decay"].map(|name| settings.number(name));
        Self { alpha, eps, weight_decay, v: zeros(n) }
    }
}

impl<S: Scalar> Rule<S> for RmsProp<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = decayed_gradient(x, self.weight_decay, oracle);
        for ((x, v), g) in x.iter_mut().zip(&mut self.v).zip(g) {
            *v = self.alpha * *v + self.alpha.complement() * g.squared();
            *x = *x - lr * (g / (v.sqrt() + self.eps));
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("v", &mut self.v)]
    }
}
