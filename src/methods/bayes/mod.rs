//! The `bayes` lab, and `infinity-gp`, which is the same with that paper's experiment as its defaults.

mod about;
mod campaign;
mod comparison;
mod listing;
pub mod method;
mod objective;
mod pictures;
mod presets;
pub mod result;
pub(crate) mod slicer;
mod studies;
mod surfaces;

pub(crate) use listing::listing;

use crate::box_problem::{MOST_EVALUATIONS, read_initial};
use crate::experiments::{self, Experiments};
use crate::planner::Suggestion;
use crate::planner::options::{STRATEGIES, read_kernel};
use campaign::{Addition, Budget, Campaign};
use comparison::Comparison;
use method::{Inference, Kernel, Settings, Space, Strategy};
use objective::Objective;
use pictures::Pictures;
use result::{BayesBest, BayesEvaluation, BayesResult};
use serde_json::{Value, json};
use slicer::read_plane;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::Axis;
use talweg_core::report::{Arrays, Entry, Figure, Report};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut, expected, numbers_of};
use talweg_lab::offload::Offload;
use talweg_lab::paper::{self, Paper};
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "bayes",
    title: "Bayesian optimization",
    summary: "A Gaussian process chooses each next evaluation, of a formula or of your own experiments.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| read(reader, seed, LAB.id),
};

const MOST_ADDITIONS: usize = 200;
const RUN_KEYS: &[&str] = &[
    "formula",
    "constants",
    "bounds",
    "goal",
    "noise",
    "noise_size",
    "crash_size",
    "crash_rate",
    "kernel",
    "hyperparameters",
    "initial",
    "evaluations",
    "backend",
];

struct Bayes {
    lab: &'static str,
    objective: Objective,
    /// The method, and then its baselines.
    methods: Vec<Entry<Strategy>>,
    kernel: Kernel,
    inference: Inference,
    budget: Budget,
    seeds: Vec<u64>,
    additions: Vec<Addition>,
    clicks_outliers: bool,
    plane: [usize; 2],
    probe: Option<Vec<f64>>,
}

pub(crate) fn read(reader: &mut Reader, seed: u64, lab: &'static str) -> Result<Box<dyn Experiment>> {
    let mut presets = if lab == LAB.id { presets::plain() } else { presets::of_the_paper() };
    let usual = if reader.peek("formula").is_some() { "custom" } else { presets[0].0 };
    presets.push(experiments::preset(1));
    let experiment: Box<dyn Experiment> = match experiments::read_table(reader, presets, usual)? {
        Some(table) => Box::new(Experiments::read(reader, table, seed, (1, lab))?),
        None => Box::new(Bayes::read(reader, seed, lab)?),
    };
    reader.resets_later_keys("preset", &[]);
    Ok(experiment)
}

/// A point in the user's units, as one of the unit cube.
fn inside(space: &Space, x: Option<Vec<f64>>) -> Option<Vec<f64>> {
    let unit = x.filter(|x| x.len() == space.dimension()).map(|x| space.to_unit(&x));
    unit.filter(|unit| unit.iter().all(|share| (-0.01..=1.01).contains(share))).map(|unit| space.snap(&unit))
}

fn read_additions(reader: &mut Reader, space: &Space) -> Result<Vec<Addition>> {
    let help =
        "Points added after the run: {\"x\": […]} is evaluated, \"y\" gives its value, and \"crash\": true spoils it.";
    reader.value(Param::new("observations", "Your points", help).hidden(), Kind::Json, json!([]), &|value| {
        let addition = |item: &Value| {
            let is_sound = |(key, value): (&String, &Value)| match key.as_str() {
                "y" => value.as_f64().is_some_and(|y| y.abs() <= 1e100),
                key => key == "x" || (key == "crash" && value.is_boolean()),
            };
            let x =
                inside(space, numbers_of(&item["x"])).filter(|_| item.as_object().into_iter().flatten().all(is_sound));
            let x =
                x.ok_or_else(|| expected("{\"x\": […]} within the bounds, perhaps with \"y\" or \"crash\"", item))?;
            Ok(Addition { x, value: item["y"].as_f64(), crashes: item["crash"] == true })
        };
        let items = value.as_array().filter(|items| items.len() <= MOST_ADDITIONS);
        let items = items.ok_or_else(|| expected(&format!("a list of at most {MOST_ADDITIONS} points"), value))?;
        Ok((items.iter().map(addition).collect::<Result<_>>()?, value.clone()))
    })
}

impl Bayes {
    fn read(reader: &mut Reader, seed: u64, lab: &'static str) -> Result<Self> {
        let (noise, baselines, inference, evaluations, seeds) = match lab == LAB.id {
            true => ("none", &["logei", "ucb", "ts", "random"], "fitted", 50.0, 5),
            false => ("crash", &["logei", "ucb", "ts", "random"], "sampled", 60.0, 10),
        };
        let objective = Objective::read(reader, noise)?;
        let method = Entry::read(reader, STRATEGIES, lab)?;
        let methods = [vec![method], Entry::read_baselines(reader, STRATEGIES, baselines, method.id)?].concat();
        let param = Param::new("evaluations", "Evaluations", "The budget, including the initial points.").main();
        let evaluations =
            reader.count(param.number(evaluations, Range::whole(1, MOST_EVALUATIONS).slider(1.0, 120.0)))?;
        let param = Param::new("initial", "Initial points", "Uniform points that every method begins with.");
        let initial = read_initial(reader, param, 10, evaluations)?;
        let kernel = read_kernel(reader)?;
        let help = "How a single GP gets its length scales: the most probable, or by the ∞-GP's sampler.";
        let options = Choice::list(&[("fitted", "Fitted"), ("sampled", "Sampled")]);
        let is_sampled =
            reader.choice(Param::new("hyperparameters", "Length scales", help), options, inference)? == "sampled";
        let seeds = paper::read_seeds(reader, seed, seeds)?;

        let space = &objective.problem.space;
        let additions = read_additions(reader, space)?;
        let clicks = Choice::list(&[("observation", "click to evaluate"), ("outlier", "click to add an outlier")]);
        let param =
            Param::new("click", "A click adds", "What a click on the posterior does.").shown(Prominence::Figure);
        let clicks_outliers =
            reader.choice(param, clicks, if lab == LAB.id { "observation" } else { "outlier" })? == "outlier";
        let plane = read_plane(reader, space)?;
        let param =
            Param::new("probe", "Probe", "The point that slices pass through. Without it, that is the best one.")
                .hidden();
        let probe = reader.numbers(param, Range::ANY, &[], &|probe| match probe.is_empty()
            || inside(space, Some(probe.clone())).is_some()
        {
            true => Ok(probe),
            false => Err(Error::input("The probe is a point within the bounds.")),
        })?;
        reader.resets("formula", &["preset", "noise_size", "crash_size", "observations", "probe"]);
        reader
            .shortcuts
            .extend((!additions.is_empty()).then(|| Shortcut::new("Remove my points", json!({"observations": null}))));
        let inference = if is_sampled { Inference::Sampled } else { Inference::Fitted };
        let budget = Budget { initial, evaluations };
        let probe = inside(space, Some(probe));
        Ok(Self { lab, objective, methods, kernel, inference, budget, seeds, additions, clicks_outliers, plane, probe })
    }

    fn settings(&self, strategy: Strategy) -> Settings {
        Settings { strategy, kernel: self.kernel, inference: self.inference, exact: self.objective.is_exact() }
    }

    fn result(&self, campaign: &Campaign, comparison: &Comparison) -> BayesResult {
        let space = &self.objective.problem.space;
        let Campaign { trials, .. } = campaign;
        let last = campaign.last();
        let best = &trials[last.belief.recommended];
        let next = last.belief.standard.times(self.objective.sign).undo(last.belief.main().predict(&last.next));
        let entry = |trial: &campaign::Trial| BayesEvaluation {
            x: space.to_native(&trial.x),
            value: trial.measured,
            true_value: Some(trial.truth),
        };
        BayesResult {
            best: Some(BayesBest { x: space.to_native(&best.x), value: best.truth, measured: Some(best.measured) }),
            history: trials.iter().map(entry).collect(),
            suggestions: vec![Suggestion {
                x: space.to_native(&last.next),
                predicted: vec![next.mean],
                sd: vec![next.sd],
            }],
            optimum: Some(comparison.optimum()),
            methods: Some(comparison.result()),
        }
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = Offload::new(runner);
        let objective = &self.objective;
        let runs = self.seeds.len() * self.methods.len();
        let key = |method: &Entry<Strategy>, seed: u64| format!("{}{} {seed}", runner.key(RUN_KEYS), method.id);
        let method = &self.methods[0];
        let seed = self.seeds[0];
        let progress = |share: f64| runner.host.progress(share / runs as f64);
        let first =
            Campaign::run(&offload, objective, (self.settings(method.method), seed), self.budget, true, &progress);
        let first = offload.stage_by_key("campaign", key(method, seed), first).await?;
        let extended = first.with(&offload, objective, &self.additions);
        let shown =
            offload.stage_by_key("additions", key(method, seed) + &runner.key(&["observations"]), extended).await?;
        let optimum = runner.stage_by_key("optimum", runner.key(RUN_KEYS), objective.optimum(&offload)).await?;
        let mut comparison = Comparison::new(self, *optimum);
        comparison.add(0, &first.recommended);

        let report = |(figures, arrays): &(Vec<Figure>, Arrays), comparison: &Comparison| {
            let mut report = {
                let mut report = offload.report();
                report.figures = figures.clone();
                report.arrays = arrays.clone();
                report
            };
            report.figures.extend(comparison.figures(&mut report.arrays));
            report.timeline = figures[0].frames.last().map(|_| shown.trials.len() - self.budget.initial);
            report.set_result(&self.result(&shown, comparison));
            report.claims = comparison.claims();
            let undefined = shown.trials.iter().filter(|trial| trial.measured.is_nan()).count();
            report.warnings.extend((undefined > 0).then(|| {
                format!("The formula is undefined at {undefined} of the points tried. They count as the worst seen.")
            }));
            report
        };
        let pictures = Pictures { lab: self, executor: &offload };
        let final_moment = shown.last();
        let film = async {
            let still = pictures.figures(&shown, final_moment, &Default::default()).await?;
            runner.host.preview(&|| report(&still, &comparison));
            pictures.film(&first).await
        };
        let film = offload.stage_by_key("film", key(method, seed) + &runner.key(&["across", "up"]), film).await?;
        let figures = pictures.figures(&shown, final_moment, &film).await?;

        let pairs =
            self.seeds.iter().flat_map(|&seed| self.methods.iter().enumerate().map(move |method| (seed, method)));
        for (done, (seed, (index, method))) in pairs.enumerate().skip(1) {
            let run = async {
                if index == 0 || done == 1 {
                    runner.host.preview(&|| report(&figures, &comparison));
                }
                let progress = |share: f64| runner.host.progress((done as f64 + share) / runs as f64);
                Ok(Campaign::run(
                    &offload,
                    objective,
                    (self.settings(method.method), seed),
                    self.budget,
                    false,
                    &progress,
                )
                .await?
                .recommended)
            };
            let recommended = offload
                .stage_by_key(&format!("{} {}", method.id, seed - self.seeds[0]), key(method, seed), run)
                .await?;
            comparison.add(index, &recommended);
        }
        Ok(report(&figures, &comparison))
    }
}

impl Experiment for Bayes {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(if self.lab == LAB.id && !self.methods[0].method.is_mixture() {
            about::bayes()
        } else {
            about::infinity_gp(self.lab)
        })
    }
}

pub(crate) fn input_axis(input: &method::Input) -> Axis {
    Axis::new(input.name.clone(), input.bounds, input.log)
}
