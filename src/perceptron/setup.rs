//! What the labs of networks share: the data, the network and the length of its training.

use crate::is_training_row;
use crate::{Activation, Initial, MAX_WIDTH, Plan, TrainingTask};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Dataset, samples};
use talweg_core::spec::{Choice, Param, Range, Reader};
use talweg_lab::Runner;
use talweg_lab::dataset::{BREAST_CANCER, DATA_KEYS, Need, Sample, Source};
use talweg_lab::paper;

const NETWORK_KEYS: &[&str] = &["hidden", "activation", "biases"];
const MOST_LAYERS: usize = 6;

pub const fn toy(id: &'static str, title: &'static str, load: fn() -> Dataset) -> Sample {
    Sample { id, title, load, is_scaled: true, credit: "" }
}

pub const DIGITS: Sample = Sample {
    credit: " Data: Alpaydin and Kaynak, UCI Machine Learning Repository, CC BY 4.0.",
    ..toy("digits", "Handwritten digits (8 × 8)", samples::digits)
};

const SAMPLES: [Sample; 5] = [
    DIGITS,
    toy("spirals", "Two spirals", samples::spirals),
    toy("moons", "Two moons", samples::moons),
    toy("rings", "Two rings", samples::rings),
    BREAST_CANCER,
];

pub struct Setup {
    pub source: Source,
    hidden: Vec<usize>,
    activation: Activation,
    has_biases: bool,
    /// It scores only the last weights.
    pub plan: Plan,
}

impl Setup {
    /// `shown` makes the network's shape a main control, or leaves it.
    pub fn read(reader: &mut Reader, shown: fn(Param<'static>) -> Param<'static>) -> Result<Self> {
        let source = Source::read(reader, &SAMPLES, Need::Anything)?;
        let param =
            shown(Param::new("hidden", "Hidden layers", "The width of each hidden layer; none for a linear model."));
        let hidden = reader.numbers(param, Range::whole(1, MAX_WIDTH), &[32.0], &|widths| match widths.len() {
            ..=MOST_LAYERS => Ok(widths),
            _ => Err(Error::input(format!("There are at most {MOST_LAYERS} hidden layers."))),
        })?;
        let activations = Choice::list(&[("relu", "ReLU"), ("scaled-relu", "√2 · ReLU"), ("tanh", "tanh")]);
        let activation = match reader
            .choice(Param::new("activation", "Activation", "What follows each hidden layer."), activations, "relu")?
            .as_str()
        {
            "relu" => Activation::Relu,
            "tanh" => Activation::Tanh,
            _ => Activation::ScaledRelu,
        };
        let has_biases = reader.flag(Param::new("biases", "Biases", "Whether each layer adds a constant."), true)?;
        let param =
            Param::new("initial", "First weights", "Uniform within ±1/√fan-in, or orthogonal with a small last layer.");
        let initial =
            reader.choice(param, Choice::list(&[("uniform", "Uniform"), ("orthogonal", "Orthogonal")]), "uniform")?;
        let param = Param::new("batch", "Batch", "The rows of each step, drawn with replacement; 0 for all of them.");
        let batch = reader.count(param.number(32.0, Range::whole(0, 4096).slider(0.0, 256.0)))?;
        let param = Param::new("steps", "Steps", "The budget of every run.").main();
        let steps = reader.count(param.number(300.0, Range::whole(1, 50_000).log_slider(20.0, 3000.0)))?;
        let initial = if initial == "uniform" { Initial::Uniform } else { Initial::Orthogonal };
        let hidden = hidden.into_iter().map(|width| width as usize).collect();
        Ok(Self { source, hidden, activation, has_biases, plan: Plan { steps, batch, initial, score_intervals: 0 } })
    }

    pub fn load(&self) -> (Dataset, TrainingTask) {
        let data = self.source.load(is_training_row);
        let task = TrainingTask::new(&data, &self.hidden, self.has_biases, self.activation);
        (data, task)
    }

    pub async fn task(&self, runner: &Runner<'_>) -> Result<Arc<(Dataset, TrainingTask)>> {
        runner.stage_by_key("lesson", runner.key(&[DATA_KEYS, NETWORK_KEYS].concat()), async { Ok(self.load()) }).await
    }

    /// The key of a stage that trains.
    pub fn key(runner: &Runner) -> String {
        runner.key(&[DATA_KEYS, NETWORK_KEYS, &["initial", "batch", "steps", "seed"]].concat())
    }

    /// Such as “64-32-10”.
    pub fn shape(task: &TrainingTask) -> String {
        let layers = &task.network.layers;
        let widths = [layers[0].weights.columns].into_iter().chain(layers.iter().map(|layer| layer.weights.rows));
        widths.map(|width| width.to_string()).collect::<Vec<_>>().join("-")
    }
}

/// Where nothing is random, `seeds` is allowed but not offered.
pub fn read_seeds_if(reader: &mut Reader, is_random: bool, seed: u64, default: usize) -> Result<Vec<u64>> {
    let seeds = paper::read_seeds(reader, seed, default)?;
    if !is_random {
        reader.hide("seeds");
    }
    Ok(if is_random { seeds } else { vec![seed] })
}
