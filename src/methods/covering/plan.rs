//! Covers seen from above, and the sketch that the reader draws on.

use super::input::Outline;
use super::method::radius::Meter;
use super::method::{MOST_BALLS, Region};
use super::shape::{Shape, Sketch};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Handle, Layer, Plot, Point, Report, Shapes, Tint};
use talweg_core::spec::Shortcut;
use talweg_lab::Runner;
use talweg_lab::charts::plot;

/// More handles than this would bury the picture.
const MOST_HANDLES: usize = MOST_BALLS / 4;
const BALLS: Tint = Tint::Colour(0);

fn closed(rings: &[Vec<Point>]) -> Vec<Vec<Point>> {
    rings.iter().map(|ring| ring.iter().chain(ring.first()).copied().collect()).collect()
}

/// Equal axes over two of the shape's coordinates, with room for `balls` balls.
pub fn axes(shape: &Shape, coordinates: [usize; 2], balls: usize) -> ([Axis; 2], f64) {
    let bounds = coordinates.map(|axis| shape.body.bounds()[axis]);
    let [wide, tall] = bounds.map(|[low, high]| high - low);
    let margin = (0.62 * shape.body.spacing(balls)).max(0.5 * wide.max(tall) / balls as f64).min(0.3 * wide.max(tall));
    let aspect = ((wide + 2.0 * margin) / (tall + 2.0 * margin)).clamp(1.15, 2.4);
    let height = (tall + 2.0 * margin).max((wide + 2.0 * margin) / aspect);
    let axis = |index: usize| {
        let middle = (bounds[index][0] + bounds[index][1]) / 2.0;
        let size = [aspect * height, height][index];
        let range = [-0.5, 0.5].map(|side| shape.to_native([middle + side * size; 3])[coordinates[index]]);
        Axis::new(["x", "y", "z"][coordinates[index]], range, false)
    };
    ([0, 1].map(axis), aspect)
}

/// Lets the reader drag `centres` along two of their coordinates, which from then on are only measured.
pub fn add_handles(plot: &mut Plot, centres: &[Vec<f64>], coordinates: [usize; 2]) {
    let handle = |(index, centre): (usize, &Vec<f64>)| Handle {
        label: format!("centre {}", index + 1),
        at: coordinates.map(|axis| centre[axis]),
        paths: coordinates.map(|axis| Some(format!("centres.{index}.{axis}"))),
    };
    plot.handles = centres.iter().enumerate().map(handle).filter(|_| centres.len() <= MOST_HANDLES).collect();
    plot.grab = Some(json!({"centres": centres, "steps": 0}).to_string());
}

/// What the pictures of one flat shape share.
pub struct Plan<'a> {
    shape: &'a Shape,
    region: &'a Region,
    area: Shapes,
    outline: Shapes,
}

impl<'a> Plan<'a> {
    pub fn new(arrays: &mut Arrays, shape: &'a Shape, region: &'a Region) -> Self {
        let native = |ring: &Vec<Point>| ring.iter().map(|&corner| shape.to_native(corner)).collect();
        let rings = closed(&region.rings().iter().map(native).collect::<Vec<_>>());
        let outline = arrays.pieces(&rings, Form::Lines(1.5), Tint::Ink).faint(0.85);
        Self { shape, region, area: outline.again(Form::Region, Tint::Ink).faint(0.11), outline }
    }

    /// The balls are drawn with `radius`, and whatever they then miss is red.
    pub fn plot(&self, arrays: &mut Arrays, centres: &[f64], radius: f64, worst: &[f64]) -> Plot {
        let shape = self.shape;
        let centres = centres.as_chunks().0;
        let native = |points: &[Point]| points.iter().map(|&point| shape.to_native(point)).collect::<Vec<_>>();
        let edges = Meter::new(self.region).cell_edges(centres).into_iter().flat_map(|edge| self.region.clip(edge));
        let edges: Vec<Vec<Point>> = edges.map(|edge| native(&edge)).collect();
        let dots = arrays
            .shapes(&native(centres), Form::Dots(if centres.len() > 60 { 2.0 } else { 3.4 }), BALLS)
            .named("centres");
        let drawn = radius * shape.scale;
        let is_short = radius < Meter::new(self.region).worst(centres).squared_distance.sqrt() * (1.0 - 1e-9);
        let missed = [
            self.area.again(Form::Region, Tint::Alarm).named("not covered"),
            dots.again(Form::Discs(drawn), Tint::Paper),
        ];
        let layers = missed.into_iter().filter(|_| is_short).chain([
            self.area.clone(),
            dots.again(Form::Discs(drawn), BALLS).faint(0.085),
            arrays.pieces(&edges, Form::Dashes(0.8), Tint::Ink).faint(0.4).named("Voronoi cells"),
            dots.again(Form::Circles(drawn), BALLS).faint(0.6),
            self.outline.clone(),
            dots,
            arrays.shapes(&native(worst.as_chunks().0), Form::Crosses, Tint::Alarm).named("worst covered point"),
        ]);
        let (axes, aspect) = axes(shape, [0, 1], centres.len());
        Plot { grab: Some("{}".into()), ..plot(axes, aspect, layers.map(Layer::from).collect()) }
    }
}

fn sketch_shortcuts(rings: &[Vec<Point>], is_valid: bool) -> Vec<Shortcut> {
    let last = rings.len() - 1;
    let corners = rings[rings.len() - 1].len();
    let undo = if corners > 0 { format!("sketch.{last}.{}", corners - 1) } else { format!("sketch.{last}") };
    // Those that come and go stand last, so that they do not push the others from under the pointer.
    let offers = [
        (corners > 0 || last > 0, "Undo", json!({undo: null})),
        (corners > 0 || last > 0, "Clear", json!({"sketch": [[]]})),
        (corners >= 3, "Begin a hole or another part", json!({"sketch.-": []})),
        (is_valid, "Cover it", json!({"drawing": false})),
    ];
    offers.into_iter().filter(|offer| offer.0).map(|(_, label, patch)| Shortcut::new(label, patch)).collect()
}

pub fn sketch_report(runner: &Runner, Sketch(rings): &Sketch) -> Report {
    let mut report = runner.report_with(&[]);
    let outline = Outline::nested(rings.clone());
    let mut layers = vec![report.arrays.pieces(&closed(rings), Form::Lines(1.5), Tint::Ink).into()];
    let mut caption =
        "The outline closes by itself. Drag a corner to adjust it. A ring inside another is a hole.".to_string();
    match &outline {
        Ok(Outline { rings, origin, scale, .. }) => {
            let native = |ring: &Vec<Point>| {
                ring.iter().map(|corner| [0, 1].map(|axis| origin[axis] + scale * corner[axis])).collect()
            };
            let rings: Vec<Vec<Point>> = rings.iter().map(native).collect();
            layers.insert(0, report.arrays.pieces(&rings, Form::Region, Tint::Terrain).faint(0.22).into());
        }
        // A warning above the figure would move it under the pointer.
        Err(problem) if rings[rings.len() - 1].len() >= 3 => caption = format!("{problem} Drag a corner, or go on."),
        Err(_) => {}
    }
    let mut plot = plot(
        [0, 1].map(|axis| Axis::new(["x", "y"][axis], [0.0, Sketch::SIZE[axis]], false)),
        Sketch::SIZE[0] / Sketch::SIZE[1],
        layers,
    );
    for (ring, corners) in rings.iter().enumerate() {
        plot.handles.extend(corners.iter().enumerate().map(|(corner, &at)| Handle {
            label: format!("corner {} of ring {}", corner + 1, ring + 1),
            at,
            paths: [0, 1].map(|axis| Some(format!("sketch.{ring}.{corner}.{axis}"))),
        }));
    }
    plot.click = Some(json!({format!("sketch.{}.-", rings.len() - 1): ["$x", "$y"]}).to_string());
    plot.grab = Some("{}".into());
    let shortcuts = sketch_shortcuts(rings, outline.is_ok());
    report.figures = vec![Figure {
        shortcuts,
        ..Figure::new("cover", "Click to add the corners of a shape", caption, Body::Plot(plot))
    }];
    report.result = json!({"radius": null, "centres": [], "reason": "The shape is still being drawn."});
    report
}
