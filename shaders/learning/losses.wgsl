// A network's loss at points of a plane through its weights. One invocation takes one example at one point, and each
// workgroup sums its examples. src/perceptron/plane.rs lays out the inputs. The CPU version is Burn's forward pass.

struct Problem {
    layers: u32,
    examples: u32,
    // The workgroups for one point.
    groups: u32,
    activation: u32,
    classifies: u32,
    // Where in `inputs` these begin. Each weight comes with its two directions.
    weights: u32,
    features: u32,
    targets: u32,
    places: u32,
}

@group(0) @binding(0) var<uniform> problem: Problem;
// It begins with four numbers for each layer: inputs, outputs, its first weight, and its first bias or 0.
@group(0) @binding(1) var<storage, read> inputs: array<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

// MAX_WIDTH of src/perceptron/network.rs. `signals` is twice as long, and layers write to each half in turn.
const WIDTH = 128u;
var<private> signals: array<f32, 256>;
var<workgroup> losses: array<f32, 64>;

fn weight(index: u32, place: vec2f) -> f32 {
    let at = problem.weights + 3u * index;
    return inputs[at] + place.x * inputs[at + 1u] + place.y * inputs[at + 2u];
}

struct Neuron {
    layer: u32,
    // Its inputs.
    width: u32,
    first_weight: u32,
    first_signal: u32,
}

// A weight times its input, or 0 past the last one.
fn term(neuron: Neuron, column: u32, example: u32, place: vec2f) -> f32 {
    if column >= neuron.width {
        return 0.0;
    }
    var signal: f32;
    if neuron.layer == 0u {
        signal = inputs[problem.features + example * neuron.width + column];
    } else {
        signal = signals[neuron.first_signal + column];
    }
    return weight(neuron.first_weight + column, place) * signal;
}

fn activated(z: f32) -> f32 {
    switch problem.activation {
        case 0u: { return max(z, 0.0); }
        case 1u: { return 1.41421356 * max(z, 0.0); }
        // Some GPUs' tanh overflows.
        default: { return tanh(clamp(z, -15.0, 15.0)); }
    }
}

fn loss_of(example: u32, place: vec2f) -> f32 {
    var written = 0u;
    var outputs = 0u;
    for (var layer = 0u; layer < problem.layers; layer++) {
        let width = u32(inputs[4u * layer]);
        let first = u32(inputs[4u * layer + 2u]);
        let bias = u32(inputs[4u * layer + 3u]);
        let read = written;
        outputs = u32(inputs[4u * layer + 1u]);
        written = WIDTH - read;
        for (var row = 0u; row < outputs; row++) {
            var z = select(0.0, weight(bias + row, place), bias > 0u);
            let neuron = Neuron(layer, width, first + row * width, read);
            // Four columns to a pass keep the largest network within a device's limit on passes.
            for (var column = 0u; column < width; column += 4u) {
                z += term(neuron, column, example, place);
                z += term(neuron, column + 1u, example, place);
                z += term(neuron, column + 2u, example, place);
                z += term(neuron, column + 3u, example, place);
            }
            signals[written + row] = select(activated(z), z, layer + 1u == problem.layers);
        }
    }

    var largest = signals[written];
    for (var row = 1u; row < outputs; row++) {
        largest = max(largest, signals[written + row]);
    }
    var total = 0.0;
    var shortfall = 0.0;
    var squares = 0.0;
    for (var row = 0u; row < outputs; row++) {
        let z = signals[written + row];
        let wanted = inputs[problem.targets + example * outputs + row];
        total += exp(z - largest);
        shortfall += wanted * (largest - z);
        squares += (z - wanted) * (z - wanted);
    }
    return select(0.5 * squares, shortfall + log(total), problem.classifies == 1u);
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = dispatch.first_workgroup + id.x;
    let place = problem.places + 2u * (group / problem.groups);
    let example = 64u * (group % problem.groups) + lane;
    losses[lane] = 0.0;
    if example < problem.examples {
        losses[lane] = loss_of(example, vec2f(inputs[place], inputs[place + 1u]));
    }
    workgroupBarrier();
    if lane == 0u {
        var sum = 0.0;
        for (var other = 0u; other < 64u; other++) {
            sum += losses[other];
        }
        sums[group] = sum;
    }
}
