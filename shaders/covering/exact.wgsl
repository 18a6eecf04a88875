// The exact radius in the plane. One invocation takes some Voronoi cells and corners of one perturbation.
// `ExactRadius` is the CPU version. It clips each cell as a list of vertices, which would not fit in registers, so here
// a cell's sides are visited one after another.

// Lines that meet at a smaller sine count as parallel. A bisector must not end itself by a rounding error.
const PARALLEL = 1e-6;

// Where the centres of this invocation's perturbation come from.
struct Perturbation {
    pair: u32,
    pairs: u32,
    factor: f32,
}

// The body's box, and where in `inputs` its edges and their groups are.
struct Outline {
    low: vec2f,
    high: vec2f,
    edges: u32,
    groups: u32,
    end: u32,
}

var<private> perturbation: Perturbation;
var<private> outline: Outline;
// The first centres, of which the last may repeat. Loops over all of them unroll, so they stay in registers.
var<private> held: array<vec2f, HELD>;
// The greatest squared distance so far.
var<private> worst: f32;

// The ball whose cell is being measured, its centre, and the offsets from there to the held centres.
var<private> own: u32;
var<private> centre: vec2f;
var<private> offsets: array<vec2f, HELD>;

// A side of a cell: the points `middle` + t·`along` of a bisector, for t from `low` to `high`. It runs anticlockwise.
struct Side {
    middle: vec2f,
    across: vec2f,
    along: vec2f,
    // From the centre to the middle.
    height: f32,
    low: f32,
    high: f32,
    // From the centre to the neighbours whose sides come before and after. They are 0 at an open end.
    previous: vec2f,
    next: vec2f,
    // Whether the whole bisector is nearer to a third centre.
    is_hidden: bool,
}

fn perturbed(ball: u32) -> vec2f {
    let draws = scratch.draws[ball * perturbation.pairs + perturbation.pair];
    return draws.zw + perturbation.factor * draws.xy;
}

// The own ball's is 0 by its index, because a compiler may round the same centre in two ways.
fn offset_to(ball: u32, position: vec2f) -> vec2f {
    return select(position - centre, vec2f(), ball == own);
}

fn enter_cell(ball: u32, balls: u32) {
    own = ball;
    centre = perturbed(ball);
    for (var other = 0u; other < HELD; other++) {
        offsets[other] = offset_to(min(other, balls - 1u), held[other]);
    }
}

fn squared(v: vec2f) -> f32 {
    return dot(v, v);
}

// The squared distance from a point to its nearest centre.
fn nearest_squared(y: vec2f) -> f32 {
    var least = FAR;
    for (var ball = 0u; ball < HELD; ball++) {
        least = min(least, squared(held[ball] - y));
    }
    for (var ball = HELD; HAS_MORE_BALLS && ball < search.balls; ball++) {
        least = min(least, squared(perturbed(ball) - y));
    }
    return least;
}

// Both are an offset and its squared length. An offset of 0 is the centre itself.
fn nearer(best: vec3f, offset: vec2f) -> vec3f {
    let size = squared(offset);
    return select(best, vec3f(offset, size), (size > 0.0) & (size < best.z));
}

// The offset to the nearest other centre, whose bisector is always a side of the cell. It is 0 if there is none.
fn nearest_neighbour() -> vec2f {
    var best = vec3f(0.0, 0.0, FAR);
    for (var ball = 0u; ball < HELD; ball++) {
        best = nearer(best, offsets[ball]);
    }
    for (var ball = HELD; HAS_MORE_BALLS && ball < search.balls; ball++) {
        best = nearer(best, offset_to(ball, perturbed(ball)));
    }
    return best.xy;
}

// Shortens the side towards `neighbour` to the points that are no nearer to `other`. Both are offsets from the centre.
fn clip(side: ptr<function, Side>, neighbour: vec2f, other: vec2f) {
    // The point at t is allowed while t·slope ≤ gap.
    let gap = 0.5 * dot(other, other - neighbour);
    var slope = dot(other, (*side).along);
    let least_slope = 2.0 * PARALLEL * (*side).height;

    // Good covers have centres in a row. One between the two hides the side, and one opposite closes the cell far away.
    let is_parallel = abs(slope) <= least_slope;
    (*side).is_hidden |= is_parallel & (gap < -least_slope);
    slope = select(slope, 2.0 * least_slope, is_parallel & (dot(other, neighbour) < 0.0));

    let t = gap / slope;
    if (slope > least_slope) & (t < (*side).high) {
        (*side).high = t;
        (*side).next = other;
    }
    if (slope < -least_slope) & (t > (*side).low) {
        (*side).low = t;
        (*side).previous = other;
    }
}

fn side_towards(neighbour: vec2f) -> Side {
    let spacing = length(neighbour);
    let across = neighbour / spacing;
    let along = vec2f(-across.y, across.x);
    let middle = centre + 0.5 * neighbour;
    var side = Side(middle, across, along, 0.5 * spacing, -FAR, FAR, vec2f(), vec2f(), false);
    for (var ball = 0u; ball < HELD; ball++) {
        clip(&side, neighbour, offsets[ball]);
    }
    for (var ball = HELD; HAS_MORE_BALLS && ball < search.balls; ball++) {
        clip(&side, neighbour, offset_to(ball, perturbed(ball)));
    }
    return side;
}

// The range of t in which a side lies in the disk, or in a polygon's box. It is reversed if there is none.
fn range_in_bounds(side: Side) -> vec2f {
    if SHAPE == DISK {
        let offset = dot(side.middle, side.across);
        let half_chord = select(sqrt(abs(1.0 - offset * offset)), -FAR, abs(offset) > 1.0);
        let nearest = -dot(side.middle, side.along);
        return vec2f(max(side.low, nearest - half_chord), min(side.high, nearest + half_chord));
    }
    let along = select(side.along, vec2f(1.0 / FAR), abs(side.along) < vec2f(1.0 / FAR));
    let to_low = (outline.low - side.middle) / along;
    let to_high = (outline.high - side.middle) / along;
    let entry = min(to_low, to_high);
    let exit = max(to_low, to_high);
    return vec2f(max(side.low, max(entry.x, entry.y)), min(side.high, min(exit.x, exit.y)));
}

// A corner of the outline, by its t and its distance beyond the side.
fn corner_beside(side: Side, corner: vec2f) -> vec2f {
    let offset = corner - side.middle;
    return vec2f(dot(offset, side.along), dot(offset, side.across));
}

// The greatest t² in `range` at which a side lies in the polygon, or −FAR: at a crossing, or at an end.
// The same crossings give the ends' winding numbers, so rounding cannot lose a vertex that lies on the outline.
fn farthest_in_polygon(side: Side, range: vec2f) -> f32 {
    var farthest = -FAR;
    var windings = vec2i();
    var end = outline.edges;
    for (var index = outline.groups; index < outline.end; index++) {
        let group = inputs[index];
        let first = end;
        end = u32(group.w);
        if abs(corner_beside(side, group.xy).y) > group.z {
            continue;
        }
        for (var edge = first; edge < end; edge++) {
            let corners = inputs[edge];
            let a = corner_beside(side, corners.xy);
            let b = corner_beside(side, corners.zw);
            if (a.y > 0.0) != (b.y > 0.0) {
                let t = a.x + (b.x - a.x) * (a.y / (a.y - b.y));
                let is_before = vec2(t < range.x, t <= range.y);
                windings += select(vec2i(), vec2i(select(-1, 1, b.y > 0.0)), is_before);
                farthest = max(farthest, select(-FAR, t * t, is_before.x != is_before.y));
            }
        }
    }
    let ends = select(vec2f(-FAR), range * range, windings != vec2i());
    return max(farthest, max(ends.x, ends.y));
}

fn measure_side(side: Side) {
    let range = range_in_bounds(side);
    let squared_height = side.height * side.height;
    var farthest = max(range.x * range.x, range.y * range.y);
    // Of a side's two cells the left one is enough, unless a walk may be cut short. Both take a side that is nearly level.
    let is_own = HAS_MORE_BALLS | (side.across.x > -1e-3);
    if is_own & !side.is_hidden & (range.x <= range.y) & (squared_height + farthest > worst) {
        if SHAPE == POLYGON {
            farthest = farthest_in_polygon(side, range);
        }
        worst = max(worst, squared_height + farthest);
    }
}

// Goes round a cell anticlockwise. If the cell is open, it then goes clockwise from the first side.
// An outline with many edges is too long for one invocation, so the cell's parts take turns at its sides.
fn measure_cell(part: u32) {
    let parts = search.parts;
    let first = nearest_neighbour();
    var neighbour = first;
    var before_first = vec2f();
    var is_clockwise = false;
    var own_side = part;
    for (var index = 0u; (index < MAX_SIDES) & any(neighbour != vec2f()); index++) {
        let side = side_towards(neighbour);
        if index == own_side {
            measure_side(side);
            own_side += parts;
        }
        if index == 0u {
            before_first = side.previous;
        }

        neighbour = select(side.next, side.previous, is_clockwise);
        if !is_clockwise & all(neighbour == vec2f()) {
            is_clockwise = true;
            neighbour = before_first;
        }
        if all(neighbour == first) {
            break;
        }
    }
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // Neighbouring invocations have the same cells of similar covers, so they take the same branches.
    let index = invocation_index(group, lane);
    let pairs = pair_count();
    let radius = index % (2u * pairs);
    let slice = index / (2u * pairs);
    let slices = search.slices;
    if slice >= slices {
        return;
    }

    let pair = radius / 2u;
    let balls = search.balls;
    let factor = scratch.draws[balls * pairs + pair].x;
    perturbation = Perturbation(pair, pairs, select(factor, -factor, radius % 2u == 1u));
    for (var ball = 0u; ball < HELD; ball++) {
        held[ball] = perturbed(min(ball, balls - 1u));
    }

    // What other slices have found only saves work.
    worst = bitcast<f32>(atomicLoad(&scratch.radii[radius]));
    for (var edge = slice; SHAPE == POLYGON && edge < search.edge_count; edge += slices) {
        worst = max(worst, nearest_squared(inputs[search.edges + edge].xy));
    }

    outline = Outline(inputs[LOW].xy, inputs[HIGH].xy, search.edges, search.groups, search.groups + search.group_count);
    for (var task = slice; task < balls * search.parts; task += slices) {
        enter_cell(task % balls, balls);
        // On the unit circle, the distance to a centre peaks opposite to it.
        if SHAPE == DISK {
            let antipode = select(vec2f(1.0, 0.0), -normalize(centre), squared(centre) > 1.0 / FAR);
            worst = max(worst, nearest_squared(antipode));
        }
        measure_cell(task / balls);
    }
    atomicMax(&scratch.radii[radius], bitcast<u32>(worst));
}
