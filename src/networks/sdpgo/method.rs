//! Self-distillation from the last batch (Shen et al., 2022), and our reconstruction of SDPGO's weighted features.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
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

#[derive(Clone, Copy, Debug)]
pub struct Distiller {
    /// 0 for no distillation.
    pub alpha: f64,
    pub tau: f64,
    /// The proximal threshold. Without one every weight is 1, which is DLB.
    pub lambda: Option<f64>,
    /// Label smoothing's ε.
    pub epsilon: f64,
}

/// The features of the rows that were fresh a step ago, and the head of then, with a row for each class.
#[derive(Clone, Debug)]
pub struct Memory {
    pub features: Vec<f64>,
    pub head: Vec<f64>,
    pub bias: Vec<f64>,
}

/// What one step found.
#[derive(Clone, Debug, Default)]
pub struct Insight {
    /// a, and the weights w.
    pub importances: Vec<f64>,
    pub weights: Vec<f64>,
    /// For each repeated row, the teacher's and the student's chances.
    pub teacher: Vec<f64>,
    pub student: Vec<f64>,
    pub kd: f64,
}

/// â: the importances over their mean.
pub fn normalised(importances: &[f64]) -> Vec<f64> {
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
    /// CE + α·KD. The last rows of the features `h` are those that `memory` holds.
    pub fn loss(
        &self,
        precision: Precision,
        [h, head, bias]: [Tensor<2>; 3],
        labels: &[usize],
        memory: Option<&Memory>,
    ) -> (Tensor<1>, Insight) {
        let [rows, width] = h.dims();
        let classes = head.dims()[0];
        let logits = h.clone().matmul(head.clone().transpose()) + bias.clone();
        let target = |index: usize| {
            (1.0 - self.epsilon) * f64::from(labels[index / classes] == index % classes) + self.epsilon / classes as f64
        };
        let targets = precision.constant_like(&h, &(0..rows * classes).map(target).collect::<Vec<_>>(), rows);
        let ce = (log_softmax(logits.clone(), 1) * targets).sum().mul_scalar(-1.0 / rows as f64);
        let Some(memory) = memory.filter(|_| self.alpha > 0.0) else { return (ce, Insight::default()) };

        let mut insight = Insight { weights: vec![1.0; width], ..Insight::default() };
        if let Some(lambda) = self.lambda {
            let slopes = precision.constant(&cross_entropies(&precision.values(logits), labels).1.concat(), rows);
            let pulls = slopes.matmul(precision.constant(&precision.values(head.clone()), classes));
            insight.importances = precision.values(pulls.abs().mean_dim(0));
            insight.weights = proximal_weights(&insight.importances, lambda);
        }
        let repeated = memory.features.len() / width;
        let softened = |h: Tensor<2>, head: Tensor<2>, bias: Tensor<2>| {
            let weighted = precision.constant_like(&head, &insight.weights, 1) * head;
            log_softmax((h.matmul(weighted.transpose()) + bias).mul_scalar(1.0 / self.tau), 1)
        };
        let log_teacher = precision.values(softened(
            precision.constant(&memory.features, repeated),
            precision.constant(&memory.head, classes),
            precision.constant(&memory.bias, 1),
        ));
        let log_student = softened(h.narrow(0, rows - repeated, repeated), head, bias);
        insight.teacher = log_teacher.iter().map(|&log| libm::exp(log)).collect();
        insight.student = precision.values(log_student.clone()).chunks(classes).flat_map(softmax).collect();
        let [teacher, log_teacher] =
            [&insight.teacher, &log_teacher].map(|values| precision.constant_like(&log_student, values, repeated));
        let kd = (teacher * (log_teacher - log_student)).sum().mul_scalar(self.tau * self.tau / repeated as f64);
        insight.kd = precision.values(kd.clone())[0];
        (ce + kd.mul_scalar(self.alpha), insight)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Schooling {
    pub width: usize,
    pub epochs: usize,
    /// Divided by 10 after half of the epochs, and again after three quarters.
    pub lr: f64,
    /// The deviation of the noise that augments each input.
    pub jitter: f64,
}

/// The last step of an epoch, or the start.
pub struct Milestone<'a> {
    pub network: &'a Network,
    pub weights: &'a [f64],
    pub insight: &'a Insight,
    /// The training rows that it repeated.
    pub repeated: &'a [usize],
}

impl Schooling {
    pub fn steps_per_epoch(rows: usize) -> usize {
        (rows / BATCH).max(1)
    }

    /// Returns whether it diverged. Every distiller gets the same first weights, batches and noise from a seed.
    pub async fn train(
        &self,
        executor: &dyn Executor,
        distiller: Distiller,
        train: &Examples,
        seed: u64,
        observe: &mut dyn FnMut(Milestone),
    ) -> Result<bool> {
        let [inputs, classes] = train.widths();
        let per_epoch = Self::steps_per_epoch(train.count);
        let network = &Network::new(&[inputs, self.width, classes], 2, Activation::Relu, true);
        let run = json!({"optimizer": "nesterov", "momentum": 0.9, "weight_decay": 5e-4});
        let mut trainer = Trainer::new(&run, network.initial_weights(Initial::He, seed), self.epochs * per_epoch)?;
        let Self { epochs, lr, .. } = *self;
        let drops = move |epoch: usize| i32::from(2 * epoch >= epochs) + i32::from(4 * epoch >= 3 * epochs);
        trainer.rate = Box::new(move |t| lr * 0.1_f64.powi(drops(t / per_epoch)));
        let mut stream = Stream::new(seed, "augmentation", &[]);
        let noise: Vec<f64> = (0..NOISE_TABLE + inputs).map(|_| stream.normal()).collect();

        observe(Milestone { network, weights: &trainer.weights, insight: &Insight::default(), repeated: &[] });
        let mut order = vec![];
        let mut repeated = vec![];
        let mut memory = None::<Memory>;
        let update = &mut |trainer: &mut Trainer| {
            let place = trainer.t % per_epoch;
            if place == 0 {
                order = Stream::new(seed, "epoch", &[trainer.t]).shuffled(train.count);
            }
            let fresh: Vec<usize> = order.iter().skip(place * BATCH).take(BATCH).copied().collect();
            let mut batch = train.subset(&[&fresh[..], &repeated].concat());
            let mut insight = Insight::default();
            batch
                .inputs
                .chunks_mut(inputs)
                .for_each(|row| add_scaled(row, self.jitter, &noise[stream.below(NOISE_TABLE)..]));
            let (loss, gradient) = network.differentiate(&trainer.weights, |pass| {
                let h = pass.features(pass.inputs(&batch.inputs));
                let (head, bias) = pass.head();
                let bias = bias.unwrap_or_else(|| pass.matrix(&vec![0.0; classes], 1));
                let next = (distiller.alpha > 0.0).then(|| Memory {
                    features: pass.values(h.clone().narrow(0, 0, fresh.len())),
                    head: pass.values(head.clone()),
                    bias: pass.values(bias.clone()),
                });
                let loss;
                (loss, insight) = distiller.loss(network.precision, [h, head, bias], &batch.labels(), memory.as_ref());
                memory = next;
                loss
            });
            trainer.follow(gradient);
            if place + 1 == per_epoch && loss.is_finite() {
                observe(Milestone { network, weights: &trainer.weights, insight: &insight, repeated: &repeated });
            }
            repeated = fresh;
            Some(loss)
        };
        Ok(trainer.run(executor, update).await?.is_failure())
    }
}
