//! The loss on grids: the equivariant plane, its basins, and the slice in which the trap is a saddle.

use super::problem::Problem;
use super::relaxation::{Jitter, RelaxationRuns};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::report::{Axis, Point};
use talweg_core::scalar::{dot, norm, plus_scaled};
use talweg_lab::{Runner, Stage, Staged};

pub const PLANE_BOUNDS: [[f64; 2]; 2] = [[-1.5, 1.5], [-1.0, 1.25]];
pub const PLANE_COLUMNS: usize = 161;
const PLANE_ROWS: usize = 121;
pub const BASIN_STEPS: usize = 250;
/// The pairs of rows in a step of the default network, for which the resolution is meant.
const DEFAULT_PAIRS: f64 = 6.0;

pub fn plane_axes() -> [Axis; 2] {
    [Axis::new("a", PLANE_BOUNDS[0], false), Axis::new("b", PLANE_BOUNDS[1], false)]
}

/// Row by row.
fn grid(columns: &[f64], rows: &[f64]) -> Vec<Point> {
    rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y])).collect()
}

/// The loss on the equivariant plane.
#[derive(Serialize)]
pub struct PlaneStage<'a> {
    pub problem: &'a Problem,
}

impl Stage for PlaneStage<'_> {
    type Output = Vec<f64>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<f64>> {
        let problem = self.problem;
        let [a_axis, b_axis] = plane_axes();
        let points = grid(&a_axis.samples(PLANE_COLUMNS), &b_axis.samples(PLANE_ROWS));
        let starts: Vec<Vec<f64>> = points.into_iter().map(|point| problem.parameters_at(point)).collect();
        let losses = problem.subspace.final_losses(runner, "loss map", &problem.teacher, &starts, 0.0, 0).await?;
        Ok(losses.into_iter().map(|loss| loss.max(0.0)).collect())
    }
}

/// A descent from each cell of a grid on the equivariant plane.
pub struct Basins {
    /// The centres of the columns and of the rows.
    pub centres: [Vec<f64>; 2],
    pub initial_losses: Vec<f64>,
    pub final_losses: Vec<f64>,
}

#[derive(Serialize)]
pub struct BasinsStage<'a> {
    pub problem: &'a Problem,
    pub jitter: Jitter,
    pub rate: f64,
    pub resolution: usize,
}

fn cell_centres(axis: &Axis, cells: f64) -> Vec<f64> {
    let cells = cells.round().max(2.0);
    (0..cells as usize).map(|index| axis.value((index as f64 + 0.5) / cells)).collect()
}

impl Stage for BasinsStage<'_> {
    type Output = Basins;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Basins> {
        let Problem { subspace, teacher, .. } = self.problem;
        let reduction = (2.0 * DEFAULT_PAIRS / subspace.pairs(teacher) as f64).sqrt().min(1.0);
        let column_count = self.resolution as f64 * reduction;
        let [a_axis, b_axis] = plane_axes();
        let columns = cell_centres(&a_axis, column_count);
        let rows = cell_centres(&b_axis, 0.75 * column_count);

        let points = grid(&columns, &rows);
        let starts: Vec<Vec<f64>> = points.into_iter().map(|point| self.jitter.start(self.problem, point)).collect();
        let initial_losses = subspace.final_losses(runner, "loss map", teacher, &starts, 0.0, 0).await?;
        let final_losses = subspace.final_losses(runner, "basins", teacher, &starts, self.rate, BASIN_STEPS).await?;
        Ok(Basins { centres: [columns, rows], initial_losses, final_losses })
    }
}

/// The loss on a plane through the end of the constrained run.
pub struct Slice {
    /// One that is orthogonal to the equivariant subspace, and one within it.
    pub directions: [Vec<f64>; 2],
    pub bounds: [[f64; 2]; 2],
    /// The samples along each direction.
    pub size: usize,
    pub losses: Vec<f64>,
}

#[derive(Serialize)]
pub struct SliceStage<'a> {
    pub problem: &'a Problem,
    pub runs: &'a Staged<RelaxationRuns>,
}

fn normalized(vector: &[f64]) -> Vec<f64> {
    let length = norm(vector);
    vector.iter().map(|entry| entry / length).collect()
}

impl SliceStage<'_> {
    /// The relaxed run's own direction comes first, because many directions can share the least curvature.
    fn outward_direction(&self, displacement: &[f64]) -> Vec<f64> {
        let candidates =
            [(displacement, 0.1), (&self.runs.full_curvature.direction, 0.1), (&self.runs.relaxed.path[0], 0.0)];
        for (vector, min_length) in candidates {
            let orthogonal = plus_scaled(vector, -1.0, &self.problem.subspace.project(vector));
            if norm(&orthogonal) > min_length {
                return normalized(&orthogonal);
            }
        }
        // Without a nudge, nothing may have left the subspace.
        vec![0.0; displacement.len()]
    }

    /// The direction in which the relaxed run moved, or else that of the least curvature.
    fn equivariant_direction(&self, displacement: &[f64]) -> Vec<f64> {
        let projected = self.problem.subspace.project(displacement);
        if norm(&projected) > 0.1 { normalized(&projected) } else { self.runs.equivariant_curvature.direction.clone() }
    }
}

impl Stage for SliceStage<'_> {
    type Output = Slice;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Slice> {
        let trap = self.runs.constrained.end();
        let displacement = plus_scaled(self.runs.relaxed.end(), -1.0, trap);
        let outward = self.outward_direction(&displacement);
        let equivariant = self.equivariant_direction(&displacement);

        let half_width = 1.3 * dot(&displacement, &outward).abs().max(0.6);
        let height = dot(&displacement, &equivariant).max(0.3);
        let bounds = [[-half_width, half_width], [-0.75 * height, 1.6 * height]];
        // An odd size puts a column on the equivariant subspace.
        let size = (900 / (self.problem.hidden.points() + 6)).min(81) | 1;
        let [columns, rows] = bounds.map(|range| Axis::new("", range, false).samples(size));

        let mut losses = Vec::new();
        for [x, y] in grid(&columns, &rows) {
            runner.checkpoint().await?;
            let weights = plus_scaled(&plus_scaled(trap, x, &outward), y, &equivariant);
            let (loss, _) = self.problem.teacher.loss_and_gradient(&weights);
            losses.push(loss.max(0.0));
        }
        Ok(Slice { directions: [outward, equivariant], bounds, size, losses })
    }
}
