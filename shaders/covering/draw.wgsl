// `draw` of src/core/random.rs in single precision. A 64-bit number is its low and its high word.

fn wide_sum(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn wide_product(a: vec2u, b: vec2u) -> vec2u {
    // The high word of a.x · b.x, from their halves.
    let low = vec2u(a.x, b.x) & vec2u(0xffffu);
    let high = vec2u(a.x, b.x) >> vec2u(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    let carry = high.x * high.y + (first >> 16u) + (second >> 16u);
    return vec2u(a.x * b.x, carry + a.x * b.y + a.y * b.x);
}

// z ^ (z >> bits), for 1 to 31 bits.
fn xorshift(z: vec2u, bits: u32) -> vec2u {
    return z ^ vec2u((z.x >> bits) | (z.y << (32u - bits)), z.y >> bits);
}

fn splitmix(value: vec2u) -> vec2u {
    var z = wide_sum(value, vec2u(0x7f4a7c15u, 0x9e3779b9u));
    z = wide_product(xorshift(z, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    z = wide_product(xorshift(z, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    return xorshift(z, 31u);
}

fn unit_interval(bits: vec2u) -> f32 {
    return (f32(bits.y) + (f32(bits.x) + 0.5) / 4294967296.0) / 4294967296.0;
}

// The id of the stream that has one more of the numbers that `Stream::new` takes.
fn substream(id: vec2u, number: u32) -> vec2u {
    return splitmix(id) ^ vec2u(number, 0u);
}

// What all draws of a stream have in common.
fn stream_key(seed: vec2u, id: vec2u) -> vec2u {
    return splitmix(splitmix(seed) ^ id);
}

// Box-Muller. A stream's first draw has the index 1.
fn normal_draw(key: vec2u, index: u32) -> f32 {
    let bits = splitmix(key ^ vec2u(index, 0u));
    // Near 1, the uniform draw has too few digits for its logarithm, which is then a series in the distance from 1.
    let v = unit_interval(~bits);
    let series = v * (1.0 + v * (1.0 / 2.0 + v * (1.0 / 3.0 + v * (1.0 / 4.0 + v / 5.0))));
    let exponential = select(-log(unit_interval(bits)), series, v < 0.05);
    return sqrt(2.0 * exponential) * cosine(6.2831853 * unit_interval(splitmix(bits)));
}

