//! Runs the trade-off, its sweeps over R and the baselines, and makes a report of them.

use super::TradeoffLab;
use super::baselines::{BASELINES, Baseline, BaselineStage, TunedBaseline};
use super::claims::log_log_slope;
use super::problem::ProblemSource;
use super::result::{TradeoffBaselineResult, TradeoffResult, TradeoffRunResult, TradeoffSweepResult};
use super::runs::{RecordedRun, RunCost, SolverRunner, SweepStage, TradeoffStage};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::optim::tradeoff::Constants;
use talweg_core::report::{Entry, Figure, Report};
use talweg_core::scalar::{arg_max, sorted_by};
use talweg_lab::claims::add_tests;
use talweg_lab::landscape::map::Map;
use talweg_lab::{Runner, Staged};

/// The runs so far.
#[derive(Clone)]
pub(super) struct Comparison<'a> {
    pub lab: &'a TradeoffLab,
    /// At the reader's radius.
    pub tradeoff: Staged<RecordedRun>,
    /// From the given start, and then from each further seed's. There is at least one.
    pub sweeps: Vec<Staged<Vec<RunCost>>>,
    pub baselines: Vec<(Entry<Baseline>, Staged<TunedBaseline>)>,
}

impl Comparison<'_> {
    /// Each radius of the sweep, with its run from the given start.
    fn sweep(&self) -> impl Iterator<Item = (f64, &RunCost)> {
        self.lab.radii.iter().copied().zip(self.sweeps[0].iter())
    }

    /// The runs from the given start that found a minimum, the reader's own among them, by falling radius.
    pub fn successful_radii(&self) -> Vec<(f64, &RunCost)> {
        let own_radius = self.lab.constants.radius;
        let mut runs: Vec<_> = self.sweep().filter(|(radius, _)| *radius != own_radius).collect();
        runs.push((own_radius, &self.tradeoff.cost));
        runs.retain(|(_, cost)| cost.is_at_minimum());
        sorted_by(&runs, |(radius, _)| -radius)
    }

    pub fn cheapest_radius(&self) -> Option<(f64, &RunCost)> {
        let runs = self.successful_radii();
        let cheapest = arg_max(runs.iter().map(|(_, cost)| -cost.total(self.lab.price)));
        runs.get(cheapest).copied()
    }

    fn run_result(&self, cost: &RunCost) -> TradeoffRunResult {
        TradeoffRunResult {
            gradients: cost.gradients,
            hessians: cost.hessians,
            cost: cost.total(self.lab.price),
            arrived: cost.converged,
            on_saddle: cost.on_saddle,
            x: cost.x.clone(),
            loss: cost.loss,
        }
    }

    fn result(&self) -> TradeoffResult {
        let sweep = self.sweep().map(|(radius, cost)| TradeoffSweepResult { run: self.run_result(cost), radius });
        let baselines = self.baselines.iter().map(|(entry, tuned)| TradeoffBaselineResult {
            run: self.run_result(&tuned.run.cost),
            method: entry.id.into(),
        });
        TradeoffResult {
            run: self.run_result(&self.tradeoff.cost),
            sweep: sweep.collect(),
            slopes: self.sweeps.iter().map(|sweep| log_log_slope(sweep)).collect(),
            baselines: baselines.collect(),
        }
    }

    /// The report without its claims.
    fn report(&self, runner: &Runner, map: Option<&Map>) -> Report {
        let mut report = runner.report();
        report.set_result(&self.result());
        report.nulls = json!({"slopes": "Fewer than two radii found a minimum with different numbers of Hessians."});
        report.timeline = Some(self.tradeoff.cost.gradients);

        let arrays = &mut report.arrays;
        if let Some(map) = map {
            report.figures.push(self.map_figure(arrays, map));
        }
        report.figures.push(Figure { aside: map.is_some(), ..self.tradeoff_figure(arrays) });
        report.figures.push(self.convergence_figure(arrays));
        report.figures.push(self.summary());
        report
    }
}

impl TradeoffLab {
    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let map = match &self.source {
            ProblemSource::Landscape(landscape) => Some(Map::of(runner, landscape).await?),
            ProblemSource::Data(_) => None,
        };
        let map = map.as_ref();

        let Constants { epsilon, radius, l1, l2, patience } = self.constants;
        let objective = runner.stage("objective", self.source.stage()).await?;
        let solvers = &SolverRunner { objective, epsilon, l1, l2, budget: self.budget };
        let sweep_stage = |seed: Option<u64>| SweepStage { solvers, radii: &self.radii, patience, seed };

        runner.expect_runs(1 + BASELINES.len() + self.seeds.len());
        let tradeoff = runner.run("trade-off", TradeoffStage { solvers, radius, patience }).await?;
        let sweep = runner.run("sweep 0", sweep_stage(None)).await?;
        let comparison = Comparison { lab: self, tradeoff, sweeps: vec![sweep], baselines: vec![] };

        let baselines = BASELINES.map(|entry| (entry.id.into(), BaselineStage { solvers, baseline: entry.method }));
        let with_baselines = |tuned: &[Staged<TunedBaseline>]| Comparison {
            baselines: BASELINES.into_iter().zip(tuned.iter().cloned()).collect(),
            ..comparison.clone()
        };
        let preview = |tuned: &[_]| runner.preview(&|| with_baselines(tuned).report(runner, map));
        let comparison = with_baselines(&runner.run_all_with_preview(baselines.into(), preview).await?);

        let named_sweep = |(repeat, &seed)| (format!("sweep {repeat}"), sweep_stage(Some(seed)));
        let sweeps = self.seeds.iter().enumerate().skip(1).map(named_sweep).collect();
        let with_sweeps = |further: &[Staged<Vec<RunCost>>]| Comparison {
            sweeps: [&comparison.sweeps, further].concat(),
            ..comparison.clone()
        };
        let preview = |further: &[_]| runner.preview(&|| with_sweeps(further).report(runner, map));
        let comparison = with_sweeps(&runner.run_all_with_preview(sweeps, preview).await?);

        let mut report = comparison.report(runner, map);
        add_tests(&mut report, comparison.tests());
        Ok(report)
    }
}
