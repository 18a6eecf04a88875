//! One training run on noisy labels.

use super::Method;
use super::method::{EpochEnd, TrainingConfig};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::Examples;
use talweg_perceptron::split::{LoadedData, Split};

/// The first seed's runs are evaluated so many times during training, and the others only at their end.
const EVALUATIONS: usize = 20;
/// The snapshots that are kept of a run on the first seed.
const SNAPSHOTS: usize = 60;

#[derive(Serialize, Deserialize)]
pub(super) struct Evaluation {
    pub epoch: usize,
    pub test_accuracy: f64,
    /// The share of the wrong labels that the network repeats. NaN if none is wrong.
    pub memorised: f64,
}

/// The last step of an epoch.
#[derive(Serialize, Deserialize)]
pub(super) struct StepSnapshot {
    pub epoch: usize,
    pub importances: Vec<f64>,
    pub weights: Vec<f64>,
    /// This and what follows are of one repeated row, which has a wrong label if any does.
    pub true_class: usize,
    pub given_class: usize,
    pub teacher: Vec<f64>,
    pub student: Vec<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Trial {
    pub evaluations: Vec<Evaluation>,
    pub snapshots: Vec<StepSnapshot>,
    /// For every row, if this is the first seed and the run reached its end.
    pub predictions: Option<Vec<usize>>,
    pub has_diverged: bool,
}

impl Trial {
    fn final_evaluation(&self) -> Option<&Evaluation> {
        if self.has_diverged { None } else { self.evaluations.last() }
    }

    pub fn accuracy(&self) -> f64 {
        self.final_evaluation().map_or(f64::NAN, |evaluation| evaluation.test_accuracy)
    }

    pub fn memorised(&self) -> f64 {
        self.final_evaluation().map_or(f64::NAN, |evaluation| evaluation.memorised)
    }

    /// Only for the first seed, whose runs are evaluated before their first step.
    pub fn has_wrong_labels(&self) -> bool {
        self.evaluations[0].memorised.is_finite()
    }
}

/// The training rows' labels, each changed to another class with probability `noise`.
pub(super) fn noisy_labels(split: &Split, noise: f64, seed: u64) -> Vec<usize> {
    let mut stream = Stream::new(seed, "label noise", &[]);
    let classes = split.data.classes.len();
    let mut labels = Vec::new();
    for &row in &split.train {
        let label = split.data.targets[row] as usize;
        let is_changed = stream.uniform() < noise;
        let offset = 1 + stream.below(classes - 1);
        labels.push(if is_changed { (label + offset) % classes } else { label });
    }
    labels
}

fn snapshot(end: &EpochEnd, true_labels: &[usize], given_labels: &[usize]) -> StepSnapshot {
    let is_wrong = |&row: &usize| given_labels[row] != true_labels[row];
    let index = end.repeated.iter().position(is_wrong).unwrap_or(0);
    let row = end.repeated[index];
    let classes = end.network.outputs();
    let entries = index * classes..(index + 1) * classes;
    StepSnapshot {
        epoch: end.epoch,
        importances: end.diagnostics.importances.clone(),
        weights: end.diagnostics.weights.clone(),
        true_class: true_labels[row],
        given_class: given_labels[row],
        teacher: end.diagnostics.teacher[entries.clone()].to_vec(),
        student: end.diagnostics.student[entries].to_vec(),
    }
}

#[derive(Serialize)]
pub(super) struct TrialStage<'a> {
    pub data: &'a Staged<LoadedData>,
    pub label_noise: f64,
    pub method: Method,
    pub seed: u64,
    /// The figures need more of its runs.
    pub is_first_seed: bool,
}

impl TrialStage<'_> {
    /// Whether something that is recorded `count` times in a run is due after `epoch`.
    fn is_due(&self, epoch: usize, count: usize) -> bool {
        let epochs = self.method.training.epochs;
        epoch == epochs || (self.is_first_seed && epoch.is_multiple_of(epochs.div_ceil(count)))
    }
}

impl Stage for TrialStage<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let Method { distiller, training } = self.method;
        let split = self.data.split(self.seed)?;
        let [clean, test] = split.examples();
        let true_labels = clean.labels();
        let given_labels = noisy_labels(&split, self.label_noise, self.seed);
        let classes = split.data.classes.len();
        let one_hot = |&label: &usize| (0..classes).map(move |class| f64::from(class == label));
        let train = Examples { targets: given_labels.iter().flat_map(one_hot).collect(), ..clean };
        let wrong_rows: Vec<usize> = (0..train.count).filter(|&row| given_labels[row] != true_labels[row]).collect();

        let mut trial = Trial::default();
        let observe = &mut |end: EpochEnd| {
            let EpochEnd { epoch, network, weights, .. } = end;
            if self.is_due(epoch, EVALUATIONS) {
                let predictions = network.classify(weights, &train.inputs);
                let repeated = wrong_rows.iter().filter(|&&row| predictions[row] == given_labels[row]).count();
                trial.evaluations.push(Evaluation {
                    epoch,
                    test_accuracy: network.score(weights, &test).accuracy,
                    memorised: repeated as f64 / wrong_rows.len() as f64,
                });
            }
            if self.is_first_seed && self.is_due(epoch, SNAPSHOTS) && !end.diagnostics.importances.is_empty() {
                trial.snapshots.push(snapshot(&end, &true_labels, &given_labels));
            }
            if self.is_first_seed && epoch == training.epochs {
                trial.predictions = Some(network.classify(weights, &split.data.rows.concat()));
            }
        };
        let has_diverged = training.train(runner, distiller, &train, self.seed, observe).await?;
        Ok(Trial { has_diverged, ..trial })
    }

    fn checkpoints(&self) -> usize {
        self.method.training.epochs * TrainingConfig::steps_per_epoch(self.data.training_rows())
    }
}
