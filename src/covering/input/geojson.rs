//! GeoJSON and lists of points. Names may be in any case, and numbers in quotes.

use super::Drawing;
use super::drawing::unread_format;
use crate::method::Point;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::input::{numbers, same_name};
use talweg_core::spec::expected;
use talweg_lab::charts::counted;

fn list(value: &Value) -> Result<&Vec<Value>> {
    value.as_array().ok_or_else(|| expected("a list in square brackets", value))
}

fn point(position: &Value) -> Result<Point> {
    let number = |value: &Value| value.as_f64().or_else(|| numbers::value(value.as_str()?.trim()));
    match (number(&position[0]), number(&position[1])) {
        (Some(x), Some(y)) => Ok([x, y]),
        _ => Err(expected("a corner such as [3, 4.5]", position)),
    }
}

fn points(value: &Value) -> Result<Vec<Point>> {
    list(value)?.iter().map(point).collect()
}

/// A list of lists of points, or just one of them.
pub fn sequences(value: &Value) -> Result<Vec<Vec<Point>>> {
    if value[0][0].is_number() || value[0][0].is_string() {
        Ok(vec![points(value)?])
    } else {
        list(value)?.iter().map(points).collect()
    }
}

fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    let found = object.as_object().and_then(|object| object.iter().find(|(key, _)| same_name(key, name)));
    found.map_or(&Value::Null, |(_, value)| value)
}

/// The member `crs` of GeoJSON's first edition, which QGIS and GDAL still write.
fn declared_crs(object: &Value) -> Option<String> {
    let crs = member(object, "crs");
    let properties = member(crs, "properties");
    let name = crs.as_str().or(member(properties, "name").as_str());
    name.map(String::from).or_else(|| Some(format!("EPSG:{}", member(properties, "code").as_u64()?)))
}

/// Returns the number of features without a geometry.
pub fn add_geometries(object: &Value, drawing: &mut Drawing) -> Result<usize> {
    drawing.crs = drawing.crs.take().or_else(|| declared_crs(object));
    let coordinates = member(object, "coordinates");
    let mut add_each = |name| list(member(object, name))?.iter().map(|inner| add_geometries(inner, drawing)).sum();

    match member(object, "type").as_str().unwrap_or("").trim().to_ascii_lowercase().as_str() {
        "featurecollection" => return add_each("features"),
        "geometrycollection" => return add_each("geometries"),
        "feature" if member(object, "geometry").is_null() => return Ok(1),
        "feature" => {
            let known = drawing.points.len();
            add_geometries(member(object, "geometry"), drawing)?;
            drawing.name_new_point(known, member(member(object, "properties"), "name").as_str());
        }
        "polygon" => drawing.parts.push(sequences(coordinates)?),
        "multipolygon" => drawing.parts.extend(list(coordinates)?.iter().map(sequences).collect::<Result<Vec<_>>>()?),
        "linestring" | "multilinestring" => drawing.lines.extend(sequences(coordinates)?),
        "point" => drawing.points.push(point(coordinates)?),
        "multipoint" => drawing.points.extend(points(coordinates)?),
        "topology" => return Err(unread_format("TopoJSON")),
        _ if !member(object, "spatialReference").is_null() => return Err(unread_format("Esri JSON")),
        _ => return Err(expected("GeoJSON with the type Polygon, MultiPolygon, Feature or FeatureCollection", object)),
    }
    Ok(0)
}

pub fn read(object: &Value) -> Result<Drawing> {
    let mut drawing = Drawing::default();
    let empty_features = add_geometries(object, &mut drawing)?;
    if empty_features > 0 {
        drawing.warnings.push(format!("Left out {} without a geometry.", counted(empty_features, "feature")));
    }
    Ok(drawing)
}
