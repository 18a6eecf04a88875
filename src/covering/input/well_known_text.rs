//! WKT, also with the prefix `SRID=n;` of PostGIS.

use super::Drawing;
use crate::method::Point;
use talweg_core::error::{Error, Result};
use wkt::Wkt;
use wkt::types::{LineString, Polygon};

const KEYWORDS: [&str; 5] = ["POINT", "LINESTRING", "POLYGON", "GEOMETRYCOLLECTION", "SRID="];
/// The parser calls itself for each bracket.
const MAX_DEPTH: usize = 32;

/// Whether the text begins as a geometry does, and not as a header such as `polygon,x,y`.
pub fn is_geometry(text: &str) -> bool {
    let start: String = text.trim_start_matches(['"', '\'']).chars().take(40).collect();
    let start = start.to_ascii_uppercase();
    let start = start.strip_prefix("MULTI").unwrap_or(&start);
    let Some(rest) = KEYWORDS.iter().find_map(|keyword| start.strip_prefix(keyword)) else { return false };
    let rest = rest.trim_start_matches([' ', '\t', '\r', '\n', 'Z', 'M']);
    start.starts_with("SRID=") || rest.starts_with('(') || rest.starts_with("EMPTY")
}

fn line(line: &LineString<f64>) -> Vec<Point> {
    line.coords().iter().map(|corner| [corner.x, corner.y]).collect()
}

fn part(polygon: &Polygon<f64>) -> Vec<Vec<Point>> {
    polygon.rings().iter().map(line).collect()
}

fn add(geometry: &Wkt<f64>, drawing: &mut Drawing) {
    let position = |point: &wkt::types::Point<f64>| point.coord().map(|at| [at.x, at.y]);
    match geometry {
        Wkt::Point(point) => drawing.points.extend(position(point)),
        Wkt::MultiPoint(points) => drawing.points.extend(points.points().iter().filter_map(position)),
        Wkt::LineString(corners) => drawing.lines.push(line(corners)),
        Wkt::MultiLineString(lines) => drawing.lines.extend(lines.line_strings().iter().map(line)),
        Wkt::Polygon(polygon) => drawing.parts.push(part(polygon)),
        Wkt::MultiPolygon(polygons) => drawing.parts.extend(polygons.polygons().iter().map(part)),
        Wkt::GeometryCollection(collection) => collection.geometries().iter().for_each(|inner| add(inner, drawing)),
    }
}

/// Cuts the text wherever all brackets have closed, or a line ends outside them with EMPTY.
fn split_geometries(text: &str) -> Result<Vec<&str>> {
    let mut geometries = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'(' if depth == MAX_DEPTH => return Err(Error::input("The WKT is nested too deeply.")),
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let ends_empty = byte == b'\n' && text[start..index].trim_end().ends_with("EMPTY");
        if depth == 0 && (byte == b')' || ends_empty) {
            geometries.push(&text[start..=index]);
            start = index + 1;
        }
    }
    geometries.push(&text[start..]);

    let is_separator = |character: char| character.is_whitespace() || ",;\"'".contains(character);
    Ok(geometries.into_iter().map(|text| text.trim_matches(is_separator)).filter(|text| !text.is_empty()).collect())
}

pub fn add_geometries(text: &str, drawing: &mut Drawing) -> Result<()> {
    for mut geometry in split_geometries(text)? {
        if let Some((prefix, rest)) = geometry.split_once(';')
            && let Some((_, code)) = prefix.split_once('=')
        {
            // PostGIS writes 0 for an unknown system.
            drawing.crs = (code.trim() != "0").then(|| format!("EPSG:{}", code.trim()));
            geometry = rest;
        }
        let parsed = geometry.replace('\u{a0}', " ").parse().map_err(|cause| {
            let start: String = geometry.chars().take(30).collect();
            Error::input(format!("The WKT that begins “{}” cannot be read: {cause}.", start.escape_debug()))
        })?;
        add(&parsed, drawing);
    }
    Ok(())
}
