//! Adam (Kingma and Ba, 2015) and AdamW (Loshchilov and Hutter, 2019), as PyTorch has them.

use super::switches::{AMSGRAD, CAUTIOUS};
use super::{
    BETA1, BETA2, BoxedRule, EPS, Oracle, Rule, State, StepInput, WEIGHT_DECAY, decayed_gradient, root_plus_eps,
    with_decay,
};
use crate::error::Result;
use crate::optim::method::{Family, Method, RateUnit, rule_constructor};
use crate::optim::{RuleConfig, RunSetup, read_number};
use crate::scalar::Scalar;
use crate::spec::{Liftable, Number, Reader};
use std::slice::from_mut;

const EQUATIONS: &str = "m = beta1*m + (1 - beta1)*g
v = beta2*v + (1 - beta2)*g^2
m_hat = m/(1 - beta1^(t + 1))
v_hat = v/(1 - beta2^(t + 1))
x = x - lr*(m_hat/(sqrt(v_hat) + eps))";

pub const ADAM: Method = Method {
    id: "adam",
    title: "Adam",
    family: Family::Classic,
    colour: 2,
    rate_unit: RateUnit::Length(1.0),
    constructor: rule_constructor!(AdamConfig::read_adam),
};

pub const ADAMW: Method =
    Method { id: "adamw", title: "AdamW", colour: 6, constructor: rule_constructor!(AdamConfig::read_adamw), ..ADAM };

#[derive(Clone)]
struct AdamConfig {
    beta1: Liftable,
    beta2: Liftable,
    eps: Liftable,
    weight_decay: Liftable,
    /// AdamW's weight decay, which shrinks the point and leaves the gradient alone.
    decoupled: bool,
}

impl AdamConfig {
    fn read_adam(reader: &mut Reader) -> Result<Self> {
        Self::read(reader, WEIGHT_DECAY, false)
    }

    fn read_adamw(reader: &mut Reader) -> Result<Self> {
        Self::read(reader, WEIGHT_DECAY.with_default(0.01), true)
    }

    fn read(reader: &mut Reader, weight_decay: Number, decoupled: bool) -> Result<Self> {
        let beta1 = read_number(reader, BETA1)?;
        let beta2 = read_number(reader, BETA2)?;
        let eps = read_number(reader, EPS)?;
        let weight_decay = read_number(reader, weight_decay)?;
        reader.flag(AMSGRAD, false)?;
        reader.flag(CAUTIOUS, false)?;
        Ok(Self { beta1, beta2, eps, weight_decay, decoupled })
    }
}

impl RuleConfig for AdamConfig {
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S> {
        Box::new(Adam {
            beta1: setup.value(&self.beta1),
            beta2: setup.value(&self.beta2),
            eps: setup.value(&self.eps),
            weight_decay: setup.value(&self.weight_decay),
            decoupled: self.decoupled,
            m: setup.zeros(),
            v: setup.zeros(),
            beta1_power: S::of(1.0),
            beta2_power: S::of(1.0),
        })
    }

    fn equations(&self) -> String {
        if self.decoupled {
            EQUATIONS.replace("x = x -", "x = (1 - lr*weight_decay)*x -")
        } else {
            with_decay(&self.weight_decay, EQUATIONS)
        }
    }

    fn preconditioned_bound(&self) -> Option<f64> {
        Some(2.0 * (1.0 + self.beta1.value) / (1.0 - self.beta1.value))
    }
}

struct Adam<S> {
    beta1: S,
    beta2: S,
    eps: S,
    weight_decay: S,
    decoupled: bool,
    m: Vec<S>,
    v: Vec<S>,
    /// β^t is carried along, because `pow` in every step would dominate a sweep over β.
    beta1_power: S,
    beta2_power: S,
}

impl<S: Scalar> Rule<S> for Adam<S> {
    fn step(&mut self, x: &mut [S], StepInput { lr, .. }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        let Self { beta1, beta2, eps, weight_decay, .. } = *self;
        let g = if self.decoupled { oracle.gradient(x) } else { decayed_gradient(x, weight_decay, oracle) };
        let shrink = if self.decoupled { (lr * weight_decay).complement() } else { S::of(1.0) };

        self.beta1_power = self.beta1_power * beta1;
        self.beta2_power = self.beta2_power * beta2;
        let unbias_m = S::of(1.0) / self.beta1_power.complement();
        let unbias_v = S::of(1.0) / self.beta2_power.complement();

        for (((x, m), v), g) in x.iter_mut().zip(&mut self.m).zip(&mut self.v).zip(g) {
            *m = beta1 * *m + beta1.complement() * g;
            *v = beta2 * *v + beta2.complement() * g.squared();
            let m_hat = *m * unbias_m;
            let v_hat = *v * unbias_v;
            *x = shrink * *x - lr * (m_hat / (v_hat.sqrt() + eps));
        }
        lr
    }

    fn preconditioner(&self) -> Option<Vec<S>> {
        Some(root_plus_eps(&self.v, self.beta2_power.complement(), self.eps))
    }

    fn state(&mut self) -> State<'_, S> {
        vec![
            ("m", &mut self.m),
            ("v", &mut self.v),
            ("beta1_power", from_mut(&mut self.beta1_power)),
            ("beta2_power", from_mut(&mut self.beta2_power)),
        ]
    }
}
