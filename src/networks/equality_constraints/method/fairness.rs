//! Logistic regression whose groups must get the same rate of positive decisions.

use super::{Constrained, Factors};
use talweg_core::error::{Error, Result};
use talweg_core::input::Dataset;
use talweg_core::logistic::sigmoid;

/// A soft decision is σ(8(p − ½)).
const SHARPNESS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    Parity,
    /// Every group has this rate.
    Prescribed(f64),
    /// Parity among the positive rows, and among the negative ones.
    EqualisedOdds,
}

pub struct Fairness {
    /// Each row's features that are not 0, with their places. Most of a table of categories is 0.
    rows: Vec<Vec<(usize, f64)>>,
    labels: Vec<f64>,
    /// The constraint that each row is in. Those of the negative rows come first, if they have their own.
    cells: Vec<usize>,
    sizes: Vec<f64>,
    groups: usize,
    criterion: Criterion,
}

/// How a model decides.
#[derive(Clone, Debug)]
pub struct Rates {
    pub accuracy: f64,
    /// For each constraint: its rows' mean soft decision, and its value.
    pub soft: Vec<f64>,
    pub constraints: Vec<f64>,
    /// The highest less the lowest share of positive decisions, among groups that should be equal.
    pub gap: f64,
}

impl Fairness {
    /// `data` has two classes, and groups.
    pub fn new(data: &Dataset, rows: &[usize], criterion: Criterion) -> Self {
        let groups = data.group_names.len();
        let strata = 1 + usize::from(criterion == Criterion::EqualisedOdds);
        let cell = |&row: &usize| data.groups[row] + groups * (data.targets[row] as usize % strata);
        let cells: Vec<usize> = rows.iter().map(cell).collect();
        let mut sizes = vec![0.0; groups * strata];
        cells.iter().for_each(|&cell| sizes[cell] += 1.0);
        let sparse = |&row: &usize| {
            data.rows[row].iter().copied().chain([1.0]).enumerate().filter(|entry| entry.1 != 0.0).collect()
        };
        let labels = rows.iter().map(|&row| data.targets[row]).collect();
        Self { rows: rows.iter().map(sparse).collect(), labels, cells, sizes, groups, criterion }
    }

    /// What each constraint is about.
    pub fn names(&self, data: &Dataset) -> Vec<String> {
        let name = |cell: usize| match (&data.group_names[cell % self.groups], self.criterion) {
            (group, Criterion::EqualisedOdds) => format!("{group}, {}", data.classes[cell / self.groups]),
            (group, _) => group.clone(),
        };
        (0..self.sizes.len()).map(name).collect()
    }

    pub fn refuse_empty_groups(&self, data: &Dataset) -> Result<()> {
        let Some(cell) = self.sizes.iter().position(|&size| size == 0.0) else { return Ok(()) };
        let class = (self.criterion == Criterion::EqualisedOdds)
            .then(|| format!(" of the class “{}”", data.classes[cell / self.groups]));
        Err(Error::input(format!(
            "The group “{}” is empty: it has no training row{}. Merge it with another group, or add rows.",
            data.group_names[cell % self.groups],
            class.unwrap_or_default()
        )))
    }

    /// Each row's chance of the second class.
    pub fn chances(&self, theta: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|row| sigmoid(row.iter().map(|&(place, value)| theta[place] * value).sum())).collect()
    }

    /// Of `values`, one for each row, the mean in each constraint's rows.
    fn means(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        self.cells.iter().zip(values).for_each(|(&cell, value)| sums[cell] += value);
        sums.iter().zip(&self.sizes).map(|(sum, size)| sum / size).collect()
    }

    /// For each constraint, Σ `term` over those of its stratum, divided by the stratum's rows.
    fn pooled(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let pool = |cell: usize| {
            let members = || (0..self.groups).map(|group| cell - cell % self.groups + group);
            members().filter(|&cell| self.sizes[cell] > 0.0).map(&term).sum::<f64>()
                / members().map(|cell| self.sizes[cell]).sum::<f64>()
        };
        (0..self.sizes.len()).map(pool).collect()
    }

    fn constraints(&self, soft: &[f64]) -> Vec<f64> {
        let aims = match self.criterion {
            Criterion::Prescribed(rate) => vec![rate; soft.len()],
            _ => self.pooled(|cell| self.sizes[cell] * soft[cell]),
        };
        talweg_core::scalar::plus_scaled(soft, -1.0, &aims)
    }

    pub fn rates(&self, theta: &[f64]) -> Rates {
        let chances = self.chances(theta);
        let soft = self.means(chances.iter().map(|p| sigmoid(SHARPNESS * (p - 0.5))));
        let hard = self.means(chances.iter().map(|&p| f64::from(p > 0.5)));
        let spreads = hard.chunks(self.groups).map(|rates| talweg_core::scalar::extent(rates.iter().copied()));
        let hits = chances.iter().zip(&self.labels).filter(|&(&p, &label)| f64::from(p > 0.5) == label).count();
        Rates {
            accuracy: hits as f64 / chances.len() as f64,
            constraints: self.constraints(&soft),
            soft,
            gap: spreads.map(|[low, high]| high - low).fold(0.0, f64::max),
        }
    }
}

impl Constrained for Fairness {
    fn evaluate(&self, _: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>) {
        let chances = self.chances(theta);
        let decisions: Vec<f64> = chances.iter().map(|p| sigmoid(SHARPNESS * (p - 0.5))).collect();
        let c = self.constraints(&self.means(decisions.iter().copied()));
        let factors = factors(&c);
        let shared =
            self.pooled(|cell| if matches!(self.criterion, Criterion::Prescribed(_)) { 0.0 } else { factors[cell] });
        let pulls: Vec<f64> = (0..c.len()).map(|cell| factors[cell] / self.sizes[cell] - shared[cell]).collect();

        let mut gradient = vec![0.0; theta.len()];
        let share = 1.0 / self.rows.len() as f64;
        for (index, row) in self.rows.iter().enumerate() {
            let p = chances[index];
            let s = decisions[index];
            let slope =
                share * (p - self.labels[index]) + pulls[self.cells[index]] * SHARPNESS * s * (1.0 - s) * p * (1.0 - p);
            row.iter().for_each(|&(place, value)| gradient[place] += slope * value);
        }
        (c, gradient)
    }
}
