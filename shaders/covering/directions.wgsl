// One invocation draws one direction, and clears its two radii. `SmoothedSearch::directions` is the CPU version.

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let pair = invocation_index(group, lane);
    let pairs = pair_count();
    if pair >= pairs {
        return;
    }
    let restart = pair / search.perturbations;
    let t = search.first_step + dispatch.round;
    let key = stream_key(search.seed, substream(substream(search.stream, restart), t));

    let balls = search.balls;
    let centres = centres_after(dispatch.round, restart);
    let first_draw = 1u + (pair % search.perturbations) * balls * DIMENSION;
    var squared_length = 0.0;
    for (var ball = 0u; ball < balls; ball++) {
        let x = first_draw + DIMENSION * ball;
        var z = vec3f(normal_draw(key, x), normal_draw(key, x + 1u), 0.0);
        if DIMENSION == 3u {
            z.z = normal_draw(key, x + 2u);
            scratch.draws[ball * pairs + pair] = vec4f(z, 0.0);
        } else {
            scratch.draws[ball * pairs + pair] = vec4f(z.xy, snapshots[centres + ball].xy);
        }
        squared_length += dot(z, z);
    }

    let delta = smoothing() * sqrt(f32(balls * DIMENSION));
    scratch.draws[balls * pairs + pair].x = delta / sqrt(squared_length);
    atomicStore(&scratch.radii[2u * pair], 0u);
    atomicStore(&scratch.radii[2u * pair + 1u], 0u);
}
