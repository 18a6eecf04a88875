// One invocation evaluates a sample path at one candidate.
// src/methods/bayes/method/sample_path.rs has the CPU version, and lays out the inputs.

struct Path {
    observations: u32,
    dimension: u32,
    kernel: u32,
    feature_count: u32,
    candidate_count: u32,
    // Offsets in `inputs`. A feature is an amplitude, a phase and its frequencies.
    weights: u32,
    features: u32,
    candidates: u32,
}

@group(0) @binding(0) var<uniform> path: Path;
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;

const SIGNAL = 0u;
const MEAN = 1u;
const POINTS = 2u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if invocation.x >= path.candidate_count {
        return;
    }
    let x = path.candidates + invocation.x * path.dimension;
    var value = inputs[MEAN];
    for (var k = 0u; k < path.feature_count; k++) {
        let feature = path.features + k * (path.dimension + 2u);
        var phase = inputs[feature + 1u];
        for (var j = 0u; j < path.dimension; j++) {
            phase += inputs[feature + 2u + j] * inputs[x + j];
        }
        value += inputs[feature] * cosine(phase);
    }
    for (var i = 0u; i < path.observations; i++) {
        let squared = squared_distance(x, POINTS + i * path.dimension, path.dimension);
        value += inputs[path.weights + i] * inputs[SIGNAL] * correlation(path.kernel, squared);
    }
    results[invocation.x] = value;
}
