//! The authors' random programs.

use super::program::cone_residual;
use super::{Constraint, Program, Shape};
use serde::Serialize;
use talweg_core::random::Stream;
use talweg_core::vectors::inner;

/// The kind of the inequalities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Family {
    Qp,
    Qcqp,
    Socp,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ProgramConfig {
    pub family: Family,
    pub shape: Shape,
    pub variables: usize,
    /// Fewer than the variables.
    pub equalities: usize,
    pub inequalities: usize,
}

fn uniform_vector(stream: &mut Stream, length: usize, [low, high]: [f64; 2]) -> Vec<f64> {
    (0..length).map(|_| low + (high - low) * stream.uniform()).collect()
}

impl Program {
    pub fn random(config: ProgramConfig, seed: u64) -> Self {
        let ProgramConfig { family, shape, variables, equalities, inequalities } = config;
        let stream = &mut Stream::new(seed, "program", &[]);
        let random_row = |stream: &mut Stream| uniform_vector(stream, variables, [-1.0, 1.0]);
        let q = uniform_vector(stream, variables, [0.0, 0.5]);
        let p = random_row(stream);
        let a = (0..equalities).map(|_| random_row(stream)).collect();
        let mut program = Self { shape, q, p, a, constraints: vec![] };

        // With this right-hand side, A⁺x meets the linear part for every x in the unit cube.
        let inverse = program.pseudo_inverse();
        let right_hand_side = |g: &[f64]| inverse.iter().map(|column| inner(g, column).abs()).sum();
        // This point lies on every cone.
        let anchor = random_row(stream);
        for _ in 0..inequalities {
            let row = random_row(stream);
            program.constraints.push(match family {
                Family::Qp => Constraint::Linear { h: right_hand_side(&row), g: row },
                Family::Qcqp => {
                    let curvature = uniform_vector(stream, variables, [0.0, 0.1]);
                    Constraint::Quadratic { curvature, h: right_hand_side(&row), g: row }
                }
                Family::Socp => {
                    let g: Vec<Vec<f64>> = (0..inequalities).map(|_| random_row(stream)).collect();
                    let h = uniform_vector(stream, inequalities, [-1.0, 1.0]);
                    let residual = cone_residual(&g, &h, &anchor);
                    let d = inner(&residual, &residual).sqrt() - inner(&row, &anchor);
                    Constraint::Cone { g, h, c: row, d }
                }
            });
        }
        program
    }

    /// Random values of x.
    pub fn parameters(&self, count: usize, stream: &mut Stream) -> Vec<Vec<f64>> {
        (0..count).map(|_| uniform_vector(stream, self.a.len(), [-1.0, 1.0])).collect()
    }
}
