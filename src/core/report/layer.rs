//! The layers of a plot. They refer to the report's arrays by name.

use super::{Axis, Point, Shapes, Tint, Tone};
use crate::spec::Swatch;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Field(Field),
    Heatmap(Heatmap),
    Series(Series),
    Marks(Marks),
    Arrows(Arrows),
    Shapes(Shapes),
}

#[doc(hidden)]
impl Layer {
    /// As a plot's second layer, it gives the field in the first a colour bar.
    pub const COLOUR_BAR: Self = Self::Marks(Marks { points: vec![], symbol: Symbol::Outline, swatch: None });
}

/// Samples of a function, drawn as contours. They reach from edge to edge of `bounds`; NaN is hatched.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub values: String,
    pub bounds: [[f64; 2]; 2],
    pub tone: Tone,
    pub label: String,
    pub tint: Tint,
    /// Whether high values have the strong colour, rather than low ones.
    pub rising: bool,
}

impl Field {
    /// A loss, whose valleys have the strong colour.
    pub fn new(values: String, bounds: [[f64; 2]; 2], tone: Tone) -> Self {
        Self { values, bounds, tone, label: "loss".into(), tint: Tint::Terrain, rising: false }
    }

    /// The axis along which the samples are evenly spaced, in a plot with these `axes`.
    pub fn axis(&self, axes: &[Axis; 2], index: usize) -> Axis {
        Axis::new("", self.bounds[index], axes[index].log)
    }
}

/// Cells that fill the axes. Each belongs to one of `keys` and is shaded by its value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heatmap {
    pub values: String,
    pub classes: String,
    /// The centres of the columns and of the rows.
    pub centres: [String; 2],
    pub label: String,
    pub tone: Tone,
    pub keys: Vec<Key>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Key {
    pub label: String,
    pub paint: Paint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Paint {
    /// The sequential colour scale.
    Ramp,
    /// One of the basin colours, paler for larger values.
    Hue(usize),
    Neutral,
    Failed,
    Hatched,
}

/// The two halves of a scale that has a break in the middle, for a map of a boundary. No basin has these numbers.
#[doc(hidden)]
impl Paint {
    pub const BELOW_BREAK: Self = Self::Hue(1 << 20);
    pub const ABOVE_BREAK: Self = Self::Hue((1 << 20) + 1);
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Series {
    /// Without it, x is the index.
    pub x: Option<String>,
    pub y: String,
    /// The height above a surface's floor.
    pub z: Option<String>,
    pub label: String,
    /// Without it, the line is drawn in grey, as context.
    pub swatch: Option<Swatch>,
    /// Whether point i appears at step i of the timeline.
    pub timed: bool,
    /// The steps from one point to the next, if there is not a point for each.
    #[serde(default)]
    pub stride: Option<f64>,
    /// A path has a dot at each step; a curve does not, and rests on the axis where it would fall below it.
    pub is_path: bool,
    /// Whether it ends in a cross.
    pub failed: bool,
}

impl Series {
    /// The fractional index of the point that step `time` has reached.
    pub fn reached(&self, time: f64) -> f64 {
        // The allowance keeps rounding from hiding the last point.
        self.stride.map_or(time, |stride| time / stride + 1e-9)
    }

    pub fn step_of(&self, point: usize) -> f64 {
        (point as f64 * self.stride.unwrap_or(1.0)).round()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marks {
    pub points: Vec<Point>,
    pub symbol: Symbol,
    pub swatch: Option<Swatch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symbol {
    Star,
    Plus,
    Ring,
    /// The points are the corners of an outline.
    Outline,
}

/// Directions from one point. The longest is drawn at a fixed length, and the others in proportion.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrows {
    pub from: Point,
    pub vectors: Vec<(String, Point)>,
    pub swatch: Option<Swatch>,
}
