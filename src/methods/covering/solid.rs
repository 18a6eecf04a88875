//! Covers of solids: the surface in patches, each in the colour of the ball nearest to it.

use super::method::Solid;
use super::method::solid::{Place, TUBE};
use super::plan;
use super::shape::Shape;
use std::f64::consts::{PI, TAU};
use talweg_core::report::{Arrays, Axis, Depth, Form, Layer, Plot, Point, Tint};
use talweg_core::scalar::{arg_max, distance, dot, plus_scaled};
use talweg_lab::charts::plot;

const COLOURS: usize = 9;

/// The faces of a surface with two parameters, each from 0 to 1.
fn mesh([across, up]: [usize; 2], place: impl Fn(f64, f64) -> Place) -> Vec<Vec<Place>> {
    let corner = |i: usize, j: usize| place(i as f64 / across as f64, j as f64 / up as f64);
    let face = |(i, j)| vec![corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)];
    (0..across).flat_map(|i| (0..up).map(move |j| (i, j))).map(face).collect()
}

/// Those that can be seen from above, anticlockwise from outside.
fn faces(solid: &Solid) -> Vec<Vec<Place>> {
    let turned = |turn: f64, out: f64, z: f64| [out * libm::cos(TAU * turn), out * libm::sin(TAU * turn), z];
    match solid {
        Solid::Ball => mesh([40, 20], |u, v| turned(u, libm::sin(PI * v), -libm::cos(PI * v))),
        Solid::Torus => mesh([48, 18], |u, v| turned(u, 1.0 + TUBE * libm::cos(TAU * v), TUBE * libm::sin(TAU * v))),
        Solid::Prism(region, height) => {
            let rings = region.rings();
            let wall = |ring: &[Point], index: usize| {
                let [x, y] = ring[index];
                let [next_x, next_y] = ring[(index + 1) % ring.len()];
                vec![[x, y, 0.0], [next_x, next_y, 0.0], [next_x, next_y, *height], [x, y, *height]]
            };
            // One face can hold many rings if it returns to a corner between them.
            let roof = rings
                .iter()
                .flat_map(|ring| ring.iter().chain([&ring[0], &rings[0][0]]))
                .map(|&[x, y]| [x, y, *height]);
            let mut roof: Vec<Place> = roof.collect();
            roof.dedup();
            rings.iter().flat_map(|ring| (0..ring.len()).map(|index| wall(ring, index))).chain([roof]).collect()
        }
    }
}

/// The part of a face that is nearer to `own` than to `other`.
fn nearer_part(face: &[Place], own: &Place, other: &Place) -> Vec<Place> {
    let towards = plus_scaled(other, -1.0, own);
    let half = (dot(other, other) - dot(own, own)) / 2.0;
    let mut part = Vec::new();
    for (index, a) in face.iter().enumerate() {
        let b = face[(index + 1) % face.len()];
        let a_side = dot(a, &towards) - half;
        let b_side = dot(&b, &towards) - half;
        part.extend((a_side <= 0.0).then_some(*a));
        if (a_side <= 0.0) != (b_side <= 0.0) {
            part.push([0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * a_side / (a_side - b_side)));
        }
    }
    part
}

pub struct Model<'a> {
    shape: &'a Shape,
    faces: Vec<Vec<Place>>,
    /// For each ball, the colour whose other users are farthest away.
    colours: Vec<usize>,
}

impl<'a> Model<'a> {
    pub fn new(shape: &'a Shape, solid: &Solid, centres: &[f64]) -> Self {
        let (centres, mut colours): (&[Place], Vec<usize>) = (centres.as_chunks().0, Vec::new());
        for centre in centres {
            let users = |colour| centres.iter().zip(&colours).filter(move |(_, used)| **used == colour);
            let clearance = |colour| users(colour).map(|(other, _)| distance(other, centre)).fold(f64::MAX, f64::min);
            colours.push(arg_max((0..COLOURS).map(clearance)));
        }
        Self { shape, faces: faces(solid), colours }
    }

    fn patches(&self, centres: &[Place]) -> Vec<Vec<Vec<Place>>> {
        let mut patches = vec![Vec::new(); COLOURS];
        for face in &self.faces {
            // Only a ball that is nearly the nearest to one corner can be the nearest anywhere on the face.
            let size = face.iter().map(|corner| distance(corner, &face[0])).fold(0.0, f64::max);
            let least = centres.iter().map(|centre| distance(centre, &face[0])).fold(f64::MAX, f64::min);
            let rivals = || (0..centres.len()).filter(|&ball| distance(&centres[ball], &face[0]) <= least + 2.0 * size);
            for ball in rivals() {
                let part =
                    rivals().fold(face.clone(), |part, other| nearer_part(&part, &centres[ball], &centres[other]));
                if part.len() > 2 {
                    patches[self.colours[ball]]
                        .push(part.into_iter().map(|place| self.shape.to_native(place)).collect());
                }
            }
        }
        patches
    }

    /// Each colour's centres.
    fn coloured<const N: usize>(
        &self,
        centres: &[Place],
        view: impl Fn(Place) -> [f64; N],
    ) -> Vec<(Tint, Vec<[f64; N]>)> {
        let of_colour = |colour| centres.iter().zip(&self.colours).filter(move |(_, own)| **own == colour);
        let seen = |colour| of_colour(colour).map(|(&centre, _)| view(self.shape.to_native(centre))).collect();
        (0..COLOURS).map(|colour| (Tint::Colour(colour), seen(colour))).collect()
    }

    pub fn plot(&self, arrays: &mut Arrays, centres: &[f64], radius: f64, worst: &[f64]) -> Plot {
        let shape = self.shape;
        let centres = centres.as_chunks().0;
        let patch = |(colour, faces): (usize, &Vec<Vec<Place>>)| {
            arrays.pieces(faces, Form::Region, Tint::Colour(colour)).into()
        };
        let mut layers: Vec<Layer> = self.patches(centres).iter().enumerate().map(patch).collect();
        for (tint, places) in self.coloured(centres, |place| place) {
            let dots = arrays.shapes(&places, Form::Dots(3.6), tint);
            layers.extend([dots.again(Form::Circles(radius * shape.scale), tint).faint(0.45), dots].map(Layer::from));
        }
        let worst: Vec<Place> = worst.as_chunks().0.iter().map(|&place| shape.to_native(place)).collect();
        layers.push(arrays.shapes(&worst, Form::Crosses, Tint::Alarm).named("worst covered point found").into());
        let bounds = shape.body.bounds();
        let margin = 0.3 * shape.body.spacing(centres.len());
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let range = [bounds[axis][0] - margin, bounds[axis][1] + margin].map(|end| shape.to_native([end; 3])[axis]);
            Axis::new(["x", "y", "z"][axis], range, false)
        });
        Plot { depth: Some(Depth { axis: z, is_chart: false }), ..plot([x, y], 1.3, layers) }
    }

    /// The solid's shadow along one axis, on which the centres can be dragged.
    pub fn side_view(&self, arrays: &mut Arrays, centres: &[f64], radius: f64, coordinates: [usize; 2]) -> Plot {
        let seen = |place: Place| coordinates.map(|axis| place[axis]);
        let shadow =
            |face: &Vec<Place>| face.iter().map(|&place| seen(self.shape.to_native(place))).collect::<Vec<_>>();
        let facing: Vec<Vec<Point>> =
            self.faces.iter().map(shadow).filter(|face| talweg_core::scalar::signed_area(face) > 0.0).collect();
        let mut layers: Vec<Layer> = vec![arrays.pieces(&facing, Form::Region, Tint::Terrain).faint(0.2).into()];
        for (tint, points) in self.coloured(centres.as_chunks().0, seen) {
            let dots = arrays.shapes(&points, Form::Dots(3.0), tint);
            layers
                .extend([dots.again(Form::Circles(radius * self.shape.scale), tint).faint(0.5), dots].map(Layer::from));
        }
        let (axes, aspect) = plan::axes(self.shape, coordinates, self.colours.len());
        let mut plot = plot(axes, aspect, layers);
        plan::add_handles(&mut plot, &self.shape.native_centres(centres), coordinates);
        plot
    }
}
