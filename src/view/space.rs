//! Shapes in three dimensions, in parallel projection: the faces from back to front, and the rest over them.

use crate::Drawing;
use crate::axes::ticks;
use crate::geometry::lerp;
use crate::pen::{Align, Pen, translucent};
use crate::shapes::{all_shapes, pieces};
use crate::surface::Camera;
use crate::theme::mix;
use talweg_core::report::{Depth, Form, Point, Shapes};
use talweg_core::scalar::{dot, norm, ranking};

type Point3 = [f64; 3];

struct Projection {
    origin: Point3,
    /// What each axis's units are multiplied by.
    axis_scales: Point3,
    /// Right, up, and away from the viewer.
    rows: [Point3; 3],
    centre: Point,
    scale: f64,
}

impl Projection {
    fn to_view(&self, point: Point3) -> Point3 {
        let centred = [0, 1, 2].map(|axis| (point[axis] - self.origin[axis]) * self.axis_scales[axis]);
        self.rows.map(|row| dot(&row, &centred))
    }

    fn pixel(&self, point: Point3) -> Point {
        let [right, up, _] = self.to_view(point);
        [self.centre[0] + self.scale * right, self.centre[1] - self.scale * up]
    }
}

/// Newell's normal, which suits faces with holes too.
fn normal(face: &[Point3]) -> Point3 {
    let from_first = |index: usize| [0, 1, 2].map(|axis| face[index][axis] - face[0][axis]);

    let mut sum = [0.0; 3];
    for index in 2..face.len() {
        let a = from_first(index - 1);
        let b = from_first(index);
        sum[0] = sum[0] + a[1] * b[2] - a[2] * b[1];
        sum[1] = sum[1] + a[2] * b[0] - a[0] * b[2];
        sum[2] = sum[2] + a[0] * b[1] - a[1] * b[0];
    }
    sum.map(|entry| entry / norm(&sum))
}

impl Drawing<'_> {
    fn points_3d(&self, shapes: &Shapes) -> &[Point3] {
        self.arrays.get(&shapes.points).as_chunks().0
    }

    fn ranges(&self, depth: &Depth) -> [[f64; 2]; 3] {
        [self.plot.axes[0].range, self.plot.axes[1].range, depth.axis.range]
    }

    fn space_projection(&self, depth: &Depth, camera: Camera) -> Projection {
        // A chart is first seen from where all its axes are high, because a Pareto front faces that way.
        let turn = camera.turn - if depth.is_chart { 1.55 } else { 0.0 };
        let (sin_turn, cos_turn) = libm::sincos(turn);
        let (sin_tilt, cos_tilt) = libm::sincos(0.55 * camera.tilt);
        let ranges = self.ranges(depth);
        let away = [sin_turn, cos_turn];
        let axis_scales = ranges.map(|[low, high]| if depth.is_chart { 1.0 / (high - low) } else { 1.0 });
        let [width, length, height] = [0, 1, 2].map(|axis| (ranges[axis][1] - ranges[axis][0]) * axis_scales[axis]);
        // One scale fits every turn, so the picture does not pulse as it goes round.
        let diagonal = libm::hypot(width, length) * if depth.is_chart { 1.2 } else { 0.9 };
        Projection {
            origin: ranges.map(|[low, high]| (low + high) / 2.0),
            axis_scales,
            rows: [
                [cos_turn, -sin_turn, 0.0],
                [away[0] * sin_tilt, away[1] * sin_tilt, cos_tilt],
                [away[0] * cos_tilt, away[1] * cos_tilt, -sin_tilt],
            ],
            centre: self.area.centre(),
            scale: (self.area.width() / diagonal).min(self.area.height() / (diagonal * sin_tilt + height * cos_tilt)),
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
            pen.fill(&wall, translucent(self.theme.ink, [0.02, 0.035, 0.05][axis]));
            pen.stroke(&wall, self.theme.grey(0.2).into(), 1.0);
        }
        for (axis, chart_axis) in axes.into_iter().enumerate() {
            let edge = |end: usize| match axis {
                0 => [end, 1 - far[1], 0],
                1 => [1 - far[0], end, 0],
                _ => [far[0], 1 - far[1], end],
            };
            let [low, high] = [0, 1].map(|end| corner(edge(end)));
            let mut write = |text: &str, t: f64, outwards: f64| {
                let on_edge = lerp(low, high, t);
                pen.text(text, lerp(projection.centre, on_edge, outwards), self.tick_style(Align::Centre));
            };
            write(&chart_axis.label, 0.5, 1.27);
            for (value, label) in ticks(chart_axis, 4.0) {
                write(&label, chart_axis.share(value), 1.1);
            }
        }
    }

    fn draw_faces(&self, pen: &mut dyn Pen, projection: &Projection) {
        let mut faces = Vec::new();
        let mut distances = Vec::new();
        for shapes in all_shapes(self.plot).filter(|shapes| shapes.form == Form::Region && shapes.opacity == 1.0) {
            for face in pieces(self.points_3d(shapes), |point| point[0].is_nan()) {
                let in_view: Vec<Point3> = face.iter().map(|&point| projection.to_view(point)).collect();
                // The view's axes are left-handed, which reverses the normal.
                let facing = normal(&in_view).map(|entry| -entry);
                if facing[2] < 0.0 {
                    // The camera is always above, so nothing hides a roof, however far it reaches.
                    let is_roof = normal(face)[2] > 0.9999;
                    let mean_depth = in_view.iter().map(|point| point[2]).sum::<f64>() / face.len() as f64;
                    distances.push(if is_roof { f64::MIN } else { mean_depth });
                    faces.push((shapes.tint, face, dot(&facing, &[-0.35, 0.72, -0.6])));
                }
            }
        }

        // The painter's algorithm.
        for index in ranking(&distances).into_iter().rev() {
            let (tint, face, light) = faces[index];
            let unlit = mix(self.theme.paper, self.theme.tint(tint), 0.46);
            let colour = mix([0; 3], unlit, 0.8 + 0.2 * light);
            let pixels: Vec<Point> = face.iter().chain(&face[..1]).map(|&point| projection.pixel(point)).collect();
            pen.fill(&pixels, colour.into());
            // Without its outline, a small face would leave seams; a large one's outline has bridges diagonal its holes.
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
            let pixels: Vec<Point> = self.points_3d(shapes).iter().map(|&point| projection.pixel(point)).collect();
            self.draw_pixels(pen, shapes, &pixels, projection.scale);
        }
    }
}
