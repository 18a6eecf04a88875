//! Puts the report together from what has been computed so far.

use super::result::{TrainingResult, TrainingRows};
use super::stages::{LossSurface, PathPlane};
use super::twin::Twin;
use super::{Run, Training, boundary, curvature, curves, export, landscapes, lessons, tables};
use talweg_core::report::{Arrays, Figure, Report};
use talweg_lab::dataset::Source;
use talweg_lab::{Runner, Staged, sharpness};
use talweg_perceptron::curvature::HessianSpectrum;
use talweg_perceptron::setup::LoadedTask;

/// What is known about the run in focus. A run that diverged or never moved lacks some of it.
#[derive(Default)]
pub(super) struct Surroundings {
    pub plane: Option<Staged<Option<PathPlane>>>,
    pub slice: Option<Staged<Option<LossSurface>>>,
    pub spectrum: Option<Staged<HessianSpectrum>>,
    pub sharp_plane: Option<Staged<Option<LossSurface>>>,
    pub twin: Option<Staged<Option<Twin>>>,
}

fn found<T>(staged: &Option<Staged<Option<T>>>) -> Option<&T> {
    staged.as_deref()?.as_ref()
}

impl Surroundings {
    /// Adds to `result`, and to `figures`, of which the path's plane becomes the first.
    fn add(&self, figures: &mut Vec<Figure>, result: &mut TrainingResult, arrays: &mut Arrays, run: &Run) {
        let spectrum = self.spectrum.as_deref();
        if let Some((figure, spectrum)) =
            spectrum.and_then(|own| curvature::spectrum_figure(arrays, own, run, result.weights))
        {
            figures.push(figure);
            result.spectrum = Some(spectrum);
        }
        if let Some((surface, spectrum)) = found(&self.sharp_plane).zip(spectrum) {
            let (figure, grid) = landscapes::sharp_plane(arrays, surface, &spectrum.values, run);
            figures.push(figure);
            result.sharp_plane = Some(grid);
        }
        if let Some(twin) = found(&self.twin) {
            figures.splice(0..0, twin.figures(arrays, run));
            result.twin = Some(twin.result());
        }
        if let Some(plane) = found(&self.plane) {
            let ([contours, surface], plane) = landscapes::path_plane(arrays, plane, run);
            figures.insert(0, contours);
            figures.push(surface);
            result.plane = Some(plane);
        }
        if let Some(slice) = found(&self.slice) {
            let (slice_figures, slice) = landscapes::random_slice(arrays, slice, run);
            figures.extend(slice_figures);
            result.slice = Some(slice);
        }
    }
}

impl Training {
    /// The report on the runs that are finished.
    pub(super) fn summary(
        &self,
        runner: &Runner,
        loaded: &LoadedTask,
        runs: &[Run],
        surroundings: &Surroundings,
    ) -> Report {
        let LoadedTask { data, task, .. } = loaded;
        let steps = self.setup.plan.steps;
        let source = &self.setup.source;
        let focus = runs.get(self.focus);
        let mut result = TrainingResult {
            weights: task.network.size,
            features: data.features.clone(),
            classes: data.classes.clone(),
            rows: TrainingRows { train: task.train.count, test: task.test.count },
            runs: runs.iter().map(Run::result).collect(),
            ..TrainingResult::default()
        };

        let mut report = runner.report();
        if self.measures_sharpness {
            report.nulls = sharpness::nulls();
        }
        let Report { arrays, figures, warnings, .. } = &mut report;
        figures.push(curves::loss(arrays, runs, steps, &task.network, source));
        if self.measures_sharpness && !runs.is_empty() {
            figures.extend(curvature::sharpness_figure(arrays, runs, steps, self.setup.plan.batch));
        }
        if let Some(run) = focus {
            figures.extend(boundary::figure(arrays, loaded, run, steps, source.is_own()));
        }
        if task.network.classifies {
            figures.push(curves::accuracy(arrays, runs, steps));
        }
        if let Some(run) = focus {
            surroundings.add(figures, &mut result, arrays, run);
            lessons::explain(&self.preset, figures, arrays, run, steps);
        }
        if surroundings.twin.as_deref().is_some_and(Option::is_none) {
            warnings.push("There is no path to a twin, because the run or its twin diverged.".into());
        }
        self.report_tuning(&mut report, &mut result.runs, runs);
        self.report_seeds(&mut report, &mut result.runs, runs);
        let Report { arrays, figures, .. } = &mut report;
        figures.push(curves::rates(arrays, runs, steps));
        figures.push(curves::summary_table(runs, loaded, source.credit()));
        if let Source::Own(own) = source {
            figures.push(tables::columns(own));
        }
        figures.extend(focus.and_then(|run| tables::predictions(loaded, source, run)));
        let (files, export) = export::networks(loaded, source, runs, self.focus);
        figures.push(export);
        // Until there is a landscape, the loss curves take its place.
        figures[0].aside = false;

        report.files = files;
        if !task.network.classifies {
            report.nulls["accuracy"] = "The target is a quantity.".into();
        }
        report.set_result(&result);
        report.timeline = Some(steps);
        report
    }
}
