//! The `landscape` lab: a race of optimizers on one formula.

mod curves;
mod listing;
mod map;
mod outcome;
mod python;
mod tuning;

pub(crate) use listing::listing;

use outcome::Outcome;
use serde_json::{Value, json};
use talweg_core::device::MOST_STEPS;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::kernel::Grid;
use talweg_core::optim::{Ensemble, Inspection, Optimizer, OptimizerRun, Problem, Trace};
use talweg_core::report::{Arrays, Backend, Report, Usage, reference};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Swatch};
use talweg_lab::backend::{GridKernel, Preference, on_cpu};
use talweg_lab::landscape::field::{self, Plane};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem, PROBLEM_KEYS, minima};
use talweg_lab::roster;
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "landscape",
    title: "Race optimizers",
    summary: "Type a function, drag the start, and watch optimizers and schedules find their way down.",
    long: false,
    recorded: None,
    read: |reader, seed| Ok(Box::new(Landscape::read(reader, seed)?)),
};

const STEPS_PER_SLICE: usize = 64;
/// Coordinates over all paths. It keeps a race within a browser's memory.
const MOST_COORDINATES: usize = 10_000_000;

struct Landscape {
    terrain: LandscapeProblem,
    optimizers: Vec<Optimizer>,
    swatches: Vec<Swatch>,
    names: Vec<String>,
    coordinates: [usize; 2],
    through_minimum: bool,
    curves: curves::Choices,
    tune: bool,
    focus: usize,
    pause: Option<usize>,
}

/// A finished run, with what the figures need of it.
struct Run<'a> {
    index: usize,
    optimizer: &'a Optimizer,
    name: &'a str,
    swatch: Swatch,
    trace: &'a Trace,
    outcome: &'a Outcome,
}

impl Run<'_> {
    /// The name of one of its arrays.
    fn array(&self, what: &str) -> String {
        format!("runs.{}.{what}", self.index)
    }

    fn result(&self, arrays: &mut Arrays) -> Value {
        let trace = self.trace;
        let mut store =
            |what, inner: &[usize], data: &Vec<f64>| reference(&arrays.add(self.array(what), inner, data.clone()));
        json!({
            "label": self.name,
            "optimizer": self.optimizer.method.id,
            "path": store("path", &[trace.dimension], &trace.path),
            "loss": store("loss", &[], &trace.loss),
            "gradient_norm": store("gradient_norm", &[], &trace.gradient_norm),
            "evaluations": store("evaluations", &[], &trace.evaluations),
            "lr": store("lr", &[], &if self.optimizer.lr().is_some() { trace.lr.clone() } else { vec![] }),
            "stop": self.outcome,
        })
    }
}

fn read_plane(reader: &mut Reader, dimension: usize) -> Result<([usize; 2], bool)> {
    let prominence = if dimension > 2 { Prominence::Figure } else { Prominence::Hidden };
    let param =
        Param::new("plane", "Variables", "The two variables that the map shows, counted from 1.").shown(prominence);
    let plane = reader.numbers(param, Range::whole(1, dimension.max(2)), &[1.0, 2.0], &|plane| match plane[..] {
        [a, b] if a != b && (dimension > 1 || a == 1.0) => Ok(plane),
        _ => Err(Error::input("Expected two different variables, such as [1, 2].")),
    })?;
    let param = Param::new("through", "Slice", "The point that fixes the other variables.").shown(prominence);
    let options = Choice::list(&[("start", "through the start"), ("minimum", "through the minimum")]);
    Ok(([plane[0] as usize - 1, plane[1] as usize - 1], reader.choice(param, options, "start")? == "minimum"))
}

fn read_runs(reader: &mut Reader, terrain: &LandscapeProblem) -> Result<(Vec<Optimizer>, Vec<Swatch>)> {
    let default: Value = serde_json::from_str(terrain.preset.runs).unwrap_or_default();
    let newcomers = ["adam", "momentum", "rmsprop", "nesterov", "lion", "lbfgs", "rhgd"];
    let (optimizers, swatches) = roster::read(reader, &default, &newcomers, &|reader| {
        Optimizer::read(reader, terrain.problem.steps, terrain.preset.rates)
    })?;
    if optimizers.len() * terrain.dimension() * terrain.problem.steps > MOST_COORDINATES {
        return Err(reader.error("steps", format!("Runs × variables × steps is at most {MOST_COORDINATES}.")));
    }
    // A race that the reader has put together moves to a new landscape, at that one's rates.
    let usual = default.as_array().into_iter().flatten().map(|run| &run["optimizer"]);
    if usual.eq(optimizers.iter().map(|optimizer| &optimizer.values["optimizer"])) {
        reader.resets("preset", &["runs"]);
    } else {
        (0..optimizers.len()).for_each(|index| reader.resets("preset", &[&format!("runs.{index}.lr")]));
    }
    Ok((optimizers, swatches))
}

/// The run in single precision, if the GPU can do it, and where it ran or else must run.
async fn record(runner: &Runner<'_>, problem: &Problem, optimizer: &Optimizer) -> Result<(Option<Trace>, Usage)> {
    let Some((program, read)) = (Ensemble { problem, optimizer, swept: [""; 2], tolerance: None }).recording() else {
        return Ok((None, on_cpu(runner, "paths", &format!("{} has no kernel", optimizer.method.title))));
    };
    let grid = Grid { columns: vec![0.0], rows: vec![0.0], steps: problem.steps, seed: problem.seed };
    let mut kernel = GridKernel::new(runner, "paths", program, &grid).await?;
    let trace = if kernel.usage.backend == Backend::Gpu { Some(read(&kernel.run_all().await?)) } else { None };
    Ok((trace, kernel.usage))
}

async fn trace(runner: &Runner<'_>, problem: &Problem, optimizer: &Optimizer) -> Result<(Trace, Outcome, Usage)> {
    let (recorded, usage) = match runner.preference() {
        Preference::Gpu => record(runner, problem, optimizer).await?,
        _ => (None, on_cpu(runner, "paths", "they are kept in double precision")),
    };
    let trace = match recorded {
        Some(trace) => trace,
        None => {
            let mut walk = OptimizerRun::new(problem, optimizer);
            let mut trace = Trace::empty(problem.start.len());
            while !trace.follow(&mut walk, STEPS_PER_SLICE) {
                runner.checkpoint().await?;
            }
            trace
        }
    };
    let outcome = Outcome::of(problem, optimizer, &trace);
    Ok((trace, outcome, usage))
}

impl Landscape {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let terrain = LandscapeProblem::read(reader, seed, LandscapeOptions::usual("meander", 1))?;
        let (optimizers, swatches) = read_runs(reader, &terrain)?;
        let help = "Give every optimizer the same sweep over its rate, and use the best.";
        let tune = reader.flag(Param::new("tune", "Tune fairly", help).main(), false)?;
        reader.offer_as("tune", Kind::Action);
        let (coordinates, through_minimum) = read_plane(reader, terrain.dimension())?;
        let curves = curves::Choices::read(reader)?;

        let names = roster::names(&optimizers);
        let focus = roster::read_focus(reader, &names, "The run whose update is shown, from 0.")?;
        let param = Param::new("pause", "Paused at", "The step whose update is taken apart; −1 for none.").hidden();
        let pause = reader.number(param.number(-1.0, Range { min: -1.0, ..Range::whole(0, MOST_STEPS) }))?;

        // Tuned rates stay as they are once the experiment changes.
        PROBLEM_KEYS.iter().chain(&["runs"]).for_each(|key| reader.resets(key, &["tune"]));
        reader.resets_later_keys("preset", &["runs"]);
        let pause = (pause >= 0.0).then_some(pause as usize);
        Ok(Self { terrain, optimizers, swatches, names, coordinates, through_minimum, curves, tune, focus, pause })
    }

    async fn inspect(&self, runner: &Runner<'_>, optimizer: Option<&Optimizer>) -> Result<Option<Inspection>> {
        let Some((optimizer, pause)) = optimizer.zip(self.pause) else { return Ok(None) };
        let mut walk = OptimizerRun::new(&self.terrain.problem, optimizer);
        while walk.t < pause && walk.advance().is_some() {
            if walk.t.is_multiple_of(STEPS_PER_SLICE) {
                runner.checkpoint().await?;
            }
        }
        Ok(Inspection::of(walk, optimizer))
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let terrain = &self.terrain;
        let problem = &self.terrain.problem;
        let mut plane = Plane { coordinates: self.coordinates, through: problem.start.clone() };
        let mut samples = field::sample(runner, "field", problem, &plane, &terrain.bounds).await?;
        let minima = minima::find(runner, terrain, &plane, &samples, &[]).await?;
        if let Some(lowest) = minima.first().filter(|_| self.through_minimum && terrain.dimension() > 2) {
            plane.through.clone_from(&lowest.x);
            samples = field::sample(runner, "slice", problem, &plane, &terrain.bounds).await?;
        }

        let mut optimizers = self.optimizers.clone();
        let mut tunings = Vec::new();
        let mut traced = Vec::new();
        for (index, optimizer) in optimizers.iter_mut().enumerate() {
            tunings.push(if self.tune { tuning::tune(runner, index, problem, optimizer).await? } else { None });
            let key = format!("{}{}", runner.key(PROBLEM_KEYS), json!(optimizer.values));
            traced.push(runner.stage_by_key(&format!("run {index}"), key, trace(runner, problem, optimizer)).await?);
            runner.host.progress((index + 1) as f64 / self.optimizers.len() as f64);
        }
        let inspection = self.inspect(runner, optimizers.get(self.focus)).await?;

        let usages = traced
            .iter()
            .map(|traced| &traced.2)
            .chain([&samples.usage])
            .chain(tunings.iter().flatten().map(|tuning| &tuning.usage));
        let mut report = runner.report_with(&usages.collect::<Vec<_>>());
        let runs: Vec<Run> = (0..optimizers.len())
            .map(|index| {
                let (trace, outcome, _) = &*traced[index];
                Run {
                    index,
                    optimizer: &optimizers[index],
                    name: &self.names[index],
                    swatch: self.swatches[index],
                    trace,
                    outcome,
                }
            })
            .collect();
        report.spec["runs"] = optimizers.iter().map(|optimizer| json!(optimizer.values)).collect();
        report.timeline = Some(runs.iter().map(|run| run.trace.steps()).max().unwrap_or(0));
        let results: Vec<Value> = runs.iter().map(|run| run.result(&mut report.arrays)).collect();
        report.result = json!({"read_as": problem.formula.read_as(), "minima": *minima, "runs": results});

        let scene = map::Scene { terrain, plane: &plane, samples: &samples, minima: &minima, runs: &runs };
        let focus = runs.get(self.focus);
        let [map, surface] = scene.figures(&mut report.arrays, focus.zip(inspection.as_ref()));
        let floor = curves::floor(&runs, &minima);
        let figures = [
            map,
            Some(self.curves.convergence(&mut report.arrays, &runs, floor)),
            tuning::figure(&mut report, &runs, &tunings, floor),
            (terrain.dimension() > 2).then(|| self.curves.distances(&mut report, &runs, &plane)),
            Some(self.curves.rates(&mut report.arrays, &runs)),
            surface,
            focus.map(|run| outcome::update_table(run, self.pause, inspection.as_ref())),
            Some(outcome::table(&runs)),
        ];
        report.figures = figures.into_iter().flatten().collect();
        Ok(report)
    }
}

impl Experiment for Landscape {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn python(&self) -> Result<String> {
        python::script(&self.terrain.problem, &self.optimizers, &self.names)
    }
}
