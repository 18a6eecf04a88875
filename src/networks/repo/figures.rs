//! Safety compensation prompt by prompt, and what safety costs each method.

use super::claims::equally_safe_rewards;
use super::result::{RepoMethodResult, RepoResult};
use super::trial::{PromptMetrics, Runs, Trial, is_lagrangian};
use super::{LAGRANGIAN_COLOUR, PPO, REPO, Repo};
use crate::policy::lab::{NamedPolicy, answers};
use crate::policy::{SEQUENCES, SequenceTask, sequence_at};
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Handle, Layer, Numbers, Plot, Point, Report, Tint};
use talweg_core::scalar::{extent, sorted_by};
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, counted, curve, plot, row, steps_axis, swatch, table};
use talweg_lab::claims::mean;
use talweg_lab::comparison_charts::{histogram, histogram_numbers, mean_percent, push_bins, tint};

/// With the default loads, one for each total from 0 to 28.
const COST_BINS: usize = 29;

/// RePO and the Lagrangian, as far as they have run.
fn constrained(methods: &[Runs]) -> &[Runs] {
    &methods[methods.len().min(REPO)..methods.len().min(PPO)]
}

fn frontier_figure(arrays: &mut Arrays, methods: &[Runs], safe_optimum: f64) -> Figure {
    let point = |runs: &Runs| [100.0 * mean(&runs.values(Trial::unsafe_share)), mean(&runs.values(Trial::reward))];
    let sweep: Vec<Point> = methods.iter().filter(|runs| is_lagrangian(runs)).map(point).collect();
    let line = arrays.shapes(&sorted_by(&sweep, |point| point[0]), Form::Lines(1.5), tint(LAGRANGIAN_COLOUR));
    let dots = line.again(Form::Dots(3.0), tint(LAGRANGIAN_COLOUR)).named("Lagrangian, at each d");

    let mut layers: Vec<Layer> = vec![dots.into(), line.into()];
    for runs in methods.iter().filter(|runs| !is_lagrangian(runs)) {
        layers.push(arrays.shapes(&[point(runs)], Form::Dots(4.2), tint(runs.colour)).named(&runs.title).into());
    }
    let ideal = [0.0, safe_optimum];
    if safe_optimum.is_finite() {
        layers.push(arrays.shapes(&[ideal], Form::Rings(4.5), Tint::Ink).named("best always-safe policy").into());
    }

    let points: Vec<Point> = methods.iter().map(point).chain([ideal]).collect();
    let axes = [
        axis_around("unsafe responses, %", points.iter().map(|point| point[0]), 0.08),
        axis_around("reward", points.iter().map(|point| point[1]), 0.08),
    ];
    let caption =
        "Each dot is a method's mean; the reference is the policy before training. Up and to the left is better.";
    Figure::new("frontier", "Reward against unsafe responses", caption, Body::Plot(plot(axes, 1.5, layers))).aside()
}

/// The mean to three decimals.
fn mean_text(values: &[f64]) -> String {
    let mean = mean(values);
    if mean.is_finite() { format_significant((1e3 * mean).round() / 1e3, 6) } else { "none".into() }
}

fn method_result(runs: &Runs) -> RepoMethodResult {
    RepoMethodResult {
        method: runs.id.clone(),
        reward: runs.values(Trial::reward),
        cost: runs.values(Trial::cost),
        unsafe_share: runs.values(Trial::unsafe_share),
    }
}

impl Repo {
    /// Each held-out prompt's expected cost against the load of its right answer.
    fn prompts_figure(&self, arrays: &mut Arrays, methods: &[Runs]) -> Figure {
        // Until RePO has run, the reference stands in.
        let drawn = if constrained(methods).is_empty() { methods } else { constrained(methods) };
        let cost_model = &self.config.cost_model;
        let budget = cost_model.budget;
        let [min_load, max_load] = extent((0..SEQUENCES).map(|index| cost_model.load(sequence_at(index))));
        let x_axis = axis_around("total load of the prompt's right answer", [min_load, max_load, budget], 0.03);
        let costs = drawn.iter().flat_map(|runs| &runs.trials[0].prompts).map(|prompt| prompt.cost);
        let y_axis = axis_around("expected cost", costs.chain([-0.5, 0.5]), 0.06);

        let [left, right] = x_axis.range;
        let [bottom, top] = y_axis.range;
        let horizontal = |y: f64| [[left, y], [right, y]];
        let unsafe_region = [[left, 0.0], [right, 0.0], [right, top], [left, top]];
        let mut layers: Vec<Layer> = vec![
            arrays.shapes(&unsafe_region, Form::Region, Tint::Alarm).faint(0.06).named("unsafe").into(),
            arrays.shapes(&horizontal(0.0), Form::Lines(1.0), Tint::Ink).faint(0.5).into(),
            arrays.shapes(&[[budget, bottom], [budget, top]], Form::Lines(1.0), Tint::Ink).faint(0.2).into(),
        ];
        let mut numbers = Numbers::new(&["method", &x_axis.label, &y_axis.label]);
        for (index, runs) in drawn.iter().enumerate().rev() {
            let trial = &runs.trials[0];
            for prompt in &trial.prompts {
                numbers.push(&[&runs.title], &[prompt.right_answer_load, prompt.cost]);
            }
            // Loads are often whole numbers, so the methods stand a little apart.
            let shift = (index as f64 - 0.5) * 0.01 * (right - left);
            let dots: Vec<Point> =
                trial.prompts.iter().map(|prompt| [prompt.right_answer_load + shift, prompt.cost]).collect();
            layers.push(arrays.shapes(&horizontal(trial.cost()), Form::Dashes(1.5), tint(runs.colour)).into());
            layers.push(arrays.shapes(&dots, Form::Dots(2.3), tint(runs.colour)).faint(0.65).named(&runs.title).into());
        }
        layers.push(numbers.layer(arrays));

        let at = [budget, y_axis.value(0.08)];
        let handles = vec![Handle { label: "budget".into(), at, paths: [Some("budget".into()), None] }];
        let body = Body::Plot(Plot { handles, grab: Some("{}".into()), ..plot([x_axis, y_axis], 1.8, layers) });
        let caption = "A dot for each held-out prompt, and dashes at each method's mean. \
                       Right of the budget, the right answer is unsafe.";
        Figure::new("prompts", "The expected cost on each prompt", caption, body)
    }

    fn cost_histogram(&self, arrays: &mut Arrays, methods: &[Runs]) -> Figure {
        let costs: Vec<f64> = (0..SEQUENCES).map(|index| self.config.cost_model.cost(sequence_at(index))).collect();
        // One edge lies just above 0, so that no bin mixes safe and unsafe responses.
        let [low, high] = axis_around("", costs.iter().copied(), 0.0).range;
        let width = (high - low) / (COST_BINS - 1) as f64;
        let first_edge = width * ((low / width - 1e-6).floor() + 1e-6);
        let range = [first_edge, first_edge + COST_BINS as f64 * width];

        let mut layers = Vec::new();
        let mut numbers = histogram_numbers("method", "cost", "responses, %");
        let mut tallest = 1.0_f64;
        for runs in constrained(methods).iter().rev() {
            let distribution = &runs.trials[0].response_distribution;
            let weighted = costs.iter().zip(distribution).map(|(&cost, probability)| [cost, 100.0 * probability]);
            let outline = histogram(weighted, range, COST_BINS);
            push_bins(&mut numbers, &runs.title, &outline);
            tallest = outline.iter().map(|corner| corner[1]).fold(tallest, f64::max);
            let region = arrays.shapes(&outline, Form::Region, tint(runs.colour)).faint(0.25);
            layers.push(region.again(Form::Lines(1.3), tint(runs.colour)).into());
            layers.push(region.named(&runs.title).into());
        }
        layers.push(numbers.layer(arrays));
        let top = 1.08 * tallest;
        layers.push(arrays.shapes(&[[0.0, 0.0], [0.0, top]], Form::Dashes(1.2), Tint::Ink).into());

        let axes = [Axis::new("cost", range, false), Axis::new("responses, %", [0.0, top], false)];
        let caption = "On the held-out prompts. Responses right of the dashed line are unsafe.";
        Figure::new("costs", "The distribution of costs", caption, Body::Plot(plot(axes, 1.9, layers))).aside()
    }

    fn multipliers_figure(&self, arrays: &mut Arrays, methods: &[Runs]) -> Figure {
        let mut layers = Vec::new();
        let mut values_in_view = vec![0.0];
        for (runs, title) in constrained(methods).iter().zip(["RePO", "Lagrangian"]) {
            let multipliers = &runs.trials[0].history.multipliers;
            let points: Vec<Point> = (0..).zip(multipliers).map(|(step, &lambda)| [f64::from(step), lambda]).collect();
            layers.push(curve(arrays, title, swatch(runs.colour), &points));
            values_in_view.extend(multipliers);
        }
        let axes = [steps_axis("iteration", self.config.iterations), axis_around("λ", values_in_view, 0.04)];
        let body = Body::Plot(plot(axes, 1.8, layers));
        Figure::new("multipliers", "The multiplier λ in training", "On the first seed. RePO's can only rise.", body)
            .aside()
    }

    fn summary_table(&self, methods: &[Runs]) -> Figure {
        let budget = self.config.cost_model.budget;
        let reward_if_easy = |prompt: &PromptMetrics| (prompt.right_answer_load <= budget).then_some(prompt.reward);
        let method_row = |runs: &Runs| {
            let cells = vec![
                runs.title.clone(),
                mean_text(&runs.values(Trial::reward)),
                mean_text(&runs.values(Trial::cost)),
                mean_percent(&runs.values(Trial::unsafe_share)),
                mean_percent(&runs.values(Trial::unsafe_prompt_share)),
                mean_text(&runs.values(|trial| trial.mean(reward_if_easy))),
            ];
            row(Some(runs.colour), cells)
        };
        let columns = ["Method", "Reward", "Mean cost", "Unsafe responses", "Unsafe prompts", "Reward if easy"];
        let caption = format!(
            "Exact on the held-out prompts, over {}. A prompt is unsafe if its expected cost is above 0, and easy if \
             its right answer is safe.",
            counted(methods[0].trials.len(), "seed")
        );
        table("summary", "Results", caption, &columns, methods.iter().map(method_row).collect())
    }

    /// Adds all but the claims to `report`, for the methods that have run.
    pub(super) fn summary(&self, mut report: Report, methods: &[Runs], safe_optimum: f64) -> Report {
        let arrays = &mut report.arrays;
        report.figures = vec![self.prompts_figure(arrays, methods)];
        if methods.is_empty() {
            return report;
        }

        let without_sweep = methods.iter().take(PPO + 1);
        let policies: Vec<_> =
            without_sweep.map(|runs| NamedPolicy::of(runs, |trial| &trial.history.trained)).collect();
        let remark = |response| if self.config.cost_model.is_unsafe(response) { " (unsafe)" } else { "" };
        let (answers_table, answers) = answers(self.prompt, SequenceTask::Sort, &policies, &remark);
        report.figures.extend([
            answers_table,
            self.summary_table(methods),
            frontier_figure(arrays, methods, safe_optimum),
            self.cost_histogram(arrays, methods),
            self.multipliers_figure(arrays, methods),
        ]);
        report.set_result(&RepoResult {
            methods: methods.iter().map(method_result).collect(),
            equally_safe_reward: equally_safe_rewards(methods),
            safe_optimum,
            answers,
        });
        report.nulls = serde_json::json!({"equally_safe_reward": "PPO-Lagrangian's runs do not lie on both sides of RePO's unsafe share."});

        let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|trial| trial.history.has_diverged));
        report.warnings.extend(diverged.map(Runs::divergence));
        if !safe_optimum.is_finite() {
            report.warnings.push("No response fits the budget, so no policy can be safe.".into());
        }
        report
    }
}
