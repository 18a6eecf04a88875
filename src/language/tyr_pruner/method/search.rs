//! The evolutionary search through a supernet, from coarse to fine.

use super::fitness::{Candidate, Example, Objective, mean_fitnesses};
use super::supernet::MAX_LEVELS;
use super::{Accumulation, Allocation, Costs, Criterion, Cut, HEADS, NEURONS, Pruner, Supernet, SupernetConfig};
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
    pub objective: Objective,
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

/// By the search's [`Objective`], on a generation's last batch. Lower is better.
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

pub struct Observer<'a> {
    /// Is told the work that is done, in the units of [`Costs`].
    pub on_progress: &'a dyn Fn(f64),
    /// Is shown the history at the start, and after each generation.
    pub on_generation: &'a dyn Fn(&[Generation]) -> Result<()>,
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
    /// After each stage of the selection.
    pub(super) fn survivor_counts(&self) -> [usize; 3] {
        [self.offspring.isqrt().max(2), 2, 1]
    }

    /// The [`Costs`] of the examples, of one supernet and of one generation.
    fn part_costs(&self, task: &PruningTask) -> [f64; 3] {
        let costs = Costs::new(task.dense, task.sparsity);
        let windows = task.windows.len();
        let supernet = costs.supernet(self.criterion, task.calibration.len(), MAX_LEVELS);
        [costs.examples(self.objective, windows), supernet, costs.generation(self, windows)]
    }

    /// Of the whole search.
    pub fn cost(&self, task: &PruningTask) -> f64 {
        let [examples, supernet, generation] = self.part_costs(task);
        examples + self.iterations as f64 * (supernet + self.generations as f64 * generation)
    }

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
        for (tokens, survivors) in self.tokens.into_iter().zip(self.survivor_counts()) {
            if survivors == 1 {
                candidates.push(parent.clone());
            } else if candidates.len() <= survivors {
                continue;
            }
            candidates.sort_unstable_by(|a, b| a.allocation.cmp(&b.allocation));

            let mut batch = stream.shuffled(examples.len());
            batch.truncate(tokens.div_ceil(dense.window()));
            let fitnesses = mean_fitnesses(executor, dense, &mut candidates, examples, &batch).await?;

            let ranked = ranking(&fitnesses);
            fitness.winner = fitnesses[ranked[0]];
            if let Some(index) = candidates.iter().position(|candidate| candidate.allocation == parent.allocation) {
                fitness.parent = fitnesses[index];
            }
            candidates = ranked.into_iter().take(survivors).map(|index| candidates[index].clone()).collect();
        }
        Ok((candidates.swap_remove(0), fitness))
    }

    /// Goes on from the `history` of an interrupted search, which may be empty. Also returns the winner's cuts.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        task: &PruningTask<'_>,
        seed: u64,
        mut history: Vec<Generation>,
        observer: &Observer<'_>,
    ) -> Result<(SearchOutcome, Vec<Cut>)> {
        let dense = task.dense;
        let finished_generations = history.len().saturating_sub(1);
        let mut iteration = (finished_generations / self.generations).min(self.iterations - 1);
        let [examples_cost, supernet_cost, generation_cost] = self.part_costs(task);
        let mut work_done = iteration as f64 * supernet_cost + finished_generations as f64 * generation_cost;

        let mut examples = vec![];
        for batch in task.windows.chunks(dense.batch()) {
            (observer.on_progress)(work_done);
            executor.checkpoint().await?;
            examples.extend(dense.map(batch, |window| Example::new(dense, window, self.objective)));
            work_done += examples_cost * batch.len() as f64 / task.windows.len() as f64;
        }

        loop {
            let start = iteration * self.generations;
            let uniform = || uniform_allocation(dense, task.sparsity);
            let centres = history.get(start).map_or_else(uniform, |winner| winner.allocation.clone());
            let config = SupernetConfig {
                centres: &centres,
                steps: level_steps(dense, iteration),
                criterion: self.criterion,
                accumulation: self.accumulation,
            };
            let on_block = |share| (observer.on_progress)(work_done + share * supernet_cost);
            let supernet = Supernet::build(executor, dense, task.calibration, &config, &on_block).await?;
            work_done += supernet_cost;
            let record = |allocation: &Allocation, fitness| Generation {
                iteration,
                levels: supernet.removal_counts(),
                allocation: allocation.clone(),
                kept: supernet.path(allocation).map(|level| Arc::clone(&level.kept)).collect(),
                fitness,
            };
            if history.is_empty() {
                history.push(record(&centres, Fitness::UNMEASURED));
                (observer.on_generation)(&history)?;
            }

            let latest = history.len() - 1;
            let mut parent = Candidate::new(&supernet, history[latest].allocation.clone(), examples.len());
            for generation in latest - start..self.generations {
                let stream = &mut Stream::new(seed, "generation", &[iteration, generation]);
                let (winner, fitness) = self.next_generation(executor, &supernet, &examples, &parent, stream).await?;
                history.push(record(&winner.allocation, fitness));
                parent = winner;
                work_done += generation_cost;
                (observer.on_generation)(&history)?;
                (observer.on_progress)(work_done);
            }

            iteration += 1;
            if iteration == self.iterations {
                let cuts = supernet.cuts(&parent.allocation);
                return Ok((SearchOutcome { history, pruner: supernet.pruner, winner: parent.allocation }, cuts));
            }
        }
    }
}
