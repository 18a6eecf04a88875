//! Networks that learn to solve a program from its parameter, without solved examples.

use super::{Completion, LIMIT, Program, Seeker};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::logistic::sigmoid;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::add_scaled;
use talweg_perceptron::{Activation, Initial, Network};

const TRAINING_PARAMETERS: usize = 2000;
const BATCH: usize = 64;
/// FSNet adds φ with this weight while its batch mean is at least 1, and DC3 always does.
const PHI_WEIGHT: f64 = 10.0;
/// DC3's corrections and their rate, in training and in use.
const CORRECTIONS: [(usize, f64); 2] = [(10, 1e-4), (1000, 1e-3)];

#[derive(Clone, Copy, Debug)]
pub enum Learner {
    /// `depth` is K′. Those iterations are gradient steps, unless L-BFGS itself is differentiated.
    Fsnet {
        rho: f64,
        depth: usize,
        through_lbfgs: bool,
    },
    Penalty {
        weight: f64,
    },
    Dc3,
}

#[derive(Clone, Copy, Debug)]
pub struct Regimen {
    /// Of each of the two hidden layers.
    pub width: usize,
    pub steps: usize,
    pub lr: f64,
}

pub struct Model {
    network: Network,
    weights: Vec<f64>,
    completion: Option<Completion>,
    pub has_diverged: bool,
}

fn into_box(output: f64) -> f64 {
    LIMIT * (2.0 * sigmoid(output) - 1.0)
}

/// With its gradient.
type Loss = (f64, Vec<f64>);

/// f + weight·φ.
fn penalised(program: &Program, x: &[f64], y: &[f64], weight: f64) -> Loss {
    let (value, mut gradient) = program.objective(y);
    let (phi, pull) = program.infeasibility(x, y);
    add_scaled(&mut gradient, weight, &pull);
    (value + weight * phi, gradient)
}

impl Learner {
    /// Each instance's loss, and its gradient in the prediction.
    fn losses(self, program: &Program, completion: Option<&Completion>, batch: &[(&[f64], &[f64])]) -> Vec<Loss> {
        let each = |loss: &dyn Fn(&[f64], &[f64]) -> Loss| batch.iter().map(|(x, y)| loss(x, y)).collect();
        match (self, completion) {
            (_, Some(completion)) => each(&|x, free| {
                let y = completion.corrected(program, x, free, CORRECTIONS[0]);
                let (loss, gradient) = penalised(program, x, &y, PHI_WEIGHT);
                (loss, completion.restrict(&gradient))
            }),
            (Self::Fsnet { rho, depth, through_lbfgs }, _) => {
                let gradient_steps = if through_lbfgs { 0 } else { depth };
                let seeker = Seeker { tolerance: 1e-7, most_iterations: 50, gradient_steps };
                let total: f64 = batch.iter().map(|(x, y)| program.infeasibility(x, y).0).sum();
                each(&|x, y| {
                    let (mut loss, mut gradient) = seeker.seek(program, x, y).loss(program, x, rho, depth);
                    if total >= batch.len() as f64 {
                        let (phi, pull) = program.infeasibility(x, y);
                        loss += PHI_WEIGHT * phi;
                        add_scaled(&mut gradient, PHI_WEIGHT, &pull);
                    }
                    (loss, gradient)
                })
            }
            (Self::Penalty { weight }, _) => each(&|x, y| penalised(program, x, y, weight)),
            (Self::Dc3, None) => each(&|_, y| (f64::NAN, y.to_vec())),
        }
    }

    /// Every learner gets the same parameters and batches from a seed.
    pub async fn train(self, executor: &dyn Executor, program: &Program, regimen: Regimen, seed: u64) -> Result<Model> {
        let Regimen { width, steps, lr } = regimen;
        let inputs = program.a.len();
        let completion = matches!(self, Self::Dc3).then(|| Completion::best(program, seed)).flatten();
        let outputs = program.q.len() - if completion.is_some() { inputs } else { 0 };
        let network = Network::new(&[inputs, width, width, outputs], 3, Activation::Silu, false);
        let run = json!({"optimizer": "adamw", "lr": lr, "weight_decay": 1e-3, "schedule": {"kind": "cosine"}});
        let mut trainer = Trainer::new(&run, network.initial_weights(Initial::UniformWithBiases, seed), steps)?;
        let parameters = program.parameters(TRAINING_PARAMETERS, &mut Stream::new(seed, "training parameters", &[]));
        let update = &mut |trainer: &mut Trainer| {
            let mut rows = Stream::new(seed, "batch", &[trainer.t]);
            let mut mean_loss = 0.0;
            let xs: Vec<f64> = (0..BATCH).flat_map(|_| &parameters[rows.below(parameters.len())]).copied().collect();
            let gradient = network.backpropagate(&trainer.weights, &xs, |raw| {
                let ys: Vec<f64> = raw.iter().map(|&raw| into_box(raw)).collect();
                let batch: Vec<_> = xs.chunks(inputs).zip(ys.chunks(outputs)).collect();
                let losses = self.losses(program, completion.as_ref(), &batch);
                mean_loss = losses.iter().map(|(loss, _)| loss / BATCH as f64).sum();
                let slopes = losses.iter().flat_map(|(_, slopes)| slopes).zip(&ys);
                slopes.map(|(slope, y)| slope * (LIMIT * LIMIT - y * y) / (2.0 * LIMIT * BATCH as f64)).collect()
            });
            trainer.follow_clipped(gradient);
            Some(mean_loss)
        };
        let has_diverged = trainer.run(executor, update).await?.is_failure();
        Ok(Model { network, weights: trainer.weights, completion, has_diverged })
    }
}

impl Model {
    /// The network's own outputs for each parameter. DC3's are the free coordinates alone.
    pub fn predict(&self, parameters: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let outputs = self.network.predict(&self.weights, &parameters.concat());
        outputs.chunks(self.network.outputs()).map(|row| row.iter().map(|&raw| into_box(raw)).collect()).collect()
    }

    /// A prediction as a whole point: for DC3, completed and corrected.
    pub fn complete(&self, program: &Program, x: &[f64], prediction: &[f64]) -> Vec<f64> {
        let corrected = |completion: &Completion| completion.corrected(program, x, prediction, CORRECTIONS[1]);
        self.completion.as_ref().map_or_else(|| prediction.to_vec(), corrected)
    }
}
