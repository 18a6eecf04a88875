//! One GP per objective, in units where the observed values run from 0 to 1.

use crate::bayes::method::{Forecast, Gp, Slopes, Standard};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::extent;

/// For each objective, the observed minimum and range.
#[derive(Clone, Debug)]
pub struct Rescaling(Vec<Standard>);

impl Rescaling {
    pub fn of(points: &[Vec<f64>], objectives: usize) -> Self {
        let scale = |m: usize| match extent(points.iter().map(|point| point[m])) {
            [low, high] if high > low => Standard { centre: low, unit: high - low },
            [low, _] => Standard { centre: low, unit: low.abs().max(1.0) },
        };
        Self((0..objectives).map(scale).collect())
    }

    pub fn apply(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(&self.0).map(|(value, scale)| (value - scale.centre) / scale.unit).collect()
    }

    pub fn undo(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(&self.0).map(|(value, scale)| scale.centre + scale.unit * value).collect()
    }

    /// Each GP with the map from its targets straight to the objective's own units.
    pub fn unscaled(&self, models: Option<Models>) -> Vec<(Gp, Standard)> {
        let composed = |((gp, inner), outer): ((Gp, Standard), &Standard)| {
            (gp, Standard { centre: outer.centre + outer.unit * inner.centre, unit: outer.unit * inner.unit })
        };
        models.into_iter().flat_map(|models| models.0).zip(&self.0).map(composed).collect()
    }
}

/// Each GP with the map from its standardized targets back to rescaled units.
#[derive(Clone, Debug)]
pub struct Models(pub Vec<(Gp, Standard)>);

impl Models {
    pub fn predict(&self, x: &[f64]) -> Vec<Forecast> {
        self.0.iter().map(|(gp, standard)| standard.undo(gp.predict(x))).collect()
    }

    pub fn means(&self, x: &[f64]) -> Vec<f64> {
        self.0.iter().map(|(gp, standard)| standard.centre + standard.unit * gp.mean(x)).collect()
    }

    pub fn slopes(&self, x: &[f64]) -> Vec<Slopes> {
        let slopes = |(gp, standard): &(Gp, Standard)| {
            let mut slopes = gp.slopes(x);
            slopes.at = standard.undo(slopes.at);
            slopes.mean.iter_mut().chain(&mut slopes.sd).for_each(|slope| *slope *= standard.unit);
            slopes
        };
        self.0.iter().map(slopes).collect()
    }

    pub fn believe(&mut self, x: &[f64]) {
        self.0.iter_mut().for_each(|(gp, _)| gp.believe(x));
    }

    /// For each of `points`, the forecast of each objective.
    pub async fn forecasts(&self, executor: &dyn Executor, points: &[Vec<f64>]) -> Result<Vec<Vec<Forecast>>> {
        let mut all = vec![Vec::new(); points.len()];
        for (gp, standard) in &self.0 {
            let forecasts = gp.forecasts(executor, "candidate scores", points).await?;
            all.iter_mut().zip(forecasts).for_each(|(point, forecast)| point.push(standard.undo(forecast)));
        }
        Ok(all)
    }
}
