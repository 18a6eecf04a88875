//! The stages of clipping on a landscape.

use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem, Trace};
use talweg_lab::{Runner, Stage};

const STEPS_PER_CHECKPOINT: usize = 64;

/// Both are infinite if the run failed.
#[derive(Serialize, Deserialize)]
pub(super) struct LossExtremes {
    pub lowest: f64,
    /// The worst loss of the last tenth of the steps. A run that oscillates may end low by luck.
    pub worst_at_end: f64,
}

/// A run of which only the extremes of the loss are kept.
#[derive(Serialize)]
pub(super) struct ExtremesStage<'a> {
    pub problem: Problem,
    pub optimizer: &'a Optimizer,
}

impl Stage for ExtremesStage<'_> {
    type Output = LossExtremes;

    async fn compute(&self, runner: &Runner<'_>) -> Result<LossExtremes> {
        let mut run = OptimizerRun::new(&self.problem, self.optimizer);
        let mut lowest = run.here.loss;
        let mut worst_at_end = run.here.loss;
        while run.advance().is_some() {
            if run.t % STEPS_PER_CHECKPOINT == 1 {
                runner.checkpoint().await?;
            }
            let loss = run.here.loss;
            let is_in_last_tenth = 10 * run.t > 9 * self.problem.steps + 9;
            lowest = lowest.min(loss);
            worst_at_end = if is_in_last_tenth { worst_at_end.max(loss) } else { loss };
        }
        if run.stop.is_some_and(|reason| reason.is_failure()) {
            return Ok(LossExtremes { lowest: f64::INFINITY, worst_at_end: f64::INFINITY });
        }
        Ok(LossExtremes { lowest, worst_at_end })
    }

    fn checkpoints(&self) -> usize {
        self.problem.steps.div_ceil(STEPS_PER_CHECKPOINT)
    }
}

pub(super) struct Recording {
    pub trace: Trace,
    /// For each update: S, on the scale of the spec's ρ, and the averaged gradient.
    pub gaps: Vec<f64>,
    pub averaged_gradients: Vec<Vec<f64>>,
}

impl Recording {
    /// The number of steps that raised the loss by more than rounding.
    pub fn rises(&self) -> usize {
        self.trace.loss.windows(2).filter(|pair| pair[1] > pair[0] + 1e-14 * pair[0].abs().max(1.0)).count()
    }
}

/// A run of which every step is kept.
#[derive(Serialize)]
pub(super) struct RecordingStage<'a> {
    pub problem: &'a Problem,
    pub optimizer: &'a Optimizer,
    /// The optimizer's threshold over the spec's ρ.
    pub threshold_scale: f64,
}

impl Stage for RecordingStage<'_> {
    type Output = Recording;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Recording> {
        let mut run = OptimizerRun::new(self.problem, self.optimizer);
        let mut trace = Trace::empty(self.problem.start.len());
        let mut gaps = Vec::new();
        let mut averaged_gradients = Vec::new();
        while !trace.record(&mut run, 1) {
            runner.checkpoint().await?;
            if run.t > 0 {
                gaps.extend(run.driver.gap().map(|gap| gap / self.threshold_scale));
                averaged_gradients.push(run.driver.state("d"));
            }
        }
        Ok(Recording { trace, gaps, averaged_gradients })
    }

    fn checkpoints(&self) -> usize {
        self.problem.steps
    }
}
