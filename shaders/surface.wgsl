// A landscape as a lit surface with contour bands. src/view/surface/raster.rs is the CPU version.

// Mirrors `Scene` in src/view/surface/mod.rs. Each colour's fourth entry is the number of bands.
struct Style {
    right: vec4f,
    up: vec4f,
    depth: vec4f,
    floor_colour: vec4f,
    heights_colour: vec4f,
    hairline_colour: vec4f,
}

@group(0) @binding(0) var<uniform> style: Style;

struct Varying {
    @builtin(position) position: vec4f,
    @location(0) level: f32,
    @location(1) light: f32,
}

@vertex
fn project(@location(0) vertex: vec4f) -> Varying {
    let point = vec4f(vertex.xyz, 1.0);
    return Varying(vec4f(dot(style.right, point), dot(style.up, point), dot(style.depth, point), 1.0), vertex.z, vertex.w);
}

@fragment
fn shade(point: Varying) -> @location(0) vec4f {
    let bands = style.floor_colour.w;
    let position = point.level * bands;
    let colour = mix(style.floor_colour.rgb, style.heights_colour.rgb, clamp(floor(position), 0.0, bands - 1.0) / (bands - 1.0));
    let distance = abs(position - clamp(round(position), 1.0, bands - 1.0)) / max(fwidth(position), 1e-6);
    return vec4f(mix(colour, style.hairline_colour.rgb, 0.35 * max(1.0 - distance, 0.0)) * point.light, 1.0);
}
