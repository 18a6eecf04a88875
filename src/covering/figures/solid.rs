//! Covers of solids: the surface in patches, each in the colour of the ball nearest to it.

use super::plane::{add_handles, cover_numbers, shape_plot};
use crate::method::{Point3, Region, Solid, TUBE_RADIUS};
use crate::shape::Shape;
use std::f64::consts::{PI, TAU};
use talweg_core::report::{Arrays, Axis, Depth, Form, Layer, Plot, Point, Tint};
use talweg_core::scalar::{arg_max, distance, dot, plus_scaled, signed_area};
use talweg_lab::charts::plot;

const COLOURS: usize = 9;

/// Its corners, anticlockwise from outside.
type Face = Vec<Point3>;

/// The faces of a surface with two parameters, each from 0 to 1.
fn mesh(columns: usize, rows: usize, surface: impl Fn(f64, f64) -> Point3) -> Vec<Face> {
    let corner = |i: usize, j: usize| surface(i as f64 / columns as f64, j as f64 / rows as f64);
    let mut faces = Vec::new();
    for i in 0..columns {
        for j in 0..rows {
            faces.push(vec![corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)]);
        }
    }
    faces
}

/// The walls and the roof. The floor cannot be seen from above.
fn prism_faces(region: &Region, height: f64) -> Vec<Face> {
    let rings = region.rings();
    let mut faces = Vec::new();
    let mut roof = Vec::new();
    for ring in &rings {
        for (index, &[x, y]) in ring.iter().enumerate() {
            let [next_x, next_y] = ring[(index + 1) % ring.len()];
            faces.push(vec![[x, y, 0.0], [next_x, next_y, 0.0], [next_x, next_y, height], [x, y, height]]);
        }
        // One face can hold many rings if it returns to a corner between them.
        roof.extend(ring.iter().chain([&ring[0], &rings[0][0]]).map(|&[x, y]| [x, y, height]));
    }
    roof.dedup();
    faces.push(roof);
    faces
}

fn faces(solid: &Solid) -> Vec<Face> {
    let cylindrical = |turn: f64, r: f64, z: f64| [r * libm::cos(TAU * turn), r * libm::sin(TAU * turn), z];
    match solid {
        Solid::Ball => mesh(40, 20, |u, v| cylindrical(u, libm::sin(PI * v), -libm::cos(PI * v))),
        Solid::Torus => mesh(48, 18, |u, v| {
            cylindrical(u, 1.0 + TUBE_RADIUS * libm::cos(TAU * v), TUBE_RADIUS * libm::sin(TAU * v))
        }),
        Solid::Prism(region, height) => prism_faces(region, *height),
    }
}

/// The part of a face that is nearer to `own` than to `other`.
fn nearer_part(face: &[Point3], own: &Point3, other: &Point3) -> Face {
    let normal = plus_scaled(other, -1.0, own);
    let offset = (dot(other, other) - dot(own, own)) / 2.0;
    let mut part = Vec::new();
    for (index, a) in face.iter().enumerate() {
        let b = face[(index + 1) % face.len()];
        let a_side = dot(a, &normal) - offset;
        let b_side = dot(&b, &normal) - offset;
        if a_side <= 0.0 {
            part.push(*a);
        }
        if (a_side <= 0.0) != (b_side <= 0.0) {
            part.push([0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * a_side / (a_side - b_side)));
        }
    }
    part
}

/// Gives each ball in turn the colour whose earlier balls are farthest away.
fn assign_colours(centres: &[Point3]) -> Vec<usize> {
    let mut colours: Vec<usize> = Vec::new();
    for centre in centres {
        let mut clearances = [f64::MAX; COLOURS];
        for (other, &colour) in centres.iter().zip(&colours) {
            clearances[colour] = clearances[colour].min(distance(other, centre));
        }
        colours.push(arg_max(clearances));
    }
    colours
}

pub struct SolidView<'a> {
    shape: &'a Shape,
    faces: Vec<Face>,
    /// For each ball.
    colours: Vec<usize>,
}

impl<'a> SolidView<'a> {
    pub fn new(shape: &'a Shape, solid: &Solid, centres: &[f64]) -> Self {
        Self { shape, faces: faces(solid), colours: assign_colours(centres.as_chunks().0) }
    }

    /// For each colour, the parts of the faces that are nearest to a ball of that colour.
    fn patches(&self, centres: &[Point3]) -> Vec<Vec<Face>> {
        let mut patches = vec![Vec::new(); COLOURS];
        for face in &self.faces {
            // Only a ball that is nearly the nearest to one corner can be the nearest anywhere on the face.
            let size = face.iter().map(|corner| distance(corner, &face[0])).fold(0.0, f64::max);
            let least = centres.iter().map(|centre| distance(centre, &face[0])).fold(f64::MAX, f64::min);
            let is_candidate = |&ball: &usize| distance(&centres[ball], &face[0]) <= least + 2.0 * size;
            let candidates: Vec<usize> = (0..centres.len()).filter(is_candidate).collect();

            for &ball in &candidates {
                let mut part = face.clone();
                for &other in &candidates {
                    part = nearer_part(&part, &centres[ball], &centres[other]);
                }
                if part.len() > 2 {
                    let native = part.into_iter().map(|corner| self.shape.to_native(corner));
                    patches[self.colours[ball]].push(native.collect());
                }
            }
        }
        patches
    }

    /// The centres of one colour, in the user's coordinates.
    fn centres_of(&self, colour: usize, centres: &[Point3]) -> Vec<Point3> {
        let own = centres.iter().zip(&self.colours).filter(|(_, own)| **own == colour);
        own.map(|(&centre, _)| self.shape.to_native(centre)).collect()
    }

    pub fn plot(&self, arrays: &mut Arrays, centres: &[f64], radius: f64, worst: &[f64]) -> Plot {
        let shape = self.shape;
        let numbers = cover_numbers(arrays, shape, centres, radius, worst);
        let centres = centres.as_chunks().0;
        let mut layers: Vec<Layer> = Vec::new();
        for (colour, patches) in self.patches(centres).iter().enumerate() {
            layers.push(arrays.pieces(patches, Form::Region, Tint::Colour(colour)).into());
        }
        for colour in 0..COLOURS {
            let dots = arrays.shapes(&self.centres_of(colour, centres), Form::Dots(3.6), Tint::Colour(colour));
            layers.push(dots.again(Form::Circles(radius * shape.scale), Tint::Colour(colour)).faint(0.45).into());
            layers.push(dots.into());
        }
        let worst: Vec<Point3> = worst.as_chunks().0.iter().map(|&point| shape.to_native(point)).collect();
        layers.push(arrays.shapes(&worst, Form::Crosses, Tint::Alarm).named("worst covered point found").into());
        layers.push(numbers);

        let bounds = shape.body.bounds();
        let margin = 0.3 * shape.body.spacing(centres.len());
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let [low, high] = bounds[axis];
            let range = [low - margin, high + margin].map(|end| shape.to_native([end; 3])[axis]);
            Axis::new(["x", "y", "z"][axis], range, false)
        });
        Plot { depth: Some(Depth { axis: z, is_chart: false }), ..plot([x, y], 1.3, layers) }
    }

    /// The solid's projection onto two coordinates, on which the centres can be dragged.
    pub fn side_view(&self, arrays: &mut Arrays, centres: &[f64], radius: f64, coordinates: [usize; 2]) -> Plot {
        let shape = self.shape;
        let project = |point: Point3| coordinates.map(|axis| point[axis]);
        let project_face =
            |face: &Face| -> Vec<Point> { face.iter().map(|&corner| project(shape.to_native(corner))).collect() };
        let front_faces: Vec<_> = self.faces.iter().map(project_face).filter(|face| signed_area(face) > 0.0).collect();

        let mut layers: Vec<Layer> = vec![arrays.pieces(&front_faces, Form::Region, Tint::Terrain).faint(0.2).into()];
        for colour in 0..COLOURS {
            let points: Vec<Point> = self.centres_of(colour, centres.as_chunks().0).into_iter().map(project).collect();
            let dots = arrays.shapes(&points, Form::Dots(3.0), Tint::Colour(colour));
            layers.push(dots.again(Form::Circles(radius * shape.scale), Tint::Colour(colour)).faint(0.5).into());
            layers.push(dots.into());
        }

        layers.push(cover_numbers(arrays, shape, centres, radius, &[]));
        let mut plot = shape_plot(shape, coordinates, self.colours.len(), layers);
        add_handles(&mut plot, shape, centres, coordinates);
        plot
    }
}
