//! Finds the radius for a number of balls: the method, its polish and the baselines, seed by seed.

use super::Covering;
use super::method::baselines::Baseline;
use super::method::polish::polish;
use super::method::smoothed::{Restarts, SmoothedSearch};
use super::method::{Body, Cover, CoverProblem, OnProgress, SearchHistory};
use super::report::Solution;
use serde::Serialize;
use std::cell::Cell;
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_core::report::Report;
use talweg_lab::{Runner, Stage, Staged};

#[derive(Clone, Copy, Serialize)]
pub(super) struct SearchConfig {
    pub steps: usize,
    pub restarts: usize,
    pub perturbations: usize,
    pub initial_smoothing: f64,
}

fn random_start(body: &Body, balls: usize, seed: u64, restart: usize) -> Vec<f64> {
    body.sample(balls, &mut Stream::new(seed, "start", &[restart]))
}

impl SearchConfig {
    pub fn search(self, problem: &CoverProblem, seed: u64) -> SmoothedSearch<'_> {
        let Self { steps, perturbations, initial_smoothing, .. } = self;
        SmoothedSearch { problem, steps, perturbations, initial_smoothing, seed }
    }

    pub fn random_starts(self, problem: &CoverProblem, seed: u64) -> Vec<Vec<f64>> {
        (0..self.restarts).map(|restart| random_start(&problem.body, problem.balls, seed, restart)).collect()
    }
}

/// The evaluations that best effort adds. It peaks at 30 balls, beyond which each one grows costly.
pub(super) fn polish_budget(effort: f64, balls: usize) -> usize {
    let balls = balls as f64;
    (effort * (30_000.0 * balls).min(8.1e8 / (balls * balls))) as usize
}

#[derive(Serialize)]
struct ProblemStage<'a> {
    body: &'a Body,
    balls: usize,
    confined: bool,
}

impl Stage for ProblemStage<'_> {
    type Output = CoverProblem;

    async fn compute(&self, _: &Runner<'_>) -> Result<CoverProblem> {
        Ok(CoverProblem::new(self.body.clone(), self.balls, self.confined))
    }
}

#[derive(Serialize)]
struct SmoothedStage<'a> {
    problem: &'a Staged<CoverProblem>,
    config: SearchConfig,
    /// Where every restart begins, instead of at random.
    centres: Option<&'a [f64]>,
    seed: u64,
    /// Only shows progress and previews.
    #[serde(skip)]
    on_progress: OnProgress<'a>,
}

impl Stage for SmoothedStage<'_> {
    type Output = Restarts;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Restarts> {
        let starts = match self.centres {
            Some(centres) => vec![centres.to_vec(); self.config.restarts],
            None => self.config.random_starts(self.problem, self.seed),
        };
        self.config.search(self.problem, self.seed).run(runner, starts, self.on_progress).await
    }
}

#[derive(Serialize)]
struct PolishStage<'a> {
    problem: &'a Staged<CoverProblem>,
    config: SearchConfig,
    restarts: &'a Staged<Restarts>,
    budget: usize,
    seed: u64,
    /// Only shows progress and previews.
    #[serde(skip)]
    on_progress: OnProgress<'a>,
}

impl Stage for PolishStage<'_> {
    type Output = SearchHistory;

    async fn compute(&self, runner: &Runner<'_>) -> Result<SearchHistory> {
        let search = self.config.search(self.problem, self.seed);
        polish(runner, &search, self.restarts, self.budget, self.on_progress).await
    }
}

#[derive(Serialize)]
struct BaselineStage<'a> {
    problem: &'a Staged<CoverProblem>,
    baseline: Baseline,
    budget: usize,
    seed: u64,
}

impl Stage for BaselineStage<'_> {
    type Output = SearchHistory;

    async fn compute(&self, runner: &Runner<'_>) -> Result<SearchHistory> {
        self.baseline.run(runner, self.problem, self.budget, self.seed).await
    }
}

/// What one seed found.
pub(super) struct Trial {
    pub smoothed: Staged<Restarts>,
    pub polished: Option<Staged<SearchHistory>>,
    /// Those that have run so far.
    pub baselines: Vec<Staged<SearchHistory>>,
}

impl Trial {
    pub fn best(&self) -> &Cover {
        self.polished.as_ref().map_or(&self.smoothed.history.best, |polished| &polished.best)
    }
}

impl Covering {
    /// Not `Runner::compare`, because the polish and the baselines' budget depend on the same seed's smoothed search.
    async fn run_trials(&self, runner: &Runner<'_>, balls: usize, centres: Option<&[f64]>) -> Result<Vec<Trial>> {
        let stage = ProblemStage { body: &self.shape.body, balls, confined: self.confined };
        let problem = &runner.stage("problem", stage).await?;
        let config = self.search;
        let runs_per_seed = 1 + usize::from(self.effort.is_some()) + self.baselines.len();
        runner.expect_runs(runs_per_seed * self.seeds.len());

        let shown_radius = Cell::new(f64::INFINITY);
        let mut trials = Vec::new();
        for (repeat, &seed) in self.seeds.iter().enumerate() {
            let on_progress = &|share: f64, best: Option<&Cover>| {
                runner.report_progress(share);
                // The figures show only the first seed.
                if let Some(best) = best
                    && repeat == 0
                    && best.radius < shown_radius.get()
                    && runner.is_preview_due()
                {
                    shown_radius.set(best.radius);
                    runner.preview_now(&|| Solution::measured(self, &best.centres).report(runner));
                }
            };

            let stage = SmoothedStage { problem, config, centres, seed, on_progress };
            let smoothed = runner.run(&format!("smoothed {repeat}"), stage).await?;
            let mut polished = None;
            if let Some(effort) = self.effort {
                let budget = polish_budget(effort, balls);
                let stage = PolishStage { problem, config, restarts: &smoothed, budget, seed, on_progress };
                polished = Some(runner.run(&format!("polish {repeat}"), stage).await?);
            }
            let budget = smoothed.history.evaluations;
            trials.push(Trial { smoothed, polished, baselines: vec![] });

            for entry in &self.baselines {
                let stage = BaselineStage { problem, baseline: entry.method, budget, seed };
                let preview = || Solution::compared(self, &trials).report(runner);
                let history = runner.run_with_preview(&format!("{} {repeat}", entry.id), stage, &preview).await?;
                trials[repeat].baselines.push(history);
            }
        }
        Ok(trials)
    }

    pub(super) async fn find_radius(
        &self,
        runner: &Runner<'_>,
        balls: usize,
        centres: Option<&[f64]>,
    ) -> Result<Report> {
        if self.search.steps == 0 {
            let centres = match centres {
                Some(centres) => centres.to_vec(),
                None => random_start(&self.shape.body, balls, self.seeds[0], 0),
            };
            return Ok(Solution::measured(self, &centres).report(runner));
        }
        let trials = self.run_trials(runner, balls, centres).await?;
        Ok(Solution::compared(self, &trials).report(runner))
    }
}
