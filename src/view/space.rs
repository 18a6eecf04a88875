//! Shapes in three dimensions, in parallel projection: the faces from back to front, and the rest over them.

use crate::Drawing;
use crate::axes::ticks;
use crate::geometry::between;
use crate::pen::{Align, Pen, faint};
use crate::shapes::{all_shapes, pieces};
use crate::surface::Camera;
use crate::theme::mix;
use talweg_core::report::{Depth, Form, Point, Shapes};
use talweg_core::scalar::{dot, norm, ranking};

type Place = [f64; 3];

struct Projection {
    middle: Place,
    /// What each axis's units are multiplied by.
    stretch: Place,
    /// Right, up, and away from the viewer.
    rows: [Place; 3],
    centre: Point,
    scale: f64,
}

impl Projection {
    fn turned(&self, place: Place) -> Place {
        let centred = [0, 1, 2].map(|axis| (place[axis] - self.middle[axis]) * self.stretch[axis]);
        self.rows.map(|row| dot(&row, &centred))
    }

    fn pixel(&self, place: Place) -> Point {
        let [right, up, _] = self.turned(place);
        [self.centre[0] + self.scale * right, self.centre[1] - self.scale * up]
    }
}

/// Newell's normal, which suits faces with holes too.
fn normal(face: &[Place]) -> Place {
    let from_first = |index: usize| [0, 1, 2].map(|axis| face[index][axis] - face[0][axis]);
    let sum = (2..face.len()).map(|index| (from_first(index - 1), from_first(index))).fold([0.0; 3], |sum, (a, b)| {
        [0, 1, 2].map(|axis| sum[axis] + a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
    });
    sum.map(|entry| entry / norm(&sum))
}

impl Drawing<'_> {
    fn places(&self, shapes: &Shapes) -> &[Place] {
        self.arrays.get(&shapes.points).as_chunks().0
    }

    fn ranges(&self, depth: &Depth) -> [[f64; 2]; 3] {
        [self.plot.axes[0].range, self.plot.axes[1].range, depth.axis.range]
    }

    fn space_projection(&self, depth: &Depth, camera: Camera) -> Projection {
        // A chart is first seen from where all its axes are high, because a front faces that way.
        let turn = camera.turn - if depth.is_chart { 1.55 } else { 0.0 };
        let (sin_turn, cos_turn) = libm::sincos(turn);
        let (sin_tilt, cos_tilt) = libm::sincos(0.55 * camera.tilt);
        let ranges = self.ranges(depth);
        let away = [sin_turn, cos_turn];
        let stretch = ranges.map(|[low, high]| if depth.is_chart { 1.0 / (high - low) } else { 1.0 });
        let [wide, deep, tall] = [0, 1, 2].map(|axis| (ranges[axis][1] - ranges[axis][0]) * stretch[axis]);
        // One scale fits every turn, so the picture does not pulse as it goes round.
        let across = libm::hypot(wide, deep) * if depth.is_chart { 1.2 } else { 0.9 };
        Projection {
            middle: ranges.map(|[low, high]| (low + high) / 2.0),
            stretch,
            rows: [
                [cos_turn, -sin_turn, 0.0],
                [away[0] * sin_tilt, away[1] * sin_tilt, cos_tilt],
                [away[0] * cos_tilt, away[1] * cos_tilt, -sin_tilt],
            ],
            centre: self.area.centre(),
            scale: (self.area.width() / across).min(self.area.height() / (across * sin_tilt + tall * cos_tilt)),
        }
    }

    /// The three far walls of a chart's box, with each axis named along an outer edge.
    fn draw_box(&self, pen: &mut dyn Pen, depth: &Depth, projection: &Projection) {
        let ranges = self.ranges(depth);
        let axes = [&self.plot.axes[0], &self.plot.axes[1], &depth.axis];
        let corner = |ends: [usize; 3]| projection.pixel([0, 1, 2].map(|axis| ranges[axis][ends[axis]]));
        let far = projection.rows[2].map(|away| usize::from(away > 0.0));
        for axis in 0..3 {
            let wall = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]
                .map(|[a, b]| corner([0, 1, 2].map(|other| [far[axis], a, b][(other + 3 - axis) % 3])));
            pen.fill(&wall, faint(self.theme.ink, [0.02, 0.035, 0.05][axis]));
            pen.stroke(&wall, self.theme.grey(0.2).into(), 1.0);
        }
        for (axis, own) in axes.into_iter().enumerate() {
            let edge = |end: usize| match axis {
                0 => [end, 1 - far[1], 0],
                1 => [1 - far[0], end, 0],
                _ => [far[0], 1 - far[1], end],
            };
            let [low, high] = [0, 1].map(|end| corner(edge(end)));
            let mut write = |text: &str, share: f64, out: f64| {
                pen.text(text, between(projection.centre, between(low, high, share), out), self.small(Align::Centre));
            };
            write(&own.label, 0.5, 1.27);
            ticks(own, 4.0).iter().for_each(|(value, label)| write(label, own.share(*value), 1.1));
        }
    }

    fn draw_faces(&self, pen: &mut dyn Pen, projection: &Projection) {
        let mut faces = Vec::new();
        let mut distances = Vec::new();
        for shapes in all_shapes(self.plot).filter(|shapes| shapes.form == Form::Region && shapes.opacity == 1.0) {
            for face in pieces(self.places(shapes), |place| place[0].is_nan()) {
                let turned: Vec<Place> = face.iter().map(|&place| projection.turned(place)).collect();
                // The turned axes are left-handed, which reverses the normal.
                let facing = normal(&turned).map(|entry| -entry);
                if facing[2] < 0.0 {
                    // The camera is always above, so nothing hides a roof, however far it reaches.
                    let is_roof = normal(face)[2] > 0.9999;
                    distances.push(if is_roof {
                        f64::MIN
                    } else {
                        turned.iter().map(|place| place[2]).sum::<f64>() / face.len() as f64
                    });
                    faces.push((shapes.tint, face, dot(&facing, &[-0.35, 0.72, -0.6])));
                }
            }
        }
        for (tint, face, light) in ranking(&distances).into_iter().rev().map(|index| faces[index]) {
            let colour = mix([0; 3], mix(self.theme.paper, self.theme.tint(tint), 0.46), 0.8 + 0.2 * light);
            let pixels: Vec<Point> = face.iter().chain(&face[..1]).map(|&place| projection.pixel(place)).collect();
            pen.fill(&pixels, colour.into());
            // Without its outline, a small face would leave seams; a large one's outline has bridges across its holes.
            if face.len() < 8 {
                pen.stroke(&pixels, colour.into(), 0.7);
            }
        }
    }

    pub(super) fn draw_space(&self, pen: &mut dyn Pen, depth: &Depth, camera: Camera) {
        let projection = self.space_projection(depth, camera);
        if depth.is_chart {
            self.draw_box(pen, depth, &projection);
        }
        self.draw_faces(pen, &projection);
        for shapes in all_shapes(self.plot).filter(|shapes| shapes.form != Form::Region || shapes.opacity < 1.0) {
            let pixels: Vec<Point> = self.places(shapes).iter().map(|&place| projection.pixel(place)).collect();
            self.draw_pixels(pen, shapes, &pixels, projection.scale);
        }
    }
}
