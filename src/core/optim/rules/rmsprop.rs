//! RMSprop (Tieleman and Hinton, 2012), as PyTorch has it: ε outside the root, and no bias correction.

use super::{
    BoxedRule, EPS, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, root_plus_eps, with_decay,
};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, read_number};
use crate::scalar::Scalar;
use crate::spec::{Liftable, Number, Param, Range, Reader};

const ALPHA: Number =
    Param::new("alpha", "Smoothing α", "How long the mean square remembers.").number(0.99, Range::DECAY);

pub const RMSPROP: Method = Method {
    id: "rmsprop",
    title: "RMSprop",
    family: Family::Classic,
    colour: 3,
    rate_unit: RateUnit::Length(0.2),
    constructor: rule_constructor!(RmsPropConfig::read),
};

#[derive(Clone)]
struct RmsPropConfig {
    alpha: Liftable,
    eps: Liftable,
    weight_decay: Liftable,
}

impl RmsPropConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let alpha = read_number(reader, ALPHA)?;
        let eps = read_number(reader, EPS)?;
        let weight_decay = read_number(reader, WEIGHT_DECAY)?;
        Ok(Self { alpha, eps, weight_decay })
    }
}

impl RuleConfig for RmsPropConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(RmsProp {
            alpha: setup.value(&self.alpha),
            eps: setup.value(&self.eps),
            weight_decay: setup.value(&self.weight_decay),
            v: setup.zeros(),
        })
    }

    fn equations(&self) -> String {
        with_decay(&self.weight_decay, "v = alpha*v + (1 - alpha)*g^2\nx = x - lr*(g/(sqrt(v) + eps))")
    }

    fn preconditioned_bound(&self) -> Option<f64> {
        Some(2.0)
    }
}

struct RmsProp<S> {
    alpha: S,
    eps: S,
    weight_decay: S,
    v: Vec<S>,
}

impl<S: Scalar> Rule<S> for RmsProp<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = decayed_gradient(x, self.weight_decay, oracle);
        for ((x, v), g) in x.iter_mut().zip(&mut self.v).zip(g) {
            *v = self.alpha * *v + self.alpha.complement() * g.squared();
            *x = *x - lr * (g / (v.sqrt() + self.eps));
        }
        lr
    }

    fn preconditioner(&self) -> Option<Vec<S>> {
        Some(root_plus_eps(&self.v, S::of(1.0), self.eps))
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("v", &mut self.v)]
    }
}
