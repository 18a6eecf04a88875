//! Covers of flat shapes, and the axes and handles that a solid's side views share with them.

use crate::method::radius::ExactRadius;
use crate::method::{Body, MAX_BALLS, Region};
use crate::shape::{Coordinates, Shape};
use crate::siting::{Walls, footprint};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Form, Handle, Layer, Numbers, Plot, Point, Shapes, Tint};
use talweg_core::scalar::extent;
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::plot;

/// More handles than this would bury the picture.
const MAX_HANDLES: usize = MAX_BALLS / 4;
const BALL_TINT: Tint = Tint::Colour(0);

/// Each ring with its first corner repeated at its end.
pub fn closed(rings: &[Vec<Point>]) -> Vec<Vec<Point>> {
    rings.iter().map(|ring| ring.iter().chain(ring.first()).copied().collect()).collect()
}

/// The range of each coordinate over the shape, as it is drawn.
fn native_bounds(shape: &Shape) -> Vec<[f64; 2]> {
    if let Body::Flat(region) = &shape.body {
        let corners = to_native(shape, &region.rings().concat());
        return (0..2).map(|axis| extent(corners.iter().map(|corner| corner[axis]))).collect();
    }
    let bounds = shape.body.bounds();
    (0..3).map(|axis| bounds[axis].map(|end| shape.to_native([end; 3])[axis])).collect()
}

/// An axis that points down, as y does in SVG. Round ticks are only found for one that ascends, so it has its own.
fn downward(axis: Axis) -> Axis {
    let [low, high] = axis.range;
    let step = round_to((high - low) / 5.0, 1);
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let ticks =
        multiples.rev().map(|multiple| multiple as f64 * step).map(|value| (value, format_significant(value, 7)));
    Axis { range: [high, low], ticks: Some(ticks.collect()), ..axis }
}

/// A plot over two of the shape's coordinates, at equal scales, with room for so many balls.
pub fn shape_plot(shape: &Shape, coordinates: [usize; 2], balls: usize, layers: Vec<Layer>) -> Plot {
    let all_bounds = native_bounds(shape);
    let bounds = coordinates.map(|axis| all_bounds[axis]);
    let lengths = shape.coordinate_lengths();
    let [width, height] = [0, 1].map(|index| (bounds[index][1] - bounds[index][0]) * lengths[index]);
    let size = width.max(height);
    let margin = (0.62 * shape.scale * shape.body.spacing(balls)).max(0.5 * size / balls as f64).min(0.3 * size);
    let aspect = ((width + 2.0 * margin) / (height + 2.0 * margin)).clamp(1.15, 2.4);
    let view_height = (height + 2.0 * margin).max((width + 2.0 * margin) / aspect);

    let axis = |index: usize, length: f64| {
        let [low, high] = bounds[index];
        let range = [-0.5, 0.5].map(|side| (low + high) / 2.0 + side * length / lengths[index]);
        Axis::new(shape.coordinates.axis_names()[coordinates[index]], range, false)
    };
    let is_down = matches!(shape.coordinates, Coordinates::Page(_)) && coordinates[1] == 1;
    let vertical = if is_down { downward(axis(1, view_height)) } else { axis(1, view_height) };
    plot([axis(0, aspect * view_height), vertical], aspect, layers)
}

/// Lets the reader drag `centres` along two of their coordinates. From then on they are only measured.
pub fn add_handles(plot: &mut Plot, shape: &Shape, centres: &[f64], coordinates: [usize; 2]) {
    let centres = match shape.body {
        Body::Flat(_) => to_native(shape, centres.as_chunks().0).into_iter().map(Vec::from).collect(),
        Body::Solid(_) => shape.native_centres(centres),
    };
    let handle = |(index, centre): (usize, &Vec<f64>)| Handle {
        label: format!("centre {}", index + 1),
        at: coordinates.map(|axis| centre[axis]),
        paths: coordinates.map(|axis| Some(format!("centres.{index}.{axis}"))),
    };
    if centres.len() <= MAX_HANDLES {
        plot.handles = centres.iter().enumerate().map(handle).collect();
    }
    plot.grab = Some(json!({"centres": centres, "steps": 0}).to_string());
}

/// The numbers of a cover: its centres with their radius, and its `worst` covered point if that is known.
pub fn cover_numbers(arrays: &mut Arrays, shape: &Shape, centres: &[f64], radius: f64, worst: &[f64]) -> Layer {
    let coordinates = &shape.coordinates.axis_names()[..shape.body.dimension()];
    let mut numbers = Numbers::new(&[&["point"], coordinates, &["radius"]].concat());
    for centre in shape.native_centres(centres) {
        numbers.push(&["centre"], &[&centre[..], &[radius * shape.scale]].concat());
    }
    for point in shape.native_centres(worst) {
        numbers.push(&["worst covered"], &point);
    }
    numbers.layer(arrays)
}

pub fn to_native(shape: &Shape, points: &[Point]) -> Vec<Point> {
    points.iter().map(|&point| shape.to_native(point)).collect()
}

/// The layers that all pictures of one flat shape share.
pub struct PlaneView<'a> {
    shape: &'a Shape,
    region: &'a Region,
    pub area: Shapes,
    pub outline: Shapes,
}

impl<'a> PlaneView<'a> {
    pub fn new(arrays: &mut Arrays, shape: &'a Shape, region: &'a Region) -> Self {
        let rings: Vec<Vec<Point>> = region.rings().iter().map(|ring| to_native(shape, ring)).collect();
        let outline = arrays.pieces(&closed(&rings), Form::Lines(1.5), Tint::Ink).faint(0.85);
        Self { shape, region, area: outline.again(Form::Region, Tint::Ink).faint(0.11), outline }
    }

    /// A circle on the Earth is none in its coordinates, so there it is a polygon.
    fn discs_and_rims(&self, arrays: &mut Arrays, dots: &Shapes, centres: &[Point], radius: f64) -> [Shapes; 2] {
        let shape = self.shape;
        if !matches!(shape.coordinates, Coordinates::Earth(_)) {
            return [Form::Discs, Form::Circles].map(|form| dots.again(form(radius * shape.scale), BALL_TINT));
        }
        let circle = |&centre: &Point| to_native(shape, &footprint(&Walls::none(), centre, radius));
        let rims = arrays.pieces(&closed(&Vec::from_iter(centres.iter().map(circle))), Form::Lines(1.0), BALL_TINT);
        [rims.again(Form::Region, BALL_TINT), rims]
    }

    /// The balls are drawn with `radius`, and whatever they then miss is red.
    pub fn plot(&self, arrays: &mut Arrays, centres: &[f64], radius: f64, worst: &[f64]) -> Plot {
        let shape = self.shape;
        let numbers = cover_numbers(arrays, shape, centres, radius, worst);
        let centres = centres.as_chunks().0;
        let dot_size = if centres.len() > 60 { 2.0 } else { 3.4 };
        let dots = arrays.shapes(&to_native(shape, centres), Form::Dots(dot_size), BALL_TINT).named("centres");
        let [discs, rims] = self.discs_and_rims(arrays, &dots, centres, radius);

        let cell_edges = ExactRadius::new(self.region).cell_edges(centres);
        let clipped = cell_edges.into_iter().flat_map(|edge| self.region.clip(edge));
        let edges: Vec<Vec<Point>> = clipped.map(|edge| to_native(shape, &edge)).collect();
        let worst = to_native(shape, worst.as_chunks().0);

        let mut shapes = Vec::new();
        let needed_radius = ExactRadius::new(self.region).worst(centres).squared_distance.sqrt();
        if radius < needed_radius * (1.0 - 1e-9) {
            // The whole area is red, and blank discs hide what is covered.
            shapes.push(self.area.again(Form::Region, Tint::Alarm).named("not covered"));
            shapes.push(Shapes { tint: Tint::Paper, ..discs.clone() });
        }
        shapes.extend([
            self.area.clone(),
            discs.faint(0.085),
            arrays.pieces(&edges, Form::Dashes(0.8), Tint::Ink).faint(0.4).named("Voronoi cells"),
            rims.faint(0.6),
            self.outline.clone(),
            dots,
            arrays.shapes(&worst, Form::Crosses, Tint::Alarm).named("worst covered point"),
        ]);
        let layers = shapes.into_iter().map(Layer::from).chain([numbers]).collect();
        Plot { grab: Some("{}".into()), ..shape_plot(shape, [0, 1], centres.len(), layers) }
    }
}
