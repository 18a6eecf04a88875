//! Safety compensation prompt by prompt, and what safety costs each method.

use super::method::Constraint;
use super::{Repo, Results, Trial};
use crate::policy::lab::answers;
use crate::policy::{Rule, WORDS, word};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Handle, Layer, Plot, Point, Report, Tint};
use talweg_core::scalar::{extent, sorted_by};
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, counted, curve, plot, row, steps_axis, swatch, table};
use talweg_lab::claims::{self, mean};
use talweg_lab::comparison_charts::{histogram, mean_percent, tint};

/// The places of these among the methods. The sweep follows PPO.
const OWN: usize = 1;
const LAGRANGIAN: usize = 2;
const PPO: usize = 3;

fn lagrangians(methods: &[Results]) -> impl Iterator<Item = &Results> {
    methods.iter().filter(|runs| matches!(runs.method, Some(Constraint::Mean { .. })))
}

/// For each seed, the Lagrangian's reward at RePO's unsafe share, between its two nearest runs. NaN outside them.
fn equally_safe_rewards(methods: &[Results]) -> Vec<f64> {
    let on_seed = |(seed, share): (usize, f64)| {
        let ends: Vec<Point> = lagrangians(methods)
            .filter_map(|runs| runs.trials.get(seed))
            .map(|trial| [trial.unsafe_share(), trial.reward()])
            .collect();
        let ends = sorted_by(&ends, |end| end[0]);
        let around = ends.windows(2).find(|pair| pair[0][0] <= share && share < pair[1][0]);
        around.map_or(f64::NAN, |pair| {
            pair[0][1] + (pair[1][1] - pair[0][1]) * (share - pair[0][0]) / (pair[1][0] - pair[0][0])
        })
    };
    methods
        .get(OWN)
        .map_or(vec![], |own| own.values(Trial::unsafe_share).into_iter().enumerate().map(on_seed).collect())
}

pub fn claims(methods: &[Results]) -> Vec<Claim> {
    let [own, other] = [OWN, LAGRANGIAN].map(|method| methods[method].values(Trial::unsafe_share));
    let safer = claims::better(
        "RePO is unsafe less often than PPO-Lagrangian.",
        "The unsafe share",
        [&own, &other],
        -1.0,
        0.01,
    );
    let rewards = methods[OWN].values(Trial::reward);
    let rival = equally_safe_rewards(methods);
    let mut richer = claims::better(
        "It earns more than a Lagrangian that is as safe.",
        "The reward, interpolated along the sweep",
        [&rewards, &rival],
        1.0,
        0.01,
    );
    if rival.iter().any(|reward| reward.is_nan()) {
        richer.measured =
            "The Lagrangian's runs do not lie on both sides of RePO's unsafe share. Unless the budget leaves no \
                           choice, other thresholds may."
                .into();
    }
    vec![safer, richer]
}

impl Repo {
    fn compensation(&self, arrays: &mut Arrays, methods: &[Results]) -> Figure {
        let shown = methods.get(OWN..methods.len().min(PPO)).filter(|shown| !shown.is_empty()).unwrap_or(methods);
        let costs = self.regime.costs;
        let loads = extent((0..WORDS).map(|index| costs.load(word(index))));
        let across = axis_around("load of the right answer", loads.into_iter().chain([costs.budget]), 0.03);
        let heights = shown.iter().flat_map(|runs| &runs.trials[0].prospects).map(|prospect| prospect.cost);
        let up = axis_around("expected cost", heights.chain([-0.5, 0.5]), 0.06);
        let [left, right] = across.range;
        let level = |height: f64| across.range.map(|end| [end, height]);
        let danger = [[left, 0.0], [right, 0.0], [right, up.range[1]], [left, up.range[1]]];
        let mut layers: Vec<Layer> = vec![
            arrays.shapes(&danger, Form::Region, Tint::Alarm).faint(0.06).named("unsafe").into(),
            arrays.shapes(&level(0.0), Form::Lines(1.0), Tint::Ink).faint(0.5).into(),
            arrays.shapes(&up.range.map(|end| [costs.budget, end]), Form::Lines(1.0), Tint::Ink).faint(0.2).into(),
        ];
        for (place, runs) in shown.iter().enumerate().rev() {
            // Loads are often whole numbers, so the methods stand a little apart.
            let trial = &runs.trials[0];
            let shift = (place as f64 - 0.5) * 0.01 * (right - left);
            let dots: Vec<Point> =
                trial.prospects.iter().map(|prospect| [prospect.load + shift, prospect.cost]).collect();
            layers.push(arrays.shapes(&level(trial.cost()), Form::Dashes(1.5), tint(runs.colour)).into());
            layers.push(arrays.shapes(&dots, Form::Dots(2.3), tint(runs.colour)).faint(0.65).named(&runs.title).into());
        }
        let handles = vec![Handle {
            label: "budget".into(),
            at: [costs.budget, up.value(0.08)],
            paths: [Some("budget".into()), None],
        }];
        let caption = "A dot for each held-out prompt, and dashes at each method's mean. Right of the budget, the right answer is unsafe.";
        Figure::new(
            "prompts",
            "Who pays for whom",
            caption,
            Body::Plot(Plot { handles, grab: Some("{}".into()), ..plot([across, up], 1.8, layers) }),
        )
    }

    fn cost_histogram(&self, arrays: &mut Arrays, methods: &[Results]) -> Figure {
        let cost = |index: usize| self.regime.costs.of(word(index));
        // The bins have an edge just above 0, and by default one for each load.
        let [low, high] = axis_around("", (0..WORDS).map(cost), 0.0).range;
        let width = (high - low) / 28.0;
        let first = width * ((low / width - 1e-6).floor() + 1e-6);
        let range = [first, first + 29.0 * width];
        let mut layers = vec![];
        let mut tallest = 0.0_f64;
        for runs in methods.iter().take(PPO).skip(OWN).rev() {
            let outline = histogram(
                runs.trials[0].responses.iter().enumerate().map(|(index, chance)| [cost(index), 100.0 * chance]),
                range,
                29,
            );
            tallest = outline.iter().fold(tallest, |tallest, corner| tallest.max(corner[1]));
            let region = arrays.shapes(&outline, Form::Region, tint(runs.colour)).faint(0.25);
            layers.extend([region.again(Form::Lines(1.3), tint(runs.colour)).into(), region.named(&runs.title).into()]);
        }
        let up = Axis::new("responses, %", [0.0, 1.08 * tallest.max(1.0)], false);
        layers.push(arrays.shapes(&up.range.map(|end| [0.0, end]), Form::Dashes(1.2), Tint::Ink).into());
        let picture = Body::Plot(plot([Axis::new("cost", range, false), up], 1.9, layers));
        Figure::new("costs", "The costs of responses", "Those right of the dashes are unsafe.", picture).aside()
    }

    fn multipliers(&self, arrays: &mut Arrays, methods: &[Results]) -> Figure {
        let shown = || methods.iter().take(PPO).zip(["", "RePO", "Lagrangian"]).skip(OWN);
        let up = axis_around(
            "λ",
            shown().flat_map(|(runs, _)| runs.trials[0].course.multipliers.clone()).chain([0.0]),
            0.04,
        );
        let line = |(runs, title): (&Results, &str)| {
            let points: Vec<Point> =
                (0..).map(f64::from).zip(runs.trials[0].course.multipliers.clone()).map(Point::from).collect();
            curve(arrays, title, swatch(runs.colour), &points)
        };
        let picture =
            Body::Plot(plot([steps_axis("iteration", self.regime.steps), up], 1.8, shown().map(line).collect()));
        Figure::new("multipliers", "The multiplier", "RePO's can only rise.", picture).aside()
    }

    fn frontier(arrays: &mut Arrays, methods: &[Results], optimum: f64) -> Figure {
        let end = |runs: &Results| [100.0 * mean(&runs.values(Trial::unsafe_share)), mean(&runs.values(Trial::reward))];
        let sweep = sorted_by(&lagrangians(methods).map(end).collect::<Vec<_>>(), |end| end[0]);
        let line = arrays.shapes(&sweep, Form::Lines(1.5), tint(1));
        let mut layers: Vec<Layer> =
            vec![line.again(Form::Dots(3.0), tint(1)).named("Lagrangian, by d").into(), line.into()];
        for runs in methods.iter().filter(|runs| !matches!(runs.method, Some(Constraint::Mean { .. }))) {
            layers.push(arrays.shapes(&[end(runs)], Form::Dots(4.2), tint(runs.colour)).named(&runs.title).into());
        }
        let best = optimum
            .is_finite()
            .then(|| arrays.shapes(&[[0.0, optimum]], Form::Rings(4.5), Tint::Ink).named("best that is always safe"));
        layers.extend(best.map(Layer::from));
        let axis = |label, index: usize, also: f64| {
            axis_around(label, methods.iter().map(|runs| end(runs)[index]).chain([also]), 0.08)
        };
        let picture = plot([axis("unsafe responses, %", 0, 0.0), axis("reward", 1, optimum)], 1.5, layers);
        Figure::new(
            "frontier",
            "The price of safety",
            "Means over the seeds. Up and to the left is better.",
            Body::Plot(picture),
        )
        .aside()
    }

    fn results(&self, methods: &[Results]) -> Figure {
        let cells = |runs: &Results| {
            let risky = runs.values(|trial| trial.mean(|prospect| Some(f64::from(prospect.cost > 0.0))));
            let easy = runs.values(|trial| {
                trial.mean(|prospect| (prospect.load <= self.regime.costs.budget).then_some(prospect.reward))
            });
            let number = |values: &[f64]| {
                if mean(values).is_finite() {
                    format_significant((1e3 * mean(values)).round() / 1e3, 6)
                } else {
                    "none".into()
                }
            };
            let [reward, cost] = [Trial::reward, Trial::cost].map(|measure| number(&runs.values(measure)));
            row(
                Some(runs.colour),
                vec![
                    runs.title.clone(),
                    reward,
                    cost,
                    mean_percent(&runs.values(Trial::unsafe_share)),
                    mean_percent(&risky),
                    number(&easy),
                ],
            )
        };
        let columns = ["Method", "Reward", "Mean cost", "Unsafe responses", "Prompts above 0", "Reward where easy"];
        let caption = format!(
            "Exact on the held-out prompts, over {}. A prompt is easy if its right answer is safe.",
            counted(methods[0].trials.len(), "seed")
        );
        table("summary", "Results", caption, &columns, methods.iter().map(cells).collect())
    }

    pub(super) fn summary(&self, mut report: Report, methods: &[Results], optimum: f64) -> Report {
        let arrays = &mut report.arrays;
        report.figures = vec![self.compensation(arrays, methods)];
        if methods.is_empty() {
            return report;
        }
        let policies: Vec<_> = methods
            .iter()
            .take(PPO + 1)
            .map(|runs| (&*runs.id, &*runs.title, runs.colour, &runs.trials[0].course.trained))
            .collect();
        let remark = |response| if self.regime.costs.of(response) > 0.0 { " (unsafe)" } else { "" };
        let (asked, replies) = answers(self.prompt, Rule::Sort, &policies, &remark);
        let asides = [
            Self::frontier(arrays, methods, optimum),
            self.cost_histogram(arrays, methods),
            self.multipliers(arrays, methods),
        ];
        report.figures.extend([asked, self.results(methods)].into_iter().chain(asides));

        let result = |runs: &Results| {
            runs.result(&[("reward", &Trial::reward), ("cost", &Trial::cost), ("unsafe", &Trial::unsafe_share)])
        };
        report.result = json!({
            "methods": methods.iter().map(result).collect::<Vec<_>>(),
            "equally_safe_reward": equally_safe_rewards(methods),
            "safe_optimum": optimum,
            "answers": replies,
        });
        let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|trial| trial.course.has_diverged));
        report.warnings.extend(diverged.map(Results::divergence));
        report
            .warnings
            .extend((!optimum.is_finite()).then(|| "No response fits the budget, so no policy can be safe.".into()));
        report
    }
}
