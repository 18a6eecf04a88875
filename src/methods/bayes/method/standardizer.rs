//! The affine map between values and the targets that a model is fitted to.

use super::Prediction;

/// target = (value − `centre`)/`scale`. The scale is negative where the targets are negated values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standardizer {
    pub centre: f64,
    pub scale: f64,
}

impl Standardizer {
    /// Gives `values` a mean of 0 and a standard deviation of 1.
    pub fn fit(values: &[f64]) -> Self {
        let count = values.len().max(1) as f64;
        let centre: f64 = values.iter().map(|value| value / count).sum();
        let sd = values.iter().fold(0.0, |norm, value| libm::hypot(norm, value - centre)) / count.sqrt();
        // Values that differ only by rounding are constant.
        let scale = if sd > 1e-13 * centre.abs() { sd } else { centre.abs().max(1.0) };
        Self { centre, scale }
    }

    pub fn standardize(&self, value: f64) -> f64 {
        (value - self.centre) / self.scale
    }

    pub fn standardize_all(&self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|&value| self.standardize(value)).collect()
    }

    pub fn restore(&self, target: f64) -> f64 {
        self.centre + self.scale * target
    }

    pub fn restore_prediction(&self, prediction: Prediction) -> Prediction {
        Prediction { mean: self.restore(prediction.mean), sd: self.scale.abs() * prediction.sd }
    }

    /// The map from the same targets to the values times `factor`.
    pub fn times(self, factor: f64) -> Self {
        Self { centre: factor * self.centre, scale: factor * self.scale }
    }
}
