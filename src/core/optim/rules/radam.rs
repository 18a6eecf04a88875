//! RAdam (Liu et al., 2020), as PyTorch has it: momentum alone until the mean square rests on enough gradients.

use super::switches::built_in_with_caution;
use super::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::{Constructor, Family, Method, RateUnit};

/// ρ is the effective number of gradients in `v`, and `r` rectifies the variance of the step.
const EQUATIONS: &str = "g = g + weight_decay*x
m = beta1*m + (1 - beta1)*g
v = beta2*v + (1 - beta2)*g^2
m_hat = m/(1 - beta1^(t + 1))
c = 1 - beta2^(t + 1)
rho_max = 2/(1 - beta2) - 1
rho = rho_max - 2*(t + 1)*beta2^(t + 1)/c
r = if(rho > 5, sqrt((rho - 4)*(rho - 2)*rho_max/((rho_max - 4)*(rho_max - 2)*rho)), 0)
u = if(rho > 5, r*sqrt(c)*m_hat/(sqrt(v) + eps), m_hat)
# cautious
x = x - lr*u";

pub const RADAM: Method = Method {
    id: "radam",
    title: "RAdam",
    family: Family::AdamVariant,
    colour: 8,
    // Its first steps are those of gradient descent.
    rate_unit: RateUnit::Gradient(1.0),
    constructor: Constructor::new(|reader| {
        built_in_with_caution(reader, &[BETA1, BETA2, EPS, WEIGHT_DECAY], EQUATIONS)
    }),
};
