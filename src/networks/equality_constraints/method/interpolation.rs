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
    /// Whether each class's factor is times its share of the batch, which makes equal factors the usual loss.
    pub pools: bool,
}

impl Interpolation<'_> {
    /// Each class's mean loss, which is 0 if it is absent, and its number of rows.
    fn by_class(&self, losses: &[f64], labels: &[usize]) -> [Vec<f64>; 2] {
        let [mut means, mut counts] = [(); 2].map(|()| vec![0.0; self.network.outputs()]);
        labels.iter().for_each(|&label| counts[label] += 1.0);
        labels.iter().zip(losses).for_each(|(&label, loss)| means[label] += loss / counts[label]);
        [means, counts]
    }

    /// On all training rows; NaN for a class that has none.
    pub fn class_losses(&self, theta: &[f64]) -> Vec<f64> {
        let labels = self.train.labels();
        let [means, counts] =
            self.by_class(&cross_entropies(&self.network.predict(theta, &self.train.inputs), &labels).0, &labels);
        means.iter().zip(counts).map(|(&mean, count)| if count > 0.0 { mean } else { f64::NAN }).collect()
    }
}

impl Constrained for Interpolation<'_> {
    fn evaluate(&self, t: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>) {
        let drawn = (self.batch > 0).then(|| self.train.sample_batch(self.batch, self.seed, t));
        let batch = drawn.as_ref().unwrap_or(self.train);
        let mut c = vec![];
        let gradient = self.network.backpropagate(theta, &batch.inputs, |logits| {
            let labels = batch.labels();
            let (losses, slopes) = cross_entropies(logits, &labels);
            let counts;
            [c, counts] = self.by_class(&losses, &labels);
            let factors = factors(&c);
            scaled_rows(&slopes, |row| {
                factors[labels[row]] / if self.pools { batch.count as f64 } else { counts[labels[row]] }
            })
        });
        (c, gradient)
    }
}
