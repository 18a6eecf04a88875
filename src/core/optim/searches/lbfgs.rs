//! L-BFGS with a strong Wolfe line search (Nocedal and Wright, algorithms 7.4, 3.5 and 3.6).

use super::newton::NEWTON;
use super::{FullOracle, SUFFICIENT_DECREASE, Search, Term};
use crate::error::Result;
use crate::optim::bounded::CurvaturePairs;
use crate::optim::{Algorithm, Constructor, Method, read_number};
use crate::scalar::{dot, plus_scaled};
use crate::spec::{Param, Range, Reader};

pub const LBFGS: Method =
    Method { id: "lbfgs", title: "L-BFGS", colour: 6, constructor: Constructor::new(read), ..NEWTON };

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("history", "History", "How many past steps estimate the curvature.");
    let history = read_number(reader, param.number(10.0, Range::whole(1, 100).slider(1.0, 20.0)))?;
    Ok(Algorithm::search(move |setup| Lbfgs::new(setup.value(&history) as usize)))
}

/// The Wolfe constant: a step must flatten the slope to this share.
const CURVATURE: f64 = 0.9;
const MAX_TRIALS: usize = 40;

/// A point on the search line.
#[derive(Clone)]
struct Trial {
    length: f64,
    loss: f64,
    slope: f64,
    g: Vec<f64>,
}

#[derive(Default)]
struct Lbfgs {
    curvature: CurvaturePairs,
    /// The gradient where the last line search ended.
    next_g: Option<Vec<f64>>,
    g: Vec<f64>,
    direction: Vec<f64>,
    length: f64,
}

/// The minimum of the cubic through two trials, kept away from both ends.
fn interpolate(a: &Trial, b: &Trial) -> f64 {
    let width = b.length - a.length;
    let d1 = a.slope + b.slope - 3.0 * (b.loss - a.loss) / width;
    let d2 = (d1 * d1 - a.slope * b.slope).sqrt().copysign(width);
    let share = 1.0 - (b.slope + d2 - d1) / (b.slope - a.slope + 2.0 * d2);
    a.length + width * if share.is_finite() { share.clamp(0.1, 0.9) } else { 0.5 }
}

fn line_search(start: &Trial, first_length: f64, mut probe: impl FnMut(f64) -> Trial) -> Option<Trial> {
    // `best` has the lowest loss so far; once `other` exists, a Wolfe point lies between the two.
    let mut best = start.clone();
    let mut other = None;
    for _ in 0..MAX_TRIALS {
        let length = match &other {
            Some(other) => interpolate(&best, other),
            None => first_length.max(2.0 * best.length),
        };
        let trial = probe(length);

        let descends =
            trial.loss <= start.loss + SUFFICIENT_DECREASE * trial.length * start.slope && trial.loss < best.loss;
        if !descends {
            other = Some(trial);
        } else if trial.slope.abs() <= -CURVATURE * start.slope {
            return Some(trial);
        } else {
            let towards_other = other.as_ref().map_or(1.0, |other: &Trial| other.length - best.length);
            if trial.slope * towards_other >= 0.0 {
                other = Some(best);
            }
            best = trial;
        }
    }
    (best.length > 0.0).then_some(best)
}

impl Lbfgs {
    fn new(capacity: usize) -> Self {
        Self { curvature: CurvaturePairs::new(capacity), ..Self::default() }
    }
}

impl Search for Lbfgs {
    fn step(&mut self, x: &mut [f64], lr: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        if lr <= 0.0 {
            return Some(0.0);
        }
        self.g = self.next_g.take().unwrap_or_else(|| oracle.gradient(x));
        self.direction = self.curvature.direction(&self.g);
        let start = Trial { length: 0.0, loss: oracle.known_loss(x), slope: dot(&self.g, &self.direction), g: vec![] };
        if start.slope >= 0.0 || plus_scaled(x, 1.0, &self.direction) == x {
            return None;
        }

        let end = line_search(&start, lr, |length| {
            let (loss, g) = oracle.loss_and_gradient(&plus_scaled(x, length, &self.direction));
            Trial { length, loss, slope: dot(&g, &self.direction), g }
        })?;

        let s = self.direction.iter().map(|p| end.length * p).collect();
        let y = plus_scaled(&end.g, -1.0, &self.g);
        self.curvature.push(s, y);
        x.copy_from_slice(&plus_scaled(x, end.length, &self.direction));
        self.next_g = Some(end.g);
        self.length = end.length;
        Some(end.length)
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::Direction("−g", "the way of steepest descent", self.g.iter().map(|g| -g).collect()),
            Term::Direction("p", "−g, bent by the curvature of past steps", self.direction.clone()),
            Term::Number("α", "the share of p that the line search took", self.length),
        ]
    }
}
