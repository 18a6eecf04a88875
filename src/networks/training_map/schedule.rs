//! Chooses between GPU and CPU, and takes a map from coarse to fine.

use super::cost::{Adapter, Work};
use super::grid::{MapGrid, Place, Tile};
use super::picture::{Outcomes, Picture};
use std::cell::RefCell;
use std::ops::Range;
use talweg_core::error::Result;
use talweg_core::report::{Backend, Report, Usage};
use talweg_core::scalar::sorted_by;
use talweg_lab::axes::lattice;
use talweg_lab::backend::{Preference, TOO_SMALL, on_cpu};
use talweg_lab::{Runner, Staged};
use talweg_perceptron::TrainingTask;
use talweg_perceptron::gpu::{LEAST_INVOCATIONS, SweepKernel};
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::sweep::{Cell, Outcome, Sweep, TASK};

/// The first picture has at least so many cells, unless the map has fewer.
const FIRST_CELLS_ON_CPU: usize = 48;
/// The invocations that keep an adapter busy.
const INVOCATIONS_ON_SOFTWARE: usize = 1 << 10;
const INVOCATIONS_ON_HARDWARE: usize = 1 << 14;
/// A level is cut into about so many tiles, each of a reckoned time within the bounds.
const TILES_OF_LEVEL: f64 = 24.0;
const TILE_SECONDS: [f64; 2] = [0.004, 0.06];
const MAX_TILES_OF_LEVEL: f64 = 1000.0;
/// The most cells along an axis whose work is counted, for a reckoning of all.
const SAMPLED_ACROSS: usize = 16;

/// The cells on multiples of `stride` that no coarser level has.
pub(super) struct Level {
    stride: usize,
    cells: Vec<u32>,
    pub tiles: Vec<Range<usize>>,
}

pub(super) struct Engine {
    adapter: Adapter,
    pub usage: Usage,
    /// Of the whole map.
    multiplications: f64,
}

/// The mean of `measure` over the grid's cells.
fn mean_over(task: &TrainingTask, grid: &MapGrid, measure: &dyn Fn(&Work) -> f64) -> f64 {
    let size = grid.distinct.size();
    let [columns, rows] = size.map(|count| {
        let sampled = count.min(SAMPLED_ACROSS);
        (0..sampled).map(move |part| (2 * part + 1) * count / (2 * sampled))
    });
    let cells = Vec::from_iter(rows.flat_map(|row| columns.clone().map(move |column| row * size[0] + column)));
    cells.iter().map(|&index| measure(&Work::of(task, &grid.cell(task, index)))).sum::<f64>() / cells.len() as f64
}

/// The cell with the widest network and the largest batch. Each axis rises, so that is the last.
fn largest(task: &TrainingTask, grid: &MapGrid) -> Cell {
    grid.cell(task, grid.distinct.cells() - 1)
}

/// The GPU's kind and name, or the reason for the CPU.
async fn choose_gpu(
    runner: &Runner<'_>,
    sweep: &Sweep<'_>,
    largest: &Cell,
    work: f64,
) -> Result<(Adapter, String), String> {
    let gpu = runner.gpu_for(work).await?;
    let team = SweepKernel::new(sweep, largest)?.team(largest);
    if runner.preference() == Preference::Auto && sweep.grid.cells() * team < LEAST_INVOCATIONS {
        return Err(TOO_SMALL.into());
    }
    Ok((if gpu.is_software() { Adapter::Software(team) } else { Adapter::Hardware(team) }, gpu.name()))
}

impl Engine {
    pub async fn choose(runner: &Runner<'_>, task: &TrainingTask, grid: &MapGrid, objection: Option<&str>) -> Self {
        let multiplications = grid.distinct.cells() as f64 * mean_over(task, grid, &|work| work.multiplications);
        let gpu = match objection {
            Some(reason) => Err(reason.into()),
            None => choose_gpu(runner, &grid.sweep(task), &largest(task, grid), multiplications).await,
        };
        let (adapter, usage) = match gpu {
            Ok((adapter, detail)) => (adapter, Usage { task: TASK, backend: Backend::Gpu, detail, surprising: false }),
            Err(reason) => (Adapter::Cpu, on_cpu(runner, TASK, &reason)),
        };
        Self { adapter, usage, multiplications }
    }

    /// The time that all of `grid` is reckoned to take.
    pub fn seconds(&self, task: &TrainingTask, grid: &MapGrid) -> f64 {
        grid.distinct.cells() as f64 * mean_over(task, grid, &|work| work.seconds(self.adapter, &grid.optimizer))
    }

    /// The fewest cells that are worth a tile.
    fn least_cells(&self) -> usize {
        match self.adapter {
            Adapter::Cpu => 1,
            Adapter::Software(team) => INVOCATIONS_ON_SOFTWARE / team,
            Adapter::Hardware(team) => INVOCATIONS_ON_HARDWARE / team,
        }
    }

    fn tiles(&self, cells: usize, seconds_of_cell: f64) -> Vec<Range<usize>> {
        let seconds = cells as f64 * seconds_of_cell;
        let [shortest, longest] = TILE_SECONDS;
        let count = match self.adapter {
            Adapter::Cpu => seconds / (seconds / TILES_OF_LEVEL).clamp(shortest, longest),
            // A tile's networks are all built before it runs.
            _ => seconds.max(cells as f64 / (4 * INVOCATIONS_ON_HARDWARE) as f64),
        };
        let count = (count.ceil().min(MAX_TILES_OF_LEVEL) as usize).min(cells / self.least_cells()).max(1);
        let size = cells.div_ceil(count).next_multiple_of(self.least_cells().min(64)).max(1);
        (0..cells).step_by(size).map(|first| first..cells.min(first + size)).collect()
    }

    /// From the coarsest. They do not depend on the host, so a page's workers all find the same.
    pub fn levels(&self, task: &TrainingTask, grid: &MapGrid) -> Vec<Level> {
        let size = grid.distinct.size();
        let first_cells = self.least_cells().max(FIRST_CELLS_ON_CPU);
        let is_enough = |stride: usize| size[0].div_ceil(stride) * size[1].div_ceil(stride) >= first_cells;
        let coarsest = (1..10).map(|power| 1 << power).take_while(|&stride| is_enough(stride)).last().unwrap_or(1);

        let seconds_of_cell = self.seconds(task, grid) / grid.distinct.cells() as f64;
        let level = |stride: usize| {
            let mut cells = lattice(size, stride, stride < coarsest);
            if stride == coarsest && self.adapter == Adapter::Cpu {
                // The quickest runs show first.
                cells = sorted_by(&cells, |&index| Work::of(task, &grid.cell(task, index as usize)).multiplications);
            }
            Level { stride, tiles: self.tiles(cells.len(), seconds_of_cell), cells }
        };
        (0..=coarsest.ilog2()).rev().map(|power| level(1 << power)).collect()
    }

    /// Makes every run, in stages whose names begin with `name`. `preview` makes a report of a picture so far.
    pub async fn run(
        &self,
        runner: &Runner<'_>,
        name: &str,
        loaded: &Staged<LoadedTask>,
        grid: &Staged<MapGrid>,
        levels: &[Level],
        preview: &dyn Fn(&Picture) -> Report,
    ) -> Result<Picture> {
        let sweep = grid.sweep(&loaded.task);
        let on_gpu = self.adapter != Adapter::Cpu;
        let kernel = on_gpu.then(|| SweepKernel::new(&sweep, &largest(&loaded.task, grid)).ok()).flatten();
        let place = kernel.as_ref().map_or(Place::Cpu(&self.usage), |kernel| Place::Gpu(kernel, self.multiplications));

        let outcomes = RefCell::new(Outcomes::new(grid));
        let named_tile = |index: usize, number: usize| {
            let level = &levels[index];
            let part = &level.tiles[number];
            let key = (level.stride, index == 0, [part.start, part.end]);
            (format!("{name} {index}.{number}"), Tile { loaded, grid, key, cells: &level.cells[part.clone()], place })
        };
        for (index, level) in levels.iter().enumerate() {
            let store = |tiles: &[Staged<Vec<Outcome>>]| {
                outcomes.borrow_mut().store(&level.cells, tiles.iter().flat_map(|tile| tile.iter().copied()));
            };
            let show = || preview(&outcomes.borrow().picture(grid, level.stride));
            // Later levels show only when they are whole, since a large picture takes long to make.
            let show_part = |tiles: &[Staged<Vec<Outcome>>]| {
                if index == 0 && !tiles.is_empty() {
                    store(tiles);
                    runner.preview(&show);
                }
            };

            let stages = (0..level.tiles.len()).map(|number| named_tile(index, number));
            let mut tiles = Vec::new();
            if on_gpu {
                for (name, stage) in stages {
                    show_part(&tiles);
                    tiles.push(runner.run(&name, stage).await?);
                }
            } else {
                tiles = runner.run_all_with_preview(stages.collect(), show_part).await?;
            }
            store(&tiles);
            // A change of colour finds every level cached, and should not go through the coarse pictures again.
            if index + 1 < levels.len() {
                let (name, next) = named_tile(index + 1, 0);
                if !runner.is_cached(&name, &next)? {
                    runner.preview_now(&show);
                }
            }
        }
        Ok(outcomes.borrow().picture(grid, 1))
    }
}
