//! L-BFGS with a strong Wolfe line search (Nocedal and Wright, algorithm 7.4).

use super::line_search::{self, Conditions, LineSearch};
use super::newton::NEWTON;
use super::{FullOracle, Search, Term};
use crate::error::Result;
use crate::optim::bounded::CurvaturePairs;
use crate::optim::{Algorithm, Constructor, Method, read_number};
use crate::scalar::plus_scaled;
use crate::spec::{Param, Range, Reader};

pub const LBFGS: Method =
    Method { id: "lbfgs", title: "L-BFGS", colour: 6, constructor: Constructor::new(read), ..NEWTON };

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("history", "History", "How many past steps estimate the curvature.");
    let history = read_number(reader, param.number(10.0, Range::whole(1, 100).slider(1.0, 20.0)))?;
    Ok(Algorithm::search(move |setup| Lbfgs::new(setup.value(&history) as usize)))
}

const WOLFE: Conditions = Conditions::StrongWolfe { c2: 0.9 };

#[derive(Default)]
struct Lbfgs {
    curvature: CurvaturePairs,
    /// The gradient where the last line search ended.
    next_g: Option<Vec<f64>>,
    g: Vec<f64>,
    search: Option<LineSearch>,
}

impl Lbfgs {
    fn new(capacity: usize) -> Self {
        Self { curvature: CurvaturePairs::new(capacity), ..Self::default() }
    }
}

impl Search for Lbfgs {
    fn step(&mut self, x: &mut [f64], lr: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        if lr <= 0.0 {
            return Some(0.0);
        }
        self.g = self.next_g.take().unwrap_or_else(|| oracle.gradient(x));
        let direction = self.curvature.direction(&self.g);
        if plus_scaled(x, 1.0, &direction) == x {
            return None;
        }
        let (end, search) = line_search::search(x, &self.g, direction, (WOLFE, lr), oracle)?;

        let s = search.direction.iter().map(|p| end.length * p).collect();
        let y = plus_scaled(&end.g, -1.0, &self.g);
        self.curvature.push(s, y);
        self.next_g = Some(end.g);
        self.search = Some(search);
        Some(end.length)
    }

    fn terms(&self) -> Vec<Term> {
        let Some(search) = self.search.clone() else { return vec![] };
        vec![
            Term::Direction("−g", "the way of steepest descent", self.g.iter().map(|g| -g).collect()),
            Term::Direction("p", "−g, bent by the curvature of past steps", search.direction.clone()),
            Term::Line(search),
        ]
    }
}
