//! Scion and Clipped Scion with a norm for each layer.

use crate::norms::Norm;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::optim::scion::{Ball, CLIPPED_SCION, NormConfig, RADIUS, SCION, ScionConfig, VectorNorm};
use talweg_core::optim::{
    Algorithm, Constructor, Driver, Layout, Method, Orthogonalize, RateUnit, Role, RunSetup, read_number,
};
use talweg_core::spec::{Choice, Liftable, Param, Range, Reader};
use talweg_core::vectors::Block;

pub(super) const LAYERED_SCION: Method = Method {
    rate_unit: RateUnit::Length(1.0),
    constructor: Constructor::new(|reader| ScionConfig::read(reader).map(algorithm)),
    ..SCION
};

pub(super) const LAYERED_CLIPPED_SCION: Method = Method {
    rate_unit: RateUnit::Length(3.0),
    constructor: Constructor::new(|reader| ScionConfig::read_clipped(reader).map(algorithm)),
    ..CLIPPED_SCION
};

const NORMS: [(&str, &str, Norm); 4] = [
    ("spectral", "Spectral", Norm::Spectral),
    ("sign", "Sign", Norm::Sign),
    ("column", "Column", Norm::Column),
    ("row", "Row", Norm::Row),
];

/// The keys of the first, the middle and the last layers' norms, each with its label and its default.
const INPUT_NORM: NormKey = ("input_norm", "First layer's norm", "spectral");
const HIDDEN_NORM: NormKey = ("hidden_norm", "Middle layers' norm", "spectral");
const OUTPUT_NORM: NormKey = ("output_norm", "Last layer's norm", "sign");

type NormKey = (&'static str, &'static str, &'static str);
type ShowParam = fn(Param<'static>) -> Param<'static>;

/// The norm's id, and the norm.
fn read_norm(reader: &mut Reader, (key, label, default): NormKey, show: ShowParam) -> Result<(&'static str, Norm)> {
    let param = show(Param::new(key, label, "The ball whose best point gives the direction."));
    let options = NORMS.iter().map(|(id, title, _)| Choice::new(id, title)).collect();
    let chosen = reader.choice(param, options, default)?;
    let found = NORMS.into_iter().find(|(id, _, _)| *id == chosen);
    found.map(|(id, _, norm)| (id, norm)).ok_or_else(|| Error::Internal("A norm is missing from its list.".into()))
}

struct LayerNorms {
    input: Norm,
    hidden: Norm,
    output: Norm,
    output_radius: Liftable,
    bias_radius: Liftable,
}

impl LayerNorms {
    fn read(reader: &mut Reader) -> Result<Self> {
        let (_, input) = read_norm(reader, INPUT_NORM, |param| param)?;
        let (_, hidden) = read_norm(reader, HIDDEN_NORM, |param| param)?;
        let (_, output) = read_norm(reader, OUTPUT_NORM, |param| param)?;

        let help = "It takes the place of the radius there.";
        let range = Range::POSITIVE.log_slider(0.1, 100.0);
        let param = Param::new("output_radius", "Last layer's radius", help);
        let output_radius = read_number(reader, param.number(10.0, range))?;
        let param = Param::new("bias_radius", "Biases' radius", help);
        let bias_radius = read_number(reader, param.number(1.0, range))?;
        Ok(Self { input, hidden, output, output_radius, bias_radius })
    }

    fn ball(&self, radius: f64, layout: &Layout<f64>, setup: &RunSetup<f64>) -> Layers {
        let mut balls = Vec::new();
        for (index, tensor) in layout.tensors.iter().enumerate() {
            let (norm, radius) = match tensor.role {
                Role::Bias => (Norm::Rms, setup.value(&self.bias_radius)),
                Role::Output => (self.output, setup.value(&self.output_radius)),
                Role::Hidden => (if index == 0 { self.input } else { self.hidden }, radius),
            };
            balls.push(BlockBall { block: tensor.block, norm, radius });
        }
        Layers { balls, orthogonalize: layout.orthogonalize }
    }
}

/// A norm for each layer, or else one over all weights.
struct NetworkNorm {
    whole: VectorNorm,
    layers: Option<LayerNorms>,
}

impl NormConfig for NetworkNorm {
    const DEFAULT_ALPHA: f64 = 0.1;

    fn read(reader: &mut Reader) -> Result<Self> {
        const LAYERS: (&str, &str) = ("layers", "One for each layer");

        let help = "A matrix norm for each layer and RMS for biases, or one norm over all weights.";
        let options = Choice::list(&[LAYERS, VectorNorm::EUCLIDEAN, VectorNorm::SIGN]);
        let norm = reader.choice(Param::new("norm", "Norm", help), options, LAYERS.0)?;
        let radius = read_number(reader, RADIUS)?;
        let layers = if norm == LAYERS.0 { Some(LayerNorms::read(reader)?) } else { None };
        Ok(Self { whole: VectorNorm { radius, is_sign: norm == VectorNorm::SIGN.0 }, layers })
    }
}

fn algorithm(config: ScionConfig<NetworkNorm>) -> Algorithm {
    Algorithm::new(move |setup| {
        let whole = config.norm.whole.ball(setup);
        Driver::Rule(match config.norm.layers.as_ref().zip(setup.network) {
            Some((norms, layout)) => config.rule_on(norms.ball(whole.radius, layout, setup), setup),
            None => config.rule_on(whole, setup),
        })
    })
}

struct BlockBall {
    block: Block,
    norm: Norm,
    radius: f64,
}

/// The product of a ball for each block of a network.
pub struct Layers {
    balls: Vec<BlockBall>,
    orthogonalize: Orthogonalize<f64>,
}

impl Layers {
    /// The norms of the first, the middle and the last layers, as keys of a run.
    pub fn read_norms(reader: &mut Reader, show: ShowParam) -> Result<Value> {
        let mut norms = json!({});
        for key in [INPUT_NORM, HIDDEN_NORM, OUTPUT_NORM] {
            let (id, _) = read_norm(reader, key, show)?;
            norms[key.0] = id.into();
        }
        Ok(norms)
    }
}

impl Ball<f64> for Layers {
    fn corner(&self, d: &[f64]) -> Vec<f64> {
        let mut corner = Vec::new();
        for BlockBall { block, norm, radius } in &self.balls {
            let u = norm.direction(&d[block.range()], block.shape(), self.orthogonalize);
            corner.extend(u.iter().map(|u| radius * u));
        }
        corner
    }

    fn size(&self, v: &[f64]) -> f64 {
        let size = |ball: &BlockBall| ball.norm.size(&v[ball.block.range()], ball.block.shape()) / ball.radius;
        self.balls.iter().map(size).fold(0.0, f64::max)
    }
}
