//! A frictionless ball that is stopped dead now and then: HF-opt and RHF (Fu and Wibisono, 2025; arXiv 2505.12553).
//!
//! The ball obeys ẋ = y, ẏ = −∇f(x), which conserves f(x) + ‖y‖²/2. So a stop lowers f by the kinetic energy it discards.

use talweg_core::optim::Oracle;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, plus_scaled, zeros};

/// So many stops within one call mean a rate that no picture could show. The rest of that time is one flight.
const MOST_STOPS: usize = 1000;

pub enum Flow {
    /// On the quadratic with this positive definite Hessian and this minimum.
    Exact { hessian: Spectrum, centre: Vec<f64> },
    /// A simulation, in steps no longer than this.
    Leapfrog(f64),
}

impl Flow {
    /// Moves the place `x` and the velocity `y` on by `time`.
    pub fn advance(&self, x: &mut Vec<f64>, y: &mut Vec<f64>, time: f64, oracle: &mut dyn Oracle<f64>) {
        match self {
            Self::Exact { hessian, centre } => {
                let away = plus_scaled(x, -1.0, centre);
                let cos = |l: f64| libm::cos(l.sqrt() * time);
                let sin = |l: f64| libm::sin(l.sqrt() * time);
                let swung = plus_scaled(&hessian.apply(&cos, &away), 1.0, &hessian.apply(&|l| sin(l) / l.sqrt(), y));
                *y = plus_scaled(&hessian.apply(&cos, y), -1.0, &hessian.apply(&|l| sin(l) * l.sqrt(), &away));
                *x = plus_scaled(centre, 1.0, &swung);
            }
            Self::Leapfrog(longest) => {
                let count = (time / longest).ceil().max(1.0);
                let s = time / count;
                let mut g = oracle.gradient(x);
                for _ in 0..count as usize {
                    *y = plus_scaled(y, -s / 2.0, &g);
                    *x = plus_scaled(x, s, y);
                    g = oracle.gradient(x);
                    *y = plus_scaled(y, -s / 2.0, &g);
                }
            }
        }
    }
}

/// How long each flight lasts.
pub enum Flights {
    /// HF-opt.
    Fixed(f64),
    /// RHF. An `alpha_hat` of 0 selects the rule for weakly convex functions.
    Random { alpha_hat: f64, stream: Stream },
}

impl Flights {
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

#[derive(Clone, Debug)]
pub struct Stop {
    pub time: f64,
    pub x: Vec<f64>,
    /// The kinetic energy that the ball had.
    pub discarded: f64,
}

pub struct Ball {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub stops: Vec<Stop>,
    flights: Flights,
    time: f64,
    next_stop: f64,
}

impl Ball {
    pub fn released(start: &[f64], mut flights: Flights) -> Self {
        let next_stop = flights.next(0.0);
        Self { x: start.to_vec(), y: zeros(start.len()), stops: vec![], flights, time: 0.0, next_stop }
    }

    pub fn roll_until(&mut self, time: f64, flow: &Flow, oracle: &mut dyn Oracle<f64>) {
        for _ in 0..MOST_STOPS {
            if self.next_stop > time {
                break;
            }
            flow.advance(&mut self.x, &mut self.y, (self.next_stop - self.time).max(0.0), oracle);
            self.time = self.next_stop.max(self.time);
            self.stops.push(Stop { time: self.time, x: self.x.clone(), discarded: dot(&self.y, &self.y) / 2.0 });
            self.y.fill(0.0);
            self.next_stop = self.time + self.flights.next(self.time);
        }
        flow.advance(&mut self.x, &mut self.y, time - self.time, oracle);
        self.time = time;
    }
}
