//! A model on some rows: its residuals, their loss, and its linearization.

use super::extended::Extended;
use super::lanes::{Lanes, WIDTH};
use nalgebra::{DMatrix, DVector};
use serde::Serialize;
use talweg_core::formula::Formula;
use talweg_core::scalar::{Scalar, max_abs};

/// Residuals below this share of the observations have lost half their digits to rounding.
const ALMOST_EXACT: f64 = 1e-9;

#[derive(Clone, Default)]
pub struct Rows {
    /// One column for each of the model's constants.
    pub inputs: Vec<Vec<f64>>,
    pub observed: Vec<f64>,
    /// What each residual is multiplied by.
    pub root_weights: Vec<f64>,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.observed.len()
    }

    pub fn chosen(&self, rows: &[usize]) -> Self {
        let pick = |column: &Vec<f64>| rows.iter().map(|&row| column[row]).collect();
        Self {
            inputs: self.inputs.iter().map(pick).collect(),
            observed: pick(&self.observed),
            root_weights: pick(&self.root_weights),
        }
    }
}

/// A function ρ of a squared residual, in units of the scale. They are SciPy's.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Loss {
    Squares,
    Huber,
    SoftL1,
    Cauchy,
}

impl Loss {
    /// ρ(z), ρ′(z) and ρ″(z).
    pub fn at(self, z: f64) -> [f64; 3] {
        match self {
            Self::Huber if z > 1.0 => [2.0 * z.sqrt() - 1.0, 1.0 / z.sqrt(), -0.5 / (z * z.sqrt())],
            Self::Squares | Self::Huber => [z, 1.0, 0.0],
            Self::SoftL1 => {
                let root = (1.0 + z).sqrt();
                [2.0 * z / (root + 1.0), 1.0 / root, -0.5 / root.powi(3)]
            }
            Self::Cauchy => [libm::log1p(z), 1.0 / (1.0 + z), -1.0 / (1.0 + z).powi(2)],
        }
    }

    /// The scale, in standard deviations, at which it keeps 95% of the efficiency of least squares on normal errors.
    pub fn efficient_scale(self) -> f64 {
        [1.0, 1.345, 1.287, 2.385][self as usize]
    }
}

/// The R of a QR factorization of [J r], which takes one row at a time. Unlike JᵀJ, it keeps all of J's digits.
pub struct Triangle {
    /// Row by row, with a column for r.
    entries: Vec<f64>,
    size: usize,
}

impl Triangle {
    fn new(size: usize) -> Self {
        Self { entries: vec![0.0; size * (size + 1)], size }
    }

    /// By Givens rotations, which use up `row`.
    pub fn add(&mut self, row: &mut [f64]) {
        for (column, own) in self.entries.chunks_exact_mut(self.size + 1).enumerate() {
            let length = (own[column] * own[column] + row[column] * row[column]).sqrt();
            if row[column] == 0.0 || length == 0.0 {
                continue;
            }
            let cos = own[column] / length;
            let sin = row[column] / length;
            for (own, new) in own[column..].iter_mut().zip(&mut row[column..]) {
                (*own, *new) = (cos * *own + sin * *new, cos * *new - sin * *own);
            }
        }
    }

    pub fn is_finite(&self) -> bool {
        self.entries.iter().all(|entry| entry.is_finite())
    }

    pub fn r(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.size, self.size, |row, column| self.entries[row * (self.size + 1) + column])
    }

    /// Qᵀr, the part of the residuals that the parameters can explain.
    pub fn projection(&self) -> DVector<f64> {
        DVector::from_fn(self.size, |row, _| self.entries[row * (self.size + 1) + self.size])
    }

    /// The length of each column of J.
    pub fn column_norms(&self) -> DVector<f64> {
        DVector::from_iterator(self.size, self.r().column_iter().map(|column| column.norm()))
    }
}

#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub model: &'a Formula,
    pub rows: &'a Rows,
    pub loss: Loss,
    pub scale: f64,
}

impl Objective<'_> {
    /// Calls `visit` with the first row of each block, the number of its rows, and its inputs.
    fn each_block(&self, visit: &mut dyn FnMut(usize, usize, &[Lanes])) {
        let count = self.rows.count();
        let mut inputs = Vec::new();
        for first in (0..count).step_by(WIDTH) {
            let block = |column: &Vec<f64>| Lanes(std::array::from_fn(|lane| column[(first + lane).min(count - 1)]));
            inputs.clear();
            inputs.extend(self.rows.inputs.iter().map(block));
            visit(first, WIDTH.min(count - first), &inputs);
        }
    }

    /// NaN where the model is undefined.
    pub fn predictions(&self, parameters: &[f64]) -> Vec<f64> {
        let parameters = Vec::from_iter(parameters.iter().map(|&value| Lanes::of(value)));
        let mut predictions = Vec::with_capacity(self.rows.count());
        self.each_block(&mut |_, count, inputs| {
            let (value, undefined) = self.model.value(&parameters, inputs);
            predictions.extend(&undefined.select(Lanes::of(f64::NAN), value).0[..count]);
        });
        predictions
    }

    /// Observed minus predicted, with the weights.
    pub fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        let Rows { observed, root_weights, .. } = self.rows;
        let predictions = self.predictions(parameters);
        (0..predictions.len()).map(|row| root_weights[row] * (observed[row] - predictions[row])).collect()
    }

    /// The same, in extended precision if they are almost 0.
    pub fn precise_residuals(&self, parameters: &[f64]) -> Vec<f64> {
        let Rows { inputs, observed, root_weights } = self.rows;
        let mut residuals = self.residuals(parameters);
        if max_abs(&residuals) > ALMOST_EXACT * max_abs(observed) * max_abs(root_weights) {
            return residuals;
        }
        let parameters = Vec::from_iter(parameters.iter().map(|&value| Extended::of(value)));
        for (row, residual) in residuals.iter_mut().enumerate() {
            let inputs = Vec::from_iter(inputs.iter().map(|column| Extended::as_typed(column[row])));
            let precise = (Extended::as_typed(observed[row]) - self.model.value(&parameters, &inputs).0).rounded();
            // Extended numbers have no infinity, which a model may pass through.
            if precise.is_finite() {
                *residual = root_weights[row] * precise;
            }
        }
        residuals
    }

    /// A residual's term of the cost, and its weight in the linearization.
    fn term(&self, residual: f64) -> [f64; 2] {
        if self.loss == Loss::Squares {
            return [residual * residual, 1.0];
        }
        let [rho, slope, _] = self.loss.at((residual / self.scale).powi(2));
        [self.scale * self.scale * rho, slope]
    }

    /// For least squares, the residual sum of squares.
    pub fn cost(&self, parameters: &[f64]) -> f64 {
        self.residuals(parameters).iter().map(|&residual| self.term(residual)[0]).sum()
    }

    /// Gives the cost. `visit` gets each row of [J r], where r is predicted minus observed, times the root of its weight.
    fn each_row(&self, parameters: &[f64], visit: &mut dyn FnMut(&mut [f64])) -> f64 {
        let Rows { observed, root_weights, .. } = self.rows;
        let spread = Vec::from_iter(parameters.iter().map(|&value| Lanes::of(value)));
        let mut row = vec![0.0; parameters.len() + 1];
        let mut cost = 0.0;
        self.each_block(&mut |first, count, inputs| {
            let slope = self.model.slope(&spread, inputs);
            for lane in 0..count {
                let predicted = slope.undefined.0[lane].select(f64::NAN, slope.value.0[lane]);
                let difference = predicted - observed[first + lane];
                let [term, weight] = self.term(root_weights[first + lane] * difference);
                let factor = root_weights[first + lane] * weight.sqrt();
                let entries = slope.gradient.iter().map(|derivative| derivative.0[lane]).chain([difference]);
                row.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = factor * entry);
                visit(&mut row);
                cost += term;
            }
        });
        cost
    }

    /// The cost, and the reweighted least-squares problem that has its gradient.
    pub fn linearized(&self, parameters: &[f64]) -> (f64, Triangle) {
        let mut triangle = Triangle::new(parameters.len());
        (self.each_row(parameters, &mut |row| triangle.add(row)), triangle)
    }

    /// Half the mean cost of a row, and its gradient.
    pub fn mean_loss_and_gradient(&self, parameters: &[f64]) -> (f64, Vec<f64>) {
        let count = self.rows.count() as f64;
        let mut gradient = vec![0.0; parameters.len()];
        let cost = self.each_row(parameters, &mut |row| {
            let residual = row[parameters.len()] / count;
            gradient.iter_mut().zip(row).for_each(|(sum, derivative)| *sum += residual * *derivative);
        });
        (cost / (2.0 * count), gradient)
    }
}
