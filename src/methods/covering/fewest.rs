//! The reverse question: how many balls of a given radius?

use super::Job;
use super::method::baselines::{Baseline, farthest_round};
use super::method::polish::polish;
use super::method::smoothed::cloud_for;
use super::method::{Cover, Gauge, MOST_BALLS};
use super::outcome::Outcome;
use super::search::SEARCH_KEYS;
use std::f64::consts::PI;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::report::Report;
use talweg_core::text::format_significant;
use talweg_lab::offload::Offload;

/// The evaluations of the quick attempt that comes before a full search.
const QUICK_BUDGET: usize = 3000;
/// Where n balls of exactly this radius fit, a search gets only this near to it.
pub(super) const SLACK: f64 = 1e-9;
/// A cover within this factor of the radius is polished, even without best effort.
const NEAR_MISS: f64 = 1.01;

#[derive(Clone)]
pub(super) struct Count {
    pub cover: Cover,
    /// No cover has fewer balls.
    pub at_least: usize,
    /// The numbers of balls tried, with the radius reached.
    pub tried: Vec<(usize, f64)>,
}

impl Job {
    /// A proof that fewer balls cannot do: by volume, or by points of which no ball holds two.
    async fn lower_bound(&self, executor: &dyn Executor, radius: f64) -> Result<usize> {
        let body = &self.shape.body;
        let dimension = self.shape.body.dimension();
        let ball = if dimension == 2 { PI * radius.powi(2) } else { 4.0 / 3.0 * PI * radius.powi(3) };
        // Overlapping parts are counted twice in the volume, but never more often than there are parts.
        let by_volume = (body.volume() / self.shape.parts as f64 / ball).ceil() as usize;
        let cloud = cloud_for(body, 30);
        let mut apart = body.sample(1, &mut Stream::new(0, "packing", &[]));
        let mut gauge = Gauge::new(body, &cloud);
        // Any point leads to an extreme one, which is the better start.
        apart = farthest_round(&mut gauge, &apart).split_off(dimension);
        while by_volume.max(apart.len() / dimension) <= MOST_BALLS && gauge.radius(&apart) > 2.0 * radius * (1.0 + 1e-6)
        {
            executor.checkpoint().await?;
            apart = farthest_round(&mut gauge, &apart);
        }
        Ok(by_volume.max(apart.len() / dimension))
    }

    /// The best cover by `balls` balls, or the first that is good enough. The first attempt shows its quick one meanwhile.
    async fn attempt(
        &self,
        executor: &Offload<'_>,
        (balls, is_first): (usize, bool),
        radius: f64,
        progress: &dyn Fn(f64),
    ) -> Result<Cover> {
        let body = &self.shape.body;
        let seed = self.seeds[0];
        let cloud = cloud_for(body, balls);
        let search = self.smoothing(&cloud, balls, seed);
        let quick = Baseline::MinimaxLloyd.run(executor, &search, QUICK_BUDGET).await?.best;
        // One ball often fits a symmetric shape exactly, which no search would hit.
        let middle = search.allowed(body.bounds().iter().map(|[low, high]| (low + high) / 2.0).collect());
        let central = (balls == 1).then(|| Cover { radius: body.measure(&middle).upper, centres: middle });
        if let Some(cover) = central.into_iter().chain([quick.clone()]).find(|cover| cover.radius <= radius) {
            return Ok(cover);
        }
        if is_first {
            executor.runner.host.preview(&|| Outcome::of(self, &quick.centres).report(executor));
        }
        let restarts = search.run(executor, self.starts(balls, seed), &|share, _| progress(share / 2.0)).await?;
        let near_miss = (restarts.record.best.radius < NEAR_MISS * radius).then_some(3 * QUICK_BUDGET);
        let best = match self.polish_budget(balls).or(near_miss).filter(|_| restarts.record.best.radius > radius) {
            Some(budget) => {
                polish(executor, &search, &restarts, budget / 3, &|share, _| progress(0.5 + share / 2.0)).await?.best
            }
            None => restarts.record.best,
        };
        Ok(if best.radius < quick.radius { best } else { quick })
    }

    /// Narrows the gap between a number that failed and one that did not, guessing from R ∝ n^(−1/N).
    async fn count(&self, offload: &Offload<'_>, radius: f64) -> Result<Count> {
        let body = &self.shape.body;
        let host = offload.runner.host;
        let enough = radius * (1.0 + SLACK);
        let too_many = || {
            let radius = format_significant(radius * self.shape.scale, 4);
            Error::input(format!(
                "With a radius of {radius} this shape takes more than {MOST_BALLS} balls, which is the limit."
            ))
            .at("radius")
        };
        let at_least = self.lower_bound(offload, enough).await?;
        let power = body.dimension() as i32;
        let mut failed = at_least - 1;
        let mut found = None::<(usize, Cover)>;
        let mut tried = Vec::new();
        let mut guess = (0.7 * body.spacing(1) / radius).powi(power);
        loop {
            let ceiling = found.as_ref().map_or(MOST_BALLS, |(balls, _)| balls - 1);
            if failed >= ceiling {
                return Ok(Count { cover: found.ok_or_else(too_many)?.1, at_least, tried });
            }
            let balls = (guess.round() as usize).clamp(failed + 1, ceiling);
            // The number of attempts is not known, so each takes half of what is left of the bar.
            let left = 0.5_f64.powi(tried.len() as i32);
            let cover = self
                .attempt(offload, (balls, tried.is_empty()), enough, &|share| {
                    host.progress(1.0 - left * (1.0 - share / 2.0))
                })
                .await?;
            tried.push((balls, cover.radius));
            guess = balls as f64 * (cover.radius / radius).powi(power);
            if cover.radius > enough {
                failed = balls;
                continue;
            }
            let count = Count { cover: cover.clone(), at_least, tried: tried.clone() };
            host.preview(&|| Outcome::counted(self, &count).report(offload));
            found = Some((balls, cover));
        }
    }

    pub(super) async fn fewest(&self, offload: &Offload<'_>, radius: f64) -> Result<Report> {
        let key = offload.runner.key(&[SEARCH_KEYS, &["radius", "best_effort", "effort", "seed"]].concat());
        let count = offload.stage_by_key("count", key, self.count(offload, radius)).await?;
        Ok(Outcome::counted(self, &count).report(offload))
    }
}
