//! Logistic regression whose groups must get the same rate of positive decisions.

use super::{Constrained, Factors};
use serde::{Deserialize, Serialize};
use talweg_core::error::{Error, Result};
use talweg_core::input::Dataset;
use talweg_core::logistic::sigmoid;
use talweg_core::scalar::{extent, plus_scaled};

/// A soft decision is σ(8(p − ½)).
const SHARPNESS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Criterion {
    Parity,
    /// Every group has this rate.
    Prescribed(f64),
    /// Parity among the positive rows, and among the negative ones.
    EqualisedOdds,
}

pub struct Fairness {
    /// Each row's features that are not 0, with their indices. Most of a table of categories is 0.
    rows: Vec<Vec<(usize, f64)>>,
    labels: Vec<f64>,
    /// The constraint that each row is in. Those of the negative rows come first, if they have their own.
    cells: Vec<usize>,
    sizes: Vec<f64>,
    groups: usize,
    criterion: Criterion,
}

/// A model's accuracy and its groups' rates of positive decisions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rates {
    pub accuracy: f64,
    /// For each constraint: its rows' mean soft decision, and its value.
    pub soft: Vec<f64>,
    pub constraints: Vec<f64>,
    /// The highest less the lowest share of positive decisions, among groups that should be equal.
    pub gap: f64,
}

fn soft_decision(p: f64) -> f64 {
    sigmoid(SHARPNESS * (p - 0.5))
}

impl Fairness {
    /// `data` has two classes, and groups.
    pub fn new(data: &Dataset, rows: &[usize], criterion: Criterion) -> Self {
        let groups = data.group_names.len();
        let strata = 1 + usize::from(criterion == Criterion::EqualisedOdds);
        let cell = |&row: &usize| data.groups[row] + groups * (data.targets[row] as usize % strata);
        let cells: Vec<usize> = rows.iter().map(cell).collect();
        let mut sizes = vec![0.0; groups * strata];
        for &cell in &cells {
            sizes[cell] += 1.0;
        }

        let sparse = |&row: &usize| {
            data.rows[row].iter().copied().chain([1.0]).enumerate().filter(|&(_, value)| value != 0.0).collect()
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
        let group = &data.group_names[cell % self.groups];
        let of_class = if self.criterion == Criterion::EqualisedOdds {
            format!(" of the class “{}”", data.classes[cell / self.groups])
        } else {
            String::new()
        };
        Err(Error::input(format!(
            "The group “{group}” is empty: it has no training row{of_class}. Merge it with another group, or add rows."
        )))
    }

    /// Each row's probability of the second class.
    pub fn probabilities(&self, theta: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|row| sigmoid(row.iter().map(|&(index, value)| theta[index] * value).sum())).collect()
    }

    /// Of `values`, one for each row, the mean in each constraint's rows.
    fn means(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        for (&cell, value) in self.cells.iter().zip(values) {
            sums[cell] += value;
        }
        sums.iter().zip(&self.sizes).map(|(sum, size)| sum / size).collect()
    }

    /// For each constraint, Σ `term` over those of its stratum, divided by the stratum's rows.
    fn pooled(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let pool = |cell: usize| {
            let first = cell - cell % self.groups;
            let stratum = first..first + self.groups;
            let rows: f64 = self.sizes[stratum.clone()].iter().sum();
            stratum.filter(|&cell| self.sizes[cell] > 0.0).map(&term).sum::<f64>() / rows
        };
        (0..self.sizes.len()).map(pool).collect()
    }

    fn constraints(&self, soft: &[f64]) -> Vec<f64> {
        let required = match self.criterion {
            Criterion::Prescribed(rate) => vec![rate; soft.len()],
            _ => self.pooled(|cell| self.sizes[cell] * soft[cell]),
        };
        plus_scaled(soft, -1.0, &required)
    }

    pub fn rates(&self, theta: &[f64]) -> Rates {
        let probabilities = self.probabilities(theta);
        let soft = self.means(probabilities.iter().map(|&p| soft_decision(p)));
        let hard = self.means(probabilities.iter().map(|&p| f64::from(p > 0.5)));
        let ranges = hard.chunks(self.groups).map(|rates| extent(rates.iter().copied()));
        let hits = probabilities.iter().zip(&self.labels).filter(|&(&p, &label)| f64::from(p > 0.5) == label).count();
        Rates {
            accuracy: hits as f64 / probabilities.len() as f64,
            constraints: self.constraints(&soft),
            soft,
            gap: ranges.map(|[low, high]| high - low).fold(0.0, f64::max),
        }
    }
}

impl Constrained for Fairness {
    fn evaluate(&self, _: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>) {
        let probabilities = self.probabilities(theta);
        let decisions: Vec<f64> = probabilities.iter().map(|&p| soft_decision(p)).collect();
        let c = self.constraints(&self.means(decisions.iter().copied()));
        let factors = factors(&c);

        // A row moves its own group's rate and, unless that is prescribed, the pooled rate that all groups must meet.
        let shared =
            self.pooled(|cell| if matches!(self.criterion, Criterion::Prescribed(_)) { 0.0 } else { factors[cell] });
        let row_factors: Vec<f64> = (0..c.len()).map(|cell| factors[cell] / self.sizes[cell] - shared[cell]).collect();

        let mut gradient = vec![0.0; theta.len()];
        let share = 1.0 / self.rows.len() as f64;
        for (index, row) in self.rows.iter().enumerate() {
            let p = probabilities[index];
            let s = decisions[index];
            let logit_derivative = share * (p - self.labels[index])
                + row_factors[self.cells[index]] * SHARPNESS * s * (1.0 - s) * p * (1.0 - p);
            for &(feature, value) in row {
                gradient[feature] += logit_derivative * value;
            }
        }
        (c, gradient)
    }
}
