//! The keys that give the shape.

use super::coordinates::{read_crs, read_unit};
use super::presets::{preset, preset_options};
use super::{Coordinates, Shape, Sketch};
use crate::input::{Drawing, Outline, Part, Purpose, read_drawing};
use crate::method::Point;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::spec::{Kind, Param, Range, Reader, Shortcut, chosen, expected, numbers_of};

/// The sketch, and whether it is being edited.
fn read_sketch(reader: &mut Reader) -> Result<(Sketch, bool)> {
    let help = "The rings of the shape “drawn”, as lists of [x, y]. A ring inside another is a hole.";
    let rings = reader.value(Param::new("sketch", "Sketch", help).hidden(), Kind::Json, json!([[]]), &|value| {
        let ring = |ring: &Value| ring.as_array()?.iter().map(|corner| numbers_of(corner)?.try_into().ok()).collect();
        let rings: Option<Vec<Vec<Point>>> = value.as_array().and_then(|rings| rings.iter().map(ring).collect());
        match rings {
            Some(rings) if !rings.is_empty() && rings.concat().len() <= 500 => Ok((rings, value.clone())),
            _ => Err(expected("[[[x, y], …], …] with at most 500 corners", value)),
        }
    })?;

    let param = Param::new("drawing", "Drawing", "Whether the sketch is being edited, rather than covered.").hidden();
    let is_drawing = reader.flag(param, rings.concat().is_empty())?;
    Ok((Sketch(rings), is_drawing))
}

enum Source {
    Preset(String),
    File(Drawing),
}

fn read_source(reader: &mut Reader) -> Result<Source> {
    let options = preset_options();
    let help = "A preset's name, a list of corners, GeoJSON, or the text of an SVG, KML or WKT file or of a table.";
    let param = Param::new("shape", "Shape", help).main();
    let source = reader.value(param, Kind::Json, "square".into(), &|value| {
        if crate::is_name(value) {
            let name = chosen(&options, value)?;
            return Ok((Source::Preset(name.clone()), name.into()));
        }
        Ok((Source::File(read_drawing(value, Purpose::Area)?), value.clone()))
    })?;

    let chosen = if let Source::Preset(name) = &source { name.clone() } else { String::new() };
    let noun = "GeoJSON, SVG, KML, WKT or a table of corners";
    reader.offer_as("shape", Kind::File { options, chosen, accept: crate::FILE_TYPES, noun, sheet: None });
    Ok(source)
}

fn imported(drawing: Drawing, coordinates: Coordinates, warnings: &mut Vec<String>) -> Result<Shape> {
    let Drawing { mut parts, lines, warnings: file_warnings, .. } = drawing;
    warnings.extend(file_warnings);
    if let Coordinates::Earth(projection) = &coordinates {
        let project = |part: &Part| part.iter().map(|ring| projection.ring_to_plane(ring)).collect();
        parts = parts.iter().map(project).collect::<Result<_>>()?;
    }
    let outline = Outline::placed(parts, &|point| match &coordinates {
        Coordinates::Earth(projection) => (projection.to_file(point), 8),
        _ => (point, 0),
    })?;
    Ok(Shape { is_own: true, coordinates, lines, ..Shape::from_outline(outline, warnings) })
}

/// A flat shape, or the prism over it.
fn read_height(reader: &mut Reader, shape: Shape) -> Result<Shape> {
    let param = Param::new("height", "Height", "Above 0, the shape is the floor of a solid of this height.");
    let height = reader.number(param.number(0.0, Range::NOT_NEGATIVE.slider(0.0, shape.scale)))?;
    if matches!(shape.coordinates, Coordinates::Earth(_)) {
        reader.hide("height");
        if height > 0.0 {
            return Err(reader.error("height", "A shape on the Earth has no height."));
        }
    }
    if height == 0.0 {
        return Ok(shape);
    }
    if !(1e-3..=1e3).contains(&(height / shape.scale)) {
        return Err(Error::input("A height is 0, or within a factor of 1000 of the shape's width.").at("height"));
    }
    Ok(shape.extruded(height))
}

/// The shape. While a sketch is being drawn, that comes too, and the shape only stands in for it.
pub fn read(reader: &mut Reader) -> Result<(Shape, Option<Sketch>)> {
    let mut shape = match read_source(reader)? {
        Source::Preset(name) => {
            read_crs(reader, None)?;
            preset(&name)?
        }
        Source::File(drawing) => {
            let coordinates = read_crs(reader, Some(&drawing))?;
            imported(drawing, coordinates, &mut reader.warnings).map_err(|error| error.at("shape"))?
        }
    };

    let mut unfinished = None;
    if shape.name == "drawn" {
        let (sketch, is_drawing) = read_sketch(reader)?;
        if is_drawing {
            shape.scale = Sketch::SIZE[1];
            unfinished = Some(sketch);
        } else {
            let outline = Outline::nested(sketch.0).map_err(|error| error.at("sketch"))?;
            shape = Shape::from_outline(outline, &mut reader.warnings);
            reader.shortcuts.push(Shortcut::new("Edit the outline", json!({"drawing": true})));
        }
        shape.is_own = true;
    }
    shape.metres_per_unit = read_unit(reader, &shape)?;
    if shape.body.dimension() == 2 {
        shape = read_height(reader, shape)?;
    }
    Ok((shape, unfinished))
}
