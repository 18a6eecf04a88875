//! The shape as a sheet on which the reader draws walls.

use super::plane::{PlaneView, shape_plot};
use crate::method;
use crate::requirements::WallSketch;
use crate::shape::Shape;
use serde_json::json;
use talweg_core::report::{Arrays, Body, Figure, Form, Handle, Numbers, Point, Tint};
use talweg_core::spec::Shortcut;

/// Only the latest ends have handles, since more would bury the picture.
const MAX_HANDLES: usize = 120;

fn handles(walls: &[Vec<Point>]) -> Vec<Handle> {
    let mut handles = Vec::new();
    for (wall, ends) in walls.iter().enumerate() {
        for (end, &at) in ends.iter().enumerate() {
            let paths = [0, 1].map(|axis| Some(format!("walls.{wall}.{end}.{axis}")));
            handles.push(Handle { label: format!("end {} of wall {}", end + 1, wall + 1), at, paths });
        }
    }
    handles.split_off(handles.len().saturating_sub(MAX_HANDLES))
}

fn shortcuts(wall_count: usize) -> Vec<Shortcut> {
    let mut shortcuts = vec![Shortcut::new("Cover it", json!({"drawing_walls": false}))];
    if let Some(last) = wall_count.checked_sub(1) {
        shortcuts.push(Shortcut::new("Remove the last wall", json!({format!("walls.{last}"): null})));
        shortcuts.push(Shortcut::new("Clear", json!({"walls": []})));
    }
    shortcuts
}

pub fn wall_sketch_figure(arrays: &mut Arrays, shape: &Shape, WallSketch(walls): &WallSketch) -> Figure {
    let mut numbers = Numbers::new(&["wall", "x", "y"]);
    for (wall, ends) in (1..).zip(walls) {
        for &[x, y] in ends {
            numbers.push(&[], &[f64::from(wall), x, y]);
        }
    }
    let mut layers = Vec::new();
    if let method::Body::Flat(region) = &shape.body {
        let view = PlaneView::new(arrays, shape, region);
        layers.extend([view.area.into(), view.outline.into()]);
    }
    layers.extend([arrays.pieces(walls, Form::Lines(2.0), Tint::Ink).into(), numbers.layer(arrays)]);

    let is_half_drawn = walls.last().is_some_and(|wall| wall.len() == 1);
    let (title, click) = if is_half_drawn {
        ("Click where the wall ends", json!({format!("walls.{}.-", walls.len() - 1): ["$x", "$y"]}))
    } else {
        ("Click where a wall begins", json!({"walls.-": [["$x", "$y"]]}))
    };
    let mut sheet = shape_plot(shape, [0, 1], 100, layers);
    sheet.handles = handles(walls);
    sheet.click = Some(click.to_string());
    sheet.grab = Some("{}".into());

    let caption = "Drag an end to adjust it. A gap between two walls is an open door, and walls may overshoot.";
    Figure { shortcuts: shortcuts(walls.len()), ..Figure::new("cover", title, caption, Body::Plot(sheet)) }
}
