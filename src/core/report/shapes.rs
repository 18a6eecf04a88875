//! A general layer of regions, lines, dots and words, in the plane or in space.

use super::{Arrays, Layer};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shapes {
    /// Rows of two or three coordinates. A row of NaN ends a ring or a line.
    pub points: String,
    pub form: Form,
    pub tint: Tint,
    pub opacity: f64,
    /// Its name in the legend, the readout and the exported numbers; without one it is only drawn.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// What the rings wind around. In space each ring is a face, anticlockwise from outside.
    Region,
    /// With a width in pixels.
    Lines(f64),
    Dashes(f64),
    /// With a radius in the units of the axes.
    Discs(f64),
    Circles(f64),
    /// With a radius in pixels.
    Dots(f64),
    Rings(f64),
    Crosses,
    /// One text for each point.
    Words(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tint {
    Ink,
    Paper,
    Terrain,
    Alarm,
    /// One of the lines' colours.
    Colour(usize),
}

impl Shapes {
    pub fn faint(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    pub fn named(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The same points with another form and tint.
    pub fn again(&self, form: Form, tint: Tint) -> Self {
        Self { points: self.points.clone(), form, tint, opacity: 1.0, label: String::new() }
    }
}

impl From<Shapes> for Layer {
    fn from(shapes: Shapes) -> Self {
        Self::Shapes(shapes)
    }
}

impl Arrays {
    /// Stores `data` under a new name.
    pub fn put(&mut self, inner: &[usize], data: Vec<f64>) -> String {
        self.add(format!("#{}", self.0.len()), inner, data)
    }

    pub fn shapes<const N: usize>(&mut self, points: &[[f64; N]], form: Form, tint: Tint) -> Shapes {
        Shapes {
            points: self.put(&[N], points.as_flattened().to_vec()),
            form,
            tint,
            opacity: 1.0,
            label: String::new(),
        }
    }

    /// Several rings or lines as one layer.
    pub fn pieces<const N: usize>(&mut self, pieces: &[impl AsRef<[[f64; N]]>], form: Form, tint: Tint) -> Shapes {
        let ended = pieces.iter().flat_map(|piece| piece.as_ref().iter().copied().chain([[f64::NAN; N]]));
        self.shapes(&ended.collect::<Vec<_>>(), form, tint)
    }
}

impl Shapes {
    /// Whether its points are results, which are read out and exported.
    pub fn is_data(&self) -> bool {
        !self.label.is_empty() && matches!(self.form, Form::Dots(_) | Form::Rings(_) | Form::Crosses)
    }
}
