//! A plot's axes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    pub range: [f64; 2],
    pub log: bool,
    /// The path in the spec that panning and zooming write the range to.
    pub path: Option<String>,
    /// The range that resetting the view writes, if not the spec's default.
    pub home: Option<[f64; 2]>,
    /// The ticks' values and labels, instead of round numbers.
    pub ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    pub fn new(label: impl Into<String>, range: [f64; 2], log: bool) -> Self {
        Self { label: label.into(), range, log, path: None, home: None, ticks: None }
    }

    /// The value on the scale on which the axis is linear.
    fn transformed(&self, value: f64) -> f64 {
        if self.log { libm::log(value.clamp(f64::MIN_POSITIVE, f64::INFINITY)) } else { value }
    }

    /// 0 at the low end and 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.range.map(|end| self.transformed(end));
        (self.transformed(value) - low) / (high - low)
    }

    /// The [`share`](Self::share) of each value.
    #[doc(hidden)]
    pub fn shares(&self, values: &[f64]) -> Vec<f64> {
        let [low, high] = self.range.map(|end| self.transformed(end));
        let mut shares = values.to_vec();
        for share in &mut shares {
            *share = (self.transformed(*share) - low) / (high - low);
        }
        shares
    }

    /// The inverse of [`share`](Self::share), exact at both ends.
    pub fn value(&self, share: f64) -> f64 {
        if share == 0.0 || share == 1.0 {
            return self.range[share as usize];
        }
        let [low, high] = self.range.map(|end| self.transformed(end));
        let transformed = low + (high - low) * share;
        if self.log { libm::exp(transformed) } else { transformed }
    }

    /// `count` evenly spaced values, ends included.
    pub fn samples(&self, count: usize) -> Vec<f64> {
        (0..count).map(|index| self.value(index as f64 / (count.max(2) - 1) as f64)).collect()
    }
}

/// The aspect ratio that gives both axes one scale, unless that would be too narrow or too flat.
pub fn equal_aspect([x, y]: &[Axis; 2]) -> f64 {
    let aspect = (x.range[1] - x.range[0]) / (y.range[1] - y.range[0]);
    if (0.5..=4.0).contains(&aspect) { aspect } else { 4.0 / 3.0 }
}
