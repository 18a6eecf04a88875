//! NAdam (Dozat, 2016): Adam with Nesterov's momentum, as PyTorch has it.

use super::switches::built_in_with_caution;
use super::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const MOMENTUM_DECAY: Number = Param::new("momentum_decay", "Momentum's rise", "How fast it rises from β₁/2 to β₁.")
    .number(0.004, Range::NOT_NEGATIVE.log_slider(1e-4, 1.0));

const EQUATIONS: &str = "init mu_product = 1
g = g + weight_decay*x
mu = beta1*(1 - 0.96^((t + 1)*momentum_decay)/2)
mu_next = beta1*(1 - 0.96^((t + 2)*momentum_decay)/2)
mu_product = mu_product*mu
m = beta1*m + (1 - beta1)*g
v = beta2*v + (1 - beta2)*g^2
m_hat = mu_next/(1 - mu_product*mu_next)*m + (1 - mu)/(1 - mu_product)*g
v_hat = v/(1 - beta2^(t + 1))
u = m_hat/(sqrt(v_hat) + eps)
# cautious
x = x - lr*u";

pub const NADAM: Method = Method {
    id: "nadam",
    title: "NAdam",
    family: Family::AdamVariant,
    colour: 5,
    rate_unit: RateUnit::Length(1.0),
    constructor: Constructor::new(|reader| {
        built_in_with_caution(reader, &[BETA1, BETA2, EPS, WEIGHT_DECAY, MOMENTUM_DECAY], EQUATIONS)
    }),
};
