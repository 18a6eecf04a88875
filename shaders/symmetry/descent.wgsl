// One invocation runs an equivariant descent from one start, some steps in each round, and gives its final loss. With no
// steps, that is the loss map. `Subspace::final_loss` in src/methods/equivariance/method/subspace.rs is the CPU version,
// and `Subspace::job` lays out the inputs.

struct Problem {
    inputs: u32,
    neurons: u32,
    teachers: u32,
    parameters: u32,
    blocks: u32,
    steps: u32,
    steps_per_round: u32,
    start_count: u32,
    // Where in `inputs` these begin: V, each block's first neuron and size, and the starts.
    teacher: u32,
    leaders: u32,
    starts: u32,
}

@group(0) @binding(0) var<uniform> problem: Problem;
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
@group(0) @binding(2) var<storage, read_write> losses: array<f32>;
// Each descent's parameters, from one round to the next.
@group(0) @binding(4) var<storage, read_write> saved: array<f32>;

const RATE = 0u;
// The loss of a student that is zero.
const CONSTANT = 1u;
// Each cell's parameter.
const ORBITS = 2u;
const PI = 3.14159265;

// A row of up to twelve weights, as MAX_INPUTS in src/methods/equivariance/method/mod.rs allows.
alias Row = mat3x4f;

// As many as MAX_PARAMETERS there.
var<private> p: array<f32, 48>;
var<private> slope: array<f32, 48>;

fn parameter_of(neuron: u32, input: u32) -> u32 {
    return u32(inputs[ORBITS + neuron * problem.inputs + input]);
}

// The student's rows, and after them the teacher's.
fn row_of(neuron: u32) -> Row {
    var row = Row();
    for (var j = 0u; j < problem.inputs; j++) {
        var weight: f32;
        if neuron < problem.neurons {
            weight = p[parameter_of(neuron, j)];
        } else {
            weight = inputs[problem.teacher + (neuron - problem.neurons) * problem.inputs + j];
        }
        // By masks, because FXC cannot assign to a vector's component by an index that is not a constant.
        let places = vec4u(0u, 1u, 2u, 3u);
        row[0] = select(row[0], vec4f(weight), places == vec4u(j));
        row[1] = select(row[1], vec4f(weight), places + 4u == vec4u(j));
        row[2] = select(row[2], vec4f(weight), places + 8u == vec4u(j));
    }
    return row;
}

fn size_of(row: Row) -> f32 {
    return sqrt(dot(row[0], row[0]) + dot(row[1], row[1]) + dot(row[2], row[2]));
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = 64u * (dispatch.first_workgroup + group.x) + lane;
    if start >= problem.start_count {
        return;
    }
    let own = start * problem.parameters;
    for (var k = 0u; k < problem.parameters; k++) {
        p[k] = select(saved[own + k], inputs[problem.starts + own + k], dispatch.round == 0u);
    }

    let first_step = dispatch.round * problem.steps_per_round;
    let end = min(first_step + problem.steps_per_round, problem.steps + 1u);
    for (var t = first_step; t < end; t++) {
        var loss = inputs[CONSTANT];
        // By symmetry, a block's first neuron determines its whole term and gradient.
        for (var block = 0u; block < problem.blocks; block++) {
            let leader = u32(inputs[problem.leaders + 2u * block]);
            let u = row_of(leader);
            let u_unit = u * recip_or_zero(size_of(u));
            var gradient = Row();
            for (var other = 0u; other < problem.neurons + problem.teachers; other++) {
                let v = row_of(other);
                let v_unit = v * recip_or_zero(size_of(v));
                // acos would lose half its digits near the wall.
                let theta = 2.0 * angle(size_of(u_unit - v_unit), size_of(u_unit + v_unit));
                let k = size_of(u) * size_of(v) * (sine(theta) + (PI - theta) * cosine(theta)) / (2.0 * PI);
                let is_own = other < problem.neurons;
                loss += inputs[problem.leaders + 2u * block + 1u] * k * select(-1.0, 0.5, is_own);
                gradient += (u_unit * (size_of(v) * sine(theta)) + v * (PI - theta)) * (select(-1.0, 1.0, is_own) / (2.0 * PI));
            }
            for (var j = 0u; j < problem.inputs; j++) {
                slope[parameter_of(leader, j)] = gradient[j / 4u][j % 4u];
            }
        }
        losses[start] = loss;
        for (var k = 0u; k < problem.parameters; k++) {
            p[k] -= inputs[RATE] * slope[k];
        }
    }

    for (var k = 0u; k < problem.parameters; k++) {
        saved[own + k] = p[k];
    }
}
