//! The classical solver: an augmented Lagrangian, with L-BFGS inside the box.

use super::{LIMIT, Program};
use talweg_core::optim::bounded::Descent;
use talweg_core::vectors::add_scaled;

const ROUNDS: usize = 40;
const FEASIBLE: f64 = 1e-7;
const STIFFEST: f64 = 1e6;

/// A local solution, from A⁺x. `inverse` has the columns of A⁺.
pub fn solve(program: &Program, inverse: &[Vec<f64>], x: &[f64]) -> Vec<f64> {
    let mut y = vec![0.0; program.q.len()];
    let bounds = vec![[-LIMIT, LIMIT]; program.q.len()];
    inverse.iter().zip(x).for_each(|(column, &x)| add_scaled(&mut y, x, column));
    let descent = Descent { bounds: &bounds, steps: 400, tolerance: 1e-13 };
    // For the inequalities, and then for the equalities.
    let mut multipliers = [vec![0.0; program.constraints.len()], vec![0.0; x.len()]];
    let mut stiffness = 2.0;
    let mut last_change = f64::INFINITY;
    for _ in 0..ROUNDS {
        let updated = |is_equality: bool, index: usize, level: f64| {
            let multiplier = multipliers[usize::from(is_equality)][index] + stiffness * level;
            if is_equality { multiplier } else { multiplier.max(0.0) }
        };
        let lagrangian = &mut |y: &[f64]| {
            let (mut value, mut gradient) = program.objective(y);
            let pull = program.weighted_gradient(x, y, |is_equality, index, level| {
                let weight = updated(is_equality, index, level);
                value += (weight.powi(2) - multipliers[usize::from(is_equality)][index].powi(2)) / (2.0 * stiffness);
                weight
            });
            add_scaled(&mut gradient, 1.0, &pull);
            (value, gradient)
        };
        y = descent.minimize(&y, lagrangian).0;
        let [equalities, inequalities] = program.levels(x, &y);
        let next = [(false, inequalities), (true, equalities)].map(|(is_equality, levels)| {
            levels.iter().enumerate().map(|(index, &level)| updated(is_equality, index, level)).collect::<Vec<_>>()
        });
        // This bounds the violation, and the slack of every inequality that still has a multiplier.
        let changes = next.iter().flatten().zip(multipliers.iter().flatten());
        let change = changes.map(|(next, last)| (next - last).abs() / stiffness).fold(0.0, f64::max);
        if change < FEASIBLE {
            break;
        }
        if change > 0.25 * last_change {
            stiffness = STIFFEST.min(4.0 * stiffness);
        }
        (multipliers, last_change) = (next, change);
    }
    y
}
