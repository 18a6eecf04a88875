//! Frank-Wolfe (1956) on a polytope or a ball: x ← x + γ(s − x), where s is the feasible point that is furthest downhill.

use super::quadratic::{Linear, nearest};
use super::sqp::SQP;
use super::{Constraints, FeasibleSet};
use crate::error::Result;
use crate::optim::searches::{Ending, FullOracle, Search, Term};
use crate::optim::{Algorithm, Constructor, Method};
use crate::scalar::{dot, norm, plus_scaled};
use crate::spec::{Choice, Param, Reader};
use std::sync::Arc;

pub const FRANK_WOLFE: Method =
    Method { id: "frank-wolfe", title: "Frank-Wolfe", colour: 7, constructor: Constructor::new(read), ..SQP };

/// The point of a polytope that is nearest to one so many of its sizes downhill is a vertex that solves the linear program.
const FAR: f64 = 1e8;
const BISECTIONS: usize = 40;

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let options = Choice::list(&[("decaying", "2/(t + 2)"), ("exact", "Exact")]);
    let is_exact =
        reader.choice(Param::new("step", "Step γ", "How far it goes towards s.").main(), options, "decaying")?
            == "exact";
    Ok(Algorithm::search(move |setup| FrankWolfe {
        set: FeasibleSet::of(setup),
        is_exact,
        t: 0.0,
        terms: None,
        is_empty: false,
    }))
}

/// The point of the set that minimizes gᵀs, or `None` if it is empty. If it has no such point, this is far away.
fn furthest_downhill(set: &FeasibleSet<f64>, x: &[f64], g: &[f64]) -> Option<Vec<f64>> {
    if let Some((centre, radius)) = set.ball(x.len()) {
        return (radius >= 0.0).then(|| plus_scaled(&centre, -radius / norm(g), g));
    }
    let faces = set.linearized(x);
    let size = |face: &Linear| face.c.abs() / norm(&face.a).max(1e-300);
    let far = FAR * faces.iter().map(size).fold(1e-9, f64::max);
    let rough = nearest(&plus_scaled(&vec![0.0; x.len()], -far / norm(g), g), &faces)?;
    // From so far away, the vertex has lost eight digits.
    let held =
        |(face, &lambda): (&Linear, &f64)| Linear { is_equality: lambda != 0.0 || face.is_equality, ..face.clone() };
    let exact = nearest(&rough.p, &Vec::from_iter(faces.iter().zip(&rough.lambda).map(held)));
    Some(plus_scaled(x, 1.0, &exact.unwrap_or(rough).p))
}

/// Whether the constraints make a ball, or a polytope that is bounded or empty.
pub(super) fn suits(constraints: &Arc<Constraints>, dimension: usize) -> bool {
    let set = constraints.set();
    if set.ball(dimension).is_some() {
        return true;
    }
    // It is bounded if no direction leads on for ever. n + 1 directions span all others.
    let through_origin = |face: Linear| Linear { c: 0.0, ..face };
    let cone = Vec::from_iter(set.linearized(&vec![0.0; dimension]).into_iter().map(through_origin));
    let direction = |axis: usize| {
        Vec::from_iter((0..dimension).map(|index| if axis == dimension { -1.0 } else { f64::from(index == axis) }))
    };
    (0..set.count()).all(|index| constraints.is_linear(index, dimension))
        && (0..=dimension).all(|axis| nearest(&direction(axis), &cone).is_some_and(|solution| norm(&solution.p) < 1e-9))
}

struct FrankWolfe {
    set: FeasibleSet<f64>,
    is_exact: bool,
    t: f64,
    /// The last step's ends, γ and gap.
    terms: Option<([Vec<f64>; 2], f64, f64)>,
    is_empty: bool,
}

/// The γ up to 1 at which the slope along `d` vanishes, by bisection.
fn exact_step(x: &[f64], d: &[f64], oracle: &mut dyn FullOracle) -> f64 {
    let mut descends = |gamma: f64| dot(&oracle.gradient(&plus_scaled(x, gamma, d)), d) < 0.0;
    if descends(1.0) {
        return 1.0;
    }
    (1..=BISECTIONS as i32).fold(0.0, |gamma, bit| {
        let further = gamma + 0.5_f64.powi(bit);
        if descends(further) { further } else { gamma }
    })
}

impl Search for FrankWolfe {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        let g = oracle.gradient(x);
        let is_inside = self.set.holds(x, super::FEASIBLE);
        // Where the ground is flat, any point of the set will do.
        let s = furthest_downhill(&self.set, x, &if norm(&g) > 0.0 { g.clone() } else { vec![1.0; x.len()] });
        self.is_empty = s.is_none();
        let s = s?;
        let d = plus_scaled(&s, -1.0, x);
        let gap = -dot(&g, &d);
        if is_inside && gap <= 1e-14 * norm(&g) * norm(x) {
            return None;
        }

        // The first step from outside must go all the way.
        let gamma = if self.is_exact && is_inside { exact_step(x, &d, oracle) } else { 2.0 / (self.t + 2.0) };
        self.terms = Some(([x.to_vec(), s], gamma, gap));
        self.t += 1.0;
        x.copy_from_slice(&plus_scaled(x, gamma, &d));
        (gamma > 0.0).then_some(gamma)
    }

    fn terms(&self) -> Vec<Term> {
        let Some((ends, gamma, gap)) = self.terms.clone() else { return vec![] };
        vec![
            Term::Points("s, the feasible point that is furthest downhill", vec![ends[1].clone()]),
            Term::Number("γ", "the share of the way to s", gamma),
            Term::Number("G", "the gap gᵀ(x − s), which bounds f − f* if f is convex", gap),
            Term::Way(ends.to_vec()),
        ]
    }

    fn ending(&self) -> Ending {
        if self.is_empty { Ending::Infeasible } else { Ending::Converged }
    }
}
