//! Puts the report together from a picture, whole or not.

use super::heatmap::{Colouring, Painter};
use super::picture::Picture;
use super::result::{StandardMap, TrainingMapResult};
use super::{TrainingMap, boundary, presets, profile, transfer};
use crate::training::tables;
use serde_json::json;
use talweg_core::report::{ArrayRef, Arrays, Figure, Report};
use talweg_lab::dataset::Source;
use talweg_perceptron::sweep::Outcome;

fn transfer_figures(
    arrays: &mut Arrays,
    map: &TrainingMap,
    picture: &Picture,
    baseline: Option<&Picture>,
) -> Vec<Figure> {
    let axes = [map.axes[0].axis.clone(), transfer::loss_axis(&Vec::from_iter([picture].into_iter().chain(baseline)))];
    let title = if map.has_baseline() { "With μP" } else { "Each width's loss" };
    let mut figures = vec![transfer::figure(arrays, "transfer", title, picture, axes.clone())];
    figures.extend(baseline.map(|baseline| transfer::figure(arrays, "standard", "Without μP", baseline, axes)));
    figures
}

/// `baseline` is the same map in the standard parametrization.
pub(super) fn fill(report: &mut Report, painter: &Painter, baseline: Option<&Picture>) {
    let &Painter { map, task, picture, .. } = painter;
    let trainability = picture.map(|run| run.trainability);
    let dimension = boundary::box_counting_dimension(&trainability, picture.columns()).filter(|_| picture.is_complete);
    let [heatmap, legend] = painter.figures(report, dimension);
    report.figures.push(heatmap);
    report.figures.extend(presets::lesson(&map.preset));
    if transfer::has_curves(&map.axes) {
        report.figures.extend(transfer_figures(&mut report.arrays, map, picture, baseline));
    } else if map.colouring != Colouring::Trainability {
        let (values, label) = painter.values();
        report.figures.extend(profile::figure(&mut report.arrays, &map.axes[0].axis, picture, &values, label));
    }
    report.figures.push(legend);
    if let Source::Own(own) = &map.setup.source {
        report.figures.push(tables::columns(own));
    }

    let arrays = &mut report.arrays;
    let [x, y] =
        [("x", 0), ("y", 1)].map(|(name, axis)| ArrayRef::new(arrays.add(name, &[], picture.centres[axis].clone())));
    let mut grid = |name: &str, picture: &Picture, value: fn(&Outcome) -> f64| {
        ArrayRef::new(arrays.add(name, &[picture.columns()], picture.map(value)))
    };
    let best_x = |picture| transfer::best_of_rows(picture).into_iter().map(|[value, _]| value).collect();
    let result = TrainingMapResult {
        x,
        y,
        loss: grid("loss", picture, |run| run.loss),
        test_loss: grid("test_loss", picture, |run| run.test.loss),
        test_accuracy: task.network.classifies.then(|| grid("test_accuracy", picture, |run| run.test.accuracy)),
        steps: grid("steps", picture, |run| run.steps),
        trainability: grid("trainability", picture, |run| run.trainability),
        best_x: best_x(picture),
        standard: baseline
            .map(|other| StandardMap { loss: grid("standard.loss", other, |run| run.loss), best_x: best_x(other) }),
        dimension,
        diverged: picture.cells.iter().flatten().filter(|run| run.loss.is_nan()).count(),
        precision: map.setup.architecture.precision,
        complete: picture.is_complete && baseline.map_or(!map.has_baseline(), |baseline| baseline.is_complete),
    };
    report.set_result(&result);
    let diverged = "The run diverged.";
    report.nulls = json!({
        "loss": diverged, "test_loss": diverged, "test_accuracy": diverged, "best_x": "Every run of the row diverged.",
        "steps": "The run diverged, or its loss never reached target_loss.",
    });
}
