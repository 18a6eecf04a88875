//! Newton's method, made safe away from a minimum (Nocedal and Wright, section 3.4).
//!
//! The Hessian's eigenvalues are replaced by their sizes, so the step goes downhill near saddles too, and
//! it is halved until the loss falls enough. Without the safeguard it is x ← x − lr·H⁻¹g.

use super::{FullOracle, SUFFICIENT_DECREASE, Search, Term};
use crate::error::Result;
use crate::optim::linear::{in_eigenbasis, symmetric_eigen};
use crate::optim::{Algorithm, Constructor, Family, Method, RateUnit};
use crate::scalar::{dot, plus_scaled};
use crate::spec::{Param, Reader};

pub const NEWTON: Method = Method {
    id: "newton",
    title: "Newton",
    family: Family::Search,
    colour: 9,
    rate_unit: RateUnit::Unit,
    constructor: Constructor::new(read),
};

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let help = "Flip negative curvature and halve steps that do not descend. Without it, saddles attract.";
    let safeguard = reader.flag(Param::new("safeguard", "Safeguard", help), true)?;
    Ok(Algorithm::search(move |_| Newton { safeguard, ..Newton::default() }))
}

const MAX_HALVINGS: usize = 60;

#[derive(Default)]
struct Newton {
    safeguard: bool,
    g: Vec<f64>,
    direction: Vec<f64>,
    length: f64,
}

impl Newton {
    fn solve(&self, hessian: &[Vec<f64>]) -> Option<Vec<f64>> {
        let eigen = symmetric_eigen(hessian)?;
        let largest = eigen.eigenvalues.amax();
        // With no curvature at all, the step is the gradient's.
        let floor = if largest > 0.0 { 1e-12 * largest } else { 1.0 };
        let curvatures = eigen.eigenvalues.map(|lambda| {
            let size = lambda.abs().max(floor);
            if self.safeguard { size } else { size.copysign(lambda) }
        });
        let modes = in_eigenbasis(&eigen, &self.g).component_div(&curvatures);
        Some((eigen.eigenvectors * modes).iter().map(|entry| -entry).collect())
    }
}

impl Search for Newton {
    fn step(&mut self, x: &mut [f64], lr: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        self.g = oracle.gradient(x);
        let hessian = oracle.hessian(x);
        // A Hessian that is not finite leaves steepest descent.
        self.direction = self.solve(&hessian).unwrap_or_else(|| self.g.iter().map(|g| -g).collect());
        if plus_scaled(x, 1.0, &self.direction) == x {
            return None;
        }

        self.length = lr;
        if self.safeguard && lr > 0.0 {
            let loss = oracle.known_loss(x);
            let slope = dot(&self.g, &self.direction);
            let lengths = std::iter::successors(Some(lr), |length| Some(length / 2.0));
            self.length = lengths.take(MAX_HALVINGS).find(|&length| {
                oracle.loss(&plus_scaled(x, length, &self.direction)) < loss + SUFFICIENT_DECREASE * length * slope
            })?;
        }
        x.copy_from_slice(&plus_scaled(x, self.length, &self.direction));
        Some(self.length)
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::Direction("−g", "the way of steepest descent", self.g.iter().map(|g| -g).collect()),
            Term::Direction("p", "the Newton direction −H⁻¹g", self.direction.clone()),
            Term::Number("α", "the share of p that was taken", self.length),
        ]
    }
}
