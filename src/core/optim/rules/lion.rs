//! Lion (Chen et al., 2023): the sign of a blend of momentum and gradient.

use super::{BETA1, Oracle, Rule, State, StepInput, WEIGHT_DECAY, declare_all, has_weight_decay};
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, zeros};
use crate::spec::{Number, Param, Range, Settings};

const BETA2: Number = Param::new("beta2", "β₂", "How long the stored momentum remembers.").number(0.99, Range::DECAY);

pub const LION: Method = Method {
    id: "lion",
    title: "Lion",
    family: Family::Classic,
    colour: 7,
    rate_unit: RateUnit::Length(0.2),
    declare: |reader| declare_all(reader, &[BETA1, BETA2, WEIGHT_DECAY]),
    equations: |values| {
        let shrink = if has_weight_decay(values) { "(1 - lr*weight_decay)*" } else { "" };
        format!("c = beta1*m + (1 - beta1)*g\nx = {shrink}x - lr*sign(c)\nm = beta2*m + (1 - beta2)*g")
    },
};

pub struct Lion<S> {
    beta1: S,
    beta2: S,
    weight_decay: S,
    m: Vec<S>,
}

impl<S: Scalar> Lion<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        let [beta1, beta2, weight_decay] = ["beta1", "beta2", "weight_decay"].map(|name| settings.number(name));
        Self { beta1, beta2, weight_decay, m: zeros(n) }
    }
}

impl<S: Scalar> Rule<S> for Lion<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = oracle.gradient(x);
        for ((x, m), g) in x.iter_mut().zip(&mut self.m).zip(g) {
            let c = self.beta1 * *m + self.beta1.complement() * g;
            *x = (lr * self.weight_decay).complement() * *x - lr * c.sign();
            *m = self.beta2 * *m + self.beta2.complement() * g;
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("m", &mut self.m)]
    }
}
