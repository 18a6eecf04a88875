//! The convection equation, whose three conditions are the constraints.

use super::method::{Convection, Course, Form};
use super::{FIXED_COLOUR, Setting, WEIGHTS, divergences};
use serde_json::json;
use std::f64::consts::TAU;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::random::Stream;
use talweg_core::report::{Arrays, Axis, Body, Field, Figure, Layer, Plot, Point, Report, Tint, Tone};
use talweg_core::scalar::{distance, max_abs, norm};
use talweg_core::spec::{Param, Range, Reader};
use talweg_core::text::{format_significant, format_vector};
use talweg_lab::charts::{animated, counted, curve, log_axis_around, plot, row, steps_axis, swatch, table};
use talweg_lab::claims::{self, median, quantile};
use talweg_lab::paper;
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::{Activation, Initial, Network};

/// Time runs across, and x up.
const BOUNDS: [[f64; 2]; 2] = [[0.0, 1.0], [0.0, TAU]];
const GRID: [usize; 2] = [65, 64];
const CONDITIONS: [&str; 3] = ["initial", "boundary", "equation"];
/// The solution is sampled at every so many records.
const RECORDS_APART: usize = 4;

pub struct Wave {
    beta: f64,
    points: usize,
    setting: Setting,
    weights: Vec<f64>,
    seeds: Vec<u64>,
}

struct Trial {
    course: Course,
    /// On the grid: along the way, and at the end.
    solutions: Vec<Vec<f64>>,
    /// Their relative L2 errors.
    errors: Vec<f64>,
}

impl Trial {
    fn error(&self) -> f64 {
        self.errors[self.errors.len() - 1]
    }
}

type Results = MethodRuns<Form, Trial>;

/// As (x, t), row by row.
fn grid() -> Vec<Point> {
    let [times, places] = [0, 1].map(|axis| Axis::new("", BOUNDS[axis], false).samples(GRID[axis]));
    places.iter().flat_map(|&x| times.iter().map(move |&t| [x, t])).collect()
}

fn picture(arrays: &mut Arrays, values: Vec<f64>, label: &str, [low, high]: [f64; 2], tint: Tint) -> Plot {
    let tone = Tone { low, high, softness: 1e3 * (high - low) };
    let field =
        Field { label: label.into(), tint, rising: true, ..Field::new(arrays.put(&[GRID[0]], values), BOUNDS, tone) };
    plot([0, 1].map(|axis| Axis::new(["t", "x"][axis], BOUNDS[axis], false)), 1.9, vec![Layer::Field(field)])
}

impl Wave {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let param = Param::new("beta", "Speed β", "A faster wave is harder to learn.").main();
        let beta = reader.number(param.number(10.0, Range::closed(-100.0, 100.0).slider(1.0, 30.0)))?;
        let usual = [[20.0, 1.0, 5e-3, 4000.0], [1.0, 0.01, 5e-3, 4000.0], [1.0, 0.05, 5e-3, 4000.0]];
        let setting = Setting::read(reader, "simultaneous", usual, 1.0)?;
        let help = "For the initial condition, the boundary and the equation. Equal weights are always run too.";
        let weights = reader.numbers(
            Param::new("weights", "Fixed weights", help).main(),
            WEIGHTS,
            &[100.0, 100.0, 1.0],
            &|weights| {
                if weights.len() == 3 { Ok(weights) } else { Err(Error::input("Expected three weights.")) }
            },
        )?;
        let param = Param::new("points", "Points", "The fresh random places of each step.");
        let points = reader.count(param.number(32.0, Range::whole(1, 4096).log_slider(8.0, 512.0)))?;
        Ok(Self { beta, points, setting, weights, seeds: paper::read_seeds(reader, seed, 1)? })
    }

    fn exact(&self) -> Vec<f64> {
        grid().into_iter().map(|place| Convection::exact(self.beta, place)).collect()
    }

    async fn trial(&self, trials: &Trials<'_>, form: &Form, seed: u64) -> Result<Trial> {
        let network = &Network::new(&[2, 24, 24, 24, 1], 4, Activation::Tanh, false);
        let points = &|step: usize| {
            let mut stream = Stream::new(seed, "points", &[step]);
            (0..self.points).map(|_| [TAU * stream.uniform(), stream.uniform()]).collect()
        };
        let run = json!({"optimizer": "adam", "lr": self.setting.lr, "schedule": {"kind": "cosine"}});
        let problem = Convection { network, beta: self.beta, points };
        let start = network.initial_weights(Initial::UniformWithBiases, seed);
        let mut course = form.solve(trials, &problem, (&run, self.setting.steps), start).await?;
        let places = grid();
        let exact = self.exact();
        let sampled = course.thetas.iter().step_by(RECORDS_APART).chain(course.thetas.last());
        let solutions: Vec<Vec<f64>> = sampled.map(|theta| network.predict(theta, places.as_flattened())).collect();
        let errors = solutions.iter().map(|solution| distance(solution, &exact) / norm(&exact)).collect();
        course.thetas.fill(vec![]);
        Ok(Trial { course, solutions, errors })
    }

    /// The solution and its error as they are learned.
    fn field_figures(&self, arrays: &mut Arrays, own: &Trial) -> [Figure; 2] {
        let exact = self.exact();
        let steps = self.setting.steps;
        let sample =
            |step: usize| if step < steps { own.course.record_at(step) / RECORDS_APART } else { own.errors.len() - 1 };
        let solutions: Vec<Plot> =
            own.solutions.iter().map(|u| picture(arrays, u.clone(), "u", [-1.2, 1.2], Tint::Terrain)).collect();
        let error = |u: &Vec<f64>| {
            let errors: Vec<f64> = u.iter().zip(&exact).map(|(u, exact)| (u - exact).abs()).collect();
            let largest = max_abs(&errors).max(1e-12);
            (
                format!("The error, which is at most {}", format_significant(largest, 2)),
                picture(arrays, errors, "error", [0.0, largest], Tint::Alarm),
            )
        };
        let errors: Vec<(String, Plot)> = own.solutions.iter().map(error).collect();
        let caption =
            "The network's u on the first seed. It sees no values of the solution, only the three conditions.";
        [
            animated("solution", caption, steps, &mut |step| {
                (format!("The solution at step {step}"), solutions[sample(step)].clone())
            }),
            Figure { tile: true, ..animated("error", "", steps, &mut |step| errors[sample(step)].clone()) },
        ]
    }

    fn errors_figure(&self, arrays: &mut Arrays, methods: &[Results]) -> Figure {
        let points = |runs: &Results| -> Vec<Point> {
            let trial = &runs.trials[0];
            let step =
                |sample: usize| (trial.course.stride * (RECORDS_APART * sample) as f64).min(self.setting.steps as f64);
            trial.errors.iter().enumerate().map(|(sample, &error)| [step(sample), error]).collect()
        };
        let up = log_axis_around("relative L2 error", methods.iter().flat_map(points).map(|point| point[1].min(10.0)));
        let layers =
            methods.iter().rev().map(|runs| curve(arrays, &runs.title, swatch(runs.colour), &points(runs))).collect();
        let picture = plot([steps_axis("step", self.setting.steps), up], 1.45, layers);
        Figure::new("errors", "The error in training", "On the first seed.", Body::Plot(picture)).aside()
    }

    fn summary(&self, mut report: Report, methods: &[Results]) -> Report {
        let arrays = &mut report.arrays;
        let exact = Body::Plot(picture(arrays, self.exact(), "u", [-1.2, 1.2], Tint::Terrain));
        let exact = Figure { tile: true, ..Figure::new("exact", "The exact solution, sin(x − βt)", "", exact) };
        let Some(own) = methods.first().map(|runs| &runs.trials[0]) else {
            return {
                report.figures = vec![exact];
                report
            };
        };
        let cells = |runs: &Results| {
            let errors = runs.values(Trial::error);
            let range = format!(
                "{} to {}",
                format_significant(quantile(&errors, 0.0), 2),
                format_significant(quantile(&errors, 1.0), 2)
            );
            row(Some(runs.colour), vec![runs.title.clone(), format_significant(median(&errors), 2), range])
        };
        let caption = format!(
            "Over {}. The authors' weights (100, 100, 1) are meant for far longer runs.",
            counted(methods[0].trials.len(), "seed")
        );
        let [solution, error] = self.field_figures(arrays, own);
        let names = CONDITIONS.map(String::from);
        report.figures = vec![
            solution,
            exact,
            error,
            self.setting.multipliers_figure(
                arrays,
                &own.course,
                &names,
                "A squared miss is never negative, so its multiplier never falls.",
            ),
            self.errors_figure(arrays, methods),
            table(
                "summary",
                "Results",
                caption,
                &["Method", "Median error", "Range"],
                methods.iter().map(cells).collect(),
            )
            .aside(),
        ];
        let results: Vec<_> = methods.iter().map(|runs| runs.result(&[("error", &Trial::error)])).collect();
        report.result = json!({"methods": results, "constraints": names, "multipliers": own.course.last_multipliers()});
        report.timeline = Some(self.setting.steps);
        report.warnings.extend(divergences(methods, |trial| &trial.course));
        report
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let fixed = |id: &str, colour, weights: &[f64]| {
            MethodRuns::new(id, format_vector(weights, 3), colour, Form::Weighted(weights.to_vec()))
        };
        let mut methods = vec![self.setting.runs(), fixed("equal", 2, &[1.0; 3])];
        methods.extend((self.weights != [1.0; 3]).then(|| fixed("fixed", FIXED_COLOUR, &self.weights)));
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let key = runner.key(&["beta", "points", "lr", "steps"]);
        let run = async |form: &Form, seed| self.trial(trials, form, seed).await;
        let show = |methods: &[Results]| self.summary(trials.report(), methods);
        let methods = trials.compare(methods, &self.seeds, (&key, self.setting.steps), run, &show).await?;
        let beats = |other: &Results| {
            let claim = format!("Multipliers end nearer the solution than the weights {}.", other.title);
            claims::lower(
                claim,
                "The relative error",
                [&methods[0].values(Trial::error), &other.values(Trial::error)],
                true,
            )
        };
        let mut report = show(&methods);
        report.claims = methods[1..].iter().map(beats).collect();
        Ok(report)
    }
}

impl Experiment for Wave {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
