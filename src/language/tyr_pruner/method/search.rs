//! The evolutionary search through a supernet, from coarse to fine.

use super::fitness::{Candidate, Example, kl_divergences};
use super::{Accumulation, Allocation, Criterion, HEADS, NEURONS, Pruner, Supernet, SupernetConfig};
use super::{sublayers_of_kind, uniform_allocation, unit_counts};
use crate::model::Model;
use serde::{Deserialize, Serialize};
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitness {
    pub winner: f64,
    pub parent: f64,
}

impl Fitness {
    const UNMEASURED: Self = Self { winner: f64::NAN, parent: f64::NAN };
}

/// The winner of one generation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Generation {
    pub iteration: usize,
    /// For each sublayer, the numbers of units that its levels remove.
    pub levels: Vec<Vec<usize>>,
    pub allocation: Allocation,
    /// For each sublayer, the units that remain.
    pub kept: Vec<Arc<[usize]>>,
    pub fitness: Fitness,
}

#[derive(Serialize, Deserialize)]
pub struct SearchOutcome {
    /// The first entry is the uniform start.
    pub history: Vec<Generation>,
    /// That of the last iteration.
    pub pruner: Pruner,
    pub winner: Allocation,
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
        parent: &Candidate,
        stream: &mut Stream,
    ) -> Result<(Candidate, Fitness)> {
        let dense = supernet.dense();
        let children = offspring(&parent.allocation, &supernet.removal_counts(), self.offspring, stream);
        let mut candidates =
            Vec::from_iter(children.into_iter().map(|child| Candidate::new(supernet, child, examples.len())));
        let mut fitness = Fitness::UNMEASURED;
        let survivor_counts = [self.offspring.isqrt().max(2), 2, 1];
        for (tokens, survivors) in self.tokens.into_iter().zip(survivor_counts) {
            if survivors == 1 {
                candidates.push(parent.clone());
            } else if candidates.len() <= survivors {
                continue;
            }
            candidates.sort_unstable_by(|a, b| a.allocation.cmp(&b.allocation));

            let mut batch = stream.shuffled(examples.len());
            batch.truncate(tokens.div_ceil(dense.window()));
            let divergences = kl_divergences(executor, dense, &mut candidates, examples, &batch).await?;

            let ranked = ranking(&divergences);
            fitness.winner = divergences[ranked[0]];
            if let Some(index) = candidates.iter().position(|candidate| candidate.allocation == parent.allocation) {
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
            examples.push(Example::new(dense, window));
        }

        let mut centres = uniform_allocation(dense, task.sparsity);
        let mut history = vec![];
        let mut iteration = 0;
        loop {
            let config = SupernetConfig {
                centres: &centres,
                steps: level_steps(dense, iteration),
                criterion: self.criterion,
                accumulation: self.accumulation,
            };
            let supernet = Supernet::build(executor, dense, task.calibration, &config).await?;
            let record = |allocation: &Allocation, fitness| Generation {
                iteration,
                levels: supernet.removal_counts(),
                allocation: allocation.clone(),
                kept: supernet.path(allocation).map(|level| Arc::clone(&level.kept)).collect(),
                fitness,
            };
            if iteration == 0 {
                history.push(record(&centres, Fitness::UNMEASURED));
            }

            let mut parent = Candidate::new(&supernet, centres, examples.len());
            for generation in 0..self.generations {
                observe(&history);
                let stream = &mut Stream::new(seed, "generation", &[iteration, generation]);
                let (winner, fitness) = self.next_generation(executor, &supernet, &examples, &parent, stream).await?;
                history.push(record(&winner.allocation, fitness));
                parent = winner;
            }

            centres = parent.allocation;
            iteration += 1;
            if iteration == self.iterations {
                return Ok(SearchOutcome { history, pruner: supernet.pruner, winner: centres });
            }
        }
    }
}
