//! Finds the radius for a number of balls: the method, its polish and the baselines, seed by seed.

use super::Covering;
use super::method::baselines::Baseline;
use super::method::polish::polish;
use super::method::smoothed::{Restarts, SmoothedSearch};
use super::method::{Body, Cover, CoverProblem, SearchHistory};
use super::report::Solution;
use serde::Serialize;
use std::sync::{Mutex, PoisonError};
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

/// Shows the best cover while a search goes on.
struct CoverPreviews<'a> {
    covering: &'a Covering,
    shown_radius: Mutex<f64>,
}

fn show_progress(runner: &Runner, previews: Option<&CoverPreviews>, share: f64, best: Option<&Cover>) {
    runner.report_progress(share);
    let Some((CoverPreviews { covering, shown_radius }, best)) = previews.zip(best) else { return };
    let mut shown_radius = shown_radius.lock().unwrap_or_else(PoisonError::into_inner);
    if best.radius < *shown_radius && runner.is_preview_due() {
        *shown_radius = best.radius;
        runner.preview_now(&|| Solution::measured(covering, &best.centres).report(runner));
    }
}

#[derive(Serialize)]
struct SmoothedStage<'a> {
    problem: &'a Staged<CoverProblem>,
    config: SearchConfig,
    /// Where every restart begins, instead of at random.
    centres: Option<&'a [f64]>,
    seed: u64,
    #[serde(skip)]
    previews: Option<&'a CoverPreviews<'a>>,
}

impl Stage for SmoothedStage<'_> {
    type Output = Restarts;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Restarts> {
        let starts = match self.centres {
            Some(centres) => vec![centres.to_vec(); self.config.restarts],
            None => self.config.random_starts(self.problem, self.seed),
        };
        let on_progress = |share: f64, best: Option<&Cover>| show_progress(runner, self.previews, share, best);
        self.config.search(self.problem, self.seed).run(runner, starts, &on_progress).await
    }
}

#[derive(Serialize)]
struct PolishStage<'a> {
    problem: &'a Staged<CoverProblem>,
    config: SearchConfig,
    restarts: &'a Staged<Restarts>,
    budget: usize,
    seed: u64,
    #[serde(skip)]
    previews: Option<&'a CoverPreviews<'a>>,
}

impl Stage for PolishStage<'_> {
    type Output = SearchHistory;

    async fn compute(&self, runner: &Runner<'_>) -> Result<SearchHistory> {
        let search = self.config.search(self.problem, self.seed);
        let on_progress = |share: f64, best: Option<&Cover>| show_progress(runner, self.previews, share, best);
        polish(runner, &search, self.restarts, self.budget, &on_progress).await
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

/// What follows a seed's smoothed search, and depends on it.
#[derive(Serialize)]
enum FollowUpStage<'a> {
    Polish(PolishStage<'a>),
    Baseline(BaselineStage<'a>),
}

impl Stage for FollowUpStage<'_> {
    type Output = SearchHistory;

    async fn compute(&self, runner: &Runner<'_>) -> Result<SearchHistory> {
        match self {
            Self::Polish(stage) => stage.compute(runner).await,
            Self::Baseline(stage) => stage.compute(runner).await,
        }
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

        let first_previews = CoverPreviews { covering: self, shown_radius: Mutex::new(f64::INFINITY) };
        // The figures show only the first seed.
        let previews_of = |repeat: usize| (repeat == 0).then_some(&first_previews);
        let mut stages = Vec::new();
        for (repeat, &seed) in self.seeds.iter().enumerate() {
            let stage = SmoothedStage { problem, config, centres, seed, previews: previews_of(repeat) };
            stages.push((format!("smoothed {repeat}"), stage));
        }
        let searches = runner.run_all(stages).await?;

        let mut stages = Vec::new();
        for (repeat, (restarts, &seed)) in searches.iter().zip(&self.seeds).enumerate() {
            if let Some(effort) = self.effort {
                let budget = polish_budget(effort, balls);
                let stage = PolishStage { problem, config, restarts, budget, seed, previews: previews_of(repeat) };
                stages.push((format!("polish {repeat}"), FollowUpStage::Polish(stage)));
            }
            for entry in &self.baselines {
                let budget = restarts.history.evaluations;
                let stage = BaselineStage { problem, baseline: entry.method, budget, seed };
                stages.push((format!("{} {repeat}", entry.id), FollowUpStage::Baseline(stage)));
            }
        }
        let preview = |follow_ups: &[Staged<SearchHistory>]| {
            let trials = self.trials_of(&searches, follow_ups);
            if !trials.is_empty() {
                runner.preview(&|| Solution::compared(self, &trials).report(runner));
            }
        };
        Ok(self.trials_of(&searches, &runner.run_all_with_preview(stages, preview).await?))
    }

    /// The seeds as far as the `follow_ups` reach. Only the last can lack baselines.
    fn trials_of(&self, searches: &[Staged<Restarts>], follow_ups: &[Staged<SearchHistory>]) -> Vec<Trial> {
        let mut follow_ups = follow_ups.iter().cloned();
        let mut trials = Vec::new();
        for smoothed in searches {
            let polished = self.effort.and_then(|_| follow_ups.next());
            if self.effort.is_some() && polished.is_none() {
                break;
            }
            let baselines: Vec<_> = follow_ups.by_ref().take(self.baselines.len()).collect();
            let is_complete = baselines.len() == self.baselines.len();
            trials.push(Trial { smoothed: smoothed.clone(), polished, baselines });
            if !is_complete {
                break;
            }
        }
        trials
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
