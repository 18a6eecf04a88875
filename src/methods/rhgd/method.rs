//! Hamiltonian flow with velocity refreshes: HF-opt and RHF (Fu and Wibisono, 2025; arXiv 2505.12553).
//!
//! A frictionless ball obeys ẋ = y, ẏ = −∇f(x), which conserves f(x) + ‖y‖²/2. A refresh stops it, and so lowers f by
//! the kinetic energy that it discards.

use talweg_core::optim::Oracle;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, plus_scaled, zeros};

/// No picture could show more stops than this within one call, so the rest of its time is one flight.
const MAX_STOPS: usize = 1000;

pub enum Flow {
    /// On the quadratic with this positive definite Hessian and this minimum.
    Exact { hessian: Spectrum, centre: Vec<f64> },
    /// Leapfrog integration, in steps no longer than this.
    Leapfrog(f64),
}

impl Flow {
    /// Moves the position `x` and the velocity `y` on by `time`.
    pub fn advance(&self, x: &mut Vec<f64>, y: &mut Vec<f64>, time: f64, oracle: &mut dyn Oracle<f64>) {
        match self {
            Self::Exact { hessian, centre } => {
                // Each eigenvector is a harmonic oscillator with the frequency ω = √λ.
                let cos = |lambda: f64| libm::cos(lambda.sqrt() * time);
                let sin = |lambda: f64| libm::sin(lambda.sqrt() * time);
                let sin_over_omega = |lambda: f64| sin(lambda) / lambda.sqrt();
                let sin_times_omega = |lambda: f64| sin(lambda) * lambda.sqrt();

                let offset = plus_scaled(x, -1.0, centre);
                let next_offset = plus_scaled(&hessian.apply(&cos, &offset), 1.0, &hessian.apply(&sin_over_omega, y));
                *y = plus_scaled(&hessian.apply(&cos, y), -1.0, &hessian.apply(&sin_times_omega, &offset));
                *x = plus_scaled(centre, 1.0, &next_offset);
            }
            Self::Leapfrog(max_step) => {
                let steps = (time / max_step).ceil().max(1.0);
                let h = time / steps;
                let mut g = oracle.gradient(x);
                for _ in 0..steps as usize {
                    *y = plus_scaled(y, -h / 2.0, &g);
                    *x = plus_scaled(x, h, y);
                    g = oracle.gradient(x);
                    *y = plus_scaled(y, -h / 2.0, &g);
                }
            }
        }
    }
}

/// The duration of a flight, from one stop to the next.
pub enum IntegrationTime {
    /// HF-opt.
    Fixed(f64),
    /// RHF. An `alpha_hat` of 0 selects the rule for weakly convex functions.
    Random { alpha_hat: f64, stream: Stream },
}

impl IntegrationTime {
    /// The duration of a flight that begins at `time`.
    pub fn next(&mut self, time: f64) -> f64 {
        match self {
            Self::Fixed(duration) => *duration,
            Self::Random { alpha_hat, stream } => {
                let gamma = if *alpha_hat > 0.0 { (16.0 * *alpha_hat / 5.0).sqrt() } else { 6.0 / (time + 1.0) };
                -libm::log(stream.uniform()) / gamma
            }
        }
    }
}

/// A refresh of the velocity to 0.
#[derive(Clone, Debug)]
pub struct Stop {
    pub x: Vec<f64>,
    /// The kinetic energy that the ball had.
    pub discarded: f64,
}

pub struct Ball {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub stops: Vec<Stop>,
    integration_time: IntegrationTime,
    time: f64,
    next_stop: f64,
}

impl Ball {
    pub fn at_rest(start: &[f64], mut integration_time: IntegrationTime) -> Self {
        let next_stop = integration_time.next(0.0);
        Self { x: start.to_vec(), y: zeros(start.len()), stops: vec![], integration_time, time: 0.0, next_stop }
    }

    pub fn kinetic_energy(&self) -> f64 {
        dot(&self.y, &self.y) / 2.0
    }

    pub fn advance_to(&mut self, time: f64, flow: &Flow, oracle: &mut dyn Oracle<f64>) {
        for _ in 0..MAX_STOPS {
            if self.next_stop > time {
                break;
            }
            flow.advance(&mut self.x, &mut self.y, (self.next_stop - self.time).max(0.0), oracle);
            self.time = self.next_stop.max(self.time);

            self.stops.push(Stop { x: self.x.clone(), discarded: self.kinetic_energy() });
            self.y.fill(0.0);
            self.next_stop = self.time + self.integration_time.next(self.time);
        }
        flow.advance(&mut self.x, &mut self.y, time - self.time, oracle);
        self.time = time;
    }
}
