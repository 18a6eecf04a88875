// The team of a small network: one invocation, with the weights in its registers. For that, every loop over a constant
// count is unrolled.

const member = 0u;
const first_unit = 0u;
const own_tile = 0u;

var<private> weights: array<f32, SIZE>;
var<private> gradient: array<f32, SIZE>;
var<private> signals: array<vec4f, ROWS>;

// Returns the run.
fn join(invocation: u32) -> u32 {
    return invocation;
}

fn synchronize() {}

// Neighbouring runs have neighbouring numbers, which a GPU loads together.
fn at(slot: u32, index: u32) -> u32 {
    return (slot * SIZE + index) * launch.runs + run;
}

// Takes the point into the registers. The end of a round never cuts a gradient of this team, so each begins at 0.
fn fetch(gradient_slot: u32, is_new_sum: bool) {
    for (var index = 0u; index < SIZE; index++) {
        weights[index] = scratch[at(POINT, index)];
        gradient[index] = 0.0;
    }
}

fn put_back(gradient_slot: u32) {
    for (var index = 0u; index < SIZE; index++) {
        scratch[at(gradient_slot, index)] = gradient[index];
    }
}

// Whether the invocation may leave the loop over the chunks, now that its run has diverged or is none of the job's.
fn may_leave() -> bool {
    return run >= launch.runs || tallies[run].has_diverged != 0.0;
}
