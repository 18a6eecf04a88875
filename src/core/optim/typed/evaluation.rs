//! Evaluates a line of a typed rule. A value is one number, or one for each coordinate.

use crate::formula::{Expr, Function, builtin_constant};
use crate::optim::matrix::transposed;
use crate::optim::rules::Oracle;
use crate::optim::{Layout, Role, Tensor};
use crate::random::Distribution;
use crate::scalar::{Binary, Scalar, dot, max_abs, norm, sum};
use std::borrow::Cow;

pub(super) type Values<S> = [(String, Vec<S>)];

pub(super) struct Environment<'a, 'o, S> {
    pub values: &'a Values<S>,
    pub layout: &'a Layout<S>,
    pub peak: S,
    /// Where the step began.
    pub start: &'a [S],
    /// An init line has none.
    pub oracle: Option<&'a mut (dyn Oracle<S> + 'o)>,
}

pub(super) fn look_up<'a, S: Scalar>(values: &'a Values<S>, name: &str) -> Cow<'a, [S]> {
    match values.iter().find(|(known, _)| known == name) {
        Some((_, value)) => value.into(),
        None => vec![S::of(builtin_constant(name).unwrap_or(0.0))].into(),
    }
}

/// A single number stands for all coordinates.
pub(super) fn broadcast<S: Scalar>(value: Cow<[S]>, length: usize) -> Cow<[S]> {
    if value.len() == length { value } else { vec![value[0]; length].into() }
}

/// It reuses the memory of `a`, if that is an intermediate result.
fn each<S: Scalar>(a: Cow<[S]>, op: impl Fn(S) -> S) -> Vec<S> {
    let mut result = a.into_owned();
    for entry in &mut result {
        *entry = op(*entry);
    }
    result
}

fn pairwise<S: Scalar>(a: Cow<[S]>, b: Cow<[S]>, op: impl Fn(S, S) -> S) -> Vec<S> {
    if let [b] = b[..] {
        return each(a, |a| op(a, b));
    }
    if let [a] = a[..] {
        return each(b, |b| op(a, b));
    }
    let mut result = a.into_owned();
    for (a, &b) in result.iter_mut().zip(&*b) {
        *a = op(*a, b);
    }
    result
}

/// Each common operation has a loop of its own, because a network has thousands of coordinates.
fn binary<S: Scalar>(op: Binary, a: Cow<[S]>, b: Cow<[S]>) -> Vec<S> {
    match op {
        Binary::Add => pairwise(a, b, |a, b| a + b),
        Binary::Sub => pairwise(a, b, |a, b| a - b),
        Binary::Mul => pairwise(a, b, |a, b| a * b),
        Binary::Div => pairwise(a, b, |a, b| a / b),
        _ => pairwise(a, b, |a, b| a.binary(op, b)),
    }
}

/// Any other elementwise `expr`, one coordinate at a time.
fn by_coordinate<S: Scalar>(expr: &Expr, operands: &[Cow<[S]>]) -> Vec<S> {
    let length = operands.iter().map(|operand| operand.len()).max().unwrap_or(1);
    let mut numbers = Vec::from_iter(operands.iter().map(|operand| operand[0]));
    let at = |index: usize| {
        for (number, operand) in numbers.iter_mut().zip(operands) {
            *number = operand.get(index).copied().unwrap_or(*number);
        }
        expr.combine(&numbers)
    };
    (0..length).map(at).collect()
}

fn mean<S: Scalar>(values: &[S]) -> S {
    sum(values.iter().copied()) / S::of(values.len() as f64)
}

fn row_means<S: Scalar>(matrix: &[S], columns: usize) -> Vec<S> {
    matrix.chunks(columns).flat_map(|row| vec![mean(row); columns]).collect()
}

impl<'a, S: Scalar> Environment<'a, '_, S> {
    pub fn evaluate(&mut self, expr: &Expr) -> Cow<'a, [S]> {
        Cow::Owned(match expr {
            Expr::Name(name, _) => return look_up(self.values, name),
            Expr::Chain(first, rest) => {
                let first = self.evaluate(first);
                return rest.iter().fold(first, |left, (op, term)| binary(*op, left, self.evaluate(term)).into());
            }
            Expr::Negate(a) => each(self.evaluate(a), |a| -a),
            Expr::Power(a, b) if **b == Expr::Number(2.0) => each(self.evaluate(a), S::squared),
            Expr::Call(Function::Sqrt, arguments) => each(self.evaluate(&arguments[0]), S::sqrt),
            Expr::Call(Function::Sign, arguments) => each(self.evaluate(&arguments[0]), S::sign),
            _ => {
                let operands = Vec::from_iter(expr.children().into_iter().map(|child| self.evaluate(child)));
                match expr {
                    Expr::Call(function, _) if !function.is_elementwise() => self.call(*function, &operands),
                    _ => by_coordinate(expr, &operands),
                }
            }
        })
    }

    fn call(&mut self, function: Function, arguments: &[Cow<[S]>]) -> Vec<S> {
        let n = self.start.len();
        let vector = |index: usize| broadcast(Cow::Borrowed(&arguments[index]), n);
        if function.knows_layers() {
            let argument = if arguments.is_empty() { self.start.into() } else { vector(0) };
            let of_layer = |tensor: &Tensor| self.call_on_layer(function, &argument[tensor.block.range()], tensor);
            return Vec::from_iter(self.layout.tensors.iter().map(of_layer)).concat();
        }
        let number = match (function, &mut self.oracle) {
            (Function::Grad, Some(oracle)) => return oracle.gradient(&vector(0)),
            (Function::Hvp, Some(oracle)) => return oracle.hessian_product(self.start, &vector(0)),
            (Function::Randn, Some(oracle)) => return (0..n).map(|_| oracle.draw(Distribution::Normal)).collect(),
            (Function::Loss, Some(oracle)) => oracle.loss(&vector(0)),
            (Function::Rand, Some(oracle)) => oracle.draw(Distribution::Uniform),
            (Function::Peak, _) => self.peak,
            (Function::Norm, _) => norm(&arguments[0]),
            (Function::MaxAbs, _) => max_abs(&arguments[0]),
            (Function::Sum, _) => sum(vector(0).iter().copied()),
            (Function::Mean, _) => mean(&vector(0)),
            (Function::Dot, _) => dot(&vector(0), &vector(1)),
            _ => S::of(f64::NAN),
        };
        vec![number]
    }

    fn call_on_layer(&self, function: Function, matrix: &[S], tensor: &Tensor) -> Vec<S> {
        let [rows, columns] = tensor.block.shape();
        let number = match function {
            Function::Orthogonalize => return (self.layout.orthogonalize)(matrix, [rows, columns]),
            Function::RowMean => return row_means(matrix, columns),
            Function::ColumnMean => return transposed(&row_means(&transposed(matrix, columns), rows), rows),
            Function::LayerNorm => norm(matrix),
            Function::LayerMaxAbs => max_abs(matrix),
            Function::LayerSum => sum(matrix.iter().copied()),
            Function::LayerMean => mean(matrix),
            Function::Rows => S::of(rows as f64),
            Function::Columns => S::of(columns as f64),
            Function::Hidden => S::of(f64::from(tensor.role == Role::Hidden)),
            _ => S::of(f64::NAN),
        };
        vec![number; matrix.len()]
    }
}
