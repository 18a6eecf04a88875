// One invocation runs the loops of a few cells, its lanes, in its registers. src/core/kernel/wgsl.rs fills in the braces
// and the capitals, and src/core/kernel/cpu.rs is the CPU version.

// Mirrors the header in src/gpu/launch.rs.
struct Launch {
    cell_count: u32,
    // The steps of this dispatch. A long run takes several.
    first_step: u32,
    last_step: u32,
    steps: u32,
    columns: u32,
    column_table: u32,
    row_table: u32,
    t_table: u32,
    // Where in `results`, after the outputs, the cells keep their carried values between dispatches.
    saved: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> tables: array<f32>;
@group(0) @binding(2) var<storage, read> cells: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let first = invocation.x * LANES;
    let cell_count = launch.cell_count;
    if first >= cell_count {
        return;
    }
    // Keeps the binding in the layout of a kernel that has no tables.
    _ = tables[0];
    let last_step = launch.last_step;
    let t_table = launch.t_table;
    var t = launch.first_step;
    // {begin}
    if t > 0u {
        // {restore}
    }
    while ANY_RUNS {
        // An invocation that leaves this loop waits for its neighbours, so all leave it now and then.
        let pause = min(last_step, (t / 128u + 1u) * 128u);
        // A lane that has stopped keeps computing, and is ignored.
        loop {
            // {pass}
            // {record}
            if (t >= pause) | ANY_STOPS {
                break;
            }
            // {advance}
            t++;
        }
        // The last pass again, for its outputs. A software adapter would pay for their stores in every pass of the loop.
        // {pass}
        let is_over = t >= launch.steps;
        // {finish}
        if t >= last_step {
            break;
        }
    }
    if last_step < launch.steps {
        // {save}
    }
}
