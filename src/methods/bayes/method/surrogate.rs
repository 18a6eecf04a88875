//! A GP that predicts in the units of the values, rather than of its standardized targets.

use super::{Gp, Prediction, PredictionWithGradients, Standardizer};
use nalgebra::DMatrix;

#[derive(Clone, Debug)]
pub(crate) struct Surrogate {
    pub gp: Gp,
    pub standardizer: Standardizer,
}

impl Surrogate {
    pub fn predict(&self, x: &[f64]) -> Prediction {
        self.standardizer.restore_prediction(self.gp.predict(x))
    }

    pub fn mean(&self, x: &[f64]) -> f64 {
        self.standardizer.restore(self.gp.mean(x))
    }

    pub fn predict_with_gradients(&self, x: &[f64]) -> PredictionWithGradients {
        let mut posterior = self.gp.predict_with_gradients(x);
        posterior.prediction = self.standardizer.restore_prediction(posterior.prediction);
        for entry in &mut posterior.mean_gradient {
            *entry *= self.standardizer.scale;
        }
        for entry in &mut posterior.sd_gradient {
            *entry *= self.standardizer.scale.abs();
        }
        posterior
    }

    pub fn mean_hessian(&self, x: &[f64]) -> DMatrix<f64> {
        self.gp.mean_hessian(x) * self.standardizer.scale
    }
}
