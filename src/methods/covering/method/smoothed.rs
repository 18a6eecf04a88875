//! The paper's method, as reconstructed: zeroth-order descent on the radius averaged over a shrinking ball.

use super::{Body, Cloud, Cover, CoverProblem, OnProgress, Point3, RadiusOracle, SearchHistory, Solid};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, norm, plus_scaled};

const RADII_KERNEL: &str = concat!(
    include_str!("../../../../shaders/covering/search.wgsl"),
    include_str!("../../../../shaders/covering/radii.wgsl")
);
const DESCEND_KERNEL: &str = concat!(
    include_str!("../../../../shaders/covering/search.wgsl"),
    include_str!("../../../../shaders/covering/descend.wgsl")
);
const TASK: &str = "widely smoothed steps";

/// The last step's smoothing, in units of h.
const FINAL_SMOOTHING: f64 = 0.0005;
/// In the plane, the GPU takes the steps whose smoothing is at least this, which hides the spacing of the cloud.
const MIN_GPU_SMOOTHING: f64 = 0.08;
/// Below this smoothing, a solid's search needs more than its cloud.
const REFINED_SMOOTHING: f64 = 0.03;
const STEPS_PER_CERTIFICATE: usize = 10;
const SNAPSHOTS: usize = 50;
/// The distances in one submission, which keeps it far below the two seconds after which Windows resets a GPU.
const DISTANCES_PER_JOB: usize = 1 << 28;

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
pub(in crate::covering) struct Snapshot {
    pub step: usize,
    pub cover: Cover,
}

/// One restart at some of its steps, from the first to the latest. It is never empty.
pub(in crate::covering) type Trace = Vec<Snapshot>;

pub(super) fn latest(trace: &[Snapshot]) -> &Snapshot {
    &trace[trace.len() - 1]
}

fn snapshot(step: usize, centres: &[f64], radius: f64) -> Snapshot {
    Snapshot { step, cover: Cover { centres: centres.to_vec(), radius } }
}

#[derive(Serialize, Deserialize)]
pub(in crate::covering) struct Restarts {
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
    fn smoothing(&self, t: usize) -> f64 {
        self.problem.spacing() * self.relative_smoothing(t)
    }

    fn first_step_below(&self, relative_smoothing: f64) -> usize {
        (0..self.steps).find(|&t| self.relative_smoothing(t) < relative_smoothing).unwrap_or(self.steps)
    }

    fn snapshot_stride(&self) -> usize {
        self.steps.div_ceil(SNAPSHOTS).max(1)
    }

    /// The unit directions wₖ of a step, which are the same on both backends.
    pub fn directions(&self, restart: usize, t: usize) -> Vec<f64> {
        let mut stream = Stream::new(self.seed, "directions", &[restart, t]);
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
    pub fn descend(&self, radius: Radius, restart: usize, start: &[f64], steps: Range<usize>) -> Vec<f64> {
        let bounds = self.problem.body.bounds();
        let h = self.problem.spacing();
        let mut centres = start.to_vec();
        for t in steps {
            let s = h * self.relative_smoothing(t);
            let delta = s * (centres.len() as f64).sqrt();
            let g = estimate_gradient(radius, &centres, delta, &self.directions(restart, t));
            let moved = plus_scaled(&centres, -3.0 * s, &g);
            let clamped = moved.iter().zip(bounds.iter().cycle()).map(|(c, &[low, high])| c.clamp(low, high));
            centres = self.problem.project(clamped.collect());
        }
        centres
    }

    /// `steps` of every restart on the cloud, as a job for the GPU. `search.wgsl` describes the layout.
    pub fn job(&self, starts: &[Vec<f64>], steps: Range<usize>) -> Job {
        let CoverProblem { body, cloud, balls, .. } = self.problem;
        let restarts = starts.len();
        let blocks = cloud.blocks.len();

        let mut inputs = body.bounds().concat();
        inputs.resize(6, 0.0);
        inputs.extend(cloud.blocks.as_flattened().as_flattened().iter().map(|&x| f64::from(x)));
        let smoothing_offset = inputs.len();
        inputs.extend(steps.clone().map(|t| self.smoothing(t)));
        let directions_offset = inputs.len();
        for t in steps.clone() {
            inputs.extend((0..restarts).flat_map(|restart| self.directions(restart, t)));
        }

        let mut state = Vec::new();
        for start in starts {
            state.extend(start);
            state.extend(std::iter::repeat_n(0.0, 2 * self.perturbations + 1));
        }

        let mut header = vec![restarts, self.perturbations, *balls, body.dimension(), blocks];
        header.extend([smoothing_offset, directions_offset]);
        Job {
            kernels: vec![(RADII_KERNEL.into(), restarts * 2 * self.perturbations), (DESCEND_KERNEL.into(), restarts)],
            rounds: steps.len(),
            header,
            inputs,
            state,
            scratch: 0,
            loop_passes: (blocks / 32 + 1) * (balls + 2) + 50 * (self.perturbations + 5),
        }
    }

    /// Takes all restarts through the widely smoothed steps together, for as long as the executor uses a GPU.
    async fn descend_on_gpu(
        &self,
        executor: &dyn Executor,
        oracle: &mut RadiusOracle<'_>,
        traces: &mut [Trace],
        on_progress: OnProgress<'_>,
    ) -> Result<()> {
        let problem = self.problem;
        let end = if problem.body.dimension() == 2 { self.first_step_below(MIN_GPU_SMOOTHING) } else { self.steps };
        let distances_per_centre = 2 * self.perturbations * problem.cloud.points.len();
        let distances_per_step = distances_per_centre.saturating_mul(traces.len() * problem.balls);
        let work = 3.0 * distances_per_step as f64 * end as f64;
        let steps_per_job = (DISTANCES_PER_JOB / distances_per_step).max(1);
        let stride = self.snapshot_stride();

        let mut centres: Vec<Vec<f64>> = traces.iter().map(|trace| latest(trace).cover.centres.clone()).collect();
        let mut t = 0;
        while t < end {
            executor.checkpoint().await?;
            let next_snapshot = (t / stride + 1) * stride;
            let next_t = (t + steps_per_job).min(next_snapshot).min(end);
            let Some(state) = executor.offload(TASK, work, &|| self.job(&centres, t..next_t)).await? else { break };
            t = next_t;

            let states = state.chunks(state.len() / traces.len());
            for ((centres, trace), state) in centres.iter_mut().zip(&mut *traces).zip(states) {
                *centres = problem.project(state[..centres.len()].to_vec());
                if t == next_snapshot || t == end {
                    trace.push(snapshot(t, centres, oracle.radius(centres)));
                }
            }
            on_progress(t as f64 / self.steps as f64, None);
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
            centres = self.descend(&mut |centres| oracle.radius(centres), restart, &centres, t..t + 1);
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
            centres = self.descend(&mut |centres| cloud.radius(centres), restart, &centres, t..end);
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
    pub(in crate::covering) async fn run(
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
