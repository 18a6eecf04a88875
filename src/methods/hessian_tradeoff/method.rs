//! Solvers for a point with a small gradient: the Hessian trade-off and its baselines, with one count of queries.

use serde::{Deserialize, Serialize};
use talweg_core::optim::FullOracle;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::tradeoff::{Constants, End, Tradeoff};
use talweg_core::scalar::{dot, norm, plus_scaled};

/// A run has diverged once its gradient is this many times longer than the first.
const DIVERGENCE_FACTOR: f64 = 1e12;
const BISECTIONS: usize = 100;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SolverConfig {
    Tradeoff(Constants),
    RestartedAgd(Constants),
    GradientDescent {
        eta: f64,
    },
    /// AGD that drops its momentum whenever that points uphill (O'Donoghue and Candès, 2015).
    GradientRestart {
        eta: f64,
    },
    /// Cubic Newton that keeps each Hessian for `period` steps (Doikov, Chayti and Jaggi, 2023).
    LazyCubic {
        c: f64,
        period: usize,
    },
}

/// The minimum of gᵀs + sᵀHs/2 + c‖s‖³/6, which is s = −(H + cr/2)⁻¹g for the r at which ‖s‖ = r.
pub fn cubic_step(hessian: &Spectrum, g: &[f64], c: f64) -> Vec<f64> {
    // The work is done in the Hessian's eigenbasis.
    let modes = hessian.modes(g);
    let step = |r: f64| -> Vec<f64> {
        let component = |(g, lambda): (&f64, &f64)| {
            let shifted = lambda + c * r / 2.0;
            if shifted > 0.0 { -g / shifted } else { 0.0 }
        };
        modes.iter().zip(&hessian.values).map(component).collect()
    };

    let lowest = hessian.lowest();
    let min_r = (-2.0 * hessian.values[lowest] / c).max(0.0);
    let mut low = min_r;
    let mut high = min_r + (2.0 * norm(g) / c).sqrt();
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if norm(&step(middle)) > middle {
            low = middle;
        } else {
            high = middle;
        }
    }

    let mut s = step(high);
    // The hard case: g has no part along the lowest eigenvector, which must make up the step's missing length.
    if norm(&s) < min_r * (1.0 - 1e-9) {
        s[lowest] = (min_r * min_r - dot(&s, &s) + s[lowest] * s[lowest]).sqrt().copysign(s[lowest]);
    }
    hessian.combine(&s)
}

enum SolverState {
    /// Also restarted AGD, which is the trade-off without Hessians.
    Tradeoff(Box<Tradeoff>),
    GradientDescent {
        eta: f64,
    },
    /// `y` is the look-ahead point, and `k` counts the steps since the last restart.
    GradientRestart {
        eta: f64,
        y: Vec<f64>,
        k: f64,
    },
    LazyCubic {
        c: f64,
        period: usize,
        hessian: Option<Spectrum>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// At a point with ‖∇f‖ ≤ ε.
    Converged,
    Failed,
}

/// A run in progress, with the queries that it has made.
pub struct CountedRun {
    pub x: Vec<f64>,
    pub gradients: usize,
    pub hessians: usize,
    pub status: Status,
    epsilon: f64,
    first_gradient_norm: Option<f64>,
    state: SolverState,
}

impl CountedRun {
    pub fn new(config: SolverConfig, start: &[f64], epsilon: f64) -> Self {
        let state = match config {
            SolverConfig::Tradeoff(constants) => SolverState::Tradeoff(Box::new(Tradeoff::new(constants))),
            SolverConfig::RestartedAgd(constants) => {
                SolverState::Tradeoff(Box::new(Tradeoff::without_hessians(constants, start)))
            }
            SolverConfig::GradientDescent { eta } => SolverState::GradientDescent { eta },
            SolverConfig::GradientRestart { eta } => SolverState::GradientRestart { eta, y: start.to_vec(), k: 0.0 },
            SolverConfig::LazyCubic { c, period } => SolverState::LazyCubic { c, period, hessian: None },
        };
        let x = start.to_vec();
        Self { x, gradients: 0, hessians: 0, status: Status::Running, epsilon, first_gradient_norm: None, state }
    }

    pub fn tradeoff(&self) -> Option<&Tradeoff> {
        if let SolverState::Tradeoff(method) = &self.state { Some(method) } else { None }
    }

    /// Queries one gradient, and a Hessian if one is due.
    pub fn advance(&mut self, oracle: &mut dyn FullOracle) {
        self.gradients += 1;
        let mut query = |at: &[f64]| {
            let g = oracle.gradient(at);
            let first_norm = *self.first_gradient_norm.get_or_insert(norm(&g));
            let is_bounded = norm(&g) < DIVERGENCE_FACTOR * first_norm.max(1.0);
            if !is_bounded {
                self.status = Status::Failed;
            } else if norm(&g) <= self.epsilon {
                self.status = Status::Converged;
            }
            (self.status == Status::Running).then_some(g)
        };

        match &mut self.state {
            SolverState::Tradeoff(method) => {
                self.status = match method.advance(&mut self.x, oracle) {
                    Some(End::Done) => Status::Converged,
                    Some(End::Failed) => Status::Failed,
                    _ => Status::Running,
                };
                self.hessians = method.hessians;
            }
            SolverState::GradientDescent { eta } => {
                let Some(g) = query(&self.x) else { return };
                self.x = plus_scaled(&self.x, -*eta, &g);
            }
            SolverState::GradientRestart { eta, y, k } => {
                let Some(g) = query(y) else {
                    self.x = y.clone();
                    return;
                };
                let next_x = plus_scaled(y, -*eta, &g);
                let step = plus_scaled(&next_x, -1.0, &self.x);
                *k = if dot(&g, &step) > 0.0 { 0.0 } else { *k + 1.0 };
                let momentum = (*k - 1.0).max(0.0) / (*k + 2.0);
                *y = plus_scaled(&next_x, momentum, &step);
                self.x = next_x;
            }
            SolverState::LazyCubic { c, period, hessian } => {
                let Some(g) = query(&self.x) else { return };
                if (self.gradients - 1).is_multiple_of(*period) {
                    *hessian = Spectrum::of(&oracle.hessian(&self.x));
                    self.hessians += 1;
                }
                match hessian {
                    Some(hessian) => self.x = plus_scaled(&self.x, 1.0, &cubic_step(hessian, &g, *c)),
                    None => self.status = Status::Failed,
                }
            }
        }
    }
}
