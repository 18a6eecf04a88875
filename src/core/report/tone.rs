//! Tone mapping: spreads a field's values over 0…1, so that both a valley's floor and its walls show.

use serde::{Deserialize, Serialize};

/// The map v ↦ ln(1 + (v − low)/softness), scaled to reach 1 at `high`: linear near `low`, logarithmic above.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tone {
    pub low: f64,
    pub high: f64,
    pub softness: f64,
}

impl Tone {
    /// The tone that puts the median of `values` at `median_level`, or else is nearly linear.
    pub fn fit(values: &[f64], median_level: f64) -> Self {
        // An odd stride, so that the sample does not fall on the same few columns.
        let stride = (values.len() / 12_000) | 1;
        let sample: Vec<f64> = values.iter().step_by(stride).copied().filter(|value| value.abs() < 1e300).collect();
        let sorted = crate::scalar::sorted_by(&sample, |&value| value);
        let last = sorted.len().saturating_sub(1);
        let quantile = |q: f64| sorted.get((last as f64 * q) as usize).copied().unwrap_or(0.0);

        // A pole must not take the whole range for itself.
        let spread = quantile(0.99) - quantile(0.01);
        let low = if spread > 0.0 { quantile(0.0).max(quantile(0.01) - 10.0 * spread) } else { quantile(0.0) };
        let candidates = [quantile(0.998), quantile(1.0), low + low.abs().max(1.0)];
        let high = candidates.into_iter().find(|&high| high - low > 1e-280).unwrap_or(1.0);

        // From nearly linear to strongly logarithmic.
        let mut tone = Self { low, high, softness: high - low };
        for step in -8..=48 {
            tone.softness = (high - low) * libm::exp10(-0.25 * f64::from(step));
            if tone.level(quantile(0.5)) >= median_level {
                break;
            }
        }
        tone
    }

    fn span(&self) -> f64 {
        libm::log1p((self.high - self.low) / self.softness)
    }

    /// NaN stays NaN.
    pub fn level(&self, value: f64) -> f64 {
        let scaled = ((value - self.low) / self.softness).clamp(0.0, f64::MAX);
        (libm::log1p(scaled) / self.span()).clamp(0.0, 1.0)
    }

    pub fn value(&self, level: f64) -> f64 {
        self.low + self.softness * libm::expm1(level * self.span())
    }
}
