//! The loss of one step, and its gradient in the last layer.

use serde::Serialize;
use talweg_core::scalar::{extent, plus_scaled};
use talweg_core::vectors::{add_scaled, inner};
use talweg_perceptron::DenseMatrix;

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

/// Some rows' features, and the head, with a row for each class. A gradient in them has the same form.
#[derive(Clone, Debug, Default)]
pub struct LastLayer {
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
pub(in crate::sdpgo) fn normalised(importances: &[f64]) -> Vec<f64> {
    let mean = importances.iter().sum::<f64>() / importances.len() as f64;
    importances.iter().map(|a| a / (mean + 1e-12)).collect()
}

/// The proximal operator of λ‖·‖₁ on â, rescaled to a mean of 1.
pub fn proximal_weights(importances: &[f64], lambda: f64) -> Vec<f64> {
    let v: Vec<f64> = normalised(importances).iter().map(|a| (a - lambda).max(0.0)).collect();
    let mean = v.iter().sum::<f64>() / v.len() as f64;
    v.iter().map(|v| if mean > 0.0 { v / mean } else { 1.0 }).collect()
}

impl LastLayer {
    fn width(&self) -> usize {
        self.head.len() / self.bias.len()
    }

    /// With each feature's column of the head times its weight.
    fn weighted(&self, weights: &[f64]) -> Self {
        Self {
            head: self.head.iter().zip(weights.iter().cycle()).map(|(entry, w)| entry * w).collect(),
            ..self.clone()
        }
    }

    /// log softmax(logits/τ) of each row.
    fn log_probabilities(&self, tau: f64) -> Vec<f64> {
        let head = DenseMatrix::new(&self.head, self.width());
        let mut logits = DenseMatrix::new(&self.features, self.width()).times(&head.transposed());
        for row in logits.chunks_mut(self.bias.len()) {
            add_scaled(row, 1.0, &self.bias);
            let [_, largest] = extent(row.iter().copied());
            let log_total = libm::log(row.iter().map(|logit| libm::exp((logit - largest) / tau)).sum());
            for logit in row {
                *logit = (*logit - largest) / tau - log_total;
            }
        }
        logits
    }

    /// The gradient in the features of a loss with this gradient in the logits.
    fn feature_gradient(&self, logit_gradient: &[f64]) -> Vec<f64> {
        DenseMatrix::new(logit_gradient, self.bias.len()).times(&DenseMatrix::new(&self.head, self.width()))
    }

    fn gradient(&self, logit_gradient: &[f64]) -> Self {
        let classes = self.bias.len();
        let by_class = DenseMatrix::new(logit_gradient, classes).transposed();
        Self {
            features: self.feature_gradient(logit_gradient),
            head: by_class.times(&DenseMatrix::new(&self.features, self.width())),
            bias: (0..classes).map(|class| logit_gradient.iter().skip(class).step_by(classes).sum()).collect(),
        }
    }

    /// a: for each feature, the mean size of the rows' gradients of their cross-entropy.
    fn importances(&self, p: &[f64], one_hot: &[f64]) -> Vec<f64> {
        let gradients = self.feature_gradient(&plus_scaled(p, -1.0, one_hot));
        let rows = (gradients.len() / self.width()) as f64;
        let mean = |feature| gradients.iter().skip(feature).step_by(self.width()).map(|g| g.abs()).sum::<f64>() / rows;
        (0..self.width()).map(mean).collect()
    }
}

fn exp(logarithms: &[f64]) -> Vec<f64> {
    logarithms.iter().map(|&logarithm| libm::exp(logarithm)).collect()
}

/// factor·(p − target): the gradient of a cross-entropy in the logits.
fn logit_gradient(factor: f64, p: &[f64], target: &[f64]) -> Vec<f64> {
    p.iter().zip(target).map(|(p, target)| factor * (p - target)).collect()
}

impl Distiller {
    /// CE + α·KD, and its gradient. The last rows of `layer` are those that `previous` holds from the step before.
    pub fn loss(
        &self,
        layer: &LastLayer,
        labels: &[usize],
        previous: Option<&LastLayer>,
    ) -> (f64, LastLayer, StepDiagnostics) {
        let rows = labels.len() as f64;
        let classes = layer.bias.len();
        let one_hot: Vec<f64> =
            labels.iter().flat_map(|&label| (0..classes).map(move |class| f64::from(class == label))).collect();
        let targets: Vec<f64> =
            one_hot.iter().map(|y| (1.0 - self.epsilon) * y + self.epsilon / classes as f64).collect();
        let log_p = layer.log_probabilities(1.0);
        let p = exp(&log_p);
        let ce = -inner(&log_p, &targets) / rows;
        let mut gradient = layer.gradient(&logit_gradient(1.0 / rows, &p, &targets));
        let Some(previous) = previous.filter(|_| self.alpha > 0.0) else {
            return (ce, gradient, StepDiagnostics::default());
        };

        let importances = self.lambda.map_or(vec![], |_| layer.importances(&p, &one_hot));
        let weights = self.lambda.map_or(vec![1.0; layer.width()], |lambda| proximal_weights(&importances, lambda));
        let first_repeated = layer.features.len() - previous.features.len();
        let repeated =
            LastLayer { features: layer.features[first_repeated..].to_vec(), ..layer.clone() }.weighted(&weights);
        let log_teacher = previous.weighted(&weights).log_probabilities(self.tau);
        let log_student = repeated.log_probabilities(self.tau);
        let teacher = exp(&log_teacher);
        let student = exp(&log_student);

        let count = (previous.features.len() / layer.width()) as f64;
        let kd = self.tau * self.tau / count * inner(&teacher, &plus_scaled(&log_teacher, -1.0, &log_student));
        let kd_gradient = repeated.gradient(&logit_gradient(self.tau / count, &student, &teacher)).weighted(&weights);
        add_scaled(&mut gradient.features[first_repeated..], self.alpha, &kd_gradient.features);
        add_scaled(&mut gradient.head, self.alpha, &kd_gradient.head);
        add_scaled(&mut gradient.bias, self.alpha, &kd_gradient.bias);
        (ce + self.alpha * kd, gradient, StepDiagnostics { importances, weights, teacher, student, kd })
    }
}
