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

fn collect_geometry(object: &Value, contents: &mut Contents) -> Result<()> {
    let kind = member(object, "type").as_str().unwrap_or("").trim();
    let coordinates = member(object, "coordinates");
    let mut each = |name| list(member(object, name))?.iter().try_for_each(|inner| collect_geometry(inner, contents));
    match kind.to_ascii_lowercase().as_str() {
        "featurecollection" => each("features")?,
        "geometrycollection" => each("geometries")?,
        "feature" if member(object, "geometry").is_null() => contents.others.push("Feature without a geometry".into()),
        "feature" => collect_geometry(member(object, "geometry"), contents)?,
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
    collect_geometry(object, &mut contents)?;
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

/// The columns of a table of corners.
struct Columns {
    x: usize,
    y: usize,
    /// The one whose value changes where a new ring begins.
    ring: Option<usize>,
}

fn find_columns(table: &Table) -> Result<Columns> {
    let has_word = |name: &String, words: &[&str]| {
        name.to_lowercase().split([' ', '(', '[', '_']).any(|word| words.contains(&word))
    };
    let named = |words: &[&str]| table.names.iter().position(|name| has_word(name, words));

    // An id that is different in every row numbers the corners, not the rings.
    let repeats =
        |&column: &usize| table.rows.windows(3).any(|rows| rows.iter().all(|cells| cells[column] == rows[0][column]));
    let id = named(&["id", "fid", "room", "name"]).filter(repeats);
    let ring = named(&["ring", "part", "polygon", "hole"]).or(id);

    let x = named(&["x", "lon", "lng", "longitude", "easting"]);
    let y = named(&["y", "lat", "latitude", "northing"]);
    if let Some((x, y)) = x.zip(y) {
        return Ok(Columns { x, y, ring });
    }
    let numeric: Vec<usize> =
        (0..table.names.len()).filter(|&column| table.is_numeric(column) && Some(column) != ring).collect();
    match numeric[..] {
        [x, y] => Ok(Columns { x, y, ring }),
        _ => Err(Error::input(format!("A shape's table needs columns x and y, but has {}.", table.names.join(", ")))),
    }
}

/// A ring ends where it returns to its first corner, where its column changes, and perhaps at an empty row.
fn outline_from_rows(table: &Table, columns: &Columns, splits_at_empty_rows: bool) -> Result<Outline> {
    let mut rings = Vec::new();
    let mut ring: Vec<Point> = Vec::new();
    for row in 0..table.rows.len() {
        let number =
            |column| table.number(row, column).ok_or_else(|| Error::input(table.why_not_a_number(row, column) + "."));
        let corner = [number(columns.x)?, number(columns.y)?];

        let previous = row.saturating_sub(1);
        let is_closed = ring.len() > 3 && ring.first() == ring.last() && corner != ring[0];
        let follows_empty_row = table.row_numbers[row] > table.row_numbers[previous] + 1;
        let has_new_id = columns.ring.is_some_and(|column| table.rows[row][column] != table.rows[previous][column]);
        if is_closed || has_new_id || (splits_at_empty_rows && follows_empty_row) {
            rings.push(std::mem::take(&mut ring));
        }
        if ring.last() != Some(&corner) {
            ring.push(corner);
        }
    }
    rings.push(ring);
    Outline::nested(rings)
}

fn from_table(mut table: Table) -> Result<Outline> {
    let columns = find_columns(&table)?;
    let has_units_row =
        table.rows.len() > 3 && table.number(0, columns.x).is_none() && table.number(0, columns.y).is_none();
    if has_units_row {
        table.rows.remove(0);
        let row_number = table.row_numbers.remove(0);
        table.warnings.push(format!("Row {row_number} has no numbers, so it is taken for the units."));
    }

    // An empty row means nothing, unless only a new ring there makes sense of the table.
    let mut outline = match outline_from_rows(&table, &columns, false) {
        Ok(outline) => outline,
        Err(error) => outline_from_rows(&table, &columns, true).map_err(|_| error)?,
    };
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
            match serde_json::from_str(text) {
                Ok(json) => read_shape(&json),
                Err(error) => Err(Error::input(format!("The shape is not valid JSON: {error}."))),
            }
        }
        _ => Err(expected("a shape's name, GeoJSON or a table of x and y", value)),
    }
}
