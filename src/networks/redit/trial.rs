//! One run of one method, and what is measured of it.

use super::method::{Dither, TrainingConfig, TrainingHistory};
use crate::policy::lab::Pretraining;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_lab::{MethodRuns, Runner, Stage};

/// The first steps, among which those without a gradient are counted.
pub(super) const EARLY_STEPS: usize = 50;
/// A smaller norm is what rounding leaves of responses that cancel.
pub(super) const VANISHED_NORM: f64 = 1e-6;

pub(super) type Runs = MethodRuns<Dither, TrainingHistory>;

#[derive(Serialize)]
pub(super) struct TrialStage {
    /// Its seed is the run's too.
    pub pretraining: Pretraining,
    pub config: TrainingConfig,
    pub dither: Dither,
}

impl Stage for TrialStage {
    type Output = TrainingHistory;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TrainingHistory> {
        let reference = self.pretraining.reference(runner).await?;
        self.config.train(runner, &reference, self.dither, self.pretraining.seed).await
    }

    fn checkpoints(&self) -> usize {
        self.config.steps
    }
}

/// NaN if the run diverged.
pub(super) fn final_accuracy(history: &TrainingHistory) -> f64 {
    match history.evaluations.last() {
        Some(last) if !history.has_diverged => last.accuracy,
        _ => f64::NAN,
    }
}

/// The share of the early steps whose gradient vanished.
pub(super) fn zero_gradient_share(history: &TrainingHistory) -> f64 {
    let early = &history.steps[..history.steps.len().min(EARLY_STEPS)];
    early.iter().filter(|step| step.gradient_norm < VANISHED_NORM).count() as f64 / early.len() as f64
}
