//! Any optimizers on minibatches of the rows. They minimize half the mean cost of a row.

use super::Problem;
use super::data::Data;
use super::estimate::Estimate;
use super::method::objective::{Objective, Rows};
use super::svrg::SVRG;
use serde::Serialize;
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::optim::constrained::Constraints;
use talweg_core::optim::{DIVERGENCE_FACTOR, Driver, FullOracle, METHODS, Optimizer, Oracle, Trainer, TypicalRates};
use talweg_core::random::{Distribution, Stream};
use talweg_core::scalar::arg_max;
use talweg_core::spec::{Kind, Param, Prominence, Range, Reader, Swatch};
use talweg_core::text::round_to;
use talweg_lab::repeats::TUNING_OFFSET;
use talweg_lab::{Runner, Stage, Staged, roster};

/// A run is recorded at so many times after its start.
const RECORDS: usize = 150;
const MAX_STEPS: usize = 5_000_000;
/// Tuning tries 10^(k/3) for these k.
const RATE_EXPONENTS: std::ops::RangeInclusive<i32> = -27..=9;

pub(super) struct Race {
    pub optimizers: Vec<Optimizer>,
    pub names: Vec<String>,
    pub swatches: Vec<Swatch>,
    pub batch: usize,
    pub epochs: usize,
    tunes: bool,
}

impl Race {
    pub fn read(reader: &mut Reader, data: &Data, constraints: Option<&Arc<Constraints>>) -> Result<Self> {
        let param =
            Param::new("batch", "Batch", "The rows that a gradient takes, drawn with replacement. 0 takes all.");
        let batch = reader.count(param.number(8.0, Range::whole(0, 100_000).slider(0.0, 128.0)))?;
        let batch = if batch == 0 { data.rows.count() } else { batch.min(data.rows.count()) };
        let param = Param::new("epochs", "Epochs", "The work of each optimizer, in passes over the rows.");
        let epochs = reader.count(param.number(30.0, Range::whole(1, 100_000).log_slider(1.0, 1000.0)))?;
        let steps =
            (epochs as u64 * data.rows.count() as u64).div_ceil(batch as u64).min(MAX_STEPS as u64 + 1) as usize;

        let mut methods = Vec::from_iter(METHODS);
        methods.insert(1, &SVRG);
        let dimension = data.parameters.len();
        let read_run = |reader: &mut Reader| {
            // Two epochs of batches, as in the paper.
            reader.preset = json!({"snapshot_every": (2 * data.rows.count()).div_ceil(batch)});
            let optimizer = Optimizer::read_among(reader, steps, TypicalRates::default(), &methods)?;
            optimizer.with_shapes(reader, dimension)?.constrained(reader, constraints, dimension)
        };
        let default = reader.preset.get("runs").cloned().unwrap_or(json!([]));
        let (optimizers, swatches) =
            roster::read(reader, &default, &["adam", "sgd", "svrg", "momentum", "lbfgs"], &read_run)?;
        if !optimizers.is_empty() && steps > MAX_STEPS {
            return Err(reader.error("epochs", format!("Epochs × rows / batch is at most {MAX_STEPS}.")));
        }

        let tunes = reader.flag(
            Param::new("tune", "Tune fairly", "Try the same rates for every optimizer, and use the best."),
            false,
        )?;
        reader.offer_as("tune", Kind::Action);
        for key in ["batch", "epochs", "tune"].into_iter().filter(|_| !optimizers.is_empty()) {
            reader.set_prominence(key, Prominence::Main);
        }
        Ok(Self { names: roster::names(&optimizers), optimizers, swatches, batch, epochs, tunes })
    }

    pub async fn run(
        &self,
        runner: &Runner<'_>,
        problem: &Problem,
        estimate: &Staged<Estimate>,
    ) -> Result<Vec<Staged<Trace>>> {
        runner.expect_runs(self.optimizers.len());
        let mut traces = Vec::new();
        for (index, optimizer) in self.optimizers.iter().enumerate() {
            let Self { batch, epochs, tunes, .. } = *self;
            traces.push(
                runner
                    .run(&format!("run {index}"), RunOnRows { problem, estimate, optimizer, batch, epochs, tunes })
                    .await?,
            );
        }
        Ok(traces)
    }
}

/// One step's batch, and a count of the rows that have been evaluated.
struct Batches<'a> {
    all: Objective<'a>,
    /// `None` for all rows.
    batch: Option<Rows>,
    stream: Stream,
    evaluated: usize,
}

impl Batches<'_> {
    fn on_batch(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        let rows = self.batch.as_ref().unwrap_or(self.all.rows);
        self.evaluated += rows.count();
        let (loss, gradient) = Objective { rows, ..self.all }.mean_loss_and_gradient(x);
        (if loss.is_nan() { f64::INFINITY } else { loss }, gradient)
    }
}

impl Oracle<f64> for Batches<'_> {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        self.on_batch(x).1
    }

    fn full_gradient(&mut self, x: &[f64]) -> Vec<f64> {
        self.evaluated += self.all.rows.count();
        self.all.mean_loss_and_gradient(x).1
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.on_batch(x).0
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.stream.draw(distribution)
    }
}

impl FullOracle for Batches<'_> {
    fn known_loss(&mut self, x: &[f64]) -> f64 {
        let evaluated = self.evaluated;
        let loss = self.loss(x);
        self.evaluated = evaluated;
        loss
    }

    fn loss_and_gradient(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        self.on_batch(x)
    }
}

#[derive(Default)]
pub(super) struct Trace {
    /// The rate that tuning chose.
    pub lr: Option<f64>,
    pub epochs: Vec<f64>,
    pub points: Vec<Vec<f64>>,
    /// On all rows.
    pub costs: Vec<f64>,
    pub has_failed: bool,
}

#[derive(Serialize)]
struct RunOnRows<'a> {
    problem: &'a Problem,
    estimate: &'a Staged<Estimate>,
    optimizer: &'a Optimizer,
    batch: usize,
    epochs: usize,
    tunes: bool,
}

impl RunOnRows<'_> {
    /// A step that overdraws the budget is not recorded.
    async fn trace(&self, runner: &Runner<'_>, optimizer: &Optimizer, seed: u64, records: usize) -> Result<Trace> {
        let all = self.problem.objective(self.estimate.scale);
        let count = all.rows.count();
        let start = self.estimate.start.clone();
        let mut trainer = Trainer::with_driver(
            optimizer,
            Driver::new(optimizer, &start, &|_, value| value),
            start,
            optimizer.steps(),
        );
        let mut oracle = Batches { all, batch: None, stream: Stream::new(seed, "rule", &[]), evaluated: 0 };
        let mut draws = Stream::new(seed, "batches", &[]);

        let mut trace = Trace::default();
        let mut last = (0.0, trainer.weights.clone());
        let record = |trace: &mut Trace, (epochs, point): (f64, Vec<f64>)| {
            let cost = all.cost(&point);
            trace.has_failed =
                cost.is_nan() || cost > DIVERGENCE_FACTOR * trace.costs.first().unwrap_or(&cost).max(1.0);
            trace.epochs.push(epochs);
            trace.points.push(point);
            trace.costs.push(cost);
        };
        record(&mut trace, last.clone());
        while trainer.t < optimizer.steps().max(self.epochs) && !trace.has_failed && !trainer.driver.has_stopped() {
            if trainer.t.is_multiple_of(64) || oracle.batch.is_none() {
                runner.checkpoint().await?;
            }
            if self.batch < count && !optimizer.method.family.is_search() {
                oracle.batch = Some(all.rows.chosen(&Vec::from_iter((0..self.batch).map(|_| draws.below(count)))));
            }
            let has_moved = trainer.step(&mut oracle).is_some();
            let epochs = oracle.evaluated as f64 / count as f64;
            if !has_moved || epochs > self.epochs as f64 + self.batch as f64 / count as f64 {
                break;
            }
            last = (epochs, trainer.weights.clone());
            let is_due = epochs * records as f64 >= (trace.epochs.len() * self.epochs) as f64;
            if is_due || last.1.iter().any(|value| !value.is_finite()) {
                record(&mut trace, last.clone());
            }
        }
        if trace.points.last() != Some(&last.1) && !trace.has_failed {
            record(&mut trace, last);
        }
        Ok(trace)
    }

    /// On other batches than the race's. An end outside the constraints does not count.
    async fn best_rate(&self, runner: &Runner<'_>) -> Result<f64> {
        let rates = Vec::from_iter(RATE_EXPONENTS.map(|k| round_to(libm::exp10(f64::from(k) / 3.0), 2)));
        let mut optimizer = self.optimizer.clone();
        let mut costs = Vec::new();
        for &rate in &rates {
            optimizer.set_lr(rate);
            let trace = self.trace(runner, &optimizer, self.problem.seed + TUNING_OFFSET, 1).await?;
            let last = trace.costs.len() - 1;
            let is_feasible = self
                .problem
                .constraints
                .as_ref()
                .is_none_or(|constraints| constraints.set().holds(&trace.points[last], 1e-3));
            costs.push(if is_feasible { trace.costs[last] } else { f64::NAN });
        }
        Ok(rates[arg_max(costs.iter().map(|cost| -cost))])
    }
}

impl Stage for RunOnRows<'_> {
    type Output = Trace;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trace> {
        let mut optimizer = self.optimizer.clone();
        let lr = if self.tunes && optimizer.uses_rate() { Some(self.best_rate(runner).await?) } else { None };
        lr.into_iter().for_each(|lr| optimizer.set_lr(lr));
        Ok(Trace { lr, ..self.trace(runner, &optimizer, self.problem.seed, RECORDS).await? })
    }
}
