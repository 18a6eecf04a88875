//! Networks that learn to solve a program from its parameter, without solved examples.

use super::{Answer, Completion, Corrections, FeasibilitySolver, LIMIT, Program};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::logistic::sigmoid;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::add_scaled;
use talweg_perceptron::{Activation, Initial, Network};

const BATCH: usize = 64;
/// FSNet adds φ with this weight while its batch mean is at least 1, and DC3 always does.
const PHI_WEIGHT: f64 = 10.0;
/// The weight of φ at the start and at the end of the warm-up.
const WARMUP_WEIGHTS: [f64; 2] = [0.02, 5.0];
const TRAINING_CORRECTIONS: Corrections = Corrections { steps: 10, lr: 1e-4 };
const TEST_CORRECTIONS: Corrections = Corrections { steps: 1000, lr: 1e-3 };

#[derive(Clone, Copy, Debug, Serialize)]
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

#[derive(Clone, Copy, Debug, Serialize)]
pub struct TrainingConfig {
    /// Of each of the two hidden layers.
    pub width: usize,
    /// The steps on f + wφ that come before the learner's own.
    pub warmup: usize,
    pub steps: usize,
    pub lr: f64,
}

impl TrainingConfig {
    pub fn total_steps(&self) -> usize {
        self.warmup + self.steps
    }

    /// The w of a step of the warm-up. It starts small, so that the objective picks the basin before the constraints do.
    fn warmup_weight(&self, step: usize) -> Option<f64> {
        let [first, last] = WARMUP_WEIGHTS;
        (step < self.warmup).then(|| first * libm::pow(last / first, step as f64 / self.warmup as f64))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    network: Network,
    weights: Vec<f64>,
    objective: TrainingObjective,
    pub has_diverged: bool,
}

/// A learner, prepared for one program.
#[derive(Serialize, Deserialize)]
enum TrainingObjective {
    Fsnet { rho: f64, depth: usize, solver: FeasibilitySolver },
    Penalty { weight: f64 },
    Dc3(Completion),
}

/// With its gradient.
type Loss = (f64, Vec<f64>);

fn into_box(output: f64) -> f64 {
    LIMIT * (2.0 * sigmoid(output) - 1.0)
}

/// Adds weight·φ to a loss.
fn penalised((value, mut gradient): Loss, program: &Program, x: &[f64], y: &[f64], weight: f64) -> Loss {
    let (phi, phi_gradient) = program.infeasibility(x, y);
    add_scaled(&mut gradient, weight, &phi_gradient);
    (value + weight * phi, gradient)
}

impl TrainingObjective {
    fn new(learner: Learner, program: &Program, seed: u64) -> Result<Self> {
        match learner {
            Learner::Fsnet { rho, depth, through_lbfgs } => {
                let gradient_steps = if through_lbfgs { 0 } else { depth };
                let solver = FeasibilitySolver { tolerance: 1e-7, max_iterations: 50, gradient_steps };
                Ok(Self::Fsnet { rho, depth, solver })
            }
            Learner::Penalty { weight } => Ok(Self::Penalty { weight }),
            Learner::Dc3 => {
                let singular = || Error::Internal("The program's equalities are not independent.".into());
                Completion::best(program, seed).map(Self::Dc3).ok_or_else(singular)
            }
        }
    }

    /// The length of a prediction.
    fn outputs(&self, program: &Program) -> usize {
        if matches!(self, Self::Dc3(_)) { program.variables() - program.a.len() } else { program.variables() }
    }

    /// For each parameter x with its prediction: the loss, and its gradient in the prediction.
    fn losses(&self, program: &Program, batch: &[(&[f64], &[f64])], warmup_weight: Option<f64>) -> Vec<Loss> {
        let each = |loss: &dyn Fn(&[f64], &[f64]) -> Loss| batch.iter().map(|(x, y)| loss(x, y)).collect();
        let penalty = |weight: f64| each(&|x, y| penalised(program.objective(y), program, x, y, weight));
        match (self, warmup_weight) {
            (Self::Fsnet { .. } | Self::Penalty { .. }, Some(weight)) => penalty(weight),
            (Self::Fsnet { rho, depth, solver }, None) => {
                let total_phi: f64 = batch.iter().map(|(x, y)| program.infeasibility(x, y).0).sum();
                let adds_phi = total_phi >= batch.len() as f64;
                each(&|x, y| {
                    let loss = solver.seek(program, x, y).loss(program, x, *rho, *depth);
                    if adds_phi { penalised(loss, program, x, y, PHI_WEIGHT) } else { loss }
                })
            }
            (Self::Penalty { weight }, None) => penalty(*weight),
            (Self::Dc3(completion), _) => each(&|x, free| {
                let y = completion.corrected(program, x, free, TRAINING_CORRECTIONS).y;
                let weight = warmup_weight.unwrap_or(PHI_WEIGHT);
                let (loss, gradient) = penalised(program.objective(&y), program, x, &y, weight);
                (loss, completion.pull_back(&gradient))
            }),
        }
    }
}

impl Learner {
    /// Every learner gets the same parameters and batches from a seed.
    pub async fn train(
        self,
        executor: &dyn Executor,
        program: &Program,
        config: TrainingConfig,
        seed: u64,
    ) -> Result<Model> {
        let TrainingConfig { width, lr, .. } = config;
        let objective = TrainingObjective::new(self, program, seed)?;
        let inputs = program.a.len();
        let outputs = objective.outputs(program);
        let network = Network::new(&[inputs, width, width, outputs], 3, Activation::Silu, false);
        let optimizer = json!({"optimizer": "adamw", "lr": lr, "weight_decay": 1e-3, "schedule": {"kind": "cosine"}});
        let weights = network.initial_weights(Initial::UniformWithBiases, seed);
        let mut trainer = Trainer::new(&optimizer, weights, config.total_steps())?;
        let parameters = program.training_parameters(seed);

        let update = &mut |trainer: &mut Trainer| {
            let mut rows = Stream::new(seed, "batch", &[trainer.t]);
            let xs: Vec<f64> = (0..BATCH).flat_map(|_| &parameters[rows.below(parameters.len())]).copied().collect();
            let mut mean_loss = 0.0;
            let gradient = network.backpropagate(&trainer.weights, &xs, |raw| {
                let ys: Vec<f64> = raw.iter().map(|&raw| into_box(raw)).collect();
                let batch: Vec<_> = xs.chunks(inputs).zip(ys.chunks(outputs)).collect();
                let losses = objective.losses(program, &batch, config.warmup_weight(trainer.t));
                mean_loss = losses.iter().map(|(loss, _)| loss / BATCH as f64).sum();

                // Back through the mean and `into_box`.
                let derivatives = losses.iter().flat_map(|(_, gradient)| gradient).zip(&ys);
                derivatives.map(|(dy, y)| dy * (LIMIT * LIMIT - y * y) / (2.0 * LIMIT * BATCH as f64)).collect()
            });
            trainer.apply_clipped_gradient(gradient);
            Some(mean_loss)
        };
        let has_diverged = trainer.run(executor, update).await?.is_failure();
        Ok(Model { network, weights: trainer.weights, objective, has_diverged })
    }
}

impl Model {
    /// The network's own outputs for each parameter. DC3's are the free coordinates alone.
    pub fn predict(&self, parameters: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let outputs = self.network.predict(&self.weights, &parameters.concat());
        outputs.chunks(self.network.outputs()).map(|row| row.iter().map(|&raw| into_box(raw)).collect()).collect()
    }

    /// A prediction as a whole point: for DC3, completed and corrected.
    pub fn complete(&self, program: &Program, x: &[f64], prediction: &[f64]) -> Answer {
        match &self.objective {
            TrainingObjective::Dc3(completion) => completion.corrected(program, x, prediction, TEST_CORRECTIONS),
            _ => Answer { y: prediction.to_vec(), evaluations: 0 },
        }
    }
}
