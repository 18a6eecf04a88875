//! KML, whose coordinates are always longitude and latitude.

use super::Drawing;
use crate::method::Point;
use talweg_core::error::{Error, Result};
use usvg::roxmltree::{Document, Node};

fn is_named(node: &Node, name: &str) -> bool {
    node.tag_name().name() == name
}

/// The points of an element `coordinates`: "longitude,latitude" or with an altitude, and space between them.
fn points(coordinates: Node) -> Result<Vec<Point>> {
    // Files that were typed have spaces after their commas too.
    let text = coordinates.text().unwrap_or("").split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let point = |tuple: &str| {
        let mut numbers = tuple.split(',').map(|number| number.parse().ok());
        match (numbers.next().flatten(), numbers.next().flatten(), numbers.count()) {
            (Some(longitude), Some(latitude), 0 | 1) => Ok([longitude, latitude]),
            _ => {
                let start: String = tuple.chars().take(40).collect();
                Err(Error::input(format!("The KML has “{start}” where a longitude and a latitude belong.")))
            }
        }
    };
    text.split_whitespace().map(point).collect()
}

fn sequences_in(element: Node) -> Result<Vec<Vec<Point>>> {
    element.descendants().filter(|node| is_named(node, "coordinates")).map(points).collect()
}

pub fn read(document: &Document) -> Result<Drawing> {
    let mut drawing = Drawing { crs: Some("lonlat".into()), ..Drawing::default() };
    for element in document.descendants() {
        let is_in_polygon = || element.ancestors().any(|ancestor| is_named(&ancestor, "Polygon"));
        match element.tag_name().name() {
            "Polygon" => {
                let mut rings = Vec::new();
                for name in ["outerBoundaryIs", "innerBoundaryIs"] {
                    for boundary in element.children().filter(|child| is_named(child, name)) {
                        rings.extend(sequences_in(boundary)?);
                    }
                }
                drawing.parts.push(rings);
            }
            "LineString" | "LinearRing" if !is_in_polygon() => drawing.lines.extend(sequences_in(element)?),
            "Point" => {
                let known = drawing.points.len();
                drawing.points.extend(sequences_in(element)?.concat());
                let name =
                    element.parent().and_then(|placemark| placemark.children().find(|child| is_named(child, "name")));
                drawing.name_new_point(known, name.and_then(|name| name.text()));
            }
            "NetworkLink" => return Err(Error::input("The KML links to its shapes. Export it with the data inside.")),
            _ => {}
        }
    }
    Ok(drawing)
}
