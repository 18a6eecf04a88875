//! The optimizers that know a network's layers: Scion with a norm for each, and Muon (Jordan et al., 2024).

use crate::Network;
use crate::norms::{NewtonSchulz, Norm};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::optim::scion::{ALPHA, Ball, CLIPPED_SCION, CONSTRAINED, RADIUS, SCION, Scion, declare_clipped};
use talweg_core::optim::trainer::Known;
use talweg_core::optim::{Driver, Family, METHODS, Method, Optimizer, Oracle, RateUnit, Rule, State, StepInput};
use talweg_core::spec::{Choice, Param, Range, Reader};
use talweg_core::vectors::Block;

pub const NORMS: [(&str, &str, Norm); 4] = [
    ("spectral", "Spectral", Norm::Spectral),
    ("sign", "Sign", Norm::Sign),
    ("column", "Column", Norm::Column),
    ("row", "Row", Norm::Row),
];
/// Each key with its label and its default.
pub const LAYER_NORMS: [(&str, &str, &str); 3] = [
    ("input_norm", "First layer's norm", "spectral"),
    ("hidden_norm", "Middle layers' norm", "spectral"),
    ("output_norm", "Last layer's norm", "sign"),
];

const LAYERED_SCION: Method = Method {
    rate_unit: RateUnit::Length(1.0),
    declare: |reader| declare_layers(reader).map(drop),
    equations: |_| String::new(),
    ..SCION
};

const LAYERED_CLIPPED_SCION: Method = Method {
    rate_unit: RateUnit::Length(3.0),
    declare: |reader| declare_clipped(reader, declare_layers),
    equations: |_| String::new(),
    ..CLIPPED_SCION
};

const MUON: Method = Method {
    id: "muon",
    title: "Muon",
    family: Family::Clipping,
    colour: 7,
    rate_unit: RateUnit::Length(2.0),
    declare: |reader| {
        let momentum = Param::new("momentum", "Momentum μ", "How long the average gradient remembers.");
        reader.number(momentum.number(0.95, Range::DECAY))?;
        let rate =
            Param::new("adam_lr", "Adam's rate", "For the last layer and the biases. It follows the schedule too.");
        reader.number(rate.number(0.01, Range::NOT_NEGATIVE.log_slider(1e-5, 1.0))).map(drop)
    },
    equations: |_| String::new(),
};

impl Layers {
    /// The norms of the first, the middle and the last layers, as keys of a run.
    pub fn read_norms(reader: &mut Reader, shown: fn(Param<'static>) -> Param<'static>) -> Result<Value> {
        let mut norms = json!({});
        for (key, label, usual) in LAYER_NORMS {
            let options = NORMS.iter().map(|(id, title, _)| Choice::new(id, title)).collect();
            norms[key] = reader
                .choice(
                    shown(Param::new(key, label, "The ball whose best point gives the direction.")),
                    options,
                    usual,
                )?
                .into();
        }
        Ok(norms)
    }
}

fn declare_layers(reader: &mut Reader) -> Result<bool> {
    let norms =
        Choice::list(&[("layers", "One for each layer"), ("euclidean", "Euclidean"), ("sign", "Sign (largest entry)")]);
    let param =
        Param::new("norm", "Norm", "A matrix norm for each layer and RMS for biases, or one norm over all weights.");
    let is_layered = reader.choice(param, norms, "layers")? == "layers";
    reader.number(RADIUS)?;
    if is_layered {
        Layers::read_norms(reader, |param| param)?;
        for (key, label, usual) in
            [("output_radius", "Last layer's radius", 10.0), ("bias_radius", "Biases' radius", 1.0)]
        {
            reader.number(
                Param::new(key, label, "It takes the place of the radius there.")
                    .number(usual, Range::POSITIVE.log_slider(0.1, 100.0)),
            )?;
        }
    }
    reader.number(ALPHA.with_default(0.1))?;
    reader.flag(CONSTRAINED, false)
}

/// Every optimizer that a network can have.
pub fn methods() -> Vec<&'static Method> {
    let for_networks = |method: &'static Method| match method.id {
        "scion" => vec![&LAYERED_SCION],
        "clipped-scion" => vec![&LAYERED_CLIPPED_SCION, &MUON],
        _ => vec![method],
    };
    METHODS.iter().flat_map(for_networks).collect()
}

/// [`Optimizer::new`] for a network.
pub fn optimizer(spec: &Value, steps: usize) -> Result<Optimizer> {
    Optimizer::among(spec, steps, &methods())
}

/// The product of a ball for each block of a network.
pub struct Layers {
    balls: Vec<(Block, Norm, f64)>,
    newton_schulz: NewtonSchulz,
}

impl Layers {
    pub fn new(optimizer: &Optimizer, network: &Network) -> Self {
        let named =
            |key: &str| NORMS.iter().find(|norm| optimizer.values[key] == norm.0).map_or(Norm::Spectral, |norm| norm.2);
        let radius = |key| optimizer.number(key).unwrap_or(1.0);
        let mut balls = Vec::new();
        for (index, layer) in network.layers.iter().enumerate() {
            balls.push(match index {
                _ if index + 1 == network.layers.len() => {
                    (layer.weights, named("output_norm"), radius("output_radius"))
                }
                0 => (layer.weights, named("input_norm"), radius("radius")),
                _ => (layer.weights, named("hidden_norm"), radius("radius")),
            });
            balls.extend(layer.bias.map(|bias| (bias, Norm::Rms, radius("bias_radius"))));
        }
        Self { balls, newton_schulz: NewtonSchulz::like(network) }
    }
}

impl Ball<f64> for Layers {
    fn corner(&self, d: &[f64]) -> Vec<f64> {
        let corner = |&(block, norm, radius): &(Block, Norm, f64)| {
            norm.direction(&d[block.range()], block.shape(), &self.newton_schulz).into_iter().map(move |u| radius * u)
        };
        self.balls.iter().flat_map(corner).collect()
    }

    fn size(&self, v: &[f64]) -> f64 {
        self.balls
            .iter()
            .map(|(block, norm, radius)| norm.size(&v[block.range()], block.shape()) / radius)
            .fold(0.0, f64::max)
    }
}

struct Muon {
    mu: f64,
    m: Vec<f64>,
    hidden: Vec<Block>,
    newton_schulz: NewtonSchulz,
    /// The other weights, their optimizer, and its rate over Muon's.
    others: Vec<usize>,
    adam: Box<dyn Rule<f64> + Send + Sync>,
    adam_share: f64,
}

impl Muon {
    fn new(optimizer: &Optimizer, network: &Network) -> Option<Self> {
        let hidden: Vec<Block> = network.layers.split_last()?.1.iter().map(|layer| layer.weights).collect();
        let others: Vec<usize> =
            (0..network.size).filter(|index| hidden.iter().all(|block| !block.range().contains(index))).collect();
        let adam =
            Optimizer::new(&json!({"optimizer": "adam"}), 1).ok()?.rule(&vec![0.0; others.len()], &|_, value| value)?;
        let adam_share = optimizer.number("adam_lr")? / optimizer.lr()?.max(f64::MIN_POSITIVE.sqrt());
        let mu = optimizer.number("momentum")?;
        let newton_schulz = NewtonSchulz::like(network);
        Some(Self { mu, m: vec![0.0; network.size], hidden, newton_schulz, others, adam, adam_share })
    }
}

impl Rule<f64> for Muon {
    fn step(&mut self, x: &mut [f64], StepInput { t, lr }: StepInput<f64>, oracle: &mut dyn Oracle<f64>) -> f64 {
        let g = oracle.gradient(x);
        let mu = self.mu;
        for block in &self.hidden {
            let ahead = |(m, g): (&mut f64, &f64)| {
                *m = mu * *m + (1.0 - mu) * g;
                mu * *m + (1.0 - mu) * g
            };
            let ahead: Vec<f64> = self.m[block.range()].iter_mut().zip(&g[block.range()]).map(ahead).collect();
            let scale = (block.rows as f64 / block.columns as f64).max(1.0).sqrt();
            let u = self.newton_schulz.orthogonalize(&ahead, block.shape());
            x[block.range()].iter_mut().zip(u).for_each(|(x, u)| *x -= lr * scale * u);
        }
        let (mut rest, g): (Vec<f64>, Vec<f64>) = self.others.iter().map(|&index| (x[index], g[index])).unzip();
        self.adam.step(&mut rest, StepInput { t, lr: lr * self.adam_share }, &mut Known(g));
        self.others.iter().zip(rest).for_each(|(&index, moved)| x[index] = moved);
        lr
    }

    fn state(&mut self) -> State<'_, f64> {
        vec![("m", &mut self.m)]
    }
}

/// The optimizer in its first state.
pub fn driver(optimizer: &Optimizer, network: &Network, start: &[f64]) -> Driver {
    let settings = optimizer.settings(&|_, value| value);
    if settings.is("norm", "layers") && optimizer.method.family == Family::Clipping {
        return Driver::Rule(Box::new(Scion::new(&settings, Layers::new(optimizer, network), network.size)));
    }
    match (optimizer.method.id == MUON.id).then(|| Muon::new(optimizer, network)).flatten() {
        Some(muon) => Driver::Rule(Box::new(muon)),
        None => Driver::new(optimizer, start, settings.lift),
    }
}
