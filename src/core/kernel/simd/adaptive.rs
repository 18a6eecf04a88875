//! What Adam, RMSprop and Adagrad do to a coordinate, as one operation.
//!
//! Its root and its division take as long as the rest of a step, but on a unit of their own. A processor looks too
//! short a way ahead to overlap the two. So two blocks of cells take turns, and each makes the other's updates, a few
//! vectors at a time, between the instructions of its own step.

use super::instruction::Operand;
use crate::graph::Id;
use crate::kernel::lowered::{Lowered, Op, Operator, Transform};

/// next = decay · current + weight · input, which is then used times `unbias`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Average<S, U> {
    pub current: S,
    pub next: S,
    pub decay: U,
    pub weight: U,
    pub unbias: U,
}

/// next = x − rate · (mean / (√mean_square + eps)), in this order of operations.
///
/// `S` locates a value that differs between lanes, and `U` one that does not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Update<S, U> {
    pub gradient: S,
    /// Without it, the gradient takes its place.
    pub mean: Option<Average<S, U>>,
    pub mean_square: Average<S, U>,
    pub eps: U,
    pub rate: Operand<S, U>,
    pub x: S,
    pub next: S,
}

impl<S: Copy, U: Copy> Update<S, U> {
    pub fn map<T, V>(&self, mut slot: impl FnMut(S) -> T, uniform: impl Fn(U) -> V) -> Update<T, V> {
        let mut average = |Average { current, next, decay, weight, unbias }| Average {
            current: slot(current),
            next: slot(next),
            decay: uniform(decay),
            weight: uniform(weight),
            unbias: uniform(unbias),
        };
        Update {
            mean: self.mean.map(&mut average),
            mean_square: average(self.mean_square),
            gradient: slot(self.gradient),
            eps: uniform(self.eps),
            rate: match self.rate {
                Operand::Slot(rate) => Operand::Slot(slot(rate)),
                Operand::Uniform(rate) => Operand::Uniform(uniform(rate)),
            },
            x: slot(self.x),
            next: slot(self.next),
        }
    }
}

/// Where a value is, in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// The value of this operation, which the step must keep.
    Value(Id),
    /// The next value of the carry with this index, which the update writes.
    Next(usize),
}

fn operands(lowered: &Lowered, id: Id, wanted: Operator) -> Option<[Id; 2]> {
    match lowered.ops[id] {
        Op::Binary(operator, a, b) if operator == wanted => Some([a, b]),
        _ => None,
    }
}

/// `id` as a uniform factor, which may be 1, and the rest.
fn scaled(lowered: &Lowered, id: Id) -> [Id; 2] {
    match operands(lowered, id, Operator::Mul) {
        Some([a, b]) if lowered.ops[a].is_uniform() => [a, b],
        Some([a, b]) if lowered.ops[b].is_uniform() => [b, a],
        _ => [lowered.one, id],
    }
}

/// The carried average that `id` is, and its input.
fn average(lowered: &Lowered, id: Id) -> Option<(Average<Place, Id>, Id)> {
    let [unbias, next] = scaled(lowered, id);
    let [[decay, current], [weight, input]] = operands(lowered, next, Operator::Add)?.map(|term| scaled(lowered, term));
    let carry = lowered.carries.iter().position(|carry| carry.current == current && carry.next == next)?;
    Some((Average { current: Place::Value(current), next: Place::Next(carry), decay, weight, unbias }, input))
}

/// The update that gives the next value of the carry with this index, if it has that form.
pub(super) fn recognize(lowered: &Lowered, carry: usize) -> Option<Update<Place, Id>> {
    let [x, step] = operands(lowered, lowered.carries[carry].next, Operator::Sub)?;
    let [rate, ratio] = operands(lowered, step, Operator::Mul)?;
    let [numerator, denominator] = operands(lowered, ratio, Operator::Div)?;
    let [root, eps] = operands(lowered, denominator, Operator::Add)?;
    let Op::Unary(Transform::Sqrt, radicand) = lowered.ops[root] else { return None };

    let (mean_square, square) = average(lowered, radicand)?;
    let [gradient, _] = operands(lowered, square, Operator::Mul).filter(|[a, b]| a == b)?;
    let mean = average(lowered, numerator).filter(|&(_, input)| input == gradient).map(|(mean, _)| mean);
    let rate = if lowered.ops[rate].is_uniform() { Operand::Uniform(rate) } else { Operand::Slot(Place::Value(rate)) };
    let fits = (mean.is_some() || numerator == gradient) && lowered.ops[eps].is_uniform();
    let [gradient, x] = [gradient, x].map(Place::Value);
    fits.then_some(Update { gradient, mean, mean_square, eps, rate, x, next: Place::Next(carry) })
}
