//! Adam (Kingma and Ba, 2015) and AdamW (Loshchilov and Hutter, 2019), as PyTorch has them.

use super::{BETA1, EPS, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, declare_all, with_decay};
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, zeros};
use crate::spec::{Number, Param, Range, Settings};
use std::slice::from_mut;

const BETA2: Number = Param::new("beta2", "β₂", "How long the mean square remembers.").number(0.999, Range::DECAY);

const EQUATIONS: &str = "m = beta1*m + (1 - beta1)*g
v = beta2*v + (1 - beta2)*g^2
m_hat = m/(1 - beta1^(t + 1))
v_hat = v/(1 - beta2^(t + 1))
x = x - lr*(m_hat/(sqrt(v_hat) + eps))";

pub const ADAM: Method = Method {
    id: "adam",
    title: "Adam",
    family: Family::Classic,
    colour: 2,
    rate_unit: RateUnit::Length(1.0),
    declare: |reader| declare_all(reader, &[BETA1, BETA2, EPS, WEIGHT_DECAY]),
    equations: |values| with_decay(values, EQUATIONS),
};

pub const ADAMW: Method = Method {
    id: "adamw",
    title: "AdamW",
    colour: 6,
    declare: |reader| declare_all(reader, &[BETA1, BETA2, EPS, WEIGHT_DECAY.with_default(0.01)]),
    equations: |_| EQUATIONS.replace("x = x -", "x = (1 - lr*weight_decay)*x -"),
    ..ADAM
};

pub struct Adam<S> {
    beta1: S,
    beta2: S,
    eps: S,
    weight_decay: S,
    decoupled: bool,
    m: Vec<S>,
    v: Vec<S>,
    /// β^t is carried along, because `pow` in every step would dominate a sweep over β.
    beta1_power: S,
    beta2_power: S,
}

impl<S: Scalar> Adam<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        let [beta1, beta2, eps, weight_decay] =
            ["beta1", "beta2", "eps", "weight_decay"].map(|name| settings.number(name));
        let decoupled = settings.is("optimizer", ADAMW.id);
        let one = S::of(1.0);
        Self {
            beta1,
            beta2,
            eps,
            weight_decay,
            decoupled,
            m: zeros(n),
            v: zeros(n),
            beta1_power: one,
            beta2_power: one,
        }
    }
}

impl<S: Scalar> Rule<S> for Adam<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let Self { beta1, beta2, eps, weight_decay, .. } = *self;
        let g = if self.decoupled { oracle.gradient(x) } else { decayed_gradient(x, weight_decay, oracle) };
        let shrink = if self.decoupled { (lr * weight_decay).complement() } else { S::of(1.0) };
        self.beta1_power = self.beta1_power * beta1;
        self.beta2_power = self.beta2_power * beta2;
        let [unbias_m, unbias_v] = [self.beta1_power, self.beta2_power].map(|power| S::of(1.0) / power.complement());
        for (((x, m), v), g) in x.iter_mut().zip(&mut self.m).zip(&mut self.v).zip(g) {
            *m = beta1 * *m + beta1.complement() * g;
            *v = beta2 * *v + beta2.complement() * g.squared();
            let m_hat = *m * unbias_m;
            let v_hat = *v * unbias_v;
            *x = shrink * *x - lr * (m_hat / (v_hat.sqrt() + eps));
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![
            ("m", &mut self.m),
            ("v", &mut self.v),
            ("beta1_power", from_mut(&mut self.beta1_power)),
            ("beta2_power", from_mut(&mut self.beta2_power)),
        ]
    }
}
