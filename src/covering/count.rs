//! Finds the number of balls for a radius.

use super::Covering;
use super::method::baselines::{Baseline, farthest_round};
use super::method::polish::polish;
use super::method::{Cover, CoverProblem, MAX_BALLS};
use super::report::Solution;
use super::search::{SearchConfig, polish_budget};
use super::shape::Shape;
use serde::Serialize;
use std::f64::consts::PI;
use talweg_core::error::{Error, Result};
use talweg_core::random::Stream;
use talweg_core::report::Report;
use talweg_lab::{Runner, Stage};

/// The evaluations of minimax Lloyd that come before a full search.
const QUICK_BUDGET: usize = 3000;
/// A radius may exceed the allowed one by this share, because a search only approaches an exact fit.
pub(super) const SLACK: f64 = 1e-9;
/// A cover within this factor of the radius is polished, even without best effort.
const NEAR_MISS: f64 = 1.01;

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub balls: usize,
    /// The radius that was reached.
    pub radius: f64,
}

pub(super) struct BallCount {
    /// The cover with the fewest balls.
    pub cover: Cover,
    /// No cover has fewer balls.
    pub at_least: usize,
    pub attempts: Vec<Attempt>,
}

#[derive(Serialize)]
struct CountStage<'a> {
    shape: &'a Shape,
    radius: f64,
    confined: bool,
    config: SearchConfig,
    effort: Option<f64>,
    seed: u64,
    /// Only previews the first cover, which is not yet good enough.
    #[serde(skip)]
    on_first_cover: &'a dyn Fn(&Cover),
    /// Only previews each count that is enough.
    #[serde(skip)]
    on_count: &'a dyn Fn(&BallCount),
}

impl CountStage<'_> {
    fn max_radius(&self) -> f64 {
        self.radius * (1.0 + SLACK)
    }

    /// A proved lower bound on the number of balls: by volume, or by a packing of points of which no ball holds two.
    async fn lower_bound(&self, runner: &Runner<'_>) -> Result<usize> {
        let body = self.shape.exact();
        let dimension = body.dimension();
        let radius = self.max_radius();
        let ball_volume = if dimension == 2 { PI * radius.powi(2) } else { 4.0 / 3.0 * PI * radius.powi(3) };
        // Overlapping parts are counted twice in the volume, but never more often than there are parts.
        let by_volume = (body.volume() / self.shape.parts as f64 / ball_volume).ceil() as usize;

        // The number of balls only sets the density of a solid's cloud.
        let problem = CoverProblem::new(body.clone(), 30, false);
        let mut oracle = problem.oracle();
        // The point farthest from a random one is extreme, and so the better start.
        let random_point = body.sample(1, &mut Stream::new(0, "packing", &[]));
        let mut packing = farthest_round(&mut oracle, &random_point).split_off(dimension);
        loop {
            let bound = by_volume.max(packing.len() / dimension);
            let has_room = bound <= MAX_BALLS && oracle.radius(&packing) > 2.0 * radius * (1.0 + 1e-6);
            if !has_room {
                return Ok(bound);
            }
            runner.checkpoint().await?;
            packing = farthest_round(&mut oracle, &packing);
        }
    }

    /// The best cover by so many balls, or the first that is good enough.
    async fn attempt(&self, runner: &Runner<'_>, balls: usize, earlier_attempts: usize) -> Result<Cover> {
        let body = &self.shape.body;
        let problem = CoverProblem::new(body.clone(), balls, self.confined);
        let max_radius = self.max_radius();
        let exact = |cover: Cover| self.shape.exact_cover(cover, self.confined);

        // One ball often fits a symmetric shape exactly, which no search would hit.
        if balls == 1 {
            let centres = problem.project(body.bounds().iter().map(|[low, high]| (low + high) / 2.0).collect());
            let cover = exact(Cover { radius: body.measure(&centres).upper, centres });
            if cover.radius <= max_radius {
                return Ok(cover);
            }
        }
        let quick = exact(Baseline::MinimaxLloyd.run(runner, &problem, QUICK_BUDGET, self.seed).await?.best);
        if quick.radius <= max_radius {
            return Ok(quick);
        }
        if earlier_attempts == 0 {
            (self.on_first_cover)(&quick);
        }

        // The number of attempts is not known, so each takes half of the progress that is left.
        let left = 0.5_f64.powi(earlier_attempts as i32);
        let report_progress = |share: f64| runner.report_progress(1.0 - left * (1.0 - share / 2.0));
        let search = self.config.search(&problem, self.seed);
        let starts = self.config.random_starts(&problem, self.seed);
        let restarts = search.run(runner, starts, &|share, _| report_progress(share / 2.0)).await?;

        let mut best = exact(restarts.history.best.clone());
        let budget = match self.effort {
            Some(effort) => Some(polish_budget(effort, balls) / 3),
            None => (best.radius < NEAR_MISS * max_radius).then_some(QUICK_BUDGET),
        };
        if let Some(budget) = budget
            && best.radius > max_radius
        {
            let on_progress = |share: f64, _: Option<&Cover>| report_progress(0.5 + share / 2.0);
            best = exact(polish(runner, &search, &restarts, budget, &on_progress).await?.best);
        }
        Ok(if best.radius < quick.radius { best } else { quick })
    }
}

pub(super) fn too_many_balls(shape: &Shape, radius: f64) -> Error {
    let radius = shape.format_length(radius, 4);
    let size = shape.format_length(shape.body.bounds().iter().map(|[low, high]| high - low).fold(0.0, f64::max), 3);
    let message = format!(
        "With a radius of {radius} this shape, which is {size} across, takes more than {MAX_BALLS} balls. That is the limit."
    );
    Error::input(message).at("radius")
}

impl Stage for CountStage<'_> {
    type Output = BallCount;

    /// Narrows the range of numbers that are still open, guessing from R ∝ n^(−1/N).
    async fn compute(&self, runner: &Runner<'_>) -> Result<BallCount> {
        let body = &self.shape.body;
        let dimension = body.dimension() as i32;
        let at_least = self.lower_bound(runner).await?;

        let mut low = at_least;
        let mut high = MAX_BALLS;
        let mut guess = (0.7 * body.spacing(1) / self.radius).powi(dimension);
        let mut attempts = Vec::new();
        let mut best = None;
        while low <= high {
            let balls = (guess.round() as usize).clamp(low, high);
            let cover = self.attempt(runner, balls, attempts.len()).await?;
            attempts.push(Attempt { balls, radius: cover.radius });
            guess = balls as f64 * (cover.radius / self.radius).powi(dimension);

            if cover.radius > self.max_radius() {
                low = balls + 1;
            } else {
                high = balls - 1;
                (self.on_count)(&BallCount { cover: cover.clone(), at_least, attempts: attempts.clone() });
                best = Some(cover);
            }
        }
        let cover = best.ok_or_else(|| too_many_balls(self.shape, self.radius))?;
        Ok(BallCount { cover, at_least, attempts })
    }
}

impl Covering {
    pub(super) async fn find_count(&self, runner: &Runner<'_>, radius: f64) -> Result<Report> {
        let report = |count: &BallCount| Solution::counted(self, count, radius).report(runner);
        let stage = CountStage {
            shape: &self.shape,
            radius,
            confined: self.confined,
            config: self.search,
            effort: self.effort,
            seed: self.seeds[0],
            on_first_cover: &|cover| runner.preview_now(&|| Solution::measured(self, &cover.centres).report(runner)),
            on_count: &|count| runner.preview_now(&|| report(count)),
        };
        runner.expect_runs(1);
        let count = runner.run("count", stage).await?;
        Ok(report(&count))
    }
}
