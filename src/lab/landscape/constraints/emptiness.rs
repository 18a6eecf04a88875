//! Says that no point is feasible, and which constraints are to blame.

use super::minima::lattice;
use super::readings;
use crate::landscape::field::Plane;
use std::sync::Arc;
use talweg_core::optim::bounded::Descent;
use talweg_core::optim::constrained::quadratic::{Linear, nearest};
use talweg_core::optim::constrained::{Constraints, FeasibleSet};
use talweg_core::scalar::{plus_scaled, sorted_by};
use talweg_core::text::{format_significant, format_vector};

const MAX_NAMED: usize = 6;

/// Linear constraints that contradict each other, and would not without any one of them.
fn linear_conflict(set: &FeasibleSet<f64>, dimension: usize) -> Option<Vec<usize>> {
    let origin = vec![0.0; dimension];
    let all = set.linearized(&origin);
    let contradict = |indices: &[usize]| {
        let chosen: Vec<Linear> = indices.iter().map(|&index| all[index].clone()).collect();
        nearest(&origin, &chosen).is_none()
    };
    let mut conflict = Vec::from_iter((0..set.count()).filter(|&index| set.constraints.is_linear(index, dimension)));
    if !contradict(&conflict) {
        return None;
    }
    for index in conflict.clone() {
        let without = Vec::from_iter(conflict.iter().copied().filter(|&other| other != index));
        if contradict(&without) {
            conflict = without;
        }
    }
    Some(conflict)
}

/// The point with the least sum of squared violations that a descent from `start` finds.
fn least_violation(set: &FeasibleSet<f64>, start: &[f64]) -> Vec<f64> {
    let descent = Descent { bounds: &vec![[-1e12, 1e12]; start.len()], steps: 300, tolerance: 0.0 };
    let squared_violation = &mut |x: &[f64]| {
        let violated = set.linearized(x).into_iter().filter(|linear| linear.is_equality || linear.c > 0.0);
        violated.fold((0.0, vec![0.0; x.len()]), |(sum, g), Linear { a, c, .. }| {
            (sum + c * c / 2.0, plus_scaled(&g, c, &a))
        })
    };
    descent.minimize(start, squared_violation).0
}

/// `None` if a feasible point is found, from the `plane`'s own point or from within the `bounds`.
pub fn why_empty(constraints: &Arc<Constraints>, plane: &Plane, bounds: &[[f64; 2]]) -> Option<String> {
    let set = constraints.set();
    let names = readings(constraints);
    let listed = |indices: &[usize]| {
        let list = Vec::from_iter(indices.iter().take(MAX_NAMED).map(|&index| names[index].as_str())).join("; ");
        if indices.len() > MAX_NAMED { format!("{list}; and {} more", indices.len() - MAX_NAMED) } else { list }
    };
    if let Some(conflict) = linear_conflict(&set, bounds.len()) {
        return Some(format!(
            "The feasible set is empty. These constraints contradict each other: {}.",
            listed(&conflict)
        ));
    }

    let starts = [vec![plane.through.clone()], lattice(plane, bounds)].concat();
    let ends = Vec::from_iter(starts.iter().map(|start| least_violation(&set, start)));
    let best = &sorted_by(&ends, |end| set.violation(end))[0];
    if set.holds(best, 1e-6) {
        return None;
    }
    let violation = set.violation(best);
    let violations = set.violations(best);
    let violated = Vec::from_iter((0..set.count()).filter(|&index| violations[index] >= 1e-3 * violation));
    Some(format!(
        "The feasible set seems to be empty: no feasible point was found from {} starts. The nearest, {}, misses by {}: {}.",
        starts.len(),
        format_vector(best, 3),
        format_significant(violation, 3),
        listed(&violated)
    ))
}
