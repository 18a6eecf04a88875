// Which points each site reaches through walls. One invocation gives one word: a bit for each of 16 points.
// The CPU version is `View::needed_radius` in src/covering/siting/walls.rs.

struct Counts {
    sites: u32,
    points: u32,
    walls: u32,
    words_per_site: u32,
}

const POINTS_PER_WORD = 16u;
// A point whose cross product with a wall is below this share of the wall's extent lies on it.
const ON_WALL = 2e-7;

@group(0) @binding(0) var<uniform> counts: Counts;
// The radius and what a wall multiplies it by, the sites, the points, and the two ends of each wall.
@group(0) @binding(1) var<storage, read> inputs: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> words: array<f32>;

// Positive to the left of the line from a to b.
fn side(a: vec2f, b: vec2f, point: vec2f) -> f32 {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

fn crosses(site: vec2f, point: vec2f, a: vec2f, b: vec2f) -> bool {
    let at_site = side(a, b, site);
    let at_point = side(a, b, point);
    let margin = ON_WALL * (abs(b.x - a.x) + abs(b.y - a.y));
    let is_between = min(at_site, at_point) < -margin && max(at_site, at_point) > margin;
    return is_between && (side(site, point, a) > 0.0) != (side(site, point, b) > 0.0);
}

fn reaches(site: vec2f, point: vec2f) -> bool {
    let first_end = 1u + counts.sites + counts.points;
    let through_wall = inputs[0].y;
    let length = distance(site, point);
    var reach = inputs[0].x;
    for (var wall = 0u; wall < counts.walls && length <= reach; wall++) {
        if crosses(site, point, inputs[first_end + 2u * wall], inputs[first_end + 2u * wall + 1u]) {
            reach *= through_wall;
        }
    }
    return length <= reach;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let id = invocation.x + 64u * dispatch.first_workgroup;
    if id >= counts.sites * counts.words_per_site {
        return;
    }
    let site = inputs[1u + id / counts.words_per_site];
    let first = (id % counts.words_per_site) * POINTS_PER_WORD;
    var word = 0u;
    for (var point = first; point < min(first + POINTS_PER_WORD, counts.points); point++) {
        if reaches(site, inputs[1u + counts.sites + point]) {
            word |= 1u << (point - first);
        }
    }
    words[id] = f32(word);
}
