//! Trust regions, by the dogleg and by Steihaug's conjugate gradients (Nocedal and Wright, algorithms 4.1 and 7.2). The
//! constants are SciPy's. A step that is refused counts too, and stays where it is.

use super::descent::{STEEPEST_DESCENT, VANISHED};
use super::{FullOracle, QuadraticModel, Search, Term};
use crate::error::Result;
use crate::optim::linear::square_matrix;
use crate::optim::{Algorithm, Constructor, Method, read_number};
use crate::scalar::{norm, plus_scaled};
use crate::spec::{Choice, Param, Range, Reader};
use nalgebra::{DMatrix, DVector};

pub const TRUST_REGION: Method = Method {
    id: "trust-region",
    title: "Trust region",
    colour: 5,
    constructor: Constructor::new(read),
    ..STEEPEST_DESCENT
};

/// A step is taken if it gains this share of what the model predicts.
const ETA: f64 = 0.15;
/// In multiples of the first radius.
const MAX_RADIUS: f64 = 1000.0;

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("subproblem", "Step", "How the model is minimized within the region.").main();
    let is_dogleg =
        reader.choice(param, Choice::list(&[("dogleg", "Dogleg"), ("steihaug", "Steihaug")]), "dogleg")? == "dogleg";
    let param = Param::new("radius", "First radius", "How far the model is trusted at the start.");
    let radius = read_number(reader, param.number(1.0, Range::POSITIVE.log_slider(0.01, 10.0)))?;
    Ok(Algorithm::search(move |setup| {
        let radius = setup.value(&radius);
        TrustRegion { is_dogleg, radius, max_radius: MAX_RADIUS * radius.max(1.0), ..TrustRegion::default() }
    }))
}

/// The model m(p) = gᵀp + ½pᵀBp, within a radius.
struct Subproblem<'a> {
    g: DVector<f64>,
    b: &'a DMatrix<f64>,
    radius: f64,
}

/// The corners of the way to a step, which is the last of them, and whether that is on the boundary.
type Way = (Vec<DVector<f64>>, bool);

impl Subproblem<'_> {
    fn value(&self, p: &DVector<f64>) -> f64 {
        self.g.dot(p) + p.dot(&(self.b * p)) / 2.0
    }

    /// The points where the line z + τd meets the boundary, backwards and forwards.
    fn crossings(&self, z: &DVector<f64>, d: &DVector<f64>) -> [DVector<f64>; 2] {
        let [a, b, c] = [d.dot(d), 2.0 * z.dot(d), z.dot(z) - self.radius.powi(2)];
        let q = b + (b * b - 4.0 * a * c).sqrt().copysign(b);
        let [first, second] = [-q / (2.0 * a), -2.0 * c / q];
        [first.min(second), first.max(second)].map(|tau| z + tau * d)
    }

    /// Where the model is not convex, this gives the Cauchy point.
    fn dogleg(&self) -> Way {
        let newton = self.b.clone().cholesky().map(|factors| -factors.solve(&self.g));
        if let Some(newton) = newton.clone().filter(|newton| newton.norm() < self.radius) {
            return (vec![newton], false);
        }
        let curvature = self.g.dot(&(self.b * &self.g));
        let cauchy = -(self.g.dot(&self.g) / curvature) * &self.g;
        if curvature <= 0.0 || cauchy.norm() >= self.radius {
            return (vec![-(self.radius / self.g.norm()) * &self.g], true);
        }
        let Some(newton) = newton else { return (vec![cauchy], false) };
        let [_, forwards] = self.crossings(&cauchy, &(newton - &cauchy));
        (vec![cauchy, forwards], true)
    }

    fn steihaug(&self) -> Way {
        let tolerance = self.g.norm().sqrt().min(0.5) * self.g.norm();
        let mut corners = Vec::new();
        let mut z = DVector::zeros(self.g.len());
        let mut r = self.g.clone();
        let mut d = -&r;
        for _ in 0..10 * self.g.len() {
            let bd = self.b * &d;
            let alpha = r.dot(&r) / d.dot(&bd);
            let next = &z + alpha * &d;
            if d.dot(&bd) <= 0.0 || next.norm() >= self.radius {
                let [backwards, forwards] = self.crossings(&z, &d);
                let goes_back = d.dot(&bd) <= 0.0 && self.value(&backwards) < self.value(&forwards);
                corners.push(if goes_back { backwards } else { forwards });
                return (corners, true);
            }
            corners.push(next.clone());
            let next_r = &r + alpha * bd;
            if next_r.norm() < tolerance {
                break;
            }
            d = next_r.dot(&next_r) / r.dot(&r) * d - &next_r;
            r = next_r;
            z = next;
        }
        (corners, false)
    }
}

#[derive(Default)]
struct TrustRegion {
    is_dogleg: bool,
    radius: f64,
    max_radius: f64,
    first_slope: Option<f64>,
    /// That of the last step, and whether it moved.
    model: Option<QuadraticModel>,
    has_moved: bool,
    way: Vec<Vec<f64>>,
    rho: f64,
}

impl Search for TrustRegion {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        let (g, hessian) = match self.model.take().filter(|_| !self.has_moved) {
            Some(QuadraticModel { g, hessian, .. }) => (g, hessian),
            None => (oracle.gradient(x), square_matrix(&oracle.hessian(x))),
        };
        if norm(&g) <= VANISHED * *self.first_slope.get_or_insert(norm(&g)) {
            return None;
        }

        let subproblem = Subproblem { g: DVector::from_column_slice(&g), b: &hessian, radius: self.radius };
        let (corners, is_on_boundary) = if self.is_dogleg { subproblem.dogleg() } else { subproblem.steihaug() };
        let p = corners.last()?;
        let loss = oracle.known_loss(x);
        let predicted = loss - (loss + subproblem.value(p));
        let proposed = plus_scaled(x, 1.0, p.as_slice());
        if predicted <= 0.0 || predicted.is_nan() || proposed == x {
            return None;
        }

        self.rho = (loss - oracle.loss(&proposed)) / predicted;
        self.way = [x.to_vec()].into_iter().chain(corners.iter().map(|p| plus_scaled(x, 1.0, p.as_slice()))).collect();
        self.model = Some(QuadraticModel { g, hessian, radius: Some(self.radius) });
        if self.rho < 0.25 {
            self.radius /= 4.0;
        } else if self.rho > 0.75 && is_on_boundary {
            self.radius = self.max_radius.min(2.0 * self.radius);
        }
        self.has_moved = self.rho > ETA;
        if self.has_moved {
            x.copy_from_slice(&proposed);
        }
        Some(0.0)
    }

    fn terms(&self) -> Vec<Term> {
        let Some(model) = self.model.clone() else { return vec![] };
        let verdict = if self.has_moved {
            "gain over predicted gain: the step is taken"
        } else {
            "gain over predicted gain: the step is refused"
        };
        vec![
            Term::Direction("−g", "the way of steepest descent", model.g.iter().map(|g| -g).collect()),
            Term::Number("Δ", "the region's radius", model.radius.unwrap_or(0.0)),
            Term::Number("ρ", verdict, self.rho),
            Term::Number("Δ′", "the next radius", self.radius),
            Term::Way(self.way.clone()),
            Term::Model(model),
        ]
    }
}
