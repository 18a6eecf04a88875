// The expected hypervolume improvement of each candidate, summed over the non-dominated boxes. With standard deviations
// of 0, that is the improvement itself. Each round takes one batch of candidates through psi.wgsl, boxes.wgsl and total.wgsl.
// The CPU version is `NonDominatedRegion::improvement` in src/methods/mobo_osd/method/hypervolume.rs.

struct Front {
    objectives: u32,
    // Each objective has this many levels, at the start of `inputs`.
    levels: u32,
    box_count: u32,
    // One invocation sums a slice of the boxes.
    slice_size: u32,
    slice_count: u32,
    candidate_count: u32,
    batch_size: u32,
    // Offsets in `inputs`. For each objective, a box has the indices of two levels, and a candidate a mean and an sd.
    boxes: u32,
    candidates: u32,
}

@group(0) @binding(0) var<uniform> front: Front;
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
// It has a column for each candidate of the batch. Its rows are ψ at each level, and then each slice's sum.
@group(0) @binding(4) var<storage, read_write> table: array<f32>;

// An invocation's place in the rows that its kernel fills.
struct Cell {
    row: u32,
    column: u32,
    candidate: u32,
}

fn cell_of(invocation: vec3u) -> Cell {
    let id = invocation.x + 64u * dispatch.first_workgroup;
    let column = id % front.batch_size;
    return Cell(id / front.batch_size, column, dispatch.round * front.batch_size + column);
}

fn is_outside(cell: Cell, rows: u32) -> bool {
    return cell.row >= rows || cell.candidate >= front.candidate_count;
}

fn psi_entry(level: u32, column: u32) -> u32 {
    return level * front.batch_size + column;
}

fn sum_entry(slice: u32, column: u32) -> u32 {
    return (front.objectives * front.levels + slice) * front.batch_size + column;
}
