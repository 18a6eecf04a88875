//! A classifier that must bring the loss of every class to zero.

use super::{Constrained, Factors};
use talweg_core::vectors::{cross_entropies, scaled_rows};
use talweg_perceptron::{Examples, Network};

pub struct Interpolation<'a> {
    pub network: &'a Network,
    pub train: &'a Examples,
    /// 0 for all rows.
    pub batch: usize,
    pub seed: u64,
    /// Whether each class's factor is multiplied by its share of the batch, which makes equal factors the usual loss.
    pub is_pooled: bool,
}

impl Interpolation<'_> {
    /// Each class's mean loss, which is 0 if it is absent, and its number of rows.
    fn by_class(&self, losses: &[f64], labels: &[usize]) -> (Vec<f64>, Vec<f64>) {
        let mut counts = vec![0.0; self.network.outputs()];
        for &label in labels {
            counts[label] += 1.0;
        }
        let mut means = vec![0.0; counts.len()];
        for (&label, loss) in labels.iter().zip(losses) {
            means[label] += loss / counts[label];
        }
        (means, counts)
    }

    /// On all training rows; NaN for a class that has none.
    pub fn class_losses(&self, theta: &[f64]) -> Vec<f64> {
        let labels = self.train.labels();
        let (losses, _) = cross_entropies(&self.network.predict(theta, &self.train.inputs), &labels);
        let (means, counts) = self.by_class(&losses, &labels);
        means.iter().zip(counts).map(|(&mean, count)| if count > 0.0 { mean } else { f64::NAN }).collect()
    }
}

impl Constrained for Interpolation<'_> {
    fn evaluate(&self, t: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>) {
        let batch = if self.batch > 0 { &self.train.sample_batch(self.batch, self.seed, t) } else { self.train };
        let labels = batch.labels();

        let mut c = vec![];
        let gradient = self.network.backpropagate(theta, &batch.inputs, |logits| {
            let (losses, logit_gradients) = cross_entropies(logits, &labels);
            let (class_losses, counts) = self.by_class(&losses, &labels);
            let factors = factors(&class_losses);
            c = class_losses;
            scaled_rows(&logit_gradients, |row| {
                let class = labels[row];
                let averaged_rows = if self.is_pooled { batch.count as f64 } else { counts[class] };
                factors[class] / averaged_rows
            })
        });
        (c, gradient)
    }
}
