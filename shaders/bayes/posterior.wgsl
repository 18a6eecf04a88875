// One workgroup gives one candidate its mean, standard deviation and score. The CPU versions are `Gp::predict` and
// `Acquisition::score`, and src/methods/bayes/method/posterior.rs lays out the inputs.

struct Model {
    observations: u32,
    dimension: u32,
    kernel: u32,
    // The acquisition function: 0 for LogEI and 1 for UCB.
    rule: u32,
    // Offsets in `inputs`: L⁻¹r, the lower triangle of L⁻¹ row by row, and the candidates.
    whitened: u32,
    inverse: u32,
    candidates: u32,
}

@group(0) @binding(0) var<uniform> model: Model;
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;

const SIGNAL = 0u;
const MEAN = 1u;
// The value that LogEI improves on, or the standard deviations that UCB adds.
const RULE = 2u;
const POINTS = 3u;
const LANES = 32u;

var<workgroup> k: array<f32, 2560>;
var<workgroup> sums: array<vec2f, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let x = model.candidates + group.x * model.dimension;
    for (var i = lane; i < model.observations; i += LANES) {
        let squared = squared_distance(x, POINTS + i * model.dimension, model.dimension);
        k[i] = inputs[SIGNAL] * correlation(model.kernel, squared);
    }
    workgroupBarrier();

    // Through v = L⁻¹k, which loses half as many digits as the inverse of the whole matrix would.
    var sum = vec2f();
    for (var i = lane; i < model.observations; i += LANES) {
        let row = model.inverse + i * (i + 1u) / 2u;
        var v = 0.0;
        for (var j = 0u; j <= i; j++) {
            v += inputs[row + j] * k[j];
        }
        sum += v * vec2f(inputs[model.whitened + i], v);
    }
    sums[lane] = sum;
    workgroupBarrier();

    if lane == 0u {
        for (var other = 1u; other < LANES; other++) {
            sum += sums[other];
        }
        let mean = inputs[MEAN] + sum.x;
        let sd = sqrt(max(inputs[SIGNAL] - sum.y, 1e-7 * inputs[SIGNAL]));
        results[3u * group.x] = mean;
        results[3u * group.x + 1u] = sd;
        results[3u * group.x + 2u] =
            select(mean + inputs[RULE] * sd, log(sd) + log_h((mean - inputs[RULE]) / sd), model.rule == 0u);
    }
}
