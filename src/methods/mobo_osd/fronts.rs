//! Pictures of points in objective space, for two to six objectives.

use super::method::front_of;
use talweg_core::report::{Arrays, Axis, Body, Depth, Figure, Form, Layer, Plot, Point, Shapes, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::text::format_within;
use talweg_lab::charts::{axis_around, plot};

const FRONT: Tint = Tint::Colour(0);

/// The axes of all objectives, and those shown: two, or three in space.
pub struct Fronts {
    pub axes: Vec<Axis>,
    pub shown: Vec<usize>,
    /// For each objective, 1 if lower is better and −1 otherwise.
    pub signs: Vec<f64>,
}

impl Fronts {
    /// Axes that hold `points`.
    pub fn around(names: &[String], signs: &[f64], points: &[Vec<f64>], shown: Vec<usize>) -> Self {
        let axis = |(m, name): (usize, &String)| axis_around(name, points.iter().map(|point| point[m]), 0.06);
        Self { axes: names.iter().enumerate().map(axis).collect(), shown, signs: signs.to_vec() }
    }

    fn is_in_view(&self, point: &[f64]) -> bool {
        self.shown.iter().all(|&m| (0.0..=1.0).contains(&self.axes[m].share(point[m])))
    }

    /// Lines or rings, or with one piece some dots.
    pub fn shapes(&self, arrays: &mut Arrays, pieces: &[Vec<Vec<f64>>], form: Form, tint: Tint) -> Shapes {
        fn project<const N: usize>(shown: &[usize], pieces: &[Vec<Vec<f64>>]) -> Vec<Vec<[f64; N]>> {
            pieces
                .iter()
                .map(|piece| piece.iter().map(|point| std::array::from_fn(|axis| point[shown[axis]])).collect())
                .collect()
        }
        match self.shown.len() {
            2 => arrays.pieces(&project::<2>(&self.shown, pieces), form, tint),
            _ => arrays.pieces(&project::<3>(&self.shown, pieces), form, tint),
        }
    }

    /// Those of `points` that are in view.
    pub fn dots(&self, arrays: &mut Arrays, points: &[Vec<f64>], form: Form, tint: Tint) -> Shapes {
        self.shapes(arrays, &[points.iter().filter(|point| self.is_in_view(point)).cloned().collect()], form, tint)
    }

    /// The part of the line from `from` through `to` that is in view.
    pub fn line(&self, from: &[f64], to: &[f64]) -> Vec<Vec<f64>> {
        let crossings =
            |&m: &usize| sorted_by(&self.axes[m].range.map(|end| (end - from[m]) / (to[m] - from[m])), |&t| t);
        let [enter, leave] = self
            .shown
            .iter()
            .map(crossings)
            .fold([f64::MIN, f64::MAX], |[enter, leave], ends| [enter.max(ends[0]), leave.min(ends[1])]);
        let at = |t: f64| from.iter().zip(to).map(|(from, to)| from + t * (to - from)).collect();
        if enter < leave { vec![at(enter), at(leave)] } else { vec![] }
    }

    /// Those that no other beats in every objective, and the rest.
    fn split(&self, points: &[Vec<f64>]) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
        let losses: Vec<Vec<f64>> =
            points.iter().map(|point| point.iter().zip(&self.signs).map(|(f, sign)| f * sign).collect()).collect();
        let mut on_front = front_of(&losses).into_iter();
        points.iter().cloned().partition(|_| on_front.next() == Some(true))
    }

    /// With two objectives, the region that the front dominates up to `reference`.
    pub fn dominated(&self, arrays: &mut Arrays, points: &[Vec<f64>], reference: &[f64]) -> Option<Layer> {
        let counts = |point: &Vec<f64>| (0..2).all(|m| self.signs[m] * (reference[m] - point[m]) > 0.0);
        let front: Vec<Vec<f64>> = self.split(points).0.into_iter().filter(counts).collect();
        let mut corners: Vec<Point> = vec![[reference[0], reference[1]]];
        for point in sorted_by(&front, |point| self.signs[0] * point[0]) {
            corners.extend([[point[0], corners[corners.len() - 1][1]], [point[0], point[1]]]);
        }
        corners.push([reference[0], corners[corners.len() - 1][1]]);
        (self.axes.len() == 2)
            .then(|| arrays.shapes(&corners, Form::Region, FRONT).faint(0.1).named("hypervolume").into())
    }

    /// The points, with the front in colour.
    pub fn points(&self, arrays: &mut Arrays, points: &[Vec<f64>]) -> [Layer; 2] {
        let (front, rest) = self.split(points);
        let rest = self.dots(arrays, &rest, Form::Dots(2.4), Tint::Ink).faint(0.4).named("dominated");
        [rest, self.dots(arrays, &front, Form::Dots(3.3), FRONT).named("front")].map(Layer::from)
    }

    pub fn body(&self, layers: Vec<Layer>) -> Body {
        let plot = plot([0, 1].map(|axis| self.axes[self.shown[axis]].clone()), 1.25, layers);
        match self.shown.get(2) {
            Some(&up) => {
                Body::Space(Plot { depth: Some(Depth { axis: self.axes[up].clone(), is_chart: true }), ..plot })
            }
            None => Body::Plot(plot),
        }
    }

    /// One line per point, across an upright axis for each objective on which better is lower.
    pub fn parallel(&self, arrays: &mut Arrays, points: &[Vec<f64>]) -> Figure {
        let (front, rest) = self.split(points);
        let count = self.axes.len();
        let whole = Self::around(&vec![String::new(); count], &self.signs, points, vec![]);
        let height = |m: usize, value: f64| 0.5 + self.signs[m] * (whole.axes[m].share(value) - 0.5);
        let lines = |points: &[Vec<f64>]| -> Vec<Vec<Point>> {
            points.iter().map(|point| (0..count).map(|m| [m as f64, height(m, point[m])]).collect()).collect()
        };
        let ends = (0..count)
            .flat_map(|m| talweg_core::scalar::extent(points.iter().map(|point| point[m])).map(|end| (m, end)));
        let (places, words): (Vec<Point>, Vec<String>) = ends
            .map(|(m, end)| {
                ([m as f64, 0.5 + 1.14 * (height(m, end) - 0.5)], format_within(end, whole.axes[m].range, 3))
            })
            .unzip();
        let uprights: Vec<[Point; 2]> = (0..count).map(|m| [[m as f64, 0.05], [m as f64, 0.95]]).collect();
        let layers = [
            arrays.pieces(&lines(&rest), Form::Lines(0.8), Tint::Ink).faint(0.16).named("dominated"),
            arrays.pieces(&lines(&front), Form::Lines(1.1), FRONT).faint(0.5).named("front"),
            arrays.pieces(&uprights, Form::Lines(1.0), Tint::Ink).faint(0.6),
            arrays.shapes(&places, Form::Words(words), Tint::Ink).faint(0.75),
        ];
        let ticks =
            self.axes.iter().enumerate().map(|(m, axis)| (m as f64, axis.label.chars().take(14).collect())).collect();
        let axes = [
            Axis { ticks: Some(ticks), ..Axis::new("", [-0.3, count as f64 - 0.7], false) },
            Axis { ticks: Some(vec![]), ..Axis::new("better ↔ worse", [-0.07, 1.07], false) },
        ];
        let caption = "Each line is one point. Lines that cross between two axes show a trade-off.";
        Figure::new(
            "parallel",
            "Parallel coordinates",
            caption,
            Body::Plot(plot(axes, 2.2, layers.map(Layer::from).to_vec())),
        )
    }
}
