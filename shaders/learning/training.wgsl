// Trains one network for each run, and scores it. src/perceptron/gpu/job.rs lays out the buffers, and the CPU's version
// is src/perceptron/sweep.rs.
//
// A run is a sequence of chunks of examples: those of each gradient of each step, then all training rows, then all test
// rows. A round of the job takes some chunks. In between, `scratch` keeps SLOTS numbers for each weight: the weight, its
// gradients, the rule's state, and the POINT at which the passes are made.

struct Launch {
    runs: u32,
    steps: u32,
    chunks_per_round: u32,
    // The largest of the runs' batches; 0 for all training rows.
    batch: u32,
    training_rows: u32,
    test_rows: u32,
    // The random numbers that the rule takes in one step.
    draws: u32,
    columns: u32,
    // Where in `tables` these begin. The rule's own tables come first.
    column_table: u32,
    row_table: u32,
    step_table: u32,
    target_loss: u32,
    blocks: u32,
    examples: u32,
    records: u32,
}

// The first six are the twin of `Tally` in src/perceptron/sweep.rs.
struct Tally {
    first: f32,
    smoothed: f32,
    reached: f32,
    ratios: f32,
    reciprocals: f32,
    tail: f32,
    has_diverged: f32,
    // Of the chunks so far: the loss and the hits.
    loss: f32,
    hits: f32,
    training_loss: f32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> tables: array<f32>;
@group(0) @binding(2) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(4) var<storage, read_write> scratch: array<f32>;

var<private> run: u32;

// A run's record: where its first weights, its batches and its draws begin, its batch and its cell of the grid. Then
// come the scale, the multiplier and the rate of each block of weights.
const START = 0u;
const BATCHES = 1u;
const DRAWS = 2u;
const BATCH = 3u;
const CELL = 4u;
const FACTORS = 5u;

fn recorded(field: u32) -> f32 {
    return tables[launch.records + run * (FACTORS + 3u * BLOCKS) + field];
}

struct Block {
    first: u32,
    end: u32,
    scale: f32,
    multiplier: f32,
    rate: f32,
}

fn block_of(number: u32) -> Block {
    let ends = launch.blocks + number;
    let factors = FACTORS + 3u * number;
    return Block(u32(tables[ends]), u32(tables[ends + 1u]), recorded(factors), recorded(factors + 1u), recorded(factors + 2u));
}

struct Chunk {
    // The step, or the budget once the run is being scored.
    t: u32,
    // Which of the step's gradients it belongs to. When scoring, 1 stands for the test.
    call: u32,
    // Its first example, and the most that any run has, counted within the batch or the rows that are scored.
    first: u32,
    examples: u32,
}

fn chunks_in(examples: u32) -> u32 {
    return (examples + CHUNK - 1u) / CHUNK;
}

fn step_examples() -> u32 {
    return select(launch.batch, launch.training_rows, launch.batch == 0u);
}

fn training_chunks() -> u32 {
    return launch.steps * GRADIENTS * chunks_in(step_examples());
}

fn chunk_of(number: u32) -> Chunk {
    if number < training_chunks() {
        let chunks = chunks_in(step_examples());
        return Chunk(number / chunks / GRADIENTS, number / chunks % GRADIENTS, number % chunks * CHUNK, step_examples());
    }
    let scored = number - training_chunks();
    if scored < chunks_in(launch.training_rows) {
        return Chunk(launch.steps, 0u, scored * CHUNK, launch.training_rows);
    }
    return Chunk(launch.steps, 1u, (scored - chunks_in(launch.training_rows)) * CHUNK, launch.test_rows);
}

fn initialise() {
    let t = 0u;
    // For each weight
    {
        scratch[at(0u, index)] = block.scale * tables[u32(recorded(START)) + index];
        // {rule}
        // {first state}
    }
}

// Finds the point of the passes, and clears the gradient there.
fn begin(chunk: Chunk, gradient_slot: u32) {
    let t = chunk.t;
    // For each weight
    {
        // {rule}
        var point = scratch[at(0u, index)];
        // {point}
        scratch[at(POINT, index)] = block.multiplier * point;
        scratch[at(gradient_slot, index)] = 0.0;
    }
}

fn update(t: u32) {
    // For each weight
    {
        // {rule}
        // {next state}
        let moved = scratch[at(0u, index)] + block.rate * RULE_STEP;
        scratch[at(0u, index)] = moved;
        if !is_finite(moved) {
            tallies[run].has_diverged = 1.0;
        }
    }
}

// The twin of `Tally::add`.
fn tally(t: u32) {
    let loss = tallies[run].loss;
    // A GPU need not keep NaN through a comparison or a `min`.
    let is_bounded = is_finite(loss) && loss <= DIVERGED_LOSS;
    if !is_bounded {
        tallies[run].has_diverged = 1.0;
    }
    if t == 0u {
        tallies[run].first = max(loss, 1e-30);
    }
    let before = tallies[run].smoothed;
    let smoothed = select(before + SMOOTHING * (loss - before), loss, t == 0u || launch.batch == 0u);
    tallies[run].smoothed = smoothed;
    if tallies[run].reached == 0.0 && smoothed <= tables[launch.target_loss] {
        tallies[run].reached = f32(t + 1u);
    }

    let ratio = select(MAX_RATIO, clamp(loss / tallies[run].first, 1.0 / MAX_RATIO, MAX_RATIO), is_bounded);
    tallies[run].ratios += ratio;
    tallies[run].reciprocals += 1.0 / ratio;
    if t + TAIL >= launch.steps {
        tallies[run].tail += ratio;
    }
}

// Takes a chunk through the network, and adds its loss and its hits to the run's.
fn evaluate(chunk: Chunk) {
    let is_drawn = chunk.t < launch.steps && launch.batch > 0u;
    var count = chunk.examples;
    let examples = chunk.first + 4u * (own_tile / ROWS) + vec4u(0u, 1u, 2u, 3u);
    var rows = min(examples, vec4u(count - 1u));
    if is_drawn {
        let drawn = u32(recorded(BATCHES)) + chunk.t * launch.batch + rows;
        rows = vec4u(vec4f(tables[drawn.x], tables[drawn.y], tables[drawn.z], tables[drawn.w]));
        count = u32(recorded(BATCH));
    } else if chunk.t == launch.steps {
        rows += chunk.call * launch.training_rows;
    }
    let places = launch.examples + rows * (FEATURES + OUTPUTS);

    load_inputs(places);
    forward();
    let weight = LOSS_FACTOR / f32(count);
    if first_unit == 0u {
        signals[own_tile + SUMS_ROW] = vec4f(loss_of_tile(places, examples < vec4u(count), weight), 0.0, 0.0);
    }
    synchronize();
    if member == 0u {
        var sums = vec4f();
        for (var tile = 0u; tile < TILES; tile++) {
            sums += signals[tile * ROWS + SUMS_ROW];
        }
        let is_first = chunk.first == 0u;
        tallies[run].loss = select(tallies[run].loss, 0.0, is_first) + weight * sums.x;
        tallies[run].hits = select(tallies[run].hits, 0.0, is_first) + sums.y;
    }
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    run = join(64u * (dispatch.first_workgroup + group.x) + lane);
    let first = dispatch.round * launch.chunks_per_round;
    let total = training_chunks() + chunks_in(launch.training_rows) + chunks_in(launch.test_rows);
    let end = min(first + launch.chunks_per_round, total);

    for (var number = first; number < end; number++) {
        if may_leave() {
            break;
        }
        if number == 0u {
            initialise();
        }
        let chunk = chunk_of(number);
        let trains = TRAINS && chunk.t < launch.steps;
        let gradient_slot = select(1u, 1u + chunk.call, trains);
        let is_last = chunk.first + CHUNK >= chunk.examples;
        if chunk.first == 0u {
            begin(chunk, gradient_slot);
        }
        if chunk.first == 0u || number == first {
            fetch(gradient_slot);
        }

        evaluate(chunk);
        if trains {
            backward();
            if is_last || number + 1u == end {
                put_back(gradient_slot);
            }
            if is_last && chunk.call + 1u == GRADIENTS {
                update(chunk.t);
                if member == 0u {
                    tally(chunk.t);
                }
            }
        } else if member == 0u && chunk.call == 0u {
            tallies[run].training_loss = tallies[run].loss;
        }
        synchronize();
    }
}
