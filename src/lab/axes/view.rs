//! Panning and zooming a map.
//!
//! A figure's axis reaches half a cell beyond the spec's `range` at each end. A gesture therefore writes the figure's new
//! ends to `x.frame` or `y.frame`, which is translated to a `range` that the swept number can take.

use super::SweptAxis;
use serde_json::Value;
use talweg_core::report::Axis;
use talweg_core::spec::{check_interval, number_value, numbers_of};
use talweg_core::text::round_to;

/// A range stays this share of its width away from an end that the number excludes.
const MARGIN: f64 = 1e-3;
/// A range's ends are rounded to about this share of its width.
const FINENESS: f64 = 1e-5;
/// Within the largest coordinate of a start.
const LARGEST: f64 = 1e99;

impl SweptAxis {
    fn frame_path(&self) -> String {
        format!("{}.frame", self.key)
    }

    pub fn range_path(&self) -> String {
        format!("{}.range", self.key)
    }

    fn with_range(&self, range: [f64; 2]) -> Axis {
        Axis::new(&self.axis.label, range, self.axis.log)
    }

    /// From the outer edge of the first cell to that of the last.
    fn frame_around(&self, range: [f64; 2]) -> [f64; 2] {
        let low = range[0];
        match self.values.len() {
            1 if self.axis.log => [low / 2.0, low * 2.0],
            1 => [low - 0.5 * low.abs().max(1.0), low + 0.5 * low.abs().max(1.0)],
            count => {
                let half_cell = 0.5 / (count - 1) as f64;
                [-half_cell, 1.0 + half_cell].map(|share| self.with_range(range).value(share))
            }
        }
    }

    /// The range that resetting the view gives: the slider's, or `rates` for a rate.
    pub fn home(&self, rates: [f64; 2]) -> [f64; 2] {
        let [low, high] = if self.number.path == "run.lr" { rates } else { self.number.range.slider };
        match (self.axis.log, low > 0.0, high > 0.0) {
            (true, false, true) => [high / 1000.0, high],
            (true, false, false) => self.axis.range,
            _ => [low, high],
        }
    }

    /// The centres of `count` equal cells that fill the same frame.
    pub fn coarser_values(&self, count: usize) -> Vec<f64> {
        let frame = self.with_range(self.frame_around(self.axis.range));
        (0..count).map(|cell| self.number.rounded(frame.value((cell as f64 + 0.5) / count as f64))).collect()
    }

    /// The figure's axis.
    pub fn framed(&self, rates: [f64; 2]) -> Axis {
        let home = if self.values.len() == 1 { self.axis.range } else { self.home(rates) };
        let axis = self.with_range(self.frame_around(self.axis.range));
        Axis { path: Some(self.frame_path()), home: Some(self.frame_around(home)), ..axis }
    }

    /// The lowest and the highest value for a range of this width. A range that is already nearer to an excluded end may
    /// stay there.
    fn limits(&self, width: f64) -> [f64; 2] {
        let allowed = self.number.range;
        let [low, high] = self.axis.range;
        let margin = MARGIN * width.min(allowed.max - allowed.min);
        let min = if allowed.excludes_min && !self.axis.log { low.min(allowed.min + margin) } else { allowed.min };
        let max = if allowed.excludes_max { high.max(allowed.max - margin) } else { allowed.max };
        [min.max(if self.axis.log { 1.0 / LARGEST } else { -LARGEST }), max.min(LARGEST)]
    }

    /// The centres of the first and the last cell in `frame`. A range that would pass a limit slides back.
    fn range_within(&self, frame: [f64; 2]) -> [f64; 2] {
        let frame = self.with_range(frame);
        let half_cell = 0.5 / self.values.len() as f64;
        let [min, max] = self.limits(frame.range[1] - frame.range[0]);

        let first = half_cell.max(frame.share(min));
        let last = (first + 1.0 - 2.0 * half_cell).min(frame.share(max));
        let first = first.min(last - (1.0 - 2.0 * half_cell));
        [first, last].map(|share| {
            let value = frame.value(share);
            let unit = frame.value(share + FINENESS) - value;
            let digits = libm::log10(value.abs() / unit).ceil();
            let rounded = if digits > 0.0 { round_to(value, (digits as usize).min(17)) } else { 0.0 };
            rounded.max(min).min(max)
        })
    }

    /// The patch for a gesture that has moved this axis. A view that is too narrow to divide stays as it is.
    pub fn translate_gesture(&self, path: &str, frame: &Value) -> Option<(String, Value)> {
        if path != self.frame_path() {
            return None;
        }
        let Some(&[low, high]) = numbers_of(frame).as_deref() else {
            // The reader takes `null` for the default, and refuses anything else.
            return Some((self.range_path(), frame.clone()));
        };
        let range = self.range_within([low, high]);
        let is_usable = low < high && (self.values.len() == 1 || check_interval(range).is_ok());
        let range = if is_usable { range } else { self.axis.range };
        Some((self.range_path(), range.into_iter().map(number_value).collect()))
    }
}
