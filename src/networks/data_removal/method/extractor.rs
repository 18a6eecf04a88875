//! The frozen network whose hidden layer a head reads.

use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::logistic::sigmoid;
use talweg_core::optim::Trainer;
use talweg_perceptron::{Activation, Initial, Network};

const STEPS: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct Extractor {
    network: Network,
    weights: Vec<f64>,
}

impl Extractor {
    /// `targets` has a list of zeros and ones for each head.
    pub async fn train(
        executor: &dyn Executor,
        rows: &[Vec<f64>],
        targets: &[Vec<f64>],
        width: usize,
        seed: u64,
    ) -> Result<Self> {
        let network = Network::new(&[rows[0].len(), width, targets.len()], 2, Activation::Tanh, false);
        let inputs = rows.concat();
        let start = network.initial_weights(Initial::UniformWithBiases, seed);
        let mut trainer = Trainer::new(&json!({"optimizer": "adam", "lr": 0.01}), start, STEPS)?;

        // Of the binary cross-entropy, averaged over the rows.
        let logit_derivative = |(index, &logit): (usize, &f64)| {
            let row = index / targets.len();
            let head = index % targets.len();
            (sigmoid(logit) - targets[head][row]) / rows.len() as f64
        };
        let update = &mut |trainer: &mut Trainer| {
            let logit_gradient = |logits: &[f64]| logits.iter().enumerate().map(logit_derivative).collect();
            trainer.apply_gradient(network.backpropagate(&trainer.weights, &inputs, logit_gradient));
            Some(0.0)
        };
        trainer.run(executor, update).await?;
        Ok(Self { network, weights: trainer.weights })
    }

    pub fn features(&self, rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let features = self.network.features(&self.weights, &rows.concat());
        features.chunks(features.len() / rows.len()).map(<[f64]>::to_vec).collect()
    }
}
