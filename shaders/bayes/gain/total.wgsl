// One invocation adds up one candidate's slices.

@group(0) @binding(2) var<storage, read_write> results: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = cell_of(invocation);
    if is_outside(cell, 1u) {
        return;
    }
    var total = 0.0;
    for (var slice = 0u; slice < front.slice_count; slice++) {
        total += table[sum_entry(slice, cell.column)];
    }
    results[cell.candidate] = total;
}
