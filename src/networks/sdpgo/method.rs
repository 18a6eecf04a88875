//! Self-distillation from the last batch (Shen et al., 2022), and our reconstruction of SDPGO's weighted features.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use serde::Serialize;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::{add_scaled, cross_entropies, softmax};
use talweg_perceptron::{Activation, Examples, Initial, Network, Precision};

/// The fresh rows of a step.
const BATCH: usize = 32;
/// Augmentation reads its noise from a random place in a table of this many draws, since drawing would double a step's time.
const NOISE_TABLE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Distiller {
    /// 0 for no distillation.
    pub alpha: f64,
    pub tau: f64,
    /// The proximal threshold. Without one every weight is 1, which is DLB.
    pub lambda: Option<f64>,
    /// Label smoothing's ε.
    pub epsilon: f64,
}

/// The features of the rows that were fresh a step ago, and the head at that step, with a row for each class.
#[derive(Clone, Debug)]
pub struct PreviousStep {
    pub features: Vec<f64>,
    pub head: Vec<f64>,
    pub bias: Vec<f64>,
}

/// The intermediate values of one step.
#[derive(Clone, Debug, Default)]
pub struct StepDiagnostics {
    /// a, and the weights w.
    pub importances: Vec<f64>,
    pub weights: Vec<f64>,
    /// For each repeated row, the teacher's and the student's probabilities.
    pub teacher: Vec<f64>,
    pub student: Vec<f64>,
    /// The distillation loss.
    pub kd: f64,
}

/// â: the importances over their mean.
pub(super) fn normalised(importances: &[f64]) -> Vec<f64> {
    let mean = importances.iter().sum::<f64>() / importances.len() as f64;
    importances.iter().map(|a| a / (mean + 1e-12)).collect()
}

/// The proximal operator of λ‖·‖₁ on â, rescaled to a mean of 1.
pub fn proximal_weights(importances: &[f64], lambda: f64) -> Vec<f64> {
    let v: Vec<f64> = normalised(importances).iter().map(|a| (a - lambda).max(0.0)).collect();
    let mean = v.iter().sum::<f64>() / v.len() as f64;
    v.iter().map(|v| if mean > 0.0 { v / mean } else { 1.0 }).collect()
}

impl Distiller {
    /// CE + α·KD. The last rows of the features `h` are those that `previous` holds.
    pub fn loss(
        &self,
        precision: Precision,
        [h, head, bias]: [Tensor<2>; 3],
        labels: &[usize],
        previous: Option<&PreviousStep>,
    ) -> (Tensor<1>, StepDiagnostics) {
        let [rows, width] = h.dims();
        let classes = head.dims()[0];
        let logits = h.clone().matmul(head.clone().transpose()) + bias.clone();
        let target = |index: usize| {
            (1.0 - self.epsilon) * f64::from(labels[index / classes] == index % classes) + self.epsilon / classes as f64
        };
        let targets = precision.constant_like(&h, &(0..rows * classes).map(target).collect::<Vec<_>>(), rows);
        let ce = (log_softmax(logits.clone(), 1) * targets).sum().mul_scalar(-1.0 / rows as f64);
        let Some(previous) = previous.filter(|_| self.alpha > 0.0) else { return (ce, StepDiagnostics::default()) };

        let mut diagnostics = StepDiagnostics { weights: vec![1.0; width], ..StepDiagnostics::default() };
        if let Some(lambda) = self.lambda {
            let (_, logit_gradients) = cross_entropies(&precision.values(logits), labels);
            let logit_gradients = precision.constant(&logit_gradients.concat(), rows);
            let feature_gradients =
                logit_gradients.matmul(precision.constant(&precision.values(head.clone()), classes));
            diagnostics.importances = precision.values(feature_gradients.abs().mean_dim(0));
            diagnostics.weights = proximal_weights(&diagnostics.importances, lambda);
        }

        let repeated = previous.features.len() / width;
        let softened = |h: Tensor<2>, head: Tensor<2>, bias: Tensor<2>| {
            let weighted = precision.constant_like(&head, &diagnostics.weights, 1) * head;
            log_softmax((h.matmul(weighted.transpose()) + bias).mul_scalar(1.0 / self.tau), 1)
        };
        let log_teacher = precision.values(softened(
            precision.constant(&previous.features, repeated),
            precision.constant(&previous.head, classes),
            precision.constant(&previous.bias, 1),
        ));
        let log_student = softened(h.narrow(0, rows - repeated, repeated), head, bias);
        diagnostics.teacher = log_teacher.iter().map(|&log| libm::exp(log)).collect();
        diagnostics.student = precision.values(log_student.clone()).chunks(classes).flat_map(softmax).collect();

        let teacher = precision.constant_like(&log_student, &diagnostics.teacher, repeated);
        let log_teacher = precision.constant_like(&log_student, &log_teacher, repeated);
        let kd = (teacher * (log_teacher - log_student)).sum().mul_scalar(self.tau * self.tau / repeated as f64);
        diagnostics.kd = precision.values(kd.clone())[0];
        (ce + kd.mul_scalar(self.alpha), diagnostics)
    }
}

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
        let mut previous = None::<PreviousStep>;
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

            let mut diagnostics = StepDiagnostics::default();
            let (loss, gradient) = network.differentiate(&trainer.weights, |pass| {
                let h = pass.features(pass.inputs(&batch.inputs));
                let (head, bias) = pass.head();
                let bias = bias.unwrap_or_else(|| pass.matrix(&vec![0.0; classes], 1));
                let next = (distiller.alpha > 0.0).then(|| PreviousStep {
                    features: pass.values(h.clone().narrow(0, 0, fresh.len())),
                    head: pass.values(head.clone()),
                    bias: pass.values(bias.clone()),
                });
                let loss;
                (loss, diagnostics) =
                    distiller.loss(network.precision, [h, head, bias], &batch.labels(), previous.as_ref());
                previous = next;
                loss
            });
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
