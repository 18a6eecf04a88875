//! Where the matrices are in a vector of weights, for the optimizers that treat each by itself.

use super::matrix;
use crate::scalar::Scalar;
use crate::vectors::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Any matrix but that of a network's last layer.
    Hidden,
    Output,
    /// One row.
    Bias,
}

/// What PyTorch calls a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Tensor {
    pub block: Block,
    pub role: Role,
}

/// Approximates UVᵀ of the singular value decomposition of a matrix, which is given row by row.
pub type Orthogonalize<S> = fn(&[S], [usize; 2]) -> Vec<S>;
/// Multiplies a matrix of m × k by one of k × n, given `[m, k, n]`.
type Product<S> = fn(&[S], &[S], [usize; 3]) -> Vec<S>;

/// A network brings its own arithmetic, which is faster than that of [`matrix`].
#[derive(Clone)]
pub struct Layout<S> {
    /// In the order of the weights, all of which they cover.
    pub tensors: Vec<Tensor>,
    pub product: Product<S>,
    pub orthogonalize: Orthogonalize<S>,
}

impl<S: Scalar> Layout<S> {
    /// Without `tensors`, the vector is one matrix of one row.
    pub(super) fn of_vector(tensors: &[Tensor], length: usize) -> Self {
        let row = Tensor { block: Block { first: 0, rows: 1, columns: length }, role: Role::Hidden };
        let tensors = if tensors.is_empty() { vec![row] } else { tensors.to_vec() };
        Self { tensors, product: matrix::product, orthogonalize: matrix::newton_schulz }
    }
}
