//! Tables: a row for each corner, each wall or each geometry.

use super::rings::nest;
use super::{Drawing, Outline, Purpose, geojson, well_known_text};
use crate::method::Point;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Table, same_name};

const LONGITUDE: [&str; 4] = ["lon", "long", "lng", "longitude"];
const LATITUDE: [&str; 2] = ["lat", "latitude"];
/// Columns with these names describe places, and are never taken for their coordinates.
const MEASURES: [&str; 9] = ["area", "perimeter", "length", "leng", "population", "people", "count", "value", "year"];

/// The columns of a table of corners.
struct Columns {
    x: usize,
    y: usize,
    /// The one whose value changes where a new ring or line begins.
    ring: Option<usize>,
}

fn column_with_word(table: &Table, words: &[&str]) -> Option<usize> {
    let has_word = |name: &String| name.to_lowercase().split([' ', '(', '[', '_']).any(|word| words.contains(&word));
    table.names.iter().position(has_word)
}

/// Takes out a row of units below the header, and rows such as `Total` at the end.
fn remove_other_rows(table: &mut Table, coordinates: &[usize]) {
    for row in (0..table.rows.len()).rev() {
        let is_of_words = || coordinates.iter().all(|&column| table.number(row, column).is_none());
        let cause = if table.is_summary(row) {
            "sums the table up, so it is left out"
        } else if row == 0 && table.rows.len() > 1 && !coordinates.is_empty() && is_of_words() {
            "has no numbers, so it is taken for the units"
        } else {
            continue;
        };
        table.rows.remove(row);
        table.warnings.push(format!("Row {} {cause}.", table.row_numbers.remove(row)));
    }
}

fn find_columns(table: &mut Table) -> Result<Columns> {
    let named = |words: &[&str]| column_with_word(table, words);
    // An id that is different in every row numbers the corners, not the rings.
    let repeats =
        |&column: &usize| table.rows.windows(3).any(|rows| rows.iter().all(|cells| cells[column] == rows[0][column]));
    let id = named(&["id", "fid", "room", "name"]).filter(repeats);
    let ring = named(&["group"]).or(named(&["ring", "part", "polygon", "hole", "wall", "line"])).or(id);

    let x = named(&[&["x", "easting"][..], &LONGITUDE].concat());
    let y = named(&[&["y", "northing"][..], &LATITUDE].concat());
    if let Some((x, y)) = x.zip(y) {
        return Ok(Columns { x, y, ring });
    }
    let numeric: Vec<usize> =
        (0..table.names.len()).filter(|&column| table.is_numeric(column) && Some(column) != ring).collect();
    let (x, y) = match numeric[..] {
        [x, y] if !named(&MEASURES).is_some_and(|column| numeric.contains(&column)) => (x, y),
        _ => {
            let names = table.names.join(", ");
            return Err(Error::input(format!(
                "The table needs columns x and y, or one that holds WKT, but has {names}."
            )));
        }
    };
    if table.has_header {
        let warning = format!("The columns “{}” and “{}” are taken for x and y.", table.names[x], table.names[y]);
        table.warnings.push(warning);
    }
    Ok(Columns { x, y, ring })
}

fn column_of_names(table: &Table) -> Option<usize> {
    column_with_word(table, &["name", "label"]).or(column_with_word(table, &["site", "id"]))
}

fn point_in(table: &Table, row: usize, [x, y]: [usize; 2]) -> Result<Point> {
    let number =
        |column| table.number(row, column).ok_or_else(|| Error::input(table.why_not_a_number(row, column) + "."));
    Ok([number(x)?, number(y)?])
}

/// A ring ends where it returns to its first corner, where its column changes, and perhaps at an empty row.
fn sequences(table: &Table, columns: &Columns, splits_at_empty_rows: bool) -> Result<Vec<Vec<Point>>> {
    let mut rings = Vec::new();
    let mut ring: Vec<Point> = Vec::new();
    for row in 0..table.rows.len() {
        let corner = point_in(table, row, [columns.x, columns.y])?;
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
    Ok(rings)
}

/// An empty row means nothing, unless only a new ring there makes sense of the table.
fn rings(table: &Table, columns: &Columns) -> Result<Vec<Vec<Point>>> {
    let joined = sequences(table, columns, false)?;
    let split = sequences(table, columns, true)?;
    let is_sound = |rings: &Vec<Vec<Point>>| Outline::without_repairs(rings.clone()).is_ok();
    Ok(if split != joined && !is_sound(&joined) && is_sound(&split) { split } else { joined })
}

fn add_corners(table: &mut Table, purpose: Purpose, drawing: &mut Drawing) -> Result<()> {
    let columns = find_columns(table)?;
    remove_other_rows(table, &[columns.x, columns.y]);
    drawing.has_geographic_names = column_with_word(table, &LONGITUDE) == Some(columns.x);
    match purpose {
        Purpose::Area => drawing.parts = nest(rings(table, &columns)?),
        Purpose::Walls => drawing.lines = sequences(table, &columns, columns.ring.is_none())?,
        Purpose::Sites => {
            let names = column_of_names(table);
            for (row, cells) in table.rows.iter().enumerate() {
                drawing.points.push(point_in(table, row, [columns.x, columns.y])?);
                drawing.name_new_point(row, names.map(|column| cells[column].as_str()));
            }
        }
    }
    Ok(())
}

/// The columns x1, y1, x2 and y2 of a table with a wall in each row.
fn columns_of_ends(table: &Table) -> Option<[usize; 4]> {
    if !table.has_header && table.names.len() == 4 {
        return Some([0, 1, 2, 3]);
    }
    let find = |wanted: &str| table.names.iter().position(|name| same_name(name, wanted));
    Some([find("x1")?, find("y1")?, find("x2")?, find("y2")?])
}

fn is_geojson(cell: &str) -> bool {
    cell.starts_with('{') && cell.contains("\"coordinates\"")
}

/// Of several columns with geometries, such as a centroid and an outline, the one with the most text.
fn geometry_column(table: &Table) -> Option<usize> {
    let length = |column: &usize| {
        let cells = table.rows.iter().map(|cells| cells[*column].as_str());
        cells.filter(|cell| well_known_text::is_geometry(cell) || is_geojson(cell)).map(str::len).sum::<usize>()
    };
    (0..table.names.len()).filter(|column| length(column) > 0).max_by_key(length)
}

fn add_geometries(table: &Table, column: usize, drawing: &mut Drawing) -> Result<()> {
    let names = column_of_names(table);
    for (row, cells) in table.rows.iter().enumerate() {
        let known = drawing.points.len();
        let cell = &cells[column];
        let place = table.place(row, column);
        let added = match serde_json::from_str(cell) {
            Ok(object) if is_geojson(cell) => geojson::add_geometries(&object, drawing).map(drop),
            _ => well_known_text::add_geometries(cell, drawing),
        };
        added.map_err(|error| Error::input(format!("{place}: {error}")))?;
        drawing.name_new_point(known, names.map(|column| cells[column].as_str()));
    }
    let empty_rows = table.rows.iter().filter(|cells| cells[column].is_empty()).count();
    if empty_rows > 0 {
        drawing.warnings.push(format!("Rows without a geometry are left out: {empty_rows} in all."));
    }
    Ok(())
}

pub fn read(mut table: Table, purpose: Purpose) -> Result<Drawing> {
    let mut drawing = Drawing::default();
    if let Some(column) = geometry_column(&table) {
        remove_other_rows(&mut table, &[]);
        add_geometries(&table, column, &mut drawing)?;
    } else if let Some([x1, y1, x2, y2]) = columns_of_ends(&table).filter(|_| purpose == Purpose::Walls) {
        remove_other_rows(&mut table, &[x1, y1, x2, y2]);
        let wall = |row| Ok(vec![point_in(&table, row, [x1, y1])?, point_in(&table, row, [x2, y2])?]);
        drawing.lines = (0..table.rows.len()).map(wall).collect::<Result<_>>()?;
    } else {
        add_corners(&mut table, purpose, &mut drawing)?;
    }
    drawing.warnings.extend(table.warnings);
    Ok(drawing)
}
