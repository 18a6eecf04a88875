//! What the lessons' presets add to their leading figure: the idea, and what this run shows of it.

use super::presets::{EDGE_OF_STABILITY, GROKKING, MODE_CONNECTIVITY};
use super::{Run, curves};
use talweg_core::report::{Arrays, Axis, Body, Figure, Layer, Series};
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{plot, steps_axis};
use talweg_lab::claims::{figure, mean};
use talweg_perceptron::Score;

const EDGE_IDEA: &str = "On a quadratic, gradient descent diverges once the sharpness passes 2/rate. On a network the \
    sharpness rises as it learns, and if it reaches that threshold it stays near it while the loss goes on falling \
    (Cohen et al., 2021). So the rate decides how sharp the minimum is.";

const GROKKING_IDEA: &str = "A network can learn its training rows by heart first, and find the rule behind them much \
    later (Power et al., 2022). The preset is Gromov's (2023): it adds modulo 23, with a square as its activation. \
    Try a lower training share, or a higher one.";

const CONNECTIVITY_IDEA: &str = "Two runs end in different minima, with a ridge between them. But the order of the \
    hidden units is arbitrary, and once one network's are put in the other's order, most of the ridge is gone \
    (Ainsworth et al., 2022). Try wider layers, or narrower ones.";

/// The accuracy from which a set of rows counts as learned.
const LEARNED: f64 = 0.99;

fn edge_finding(run: &Run) -> Option<String> {
    let curves = run.sharpness.as_ref().filter(|_| !run.history.reason.is_failure())?;
    let last_quarter = |values: &[f64]| format_significant(mean(&values[3 * values.len() / 4..]), 3);
    Some(format!(
        "Over the last quarter of {}, it averages {} against a threshold of {}.",
        run.name,
        last_quarter(curves.bounded()),
        last_quarter(curves.threshold.as_ref()?)
    ))
}

fn grokking_finding(run: &Run) -> String {
    let history = &run.history;
    let learned = |scores: &[Score]| scores.iter().position(|score| score.accuracy >= LEARNED);
    let Some(memorised) = learned(&history.train) else {
        return format!("{} does not reach 99% on the training rows.", run.name);
    };
    let later = match learned(&history.test) {
        Some(index) => format!("The test reaches 99% by step {}.", figure(history.steps[index] as f64)),
        None => "The test does not reach 99%.".into(),
    };
    format!(
        "{} has 99% of the training rows right by step {}, and then {:.0}% of the test. {later}",
        run.name,
        figure(history.steps[memorised] as f64),
        100.0 * history.test[memorised].accuracy
    )
}

fn grokking_figure(arrays: &mut Arrays, run: &Run, steps: usize) -> Figure {
    let line = |(label, scores, colour): (&str, &Vec<Score>, usize)| {
        let series = run.series(arrays, scores.iter().map(curves::percent));
        Layer::Series(Series { label: label.into(), swatch: Some(Swatch { colour, dash: 0 }), ..series })
    };
    let layers = [("training rows", &run.history.train, 0), ("test rows", &run.history.test, 1)].map(line).to_vec();
    let axes = [steps_axis("step", steps), Axis::new("accuracy, %", [0.0, 104.0], false)];
    Figure::new("grokking", "Grokking", grokking_finding(run), Body::Plot(plot(axes, 1.5, layers)))
        .with_toolbar(&["focus"])
}

/// If `preset` is a lesson, brings its figure to the front and explains it.
pub(super) fn explain(preset: &str, figures: &mut Vec<Figure>, arrays: &mut Arrays, run: &Run, steps: usize) {
    let (id, idea) = match preset {
        EDGE_OF_STABILITY => ("sharpness", EDGE_IDEA),
        GROKKING if run.history.train.first().is_some_and(|score| !score.accuracy.is_nan()) => {
            figures.retain(|figure| figure.id != "accuracy");
            figures.push(grokking_figure(arrays, run, steps));
            ("grokking", GROKKING_IDEA)
        }
        MODE_CONNECTIVITY => ("twin-plane", CONNECTIVITY_IDEA),
        _ => return,
    };
    let Some(place) = figures.iter().position(|figure| figure.id == id) else { return };
    let mut leading = figures.remove(place);
    leading.caption = format!("{idea} {}", leading.caption);
    if let Some(finding) = edge_finding(run).filter(|_| preset == EDGE_OF_STABILITY) {
        leading.title = "The edge of stability".into();
        leading.caption += &format!(" {finding}");
    }
    figures.insert(0, leading);
}
