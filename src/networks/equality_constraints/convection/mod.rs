//! The convection equation, whose three conditions are the constraints.

mod report;

use super::method::{Convection, Form, TrainingHistory};
use super::solver::{Defaults, FormDefaults, PrimalConfig, SolverConfig};
use super::{FIXED_COLOUR, WEIGHTS, claims};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::f64::consts::TAU;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::random::Stream;
use talweg_core::report::{Axis, Point, Report};
use talweg_core::scalar::{distance, norm};
use talweg_core::spec::{Param, Range, Reader};
use talweg_core::text::format_vector;
use talweg_lab::claims::add_tests;
use talweg_lab::paper::read_seeds;
use talweg_lab::{Experiment, MethodRuns, Runner, Stage};
use talweg_perceptron::{Activation, Initial, Network};

const T_RANGE: [f64; 2] = [0.0, 1.0];
const X_RANGE: [f64; 2] = [0.0, TAU];
const T_SAMPLES: usize = 65;
const X_SAMPLES: usize = 64;
/// The solution is sampled at every so many records.
const RECORD_STRIDE: usize = 4;
const EQUAL_WEIGHTS: [f64; 3] = [1.0; 3];
const DEFAULTS: Defaults = Defaults {
    form: "simultaneous",
    nested: FormDefaults { dual_lr: 1.0, lr: 5e-3, steps: 4000 },
    simultaneous: FormDefaults { dual_lr: 0.01, lr: 5e-3, steps: 4000 },
    augmented: FormDefaults { dual_lr: 0.05, lr: 5e-3, steps: 4000 },
    penalty: 1.0,
};

pub(super) struct ConvectionLab {
    beta: f64,
    points: usize,
    solver: SolverConfig,
    /// The baseline's.
    weights: Vec<f64>,
    seeds: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Trial {
    /// Without its `thetas`, which would fill the cache.
    history: TrainingHistory,
    /// On the grid: during training, and at the end.
    solutions: Vec<Vec<f64>>,
    /// Their relative L2 errors.
    errors: Vec<f64>,
}

impl Trial {
    fn final_error(&self) -> f64 {
        self.errors[self.errors.len() - 1]
    }
}

type Runs = MethodRuns<Form, Trial>;

/// As (x, t), with a row for each x.
fn grid() -> Vec<Point> {
    let ts = Axis::new("", T_RANGE, false).samples(T_SAMPLES);
    let xs = Axis::new("", X_RANGE, false).samples(X_SAMPLES);
    xs.iter().flat_map(|&x| ts.iter().map(move |&t| [x, t])).collect()
}

fn exact_solution(beta: f64) -> Vec<f64> {
    grid().into_iter().map(|point| Convection::exact(beta, point)).collect()
}

#[derive(Serialize)]
struct TrialStage {
    beta: f64,
    points: usize,
    primal: PrimalConfig,
    form: Form,
    seed: u64,
}

impl Stage for TrialStage {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let network = &Network::new(&[2, 24, 24, 24, 1], 4, Activation::Tanh, false);
        let points = &|step: usize| {
            let mut stream = Stream::new(self.seed, "points", &[step]);
            (0..self.points).map(|_| [TAU * stream.uniform(), stream.uniform()]).collect()
        };
        let problem = Convection { network, beta: self.beta, points };
        let optimizer = json!({"optimizer": "adam", "lr": self.primal.lr, "schedule": {"kind": "cosine"}});
        let start = network.initial_weights(Initial::UniformWithBiases, self.seed);
        let mut history = self.form.solve(runner, &problem, &optimizer, self.primal.steps, start).await?;

        let grid = grid();
        let exact = exact_solution(self.beta);
        let thetas = std::mem::take(&mut history.thetas);
        let sampled = thetas.iter().step_by(RECORD_STRIDE).chain(thetas.last());
        let solutions: Vec<Vec<f64>> = sampled.map(|theta| network.predict(theta, grid.as_flattened())).collect();
        let errors = solutions.iter().map(|solution| distance(solution, &exact) / norm(&exact)).collect();
        Ok(Trial { history, solutions, errors })
    }

    fn checkpoints(&self) -> usize {
        self.primal.steps
    }
}

fn fixed_weight_runs(id: &str, colour: usize, weights: &[f64]) -> Runs {
    MethodRuns::new(id, format!("w = {}", format_vector(weights, 3)), colour, Form::Weighted(weights.to_vec()))
}

impl ConvectionLab {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let param = Param::new("beta", "Speed β", "A faster wave is harder to learn.").main();
        let beta = reader.number(param.number(10.0, Range::closed(-100.0, 100.0).slider(1.0, 30.0)))?;
        let solver = SolverConfig::read(reader, &DEFAULTS)?;

        let help = "For the initial condition, the boundary and the equation. Equal weights are always run too.";
        let param = Param::new("weights", "Fixed weights", help).main();
        let weights = reader.numbers(param, WEIGHTS, &[100.0, 100.0, 1.0], &|weights| {
            if weights.len() == 3 { Ok(weights) } else { Err(Error::input("Expected three weights.")) }
        })?;

        let param = Param::new("points", "Collocation points", "The random points (x, t) at which each step tests u.");
        let points = reader.count(param.number(32.0, Range::whole(1, 4096).log_slider(8.0, 512.0)))?;
        let seeds = read_seeds(reader, seed, 1)?;
        Ok(Self { beta, points, solver, weights, seeds })
    }

    async fn compare(&self, runner: &Runner<'_>) -> Result<Report> {
        let mut methods = vec![self.solver.runs(), fixed_weight_runs("equal", 2, &EQUAL_WEIGHTS)];
        if self.weights != EQUAL_WEIGHTS {
            methods.push(fixed_weight_runs("fixed", FIXED_COLOUR, &self.weights));
        }
        runner.expect_runs(methods.len() * self.seeds.len());

        let trial =
            |form, seed| TrialStage { beta: self.beta, points: self.points, primal: self.solver.primal, form, seed };
        let summary = |methods: &[Runs]| self.summary(runner.report(), methods);
        let methods = runner.compare(methods, &self.seeds, trial, summary).await?;

        let mut report = summary(&methods);
        add_tests(&mut report, claims::scoped(&self.solver, report::tests(&methods)));
        Ok(report)
    }
}

impl Experiment for ConvectionLab {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.compare(runner))
    }
}
