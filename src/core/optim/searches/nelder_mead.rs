//! The simplex method (Nelder and Mead, 1965), with the rules and constants of Lagarias et al. (1998).

use super::newton::NEWTON;
use super::{FullOracle, Search, Term};
use crate::error::Result;
use crate::optim::{Algorithm, Constructor, Method, RateUnit, read_number};
use crate::scalar::{distance, norm, sorted_by};
use crate::spec::{Param, Range, Reader};

pub const NELDER_MEAD: Method = Method {
    id: "nelder-mead",
    title: "Nelder-Mead",
    colour: 7,
    rate_unit: RateUnit::None,
    constructor: Constructor::new(read),
    ..NEWTON
};

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("size", "Simplex size", "The first simplex reaches this far along each axis.").main();
    let size = read_number(reader, param.number(0.5, Range::POSITIVE.log_slider(0.01, 10.0)))?;
    Ok(Algorithm::search(move |setup| NelderMead::new(setup.value(&size))))
}

type Vertex = (f64, Vec<f64>);

struct NelderMead {
    size: f64,
    /// Losses and points, best first.
    simplex: Vec<Vertex>,
    last_move: &'static str,
}

impl NelderMead {
    fn new(size: f64) -> Self {
        Self { size, simplex: vec![], last_move: "" }
    }

    fn sort(&mut self) {
        self.simplex = sorted_by(&self.simplex, |vertex| vertex.0);
    }

    fn improve(&mut self, evaluate: &mut dyn FnMut(Vec<f64>) -> Vertex) -> &'static str {
        let n = self.simplex.len() - 1;
        let best = self.simplex[0].0;
        let second_worst = self.simplex[n - 1].0;
        let (worst, worst_point) = self.simplex[n].clone();
        let centroid: Vec<f64> =
            (0..n).map(|i| self.simplex[..n].iter().map(|(_, p)| p[i]).sum::<f64>() / n as f64).collect();
        let mut beyond =
            |reach: f64| evaluate(centroid.iter().zip(&worst_point).map(|(c, w)| c + reach * (c - w)).collect());

        let reflected = beyond(1.0);
        let replacement = if reflected.0 < best {
            let expanded = beyond(2.0);
            Some(if expanded.0 < reflected.0 {
                (expanded, "the simplex, after expanding")
            } else {
                (reflected, "the simplex, after reflecting")
            })
        } else if reflected.0 < second_worst {
            Some((reflected, "the simplex, after reflecting"))
        } else if reflected.0 < worst {
            Some((beyond(0.5), "the simplex, after contracting outside")).filter(|(vertex, _)| vertex.0 <= reflected.0)
        } else {
            Some((beyond(-0.5), "the simplex, after contracting inside")).filter(|(vertex, _)| vertex.0 < worst)
        };
        if let Some((vertex, name)) = replacement {
            self.simplex[n] = vertex;
            return name;
        }
        let anchor = self.simplex[0].1.clone();
        for vertex in &mut self.simplex[1..] {
            *vertex = evaluate(anchor.iter().zip(&vertex.1).map(|(a, p)| a + 0.5 * (p - a)).collect());
        }
        "the simplex, after shrinking"
    }
}

impl Search for NelderMead {
    fn step(&mut self, x: &mut [f64], _: f64, objective: &mut dyn FullOracle) -> Option<f64> {
        let mut evaluate = |point: Vec<f64>| (objective.loss(&point), point);
        if self.simplex.is_empty() {
            let corner =
                |axis| x.iter().enumerate().map(|(i, x)| if i + 1 == axis { x + self.size } else { *x }).collect();
            self.simplex = (0..=x.len()).map(corner).map(&mut evaluate).collect();
            self.sort();
        } else if self.simplex.iter().all(|(_, point)| distance(point, x) <= 1e-14 * (norm(x) + self.size)) {
            return None;
        }
        self.last_move = self.improve(&mut evaluate);
        self.sort();
        x.copy_from_slice(&self.simplex[0].1);
        Some(f64::NAN)
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::Points(self.last_move, self.simplex.iter().map(|(_, point)| point.clone()).collect())]
    }
}
