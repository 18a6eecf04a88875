//! Figures as data: plots, whose handles refer to paths in the spec, and tables.

use super::{Axis, Layer, Paint};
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
    /// Whether it explains the step in the spec's `pause`, which the page then keeps up to date.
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
        Self {
            id: id.into(),
            title: title.into(),
            caption: caption.into(),
            aside: false,
            inspects: false,
            toolbar: vec![],
            tile: false,
            control: None,
            excerpt: None,
            tokens: None,
            has_files: false,
            shortcuts: vec![],
            frames: vec![],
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
    /// The patch that a click sends, as JSON text in which `"$x"` and `"$y"` stand for its coordinates.
    pub click: Option<String>,
    /// The patch, as JSON text, that creates the paths to which the handles write.
    pub grab: Option<String>,
    pub depth: Option<Depth>,
}

/// The third axis of a three-dimensional plot, which points up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Depth {
    pub axis: Axis,
    /// A chart fills a labelled cube; anything else keeps its proportions.
    pub is_chart: bool,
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
    /// Each may be several paths, with spaces between them.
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
