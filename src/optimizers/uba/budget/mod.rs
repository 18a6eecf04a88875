//! UBA against the standard schedules on a fixed budget, each with its own best peak rate.

mod figures;

use super::result::{UbaResult, UbaShape};
use super::{BASELINES, UBA_COLOUR};
use crate::comparison::figures::{accuracy_strips, final_loss_strips, loss_curves, summary_table};
use crate::comparison::{
    Benchmark, FOLDS, MethodConfig, Metric, TunedComparison, TunedRuns, final_losses, geometric_grid, merged,
    method_result, trace,
};
use serde_json::{Value, json};
use std::f64::consts::SQRT_2;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::optim::Trace;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Range, Reader};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::claims::{Scope, Test, add_tests};
use talweg_lab::landscape::map::Map;
use talweg_lab::landscape::presets::Preset;
use talweg_lab::landscape::recognition::forget_default;
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::{Setup, read_seeds_if};

const PEAK_RATES: usize = 9;
const MAX_SHAPES: usize = 12;
/// More paths than these would hide each other.
const METHODS_ON_MAP: [&str; 3] = ["uba", "cosine", "constant"];
/// The baselines that begin with a warm-up when UBA does.
const BASELINES_WITH_WARMUP: [&str; 3] = ["cosine", "onecycle", "wsd"];
const PHI_RANGE: Range = Range::closed(1e-3, 1e5).log_slider(0.05, 50.0);

enum ProblemSource {
    Network(Setup),
    Landscape(LandscapeProblem),
}

impl ProblemSource {
    fn steps(&self) -> usize {
        match self {
            Self::Network(setup) => setup.plan.steps,
            Self::Landscape(landscape) => landscape.problem.steps,
        }
    }

    fn is_random(&self) -> bool {
        match self {
            Self::Network(_) => true,
            Self::Landscape(landscape) => landscape.problem.noise.is_some(),
        }
    }

    /// The run that every schedule is added to, and the default of the lowest peak rate.
    fn base_run(&self, is_adam: bool) -> (Value, f64) {
        let adamw = json!({"optimizer": "adamw"});
        match self {
            Self::Network(_) if is_adam => (adamw, 0.01),
            Self::Network(_) => (json!({"optimizer": "momentum", "weight_decay": 5e-4}), 0.0707),
            Self::Landscape(landscape) if is_adam => (adamw, lowest_rate_on(&landscape.preset, is_adam)),
            Self::Landscape(landscape) => (json!({"optimizer": "sgd"}), lowest_rate_on(&landscape.preset, is_adam)),
        }
    }
}

/// What all the schedules of a comparison share.
struct ScheduleConfig {
    base_run: Value,
    peak_rates: Vec<f64>,
    phases: usize,
    warmup_steps: f64,
}

impl ScheduleConfig {
    fn method(&self, id: String, title: String, colour: usize, schedule: Value) -> MethodConfig {
        let run = merged(&self.base_run, json!({"schedule": schedule}));
        MethodConfig { id, title, colour, run, grid: vec![("lr", self.peak_rates.clone())] }
    }

    fn uba(&self, id: String, phi: f64) -> MethodConfig {
        let schedule = json!({"kind": "uba", "phi": phi, "phases": self.phases, "warmup": self.warmup_steps});
        self.method(id, format!("UBA, φ = {}", format_significant(phi, 3)), UBA_COLOUR, schedule)
    }

    fn baseline(&self, entry: &Entry<&str>) -> MethodConfig {
        let warmup = self.warmup_steps;
        let schedule = if entry.id == "cosine" && warmup > 0.0 {
            json!({"kind": "warmup_cosine", "warmup": warmup, "start_factor": 1.0 / warmup})
        } else {
            json!({"kind": entry.method})
        };
        self.method(entry.id.into(), entry.title.into(), entry.colour, schedule)
    }
}

pub struct Budget {
    source: ProblemSource,
    metric: Metric,
    has_warmup: bool,
    /// UBA with the chosen φ, the baselines, and UBA with each other φ.
    methods: Vec<MethodConfig>,
    baseline_count: usize,
    /// The chosen φ, and then the others.
    phis: Vec<f64>,
    seeds: Vec<u64>,
}

/// The default of the lowest peak rate on a landscape.
fn lowest_rate_on(preset: &Preset, is_adam: bool) -> f64 {
    let typical = if is_adam { preset.rates.length } else { preset.rates.gradient };
    typical / 32.0
}

fn read_metric(reader: &mut Reader, setup: &Setup) -> Result<Metric> {
    let help = "What each schedule's peak rate is tuned for, and what the schedules are compared by.";
    let options = Choice::list(&[("loss", "Training loss"), ("accuracy", "Test accuracy")]);
    if reader.choice(Param::new("metric", "Score", help).main(), options, "loss")? == "loss" {
        return Ok(Metric::Loss);
    }
    if setup.source.size().classes == 0 {
        reader.warnings.push("Only a classifier has an accuracy, so the schedules are compared by their loss.".into());
        return Ok(Metric::Loss);
    }
    Ok(Metric::Accuracy)
}

impl Budget {
    pub fn read(reader: &mut Reader, seed: u64, on_network: bool) -> Result<Self> {
        let source = if on_network {
            ProblemSource::Network(Setup::read(reader, |param| param)?)
        } else {
            let options = LandscapeOptions::of_paper("noisy", &[]);
            ProblemSource::Landscape(LandscapeProblem::read_mapped(reader, seed, options)?)
        };

        let metric = match &source {
            ProblemSource::Network(setup) => read_metric(reader, setup)?,
            ProblemSource::Landscape(_) => Metric::Loss,
        };

        let help = "On a network, SGD has a momentum of 0.9 and a weight decay of 0.0005.";
        let param = Param::new("optimizer", "Optimizer", help).main();
        let options = Choice::list(&[("adamw", "AdamW"), ("sgd", "SGD")]);
        let is_adam = reader.choice(param, options, if on_network { "adamw" } else { "sgd" })? == "adamw";
        let (base_run, default_lowest_rate) = source.base_run(is_adam);
        if let ProblemSource::Landscape(LandscapeProblem { replaced: Some(replaced), .. }) = &source {
            forget_default(reader, "lowest_lr", round_to(lowest_rate_on(replaced.preset, is_adam), 3));
        }

        let phi = reader.number(super::PHI.number(if is_adam { 0.5 } else { 5.0 }, PHI_RANGE))?;

        let param = Param::new(
            "phases",
            "Phases",
            "UBA splits the budget into so many parts, in which its rate falls and rises in turn.",
        );
        let phases = reader.count(param.number(1.0, Range::whole(1, 32).slider(1.0, 9.0)))?;

        let help = "The share of the budget in which the rates of UBA and of cosine first rise.";
        let param = Param::new("warmup", "Warm-up", help);
        let warmup_share = reader.number(param.number(0.0, Range::closed(0.0, 0.9).slider(0.0, 0.5)))?;
        let warmup_steps = (warmup_share * source.steps() as f64).floor();

        let help = "The first of nine peak rates to try. Each is √2 times the last, or twice on a landscape.";
        let param = Param::new("lowest_lr", "Lowest peak rate", help);
        let range = Range::closed(1e-12, 1e6).log_slider(1e-4, 1.0);
        let lowest_rate = reader.number(param.number(round_to(default_lowest_rate, 3), range))?;
        let peak_rates = geometric_grid(lowest_rate, if on_network { SQRT_2 } else { 2.0 }, PEAK_RATES);

        let baselines = Entry::read_baselines(reader, &BASELINES, &BASELINES.map(|entry| entry.id), "")?;

        let param =
            Param::new("shapes", "Other φ", "More values of φ to run, for the figure of the final loss against φ.");
        let check_length = |phis: Vec<f64>| match phis.len() {
            ..=MAX_SHAPES => Ok(phis),
            _ => Err(Error::input(format!("The chart has at most {MAX_SHAPES} values of φ."))),
        };
        let other_phis = reader.numbers(param, PHI_RANGE, &[0.1, 0.5, 2.0, 5.0, 20.0], &check_length)?;

        let seeds = read_seeds_if(reader, source.is_random(), seed, if on_network { 10 } else { 100 })?;
        reader.resets("optimizer", &["phi", "lowest_lr"]);
        reader
            .resets_later_keys("landscape", &["optimizer", "phi", "phases", "warmup", "baselines", "shapes", "seeds"]);

        let schedules = ScheduleConfig { base_run, peak_rates, phases, warmup_steps };
        let mut methods = vec![schedules.uba("uba".into(), phi)];
        methods.extend(baselines.iter().map(|entry| schedules.baseline(entry)));
        let mut phis = vec![phi];
        for (index, other_phi) in other_phis.into_iter().enumerate() {
            if other_phi != phi {
                methods.push(schedules.uba(format!("shape {index}"), other_phi));
                phis.push(other_phi);
            }
        }
        Ok(Self {
            source,
            metric,
            has_warmup: warmup_steps > 0.0,
            methods,
            baseline_count: baselines.len(),
            phis,
            seeds,
        })
    }

    /// The paper's claim is about training networks, and about the schedules that are commonly used for it.
    fn scope(&self, baseline: &TunedRuns) -> Scope {
        let id = baseline.id.as_str();
        let is_network = matches!(self.source, ProblemSource::Network(_));
        let is_even = !self.has_warmup || BASELINES_WITH_WARMUP.contains(&id);
        if is_network && is_even && id != "constant" { Scope::MainClaim } else { Scope::Scenario }
    }

    fn test(&self, comparison: &TunedComparison, uba: &TunedRuns, baseline: &TunedRuns) -> Test {
        let advantage = match self.metric {
            Metric::Loss => format!("a lower {}", comparison.benchmark.loss_name()),
            Metric::Accuracy => "a higher test accuracy".into(),
        };
        let claim = format!("On the same budget, UBA reaches {advantage} than the {} schedule.", baseline.title);
        comparison.test(claim, uba, baseline).in_scope(self.scope(baseline))
    }

    /// The report on the methods that are `finished`.
    fn summary(&self, runner: &Runner<'_>, comparison: &TunedComparison, finished: &[TunedRuns]) -> Report {
        let benchmark = comparison.benchmark;
        let (compared, other_ubas) = finished.split_at(finished.len().min(1 + self.baseline_count));
        let mut report = runner.report();
        let arrays = &mut report.arrays;
        report.figures =
            vec![figures::rates(arrays, compared, benchmark.steps()), loss_curves(arrays, benchmark, compared)];
        let Some((uba, baselines)) = compared.split_first() else { return report };

        let ubas = [uba].into_iter().chain(other_ubas);
        let shapes: Vec<UbaShape> =
            ubas.zip(&self.phis).map(|(runs, &phi)| UbaShape { phi, loss: final_losses(runs) }).collect();
        match self.metric {
            Metric::Loss => report.figures.push(final_loss_strips(arrays, benchmark, compared)),
            Metric::Accuracy => {
                report.figures[0].aside = true;
                report.figures[1].aside = true;
                report.figures.insert(0, accuracy_strips(arrays, compared));
            }
        }
        if shapes.len() > 1 {
            report.figures.push(figures::loss_against_phi(arrays, &shapes, baselines));
        }
        let credit = match &self.source {
            ProblemSource::Network(setup) => setup.source.credit(),
            ProblemSource::Landscape(_) => "",
        };
        report.figures.push(summary_table(comparison, compared, credit));

        add_tests(&mut report, baselines.iter().map(|baseline| self.test(comparison, uba, baseline)));
        let methods = compared.iter().map(method_result).collect();
        report.set_result(&UbaResult { methods: Some(methods), shapes: Some(shapes), ..UbaResult::default() });
        report.nulls = json!({"accuracy": "Only a classifier has one.", "loss": "The run diverged."});
        report
    }

    fn comparison<'a>(&'a self, benchmark: Benchmark<'a>, tuning_seeds: usize) -> TunedComparison<'a> {
        TunedComparison { benchmark, metric: self.metric, methods: &self.methods, tuning_seeds, seeds: &self.seeds }
    }

    async fn on_network(&self, runner: &Runner<'_>, setup: &Setup) -> Result<Report> {
        let loaded = &setup.task(runner).await?;
        let tuning_seeds = if self.metric == Metric::Accuracy { FOLDS } else { 3 };
        let comparison = self.comparison(Benchmark::Network { loaded, plan: setup.plan }, tuning_seeds);
        runner.expect_runs(comparison.run_count());
        let summary = |finished: &[TunedRuns]| self.summary(runner, &comparison, finished);
        let methods = comparison.run(runner, &summary).await?;
        Ok(summary(&methods))
    }

    async fn on_landscape(&self, runner: &Runner<'_>, landscape: &LandscapeProblem) -> Result<Report> {
        let problem = &landscape.problem;
        let map = Map::of(runner, landscape).await?;
        let Some(minimum) = map.lowest() else {
            let message = "Schedules are compared by their gap to a minimum, and none was found in view.";
            return Err(Error::input(message).at("formula"));
        };

        let tuning_seeds = if problem.noise.is_some() { 40 } else { 1 };
        let comparison = self.comparison(Benchmark::Landscape { problem, minimum }, tuning_seeds);
        runner.expect_runs(comparison.run_count());
        let summary = |finished: &[TunedRuns], paths: &[(&TunedRuns, Trace)]| {
            let mut report = self.summary(runner, &comparison, finished);
            report.figures[0].aside = true;
            report.figures.insert(0, figures::map(&mut report.arrays, &map, paths));
            report.timeline = Some(problem.steps);
            report
        };
        let methods = comparison.run(runner, &|finished| summary(finished, &[])).await?;

        let mut paths = Vec::new();
        for runs in methods.iter().filter(|runs| METHODS_ON_MAP.contains(&runs.id.as_str())) {
            paths.push((runs, trace(runner, problem, &runs.method.optimizer).await?));
        }
        Ok(summary(&methods, &paths))
    }
}

impl Experiment for Budget {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        runner.defer_previews();
        match &self.source {
            ProblemSource::Network(setup) => Box::pin(self.on_network(runner, setup)),
            ProblemSource::Landscape(landscape) => Box::pin(self.on_landscape(runner, landscape)),
        }
    }
}
