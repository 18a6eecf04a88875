//! Running prunings one after another, each with a part of the progress that is in proportion to its cost.

use super::stages::{Prune, Subject, Trial};
use std::cell::Cell;
use talweg_core::error::Result;
use talweg_lab::{Runner, Staged};

/// The user's allocation is pruned and measured last, which costs about so many measurings of the dense model.
const LAST_STEPS: f64 = 1.5;

pub(super) type NamedStages<'a> = Vec<(String, Prune<'a>)>;

pub(super) struct Sequential {
    total_cost: f64,
    cost_done: Cell<f64>,
}

impl Sequential {
    /// For all the `stages` of a run that has measured its dense model.
    pub fn new(subject: &Subject, stages: &NamedStages) -> Self {
        let dense_cost = subject.measuring_cost(0.0);
        let stages_cost: f64 = stages.iter().map(|(_, stage)| stage.cost()).sum();
        Self { total_cost: dense_cost + stages_cost + LAST_STEPS * dense_cost, cost_done: dense_cost.into() }
    }

    pub async fn run_all(&self, runner: &Runner<'_>, stages: NamedStages<'_>) -> Result<Vec<Staged<Trial>>> {
        let mut trials = vec![];
        for (name, mut stage) in stages {
            let start = self.cost_done.replace(self.cost_done.get() + stage.cost());
            let range = [start, self.cost_done.get()].map(|cost| cost / self.total_cost);
            stage.progress_range = Some(range);
            trials.push(runner.stage(&name, stage).await?);
            runner.host.progress(range[1]);
        }
        Ok(trials)
    }
}
