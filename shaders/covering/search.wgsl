// What the three kernels of a smoothed step share. `SmoothedSearch::job` in src/covering/method/job.rs lays out
// the buffers, and declares the constants DIMENSION and MAX_RADII, and those that only one kernel needs.
// Buffers hold vectors, because reading four numbers at once costs little more than reading one.

struct Search {
    // As the low and the high word.
    seed: vec2u,
    stream: vec2u,
    restarts: u32,
    perturbations: u32,
    balls: u32,
    first_step: u32,
    // The steps between two snapshots.
    stride: u32,
    // The invocations that share one radius, or in a solid one block.
    slices: u32,
    // The tasks that share one Voronoi cell.
    parts: u32,
    // Where in `inputs` the outline's edges, their groups and the cloud's blocks begin, and their counts.
    edges: u32,
    edge_count: u32,
    groups: u32,
    group_count: u32,
    blocks: u32,
    block_count: u32,
}

// A pair is one direction w of one restart, with its two perturbations C + δw and C − δw.
struct Scratch {
    // The squared radius of each perturbation, as bits, which order positive numbers as their values do.
    radii: array<atomic<u32>, MAX_RADII>,
    // For each ball, each pair's normal draws. In the plane the ball's centre follows them, which saves a read.
    // After the last ball, each pair's factor that turns its draws into δw.
    draws: array<vec4f>,
}

@group(0) @binding(0) var<uniform> search: Search;
// An edge is its two ends. A group of edges is a circle around them, and the index after its last edge.
@group(0) @binding(1) var<storage, read> inputs: array<vec4f>;
// The centres of all restarts: at the start, and at each snapshot. In the plane, z is 0.
@group(0) @binding(2) var<storage, read_write> snapshots: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> scratch: Scratch;

// In `inputs`: the lowest and the highest corner of the body's box, and each round's smoothing.
const LOW = 0u;
const HIGH = 1u;
const SMOOTHING = 2u;

// The values of SHAPE. A prism has that of its floor.
const POLYGON = 0u;
const DISK = 1u;
const BALL = 2u;
const TORUS = 3u;

const FAR = 1e15;

fn invocation_index(group: vec3u, lane: u32) -> u32 {
    return 64u * (dispatch.first_workgroup + group.x) + lane;
}

fn smoothing() -> f32 {
    return inputs[SMOOTHING + dispatch.round].x;
}

fn pair_count() -> u32 {
    return search.restarts * search.perturbations;
}

// Where a restart's centres are after so many rounds. Each snapshot is stepped in place until it is due.
fn centres_after(rounds: u32, restart: u32) -> u32 {
    let snapshot = (rounds + search.stride - 1u) / search.stride;
    return (snapshot * search.restarts + restart) * search.balls;
}

