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

#[derive(Clone)]
struct Vertex {
    point: Vec<f64>,
    loss: f64,
}

impl Vertex {
    fn at(point: Vec<f64>, oracle: &mut dyn FullOracle) -> Self {
        Self { loss: oracle.loss(&point), point }
    }
}

struct NelderMead {
    size: f64,
    /// Best first.
    simplex: Vec<Vertex>,
    /// For a reader who pauses on the step.
    last_move: &'static str,
}

impl NelderMead {
    fn new(size: f64) -> Self {
        Self { size, simplex: vec![], last_move: "" }
    }

    fn sort(&mut self) {
        self.simplex = sorted_by(&self.simplex, |vertex| vertex.loss);
    }

    /// The first simplex: `x`, and a step from it along each axis.
    fn begin(&mut self, x: &[f64], oracle: &mut dyn FullOracle) {
        self.simplex.push(Vertex::at(x.to_vec(), oracle));
        for axis in 0..x.len() {
            let mut point = x.to_vec();
            point[axis] += self.size;
            self.simplex.push(Vertex::at(point, oracle));
        }
        self.sort();
    }

    fn has_collapsed(&self, x: &[f64]) -> bool {
        self.simplex.iter().all(|vertex| distance(&vertex.point, x) <= 1e-14 * (norm(x) + self.size))
    }

    /// A successor to the worst vertex, with the move that gave it. `None` if the simplex must shrink.
    fn replacement(&self, oracle: &mut dyn FullOracle) -> Option<(Vertex, &'static str)> {
        let n = self.simplex.len() - 1;
        let best = &self.simplex[0];
        let second_worst = &self.simplex[n - 1];
        let worst = &self.simplex[n];
        let mean = |i: usize| self.simplex[..n].iter().map(|vertex| vertex.point[i]).sum::<f64>() / n as f64;
        let centroid: Vec<f64> = (0..n).map(mean).collect();
        let mut beyond_centroid = |coefficient: f64| {
            let point = centroid.iter().zip(&worst.point).map(|(c, w)| c + coefficient * (c - w)).collect();
            Vertex::at(point, oracle)
        };

        let reflected = beyond_centroid(1.0);
        if reflected.loss < best.loss {
            let expanded = beyond_centroid(2.0);
            if expanded.loss < reflected.loss {
                return Some((expanded, "the simplex, after expanding"));
            }
            Some((reflected, "the simplex, after reflecting"))
        } else if reflected.loss < second_worst.loss {
            Some((reflected, "the simplex, after reflecting"))
        } else if reflected.loss < worst.loss {
            let contracted = beyond_centroid(0.5);
            (contracted.loss <= reflected.loss).then_some((contracted, "the simplex, after contracting outside"))
        } else {
            let contracted = beyond_centroid(-0.5);
            (contracted.loss < worst.loss).then_some((contracted, "the simplex, after contracting inside"))
        }
    }

    fn shrink(&mut self, oracle: &mut dyn FullOracle) {
        let best = self.simplex[0].point.clone();
        for vertex in &mut self.simplex[1..] {
            let halfway = best.iter().zip(&vertex.point).map(|(b, p)| b + 0.5 * (p - b)).collect();
            *vertex = Vertex::at(halfway, oracle);
        }
    }
}

impl Search for NelderMead {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        if self.simplex.is_empty() {
            self.begin(x, oracle);
        } else if self.has_collapsed(x) {
            return None;
        }

        if let Some((vertex, description)) = self.replacement(oracle) {
            self.simplex[x.len()] = vertex;
            self.last_move = description;
        } else {
            self.shrink(oracle);
            self.last_move = "the simplex, after shrinking";
        }
        self.sort();
        x.copy_from_slice(&self.simplex[0].point);
        Some(f64::NAN)
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::Points(self.last_move, self.simplex.iter().map(|vertex| vertex.point.clone()).collect())]
    }
}
