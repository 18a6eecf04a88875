//! What dithering does to a group, to the gradient and to the accuracy.

use super::method::{Course, Group};
use super::{Redit, Results};
use crate::policy::lab::{answers, spelled};
use serde_json::json;
use talweg_core::grpo;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Plot, Point, Report, Tint, Verdict};
use talweg_lab::charts::{
    Repeated, animated, counted, curve, log_axis_around, plot, quartile_caption, quartile_layers, row, steps_axis,
    swatch, table,
};
use talweg_lab::claims::{self, figure, mean, median};
use talweg_lab::comparison_charts::{bars, mean_percent, named_axis, tint};

/// The steps among which those without a gradient are counted.
const EARLY: usize = 50;
/// A smaller norm is what rounding leaves of responses that cancel.
const VANISHED: f64 = 1e-6;

fn accuracy(course: &Course) -> f64 {
    course.accuracies.last().filter(|_| !course.has_diverged).map_or(f64::NAN, |last| last[1])
}

fn zero_share(course: &Course) -> f64 {
    mean(&course.steps.iter().take(EARLY).map(|step| f64::from(step.gradient_norm < VANISHED)).collect::<Vec<_>>())
}

/// For each seed, the steps that a method takes to gain 95% of what GRPO gains in all.
fn steps_to_quality(runs: &Results, grpo: &Results) -> Vec<f64> {
    let steps = |(course, plain): (&std::sync::Arc<Course>, &std::sync::Arc<Course>)| {
        let start = plain.accuracies[0][1];
        let end = accuracy(plain);
        let reached =
            course.accuracies.iter().find(|[_, accuracy]| end > start && accuracy - start >= 0.95 * (end - start));
        reached.map_or(f64::INFINITY, |[step, _]| *step)
    };
    runs.trials.iter().zip(&grpo.trials).map(steps).collect()
}

fn speed_up([own, grpo]: [&Results; 2]) -> Claim {
    let [steps, plain] = [own, grpo].map(|runs| steps_to_quality(runs, grpo));
    // A run that never gets there counts as needing the whole budget, which flatters it.
    let budget = own.trials.iter().map(|course| course.steps.len()).max().unwrap_or(1) as f64;
    let saved: Vec<f64> =
        steps.iter().zip(&plain).map(|(own, plain)| libm::log(0.5 * plain / own.min(budget))).collect();
    let verdict = claims::verdict(&saved, 0.0);
    let [own_median, plain_median] =
        [&steps, &plain].map(|steps| if median(steps).is_finite() { figure(median(steps)) } else { "never".into() });
    let measured = format!(
        "The median step at which 95% of GRPO's gain is reached: {own_median} against {plain_median}.{}",
        if verdict == Verdict::Fails { " The paper's speed-up does not appear at this scale." } else { "" }
    );
    let claim = "ReDit reaches GRPO's quality in under half of the steps. The paper has about a tenth.".into();
    Claim { claim, measured, seeds: steps.len(), verdict }
}

pub fn claims(methods: &[Results]) -> Vec<Claim> {
    let both = |measure: fn(&Course) -> f64| [0, 1].map(|method| methods[method].values(measure));
    let [own, plain] = both(accuracy);
    let [own_zeros, plain_zeros] = both(zero_share);
    let early =
        format!("The share of the first {} steps with no gradient", methods[0].trials[0].steps.len().min(EARLY));
    vec![
        claims::better(
            "Early on, dithering does away with GRPO's vanishing gradients.",
            &early,
            [&own_zeros, &plain_zeros],
            -1.0,
            0.01,
        ),
        speed_up([&methods[0], &methods[1]]),
        claims::better("ReDit ends more accurate than GRPO.", "The held-out accuracy", [&own, &plain], 1.0, 0.01),
    ]
}

impl Redit {
    fn group_figure(&self, arrays: &mut Arrays, own: &Results) -> Figure {
        let steps = &own.trials[0].steps;
        let size = self.practice.group as f64;
        // No advantage is larger than that of a single outlier.
        let reach =
            1.1 * if self.practice.divides { ((size - 1.0) / size.sqrt()).max(1.0) } else { 1.0 } + self.dither.a;
        let picture = &mut |step: usize| {
            let Group { prompt, responses, rewards, dithered, advantages } =
                &steps[step.clamp(1, steps.len()) - 1].first_group;
            let dots = |values: &[f64], side: f64| {
                (0..).zip(values).map(|(place, &value)| [f64::from(place) + side, value]).collect::<Vec<Point>>()
            };
            let plain = grpo::advantages(rewards, self.practice.divides);
            let layers = [
                arrays.shapes(&[[-1.0, 0.0], [size, 0.0]], Form::Lines(1.0), Tint::Ink).faint(0.4),
                arrays
                    .pieces(&bars(&plain, 0.0, [-0.3, -0.02]), Form::Region, tint(1))
                    .faint(0.45)
                    .named("advantage without noise"),
                arrays
                    .pieces(&bars(advantages, 0.0, [0.02, 0.3]), Form::Region, tint(own.colour))
                    .faint(0.45)
                    .named("with noise"),
                arrays.shapes(&dots(rewards, -0.16), Form::Rings(4.0), tint(1)).named("reward"),
                arrays.shapes(&dots(dithered, 0.16), Form::Dots(3.6), tint(own.colour)).named("dithered reward"),
            ];
            let names: Vec<String> = responses.iter().map(|&response| spelled(response)).collect();
            let title = match rewards.iter().sum::<f64>() {
                0.0 => "none is right, so the group is flat".into(),
                right if right == size => "all are right, so the group is flat".into(),
                1.0 => "one is right".into(),
                right => format!("{right} are right"),
            };
            let axes = [named_axis("response", &names), Axis::new("", [-reach, reach], false)];
            (format!("Responses to {}: {title}", spelled(*prompt)), plot(axes, 2.4, layers.map(Into::into).into()))
        };
        let caption = "One group of each of ReDit's steps. Identical responses cancel, whatever noise they get.";
        animated("group", caption, self.practice.steps, picture)
    }

    fn accuracy_curves(&self, arrays: &mut Arrays, methods: &[Results]) -> Plot {
        let courses = || methods.iter().flat_map(|runs| &runs.trials);
        let longest = courses().map(|course| &course.accuracies).max_by_key(|scores| scores.len());
        let steps: Vec<f64> = longest.into_iter().flatten().map(|score| score[0]).collect();
        let percents = |course: &Course| {
            (0..steps.len()).map(|at| course.accuracies.get(at).map_or(0.0, |score| 100.0 * score[1])).collect()
        };
        let repeated = |(runs, title): (&Results, &'static str)| Repeated {
            title,
            colour: runs.colour,
            curves: runs.trials.iter().map(|course| percents(course)).collect(),
        };
        let repeated: Vec<Repeated> = methods.iter().zip(["ReDit", "GRPO"]).map(repeated).collect();
        let axes = [steps_axis("step", self.practice.steps), Axis::new("accuracy, %", [0.0, 100.0], false)];
        plot(axes, 2.2, quartile_layers(arrays, &steps, &repeated).0)
    }

    fn norms(&self, arrays: &mut Arrays, methods: &[Results]) -> Figure {
        let norms = |runs: &Results| runs.trials[0].steps.iter().map(|step| step.gradient_norm).collect::<Vec<f64>>();
        let up = log_axis_around(
            "gradient norm",
            methods.iter().flat_map(norms).map(|norm| norm.max(VANISHED)).chain([1.0]),
        );
        let dots = |runs: &Results| {
            let points: Vec<Point> =
                (1..).zip(norms(runs)).map(|(step, norm)| [f64::from(step), norm.max(VANISHED)]).collect();
            arrays.shapes(&points, Form::Dots(1.3), tint(runs.colour)).faint(0.7).named(&runs.title).into()
        };
        let layers = methods.iter().map(dots).collect();
        let caption = "Before clipping, on the first seed. Norms below 10⁻⁶ count as zero, and are drawn there. Once a group's \
                       responses are identical, neither method gets a gradient from its rewards.";
        Figure::new(
            "norms",
            "The gradient",
            caption,
            Body::Plot(plot([steps_axis("step", self.practice.steps), up], 1.6, layers)),
        )
        .aside()
    }

    fn flat_groups(&self, arrays: &mut Arrays, methods: &[Results]) -> Figure {
        let stretch = self.practice.steps.div_ceil(50);
        let line = |runs: &Results| {
            let shares: Vec<f64> = runs.trials[0].steps.iter().map(|step| 100.0 * step.flat).collect();
            let point = |(index, some): (usize, &[f64])| [(index * stretch + some.len()) as f64, mean(some)];
            curve(
                arrays,
                &runs.title,
                swatch(runs.colour),
                &shares.chunks(stretch).enumerate().map(point).collect::<Vec<_>>(),
            )
        };
        let axes = [steps_axis("step", self.practice.steps), Axis::new("flat groups, %", [0.0, 102.0], false)];
        let caption = format!(
            "Groups whose rewards before the noise are all equal, in stretches of {}.",
            counted(stretch, "step")
        );
        Figure::new(
            "flat",
            "Flat groups",
            caption,
            Body::Plot(plot(axes, 1.8, methods.iter().rev().map(line).collect())),
        )
        .aside()
    }

    pub(super) fn summary(&self, mut report: Report, methods: &[Results]) -> Report {
        let arrays = &mut report.arrays;
        let seeds = methods.first().map_or(1, |own| own.trials.len());
        let caption = format!("The chance of the right answer on held-out prompts. {}", quartile_caption(seeds));
        let curves = Figure::new("accuracy", "Accuracy", caption, Body::Plot(self.accuracy_curves(arrays, methods)));
        let Some(own) = methods.first() else {
            return {
                report.figures = vec![curves];
                report
            };
        };

        let policies: Vec<_> =
            methods.iter().map(|runs| (&*runs.id, &*runs.title, runs.colour, &runs.trials[0].trained)).collect();
        let (asked, replies) = answers(self.prompt, self.practice.rule, &policies, &|_| "");
        let cells = |runs: &Results| {
            row(
                Some(runs.colour),
                vec![runs.title.clone(), mean_percent(&runs.values(accuracy)), mean_percent(&runs.values(zero_share))],
            )
        };
        let caption = format!("Over {}. Early steps are the first {EARLY}.", counted(seeds, "seed"));
        let results = table(
            "summary",
            "Results",
            caption,
            &["Method", "Accuracy", "Early steps with no gradient"],
            methods.iter().map(cells).collect(),
        );
        report.figures = vec![
            self.group_figure(arrays, own),
            curves,
            asked,
            self.norms(arrays, methods),
            self.flat_groups(arrays, methods),
            results.aside(),
        ];

        let results: Vec<_> = methods
            .iter()
            .map(|runs| runs.result(&[("accuracy", &accuracy), ("zero_gradients", &zero_share)]))
            .collect();
        report.result = json!({"methods": results, "answers": replies});
        report.timeline = Some(self.practice.steps);
        let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|course| course.has_diverged));
        report.warnings.extend(diverged.map(Results::divergence));
        report
    }
}
