// Comes before every hand-written kernel. Binding 0 is a job's header, 1 its inputs, 2 its state and 4 its scratch.

// A job is cut into dispatches that are short enough for any GPU. Mirrors `Dispatch` in src/core/device.rs.
struct Dispatch {
    // A kernel adds this to its workgroup's id.
    first_workgroup: u32,
    // Counts from 0.
    round: u32,
}

@group(0) @binding(3) var<uniform> dispatch: Dispatch;

