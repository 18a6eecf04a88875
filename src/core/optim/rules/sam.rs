//! Sharpness-aware minimization (Foret et al., 2021) over SGD: the gradient is taken a little way uphill.

use super::WEIGHT_DECAY;
use super::sgd::MU;
use crate::optim::typed::built_in;
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const RHO: Number = Param::new("rho", "Radius ρ", "How far uphill the second gradient is taken.")
    .number(0.05, Range::NOT_NEGATIVE.log_slider(1e-3, 2.0));

const EQUATIONS: &str = "y = x + rho*g/(norm(g) + 1e-12)
m = momentum*m + grad(y) + weight_decay*x
x = x - lr*m";

pub const SAM: Method = Method {
    id: "sam",
    title: "SAM",
    family: Family::Clipping,
    colour: 8,
    rate_unit: RateUnit::Gradient(1.0),
    constructor: Constructor::new(|reader| built_in(reader, &[RHO, MU.with_default(0.0), WEIGHT_DECAY], EQUATIONS)),
};
