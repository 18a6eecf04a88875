//! Runs the race, and puts its report together.

use super::inspection::PausedStep;
use super::map::Scene;
use super::result::{LandscapeResult, RunResult};
use super::run::{Run, TraceRun};
use super::{Landscape, curves, tables};
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::optim::{LBFGS, Method};
use talweg_core::report::Report;
use talweg_lab::landscape::field::{self, Plane, Samples};
use talweg_lab::landscape::minima::{self, Minimum};
use talweg_lab::{Runner, Staged};

/// For a lab without L-BFGS, which refuses the formulas that need it.
const NO_LBFGS: &Method = &LBFGS.without_constructor();

impl Landscape {
    async fn sample(&self, runner: &Runner<'_>, stage: &str, plane: &Plane) -> Result<Staged<Samples>> {
        let landscape = &self.landscape;
        field::sample(runner, stage, &landscape.problem, plane, &landscape.bounds, self.features.field_backend).await
    }

    /// The plane that the map shows with the loss on it, and the minima.
    async fn survey(&self, runner: &Runner<'_>) -> Result<(Plane, Staged<Samples>, Staged<Vec<Minimum>>)> {
        let mut plane = Plane { coordinates: self.slice.coordinates, through: self.landscape.problem.start.clone() };
        let mut samples = self.sample(runner, "field", &plane).await?;
        let lbfgs = self.features.lbfgs.unwrap_or(NO_LBFGS);
        let minima = minima::find(runner, &self.landscape, &plane, &samples, &[], lbfgs).await?;

        if self.slice.through_minimum
            && self.landscape.dimension() > 2
            && let Some(lowest) = minima.first()
        {
            plane.through.clone_from(&lowest.x);
            samples = self.sample(runner, "slice", &plane).await?;
        }
        Ok((plane, samples, minima))
    }

    async fn runs(&self, runner: &Runner<'_>) -> Result<Vec<Run<'_>>> {
        let problem = &self.landscape.problem;
        runner.expect_runs(self.optimizers.len() * (1 + usize::from(self.sharpness.is_some())));

        let mut runs = Vec::new();
        for (index, optimizer) in self.optimizers.iter().enumerate() {
            let mut optimizer = optimizer.clone();
            let tuning = match self.tuner {
                Some(tuner) => (tuner.tune)(runner, index, self, &mut optimizer).await?,
                None => None,
            };
            let stage = TraceRun { problem, optimizer: &optimizer, record: self.features.record };
            let traced = runner.run(&format!("run {index}"), stage).await?;
            let name = &self.names[index];
            let swatch = self.swatches[index];
            let mut run = Run { index, optimizer, name, swatch, traced, tuning, sharpness: None, repeats: None };
            if let Some(sharpness) = self.sharpness {
                run.sharpness = Some((sharpness.measure)(runner, problem, &run).await?);
            }
            if let Some(repeater) = self.repeater {
                run.repeats = Some((repeater.repeat)(runner, self, &run).await?);
            }
            runs.push(run);
        }
        Ok(runs)
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let (plane, samples, minima) = self.survey(runner).await?;
        let runs = self.runs(runner).await?;
        let scene =
            Scene { landscape: &self.landscape, plane: &plane, samples: &samples, minima: &minima, runs: &runs };
        let paused = match (&self.pause, runs.get(self.focus)) {
            (Some(pause), Some(run)) => Some((pause.inspect)(runner, &scene, run, pause.step).await?),
            _ => None,
        };

        // The paths have noted theirs, and are listed first.
        runner.note(samples.usage.clone());
        for usage in runs.iter().filter_map(|run| run.tuning.as_ref()?.usage.clone()) {
            runner.note(usage);
        }
        let mut report = runner.report();
        self.fill(&mut report, &scene, paused);
        Ok(report)
    }

    fn fill(&self, report: &mut Report, scene: &Scene, paused: Option<PausedStep>) {
        let runs = scene.runs;
        report.spec["runs"] = runs.iter().map(|run| Value::Object(run.optimizer.values.clone())).collect();
        report.timeline = Some(runs.iter().map(|run| run.trace().steps()).max().unwrap_or(0));
        let mut results: Vec<RunResult> = runs.iter().map(|run| run.result(&mut report.arrays)).collect();

        let (annotations, rule) = match paused {
            Some(paused) => (paused.annotations, Some(paused.table)),
            None => (vec![], runs.get(self.focus).map(|run| tables::equations(run, "Pause on a step"))),
        };
        let (map, surface) = scene.figures(&mut report.arrays, annotations);
        let floor = curves::floor(runs, scene.minima);

        let curves = match self.sharpness {
            Some(sharpness) => (sharpness.figure)(report, &mut results, runs, &self.curves),
            None => self.curves.convergence(&mut report.arrays, runs, floor),
        };
        let mut figures = vec![map, curves.aside().with_toolbar(&["measure", "against", "log_x", "log_y"])];
        if let Some(tuner) = self.tuner {
            figures.extend((tuner.report)(report, &mut results, runs, floor));
        }
        if let Some(repeater) = self.repeater {
            figures.extend((repeater.report)(report, &mut results, self, scene));
        }
        if self.landscape.dimension() > 2 {
            figures.push(self.curves.distances(&mut report.arrays, &mut results, runs, scene.plane));
        }
        figures.push(self.curves.rates(&mut report.arrays, runs));
        figures.extend(surface);
        figures.extend(rule);
        figures.push(tables::summary(runs));
        report.figures = figures;

        let read_as = self.landscape.problem.formula.read_as().to_string();
        report.set_result(&LandscapeResult { read_as, minima: scene.minima.to_vec(), runs: results });
    }
}
