//! What a shape's coordinates mean: the keys `crs` and `metres_per_unit`.

use super::Shape;
use crate::earth::{Crs, Projection};
use crate::input::{Drawing, Page, could_be_degrees};
use crate::length::metres_in;
use crate::method::Point;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::spec::{Kind, Param, Range, Reader, Shortcut, expected};
use talweg_core::text::format_significant;

/// Distances on the Earth that are further off than this share get a warning.
const STATED_ERROR: f64 = 0.005;

pub enum Coordinates {
    Planar,
    /// Those of an SVG file.
    Page(Page),
    Earth(Box<Projection>),
}

impl Coordinates {
    pub fn crs(&self) -> Crs {
        if let Self::Earth(projection) = self { projection.crs } else { Crs::Planar }
    }

    /// The name of the unit of lengths.
    pub fn unit(&self) -> Option<&'static str> {
        match self {
            Self::Planar => None,
            Self::Page(page) => page.unit,
            Self::Earth(_) => Some("m"),
        }
    }

    pub fn axis_names(&self) -> [&'static str; 3] {
        let is_in_degrees = matches!(self, Self::Earth(projection) if projection.is_in_degrees());
        if is_in_degrees { ["longitude", "latitude", "z"] } else { ["x", "y", "z"] }
    }
}

/// The system that the file declares. One that cannot be used gets a warning, and the shape stays planar.
fn declared_crs(reader: &mut Reader, name: &str, corners: &[Point]) -> Crs {
    let has_height = reader.peek("height").and_then(|height| height.as_f64()).is_some_and(|height| height > 0.0);
    let obstacle = match Crs::parse(name) {
        None => "which Talweg does not know",
        Some(crs) if !crs.admits(corners) => "which its coordinates do not fit",
        Some(_) if has_height => "but a solid cannot lie on the Earth",
        Some(crs) => return crs,
    };
    let name: String = name.chars().take(60).collect();
    let warning =
        format!("The file declares the system “{name}”, {obstacle}. It is taken as planar: set crs to change that.");
    reader.warnings.push(warning);
    Crs::Planar
}

fn ask_about_degrees(reader: &mut Reader) {
    let warning = "The coordinates look like degrees of longitude and latitude, but the file does not say so, and they \
                   are taken as planar. For distances in metres, set crs to “lonlat”.";
    reader.warnings.push(warning.into());
    reader.shortcuts.push(Shortcut::new("They are longitude and latitude", json!({"crs": "lonlat"})));
    reader.shortcuts.push(Shortcut::new("They are planar", json!({"crs": "planar"})));
}

/// `None` stands for "auto".
fn read_given_crs(reader: &mut Reader) -> Result<Option<Crs>> {
    let help = "What the coordinates are: planar, lonlat, or a system such as EPSG:3857. With auto, the file says. \
                On the Earth, lengths are in metres.";
    reader.value(Param::new("crs", "Coordinates", help).main(), Kind::Text, "auto".into(), &|value| {
        let name = value.as_str().map_or_else(|| value.to_string(), |name| name.trim().to_lowercase());
        match Crs::parse(&name) {
            Some(crs) => Ok((Some(crs), crs.to_string().into())),
            None if name == "auto" || name.is_empty() => Ok((None, "auto".into())),
            None => Err(expected("auto, planar, lonlat, or a system that Talweg knows, such as EPSG:3857", value)),
        }
    })
}

/// `drawing` is the user's file, if the shape is one.
pub fn read_crs(reader: &mut Reader, drawing: Option<&Drawing>) -> Result<Coordinates> {
    let given = read_given_crs(reader)?;
    let Some(drawing) = drawing else {
        reader.hide("crs");
        return match given {
            None | Some(Crs::Planar) => Ok(Coordinates::Planar),
            Some(_) => Err(reader.error("crs", "A preset or a drawn shape is planar.")),
        };
    };

    let corners = drawing.parts.concat().concat();
    let crs = given.or_else(|| drawing.crs.as_ref().map(|name| declared_crs(reader, name, &corners)));
    if crs.is_none() && could_be_degrees(drawing) {
        ask_about_degrees(reader);
    }
    let Some(crs) = crs.filter(|&crs| crs != Crs::Planar) else {
        return Ok(drawing.page.map_or(Coordinates::Planar, Coordinates::Page));
    };

    let projection = Projection::around(crs, &corners).map_err(|error| error.at("crs"))?;
    if projection.distance_error() > STATED_ERROR {
        let error = format_significant(100.0 * projection.distance_error(), 2);
        reader.warnings.push(format!(
            "The region is so large that distances at its far ends are taken as up to {error}% longer than they are. \
             The cover holds, with room to spare there."
        ));
    }
    Ok(Coordinates::Earth(Box::new(projection)))
}

/// The length of the shape's unit in metres.
pub fn read_unit(reader: &mut Reader, shape: &Shape) -> Result<f64> {
    let of_file = shape.coordinates.unit().and_then(metres_in).unwrap_or(1.0);
    let help = "Converts a radius that is typed with a unit. It is 0.1 for a plan in millimetres at 1:100.";
    let param = Param::new("metres_per_unit", "Metres per unit", help);
    let metres = reader.number(param.number(of_file, Range::closed(1e-9, 1e9).log_slider(0.001, 1000.0)))?;
    if !shape.has_open_scale() {
        reader.hide("metres_per_unit");
    }
    Ok(if shape.coordinates.crs() == Crs::Planar { metres } else { 1.0 })
}
