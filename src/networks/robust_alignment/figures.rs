//! Whom the classifier trusts, how each method weighs a batch, and what the policies become.

use super::method::Pair;
use super::{Alignment, Glimpse, Results, Trial, Weighed};
use crate::policy::lab::answers;
use crate::policy::{Rule, Trained};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Layer, Point, Report};
use talweg_core::text::format_significant;
use talweg_lab::charts::{animated, axis_around, counted, curve, plot, row, steps_axis, swatch, table};
use talweg_lab::claims;
use talweg_lab::comparison_charts::{histogram, mean_percent, tint};

/// Whether it is synthetic, its name and its colour.
const SOURCES: [(bool, &str, usize); 2] = [(false, "human", 0), (true, "synthetic", 3)];

fn score(trial: &Trial) -> f64 {
    trial.shares[0]
}

fn sevens(trial: &Trial) -> f64 {
    trial.shares[1]
}

pub fn claims(methods: &[Results]) -> Vec<Claim> {
    let beats = |other: &Results| {
        let [own, others] = [&methods[0], other].map(|runs| runs.values(score));
        claims::better(
            format!("DoRA scores higher than {}.", other.title),
            "The share of right tokens",
            [&own, &others],
            1.0,
            0.04,
        )
    };
    methods[1..].iter().map(beats).collect()
}

fn calibration(arrays: &mut Arrays, pool: &[Pair]) -> Figure {
    let (mut layers, mut tallest): (Vec<Layer>, _) = (vec![], 1.0_f64);
    for (source, name, colour) in SOURCES {
        let outline =
            histogram(pool.iter().filter(|pair| pair.is_synthetic == source).map(|pair| [pair.h, 1.0]), [0.0, 2.0], 25);
        tallest = outline.iter().fold(tallest, |tallest, corner| tallest.max(corner[1]));
        let region = arrays.shapes(&outline, Form::Region, tint(colour)).faint(0.3);
        layers.extend([region.again(Form::Lines(1.3), tint(colour)).into(), region.named(name).into()]);
    }
    let axes = [Axis::new("calibration h", [0.0, 2.0], false), Axis::new("pairs", [0.0, 1.06 * tallest], false)];
    let separation = Some(super::auc(pool))
        .filter(|auc| auc.is_finite())
        .map_or(String::new(), |auc| format!(" The AUC is {auc:.3}."));
    let caption = format!("The pool by its true source, which the classifier never sees.{separation}");
    Figure::new("calibration", "How human each pair looks", caption, Body::Plot(plot(axes, 1.9, layers)))
}

impl Alignment {
    fn batch_figure(&self, arrays: &mut Arrays, runs: &Results) -> Figure {
        let glimpses = &runs.trials[0].glimpses;
        let losses = glimpses.iter().flat_map(|glimpse| &glimpse.batch).map(|pair| pair.loss);
        let axes =
            [axis_around("pair's loss ℓ", losses.chain([0.0]), 0.04), Axis::new("calibration h", [-0.12, 2.12], false)];
        let picture = &mut |step: usize| {
            let Glimpse { step, batch, .. } =
                &glimpses[glimpses.partition_point(|glimpse| glimpse.step <= step).saturating_sub(1)];
            let total: f64 = batch.iter().map(|pair| pair.weight).sum();
            // A layer has one size of dot, so the radii come in half pixels.
            let size =
                |pair: &Weighed| (8.0 * (pair.weight / total * batch.len() as f64).sqrt()).clamp(2.0, 32.0) as u32;
            let mut layers: Vec<Layer> = vec![];
            for (source, name, colour) in SOURCES {
                let of_source = || batch.iter().filter(|pair| pair.is_synthetic == source);
                let places = |pairs: &mut dyn Iterator<Item = &Weighed>| {
                    pairs.map(|pair| [pair.loss, pair.h]).collect::<Vec<Point>>()
                };
                for half_pixels in
                    (2..=32).rev().filter(|&half_pixels| of_source().any(|pair| size(pair) == half_pixels))
                {
                    let dots = places(&mut of_source().filter(|pair| size(pair) == half_pixels));
                    layers.push(
                        arrays.shapes(&dots, Form::Dots(f64::from(half_pixels) / 2.0), tint(colour)).faint(0.45).into(),
                    );
                }
                layers.push(arrays.shapes(&places(&mut of_source()), Form::Dots(1.6), tint(colour)).named(name).into());
            }
            let share = batch.iter().filter(|pair| pair.is_synthetic).map(|pair| pair.weight).sum::<f64>() / total;
            (
                format!("In step {step}, synthetic pairs have {:.0}% of the weight", 100.0 * share.abs()),
                plot(axes.clone(), 2.1, layers),
            )
        };
        animated(
            "batch",
            "A dot for each pair of a batch. Its area is its share of the gradient's weights q·h.",
            self.steps,
            picture,
        )
        .with_toolbar(&["inspect"])
    }

    fn curves(&self, arrays: &mut Arrays, methods: &[Results], measure: usize) -> Figure {
        let line = |runs: &Results| {
            let points: Vec<Point> = runs.trials[0]
                .glimpses
                .iter()
                .map(|glimpse| [glimpse.step as f64, 100.0 * glimpse.shares[measure]])
                .collect();
            curve(arrays, &runs.title, swatch(runs.colour), &points)
        };
        let (id, title, label) =
            [("score", "The score", "right tokens, %"), ("sevens", "The tic", "sevens, %")][measure];
        let picture = plot(
            [steps_axis("step", self.steps), Axis::new(label, [0.0, 100.0], false)],
            1.5,
            methods.iter().rev().map(line).collect(),
        );
        Figure::new(id, title, "From one sample for each held-out prompt, on the first seed.", Body::Plot(picture))
            .aside()
    }

    pub(super) fn summary(
        &self,
        mut report: Report,
        reference: &Trained,
        pool: &[Pair],
        methods: &[Results],
    ) -> Report {
        let arrays = &mut report.arrays;
        let Some(own) = methods.first() else {
            report.figures = vec![calibration(arrays, pool)];
            return report;
        };
        let trained = methods.iter().map(|runs| (&*runs.id, &*runs.title, runs.colour, &runs.trials[0].trained));
        let policies: Vec<_> = [("reference", "reference", 9, reference)].into_iter().chain(trained).collect();
        let (asked, replies) = answers(self.prompt, Rule::Sort, &policies, &|_| "");
        let cells = |runs: &Results| {
            let [lr, beta] = [runs.method.lr, runs.method.objective.beta].map(|setting| format_significant(setting, 3));
            row(
                Some(runs.colour),
                vec![
                    runs.title.clone(),
                    lr,
                    beta,
                    mean_percent(&runs.values(score)),
                    mean_percent(&runs.values(sevens)),
                ],
            )
        };
        let caption = format!("Exact on the held-out prompts, over {}.", counted(own.trials.len(), "seed"));
        report.figures = vec![
            self.batch_figure(arrays, methods.iter().find(|runs| runs.id == self.inspected).unwrap_or(own)),
            asked,
            table(
                "summary",
                "Results",
                caption,
                &["Method", "Rate", "β", "Right tokens", "Sevens"],
                methods.iter().map(cells).collect(),
            ),
            self.curves(arrays, methods, 0),
            self.curves(arrays, methods, 1),
            calibration(arrays, pool).aside(),
        ];
        let results: Vec<_> =
            methods.iter().map(|runs| runs.result(&[("score", &score), ("sevens", &sevens)])).collect();
        report.nulls = json!({"auc": "The pool has only one kind of pair."});
        report.result = json!({"methods": results, "auc": own.values(|trial| trial.auc), "answers": replies});
        report.timeline = Some(self.steps);
        report.warnings.extend(
            methods
                .iter()
                .filter(|runs| runs.values(score).iter().any(|score| score.is_nan()))
                .map(Results::divergence),
        );
        report
    }
}
