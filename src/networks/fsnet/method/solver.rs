//! The classical solver: an augmented Lagrangian, with L-BFGS inside the box.

use super::program::ConstraintIndex;
use super::{Answer, LIMIT, Program};
use talweg_core::optim::bounded::Descent;
use talweg_core::optim::constrained::multipliers::Multipliers;
use talweg_core::vectors::add_scaled;

const MAX_ROUNDS: usize = 40;
const TOLERANCE: f64 = 1e-7;
const MAX_PENALTY: f64 = 1e6;

/// Its value and gradient. The `multipliers` are those of the inequalities, and then of the equalities.
fn augmented_lagrangian(program: &Program, x: &[f64], y: &[f64], multipliers: &Multipliers) -> (f64, Vec<f64>) {
    let (mut lagrangian, mut gradient) = program.objective(y);
    let constraint_gradient = program.weighted_gradient(x, y, |constraint, value| {
        let index = match constraint {
            ConstraintIndex::Inequality(index) => index,
            ConstraintIndex::Equality(index) => program.constraints.len() + index,
        };
        let (next, term) = multipliers.next(index, value);
        lagrangian += term;
        next
    });
    add_scaled(&mut gradient, 1.0, &constraint_gradient);
    (lagrangian, gradient)
}

/// A local solution, from A⁺x. `inverse` has the columns of A⁺.
pub fn solve(program: &Program, inverse: &[Vec<f64>], x: &[f64]) -> Answer {
    let mut y = program.least_norm_point(inverse, x);
    let mut evaluations = 0;
    let bounds = vec![[-LIMIT, LIMIT]; program.variables()];
    let descent = Descent { bounds: &bounds, steps: 400, tolerance: 1e-13 };

    let is_equality = [vec![false; program.constraints.len()], vec![true; x.len()]].concat();
    let mut multipliers = Multipliers::new(is_equality, 2.0, MAX_PENALTY);
    for _ in 0..MAX_ROUNDS {
        let lagrangian = &mut |y: &[f64]| {
            evaluations += 1;
            augmented_lagrangian(program, x, y, &multipliers)
        };
        y = descent.minimize(&y, lagrangian).0;
        if multipliers.update(&[program.inequality_values(x, &y), program.equality_values(x, &y)].concat()) < TOLERANCE
        {
            break;
        }
    }
    Answer { y, evaluations }
}
