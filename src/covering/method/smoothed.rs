//! The paper's method, as reconstructed: zeroth-order descent on the radius averaged over a shrinking ball.

use super::{Body, Cloud, Cover, CoverProblem, OnProgress, Point3, RadiusOracle, SearchHistory, Solid};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, max_abs, norm, plus_scaled};

const TASK: &str = "smoothed steps";

/// The last step's smoothing, in units of h.
const FINAL_SMOOTHING: f64 = 0.0005;
/// The GPU takes the steps whose smoothing is at least this share of the largest coordinate. Only a sliver has others.
const MIN_GPU_SMOOTHING: f64 = 16.0 * f32::EPSILON as f64;
/// Below this smoothing, a solid's search needs more than its cloud.
const REFINED_SMOOTHING: f64 = 0.03;
const STEPS_PER_CERTIFICATE: usize = 10;
const SNAPSHOTS: usize = 50;
/// The multiplications in one job, after which there is progress to show. A job still runs to its next snapshot.
const WORK_PER_JOB: f64 = 1e9;

/// The radius as a function of the centres.
type Radius<'a> = &'a mut dyn FnMut(&[f64]) -> f64;

/// g = D/(2δB) · Σₖ [R(C + δwₖ) − R(C − δwₖ)] wₖ, for unit `directions` wₖ laid end to end.
pub fn estimate_gradient(radius: Radius, centres: &[f64], delta: f64, directions: &[f64]) -> Vec<f64> {
    let d = centres.len();
    let b = directions.len() / d;
    let mut g = vec![0.0; d];
    for w in directions.chunks(d) {
        let difference = radius(&plus_scaled(centres, delta, w)) - radius(&plus_scaled(centres, -delta, w));
        g = plus_scaled(&g, d as f64 / (2.0 * delta * b as f64) * difference, w);
    }
    g
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: usize,
    pub cover: Cover,
}

/// One restart at some of its steps, from the first to the latest. It is never empty.
pub type Trace = Vec<Snapshot>;

pub(super) fn latest(trace: &[Snapshot]) -> &Snapshot {
    &trace[trace.len() - 1]
}

fn snapshot(step: usize, centres: &[f64], radius: f64) -> Snapshot {
    Snapshot { step, cover: Cover { centres: centres.to_vec(), radius } }
}

#[derive(Serialize, Deserialize)]
pub struct Restarts {
    pub history: SearchHistory,
    pub traces: Vec<Trace>,
    /// The index of the trace that ends lowest.
    pub winner: usize,
}

pub struct SmoothedSearch<'a> {
    pub problem: &'a CoverProblem,
    pub steps: usize,
    pub perturbations: usize,
    /// The first step's smoothing, in units of h.
    pub initial_smoothing: f64,
    pub seed: u64,
}

impl SmoothedSearch<'_> {
    /// s/h at step t, which falls geometrically.
    fn relative_smoothing(&self, t: usize) -> f64 {
        let progress = t as f64 / (self.steps.max(2) - 1) as f64;
        self.initial_smoothing * libm::pow(FINAL_SMOOTHING / self.initial_smoothing, progress)
    }

    /// s at step t.
    pub(super) fn smoothing(&self, t: usize) -> f64 {
        self.problem.spacing() * self.relative_smoothing(t)
    }

    fn first_step_below(&self, relative_smoothing: f64) -> usize {
        (0..self.steps).find(|&t| self.relative_smoothing(t) < relative_smoothing).unwrap_or(self.steps)
    }

    /// The steps between two snapshots of a restart.
    pub(super) fn snapshot_stride(&self) -> usize {
        self.steps.div_ceil(SNAPSHOTS).max(1)
    }

    /// The stream of the directions, whose `numbers` are the restart and the step.
    pub(super) fn stream(&self, numbers: &[usize]) -> Stream {
        Stream::new(self.seed, "directions", numbers)
    }

    /// The unit directions wₖ of a step, which are the same on both backends.
    pub fn directions(&self, restart: usize, t: usize) -> Vec<f64> {
        let mut stream = self.stream(&[restart, t]);
        let d = self.problem.balls * self.problem.body.dimension();
        let mut directions: Vec<f64> = (0..self.perturbations * d).map(|_| stream.normal()).collect();
        for w in directions.chunks_mut(d) {
            let length = norm(w);
            for entry in w {
                *entry /= length;
            }
        }
        directions
    }

    /// C ← clamp(C − 3s·g), for each of `steps`.
    pub fn descend(&self, oracle: &mut RadiusOracle, restart: usize, start: &[f64], steps: Range<usize>) -> Vec<f64> {
        let bounds = self.problem.body.bounds();
        let h = self.problem.spacing();
        let mut centres = start.to_vec();
        for t in steps {
            let s = h * self.relative_smoothing(t);
            let delta = s * (centres.len() as f64).sqrt();
            let directions = self.directions(restart, t);
            let g = if let RadiusOracle::Cloud(cloud) = oracle {
                let ranked = cloud.ranked(&centres);
                estimate_gradient(&mut |centres| ranked.radius(centres), &centres, delta, &directions)
            } else {
                estimate_gradient(&mut |centres| oracle.radius(centres), &centres, delta, &directions)
            };
            let moved = plus_scaled(&centres, -3.0 * s, &g);
            let clamped = moved.iter().zip(bounds.iter().cycle()).map(|(c, &[low, high])| c.clamp(low, high));
            centres = self.problem.project(clamped.collect());
        }
        centres
    }

    /// Takes all restarts through their steps together, for as long as the executor uses a GPU.
    async fn descend_on_gpu(
        &self,
        executor: &dyn Executor,
        oracle: &mut RadiusOracle<'_>,
        traces: &mut [Trace],
        on_progress: OnProgress<'_>,
    ) -> Result<()> {
        let problem = self.problem;
        let largest_coordinate = max_abs(problem.body.bounds().as_flattened());
        let end = self.first_step_below(MIN_GPU_SMOOTHING * largest_coordinate / problem.spacing());
        let work_per_step = (2 * self.perturbations * traces.len()) as f64 * problem.work_per_radius();
        let stride = self.snapshot_stride();
        let snapshots_per_job = (WORK_PER_JOB / (work_per_step * stride as f64)).clamp(1.0, SNAPSHOTS as f64);
        let steps_per_job = stride * snapshots_per_job.ceil() as usize;

        for first in (0..end).step_by(steps_per_job) {
            let last = (first + steps_per_job).min(end);
            let starts: Vec<Vec<f64>> = traces.iter().map(|trace| latest(trace).cover.centres.clone()).collect();
            let job = || self.job(&starts, first..last);
            let Some(state) = executor.offload(TASK, work_per_step * end as f64, &job).await? else { break };

            for (index, snapshots) in self.snapshots_in(&state, traces.len()).into_iter().enumerate() {
                let step = (first + (index + 1) * stride).min(last);
                for (trace, centres) in traces.iter_mut().zip(snapshots) {
                    executor.checkpoint().await?;
                    // Rounding may have left a centre just outside the body.
                    let centres = problem.project(centres);
                    trace.push(snapshot(step, &centres, oracle.radius(&centres)));
                }
            }
            let covers = traces.iter().flatten().map(|snapshot| &snapshot.cover);
            on_progress(last as f64 / self.steps as f64, covers.min_by(|a, b| a.radius.total_cmp(&b.radius)));
        }
        Ok(())
    }

    /// Takes one restart from its latest step to its last.
    async fn descend_on_cpu(
        &self,
        executor: &dyn Executor,
        oracle: &mut RadiusOracle<'_>,
        restart: usize,
        trace: &mut Trace,
    ) -> Result<()> {
        let first_step = latest(trace).step;
        let mut centres = latest(trace).cover.centres.clone();
        for t in first_step..self.steps {
            executor.checkpoint().await?;
            centres = self.descend(oracle, restart, &centres, t..t + 1);
            if (t + 1).is_multiple_of(self.snapshot_stride()) || t + 1 == self.steps {
                trace.push(snapshot(t + 1, &centres, oracle.radius(&centres)));
            }
        }
        Ok(())
    }

    /// Repeats a solid's last steps on a cloud that keeps gaining the worst points that certificates find.
    pub(super) async fn refine(
        &self,
        executor: &dyn Executor,
        solid: &Solid,
        restart: usize,
        trace: &Trace,
    ) -> Result<Trace> {
        let last_kept = self.first_step_below(REFINED_SMOOTHING);
        let mut refined: Trace = trace.iter().filter(|snapshot| snapshot.step <= last_kept).cloned().collect();
        let first_step = latest(&refined).step;
        let mut centres = latest(&refined).cover.centres.clone();

        let points = &self.problem.cloud.points;
        let stride = self.snapshot_stride();
        let mut witnesses: Vec<Point3> = Vec::new();
        for t in (first_step..self.steps).step_by(STEPS_PER_CERTIFICATE) {
            executor.checkpoint().await?;
            let (_, found) = solid.certify(centres.as_chunks().0, self.smoothing(t) / 4.0, 400 * self.problem.balls);
            witnesses.extend(found);
            // The oldest go, so that the cloud at most doubles.
            witnesses.drain(..witnesses.len().saturating_sub(points.len()));
            let cloud = Cloud::new([&points[..], &witnesses].concat(), 3);

            let end = (t + STEPS_PER_CERTIFICATE).min(self.steps);
            centres = self.descend(&mut RadiusOracle::Cloud(&cloud), restart, &centres, t..end);
            if end / stride > t / stride || end == self.steps {
                refined.push(snapshot(end, &centres, cloud.radius(&centres)));
            }
        }
        Ok(refined)
    }

    /// Records a restart from `first_step` on, and returns its final radius.
    pub(super) fn record_trace(&self, history: &mut SearchHistory, trace: &Trace, first_step: usize) -> f64 {
        let evaluations_per_step = 2 * self.perturbations;
        let mut recorded_step = first_step;
        // A solid's snapshots have only a cloud's lower bounds.
        if self.problem.body.dimension() == 2 {
            let earlier = &trace[..trace.len() - 1];
            for Snapshot { step, cover } in earlier.iter().filter(|snapshot| snapshot.step >= first_step) {
                history.record(&cover.centres, cover.radius, evaluations_per_step * (step - recorded_step));
                recorded_step = *step;
            }
        }

        let centres = &latest(trace).cover.centres;
        let radius = self.problem.body.measure(centres).upper;
        history.record(centres, radius, evaluations_per_step * (self.steps - recorded_step));
        radius
    }

    /// Runs a restart from each of `starts`.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        starts: Vec<Vec<f64>>,
        on_progress: OnProgress<'_>,
    ) -> Result<Restarts> {
        let body = &self.problem.body;
        let mut oracle = self.problem.oracle();
        let mut traces: Vec<Trace> = Vec::new();
        for start in starts {
            let centres = self.problem.project(start);
            traces.push(vec![snapshot(0, &centres, oracle.radius(&centres))]);
        }
        self.descend_on_gpu(executor, &mut oracle, &mut traces, on_progress).await?;
        let gpu_share = latest(&traces[0]).step as f64 / self.steps as f64;

        // Centres that the user gave may be better than any that a restart reaches.
        let restarts = traces.len();
        let mut history = SearchHistory { starts: restarts, ..SearchHistory::default() };
        let first_start = &traces[0][0].cover.centres;
        history.record(first_start, body.measure(first_start).upper, 0);
        on_progress(gpu_share, Some(&history.best));

        let mut radii = Vec::new();
        for (restart, trace) in traces.iter_mut().enumerate() {
            self.descend_on_cpu(executor, &mut oracle, restart, trace).await?;
            radii.push(self.record_trace(&mut history, trace, 0));
            let cpu_share = (restart + 1) as f64 / restarts as f64;
            on_progress(gpu_share + (1.0 - gpu_share) * cpu_share, Some(&history.best));
        }

        let winner = arg_max(radii.iter().map(|radius| -radius));
        if let Body::Solid(solid) = body {
            let refined = self.refine(executor, solid, winner, &traces[winner]).await?;
            let radius = self.record_trace(&mut history, &refined, self.first_step_below(REFINED_SMOOTHING));
            if radius < radii[winner] {
                traces[winner] = refined;
            }
        }
        Ok(Restarts { history, traces, winner })
    }
}
