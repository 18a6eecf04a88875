//! One run of the race.

use super::features::{Diagnose, Record};
use super::repeats::Losses;
use super::result::{LandscapeRunStop, RunResult};
use super::tuning::RateSweep;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem, Trace};
use talweg_core::report::{ArrayRef, Arrays};
use talweg_core::spec::Swatch;
use talweg_lab::backend::{Preference, on_cpu};
use talweg_lab::sharpness::SharpnessCurves;
use talweg_lab::{Runner, Stage, Staged};

pub(super) const STEPS_PER_CHECKPOINT: usize = 64;

#[derive(Serialize)]
pub(super) struct TraceRun<'a> {
    pub problem: &'a Problem,
    pub optimizer: &'a Optimizer,
    /// Every lab that accepts the GPU has the same.
    #[serde(skip)]
    pub record: Option<Record>,
    /// They all agree on a run without constraints.
    #[serde(skip)]
    pub diagnose: Diagnose,
}

pub(super) struct TracedRun {
    pub trace: Trace,
    pub stop: LandscapeRunStop,
}

impl TraceRun<'_> {
    async fn trace(&self, runner: &Runner<'_>) -> Result<Trace> {
        match self.record {
            Some(record) if runner.preference() == Preference::Gpu => {
                if let Some(trace) = record(runner, self.problem, self.optimizer).await? {
                    return Ok(trace);
                }
            }
            _ => runner.note(on_cpu(runner, "paths", "they are kept in double precision")),
        }

        let mut run = OptimizerRun::new(self.problem, self.optimizer);
        let mut trace = Trace::empty(self.problem.start.len());
        while !trace.record(&mut run, STEPS_PER_CHECKPOINT) {
            runner.checkpoint().await?;
        }
        Ok(trace)
    }
}

impl Stage for TraceRun<'_> {
    type Output = TracedRun;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TracedRun> {
        let trace = self.trace(runner).await?;
        let stop = (self.diagnose)(self.problem, self.optimizer, &trace);
        Ok(TracedRun { trace, stop })
    }

    fn checkpoints(&self) -> usize {
        self.problem.steps / STEPS_PER_CHECKPOINT
    }
}

/// A finished run, with what the figures need of it.
pub(super) struct Run<'a> {
    pub index: usize,
    /// With its tuned rate.
    pub optimizer: Optimizer,
    pub name: &'a str,
    pub swatch: Swatch,
    pub traced: Staged<TracedRun>,
    pub tuning: Option<Staged<RateSweep>>,
    pub sharpness: Option<Staged<SharpnessCurves>>,
    pub repeats: Option<Staged<Losses>>,
}

impl Run<'_> {
    pub fn trace(&self) -> &Trace {
        &self.traced.trace
    }

    pub fn has_failed(&self) -> bool {
        self.trace().reason.is_failure()
    }

    /// The steps until it settled, or else stopped.
    pub fn steps_taken(&self) -> usize {
        self.traced.stop.settled.unwrap_or(self.traced.stop.step)
    }

    /// The name of one of its arrays.
    pub fn array(&self, what: &str) -> String {
        format!("runs.{}.{what}", self.index)
    }

    pub fn result(&self, arrays: &mut Arrays) -> RunResult {
        let trace = self.trace();
        let mut store =
            |what, inner: &[usize], data: &[f64]| ArrayRef::new(arrays.add(self.array(what), inner, data.to_vec()));
        let rates: &[f64] = if self.optimizer.lr().is_some() { &trace.lr } else { &[] };
        RunResult {
            label: self.name.into(),
            optimizer: self.optimizer.method.id,
            path: store("path", &[trace.dimension], &trace.path),
            loss: store("loss", &[], &trace.loss),
            gradient_norm: store("gradient_norm", &[], &trace.gradient_norm),
            evaluations: store("evaluations", &[], &trace.evaluations),
            distance: None,
            sharpness: None,
            preconditioned_sharpness: None,
            threshold: None,
            lr: store("lr", &[], rates),
            end: store("end", &[], trace.end()),
            steps: self.steps_taken(),
            stop: self.traced.stop.clone(),
            tuning: None,
            losses: None,
            violation: None,
            multipliers: None,
            handling: None,
            to_minimum: None,
            order: None,
            rate: None,
        }
    }
}
