//! Runs the method and its baselines, seed by seed, showing the best cover so far.

use super::method::polish::polish;
use super::method::smoothed::{Restarts, Smoothing, cloud_for};
use super::method::{Cloud, Cover, Record};
use super::outcome::Outcome;
use super::{Job, Question};
use std::cell::Cell;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_core::report::Report;
use talweg_lab::Runner;
use talweg_lab::offload::{Offload, Staged};

pub(super) const SEARCH_KEYS: &[&str] = &[
    "shape",
    "sketch",
    "height",
    "n",
    "centres",
    "steps",
    "restarts",
    "perturbations",
    "smoothing",
    "inside",
    "backend",
];
/// A better cover is shown at most this often, in milliseconds.
const PREVIEW_INTERVAL: f64 = 200.0;

/// What one seed found.
pub(super) struct Trial {
    pub smoothed: Arc<Staged<Restarts>>,
    pub polished: Option<Arc<Staged<Record>>>,
    pub baselines: Vec<Arc<Staged<Record>>>,
}

impl Trial {
    pub fn best(&self) -> &Cover {
        self.polished.as_ref().map_or(&self.smoothed.record.best, |record| &record.best)
    }
}

impl Job {
    pub(super) fn smoothing<'a>(&'a self, cloud: &'a Cloud, balls: usize, seed: u64) -> Smoothing<'a> {
        let Self { steps, perturbations, smoothing, confined, .. } = *self;
        Smoothing { body: &self.shape.body, cloud, balls, steps, perturbations, widest: smoothing, confined, seed }
    }

    pub(super) fn starts(&self, balls: usize, seed: u64) -> Vec<Vec<f64>> {
        let start = |restart| match &self.question {
            Question::Radius(_, Some(centres)) => centres.clone(),
            _ => self.shape.body.sample(balls, &mut Stream::new(seed, "start", &[restart])),
        };
        (0..self.restarts).map(start).collect()
    }

    /// The evaluations that best effort adds. It peaks at 30 balls, beyond which each one grows costly.
    pub(super) fn polish_budget(&self, balls: usize) -> Option<usize> {
        let balls = balls as f64;
        self.effort.map(|effort| (effort * (30_000.0 * balls).min(8.1e8 / (balls * balls))) as usize)
    }

    async fn compare(&self, offload: &Offload<'_>, balls: usize) -> Result<Report> {
        let runner = offload.runner;
        let body = &self.shape.body;
        let cloud = cloud_for(body, balls);
        let mut trials = Vec::new();
        let stages = 1 + usize::from(self.effort.is_some()) + self.baselines.len();
        let done = Cell::new(0);
        let shown = Cell::new((f64::INFINITY, f64::MIN));
        let progress = |share: f64, best: Option<&Cover>| {
            runner.host.progress((done.get() as f64 + share) / (stages * self.seeds.len()) as f64);
            let (radius, time) = shown.get();
            let now = runner.host.now();
            if let Some(best) =
                best.filter(|best| done.get() < stages && best.radius < radius && now > time + PREVIEW_INTERVAL)
            {
                shown.set((best.radius, now));
                runner.host.preview(&|| Outcome::of(self, &best.centres).report(offload));
            }
        };
        let finish_stage = || {
            done.set(done.get() + 1);
            progress(0.0, None);
        };
        for (index, &seed) in self.seeds.iter().enumerate() {
            let search = self.smoothing(&cloud, balls, seed);
            let key = runner.key(SEARCH_KEYS) + &seed.to_string();
            let smoothed = async { search.run(offload, self.starts(balls, seed), &progress).await };
            let smoothed = offload.stage_by_key(&format!("smoothed {index}"), key.clone(), smoothed).await?;
            let mut trial = Trial { smoothed, polished: None, baselines: vec![] };
            if let Some(budget) = self.polish_budget(balls) {
                finish_stage();
                let polished = polish(offload, &search, &trial.smoothed, budget, &progress);
                trial.polished =
                    Some(offload.stage_by_key(&format!("polish {index}"), format!("{key} {budget}"), polished).await?);
            }
            let budget = trial.smoothed.record.evaluations;
            trials.push(trial);
            for baseline in &self.baselines {
                let run = async {
                    runner.host.preview(&|| Outcome::compared(self, &trials).report(offload));
                    baseline.method.run(offload, &search, budget).await
                };
                finish_stage();
                let record = offload.stage_by_key(&format!("{} {index}", baseline.id), key.clone(), run).await?;
                trials[index].baselines.push(record);
            }
            finish_stage();
        }
        Ok(Outcome::compared(self, &trials).report(offload))
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = Offload::new(runner);
        match self.question {
            Question::Count(radius) => self.fewest(&offload, radius).await,
            Question::Radius(balls, _) if self.steps == 0 => {
                Ok(Outcome::of(self, &self.starts(balls, self.seeds[0])[0]).report(&offload))
            }
            Question::Radius(balls, _) => self.compare(&offload, balls).await,
        }
    }
}
