//! The shapes that users bring, as their programs really save them.

mod degrees;
mod drawing;
mod geojson;
mod kml;
mod outline;
mod repair;
mod rings;
mod simplify;
mod svg;
mod table;
mod well_known_text;
mod xml;

pub(crate) use degrees::could_be_degrees;
pub(crate) use drawing::{Drawing, Part, Purpose, read_drawing};
pub use outline::Outline;
pub(crate) use repair::union;
pub(crate) use rings::edges;
pub(crate) use simplify::simplified;
pub(crate) use svg::Page;

use serde_json::Value;
use talweg_core::error::Result;

/// The area of a file or of a list of corners, with its coordinates taken as planar.
pub fn read_shape(value: &Value) -> Result<Outline> {
    let Drawing { parts, warnings, .. } = read_drawing(value, Purpose::Area)?;
    let mut outline = Outline::new(parts)?;
    outline.warnings.extend(warnings);
    Ok(outline)
}
