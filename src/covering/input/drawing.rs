//! What a file draws, whatever its format.

use super::repair::enclosed;
use super::rings::{nest, size_of_box};
use super::{Page, geojson, table, well_known_text, xml};
use crate::method::Point;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Table, contents, with_commas};
use talweg_core::scalar::distance;
use talweg_core::spec::expected;
use talweg_core::text::format_significant;
use talweg_lab::charts::counted;

pub const MAX_CORNERS: usize = 1_000_000;
/// A line is closed if the gap between its ends is at most this share of its size.
const MAX_GAP: f64 = 0.005;
/// A gap below this share is rounding, and not worth a warning.
const ROUNDING: f64 = 1e-9;

/// An outline, and then its holes.
pub type Part = Vec<Vec<Point>>;

/// What a file is read for. A list or a table of points does not say what they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Area,
    Walls,
    Sites,
}

/// Coordinates are the file's own.
#[derive(Default)]
pub struct Drawing {
    pub parts: Vec<Part>,
    pub lines: Vec<Vec<Point>>,
    pub points: Vec<Point>,
    /// Of those points that have one.
    pub names: Vec<(Point, String)>,
    /// The coordinate system that the file declares, as it spells it.
    pub crs: Option<String>,
    /// Whether a table calls its columns longitude and latitude, which R's tables do for any coordinates.
    pub has_geographic_names: bool,
    pub page: Option<Page>,
    pub warnings: Vec<String>,
}

pub fn too_many_corners() -> Error {
    Error::input(format!("A file has at most {} corners. Simplify it.", with_commas(MAX_CORNERS)))
}

pub fn unread_format(name: &str) -> Error {
    Error::input(format!("This is {name}, which Talweg does not read. Convert it to GeoJSON, KML, WKT or SVG."))
}

/// The gap between a line's ends, if that is small enough for it to be closed.
pub fn closing_gap(line: &[Point]) -> Option<f64> {
    let [first, _, _, .., last] = line else { return None };
    let gap = distance(first, last);
    (gap <= MAX_GAP * size_of_box(line.iter())).then_some(gap)
}

impl Drawing {
    fn corners(&self) -> impl Iterator<Item = &Point> {
        self.parts.iter().flatten().chain(&self.lines).flatten().chain(&self.points)
    }

    /// Names the point that was added last, if it is the only one after the first `known`.
    pub(super) fn name_new_point(&mut self, known: usize, name: Option<&str>) {
        if let (&[point], Some(name)) = (&self.points[known..], name) {
            self.names.push((point, name.trim().into()));
        }
    }

    /// Drawing programs export an outline as a line, whose ends may miss each other a little.
    fn fill_closed_lines(&mut self) {
        let mut rings = Vec::new();
        let mut gaps = Vec::new();
        for mut line in std::mem::take(&mut self.lines) {
            let Some(gap) = closing_gap(&line) else {
                self.lines.push(line);
                continue;
            };
            if gap > ROUNDING * size_of_box(line.iter()) {
                gaps.push(gap);
            } else {
                line.pop();
            }
            rings.push(line);
        }
        self.parts.extend(nest(rings));

        if !gaps.is_empty() {
            let widest = format_significant(gaps.iter().copied().fold(0.0, f64::max), 2);
            self.warnings.push(format!("Closed {} whose ends were up to {widest} apart.", counted(gaps.len(), "line")));
        }
    }

    fn keep_area(&mut self) -> Result<()> {
        self.parts.retain(|part| part.iter().any(|ring| !ring.is_empty()));
        self.fill_closed_lines();
        if self.parts.is_empty() && !self.lines.is_empty() {
            self.parts = enclosed(&self.lines)?;
            self.warnings.push("The file has no polygon, so the shape is all that its lines enclose.".into());
        }
        if self.parts.is_empty() {
            let held = match (self.lines.len(), self.points.len()) {
                (0, 0) => String::new(),
                (0, points) => format!(", but {}", counted(points, "point")),
                (lines, _) => format!(", but {} with gaps to the outside", counted(lines, "open line")),
            };
            return Err(Error::input(format!("The file holds no polygon{held}. Only an area can be covered.")));
        }
        if !self.points.is_empty() {
            self.warnings.push(format!("What has no area is left out: {}.", counted(self.points.len(), "point")));
        }
        Ok(())
    }
}

/// A drawing-exchange file begins with a section, perhaps after a comment.
fn is_dxf(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().take(8).map(str::trim).collect();
    lines.windows(2).any(|pair| pair == ["0", "SECTION"])
}

fn from_text(text: &str, purpose: Purpose) -> Result<Drawing> {
    let text = contents(text)?;
    let start = text.trim_start();
    if start.starts_with(['{', '[']) {
        let json = serde_json::from_str(text).map_err(|error| Error::input(format!("It is not valid JSON: {error}.")));
        return from_value(&json?, purpose);
    }
    if start.starts_with('<') {
        return xml::read(start);
    }
    if well_known_text::is_geometry(start) {
        let mut drawing = Drawing::default();
        well_known_text::add_geometries(start, &mut drawing)?;
        return Ok(drawing);
    }

    let signatures = [("%PDF", "a PDF"), ("%!PS", "PostScript"), ("ISO-10303-21", "an IFC or STEP model")];
    match signatures.into_iter().find(|(signature, _)| start.starts_with(signature)) {
        Some((_, name)) => Err(unread_format(name)),
        None if is_dxf(start) => Err(unread_format("a DXF drawing")),
        None => table::read(Table::parse(text, &[])?, purpose),
    }
}

fn from_value(value: &Value, purpose: Purpose) -> Result<Drawing> {
    match value {
        Value::Object(_) => geojson::read(value),
        Value::Array(_) => {
            let sequences = geojson::sequences(value)?;
            Ok(match purpose {
                Purpose::Area => Drawing { parts: nest(sequences), ..Drawing::default() },
                Purpose::Walls => Drawing { lines: sequences, ..Drawing::default() },
                Purpose::Sites => Drawing { points: sequences.concat(), ..Drawing::default() },
            })
        }
        Value::String(text) => from_text(text, purpose),
        _ => Err(expected("a name, a list of points, or the text of a file", value)),
    }
}

/// `value` is GeoJSON, a list of points or of such lists, or the text of a file.
pub fn read_drawing(value: &Value, purpose: Purpose) -> Result<Drawing> {
    let mut drawing = from_value(value, purpose)?;
    if drawing.corners().count() > MAX_CORNERS {
        return Err(too_many_corners());
    }
    if !drawing.corners().flatten().all(|coordinate| coordinate.abs() <= 1e50) {
        return Err(Error::input("A coordinate is too large, or is no number."));
    }
    if purpose == Purpose::Area {
        drawing.keep_area()?;
    }
    Ok(drawing)
}
