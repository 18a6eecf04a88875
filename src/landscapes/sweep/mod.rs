//! The `sweep` lab: one whole run for every pixel.

mod axes;
mod basins;
mod cells;
mod classes;
mod figures;
mod listing;
pub mod result;
mod shortcuts;
mod stages;
mod tracks;

pub(crate) use listing::listing;

use cells::CellView;
use serde_json::{Value, json};
use stages::{Cells, CheckRates, RunGrid, ScoutEnds, SweepGrid, changes_rates};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::kernel::Precision;
use talweg_core::optim::{Ensemble, LBFGS, METHODS, Optimizer};
use talweg_core::report::Report;
use talweg_core::schedule::ScheduleConfig;
use talweg_core::spec::{Param, Prominence, Range, Reader, Swatch};
use talweg_core::text::format_significant;
use talweg_lab::axes::{MAX_CELLS_ACROSS, Offer, Sweepable, SweptAxis};
use talweg_lab::backend::read_precision;
use talweg_lab::choice::{self, Variant};
use talweg_lab::landscape::constraints::{self, CONSTRAINTS};
use talweg_lab::landscape::declarations::is_outdated;
use talweg_lab::landscape::field::{self, Plane};
use talweg_lab::landscape::minima::{self, Minimum};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::{Experiment, Lab, Runner, Staged};
use tracks::{FollowMinima, SweptConstant, Tracks};

pub const LAB: Lab = Lab {
    id: "sweep",
    title: "Map every start",
    summary: "One whole run per pixel: where each start ends up, or which rates and momenta work.",
    long: true,
    read: |reader, seed| Ok(Box::new(Sweep::read(reader, seed)?)),
};

/// Numbers kept for all cells together. It keeps a sweep within a browser's memory.
const MAX_OUTPUTS: usize = 1 << 24;

/// What a pixel shows.
#[derive(Clone, Copy, PartialEq)]
enum Colouring {
    Basin,
    Loss,
    Steps,
}

const COLOURINGS: &[Variant<Option<Colouring>>] = &[
    (None, "auto", "automatic colours"),
    (Some(Colouring::Basin), "basin", "which minimum"),
    (Some(Colouring::Loss), "loss", "final loss"),
    (Some(Colouring::Steps), "steps", "steps to converge"),
];

/// An array of the result.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Loss,
    End,
    Steps,
    Stop,
    Basin,
}

const OUTPUTS: &[Variant<Output>] = &[
    (Output::Loss, "loss", "loss"),
    (Output::End, "end", "end"),
    (Output::Steps, "steps", "steps"),
    (Output::Stop, "stop", "stop"),
    (Output::Basin, "basin", "basin"),
];

struct Sweep {
    landscape: LandscapeProblem,
    optimizer: Optimizer,
    axes: [SweptAxis; 2],
    /// The range of rates that the buttons and a reset of the view give.
    rates: [f64; 2],
    tolerance: f64,
    /// `None` to choose by the backend and the work.
    precision: Option<Precision>,
    /// `None` to choose by what the runs do.
    colouring: Option<Colouring>,
    outputs: Vec<Output>,
    pictures: bool,
}

fn read_optimizer(reader: &mut Reader, landscape: &LandscapeProblem) -> Result<Optimizer> {
    let param = Param::new("run", "Optimizer", "The run that every pixel makes.").main();
    reader.group(param, json!({"optimizer": "momentum"}), &mut |reader| {
        if let Some(replaced) = &landscape.replaced {
            replaced.forget_rate(reader, &Vec::from_iter(METHODS));
        }
        let optimizer = Optimizer::read(reader, landscape.problem.steps, landscape.preset.rates)?;
        let optimizer = optimizer.with_shapes(reader, landscape.dimension())?;
        let optimizer = optimizer.constrained(reader, landscape.constraints.as_ref(), landscape.dimension())?;
        reader.swatch = Some(Swatch { colour: optimizer.method.colour, dash: 0 });
        reader.shortcuts.extend(optimizer.copy_shortcut("run"));
        Ok(optimizer)
    })
}

fn read_axis(
    reader: &mut Reader,
    landscape: &LandscapeProblem,
    name: &'static str,
    label: &str,
    offered: &[Sweepable],
    default: &Sweepable,
    resolution: usize,
) -> Result<SweptAxis> {
    let param = Param::new(name, label, "What changes from pixel to pixel.").main();
    reader.group(param, json!({}), &mut |reader| {
        if let Some(replaced) = &landscape.replaced {
            replaced.forget_range(reader);
        }
        SweptAxis::read(reader, name, Offer { numbers: offered, help: axes::HELP }, default, resolution)
    })
}

fn read_axes(reader: &mut Reader, landscape: &LandscapeProblem, offered: &[Sweepable]) -> Result<[SweptAxis; 2]> {
    let default = if landscape.preset.id == "quick" { 32.0 } else { 256.0 };
    let param =
        Param::new("resolution", "Resolution", "The cells along each axis, unless the axis says otherwise.").main();
    let resolution = reader.count(param.number(default, Range::whole(1, MAX_CELLS_ACROSS).log_slider(16.0, 1024.0)))?;
    reader.resets("resolution", &["x.n", "y.n"]);

    let x = read_axis(reader, landscape, "x", "Across", offered, &offered[0], resolution)?;
    // A new formula may give the name that `y` has to the coordinate that `x` varies.
    if is_outdated(reader, "y", "formula") && reader.peek("y").is_some_and(|y| x.number.is_named(&y["param"])) {
        reader.forget_leftovers(&["y"]);
    }
    let default_y = if x.number.path == offered[1].path { &offered[0] } else { &offered[1] };
    let y = read_axis(reader, landscape, "y", "Up", offered, default_y, resolution)?;
    if x.number.path == y.number.path {
        return Err(reader.error("y.param", "Both axes vary the same number. Choose another for one of them."));
    }
    if x.values.len() * y.values.len() * (landscape.dimension() + 4) > MAX_OUTPUTS {
        return Err(reader.error("resolution", format!("Cells × (variables + 4) is at most {MAX_OUTPUTS}.")));
    }
    Ok([x, y])
}

fn read_outputs(reader: &mut Reader) -> Result<Vec<Output>> {
    let param = Param::new("outputs", "Outputs", "The arrays in the result; loss is always there.").hidden();
    let ids = reader.choices(param, choice::options(OUTPUTS), &["loss"])?;
    ids.iter().map(|id| choice::named(OUTPUTS, id)).collect()
}

impl Sweep {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let mut landscape = LandscapeProblem::read(
            reader,
            seed,
            LandscapeOptions { constraints: Some(CONSTRAINTS), ..LandscapeOptions::standard("himmelblau", 2) },
        )?;
        let optimizer = read_optimizer(reader, &landscape)?;
        let offered = axes::sweepable(&landscape, reader.controls());
        let axes = read_axes(reader, &landscape, &offered)?;
        if axes.iter().any(|axis| changes_rates(&axis.number.path)) {
            // It is about a run that no pixel makes. `CheckRates` looks at those that are made.
            let own_warning = optimizer.rate_warning(&|_, value| value);
            reader.warnings.retain(|warning| Some(warning) != own_warning.as_ref());
        }

        let has_phase_phi =
            matches!(optimizer.schedule.config(), ScheduleConfig::Uba(uba) if !uba.phase_phi.is_empty());
        for swept in &axes {
            if let Some(index) = swept.number.coordinate
                && swept.values.len() > 1
            {
                landscape.bounds[index] = swept.axis.range;
            } else if swept.number.path == "noise" {
                // The noise must be there to be swept, even if the spec's own is 0.
                landscape.problem.noise = Some(0.0);
            } else if swept.number.path == "run.schedule.phi" && has_phase_phi {
                let warning = "phase_phi overrides phi, so sweeping phi changes nothing. Sweep phase_phi.0 instead.";
                reader.warnings.push(warning.into());
            }
        }

        let param =
            Param::new("tolerance", "Tolerance", "A run has converged once its gradient norm stays at most this.");
        let tolerance = reader.number(param.number(0.01, Range::POSITIVE.log_slider(1e-5, 1.0)))?;
        let help = "Single keeps 7 digits and is about twice as fast. Double keeps 16, and needs the CPU. \
            Automatic is single for a large map that 7 digits can resolve, unless the backend is cpu.";
        let precision = read_precision(reader, help)?;
        let param = Param::new("colour", "Colour", "What a pixel shows.").with_prominence(Prominence::Figure);
        let colouring = choice::read(reader, param, COLOURINGS)?;
        let outputs = read_outputs(reader)?;
        let help = "Without them a sweep computes only its outputs, and looks for minima only if basin is among them.";
        let pictures = reader.flag(Param::new("pictures", "Pictures", help).hidden(), true)?;

        reader.resets_later_keys("preset", &["resolution", "run", "precision"]);
        reader.resets("preset", &["run.lr"]);
        let rates = shortcuts::rates(&optimizer, landscape.preset.rates);
        reader.shortcuts = shortcuts::shortcuts(&optimizer, &offered, rates);
        Ok(Self { landscape, optimizer, axes, rates, tolerance, precision, colouring, outputs, pictures })
    }

    /// Whether the pictures or the result need this output.
    fn needs(&self, output: Output) -> bool {
        self.pictures || self.outputs.contains(&output)
    }

    fn grid(&self) -> SweepGrid<'_> {
        let needs_convergence =
            [Output::End, Output::Steps, Output::Basin].into_iter().any(|output| self.needs(output));
        let ensemble = Ensemble {
            problem: &self.landscape.problem,
            optimizer: &self.optimizer,
            swept: self.axes.each_ref().map(|axis| axis.number.path.as_str()),
            tolerance: needs_convergence.then_some(self.tolerance),
        };
        SweepGrid { ensemble, columns: &self.axes[0].values, rows: &self.axes[1].values }
    }

    /// The plane of the swept coordinates, or else of the first two.
    fn plane(&self) -> Plane {
        let coordinates = match self.axes.each_ref().map(|axis| axis.number.coordinate) {
            [Some(across), Some(up)] => [across, up],
            _ => [0, 1],
        };
        Plane { coordinates, through: self.landscape.problem.start.clone() }
    }

    fn swept_constants(&self) -> Vec<SweptConstant> {
        let names = self.landscape.problem.formula.constants();
        let constant = |(axis, swept): (usize, &SweptAxis)| {
            let index = names.iter().position(|name| Some(name.as_str()) == swept.number.constant())?;
            Some(SweptConstant { axis, index, values: swept.values.clone() })
        };
        self.axes.iter().enumerate().filter_map(constant).collect()
    }

    /// The spec's own values of the swept constants, for which the contours and minima are shown: `a = 1, b = 2`.
    fn constants_shown(&self) -> Option<String> {
        let problem = &self.landscape.problem;
        let setting = |SweptConstant { index, .. }| {
            format!("{} = {}", problem.formula.constants()[index], format_significant(problem.constants[index], 4))
        };
        let settings: Vec<String> = self.swept_constants().into_iter().map(setting).collect();
        (!settings.is_empty()).then(|| settings.join(", "))
    }

    async fn tracks(&self, runner: &Runner<'_>, minima: &Staged<Vec<Minimum>>) -> Result<Option<Staged<Tracks>>> {
        let swept = self.swept_constants();
        let has_basins = self.colouring == Some(Colouring::Basin) || self.outputs.contains(&Output::Basin);
        // Only free minima can be followed.
        if swept.is_empty() || !has_basins || self.landscape.constraints.is_some() {
            return Ok(None);
        }
        let problem = minima::polishing_problem(&self.landscape.problem);
        runner.stage("tracks", FollowMinima { problem, minima, swept, view: self.longer_side() }).await.map(Some)
    }

    async fn rate_warning(&self, runner: &Runner<'_>) -> Result<Option<String>> {
        if !self.axes.iter().any(|axis| changes_rates(&axis.number.path)) {
            return Ok(None);
        }
        Ok(Option::clone(&*runner.stage("rates", CheckRates(self.grid())).await?))
    }

    async fn report_without_minima(&self, runner: &Runner<'_>) -> Result<Report> {
        let cells =
            runner.stage("sweep", RunGrid { grid: self.grid(), precision: self.precision, preview: None }).await?;
        runner.note(cells.usage.clone());
        let mut report = runner.report();
        CellView::new(self, &cells, &[], None).add_result(&mut report);
        Ok(report)
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let warning = self.rate_warning(runner).await?;
        let mut report = if self.needs(Output::Basin) {
            self.report_with_minima(runner).await?
        } else {
            self.report_without_minima(runner).await?
        };
        report.warnings.extend(warning);
        if let Some(constraints) = &self.landscape.constraints
            && report.result["minima"][0].is_null()
        {
            report.warnings.extend(constraints::why_empty(constraints, &self.plane(), &self.landscape.bounds));
        }
        Ok(report)
    }

    async fn report_with_minima(&self, runner: &Runner<'_>) -> Result<Report> {
        let landscape = &self.landscape;
        let plane = self.plane();
        let samples =
            field::sample(runner, "field", &landscape.problem, &plane, &landscape.bounds, field::PREFERRED_BACKEND)
                .await?;
        let mut boundaries = None;
        let minima = if let Some(constraints) = &landscape.constraints {
            let view = plane.coordinates.map(|index| landscape.bounds[index.min(landscape.dimension() - 1)]);
            boundaries = Some(constraints::boundaries(runner, constraints, &plane, view).await?);
            constraints::find_minima(runner, landscape, constraints, &plane, &samples).await?
        } else {
            let hints = runner.stage("scouts", ScoutEnds(self.grid())).await?;
            minima::find(runner, landscape, &plane, &samples, &hints, &LBFGS).await?
        };
        let tracks = self.tracks(runner, &minima).await?;

        let fill = |mut report: Report, cells: &Cells| {
            let view = CellView::new(self, cells, &minima, tracks.as_deref());
            view.add_result(&mut report);
            if self.pictures {
                view.add_figures(&mut report, &plane, &samples, boundaries.as_deref());
            }
            report
        };
        let preview = |cells: &Cells| fill(runner.partial_report(&[cells.usage.clone(), samples.usage.clone()]), cells);
        let has_previews = self.pictures && runner.host.wants_previews();
        let preview: Option<&dyn Fn(&Cells) -> Report> = if has_previews { Some(&preview) } else { None };
        let stage = RunGrid { grid: self.grid(), precision: self.precision, preview };
        let cells = runner.stage("sweep", stage).await?;

        runner.note(cells.usage.clone());
        runner.note(samples.usage.clone());
        Ok(fill(runner.report(), &cells))
    }
}

impl Experiment for Sweep {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn translate_gesture(&self, path: &str, value: &Value) -> Option<(String, Value)> {
        self.axes.iter().find_map(|axis| axis.translate_gesture(path, value))
    }
}
