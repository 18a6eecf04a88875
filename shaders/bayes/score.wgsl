// One invocation adds up one candidate's sums from projection.wgsl, and gives its mean, standard deviation and score.
// The CPU version is `Acquisition::score`.

@group(0) @binding(2) var<storage, read_write> results: array<f32>;
@group(0) @binding(4) var<storage, read_write> sums: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let candidate = invocation.x + 64u * dispatch.first_workgroup;
    if candidate >= model.candidate_count {
        return;
    }
    var total = vec2f();
    for (var tile = 0u; tile < model.tiles; tile++) {
        let entry = 8u * (tile * model.candidate_quads + candidate / 4u) + candidate % 4u;
        total += vec2f(sums[entry], sums[entry + 4u]);
    }

    let constants = inputs[CONSTANTS];
    let signal_variance = constants.x;
    let parameter = constants.z;
    let mean = constants.y + signal_variance * total.x;
    let sd = sqrt(signal_variance * max(1.0 - signal_variance * total.y, 1e-7));
    let log_ei = log(sd) + log_h((mean - parameter) / sd);
    results[3u * candidate] = mean;
    results[3u * candidate + 1u] = sd;
    results[3u * candidate + 2u] = select(mean + parameter * sd, log_ei, model.acquisition == 0u);
}
