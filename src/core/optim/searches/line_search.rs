//! Line searches (Nocedal and Wright, algorithms 3.1, 3.5 and 3.6). φ(α) is the loss at x + αp.

use super::{FullOracle, SUFFICIENT_DECREASE};
use crate::scalar::{dot, plus_scaled};

const MAX_TRIALS: usize = 40;
const MAX_HALVINGS: usize = 100;
/// An exact search flattens the slope to this share.
const EXACT_CURVATURE: f64 = 1e-7;

/// What a step's length must satisfy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conditions {
    /// Sufficient decrease, which halving finds.
    Armijo,
    /// That, and |φ′(α)| ≤ c₂|φ′(0)|.
    StrongWolfe { c2: f64 },
    /// A minimum of φ.
    Exact,
}

/// A search that has ended, for a reader who pauses on it.
#[derive(Clone, Debug)]
pub struct LineSearch {
    pub direction: Vec<f64>,
    pub conditions: Conditions,
    pub c1: f64,
    /// The lengths that were tried, in order.
    pub trials: Vec<f64>,
    pub length: f64,
}

/// A point on the search line.
#[derive(Clone)]
pub(super) struct Trial {
    pub length: f64,
    pub loss: f64,
    slope: f64,
    pub g: Vec<f64>,
}

/// The minimum of the cubic through two trials, kept a `margin` of their distance away from both.
fn interpolate(a: &Trial, b: &Trial, margin: f64) -> f64 {
    let width = b.length - a.length;
    let d1 = a.slope + b.slope - 3.0 * (b.loss - a.loss) / width;
    let d2 = (d1 * d1 - a.slope * b.slope).sqrt().copysign(width);
    let share = 1.0 - (b.slope + d2 - d1) / (b.slope - a.slope + 2.0 * d2);
    a.length + width * if share.is_finite() { share.clamp(margin, 1.0 - margin) } else { 0.5 }
}

fn wolfe(
    start: &Trial,
    first_length: f64,
    [c2, margin]: [f64; 2],
    mut probe: impl FnMut(f64) -> Trial,
) -> Option<Trial> {
    // `best` has the lowest loss so far; once `other` exists, a Wolfe point lies between the two.
    let mut best = start.clone();
    let mut other = None;
    for _ in 0..MAX_TRIALS {
        let length = match &other {
            Some(other) => interpolate(&best, other, margin),
            None if best.length == 0.0 => first_length,
            None if c2 >= 0.9 => 2.0 * best.length,
            // A tight search goes on to where the slope's secant vanishes.
            None => best.length * (start.slope / (start.slope - best.slope).min(-1e-300)).clamp(1.1, 5.0),
        };
        let trial = probe(length);

        let descends =
            trial.loss <= start.loss + SUFFICIENT_DECREASE * trial.length * start.slope && trial.loss < best.loss;
        if !descends {
            other = Some(trial);
        } else if trial.slope.abs() <= -c2 * start.slope {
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

/// Moves `x` along `direction`, from where the gradient is `g`. `None` if no length lowers the loss.
pub(super) fn search(
    x: &mut [f64],
    g: &[f64],
    direction: Vec<f64>,
    (conditions, first_length): (Conditions, f64),
    oracle: &mut dyn FullOracle,
) -> Option<(Trial, LineSearch)> {
    let start = Trial { length: 0.0, loss: oracle.known_loss(x), slope: dot(g, &direction), g: vec![] };
    if start.slope >= 0.0 || start.slope.is_nan() {
        return None;
    }

    let mut trials = Vec::new();
    let mut probe = |length: f64| {
        trials.push(length);
        let (loss, g) = oracle.loss_and_gradient(&plus_scaled(x, length, &direction));
        Trial { length, loss, slope: dot(&g, &direction), g }
    };
    let end = match conditions {
        Conditions::StrongWolfe { c2 } => wolfe(&start, first_length, [c2, if c2 >= 0.9 { 0.1 } else { 0.01 }], probe)?,
        Conditions::Exact => wolfe(&start, first_length, [EXACT_CURVATURE, 1e-3], probe)?,
        Conditions::Armijo => {
            let lengths = std::iter::successors(Some(first_length), |length| Some(length / 2.0)).take(MAX_HALVINGS);
            let mut moving = lengths.take_while(|&length| plus_scaled(x, length, &direction) != x).map(&mut probe);
            moving.find(|trial| trial.loss < start.loss + SUFFICIENT_DECREASE * trial.length * start.slope)?
        }
    };
    x.copy_from_slice(&plus_scaled(x, end.length, &direction));
    let length = end.length;
    Some((end, LineSearch { direction, conditions, c1: SUFFICIENT_DECREASE, trials, length }))
}
