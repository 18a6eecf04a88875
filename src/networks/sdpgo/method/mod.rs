//! Self-distillation from the last batch (Shen et al., 2022), and our reconstruction of SDPGO's weighted features.

mod loss;

pub(super) use loss::normalised;
pub use loss::{Distiller, LastLayer, StepDiagnostics, proximal_weights};

use serde::Serialize;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::add_scaled;
use talweg_perceptron::{Activation, Examples, Initial, Network};

/// The fresh rows of a step.
const BATCH: usize = 32;
/// Augmentation reads its noise from a random place in a table of this many draws, since drawing would double a step's time.
const NOISE_TABLE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct TrainingConfig {
    pub width: usize,
    pub epochs: usize,
    /// Divided by 10 after half of the epochs, and again after three quarters.
    pub lr: f64,
    /// The deviation of the noise that augments each input.
    pub jitter: f64,
}

/// The last step of an epoch, or the start.
pub struct EpochEnd<'a> {
    /// The epochs that are complete.
    pub epoch: usize,
    pub network: &'a Network,
    pub weights: &'a [f64],
    pub diagnostics: &'a StepDiagnostics,
    /// The training rows that it repeated.
    pub repeated: &'a [usize],
}

impl TrainingConfig {
    pub(super) fn steps_per_epoch(rows: usize) -> usize {
        (rows / BATCH).max(1)
    }

    /// Returns whether it diverged. Every distiller gets the same first weights, batches and noise from a seed.
    pub async fn train(
        &self,
        executor: &dyn Executor,
        distiller: Distiller,
        train: &Examples,
        seed: u64,
        observe: &mut dyn FnMut(EpochEnd),
    ) -> Result<bool> {
        let [inputs, classes] = train.widths();
        let per_epoch = Self::steps_per_epoch(train.count);
        let network = &Network::new(&[inputs, self.width, classes], 2, Activation::Relu, true);
        let optimizer = json!({"optimizer": "nesterov", "momentum": 0.9, "weight_decay": 5e-4});
        let mut trainer =
            Trainer::new(&optimizer, network.initial_weights(Initial::He, seed), self.epochs * per_epoch)?;
        let Self { epochs, lr, .. } = *self;
        let drops = move |epoch: usize| i32::from(2 * epoch >= epochs) + i32::from(4 * epoch >= 3 * epochs);
        trainer.rate = Box::new(move |t| lr * 0.1_f64.powi(drops(t / per_epoch)));
        let mut stream = Stream::new(seed, "augmentation", &[]);
        let noise: Vec<f64> = (0..NOISE_TABLE + inputs).map(|_| stream.normal()).collect();

        let diagnostics = &StepDiagnostics::default();
        observe(EpochEnd { epoch: 0, network, weights: &trainer.weights, diagnostics, repeated: &[] });

        let mut order = vec![];
        let mut repeated = vec![];
        let mut previous = None::<LastLayer>;
        let update = &mut |trainer: &mut Trainer| {
            let batch_index = trainer.t % per_epoch;
            if batch_index == 0 {
                order = Stream::new(seed, "epoch", &[trainer.t]).shuffled(train.count);
            }
            let fresh: Vec<usize> = order.iter().skip(batch_index * BATCH).take(BATCH).copied().collect();
            let mut batch = train.subset(&[&fresh[..], &repeated].concat());
            for row in batch.inputs.chunks_mut(inputs) {
                add_scaled(row, self.jitter, &noise[stream.below(NOISE_TABLE)..]);
            }

            let first_of_head = network.layers[1].weights.first;
            let (head, bias) = trainer.weights[first_of_head..].split_at(classes * self.width);
            let mut found = Default::default();
            let mut gradient = network.backpropagate_features(&trainer.weights, &batch.inputs, |features| {
                let mut layer = LastLayer { features: features.to_vec(), head: head.to_vec(), bias: bias.to_vec() };
                found = distiller.loss(&layer, &batch.labels(), previous.as_ref());
                layer.features.truncate(fresh.len() * self.width);
                previous = Some(layer);
                std::mem::take(&mut found.1.features)
            });
            let (loss, last_layer, diagnostics) = found;
            gradient[first_of_head..].copy_from_slice(&[last_layer.head, last_layer.bias].concat());
            trainer.apply_gradient(gradient);

            if batch_index + 1 == per_epoch && loss.is_finite() {
                let epoch = trainer.t / per_epoch;
                let weights = &trainer.weights;
                observe(EpochEnd { epoch, network, weights, diagnostics: &diagnostics, repeated: &repeated });
            }
            repeated = fresh;
            Some(loss)
        };
        Ok(trainer.run(executor, update).await?.is_failure())
    }
}
