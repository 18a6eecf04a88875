//! The loss over a plane, sampled by a kernel.

use crate::Runner;
use crate::backend::GridKernel;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::graph::Traced;
use talweg_core::kernel::{Grid, Input, Tracer};
use talweg_core::optim::Problem;
use talweg_core::report::{Arrays, Axis, Field, Tone, Usage};
use talweg_core::scalar::Scalar;

/// A contour is then straight for about three pixels of a large map.
const SAMPLES: [usize; 2] = [241, 181];
const CURVE_SAMPLES: usize = 801;

/// Two coordinates that vary, and the point that fixes the others.
#[derive(Clone, Debug)]
pub struct Plane {
    /// With one variable, the second is 1 and names nothing.
    pub coordinates: [usize; 2],
    pub through: Vec<f64>,
}

impl Plane {
    pub fn point(&self, at: [f64; 2]) -> Vec<f64> {
        let varied = |index| self.coordinates.iter().position(|&coordinate| coordinate == index);
        self.through.iter().enumerate().map(|(index, &fixed)| varied(index).map_or(fixed, |axis| at[axis])).collect()
    }

    pub fn project(&self, x: &[f64]) -> [f64; 2] {
        self.coordinates.map(|index| x.get(index).copied().unwrap_or(0.0))
    }

    pub fn distance(&self, x: &[f64]) -> f64 {
        talweg_core::scalar::distance(x, &self.point(self.project(x)))
    }
}

pub struct Samples {
    pub grid: Grid,
    /// Row by row; NaN where the formula is undefined.
    pub values: Vec<f64>,
    pub tone: Tone,
    pub usage: Usage,
}

impl Samples {
    pub fn layer(&self, arrays: &mut Arrays) -> Field {
        let ends = |axis: &[f64]| [axis[0], axis[axis.len() - 1]];
        let values = arrays.add("field", &[self.grid.columns.len()], self.values.clone());
        Field::new(values, [ends(&self.grid.columns), ends(&self.grid.rows)], self.tone)
    }
}

/// Samples the plane within `bounds`, which has an interval for every coordinate.
pub async fn sample(
    runner: &Runner<'_>,
    stage: &str,
    problem: &Problem,
    plane: &Plane,
    bounds: &[[f64; 2]],
) -> Result<Arc<Samples>> {
    let along = |axis: usize, count| Axis::new("", bounds[plane.coordinates[axis]], false).samples(count);
    let (columns, rows) = match bounds.len() {
        1 => (along(0, CURVE_SAMPLES), vec![0.0]),
        _ => (along(0, SAMPLES[0]), along(1, SAMPLES[1])),
    };
    let key = format!(
        "{}{:?}{bounds:?}{:?}",
        runner.key(&["formula", "goal", "constants", "backend"]),
        plane.coordinates,
        plane.point([0.0; 2])
    );
    runner.stage_by_key(stage, key, evaluate(runner, problem, plane, Grid { columns, rows, steps: 0, seed: 0 })).await
}

async fn evaluate(runner: &Runner<'_>, problem: &Problem, plane: &Plane, grid: Grid) -> Result<Samples> {
    let tracer = Tracer::default();
    let mut x: Vec<Traced> = plane.through.iter().map(|&value| tracer.fixed(value)).collect();
    for (coordinate, input) in plane.coordinates.into_iter().zip([Input::Column, Input::Row]).take(x.len()) {
        x[coordinate] = tracer.input(input);
    }
    let constants: Vec<Traced> = problem.constants.iter().map(|&value| tracer.fixed(value)).collect();
    let (value, undefined) = problem.formula.value(&x, &constants);
    let program = tracer.finish(&[], Traced::of(0.0), &[value, undefined]);

    let mut kernel = GridKernel::new(runner, "field", program, &grid).await?;
    // Single precision overflows and underflows early.
    kernel.doubt = Some(|cell| cell[1] != 0.0 || !(1e-30..1e30).contains(&cell[0].abs()));
    let values: Vec<f64> =
        kernel.run_all().await?.chunks_exact(2).map(|cell| cell[1].select(f64::NAN, cell[0])).collect();
    let usage = kernel.usage.clone();
    drop(kernel);
    Ok(Samples { tone: Tone::fit(&values, 0.6), grid, values, usage })
}
