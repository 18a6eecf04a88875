//! The GPU's jobs for a posterior and for a sample path: their shaders, and the layout of their inputs.

use super::cholesky::triangle;
use super::{Acquisition, Gp, Hyperparameters, SamplePath};
use talweg_core::executor::{Executor, Job};

const PROJECTION: &str = concat!(
    include_str!("../../../../shaders/bayes/covariance.wgsl"),
    include_str!("../../../../shaders/bayes/posterior.wgsl"),
    include_str!("../../../../shaders/bayes/projection.wgsl"),
);
const SCORE: &str = concat!(
    include_str!("../../../../shaders/bayes/normal.wgsl"),
    include_str!("../../../../shaders/bayes/posterior.wgsl"),
    include_str!("../../../../shaders/bayes/score.wgsl"),
);
const PATH: &str = concat!(
    include_str!("../../../../shaders/math.wgsl"),
    include_str!("../../../../shaders/bayes/covariance.wgsl"),
    include_str!("../../../../shaders/bayes/path.wgsl"),
);
const WORKGROUP_SIZE: usize = 64;
/// The candidates or observations in one `vec4f`.
const QUAD: usize = 4;
/// The rows of L⁻¹ that one invocation multiplies by.
const TILE_ROWS: usize = 16;
/// The loop passes of `log_h`, with some to spare.
const SCORE_PASSES: usize = 32;
/// The executor sizes its first submission by the loop passes, so a long unrolled one counts as several.
const PASSES_PER_QUAD: usize = 32;
const PASSES_PER_TERM: usize = 4;

/// The kind of adapter that a shader is shaped for.
#[derive(Clone, Copy, Debug)]
pub enum Adapter {
    Hardware,
    Software,
}

impl Adapter {
    pub(super) async fn of(executor: &dyn Executor) -> Self {
        if executor.offloads_to_software().await { Self::Software } else { Self::Hardware }
    }

    /// The quads of candidates in one invocation. A graphics card has the registers for one, and wants many invocations.
    /// On a software adapter a load costs as much as thirty multiplications, so more candidates share it.
    fn quads(self) -> usize {
        match self {
            Self::Hardware => 1,
            Self::Software => 4,
        }
    }

    /// The shader of a `template`, for points of this `dimension`.
    fn shader(self, template: &str, dimension: usize) -> String {
        let quads = self.quads();
        let body = unroll(&unroll(template, "$quad", quads), "$axis", dimension);
        format!("const QUADS = {quads}u;\nconst DIMENSION = {dimension}u;\n{body}")
    }

    /// The invocations that so many candidates take.
    fn invocations(self, candidates: usize) -> usize {
        candidates.div_ceil(QUAD * self.quads()).max(1)
    }

    /// The scaled `candidates` as [`quads_of`] gives them, for whole invocations.
    fn candidate_quads(self, hyperparameters: &Hyperparameters, candidates: &[Vec<f64>]) -> Vec<f64> {
        let quads = self.quads() * self.invocations(candidates.len());
        quads_of(&hyperparameters.scale_all(candidates), hyperparameters.dimension(), quads)
    }
}

/// Repeats each line that has the `placeholder`, with each number below `count` in its place.
fn unroll(template: &str, placeholder: &str, count: usize) -> String {
    let mut unrolled = String::new();
    for line in template.lines() {
        let copies = if line.contains(placeholder) { count } else { 1 };
        for index in 0..copies {
            unrolled += &line.replace(placeholder, &index.to_string());
            unrolled.push('\n');
        }
    }
    unrolled
}

/// For each four of the concatenated `points`, their coordinates axis by axis. Zeros pad them to so many `quads`.
fn quads_of(points: &[f64], dimension: usize, quads: usize) -> Vec<f64> {
    let mut entries = vec![0.0; QUAD * quads * dimension];
    for (index, point) in points.chunks(dimension).enumerate() {
        for (axis, &coordinate) in point.iter().enumerate() {
            entries[QUAD * (index / QUAD * dimension + axis) + index % QUAD] = coordinate;
        }
    }
    entries
}

impl Gp {
    /// L⁻¹r and L⁻¹ in tiles of rows, from the bottom up. In a tile, each quad of columns has a `vec4f` for each row.
    fn tiles(&self) -> [Vec<f64>; 2] {
        let n = self.count();
        let inverse = self.factor.inverse();
        let mut whitened_tiles = Vec::new();
        let mut inverse_tiles = Vec::new();
        for end in (1..=n.next_multiple_of(QUAD)).rev().step_by(TILE_ROWS) {
            let mut whitened = [0.0; TILE_ROWS];
            let start = inverse_tiles.len();
            inverse_tiles.resize(start + TILE_ROWS * end, 0.0);
            for row in end.saturating_sub(TILE_ROWS)..end.min(n) {
                let place = row + TILE_ROWS - end;
                whitened[place] = self.whitened[row];
                for (column, &entry) in inverse[triangle(row)..triangle(row + 1)].iter().enumerate() {
                    inverse_tiles[start + QUAD * (column / QUAD * TILE_ROWS + place) + column % QUAD] = entry;
                }
            }
            whitened_tiles.extend(whitened);
        }
        [whitened_tiles, inverse_tiles]
    }

    /// The mean, standard deviation and score of each candidate, for `posterior.wgsl`.
    pub fn job(&self, acquisition: Acquisition, candidates: &[Vec<f64>], adapter: Adapter) -> Job {
        let hyperparameters = &self.hyperparameters;
        let d = hyperparameters.dimension();
        let observation_quads = self.count().div_ceil(QUAD);
        let tiles = self.count().div_ceil(TILE_ROWS);
        let invocations_per_tile = adapter.invocations(candidates.len());
        let candidate_quads = adapter.quads() * invocations_per_tile;
        let (acquisition_code, acquisition_parameter) = match acquisition {
            Acquisition::LogEi(best) => (0, best),
            Acquisition::Ucb(deviations) => (1, deviations),
        };

        let kernel = hyperparameters.kernel as usize;
        let mut header = vec![observation_quads, tiles, candidates.len(), candidate_quads, kernel, acquisition_code];
        let mut inputs = vec![hyperparameters.signal_variance, hyperparameters.mean, acquisition_parameter, 0.0];
        inputs.extend(quads_of(&self.scaled_points, d, observation_quads));
        let [whitened, inverse] = self.tiles();
        for section in [whitened, inverse, adapter.candidate_quads(hyperparameters, candidates)] {
            header.push(inputs.len() / QUAD);
            inputs.extend(section);
        }

        // Even without observations, a binding must hold one entry.
        let invocations = tiles.max(1) * invocations_per_tile;
        Job {
            kernels: vec![
                (adapter.shader(PROJECTION, d), invocations.div_ceil(WORKGROUP_SIZE)),
                (SCORE.into(), candidates.len().div_ceil(WORKGROUP_SIZE)),
            ],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; 3 * candidates.len()],
            scratch: 2 * QUAD * adapter.quads() * invocations,
            loop_passes: PASSES_PER_QUAD * observation_quads + SCORE_PASSES,
        }
    }
}

impl SamplePath {
    /// The [`values`](Self::values) at the candidates, for `path.wgsl`.
    pub fn job(&self, candidates: &[Vec<f64>], adapter: Adapter) -> Job {
        let hyperparameters = &self.hyperparameters;
        let observations = self.weights.len();

        let mut header = vec![observations, hyperparameters.kernel as usize, self.feature_count(), candidates.len()];
        let mut inputs = vec![hyperparameters.signal_variance, hyperparameters.mean];
        inputs.extend(&self.scaled_points);
        for section in [&self.weights, &self.features, &adapter.candidate_quads(hyperparameters, candidates)] {
            header.push(inputs.len());
            inputs.extend(section);
        }

        let workgroups = adapter.invocations(candidates.len()).div_ceil(WORKGROUP_SIZE);
        Job {
            kernels: vec![(adapter.shader(PATH, hyperparameters.dimension()), workgroups)],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; candidates.len()],
            scratch: 0,
            loop_passes: PASSES_PER_TERM * (self.feature_count() + observations) + (QUAD + 1) * adapter.quads(),
        }
    }
}
