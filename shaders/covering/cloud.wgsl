// The radius on a solid's cloud. One invocation takes one block of points, for some directions of one restart.
// `Cloud::radius` is the CPU version.

// Sixteen points, as four quads with their x, y and z as the columns. They share each read of a centre, which costs more
// than the arithmetic.
alias Block = array<mat3x4f, 4>;
alias Distances = array<vec4u, 4>;

// In `inputs`, a block has four vectors of x, then four of y and four of z.
fn quad(block: u32, index: u32) -> mat3x4f {
    let x = search.blocks + 12u * block + index;
    return mat3x4f(inputs[x], inputs[x + 4u], inputs[x + 8u]);
}

// As bits, because a minimum of integers need not handle NaN.
fn squared_distances(points: mat3x4f, centre: vec3f) -> vec4u {
    let x = points[0] - centre.x;
    let y = points[1] - centre.y;
    let z = points[2] - centre.z;
    return bitcast<vec4u>(x * x + y * y + z * z);
}

fn nearer(least: Distances, points: Block, centre: vec3f) -> Distances {
    return array(
        min(least[0], squared_distances(points[0], centre)),
        min(least[1], squared_distances(points[1], centre)),
        min(least[2], squared_distances(points[2], centre)),
        min(least[3], squared_distances(points[3], centre)),
    );
}

fn greatest(values: Distances) -> u32 {
    let most = max(max(values[0], values[1]), max(values[2], values[3]));
    return max(max(most.x, most.y), max(most.z, most.w));
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    let slices = search.slices;
    let slice = index % slices;
    let restart = index / slices % search.restarts;
    let block = index / slices / search.restarts;
    if block >= search.block_count {
        return;
    }

    let points = array(quad(block, 0u), quad(block, 1u), quad(block, 2u), quad(block, 3u));
    let centres = centres_after(dispatch.round, restart);
    let balls = search.balls;
    let pairs = pair_count();
    let none = vec4u(0xffffffffu);
    for (var k = slice; k < search.perturbations; k += slices) {
        let pair = restart * search.perturbations + k;
        let factor = scratch.draws[balls * pairs + pair].x;
        var ahead = array(none, none, none, none);
        var behind = ahead;
        for (var ball = 0u; ball < balls; ball++) {
            let centre = snapshots[centres + ball].xyz;
            let shift = factor * scratch.draws[ball * pairs + pair].xyz;
            ahead = nearer(ahead, points, centre + shift);
            behind = nearer(behind, points, centre - shift);
        }
        atomicMax(&scratch.radii[2u * pair], greatest(ahead));
        atomicMax(&scratch.radii[2u * pair + 1u], greatest(behind));
    }
}
