//! Shapes from GeoJSON, from lists of corners, and from tables of x and y.

use super::Outline;
use super::rings::nest;
use crate::covering::method::Point;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Table, same_name};
use talweg_core::spec::expected;

/// An outline, and then its holes.
type Part = Vec<Vec<Point>>;

fn ring(value: &Value) -> Result<Vec<Point>> {
    let number = |value: &Value| value.as_f64().or_else(|| talweg_core::input::numbers::value(value.as_str()?.trim()));
    let corner = |position: &Value| match (number(&position[0]), number(&position[1])) {
        (Some(x), Some(y)) => Ok([x, y]),
        _ => Err(expected("a corner such as [3, 4.5]", position)),
    };
    list(value)?.iter().map(corner).collect()
}

fn list(value: &Value) -> Result<&Vec<Value>> {
    value.as_array().ok_or_else(|| expected("a list in square brackets", value))
}

fn rings(value: &Value) -> Result<Vec<Vec<Point>>> {
    if value[0][0].is_number() || value[0][0].is_string() {
        Ok(vec![ring(value)?])
    } else {
        list(value)?.iter().map(ring).collect()
    }
}

/// A member of an object, in whatever case it is written.
fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    let found = object.as_object().and_then(|object| object.iter().find(|(key, _)| same_name(key, name)));
    found.map_or(&Value::Null, |(_, value)| value)
}

/// What a GeoJSON object holds.
#[derive(Default)]
struct Contents {
    parts: Vec<Part>,
    closed_lines: Vec<Vec<Point>>,
    /// The kinds of whatever has no area.
    others: Vec<String>,
}

fn gather(object: &Value, contents: &mut Contents) -> Result<()> {
    let kind = member(object, "type").as_str().unwrap_or("").trim();
    let coordinates = member(object, "coordinates");
    let mut each = |name| list(member(object, name))?.iter().try_for_each(|inner| gather(inner, contents));
    match kind.to_ascii_lowercase().as_str() {
        "featurecollection" => each("features")?,
        "geometrycollection" => each("geometries")?,
        "feature" if member(object, "geometry").is_null() => contents.others.push("Feature without a geometry".into()),
        "feature" => gather(member(object, "geometry"), contents)?,
        "polygon" => contents.parts.push(rings(coordinates)?),
        "multipolygon" => contents.parts.extend(list(coordinates)?.iter().map(rings).collect::<Result<Vec<_>>>()?),
        // Drawing programs export an outline as a closed line.
        "linestring" if ring(coordinates).is_ok_and(|line| line.len() > 3 && line.first() == line.last()) => {
            contents.closed_lines.push(ring(coordinates)?)
        }
        "point" | "multipoint" | "linestring" | "multilinestring" => contents.others.push(kind.into()),
        _ => return Err(expected("GeoJSON with the type Polygon, MultiPolygon, Feature or FeatureCollection", object)),
    }
    Ok(())
}

fn from_geojson(object: &Value) -> Result<Outline> {
    let mut contents = Contents::default();
    gather(object, &mut contents)?;
    let Contents { mut parts, closed_lines, others } = contents;
    parts.retain(|part| part.iter().any(|ring| !ring.is_empty()));
    parts.extend(nest(closed_lines));
    if parts.is_empty() {
        let held = others.first().map_or(String::new(), |kind| format!(", but a {kind}"));
        return Err(Error::input(format!("The GeoJSON holds no polygon{held}. Only an area can be covered.")));
    }
    let mut outline = Outline::new(parts)?;
    if let Some(kind) = others.first() {
        outline.warnings.push(format!("What has no area is left out: {} in all, such as a {kind}.", others.len()));
    }
    Ok(outline)
}

/// A ring ends where it returns to its first corner, or where a column such as `ring` changes.
fn from_table(mut table: Table) -> Result<Outline> {
    let has_word = |name: &String, words: &[&str]| {
        name.to_lowercase().split([' ', '(', '[', '_']).any(|word| words.contains(&word))
    };
    let named = |words: &[&str]| table.names.iter().position(|name| has_word(name, words));
    // An id that is different in every row numbers the corners, not the rings.
    let repeats =
        |&column: &usize| table.rows.windows(3).any(|rows| rows.iter().all(|cells| cells[column] == rows[0][column]));
    let group = named(&["ring", "part", "polygon", "hole"]).or(named(&["id", "fid", "room", "name"]).filter(repeats));
    let numeric: Vec<usize> =
        (0..table.names.len()).filter(|&column| table.is_numeric(column) && Some(column) != group).collect();
    let [x, y] = match (
        named(&["x", "lon", "lng", "longitude", "easting"]),
        named(&["y", "lat", "latitude", "northing"]),
        &numeric[..],
    ) {
        (Some(x), Some(y), _) | (_, _, &[x, y]) => [x, y],
        _ => {
            return Err(Error::input(format!(
                "A shape's table needs columns x and y, but has {}.",
                table.names.join(", ")
            )));
        }
    };
    if table.rows.len() > 3 && table.number(0, x).or(table.number(0, y)).is_none() {
        table.rows.remove(0);
        table
            .warnings
            .push(format!("Row {} has no numbers, so it is taken for the units.", table.row_numbers.remove(0)));
    }
    let read = |ends_at_gaps: bool| {
        let (mut rings, mut ring): (Vec<Vec<Point>>, Vec<Point>) = Default::default();
        for row in 0..table.rows.len() {
            let number =
                |column| table.number(row, column).ok_or_else(|| Error::input(table.complaint(row, column) + "."));
            let corner = [number(x)?, number(y)?];
            let before = row.saturating_sub(1);
            let is_closed = ring.len() > 3 && ring.first() == ring.last() && corner != ring[0];
            let follows_gap = ends_at_gaps && table.row_numbers[row] > table.row_numbers[before] + 1;
            if is_closed
                || follows_gap
                || group.is_some_and(|group| table.rows[row][group] != table.rows[before][group])
            {
                rings.push(std::mem::take(&mut ring));
            }
            ring.extend((ring.last() != Some(&corner)).then_some(corner));
        }
        Outline::nested([rings, vec![ring]].concat())
    };
    // An empty row means nothing, unless only a new ring there makes sense of the table.
    let mut outline = read(false).or_else(|error| read(true).map_err(|_| error))?;
    outline.warnings.extend(table.warnings);
    Ok(outline)
}

/// `value` is GeoJSON, a list of corners or of rings, or the text of any of these or of a table.
pub fn read_shape(value: &Value) -> Result<Outline> {
    match value {
        Value::Object(_) => from_geojson(value),
        Value::Array(_) => Outline::nested(rings(value)?),
        Value::String(text) => {
            let text = talweg_core::input::contents(text)?;
            if !text.trim_start().starts_with(['{', '[']) {
                return from_table(Table::parse(text, &[])?);
            }
            read_shape(
                &serde_json::from_str(text)
                    .map_err(|error| Error::input(format!("The shape is not valid JSON: {error}.")))?,
            )
        }
        _ => Err(expected("a shape's name, GeoJSON or a table of x and y", value)),
    }
}
