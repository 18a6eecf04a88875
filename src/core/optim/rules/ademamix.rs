//! AdEMAMix (Pagliardini, Ablin and Grangier, 2024), as optax has it: Adam with a second, slow average.

use super::switches::built_in_with_caution;
use super::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const BETA3: Number =
    Param::new("beta3", "β₃", "How long the slow average remembers.").number(0.9999, Range::DECAY.slider(0.9, 0.9999));
const ALPHA: Number = Param::new("alpha", "Weight α", "How much the slow average counts.")
    .number(5.0, Range::NOT_NEGATIVE.slider(0.0, 10.0));

/// The slow average has no bias correction, so it sets in gradually.
const EQUATIONS: &str = "m1 = beta1*m1 + (1 - beta1)*g
m2 = beta3*m2 + (1 - beta3)*g
v = beta2*v + (1 - beta2)*g^2
v_hat = v/(1 - beta2^(t + 1))
u = (m1/(1 - beta1^(t + 1)) + alpha*m2)/(sqrt(v_hat) + eps)
# cautious
x = (1 - lr*weight_decay)*x - lr*u";

pub const ADEMAMIX: Method = Method {
    id: "ademamix",
    title: "AdEMAMix",
    family: Family::AdamVariant,
    colour: 4,
    rate_unit: RateUnit::Length(1.0),
    constructor: Constructor::new(|reader| {
        built_in_with_caution(reader, &[BETA1, BETA2, BETA3, ALPHA, EPS, WEIGHT_DECAY], EQUATIONS)
    }),
};
