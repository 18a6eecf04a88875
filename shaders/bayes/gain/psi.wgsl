// One invocation gives ψ(t) = E max(t − y, 0) for one candidate and one level t.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = cell_of(invocation);
    if is_outside(cell, front.objectives * front.levels) {
        return;
    }
    let prediction = front.candidates + 2u * (cell.candidate * front.objectives + cell.row / front.levels);
    let gap = inputs[cell.row] - inputs[prediction];
    let sd = inputs[prediction + 1u];
    var psi = max(gap, 0.0);
    if abs(gap) < 12.0 * sd {
        psi = sd * exp(log_h(gap / sd));
    }
    table[psi_entry(cell.row, cell.column)] = psi;
}
