//! The paper's method, as reconstructed: zeroth-order descent on the radius averaged over a shrinking ball.

use super::solid::Place;
use super::{Body, Cloud, Cover, Gauge, Record, Solid};
use std::ops::Range;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, norm, plus_scaled};

const SEARCH: [&str; 2] = [
    concat!(
        include_str!("../../../../shaders/covering/search.wgsl"),
        include_str!("../../../../shaders/covering/radii.wgsl")
    ),
    concat!(
        include_str!("../../../../shaders/covering/search.wgsl"),
        include_str!("../../../../shaders/covering/descend.wgsl")
    ),
];
pub const TASK: &str = "widely smoothed steps";

/// The last step's smoothing, in units of h.
const NARROWEST: f64 = 0.0005;
/// A cloud's grain is lost in smoothing wider than this, in units of h.
const WIDE: f64 = 0.08;
/// Below this a solid's search needs more than its cloud.
const NARROW: f64 = 0.03;
const STEPS_PER_CERTIFICATE: usize = 10;
const SNAPSHOTS: usize = 50;
/// The distances in one submission, which keeps it far below the two seconds after which Windows resets a GPU.
const DISTANCES_PER_JOB: usize = 1 << 28;

/// g = D/(2δB) · Σₖ [R(C + δwₖ) − R(C − δwₖ)] wₖ, for unit `directions` wₖ laid end to end.
pub fn gradient(radius: &mut dyn FnMut(&[f64]) -> f64, centres: &[f64], delta: f64, directions: &[f64]) -> Vec<f64> {
    let d = centres.len();
    let b = directions.len() / centres.len();
    directions.chunks(d).fold(vec![0.0; d], |g, w| {
        let rise = radius(&plus_scaled(centres, delta, w)) - radius(&plus_scaled(centres, -delta, w));
        plus_scaled(&g, d as f64 / (2.0 * delta * b as f64) * rise, w)
    })
}

/// The points of the cloud for `balls` balls: enough to resolve each ball's share of the body.
pub fn cloud_for(body: &Body, balls: usize) -> Cloud {
    body.cloud(if body.dimension() == 2 { (64 * balls).clamp(400, 6000) } else { (160 * balls).clamp(1000, 6000) })
}

#[derive(Clone, Copy)]
pub struct Smoothing<'a> {
    pub body: &'a Body,
    pub cloud: &'a Cloud,
    pub balls: usize,
    pub steps: usize,
    pub perturbations: usize,
    /// The first step's smoothing, in units of h.
    pub widest: f64,
    /// Whether the centres must lie in the body, which the paper does not ask.
    pub confined: bool,
    pub seed: u64,
}

/// One restart's centres at some of its steps, from the first to the latest.
pub type Trace = Vec<(usize, Cover)>;

pub struct Restarts {
    pub record: Record,
    pub traces: Vec<Trace>,
    pub winner: usize,
}

fn latest(trace: &Trace) -> &(usize, Cover) {
    &trace[trace.len() - 1]
}

impl Smoothing<'_> {
    pub fn allowed(&self, centres: Vec<f64>) -> Vec<f64> {
        if self.confined { self.body.confine(&centres) } else { centres }
    }

    /// s, in units of h.
    fn share(&self, t: usize) -> f64 {
        self.widest * libm::pow(NARROWEST / self.widest, t as f64 / (self.steps.max(2) - 1) as f64)
    }

    fn width(&self, t: usize) -> f64 {
        self.body.spacing(self.balls) * self.share(t)
    }

    fn first_step_below(&self, share: f64) -> usize {
        (0..self.steps).find(|&t| self.share(t) < share).unwrap_or(self.steps)
    }

    fn stride(&self) -> usize {
        self.steps.div_ceil(SNAPSHOTS).max(1)
    }

    /// The same on both backends.
    pub fn directions(&self, restart: usize, t: usize) -> Vec<f64> {
        let mut stream = Stream::new(self.seed, "directions", &[restart, t]);
        let d = self.balls * self.body.dimension();
        let mut directions: Vec<f64> = (0..self.perturbations * d).map(|_| stream.normal()).collect();
        for w in directions.chunks_mut(d) {
            let length = norm(w);
            w.iter_mut().for_each(|entry| *entry /= length);
        }
        directions
    }

    /// C ← clamp(C − 3s·g), for each of `steps`.
    pub fn descend(
        &self,
        radius: &mut dyn FnMut(&[f64]) -> f64,
        restart: usize,
        start: &[f64],
        steps: Range<usize>,
    ) -> Vec<f64> {
        let bounds = self.body.bounds();
        let h = self.body.spacing(self.balls);
        steps.fold(start.to_vec(), |centres, t| {
            let s = h * self.share(t);
            let g = gradient(radius, &centres, s * (centres.len() as f64).sqrt(), &self.directions(restart, t));
            let moved = plus_scaled(&centres, -3.0 * s, &g);
            self.allowed(moved.iter().zip(bounds.iter().cycle()).map(|(c, &[low, high])| c.clamp(low, high)).collect())
        })
    }

    /// `steps` of every restart, on the cloud.
    pub fn job(&self, starts: &[&[f64]], steps: Range<usize>) -> Job {
        let restarts = starts.len();
        let blocks = self.cloud.blocks.len();
        let bounds = self.body.bounds();
        let mut inputs: Vec<f64> = (0..3).flat_map(|axis| bounds.get(axis).copied().unwrap_or_default()).collect();
        inputs.extend(self.cloud.blocks.as_flattened().as_flattened().iter().map(|&x| f64::from(x)));
        let widths = inputs.len();
        inputs.extend(steps.clone().map(|t| self.width(t)));
        let directions = inputs.len();
        inputs.extend(steps.clone().flat_map(|t| (0..restarts).flat_map(move |restart| self.directions(restart, t))));
        Job {
            kernels: vec![(SEARCH[0], restarts * 2 * self.perturbations), (SEARCH[1], restarts)],
            rounds: steps.len(),
            header: vec![restarts, self.perturbations, self.balls, bounds.len(), blocks, widths, directions],
            inputs,
            state: starts
                .iter()
                .flat_map(|start| [start, &vec![0.0; 2 * self.perturbations + 1][..]].concat())
                .collect(),
            loop_passes: (blocks / 32 + 1) * (self.balls + 2) + 50 * (self.perturbations + 5),
        }
    }

    /// Takes all restarts through the wide steps together, as far as a GPU does them.
    async fn widely(
        &self,
        executor: &dyn Executor,
        gauge: &mut Gauge<'_>,
        traces: &mut [Trace],
        progress: &dyn Fn(f64),
    ) -> Result<()> {
        let end = if self.body.dimension() == 2 { self.first_step_below(WIDE) } else { self.steps };
        let per_step = (2 * self.perturbations * self.cloud.points.len()).saturating_mul(traces.len() * self.balls);
        let mut t = 0;
        let longest = (DISTANCES_PER_JOB / per_step).max(1);
        let mut centres: Vec<Vec<f64>> = traces.iter().map(|trace| latest(trace).1.centres.clone()).collect();
        while t < end {
            executor.checkpoint().await?;
            let steps = t..(t + longest).min((t / self.stride() + 1) * self.stride()).min(end);
            let job = || self.job(&centres.iter().map(Vec::as_slice).collect::<Vec<_>>(), steps.clone());
            let Some(state) = executor.offload(TASK, 3.0 * per_step as f64 * end as f64, &job).await? else { break };
            t = steps.end;
            let width = state.len() / traces.len();
            for ((centres, trace), state) in centres.iter_mut().zip(&mut *traces).zip(state.chunks(width)) {
                *centres = self.allowed(state[..centres.len()].to_vec());
                if t.is_multiple_of(self.stride()) || t == end {
                    trace.push((t, Cover { centres: centres.clone(), radius: gauge.radius(centres) }));
                }
            }
            progress(t as f64 / self.steps as f64);
        }
        Ok(())
    }

    /// Takes one restart from its latest step to its last.
    async fn finish(
        &self,
        executor: &dyn Executor,
        radius: &mut dyn FnMut(&[f64]) -> f64,
        restart: usize,
        trace: &mut Trace,
    ) -> Result<()> {
        let first = latest(trace).0;
        let mut centres = latest(trace).1.centres.clone();
        for t in first..self.steps {
            executor.checkpoint().await?;
            centres = self.descend(radius, restart, &centres, t..t + 1);
            if (t + 1).is_multiple_of(self.stride()) || t + 1 == self.steps {
                trace.push((t + 1, Cover { radius: radius(&centres), centres: centres.clone() }));
            }
        }
        Ok(())
    }

    /// Redoes a solid's narrow steps on a cloud that keeps gaining the worst points that certificates find.
    pub async fn refine(&self, executor: &dyn Executor, solid: &Solid, restart: usize, trace: &Trace) -> Result<Trace> {
        let mut refined: Trace = trace.iter().filter(|(t, _)| *t <= self.first_step_below(NARROW)).cloned().collect();
        let first = latest(&refined).0;
        let mut centres = latest(&refined).1.centres.clone();
        let mut found: Vec<Place> = Vec::new();
        for t in (first..self.steps).step_by(STEPS_PER_CERTIFICATE) {
            executor.checkpoint().await?;
            found.extend(solid.certify(centres.as_chunks().0, self.width(t) / 4.0, 400 * self.balls).1);
            found.drain(..found.len().saturating_sub(self.cloud.points.len()));
            let cloud = Cloud::new([&self.cloud.points[..], &found].concat(), 3);
            let end = (t + STEPS_PER_CERTIFICATE).min(self.steps);
            centres = self.descend(&mut |centres| cloud.radius(centres), restart, &centres, t..end);
            if end / self.stride() > t / self.stride() || end == self.steps {
                refined.push((end, Cover { radius: cloud.radius(&centres), centres: centres.clone() }));
            }
        }
        Ok(refined)
    }

    /// Runs a restart from each of `starts`. `progress` gets the share done, and the best cover once there is one.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        starts: Vec<Vec<f64>>,
        progress: &dyn Fn(f64, Option<&Cover>),
    ) -> Result<Restarts> {
        let mut gauge = Gauge::new(self.body, self.cloud);
        let mut traces: Vec<Trace> = starts
            .into_iter()
            .map(|centres| self.allowed(centres))
            .map(|centres| vec![(0, Cover { radius: gauge.radius(&centres), centres })])
            .collect();
        self.widely(executor, &mut gauge, &mut traces, &|share| progress(share, None)).await?;

        let count = traces.len();
        let shared = latest(&traces[0]).0 as f64 / self.steps as f64;
        let mut record = Record { starts: count, ..Record::default() };
        let mut radii = Vec::new();
        let first = &traces[0][0].1.centres;
        // Centres that the user gave may be better than any that a restart reaches.
        record.offer(first, self.body.measure(first).upper, 0);
        progress(shared, Some(&record.best));
        for (restart, trace) in traces.iter_mut().enumerate() {
            self.finish(executor, &mut |centres| gauge.radius(centres), restart, trace).await?;
            radii.push(self.enter(&mut record, trace, 0));
            progress(shared + (1.0 - shared) * (restart + 1) as f64 / count as f64, Some(&record.best));
        }
        let winner = arg_max(radii.iter().map(|radius| -radius));
        if let Body::Solid(solid) = self.body {
            let refined = self.refine(executor, solid, winner, &traces[winner]).await?;
            if self.enter(&mut record, &refined, self.first_step_below(NARROW)) < radii[winner] {
                traces[winner] = refined;
            }
        }
        Ok(Restarts { record, traces, winner })
    }

    /// Enters a restart's steps after `from` in `record`, and returns its final radius. A cloud's radii do not count.
    pub fn enter(&self, record: &mut Record, trace: &Trace, from: usize) -> f64 {
        let mut entered = from;
        for (t, cover) in trace[..trace.len() - 1].iter().filter(|(t, _)| *t >= from && self.body.dimension() == 2) {
            record.offer(&cover.centres, cover.radius, 2 * self.perturbations * (t - entered));
            entered = *t;
        }
        let centres = &latest(trace).1.centres;
        let radius = self.body.measure(centres).upper;
        record.offer(centres, radius, 2 * self.perturbations * (self.steps - entered));
        radius
    }
}
