//! Interpolation: the loss of every class is required to be zero.

mod report;

use super::method::{Form, Interpolation, TrainingHistory};
use super::solver::{Defaults, FormDefaults, PrimalConfig, SolverConfig};
use super::{FIXED_COLOUR, WEIGHTS, claims};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::input::Dataset;
use talweg_core::report::Report;
use talweg_core::scalar::extent;
use talweg_core::spec::{Param, Range, Reader};
use talweg_core::text::format_significant;
use talweg_lab::claims::add_tests;
use talweg_lab::dataset::Need;
use talweg_lab::paper::read_seeds;
use talweg_lab::{Experiment, MethodRuns, Runner, Stage, Staged};
use talweg_perceptron::setup::DIGITS;
use talweg_perceptron::split::{DataConfig, LoadedData};
use talweg_perceptron::{Activation, Initial, Network};

const WIDTH: usize = 32;
const BATCH: usize = 128;
/// The losses of the classes are measured at every so many records.
const RECORD_STRIDE: usize = 4;
const DEFAULTS: Defaults = Defaults {
    form: "simultaneous",
    nested: FormDefaults { dual_lr: 0.05, lr: 0.1, steps: 2000 },
    simultaneous: FormDefaults { dual_lr: 3e-3, lr: 0.1, steps: 2000 },
    augmented: FormDefaults { dual_lr: 0.01, lr: 0.05, steps: 2000 },
    // The classes' first losses are large, so a heavier penalty would overshoot.
    penalty: 0.1,
};

pub(super) struct InterpolationLab {
    data: DataConfig,
    solver: SolverConfig,
    weight_decay: f64,
    /// The baseline's.
    weight: f64,
    seeds: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Trial {
    /// Without its `thetas`, which would fill the cache.
    history: TrainingHistory,
    theta: Vec<f64>,
    /// Each class's training loss during training, on the first seed alone.
    earlier_losses: Vec<Vec<f64>>,
    final_losses: Vec<f64>,
    accuracy: f64,
}

impl Trial {
    fn worst_loss(&self) -> f64 {
        let [_, worst] = extent(self.final_losses.iter().copied());
        worst
    }

    fn unevenness(&self) -> f64 {
        let [best, worst] = extent(self.final_losses.iter().copied());
        worst / best
    }
}

type Runs = MethodRuns<Form, Trial>;

fn network(data: &Dataset) -> Network {
    Network::new(&[data.features.len(), WIDTH, data.classes.len()], 2, Activation::Relu, true)
}

#[derive(Serialize)]
struct TrialStage<'a> {
    data: &'a Staged<LoadedData>,
    primal: PrimalConfig,
    weight_decay: f64,
    form: Form,
    seed: u64,
    is_first_seed: bool,
}

impl Stage for TrialStage<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let [train, test] = self.data.split(self.seed)?.examples();
        let network = &network(&self.data.dataset);
        let is_pooled = matches!(self.form, Form::Weighted(_));
        let problem = Interpolation { network, train: &train, batch: BATCH, seed: self.seed, is_pooled };
        let optimizer = json!({
            "optimizer": "momentum",
            "lr": self.primal.lr,
            "weight_decay": self.weight_decay,
            "schedule": {"kind": "cosine"},
        });
        let start = network.initial_weights(Initial::UniformWithBiases, self.seed);
        let mut history = self.form.solve(runner, &problem, &optimizer, self.primal.steps, start).await?;

        let theta = history.theta().to_vec();
        let thetas = std::mem::take(&mut history.thetas);
        let mut earlier_losses = Vec::new();
        if self.is_first_seed {
            earlier_losses.extend(thetas.iter().step_by(RECORD_STRIDE).map(|theta| problem.class_losses(theta)));
        }
        let final_losses = problem.class_losses(&theta);
        let accuracy = network.score(&theta, &test).accuracy;
        Ok(Trial { history, theta, earlier_losses, final_losses, accuracy })
    }

    fn checkpoints(&self) -> usize {
        self.primal.steps
    }
}

impl InterpolationLab {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let data = DataConfig::read(reader, &[DIGITS], Need::Classes, 0.668)?;
        let solver = SolverConfig::read(reader, &DEFAULTS)?;
        let param = Param::new("weight", "Fixed weight w", "The baseline minimises w times the mean cross-entropy.");
        let weight = reader.number(param.main().number(8.0, WEIGHTS.log_slider(0.25, 32.0)))?;
        let param = Param::new("weight_decay", "Weight decay", "With multipliers, it is the whole objective.");
        let weight_decay = reader.number(param.number(5e-3, Range::closed(0.0, 10.0).log_slider(1e-4, 0.1)))?;
        let seeds = read_seeds(reader, seed, 5)?;
        Ok(Self { data, solver, weight_decay, weight, seeds })
    }

    async fn compare(&self, runner: &Runner<'_>) -> Result<Report> {
        let title = format!("w = {}", format_significant(self.weight, 3));
        let fixed = MethodRuns::new("fixed", title, FIXED_COLOUR, Form::Weighted(vec![self.weight]));
        let methods = vec![self.solver.runs(), fixed];
        runner.expect_runs(methods.len() * self.seeds.len());
        let data = self.data.load(runner).await?;

        let trial = |form, seed| TrialStage {
            data: &data,
            primal: self.solver.primal,
            weight_decay: self.weight_decay,
            form,
            seed,
            is_first_seed: seed == self.seeds[0],
        };
        let summary = |methods: &[Runs]| self.summary(runner.report(), &data.dataset.classes, methods);
        let methods = runner.compare(methods, &self.seeds, trial, summary).await?;

        let mut report = summary(&methods);
        add_tests(&mut report, claims::scoped(&self.solver, report::tests(&methods[0], &methods[1])));
        let split = data.split(self.seeds[0])?;
        let predictions = network(&split.data).classify(&methods[0].trials[0].theta, &split.data.rows.concat());
        report.figures.push(report::predictions_export(&split, &predictions));
        Ok(report)
    }
}

impl Experiment for InterpolationLab {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.compare(runner))
    }
}
