//! Figures as data: layers that name arrays, and handles that name places in the spec.

use super::{Shapes, Tint, Tone};
use crate::spec::{Shortcut, Swatch};
use serde::{Deserialize, Serialize};

pub type Point = [f64; 2];

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub id: String,
    pub title: String,
    /// What it shows, in words: the caption, and the text alternative of a canvas.
    pub caption: String,
    /// Whether it stands in the narrow column, where there is room for two.
    pub aside: bool,
    /// Whether it takes apart the step in the spec's `pause`, which the page then keeps up to date.
    pub inspects: bool,
    /// The keys of the spec that are offered above it.
    pub toolbar: Vec<&'static str>,
    /// Whether it is one of several small ones that stand side by side.
    pub tile: bool,
    /// The key of the spec whose control the page shows in place of the body.
    pub control: Option<&'static str>,
    /// Of a table that is meant to be saved, the number of rows that the page lists.
    pub excerpt: Option<usize>,
    /// Of a table of tokens, which the page sets as running text: how many show at the timeline's start.
    pub tokens: Option<usize>,
    /// Whether it offers the report's files.
    pub has_files: bool,
    /// Buttons below it.
    pub shortcuts: Vec<Shortcut>,
    /// What it shows before the timeline's end, in order.
    pub frames: Vec<Frame>,
    pub body: Body,
}

#[derive(Clone, Debug, Serialize)]
pub struct Frame {
    /// The first step at which it shows.
    pub from: usize,
    pub title: String,
    /// Whether the figure's handles belong in it too, rather than to the end alone.
    pub has_handles: bool,
    #[serde(skip)]
    pub body: Body,
}

impl Figure {
    pub fn new(id: impl Into<String>, title: impl Into<String>, caption: impl Into<String>, body: Body) -> Self {
        let id = id.into();
        let title = title.into();
        let caption = caption.into();
        let (aside, inspects, toolbar, tile, control, excerpt, tokens, has_files, shortcuts, frames) =
            Default::default();
        Self {
            id,
            title,
            caption,
            aside,
            inspects,
            toolbar,
            tile,
            control,
            excerpt,
            tokens,
            has_files,
            shortcuts,
            frames,
            body,
        }
    }

    pub fn aside(self) -> Self {
        Self { aside: true, ..self }
    }

    pub fn with_toolbar(self, keys: &[&'static str]) -> Self {
        Self { toolbar: keys.to_vec(), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Plot(Plot),
    /// A plot's field as heights, with its series laid on top.
    Surface(Plot),
    /// Shapes in three dimensions, for a plot with a `depth`.
    Space(Plot),
    Table(Table),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plot {
    pub axes: [Axis; 2],
    /// Width over height of the area inside the axes.
    pub aspect: f64,
    pub layers: Vec<Layer>,
    pub handles: Vec<Handle>,
    pub opens: Option<Opens>,
    /// The patch that a click sends, as JSON text in which `"$x"` and `"$y"` stand for the place.
    pub click: Option<String>,
    /// The patch, as JSON text, that makes the places to which the handles write.
    pub grab: Option<String>,
    pub depth: Option<Depth>,
}

/// The third axis of a picture in space, which points up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Depth {
    pub axis: Axis,
    /// A chart fills a labelled cube; anything else keeps its proportions.
    pub is_chart: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    pub range: [f64; 2],
    pub log: bool,
    /// The place in the spec that panning and zooming write the range to.
    pub path: Option<String>,
    /// The range that resetting the view writes, if not the spec's default.
    pub home: Option<[f64; 2]>,
    /// Places and names, instead of round numbers.
    pub ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    pub fn new(label: impl Into<String>, range: [f64; 2], log: bool) -> Self {
        Self { label: label.into(), range, log, path: None, home: None, ticks: None }
    }

    fn straightened(&self, value: f64) -> f64 {
        if self.log { libm::log(value.clamp(f64::MIN_POSITIVE, f64::INFINITY)) } else { value }
    }

    /// 0 at the low end and 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.range.map(|end| self.straightened(end));
        (self.straightened(value) - low) / (high - low)
    }

    /// The inverse of [`share`](Self::share), exact at both ends.
    pub fn value(&self, share: f64) -> f64 {
        let [low, high] = self.range.map(|end| self.straightened(end));
        match low + (high - low) * share {
            _ if share == 0.0 || share == 1.0 => self.range[share as usize],
            straight if self.log => libm::exp(straight),
            straight => straight,
        }
    }

    /// `count` evenly spaced values, ends included.
    pub fn samples(&self, count: usize) -> Vec<f64> {
        (0..count).map(|index| self.value(index as f64 / (count.max(2) - 1) as f64)).collect()
    }
}

/// The shape that gives equal axes, unless that would be a sliver.
pub fn equal_aspect([x, y]: &[Axis; 2]) -> f64 {
    let aspect = (x.range[1] - x.range[0]) / (y.range[1] - y.range[0]);
    if (0.5..=4.0).contains(&aspect) { aspect } else { 4.0 / 3.0 }
}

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
    /// The place among its points, which may fall between two, that step `time` has reached.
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

/// A point that can be dragged. Each coordinate with a path is written there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handle {
    pub label: String,
    pub at: Point,
    pub paths: [Option<String>; 2],
}

/// The experiment that a click on a heat map's cell opens: `spec`, with the cell's centre at `paths`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opens {
    /// As JSON text.
    pub spec: String,
    pub paths: [String; 2],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub swatch: Option<Swatch>,
    pub paint: Option<Paint>,
    /// MathML terms that stand before the cells. They are generated, never users' own markup.
    pub math: Vec<String>,
    pub cells: Vec<String>,
}
