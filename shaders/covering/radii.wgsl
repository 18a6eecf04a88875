// One workgroup finds the radius of one perturbation on the cloud. `Cloud::radius` is the twin.

// As many as MOST_BALLS in src/covering/mod.rs.
var<workgroup> centres: array<vec3f, 500>;
var<workgroup> worst: array<f32, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let restart = group.x / (2u * search.perturbations);
    let slot = group.x % (2u * search.perturbations);
    let t = u32(state[step_of(restart)]);
    let delta = inputs[search.widths + t] * sqrt(f32(coordinates())) * select(1.0, -1.0, slot % 2u == 1u);
    let w = direction_of(t, restart, slot / 2u);
    for (var ball = lane; ball < search.balls; ball += LANES) {
        var centre = vec3f();
        for (var axis = 0u; axis < search.dimension; axis++) {
            let i = ball * search.dimension + axis;
            centre[axis] = state[centres_of(restart) + i] + delta * inputs[w + i];
        }
        centres[ball] = centre;
    }
    workgroupBarrier();

    var farthest = 0.0;
    for (var point = lane; point < search.points; point += LANES) {
        let y = vec3f(inputs[CLOUD + 3u * point], inputs[CLOUD + 3u * point + 1u], inputs[CLOUD + 3u * point + 2u]);
        var nearest = 1e30;
        for (var ball = 0u; ball < search.balls; ball++) {
            let gap = y - centres[ball];
            nearest = min(nearest, dot(gap, gap));
        }
        farthest = max(farthest, nearest);
    }
    worst[lane] = farthest;
    workgroupBarrier();

    if lane == 0u {
        for (var other = 1u; other < LANES; other++) {
            farthest = max(farthest, worst[other]);
        }
        state[radii_of(restart) + slot] = sqrt(farthest);
    }
}
