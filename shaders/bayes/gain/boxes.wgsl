// One invocation sums one candidate's improvement within one slice of the boxes.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = cell_of(invocation);
    if is_outside(cell, front.slice_count) {
        return;
    }
    let first = cell.row * front.slice_size;
    var sum = 0.0;
    for (var index = first; index < min(first + front.slice_size, front.box_count); index++) {
        var volume = 1.0;
        for (var m = 0u; m < front.objectives; m++) {
            let side = front.boxes + 2u * (index * front.objectives + m);
            let low = m * front.levels + u32(inputs[side]);
            let high = m * front.levels + u32(inputs[side + 1u]);
            volume *= table[psi_entry(high, cell.column)] - table[psi_entry(low, cell.column)];
        }
        sum += volume;
    }
    table[sum_entry(cell.row, cell.column)] = sum;
}
