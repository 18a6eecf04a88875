//! Muon (Jordan et al., 2024): orthogonalized Nesterov momentum for the hidden matrices, and Adam for the rest.

use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::optim::trainer::KnownGradient;
use talweg_core::optim::{
    AdamConfig, Algorithm, BoxedRule, Constructor, Driver, Family, Method, Oracle, Orthogonalizer, RateUnit, Rule,
    RuleConfig, RunSetup, State, StepInput, read_number,
};
use talweg_core::spec::{Liftable, Param, Range, Reader};
use talweg_core::vectors::Block;

pub(super) const MUON: Method = Method {
    id: "muon",
    title: "Muon",
    family: Family::Clipping,
    colour: 7,
    rate_unit: RateUnit::Length(2.0),
    constructor: Constructor::new(|reader| {
        let config = MuonConfig::read(reader)?;
        Ok(Algorithm::new(move |setup| Driver::Rule(config.rule(setup))))
    }),
};

struct MuonConfig {
    momentum: Liftable,
    adam_lr: Liftable,
    adam: AdamConfig,
}

impl MuonConfig {
    fn read(reader: &mut Reader) -> Result<Self> {
        let param = Param::new("momentum", "Momentum μ", "How long the average gradient remembers.");
        let momentum = read_number(reader, param.number(0.95, Range::DECAY))?;
        let param =
            Param::new("adam_lr", "Adam's rate", "For the last layer and the biases. It follows the schedule too.");
        let adam_lr = read_number(reader, param.number(0.01, Range::NOT_NEGATIVE.log_slider(1e-5, 1.0)))?;
        // Adam keeps its defaults.
        let adam = AdamConfig::read_adam(&mut Reader::new(&Value::Null, None))?;
        Ok(Self { momentum, adam_lr, adam })
    }

    fn rule(&self, setup: &RunSetup<f64>) -> BoxedRule<'static, f64> {
        // Weights without layers have no hidden matrices, so Adam moves them all.
        let Some(layout) = setup.layout else {
            return Box::new(self.adam_on(Vec::from_iter(0..setup.start.len()), setup));
        };
        let mut hidden: Vec<Block> = layout.layer_blocks().iter().map(|layer| layer.weights).collect();
        hidden.pop();
        let is_hidden = |index: &usize| hidden.iter().any(|block| block.range().contains(index));
        let others = (0..setup.start.len()).filter(|index| !is_hidden(index)).collect();

        Box::new(Muon {
            mu: setup.value(&self.momentum),
            m: setup.zeros(),
            hidden,
            orthogonalizer: layout.orthogonalizer(),
            adam: self.adam_on(others, setup),
        })
    }

    fn adam_on(&self, indices: Vec<usize>, setup: &RunSetup<f64>) -> PartialAdam {
        let start: Vec<f64> = indices.iter().map(|&index| setup.start[index]).collect();
        let rule = self.adam.rule(&RunSetup { start: &start, layout: None, ..*setup });
        let rate_ratio = setup.value(&self.adam_lr) / setup.peak_lr.max(f64::MIN_POSITIVE.sqrt());
        PartialAdam { indices, rule, rate_ratio }
    }
}

/// Adam on some of the weights.
struct PartialAdam {
    indices: Vec<usize>,
    rule: BoxedRule<'static, f64>,
    /// Its rate over Muon's.
    rate_ratio: f64,
}

impl Rule<f64> for PartialAdam {
    fn step(&mut self, x: &mut [f64], StepInput { t, lr }: StepInput<f64>, oracle: &mut dyn Oracle<f64>) -> f64 {
        let g = oracle.gradient(x);
        let own_g = self.indices.iter().map(|&index| g[index]).collect();
        let mut own_x: Vec<f64> = self.indices.iter().map(|&index| x[index]).collect();

        self.rule.step(&mut own_x, StepInput { t, lr: lr * self.rate_ratio }, &mut KnownGradient(own_g));
        for (&index, moved) in self.indices.iter().zip(own_x) {
            x[index] = moved;
        }
        lr
    }

    fn state(&mut self) -> State<'_, f64> {
        self.rule.state()
    }
}

struct Muon {
    mu: f64,
    m: Vec<f64>,
    hidden: Vec<Block>,
    orthogonalizer: Box<dyn Orthogonalizer>,
    adam: PartialAdam,
}

impl Rule<f64> for Muon {
    fn step(&mut self, x: &mut [f64], input: StepInput<f64>, oracle: &mut dyn Oracle<f64>) -> f64 {
        let g = oracle.gradient(x);
        let mu = self.mu;
        for block in &self.hidden {
            let mut look_ahead = Vec::new();
            for (m, g) in self.m[block.range()].iter_mut().zip(&g[block.range()]) {
                *m = mu * *m + (1.0 - mu) * g;
                look_ahead.push(mu * *m + (1.0 - mu) * g);
            }

            let u = self.orthogonalizer.orthogonalize(&look_ahead, block.shape());
            let scale = (block.rows as f64 / block.columns as f64).max(1.0).sqrt();
            for (x, u) in x[block.range()].iter_mut().zip(u) {
                *x -= input.lr * scale * u;
            }
        }
        self.adam.step(x, input, &mut KnownGradient(g))
    }

    fn state(&mut self) -> State<'_, f64> {
        vec![("m", &mut self.m)]
    }
}
