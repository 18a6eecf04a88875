//! What the labs of networks share: the data, the network and the length of its training.

mod keys;

pub use keys::{BATCH, INITIAL_SCALE, LAYER_RATE, WIDTH};

use crate::{Architecture, History, Network, Plan, TrainingShare, TrainingTask};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::input::{Dataset, samples};
use talweg_core::optim::Optimizer;
use talweg_core::spec::{Param, Reader};
use talweg_lab::dataset::{BREAST_CANCER, Need, Sample, Source};
use talweg_lab::{Runner, Stage, Staged, paper};

/// In one network. A run keeps at least eleven copies of them.
pub const MAX_WEIGHTS: usize = 400_000;

/// A sample that needs neither standardisation nor a credit.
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

/// The data of the lessons.
const LESSON_SAMPLES: [Sample; 4] = [
    toy("chebyshev", "A polynomial at 25 points", samples::chebyshev),
    toy("modular-addition", "Addition modulo 23", samples::modular_addition),
    toy("noise-8", "Noise with 8 inputs", || samples::noise(8)),
    toy("noise-16", "Noise with 16 inputs", || samples::noise(16)),
];

/// The data and the network. As a stage, it loads the one and builds the other.
#[derive(Serialize)]
struct TaskConfig<'a> {
    source: &'a Source,
    share: TrainingShare,
    architecture: &'a Architecture,
}

pub struct LoadedTask {
    pub data: Dataset,
    pub share: TrainingShare,
    pub task: TrainingTask,
}

impl TaskConfig<'_> {
    fn load(&self) -> LoadedTask {
        let data = self.source.load(|row| self.share.includes(row));
        let network = self.architecture.network(data.features.len(), data.classes.len());
        LoadedTask { task: TrainingTask::new(&data, network, self.share), share: self.share, data }
    }
}

impl Stage for TaskConfig<'_> {
    type Output = LoadedTask;

    async fn compute(&self, _: &Runner<'_>) -> Result<LoadedTask> {
        Ok(self.load())
    }
}

/// The stage that trains a network with one optimizer on one seed.
#[derive(Serialize)]
pub struct TrainingRun<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub optimizer: &'a Optimizer,
    pub plan: Plan,
    pub seed: u64,
}

impl Stage for TrainingRun<'_> {
    type Output = History;

    async fn compute(&self, runner: &Runner<'_>) -> Result<History> {
        self.loaded.task.train(runner, self.optimizer, self.plan, self.seed).await
    }

    fn checkpoints(&self) -> usize {
        self.plan.steps
    }
}

pub struct Setup {
    pub source: Source,
    pub share: TrainingShare,
    pub architecture: Architecture,
    /// It scores only the last weights.
    pub plan: Plan,
    /// The data's features and classes.
    shape: [usize; 2],
}

impl Setup {
    fn read_among(reader: &mut Reader, samples: &[Sample], prominence: keys::Prominence) -> Result<Self> {
        let source = Source::read(reader, samples, Need::Anything)?;
        let architecture = keys::read_architecture(reader, prominence)?;
        let plan = keys::read_plan(reader)?;
        let size = source.size();
        let setup =
            Self { source, share: TrainingShare::USUAL, architecture, plan, shape: [size.features, size.classes] };
        setup.check_size(&setup.architecture).map_err(|message| reader.error("hidden", message))?;
        Ok(setup)
    }

    /// `prominence` makes the hidden layers a main control, or leaves them as they are.
    pub fn read(reader: &mut Reader, prominence: keys::Prominence) -> Result<Self> {
        Self::read_among(reader, &SAMPLES, prominence)
    }

    /// The data sets that [`read_in_full`](Self::read_in_full) offers.
    pub fn samples() -> Vec<Sample> {
        [&SAMPLES[..], &LESSON_SAMPLES].concat()
    }

    /// With the keys that shape the dynamics: the loss, the parametrization, and each layer's scale and rate.
    pub fn read_in_full(reader: &mut Reader) -> Result<Self> {
        let mut setup = Self::read_among(reader, &Self::samples(), Param::main)?;
        keys::read_dynamics(reader, &mut setup.architecture)?;
        setup.share = keys::read_share(reader)?;
        Ok(setup)
    }

    /// The network that this architecture has on the data.
    pub fn network_of(&self, architecture: &Architecture) -> Network {
        architecture.network(self.shape[0], self.shape[1])
    }

    pub fn network(&self) -> Network {
        self.network_of(&self.architecture)
    }

    pub fn check_size(&self, architecture: &Architecture) -> Result<(), String> {
        let size = self.network_of(architecture).size;
        if size <= MAX_WEIGHTS {
            return Ok(());
        }
        Err(format!("A network has at most {MAX_WEIGHTS} weights, but these layers would have {size}."))
    }

    fn task_config(&self) -> TaskConfig<'_> {
        TaskConfig { source: &self.source, share: self.share, architecture: &self.architecture }
    }

    pub fn load(&self) -> LoadedTask {
        self.task_config().load()
    }

    /// [`load`](Self::load), as a stage.
    pub async fn task(&self, runner: &Runner<'_>) -> Result<Staged<LoadedTask>> {
        runner.stage("task", self.task_config()).await
    }
}

/// Where nothing is random, `seeds` is allowed but not offered.
pub fn read_seeds_if(reader: &mut Reader, is_random: bool, seed: u64, default: usize) -> Result<Vec<u64>> {
    let seeds = paper::read_seeds(reader, seed, default)?;
    if is_random {
        return Ok(seeds);
    }
    reader.hide("seeds");
    Ok(vec![seed])
}
