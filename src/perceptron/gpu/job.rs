//! The buffers of `shaders/learning/training.wgsl`.

use super::shader::{Shader, WORKGROUP_SIZE, draw_counts};
use crate::run::rule_draws;
use crate::sweep::{Outcome, Tally};
use crate::{Examples, Network, Score};
use talweg_core::device::{MAX_BINDING, MAX_LOOP_PASSES};
use talweg_core::executor::Job;
use talweg_core::kernel::Tables;

/// The numbers of the shader's `Tally`.
const TALLY: usize = 10;
/// What a job's runs may add to one buffer, which leaves as much for the examples.
const ROOM: usize = MAX_BINDING / 2;
/// It keeps a round short, however few loop passes an unrolled shader has.
const MAX_CHUNKS_PER_ROUND: usize = 96;

/// Runs of networks of one shape, all on minibatches or all on all rows.
pub(super) struct Runs<'a> {
    pub shader: Shader<'a>,
    pub train: &'a Examples,
    pub test: &'a Examples,
    /// The rule's.
    pub tables: &'a Tables,
    pub target: f64,
}

/// What is particular to one run. Its network has its own factors.
pub(super) struct Member<'a> {
    pub network: &'a Network,
    /// Runs with the same key have the same first weights, batches and draws.
    pub key: u64,
    pub batch: usize,
    pub cell: usize,
}

impl Runs<'_> {
    fn draws_per_step(&self) -> usize {
        self.shader.rule.map_or(0, |rule| draw_counts(rule, self.shader.network.size).sum())
    }

    /// The numbers that each key adds to the inputs.
    fn numbers_per_key(&self) -> usize {
        self.shader
            .network
            .size
            .saturating_add(self.tables.steps.saturating_mul(self.shader.batch.saturating_add(self.draws_per_step())))
    }

    fn chunks_in(&self, examples: usize) -> usize {
        examples.div_ceil(self.shader.chunk())
    }

    fn chunks_of_gradient(&self) -> usize {
        self.chunks_in(if self.shader.batch == 0 { self.train.count } else { self.shader.batch })
    }

    fn chunks(&self) -> u64 {
        let gradients = (self.tables.steps * self.shader.gradients()) as u64;
        gradients * self.chunks_of_gradient() as u64
            + (self.chunks_in(self.train.count) + self.chunks_in(self.test.count)) as u64
    }

    /// An upper bound on the loop passes of one invocation in a round of so many chunks.
    fn loop_passes(&self, chunks: usize) -> usize {
        let [of_chunk, of_sum] = self.shader.loop_passes();
        // Either end of a round may have a part of a sum, and the two scores may be short.
        let sums = (chunks / self.chunks_of_gradient() + 4).min(chunks);
        chunks * of_chunk + sums * of_sum
    }

    /// Whole gradients, if one fits. For one invocation it must.
    fn chunks_per_round(&self) -> usize {
        let of_gradient = self.chunks_of_gradient();
        let wanted = if self.shader.team == 1 { MAX_CHUNKS_PER_ROUND.max(of_gradient) } else { MAX_CHUNKS_PER_ROUND };
        let most = (1..=wanted).rfind(|&chunks| self.loop_passes(chunks) <= MAX_LOOP_PASSES).unwrap_or(1);
        if most < of_gradient { most } else { most - most % of_gradient }
    }

    /// The most runs of one job, which is 0 if a run is too large for a shader.
    pub fn capacity(&self, keys_differ: bool) -> usize {
        let examples = [self.train, self.test].map(|examples| examples.inputs.len() + examples.targets.len());
        let shared = self.tables.values.len() + examples[0] + examples[1];
        let is_short = self.chunks() < 1 << 31 && self.loop_passes(1) <= MAX_LOOP_PASSES;
        if !self.shader.fits() || !is_short || shared > ROOM || self.numbers_per_key() > ROOM / 2 {
            return 0;
        }
        let record = 5 + 3 * self.shader.network.blocks().count();
        let inputs = record + if keys_differ { self.numbers_per_key() } else { 0 };
        (ROOM / (self.shader.slots() * self.shader.network.size).max(TALLY)).min((ROOM / 2 / inputs).max(1))
    }

    /// Appends the first weights, the batches and the draws of one key, and returns where each begins.
    fn add_tables(&self, inputs: &mut Vec<f64>, start: Vec<f64>, seed: u64) -> [usize; 3] {
        let steps = 0..self.tables.steps;
        let first_weight = inputs.len();
        inputs.extend(start);

        let first_row = inputs.len();
        inputs.extend(
            steps.clone().flat_map(|t| self.train.batch_rows(self.shader.batch, seed, t)).map(|row| row as f64),
        );

        let first_draw = inputs.len();
        for (t, rule) in steps.flat_map(|t| Some(t).zip(self.shader.rule)) {
            let mut stream = rule_draws(seed, t);
            for (&distribution, count) in rule.draws.iter().zip(draw_counts(rule, self.shader.network.size)) {
                inputs.extend((0..count).map(|_| stream.draw(distribution)));
            }
        }
        [first_weight, first_row, first_draw]
    }

    /// `start` gives the first weights of a key, before the layers' scales. A key is also the seed of its runs.
    pub fn job(&self, members: &[Member], start: &dyn Fn(u64) -> Vec<f64>) -> Job {
        let Self { shader, train, test, tables, .. } = self;
        let mut inputs = tables.values.clone();
        let target = inputs.len();
        inputs.push(self.target);
        let blocks = inputs.len();
        inputs.extend(
            shader.network.blocks().map(|block| block.first).chain([shader.network.size]).map(|end| end as f64),
        );
        let examples = inputs.len();
        for part in [train, test] {
            let rows = part.inputs.chunks(shader.network.inputs()).zip(part.targets.chunks(shader.network.outputs()));
            inputs.extend(rows.flat_map(|(inputs, targets)| inputs.iter().chain(targets)));
        }

        let mut places_of_keys = std::collections::BTreeMap::new();
        let mut records = Vec::new();
        for Member { network, key, batch, cell } in members {
            let places = places_of_keys.entry(key).or_insert_with(|| self.add_tables(&mut inputs, start(*key), *key));
            records.extend(places.iter().chain([batch, cell]).map(|&number| number as f64));
            for layer in &network.layers {
                records.extend([layer.scale, layer.multiplier, layer.rates[0]]);
                records.extend(layer.bias.iter().flat_map(|_| [1.0, 1.0, layer.rates[1]]));
            }
        }
        let first_record = inputs.len();
        inputs.extend(records);

        let chunks_per_round = self.chunks_per_round();
        let [_, column_table, row_table, step_table] = tables.offsets;
        let runs = members.len();
        let counts =
            [runs, tables.steps, chunks_per_round, self.shader.batch, train.count, test.count, self.draws_per_step()];
        let places = [column_table, row_table, step_table, target, blocks, examples, first_record];
        Job {
            kernels: vec![(shader.source(), (runs * shader.team).div_ceil(WORKGROUP_SIZE))],
            rounds: self.chunks().div_ceil(chunks_per_round as u64) as usize,
            header: [&counts[..], &[tables.columns], &places].concat(),
            inputs,
            state: vec![0.0; runs * TALLY],
            scratch: runs * shader.slots() * shader.network.size,
            loop_passes: self.loop_passes(chunks_per_round),
        }
    }

    /// Each run's training loss at the end, from the job's final `state`.
    pub fn losses(state: &[f64]) -> impl Iterator<Item = f64> {
        state.as_chunks::<TALLY>().0.iter().map(|&[.., training_loss]| training_loss)
    }

    pub fn outcomes(&self, state: &[f64]) -> impl Iterator<Item = Outcome> {
        state.as_chunks::<TALLY>().0.iter().map(|&tally| {
            let [first, smoothed, reached, ratios, reciprocals, tail, has_diverged, loss, hits, training_loss] = tally;
            let has_accuracy = self.shader.network.classifies && loss.is_finite();
            let test = Score { loss, accuracy: if has_accuracy { hits / self.test.count as f64 } else { f64::NAN } };
            let end = (has_diverged == 0.0).then_some((training_loss, test));
            Tally { first, smoothed, reached, ratios, reciprocals, tail }.outcome(self.tables.steps, end)
        })
    }
}
