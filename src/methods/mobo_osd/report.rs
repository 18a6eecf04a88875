//! Runs the stages in order, and puts the report together.

use super::Mobo;
use super::figures::RunFigures;
use super::hypervolumes::Hypervolumes;
use super::method::{MoboConfig, MoboMethod, pareto_mask};
use super::objectives::is_defined;
use super::result::{MoboPoint, MoboResult};
use super::stages::{MainRun, Run, Trial};
use crate::experiments::Findings;
use crate::planner::Setting;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::report::Report;
use talweg_lab::claims::add_tests;
use talweg_lab::{MethodRuns, Runner};

impl Mobo {
    fn trial(&self, method: MoboMethod, seed: u64) -> Trial<'_> {
        let config = MoboConfig {
            method,
            objectives: self.objectives.count(),
            directions: self.directions,
            kernel: self.kernel,
            is_noiseless: true,
        };
        Trial { objectives: &self.objectives, config, budget: self.budget, seed }
    }

    pub(super) async fn run_stages(&self, runner: &Runner<'_>) -> Result<Report> {
        runner.expect_runs(self.seeds.len() * self.methods.len());

        let trial = self.trial(self.methods[0].method, self.seeds[0]);
        let preview = |run: &Run| runner.preview(&|| self.report(runner, run, &[]));
        let run = runner.run("main run", MainRun { trial, preview: &preview }).await?;
        if !run.values.iter().any(|values| is_defined(values)) {
            let message = "An objective is undefined at every point tried. Check the bounds.";
            return Err(Error::input(message).at("objectives"));
        }

        let mut methods: Vec<_> = self.methods.iter().map(|entry| MethodRuns::listed(entry, entry.method)).collect();
        methods[0].trials.push(Arc::new(run.hypervolumes.clone()));
        let trial = |method, seed| self.trial(method, seed);
        let methods = runner.compare(methods, &self.seeds, trial, |methods| self.report(runner, &run, methods)).await?;
        Ok(self.report(runner, &run, &methods))
    }

    /// There are no `methods` while the main run is under way.
    fn report(&self, runner: &Runner, run: &Run, methods: &[MethodRuns<MoboMethod, Vec<f64>>]) -> Report {
        let is_run_finished = !methods.is_empty();
        let run_figures = RunFigures::new(self, run);
        let hypervolumes = Hypervolumes::new(self, methods);
        let mut report = runner.report();

        let front = if is_run_finished {
            run_figures.animated_front(&mut report.arrays)
        } else {
            run_figures.front(&mut report.arrays)
        };
        if !front.frames.is_empty() {
            report.timeline = Some(run.hypervolumes.len() - 1);
        }
        report.figures.push(front);
        if self.objectives.count() > 2 {
            report.figures.push(run_figures.parallel_coordinates(&mut report.arrays));
        }
        if is_run_finished {
            report.figures.extend(hypervolumes.figures(&mut report.arrays));
            add_tests(&mut report, hypervolumes.tests());
        }
        report.figures.push(run_figures.pareto_set());

        let undefined = run.values.iter().filter(|values| !is_defined(values)).count();
        if undefined > 0 {
            report.warnings.push(format!(
                "An objective is undefined at {undefined} of the points tried. They count as the worst seen."
            ));
        }
        if is_run_finished && run.hypervolume() == 0.0 {
            let warning = "No point is better than the reference point in every objective, so the hypervolume is 0.";
            report.warnings.push(warning.into());
        }
        report.set_result(&self.result(run, &hypervolumes));
        report
    }

    fn result(&self, run: &Run, hypervolumes: &Hypervolumes) -> MoboResult {
        let mut points = Vec::new();
        for (index, on_front) in pareto_mask(&run.optimizer.y).into_iter().enumerate() {
            let x = Setting::numbers(self.objectives.problem.space.to_native(&run.optimizer.x[index]));
            points.push(MoboPoint { x, f: run.values[index].clone(), on_front });
        }
        let methods = Some(hypervolumes.results());
        MoboResult {
            points,
            hypervolume: run.hypervolume(),
            methods,
            suggestions: None,
            reference: None,
            findings: Findings::default(),
        }
    }
}
