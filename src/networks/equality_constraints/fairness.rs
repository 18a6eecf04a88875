//! Fairness: every group gets the same rate of positive decisions.

use super::method::{Course, Criterion, Fairness, Form, Rates};
use super::{COLOUR, FIXED_COLOUR, FORM_KEYS, Setting, WEIGHTS, divergences};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::{Dataset, samples};
use talweg_core::report::{self, Arrays, Axis, Body, Figure, Layer, Point, Report, Tint};
use talweg_core::scalar::{extent, max_abs, sorted_by};
use talweg_core::spec::{Choice, Param, Range, Reader};
use talweg_core::text::{format_exact, format_rounded, format_significant};
use talweg_lab::charts::{animated, counted, curve, log_axis_around, plot, row, swatch, table};
use talweg_lab::claims::{self, mean};
use talweg_lab::comparison_charts::{bars, export, mean_percent, named_axis, tint};
use talweg_lab::dataset::{Need, Sample};
use talweg_lab::paper;
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::split::{Material, Split};

const ADULT: Sample = Sample {
    id: "adult",
    title: "Adult (income, by sex and race)",
    load: samples::adult,
    is_scaled: false,
    credit: " Data: Becker and Kohavi, UCI Machine Learning Repository, CC BY 4.0.",
};
const MOST_SWEPT: usize = 12;

pub struct Groups {
    material: Material,
    criterion: Criterion,
    setting: Setting,
    /// The baseline's weight first.
    weights: Vec<f64>,
    seeds: Vec<u64>,
}

struct Trial {
    course: Course,
    /// On the training rows, at each record.
    train: Vec<Rates>,
    test: Rates,
}

impl Trial {
    fn violation(&self) -> f64 {
        if self.course.has_diverged { f64::NAN } else { max_abs(&self.train[self.train.len() - 1].constraints) }
    }
}

type Results = MethodRuns<Form, Trial>;

impl Groups {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let material = Material::read(reader, &[ADULT], Need::Groups, 0.7)?;
        let criteria =
            Choice::list(&[("parity", "Equal rates"), ("prescribed", "A prescribed rate"), ("odds", "Equalised odds")]);
        let param =
            Param::new("criterion", "Require", "Equalised odds asks for equal rates within each true class.").main();
        let rate = Param::new("rate", "Rate r", "The share of positive decisions in every group.").main();
        let criterion = match reader.choice(param, criteria, "parity")?.as_str() {
            "parity" => Criterion::Parity,
            "odds" => Criterion::EqualisedOdds,
            _ => Criterion::Prescribed(reader.number(rate.number(0.3, Range::FRACTION.slider(0.05, 0.95)))?),
        };
        // The plain forms keep swinging about a prescribed rate.
        let form = if criterion == Criterion::Parity { "nested" } else { "augmented" };
        let usual = [[20.0, 0.1, 0.05, 10_000.0], [1.0, 1e-3, 0.2, 8000.0], [1.0, 0.05, 0.05, 2000.0]];
        let setting = Setting::read(reader, form, usual, 1.0)?;
        reader.resets("criterion", &[FORM_KEYS, &["form"]].concat());
        let param = Param::new("weight", "Fixed weight w", "The baseline adds wΣc² to the loss.").main();
        let mut weights = vec![reader.number(param.number(100.0, WEIGHTS.log_slider(0.1, 10_000.0)))?];
        let param =
            Param::new("sweep", "Other weights", "More of the baseline's weights. With 0, nothing is required.");
        let others = reader.numbers(param, WEIGHTS, &[0.0, 1.0, 10.0, 1000.0], &|others| match others.len() {
            ..=MOST_SWEPT => Ok(others),
            _ => Err(Error::input(format!("There are at most {MOST_SWEPT} other weights."))),
        })?;
        for other in sorted_by(&others, |&weight| weight) {
            weights.extend((!weights.contains(&other)).then_some(other));
        }
        Ok(Self { material, criterion, setting, weights, seeds: paper::read_seeds(reader, seed, 1)? })
    }

    async fn trial(&self, trials: &Trials<'_>, data: &Dataset, form: &Form, seed: u64) -> Result<Trial> {
        let Split { data, train, test } = self.material.split(data, seed, &|_| false)?;
        let [train, test] = [train, test].map(|rows| Fairness::new(&data, &rows, self.criterion));
        train.refuse_empty_groups(&data).map_err(|error| error.at("groups"))?;
        let run = json!({"optimizer": "adam", "lr": self.setting.lr});
        let start = vec![0.0; data.features.len() + 1];
        let course = form.solve(trials, &train, (&run, self.setting.steps), start).await?;
        Ok(Trial {
            train: course.thetas.iter().map(|theta| train.rates(theta)).collect(),
            test: test.rates(course.theta()),
            course,
        })
    }

    fn rates_figure(&self, arrays: &mut Arrays, names: &[String], methods: &[Results]) -> Figure {
        let own = &methods[0].trials[0];
        let free = methods.iter().find(|runs| matches!(runs.method, Form::Penalty(0.0)));
        let free = free.and_then(|runs| runs.trials[0].train.last());
        let highest = extent(own.train.iter().skip(1).chain(free).flat_map(|rates| rates.soft.clone()))[1];
        let across = Axis::new("rate of positive decisions", [0.0, (1.25 * highest).clamp(0.1, 1.0)], false);
        let flat = |values: &[f64], sides| -> Vec<[Point; 4]> {
            bars(values, 0.0, sides).iter().map(|bar| bar.map(|[place, rate]| [rate, place])).collect()
        };
        let picture = &mut |step: usize| {
            let rates = &own.train[own.course.record_at(step)];
            let mut layers = Vec::<Layer>::new();
            let aims = rates.soft.iter().zip(&rates.constraints).enumerate();
            let aims: Vec<[Point; 2]> =
                aims.map(|(place, (soft, c))| [-0.5, 0.5].map(|side| [soft - c, place as f64 + side])).collect();
            layers.push(
                arrays
                    .pieces(&flat(&rates.soft, [-0.1, 0.34]), report::Form::Region, tint(COLOUR))
                    .faint(0.8)
                    .named("constrained")
                    .into(),
            );
            let grey =
                free.map(|free| arrays.pieces(&flat(&free.soft, [-0.34, -0.14]), report::Form::Region, Tint::Ink));
            layers.extend(grey.map(|grey| grey.faint(0.25).named("unconstrained, at its end").into()));
            layers.push(arrays.pieces(&aims, report::Form::Dashes(1.3), Tint::Ink).named("required").into());
            let title = format!(
                "At step {step}, the worst group is off by {}",
                format_significant(max_abs(&rates.constraints), 2)
            );
            (title, plot([across.clone(), named_axis("", names)], 7.5 / (names.len() as f64).max(3.5), layers))
        };
        let caption = "Each group's mean soft decision σ(8(p − ½)) on the training rows of the first seed.";
        animated("rates", caption, self.setting.steps, picture)
    }

    fn weights_figure(arrays: &mut Arrays, methods: &[Results]) -> Option<Figure> {
        let violation = |runs: &Results| mean(&runs.values(Trial::violation)).max(1e-12);
        let dot = |runs: &Results| {
            if let Form::Penalty(weight @ 1e-12..) = runs.method { Some([weight, violation(runs)]) } else { None }
        };
        let dots = sorted_by(&methods.iter().filter_map(dot).collect::<Vec<Point>>(), |dot| dot[0]);
        let across = log_axis_around(
            "fixed weight w",
            dots.iter().map(|dot| dot[0]).chain([dots.first()?[0] / 2.0, 2.0 * dots.last()?[0]]),
        );
        let level = across.range.map(|end| [end, violation(&methods[0])]);
        let up =
            log_axis_around("worst violation", dots.iter().chain(&level).flat_map(|dot| [dot[1] / 1.5, dot[1] * 1.5]));
        let layers = vec![
            curve(arrays, "fixed", swatch(FIXED_COLOUR), &dots),
            arrays.shapes(&dots, report::Form::Dots(3.0), tint(FIXED_COLOUR)).into(),
            curve(arrays, &methods[0].title, swatch(COLOUR), &level),
        ];
        let caption = "Each dot is a whole run with a fixed weight. A large enough one does as well as the multipliers, once it is found.";
        Some(
            Figure::new(
                "weights",
                "What a fixed weight achieves",
                caption,
                Body::Plot(plot([across, up], 1.45, layers)),
            )
            .aside(),
        )
    }

    fn results(&self, methods: &[Results]) -> Figure {
        let cells = |runs: &Results| {
            let violation = mean(&runs.values(Trial::violation));
            let gap = mean(&runs.values(|trial| trial.test.gap));
            let accuracy = mean_percent(&runs.values(|trial| trial.test.accuracy));
            row(
                Some(runs.colour),
                vec![runs.title.clone(), format_significant(violation, 2), format_significant(gap, 2), accuracy],
            )
        };
        let caption = format!(
            "Means over {}. The gap is the highest less the lowest group's share of positive decisions. On the test rows it \
             includes the error of sampling.{}",
            counted(methods[0].trials.len(), "split"),
            self.material.source.credit()
        );
        table(
            "summary",
            "Results",
            caption,
            &["Method", "Training violation", "Test gap", "Test accuracy"],
            methods.iter().map(cells).collect(),
        )
    }

    fn exports(&self, split: &Split, theta: &[f64]) -> [Figure; 2] {
        let data = &split.data;
        let chances = Fairness::new(data, &Vec::from_iter(0..data.rows.len()), self.criterion).chances(theta);
        let decision = |row: usize| {
            let class = data.classes[usize::from(chances[row] > 0.5)].clone();
            vec![data.group_names[data.groups[row]].clone(), format_rounded(chances[row], 6), class]
        };
        let columns = ["row", "part", "class", "group", &format!("chance of {}", data.classes[1]), "decision"];
        let names = data.features.iter().map(String::as_str).chain(["(constant)"]);
        let coefficients = names.zip(theta).map(|(name, &value)| vec![name.into(), format_exact(value)]).collect();
        [
            export(
                "predictions",
                "The decisions",
                "Of the constrained model of the first seed.",
                &columns,
                split.listing(Some(&self.material), decision),
            ),
            export(
                "model",
                "The model",
                "For quantities standardised on the training rows.",
                &["feature", "coefficient"],
                coefficients,
            )
            .aside(),
        ]
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let fixed = |(index, &weight): (usize, &f64)| {
            let (title, colour) = if weight == 0.0 {
                ("unconstrained".into(), 9)
            } else {
                (format!("w = {}", format_significant(weight, 3)), FIXED_COLOUR)
            };
            MethodRuns::new(
                if index == 0 { "fixed".into() } else { format!("w = {weight}") },
                title,
                colour,
                Form::Penalty(weight),
            )
        };
        let methods: Vec<Results> =
            [self.setting.runs()].into_iter().chain(self.weights.iter().enumerate().map(fixed)).collect();
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let data = self.material.load(runner).await?;
        let first = self.material.split(&data, self.seeds[0], &|_| false)?;
        let problem = Fairness::new(&first.data, &first.train, self.criterion);
        let names = problem.names(&data);
        let show = |methods: &[Results]| {
            let mut report = trials.report();
            let Some(own) = methods.first().map(|runs| &runs.trials[0]) else {
                // Until the first run ends, the picture is that of the model before training.
                let theta = vec![0.0; data.features.len() + 1];
                let course = Course { stride: 1.0, thetas: vec![theta.clone()], ..Course::default() };
                let rates = problem.rates(&theta);
                let trial = Trial { course, train: vec![rates.clone(); 2], test: rates };
                let untrained = MethodRuns { trials: vec![trial.into()], ..self.setting.runs() };
                let figure = self.rates_figure(&mut report.arrays, &names, &[untrained]);
                report.figures.push(Figure { title: "Before training".into(), frames: vec![], ..figure });
                return report;
            };
            let result = |runs: &Results| {
                runs.result(&[
                    ("violation", &Trial::violation),
                    ("gap", &|trial| trial.test.gap),
                    ("accuracy", &|trial| trial.test.accuracy),
                ])
            };
            let results: Vec<_> = methods.iter().map(result).collect();
            report.result =
                json!({"methods": results, "constraints": names, "multipliers": own.course.last_multipliers()});
            report.timeline = Some(self.setting.steps);
            report.warnings.extend(divergences(methods, |trial| &trial.course));
            let arrays = &mut report.arrays;
            let caption = "A positive multiplier pushes its group's rate down, and a negative one lifts it.";
            report.figures = vec![
                self.rates_figure(arrays, &names, methods),
                self.setting.multipliers_figure(arrays, &own.course, &names, caption),
                self.results(methods),
            ];
            report.figures.extend(Self::weights_figure(arrays, methods));
            report
        };
        let key = Material::key(runner, &["criterion", "rate", "lr", "steps"]);
        let run = async |form: &Form, seed| self.trial(trials, &data, form, seed).await;
        let methods = trials.compare(methods, &self.seeds, (&key, self.setting.steps), run, &show).await?;
        let mut report = show(&methods);
        let pair = [&methods[0], &methods[1]];
        let weight = format_significant(self.weights[0], 3);
        let [violations, accuracies] = [Trial::violation, |trial: &Trial| trial.test.accuracy]
            .map(|measure| pair.map(|runs| runs.values(measure)));
        report.claims = vec![
            claims::lower(
                format!("Multipliers meet the constraints more exactly than the weight {weight}."),
                "The training violation",
                [&violations[0], &violations[1]],
                true,
            ),
            claims::better(
                format!("They are more accurate than the weight {weight}."),
                "The test accuracy",
                [&accuracies[0], &accuracies[1]],
                1.0,
                0.005,
            ),
        ];
        report.figures.extend(self.exports(&first, methods[0].trials[0].course.theta()));
        Ok(report)
    }
}

impl Experiment for Groups {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
