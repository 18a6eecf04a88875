//! ADOPT (Taniguchi et al., 2024), as timm has it: the gradient is divided by the old mean square, and then averaged.

use super::switches::built_in_with_caution;
use super::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::{Constructor, Family, Method, RateUnit};

/// The first step clips everything to 0, and so only sets `v`.
const EQUATIONS: &str = "g = g + weight_decay*x
c = t^0.333
m = beta1*m + (1 - beta1)*clip(g/max(sqrt(v), eps), -c, c)
u = m
# cautious
x = x - lr*u
v = if(t == 0, g^2, beta2*v + (1 - beta2)*g^2)";

pub const ADOPT: Method = Method {
    id: "adopt",
    title: "ADOPT",
    family: Family::AdamVariant,
    colour: 3,
    rate_unit: RateUnit::Length(0.5),
    constructor: Constructor::new(|reader| {
        let numbers = [BETA1, BETA2.with_default(0.9999), EPS.with_default(1e-6), WEIGHT_DECAY];
        built_in_with_caution(reader, &numbers, EQUATIONS)
    }),
};
