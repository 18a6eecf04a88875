//! The report, with its learning curves, its table and its result.

use super::experiment::Runs;
use super::method::policy::Policy;
use super::result::{FoarlMethodResult, FoarlResult};
use super::stages::{CURVE_INSTANCES, CurvePoint, Metrics, Trial};
use super::{Foarl, MODELS, SFT};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Entry, Figure, Form, Layer, Numbers, Point, Report, Tint};
use talweg_lab::Runner;
use talweg_lab::charts::{axis_around, counted, curve, plot, row, steps_axis, swatch, table};
use talweg_lab::comparison_charts::mean_percent;

/// What a learning curve shows.
#[derive(Clone, Copy)]
enum Metric {
    Feasibility,
    Gap,
}

impl Metric {
    fn of(self, metrics: Metrics) -> f64 {
        match self {
            Self::Feasibility => metrics.feasible,
            Self::Gap => metrics.gap,
        }
    }
}

/// A model of the first seed, after its training or during it.
#[derive(Clone, Copy)]
pub(super) struct ModelSnapshot<'a> {
    pub entry: Entry<()>,
    pub policy: &'a Policy,
    pub curve: &'a [CurvePoint],
    /// The steps of the whole training.
    pub steps: usize,
}

impl ModelSnapshot<'_> {
    /// In percent. SFT runs from 0 to 1 along the first axis, and what continues it from 1 to 2.
    fn points(&self, metric: Metric) -> Vec<Point> {
        let start = if self.entry.id == SFT.id { 0.0 } else { 1.0 };
        let point =
            |point: &CurvePoint| [start + point.step as f64 / self.steps as f64, 100.0 * metric.of(point.metrics)];
        self.curve.iter().map(point).filter(|[_, y]| y.is_finite()).collect()
    }
}

/// The feasible share and the gap, over the seeds.
fn metric_cells(runs: &Runs, metrics: fn(&Trial) -> Metrics) -> [String; 2] {
    let feasible = mean_percent(&runs.values(|trial| metrics(trial).feasible));
    let mut gaps = runs.values(|trial| metrics(trial).gap);
    gaps.retain(|gap| gap.is_finite());
    let gap = if gaps.is_empty() { "none".into() } else { mean_percent(&gaps) };
    [feasible, gap]
}

/// The answer's figure without its controls, because a change would restart the training under way.
fn without_controls(figure: Figure, model: &str) -> Figure {
    let Figure { id, title, mut body, .. } = figure;
    if let Body::Plot(plot) = &mut body {
        plot.handles.clear();
    }
    let caption = format!("An answer of the {model} model, while training goes on. Violated constraints are red.");
    Figure::new(id, title, caption, body)
}

fn method_result(runs: &Runs) -> FoarlMethodResult {
    FoarlMethodResult {
        method: runs.id.clone(),
        feasible: runs.values(|trial| trial.test.one_sample.feasible),
        gap: runs.values(|trial| trial.test.one_sample.gap),
        best_feasible: runs.values(|trial| trial.test.best_of_n.feasible),
        best_gap: runs.values(|trial| trial.test.best_of_n.gap),
        matched_heuristic_gap: runs.values(|trial| trial.test.matched_heuristic_gap),
    }
}

impl Foarl {
    pub(super) fn report(&self, runner: &Runner<'_>, methods: &[Runs], in_training: Option<ModelSnapshot>) -> Report {
        let mut report = runner.report();
        let arrays = &mut report.arrays;
        let optimum = self.question.optimum_figure(arrays);

        let methods = &methods[..methods.partition_point(|runs| !runs.trials.is_empty())];
        let mut models = vec![];
        for (entry, runs) in MODELS.into_iter().zip(methods) {
            let training = &runs.trials[0].training;
            let policy = &training.trained.policy;
            models.push(ModelSnapshot { entry, policy, curve: &training.curve, steps: training.steps });
        }
        models.extend(in_training);

        // Until the chosen model's training has begun, the latest one answers.
        let chosen = models.iter().find(|model| model.entry.id == self.question.model);
        let Some(model) = chosen.or(models.last()) else {
            report.figures = vec![optimum];
            return report;
        };
        let answers = self.answer_question(arrays, model.entry, model.policy);

        let summary = (!methods.is_empty()).then(|| self.results_table(methods));
        if in_training.is_some() {
            report.figures = vec![without_controls(answers.animation, model.entry.title)];
            report.figures.extend(summary);
            report.figures.push(answers.group);
        } else {
            report.figures = vec![answers.animation];
            report.figures.extend(summary);
            report.figures.extend([answers.group, answers.baselines]);
            report.timeline = Some(answers.animated_tokens);
        }
        report.figures.push(optimum.aside());
        report.figures.push(self.learning_curves(arrays, &models, Metric::Feasibility));
        report.figures.push(self.learning_curves(arrays, &models, Metric::Gap));
        report.figures.push(answers.best.aside());

        report.set_result(&FoarlResult {
            methods: methods.iter().map(method_result).collect(),
            heuristic: self.problem.heuristic_name().into(),
            heuristic_gap: methods.first().map(|runs| runs.values(|trial| trial.test.heuristic.gap)),
            answers: answers.result,
        });
        let cause = "No answer was feasible.";
        report.nulls = json!({"gap": cause, "best_gap": cause, "matched_heuristic_gap": cause});
        for runs in methods {
            if runs.trials.iter().any(|trial| trial.training.trained.has_diverged) {
                report.warnings.push(runs.divergence());
            }
        }
        report
    }

    fn learning_curves(&self, arrays: &mut Arrays, models: &[ModelSnapshot], metric: Metric) -> Figure {
        let (id, title, y_axis) = match metric {
            Metric::Feasibility => {
                ("feasibility", "Feasibility rate in training", Axis::new("feasible answers, %", [0.0, 102.0], false))
            }
            Metric::Gap => {
                let gaps = models.iter().flat_map(|model| model.points(metric)).map(|[_, gap]| gap);
                (
                    "gap",
                    "Optimality gap in training",
                    axis_around("gap of feasible answers, %", gaps.chain([0.0, 1.0]), 0.03),
                )
            }
        };
        let ticks = vec![(0.0, "0".into()), (1.0, self.sft.steps.to_string()), (2.0, format!("+{}", self.foarl.steps))];
        let x_axis = Axis { ticks: Some(ticks), ..steps_axis("steps of SFT, then of FOARL", 2) };

        let divider = arrays.shapes(&y_axis.range.map(|y| [1.0, y]), Form::Lines(1.0), Tint::Ink).faint(0.25);
        let mut layers: Vec<Layer> = vec![divider.into()];
        let mut numbers = Numbers::new(&["model", "step", &y_axis.label]);
        for model in models {
            layers.push(curve(arrays, model.entry.title, swatch(model.entry.colour), &model.points(metric)));
            for point in model.curve {
                numbers.push(&[model.entry.title], &[point.step as f64, 100.0 * metric.of(point.metrics)]);
            }
        }
        layers.push(numbers.layer(arrays));

        let instances = self.test_instances.min(CURVE_INSTANCES);
        let caption = format!("One sample for each of {instances} test instances, on the first seed.");
        Figure::new(id, title, caption, Body::Plot(plot([x_axis, y_axis], 1.8, layers))).aside()
    }

    fn results_table(&self, methods: &[Runs]) -> Figure {
        let mut rows = vec![];
        for runs in methods {
            let [feasible, gap] = metric_cells(runs, |trial| trial.test.one_sample);
            let [best_feasible, best_gap] = metric_cells(runs, |trial| trial.test.best_of_n);
            rows.push(row(Some(runs.colour), vec![runs.title.clone(), feasible, gap, best_feasible, best_gap]));
        }
        // The heuristic is deterministic, so its best of N is its one answer.
        let [feasible, gap] = metric_cells(&methods[0], |trial| trial.test.heuristic);
        rows.push(row(None, vec!["heuristic".into(), feasible.clone(), gap.clone(), feasible, gap]));

        let mut caption = format!(
            "On {} test instances, over {}. The gap to the optimum is a mean over the feasible answers alone. \
             The last row is the {} heuristic.",
            self.test_instances,
            counted(methods[0].trials.len(), "seed"),
            self.problem.heuristic_name(),
        );
        if let Some(more_sft) = methods.get(2) {
            let steps = more_sft.trials[0].training.steps;
            caption +=
                &format!(" “More SFT” continues SFT for {steps} steps, which read as many tokens as FOARL's passes.");
        }
        let best_of = format!("Best of {}: feasible", self.best_of);
        let best_gap = format!("Best of {}: gap", self.best_of);
        let columns = ["Method", "One sample: feasible", "One sample: gap", &best_of, &best_gap];
        table("summary", "Feasibility rate and optimality gap", caption, &columns, rows)
    }
}
