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

const BOUNDS_HINT: &str =
    "A run ends outside the bounds, which only set the view. To keep it inside, give constraints such as 1 <= x <= 4.";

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
        let minima = match self.features.constrained.as_ref().zip(self.landscape.constraints.as_ref()) {
            Some((features, constraints)) => {
                (features.find_minima)(runner, &self.landscape, constraints, &plane, &samples).await?
            }
            None => minima::find(runner, &self.landscape, &plane, &samples, &[], lbfgs).await?,
        };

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
            let stage = TraceRun {
                problem,
                optimizer: &optimizer,
                record: self.features.record,
                diagnose: self.features.diagnose,
            };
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

        // The paths have noted theirs, and are listed first.
        runner.note(samples.usage.clone());
        for usage in runs.iter().filter_map(|run| run.tuning.as_ref()?.usage.clone()) {
            runner.note(usage);
        }
        let mut report = runner.report();
        let mut paused = match (&self.pause, runs.get(self.focus)) {
            (Some(pause), Some(run)) => (pause.inspect)(runner, &mut report.arrays, &scene, run, pause.step).await?,
            (_, run) => PausedStep {
                figures: Vec::from_iter(run.map(|run| tables::equations(run, "Pause on a step"))),
                ..PausedStep::default()
            },
        };
        let is_active = paused.is_active.take();
        let mut result = self.fill(&mut report, &scene, paused);
        if let Some(constrained) = &self.features.constrained {
            (constrained.add)(runner, &mut report, &mut result, (&scene, &self.curves), is_active).await?;
        }
        // A run that climbs out of the view needs a lower rate instead.
        let has_descended = |run: &Run| !run.has_failed() && run.trace().loss.last() < run.trace().loss.first();
        let is_outside = |run: &Run| has_descended(run) && self.landscape.is_outside_typed_bounds(run.trace().end());
        if self.landscape.constraints.is_none() && runs.iter().any(is_outside) {
            report.warnings.push(BOUNDS_HINT.into());
        }
        report.set_result(&result);
        Ok(report)
    }

    fn fill(&self, report: &mut Report, scene: &Scene, paused: PausedStep) -> LandscapeResult {
        let runs = scene.runs;
        report.spec["runs"] = runs.iter().map(|run| Value::Object(run.optimizer.values.clone())).collect();
        report.timeline = Some(runs.iter().map(|run| run.trace().steps()).max().unwrap_or(0));
        let mut results: Vec<RunResult> = runs.iter().map(|run| run.result(&mut report.arrays)).collect();

        let (map, surface) = scene.figures(&mut report.arrays, paused.annotations);
        let floor = curves::floor(runs, scene.minima);

        let curves = match (self.sharpness, self.features.distance) {
            (Some(sharpness), _) => (sharpness.figure)(report, &mut results, runs, &self.curves),
            (_, Some(figure)) if self.curves.shows_distance() => figure(report, &mut results, scene, &self.curves),
            _ => self.curves.convergence(&mut report.arrays, runs, floor),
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
        if runs.iter().any(|run| run.optimizer.lr().is_some()) {
            figures.push(self.curves.rates(&mut report.arrays, runs));
        }
        figures.extend(surface);
        figures.extend(paused.figures);
        figures.push(tables::summary(runs));
        report.figures = figures;

        let read_as = self.landscape.problem.formula.read_as().to_string();
        LandscapeResult { read_as, minima: scene.minima.to_vec(), runs: results, ..LandscapeResult::default() }
    }
}
