//! The `sweep` lab: one whole run for every pixel.

mod axes;
mod listing;
mod picture;

pub(crate) use listing::listing;

use axes::{MOST_CELLS_ACROSS, SweptAxis};
use picture::Picture;
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::kernel::Grid;
use talweg_core::optim::{Ensemble, Optimizer, Problem, Reason, output};
use talweg_core::report::{Report, Usage};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader, Shortcut, Swatch};
use talweg_core::text::round_to;
use talweg_lab::backend::{GridKernel, Preference, on_cpu};
use talweg_lab::landscape::field::{self, Plane};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem, PROBLEM_KEYS, minima};
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "sweep",
    title: "Map every start",
    summary: "One whole run per pixel: where each start ends up, or which rates and momenta work.",
    long: true,
    recorded: None,
    read: |reader, seed| Ok(Box::new(Sweep::read(reader, seed)?)),
};

/// The first picture is about this many cells across.
const COARSEST: usize = 32;
/// The most instructions that the CPU spends on a first picture, which shows while a shader compiles.
const WORK_FOR_SKETCH: usize = 1 << 25;
const SCOUTS_ACROSS: usize = 6;
const SCOUTING_STEPS: usize = 300;
/// Numbers kept for all cells together. It keeps a sweep within a browser's memory.
const MOST_OUTPUTS: usize = 1 << 24;

struct Sweep {
    terrain: LandscapeProblem,
    optimizer: Optimizer,
    axes: [SweptAxis; 2],
    tolerance: f64,
    colour: String,
    outputs: Vec<String>,
    pictures: bool,
}

/// The rows and columns that are multiples of `stride`.
fn lattice(grid: &Grid, stride: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..grid.rows.len())
        .step_by(stride)
        .flat_map(move |row| (0..grid.columns.len()).step_by(stride).map(move |column| (row, column)))
}

/// The outputs of every cell, of which those on multiples of `stride` are filled.
struct Cells {
    outputs: Vec<f64>,
    stride: usize,
    usage: Usage,
}

/// The usual maps. They keep the optimizer if it has what they vary.
fn shortcuts(terrain: &LandscapeProblem, optimizer: &Optimizer) -> Vec<Shortcut> {
    let rates = |typical: f64| json!({"param": "lr", "range": [round_to(typical / 100.0, 2), round_to(typical * 30.0, 2)], "log": true});
    let own_rate = optimizer.lr().filter(|lr| (1e-30..1e30).contains(lr));
    let momentum = ["momentum", "beta1"].into_iter().find(|name| optimizer.number(name).is_some());
    let by_momentum = match own_rate.zip(momentum) {
        Some((lr, momentum)) => json!({"x": rates(lr), "y": {"param": momentum}}),
        None => {
            json!({"run": {"optimizer": "momentum"}, "x": rates(terrain.preset.rates.gradient), "y": {"param": "momentum"}})
        }
    };
    let uba = json!({"kind": "uba"});
    let phi = json!({"param": "schedule.phi"});
    let by_shape = match own_rate {
        Some(lr) => json!({"run.schedule": uba, "x": rates(lr), "y": phi}),
        None => {
            json!({"run": {"optimizer": "adam", "schedule": uba}, "x": rates(terrain.preset.rates.length), "y": phi})
        }
    };
    let maps = [("Start × start", json!({"x": {}, "y": {}})), ("Rate × momentum", by_momentum), ("Rate × φ", by_shape)];
    maps.into_iter().map(|(label, patch)| Shortcut { label: label.into(), patch }).collect()
}

impl Sweep {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let mut terrain = LandscapeProblem::read(reader, seed, LandscapeOptions::usual("himmelblau", 2))?;
        let param = Param::new("run", "Optimizer", "The run that every pixel makes.").main();
        let optimizer = reader.group(param, json!({"optimizer": "momentum"}), &mut |reader| {
            let optimizer = Optimizer::read(reader, terrain.problem.steps, terrain.preset.rates)?;
            reader.swatch = Some(Swatch { colour: optimizer.method.colour, dash: 0 });
            reader.shortcuts.extend(optimizer.copy_shortcut("run"));
            Ok(optimizer)
        })?;
        let offered = axes::sweepable(&terrain, reader.controls());
        let default = if terrain.preset.id == "quick" { 32.0 } else { 256.0 };
        let param =
            Param::new("resolution", "Resolution", "The cells along each axis, unless the axis says otherwise.").main();
        let resolution =
            reader.count(param.number(default, Range::whole(1, MOST_CELLS_ACROSS).log_slider(16.0, 1024.0)))?;
        reader.resets("resolution", &["x.n", "y.n"]);
        let mut read_axis = |name, label, default| {
            let param = Param::new(name, label, "What changes from pixel to pixel.").main();
            reader.group(param, json!({}), &mut |reader| SweptAxis::read(reader, &offered, default, resolution))
        };
        let x = read_axis("x", "Across", &offered[0])?;
        let y = read_axis("y", "Up", &offered[usize::from(x.number.path != offered[1].path)])?;
        if x.number.path == y.number.path {
            return Err(reader.error("y.param", "Both axes vary the same number. Choose another for one of them."));
        } else if x.values.len() * y.values.len() * (terrain.dimension() + 4) > MOST_OUTPUTS {
            return Err(reader.error("resolution", format!("Cells × (variables + 4) is at most {MOST_OUTPUTS}.")));
        }
        for swept in [&x, &y] {
            match swept.number.coordinate {
                Some(index) if swept.values.len() > 1 => terrain.bounds[index] = swept.axis.range,
                _ if swept.number.path == "noise" => terrain.problem.noise = Some(0.0),
                _ if swept.number.path == "run.schedule.phi"
                    && optimizer.schedule.values.get("phase_phi").is_some_and(|list| list[0].is_number()) =>
                {
                    reader.warnings.push(
                        "phase_phi overrides phi, so sweeping phi changes nothing. Sweep phase_phi.0 instead.".into(),
                    );
                }
                _ => {}
            }
        }

        let param =
            Param::new("tolerance", "Tolerance", "A run has converged once its gradient norm stays at most this.");
        let tolerance = reader.number(param.number(0.01, Range::POSITIVE.log_slider(1e-5, 1.0)))?;
        let param = Param::new("colour", "Colour", "What a pixel shows.").shown(Prominence::Figure);
        let colours = [
            ("auto", "automatic colours"),
            ("basin", "which minimum"),
            ("loss", "final loss"),
            ("steps", "steps to converge"),
        ];
        let colour = reader.choice(param, Choice::list(&colours), "auto")?;
        let outputs = ["loss", "end", "steps", "stop", "basin"].map(|name| Choice::new(name, name)).to_vec();
        let outputs = reader.choices(
            Param::new("outputs", "Outputs", "The arrays in the result; loss is always there.").hidden(),
            outputs,
            &["loss"],
        )?;
        let help = "Without them a sweep computes only its outputs, and looks for minima only if basin is among them.";
        let pictures = reader.flag(Param::new("pictures", "Pictures", help).hidden(), true)?;
        reader.resets_later_keys("preset", &["resolution", "run"]);
        reader.resets("preset", &["run.lr"]);
        reader.shortcuts = shortcuts(&terrain, &optimizer);
        Ok(Self { terrain, optimizer, axes: [x, y], tolerance, colour, outputs, pictures })
    }

    /// Whether the pictures or the result need one of these outputs.
    fn needs(&self, outputs: &[&str]) -> bool {
        self.pictures || self.outputs.iter().any(|name| outputs.contains(&name.as_str()))
    }

    fn ensemble(&self) -> Ensemble<'_> {
        let swept = self.axes.each_ref().map(|axis| axis.number.path.as_str());
        let tolerance = self.needs(&["end", "steps", "basin"]).then_some(self.tolerance);
        Ensemble { problem: &self.terrain.problem, optimizer: &self.optimizer, swept, tolerance }
    }

    /// Where a few short runs end. They lead to the minima that a zoomed view no longer holds.
    async fn scout(&self, runner: &Runner<'_>) -> Result<Vec<Vec<f64>>> {
        let problem = Problem { steps: self.terrain.problem.steps.min(SCOUTING_STEPS), ..self.terrain.problem.clone() };
        let ensemble = Ensemble { problem: &problem, ..self.ensemble() };
        let mut ends = Vec::new();
        let [columns, rows] =
            self.axes.each_ref().map(|axis| axis.values.iter().step_by(axis.values.len().div_ceil(SCOUTS_ACROSS)));
        for cell in rows.flat_map(|&y| columns.clone().map(move |&x| [x, y])) {
            runner.checkpoint().await?;
            let outputs = ensemble.walk(cell);
            ends.extend(
                (!Reason::from_code(outputs[output::STOP]).is_failure()).then(|| outputs[output::END..].to_vec()),
            );
        }
        Ok(ends)
    }

    /// Fills the coarsest cells on the CPU, if that is quick.
    fn sketch(&self, grid: &Grid, cells: &mut Cells) -> Option<()> {
        let program = self.ensemble().program()?;
        let width = self.ensemble().width();
        let some: Vec<u32> =
            lattice(grid, cells.stride).map(|(row, column)| (row * grid.columns.len() + column) as u32).collect();
        (some.len().saturating_mul(program.size()).saturating_mul(grid.steps) <= WORK_FOR_SKETCH).then(|| {
            for (&cell, outputs) in some.iter().zip(program.run_on_cpu(&program.tables(grid), &some).chunks(width)) {
                cells.outputs[cell as usize * width..][..width].copy_from_slice(outputs);
            }
        })
    }

    /// Fills the grid from coarse to fine. But for the sketch, no cell runs twice.
    async fn refine(&self, runner: &Runner<'_>, preview: &dyn Fn(&Cells) -> Report) -> Result<Cells> {
        let [x, y] = &self.axes;
        let problem = &self.terrain.problem;
        let ensemble = self.ensemble();
        let grid = Grid { columns: x.values.clone(), rows: y.values.clone(), steps: problem.steps, seed: problem.seed };
        let columns = grid.columns.len();
        let rows = grid.rows.len();
        let width = ensemble.width();
        let coarsest = if self.pictures && runner.host.wants_previews() {
            (columns.max(rows) / COARSEST).next_power_of_two()
        } else {
            1
        };
        let usage = on_cpu(runner, "sweep", "it has a first picture before a shader has compiled");
        let mut cells = Cells {
            outputs: vec![0.0; grid.cells() * width],
            stride: coarsest,
            usage: Usage { surprising: false, ..usage },
        };
        let is_sketched =
            coarsest > 1 && runner.preference() != Preference::Cpu && self.sketch(&grid, &mut cells).is_some();
        if is_sketched {
            runner.host.preview(&|| preview(&cells));
        }
        let mut kernel = GridKernel::for_ensemble(runner, "sweep", &ensemble, &grid).await?;
        let mut done = 0;
        let mut next_report = 1;
        loop {
            let stride = cells.stride;
            let is_new = |&(row, column): &(usize, usize)| stride == coarsest || (row | column) & stride != 0;
            let pending: Vec<u32> =
                lattice(&grid, stride).filter(is_new).map(|(row, column)| (row * columns + column) as u32).collect();
            let mut store = |cell: u32, outputs: &[f64]| {
                cells.outputs[cell as usize * width..][..width].copy_from_slice(outputs);
                done += 1;
                if done == next_report {
                    next_report = (done + grid.cells().div_ceil(100)).min(grid.cells());
                    runner.host.progress(done as f64 / grid.cells() as f64);
                }
            };
            kernel.run(&pending, &mut store).await?;
            cells.usage = kernel.usage.clone();
            if stride == 1 {
                return Ok(cells);
            } else if stride < coarsest || !is_sketched {
                runner.host.preview(&|| preview(&cells));
            }
            cells.stride /= 2;
        }
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let terrain = &self.terrain;
        let key =
            format!("{}{:?}", runner.key(&[PROBLEM_KEYS, &["run", "x", "y"]].concat()), self.ensemble().tolerance);
        let numbers = |picture: &Picture, usages: &[&Usage]| picture.report(runner.report_with(usages));
        if !self.needs(&["basin"]) {
            let cells = runner.stage_by_key("sweep", key, self.refine(runner, &|_| Report::default())).await?;
            return Ok(numbers(&Picture::new(self, &cells, &[]), &[&cells.usage]));
        }
        let coordinates = match self.axes.each_ref().map(|axis| axis.number.coordinate) {
            [Some(across), Some(up)] => [across, up],
            _ => [0, 1],
        };
        let plane = Plane { coordinates, through: terrain.problem.start.clone() };
        let samples = field::sample(runner, "field", &terrain.problem, &plane, &terrain.bounds).await?;
        let hints = runner.stage_by_key("scouts", key.clone(), self.scout(runner)).await?;
        let minima = minima::find(runner, terrain, &plane, &samples, &hints).await?;
        let report = |cells: &Cells| {
            let picture = Picture::new(self, cells, &minima);
            let report = numbers(&picture, &[&cells.usage, &samples.usage]);
            if self.pictures { picture.with_figures(report, &plane, &samples) } else { report }
        };
        Ok(report(&*runner.stage_by_key("sweep", key, self.refine(runner, &report)).await?))
    }
}

impl Experiment for Sweep {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn python(&self) -> Result<String> {
        Err(Error::input("Python reproduces single runs. Click a pixel to open one, and export that."))
    }
}
