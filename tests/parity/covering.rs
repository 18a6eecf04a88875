//! The kernels of a covering search against the CPU's steps.

use crate::gpu_test;
use crate::support::{difference, note};
use std::cell::RefCell;
use std::f64::consts::TAU;
use talweg_core::device::fits_on_device;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job, OnCpu, Task};
use talweg_core::random::Stream;
use talweg_covering::method::smoothed::SmoothedSearch;
use talweg_covering::method::{Body, Cover, CoverProblem, Polygon, Region, Solid};
use talweg_covering::siting::Walls;
use talweg_covering::siting::reach::Reach;
use talweg_gpu::Gpu;

/// Both words of the seed matter.
const SEED: u64 = 0x12_3456_789a;
/// A few units in the last place of single precision, after some steps.
const TOLERANCE: f64 = 5e-6;

fn rectangle(left: f64, bottom: f64, right: f64, top: f64) -> Vec<[f64; 2]> {
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}

fn polygon(rings: Vec<Vec<[f64; 2]>>) -> Region {
    Region::Polygon(Polygon::new(rings))
}

fn square() -> Region {
    polygon(vec![rectangle(0.0, 0.0, 1.0, 1.0)])
}

fn frame() -> Region {
    let hole = rectangle(0.25, 0.25, 0.75, 0.75).into_iter().rev().collect();
    polygon(vec![rectangle(0.0, 0.0, 1.0, 1.0), hole])
}

fn flower(corners: u32) -> Region {
    let angles = (0..corners).map(|corner| TAU * f64::from(corner) / f64::from(corners));
    polygon(vec![angles.map(|t| [t.cos(), t.sin()].map(|x| 0.5 + x * (0.4 + 0.1 * (7.0 * t).sin()))).collect()])
}

fn search(problem: &CoverProblem, steps: usize, perturbations: usize) -> SmoothedSearch<'_> {
    SmoothedSearch { problem, steps, perturbations, initial_smoothing: 0.3, seed: SEED }
}

fn random_starts(problem: &CoverProblem, restarts: usize) -> Vec<Vec<f64>> {
    (0..restarts).map(|restart| problem.body.sample(problem.balls, &mut Stream::new(1, "test", &[restart]))).collect()
}

/// Compares the three snapshots of five steps from `first`, in a search that has one after every other step.
async fn assert_steps_agree(gpu: &Gpu, problem: &CoverProblem, starts: &[Vec<f64>], first: usize) {
    let search = search(problem, 100, 3);
    let job = search.job(starts, first..first + 5);
    assert!(fits_on_device(&job));
    let snapshots = search.snapshots_in(&gpu.run(&job).await.expect("a result"), starts.len());
    assert_eq!(snapshots.len(), 3);

    let mut oracle = problem.oracle();
    for (snapshot, steps) in snapshots.iter().zip([2, 4, 5]) {
        let descend =
            |(restart, start): (usize, &Vec<f64>)| search.descend(&mut oracle, restart, start, first..first + steps);
        let twin: Vec<f64> = starts.iter().enumerate().flat_map(descend).collect();
        assert!(difference(&twin, &starts.concat()) > 10.0 * TOLERANCE);
        let error = difference(&snapshot.concat(), &twin);
        note(&format!("centres of {} balls after {steps} steps: {error:.1e}", problem.balls));
        assert!(error <= TOLERANCE, "{} balls differ by {error} after step {}", problem.balls, first + steps);
    }
}

#[gpu_test]
async fn the_first_and_the_last_steps_agree_on_every_kind_of_body() {
    let gpu = Gpu::request().await.expect("an adapter");
    let overlapping = polygon(vec![rectangle(0.0, 0.0, 0.6, 0.6), rectangle(0.4, 0.4, 1.0, 1.0)]);
    for (body, balls, confined) in [
        (Body::Flat(Region::Disk), 1, false),
        (Body::Flat(Region::Disk), 7, true),
        (Body::Flat(square()), 2, false),
        (Body::Flat(frame()), 10, true),
        (Body::Flat(overlapping), 9, true),
        // Too many balls for the registers, and too many edges for one invocation.
        (Body::Flat(flower(300)), 41, false),
        (Body::Flat(flower(20_000)), 11, false),
        (Body::Solid(Solid::Torus), 40, false),
        (Body::Solid(Solid::Torus), 6, true),
        (Body::Solid(Solid::Ball), 5, true),
        (Body::Solid(Solid::Prism(frame(), 0.4)), 6, true),
        (Body::Solid(Solid::Prism(Region::Disk, 0.7)), 3, true),
    ] {
        let problem = CoverProblem::new(body, balls, confined);
        for first in [2, 95] {
            assert_steps_agree(&gpu, &problem, &random_starts(&problem, 3), first).await;
        }
    }
}

#[gpu_test]
async fn steps_agree_from_degenerate_centres() {
    let gpu = Gpu::request().await.expect("an adapter");
    let centres = |centre: &dyn Fn(f64) -> [f64; 2]| (0..9).flat_map(|ball| centre(f64::from(ball))).collect();
    let starts: [Vec<f64>; 5] = [
        // Four cells meet at each vertex of a grid, and all at the middle of a ring.
        centres(&|ball| [ball % 3.0, (ball / 3.0).floor()].map(|index| (index + 0.5) / 3.0)),
        centres(&|ball| [(TAU * ball / 9.0).cos(), (TAU * ball / 9.0).sin()].map(|x| 0.5 + 0.45 * x)),
        centres(&|ball| [ball / 8.0, 0.0]),
        centres(&|ball| [0.2 + 0.3 * (ball % 3.0), 0.4 + 0.2 * (ball % 2.0)]),
        centres(&|ball| [3.0 * ball.cos(), 3.0 * ball.sin()]),
    ];
    for region in [square(), frame(), Region::Disk] {
        assert_steps_agree(&gpu, &CoverProblem::new(Body::Flat(region), 9, false), &starts, 70).await;
    }
}

/// Among so many perturbations, some leave three centres in a row to within rounding.
#[gpu_test]
async fn steps_agree_where_bisectors_are_parallel() {
    let gpu = Gpu::request().await.expect("an adapter");
    let strip = polygon(vec![rectangle(0.0, 0.0, 1.0, 0.1)]);
    let row = [0.1, 0.25, 0.55, 0.7, 0.9].map(|x| [x, 0.05]).concat();
    let grid =
        (0..12).flat_map(|ball| [(f64::from(ball % 4) + 0.5) / 4.0, (f64::from(ball / 4) + 0.5) / 3.0]).collect();
    for (region, start) in [(strip, row), (square(), grid)] {
        let problem = CoverProblem::new(Body::Flat(region), start.len() / 2, false);
        assert_steps_agree(&gpu, &problem, &vec![start; 500], 95).await;
    }
}

/// Runs every job, and notes its rounds.
struct Counting {
    gpu: Gpu,
    rounds: RefCell<Vec<usize>>,
}

impl Executor for Counting {
    fn checkpoint(&self) -> Task<'_, Result<()>> {
        OnCpu.checkpoint()
    }

    fn offload<'a>(&'a self, _: &'static str, _: f64, job: &'a dyn Fn() -> Job) -> Task<'a, Result<Option<Vec<f64>>>> {
        Box::pin(async move {
            let job = job();
            self.rounds.borrow_mut().push(job.rounds);
            Ok(Some(self.gpu.run(&job).await.expect("a result")))
        })
    }
}

#[gpu_test]
async fn a_whole_search_stays_on_the_gpu_shows_progress_and_ends_as_low_as_the_cpus() {
    let executor = Counting { gpu: Gpu::request().await.expect("an adapter"), rounds: RefCell::default() };
    let problem = CoverProblem::new(Body::Flat(square()), 12, false);
    let search = search(&problem, 999, 8);
    let shares = RefCell::new(vec![]);
    let on_progress = |share: f64, best: Option<&Cover>| shares.borrow_mut().extend(best.map(|_| share));
    let on_gpu = search.run(&executor, random_starts(&problem, 12), &on_progress).await.expect("restarts");
    let on_cpu = search.run(&OnCpu, random_starts(&problem, 12), &|_, _| ()).await.expect("restarts");

    assert_eq!(*executor.rounds.borrow(), [560, 439]);
    assert_eq!(shares.borrow()[..2], [560.0 / 999.0, 1.0]);
    for (gpu, cpu) in on_gpu.traces.iter().zip(&on_cpu.traces) {
        assert!(gpu.iter().map(|snapshot| snapshot.step).eq(cpu.iter().map(|snapshot| snapshot.step)));
    }
    let Cover { centres, radius } = &on_gpu.history.best;
    assert!((radius - problem.body.measure(centres).upper).abs() < 1e-15);
    assert!(*radius < 1.001 * on_cpu.history.best.radius, "{radius} against {}", on_cpu.history.best.radius);
}

#[gpu_test]
async fn the_cpu_takes_the_steps_that_are_too_fine_for_single_precision() {
    let executor = Counting { gpu: Gpu::request().await.expect("an adapter"), rounds: RefCell::default() };
    let sliver = polygon(vec![rectangle(0.0, 0.0, 1.0, 1e-6)]);
    let problem = CoverProblem::new(Body::Flat(sliver), 4, false);
    let restarts = search(&problem, 100, 3).run(&executor, random_starts(&problem, 2), &|_, _| ()).await;

    assert_eq!(*executor.rounds.borrow(), [68]);
    let traces = restarts.expect("restarts").traces;
    assert!(traces.iter().all(|trace| trace.iter().map(|snapshot| snapshot.step).eq((0..=100).step_by(2))));
}

#[gpu_test]
async fn reach_through_walls_agrees_except_at_its_very_edge() {
    let gpu = Gpu::request().await.expect("an adapter");
    let mut stream = Stream::new(0, "reach", &[]);
    let mut scattered = |count: usize| Vec::from_iter((0..count).map(|_| [stream.uniform(), stream.uniform()]));
    let sites = scattered(70);
    let mut points = scattered(1001);
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));

    for (wall_count, through) in [(0, 0.5), (12, 0.0), (12, 0.6), (3000, 0.995)] {
        let walls = Walls { segments: scattered(2 * wall_count).as_chunks().0.to_vec(), through };
        let reach = Reach { sites: &sites, points: &points, walls: &walls, radius: 0.6 };
        assert!(fits_on_device(&reach.job()));
        let found = reach.lists_in(&gpu.run(&reach.job()).await.expect("a result"));
        let expected = reach.lists(&OnCpu).await.expect("the lists");

        let lacking = |these: &[Vec<u32>], those: &[Vec<u32>]| -> usize {
            these.iter().zip(those).map(|(a, b)| a.iter().filter(|point| !b.contains(point)).count()).sum()
        };
        let pairs = expected.concat().len();
        assert!(pairs > 2000 && found.len() == sites.len(), "{pairs}");
        assert!(lacking(&found, &expected) + lacking(&expected, &found) <= 2, "{wall_count} walls");
    }
}
