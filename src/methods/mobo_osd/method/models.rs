//! One GP for each objective, in units where the observed values run from 0 to 1.

use crate::bayes::method::{Prediction, PredictionWithGradients, Standardizer, Surrogate};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::extent;

/// Maps each objective's observed range onto the unit interval.
#[derive(Clone, Debug)]
pub(crate) struct Rescaling(pub Vec<Standardizer>);

impl Rescaling {
    pub fn fit(points: &[Vec<f64>], objectives: usize) -> Self {
        let of_objective = |m: usize| {
            let [low, high] = extent(points.iter().map(|point| point[m]));
            let scale = if high > low { high - low } else { low.abs().max(1.0) };
            Standardizer { centre: low, scale }
        };
        Self((0..objectives).map(of_objective).collect())
    }

    pub fn apply(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(&self.0).map(|(&value, standardizer)| standardizer.standardize(value)).collect()
    }

    pub fn restore(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(&self.0).map(|(&value, standardizer)| standardizer.restore(value)).collect()
    }
}

/// A model of each objective.
#[derive(Clone, Debug)]
pub(crate) struct Models(pub Vec<Surrogate>);

impl Models {
    pub fn means(&self, x: &[f64]) -> Vec<f64> {
        self.0.iter().map(|model| model.mean(x)).collect()
    }

    pub fn predict_with_gradients(&self, x: &[f64]) -> Vec<PredictionWithGradients> {
        self.0.iter().map(|model| model.predict_with_gradients(x)).collect()
    }

    pub fn add_fantasy(&mut self, x: &[f64]) {
        for model in &mut self.0 {
            model.gp.add_fantasy(x);
        }
    }

    /// For each of `points`, the prediction of each objective.
    pub fn predictions(&self, points: &[Vec<f64>]) -> Vec<Vec<Prediction>> {
        let mut by_point = vec![Vec::new(); points.len()];
        for model in &self.0 {
            append_restored(&mut by_point, model, model.gp.predictions(points));
        }
        by_point
    }

    /// The same, in single precision if the executor takes the GPU.
    pub async fn predict_all(&self, executor: &dyn Executor, points: &[Vec<f64>]) -> Result<Vec<Vec<Prediction>>> {
        let mut by_point = vec![Vec::new(); points.len()];
        for model in &self.0 {
            append_restored(&mut by_point, model, model.gp.predict_all(executor, "candidate scores", points).await?);
        }
        Ok(by_point)
    }
}

/// Adds the `predictions` of a model's GP to those of each point, in the model's units.
fn append_restored(by_point: &mut [Vec<Prediction>], model: &Surrogate, predictions: Vec<Prediction>) {
    for (of_point, prediction) in by_point.iter_mut().zip(predictions) {
        of_point.push(model.standardizer.restore_prediction(prediction));
    }
}
