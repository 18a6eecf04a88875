// v = L⁻¹k(x) as a matrix product, which loses half as many digits as the inverse of the whole matrix would.
// One invocation has one tile of v for QUADS quads of candidates. It keeps that in registers, and computes k again
// for each tile, so that it needs no memory of its own and no barrier. Neighbours read the same entries of L⁻¹.
//
// A line that names a quad or an axis after a dollar sign is repeated for each, because software adapters unroll no loop.

// For each tile and quad, its terms of v·L⁻¹r and of v·v, without the factors σ² and σ⁴.
@group(0) @binding(4) var<storage, read_write> sums: array<mat2x4f>;

// A column for each of 16 rows.
struct Tile {
    a: mat4x4f,
    b: mat4x4f,
    c: mat4x4f,
    d: mat4x4f,
}

fn matrix_at(offset: u32) -> mat4x4f {
    return mat4x4f(inputs[offset], inputs[offset + 1u], inputs[offset + 2u], inputs[offset + 3u]);
}

// Along one axis, with a column for each of the `points`.
fn squared_gaps(x: vec4f, points: vec4f) -> mat4x4f {
    return mat4x4f(square(x - points.x), square(x - points.y), square(x - points.z), square(x - points.w));
}

fn correlations(squared: mat4x4f) -> mat4x4f {
    return mat4x4f(
        correlation(model.kernel, squared[0]),
        correlation(model.kernel, squared[1]),
        correlation(model.kernel, squared[2]),
        correlation(model.kernel, squared[3]),
    );
}

fn plus_product(v: Tile, k: mat4x4f, inverse: Tile) -> Tile {
    return Tile(v.a + k * inverse.a, v.b + k * inverse.b, v.c + k * inverse.c, v.d + k * inverse.d);
}

fn squared_norms(v: mat4x4f) -> vec4f {
    return square(v[0]) + square(v[1]) + square(v[2]) + square(v[3]);
}

fn tile_sums(v: Tile, whitened: mat4x4f) -> mat2x4f {
    let offsets = v.a * whitened[0] + v.b * whitened[1] + v.c * whitened[2] + v.d * whitened[3];
    return mat2x4f(offsets, squared_norms(v.a) + squared_norms(v.b) + squared_norms(v.c) + squared_norms(v.d));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let id = invocation.x + 64u * dispatch.first_workgroup;
    let turn = id * QUADS / model.candidate_quads;
    let first_quad = id * QUADS % model.candidate_quads;
    if turn >= model.tiles {
        return;
    }
    // Wide and narrow tiles take turns, so that any range of workgroups has about its share of the work.
    let tile = select(turn / 2u, model.tiles - 1u - turn / 2u, turn % 2u == 1u);
    // Each tile ends at the diagonal, four quads before the one below it.
    let width = model.observation_quads - 4u * tile;
    let first_entry = model.inverse + 16u * tile * (width + 2u * tile + 2u);

    let x_$quad_$axis = inputs[model.candidates + (first_quad + $quad) * DIMENSION + $axis];
    var v_$quad = Tile();
    for (var j = 0u; j < width; j++) {
        let points_$axis = inputs[POINTS + j * DIMENSION + $axis];
        var squared_$quad = mat4x4f();
        squared_$quad += squared_gaps(x_$quad_$axis, points_$axis);

        let entry = first_entry + 16u * j;
        let inverse = Tile(matrix_at(entry), matrix_at(entry + 4u), matrix_at(entry + 8u), matrix_at(entry + 12u));
        v_$quad = plus_product(v_$quad, correlations(squared_$quad), inverse);
    }

    let whitened = matrix_at(model.whitened + 4u * tile);
    sums[tile * model.candidate_quads + first_quad + $quad] = tile_sums(v_$quad, whitened);
}
