//! Gradient descent, heavy-ball momentum (Polyak, 1964) and Nesterov momentum, as `torch.optim.SGD` has them.

use super::switches::CAUTIOUS;
use super::{BoxedRule, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, with_decay};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, StabilityLimit, read_number};
use crate::scalar::Scalar;
use crate::spec::{Liftable, Number, Param, Range, Reader};

pub(super) const MU: Number = Param::new("momentum", "Momentum μ", "The share of the velocity that each step keeps.")
    .number(0.9, Range::FRACTION);

pub const SGD: Method = Method {
    id: "sgd",
    title: "SGD",
    family: Family::Classic,
    colour: 0,
    rate_unit: RateUnit::Gradient(1.0),
    constructor: rule_constructor!(SgdConfig::read_sgd),
};

pub const MOMENTUM: Method = Method {
    id: "momentum",
    title: "Momentum",
    colour: 1,
    rate_unit: RateUnit::Gradient(0.5),
    constructor: rule_constructor!(SgdConfig::read_momentum),
    ..SGD
};

pub const NESTEROV: Method = Method {
    id: "nesterov",
    title: "Nesterov",
    colour: 4,
    constructor: rule_constructor!(SgdConfig::read_nesterov),
    ..MOMENTUM
};

#[derive(Clone)]
struct SgdConfig {
    momentum: Option<Liftable>,
    weight_decay: Liftable,
    nesterov: bool,
}

impl SgdConfig {
    fn read_sgd(reader: &mut Reader) -> Result<Self> {
        // As in PyTorch, SGD takes a momentum too; it is offered only to those who ask for it.
        if reader.peek(MU.param.name).is_some() {
            return Self::read_momentum(reader);
        }
        let weight_decay = read_number(reader, WEIGHT_DECAY)?;
        Ok(Self { momentum: None, weight_decay, nesterov: false })
    }

    fn read_momentum(reader: &mut Reader) -> Result<Self> {
        let momentum = read_number(reader, MU)?;
        let weight_decay = read_number(reader, WEIGHT_DECAY)?;
        reader.flag(CAUTIOUS, false)?;
        Ok(Self { momentum: Some(momentum), weight_decay, nesterov: false })
    }

    fn read_nesterov(reader: &mut Reader) -> Result<Self> {
        Ok(Self { nesterov: true, ..Self::read_momentum(reader)? })
    }

    fn mu(&self) -> Option<f64> {
        self.momentum.as_ref().map(|momentum| momentum.value)
    }
}

impl RuleConfig for SgdConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Sgd {
            mu: self.momentum.as_ref().map(|momentum| setup.value(momentum)),
            weight_decay: setup.value(&self.weight_decay),
            nesterov: self.nesterov,
            m: setup.zeros(),
        })
    }

    fn equations(&self) -> String {
        let step = match self.momentum {
            Some(_) if self.nesterov => "m = momentum*m + g\nx = x - lr*(g + momentum*m)",
            Some(_) => "m = momentum*m + g\nx = x - lr*m",
            None => "x = x - lr*g",
        };
        with_decay(&self.weight_decay, step)
    }

    fn stability_limit(&self) -> Option<StabilityLimit> {
        let (bound, formula) = match self.mu() {
            Some(mu) if self.nesterov => (2.0 * (1.0 + mu) / (1.0 + 2.0 * mu), "2(1 + μ)/((1 + 2μ)λ)"),
            Some(mu) => (2.0 * (1.0 + mu), "2(1 + μ)/λ"),
            None => (2.0, "2/λ"),
        };
        Some(StabilityLimit { bound, formula, weight_decay: self.weight_decay.value })
    }
}

struct Sgd<S> {
    mu: Option<S>,
    weight_decay: S,
    nesterov: bool,
    m: Vec<S>,
}

impl<S: Scalar> Rule<S> for Sgd<S> {
    /// The rate stays outside `m`, so a schedule acts at once.
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = decayed_gradient(x, self.weight_decay, oracle);
        for ((x, m), g) in x.iter_mut().zip(&mut self.m).zip(g) {
            let direction = match self.mu {
                Some(mu) => {
                    *m = mu * *m + g;
                    if self.nesterov { g + mu * *m } else { *m }
                }
                None => g,
            };
            *x = *x - lr * direction;
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("m", &mut self.m)]
    }
}
