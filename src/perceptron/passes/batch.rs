//! Examples as the passes take them.

use crate::Examples;
use crate::simd::{Matrix, Real};

/// The forward pass reads them by feature, and the gradient of the first layer by example.
#[derive(Default)]
pub(crate) struct Inputs<T> {
    pub by_feature: Matrix<T>,
    pub by_example: Matrix<T>,
}

impl<T: Real> Inputs<T> {
    /// `values` has a row for each example.
    pub fn new(values: &[f64], features: usize) -> Self {
        let by_example = Matrix::new(values, features);
        Self { by_feature: by_example.transposed(), by_example }
    }
}

#[derive(Default)]
pub(super) struct Batch<T> {
    pub inputs: Inputs<T>,
    /// With a row for each output.
    pub targets: Matrix<T>,
}

impl<T: Real> Batch<T> {
    /// Becomes these `rows` of `examples`.
    pub fn assign(&mut self, examples: &Examples, rows: &[usize]) {
        let [features, outputs] = examples.widths();
        let Inputs { by_feature, by_example } = &mut self.inputs;
        by_example.assign_rows(rows.iter().map(|row| &examples.inputs[row * features..][..features]), features, 1.0);
        by_feature.assign_transposed(by_example);

        self.targets.reshape(outputs, rows.len());
        for output in 0..outputs {
            for (target, row) in self.targets.row_mut(output).iter_mut().zip(rows) {
                *target = T::of(examples.targets[row * outputs + output]);
            }
        }
    }
}
