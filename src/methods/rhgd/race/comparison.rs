//! Runs the race, a second one at a smaller κ, and the sweep over α̂.

use super::problem::{ConvexProblem, LARGEST_CURVATURE, LogisticStage, QuadraticStage};
use super::run::{ACCELERATED, AGD, CAGD, GD, MATCHED_AGD, Method, RHGD, RaceRuns, RunStage, gradients, iterations};
use super::{ProblemSource, Race, claims, figures};
use crate::rhgd::result::{RhgdMethodResult, RhgdResult};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::report::Report;
use talweg_lab::claims::{Test, add_tests, median};
use talweg_lab::{Runner, Staged};

/// The values of α̂/α in the sweep.
pub const MISJUDGEMENTS: [f64; 7] = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];
/// Beyond this the sweep would take minutes.
const MAX_SWEPT_KAPPA: f64 = 1e5;
const MAX_SWEPT_SEEDS: usize = 5;
/// From this κ on, a second race with a hundredth of it measures how the count grows.
const MIN_KAPPA_FOR_GROWTH: f64 = 1e3;

fn all_settled(runs: &RaceRuns) -> bool {
    runs.trials.iter().all(|run| run.settled.is_some())
}

fn count_runs(methods: &[Method], seeds: &[u64]) -> usize {
    methods.iter().map(|method| method.seeds(seeds).len()).sum()
}

fn method_result(runs: &RaceRuns) -> RhgdMethodResult {
    RhgdMethodResult {
        method: runs.id.clone(),
        label: runs.title.clone(),
        iterations: iterations(runs),
        gradients: gradients(runs),
        first_crossing: runs.trials.iter().map(|run| run.first_crossing).collect(),
        gap: runs.values(|run| run.last_gap),
    }
}

/// A problem with its least curvature α.
struct Instance {
    problem: Staged<ConvexProblem>,
    alpha: f64,
}

impl Race {
    fn kappa(&self) -> Option<f64> {
        match self.source {
            ProblemSource::Quadratic { kappa, .. } => kappa,
            ProblemSource::Logistic { .. } => None,
        }
    }

    fn swept_seeds(&self) -> &[u64] {
        &self.seeds[..self.seeds.len().min(MAX_SWEPT_SEEDS)]
    }

    /// The problem, with a quadratic's condition number divided by `kappa_divisor`.
    async fn instance(&self, runner: &Runner<'_>, name: &str, kappa_divisor: f64) -> Result<Instance> {
        match &self.source {
            &ProblemSource::Quadratic { kappa, dimension, h2l } => {
                let alpha = kappa.map_or(0.0, |kappa| LARGEST_CURVATURE * kappa_divisor / kappa);
                let stage = QuadraticStage { dimension, least_curvature: alpha, h2l, tolerance: self.tolerance };
                Ok(Instance { problem: runner.stage(name, stage).await?, alpha })
            }
            ProblemSource::Logistic { data, penalty } => {
                let stage = LogisticStage { data, penalty: *penalty, target: self.tolerance };
                Ok(Instance { problem: runner.stage(name, stage).await?, alpha: *penalty })
            }
        }
    }

    /// Not `Runner::compare`, because a method that is not random runs only once.
    async fn run_method(
        &self,
        runner: &Runner<'_>,
        name: &str,
        instance: &Instance,
        misjudgement: f64,
        method: Method,
        seeds: &[u64],
    ) -> Result<RaceRuns> {
        let alpha_hat = method.alpha_share.map(|share| misjudgement * instance.alpha * share);
        let mut runs = RaceRuns::new(method.id, method.title, method.swatch.colour, method);
        let mut stages = Vec::new();
        for (repeat, &seed) in method.seeds(seeds).iter().enumerate() {
            let stage =
                RunStage { problem: &instance.problem, optimizer: method.id, alpha_hat, budget: self.budget, seed };
            stages.push((format!("{name} {} {repeat}", method.title), stage));
        }
        runs.trials = runner.run_all(stages).await?.iter().map(Staged::shared).collect();
        Ok(runs)
    }

    async fn measure_growth(&self, runner: &Runner<'_>, rhgd: &RaceRuns) -> Result<Test> {
        let easier = self.instance(runner, "easier problem", 100.0).await?;
        let easier_runs = self.run_method(runner, "easier", &easier, self.misjudgement, RHGD, &self.seeds).await?;
        Ok(claims::growth(rhgd, &easier_runs))
    }

    /// The median cost of each of [`ACCELERATED`], at each of [`MISJUDGEMENTS`].
    async fn sweep(&self, runner: &Runner<'_>, instance: &Instance) -> Result<Vec<[f64; 3]>> {
        let mut costs = Vec::new();
        for misjudgement in MISJUDGEMENTS {
            let name = format!("sweep {misjudgement}");
            let mut medians = [0.0; 3];
            for (cost, method) in medians.iter_mut().zip(ACCELERATED) {
                let runs = self.run_method(runner, &name, instance, misjudgement, method, self.swept_seeds()).await?;
                *cost = self.cost_of_step(&method) * median(&iterations(&runs));
            }
            costs.push(medians);
        }
        Ok(costs)
    }

    /// The report without its claims and the sweep.
    fn race_report(&self, runner: &Runner, problem: &ConvexProblem, results: &[RaceRuns]) -> Report {
        let mut report = runner.report();
        report.set_result(&RhgdResult {
            minimum: Some(problem.minimum),
            target: Some(problem.target),
            methods: Some(results.iter().map(method_result).collect()),
            ..RhgdResult::default()
        });
        const SHORT: &str = "The run did not settle below the target within its budget.";
        report.nulls =
            json!({"iterations": SHORT, "gradients": SHORT, "first_crossing": SHORT, "gap": "The run diverged."});
        report.figures = vec![self.race_figure(&mut report.arrays, problem, results), figures::summary(results)];
        report
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let instance = self.instance(runner, "problem", 1.0).await?;
        let mut methods = vec![RHGD, AGD, CAGD, GD];
        if self.misjudgement >= 4.0 && instance.alpha > 0.0 {
            methods.push(MATCHED_AGD);
        }

        let measures_growth = self.kappa().is_some_and(|kappa| kappa >= MIN_KAPPA_FOR_GROWTH);
        let sweeps = self.kappa().is_some_and(|kappa| kappa <= MAX_SWEPT_KAPPA);
        let growth_runs = if measures_growth { self.seeds.len() } else { 0 };
        let sweep_runs = if sweeps { MISJUDGEMENTS.len() * count_runs(&ACCELERATED, self.swept_seeds()) } else { 0 };
        runner.expect_runs(count_runs(&methods, &self.seeds) + growth_runs + sweep_runs);

        let mut results = Vec::new();
        for method in methods {
            results.push(self.run_method(runner, "race", &instance, self.misjudgement, method, &self.seeds).await?);
            runner.preview_now(&|| self.race_report(runner, &instance.problem, &results));
        }

        let rhgd = &results[0];
        let agd = &results[1];
        let mut report = self.race_report(runner, &instance.problem, &results);
        if measures_growth && all_settled(rhgd) {
            add_tests(&mut report, [self.measure_growth(runner, rhgd).await?]);
        }
        let is_overestimated = self.misjudgement > 1.0 && instance.alpha > 0.0;
        add_tests(&mut report, claims::against_agd(rhgd, agd, self.budget, is_overestimated));
        if sweeps && all_settled(agd) {
            let costs = self.sweep(runner, &instance).await?;
            let figure = self.misjudgement_figure(&mut report.arrays, &costs);
            report.figures.insert(1, figure);
        }
        Ok(report)
    }
}
