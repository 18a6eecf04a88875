//! The convex problems of the race, each with its known minimum.

use serde::Serialize;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::logistic::Logistic;
use talweg_core::optim::{Driver, FullOracle, NEWTON, Optimizer, Oracle, StepInput};
use talweg_core::random::{Distribution, Stream};
use talweg_core::scalar::zeros;
use talweg_lab::dataset::Source;
use talweg_lab::{Runner, Stage};

/// The L of the quadratic.
pub const LARGEST_CURVATURE: f64 = 500.0;
const NEWTON_STEPS: usize = 200;

/// ½ Σ λx².
struct Quadratic {
    curvatures: Vec<f64>,
    stream: Stream,
}

impl Oracle<f64> for Quadratic {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        self.curvatures.iter().zip(x).map(|(lambda, x)| lambda * x).collect()
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.curvatures.iter().zip(x).map(|(lambda, x)| lambda * x * x).sum::<f64>() / 2.0
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.stream.draw(distribution)
    }
}

impl FullOracle for Quadratic {}

enum Loss {
    Quadratic { curvatures: Vec<f64> },
    Logistic(Logistic),
}

pub struct ConvexProblem {
    loss: Loss,
    pub start: Vec<f64>,
    pub lr: f64,
    pub minimum: f64,
    pub initial_gap: f64,
    /// The gap to get below.
    pub target: f64,
}

impl ConvexProblem {
    /// The loss, from which a method also draws its random numbers.
    pub fn oracle(&self, stream: Stream) -> Box<dyn FullOracle> {
        match &self.loss {
            Loss::Quadratic { curvatures } => Box::new(Quadratic { curvatures: curvatures.clone(), stream }),
            Loss::Logistic(loss) => {
                let mut loss = loss.clone();
                loss.stream = stream;
                Box::new(loss)
            }
        }
    }

    pub fn has_adaptive_steps(&self) -> bool {
        matches!(self.loss, Loss::Logistic(_))
    }
}

/// A quadratic with evenly spaced curvatures up to L, and a start of all ones.
#[derive(Serialize)]
pub struct QuadraticStage {
    pub dimension: usize,
    pub least_curvature: f64,
    pub h2l: f64,
    /// The target, as a share of the initial gap.
    pub tolerance: f64,
}

impl Stage for QuadraticStage {
    type Output = ConvexProblem;

    async fn compute(&self, _: &Runner<'_>) -> Result<ConvexProblem> {
        let least = self.least_curvature;
        let curvature = |index: usize| least + (LARGEST_CURVATURE - least) * index as f64 / (self.dimension - 1) as f64;
        let curvatures: Vec<f64> = (0..self.dimension).map(curvature).collect();
        let initial_gap = curvatures.iter().sum::<f64>() / 2.0;
        Ok(ConvexProblem {
            loss: Loss::Quadratic { curvatures },
            start: vec![1.0; self.dimension],
            lr: self.h2l / LARGEST_CURVATURE,
            minimum: 0.0,
            initial_gap,
            target: self.tolerance * initial_gap,
        })
    }
}

/// Logistic regression from 0. Newton's method finds its minimum.
#[derive(Serialize)]
pub struct LogisticStage<'a> {
    pub data: &'a Source,
    pub penalty: f64,
    pub target: f64,
}

impl Stage for LogisticStage<'_> {
    type Output = ConvexProblem;

    async fn compute(&self, runner: &Runner<'_>) -> Result<ConvexProblem> {
        let mut loss = Logistic::new(&self.data.load(|_| true), self.penalty, 0.0);
        let start = zeros(loss.dimension());

        let newton = Optimizer::among(&json!({}), NEWTON_STEPS, &[&NEWTON])?;
        let mut driver = Driver::new(&newton, &start, &|_, value| value);
        let mut x = start.clone();
        for t in 0..NEWTON_STEPS {
            runner.checkpoint().await?;
            if driver.step(&mut x, StepInput { t: t as f64, lr: 1.0 }, &mut loss).is_none() {
                break;
            }
        }

        let minimum = loss.loss(&x);
        let initial_gap = loss.loss(&start) - minimum;
        Ok(ConvexProblem { loss: Loss::Logistic(loss), start, lr: 1.0, minimum, initial_gap, target: self.target })
    }
}
