// One workgroup sums one candidate's expected hypervolume improvement over the non-dominated boxes. With standard
// deviations of 0, that is the improvement itself.
// The CPU version is `NonDominatedRegion::improvement` in src/methods/mobo_osd/method/hypervolume.rs.

struct Front {
    objectives: u32,
    box_count: u32,
    // Each objective has this many levels, at the start of `inputs`.
    levels: u32,
    // Offsets in `inputs`. For each objective, a box has the indices of two levels, and a candidate a mean and an sd.
    boxes: u32,
    candidates: u32,
}

@group(0) @binding(0) var<uniform> front: Front;
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;

const LANES = 32u;

var<workgroup> psi: array<f32, 3072>;
var<workgroup> sums: array<f32, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var level = lane; level < front.objectives * front.levels; level += LANES) {
        let forecast = front.candidates + 2u * (group.x * front.objectives + level / front.levels);
        let room = inputs[level] - inputs[forecast];
        let sd = inputs[forecast + 1u];
        psi[level] = max(room, 0.0);
        if abs(room) < 12.0 * sd {
            psi[level] = sd * exp(log_h(room / sd));
        }
    }
    workgroupBarrier();

    var sum = 0.0;
    for (var index = lane; index < front.box_count; index += LANES) {
        var volume = 1.0;
        for (var m = 0u; m < front.objectives; m++) {
            let side = front.boxes + 2u * (index * front.objectives + m);
            volume *= psi[m * front.levels + u32(inputs[side + 1u])] - psi[m * front.levels + u32(inputs[side])];
        }
        sum += volume;
    }
    sums[lane] = sum;
    workgroupBarrier();

    if lane == 0u {
        for (var other = 1u; other < LANES; other++) {
            sum += sums[other];
        }
        results[group.x] = sum;
    }
}
