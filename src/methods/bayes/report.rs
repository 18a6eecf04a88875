//! Runs the stages in order, and puts the report together.

use super::Bayes;
use super::figures::{Animate, Animation, ModelFigures};
use super::method::{BayesConfig, Strategy};
use super::objective::Noise;
use super::regret::Regrets;
use super::result::{BayesBest, BayesEvaluation, BayesResult};
use super::stages::{AddUserPoints, Evaluation, FinalState, FindOptimum, MainRun, Trial};
use crate::experiments::Findings;
use crate::planner::{Setting, Suggestion};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::Report;
use talweg_lab::claims::add_tests;
use talweg_lab::{MethodRuns, Runner};

impl Bayes {
    fn trial(&self, strategy: Strategy, seed: u64) -> Trial<'_> {
        let is_noiseless = self.objective.noise == Noise::None;
        let config = BayesConfig { strategy, kernel: self.kernel, inference: self.inference, is_noiseless };
        Trial { objective: &self.objective, config, budget: self.budget, seed }
    }

    pub(super) async fn run_stages(&self, runner: &Runner<'_>) -> Result<Report> {
        let objective = &self.objective;
        let seed = self.seeds[0];
        runner.expect_runs(self.seeds.len() * self.methods.len());

        let run = runner.run("main run", MainRun(self.trial(self.strategy(), seed))).await?;
        let end = runner.stage("user points", AddUserPoints { run: &run, objective, seed, points: &self.user_points });
        let end = end.await?;
        let optimum = *runner.stage("optimum", FindOptimum(objective)).await?;

        let mut methods: Vec<_> = self.methods.iter().map(|entry| MethodRuns::listed(entry, entry.method)).collect();
        methods[0].trials.push(Arc::new(run.recommended_values.clone()));
        let report = |figures: &ModelFigures, methods: &[MethodRuns<Strategy, Vec<f64>>]| {
            self.report(runner, &end, figures, &Regrets::new(self, optimum, methods))
        };

        let preview = || -> Task<'_, Result<()>> {
            Box::pin(async {
                let figures = self.model_figures(runner, &end, &Animation::default()).await?;
                runner.preview_now(&|| report(&figures, &methods[..1]));
                Ok(())
            })
        };
        let animate =
            Animate { run: &run, objective, plane: self.plane, initial: self.budget.initial, preview: &preview };
        let animation = runner.stage("animation", animate).await?;
        let figures = self.model_figures(runner, &end, &animation).await?;

        let trial = |strategy, seed| self.trial(strategy, seed);
        let methods = runner.compare(methods, &self.seeds, trial, |methods| report(&figures, methods)).await?;
        Ok(report(&figures, &methods))
    }

    fn report(&self, runner: &Runner, end: &FinalState, figures: &ModelFigures, regrets: &Regrets) -> Report {
        let evaluations = &end.search.evaluations;
        let mut report = runner.report();
        report.figures = figures.figures.clone();
        report.arrays = figures.arrays.clone();
        report.figures.extend(regrets.figures(&mut report.arrays));
        if !report.figures[0].frames.is_empty() {
            report.timeline = Some(evaluations.len() - self.budget.initial);
        }
        add_tests(&mut report, regrets.tests());
        report.set_result(&self.result(end, regrets));

        let undefined = evaluations.iter().filter(|evaluation| evaluation.measured.is_nan()).count();
        if undefined > 0 {
            report.warnings.push(format!(
                "The formula is undefined at {undefined} of the points tried. They count as the worst seen."
            ));
        }
        report
    }

    fn result(&self, FinalState { search, snapshot }: &FinalState, regrets: &Regrets) -> BayesResult {
        let space = self.objective.space();
        let best = search.recommended(snapshot);
        let history_entry = |evaluation: &Evaluation| BayesEvaluation {
            x: Setting::numbers(space.to_native(&evaluation.x)),
            value: evaluation.measured,
            true_value: Some(evaluation.true_value),
            within_limits: None,
        };

        let standardizer = snapshot.model.standardizer.times(self.objective.goal.reward_sign());
        let prediction = standardizer.restore_prediction(snapshot.model.main_surface().predict(&snapshot.next));
        let next = Suggestion {
            x: space.to_native(&snapshot.next),
            settings: Setting::numbers(space.to_native(&snapshot.next)),
            predicted: vec![prediction.mean],
            sd: vec![prediction.sd],
        };

        BayesResult {
            best: Some(BayesBest {
                x: Setting::numbers(space.to_native(&best.x)),
                value: best.true_value,
                measured: Some(best.measured),
            }),
            history: search.evaluations.iter().map(history_entry).collect(),
            suggestions: vec![next],
            findings: Findings::default(),
            optimum: Some(regrets.optimum),
            methods: Some(regrets.results()),
        }
    }
}
