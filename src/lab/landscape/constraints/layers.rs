//! The constraints on a map: their boundaries, and the shading of what is infeasible.

use crate::landscape::field::Plane;
use crate::{Runner, Stage, Staged};
use serde::Serialize;
use std::sync::Arc;
use talweg_core::contour::rings;
use talweg_core::error::Result;
use talweg_core::optim::constrained::Constraints;
use talweg_core::report::{Arrays, Form, Layer, Point, Tint};

const SAMPLES: [usize; 2] = [165, 125];
/// The cells beyond each edge of the view. The rings close there, out of sight.
const MARGIN: f64 = 2.0;

type Rings = Vec<Vec<Point>>;

pub struct Boundaries {
    /// Around where each constraint's c is positive.
    lines: Vec<Rings>,
    is_equality: Vec<bool>,
    /// Around where any inequality fails.
    infeasible: Rings,
}

#[derive(Serialize)]
struct TraceBoundaries<'a> {
    constraints: &'a Arc<Constraints>,
    plane: Plane,
    view: [[f64; 2]; 2],
}

impl TraceBoundaries<'_> {
    fn position(&self, cell: Point) -> Point {
        [0, 1].map(|axis| {
            let [low, high] = self.view[axis];
            low + (high - low) * (cell[axis] - MARGIN) / (SAMPLES[axis] as f64 - 1.0 - 2.0 * MARGIN)
        })
    }

    fn rings(&self, values: &[f64]) -> Rings {
        let placed = |ring: Vec<Point>| ring.into_iter().map(|cell| self.position(cell)).collect();
        rings(values, SAMPLES, f64::MIN_POSITIVE).into_iter().map(placed).collect()
    }
}

impl Stage for TraceBoundaries<'_> {
    type Output = Boundaries;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Boundaries> {
        let set = self.constraints.set();
        let point =
            |cell: usize| self.plane.point(self.position([(cell % SAMPLES[0]) as f64, (cell / SAMPLES[0]) as f64]));
        let points = Vec::from_iter((0..SAMPLES[0] * SAMPLES[1]).map(point));
        let mut worst = vec![f64::MIN; points.len()];
        let mut lines = Vec::new();
        for index in 0..set.count() {
            runner.checkpoint().await?;
            // With many variables, most constraints are the same all over the plane.
            let first = set.value(index, &points[0]);
            let is_constant = points.iter().step_by(97).all(|point| set.value(index, point) == first);
            let values =
                Vec::from_iter(points.iter().map(|point| if is_constant { first } else { set.value(index, point) }));
            lines.push(if is_constant { vec![] } else { self.rings(&values) });
            if !set.is_equality(index) {
                worst.iter_mut().zip(values).for_each(|(worst, value)| *worst = value.max(*worst));
            }
        }
        let is_equality = (0..set.count()).map(|index| set.is_equality(index)).collect();
        Ok(Boundaries { lines, is_equality, infeasible: self.rings(&worst) })
    }
}

/// `view` has the ranges of the plot's axes.
pub async fn boundaries(
    runner: &Runner<'_>,
    constraints: &Arc<Constraints>,
    plane: &Plane,
    view: [[f64; 2]; 2],
) -> Result<Staged<Boundaries>> {
    runner.stage("boundaries", TraceBoundaries { constraints, plane: plane.canonical(), view }).await
}

impl Boundaries {
    pub fn shading(&self, arrays: &mut Arrays) -> Vec<Layer> {
        if self.infeasible.is_empty() {
            return vec![];
        }
        let veil = arrays.pieces(&self.infeasible, Form::Region, Tint::Paper);
        let shade = veil.again(Form::Region, Tint::Ink).faint(0.18);
        vec![veil.faint(0.6).into(), shade.into()]
    }

    /// Those that are `active` are heavy, and the others dashed.
    pub fn lines(&self, arrays: &mut Arrays, is_active: &[bool]) -> Vec<Layer> {
        let mut layers = Vec::new();
        for (heavy, form) in [(false, Form::Dashes(1.0)), (true, Form::Lines(2.0))] {
            let chosen = (0..self.lines.len())
                .filter(|&index| (self.is_equality[index] || is_active.get(index) == Some(&true)) == heavy);
            let rings = Vec::from_iter(chosen.flat_map(|index| &self.lines[index]));
            if !rings.is_empty() {
                layers.push(arrays.pieces(&rings, form, Tint::Ink).faint(0.7).into());
            }
        }
        layers
    }
}
