//! What the lessons' presets add to a report: the idea, and what this run shows of it.

use super::presets::{EDGE_OF_STABILITY, GROKKING, MODE_CONNECTIVITY};
use super::{Run, curves};
use talweg_core::report::{Arrays, Axis, Body, Figure, Layer, Series};
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{plot, steps_axis, table};
use talweg_lab::claims::{figure, mean};
use talweg_perceptron::Score;

const EDGE_IDEA: &str = "On a quadratic, gradient descent diverges if the sharpness is above 2/rate. A network gets \
    sharper as it learns, but once it reaches that threshold it stays near it. The steps then bounce across the valley, \
    and the loss falls unevenly (Cohen et al., 2021). So the rate decides how sharp a minimum is found. Try another rate, \
    or Momentum or Adam.";

const GROKKING_IDEA: &str = "A network can learn its training rows by heart first, and find the rule behind them much \
    later (Power et al., 2022). The preset is Gromov's (2023): it adds modulo 23, with a square as its activation. \
    Try a lower or a higher training share, under More settings.";

const CONNECTIVITY_IDEA: &str = "Two runs end in different minima, with a ridge between them. But the order of the \
    hidden units is arbitrary, and once one network's are put in the other's order, most of the ridge is gone \
    (Ainsworth et al., 2022). Try wider or narrower layers.";

/// The accuracy from which a set of rows counts as learned.
const LEARNED: f64 = 0.99;

fn edge_finding(run: &Run) -> Option<String> {
    let curves = run.sharpness.as_ref().filter(|_| !run.history.reason.is_failure())?;
    let last_quarter = 3 * curves.sharpness.len() / 4;
    let thresholds = &curves.threshold.as_ref()?[last_quarter..];
    // Under a schedule the threshold moves, and a mean says nothing.
    let threshold = thresholds.first().filter(|first| thresholds.iter().all(|threshold| threshold == *first))?;
    Some(format!(
        "In the last quarter of the run “{}”, the sharpness averages {} against a threshold of {}.",
        run.name,
        format_significant(mean(&curves.bounded()[last_quarter..]), 3),
        format_significant(*threshold, 3)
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
        "{} has 99% of the training rows right by step {}, when it has {:.0}% of the test right. {later}",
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
    Figure::new("grokking", "Accuracy", grokking_finding(run), Body::Plot(plot(axes, 1.5, layers)))
        .with_toolbar(&["focus"])
}

/// A few sentences beside the leading figure.
pub(crate) fn lesson_figure(title: &str, idea: &str) -> Figure {
    table("lesson", title, idea, &[""; 0], vec![]).aside()
}

/// If `preset` is a lesson, brings its figure to the front and explains it.
pub(super) fn explain(preset: &str, figures: &mut Vec<Figure>, arrays: &mut Arrays, run: &Run, steps: usize) {
    let (id, title, idea) = match preset {
        EDGE_OF_STABILITY => ("sharpness", "The edge of stability", EDGE_IDEA),
        GROKKING => ("grokking", "Grokking", GROKKING_IDEA),
        MODE_CONNECTIVITY => ("twin-plane", "The path between two minima", CONNECTIVITY_IDEA),
        _ => return,
    };
    if preset == GROKKING && run.history.train.first().is_some_and(|score| !score.accuracy.is_nan()) {
        figures.retain(|figure| figure.id != "accuracy");
        figures.push(grokking_figure(arrays, run, steps));
    }
    if let Some(place) = figures.iter().position(|figure| figure.id == id) {
        figures[..=place].rotate_right(1);
        if let Some(finding) = edge_finding(run).filter(|_| preset == EDGE_OF_STABILITY) {
            figures[0].caption += &format!(" {finding}");
        }
    }
    figures.insert(1, lesson_figure(title, idea));
}
