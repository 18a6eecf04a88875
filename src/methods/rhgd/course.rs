//! A convex problem with a known minimum, and how long a method takes to get there and stay.

use serde_json::json;
use talweg_core::error::Result;
use talweg_core::logistic::Logistic;
use talweg_core::optim::{DIVERGENCE_FACTOR, Driver, FullOracle, Optimizer, Oracle, StepInput};
use talweg_core::random::{Distribution, Stream};
use talweg_core::scalar::zeros;
use talweg_lab::Runner;

/// The L of the quadratic.
pub const LARGEST_CURVATURE: f64 = 500.0;
/// A run keeps every gap up to this iteration, and later ones this share of their age apart.
const FINENESS: usize = 600;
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

#[derive(Clone)]
enum Ground {
    Quadratic(Vec<f64>),
    Data(Logistic),
}

#[derive(Clone)]
pub struct Course {
    ground: Ground,
    start: Vec<f64>,
    pub floor: f64,
    pub first_gap: f64,
    /// The gap to get below.
    pub target: f64,
    pub alpha_hat: f64,
    lr: f64,
    budget: usize,
}

/// One run. Its counts are of iterations.
#[derive(Clone)]
pub struct Lap {
    pub first: Option<usize>,
    pub settled: Option<usize>,
    pub last_gap: f64,
    gaps: Vec<(usize, f64)>,
}

impl Lap {
    pub fn gap_at(&self, iteration: f64) -> f64 {
        let next = self.gaps.partition_point(|&(kept, _)| (kept as f64) < iteration);
        self.gaps.get(next).map_or(self.last_gap, |kept| kept.1)
    }

    fn record(&mut self, iteration: usize, gap: f64) {
        self.last_gap = gap;
        if self.gaps.last().is_none_or(|&(kept, _)| iteration > kept + kept / FINENESS) {
            self.gaps.push((iteration, gap));
        }
    }
}

impl Course {
    /// With curvatures evenly spaced from `least` to L, and a start of all ones.
    pub fn quadratic(dimension: usize, least: f64, alpha_hat: f64, h2l: f64, tolerance: f64, budget: usize) -> Self {
        let curvature = |index: usize| least + (LARGEST_CURVATURE - least) * index as f64 / (dimension - 1) as f64;
        let curvatures: Vec<f64> = (0..dimension).map(curvature).collect();
        let first_gap = curvatures.iter().sum::<f64>() / 2.0;
        let lr = h2l / LARGEST_CURVATURE;
        let ground = Ground::Quadratic(curvatures);
        let start = vec![1.0; dimension];
        Self { ground, start, floor: 0.0, first_gap, target: tolerance * first_gap, alpha_hat, lr, budget }
    }

    /// With adaptive steps from 0. Newton's method finds the minimum.
    pub async fn data(
        runner: &Runner<'_>,
        mut loss: Logistic,
        alpha_hat: f64,
        target: f64,
        budget: usize,
    ) -> Result<Self> {
        let start = zeros(loss.dimension());
        let newton = Optimizer::new(&json!({"optimizer": "newton"}), NEWTON_STEPS)?;
        let mut x = start.clone();
        let mut driver = Driver::new(&newton, &start, &|_, value| value);
        for t in 0..NEWTON_STEPS {
            runner.checkpoint().await?;
            if driver.step(&mut x, StepInput { t: t as f64, lr: 1.0 }, &mut loss).is_none() {
                break;
            }
        }
        let floor = loss.loss(&x);
        let first = loss.loss(&start);
        Ok(Self {
            ground: Ground::Data(loss),
            start,
            floor,
            first_gap: first - floor,
            target,
            alpha_hat,
            lr: 1.0,
            budget,
        })
    }

    /// Runs until the gap has stayed below the target for half as long again as it took to get there.
    pub async fn lap(&self, runner: &Runner<'_>, method: &str, seed: u64) -> Result<Lap> {
        let stream = Stream::new(seed, method, &[]);
        let (mut oracle, adaptive): (Box<dyn FullOracle>, _) = match self.ground.clone() {
            Ground::Quadratic(curvatures) => (Box::new(Quadratic { curvatures, stream }), false),
            Ground::Data(mut loss) => {
                loss.stream = stream;
                (Box::new(loss), true)
            }
        };
        let mut run = json!({"optimizer": method, "adaptive": adaptive});
        if method != "gd" {
            run["alpha_hat"] = self.alpha_hat.into();
        }
        let mut x = self.start.clone();
        let mut driver = Driver::new(&Optimizer::new(&run, self.budget)?, &x, &|_, value| value);
        let mut lap = Lap { first: None, settled: None, last_gap: 0.0, gaps: vec![] };
        for t in 0..=self.budget {
            if adaptive || t % 256 == 0 {
                runner.checkpoint().await?;
                // Stiff coordinates shrink to subnormal numbers, on which a processor is many times slower.
                x.iter_mut().filter(|x| x.abs() < 1e-100).for_each(|x| *x = 0.0);
            }
            let gap = oracle.loss(&x) - self.floor;
            let has_diverged = gap.is_nan() || gap > DIVERGENCE_FACTOR * self.first_gap.max(1.0);
            lap.record(t, if has_diverged { f64::INFINITY } else { gap });
            lap.settled = (gap < self.target).then(|| lap.settled.unwrap_or(t));
            lap.first = lap.first.or(lap.settled);
            if has_diverged || lap.settled.is_some_and(|settled| t > settled + settled / 2 + 50) {
                break;
            }
            driver.step(&mut x, StepInput { t: t as f64, lr: self.lr }, &mut *oracle);
        }
        Ok(lap)
    }
}
