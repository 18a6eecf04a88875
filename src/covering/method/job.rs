//! Smoothed steps as a job for the GPU. `shaders/covering/search.wgsl` describes the buffers.
//!
//! A round is one step of every restart: one kernel draws the directions, one finds the radii, and one moves the centres.

use super::smoothed::SmoothedSearch;
use super::{Body, CoverProblem, Region, Solid};
use std::ops::Range;
use talweg_core::executor::Job;

const SHARED: &str = include_str!("../../../shaders/covering/search.wgsl");
const DIRECTIONS: &str = concat!(
    include_str!("../../../shaders/math.wgsl"),
    include_str!("../../../shaders/covering/draw.wgsl"),
    include_str!("../../../shaders/covering/directions.wgsl")
);
const EXACT: &str = include_str!("../../../shaders/covering/exact.wgsl");
const CLOUD: &str = include_str!("../../../shaders/covering/cloud.wgsl");
const DESCEND: &str = include_str!("../../../shaders/covering/descend.wgsl");

const WORKGROUP_SIZE: usize = 64;
/// The radii are cut into slices until there are this many invocations, so that a GPU's lanes have work.
const MIN_INVOCATIONS: usize = 2048;
/// The loop passes that a slice aims to stay within, and those for the outline's corners on top. One task may take more.
const PASSES_PER_SLICE: usize = 40_000;
const CORNER_PASSES_PER_SLICE: usize = 8000;
/// The most centres that `exact.wgsl` holds in registers. It reads the others from memory. More would take seconds to compile.
const MAX_HELD: usize = 24;
/// It visits so many sides of a cell, at most. A side is only missed if both of its cells have more.
const MAX_SIDES: usize = 32;
/// A search with fewer radii in a step has room for this many, so that it needs no shaders of its own.
const MIN_RADII: usize = 1 << 13;
/// Widens the circle around a group of edges by more than single precision can be off.
const GROUP_MARGIN: f64 = 1e-5;

/// The shaders' buffers hold these.
type Vector = [f64; 4];

/// A part of a job's inputs, from the vector at `offset`.
#[derive(Clone, Copy, Default)]
struct Section {
    offset: usize,
    count: usize,
}

/// Where a polygon is in the inputs. Other bodies have empty sections.
#[derive(Clone, Copy, Default)]
struct Outline {
    edges: Section,
    groups: Section,
}

impl Outline {
    fn append(inputs: &mut Vec<Vector>, body: &Body) -> Self {
        let (Body::Flat(Region::Polygon(polygon)) | Body::Solid(Solid::Prism(Region::Polygon(polygon), _))) = body
        else {
            return Self::default();
        };
        let offset = inputs.len();
        let mut groups = Vec::new();
        for group in &polygon.edge_groups {
            inputs.extend(group.corners.windows(2).map(|edge| [edge[0][0], edge[0][1], edge[1][0], edge[1][1]]));
            groups.push([group.centre[0], group.centre[1], group.radius + GROUP_MARGIN, inputs.len() as f64]);
        }

        let outline = Self {
            edges: Section { offset, count: inputs.len() - offset },
            groups: Section { offset: inputs.len(), count: groups.len() },
        };
        inputs.extend(groups);
        outline
    }

    /// The loop passes over all groups and their edges. A loop has one more pass, in which it ends.
    fn passes(self) -> usize {
        self.edges.count + 2 * self.groups.count + 1
    }
}

/// The kernel that finds the radii, and how it shares out the work.
struct RadiusKernel {
    source: String,
    invocations: usize,
    slices: usize,
    parts: usize,
    loop_passes: usize,
}

fn padded(numbers: &[f64]) -> Vector {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0))
}

/// The constant `SHAPE` of the shaders.
fn shape_constant(body: &Body) -> String {
    let shape = match body {
        Body::Flat(Region::Polygon(_)) | Body::Solid(Solid::Prism(Region::Polygon(_), _)) => "POLYGON",
        Body::Flat(Region::Disk) | Body::Solid(Solid::Prism(Region::Disk, _)) => "DISK",
        Body::Solid(Solid::Ball) => "BALL",
        Body::Solid(Solid::Torus) => "TORUS",
    };
    format!("const SHAPE = {shape};\n")
}

impl RadiusKernel {
    fn exact(problem: &CoverProblem, radii: usize, outline: Outline) -> Self {
        let balls = problem.balls;
        // Similar numbers of balls share a shader.
        let held = balls.next_multiple_of(4).min(MAX_HELD);
        let has_more_balls = balls > held;
        let sides = if has_more_balls { MAX_SIDES } else { held };
        let constants =
            format!("const HELD = {held}u;\nconst HAS_MORE_BALLS = {has_more_balls};\nconst MAX_SIDES = {sides}u;\n");

        // A task goes round one cell, and follows the outline for its part of the sides.
        let over_centres = balls.max(held) + 3;
        let round_cell = (sides + 3) * (over_centres + 1);
        let sides_per_part = (PASSES_PER_SLICE.saturating_sub(round_cell) / outline.passes()).clamp(1, sides);
        let parts = sides.div_ceil(sides_per_part);
        // The other sides still enter the outline's two loops on an adapter that runs branches under a mask.
        let per_task = round_cell + sides_per_part * outline.passes() + 2 * sides;

        let tasks = balls * parts;
        let tasks_per_slice = tasks.div_ceil(MIN_INVOCATIONS.div_ceil(radii)).min(PASSES_PER_SLICE / per_task).max(1);
        let corners_per_slice = CORNER_PASSES_PER_SLICE / over_centres;
        let slices = tasks.div_ceil(tasks_per_slice).max(outline.edges.count.div_ceil(corners_per_slice));
        let loop_passes = tasks_per_slice * per_task + (outline.edges.count.div_ceil(slices) + 2) * over_centres;
        let source = [&shape_constant(&problem.body), &constants, EXACT].concat();
        Self { source, invocations: radii * slices, slices, parts, loop_passes }
    }

    fn cloud(problem: &CoverProblem, restarts: usize, perturbations: usize) -> Self {
        let blocks = restarts * problem.cloud.blocks.len();
        let per_direction = problem.balls + 2;
        let for_short_loops = (perturbations * per_direction).div_ceil(PASSES_PER_SLICE);
        let slices = for_short_loops.max(MIN_INVOCATIONS.div_ceil(blocks.max(1))).min(perturbations);
        let loop_passes = perturbations.div_ceil(slices) * per_direction + 2;
        Self { source: CLOUD.into(), invocations: blocks * slices, slices, parts: 1, loop_passes }
    }
}

impl SmoothedSearch<'_> {
    /// `steps` of every restart. [`snapshots_in`](Self::snapshots_in) reads its final state.
    pub fn job(&self, starts: &[Vec<f64>], steps: Range<usize>) -> Job {
        let CoverProblem { body, cloud, balls, confined } = self.problem;
        let dimension = body.dimension();
        let restarts = starts.len();
        let pairs = restarts * self.perturbations;
        let stride = self.snapshot_stride();

        let corner = |end: usize| padded(&body.bounds().iter().map(|range| range[end]).collect::<Vec<_>>());
        let mut inputs = vec![corner(0), corner(1)];
        inputs.extend(steps.clone().map(|t| padded(&[self.smoothing(t)])));
        let outline = Outline::append(&mut inputs, body);
        let blocks = Section { offset: inputs.len(), count: cloud.blocks.len() };
        let (quads, _) = cloud.blocks.as_flattened().as_flattened().as_chunks();
        inputs.extend(quads.iter().map(|quad| quad.map(f64::from)));

        let radius = match body {
            Body::Flat(_) => RadiusKernel::exact(self.problem, 2 * pairs, outline),
            Body::Solid(_) => RadiusKernel::cloud(self.problem, restarts, self.perturbations),
        };
        let words = self.stream(&[]).key().map(|number| [number as u32 as usize, (number >> 32) as usize]);
        let mut header = words.concat();
        header.extend([restarts, self.perturbations, *balls, steps.start, stride, radius.slices, radius.parts]);
        for section in [outline.edges, outline.groups, blocks] {
            header.extend([section.offset, section.count]);
        }

        let max_radii = (2 * pairs).next_power_of_two().max(MIN_RADII);
        let shared = format!("const DIMENSION = {dimension}u;\nconst MAX_RADII = {max_radii}u;\n{SHARED}");
        let descend = format!("{}const CONFINED = {confined};\n{DESCEND}", shape_constant(body));
        let kernel =
            |source: &str, invocations: usize| ([&shared, source].concat(), invocations.div_ceil(WORKGROUP_SIZE));
        let kernels = vec![
            kernel(DIRECTIONS, pairs),
            kernel(&radius.source, radius.invocations),
            kernel(&descend, restarts * balls),
        ];

        let mut state: Vec<Vector> = starts.concat().chunks(dimension).map(padded).collect();
        state.resize((1 + steps.len().div_ceil(stride)) * restarts * balls, [0.0; 4]);
        let descend_passes = self.perturbations + 1 + if *confined { outline.passes() } else { 0 };
        Job {
            kernels,
            rounds: steps.len(),
            header,
            inputs: inputs.into_flattened(),
            state: state.into_flattened(),
            scratch: max_radii + 4 * (balls + 1) * pairs,
            loop_passes: radius.loop_passes.max(descend_passes).max(balls + 1),
        }
    }

    /// Each restart's centres, after every `snapshot_stride` steps of a [`job`](Self::job) and after its last.
    pub fn snapshots_in(&self, state: &[f64], restarts: usize) -> Vec<Vec<Vec<f64>>> {
        let dimension = self.problem.body.dimension();
        let centres = |vectors: &[Vector]| vectors.iter().flat_map(|vector| &vector[..dimension]).copied().collect();
        let covers: Vec<Vec<f64>> = state.as_chunks().0.chunks(self.problem.balls).map(centres).collect();
        covers.chunks(restarts).skip(1).map(<[_]>::to_vec).collect()
    }
}
