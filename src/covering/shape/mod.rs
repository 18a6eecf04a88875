//! The set to be covered: a preset, an imported file or a sketch, perhaps extruded into a solid.

mod coordinates;
mod keys;
mod presets;

pub use coordinates::Coordinates;
pub use keys::read;

use crate::input::{Outline, simplified};
use crate::length::metres_in;
use crate::method::{Body, Cover, Point, Polygon, Region, Solid};
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::input::with_commas;
use talweg_core::text::format_significant;

/// A body, and the map from its coordinates to the user's.
#[derive(Serialize)]
pub struct Shape {
    /// What is searched and drawn.
    pub body: Body,
    /// The body as it was given, if that has too many corners to be searched.
    original: Option<Body>,
    /// The name of a preset that is used as it is; otherwise empty.
    pub name: String,
    /// Whether it was imported or drawn.
    pub is_own: bool,
    /// The length of the body's unit: in metres on the Earth, and otherwise in the user's units.
    pub scale: f64,
    origin: [f64; 3],
    /// The number of separate outlines, which may overlap.
    pub parts: usize,
    #[serde(skip)]
    pub coordinates: Coordinates,
    /// What the user's unit of length stands for.
    pub metres_per_unit: f64,
    /// The open lines that came with it, in the user's coordinates.
    #[serde(skip)]
    pub lines: Vec<Vec<Point>>,
}

/// Rings that the reader is still drawing.
pub struct Sketch(pub Vec<Vec<Point>>);

impl Sketch {
    /// The width and height of the sheet.
    pub const SIZE: [f64; 2] = [20.0, 10.0];
}

fn flat(rings: Vec<Vec<Point>>) -> Body {
    Body::Flat(Region::Polygon(Polygon::new(rings)))
}

impl Shape {
    fn unit(body: Body) -> Self {
        Self {
            body,
            original: None,
            name: String::new(),
            is_own: false,
            scale: 1.0,
            origin: [0.0; 3],
            parts: 1,
            coordinates: Coordinates::Planar,
            metres_per_unit: 1.0,
            lines: vec![],
        }
    }

    fn from_outline(outline: Outline, warnings: &mut Vec<String>) -> Self {
        let Outline { rings, parts, origin: [x, y], scale, warnings: outline_warnings, .. } = outline;
        warnings.extend(outline_warnings);
        let (body, original) = match simplified(&rings) {
            Some((simpler, tolerance)) => {
                let [fewer, all] = [&simpler, &rings].map(|rings| with_commas(rings.iter().map(Vec::len).sum()));
                let share = format_significant(100.0 * tolerance, 1);
                warnings.push(format!(
                    "The search and the picture use {fewer} of the outline's {all} corners, which keep to it within \
                     about {share}% of its size. The cover is then checked on all of them."
                ));
                (flat(simpler), Some(flat(rings)))
            }
            None => (flat(rings), None),
        };
        Self { original, scale, origin: [x, y, 0.0], parts, ..Self::unit(body) }
    }

    /// The prism over a flat shape.
    fn extruded(self, height: f64) -> Self {
        let prism = |body| match body {
            Body::Flat(region) => Body::Solid(Solid::Prism(region, height / self.scale)),
            solid => solid,
        };
        Self { body: prism(self.body), original: self.original.map(prism), name: String::new(), ..self }
    }

    /// The body with every corner, on which all results are measured.
    pub fn exact(&self) -> &Body {
        self.original.as_ref().unwrap_or(&self.body)
    }

    /// A cover that a search found, as one of the exact body.
    pub fn exact_cover(&self, cover: Cover, confined: bool) -> Cover {
        let Some(original) = &self.original else { return cover };
        let centres = if confined { original.confine(&cover.centres) } else { cover.centres };
        Cover { radius: original.measure(&centres).upper, centres }
    }

    /// The point in the user's units of length. On the Earth, that is in the plane around the region.
    fn scaled<const N: usize>(&self, point: [f64; N]) -> [f64; N] {
        std::array::from_fn(|axis| self.origin[axis] + self.scale * point[axis])
    }

    /// A point of the body in the user's coordinates, as they are drawn.
    pub fn to_native<const N: usize>(&self, point: [f64; N]) -> [f64; N] {
        let mut native = self.scaled(point);
        if let Coordinates::Earth(projection) = &self.coordinates {
            let mapped = projection.to_map([native[0], native[1]]);
            native[..2].copy_from_slice(&mapped);
        }
        native
    }

    /// A flat list of coordinates as a list of the user's points.
    pub fn native_centres(&self, centres: &[f64]) -> Vec<Vec<f64>> {
        let native = |centre: &[f64]| match &self.coordinates {
            Coordinates::Earth(projection) => projection.to_file(self.scaled([centre[0], centre[1]])).to_vec(),
            _ => centre.iter().zip(self.origin).map(|(x, origin)| origin + self.scale * x).collect(),
        };
        centres.chunks(self.body.dimension()).map(native).collect()
    }

    pub fn to_unit(&self, point: &[f64]) -> Result<Vec<f64>> {
        let point = match &self.coordinates {
            Coordinates::Earth(projection) => projection.to_plane([point[0], point[1]])?.to_vec(),
            _ => point.to_vec(),
        };
        let unit = Vec::from_iter(point.iter().zip(self.origin).map(|(x, origin)| (x - origin) / self.scale));
        if unit.iter().any(|coordinate| coordinate.abs() > 1e4) {
            return Err(Error::input(
                "A point is over 10,000 widths from the shape. Are its coordinates of the same kind?",
            ));
        }
        Ok(unit)
    }

    /// The length of a step of 1 along each of the user's first two coordinates, at the shape's middle.
    pub fn coordinate_lengths(&self) -> [f64; 2] {
        let Coordinates::Earth(projection) = &self.coordinates else { return [1.0; 2] };
        let [middle, east, north] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|metres| projection.to_map(metres));
        [0, 1].map(|axis| 1.0 / libm::hypot(east[axis] - middle[axis], north[axis] - middle[axis]))
    }

    /// Whether only the user can say how long its unit is.
    pub fn has_open_scale(&self) -> bool {
        self.is_own && !matches!(self.coordinates, Coordinates::Earth(_))
    }

    /// The millimetres of a plan to scale are none in the building, and so have no name.
    pub fn unit_name(&self) -> Option<&'static str> {
        self.coordinates.unit().filter(|unit| metres_in(unit) == Some(self.metres_per_unit))
    }

    /// A length of the body in the user's units, with the unit if it has a name.
    pub fn format_length(&self, length: f64, digits: usize) -> String {
        let number = format_significant(length * self.scale, digits);
        self.unit_name().map_or(number.clone(), |unit| format!("{number} {unit}"))
    }
}
