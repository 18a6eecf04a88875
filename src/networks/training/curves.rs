//! Training against time.

use super::Run;
use talweg_core::optim::Reason;
use talweg_core::report::{Arrays, Axis, Body, Figure, Layer, Row, Series};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{self, axis_around, falling_axis, log_axis_around, plot, steps_axis, timed};
use talweg_lab::claims::figure;
use talweg_perceptron::setup::Setup;
use talweg_perceptron::{Score, TrainingTask};

/// For each run, a line for the test rows. With `both` it is dotted, beside a solid one for the training rows.
fn lines(arrays: &mut Arrays, runs: &[Run], both: bool, measure: fn(&Score) -> f64) -> Vec<Layer> {
    let mut line = |run: &Run, is_test: bool| {
        let scores = if is_test { &run.history.test } else { &run.history.train };
        Layer::Series(Series {
            x: Some(arrays.put(&[], run.history.steps.iter().map(|&step| step as f64).collect())),
            y: arrays.put(&[], scores.iter().map(measure).collect()),
            label: if is_test && both { format!("{}, test", run.name) } else { run.name.into() },
            swatch: Some(Swatch { dash: if is_test && both { 2 } else { run.swatch.dash }, ..run.swatch }),
            timed: true,
            stride: Some(run.stride),
            failed: run.history.reason.is_failure(),
            ..Series::default()
        })
    };
    [false, true]
        .into_iter()
        .skip(usize::from(!both))
        .flat_map(|is_test| runs.iter().map(move |run| (run, is_test)))
        .map(|(run, is_test)| line(run, is_test))
        .collect()
}

fn scores<'a>(runs: &'a [Run]) -> impl Iterator<Item = &'a Score> {
    runs.iter().flat_map(|run| run.history.train.iter().chain(&run.history.test))
}

pub(super) fn loss(arrays: &mut Arrays, runs: &[Run], steps: usize, classifies: bool) -> Figure {
    let first = scores(runs).next().map_or(1.0, |score| score.loss);
    let up = falling_axis("loss", first, scores(runs).map(|score| score.loss.max(1e-7 * first)));
    let kind =
        if classifies { "Cross-entropy" } else { "Half the squared error, in standard deviations of the target," };
    let caption = format!("{kind} on all training rows, and dotted on the test rows.");
    Figure::new(
        "loss",
        "Loss",
        caption,
        Body::Plot(plot([steps_axis("step", steps), up], 1.45, lines(arrays, runs, true, |score| score.loss))),
    )
    .aside()
}

pub(super) fn accuracy(arrays: &mut Arrays, runs: &[Run], steps: usize) -> Figure {
    let worst_end =
        extent(runs.iter().filter_map(|run| run.history.test.last()).map(|score| 100.0 * score.accuracy))[0].min(98.0);
    let up = Axis::new(
        "accuracy, %",
        [(100.0 - 3.0 * (100.0 - worst_end)).max(0.0), 100.0 + 0.1 * (100.0 - worst_end)],
        false,
    );
    let caption = if up.range[0] > 0.0 { "Values below the axis rest on it." } else { "" };
    let picture =
        plot([steps_axis("step", steps), up], 1.9, lines(arrays, runs, false, |score| 100.0 * score.accuracy));
    Figure::new("accuracy", "Test accuracy", caption, Body::Plot(picture)).aside()
}

pub(super) fn rates(arrays: &mut Arrays, runs: &[Run], steps: usize) -> Figure {
    let runs = || runs.iter().filter(|run| run.optimizer.lr().is_some());
    let [least, most] = extent(runs().map(|run| extent(run.history.rates.iter().copied())[1]));
    // A schedule's shape shows best on a linear axis, but very different rates need a logarithmic one.
    let up = if most > 12.0 * least && least > 0.0 {
        log_axis_around("rate", [least / 30.0, most])
    } else {
        axis_around("rate", [0.0, most], 0.05)
    };
    let layers = runs().map(|run| timed(arrays, run.name, Some(run.swatch), run.history.rates.clone())).collect();
    Figure::new(
        "rate",
        "Applied rate",
        "The rate that each update used.",
        Body::Plot(plot([steps_axis("step", steps), up], 3.4, layers)),
    )
    .aside()
}

pub(super) fn table(runs: &[Run], task: &TrainingTask, credit: &str) -> Figure {
    let row = |run: &Run| {
        let history = &run.history;
        let step = run.history.rates.len();
        let last = |scores: &[Score]| scores.last().copied().filter(|_| !history.reason.is_failure());
        let mut cells = vec![run.name.into()];
        cells.extend(
            [&history.train, &history.test]
                .map(|scores| last(scores).map_or("–".into(), |score| format_significant(score.loss, 3))),
        );
        // A quantity is standardised, so twice the loss is the share of its variance that is left.
        let accuracy = last(&history.test)
            .map(|score| if task.network.classifies { score.accuracy } else { 1.0 - 2.0 * score.loss });
        cells.push(accuracy.map_or("–".into(), |accuracy| format!("{:.1}%", 100.0 * accuracy)));
        cells.push(match history.reason {
            Reason::Budget if history.outcome().loss > 1.01 * history.train[0].loss => {
                "ended above its first loss; try a lower rate".into()
            }
            Reason::Budget => "used its budget".into(),
            Reason::Converged => format!("found no better point at step {step}"),
            _ => format!("diverged at step {step}; try a lower rate"),
        });
        Row { swatch: Some(run.swatch), cells, ..Row::default() }
    };
    let caption = format!(
        "A {} network with {} weights, on {} training rows. Every fifth row is kept for the test.{credit}",
        Setup::shape(task),
        figure(task.network.size as f64),
        figure(task.train.count as f64)
    );
    let columns = [
        "Run",
        "Training loss",
        "Test loss",
        if task.network.classifies { "Test accuracy" } else { "Variance explained" },
        "Outcome",
    ];
    charts::table("summary", "Results", caption, &columns, runs.iter().map(row).collect())
}
