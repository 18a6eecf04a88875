//! The Gram matrix XᵀX of rows that arrive in batches.

use super::{LANES, Matrix, add_panel_product};
use crate::parallel;
use serde::{Deserialize, Serialize};

type Tile = [[f64; LANES]; LANES];

/// A batch is multiplied in single precision, and the batches are summed in double.
#[derive(Serialize, Deserialize)]
pub struct Gram {
    size: usize,
    /// For each 16 rows, the tiles up to the diagonal.
    bands: Vec<Vec<Tile>>,
}

impl Gram {
    pub fn new(size: usize) -> Self {
        let bands = (1..=size.div_ceil(LANES)).map(|tiles| vec![Tile::default(); tiles]).collect();
        Self { size, bands }
    }

    /// Adds more `rows` of X.
    pub fn add(&mut self, rows: &[f32]) {
        if rows.is_empty() {
            return;
        }
        let x = Matrix::new(rows, self.size);
        let panels = x.panels();
        let panels = || panels.chunks(x.rows());
        parallel::map(self.bands.iter_mut().zip(panels()), |(band, left)| {
            let left = Matrix::new(left.as_flattened(), LANES).transposed();
            for (tile, right) in band.iter_mut().zip(panels()) {
                let mut product = [[0.0; LANES]; LANES];
                add_panel_product(&mut product, left, right);
                for (sum, &term) in tile.as_flattened_mut().iter_mut().zip(product.as_flattened()) {
                    *sum += f64::from(term);
                }
            }
        });
    }

    /// Row by row.
    pub fn matrix(&self) -> Vec<f64> {
        let size = self.size;
        let mut matrix = vec![0.0; size * size];
        for (band, top) in self.bands.iter().zip((0..).step_by(LANES)) {
            for (tile, left) in band.iter().zip((0..).step_by(LANES)) {
                for (entries, row) in tile.iter().zip(top..size) {
                    for (&entry, column) in entries.iter().zip(left..size) {
                        matrix[row * size + column] = entry;
                        matrix[column * size + row] = entry;
                    }
                }
            }
        }
        matrix
    }
}
