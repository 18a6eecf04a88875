//! The loss over a plane, sampled by a kernel.

use crate::backend::{GridKernel, TOO_SMALL, interpret_grid, on_cpu};
use crate::{Runner, Stage, Staged};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::formula::Formula;
use talweg_core::graph::Traced;
use talweg_core::kernel::{Grid, Input, Program, Tracer};
use talweg_core::optim::Problem;
use talweg_core::report::{Arrays, Axis, Field, Tone, Usage};
use talweg_core::scalar::Scalar;

const TASK: &str = "field";
/// A contour is then straight for about three pixels of a large map.
const SAMPLES: [usize; 2] = [241, 181];
const CURVE_SAMPLES: usize = 801;

/// Two coordinates that vary, and the point that fixes the others.
#[derive(Clone, Debug, Serialize)]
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

    /// The same plane, given by a point that does not change when the start is dragged within it.
    pub fn canonical(&self) -> Self {
        Self { coordinates: self.coordinates, through: self.point([0.0; 2]) }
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

/// Runs the field's kernel, whose outputs for each cell are the value and whether it is undefined.
pub type FieldBackend = for<'a> fn(&'a Runner<'a>, Program, &'a Grid) -> Task<'a, Result<(Vec<f64>, Usage)>>;

/// The backend that the spec prefers.
pub const PREFERRED_BACKEND: FieldBackend = |runner, program, grid| {
    Box::pin(async move {
        let mut kernel = GridKernel::new(runner, TASK, program, grid).await?;
        // Single precision overflows and underflows early.
        kernel.needs_double_precision = |cell| cell[1] != 0.0 || !(1e-30..1e30).contains(&cell[0].abs());
        Ok((kernel.run_all().await?, kernel.usage))
    })
};

/// What [`PREFERRED_BACKEND`] does unless the spec insists on the GPU. It links no code for one.
pub const CPU_BACKEND: FieldBackend = |runner, program, grid| {
    Box::pin(async move { Ok((interpret_grid(runner, program, grid).await?, on_cpu(runner, TASK, TOO_SMALL))) })
};

#[derive(Serialize)]
struct SampleField<'a> {
    formula: &'a Formula,
    constants: &'a [f64],
    plane: Plane,
    across: [f64; 2],
    /// `None` for the curve of a single variable.
    up: Option<[f64; 2]>,
    /// The backends agree wherever both apply.
    #[serde(skip)]
    backend: FieldBackend,
}

impl SampleField<'_> {
    fn grid(&self) -> Grid {
        let samples = |interval, count| Axis::new("", interval, false).samples(count);
        let (columns, rows) = match self.up {
            Some(up) => (samples(self.across, SAMPLES[0]), samples(up, SAMPLES[1])),
            None => (samples(self.across, CURVE_SAMPLES), vec![0.0]),
        };
        Grid { columns, rows, steps: 0, seed: 0 }
    }

    fn program(&self) -> Program {
        let tracer = Tracer::default();
        let mut x: Vec<Traced> = self.plane.through.iter().map(|&value| tracer.fixed(value)).collect();
        for (coordinate, input) in self.plane.coordinates.into_iter().zip([Input::Column, Input::Row]).take(x.len()) {
            x[coordinate] = tracer.input(input);
        }
        let constants: Vec<Traced> = self.constants.iter().map(|&value| tracer.fixed(value)).collect();
        let (value, undefined) = self.formula.value(&x, &constants);
        tracer.finish(&[], Traced::of(0.0), &[value, undefined])
    }
}

impl Stage for SampleField<'_> {
    type Output = Samples;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Samples> {
        let grid = self.grid();
        let (outputs, usage) = (self.backend)(runner, self.program(), &grid).await?;
        let values: Vec<f64> = outputs.chunks_exact(2).map(|cell| cell[1].select(f64::NAN, cell[0])).collect();
        Ok(Samples { tone: Tone::fit(&values, 0.6), grid, values, usage })
    }
}

/// Samples the plane within `bounds`, which has an interval for every coordinate.
///
/// The caller notes the samples' `usage`, and so decides where the report lists it.
pub async fn sample(
    runner: &Runner<'_>,
    stage: &str,
    problem: &Problem,
    plane: &Plane,
    bounds: &[[f64; 2]],
    backend: FieldBackend,
) -> Result<Staged<Samples>> {
    let [across, up] = plane.coordinates;
    let input = SampleField {
        formula: &problem.formula,
        constants: &problem.constants,
        plane: plane.canonical(),
        across: bounds[across],
        up: bounds.get(up).copied(),
        backend,
    };
    runner.stage(stage, input).await
}
