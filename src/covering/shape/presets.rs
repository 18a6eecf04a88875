//! The shapes that have names.

use super::Shape;
use crate::input::read_shape;
use crate::method::{Body, Point, Region, Solid};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::spec::Choice;

const FLAT: &[(&str, &str)] = &[
    ("square", "Square"),
    ("disk", "Disk"),
    ("triangle", "Triangle"),
    ("L", "L"),
    ("frame", "Frame"),
    ("star", "Star"),
    ("cross", "Cross"),
    ("comb", "Comb"),
    ("spiral", "Spiral"),
    ("two_holes", "Two holes"),
    ("floor-plan", "Floor plan"),
    ("office", "Office"),
    ("drawn", "Drawn by hand"),
];
const SOLIDS: &[(&str, &str)] = &[("cube", "Cube"), ("ball", "Ball"), ("cylinder", "Cylinder"), ("torus", "Torus")];

fn preset_rings(name: &str) -> Result<Value> {
    Ok(match name {
        // Until a sketch is finished, the square stands in for it.
        "square" | "drawn" => json!([[0, 0], [1, 0], [1, 1], [0, 1]]),
        "triangle" => json!([[0, 0], [1, 0], [0.5, 0.75_f64.sqrt()]]),
        "L" => json!([[0, 0], [1, 0], [1, 0.5], [0.5, 0.5], [0.5, 1], [0, 1]]),
        "frame" => json!([[[0, 0], [1, 0], [1, 1], [0, 1]], [[0.2, 0.3], [0.2, 0.8], [0.7, 0.8], [0.7, 0.3]]]),
        "star" => json!([
            [0.5, 1.0],
            [0.6176, 0.6618],
            [0.9755, 0.6545],
            [0.6902, 0.4382],
            [0.7939, 0.0955],
            [0.5, 0.3],
            [0.2061, 0.0955],
            [0.3098, 0.4382],
            [0.0245, 0.6545],
            [0.3824, 0.6618],
        ]),
        // Three polyominoes, of 9, 11 and 17 unit squares.
        "cross" => {
            json!([[2, 0], [3, 0], [3, 2], [5, 2], [5, 3], [3, 3], [3, 5], [2, 5], [2, 3], [0, 3], [0, 2], [2, 2]])
        }
        "comb" => {
            json!([[0, 0], [5, 0], [5, 3], [4, 3], [4, 1], [3, 1], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]])
        }
        "spiral" => {
            json!([[0, 0], [5, 0], [5, 5], [0, 5], [0, 2], [3, 2], [3, 3], [1, 3], [1, 4], [4, 4], [4, 1], [0, 1]])
        }
        "two_holes" => json!([
            [[0, 0], [1.5, 0], [1.4, 1], [0.7, 0.7], [0, 1]],
            [[0.2, 0.2], [0.3, 0.6], [0.5, 0.25]],
            [[0.9, 0.2], [0.9, 0.5], [1.2, 0.55], [1.2, 0.2]],
        ]),
        // In metres: two wings around a courtyard, and a lift shaft.
        "floor-plan" => json!([
            [[0, 0], [26, 0], [26, 3], [40, 3], [40, 12], [33, 12], [33, 24], [18, 24], [18, 20], [0, 20]],
            [[7, 7], [17, 7], [17, 14], [7, 14]],
            [[24, 12], [27, 12], [27, 16], [24, 16]],
        ]),
        "office" => json!([[0, 0], [48, 0], [48, 20], [0, 20]]),
        _ => return Err(Error::Internal(format!("The shape “{name}” has no outline."))),
    })
}

/// A corridor, with eight rooms on either side.
fn office_walls() -> Vec<Vec<Point>> {
    let mut walls = vec![vec![[0.0, 8.0], [48.0, 8.0]], vec![[0.0, 12.0], [48.0, 12.0]]];
    for x in (1..8).map(|room| 6.0 * f64::from(room)) {
        walls.extend([vec![[x, 0.0], [x, 8.0]], vec![[x, 12.0], [x, 20.0]]]);
    }
    walls
}

pub fn preset(name: &str) -> Result<Shape> {
    let shape = match name {
        "disk" => Shape::unit(Body::Flat(Region::Disk)),
        "ball" => Shape::unit(Body::Solid(Solid::Ball)),
        "torus" => Shape::unit(Body::Solid(Solid::Torus)),
        "cube" => preset("square")?.extruded(1.0),
        "cylinder" => preset("disk")?.extruded(2.0),
        _ => Shape::from_outline(read_shape(&preset_rings(name)?)?, &mut vec![]),
    };
    let lines = if name == "office" { office_walls() } else { vec![] };
    Ok(Shape { name: name.into(), lines, ..shape })
}

pub fn preset_options() -> Vec<Choice> {
    let mut options = Vec::new();
    for (section, presets) in [("In the plane", FLAT), ("Solids", SOLIDS)] {
        options.extend(Choice::list(presets).into_iter().map(|choice| Choice { section: section.into(), ..choice }));
    }
    options
}
