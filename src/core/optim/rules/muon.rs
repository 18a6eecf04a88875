//! Muon (Jordan et al., 2024): Nesterov's momentum, orthogonalized in each matrix.

use crate::optim::typed::built_in;
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const MOMENTUM: Number =
    Param::new("momentum", "Momentum μ", "How long the average gradient remembers.").number(0.95, Range::DECAY);
const ADAM_LR: Number =
    Param::new("adam_lr", "Adam's rate", "For the last layer and the biases. It follows the schedule too.")
        .number(0.01, Range::NOT_NEGATIVE.log_slider(1e-5, 1.0));

const DIRECTION: &str = "m = momentum*m + (1 - momentum)*g
u = orthogonalize(momentum*m + (1 - momentum)*g)*sqrt(max(1, rows()/columns()))";

/// Adam keeps its defaults.
const STEP_WITH_ADAM: &str = "a = 0.9*a + 0.1*g
v = 0.999*v + 0.001*g^2
adam = a/(1 - 0.9^(t + 1))/(sqrt(v/(1 - 0.999^(t + 1))) + 1e-8)
x = x - lr*if(hidden(), u, adam_lr/max(peak(), 1e-30)*adam)";

pub const MUON: Method = Method {
    id: "muon",
    title: "Muon",
    family: Family::Matrix,
    colour: 7,
    rate_unit: RateUnit::Length(0.5),
    constructor: Constructor::new(|reader| built_in(reader, &[MOMENTUM], &format!("{DIRECTION}\nx = x - lr*u"))),
};

/// On a network, Adam moves the last layer and the biases.
pub const MUON_WITH_ADAM: Method = Method {
    rate_unit: RateUnit::Length(2.0),
    constructor: Constructor::new(|reader| {
        built_in(reader, &[MOMENTUM, ADAM_LR], &format!("{DIRECTION}\n{STEP_WITH_ADAM}"))
    }),
    ..MUON
};
