//! Pacing and the choice of backend on graphics cards, which are modelled: many lanes, slow lanes and a fixed latency.

use crate::assert_says;
use serde::Serialize;
use serde_json::{Value, json};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use talweg_core::device::{
    Device, DeviceProvider, Dispatch, GpuResult, LoadedJob, LoadedKernel, MAX_DISPATCH_STEPS, MAX_DISPATCHES,
    MAX_WORKGROUPS,
};
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, Job, Task};
use talweg_core::kernel::{Program, Tables};
use talweg_core::report::{Backend, Report};
use talweg_lab::{Catalogue, Experiment, Host, Lab, Runner, Session, Stage};

/// In milliseconds: half of the time after which Windows resets a GPU.
const SAFE: f64 = 1000.0;
const INSTRUCTIONS_PER_PASS: f64 = 40.0;

#[derive(Clone, Copy, Debug)]
struct Card {
    lanes: f64,
    /// Of one instruction in one lane.
    nanoseconds: f64,
    /// Of a submission, in milliseconds.
    latency: f64,
}

const LARGE: Card = Card { lanes: 16_384.0, nanoseconds: 2.0, latency: 4.0 };
const SLOW_LANES: Card = Card { lanes: 32_768.0, nanoseconds: 40.0, latency: 4.0 };
const INTEGRATED: Card = Card { lanes: 512.0, nanoseconds: 10.0, latency: 4.0 };
const FAR_AWAY: Card = Card { latency: 100.0, ..LARGE };
const CARDS: [Card; 4] = [LARGE, SLOW_LANES, INTEGRATED, FAR_AWAY];

impl Card {
    /// The milliseconds of a dispatch. Idle lanes save no time.
    fn time(&self, invocations: usize, instructions: f64) -> f64 {
        (invocations as f64 / self.lanes).max(1.0) * instructions * self.nanoseconds * 1e-6
    }
}

#[derive(Default)]
struct Log {
    clock: f64,
    longest: f64,
    /// The time of the same work in one submission.
    ideal: f64,
    dispatches: Vec<Dispatch>,
    /// The clock and the fraction.
    progress: Vec<(f64, f64)>,
}

/// Both the device and the host, whose clock only the device advances.
#[derive(Clone)]
struct Machine {
    card: Card,
    log: Arc<Mutex<Log>>,
    /// The cells before this one diverge at once, and cost nothing.
    first_live_cell: u32,
    is_software: bool,
    cancelled_at: f64,
}

impl Machine {
    fn new(card: Card) -> Self {
        Self { card, log: Arc::default(), first_live_cell: 0, is_software: false, cancelled_at: f64::INFINITY }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no panic")
    }

    fn submit(&self, milliseconds: f64) {
        let mut log = self.log();
        log.clock += self.card.latency + milliseconds;
        log.longest = log.longest.max(milliseconds);
    }

    fn run(&self, spec: &Value) -> Result<Report> {
        let session = Session::new(Catalogue(&[talweg_landscapes::LABS, &[JOB_LAB]]), Arc::new(self.clone()));
        pollster::block_on(session.run(spec, self))
    }

    /// No submission is unsafe, and the whole takes at most twice the ideal time and `round_trips`.
    #[track_caller]
    fn assert_paced(&self, round_trips: f64, spec: &Value) {
        let Log { clock, longest, ideal, .. } = *self.log();
        let what = format!("{clock:.0} ms for {ideal:.0}, the longest {longest:.0}: {:?}, {spec}", self.card);
        assert!(ideal > 0.0 && longest < SAFE, "{what}");
        assert!(clock < 2.0 * ideal + round_trips * self.card.latency.max(longest), "{what}");
    }
}

impl Host for Machine {
    fn now(&self) -> f64 {
        self.log().clock
    }

    fn is_cancelled(&self) -> bool {
        self.now() > self.cancelled_at
    }

    fn progress(&self, fraction: f64) {
        let now = self.now();
        self.log().progress.push((now, fraction));
    }

    fn wants_previews(&self) -> bool {
        false
    }
}

impl DeviceProvider for Machine {
    fn device(&self) -> Task<'_, GpuResult<Arc<dyn Device>>> {
        Box::pin(async { Ok(Arc::new(self.clone()) as _) })
    }
}

impl Device for Machine {
    fn name(&self) -> String {
        "a model".into()
    }

    fn is_software(&self) -> bool {
        self.is_software
    }

    fn load_job<'a>(&'a self, job: &'a Job) -> Task<'a, GpuResult<Box<dyn LoadedJob + 'a>>> {
        let loaded = ModelledJob { machine: self, job };
        self.log().ideal += loaded.time(&Dispatch::of_rounds(job, 0..job.rounds));
        Box::pin(async { Ok(Box::new(loaded) as _) })
    }

    fn load<'a>(
        self: Arc<Self>,
        program: &'a Program,
        tables: &'a Tables,
        cells: usize,
        resumes: bool,
    ) -> Task<'a, GpuResult<Box<dyn LoadedKernel>>> {
        let steps = tables.steps;
        self.log().ideal += self.card.time(cells - self.first_live_cell as usize, (program.size() * steps) as f64);
        let width = program.width(steps);
        let kernel = ModelledKernel { machine: self, size: program.size(), width, steps, resumes, next_step: 0 };
        Box::pin(async { Ok(Box::new(kernel) as _) })
    }
}

struct ModelledKernel {
    machine: Arc<Machine>,
    size: usize,
    width: usize,
    steps: usize,
    resumes: bool,
    next_step: usize,
}

impl LoadedKernel for ModelledKernel {
    fn capacity(&self) -> usize {
        1 << 20
    }

    fn run<'a>(&'a mut self, cells: &'a [u32], steps: Range<usize>) -> Task<'a, GpuResult<Vec<f64>>> {
        assert!(steps.start == self.next_step && steps.len() <= MAX_DISPATCH_STEPS);
        assert!(self.resumes || steps.len() == self.steps);
        self.next_step = steps.end % self.steps;
        let live = cells.iter().filter(|&&cell| cell >= self.machine.first_live_cell).count();
        let passes = if live > 0 { steps.len() } else { 1 };
        self.machine.submit(self.machine.card.time(live, (self.size * passes) as f64));
        let count = if steps.end == self.steps { cells.len() * self.width } else { 0 };
        Box::pin(async move { Ok(vec![0.0; count]) })
    }
}

struct ModelledJob<'a> {
    machine: &'a Machine,
    job: &'a Job,
}

impl ModelledJob<'_> {
    /// The header has each kernel's passes.
    fn time(&self, dispatches: &[Dispatch]) -> f64 {
        let time = |dispatch: &Dispatch| {
            let instructions = INSTRUCTIONS_PER_PASS * self.job.header[dispatch.kernel] as f64;
            self.machine.card.time(64 * dispatch.workgroups.len(), instructions)
        };
        dispatches.iter().map(time).sum()
    }
}

impl LoadedJob for ModelledJob<'_> {
    fn run<'a>(&'a mut self, dispatches: &'a [Dispatch], is_last: bool) -> Task<'a, GpuResult<Vec<f64>>> {
        assert!(dispatches.len() <= MAX_DISPATCHES);
        assert!(dispatches.iter().all(|dispatch| dispatch.workgroups.len() <= MAX_WORKGROUPS));
        self.machine.submit(self.time(dispatches));
        self.machine.log().dispatches.extend_from_slice(dispatches);
        Box::pin(async move { Ok(if is_last { vec![1.0] } else { vec![] }) })
    }
}

/// Each kernel's workgroups and passes, and the rounds.
#[derive(Clone, Copy, Serialize)]
struct JobShape(&'static [(usize, usize)], usize);

/// The lab `job` runs the one that its seed names.
const JOBS: [JobShape; 8] = [
    // Many short rounds.
    JobShape(&[(48, 200), (1, 50)], 3000),
    // Long invocations, which leave most lanes idle unless the job is wide.
    JobShape(&[(256, 60_000)], 1),
    JobShape(&[(4, 60_000)], 200),
    JobShape(&[(20_000, 30_000)], 1),
    // A cheap kernel says nothing about the next.
    JobShape(&[(200_000, 1), (4000, 50_000)], 3),
    // The CPU takes some milliseconds over these.
    JobShape(&[(160, 1000)], 1),
    JobShape(&[(1, 100)], 1000),
    JobShape(&[(1, 10)], 0),
];

const JOB_LAB: Lab =
    Lab { id: "job", title: "", summary: "", long: true, read: |_, seed| Ok(Box::new(JOBS[seed as usize])) };

impl Stage for JobShape {
    type Output = ();

    async fn compute(&self, runner: &Runner<'_>) -> Result<()> {
        let Self(kernels, rounds) = *self;
        let job = || Job {
            kernels: kernels.iter().map(|&(workgroups, _)| (String::new(), workgroups)).collect(),
            rounds,
            header: kernels.iter().map(|&(_, passes)| passes).collect(),
            inputs: vec![],
            state: vec![0.0],
            scratch: 0,
            loop_passes: kernels.iter().map(|&(_, passes)| passes).max().unwrap_or(0),
        };
        let passes: usize = kernels.iter().map(|&(workgroups, passes)| 64 * workgroups * passes * rounds).sum();
        let state = runner.offload_with_progress("job", 2.0 * passes as f64, rounds, &job).await?;
        assert!(state.is_none_or(|state| state == [1.0]));
        Ok(())
    }

    fn checkpoints(&self) -> usize {
        self.1
    }
}

impl Experiment for JobShape {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(async {
            runner.run("job", *self).await?;
            Ok(runner.report())
        })
    }
}

fn sweep(formula: &str, resolution: usize, steps: usize) -> Value {
    let run = json!({"optimizer": "adam", "lr": 0.01});
    json!({"lab": "sweep", "formula": formula, "resolution": resolution, "steps": steps, "run": run, "pictures": false})
}

const BOWL: &str = "x^2 + 10y^2";

/// Its kernel has thousands of instructions.
fn long_formula() -> String {
    Vec::from_iter((1..=150).map(|term| format!("sin({term}x y + {term})^2"))).join("+")
}

#[test]
fn a_long_sweep_fills_the_lanes_in_submissions_of_a_safe_length() {
    let long = long_formula();
    for card in CARDS {
        for mut spec in
            [sweep(BOWL, 128, 50_000), sweep(BOWL, 512, 1000), sweep(&long, 16, 50_000), sweep(&long, 300, 2000)]
        {
            spec["backend"] = json!("gpu");
            let machine = Machine::new(card);
            assert_eq!(machine.run(&spec).expect("a report").backend, Backend::Gpu);
            machine.assert_paced(20.0, &spec);
        }
    }
}

#[test]
fn a_region_that_diverges_at_once_does_not_lead_to_an_unsafe_submission() {
    let machine = Machine { first_live_cell: 700 * 1024, ..Machine::new(INTEGRATED) };
    let spec = sweep(BOWL, 1024, 5000);
    machine.run(&spec).expect("a report");
    machine.assert_paced(20.0, &spec);
}

#[test]
fn a_job_runs_all_its_work_in_order_in_submissions_of_a_safe_length() {
    for card in CARDS {
        for (seed, &JobShape(kernels, rounds)) in JOBS.iter().enumerate() {
            let spec = json!({"lab": "job", "seed": seed, "backend": "gpu"});
            let machine = Machine::new(card);
            machine.run(&spec).expect("a report");
            if rounds > 0 {
                machine.assert_paced(15.0 * kernels.len() as f64, &spec);
            }

            let dispatches = std::mem::take(&mut machine.log().dispatches);
            let ran =
                dispatches.iter().flat_map(|part| part.workgroups.clone().map(|id| (part.round, part.kernel, id)));
            let of_round = |round| {
                (0..).zip(kernels).flat_map(move |(kernel, &(count, _))| (0..count).map(move |id| (round, kernel, id)))
            };
            assert!(ran.eq((0..rounds).flat_map(of_round)), "{card:?}, {spec}");
        }
    }
}

#[test]
fn long_work_stops_soon_after_it_is_cancelled() {
    let mut one_batch = sweep(&long_formula(), 16, 50_000);
    one_batch["backend"] = json!("gpu");
    for spec in [one_batch, json!({"lab": "job", "seed": 2}), json!({"lab": "job", "seed": 3})] {
        let machine = Machine { cancelled_at: 600.0, ..Machine::new(INTEGRATED) };
        assert!(matches!(machine.run(&spec), Err(Error::Cancelled)));
        assert!(machine.now() < 900.0, "{spec} ends at {}", machine.now());
    }
}

#[test]
fn progress_follows_a_long_job() {
    let machine = Machine::new(INTEGRATED);
    machine.run(&json!({"lab": "job", "seed": 2})).expect("a report");
    let log = machine.log();
    assert!(log.progress.len() > 10);
    assert!(log.progress.iter().all(|(time, fraction)| (time / log.clock - fraction).abs() < 0.15));
}

#[test]
fn auto_takes_hardware_only_for_work_that_repays_compiling() {
    for (spec, backend) in [
        (sweep(BOWL, 1024, 100), Backend::Gpu),
        (sweep(BOWL, 64, 30_000), Backend::Gpu),
        (sweep(&long_formula(), 128, 200), Backend::Gpu),
        (sweep(BOWL, 256, 100), Backend::Cpu),
        // Much work, but for few lanes.
        (sweep(&long_formula(), 22, 3000), Backend::Cpu),
        (json!({"tune": true}), Backend::Cpu),
        (json!({"lab": "job", "seed": 1}), Backend::Gpu),
        (json!({"lab": "job", "seed": 5}), Backend::Cpu),
    ] {
        assert_eq!(Machine::new(LARGE).run(&spec).expect("a report").backend, backend, "{spec}");
    }
}

#[test]
fn auto_leaves_a_software_adapter_alone() {
    let machine = Machine { is_software: true, ..Machine::new(LARGE) };
    for spec in [sweep(BOWL, 256, 1500), json!({"lab": "job", "seed": 1})] {
        assert_says(&machine.run(&spec).expect("a report").compute[0].detail, "a software adapter is no faster");
    }
}
