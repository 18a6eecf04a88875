//! What SDPGO's weights do, and how the methods compare.

use super::method::normalised;
use super::{Glimpse, OWN, Results, Sdpgo, Trial};
use serde_json::json;
use talweg_core::report::{
    Arrays, Axis, Body, Claim, Figure, Form, Handle, Heatmap, Key, Layer, Paint, Plot, Point, Report, Tint, Tone,
};
use talweg_core::scalar::{max_abs, ranking};
use talweg_core::text::format_significant;
use talweg_lab::charts::{animated, axis_around, counted, curve, plot, row, steps_axis, swatch, table};
use talweg_lab::claims;
use talweg_lab::comparison_charts::{accuracy_figure, bars, export, mean_percent, named_axis, tint};
use talweg_perceptron::split::Split;

pub fn claims(methods: &[Results]) -> Vec<Claim> {
    let beats = |other: &Results| {
        let [own, others] = [&methods[0], other].map(|runs| runs.values(Trial::accuracy));
        let name = if other.id == "plain" { "plain training" } else { &other.title };
        claims::better(format!("SDPGO is more accurate than {name}."), "The test accuracy", [&own, &others], 1.0, 0.01)
    };
    methods[1..].iter().map(beats).collect()
}

fn glimpse_at(glimpses: &[Glimpse], epoch: usize) -> &Glimpse {
    &glimpses[glimpses.partition_point(|glimpse| glimpse.epoch <= epoch).saturating_sub(1)]
}

fn weights_map(arrays: &mut Arrays, glimpses: &[Glimpse]) -> Figure {
    let order = ranking(&glimpses[glimpses.len() - 1].importances);
    let last = glimpses[glimpses.len() - 1].epoch;
    let values: Vec<f64> =
        order.iter().flat_map(|&feature| glimpses.iter().map(move |glimpse| glimpse.weights[feature])).collect();
    let high = claims::quantile(&values, 0.99).max(1.5);
    let heatmap = Heatmap {
        classes: arrays.put(&[glimpses.len()], values.iter().map(|&weight| f64::from(weight == 0.0)).collect()),
        values: arrays.put(&[glimpses.len()], values),
        centres: [
            arrays.put(&[], glimpses.iter().map(|glimpse| glimpse.epoch as f64).collect()),
            arrays.put(&[], (1..=order.len()).rev().map(|rank| rank as f64).collect()),
        ],
        label: "weight".into(),
        tone: Tone { low: 0.0, high, softness: 1e3 * high },
        keys: vec![
            Key { label: "kept".into(), paint: Paint::Ramp },
            Key { label: "dropped".into(), paint: Paint::Neutral },
        ],
    };
    let up = Axis { ticks: Some(vec![]), ..Axis::new("feature", [0.0, 1.0], false) };
    let caption = "A row for each feature, with the most important at the end on top. Grey ones are dropped.";
    Figure::new(
        "weights",
        "The weights in training",
        caption,
        Body::Plot(plot([steps_axis("epoch", last), up], 1.7, vec![Layer::Heatmap(heatmap)])),
    )
    .aside()
}

impl Sdpgo {
    fn importance_figure(&self, arrays: &mut Arrays, glimpses: &[Glimpse]) -> Figure {
        let width = self.schooling.width as f64;
        let tallest =
            glimpses.iter().map(|glimpse| max_abs(&glimpse.weights).max(max_abs(&normalised(&glimpse.importances))));
        let up = Axis::new(
            "",
            [0.0, 1.1 * claims::quantile(&tallest.collect::<Vec<_>>(), 0.9).max(self.lambda.min(10.0))],
            false,
        );
        let picture = &mut |epoch: usize| {
            let Glimpse { importances, weights, .. } = glimpse_at(glimpses, epoch);
            let order = ranking(importances);
            let importances = normalised(importances);
            let sorted = |values: &[f64]| order.iter().rev().map(|&feature| values[feature]).collect::<Vec<f64>>();
            let dots: Vec<Point> = (0..).map(f64::from).zip(sorted(weights)).map(Point::from).collect();
            let layers = vec![
                arrays
                    .pieces(&bars(&sorted(&importances), 0.0, [-0.4, 0.4]), Form::Region, Tint::Ink)
                    .faint(0.25)
                    .named("importance â")
                    .into(),
                arrays.shapes(&dots, Form::Dots(2.0), tint(OWN.colour)).named("weight w").into(),
                arrays.shapes(&[-1.0, width].map(|end| [end, self.lambda]), Form::Dashes(1.3), Tint::Ink).into(),
            ];
            let handles = vec![Handle {
                label: "λ".into(),
                at: [0.1 * width, self.lambda],
                paths: [None, Some("lambda".into())],
            }];
            let dropped = weights.iter().filter(|&&weight| weight == 0.0).count();
            let axes = [Axis::new("feature, most important first", [-1.0, width], false), up.clone()];
            (
                format!("In epoch {epoch}, {dropped} of {width} features are dropped"),
                Plot { handles, ..plot(axes, 2.3, layers) },
            )
        };
        let caption = "The threshold is taken off every importance, and what is left is scaled to a mean of 1. Drag it to train again.";
        animated("importance", caption, self.schooling.epochs, picture)
    }

    fn teacher_figure(&self, arrays: &mut Arrays, names: &[String], glimpses: &[Glimpse]) -> Figure {
        let picture = &mut |epoch: usize| {
            let Glimpse { classes: [truth, given], teacher, student, .. } = glimpse_at(glimpses, epoch);
            let layers = vec![
                arrays
                    .pieces(&bars(teacher, 0.0, [-0.38, -0.02]), Form::Region, Tint::Ink)
                    .faint(0.3)
                    .named("teacher, a step ago")
                    .into(),
                arrays
                    .pieces(&bars(student, 0.0, [0.02, 0.38]), Form::Region, tint(OWN.colour))
                    .faint(0.8)
                    .named("student")
                    .into(),
            ];
            let label =
                if truth == given { "rightly labelled".into() } else { format!("labelled “{}”", names[*given]) };
            (
                format!("A “{}” that is {label}", names[*truth]),
                plot([named_axis("class", names), Axis::new("chance", [0.0, 1.0], false)], 2.4, layers),
            )
        };
        animated("teacher", "One repeated row, softened by the temperature.", self.schooling.epochs, picture).aside()
    }

    fn curves(&self, arrays: &mut Arrays, methods: &[Results], measure: usize) -> Plot {
        let points = |runs: &Results| -> Vec<Point> {
            runs.trials[0].scores.iter().map(|score| [score[0], 100.0 * score[measure]]).collect()
        };
        // The untrained network would squeeze the differences that matter.
        let values = methods.iter().flat_map(|runs| points(runs).into_iter().skip(1)).map(|point| point[1]);
        let up = axis_around(["", "test accuracy, %", "memorised, %"][measure], values, 0.08);
        let layers =
            methods.iter().rev().map(|runs| curve(arrays, &runs.title, swatch(runs.colour), &points(runs))).collect();
        plot([steps_axis("epoch", self.schooling.epochs), up], 1.3, layers)
    }

    fn results(&self, methods: &[Results]) -> Figure {
        let has_noise = methods[0].trials[0].scores[0][2].is_finite();
        let cells = |runs: &Results| {
            let mut cells = vec![
                runs.title.clone(),
                format_significant(runs.method.1, 3),
                mean_percent(&runs.values(Trial::accuracy)),
            ];
            cells.extend(has_noise.then(|| mean_percent(&runs.values(Trial::memorised))));
            row(Some(runs.colour), cells)
        };
        let caption = format!(
            "Over {}. All methods get the same first weights, batches and noise.{}",
            counted(methods[0].trials.len(), "seed"),
            self.material.source.credit()
        );
        let columns = &["Method", "Rate", "Test accuracy", "Wrong labels memorised"][..3 + usize::from(has_noise)];
        table("summary", "Results", caption, columns, methods.iter().map(cells).collect())
    }

    pub(super) fn summary(&self, mut report: Report, names: &[String], methods: &[Results]) -> Report {
        let arrays = &mut report.arrays;
        let accuracy =
            Figure::new("accuracy", "Test accuracy", "On the first seed.", Body::Plot(self.curves(arrays, methods, 1)));
        let Some(own) = methods.first().map(|runs| &runs.trials[0]) else {
            return {
                report.figures = vec![accuracy];
                report
            };
        };
        let glimpses = Some(&own.glimpses[..]).filter(|glimpses| !glimpses.is_empty());
        let memorised = own.scores[0][2].is_finite().then(|| {
            let caption = "The share of the changed labels that the network repeats.";
            Figure {
                tile: true,
                ..Figure::new("memorised", "Wrong labels learned", caption, Body::Plot(self.curves(arrays, methods, 2)))
            }
        });
        let figures = [
            glimpses.map(|glimpses| self.importance_figure(arrays, glimpses)),
            Some(Figure { tile: memorised.is_some() && glimpses.is_some(), ..accuracy }),
            memorised,
            glimpses.map(|glimpses| weights_map(arrays, glimpses)),
            glimpses.map(|glimpses| self.teacher_figure(arrays, names, glimpses)),
            Some(self.results(methods)),
            Some(accuracy_figure(arrays, &Vec::from_iter(methods), Trial::accuracy)),
        ];
        report.figures = figures.into_iter().flatten().collect();
        let results: Vec<_> = methods
            .iter()
            .map(|runs| runs.result(&[("accuracy", &Trial::accuracy), ("memorised", &Trial::memorised)]))
            .collect();
        report.nulls = json!({"memorised": "No label was changed."});
        report.result = json!({"methods": results, "weights": own.glimpses.last().map(|glimpse| &glimpse.weights)});
        report.timeline = glimpses.map(|_| self.schooling.epochs);
        let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|trial| trial.has_diverged));
        report.warnings.extend(diverged.map(Results::divergence));
        report
    }

    pub(super) fn predictions(&self, split: &Split, own: &Trial) -> Option<Figure> {
        let classes = &split.data.classes;
        let mut given = vec![String::new(); split.data.rows.len()];
        split
            .train
            .iter()
            .zip(self.given_labels(split, self.seeds[0]))
            .for_each(|(&row, label)| given[row].clone_from(&classes[label]));
        let rows = || {
            split.listing(Some(&self.material), |row| vec![given[row].clone(), classes[own.predictions[row]].clone()])
        };
        let columns = ["row", "part", "class", "trained as", "prediction"];
        (!own.predictions.is_empty())
            .then(|| export("predictions", "The predictions", "Of SDPGO on the first seed.", &columns, rows()))
    }
}
