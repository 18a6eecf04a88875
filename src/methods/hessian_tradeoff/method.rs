//! Ways to a point with a small gradient: the Hessian trade-off and its baselines, behind one count of queries.

use talweg_core::optim::FullOracle;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::tradeoff::{Constants, End, Tradeoff};
use talweg_core::scalar::{dot, norm, plus_scaled};

/// A gradient this many times longer than the first belongs to a run that has blown up.
const BLOWN_UP: f64 = 1e12;
const BISECTIONS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub enum Recipe {
    Tradeoff(Constants),
    RestartedAgd(Constants),
    Descent {
        eta: f64,
    },
    /// Drops its momentum whenever that points uphill (O'Donoghue and Candès, 2015).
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
    let modes = hessian.modes(g);
    let lowest = hessian.lowest();
    let step = |r: f64| -> Vec<f64> {
        let mode = |(g, lambda): (&f64, &f64)| Some(lambda + c * r / 2.0).filter(|&d| d > 0.0).map_or(0.0, |d| -g / d);
        modes.iter().zip(&hessian.values).map(mode).collect()
    };
    let least = (-2.0 * hessian.values[lowest] / c).max(0.0);
    let mut low = least;
    let mut high = least + (2.0 * norm(g) / c).sqrt();
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        *(if norm(&step(middle)) > middle { &mut low } else { &mut high }) = middle;
    }
    let mut s = step(high);
    // Where g has no part along the lowest curvature, the step is too short, and the rest lies that way.
    if norm(&s) < least * (1.0 - 1e-9) {
        s[lowest] = (least * least - dot(&s, &s) + s[lowest] * s[lowest]).sqrt().copysign(s[lowest]);
    }
    hessian.combine(&s)
}

enum Memory {
    Rounds(Box<Tradeoff>),
    Nothing { eta: f64 },
    Momentum { eta: f64, y: Vec<f64>, k: f64 },
    Hessian { c: f64, period: usize, last: Option<Spectrum> },
}

/// One run in progress.
pub struct Quest {
    pub x: Vec<f64>,
    pub gradients: usize,
    pub hessians: usize,
    /// Once it is over, whether it found a point with ‖∇f‖ ≤ ε.
    pub arrived: Option<bool>,
    epsilon: f64,
    first_norm: Option<f64>,
    memory: Memory,
}

impl Quest {
    pub fn new(recipe: Recipe, start: &[f64], epsilon: f64) -> Self {
        let memory = match recipe {
            Recipe::Tradeoff(constants) => Memory::Rounds(Tradeoff::new(constants).into()),
            Recipe::RestartedAgd(constants) => Memory::Rounds(Tradeoff::without_hessians(constants, start).into()),
            Recipe::Descent { eta } => Memory::Nothing { eta },
            Recipe::GradientRestart { eta } => Memory::Momentum { eta, y: start.to_vec(), k: 0.0 },
            Recipe::LazyCubic { c, period } => Memory::Hessian { c, period, last: None },
        };
        Self { x: start.to_vec(), gradients: 0, hessians: 0, arrived: None, epsilon, first_norm: None, memory }
    }

    pub fn tradeoff(&self) -> Option<&Tradeoff> {
        if let Memory::Rounds(method) = &self.memory { Some(method) } else { None }
    }

    /// Queries one gradient, and a Hessian if one is due.
    pub fn advance(&mut self, oracle: &mut dyn FullOracle) {
        self.gradients += 1;
        if let Memory::Rounds(method) = &mut self.memory {
            let end = method.advance(&mut self.x, oracle).filter(|end| matches!(end, End::Done | End::Failed));
            (self.arrived, self.hessians) = (end.map(|end| end == End::Done), method.hessians);
            return;
        }
        let at = if let Memory::Momentum { y, .. } = &self.memory { y.clone() } else { self.x.clone() };
        let g = oracle.gradient(&at);
        let is_tame = norm(&g) < BLOWN_UP * self.first_norm.get_or_insert(norm(&g)).max(1.0);
        if norm(&g) <= self.epsilon || !is_tame {
            (self.x, self.arrived) = (at, Some(is_tame));
            return;
        }
        match &mut self.memory {
            Memory::Nothing { eta } => self.x = plus_scaled(&at, -*eta, &g),
            Memory::Momentum { eta, y, k } => {
                let z = plus_scaled(y, -*eta, &g);
                let step = plus_scaled(&z, -1.0, &self.x);
                *k = if dot(&g, &step) > 0.0 { 0.0 } else { *k + 1.0 };
                (*y, self.x) = (plus_scaled(&z, (*k - 1.0).max(0.0) / (*k + 2.0), &step), z);
            }
            Memory::Hessian { c, period, last } => {
                if (self.gradients - 1).is_multiple_of(*period) {
                    (*last, self.hessians) = (Spectrum::of(&oracle.hessian(&at)), self.hessians + 1);
                }
                match last {
                    Some(hessian) => self.x = plus_scaled(&at, 1.0, &cubic_step(hessian, &g, *c)),
                    None => self.arrived = Some(false),
                }
            }
            Memory::Rounds(_) => {}
        }
    }
}
