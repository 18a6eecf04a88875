// One workgroup finds the radius of one perturbation on the cloud. `Cloud::radius` is the CPU version.

// As many as MAX_BALLS in src/methods/covering/method/mod.rs.
var<workgroup> centres: array<vec3f, 500>;
var<workgroup> worst: array<f32, LANES>;

fn four(first: u32) -> vec4f {
    return vec4f(inputs[first], inputs[first + 1u], inputs[first + 2u], inputs[first + 3u]);
}

// Four points, with their x, y and z as the columns.
fn four_points(first: u32) -> mat3x4f {
    return mat3x4f(four(first), four(first + 16u), four(first + 32u));
}

fn squared_distances(points: mat3x4f, centre: vec3f) -> vec4f {
    let x = points[0] - centre.x;
    let y = points[1] - centre.y;
    let z = points[2] - centre.z;
    return x * x + y * y + z * z;
}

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

    // Sixteen points share each read of a centre, which costs far more than the arithmetic.
    var far = vec4f();
    for (var block = lane; block < search.blocks; block += LANES) {
        let first = CLOUD + 48u * block;
        let points = array(four_points(first), four_points(first + 4u), four_points(first + 8u), four_points(first + 12u));
        var near = array(vec4f(1e30), vec4f(1e30), vec4f(1e30), vec4f(1e30));
        for (var ball = 0u; ball < search.balls; ball++) {
            let centre = centres[ball];
            near[0] = min(near[0], squared_distances(points[0], centre));
            near[1] = min(near[1], squared_distances(points[1], centre));
            near[2] = min(near[2], squared_distances(points[2], centre));
            near[3] = min(near[3], squared_distances(points[3], centre));
        }
        far = max(far, max(max(near[0], near[1]), max(near[2], near[3])));
    }
    var farthest = max(max(far.x, far.y), max(far.z, far.w));
    worst[lane] = farthest;
    workgroupBarrier();

    if lane == 0u {
        for (var other = 1u; other < LANES; other++) {
            farthest = max(farthest, worst[other]);
        }
        state[radii_of(restart) + slot] = sqrt(farthest);
    }
}
