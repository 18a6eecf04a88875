//! Best effort, which goes beyond the paper: BFGS on the exact radius, with hops between its basins.
//!
//! The radius has kinks, yet BFGS with a weak Wolfe search converges on such functions (Lewis and Overton, 2013).

use super::baselines::minimax_round;
use super::radius::Meter;
use super::smoothed::{Restarts, Smoothing};
use super::{Body, Cover, Gauge, Record, Region};
use nalgebra::{DMatrix, DVector};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, plus_scaled, sorted_by};

/// BFGS steps per coordinate: to judge a basin, to reach its floor, and to settle the last digits.
const EFFORTS: [usize; 3] = [3, 10, 60];
/// After the first effort, a basin this much worse than the walker's own is given up.
const HOPELESS: f64 = 1.025;
/// A walker accepts a cover that is worse by this share with a chance of 1/e.
const TEMPERATURE: f64 = 0.003;
/// A walker that has not improved for this many hops makes way for the next.
const PATIENCE: usize = 40;

struct Bfgs<'a> {
    search: &'a Smoothing<'a>,
    meter: Meter<'a>,
    cover: Cover,
    g: Vec<f64>,
    inverse_hessian: DMatrix<f64>,
    evaluations: usize,
}

impl<'a> Bfgs<'a> {
    fn new(search: &'a Smoothing<'a>, region: &'a Region, centres: Vec<f64>) -> Self {
        let spacing = search.body.spacing(search.balls);
        let inverse_hessian = DMatrix::identity(centres.len(), centres.len()) * (0.2 * spacing);
        let cover = Cover { centres: vec![], radius: 0.0 };
        let mut bfgs = Self { search, meter: Meter::new(region), cover, g: vec![], inverse_hessian, evaluations: 0 };
        (bfgs.cover, bfgs.g) = bfgs.evaluate(centres);
        bfgs
    }

    fn evaluate(&mut self, centres: Vec<f64>) -> (Cover, Vec<f64>) {
        self.evaluations += 1;
        let allowed = self.search.allowed(centres.clone());
        let worst = self.meter.worst(allowed.as_chunks().0);
        let mut g = worst.gradient(allowed.as_chunks().0);
        // A centre that is held at a wall moves only along it.
        for (g, out) in
            g.chunks_mut(2).zip(plus_scaled(&centres, -1.0, &allowed).chunks(2)).filter(|(_, out)| dot(out, out) > 0.0)
        {
            g.copy_from_slice(&plus_scaled(g, -dot(g, out) / dot(out, out), out));
        }
        (Cover { centres, radius: worst.squared_distance.sqrt() }, g)
    }

    /// `None` once there is no better point along the way.
    fn step(&mut self) -> Option<()> {
        let direction = -(&self.inverse_hessian * DVector::from_column_slice(&self.g));
        let slope = Some(dot(&self.g, direction.as_slice())).filter(|slope| (f64::MIN..-1e-14).contains(slope))?;
        let mut short = 0.0;
        let mut long = f64::INFINITY;
        let mut length = 1.0;
        for _ in 0..24 {
            let (cover, g) = self.evaluate(plus_scaled(&self.cover.centres, length, direction.as_slice()));
            if cover.radius > self.cover.radius + 1e-4 * length * slope || !dot(&g, &g).is_finite() {
                long = length;
            } else if dot(&g, direction.as_slice()) < 0.9 * slope {
                short = length;
            } else {
                let s = direction * length;
                let y = DVector::from_vec(plus_scaled(&g, -1.0, &self.g));
                let sy = s.dot(&y);
                let hy = &self.inverse_hessian * &y;
                let half = &s * ((sy + y.dot(&hy)) / (2.0 * sy * sy)) - hy / sy;
                self.inverse_hessian.ger(1.0, &half, &s, 1.0);
                self.inverse_hessian.ger(1.0, &s, &half, 1.0);
                (self.cover, self.g) = (cover, g);
                return Some(());
            }
            length = if long.is_finite() { (short + long) / 2.0 } else { 2.0 * length };
        }
        None
    }
}

struct Polisher<'a> {
    executor: &'a dyn Executor,
    search: &'a Smoothing<'a>,
    region: &'a Region,
    /// The evaluations after which it stops, wherever it is.
    limit: usize,
    record: Record,
}

impl Polisher<'_> {
    /// The floor of the basin that `centres` lie in, unless it soon turns out far above `rival`.
    async fn descend(&mut self, centres: Vec<f64>, rival: f64) -> Result<Cover> {
        let size = centres.len();
        let mut steps = 0;
        let mut bfgs = Bfgs::new(self.search, self.region, centres);
        for (effort, bar) in EFFORTS.into_iter().zip([f64::INFINITY, HOPELESS * rival, 1.002 * self.record.best.radius])
        {
            if bfgs.cover.radius > bar {
                break;
            }
            while steps < effort * size
                && self.record.evaluations + bfgs.evaluations < self.limit
                && bfgs.step().is_some()
            {
                steps += 1;
                self.executor.checkpoint().await?;
            }
        }
        let cover = Cover { centres: self.search.allowed(bfgs.cover.centres), ..bfgs.cover };
        self.record.offer(&cover.centres, cover.radius, bfgs.evaluations);
        Ok(cover)
    }

    /// Moves one ball elsewhere or shakes them all, and lets the rest make room.
    fn hop(&mut self, centres: &[f64], stream: &mut Stream) -> Vec<f64> {
        let Smoothing { body, balls, .. } = *self.search;
        let moves_one = stream.uniform() < 0.5;
        let shake = body.spacing(balls) * (0.1 + 0.3 * stream.uniform());
        let mut centres: Vec<f64> =
            centres.iter().map(|c| c + stream.normal() * if moves_one { shake / 4.0 } else { shake }).collect();
        if moves_one {
            let ball = stream.below(balls);
            centres[2 * ball..][..2].copy_from_slice(&body.sample(1, stream));
        }
        const ROUNDS: usize = 20;
        self.record.evaluations += 3 * ROUNDS;
        let mut gauge = Gauge::Exact(Meter::new(self.region));
        (0..ROUNDS).fold(centres, |centres, _| self.search.allowed(minimax_round(&mut gauge, &centres)))
    }
}

/// Goes on from the restarts' covers for `budget` more evaluations. A solid's restarts are all refined instead.
pub async fn polish(
    executor: &dyn Executor,
    search: &Smoothing<'_>,
    restarts: &Restarts,
    budget: usize,
    progress: &dyn Fn(f64, Option<&Cover>),
) -> Result<Record> {
    let mut record = restarts.record.clone();
    let region = match search.body {
        Body::Flat(region) => region,
        Body::Solid(solid) => {
            for (restart, trace) in
                restarts.traces.iter().enumerate().filter(|(restart, _)| *restart != restarts.winner)
            {
                search.enter(&mut record, &search.refine(executor, solid, restart, trace).await?, search.steps / 2);
                progress((restart + 1) as f64 / restarts.traces.len() as f64, Some(&record.best));
            }
            return Ok(record);
        }
    };
    let first = record.evaluations;
    let limit = record.evaluations + budget;
    let mut polisher = Polisher { executor, search, region, limit, record };
    let mut stream = Stream::new(search.seed, "hops", &[]);
    let ends: Vec<Cover> = restarts.traces.iter().filter_map(|trace| Some(trace.last()?.1.clone())).collect();
    for end in sorted_by(&ends, |cover| cover.radius).into_iter().cycle() {
        let mut walker = polisher.descend(end.centres, f64::INFINITY).await?;
        let mut own_best = walker.radius;
        let mut idle = 0;
        while idle < PATIENCE && polisher.record.evaluations < limit {
            let start = polisher.hop(&walker.centres, &mut stream);
            let found = polisher.descend(start, walker.radius).await?;
            idle = if found.radius < own_best * (1.0 - 5e-4) { 0 } else { idle + 1 };
            own_best = own_best.min(found.radius);
            if found.radius < walker.radius * (1.0 - TEMPERATURE * libm::log(stream.uniform())) {
                walker = found;
            }
            progress(
                ((polisher.record.evaluations - first) as f64 / budget as f64).min(1.0),
                Some(&polisher.record.best),
            );
        }
        if polisher.record.evaluations >= limit {
            break;
        }
    }
    Ok(polisher.record)
}
