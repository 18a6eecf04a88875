//! The sheet on which the reader draws a shape.

use super::plane::closed;
use crate::input::Outline;
use crate::shape::Sketch;
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Handle, Numbers, Point, Tint};
use talweg_core::spec::Shortcut;
use talweg_lab::charts::plot;

/// Those that come and go are last, so that they do not push the others from under the pointer.
fn shortcuts(rings: &[Vec<Point>], is_valid: bool) -> Vec<Shortcut> {
    let last = rings.len() - 1;
    let corners = rings[last].len();
    let mut shortcuts = Vec::new();
    if corners > 0 || last > 0 {
        let newest = if corners > 0 { format!("sketch.{last}.{}", corners - 1) } else { format!("sketch.{last}") };
        shortcuts.push(Shortcut::new("Remove the last corner", json!({newest: null})));
        shortcuts.push(Shortcut::new("Clear", json!({"sketch": [[]]})));
    }
    if corners >= 3 {
        shortcuts.push(Shortcut::new("Begin a hole or another part", json!({"sketch.-": []})));
    }
    if is_valid {
        shortcuts.push(Shortcut::new("Cover it", json!({"drawing": false})));
    }
    shortcuts
}

fn handles(rings: &[Vec<Point>]) -> Vec<Handle> {
    let mut handles = Vec::new();
    for (ring, corners) in rings.iter().enumerate() {
        for (corner, &at) in corners.iter().enumerate() {
            let label = format!("corner {} of ring {}", corner + 1, ring + 1);
            let paths = [0, 1].map(|axis| Some(format!("sketch.{ring}.{corner}.{axis}")));
            handles.push(Handle { label, at, paths });
        }
    }
    handles
}

pub fn sketch_figure(arrays: &mut Arrays, Sketch(rings): &Sketch) -> Figure {
    let last = rings.len() - 1;
    let outline = Outline::without_repairs(rings.clone());

    let mut layers = vec![arrays.pieces(&closed(rings), Form::Lines(1.5), Tint::Ink).into()];
    if let Ok(outline) = &outline {
        let to_native = |ring: &Vec<Point>| ring.iter().map(|&corner| outline.to_native(corner)).collect();
        let area: Vec<Vec<Point>> = outline.rings.iter().map(to_native).collect();
        layers.insert(0, arrays.pieces(&area, Form::Region, Tint::Terrain).faint(0.22).into());
    }

    let mut numbers = Numbers::new(&["ring", "x", "y"]);
    for (ring, corners) in (1..).zip(rings) {
        for &[x, y] in corners {
            numbers.push(&[], &[f64::from(ring), x, y]);
        }
    }
    layers.push(numbers.layer(arrays));

    let [width, height] = Sketch::SIZE;
    let axes = [Axis::new("x", [0.0, width], false), Axis::new("y", [0.0, height], false)];
    let mut sheet = plot(axes, width / height, layers);
    sheet.handles = handles(rings);
    sheet.click = Some(json!({format!("sketch.{last}.-"): ["$x", "$y"]}).to_string());
    sheet.grab = Some("{}".into());

    let caption = match &outline {
        // A warning above the figure would move it under the pointer.
        Err(error) if rings[last].len() >= 3 => format!("{error} Drag a corner, or go on."),
        _ => "The outline closes by itself. Drag a corner to adjust it. A ring inside another is a hole.".into(),
    };
    let figure = Figure::new("cover", "Click to add the corners of a shape", caption, Body::Plot(sheet));
    Figure { shortcuts: shortcuts(rings, outline.is_ok()), ..figure }
}
