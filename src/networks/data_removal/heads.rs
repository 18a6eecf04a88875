//! The linear heads on a training set: their fit, and the Newton step that removes rows.

use super::method::{Head, Loss};
use super::training_set::TrainingSet;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::report::{Axis, Point};
use talweg_core::scalar::{arg_max, distance, dot, norm};
use talweg_lab::{Runner, Stage, Staged};

/// The points of an error curve.
const REMOVAL_SIZES: usize = 7;

/// The parameters of all heads, one after another.
type Theta = Vec<f64>;

#[derive(Clone, Copy, Serialize)]
pub(super) struct HeadConfig {
    pub lambda: f64,
    /// The deviation of the loss's random term.
    pub noise: f64,
    pub loss: Loss,
}

/// Heads that are fitted on all training rows.
pub(super) struct Model {
    config: HeadConfig,
    /// Whether the rows have their decorrelating weights.
    is_weighted: bool,
    theta: Theta,
}

pub(super) struct Models {
    pub weighted: Model,
    /// With equal weights.
    pub certified: Model,
    /// With equal weights and no noise.
    pub plain: Model,
}

/// The parameters before a removal, after the Newton step, and after retraining.
pub(super) struct NewtonStep {
    pub before: Theta,
    pub after: Theta,
    pub retrained: Theta,
    /// ρ, the norm of the gradient after the step.
    pub residual: f64,
}

impl NewtonStep {
    /// The distance to the retrained parameters, relative to that before the step.
    pub fn error(&self) -> f64 {
        let initial = distance(&self.before, &self.retrained);
        if initial > 1e-9 * norm(&self.before) { distance(&self.after, &self.retrained) / initial } else { 0.0 }
    }
}

pub(super) fn classify(theta: &[f64], features: &[f64], loss: Loss) -> usize {
    let output = |head: &[f64]| dot(head, features) + head[features.len()];
    if theta.len() == features.len() + 1 {
        usize::from(output(theta) > loss.threshold())
    } else {
        arg_max(theta.chunks(features.len() + 1).map(output))
    }
}

impl Model {
    async fn fit(executor: &dyn Executor, set: &TrainingSet, config: HeadConfig, is_weighted: bool) -> Result<Self> {
        let zeros = vec![0.0; set.targets.len() * set.rows[0].len()];
        let untrained = Self { config, is_weighted, theta: zeros };
        let theta = untrained.retrain(executor, set, &set.rows_without(&[])).await?;
        Ok(Self { theta, ..untrained })
    }

    pub fn loss(&self) -> Loss {
        self.config.loss
    }

    /// Each head with its part of the parameters.
    fn heads<'a>(&'a self, set: &'a TrainingSet) -> Vec<(Head<'a>, &'a [f64])> {
        let HeadConfig { lambda, noise, loss } = self.config;
        let weights = if self.is_weighted { &set.decorrelation.weights } else { &set.equal_weights };
        let mut stream = Stream::new(set.seed, "noise", &[]);
        let mut heads = Vec::new();
        for (targets, theta) in set.targets.iter().zip(self.theta.chunks(set.rows[0].len())) {
            let b = theta.iter().map(|_| noise * stream.normal()).collect();
            heads.push((Head { rows: &set.rows, targets, weights, lambda, b, loss }, theta));
        }
        heads
    }

    /// The minimiser on `rows`. Starting from the present parameters only saves time.
    pub async fn retrain(&self, executor: &dyn Executor, set: &TrainingSet, rows: &[usize]) -> Result<Theta> {
        let mut theta = Vec::new();
        for (head, start) in self.heads(set) {
            theta.extend(head.fit(executor, start, rows).await?);
        }
        Ok(theta)
    }

    pub async fn remove(&self, executor: &dyn Executor, set: &TrainingSet, removed: &[usize]) -> Result<NewtonStep> {
        let kept = set.rows_without(removed);
        let mut after = Vec::new();
        let mut gradient = Vec::new();
        for (head, theta) in self.heads(set) {
            executor.checkpoint().await?;
            let updated = head.remove(theta, removed, &kept);
            gradient.extend(head.gradient(&updated, &kept));
            after.extend(updated);
        }
        let retrained = self.retrain(executor, set, &kept).await?;
        Ok(NewtonStep { before: self.theta.clone(), after, retrained, residual: norm(&gradient) })
    }
}

#[derive(Serialize)]
pub(super) struct FitStage<'a> {
    pub set: &'a Staged<TrainingSet>,
    pub config: HeadConfig,
}

impl Stage for FitStage<'_> {
    type Output = Models;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Models> {
        let noiseless = HeadConfig { noise: 0.0, ..self.config };
        Ok(Models {
            weighted: Model::fit(runner, self.set, self.config, true).await?,
            certified: Model::fit(runner, self.set, self.config, false).await?,
            plain: Model::fit(runner, self.set, noiseless, false).await?,
        })
    }
}

/// The Newton step's error against the number of random rows removed.
#[derive(Default)]
pub(super) struct ErrorCurves {
    pub weighted: Vec<Point>,
    pub certified: Vec<Point>,
}

#[derive(Serialize)]
pub(super) struct ErrorCurvesStage<'a> {
    pub set: &'a Staged<TrainingSet>,
    pub models: &'a Staged<Models>,
}

impl Stage for ErrorCurvesStage<'_> {
    type Output = ErrorCurves;

    async fn compute(&self, runner: &Runner<'_>) -> Result<ErrorCurves> {
        let sizes = Axis::new("", [1.0, (self.set.rows.len() / 2) as f64], true).samples(REMOVAL_SIZES);
        let mut sizes: Vec<f64> = sizes.into_iter().map(f64::round).collect();
        sizes.dedup();

        let mut curves = ErrorCurves::default();
        for size in sizes {
            let removed = self.set.random_rows(size as usize);
            let weighted = self.models.weighted.remove(runner, self.set, &removed).await?;
            let certified = self.models.certified.remove(runner, self.set, &removed).await?;
            curves.weighted.push([size, weighted.error()]);
            curves.certified.push([size, certified.error()]);
        }
        Ok(curves)
    }
}
