//! Gradient descent, heavy-ball momentum (Polyak, 1964) and Nesterov momentum, as `torch.optim.SGD` has them.

use super::{Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, declare_all, with_decay};
use crate::optim::method::{Family, Method, RateUnit};
use crate::scalar::{Scalar, zeros};
use crate::spec::{Number, Param, Range, Settings};

const MU: Number = Param::new("momentum", "Momentum μ", "The share of the velocity that each step keeps.")
    .number(0.9, Range::FRACTION);

pub const SGD: Method = Method {
    id: "sgd",
    title: "SGD",
    family: Family::Classic,
    colour: 0,
    rate_unit: RateUnit::Gradient(1.0),
    declare: |reader| {
        // As in PyTorch, SGD takes a momentum too; it is offered only to those who ask for it.
        if reader.peek("momentum").is_some() {
            reader.number(MU)?;
        }
        declare_all(reader, &[WEIGHT_DECAY])
    },
    equations: |values| {
        if values.contains_key("momentum") { (MOMENTUM.equations)(values) } else { with_decay(values, "x = x - lr*g") }
    },
};

pub const MOMENTUM: Method = Method {
    id: "momentum",
    title: "Momentum",
    colour: 1,
    rate_unit: RateUnit::Gradient(0.5),
    declare: |reader| declare_all(reader, &[MU, WEIGHT_DECAY]),
    equations: |values| with_decay(values, "m = momentum*m + g\nx = x - lr*m"),
    ..SGD
};

pub const NESTEROV: Method = Method {
    id: "nesterov",
    title: "Nesterov",
    colour: 4,
    equations: |values| with_decay(values, "m = momentum*m + g\nx = x - lr*(g + momentum*m)"),
    ..MOMENTUM
};

pub struct Sgd<S> {
    mu: Option<S>,
    weight_decay: S,
    nesterov: bool,
    m: Vec<S>,
}

impl<S: Scalar> Sgd<S> {
    pub fn new(settings: &Settings<S>, n: usize) -> Self {
        let mu = settings.values.contains_key("momentum").then(|| settings.number("momentum"));
        Self {
            mu,
            weight_decay: settings.number("weight_decay"),
            nesterov: settings.is("optimizer", NESTEROV.id),
            m: zeros(n),
        }
    }
}

impl<S: Scalar> Rule<S> for Sgd<S> {
    /// The rate stays outside `m`, so a schedule acts at once.
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = decayed_gradient(x, self.weight_decay, oracle);
        for ((x, m), g) in x.iter_mut().zip(&mut self.m).zip(g) {
            let direction = self.mu.map_or(g, |mu| {
                *m = mu * *m + g;
                if self.nesterov { g + mu * *m } else { *m }
            });
            *x = *x - lr * direction;
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("m", &mut self.m)]
    }
}
