// The primitives of src/core/scalar.rs whose WGSL built-ins are missing, inaccurate or wrong at the edges.

// By the exponent's bits, because `x != x` may be optimized away.
fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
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

// sin(x + quarter_turns·π/2). The built-in may be off by 2⁻¹¹, and by anything outside ±π.
fn shifted_sine(x: f32, quarter_turns: f32) -> f32 {
    let k = round(x * 0.63661977);
    // π/2 in three parts, of which the first two multiply exactly (Cody and Waite). The clamps change nothing
    // below |x| = 1e5, but stop a compiler from adding the parts back together.
    let coarse = clamp(x - k * 1.5703125, -64.0, 64.0);
    let r = clamp(clamp(coarse - k * 4.837512969970703e-4, -2.0, 2.0) - k * 7.549789954891882e-8, -1.0, 1.0);
    let s = r * r;
    let odd = r + r * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s / 362880.0)));
    let even = 1.0 + s * (-1.0 / 2.0 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s / 40320.0)));
    let quadrant = i32(k + quarter_turns);
    let value = select(odd, even, (quadrant & 1) != 0);
    return select(value, -value, (quadrant & 2) != 0);
}

fn sine(x: f32) -> f32 {
    return shifted_sine(x, 0.0);
}

fn cosine(x: f32) -> f32 {
    return shifted_sine(x, 1.0);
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
