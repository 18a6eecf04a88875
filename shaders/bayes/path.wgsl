// One invocation evaluates a sample path at QUADS quads of candidates, each in one vec4f. The CPU version is
// `SamplePath::values`, and src/methods/bayes/method/jobs.rs lays out the inputs.
//
// A line that names a quad or an axis after a dollar sign is repeated for each, because software adapters unroll no loop.

struct Path {
    observations: u32,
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

fn coordinates(quad: u32, axis: u32) -> vec4f {
    let first = path.candidates + 4u * (quad * DIMENSION + axis);
    return vec4f(inputs[first], inputs[first + 1u], inputs[first + 2u], inputs[first + 3u]);
}

fn cosines(x: vec4f) -> vec4f {
    return vec4f(cosine(x.x), cosine(x.y), cosine(x.z), cosine(x.w));
}

fn store(quad: u32, values: vec4f) {
    for (var i = 0u; i < 4u && 4u * quad + i < path.candidate_count; i++) {
        results[4u * quad + i] = values[i];
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let first_quad = QUADS * (invocation.x + 64u * dispatch.first_workgroup);
    if 4u * first_quad >= path.candidate_count {
        return;
    }
    let x_$quad_$axis = coordinates(first_quad + $quad, $axis);
    var value_$quad = vec4f(inputs[MEAN]);

    for (var k = 0u; k < path.feature_count; k++) {
        let feature = path.features + k * (DIMENSION + 2u);
        let amplitude = inputs[feature];
        let shift = inputs[feature + 1u];
        let frequency_$axis = inputs[feature + 2u + $axis];
        var phase_$quad = vec4f(shift);
        phase_$quad += frequency_$axis * x_$quad_$axis;
        value_$quad += amplitude * cosines(phase_$quad);
    }

    let signal_variance = inputs[SIGNAL];
    for (var i = 0u; i < path.observations; i++) {
        let weight = signal_variance * inputs[path.weights + i];
        let point_$axis = inputs[POINTS + i * DIMENSION + $axis];
        var squared_$quad = vec4f();
        squared_$quad += square(x_$quad_$axis - point_$axis);
        value_$quad += weight * correlation(path.kernel, squared_$quad);
    }
    store(first_quad + $quad, value_$quad);
}
