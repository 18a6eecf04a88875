//! Interpolation: the loss of every class is required to be zero.

use super::method::{Course, Form, Interpolation};
use super::{FIXED_COLOUR, Setting, WEIGHTS, divergences};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::input::Dataset;
use talweg_core::report::{self, Arrays, Figure, Report};
use talweg_core::scalar::{arg_max, extent};
use talweg_core::spec::{Param, Range, Reader};
use talweg_core::text::format_significant;
use talweg_lab::charts::{animated, counted, log_axis_around, plot, row, table};
use talweg_lab::claims::{self, mean};
use talweg_lab::comparison_charts::{bars, export, mean_percent, named_axis, tint};
use talweg_lab::dataset::Need;
use talweg_lab::paper;
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::DIGITS;
use talweg_perceptron::split::Material;
use talweg_perceptron::{Activation, Initial, Network};

const WIDTH: usize = 32;
const BATCH: usize = 128;
/// The losses of the classes are measured at every so many records.
const RECORDS_APART: usize = 4;

pub struct Classes {
    material: Material,
    setting: Setting,
    decay: f64,
    weight: f64,
    seeds: Vec<u64>,
}

struct Trial {
    course: Course,
    /// Each class's training loss along the way, and at the end.
    earlier: Vec<Vec<f64>>,
    losses: Vec<f64>,
    accuracy: f64,
}

impl Trial {
    fn worst(&self) -> f64 {
        extent(self.losses.iter().copied())[1]
    }

    fn unevenness(&self) -> f64 {
        self.worst() / extent(self.losses.iter().copied())[0]
    }
}

type Results = MethodRuns<Form, Trial>;

fn network(data: &Dataset) -> Network {
    Network::new(&[data.features.len(), WIDTH, data.classes.len()], 2, Activation::Relu, true)
}

impl Classes {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let material = Material::read(reader, &[DIGITS], Need::Classes, 0.668)?;
        let usual = [[20.0, 0.05, 0.1, 2000.0], [1.0, 3e-3, 0.1, 2000.0], [1.0, 0.01, 0.05, 2000.0]];
        // The classes' first losses are large, so a heavier penalty would overshoot.
        let setting = Setting::read(reader, "simultaneous", usual, 0.1)?;
        let param =
            Param::new("weight", "Fixed weight w", "The baseline minimises w times the mean cross-entropy.").main();
        let weight = reader.number(param.number(8.0, WEIGHTS.log_slider(0.25, 32.0)))?;
        let param = Param::new("weight_decay", "Weight decay", "The only thing that the constrained run minimises.");
        let decay = reader.number(param.number(5e-3, Range::closed(0.0, 10.0).log_slider(1e-4, 0.1)))?;
        Ok(Self { material, setting, decay, weight, seeds: paper::read_seeds(reader, seed, 5)? })
    }

    async fn trial(&self, trials: &Trials<'_>, data: &Dataset, form: &Form, seed: u64) -> Result<Trial> {
        let [train, test] = self.material.split(data, seed, &|_| false)?.examples();
        let network = &network(data);
        let problem =
            Interpolation { network, train: &train, batch: BATCH, seed, pools: matches!(form, Form::Weighted(_)) };
        let run = json!({"optimizer": "momentum", "lr": self.setting.lr, "weight_decay": self.decay, "schedule": {"kind": "cosine"}});
        let start = network.initial_weights(Initial::UniformWithBiases, seed);
        let mut course = form.solve(trials, &problem, (&run, self.setting.steps), start).await?;
        let drawn = course.thetas.iter().step_by(RECORDS_APART).filter(|_| seed == self.seeds[0]);
        let earlier = drawn.map(|theta| problem.class_losses(theta)).collect();
        let losses = problem.class_losses(course.theta());
        let accuracy = network.score(course.theta(), &test).accuracy;
        // Only the last weights are needed from here on.
        course.thetas.iter_mut().rev().skip(1).for_each(|theta| *theta = vec![]);
        Ok(Trial { course, earlier, losses, accuracy })
    }

    fn losses_figure(&self, arrays: &mut Arrays, names: &[String], methods: &[Results]) -> Figure {
        let ends = methods.iter().flat_map(|runs| runs.trials[0].losses.iter().map(|loss| loss.max(1e-6) / 2.0));
        let up = log_axis_around("training loss", ends.chain([libm::log(names.len() as f64)]));
        let picture = &mut |step: usize| {
            let layer = |(runs, sides): (&Results, [f64; 2])| {
                let trial = &runs.trials[0];
                let earlier = trial
                    .earlier
                    .get(trial.course.record_at(step) / RECORDS_APART)
                    .filter(|_| step < self.setting.steps);
                let outlines = bars(earlier.unwrap_or(&trial.losses), up.range[0], sides);
                arrays.pieces(&outlines, report::Form::Region, tint(runs.colour)).faint(0.8).named(&runs.title).into()
            };
            let layers = methods.iter().zip([[-0.38, -0.02], [0.02, 0.38]]).map(layer).collect();
            (format!("Each class's loss at step {step}"), plot([named_axis("class", names), up.clone()], 2.2, layers))
        };
        animated(
            "losses",
            "On the first seed. A class that lags gains weight, so the losses end more even.",
            self.setting.steps,
            picture,
        )
    }

    fn difficulty_figure(&self, arrays: &mut Arrays, names: &[String], own: &Results) -> Figure {
        let course = &own.trials[0].course;
        let up =
            report::Axis::new("multiplier μ", [0.0, 1.05 * extent(course.multipliers.concat())[1].max(1e-6)], false);
        let picture = &mut |step: usize| {
            let mu = &course.multipliers[course.record_at(step)];
            let layers = vec![
                arrays.pieces(&bars(mu, 0.0, [-0.3, 0.3]), report::Form::Region, tint(own.colour)).faint(0.8).into(),
            ];
            let title = format!("The largest multiplier is that of “{}”", names[arg_max(mu.iter().copied())]);
            (title, plot([named_axis("class", names), up.clone()], 3.2, layers))
        };
        animated(
            "difficulty",
            "The multipliers rank the classes by how hard they are to fit.",
            self.setting.steps,
            picture,
        )
    }

    fn summary(&self, mut report: Report, names: &[String], methods: &[Results]) -> Report {
        let result = |runs: &Results| {
            runs.result(&[
                ("worst_loss", &Trial::worst),
                ("unevenness", &Trial::unevenness),
                ("accuracy", &|trial| trial.accuracy),
            ])
        };
        let cells = |runs: &Results| {
            let [worst, unevenness] =
                [Trial::worst, Trial::unevenness].map(|measure| format_significant(mean(&runs.values(measure)), 2));
            row(
                Some(runs.colour),
                vec![runs.title.clone(), worst, unevenness, mean_percent(&runs.values(|trial| trial.accuracy))],
            )
        };
        let arrays = &mut report.arrays;
        report.figures = vec![self.losses_figure(arrays, names, methods)];
        let Some(own) = methods.first() else { return report };
        let course = &own.trials[0].course;
        report.nulls = json!({"unevenness": "A class is fitted with a loss of 0, which leaves no ratio."});
        report.result = json!({"methods": Vec::from_iter(methods.iter().map(result)), "constraints": names, "multipliers": course.last_multipliers()});
        let caption = format!("Means over {}.{}", counted(own.trials.len(), "seed"), self.material.source.credit());
        report.figures.extend([
            self.setting.multipliers_figure(
                arrays,
                course,
                names,
                "A loss is never negative, so its multiplier never falls.",
            ),
            self.difficulty_figure(arrays, names, own),
            table(
                "summary",
                "Results",
                caption,
                &["Method", "Worst loss", "Worst ÷ best", "Test accuracy"],
                methods.iter().map(cells).collect(),
            )
            .aside(),
        ]);
        report.timeline = Some(self.setting.steps);
        report.warnings.extend(divergences(methods, |trial| &trial.course));
        report
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let title = format!("w = {}", format_significant(self.weight, 3));
        let methods = vec![
            self.setting.runs(),
            MethodRuns::new("fixed", &title, FIXED_COLOUR, Form::Weighted(vec![self.weight])),
        ];
        let trials = &Trials::new(runner, 2 * self.seeds.len());
        let data = self.material.load(runner).await?;
        let key = Material::key(runner, &["preset", "seed", "lr", "steps", "weight_decay"]);
        let run = async |form: &Form, seed| self.trial(trials, &data, form, seed).await;
        let show = |methods: &[Results]| self.summary(trials.report(), &data.classes, methods);
        let methods = trials.compare(methods, &self.seeds, (&key, self.setting.steps), run, &show).await?;

        let [unevenness, accuracies] = [Trial::unevenness, |trial: &Trial| trial.accuracy]
            .map(|measure| [0, 1].map(|index| methods[index].values(measure)));
        let mut report = show(&methods);
        report.claims = vec![
            claims::lower(
                format!("The classes are fitted more evenly than with {title}."),
                "The worst over the best class's loss",
                [&unevenness[0], &unevenness[1]],
                true,
            ),
            claims::better(
                format!("The model is more accurate than with {title}."),
                "The test accuracy",
                [&accuracies[0], &accuracies[1]],
                1.0,
                0.005,
            ),
        ];
        let split = self.material.split(&data, self.seeds[0], &|_| false)?;
        let answers = network(&data).classify(methods[0].trials[0].course.theta(), &split.data.rows.concat());
        let rows = split.listing(Some(&self.material), |row| vec![data.classes[answers[row]].clone()]);
        let caption = "Of the constrained model of the first seed.";
        report.figures.push(
            export("predictions", "The predictions", caption, &["row", "part", "class", "prediction"], rows).aside(),
        );
        Ok(report)
    }
}

impl Experiment for Classes {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
