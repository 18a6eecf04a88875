//! The training loss on two planes through a run's last weights.

use super::grid::{Bounds, grid_points, with_aspect};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::report::Point;
use talweg_core::scalar::extent;
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{Examples, History, Plane, TrainingTask};

/// A landscape evaluates the network thousands of times, so it takes no more of the training rows than this.
const MAX_LANDSCAPE_ROWS: usize = 16_000;

/// The training rows of a landscape. A table is shuffled, so its first rows are a random sample.
pub(super) fn landscape_examples(train: &Examples) -> Examples {
    train.subset(&Vec::from_iter(0..train.count.min(MAX_LANDSCAPE_ROWS)))
}

/// The training loss on a grid, row by row.
pub(super) struct LossSurface {
    /// How many training rows the loss is taken on, if not on all.
    pub sampled_rows: Option<usize>,
    pub bounds: Bounds,
    pub columns: usize,
    pub losses: Vec<f64>,
}

impl LossSurface {
    pub fn new(train: &Examples, bounds: Bounds, columns: usize, losses: Vec<f64>) -> Self {
        let sampled_rows = (train.count > MAX_LANDSCAPE_ROWS).then_some(MAX_LANDSCAPE_ROWS);
        Self { sampled_rows, bounds, columns, losses }
    }

    /// Odd counts put a sample on the centre.
    pub fn centred_size(resolution: usize) -> [usize; 2] {
        [resolution | 1, (2 * resolution / 3).max(2) | 1]
    }

    /// As far as `reach` along the plane's second direction, and half as far again along its first.
    pub async fn around_centre(
        runner: &Runner<'_>,
        task: &TrainingTask,
        plane: &Plane,
        reach: f64,
        resolution: usize,
    ) -> Result<Self> {
        let bounds = [[-1.5 * reach, 1.5 * reach], [-reach, reach]];
        let size = Self::centred_size(resolution);
        let losses =
            plane.losses(runner, &task.network, &landscape_examples(&task.train), &grid_points(bounds, size)).await?;
        Ok(Self::new(&task.train, bounds, size[0], losses))
    }
}

/// The plane of a path's first two principal components.
pub(super) struct PathPlane {
    pub surface: LossSurface,
    /// The path, projected onto the plane, and the plane's own loss along it.
    pub path: Vec<Point>,
    pub path_losses: Vec<f64>,
    pub explained_variance: [f64; 2],
}

#[derive(Serialize)]
pub(super) struct PathPlaneStage<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub history: &'a Staged<History>,
    pub resolution: usize,
}

impl PathPlaneStage<'_> {
    fn grid_size(&self) -> [usize; 2] {
        [self.resolution, (3 * self.resolution).div_ceil(4)]
    }
}

impl Stage for PathPlaneStage<'_> {
    type Output = Option<PathPlane>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Option<PathPlane>> {
        let Some((plane, explained_variance)) = Plane::principal(&self.history.weights) else { return Ok(None) };
        let path: Vec<Point> = self.history.weights.iter().map(|weights| plane.project(weights)).collect();

        let [left, right] = extent(path.iter().map(|point| point[0]));
        let [bottom, top] = extent(path.iter().map(|point| point[1]));
        let margin = 0.14 * (right - left).max(top - bottom);
        // There is more room beyond the end, to show whether the valley goes on.
        let bounds = with_aspect([[left - margin, right + 3.0 * margin], [bottom - margin, top + margin]], 4.0 / 3.0);

        let task = &self.loaded.task;
        let points = [path.clone(), grid_points(bounds, self.grid_size())].concat();
        let examples = landscape_examples(&task.train);
        let mut path_losses = plane.losses(runner, &task.network, &examples, &points).await?;
        let losses = path_losses.split_off(path.len());
        let surface = LossSurface::new(&task.train, bounds, self.resolution, losses);
        Ok(Some(PathPlane { surface, path, path_losses, explained_variance }))
    }

    fn checkpoints(&self) -> usize {
        self.grid_size().iter().product()
    }
}

/// A filter-normalised random plane.
#[derive(Serialize)]
pub(super) struct RandomSliceStage<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub history: &'a Staged<History>,
    pub resolution: usize,
    pub reach: f64,
    pub seed: u64,
}

impl Stage for RandomSliceStage<'_> {
    type Output = Option<LossSurface>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Option<LossSurface>> {
        let Some(last_weights) = self.history.weights.last() else { return Ok(None) };
        let task = &self.loaded.task;
        let plane = Plane::filter_normalised(&task.network, last_weights, self.seed);
        LossSurface::around_centre(runner, task, &plane, self.reach, self.resolution).await.map(Some)
    }

    fn checkpoints(&self) -> usize {
        LossSurface::centred_size(self.resolution).iter().product()
    }
}
