// The bindings that the two kernels of a smoothed step share. `SmoothedSearch::job` in
// src/methods/covering/method/smoothed.rs lays them out.

struct Search {
    restarts: u32,
    perturbations: u32,
    balls: u32,
    dimension: u32,
    blocks: u32,
    // Where in `inputs` each step's smoothing and each step's directions begin.
    widths: u32,
    directions: u32,
}

@group(0) @binding(0) var<uniform> search: Search;
// The box as three pairs of low and high, the cloud's blocks of sixteen points, the smoothings, and the directions.
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
// For each restart: its centres, the radii of its perturbations, and its step.
@group(0) @binding(2) var<storage, read_write> state: array<f32>;

const CLOUD = 6u;
const LANES = 32u;

fn coordinates() -> u32 {
    return search.balls * search.dimension;
}

fn centres_of(restart: u32) -> u32 {
    return restart * (coordinates() + 2u * search.perturbations + 1u);
}

fn radii_of(restart: u32) -> u32 {
    return centres_of(restart) + coordinates();
}

fn step_of(restart: u32) -> u32 {
    return radii_of(restart) + 2u * search.perturbations;
}

fn direction_of(t: u32, restart: u32, k: u32) -> u32 {
    return search.directions + ((t * search.restarts + restart) * search.perturbations + k) * coordinates();
}
