// The team of a larger network: a workgroup, which shares its signals, and reads the weights where they are stored.

var<private> member: u32;
// Each member has one tile, and in it every UNIT_STRIDE-th unit.
var<private> first_unit: u32;
var<private> own_tile: u32;
var<private> first_weight: u32;
var<private> first_gradient: u32;

var<workgroup> signals: array<vec4f, TILES * ROWS>;

// Returns the run.
fn join(invocation: u32) -> u32 {
    member = invocation % TEAM;
    first_unit = member / TILES;
    own_tile = member % TILES * ROWS;
    return invocation / TEAM;
}

fn synchronize() {
    storageBarrier();
    workgroupBarrier();
}

fn at(slot: u32, index: u32) -> u32 {
    return (run * SLOTS + slot) * SIZE + index;
}

fn fetch(gradient_slot: u32, is_new_sum: bool) {
    first_weight = at(POINT, 0u);
    first_gradient = at(gradient_slot, 0u);
    if is_new_sum {
        for (var index = member; index < SIZE; index += TEAM) {
            scratch[first_gradient + index] = 0.0;
        }
    }
}

fn put_back(gradient_slot: u32) {}

// All members must come to every barrier. So those of a run that has diverged stay, with numbers that have no work.
fn may_leave() -> bool {
    if tallies[run].has_diverged != 0.0 {
        member = 0x40000000u;
        first_unit = member;
    }
    return false;
}
