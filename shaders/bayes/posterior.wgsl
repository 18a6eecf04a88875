// What projection.wgsl and score.wgsl share. The CPU version is `Gp::predictions`, and
// src/methods/bayes/method/jobs.rs lays out the inputs. A quad is four candidates or four observations, in one vec4f.

struct Model {
    observation_quads: u32,
    // A tile is 16 rows of L⁻¹. They are counted from the bottom, so that the incomplete one is also the narrowest.
    tiles: u32,
    candidate_count: u32,
    // With the padding.
    candidate_quads: u32,
    kernel: u32,
    // The acquisition function: 0 for LogEI and 1 for UCB.
    acquisition: u32,
    // Offsets in `inputs`: L⁻¹r and L⁻¹, tile by tile, and the candidates.
    whitened: u32,
    inverse: u32,
    candidates: u32,
}

@group(0) @binding(0) var<uniform> model: Model;
@group(0) @binding(1) var<storage, read> inputs: array<vec4f>;

// σ², m, and the value that LogEI improves on or the standard deviations that UCB adds.
const CONSTANTS = 0u;
const POINTS = 1u;
