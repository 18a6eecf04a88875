//! Lion (Chen et al., 2023): the sign of a blend of momentum and gradient.

use super::switches::CAUTIOUS;
use super::{BETA1, BoxedRule, Oracle, Rule, State, StepInput, WEIGHT_DECAY};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, read_number};
use crate::scalar::Scalar;
use crate::spec::{Liftable, Number, Param, Range, Reader};

const BETA2: Number = Param::new("beta2", "β₂", "How long the stored momentum remembers.").number(0.99, Range::DECAY);

pub const LION: Method = Method {
    id: "lion",
    title: "Lion",
    family: Family::Classic,
    colour: 7,
    rate_unit: RateUnit::Length(0.2),
    constructor: rule_constructor!(LionConfig::read),
};

#[derive(Clone)]
struct LionConfig {
    beta1: Liftable,
    beta2: Liftable,
    weight_decay: Liftable,
}

impl LionConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let beta1 = read_number(reader, BETA1)?;
        let beta2 = read_number(reader, BETA2)?;
        let weight_decay = read_number(reader, WEIGHT_DECAY)?;
        reader.flag(CAUTIOUS, false)?;
        Ok(Self { beta1, beta2, weight_decay })
    }
}

impl RuleConfig for LionConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Lion {
            beta1: setup.value(&self.beta1),
            beta2: setup.value(&self.beta2),
            weight_decay: setup.value(&self.weight_decay),
            m: setup.zeros(),
        })
    }

    fn equations(&self) -> String {
        let shrink = if self.weight_decay.value == 0.0 { "" } else { "(1 - lr*weight_decay)*" };
        format!("c = beta1*m + (1 - beta1)*g\nx = {shrink}x - lr*sign(c)\nm = beta2*m + (1 - beta2)*g")
    }
}

struct Lion<S> {
    beta1: S,
    beta2: S,
    weight_decay: S,
    m: Vec<S>,
}

impl<S: Scalar> Rule<S> for Lion<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let g = oracle.gradient(x);
        for ((x, m), g) in x.iter_mut().zip(&mut self.m).zip(g) {
            let c = self.beta1 * *m + self.beta1.complement() * g;
            *x = (lr * self.weight_decay).complement() * *x - lr * c.sign();
            *m = self.beta2 * *m + self.beta2.complement() * g;
        }
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        vec![("m", &mut self.m)]
    }
}
