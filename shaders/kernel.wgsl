// One invocation runs a cell's whole loop in its registers. src/core/kernel/wgsl.rs fills in the braces, and
// src/core/kernel/cpu.rs is the CPU version.

// Mirrors the header in src/gpu/launch.rs.
struct Launch {
    cell_count: u32,
    columns: u32,
    steps: u32,
    column_table: u32,
    row_table: u32,
    t_table: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> tables: array<f32>;
@group(0) @binding(2) var<storage, read> cells: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let first = invocation.x * LANES;
    let end = min(first + LANES, launch.cell_count);
    if first >= end {
        return;
    }
    // Keeps the binding in the layout of a kernel that has no tables.
    _ = tables[0];
    let steps = launch.steps;
    let t_table = launch.t_table;
    var t = 0u;
    // Several cells run in lockstep until one of them stops. From that step each continues alone.
    // {lockstep}
    let parting = t;
    for (var entry = first; entry < end; entry++) {
        let cell = cells[entry];
        // {begin}
        for (t = parting; ; t++) {
            // {pass}
            // {record}
            if STOP | (t >= steps) {
                break;
            }
            // {advance}
        }
        // The last pass again, for its outputs. A software adapter would pay for their stores in every pass of the loop.
        // {finish}
    }
}
