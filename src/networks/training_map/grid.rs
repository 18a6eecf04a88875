//! The distinct runs of a map, and the stage that makes some of them.

use super::TrainingMap;
use super::axes::Setting;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::kernel::Grid;
use talweg_core::optim::Optimizer;
use talweg_core::report::Usage;
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::gpu::SweepKernel;
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::sweep::{Cell, Outcome, Sweep, TASK};
use talweg_perceptron::{Architecture, Parametrization, Plan, TrainingTask};

/// As a stage it gives itself, so that each tile's key can name it by one number.
#[derive(Clone, Serialize)]
pub(super) struct MapGrid {
    architecture: Architecture,
    plan: Plan,
    pub optimizer: Optimizer,
    paths: [String; 2],
    /// An axis of whole numbers may repeat a value, whose runs are made once.
    pub distinct: Grid,
    /// For each column and each row of the picture, its place among the distinct ones.
    pub places: [Vec<usize>; 2],
    target: f64,
}

impl Stage for MapGrid {
    type Output = Self;

    async fn compute(&self, _: &Runner<'_>) -> Result<Self> {
        Ok(self.clone())
    }
}

impl MapGrid {
    /// `values` are those of the picture's columns and rows.
    pub fn new(map: &TrainingMap, values: &[Vec<f64>; 2]) -> Self {
        let stretches = |axis: usize| values[axis].chunk_by(|value, next| value == next);
        let [columns, rows] = [0, 1].map(|axis| stretches(axis).map(|stretch| stretch[0]).collect());
        let places =
            [0, 1].map(|axis| stretches(axis).enumerate().flat_map(|(place, same)| vec![place; same.len()]).collect());
        Self {
            architecture: map.setup.architecture.clone(),
            plan: map.setup.plan,
            optimizer: map.optimizer.clone(),
            paths: map.axes.each_ref().map(|axis| axis.number.path.clone()),
            distinct: Grid { columns, rows, steps: map.setup.plan.steps, seed: map.seed },
            places,
            target: map.target,
        }
    }

    pub fn with_parametrization(&self, parametrization: Parametrization) -> Self {
        Self { architecture: Architecture { parametrization, ..self.architecture.clone() }, ..self.clone() }
    }

    pub fn cell(&self, task: &TrainingTask, index: usize) -> Cell {
        let mut architecture = self.architecture.clone();
        let mut plan = self.plan;
        let mut seed = self.distinct.seed;
        for (path, value) in self.paths.iter().zip(self.distinct.values_at(index)) {
            match Setting::of(path) {
                Setting::Batch => plan.batch = value as usize,
                Setting::Seed => seed = value as u64,
                setting => setting.apply_to_network(value, &mut architecture),
            }
        }
        let classes = if task.network.classifies { task.network.outputs() } else { 0 };
        Cell { index, network: architecture.network(task.network.inputs(), classes), plan, seed }
    }

    pub fn sweep<'a>(&'a self, task: &'a TrainingTask) -> Sweep<'a> {
        let swept = self.paths.each_ref().map(String::as_str);
        Sweep { task, optimizer: &self.optimizer, swept, grid: &self.distinct, target: self.target }
    }
}

/// Where a tile is to run.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Cpu(&'a Usage),
    /// With the multiplications of the whole map.
    Gpu(&'a SweepKernel<'a>, f64),
}

/// Some cells of the grid.
#[derive(Serialize)]
pub(super) struct Tile<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub grid: &'a Staged<MapGrid>,
    /// Its level's stride, whether that is the first, and the part of the level that it is. They determine `cells`.
    pub key: (usize, bool, [usize; 2]),
    #[serde(skip)]
    pub cells: &'a [u32],
    #[serde(skip)]
    pub place: Place<'a>,
}

impl Stage for Tile<'_> {
    type Output = Vec<Outcome>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Outcome>> {
        let task = &self.loaded.task;
        let cells = self.cells.iter().map(|&index| self.grid.cell(task, index as usize));
        match self.place {
            Place::Cpu(usage) => runner.note(usage.clone()),
            Place::Gpu(kernel, work) => {
                if let Some(outcomes) = kernel.run(runner, TASK, work, &Vec::from_iter(cells.clone())).await? {
                    return Ok(outcomes);
                }
            }
        }

        let sweep = self.grid.sweep(task);
        let mut outcomes = Vec::with_capacity(self.cells.len());
        for cell in cells {
            outcomes.push(sweep.on_cpu(runner, &cell).await?);
        }
        Ok(outcomes)
    }

    fn checkpoints(&self) -> usize {
        if matches!(self.place, Place::Gpu(..)) { self.cells.len() } else { 1 }
    }
}
