//! Steepest descent, nonlinear conjugate gradients and BFGS (Nocedal and Wright, chapters 3, 5 and 6). They differ only
//! in the direction that they search along.

use super::line_search::{self, Conditions, LineSearch};
use super::{FullOracle, QuadraticModel, Search, Term};
use crate::error::Result;
use crate::optim::{Algorithm, Constructor, Family, Method, RateUnit, read_number};
use crate::scalar::{dot, norm, plus_scaled};
use crate::spec::{Choice, Param, Range, Reader};
use nalgebra::{DMatrix, DVector};

pub const STEEPEST_DESCENT: Method = Method {
    id: "steepest-descent",
    title: "Steepest descent",
    family: Family::Textbook,
    colour: 0,
    rate_unit: RateUnit::None,
    constructor: Constructor::new(|reader| algorithm(reader, Direction::Steepest)),
};

pub const NONLINEAR_CG: Method = Method {
    id: "nonlinear-cg",
    title: "Conjugate gradients",
    colour: 1,
    constructor: Constructor::new(|reader| {
        let options = Choice::list(&[("polak-ribiere", "Polak-Ribière"), ("fletcher-reeves", "Fletcher-Reeves")]);
        let beta = reader.choice(
            Param::new("beta", "β", "How much of the last direction is kept."),
            options,
            "polak-ribiere",
        )?;
        algorithm(reader, if beta == "polak-ribiere" { Direction::PolakRibiere } else { Direction::FletcherReeves })
    }),
    ..STEEPEST_DESCENT
};

pub const BFGS: Method = Method {
    id: "bfgs",
    title: "BFGS",
    colour: 2,
    constructor: Constructor::new(|reader| algorithm(reader, Direction::Bfgs)),
    ..STEEPEST_DESCENT
};

/// A run ends once its gradient has shrunk to this share of the first.
pub(super) const VANISHED: f64 = 1e-13;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Steepest,
    FletcherReeves,
    PolakRibiere,
    Bfgs,
}

fn algorithm(reader: &mut Reader, direction: Direction) -> Result<Algorithm> {
    // c₂ is as in SciPy, but for Fletcher-Reeves, which needs a tighter search.
    let (default, c2) = match direction {
        Direction::Steepest => ("backtracking", 0.9),
        Direction::FletcherReeves => ("wolfe", 0.1),
        Direction::PolakRibiere => ("wolfe", 0.4),
        Direction::Bfgs => ("wolfe", 0.9),
    };
    let options = Choice::list(&[("backtracking", "Backtracking"), ("wolfe", "Wolfe"), ("exact", "Exact")]);
    let kind = reader.choice(
        Param::new("line_search", "Line search", "How a step's length is found.").main(),
        options,
        default,
    )?;
    let param = Param::new("c2", "Curvature c₂", "A step must flatten the slope to this share.");
    let c2 =
        (kind == "wolfe").then(|| read_number(reader, param.number(c2, Range::closed(0.001, 0.999)))).transpose()?;

    Ok(Algorithm::search(move |setup| {
        let conditions = match &c2 {
            Some(c2) => Conditions::StrongWolfe { c2: setup.value(c2) },
            None if kind == "exact" => Conditions::Exact,
            None => Conditions::Armijo,
        };
        let size = if direction == Direction::Bfgs { setup.start.len() } else { 0 };
        Descent { direction, conditions, h: DMatrix::identity(size, size), last: None }
    }))
}

struct Step {
    /// The loss and the gradient where it began, and the gradient where it ended.
    loss: f64,
    g: Vec<f64>,
    next_g: Vec<f64>,
    first_slope: f64,
    beta: f64,
    search: LineSearch,
}

struct Descent {
    direction: Direction,
    conditions: Conditions,
    /// BFGS's estimate of the inverse Hessian.
    h: DMatrix<f64>,
    last: Option<Step>,
}

impl Descent {
    /// H ← (I − ρsyᵀ)H(I − ρysᵀ) + ρssᵀ, with ρ = 1/sᵀy. A pair without positive curvature is skipped.
    fn update_inverse_hessian(h: &mut DMatrix<f64>, last: &Step) {
        let s = last.search.length * DVector::from_column_slice(&last.search.direction);
        let y = DVector::from_vec(plus_scaled(&last.next_g, -1.0, &last.g));
        if s.dot(&y) > 1e-10 * s.norm() * y.norm() {
            let rho = 1.0 / s.dot(&y);
            let hy = &*h * &y;
            *h +=
                rho * (1.0 + rho * y.dot(&hy)) * &s * s.transpose() - rho * (&hy * s.transpose() + &s * hy.transpose());
        }
    }

    /// The direction p, and the β that it kept of the last one.
    fn direction(&mut self, g: &[f64]) -> (Vec<f64>, f64) {
        let steepest = Vec::from_iter(g.iter().map(|g| -g));
        let Some(last) = &self.last else { return (steepest, 0.0) };
        let beta = match self.direction {
            Direction::Steepest => 0.0,
            Direction::FletcherReeves => dot(g, g) / dot(&last.g, &last.g),
            Direction::PolakRibiere => (dot(g, &plus_scaled(g, -1.0, &last.g)) / dot(&last.g, &last.g)).max(0.0),
            Direction::Bfgs => {
                Self::update_inverse_hessian(&mut self.h, last);
                return ((&self.h * DVector::from_vec(steepest)).as_slice().to_vec(), 0.0);
            }
        };
        let p = plus_scaled(&steepest, beta, &last.search.direction);
        // It restarts if p points uphill.
        if dot(&p, g) < 0.0 { (p, beta) } else { (steepest, 0.0) }
    }

    /// Backtracking starts from 1. The others expect the gain of the last step (equation 3.60), as in SciPy.
    fn first_length(&self, loss: f64, g: &[f64], p: &[f64]) -> f64 {
        let gain = self.last.as_ref().map_or(norm(g) / 2.0, |last| last.loss - loss);
        let expected = 2.02 * gain / -dot(g, p);
        match (self.conditions, self.direction) {
            (Conditions::Armijo, _) => 1.0,
            (_, Direction::Bfgs) => expected.min(1.0),
            // These directions have no natural length.
            _ => expected.min(self.last.as_ref().map_or(1.0, |last| (10.0 * last.search.length).max(1.0))),
        }
    }
}

impl Search for Descent {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        let g = self.last.as_ref().map_or_else(|| oracle.gradient(x), |last| last.next_g.clone());
        let first_slope = self.last.as_ref().map_or(norm(&g), |last| last.first_slope);
        if norm(&g) <= VANISHED * first_slope {
            return None;
        }

        let loss = oracle.known_loss(x);
        let (p, beta) = self.direction(&g);
        let first_length = self.first_length(loss, &g, &p);
        let (end, search) = line_search::search(x, &g, p, (self.conditions, first_length), oracle)?;
        self.last = Some(Step { loss, g, next_g: end.g, first_slope, beta, search });
        Some(end.length)
    }

    fn terms(&self) -> Vec<Term> {
        let Some(Step { g, beta, search, .. }) = &self.last else { return vec![] };
        let mut terms = vec![Term::Direction("−g", "the way of steepest descent", g.iter().map(|g| -g).collect())];
        match self.direction {
            Direction::Steepest => {}
            Direction::Bfgs => {
                terms.push(Term::Direction("p", "−Hg, which leads to the model's minimum", search.direction.clone()));
                let hessian = self.h.clone().try_inverse();
                terms
                    .extend(hessian.map(|hessian| Term::Model(QuadraticModel { g: g.clone(), hessian, radius: None })));
            }
            _ => terms.extend([
                Term::Number("β", "the share of the last direction that is kept", *beta),
                Term::Direction("p", "−g + β times the last direction", search.direction.clone()),
            ]),
        }
        terms.push(Term::Line(search.clone()));
        terms
    }
}
