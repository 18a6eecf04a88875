//! The box of a formula's variables, and its map onto the unit cube.

use serde::Serialize;
use talweg_core::random::Stream;

#[derive(Clone, Debug, Serialize)]
pub struct Variable {
    pub name: String,
    pub bounds: [f64; 2],
}

impl Variable {
    /// The low bound at 0, and the high one at 1.
    pub(crate) fn interpolate(&self, unit: f64) -> f64 {
        let [low, high] = self.bounds;
        if unit == 1.0 { high } else { low + (high - low) * unit }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Space {
    pub variables: Vec<Variable>,
}

impl Space {
    pub(crate) fn dimension(&self) -> usize {
        self.variables.len()
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.variables.iter().map(|variable| variable.name.as_str()).collect()
    }

    pub(crate) fn to_unit(&self, x: &[f64]) -> Vec<f64> {
        let all_bounds = self.variables.iter().map(|variable| variable.bounds);
        all_bounds.zip(x).map(|([low, high], value)| (value - low) / (high - low)).collect()
    }

    pub(crate) fn to_native(&self, unit: &[f64]) -> Vec<f64> {
        let value = |(variable, &unit): (&Variable, &f64)| {
            let [low, high] = variable.bounds;
            variable.interpolate(unit).clamp(low, high)
        };
        self.variables.iter().zip(unit).map(value).collect()
    }
}

/// The nearest point of the unit cube.
pub(crate) fn clamp_to_cube(x: &[f64]) -> Vec<f64> {
    x.iter().map(|entry| entry.clamp(0.0, 1.0)).collect()
}

/// Adds Gaussian noise to a point, which stays in the unit cube.
pub fn perturb_in_cube(x: &[f64], sd: f64, stream: &mut Stream) -> Vec<f64> {
    x.iter().map(|entry| (entry + sd * stream.normal()).clamp(0.0, 1.0)).collect()
}
