//! The classes of a map's runs.

use super::Colouring;
use super::cells::{CellView, Outcome};
use talweg_core::report::{Key, Paint};
use talweg_core::text::{digits_to_tell_apart, format_vector};
use talweg_lab::landscape::minima::{Minimum, shown_loss};

/// The runs that have reached no minimum, or whose minimum is not asked for, in the legend's order.
const OUTCOMES: [(Outcome, &str); 7] = [
    (Outcome::Converged, "converges"),
    (Outcome::Unconverged, "has not converged"),
    (Outcome::Stalled, "oscillates or stalls"),
    (Outcome::Rose, "ends higher than it began"),
    (Outcome::Diverged, "diverges"),
    (Outcome::Undefined, "leaves the formula's domain"),
    (Outcome::Infeasible, "finds no feasible point"),
];

fn outcome_key((outcome, label): (Outcome, &str), colouring: Colouring) -> Key {
    let (label, paint) = match (outcome, colouring) {
        (Outcome::Undefined, _) => (label, Paint::Hatched),
        (Outcome::Rose | Outcome::Diverged | Outcome::Infeasible, _) => (label, Paint::Failed),
        (Outcome::Stalled, Colouring::Basin) => ("oscillates or stalls, near none of the minima found", Paint::Neutral),
        (_, Colouring::Basin) => ("ends near none of the minima found", Paint::Neutral),
        (Outcome::Converged, _) | (_, Colouring::Loss) => (label, Paint::Ramp),
        (_, Colouring::Steps) => (label, Paint::Neutral),
    };
    Key { label: label.into(), paint }
}

/// The digits with which no two minima read the same.
fn digits_for(minima: &[Minimum]) -> usize {
    let mut digits = 3;
    for (index, a) in minima.iter().enumerate() {
        for b in &minima[..index] {
            let coordinates = a.x.iter().zip(&b.x).filter(|(a, b)| a != b);
            digits = coordinates.map(|(&a, &b)| digits_to_tell_apart(a, b, digits)).min().unwrap_or(digits);
        }
    }
    digits
}

impl CellView<'_> {
    fn basin_name(&self, minimum: &Minimum, digits: usize) -> String {
        let place = format_vector(&minimum.x, digits);
        let loss = shown_loss(minimum.loss, 3);
        match (self.sweep.constants_shown(), minimum.isolated) {
            (Some(constants), true) => format!("the minimum that is at {place} for {constants}"),
            (Some(constants), false) => format!("the set of minima that holds {place} for {constants}"),
            (None, true) => format!("{place}, loss {loss}"),
            (None, false) => format!("the set of minima through {place}, loss {loss}"),
        }
    }

    /// The keys, and each run's index among them. Minima come first, then the runs that stall near them.
    pub fn classes(&self, colouring: Colouring) -> (Vec<Key>, Vec<f64>) {
        let mut keys = Vec::new();
        let mut basins = vec![f64::NAN; self.cells().len()];
        if colouring == Colouring::Basin {
            let digits = digits_for(self.minima);
            for verb in ["reaches", "oscillates or stalls near"] {
                for (index, minimum) in self.minima.iter().enumerate() {
                    let label = format!("{verb} {}", self.basin_name(minimum, digits));
                    keys.push(Key { label, paint: Paint::Hue(index) });
                }
            }
            basins = self.basins();
        }
        let first_outcome = keys.len();
        keys.extend(OUTCOMES.map(|outcome| outcome_key(outcome, colouring)));

        let class = |(cell, basin): (&[f64], f64)| match (Outcome::of(cell), basin.is_nan()) {
            (Outcome::Converged | Outcome::Unconverged, false) => basin,
            (Outcome::Stalled, false) => basin + self.minima.len() as f64,
            // The two have one label here.
            (Outcome::Unconverged, true) if colouring == Colouring::Basin => first_outcome as f64,
            (outcome, _) => (first_outcome + outcome as usize) as f64,
        };
        (keys, self.cells().zip(basins).map(class).collect())
    }
}
