//! Schedule-Free SGD and AdamW (Defazio et al., 2024), as the authors' package has them.
//!
//! `z` takes the steps, `x` is its average, and the gradient is taken at `y` between the two. The path is `x`.

use super::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::typed::built_in;
use crate::optim::{Constructor, Family, Method, RateUnit};
use crate::spec::{Number, Param, Range};

const SHARE_HELP: &str = "Where the gradient is taken: 1 at the average, and 0 at the point that steps.";
const MOMENTUM: Number = Param::new("momentum", "Momentum μ", SHARE_HELP).number(0.9, Range::FRACTION);
const BETA: Number = Number { param: Param { help: SHARE_HELP, ..BETA1.param }, ..BETA1 };
const WARMUP_STEPS: Number = Param::new("warmup_steps", "Warm-up steps", "Steps in which the rate rises linearly.")
    .number(0.0, Range::whole(0, 1_000_000_000).slider(0.0, 100.0));

const SGD_DIRECTION: &str = "y = momentum*x + (1 - momentum)*z
u = grad(y)";

const ADAMW_DIRECTION: &str = "y = beta1*x + (1 - beta1)*z
g = grad(y)
v = beta2*v + (1 - beta2)*g^2
v_hat = v/(1 - beta2^(t + 1))
u = g/(sqrt(v_hat) + eps)";

/// A step's weight in the average is the square of the largest rate so far.
const AVERAGED_STEP: &str = "lr = lr*min(1, (t + 1)/max(1, warmup_steps))
z = z - lr*(u + weight_decay*y)
lr_max = max(lr_max, lr)
total = total + lr_max^2
c = if(total > 0, lr_max^2/total, 0)
x = (1 - c)*x + c*z";

fn equations(direction: &str) -> String {
    format!("init z = x\n{direction}\n{AVERAGED_STEP}")
}

pub const SCHEDULE_FREE_SGD: Method = Method {
    id: "schedule-free-sgd",
    title: "Schedule-Free SGD",
    family: Family::SelfTuning,
    colour: 5,
    rate_unit: RateUnit::Gradient(2.0),
    constructor: Constructor::new(|reader| {
        built_in(reader, &[MOMENTUM, WEIGHT_DECAY, WARMUP_STEPS], &equations(SGD_DIRECTION))
    }),
};

pub const SCHEDULE_FREE_ADAMW: Method = Method {
    id: "schedule-free-adamw",
    title: "Schedule-Free AdamW",
    family: Family::SelfTuning,
    colour: 8,
    rate_unit: RateUnit::Length(2.0),
    constructor: Constructor::new(|reader| {
        built_in(reader, &[BETA, BETA2, EPS, WEIGHT_DECAY, WARMUP_STEPS], &equations(ADAMW_DIRECTION))
    }),
};
