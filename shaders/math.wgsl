// The primitives of src/core/scalar.rs whose WGSL built-ins are missing, inaccurate or wrong at the edges.

// By the exponent's bits, because `x != x` may be optimized away.
fn is_finite(x: f32) -> bool {
    return (bitcast<i32>(x) & 0x7f800000) < 0x7f800000;
}

fn recip_or_zero(x: f32) -> f32 {
    return select(1.0 / x, 0.0, x == 0.0);
}

fn exp_m1(x: f32) -> f32 {
    let series = x * (1.0 + x * (1.0 / 2.0 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x / 720.0)))));
    return select(exp(x) - 1.0, series, abs(x) < 0.25);
}

// The built-in overflows to NaN from about 89.
fn safe_tanh(x: f32) -> f32 {
    let grown = exp_m1(2.0 * min(abs(x), 10.0));
    return sign(x) * select(grown / (grown + 2.0), 1.0, abs(x) >= 10.0);
}

fn masked(x: f32, mask: i32) -> f32 {
    return bitcast<f32>(bitcast<i32>(x) & mask);
}

// The built-ins may be off by 2⁻¹¹, and by anything outside ±π. This has no `round`, `clamp` or conversion to an
// integer, each of which is twenty instructions on SwiftShader.
fn sine_and_cosine(x: f32) -> vec2f {
    // From 2²² on, neighbouring numbers are half a radian apart, and count as 0.
    let in_range = (bitcast<i32>(abs(x)) - 0x4a800000) >> 31u;
    let quarters = masked(floor(x * 0.63661977 + 0.5), in_range);
    // π/2 in two parts, of which the first multiplies exactly (Cody and Waite). The mask also stops a compiler from
    // adding the parts back together.
    let r = masked(x - quarters * 1.5703125, in_range) - quarters * 4.8382679e-4;
    // Cephes' polynomials for |r| ≤ π/4.
    let s = r * r;
    let odd = r + r * s * (-1.6666654611e-1 + s * (8.3321608736e-3 + s * -1.9515295891e-4));
    let even = 1.0 + s * (-0.5 + s * (4.1666645683e-2 + s * (-1.3887316255e-3 + s * 2.4433157118e-5)));
    // A rotation by −2 to 1 quarter turns, whose cosine and sine are exactly 0 or ±1.
    let turns = quarters - 4.0 * floor(quarters * 0.25 + 0.5);
    let along = 1.0 - abs(turns);
    let across = turns + turns * along;
    return vec2f(odd * along + even * across, even * along - odd * across);
}

fn sine(x: f32) -> f32 {
    return sine_and_cosine(x).x;
}

fn cosine(x: f32) -> f32 {
    return sine_and_cosine(x).y;
}

// The built-in is undefined for a base of 0 or less. Roots of negative numbers are flagged by the kernel.
fn power(base: f32, exponent: f32) -> f32 {
    let size = select(pow(abs(base), exponent), 0.0, base == 0.0);
    let negative = base < 0.0 && fract(exponent * 0.5) != 0.0;
    return select(select(size, -size, negative), 1.0, exponent == 0.0);
}

// atan2, which is undefined on the axes.
fn angle(y: f32, x: f32) -> f32 {
    let ratio = min(abs(x), abs(y)) * recip_or_zero(max(abs(x), abs(y)));
    let octant = select(atan(ratio), 1.5707963 - atan(ratio), abs(y) > abs(x));
    let half = select(octant, 3.1415927 - octant, x < 0.0);
    return select(half, -half, y < 0.0);
}
