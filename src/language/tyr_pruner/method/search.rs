//! The evolutionary search through a supernet, from coarse to fine.

use super::{Accumulation, Allocation, Criterion, HEADS, NEURONS, Supernet, SupernetConfig};
use super::{sublayers_of_kind, uniform_allocation, unit_counts};
use crate::model::Model;
use serde::Serialize;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::ranking;

/// The sparsity between two levels of the first supernet.
const FIRST_STEP: f64 = 0.125;
const TRIES_PER_CHILD: usize = 20;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SearchConfig {
    pub criterion: Criterion,
    pub accumulation: Accumulation,
    pub iterations: usize,
    pub generations: usize,
    pub offspring: usize,
    /// The batch size of each stage of the selection.
    pub tokens: [usize; 3],
}

pub struct PruningTask<'a> {
    pub dense: &'a Model,
    pub sparsity: f64,
    /// The selection draws its batches from these.
    pub windows: &'a [Vec<usize>],
    pub calibration: &'a [Vec<usize>],
}

/// KL divergences from the dense model, on a generation's last batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fitness {
    pub winner: f64,
    pub parent: f64,
}

impl Fitness {
    const UNMEASURED: Self = Self { winner: f64::NAN, parent: f64::NAN };
}

/// The winner of one generation.
#[derive(Clone)]
pub struct Generation {
    pub iteration: usize,
    /// For each sublayer, the numbers of units that its levels remove.
    pub levels: Vec<Vec<usize>>,
    pub allocation: Allocation,
    /// For each sublayer, the units that remain.
    pub kept: Vec<Arc<[usize]>>,
    pub fitness: Fitness,
}

pub struct SearchOutcome {
    /// The first entry is the uniform start.
    pub history: Vec<Generation>,
    /// That of the last iteration.
    pub supernet: Supernet,
    pub winner: Allocation,
}

/// A window, with the dense model's last residual stream on it.
struct Example<'a> {
    window: &'a [usize],
    dense_residual: Vec<f32>,
}

/// Lowers one sublayer by a level and raises another of its kind, if both have such a level.
fn mutate(allocation: &mut [usize], levels: &[Vec<usize>], stream: &mut Stream) {
    let blocks = allocation.len() / 2;
    let kind = stream.below(2);
    let lowered = kind + 2 * stream.below(blocks);
    let raised = kind + 2 * stream.below(blocks);
    if lowered != raised
        && let Some(&lower) = levels[lowered].iter().rfind(|&&level| level < allocation[lowered])
        && let Some(&higher) = levels[raised].iter().find(|&&level| level > allocation[raised])
    {
        allocation[lowered] = lower;
        allocation[raised] = higher;
    }
}

/// Up to `count` distinct children. Each has the parent's totals of heads and of neurons.
pub fn offspring(parent: &[usize], levels: &[Vec<usize>], count: usize, stream: &mut Stream) -> Vec<Allocation> {
    let mut children: Vec<Allocation> = vec![];
    for _ in 0..count * TRIES_PER_CHILD {
        let mut child = parent.to_vec();
        let mutations = 1 + stream.below(4).min(stream.below(4));
        for _ in 0..mutations {
            mutate(&mut child, levels, stream);
        }
        if children.len() < count && child != parent && !children.contains(&child) {
            children.push(child);
        }
    }
    children
}

/// Each candidate's mean KL(dense ‖ candidate) per token.
async fn kl_divergences(
    executor: &dyn Executor,
    dense: &Model,
    candidates: &[Model],
    batch: &[&Example<'_>],
) -> Result<Vec<f64>> {
    let mut means = vec![0.0; candidates.len()];
    for Example { window, dense_residual } in batch {
        let targets = dense.predictions(dense_residual);
        // The residual stream before each sublayer, and after the last.
        let mut residuals = vec![dense.embed(window, 0)];
        for (index, Model { sublayers, .. }) in candidates.iter().enumerate() {
            executor.checkpoint().await?;

            // The first sublayers that it shares with the previous candidate are not computed again.
            let previous = &candidates[index.saturating_sub(1)].sublayers;
            let shared = previous.iter().zip(sublayers).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
            residuals.truncate(1 + shared);
            for sublayer in &sublayers[residuals.len() - 1..] {
                let mut x = residuals[residuals.len() - 1].clone();
                sublayer.apply(&mut x);
                residuals.push(x);
            }

            let predictions = dense.predictions(&residuals[sublayers.len()]);
            let total: f64 = targets.iter().zip(&predictions).map(|(p, q)| p.kl_divergence(q)).sum();
            means[index] += total / (window.len() * batch.len()) as f64;
        }
    }
    Ok(means)
}

/// The heads and the neurons between two levels. Both halve with each iteration.
fn level_steps(dense: &Model, iteration: usize) -> [usize; 2] {
    let units = unit_counts(dense);
    [HEADS, NEURONS].map(|kind| {
        let largest = sublayers_of_kind(kind, units.len()).map(|sublayer| units[sublayer]).fold(0, usize::max);
        let first_step = (largest as f64 * FIRST_STEP) as usize;
        (first_step >> iteration).max(1)
    })
}

impl SearchConfig {
    /// Mutation, then selection in three stages with fewer survivors each. The parent enters the last.
    async fn next_generation(
        &self,
        executor: &dyn Executor,
        supernet: &Supernet,
        examples: &[Example<'_>],
        parent: &Allocation,
        stream: &mut Stream,
    ) -> Result<(Allocation, Fitness)> {
        let dense = supernet.dense();
        let mut candidates = offspring(parent, &supernet.removal_counts(), self.offspring, stream);
        let mut fitness = Fitness::UNMEASURED;
        let survivor_counts = [self.offspring.isqrt().max(2), 2, 1];
        for (tokens, survivors) in self.tokens.into_iter().zip(survivor_counts) {
            if survivors == 1 {
                candidates.push(parent.clone());
            } else if candidates.len() <= survivors {
                continue;
            }
            candidates.sort();

            let order = stream.shuffled(examples.len());
            let batch_size = tokens.div_ceil(dense.window());
            let batch = Vec::from_iter(order.into_iter().take(batch_size).map(|index| &examples[index]));
            let models = Vec::from_iter(candidates.iter().map(|candidate| supernet.model(candidate)));
            let divergences = kl_divergences(executor, dense, &models, &batch).await?;

            let ranked = ranking(&divergences);
            fitness.winner = divergences[ranked[0]];
            if let Some(index) = candidates.iter().position(|candidate| candidate == parent) {
                fitness.parent = divergences[index];
            }
            candidates = ranked.into_iter().take(survivors).map(|index| candidates[index].clone()).collect();
        }
        Ok((candidates.swap_remove(0), fitness))
    }

    /// `observe` sees the history before each generation.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        task: &PruningTask<'_>,
        seed: u64,
        observe: &dyn Fn(&[Generation]),
    ) -> Result<SearchOutcome> {
        let dense = task.dense;
        let mut examples = vec![];
        for window in task.windows {
            executor.checkpoint().await?;
            examples.push(Example { window, dense_residual: dense.forward(window) });
        }

        let mut parent = uniform_allocation(dense, task.sparsity);
        let mut history = vec![];
        let mut iteration = 0;
        loop {
            let config = SupernetConfig {
                centres: &parent,
                steps: level_steps(dense, iteration),
                criterion: self.criterion,
                accumulation: self.accumulation,
            };
            let supernet = Supernet::build(executor, dense, task.calibration, &config).await?;
            let record = |allocation: &Allocation, fitness| Generation {
                iteration,
                levels: supernet.removal_counts(),
                allocation: allocation.clone(),
                kept: supernet.path(allocation).into_iter().map(|level| level.kept).collect(),
                fitness,
            };
            if iteration == 0 {
                history.push(record(&parent, Fitness::UNMEASURED));
            }

            for generation in 0..self.generations {
                observe(&history);
                let stream = &mut Stream::new(seed, "generation", &[iteration, generation]);
                let (winner, fitness) = self.next_generation(executor, &supernet, &examples, &parent, stream).await?;
                history.push(record(&winner, fitness));
                parent = winner;
            }

            iteration += 1;
            if iteration == self.iterations {
                return Ok(SearchOutcome { history, supernet, winner: parent });
            }
        }
    }
}
