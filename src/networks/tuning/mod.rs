//! Tuning by a grid search over the rate and any other numbers. A grid whose best point is at an edge is extended there.

mod figure;
mod ladder;
mod network;

pub(crate) use figure::figure;
pub(crate) use ladder::Ladder;
pub(crate) use network::{NetworkTrials, RunEnd, Scored};

use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, TypicalRates};
use talweg_core::report::Measured;
use talweg_core::scalar::{extent, sorted_by};
use talweg_core::text::round_to;
use ts_rs::TS;

const MAX_EXTENSIONS: usize = 10;
/// Losses tie within this share of their size.
const TIE: f64 = 1e-12;

/// The first grid of rates, around an optimizer's default.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct RateGrid {
    pub per_decade: i32,
    pub decades_each_way: i32,
    /// The decades that an extension adds.
    pub extension: i32,
    /// Each rate runs on so many.
    pub seeds: u64,
}

impl RateGrid {
    pub fn count(self) -> usize {
        (2 * self.per_decade * self.decades_each_way + 1) as usize
    }
}

/// What tuning one optimizer on one problem has found.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(rename = "TunedSettings")]
pub struct Tuned {
    /// The best rate; `null` if the optimizer has none, or fails at all of them.
    #[ts(as = "Measured")]
    pub lr: Option<f64>,
    /// The best value of each number that the run's `tune` lists.
    pub numbers: Vec<f64>,
    /// The rates that were tried with those numbers, and the mean final loss of each on the seeds of tuning.
    pub rates: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
    /// The settings tried, of which `extra_trials` extended the grid.
    pub trials: usize,
    pub extra_trials: usize,
    /// Whether the best setting is still at an edge after the last extension.
    pub is_at_edge: bool,
}

/// Rate number k is 10^(k/`per_decade`). A trial is a rate with a rung of each ladder.
pub(crate) struct Search<'a> {
    per_decade: i32,
    first_rates: RangeInclusive<i32>,
    extension: i32,
    has_rate: bool,
    ladders: &'a [Ladder],
}

/// The rates that were tried with one set of rungs, from the lowest.
struct Sweep {
    rungs: Vec<i32>,
    first: i32,
    losses: Vec<f64>,
}

impl Sweep {
    fn last(&self) -> i32 {
        self.first + self.losses.len() as i32 - 1
    }

    /// Infinite if every run failed.
    fn lowest(&self) -> f64 {
        extent(self.losses.iter().copied())[0]
    }

    fn tied(&self) -> Vec<usize> {
        let bound = self.lowest() + TIE * self.lowest().abs();
        (0..self.losses.len()).filter(|&index| self.losses[index] <= bound).collect()
    }

    /// The middle one of the rates that tie for the lowest loss.
    fn best(&self) -> Option<usize> {
        let tied = self.tied();
        tied.get(tied.len() / 2).copied()
    }
}

/// Where a better setting may lie.
enum Edge {
    LowerRates,
    HigherRates,
    Rungs(Vec<i32>),
}

/// The index of the first of the best sweeps.
fn best_of(sweeps: &[Sweep]) -> usize {
    let [lowest, _] = extent(sweeps.iter().map(Sweep::lowest));
    sweeps.iter().position(|sweep| sweep.lowest() <= lowest + TIE * lowest.abs()).unwrap_or(0)
}

impl<'a> Search<'a> {
    /// Every optimizer of a comparison gets as many trials as one with `most_ladders`. With fewer, its rates are closer.
    pub fn new(
        grid: RateGrid,
        optimizer: &Optimizer,
        typical: TypicalRates,
        ladders: &'a [Ladder],
        most_ladders: usize,
    ) -> Self {
        let refinement = Ladder::FIRST_RUNGS.pow(most_ladders.saturating_sub(ladders.len()) as u32) as i32;
        let default = optimizer.method.rate_unit.default_rate(typical).unwrap_or(1.0);
        let centre = refinement * (f64::from(grid.per_decade) * libm::log10(default)).round() as i32;
        let has_rate = optimizer.uses_rate();
        let reach = if has_rate { refinement * grid.count() as i32 / 2 } else { 0 };
        let per_decade = refinement * grid.per_decade;
        Self {
            per_decade,
            first_rates: centre - reach..=centre + reach,
            extension: per_decade * grid.extension,
            has_rate,
            ladders,
        }
    }

    fn rates(&self, numbers: RangeInclusive<i32>) -> Vec<f64> {
        numbers.map(|k| round_to(libm::exp10(f64::from(k) / f64::from(self.per_decade)), 3)).collect()
    }

    fn numbers(&self, rungs: &[i32]) -> Vec<f64> {
        self.ladders.iter().zip(rungs).filter_map(|(ladder, &rung)| ladder.value(rung)).collect()
    }

    /// Those nearest to the run's own values come first, and so win ties.
    fn first_rungs(&self) -> Vec<Vec<i32>> {
        let mut all = vec![vec![]];
        for rungs in self.ladders.iter().map(Ladder::first_rungs) {
            all = all
                .iter()
                .flat_map(|earlier| rungs.iter().map(move |&rung| [&earlier[..], &[rung]].concat()))
                .collect();
        }
        sorted_by(&all, |rungs| rungs.iter().map(|rung| f64::from(rung.abs())).sum())
    }

    fn edge(&self, sweeps: &[Sweep], best: &Sweep) -> Option<Edge> {
        let count = best.losses.len();
        match best.best() {
            _ if !self.has_rate => {}
            None | Some(0) => return Some(Edge::LowerRates),
            Some(index) if index + 1 == count => return Some(Edge::HigherRates),
            Some(_) => {}
        }
        for (axis, ladder) in self.ladders.iter().enumerate() {
            for step in [-1, 1] {
                let mut rungs = best.rungs.clone();
                rungs[axis] += step;
                let is_new = sweeps.iter().all(|sweep| sweep.rungs[axis] != rungs[axis]);
                if is_new && ladder.value(rungs[axis]).is_some() {
                    return Some(Edge::Rungs(rungs));
                }
            }
        }
        // If all rates tie, none has moved the point.
        (self.has_rate && best.tied().len() == count).then_some(Edge::HigherRates)
    }

    /// `trials` gives the loss at each of some rates, with these values of the other numbers. It is NaN for a failure.
    pub async fn run(&self, trials: impl AsyncFn(&[f64], &[f64]) -> Result<Vec<f64>>) -> Result<Tuned> {
        let losses =
            async |rungs: &[i32], rates: RangeInclusive<i32>| trials(&self.numbers(rungs), &self.rates(rates)).await;
        let count = |sweeps: &[Sweep]| sweeps.iter().map(|sweep| sweep.losses.len()).sum::<usize>();

        let mut sweeps = Vec::new();
        for rungs in self.first_rungs() {
            let losses = losses(&rungs, self.first_rates.clone()).await?;
            sweeps.push(Sweep { rungs, first: *self.first_rates.start(), losses });
        }
        let first_trials = count(&sweeps);

        for _ in 0..MAX_EXTENSIONS {
            let index = best_of(&sweeps);
            let Some(edge) = self.edge(&sweeps, &sweeps[index]) else { break };
            let best = &mut sweeps[index];
            let [first, last] = [best.first, best.last()];
            match edge {
                Edge::LowerRates => {
                    best.first -= self.extension;
                    best.losses.splice(0..0, losses(&best.rungs, best.first..=first - 1).await?);
                }
                Edge::HigherRates => best.losses.extend(losses(&best.rungs, last + 1..=last + self.extension).await?),
                Edge::Rungs(rungs) => sweeps.push(Sweep { losses: losses(&rungs, first..=last).await?, rungs, first }),
            }
        }

        let best = &sweeps[best_of(&sweeps)];
        let rates = self.rates(best.first..=best.last());
        let has_choice = best.best().is_some() && best.tied().len() < rates.len();
        Ok(Tuned {
            lr: best.best().filter(|_| self.has_rate).map(|index| rates[index]),
            numbers: self.numbers(&best.rungs),
            loss: best.losses.clone(),
            rates,
            trials: count(&sweeps),
            extra_trials: count(&sweeps) - first_trials,
            is_at_edge: has_choice && self.edge(&sweeps, best).is_some(),
        })
    }
}
