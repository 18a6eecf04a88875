//! The KKT conditions at a paused point: as a table, and as arrows on the map.

use super::map::Scene;
use super::tables::rule_row;
use talweg_core::formula::typeset;
use talweg_core::optim::constrained::{FeasibleSet, Kkt};
use talweg_core::report::{Arrows, Body, Figure, Layer, Row, Table};
use talweg_core::scalar::{norm, plus_scaled};
use talweg_core::text::{format_significant, format_vector};

/// A smaller violation is not called one.
const ROUNDING: f64 = 1e-9;
/// Of more constraints, the table lists only the active ones, and at most so many.
const MAX_LISTED: usize = 12;

/// ∇c₁₂.
fn subscripted(name: &str, index: usize) -> String {
    let digit = |digit: u8| char::from_u32('₀' as u32 + u32::from(digit - b'0'));
    name.chars().chain((index + 1).to_string().bytes().filter_map(digit)).collect()
}

/// At a solution, the other arrows add up to the first.
pub(super) fn arrows(scene: &Scene, x: &[f64], kkt: &Kkt) -> Layer {
    let problem = &scene.landscape.problem;
    let zeros = vec![0.0; x.len()];
    let mut vectors =
        vec![("−∇f".into(), plus_scaled(&zeros, -1.0, &problem.formula.slope(x, &problem.constants).gradient))];
    let negligible = 0.02 * norm(&vectors[0].1);
    for (index, (linear, &lambda)) in kkt.constraints.iter().zip(&kkt.lambda).enumerate() {
        vectors.push((subscripted("λ", index) + &subscripted("∇c", index), plus_scaled(&zeros, lambda, &linear.a)));
    }
    let projected = vectors.into_iter().map(|(name, vector)| (name, scene.plane.project(&vector)));
    let vectors = projected.filter(|(_, vector)| norm(vector).is_finite() && norm(vector) > negligible).collect();
    Layer::Arrows(Arrows { from: scene.position(x), vectors, swatch: None })
}

fn constraint_rows(set: &FeasibleSet<f64>, x: &[f64], kkt: &Kkt) -> Vec<Row> {
    let violations = set.violations(x);
    let listed = (0..set.count()).filter(|&index| set.count() <= MAX_LISTED || kkt.is_active[index]).take(MAX_LISTED);
    let row = |index: usize| {
        let mut math = vec![format!("<mtext>{}:&#160;</mtext>", subscripted("c", index))];
        let typed = typeset::mathml(&set.constraints.relations[index].expr);
        math.push(if typed.len() < 3000 { typed } else { "<mi>⋯</mi>".into() });
        let state = match (!kkt.is_feasible && violations[index].abs() > ROUNDING, kkt.is_active[index]) {
            (true, _) => "violated",
            (false, true) => "active",
            (false, false) => "inactive",
        };
        let [c, lambda] = [kkt.constraints[index].c, kkt.lambda[index]].map(|value| format_significant(value, 3));
        rule_row(math, format!("{state}, c = {c}, λ = {lambda}"))
    };
    listed.map(row).collect()
}

pub(super) fn table(name: &str, set: &FeasibleSet<f64>, x: &[f64], kkt: &Kkt) -> Figure {
    let condition = |name: &str, holds: bool, detail: String| {
        rule_row(vec![format!("<mtext>{name}</mtext>")], if holds { "holds".into() } else { format!("fails{detail}") })
    };
    let by = |amount: f64| format!(" by {}", format_significant(amount, 2));
    let mut rows = vec![
        condition("Feasibility: c ≤ 0, or c = 0", kkt.is_feasible, by(set.violation(x))),
        condition("Stationarity: −∇f = Σλ∇c", kkt.is_stationary, by(norm(&kkt.residual))),
        condition("Signs: λ ≥ 0 for inequalities", kkt.has_right_signs, String::new()),
        condition("Complementarity: λc = 0", kkt.is_complementary, String::new()),
    ];
    rows.extend(constraint_rows(set, x, kkt));

    let mut caption =
        format!("{name} at x = {}. The conditions are tested to about four digits. ", format_vector(x, 4));
    caption += if kkt.is_degenerate {
        "The active constraints' gradients are dependent here, and no multipliers balance −∇f. This can happen even at a minimum."
    } else {
        "The multipliers are the method's own if it keeps any, and otherwise those that best balance −∇f."
    };
    Figure::new("kkt", "The KKT conditions", caption, Body::Table(Table { columns: vec![], rows }))
}
