// One invocation steps one centre, from the radii of its restart's perturbations.
// `SmoothedSearch::descend` is the CPU version.

fn project_to_ball(y: vec3f, centre: vec3f, radius: f32) -> vec3f {
    let offset = length(y - centre);
    return select(y, centre + (y - centre) * (radius / offset), offset > radius);
}

fn project_to_polygon(y: vec2f) -> vec2f {
    var winding = 0;
    var nearest = vec2f(FAR);
    for (var edge = 0u; edge < search.edge_count; edge++) {
        let corners = inputs[search.edges + edge];
        let a = corners.xy - y;
        let b = corners.zw - y;
        let d = b - a;
        if (a.y > 0.0) != (b.y > 0.0) && a.x - a.y / d.y * d.x > 0.0 {
            winding += select(-1, 1, d.y > 0.0);
        }
        let on_edge = a + saturate(-dot(a, d) / max(dot(d, d), 1.0 / FAR)) * d;
        nearest = select(nearest, on_edge, dot(on_edge, on_edge) < dot(nearest, nearest));
    }
    return select(y + nearest, y, winding != 0);
}

// The body's nearest point to a point of its box.
fn project(y: vec3f) -> vec3f {
    if SHAPE == POLYGON {
        return vec3f(project_to_polygon(y.xy), y.z);
    }
    if SHAPE == DISK {
        return project_to_ball(y, vec3f(0.0, 0.0, y.z), 1.0);
    }
    if SHAPE == BALL {
        return project_to_ball(y, vec3f(), 1.0);
    }
    let on_circle = select(vec2f(1.0, 0.0), normalize(y.xy), dot(y.xy, y.xy) > 1.0 / FAR);
    // The box is as high as the tube.
    return project_to_ball(y, vec3f(on_circle, 0.0), inputs[HIGH].z);
}

fn radius_of(perturbation: u32) -> f32 {
    return sqrt(bitcast<f32>(atomicLoad(&scratch.radii[perturbation])));
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    let balls = search.balls;
    let restart = index / balls;
    let ball = index % balls;
    if restart >= search.restarts {
        return;
    }

    // Σₖ [R(C + δwₖ) − R(C − δwₖ)] δwₖ. As δ² = s²D, the step 3s·g is 3/(2sB) times this.
    var sum = vec3f();
    let perturbations = search.perturbations;
    let pairs = pair_count();
    for (var k = 0u; k < perturbations; k++) {
        let pair = restart * perturbations + k;
        let rise = radius_of(2u * pair) - radius_of(2u * pair + 1u);
        sum += rise * scratch.draws[balls * pairs + pair].x * scratch.draws[ball * pairs + pair].xyz;
    }
    let step = 1.5 / (smoothing() * f32(perturbations)) * sum;
    let moved = snapshots[centres_after(dispatch.round, restart) + ball].xyz - step;

    // The box of a body in the plane has no height, so z stays 0.
    var centre = clamp(moved, inputs[LOW].xyz, inputs[HIGH].xyz);
    if CONFINED {
        centre = project(centre);
    }
    snapshots[centres_after(dispatch.round + 1u, restart) + ball] = vec4f(centre, 0.0);
}
