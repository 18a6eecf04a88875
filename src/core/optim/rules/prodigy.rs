//! Prodigy (Mishchenko and Defazio, 2024), as the authors' package has it: Adam, with an estimate d of the distance to
//! the solution in place of a tuned rate.

use super::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::typed::built_in;
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const D0: Number = Param::new("d0", "First estimate d₀", "A lower bound on the distance to the solution.")
    .number(1e-6, Range::POSITIVE.log_slider(1e-8, 0.1));

/// `back` is x₀ − x. It is summed by itself, because in single precision the first steps are lost in that difference.
const EQUATIONS: &str = "init d = d0
lr = lr*d
m = beta1*m + (1 - beta1)*d*g
v = beta2*v + (1 - beta2)*(d*g)^2
a = sqrt(beta2)*a + lr*d/d0*dot(g, back)
s = sqrt(beta2)*s + lr*d/d0*g
size = sum(abs(s))
d = if(size > 0, max(d, a/size), d)
u = m/(sqrt(v) + d*eps) + weight_decay*x
back = back + lr*u
x = x - lr*u";

pub const PRODIGY: Method = Method {
    id: "prodigy",
    title: "Prodigy",
    family: Family::SelfTuning,
    colour: 3,
    rate_unit: RateUnit::Unit,
    constructor: Constructor::new(|reader| built_in(reader, &[D0, BETA1, BETA2, EPS, WEIGHT_DECAY], EQUATIONS)),
};
