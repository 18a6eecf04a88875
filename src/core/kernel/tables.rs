//! Fills a program's tables for one grid.

use super::program::{Program, Table};
use super::tracer::Input;
use crate::random::draw;
use serde::Serialize;

/// The cells to run, numbered row by row.
#[derive(Clone, Debug, Serialize)]
pub struct Grid {
    pub columns: Vec<f64>,
    pub rows: Vec<f64>,
    /// The loop makes this many updates, and so one more pass.
    pub steps: usize,
    pub seed: u64,
}

impl Grid {
    /// The columns and the rows.
    pub fn size(&self) -> [usize; 2] {
        [self.columns.len(), self.rows.len()]
    }

    pub fn cells(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    pub fn values_at(&self, cell: usize) -> [f64; 2] {
        [self.columns[cell % self.columns.len()], self.rows[cell / self.columns.len()]]
    }
}

/// A program's four tables, one after another.
pub struct Tables {
    pub values: Vec<f64>,
    /// Where each table begins.
    pub offsets: [usize; 4],
    pub columns: usize,
    pub steps: usize,
}

impl Program {
    /// Sets them all at once, since one may be the next value of another.
    fn advance_shared_carries(&self, values: &mut [f64], step: usize) {
        let mut carried = Vec::with_capacity(self.shared_carries.len());
        for carry in &self.shared_carries {
            let source = if step == 0 { carry.initial } else { carry.next };
            carried.push(values[source]);
        }
        for (carry, value) in self.shared_carries.iter().zip(carried) {
            values[carry.current] = value;
        }
    }

    pub fn tables(&self, grid: &Grid) -> Tables {
        let mut values = vec![0.0; self.nodes.len()];
        let mut tables = Tables { values: vec![], offsets: [0; 4], columns: grid.columns.len(), steps: grid.steps };
        let entry_counts = [1, grid.columns.len(), grid.rows.len(), grid.steps + 1];

        for (table, entries) in Table::ALL.into_iter().zip(entry_counts) {
            tables.offsets[table as usize] = tables.values.len();
            let members: Vec<usize> = (0..self.nodes.len()).filter(|&id| self.table_of[id] == Some(table)).collect();
            for entry in 0..entries {
                if table == Table::Step {
                    self.advance_shared_carries(&mut values, entry);
                }
                for &id in &members {
                    values[id] = self.nodes[id].evaluate(&values, |index| match self.inputs[index] {
                        Input::Fixed(value) => value,
                        Input::Column => grid.columns[entry],
                        Input::Row => grid.rows[entry],
                        Input::Step => entry as f64,
                        Input::Draw(distribution, index) => draw(distribution, grid.seed, entry as u64, index),
                        Input::Carried => values[id],
                    });
                }
                tables.values.extend(self.slots[table as usize].iter().map(|&id| values[id]));
            }
        }
        tables
    }
}
