//! The `mobo-osd` lab: batches that spread along a Pareto front.

mod campaign;
pub(crate) mod fronts;
mod listing;
pub mod method;
mod outcome;
mod problems;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use crate::bayes::method::Kernel;
use crate::box_problem::{BoxProblem, MOST_EVALUATIONS, read_initial};
use crate::experiments::{self, Experiments};
use crate::planner::LARGEST_BATCH;
use crate::planner::options::{FRONT_METHODS, goal_value, read_kernel, read_reference, read_signs};
use method::{MOST_OBJECTIVES, Method, front_of, reference_beyond};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::formula::Formula;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::sobol;
use talweg_core::report::{Entry, Report};
use talweg_core::scalar::arg_max;
use talweg_core::spec::{Kind, PanelRow, Param, Prominence, Range, Reader, Shortcut, Widget, expected};
use talweg_core::text::round_to;
use talweg_lab::paper::{self, Paper};
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "mobo-osd",
    title: "Several objectives at once",
    summary: "Batch Bayesian optimization of two to six objectives, along orthogonal search directions.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read,
};

struct Mobo {
    problem: BoxProblem,
    /// For each objective, 1 if it is minimized and −1 if maximized.
    signs: Vec<f64>,
    labels: Vec<String>,
    reference: Vec<f64>,
    /// The method, and then its baselines.
    methods: Vec<Entry<Method>>,
    evaluations: usize,
    batch: usize,
    initial: usize,
    directions: usize,
    kernel: Kernel,
    seeds: Vec<u64>,
    zoom: bool,
}

fn read(reader: &mut Reader, seed: u64) -> Result<Box<dyn Experiment>> {
    let usual = if reader.peek("objectives").is_some() { "custom" } else { "dtlz2" };
    let presets = [problems::presets(), vec![experiments::preset(2)]].concat();
    let experiment: Box<dyn Experiment> = match experiments::read_table(reader, presets, usual)? {
        Some(table) => Box::new(Experiments::read(reader, table, seed, (2, LAB.id))?),
        None => Box::new(Mobo::read(reader, seed)?),
    };
    reader.resets_later_keys("preset", &[]);
    Ok(experiment)
}

fn read_objectives(reader: &mut Reader) -> Result<Vec<Formula>> {
    let param =
        Param::new("objectives", "Objectives", "Two to six formulas in x1, x2, …, each on a line of its own.").main();
    let kind = Kind::Math { multiline: true, reading: vec![] };
    reader.value(param, kind, json!(["x^2 + y^2", "(x - 1)^2 + y^2"]), &|value| {
        let lines = value.as_str().map(|text| text.lines().filter(|line| !line.trim().is_empty()).collect());
        let lines: Option<Vec<&str>> = lines.or_else(|| value.as_array()?.iter().map(Value::as_str).collect());
        let lines = lines.ok_or_else(|| expected("a list of formulas", value))?;
        if !(2..=MOST_OBJECTIVES).contains(&lines.len()) {
            return Err(Error::input(format!("There are 2 to {MOST_OBJECTIVES} objectives, not {}.", lines.len())));
        }
        Ok((lines.iter().map(|line| Formula::parse(line)).collect::<Result<_>>()?, json!(lines)))
    })
}

fn read_labels(reader: &mut Reader, count: usize) -> Result<Vec<String>> {
    let usual: Vec<String> = (1..=count).map(|m| format!("f{m}")).collect();
    reader.value(
        Param::new("labels", "Labels", "The objectives' names in the figures.").hidden(),
        Kind::Json,
        json!(usual),
        &|value| {
            let labels =
                serde_json::from_value(value.clone()).ok().filter(|labels: &Vec<String>| labels.len() == count);
            Ok((labels.ok_or_else(|| expected(&format!("a list of {count} names"), value))?, value.clone()))
        },
    )
}

fn goal_rows(labels: &[String], signs: &[f64]) -> Vec<PanelRow> {
    let row = |m: usize| {
        let option = |(label, sign)| {
            let signs: Vec<f64> = (0..signs.len()).map(|other| if other == m { sign } else { signs[other] }).collect();
            Shortcut::new(label, json!({"goal": goal_value(&signs), "reference": null}))
        };
        let options = [("Minimize", 1.0), ("Maximize", -1.0)].map(option).to_vec();
        PanelRow {
            label: labels[m].clone(),
            widgets: vec![Widget::Menu { options, chosen: usize::from(signs[m] < 0.0) }],
        }
    };
    (0..signs.len()).map(row).collect()
}

fn signed(signs: &[f64], values: &[f64]) -> Vec<f64> {
    values.iter().zip(signs).map(|(value, sign)| value * sign).collect()
}

/// A little beyond the front of a fixed sample and of each objective's own optimum, so that every method and seed is
/// measured from the same point.
fn usual_reference(problem: &BoxProblem, signs: &[f64]) -> Vec<f64> {
    let dimension = problem.space.dimension();
    let losses = |x: &[f64]| signed(signs, &problem.values(x));
    let points: Vec<Vec<f64>> = (0..256).map(|index| sobol(0, index, dimension)).collect();
    let sample: Vec<Vec<f64>> = points.iter().map(|x| losses(x)).collect();
    let optimum = |m: usize| {
        let mut loss = |x: &[f64]| (losses(x)[m], problem.gradient(m, x).iter().map(|g| signs[m] * g).collect());
        let descent = Descent { bounds: &vec![[0.0, 1.0]; dimension], steps: 30, tolerance: 0.0 };
        losses(&descent.minimize(&points[arg_max(sample.iter().map(|losses| -losses[m]))], &mut loss).0)
    };
    let sample = (0..signs.len()).map(optimum).chain(sample.clone());
    let sample: Vec<Vec<f64>> = sample.filter(|losses| losses.iter().all(|loss| loss.is_finite())).collect();
    let front: Vec<Vec<f64>> =
        sample.iter().zip(front_of(&sample)).filter(|pair| pair.1).map(|pair| pair.0.clone()).collect();
    let beyond = reference_beyond(if front.len() > 1 { &front } else { &sample }, signs.len());
    signed(signs, &beyond).iter().map(|&value| round_to(value, 6).clamp(-1e100, 1e100)).collect()
}

impl Mobo {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let formulas = read_objectives(reader)?;
        let problem = BoxProblem::read(reader, "objectives", formulas)?;
        let signs = read_signs(reader, problem.formulas.len())?;
        let labels = read_labels(reader, signs.len())?;
        reader.panel(Param::new("goals", "Goals", ""), goal_rows(&labels, &signs));
        if signs.contains(&-1.0) {
            reader.preset["reference"] = Value::Null;
        }
        let reference = read_reference(reader, signs.len(), &usual_reference(&problem, &signs))?;
        let mut method = Entry::read(reader, FRONT_METHODS, "")?;
        let param = Param::new(
            "front_estimation",
            "Front estimation (stage 3)",
            "Whether MOBO-OSD adds a patch around each solution.",
        );
        if !reader.flag(if method.method == Method::Osd { param.main() } else { param.hidden() }, true)?
            && method.method == Method::Osd
        {
            method = FRONT_METHODS[1];
        }
        let baselines =
            Entry::read_baselines(reader, FRONT_METHODS, &["ehvi", "parego", "nsga-ii", "sobol"], method.id)?;
        let mut count = |param: Param, default: f64, most: usize, slider: [f64; 2]| {
            reader.count(param.number(default, Range::whole(slider[0] as usize, most).slider(slider[0], slider[1])))
        };
        let param = Param::new("evaluations", "Evaluations", "The budget, including the initial points.").main();
        let evaluations = count(param, 60.0, MOST_EVALUATIONS, [1.0, 120.0])?;
        let batch = count(
            Param::new("batch", "Batch", "The points chosen in one round.").main(),
            4.0,
            LARGEST_BATCH,
            [1.0, 20.0],
        )?;
        let directions = count(
            Param::new("directions", "Directions", "The number of search lines.").main(),
            20.0,
            200,
            [2.0, 40.0],
        )?;
        let param = Param::new("initial", "Initial points", "Sobol points that every method begins with.");
        let initial = read_initial(reader, param, 12, evaluations)?;
        let kernel = read_kernel(reader)?;
        let seeds = paper::read_seeds(reader, seed, 5)?;
        let param = Param::new("zoom", "Only within the reference", "Leaves out the points beyond the reference.");
        let zoom = reader.flag(param.shown(Prominence::Figure), false)?;
        reader.resets("objectives", &["preset", "reference", "labels"]);
        let methods = [vec![method], baselines].concat();
        Ok(Self {
            problem,
            signs,
            labels,
            reference,
            methods,
            evaluations,
            batch,
            initial,
            directions,
            kernel,
            seeds,
            zoom,
        })
    }
}

impl Experiment for Mobo {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "With several objectives there is no best point, but a front of trade-offs. MOBO-OSD lays a simplex \
                   across the results so far and sends parallel lines through it. On each line it finds the point that its \
                   models put farthest ahead, and grows a patch of the front around that. The batch takes the candidates \
                   that add most hypervolume, each from another line.",
            formula: &[
                "<munder><mo movablelimits=\"false\">max</mo><mi>x</mi></munder><mspace width=\"0.2em\"/><mi>λ</mi><mo>=</mo><mtext>(</mtext><mi>μ</mi><mtext>(</mtext><mi>x</mi><mtext>)</mtext><mo>−</mo><mi>β</mi><mtext>)</mtext><mo>⋅</mo><mi>n</mi>",
                "<mtext>subject to</mtext><mspace width=\"0.6em\"/><mtext>|</mtext><mi>μ</mi><mtext>(</mtext><mi>x</mi><mtext>)</mtext><mo>−</mo><mi>β</mi><mo>−</mo><mi>λ</mi><mi>n</mi><mtext>|</mtext><mo>≤</mo><mn>1.96</mn><mspace width=\"0.2em\"/><mi>σ</mi><mtext>(</mtext><mi>x</mi><mtext>)</mtext>",
            ],
            citation: "Ngo et al., “MOBO-OSD: Batch Multi-Objective Bayesian Optimization via Orthogonal Search Directions”, \
                       NeurIPS 2025, arXiv 2510.20872.",
            fidelity: "Neither the paper nor its code was available. The four stages follow a detailed summary, and the \
                       tangent system follows DGEMO. The scaling, the explicit λ, the starts, the solver (Adam, where the \
                       authors use SLSQP), the patches' range and the GP's settings are a reconstruction, and the authors' \
                       filter of candidates into cells is left out. Hypervolume and EHVI are checked against pymoo and \
                       BoTorch. The budget is 60 evaluations by default, not the paper's own.",
            tries: vec![
                Shortcut::new(
                    "Compare with and without stage 3",
                    json!({"baselines": ["no-front-estimation", "ehvi"]}),
                ),
                Shortcut::new("Turn a front of three objectives", json!({"preset": "dtlz2-3"})),
                Shortcut::new("Plan your own experiments", json!({"preset": "table"})),
            ],
        })
    }
}
