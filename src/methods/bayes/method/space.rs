//! The user's inputs, and their map onto the unit cube.

use talweg_core::text::round_to;

/// The values that an input can be set to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Any,
    Whole,
    /// A few digits, as a person would set a dial.
    Tidy,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub bounds: [f64; 2],
    pub log: bool,
    pub grain: Grain,
}

impl Input {
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.bounds;
        if self.log {
            (libm::log(value) - libm::log(low)) / (libm::log(high) - libm::log(low))
        } else {
            (value - low) / (high - low)
        }
    }

    /// The value at `share`, whether or not it can be set.
    pub fn between(&self, share: f64) -> f64 {
        let [low, high] = self.bounds;
        match share {
            1.0 => high,
            _ if self.log => libm::pow(low, 1.0 - share) * libm::pow(high, share),
            _ => low + (high - low) * share,
        }
    }

    /// The nearest value that can be set.
    pub fn value(&self, share: f64) -> f64 {
        let [low, high] = self.bounds;
        let value = self.between(share);
        match self.grain {
            Grain::Any => value.clamp(low, high),
            Grain::Whole => value.round().min(high.floor()).max(low.ceil()),
            Grain::Tidy => {
                let reach = if self.log { value * libm::log(high / low).min(1.0) } else { high - low };
                let unit = libm::exp10(libm::log10(reach / 300.0).floor());
                round_to((value / unit).round() * unit, 14).clamp(low, high) + 0.0
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Space(pub Vec<Input>);

impl Space {
    pub fn dimension(&self) -> usize {
        self.0.len()
    }

    pub fn to_unit(&self, x: &[f64]) -> Vec<f64> {
        self.0.iter().zip(x).map(|(input, &value)| input.share(value)).collect()
    }

    pub fn to_native(&self, unit: &[f64]) -> Vec<f64> {
        self.0.iter().zip(unit).map(|(input, &share)| input.value(share)).collect()
    }

    /// The nearest point of the cube that can be evaluated.
    pub fn snap(&self, unit: &[f64]) -> Vec<f64> {
        let snapped = |(input, share): (&Input, &f64)| match (input.grain, share.clamp(0.0, 1.0)) {
            (Grain::Any, share) => share,
            (_, share) => input.share(input.value(share)),
        };
        self.0.iter().zip(unit).map(snapped).collect()
    }
}
