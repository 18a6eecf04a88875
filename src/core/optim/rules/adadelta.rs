//! Adadelta (Zeiler, 2012), as PyTorch has it: each step takes its size from those before.

use super::{EPS, WEIGHT_DECAY};
use crate::optim::typed::built_in;
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const RHO: Number =
    Param::new("rho", "Smoothing ρ", "How long both mean squares remember.").number(0.9, Range::FRACTION);

const EQUATIONS: &str = "g = g + weight_decay*x
v = rho*v + (1 - rho)*g^2
u = sqrt(w + eps)/sqrt(v + eps)*g
w = rho*w + (1 - rho)*u^2
x = x - lr*u";

pub const ADADELTA: Method = Method {
    id: "adadelta",
    title: "Adadelta",
    family: Family::SelfTuning,
    colour: 7,
    rate_unit: RateUnit::Unit,
    constructor: Constructor::new(|reader| built_in(reader, &[RHO, EPS.with_default(1e-6), WEIGHT_DECAY], EQUATIONS)),
};
