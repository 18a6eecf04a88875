// A perceptron's forward and backward passes on one chunk of examples. src/perceptron/passes is their twin.
//
// A tile is four examples, one in each component of a vec4f. For each tile, `signals` has ROWS of them: the inputs, then
// for each layer its units and their δ. src/perceptron/gpu/shader.rs supplies the constants, and repeats a block that is
// marked "For each layer" with that layer's. WEIGHT and GRADIENT are the run's own, wherever its team keeps them.

fn activated(z: vec4f) -> vec4f {
    switch ACTIVATION {
        case 0u: { return max(z, vec4f()); }
        case 1u: { return 1.41421356 * max(z, vec4f()); }
        case 2u: {
            // The built-in overflows on some GPUs, and loses its digits near 0. This is sinh z/√(1 + sinh²z), with a
            // polynomial for sinh that is fitted to leave tanh within 6e-8 of its size.
            let s = min(z * z, vec4f(81.0));
            let high = 1.99115123e-4 + s * (2.62401739e-6 + s * 3.38719236e-8);
            let sinh = z * (1.0 + s * (1.66667248e-1 + s * (8.33205309e-3 + s * high)));
            return sinh * inverseSqrt(1.0 + sinh * sinh);
        }
        default: { return z * z; }
    }
}

// σ′(z), where a = σ(z).
fn slope(z: vec4f, a: vec4f) -> vec4f {
    switch ACTIVATION {
        case 0u: { return vec4f(z > vec4f()); }
        case 1u: { return 1.41421356 * vec4f(z > vec4f()); }
        case 2u: { return 1.0 - a * a; }
        default: { return z + z; }
    }
}

// `rows` has where each example of this member's tile begins in `tables`.
fn load_inputs(rows: vec4u) {
    for (var feature = first_unit; feature < FEATURES; feature += UNIT_STRIDE) {
        let at = rows + feature;
        signals[own_tile + feature] = vec4f(tables[at.x], tables[at.y], tables[at.z], tables[at.w]);
    }
    synchronize();
}

// It leaves σ′(z) in the place of each hidden unit's δ.
fn forward() {
    // For each layer
    {
        for (var unit = first_unit; unit < UNITS; unit += UNIT_STRIDE) {
            var z = vec4f();
            for (var input = 0u; input < INPUTS; input++) {
                z += WEIGHT[MATRIX + unit * INPUTS + input] * signals[own_tile + BELOW + input];
            }
            if BIASES > 0u {
                z += WEIGHT[BIAS + unit];
            }
            if LAYERS_ABOVE > 0u {
                let a = activated(z);
                signals[own_tile + DELTAS + unit] = slope(z, a);
                z = a;
            }
            signals[own_tile + OWN + unit] = z;
        }
        synchronize();
    }
}

// The summed loss and the hits of the tile's examples that count. The outputs' δ are for that loss times `weight`.
fn loss_of_tile(rows: vec4u, counts: vec4<bool>, weight: f32) -> vec2f {
    var largest = signals[own_tile + OUTPUT_ROW];
    for (var output = 0u; output < OUTPUTS; output++) {
        largest = max(largest, signals[own_tile + OUTPUT_ROW + output]);
    }
    var total = vec4f();
    if IS_CROSS_ENTROPY {
        for (var output = 0u; output < OUTPUTS; output++) {
            total += exp(signals[own_tile + OUTPUT_ROW + output] - largest);
        }
    }

    var loss = vec4f();
    // Among equal outputs, the first is the prediction.
    var hit = vec4f(-1.0);
    for (var output = 0u; output < OUTPUTS; output++) {
        let at = rows + FEATURES + output;
        let y = vec4f(tables[at.x], tables[at.y], tables[at.z], tables[at.w]);
        let z = signals[own_tile + OUTPUT_ROW + output];
        hit = select(hit, y, (z == largest) & (hit < vec4f()));
        var delta = z - y;
        if IS_CROSS_ENTROPY {
            delta = exp(z - largest) / total - y;
            loss += y * (largest - z + log(total));
        } else {
            loss += 0.5 * delta * delta;
        }
        signals[own_tile + OUTPUT_DELTAS + output] = select(vec4f(), weight * delta, counts);
    }
    return vec2f(dot(select(vec4f(), loss, counts), vec4f(1.0)), dot(select(vec4f(), hit, counts), vec4f(1.0)));
}

// It adds to the gradient.
fn backward() {
    // For each layer, from the last
    {
        for (var entry = member; entry < UNITS * INPUTS; entry += TEAM) {
            var sum = GRADIENT[MATRIX + entry];
            for (var tile = 0u; tile < TILES; tile++) {
                sum += dot(signals[tile * ROWS + DELTAS + entry / INPUTS], signals[tile * ROWS + BELOW + entry % INPUTS]);
            }
            GRADIENT[MATRIX + entry] = sum;
        }
        for (var unit = member; unit < BIASES; unit += TEAM) {
            var sum = vec4f();
            for (var tile = 0u; tile < TILES; tile++) {
                sum += signals[tile * ROWS + DELTAS + unit];
            }
            GRADIENT[BIAS + unit] += dot(sum, vec4f(1.0));
        }
        for (var input = first_unit; input < HIDDEN_INPUTS; input += UNIT_STRIDE) {
            var u = vec4f();
            for (var unit = 0u; unit < UNITS; unit++) {
                u += WEIGHT[MATRIX + unit * INPUTS + input] * signals[own_tile + DELTAS + unit];
            }
            signals[own_tile + DELTAS_BELOW + input] *= u;
        }
        synchronize();
    }
}
