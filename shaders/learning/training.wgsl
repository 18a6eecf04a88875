// Trains one network for each run, and scores it. src/perceptron/gpu/job.rs lays out the buffers, and the CPU's version
// is src/perceptron/sweep.rs.
//
// A run is a sequence of sums over examples: each gradient of each step, then the score on all training rows, then that
// on all test rows. A sum goes by chunks, and a round of the job takes some chunks. In between, `scratch` keeps SLOTS
// numbers for each weight: the weight, its gradients, the rule's state, and the POINT at which the passes are made.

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
    // Of the sum so far.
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

struct Sum {
    // The step, or the budget once the run is being scored.
    t: u32,
    // Which of the step's gradients it is. When scoring, 1 stands for the test.
    call: u32,
    // The number of its first chunk.
    first: u32,
    // The most that any run has.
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

// The sum that a chunk belongs to.
fn sum_of(chunk: u32) -> Sum {
    if chunk < training_chunks() {
        let chunks = chunks_in(step_examples());
        let number = chunk / chunks;
        return Sum(number / GRADIENTS, number % GRADIENTS, number * chunks, step_examples());
    }
    let first_of_test = training_chunks() + chunks_in(launch.training_rows);
    if chunk < first_of_test {
        return Sum(launch.steps, 0u, training_chunks(), launch.training_rows);
    }
    return Sum(launch.steps, 1u, first_of_test, launch.test_rows);
}

fn initialise() {
    let t = 0u;
    // For each weight
    {
        let x = block.scale * tables[u32(recorded(START)) + index];
        scratch[at(0u, index)] = x;
        // {rule}
        // {first state}
    }
}

// Finds the point of a sum's passes.
fn begin(sum: Sum) {
    let t = sum.t;
    // For each weight
    {
        let x = scratch[at(0u, index)];
        // {rule}
        var point = x;
        // {point}
        scratch[at(POINT, index)] = block.multiplier * point;
    }
}

fn update(t: u32) {
    var are_finite = true;
    // For each weight
    {
        let x = scratch[at(0u, index)];
        // {rule}
        // {next state}
        let moved = x + block.rate * RULE_STEP;
        scratch[at(0u, index)] = moved;
        are_finite &= is_finite(moved);
    }
    if !are_finite {
        tallies[run].has_diverged = 1.0;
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

// Takes the chunks of a sum from `first` to `end` through the network, and adds their loss and hits to the run's.
fn evaluate(sum: Sum, first: u32, end: u32) {
    let trains = TRAINS && sum.t < launch.steps;
    let is_drawn = trains && launch.batch > 0u;
    let count = select(sum.examples, u32(recorded(BATCH)), is_drawn);
    let weight = LOSS_FACTOR / f32(count);
    let first_drawn = u32(recorded(BATCHES)) + sum.t * launch.batch;
    let first_row = select(sum.call * launch.training_rows, 0u, trains);
    let within_chunk = 4u * (own_tile / ROWS) + vec4u(0u, 1u, 2u, 3u);

    var totals = vec2f();
    for (var chunk = first; chunk < end; chunk++) {
        let examples = (chunk - sum.first) * CHUNK + within_chunk;
        var rows = min(examples, vec4u(sum.examples - 1u));
        if HAS_MINIBATCHES && is_drawn {
            let at = first_drawn + rows;
            rows = vec4u(vec4f(tables[at.x], tables[at.y], tables[at.z], tables[at.w]));
        }
        let places = launch.examples + (first_row + rows) * (FEATURES + OUTPUTS);
        load_inputs(places);
        forward();
        if first_unit == 0u {
            totals += loss_of_tile(places, examples < vec4u(count), weight);
        }
        synchronize();
        // A gradient that nobody reads costs one invocation less than a branch around it does.
        if TRAINS && (TEAM == 1u || trains) {
            backward();
        }
    }

    if first_unit == 0u {
        signals[own_tile + TOTALS_ROW] = vec4f(totals, 0.0, 0.0);
    }
    synchronize();
    if member == 0u {
        var all_tiles = vec4f();
        for (var tile = 0u; tile < TILES; tile++) {
            all_tiles += signals[tile * ROWS + TOTALS_ROW];
        }
        tallies[run].loss = select(tallies[run].loss, 0.0, first == sum.first) + weight * all_tiles.x;
        tallies[run].hits = select(tallies[run].hits, 0.0, first == sum.first) + all_tiles.y;
    }
}

// A software adapter goes through both sides of every branch. So what happens once in a sum is outside its loop.
@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    run = join(64u * (dispatch.first_workgroup + group.x) + lane);
    let all_chunks = training_chunks() + chunks_in(launch.training_rows) + chunks_in(launch.test_rows);
    var chunk = dispatch.round * launch.chunks_per_round;
    let end_of_round = min(chunk + launch.chunks_per_round, all_chunks);

    while chunk < end_of_round {
        if may_leave() {
            break;
        }
        if chunk == 0u {
            initialise();
        }
        let sum = sum_of(chunk);
        let trains = TRAINS && sum.t < launch.steps;
        let gradient_slot = select(1u, 1u + sum.call, trains);
        let end_of_sum = sum.first + chunks_in(sum.examples);
        if chunk == sum.first {
            begin(sum);
        }

        fetch(gradient_slot, chunk == sum.first);
        evaluate(sum, chunk, min(end_of_sum, end_of_round));
        put_back(gradient_slot);
        chunk = end_of_sum;

        if trains && end_of_sum <= end_of_round && sum.call + 1u == GRADIENTS {
            update(sum.t);
            if member == 0u {
                tally(sum.t);
            }
        }
        if member == 0u && !trains && sum.call == 0u {
            tallies[run].training_loss = tallies[run].loss;
        }
        synchronize();
    }
}
