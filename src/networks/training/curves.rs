//! The training curves, and the table of their ends.

use super::Run;
use talweg_core::optim::Reason;
use talweg_core::report::{Arrays, Axis, Body, Figure, Layer, Row, Series};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, falling_axis, log_axis_around, plot, steps_axis, table, timed};
use talweg_lab::claims::{figure, mean};
use talweg_lab::dataset::Source;
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{Loss, Network, Score, TrainingShare, TrainingTask};

const DOTTED: usize = 2;

pub(super) fn percent(score: &Score) -> f64 {
    100.0 * score.accuracy
}

pub(super) fn loss(arrays: &mut Arrays, runs: &[Run], steps: usize, network: &Network, source: &Source) -> Figure {
    let losses =
        || runs.iter().flat_map(|run| run.history.train.iter().chain(&run.history.test)).map(|score| score.loss);
    let first_loss = losses().next().unwrap_or(1.0);
    let y_axis = falling_axis("loss", first_loss, losses().map(|loss| loss.max(1e-7 * first_loss)));

    let mut layers = Vec::new();
    for run in runs {
        layers.push(Layer::Series(run.series(arrays, run.history.train.iter().map(|score| score.loss))));
    }
    for run in runs {
        layers.push(Layer::Series(Series {
            label: format!("{}, test", run.name),
            swatch: Some(Swatch { dash: DOTTED, ..run.swatch }),
            ..run.series(arrays, run.history.test.iter().map(|score| score.loss))
        }));
    }

    let name = match network.loss {
        Loss::CrossEntropy => "Cross-entropy",
        Loss::HalfSquared => "Half the squared error",
        Loss::MeanSquared => "The mean squared error",
    };
    let unit = if source.is_own() && !network.classifies { ", in standard deviations of the target," } else { "" };
    let caption = format!("{name}{unit} on all training rows, and dotted on the test rows.");
    Figure::new("loss", "Loss", caption, Body::Plot(plot([steps_axis("step", steps), y_axis], 1.45, layers))).aside()
}

pub(super) fn accuracy(arrays: &mut Arrays, runs: &[Run], steps: usize) -> Figure {
    // The axis zooms in on the final errors.
    let [worst_final, _] = extent(runs.iter().filter_map(|run| run.history.test.last()).map(percent));
    let worst_error = 100.0 - worst_final.min(98.0);
    let bottom = (100.0 - 3.0 * worst_error).max(0.0);
    let axes = [steps_axis("step", steps), Axis::new("accuracy, %", [bottom, 100.0 + 0.1 * worst_error], false)];

    let line = |run: &Run| Layer::Series(run.series(arrays, run.history.test.iter().map(percent)));
    let layers = runs.iter().map(line).collect();
    let caption = if bottom > 0.0 { "Values below the axis rest on it." } else { "" };
    Figure::new("accuracy", "Test accuracy", caption, Body::Plot(plot(axes, 1.9, layers))).aside()
}

pub(super) fn rates(arrays: &mut Arrays, runs: &[Run], steps: usize) -> Figure {
    let with_rates = || runs.iter().filter(|run| run.optimizer.lr().is_some());
    if with_rates().next().is_none() {
        let caption = "These optimizers choose their own steps, and have no rate.";
        return table("rate", "Applied rate", caption, &[""; 0], vec![]).aside();
    }
    let peak_rates = with_rates().map(|run| extent(run.history.rates.iter().copied())[1]);
    let [lowest_peak, highest_peak] = extent(peak_rates);
    // A schedule's shape shows best on a linear axis, but very different rates need a logarithmic one.
    let y_axis = if highest_peak > 12.0 * lowest_peak && lowest_peak > 0.0 {
        log_axis_around("rate", [lowest_peak / 30.0, highest_peak])
    } else {
        axis_around("rate", [0.0, highest_peak], 0.05)
    };

    let layers = with_rates().map(|run| timed(arrays, run.name, Some(run.swatch), run.history.rates.clone())).collect();
    let body = Body::Plot(plot([steps_axis("step", steps), y_axis], 3.4, layers));
    Figure::new("rate", "Applied rate", "The rate that each update used.", body).aside()
}

fn outcome_text(run: &Run) -> String {
    let history = &run.history;
    let step = history.rates.len();
    match history.reason {
        Reason::Budget if history.outcome().loss > 1.01 * history.train[0].loss => {
            "ended above its first loss; try a lower rate".into()
        }
        Reason::Budget => "used its budget".into(),
        Reason::Converged if run.optimizer.method.family.is_search() => {
            format!("found no better point at step {step}")
        }
        Reason::Converged => format!("stopped itself at step {step}"),
        Reason::Diverged | Reason::Undefined | Reason::Infeasible => {
            format!("diverged at step {step}; try a lower rate")
        }
    }
}

/// R²: the share of the variance of the `test` rows' own targets that a network with this loss on them explains.
/// `None` if they do not vary.
fn variance_explained(TrainingTask { network, test, .. }: &TrainingTask, loss: f64) -> Option<f64> {
    let mean = mean(&test.targets);
    let variance = test.targets.iter().map(|target| (target - mean).powi(2)).sum::<f64>() / test.count as f64;
    let varies = test.targets.iter().any(|&target| target != test.targets[0]);
    let squared_error = if network.loss == Loss::HalfSquared { 2.0 * loss } else { loss };
    varies.then(|| 1.0 - squared_error / variance)
}

fn summary_row(run: &Run, task: &TrainingTask) -> Row {
    let history = &run.history;
    let scores = match (history.train.last(), history.test.last()) {
        (Some(train), Some(test)) if !history.reason.is_failure() => {
            let quality =
                if task.network.classifies { Some(test.accuracy) } else { variance_explained(task, test.loss) };
            let quality = quality.filter(|share| share.is_finite());
            let quality = quality.map_or("–".into(), |share| format!("{:.1}%", 100.0 * share).replace('-', "−"));
            [format_significant(train.loss, 3), format_significant(test.loss, 3), quality]
        }
        _ => ["–"; 3].map(String::from),
    };
    let mut cells = vec![run.name.into()];
    cells.extend(scores);
    cells.push(outcome_text(run));
    Row { swatch: Some(run.swatch), cells, ..Row::default() }
}

/// Such as “64-32-10”.
pub(crate) fn format_widths(network: &Network) -> String {
    network.widths().iter().map(usize::to_string).collect::<Vec<_>>().join("-")
}

pub(super) fn summary_table(runs: &[Run], LoadedTask { task, share, .. }: &LoadedTask, credit: &str) -> Figure {
    let kept = match *share {
        TrainingShare::USUAL => "Every fifth row is".into(),
        _ => format!("The other {} are", figure(task.test.count as f64)),
    };
    let classifies = task.network.classifies;
    let caption = format!(
        "A {} network with {} weights, on {} training rows. {kept} kept for the test.{credit}",
        format_widths(&task.network),
        figure(task.network.size as f64),
        figure(task.train.count as f64)
    );
    let quality = if classifies { "Test accuracy" } else { "Variance explained" };
    let columns = ["Run", "Training loss", "Test loss", quality, "Outcome"];
    table("summary", "Results", caption, &columns, runs.iter().map(|run| summary_row(run, task)).collect())
}
