// One workgroup steps one restart, from the radii of its perturbations.
// `SmoothedSearch::descend` is the CPU version.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let restart = group.x;
    let t = u32(state[step_of(restart)]);
    let s = inputs[search.widths + t];
    let delta = s * sqrt(f32(coordinates()));
    for (var i = lane; i < coordinates(); i += LANES) {
        var g = 0.0;
        for (var k = 0u; k < search.perturbations; k++) {
            let rise = state[radii_of(restart) + 2u * k] - state[radii_of(restart) + 2u * k + 1u];
            g += rise * inputs[direction_of(t, restart, k) + i];
        }
        g *= f32(coordinates()) / (2.0 * delta * f32(search.perturbations));
        let axis = i % search.dimension;
        let moved = state[centres_of(restart) + i] - 3.0 * s * g;
        state[centres_of(restart) + i] = clamp(moved, inputs[2u * axis], inputs[2u * axis + 1u]);
    }
    storageBarrier();
    if lane == 0u {
        state[step_of(restart)] = f32(t + 1u);
    }
}
