//! The user's inputs, and their map onto the unit cube.

use serde::Serialize;
use talweg_core::random::Stream;
use talweg_core::text::round_to;

/// How an input's values are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Rounding {
    None,
    Whole,
    /// To about three digits, which a person can set on an instrument.
    FewDigits,
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub name: String,
    pub bounds: [f64; 2],
    pub log: bool,
    pub rounding: Rounding,
}

impl Input {
    /// 0 at the low bound, and 1 at the high one.
    pub(crate) fn to_unit(&self, value: f64) -> f64 {
        let [low, high] = self.bounds;
        if self.log {
            (libm::log(value) - libm::log(low)) / (libm::log(high) - libm::log(low))
        } else {
            (value - low) / (high - low)
        }
    }

    /// The inverse of [`to_unit`](Self::to_unit), without rounding.
    pub(crate) fn interpolate(&self, unit: f64) -> f64 {
        let [low, high] = self.bounds;
        if unit == 1.0 {
            high
        } else if self.log {
            libm::pow(low, 1.0 - unit) * libm::pow(high, unit)
        } else {
            low + (high - low) * unit
        }
    }

    /// The nearest value that the input can be set to.
    fn to_native(&self, unit: f64) -> f64 {
        let [low, high] = self.bounds;
        let value = self.interpolate(unit);
        match self.rounding {
            Rounding::None => value.clamp(low, high),
            Rounding::Whole => value.round().min(high.floor()).max(low.ceil()),
            Rounding::FewDigits => {
                let width = if self.log { value * libm::log(high / low).min(1.0) } else { high - low };
                let step = libm::exp10(libm::log10(width / 300.0).floor());
                let rounded = round_to((value / step).round() * step, 14);
                // Adding 0 turns −0 into 0.
                rounded.clamp(low, high) + 0.0
            }
        }
    }

    fn snap(&self, unit: f64) -> f64 {
        let unit = unit.clamp(0.0, 1.0);
        if self.rounding == Rounding::None { unit } else { self.to_unit(self.to_native(unit)) }
    }
}

/// The search space.
#[derive(Clone, Debug, Serialize)]
pub struct Space {
    pub inputs: Vec<Input>,
}

impl Space {
    pub(crate) fn dimension(&self) -> usize {
        self.inputs.len()
    }

    pub(crate) fn to_unit(&self, x: &[f64]) -> Vec<f64> {
        self.inputs.iter().zip(x).map(|(input, &value)| input.to_unit(value)).collect()
    }

    pub(crate) fn to_native(&self, unit: &[f64]) -> Vec<f64> {
        self.inputs.iter().zip(unit).map(|(input, &unit)| input.to_native(unit)).collect()
    }

    /// The nearest point of the cube that can be evaluated.
    pub(crate) fn snap(&self, unit: &[f64]) -> Vec<f64> {
        self.inputs.iter().zip(unit).map(|(input, &unit)| input.snap(unit)).collect()
    }

    /// Adds Gaussian noise to a point of the cube, and [`snap`](Self::snap)s it.
    pub(super) fn perturb(&self, unit: &[f64], sd: f64, stream: &mut Stream) -> Vec<f64> {
        self.inputs.iter().zip(unit).map(|(input, unit)| input.snap(unit + sd * stream.normal())).collect()
    }
}
