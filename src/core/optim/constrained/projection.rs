//! The sets that have a projection in closed form, which a kernel can hold.

use super::{Constraints, FeasibleSet};
use crate::formula::Formula;
use crate::random::{Distribution, draw};
use crate::scalar::{Scalar, dot, max_abs, norm, plus_scaled, zeros};

/// The points and constants at which a constraint's form is tested. They span six orders of magnitude.
const SAMPLES: u64 = 14;
/// Projection on a polygon costs the square of this.
const MAX_SIDES: usize = 16;

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// Each constraint bounds the coordinate at its place, but for at most one `cut`, which is any linear one.
    Box { axes: Vec<Option<usize>>, cut: Option<usize> },
    /// Linear constraints in the plane.
    Polygon,
    /// A ball, or with an equality a sphere.
    Ball,
}

/// A point, and the `constants` moved at random so that none is 0 by chance.
fn sample(number: u64, constants: &[f64], dimension: usize) -> (Vec<f64>, Vec<f64>) {
    let normal = |index: usize| draw(Distribution::Normal, 0, number, index as u64);
    let size = 10_f64.powi(number as i32 / 2 - 2);
    let moved = constants.iter().enumerate().map(|(index, constant)| constant + 0.01 * normal(dimension + index));
    ((0..dimension).map(|index| size * normal(index)).collect(), moved.collect())
}

/// The k of k|x|² + aᵀx + b, with a and b.
fn coefficients<S: Scalar>(c: &Formula, constants: &[S], dimension: usize) -> (S, Vec<S>, S) {
    let at_origin = c.slope(&zeros(dimension), constants);
    let [ahead, behind] = [1.0, -1.0].map(|side| c.value(&vec![S::of(side); dimension], constants).0);
    ((ahead + behind - at_origin.value.times(2.0)).times(0.5 / dimension as f64), at_origin.gradient, at_origin.value)
}

/// Whether c is k|x|² + aᵀx + b, with k = 0 unless it `curves`.
pub(super) fn has_form(c: &Formula, constants: &[f64], dimension: usize, curves: bool) -> bool {
    (0..SAMPLES).all(|number| {
        let (x, constants) = sample(number, constants, dimension);
        let (k, a, b) = coefficients(c, &constants, dimension);
        let k = if curves { k } else { 0.0 };
        let (value, undefined) = c.value(&x, &constants);
        let size = k.abs() * dot(&x, &x) + norm(&a) * norm(&x) + b.abs();
        undefined == 0.0 && (value - (k * dot(&x, &x) + dot(&a, &x) + b)).abs() <= 1e-9 * size && (k > 0.0) == curves
    })
}

/// The formula of a ball's one constraint.
fn ball_formula(constraints: &Constraints) -> &Formula {
    let relation = &constraints.relations[0];
    relation.squared.as_ref().unwrap_or(&relation.c)
}

impl Shape {
    pub fn of(constraints: &Constraints, dimension: usize) -> Option<Self> {
        let count = constraints.relations.len();
        if !(0..count).all(|index| constraints.is_linear(index, dimension)) {
            return (count == 1 && has_form(ball_formula(constraints), &constraints.constants[0], dimension, true))
                .then_some(Self::Ball);
        }

        let axis_of = |index: usize| {
            let (x, constants) = sample(0, &constraints.constants[index], dimension);
            let a = constraints.relations[index].c.slope(&x, &constants).gradient;
            let used = Vec::from_iter((0..dimension).filter(|&axis| a[axis] != 0.0));
            (used.len() == 1).then(|| used[0])
        };
        let axes = Vec::from_iter((0..count).map(axis_of));
        match Vec::from_iter((0..count).filter(|&index| axes[index].is_none()))[..] {
            [] => Some(Self::Box { axes, cut: None }),
            [cut] if dimension != 2 || count > MAX_SIDES => Some(Self::Box { axes, cut: Some(cut) }),
            _ => (dimension == 2 && count <= MAX_SIDES).then_some(Self::Polygon),
        }
    }
}

/// Stands for no bound. A kernel's tables hold no infinity.
const HUGE: f64 = 1e30;

fn clamp<S: Scalar>(value: S, [low, high]: [S; 2]) -> S {
    value.max(low).min(high)
}

/// Narrows an `interval` to the τ for which aτ + b ≤ 0, or = 0. With a = 0 it stays.
fn narrow<S: Scalar>(interval: &mut [S; 2], a: S, b: S, is_equality: bool) {
    let end = -b * a.recip_or_zero();
    let zero = S::of(0.0);
    let [bounds_below, bounds_above] = if is_equality { [a, a] } else { [a.less(zero), zero.less(a)] };
    interval[0] = bounds_below.select(interval[0].max(end), interval[0]);
    interval[1] = bounds_above.select(interval[1].min(end), interval[1]);
}

impl<S: Scalar> FeasibleSet<S> {
    /// The a and b of a linear constraint.
    fn linear(&self, index: usize, dimension: usize) -> (Vec<S>, S) {
        let at_origin = self.formula(index).slope(&zeros(dimension), &self.constants[index]);
        (at_origin.gradient, at_origin.value)
    }

    /// The centre and the radius, which is negative if the ball is empty.
    fn sphere(&self, dimension: usize) -> (Vec<S>, S) {
        let (k, a, b) = coefficients(ball_formula(&self.constraints), &self.constants[0], dimension);
        let centre = Vec::from_iter(a.iter().map(|&a| -a / k.times(2.0)));
        let squared = dot(&centre, &centre) - b / k;
        (centre, squared.sign() * squared.abs().sqrt())
    }

    pub(super) fn ball(&self, dimension: usize) -> Option<(Vec<S>, S)> {
        (matches!(self.constraints.shape, Some(Shape::Ball)) && !self.is_equality(0)).then(|| self.sphere(dimension))
    }

    fn onto_ball(&self, x: &[S]) -> Vec<S> {
        let (centre, radius) = self.sphere(x.len());
        let mut offset = plus_scaled(x, S::of(-1.0), &centre);
        if self.is_equality(0) {
            // From the centre, every direction is as near.
            offset[0] = norm(&offset).select(offset[0], S::of(1.0));
        }
        let share = radius.max(S::of(0.0)) * norm(&offset).recip_or_zero();
        let is_inside = if self.is_equality(0) { S::of(0.0) } else { norm(&offset).at_most(radius) };
        x.iter().zip(plus_scaled(&centre, share, &offset)).map(|(&x, moved)| is_inside.select(x, moved)).collect()
    }

    /// The projection is clip(x − μa) for the μ at which the cut holds. Newton's method on that piecewise linear function
    /// can cycle, so this interpolates between the two nearest of its kinks.
    fn onto_box(&self, x: &[S], axes: &[Option<usize>], cut: Option<usize>) -> Vec<S> {
        let mut bounds = vec![[S::of(-HUGE), S::of(HUGE)]; x.len()];
        for (index, axis) in axes.iter().enumerate().filter_map(|(index, axis)| Some((index, (*axis)?))) {
            let (a, b) = self.linear(index, x.len());
            narrow(&mut bounds[axis], a[axis], b, self.is_equality(index));
        }
        let clipped = |x: &[S]| Vec::from_iter(x.iter().zip(&bounds).map(|(&x, &bounds)| clamp(x, bounds)));
        let Some(cut) = cut else { return clipped(x) };

        let (a, b) = self.linear(cut, x.len());
        let excess = |mu: S| dot(&a, &clipped(&plus_scaled(x, -mu, &a))) + b;
        let is_bounded = |axis: usize| axes.contains(&Some(axis));
        let kinks = (0..x.len()).filter(|&axis| is_bounded(axis)).flat_map(|axis| {
            bounds[axis].map(|bound| {
                bound.abs().less(S::of(HUGE)).select((x[axis] - bound) * a[axis].recip_or_zero(), S::of(0.0))
            })
        });
        // The excess falls as μ rises. `below` is the last kink at which it is positive, and `above` the first other.
        let [mut below, mut above] = [S::of(-HUGE), S::of(HUGE)];
        for mu in kinks.chain([S::of(0.0)]) {
            let is_positive = S::of(0.0).less(excess(mu));
            below = is_positive.select(below.max(mu), below);
            above = is_positive.select(above, above.min(mu));
        }
        // Beyond the last kink the function is linear, so any second point there gives its slope.
        let stride = (max_abs(x) + excess(S::of(0.0)).abs() / norm(&a)).plus(1.0) / norm(&a);
        below = below.equals(S::of(-HUGE)).select(above - stride, below);
        above = above.equals(S::of(HUGE)).select(below + stride, above);
        let mu = below + (above - below) * excess(below) * (excess(below) - excess(above)).recip_or_zero();
        clipped(&plus_scaled(x, -if self.is_equality(cut) { mu } else { mu.max(S::of(0.0)) }, &a))
    }

    /// The nearest of the points that each side has, unless `x` is inside.
    fn onto_polygon(&self, x: &[S]) -> Vec<S> {
        let sides = Vec::from_iter((0..self.count()).map(|index| self.linear(index, 2)));
        let violation = |point: &[S]| {
            let of_side = |(index, (a, b)): (usize, &(Vec<S>, S))| {
                let distance = (dot(a, point) + *b) * norm(a).recip_or_zero();
                if self.is_equality(index) { distance.abs() } else { distance }
            };
            sides.iter().enumerate().map(of_side).fold(S::of(0.0), S::max)
        };

        let mut nearest = x.to_vec();
        let mut least = violation(x).select(S::of(HUGE), S::of(0.0));
        for (index, (a, b)) in sides.iter().enumerate() {
            let foot = plus_scaled(x, -(dot(a, x) + *b) * dot(a, a).recip_or_zero(), a);
            let along = [-a[1], a[0]];
            let mut interval = [S::of(-HUGE), S::of(HUGE)];
            for (other, (a, b)) in sides.iter().enumerate().filter(|&(other, _)| other != index) {
                narrow(&mut interval, dot(a, &along), dot(a, &foot) + *b, self.is_equality(other));
            }
            let candidate = plus_scaled(&foot, clamp(S::of(0.0), interval), &along);
            // A line that misses the polygon has a candidate outside it, which this rules out.
            let is_outside = norm(&candidate).plus(1.0).times(1e-5).less(violation(&candidate));
            let distance = norm(&plus_scaled(&candidate, S::of(-1.0), x)) + violation(&candidate).times(2.0);
            let is_nearer = is_outside.complement() * distance.less(least);
            least = is_nearer.select(distance, least);
            nearest = nearest.iter().zip(candidate).map(|(&old, new)| is_nearer.select(new, old)).collect();
        }
        nearest
    }

    /// `x` itself if the set has no projection.
    pub fn project(&self, x: &[S]) -> Vec<S> {
        match &self.constraints.shape {
            Some(Shape::Box { axes, cut }) => self.onto_box(x, axes, *cut),
            Some(Shape::Polygon) => self.onto_polygon(x),
            Some(Shape::Ball) => self.onto_ball(x),
            None => x.to_vec(),
        }
    }
}
