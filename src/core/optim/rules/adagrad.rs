//! Adagrad (Duchi, Hazan and Singer, 2011), as PyTorch has it.

use super::{
    BoxedRule, EPS, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, root_plus_eps, with_decay,
};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, read_number};
use crate::scalar::Scalar;
use crate::spec::{Liftable, Reader};

pub const ADAGRAD: Method = Method {
    id: "adagrad",
    title: "Adagrad",
    family: Family::Classic,
    colour: 5,
    rate_unit: RateUnit::Length(5.0),
    constructor: rule_constructor!(AdagradConfig::read),
};

#[derive(Clone)]
struct AdagradConfig {
    eps: Liftable,
    weight_decay: Liftable,
}

impl AdagradConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let eps = read_number(reader, EPS.with_default(1e-10))?;
        let weight_decay = read_number(reader, WEIGHT_DECAY)?;
        Ok(Self { eps, weight_decay })
    }
}

impl RuleConfig for AdagradConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Adagrad {
            eps: setup.value(&self.eps),
            weight_decay: setup.value(&self.weight_decay),
            v: setup.zeros(),
        })
    }

    fn equations(&self) -> String {
        with_decay(&self.weight_decay, "v = v + g^2\nx = x - lr*(g/(sqrt(v) + eps))")
    }

    fn preconditioned_bound(&self) -> Option<f64> {
        Some(2.0)
    }
}

struct Adagrad<S> {
    eps: S,
    weight_decay: S,
    v: Vec<S>,
}

impl<S: Scalar> Rule<S> for Adagrad<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = decayed_gradient(x, self.weight_decay, oracle);
        for ((x, v), g) in x.iter_mut().zip(&mut self.v).zip(g) {
            *v = *v + g * g;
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
