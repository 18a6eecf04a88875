//! Cuts a job into submissions: of whole rounds where those are short, and else of some workgroups of one kernel.

use super::pace::{FIRST_DEPTH_ON_GPU, FIRST_WORK_ON_GPU, GpuPace, LONG_ON_GPU};
use talweg_core::device::{Dispatch, MAX_DISPATCHES, MAX_WORKGROUPS};
use talweg_core::executor::Job;

const WORKGROUP_SIZE: f64 = 64.0;
/// Guesses that size the first submission.
const INSTRUCTIONS_PER_PASS: f64 = 32.0;
const INSTRUCTIONS_PER_MULTIPLICATION: f64 = 8.0;
/// These kernels read memory all the time, which a software adapter does lane by lane.
const SLOWDOWN_ON_SOFTWARE: f64 = 8.0;

pub(crate) struct Submissions<'a> {
    job: &'a Job,
    /// Where the next submission begins.
    round: usize,
    kernel: usize,
    workgroup: usize,
    takes_whole_rounds: bool,
    rounds: GpuPace,
    /// For each kernel.
    workgroups: Vec<GpuPace>,
    /// Of the parts of the round under way; infinite once a kernel has been cut.
    round_time: f64,
}

impl<'a> Submissions<'a> {
    /// `work` is at least the job's multiplications.
    pub fn new(job: &'a Job, work: f64, is_hardware: bool) -> Self {
        let budget = FIRST_WORK_ON_GPU as f64 / if is_hardware { 1.0 } else { SLOWDOWN_ON_SOFTWARE };
        let invocation = INSTRUCTIONS_PER_PASS * job.loop_passes.max(1) as f64;
        let workgroup = WORKGROUP_SIZE * invocation;
        let workgroups: f64 = job.kernels.iter().map(|&(_, count)| count as f64).sum();
        let round = (workgroups * workgroup).min(INSTRUCTIONS_PER_MULTIPLICATION * work / job.rounds as f64);
        let depth = job.kernels.len() as f64 * invocation;
        Self {
            job,
            round: 0,
            kernel: 0,
            workgroup: 0,
            takes_whole_rounds: round <= budget,
            rounds: GpuPace::new((budget / round).min(FIRST_DEPTH_ON_GPU as f64 / depth), is_hardware),
            workgroups: vec![GpuPace::new(budget / workgroup, is_hardware); job.kernels.len()],
            round_time: 0.0,
        }
    }

    /// The share of the job that has been handed out.
    pub fn share(&self) -> f64 {
        if self.round >= self.job.rounds {
            return 1.0;
        }
        let of_kernel = self.workgroup as f64 / self.workgroup_count().max(1) as f64;
        let of_round = (self.kernel as f64 + of_kernel) / self.job.kernels.len().max(1) as f64;
        (self.round as f64 + of_round) / self.job.rounds as f64
    }

    fn workgroup_count(&self) -> usize {
        self.job.kernels.get(self.kernel).map_or(0, |&(_, count)| count)
    }

    /// The next submission. After it has run, [`learn`](Self::learn) must get its time.
    pub fn take(&mut self) -> Vec<Dispatch> {
        if self.takes_whole_rounds || self.round >= self.job.rounds {
            let most = (MAX_DISPATCHES / self.job.kernels.len().max(1)).max(1);
            let first = self.round;
            self.round = self.job.rounds.min(first + self.rounds.parts_of(1).min(most));
            return Dispatch::of_rounds(self.job, first..self.round);
        }
        let count = self.workgroup_count();
        let end = count.min(self.workgroup + self.workgroups[self.kernel].parts_of(1).min(MAX_WORKGROUPS));
        let dispatch = Dispatch { kernel: self.kernel, round: self.round, workgroups: self.workgroup..end };
        self.workgroup = end;
        if end == count {
            self.workgroup = 0;
            self.kernel = (self.kernel + 1) % self.job.kernels.len();
            self.round += usize::from(self.kernel == 0);
        } else {
            self.round_time = f64::INFINITY;
        }
        vec![dispatch]
    }

    pub fn learn(&mut self, submission: &[Dispatch], milliseconds: f64) {
        let Some(first) = submission.first() else { return };
        if self.takes_whole_rounds {
            let rounds = self.round - first.round;
            self.rounds.learn(rounds as f64, milliseconds);
            self.takes_whole_rounds = rounds > 1 || milliseconds < 2.0 * LONG_ON_GPU;
            return;
        }
        self.workgroups[first.kernel].learn(first.workgroups.len() as f64, milliseconds);
        self.round_time += milliseconds;
        if self.round > first.round {
            self.takes_whole_rounds = std::mem::take(&mut self.round_time) < LONG_ON_GPU;
        }
    }
}
