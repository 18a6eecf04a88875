//! Moves a point onto the constraints, and rounds it so that they still hold for the digits that are shown.

use super::SearchSpace;
use talweg_core::formula::Comparison;
use talweg_core::optim::constrained::quadratic::{Linear, nearest};
use talweg_core::scalar::{norm, sorted_by};

/// Newton's method needs one for linear constraints, and about eight for others.
const MAX_LINEARIZATIONS: usize = 16;
/// How far inside a strict inequality a point is put, as a share of the inputs' ranges.
const STRICT_MARGIN: f64 = 1e-7;
/// At a corner of a mixture, rounding alone could make the bounds contradict its sum.
const BOUND_SLACK: f64 = 1e-14;

impl SearchSpace {
    /// The numeric inputs that may be moved to satisfy a constraint.
    pub(super) fn movable_inputs(&self) -> Vec<usize> {
        let is_movable = |&input: &usize| {
            let is_constrained = self.constraints.iter().any(|constraint| constraint.involves(input));
            is_constrained && !self.inputs[input].is_held() && !self.is_set_by_candidates(input)
        };
        (0..self.inputs.len()).filter(is_movable).collect()
    }

    /// The constraints and bounds on a step of the `free` inputs, each in units of its width.
    fn step_constraints(&self, x: &[f64], free: &[usize], widths: &[f64]) -> Option<Vec<Linear>> {
        let mut linears = Vec::new();
        for relation in self.constraints.iter().flat_map(|constraint| constraint.linearized(x)) {
            let a: Vec<f64> = free.iter().zip(widths).map(|(&input, width)| relation.gradient[input] * width).collect();
            if norm(&a) > 0.0 && norm(&a).is_finite() && relation.value.is_finite() {
                let margin = if relation.sign == Comparison::Less { STRICT_MARGIN * norm(&a) } else { 0.0 };
                linears.push(Linear { a, c: relation.value + margin, is_equality: relation.sign == Comparison::Equal });
            } else if !relation.holds() {
                return None;
            }
        }
        for (position, (&input, width)) in free.iter().zip(widths).enumerate() {
            for (side, bound) in [-1.0, 1.0].into_iter().zip(self.inputs[input].scale().range) {
                let mut a = vec![0.0; free.len()];
                a[position] = side;
                linears.push(Linear { a, c: side * (x[input] - bound) / width - BOUND_SLACK, is_equality: false });
            }
        }
        Some(linears)
    }

    /// A point near `x` that satisfies the constraints, in which only the `free` inputs differ. It is not rounded.
    pub(super) fn project(&self, x: &[f64], free: &[usize]) -> Option<Vec<f64>> {
        let mut x = x.to_vec();
        for _ in 0..MAX_LINEARIZATIONS {
            if self.satisfies(&x) {
                return Some(x);
            }
            let widths: Vec<f64> = free.iter().map(|&input| self.inputs[input].scale().width_at(x[input])).collect();
            let step = nearest(&vec![0.0; free.len()], &self.step_constraints(&x, free, &widths)?)?.p;
            if norm(&step) == 0.0 {
                return None;
            }
            for ((&input, width), entry) in free.iter().zip(widths).zip(step) {
                let [low, high] = self.inputs[input].scale().range;
                x[input] = (x[input] + width * entry).clamp(low, high);
            }
        }
        None
    }

    /// `x`, in which inputs other than the `fixed` ones give way to the constraints. It is not rounded.
    pub fn adjusted(&self, x: &[f64], fixed: &[usize]) -> Option<Vec<f64>> {
        let mut free = self.movable_inputs();
        free.retain(|input| !fixed.contains(input));
        self.project(x, &free)
    }

    /// A point of the space near `target`, if one is found. The inputs that candidates set stay as they are.
    pub fn repair(&self, target: &[f64]) -> Option<Vec<f64>> {
        let mut x = target.to_vec();
        for (index, input) in self.inputs.iter().enumerate().filter(|(index, _)| !self.is_set_by_candidates(*index)) {
            x[index] = input.nearest(x[index]);
        }
        if self.satisfies(&x) {
            return Some(x);
        }

        // One input is rounded at a time, the coarsest first, and the finer ones take up its error.
        let mut free = sorted_by(&self.movable_inputs(), |&input| self.inputs[input].resolution(x[input]));
        x = self.project(&x, &free)?;
        while let Some(input) = free.pop() {
            x = self.inputs[input].roundings(x[input]).into_iter().find_map(|value| {
                let mut rounded = x.clone();
                rounded[input] = value;
                self.project(&rounded, &free)
            })?;
        }
        Some(x)
    }
}
